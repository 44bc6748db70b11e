//! Finding, reading and parsing modules. A file is loaded once, unless it has been edited since an earlier cell.

use std::cell::{Cell, RefCell};
use std::path::{Component, Path, PathBuf};
use std::rc::Rc;

use syntax::ast::{ModuleRequest, Source};

use super::{File, Module, Place};
use crate::Runtime;
use crate::heap::{Gc, RootedVec, Value};
use crate::objects::{ErrorKind, JsResult, Registered};

/// How long a chain of imports may be. Loading and evaluating both recurse along it.
const MAX_DEPTH: u32 = 1000;

/// The modules of Node's that a benchmark's first line asks for, and what stands for each.
const BUILT_IN: [(&str, &str); 2] = [
    ("node:perf_hooks", "export const { performance } = globalThis; export default { performance };"),
    ("node:process", "export default process; export const { hrtime, stdout, stderr, argv, env } = process;"),
];

/// What a JSON module runs. The linker gives the variable its value.
const JSON_MODULE: &str = "var value; export { value as default };";

fn without_dots(path: &Path) -> String {
    let mut plain = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir if plain.file_name().is_some() => _ = plain.pop(),
            _ => plain.push(part),
        }
    }
    plain.display().to_string()
}

/// The file that `specifier` means in the file or cell that is called `importer`. `None` unless it is a path.
pub fn path_of_import(importer: &str, specifier: &str) -> Option<String> {
    let path = specifier.strip_prefix("file://").unwrap_or(specifier);
    let folder = Path::new(importer).parent().unwrap_or(Path::new(""));
    ["./", "../", "/"].iter().any(|start| path.starts_with(start)).then(|| without_dots(&folder.join(path)))
}

/// The path of a request, or what is wrong with it.
fn locate(importer: &str, request: &ModuleRequest) -> Result<String, (ErrorKind, String)> {
    let ModuleRequest { specifier, attributes, .. } = request;
    let of_node = format!("node:{}", specifier.trim_start_matches("node:"));
    let path = match path_of_import(importer, specifier) {
        Some(path) => path,
        None if BUILT_IN.iter().any(|(name, _)| *name == of_node) => of_node,
        None if specifier.ends_with("js") && specifier.contains('.') && !specifier.contains(':') => {
            let message = format!("Cannot import '{specifier}'. Write a file's path as './{specifier}'");
            return Err((ErrorKind::Type, message));
        }
        None => {
            let message = format!(
                "Cutaway does not support the module '{specifier}'. It imports files, as in './list.mjs', but no \
                 packages or URLs, and of Node's modules only `perf_hooks` and `process`"
            );
            return Err((ErrorKind::Error, message));
        }
    };
    let mistake = match (&attributes[..], is_json(&path)) {
        _ if let Some((key, _)) = attributes.iter().find(|(key, _)| key != "type") => {
            return Err((ErrorKind::Syntax, format!("There is no import attribute '{key}', only 'type'")));
        }
        ([], true) => format!("'{specifier}' is JSON, so its import needs `with {{ type: \"json\" }}`"),
        ([(_, kind)], true) if kind == "json" => return Ok(path),
        ([(_, kind), ..], _) => format!("'{specifier}' is not a module of type \"{kind}\""),
        ([], false) if path.ends_with(".cjs") => {
            format!("Cutaway does not support CommonJS, as in '{specifier}'")
        }
        ([], false) => return Ok(path),
    };
    Err((ErrorKind::Type, mistake))
}

fn is_json(path: &str) -> bool {
    path.ends_with(".json")
}

impl Runtime {
    fn read_module(&self, path: &str) -> Result<File, String> {
        if let Some((_, text)) = BUILT_IN.iter().find(|(name, _)| *name == path) {
            return Ok(File { location: path.into(), text: (*text).into() });
        }
        self.file_reader.as_ref().ok_or_else(|| format!("cannot read {path}: there are no files here"))?(path)
    }

    /// Loads and links the modules that a cell or an `import()` asks for, with all that they need.
    pub fn load_modules(
        &mut self,
        importer: &Rc<Source>,
        requests: &[ModuleRequest],
    ) -> JsResult<RootedVec<Gc<Module>>> {
        self.all_or_nothing(|rt, fresh| {
            let mut modules = RootedVec::default();
            for request in requests {
                modules.push(rt.load_request(importer, request, 1, fresh)?);
            }
            Ok(modules)
        })
    }

    /// The same for a file that is run. With `is_again`, that is so even if it has been imported.
    pub fn load_main_module(&mut self, name: &str, text: &str, is_again: bool) -> JsResult<Gc<Module>> {
        let path = without_dots(Path::new(name));
        if is_again {
            self.forget_modules(|module| module.path == path);
        }
        if let Some(&module) = self.modules.by_path.get(&path) {
            return Ok(module);
        }
        let location = self.read_module(&path).map_or(path.clone(), |file| file.location);
        self.all_or_nothing(|rt, fresh| rt.load_file(path, File { location, text: text.into() }, 0, fresh))
    }

    /// `load` lists the modules that it adds. They are then linked, and if anything fails none of them is kept.
    fn all_or_nothing<T>(
        &mut self,
        load: impl FnOnce(&mut Runtime, &mut RootedVec<Gc<Module>>) -> JsResult<T>,
    ) -> JsResult<T> {
        let mut fresh = RootedVec::default();
        let linked = load(self, &mut fresh).and_then(|loaded| self.link_modules(&fresh).map(|()| loaded));
        linked.inspect_err(|_| fresh.iter().for_each(|module| _ = self.modules.by_path.remove(&module.path)))
    }

    fn load_request(
        &mut self,
        importer: &Rc<Source>,
        request: &ModuleRequest,
        depth: u32,
        fresh: &mut RootedVec<Gc<Module>>,
    ) -> JsResult<Gc<Module>> {
        self.check_stack()?;
        let place = Place { source: importer.clone(), span: request.span };
        let path = locate(&importer.name, request)
            .map_err(|(kind, message)| self.module_error(kind, &message, Some(&place)))?;
        self.forget_if_edited(&path);
        if let Some(&module) = self.modules.by_path.get(&path) {
            return Ok(module);
        }
        if depth > MAX_DEPTH {
            let message =
                format!("Imports are nested more than {MAX_DEPTH} deep, at '{}'", request.specifier);
            return Err(self.module_error(ErrorKind::Range, &message, Some(&place)));
        }
        let file =
            self.read_module(&path).map_err(|why| self.module_error(ErrorKind::Error, &why, Some(&place)))?;
        self.load_file(path, file, depth, fresh)
    }

    fn load_file(
        &mut self,
        path: String,
        File { location, text }: File,
        depth: u32,
        fresh: &mut RootedVec<Gc<Module>>,
    ) -> JsResult<Gc<Module>> {
        let json = is_json(&path).then(|| self.parse_json(&path, &text)).transpose()?;
        let source = Source::new(&*path, if json.is_some() { JSON_MODULE } else { &text });
        let ast = syntax::parse_module(source.clone(), &[]).map_err(|error| {
            let place = Place { source: source.clone(), span: error.span };
            self.module_error(ErrorKind::Syntax, &error.message, Some(&place))
        })?;
        let module = self.heap.new_native(Module {
            path: path.clone(),
            location,
            text,
            ast: ast.into(),
            json,
            dependencies: RefCell::default(),
            instance: Cell::default(),
            namespace: Cell::default(),
            evaluation: Default::default(),
            checked_in: self.modules.round.into(),
        });
        self.modules.by_path.insert(path, module);
        fresh.push(module);
        for request in &module.ast.imports.requests {
            let dependency = self.load_request(&source, request, depth + 1, fresh)?;
            module.dependencies.borrow_mut().push(dependency);
        }
        Ok(module)
    }

    fn parse_json(&mut self, path: &str, text: &str) -> JsResult<Value> {
        self.reserve(text.len())?;
        let text = self.heap.new_string(text).value();
        let parsed = self.call(self.registered(Registered::ParseJson), Value::undefined(), &[text]);
        self.outcome_of(parsed)?.map_err(|error| {
            let why = error.as_object().map(|error| self.error_name_and_message(error).1).unwrap_or_default();
            self.syntax_error(format!("{path}: {why}"))
        })
    }

    /// A new cell begins. A module that failed, or was stopped, will be tried again if it is imported.
    pub fn begin_round_of_imports(&mut self) {
        self.modules.round += 1;
        self.forget_modules(|module| !module.evaluation.has_succeeded());
    }

    /// Reads again the files that this module was made from, unless that has been done in this round. One that can
    /// no longer be read counts as unchanged.
    fn forget_if_edited(&mut self, path: &str) {
        let (round, mut edited) = (self.modules.round, Vec::new());
        let mut waiting = Vec::from_iter(self.modules.by_path.get(path).copied());
        while let Some(module) = waiting.pop() {
            if module.checked_in.replace(round) != round {
                let is_edited = self.read_module(&module.path).is_ok_and(|file| file.text != module.text);
                edited.extend(is_edited.then_some(module));
                waiting.extend(module.dependencies.borrow().iter());
            }
        }
        if !edited.is_empty() {
            self.forget_modules(|module| edited.contains(&module));
        }
    }

    /// Takes these modules out of the table, and all that depend on them. Whoever has their values keeps those.
    fn forget_modules(&mut self, is_unwanted: impl Fn(Gc<Module>) -> bool) {
        let table = &mut self.modules.by_path;
        let mut gone: Vec<_> =
            table.extract_if(.., |_, module| is_unwanted(*module)).map(|it| it.1).collect();
        while !gone.is_empty() {
            let needs_one =
                |module: Gc<Module>| module.dependencies.borrow().iter().any(|it| gone.contains(it));
            gone = table.extract_if(.., |_, module| needs_one(*module)).map(|it| it.1).collect();
        }
    }
}
