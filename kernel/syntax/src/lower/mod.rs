//! Rewrites oxc's tree of the whole language as the core AST.
//!
//! One walk, in the order of evaluation, builds the nodes and records what happens to each variable. Only when a
//! scope has been left is it known which of its variables are captured, so nodes name variables by `BindingId`.
//! A second walk, `resolve`, gives each variable its home and each node its AST id and feedback slots.

mod arguments;
mod awaiting;
mod call;
mod class;
mod constructor;
mod control;
mod coroutine;
mod eval;
mod eval_site;
mod expression;
mod function;
mod generator;
mod hoist;
mod implicit;
mod iteration;
mod lift;
mod literal;
pub(crate) mod log;
mod make;
mod module;
mod naming;
mod parameter;
mod pattern;
mod place;
mod resolve;
mod scope;
mod statement;
mod with;

use std::cell::RefCell;
use std::rc::Rc;

use oxc_allocator::Allocator;
use oxc_ast::ast as js;
use rustc_hash::FxHashMap;

use crate::ast::{Declaration, EvalCode, FunctionKind, Script, Source, Span, Text};
use class::PrivateName;
pub use eval_site::EvalSite;
pub(crate) use eval_site::Setting;
use eval_site::{EvalCallers, SavedScopes};
use function::FunctionState;
use make::At;
use scope::{Binding, BindingId, BindingKind, Scope, ScopeId};

struct Lowerer<'a> {
    source: &'a Rc<Source>,
    allocator: &'a Allocator,
    private_names: FxHashMap<BindingId, PrivateName>,
    scopes: Vec<Scope<'a>>,
    bindings: Vec<Binding>,
    scope: ScopeId,
    function: FunctionState<'a>,
    /// A class is strict even inside a sloppy function.
    is_strict: bool,
    globals: Vec<Declaration>,
    texts: FxHashMap<&'a str, Text>,
    /// Only if someone is looking.
    log: Option<Rc<RefCell<log::Log>>>,
    /// The outermost scope of this text. Those before it are around an `eval`.
    top_scope: ScopeId,
    /// Whether any scope so far has had a `with` or a sloppy `eval`.
    has_scope_objects: bool,
    eval_callers: EvalCallers,
    saved_scopes: SavedScopes,
    /// How many `eval`s this text is inside.
    eval_depth: u32,
}

/// What a script's text is.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Unit {
    File,
    Cell,
}

/// With `dynamic`, the program is that one function, as the `Function` constructor wrote it.
pub(crate) fn script<'a>(
    program: &'a js::Program<'a>,
    dynamic: Option<&'a js::Function<'a>>,
    source: &'a Rc<Source>,
    allocator: &'a Allocator,
    unit: Unit,
) -> Script {
    logged_script(program, dynamic, source, allocator, unit, None)
}

/// The same, noting in `log` what is done to one function.
pub(crate) fn logged_script<'a>(
    program: &'a js::Program<'a>,
    dynamic: Option<&'a js::Function<'a>>,
    source: &'a Rc<Source>,
    allocator: &'a Allocator,
    unit: Unit,
    log: Option<Rc<RefCell<log::Log>>>,
) -> Script {
    let mut lowerer = Lowerer { log, ..Lowerer::new(program, source, allocator) };
    let at = At::new(Span { start: 0, end: source.text.len() as u32 });
    let imports = lowerer.cell_imports(program);
    let mut function = match dynamic {
        Some(function) => lowerer.dynamic_function(function, at),
        None => lowerer.script_function(program, at, unit),
    };
    resolve::function(&mut function, None, &lowerer.scopes, &lowerer.bindings);
    Script { function: Rc::new(function), declarations: lowerer.globals, imports }
}

pub(crate) fn module<'a>(
    program: &'a js::Program<'a>,
    links: &[crate::ast::ExportedSlot],
    source: &'a Rc<Source>,
    allocator: &'a Allocator,
    log: Option<Rc<RefCell<log::Log>>>,
) -> crate::ast::Module {
    Lowerer { log, ..Lowerer::new(program, source, allocator) }.module(program, links)
}

pub(crate) fn eval<'a>(
    program: &'a js::Program<'a>,
    site: Option<&'a EvalSite>,
    source: &'a Rc<Source>,
    allocator: &'a Allocator,
) -> Result<EvalCode, crate::SyntaxError> {
    Lowerer::new(program, source, allocator).eval_code(program, site)
}

impl<'a> Lowerer<'a> {
    fn new(program: &js::Program, source: &'a Rc<Source>, allocator: &'a Allocator) -> Lowerer<'a> {
        Lowerer {
            source,
            allocator,
            private_names: FxHashMap::default(),
            scopes: vec![Scope::default()],
            bindings: Vec::new(),
            scope: ScopeId::SCRIPT,
            function: FunctionState::new(FunctionKind::Script, ScopeId::SCRIPT),
            is_strict: program.has_use_strict_directive(),
            globals: Vec::new(),
            texts: FxHashMap::default(),
            top_scope: ScopeId::SCRIPT,
            has_scope_objects: false,
            eval_callers: EvalCallers::of(program),
            saved_scopes: SavedScopes::default(),
            eval_depth: 0,
            log: None,
        }
    }

    /// A name as a JavaScript string. Names recur, so they share their storage.
    fn text(&mut self, name: &'a str) -> Text {
        self.texts.entry(name).or_insert_with(|| name.into()).clone()
    }

    /// A node that is known by the first token from `from` on, such as the operator after a left operand.
    fn at_token(&self, span: oxc_span::Span, from: u32) -> At {
        let mut rest = &self.source.text[from as usize..span.end as usize];
        loop {
            rest = rest.trim_start_matches(|character: char| character.is_whitespace() || character == ')');
            let end_of_comment = match rest.get(..2) {
                Some("//") => "\n",
                Some("/*") => "*/",
                _ => break,
            };
            let Some((_, after)) = rest[2..].split_once(end_of_comment) else { break };
            rest = after;
        }
        At::of(&span).known_by(span.end - rest.len() as u32)
    }
}
