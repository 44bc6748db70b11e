//! What Rust cells keep in the cache folder: the host, the libraries' sources, and those libraries compiled.
//!
//! Each is named by a hash of what it is made from, and appears by a rename once it is whole. So two kernels, or
//! two versions of Cutaway, never see each other's half-finished work.

use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use crate::console::end_of;
use crate::failure::Failure;
use crate::files::cache_folder;

mod embedded {
    include!(concat!(env!("OUT_DIR"), "/rust_sources.rs"));
    pub const WORKSPACE: &str = include_str!("../../../../Cargo.toml");
    pub const LOCK_FILE: &str = include_str!("../../../../Cargo.lock");
}

pub use embedded::LOCK_FILE;

const TICK: Duration = Duration::from_millis(100);

/// Whoever waits for a build. It is called often, with news or without, and stops the build by returning an error.
pub type Watcher<'a> = &'a mut dyn FnMut(Option<&str>) -> Result<(), Failure>;

pub struct Cache {
    folder: PathBuf,
    compiler: String,
}

pub fn cannot_start(what: impl std::fmt::Display) -> Failure {
    Failure::new(Failure::CANNOT_START, format!("Rust cells cannot start: {what}"))
}

fn fingerprint(content: impl Hash) -> String {
    let mut hasher = DefaultHasher::new();
    content.hash(&mut hasher);
    format!("{:012x}", hasher.finish() >> 16)
}

/// A command that finds Rust's tools, also under a Jupyter that was started without them on its `PATH`.
pub fn command(program: impl AsRef<std::ffi::OsStr>) -> Command {
    let home =
        std::env::var_os("CARGO_HOME").map(PathBuf::from).or_else(|| Some(dirs::home_dir()?.join(".cargo")));
    let path = std::env::var_os("PATH").unwrap_or_default();
    let folders = std::env::split_paths(&path).chain(home.map(|home| home.join("bin")));
    let mut command = Command::new(program);
    command.env("PATH", std::env::join_paths(folders).unwrap_or(path.clone())).stdin(Stdio::null());
    // An interrupt goes to the kernel's whole group, and it is for the kernel to say what that stops.
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    command
}

pub fn ask(tool: &str, question: &str) -> Option<String> {
    let output = command(tool).arg(question).output().ok().filter(|output| output.status.success())?;
    Some(String::from_utf8_lossy(&output.stdout).trim().into())
}

impl Cache {
    /// Fails if there is no Rust to build with.
    pub fn open() -> Result<Cache, Failure> {
        const NEEDED: &str = env!("CARGO_PKG_RUST_VERSION");
        let Some(compiler) = ask("cargo", "--version").and_then(|_| ask("rustc", "--version")) else {
            return Err(cannot_start(format!(
                "cargo is not installed. Install Rust {NEEDED} or later from https://rustup.rs, then try again. \
                 Everything else works without it."
            )));
        };
        let number =
            |version: &str| version.split('.').take(2).map(str::parse).collect::<Result<Vec<u32>, _>>().ok();
        if compiler.split(' ').nth(1).and_then(number).is_some_and(|version| Some(version) < number(NEEDED)) {
            return Err(cannot_start(format!(
                "they need Rust {NEEDED}, and this is {compiler}. Run `rustup update`."
            )));
        }
        Ok(Cache {
            folder: std::path::absolute(cache_folder().join("rust")).map_err(cannot_start)?,
            compiler,
        })
    }

    pub fn compiler(&self) -> &str {
        &self.compiler
    }

    /// `CUTAWAY_RUST_HOST` names one that was built already, as for all the users of a server.
    pub fn host(&self) -> PathBuf {
        let name = format!("host-{}{}", fingerprint(embedded::HOST), std::env::consts::EXE_SUFFIX);
        std::env::var_os("CUTAWAY_RUST_HOST").map_or(self.folder.join(name), PathBuf::from)
    }

    fn sources(&self) -> PathBuf {
        self.folder.join(format!("sources-{}", fingerprint(embedded::LIBRARIES)))
    }

    /// The crate that cells depend on.
    pub fn cell_library(&self) -> PathBuf {
        self.sources().join("rust-cell")
    }

    fn compiled_prefix(&self) -> String {
        format!("compiled-{}-", fingerprint(&self.compiler))
    }

    fn compiled(&self) -> PathBuf {
        self.folder.join(self.compiled_prefix() + &fingerprint(embedded::LIBRARIES))
    }

    pub fn is_ready(&self) -> bool {
        self.host().exists() && self.compiled().exists() && self.sources().exists()
    }

    /// Waits until no other process is building, and keeps the others waiting while the result is held.
    pub fn lock(&self, watcher: Watcher) -> Result<File, Failure> {
        let unwritable = |error| cannot_start(format!("cannot write to {}: {error}", self.folder.display()));
        fs::create_dir_all(&self.folder).map_err(unwritable)?;
        let lock = File::create(self.folder.join("lock")).map_err(unwritable)?;
        let mut said = None;
        while let Err(fs::TryLockError::WouldBlock) = lock.try_lock() {
            let news = fs::read_to_string(self.folder.join("progress")).unwrap_or_default();
            match said.replace(news.clone()) {
                None => watcher(Some("Another process is preparing Rust cells. Waiting for it."))?,
                Some(old) => watcher(Some(news.as_str()).filter(|news| !news.is_empty() && *news != old))?,
            }
            std::thread::sleep(TICK);
        }
        Ok(lock)
    }

    /// Writes the libraries out as a workspace with this project's own versions and lints.
    pub fn write_sources(&self) -> io::Result<()> {
        let shared =
            embedded::WORKSPACE.find("[workspace.package]").map_or("", |start| &embedded::WORKSPACE[start..]);
        let manifest = format!(
            "[workspace]\nresolver = \"3\"\nmembers = [\"hir\", \"reloc\", \"rust-cell\"]\n\n{shared}"
        );
        let manifest = manifest.replace("path = \"kernel/", "path = \"");
        self.publish(&self.sources(), |folder| {
            write_files(folder, embedded::LIBRARIES)?;
            write_files(folder, &[("Cargo.toml", &manifest)])
        })
    }

    /// An interrupted build goes on next time from where it stopped.
    pub fn build_host(&self, watcher: Watcher) -> Result<(), Failure> {
        match self.host() {
            host if host.exists() => return Ok(()),
            host if !host.starts_with(&self.folder) => {
                return Err(cannot_start(format!(
                    "CUTAWAY_RUST_HOST is {}, which does not exist",
                    host.display()
                )));
            }
            _ => {
                watcher(Some("Building the host of Rust cells. This happens once, and takes a few minutes."))?
            }
        }
        let workshop = self.folder.join("workshop");
        fs::remove_dir_all(workshop.join("rust-host")).ok();
        write_files(&workshop, embedded::HOST).map_err(cannot_start)?;
        let mut cargo = command("cargo");
        cargo.args(["build", "--locked", "--color=never", "--target-dir=../target"]);
        // Its progress bar is the only place where cargo tells how much is left.
        cargo.env("CARGO_TERM_PROGRESS_WHEN", "always").env("CARGO_TERM_PROGRESS_WIDTH", "80");
        self.run_cargo(cargo.current_dir(workshop.join("rust-host")), watcher)?;
        let built = workshop.join(format!("target/debug/cutaway-rust-host{}", std::env::consts::EXE_SUFFIX));
        fs::rename(built, self.host()).map_err(cannot_start)?;
        fs::remove_dir_all(workshop).ok();
        Ok(())
    }

    fn run_cargo(&self, cargo: &mut Command, watcher: Watcher) -> Result<(), Failure> {
        let mut child = cargo.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().map_err(cannot_start)?;
        let (sender, pieces) = mpsc::channel();
        let errors = child.stderr.take().map(BufReader::new);
        std::thread::spawn(move || {
            errors?.split(b'\r').map_while(Result::ok).try_for_each(|piece| sender.send(piece).ok())
        });
        let (mut log, mut tenths) = (String::new(), 0);
        loop {
            let mut news = None;
            match pieces.recv_timeout(TICK).map(|piece| String::from_utf8_lossy(&piece).into_owned()) {
                Ok(piece) => {
                    let (text, bar) = piece.split_once("Building [").unwrap_or((&piece, ""));
                    log = end_of(&(log + text.trim_matches(' ')), 2000).into();
                    news = progress(bar).filter(|(done, total)| 10 * done / total > tenths).map(
                        |(done, total)| {
                            tenths = 10 * done / total;
                            format!("  {done} of {total} steps")
                        },
                    );
                }
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => break,
            }
            news.iter().for_each(|news| drop(fs::write(self.folder.join("progress"), news)));
            if let Err(stop) = watcher(news.as_deref()) {
                child.kill().and_then(|()| child.wait()).ok();
                return Err(stop);
            }
        }
        match child.wait() {
            Ok(status) if status.success() => Ok(()),
            _ => Err(cannot_start(format!(
                "cargo could not build their host. It needs the network, and a linker.\n{log}"
            ))),
        }
    }

    /// A private folder for one host, with the libraries in `cell/target` as far as they have been compiled.
    pub fn private_folder(&self) -> io::Result<tempfile::TempDir> {
        // evcxr cannot load a library from a path with a space, nor build inside another project's workspace.
        let is_usable = !self.folder.to_string_lossy().contains(char::is_whitespace)
            && !self.folder.ancestors().any(|folder| folder.join("Cargo.toml").exists());
        let parent = if is_usable { self.folder.clone() } else { std::env::temp_dir() };
        let private = tempfile::Builder::new().prefix("cutaway-cells-").tempdir_in(parent)?;
        fs::create_dir_all(private.path().join("no-sources/core"))?;
        fs::create_dir_all(private.path().join("cell"))?;
        // After an upgrade, most of what an earlier version compiled is still good.
        let is_kin =
            |entry: &fs::DirEntry| entry.file_name().to_string_lossy().starts_with(&self.compiled_prefix());
        let kin = fs::read_dir(&self.folder)?.flatten().filter(is_kin);
        let earlier = kin
            .max_by_key(|entry| entry.metadata().and_then(|data| data.modified()).ok())
            .map(|entry| entry.path());
        if let Some(compiled) = Some(self.compiled()).filter(|exact| exact.exists()).or(earlier) {
            copy_compiled(&compiled, &private.path().join("cell/target"))?;
        }
        Ok(private)
    }

    /// Keeps what a host has compiled, for the next one.
    pub fn keep_compiled(&self, private: &Path) -> io::Result<()> {
        self.publish(&self.compiled(), |folder| copy_compiled(&private.join("cell/target"), folder))
    }

    fn publish(&self, name: &Path, fill: impl FnOnce(&Path) -> io::Result<()>) -> io::Result<()> {
        if !name.exists() {
            let draft = tempfile::tempdir_in(&self.folder)?;
            fill(&draft.path().join("draft"))?;
            fs::rename(draft.path().join("draft"), name)?;
        }
        Ok(())
    }
}

/// The two numbers in the rest of `Building [===>  ] 57/222: syn, serde`.
fn progress(bar: &str) -> Option<(u32, u32)> {
    let (done, total) = bar.split_once("] ")?.1.split([':', ' ']).next()?.split_once('/')?;
    Some((done.parse().ok()?, total.parse().ok().filter(|&total| total > 0)?))
}

fn write_files(folder: &Path, files: &[(&str, &str)]) -> io::Result<()> {
    for (name, text) in files {
        let path = folder.join(name);
        fs::create_dir_all(path.parent().unwrap_or(folder))?;
        fs::write(path, text)?;
    }
    Ok(())
}

/// Copies a cargo target folder so that cargo still finds it fresh, leaving out the cells' own code.
fn copy_compiled(from: &Path, to: &Path) -> io::Result<()> {
    /// The compiler replaces its large outputs whole, so those can be shared; cargo rewrites small records in place.
    const LARGE: u64 = 64 << 10;
    let is_library = |entry: &walkdir::DirEntry| {
        let name = entry.file_name().to_string_lossy();
        !["incremental", "ctx", "code_"].iter().any(|own| name.trim_start_matches("lib").starts_with(own))
    };
    for entry in walkdir::WalkDir::new(from).into_iter().filter_entry(is_library) {
        let entry = entry?;
        let (copy, metadata) =
            (to.join(entry.path().strip_prefix(from).unwrap_or(entry.path())), entry.metadata()?);
        if metadata.is_dir() {
            fs::create_dir_all(copy)?;
        } else if metadata.len() < LARGE || fs::hard_link(entry.path(), &copy).is_err() {
            fs::copy(entry.path(), &copy)?;
            File::options().write(true).open(copy)?.set_modified(metadata.modified()?)?;
        }
    }
    Ok(())
}
