//! One file of test262: what its front matter asks for, and whether it is ours to pass.
//!
//! ```text
//! /*---
//! includes: [compareArray.js]        files of `harness` to run first
//! flags: [onlyStrict, async]
//! features: [Proxy]
//! negative: { phase: parse, type: SyntaxError }
//! ---*/
//! ```

use yaml_rust::{Yaml, YamlLoader};

/// The features that came after ES2025, or have yet to.
const LATER: &[&str] = &[
    "Error.isError",
    "Iterator.prototype.join",
    "Math.sumPrecise",
    "ShadowRealm",
    "await-dictionary",
    "decorators",
    "error-stack-accessor",
    "explicit-resource-management",
    "export-defer",
    "immutable-arraybuffer",
    "import-bytes",
    "import-defer",
    "import-text",
    "iterator-chunking",
    "iterator-includes",
    "iterator-sequencing",
    "joint-iteration",
    "json-parse-with-source",
    "legacy-regexp",
    "nonextensible-applies-to-private",
    "source-phase-imports",
    "source-phase-imports-module-source",
    "uint8array-base64",
    "upsert",
];

/// Those that the manual says are left out.
const LEFT_OUT: &[&str] = &[
    "Atomics",
    "Atomics.pause",
    "Atomics.waitAsync",
    "SharedArrayBuffer",
    "Temporal",
    "tail-call-optimization",
];

/// What the suite may ask of the host's object, `$262`, and `trial.rs` does not give it.
const NOT_HOSTED: &[&str] = &["$262.createRealm", "$262.evalScript", "$262.agent", "$262.IsHTMLDDA"];

/// Why a case is not run.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Skip {
    Later,
    LeftOut,
    Host,
}

impl Skip {
    pub fn phrase(self) -> &'static str {
        match self {
            Skip::Later => "beyond ES2025",
            Skip::LeftOut => "of features that are left out",
            Skip::Host => "that need more of the host's $262",
        }
    }
}

/// How one run reads the case's text.
#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    Sloppy,
    Strict,
    Module,
}

impl Mode {
    pub fn word(self) -> &'static str {
        match self {
            Mode::Sloppy => "sloppy",
            Mode::Strict => "strict",
            Mode::Module => "module",
        }
    }
}

pub struct Case {
    /// The files of the harness that it needs, in order.
    pub includes: Vec<String>,
    /// It must pass in each.
    pub modes: &'static [Mode],
    /// It passes by printing that it has.
    pub is_async: bool,
    /// The name of the error that it must end in.
    pub error: Option<String>,
    pub skip: Option<Skip>,
}

impl Case {
    /// `path` is below the checkout's `test`.
    pub fn read(path: &str, text: &str) -> Result<Case, String> {
        let (matter, body) = (text.split_once("/*---").and_then(|(_, rest)| rest.split_once("---*/")))
            .ok_or("it has no front matter between `/*---` and `---*/`")?;
        // One case has carriage returns for line breaks, on purpose.
        let documents = YamlLoader::load_from_str(&matter.replace('\r', "\n"))
            .map_err(|error| format!("its front matter is not YAML: {error}"))?;
        let matter = documents.first().unwrap_or(&Yaml::Null);
        let list = |key: &str| matter[key].as_vec().into_iter().flatten().filter_map(Yaml::as_str);
        let has_flag = |flag: &str| list("flags").any(|it| it == flag);
        let uses = |features: &[&str]| list("features").any(|feature| features.contains(&feature));

        let always = ["assert.js", "sta.js"].into_iter().filter(|_| !has_flag("raw"));
        let includes =
            always.chain(has_flag("async").then_some("doneprintHandle.js")).chain(list("includes"));
        let modes: &[Mode] = match () {
            () if has_flag("module") => &[Mode::Module],
            () if has_flag("onlyStrict") => &[Mode::Strict],
            () if has_flag("noStrict") || has_flag("raw") => &[Mode::Sloppy],
            () => &[Mode::Sloppy, Mode::Strict],
        };
        let skips = [
            (path.starts_with("staging/") || uses(LATER), Skip::Later),
            (path.starts_with("intl402/") || uses(LEFT_OUT), Skip::LeftOut),
            (NOT_HOSTED.iter().any(|name| body.contains(name)), Skip::Host),
        ];
        Ok(Case {
            includes: includes.map(String::from).collect(),
            modes,
            is_async: has_flag("async"),
            error: matter["negative"]["type"].as_str().map(String::from),
            skip: skips.into_iter().find_map(|(applies, skip)| applies.then_some(skip)),
        })
    }
}
