//! What Rust cells keep in the cache folder: the host, the libraries' sources, and those libraries compiled.
//!
//! Each is named by a hash of what it is made from, and appears by a rename once it is whole. So two kernels, or
//! two versions of Cutaway, never see each other's half-finished work. A cache that is ready is only read, and
//! so one can serve all the users of a machine.

use std::env::consts::EXE_SUFFIX;
use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io;
use std::path::{Path, PathBuf};

use native::child::TICK;
use native::files::{cache_folder, path_from_environment};
use session::Failure;

use crate::tether::Tether;
use crate::{Watcher, analysis, cannot_start, toolchain};

mod embedded {
    include!(concat!(env!("OUT_DIR"), "/rust_sources.rs"));
    pub const WORKSPACE: &str = include_str!("../../../Cargo.toml");
    pub const LOCK_FILE: &str = include_str!("../../../Cargo.lock");
}

pub use embedded::LOCK_FILE;

/// Where in a host's private folder evcxr keeps the crate that it makes of the cells.
pub const CELL_CRATE: &str = "cell";
/// The latest news of a build, for the processes that wait for it.
const PROGRESS_FILE: &str = "progress";

pub struct Cache {
    folder: PathBuf,
    pub compiler: String,
    pub host: PathBuf,
    sources: PathBuf,
    compiled: PathBuf,
    /// How the name starts of all that this compiler has compiled.
    compiled_prefix: String,
}

fn fingerprint(content: impl Hash) -> String {
    let mut hasher = DefaultHasher::new();
    content.hash(&mut hasher);
    format!("{:012x}", hasher.finish() >> 16)
}

/// The name and text of each of the libraries' files.
fn libraries() -> Vec<(&'static str, String)> {
    let file = |&(name, text): &(&'static str, &str)| match name.ends_with("Cargo.toml") {
        true => (name, analysis::restricted_manifest(text)),
        false => (name, text.into()),
    };
    embedded::LIBRARIES.iter().map(file).collect()
}

impl Cache {
    /// Fails if there is no Rust to build with.
    pub fn open() -> Result<Cache, Failure> {
        let compiler = toolchain::compiler()?;
        let folder = std::path::absolute(cache_folder().join("rust")).map_err(cannot_start)?;
        let host = match path_from_environment("CUTAWAY_RUST_HOST") {
            Some(host) => std::path::absolute(host).map_err(cannot_start)?,
            None => folder.join(format!("host-{}{EXE_SUFFIX}", fingerprint(embedded::HOST))),
        };
        if !host.exists() && !host.starts_with(&folder) {
            return Err(cannot_start(format!(
                "CUTAWAY_RUST_HOST is {}, which does not exist",
                host.display()
            )));
        }
        let sources = folder.join(format!("sources-{}", fingerprint((libraries(), embedded::WORKSPACE))));
        let compiled_prefix = format!("compiled-{}-", fingerprint(&compiler));
        // cargo compiles a crate again when its source is at another path.
        let inputs = fingerprint((&sources, toolchain::cargo_home(), LOCK_FILE));
        let compiled = folder.join(format!("{compiled_prefix}{inputs}"));
        Ok(Cache { folder, compiler, host, sources, compiled, compiled_prefix })
    }

    /// The crate that cells depend on.
    pub fn cell_library(&self) -> PathBuf {
        self.sources.join("rust-cell")
    }

    pub fn is_ready(&self) -> bool {
        self.host.exists() && self.compiled.exists() && self.sources.exists()
    }

    /// Fails if this user cannot add to the cache.
    pub fn lock_file(&self) -> Result<File, Failure> {
        fs::create_dir_all(&self.folder).and_then(|()| File::create(self.folder.join("lock"))).map_err(|error| {
            cannot_start(format!(
                "{} is not prepared for this Cutaway, Rust and CARGO_HOME, and cannot be written to: {error}. \
                 Its owner must prepare it, or else set CUTAWAY_CACHE to a folder of your own.",
                self.folder.display()
            ))
        })
    }

    /// Waits until no other process is building, and keeps the others waiting while the result is held.
    pub fn lock(&self, watcher: Watcher) -> Result<File, Failure> {
        let (lock, mut said) = (self.lock_file()?, None);
        while let Err(fs::TryLockError::WouldBlock) = lock.try_lock() {
            let news = fs::read_to_string(self.folder.join(PROGRESS_FILE)).unwrap_or_default();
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
            "[workspace]\nresolver = \"3\"\nmembers = [\"hir\", \"parts\", \"reloc\", \"rust-cell\", \"vocabulary\"]\n\n{shared}"
        );
        let manifest = manifest.replace("path = \"kernel/", "path = \"");
        self.publish(&self.sources, |folder| {
            write_files(folder, &libraries())?;
            write_files(folder, &[("Cargo.toml", &manifest)])
        })
    }

    /// An interrupted build goes on next time from where it stopped.
    pub fn build_host(&self, watcher: Watcher) -> Result<(), Failure> {
        if self.host.exists() {
            return Ok(());
        }
        watcher(Some("Building the host of Rust cells. This happens once, and takes a few minutes."))?;
        // `.ci/run` names this folder too.
        let workshop = self.folder.join("workshop");
        fs::remove_dir_all(workshop.join("rust-host")).ok();
        write_files(&workshop, embedded::HOST).map_err(cannot_start)?;

        let mut cargo = toolchain::command("cargo");
        cargo.args(["build", "--locked", "--target-dir=../target"]).current_dir(workshop.join("rust-host"));
        let built =
            toolchain::run_cargo(cargo, Tether::new(&workshop).map_err(cannot_start)?, &mut |news| {
                if let Some(news) = news {
                    fs::write(self.folder.join(PROGRESS_FILE), news).ok();
                }
                watcher(news)
            })?;
        built.map_err(|log| {
            cannot_start(format!(
                "cargo could not build their host. It needs the network, and a linker.\n{log}"
            ))
        })?;
        let program = workshop.join(format!("target/debug/cutaway-rust-host{EXE_SUFFIX}"));
        fs::rename(program, &self.host).map_err(cannot_start)?;
        fs::remove_dir_all(workshop).ok();
        Ok(())
    }

    /// A private folder for one host, with the libraries in it as far as they have been compiled.
    pub fn private_folder(&self) -> io::Result<Tether> {
        // evcxr cannot load a library from a path with a space, nor build inside another project's workspace.
        let is_usable = !self.folder.to_string_lossy().contains(char::is_whitespace)
            && !self.folder.ancestors().any(|folder| folder.join("Cargo.toml").exists());
        // Inside the cache the libraries can be linked rather than copied. But it may be another user's.
        let private = match is_usable.then(|| Tether::new(&self.folder)) {
            Some(Ok(inside)) => inside,
            _ => Tether::new(&std::path::absolute(std::env::temp_dir())?)?,
        };
        fs::create_dir(private.folder().join(CELL_CRATE))?;
        if let Some(compiled) = self.best_compiled()? {
            copy_compiled(&compiled, &target_in(private.folder()))?;
        }
        Ok(private)
    }

    /// After an upgrade, most of what an earlier version compiled is still good.
    fn best_compiled(&self) -> io::Result<Option<PathBuf>> {
        if self.compiled.exists() {
            return Ok(Some(self.compiled.clone()));
        }
        let newest = fs::read_dir(&self.folder)?
            .flatten()
            .filter(|entry| entry.file_name().to_string_lossy().starts_with(&self.compiled_prefix))
            .max_by_key(|entry| entry.metadata().and_then(|data| data.modified()).ok());
        Ok(newest.map(|entry| entry.path()))
    }

    /// Keeps what a host has compiled, for the next one.
    pub fn keep_compiled(&self, private: &Path) -> io::Result<()> {
        self.publish(&self.compiled, |folder| copy_compiled(&target_in(private), folder))
    }

    fn publish(&self, name: &Path, fill: impl FnOnce(&Path) -> io::Result<()>) -> io::Result<()> {
        if !name.exists() {
            let scratch = Tether::new(&self.folder)?;
            let draft = scratch.folder().join("draft");
            fill(&draft)?;
            fs::rename(draft, name)?;
        }
        Ok(())
    }
}

fn target_in(private: &Path) -> PathBuf {
    private.join(CELL_CRATE).join("target")
}

fn write_files(folder: &Path, files: &[(&str, impl AsRef<[u8]>)]) -> io::Result<()> {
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
        let metadata = entry.metadata()?;
        let copy = to.join(entry.path().strip_prefix(from).unwrap_or(entry.path()));
        if metadata.is_dir() {
            fs::create_dir_all(copy)?;
        } else if metadata.len() < LARGE || fs::hard_link(entry.path(), &copy).is_err() {
            fs::copy(entry.path(), &copy)?;
            // The original may have been made read-only.
            #[cfg(unix)]
            fs::set_permissions(&copy, with_owner_writing(&metadata))?;
            File::options().write(true).open(copy)?.set_modified(metadata.modified()?)?;
        }
    }
    Ok(())
}

#[cfg(unix)]
fn with_owner_writing(metadata: &fs::Metadata) -> fs::Permissions {
    use std::os::unix::fs::PermissionsExt;
    fs::Permissions::from_mode(metadata.permissions().mode() | 0o200)
}
