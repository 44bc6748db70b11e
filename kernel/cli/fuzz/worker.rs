//! Programs run in a worker process, so that a crash or an endless loop is a finding like any other.

use std::cell::RefCell;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::rc::Rc;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::Duration;

use engine::Engine;
use report::Event;

use super::mode::Mode;
use crate::{Error, print};

const TIME_LIMIT: Duration = Duration::from_secs(60);

/// Reads programs as JSON lines, and answers each with what it printed, in the worker's form.
const NODE_WORKER: &str = r#"
// A newer Node prints `Proxy(...)` around a target, unless it is given the target to print.
const PRINT_TARGETS = `{
  const targets = new WeakMap(), [get, set] = [targets.get, targets.set].map(method => method.bind(targets));
  Proxy = new Proxy(Proxy, { construct(Class, parts) { const it = new Class(parts[0], parts[1]); set(it, parts[0]); return it; } });
  Object.prototype[Symbol.for("nodejs.util.inspect.custom")] = function () { return get(this) ?? this; };
}`;
process.on("unhandledRejection", () => {});
require("readline").createInterface({ input: process.stdin }).on("line", line => {
  let output = "";
  const log = (...values) => { output += require("util").format(...values) + "\n"; };
  const vm = require("vm"), context = vm.createContext({ console: { log } }, { microtaskMode: "afterEvaluate" });
  try { for (const source of [PRINT_TARGETS, JSON.parse(line)[1]]) vm.runInContext(source, context); }
  catch (error) { output += `uncaught ${error?.name ?? ""}\n`; }
  console.log(JSON.stringify([output, []]));
});"#;

/// What a program printed, and its events; or how its process ended.
pub type Outcome = Result<(String, Vec<Event>), Fault>;

/// How a program went wrong.
pub struct Fault {
    pub way: Way,
    /// A phrase that follows the command that ran it.
    pub phrase: String,
}

/// What a smaller program must share with a finding, to be the same finding.
#[derive(Clone, Copy, PartialEq)]
pub enum Way {
    Crashed,
    Hung,
    OtherOutput,
    OtherEvents,
    /// A verifier refused the compiler's own work.
    Refused,
    /// The worker could not be started or understood.
    Unheard,
}

impl Way {
    pub fn told_as(self, phrase: impl Into<String>) -> Fault {
        Fault { way: self, phrase: phrase.into() }
    }
}

/// The worker: runs each program that it is sent on an engine of its own.
pub fn serve() -> Result<(), Error> {
    let serve = || {
        for line in std::io::stdin().lines().map_while(Result::ok) {
            let (mode, source): (Mode, String) =
                serde_json::from_str(&line).map_err(|error| error.to_string())?;
            let output = Rc::new(RefCell::new(String::new()));
            let (mut engine, sink) =
                (Engine::new(mode.options()).map_err(|problem| problem.to_string())?, output.clone());
            engine.set_output(Box::new(move |_, text| sink.borrow_mut().push_str(text)));
            if let Err(error) = engine.run_script("generated.js", &source) {
                output.borrow_mut().push_str(&format!("uncaught {}\n", error.name));
            }
            print(&format!("{}\n", serde_json::json!([output.take(), engine.take_events()])));
        }
        Ok(())
    };
    engine::on_engine_thread(serve).map_err(|problem| problem.to_string())?.map_err(Error::Usage)
}

/// A process that runs programs. It is started again whenever it has died.
pub struct Worker {
    command: Command,
    running: Option<(Child, Receiver<String>)>,
}

impl Worker {
    pub fn of_this_engine() -> Result<Worker, Error> {
        Ok(Worker::new(crate::this_program()?, &["fuzz-worker"])?)
    }

    pub fn of_node() -> Result<Worker, Error> {
        Ok(Worker::new("node", &["-e", NODE_WORKER])?)
    }

    fn new(program: impl AsRef<std::ffi::OsStr>, arguments: &[&str]) -> Result<Worker, String> {
        let mut command = Command::new(&program);
        command.args(arguments).env("RUST_BACKTRACE", "0");
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut worker = Worker { command, running: None };
        worker.running = Some(worker.start()?);
        Ok(worker)
    }

    fn start(&mut self) -> Result<(Child, Receiver<String>), String> {
        let name = self.command.get_program().display().to_string();
        let mut child = self.command.spawn().map_err(|error| format!("cannot start {name}: {error}"))?;
        let (sender, answers) = std::sync::mpsc::channel();
        let lines = BufReader::new(child.stdout.take().expect("it is piped")).lines();
        std::thread::spawn(move || lines.map_while(Result::ok).try_for_each(|line| sender.send(line)));
        Ok((child, answers))
    }

    pub fn run(&mut self, mode: Mode, source: &str) -> Outcome {
        let (mut child, answers) = self
            .running
            .take()
            .map_or_else(|| self.start(), Ok)
            .map_err(|phrase| Way::Unheard.told_as(phrase))?;
        let request = format!("{}\n", serde_json::json!([mode, source]));
        // If this fails the worker has died, which the answer will show.
        _ = child.stdin.as_mut().expect("it is piped").write_all(request.as_bytes());
        match answers.recv_timeout(TIME_LIMIT) {
            Ok(answer) => {
                self.running = Some((child, answers));
                serde_json::from_str(&answer)
                    .map_err(|error| Way::Unheard.told_as(format!("gave a garbled answer: {error}")))
            }
            Err(RecvTimeoutError::Timeout) => {
                _ = child.kill().and_then(|()| child.wait());
                Err(Way::Hung.told_as("did not finish"))
            }
            Err(RecvTimeoutError::Disconnected) => {
                let ended =
                    child.wait_with_output().map_err(|error| Way::Unheard.told_as(error.to_string()))?;
                let last_words = String::from_utf8_lossy(&ended.stderr);
                Err(Way::Crashed.told_as(format!("crashed ({}) {}", ended.status, last_words.trim())))
            }
        }
    }
}
