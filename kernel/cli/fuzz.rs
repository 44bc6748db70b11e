//! `cutaway fuzz`: the differential test. Each generated program runs in baseline code, and then in every mode that
//! must print the same. One that does not is shrunk and shown.
//!
//! Programs run in a worker process, so that a crash or an endless loop is a finding like any other.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::rc::Rc;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use engine::{Engine, Options, Tiering};
use generator::Program;
use report::Event;

use crate::{Error, print};

const TIME_LIMIT: Duration = Duration::from_secs(60);
const SHRINKING_TIME: Duration = Duration::from_secs(60);

/// The flags of `cutaway run` for each mode. The first is the reference.
const MODES: &[&str] = &[
    "--no-opt",
    "",
    "--stress-opt",
    "--always-opt",
    "--stress-opt --stress-deopt 7",
    "--stress-opt --stress-gc 50",
    "--stress-opt --simulate",
];

/// Reads programs as JSON lines, and answers each with what it printed, in the worker's form.
const NODE_WORKER: &str = r#"
require("readline").createInterface({ input: process.stdin }).on("line", line => {
  let output = "";
  const log = (...values) => { output += require("util").format(...values) + "\n"; };
  try { require("vm").runInNewContext(JSON.parse(line)[1], { console: { log } }); }
  catch (error) { output += `uncaught ${error?.name ?? ""}\n`; }
  console.log(JSON.stringify([output, []]));
});"#;

#[derive(clap::Args)]
pub struct Fuzz {
    /// The seed of the first program
    #[arg(long, value_name = "SEED", default_value_t = 0)]
    first: u32,
    /// How many programs to run
    #[arg(long, value_name = "N", default_value_t = 1000)]
    count: u32,
    /// Compare with the `node` on the PATH as well
    #[arg(long)]
    node: bool,
    /// Stop after this many findings
    #[arg(long, value_name = "N", default_value_t = 5)]
    findings: usize,
}

/// What a program printed, and its events; or how its process ended.
type Outcome = Result<(String, Vec<Event>), String>;

fn options(flags: &str) -> Options {
    let number_after = |flag: &str| flags.split_once(flag)?.1.split_whitespace().next()?.parse().ok();
    let tierings =
        [("--no-opt", Tiering::Off), ("--stress-opt", Tiering::Stress), ("--always-opt", Tiering::Always)];
    Options {
        tiering: tierings
            .iter()
            .find(|(flag, _)| flags.contains(flag))
            .map_or(Tiering::Auto, |found| found.1),
        stress_deopt: number_after("--stress-deopt"),
        stress_gc: number_after("--stress-gc"),
        simulate: flags.contains("--simulate"),
        ..Options::default()
    }
}

/// The worker: runs each program that it is sent on an engine of its own.
pub fn serve() -> Result<(), Error> {
    let serve = || {
        for line in std::io::stdin().lines().map_while(Result::ok) {
            let (flags, source): (String, String) =
                serde_json::from_str(&line).map_err(|error| error.to_string())?;
            let output = Rc::new(RefCell::new(String::new()));
            let (mut engine, sink) =
                (Engine::new(options(&flags)).map_err(|problem| problem.to_string())?, output.clone());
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
struct Worker {
    command: Command,
    running: Option<(Child, Receiver<String>)>,
}

impl Worker {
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

    fn run(&mut self, flags: &str, source: &str) -> Outcome {
        let (mut child, answers) = self.running.take().map_or_else(|| self.start(), Ok)?;
        let request = format!("{}\n", serde_json::json!([flags, source]));
        // If this fails the worker has died, which the answer will show.
        _ = child.stdin.as_mut().expect("it is piped").write_all(request.as_bytes());
        match answers.recv_timeout(TIME_LIMIT) {
            Ok(answer) => {
                self.running = Some((child, answers));
                serde_json::from_str(&answer).map_err(|error| format!("gave a garbled answer: {error}"))
            }
            Err(RecvTimeoutError::Timeout) => {
                _ = child.kill().and_then(|()| child.wait());
                Err("did not finish".into())
            }
            Err(RecvTimeoutError::Disconnected) => {
                let ended = child.wait_with_output().map_err(|error| error.to_string())?;
                Err(format!("crashed ({}) {}", ended.status, String::from_utf8_lossy(&ended.stderr).trim()))
            }
        }
    }
}

/// One way in which a program can go wrong.
#[derive(Clone, Copy)]
enum Check {
    /// This mode of the engine, against the reference.
    Mode(&'static str),
    Node,
}

struct Tester {
    engine: Worker,
    node: Option<Worker>,
    /// How often each kind of event has been seen, to show that the optimizer had work to do.
    tally: BTreeMap<String, u64>,
}

impl Tester {
    /// The first of `checks` that the program fails, and how.
    fn first_failure(&mut self, checks: &[Check], source: &str) -> Option<(Check, String)> {
        let expected = match self.engine.run(MODES[0], source) {
            Ok((output, _)) => output,
            Err(ending) => return Some((Check::Mode(MODES[0]), ending)),
        };
        let mut native_events = None;
        checks
            .iter()
            .find_map(|&check| Some((check, self.failure(check, source, &expected, &mut native_events)?)))
    }

    fn failure(
        &mut self,
        check: Check,
        source: &str,
        expected: &str,
        native: &mut Option<Vec<Event>>,
    ) -> Option<String> {
        let outcome = match check {
            Check::Mode(flags) => self.engine.run(flags, source),
            Check::Node => self.node.as_mut()?.run("", source),
        };
        let (output, events) = match outcome {
            Ok(finished) => finished,
            Err(ending) => return Some(ending),
        };
        if output != expected {
            let same = output.lines().zip(expected.lines()).take_while(|(got, wanted)| got == wanted).count();
            let line =
                |text: &str| text.lines().nth(same).map_or("nothing".into(), |line| format!("`{line}`"));
            return Some(format!(
                "printed {} on line {}, and baseline code {}",
                line(&output),
                same + 1,
                line(expected)
            ));
        }
        for event in &events {
            let kind = match event {
                Event::Bailout { reason, .. } if reason.starts_with(engine::INTERNAL_ERROR) => {
                    return Some(reason.clone());
                }
                Event::Bailout { .. } => "bailouts".into(),
                Event::Optimize { osr: true, .. } => "OSR entries compiled".into(),
                Event::Optimize { .. } => "functions optimized".into(),
                Event::Deopt { kind, .. } => format!("{kind} deopts"),
                _ => continue,
            };
            *self.tally.entry(kind).or_default() += 1;
        }
        match check {
            Check::Mode("--stress-opt") => *native = Some(events),
            Check::Mode("--stress-opt --simulate") => {
                let native =
                    native.take().or_else(|| Some(self.engine.run("--stress-opt", source).ok()?.1))?;
                return (native != events).then(|| "had other events than it has natively".into());
            }
            _ => {}
        }
        None
    }

    fn shrink(&mut self, program: &Program, check: Check, failure: String) -> (Program, String) {
        // A smaller program must fail in the same way, which the first word tells well enough.
        let way = |failure: &str| failure.split(' ').next().map(str::to_owned);
        let (deadline, mut latest) = (Instant::now() + SHRINKING_TIME, failure);
        let smallest = program.shrink(|source| {
            let found = (Instant::now() < deadline).then(|| self.first_failure(&[check], source)).flatten();
            found
                .filter(|(_, failure)| way(failure) == way(&latest))
                .map(|(_, failure)| latest = failure)
                .is_some()
        });
        (smallest, latest)
    }
}

impl Fuzz {
    pub fn run(self) -> Result<(), Error> {
        let engine = Worker::new(crate::this_program()?, &["fuzz-worker"])?;
        let node = self.node.then(|| Worker::new("node", &["-e", NODE_WORKER])).transpose()?;
        let mut tester = Tester { engine, node, tally: BTreeMap::new() };
        let checks: Vec<Check> =
            MODES[1..].iter().map(|flags| Check::Mode(flags)).chain([Check::Node]).collect();
        let (mut programs, mut findings) = (0, 0);
        for seed in (u64::from(self.first)..).take(self.count as usize) {
            programs += 1;
            let program = Program::generate(seed);
            let Some((check, failure)) = tester.first_failure(&checks, &program.to_string()) else {
                continue;
            };
            eprintln!("Seed {seed} {failure}\nShrinking it...");
            let tally = tester.tally.clone();
            let (smallest, failure) = tester.shrink(&program, check, failure);
            tester.tally = tally;
            let runner =
                if let Check::Mode(flags) = check { format!("cutaway run {flags}") } else { "node".into() };
            print(&format!(
                "// Seed {seed}: `{}` {}\n{smallest}\n",
                runner.trim(),
                failure.replace('\n', "\n// ")
            ));
            findings += 1;
            if findings >= self.findings {
                break;
            }
        }
        let tally: String = tester.tally.iter().map(|(kind, count)| format!("; {count} {kind}")).collect();
        print(&format!("{programs} programs, {findings} with a finding{tally}\n"));
        if findings == 0 { Ok(()) } else { Err(Error::Program("Some programs went wrong.".into())) }
    }
}
