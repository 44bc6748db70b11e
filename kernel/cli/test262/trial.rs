//! One run of one case. It is a `cutaway run` of its own, so that a crash or an endless loop costs only that case.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use super::case::{Case, Mode};

/// What `doneprintHandle.js` prints when an asynchronous case has passed, and when it has failed.
const ASYNC_PASSED: &str = "Test262:AsyncTestComplete";
const ASYNC_FAILED: &str = "Test262:AsyncTestFailure";
/// The object by which a case asks the host for what the language cannot do.
const HOST: &str = "Object.defineProperty(this, '$262', { writable: true, configurable: true, value:
    { global: this, gc, detachArrayBuffer(buffer) { if (!buffer.detached) buffer.transfer(); } } });";
const POLL: Duration = Duration::from_millis(2);

/// How a case went wrong, in a line.
pub enum Fault {
    Failed(String),
    Crashed(String),
}

pub struct Runner {
    pub program: PathBuf,
    pub harness: PathBuf,
    /// For `cutaway run`.
    pub options: Vec<String>,
    pub timeout: Duration,
}

impl Runner {
    /// The error is the runner's own, and not the case's.
    pub fn run(&self, path: &Path, text: &str, case: &Case, mode: Mode) -> io::Result<Option<Fault>> {
        let folder = tempfile::tempdir()?;
        let entry = lay_out(folder.path(), path, text, mode)?;
        let [host, stdout, stderr] = ["$262.js", "stdout", "stderr"].map(|name| folder.path().join(name));
        fs::write(&host, HOST)?;
        let mut command = Command::new(&self.program);
        command.args(["run", "--ignore-rejections"]).args(&self.options).arg(host);
        command.args(case.includes.iter().map(|name| self.harness.join(name))).arg(entry);
        command.stdin(Stdio::null()).stdout(File::create(&stdout)?).stderr(File::create(&stderr)?);
        let Some(status) = self.wait_for(command)? else {
            return Ok(Some(Fault::Crashed("timed out".into())));
        };
        let read = |path| fs::read(path).map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        judge(case, status, &read(stdout)?, &read(stderr)?)
    }

    fn wait_for(&self, mut command: Command) -> io::Result<Option<ExitStatus>> {
        let (mut child, start) = (command.spawn()?, Instant::now());
        while start.elapsed() < self.timeout {
            if let Some(status) = child.try_wait()? {
                return Ok(Some(status));
            }
            std::thread::sleep(POLL);
        }
        child.kill().and_then(|()| child.wait()).map(|_| None)
    }
}

/// Copies the case to `folder`, with the neighbours that it may import. Gives the file to run.
fn lay_out(folder: &Path, path: &Path, text: &str, mode: Mode) -> io::Result<PathBuf> {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let directive = if mode == Mode::Strict { "\"use strict\";" } else { "" };
    fs::write(folder.join(&*name), [directive, text].concat())?;
    let mut texts = vec![text.to_owned()];
    while let Some(text) = texts.pop() {
        let strings = text.split(['"', '\'', '`']);
        for name in
            strings.filter_map(|string| string.strip_prefix("./")).filter(|name| !name.contains(['/', '\\']))
        {
            if let (false, Ok(bytes)) = (folder.join(name).exists(), fs::read(path.with_file_name(name))) {
                fs::write(folder.join(name), &bytes)?;
                texts.push(String::from_utf8_lossy(&bytes).into());
            }
        }
    }
    if mode != Mode::Module {
        return Ok(folder.join(&*name));
    }
    // A module may import itself, so it keeps its name.
    let entry = folder.join("entry.mjs");
    fs::write(&entry, format!("import {};", serde_json::json!(format!("./{name}")))).map(|()| entry)
}

fn judge(case: &Case, status: ExitStatus, stdout: &str, stderr: &str) -> io::Result<Option<Fault>> {
    // A `Test262Error` is no error object, and is printed over several lines.
    let said = stderr.lines().take_while(|line| !line.trim_start().starts_with("-->"));
    let said = Vec::from_iter(said.take(3).map(str::trim)).join(" ");
    let thrown = said.trim_start_matches("Uncaught ").split([':', ' ']).next();
    let failure = match (status.code(), &case.error) {
        (Some(0), Some(error)) => Some(format!("it ended with no {error}")),
        (Some(0), None) if case.is_async && !stdout.lines().any(|line| line == ASYNC_PASSED) => Some(
            stdout.lines().find(|line| line.starts_with(ASYNC_FAILED)).unwrap_or("it never finished").into(),
        ),
        (Some(0), None) => None,
        (Some(1), error) => (error.as_deref() != thrown).then(|| said.clone()),
        (Some(2), _) => return Err(io::Error::other(said)),
        _ => return Ok(Some(Fault::Crashed(format!("{status} {said}")))),
    };
    Ok(failure.map(Fault::Failed))
}
