//! What all the closures of one function literal share: its AST, its feedback and its code.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use syntax::ast::{Function, FunctionKind, Text};

use super::Native;
use crate::Runtime;
use crate::heap::{FixedArray, Gc, HeapStruct, Root, Trace};
use crate::objects::{Attachment, Dependents, Executor, Shape};

/// What a call of a function runs.
#[derive(Trace)]
pub enum Body {
    /// JavaScript, which is compiled when it is first called.
    Script(Rc<Function>),
    /// Rust.
    Native(Native),
}

/// Counters that the tiering policy keeps. The runtime only notes when feedback changes.
#[derive(Clone, Copy, Debug, Default)]
pub struct TieringState {
    /// It has been called since it was made or reset.
    pub has_run: bool,
    /// A loop has made it hot, and it is to be optimized when it is next called.
    pub is_marked: bool,
    /// `%OptimizeFunctionOnNextCall` has asked for the same.
    pub is_requested: bool,
    /// `%OptimizeOsr` has asked for the next loop that goes round to be optimized.
    pub wants_osr: bool,
    /// `%NeverOptimizeFunction` has named it.
    pub is_forbidden: bool,
    /// How often the budget has run out since feedback last changed.
    pub ticks: u32,
    /// How often the budget has run out in all.
    pub total_ticks: u32,
    /// How many of its optimizations have ended in an eager deopt.
    pub eager_deopts: u32,
    /// How often its optimized code has reached a place that had no feedback.
    pub soft_deopts: u32,
    /// How often its optimized code was thrown away because something that it relied on changed.
    pub invalidations: u32,
    /// How often its code was discarded only because guards were made to fail.
    pub stress_deopts: u32,
    /// The optimizer has given up on it.
    pub is_disabled: bool,
    /// A guard that a pass had moved has failed, so guards stay where they are from now on.
    pub is_cautious: bool,
}

/// A deopt that was charged to a place in a function's source.
#[derive(Clone, Copy, Debug)]
pub struct TakenExit {
    /// From the start of the function's text.
    pub offset: u32,
    /// It came to code that had no feedback; no guard failed.
    pub is_soft: bool,
}

/// What all the closures of one function literal share.
#[derive(Trace)]
#[repr(C)]
pub struct SharedFunction {
    pub(crate) entry: Cell<u64>,
    /// Calls and back edges in baseline code draw on this. When it goes negative the tiering policy is asked.
    pub budget: Cell<i32>,
    /// Callers pad the arguments to this many.
    pub parameter_count: u32,
    /// Whether `new` may be used on it.
    pub is_constructor: bool,
    /// Whether `new` allocates its `this` before calling it. Derived and native constructors make their own.
    pub needs_receiver: bool,
    pub(crate) closures_made: Cell<u8>,
    /// The shape that a new closure of it gets.
    pub closure_shape: Gc<Shape>,
    /// Counts up from the runtime's start.
    pub id: u32,
    /// Its source, or its Rust.
    pub body: Body,
    /// Its feedback vector, once it has one.
    pub(crate) vector_array: Cell<Option<FixedArray>>,
    /// What else the feedback layer keeps for it.
    pub(crate) feedback_state: Attachment,
    /// Its compiled code, which the code layer keeps.
    pub(crate) code_state: Attachment,
    /// What the tiering policy has counted.
    #[trace(plain)]
    pub tiering: Cell<TieringState>,
    /// Where optimized code has had to leave it, inlined or not. The next compilation is warier there.
    #[trace(plain)]
    pub taken_exits: RefCell<Vec<TakenExit>>,
    /// Code that is specialized to the only closure.
    pub one_closure_dependents: Dependents,
}

impl HeapStruct for SharedFunction {
    fn describe(&self) -> String {
        format!("shared {}", self.display_name())
    }
}

impl SharedFunction {
    /// `closures_made` stops counting here, and generated code may then make closures without telling.
    pub const MANY_CLOSURES: u8 = 2;
    /// What a call takes from the budget.
    pub const CALL_COST: i32 = 47;

    /// Its syntax tree, unless it is written in Rust.
    pub fn ast(&self) -> Option<&Rc<Function>> {
        match &self.body {
            Body::Script(function) => Some(function),
            Body::Native(_) => None,
        }
    }

    /// Its Rust, unless it is written in JavaScript.
    pub fn native(&self) -> Option<&Native> {
        match &self.body {
            Body::Script(_) => None,
            Body::Native(native) => Some(native),
        }
    }

    /// The value of its `name` property.
    pub fn name(&self) -> Text {
        match &self.body {
            Body::Script(function) => function.name.clone(),
            Body::Native(native) => native.name.own.as_str().into(),
        }
    }

    /// What views call it. Even a function with no `name` has this.
    pub fn display_name(&self) -> &str {
        match &self.body {
            Body::Script(function) => &function.display_name,
            Body::Native(native) => &native.name.qualified,
        }
    }

    /// The value of its `length` property.
    pub fn length(&self) -> u32 {
        match &self.body {
            Body::Script(function) => function.length,
            Body::Native(native) => native.length,
        }
    }

    /// Whether it is part of the standard library, in Rust or in JavaScript.
    pub fn is_builtin(&self) -> bool {
        self.ast().is_none_or(|function| function.source.is_builtin)
    }

    /// Whether exactly one closure has been made, so that code may take its context for a constant.
    pub fn has_one_closure(&self) -> bool {
        self.closures_made.get() == 1
    }

    /// Whether a second closure has been made.
    pub fn has_many_closures(&self) -> bool {
        self.closures_made.get() == SharedFunction::MANY_CLOSURES
    }
}

impl Runtime {
    pub(super) fn new_shared(&mut self, body: Body, shape: Root, is_constructor: bool) -> Gc<SharedFunction> {
        self.functions_made += 1;
        let ast = if let Body::Script(function) = &body { Some(function) } else { None };
        let shared = SharedFunction {
            entry: Cell::new(self.first_entry(&body)),
            budget: Cell::new(0),
            parameter_count: ast.map_or(0, |function| function.parameters.len() as u32),
            is_constructor,
            needs_receiver: is_constructor
                && ast.is_some_and(|function| function.kind != FunctionKind::DerivedConstructor),
            closures_made: Cell::new(0),
            closure_shape: match ast.and_then(|function| function.coroutine) {
                Some(coroutine) => self.coroutine_shape(coroutine),
                None => self.root_shape(shape),
            },
            id: self.functions_made,
            body,
            vector_array: Cell::new(None),
            feedback_state: Attachment::default(),
            code_state: Attachment::default(),
            tiering: Cell::default(),

            taken_exits: RefCell::default(),
            one_closure_dependents: Dependents::default(),
        };
        self.heap.new_native(shared)
    }

    /// The shared part of a function literal. It is compiled when it is first called.
    pub fn new_shared_function(&mut self, function: Rc<Function>) -> Gc<SharedFunction> {
        let (shape, is_constructor) = match function.kind {
            // The standard library's functions are not constructors, however they are written.
            FunctionKind::Ordinary if !function.source.is_builtin => (Root::FunctionShape, true),
            FunctionKind::BaseConstructor | FunctionKind::DerivedConstructor => (Root::ClassShape, true),
            _ => (Root::MethodShape, false),
        };
        // The AST is the largest thing that a function keeps alive.
        self.heap.note_external(function.id_count as usize * size_of::<syntax::ast::Expr>());
        let shared = self.new_shared(Body::Script(function), shape, is_constructor);
        self.shared_functions.push(shared.value());
        shared
    }
}
