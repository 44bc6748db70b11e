//! What is behind `WeakRef` and `FinalizationRegistry`.
//!
//! Through these a program could see when the collector runs, which is not the same on every machine. So their targets
//! are held like anything else, but for a collection that the program asks for, as with `gc()`:
//!
//! ```text
//! ref = new WeakRef({})
//! gc()                          kept: the language promises that until the jobs have run out
//! await aTimer; gc()            ref.deref() is undefined, and the cleanups of what has died are queued
//! ```

use std::cell::{Cell, RefCell};

use crate::Runtime;
use crate::heap::{Gc, HeapStruct, Trace, Value, WeakList};
use crate::objects::{JsFunction, JsResult};

/// Points at an object or a symbol that may die.
#[derive(Trace)]
pub struct WeakCell {
    /// `undefined` once it has died, and during a collection in which it may.
    target: Cell<Value>,
    /// Where the target is during such a collection.
    at_risk: WeakList,
    /// The target is kept until this turn begins.
    kept_until: Cell<u64>,
}

impl HeapStruct for WeakCell {}

impl WeakCell {
    /// The target, or `undefined`, for looking at only.
    pub fn peek(&self) -> Value {
        self.target.get()
    }
}

/// One call of `register`.
#[derive(Clone, Copy, Trace)]
struct Registration {
    target: Gc<WeakCell>,
    held: Value,
    token: Option<Gc<WeakCell>>,
}

/// Calls a function after each of its targets has died.
#[derive(Trace)]
pub struct Registry {
    cleanup: JsFunction,
    registrations: RefCell<Vec<Registration>>,
}

impl HeapStruct for Registry {}

impl Registry {
    /// Forgets all that was registered with this token, and tells whether there was any.
    pub fn unregister(&self, token: Value) -> bool {
        let has_token = |it: &mut Registration| it.token.is_some_and(|known| known.peek() == token);
        self.registrations.borrow_mut().extract_if(.., has_token).count() > 0
    }
}

#[derive(Default, Trace)]
pub(super) struct WeakRefs {
    cells: WeakList,
    registries: WeakList,
    /// How many times the jobs have run out.
    pub turn: u64,
}

impl Runtime {
    /// A cell whose target the next requested collection may take.
    pub fn new_weak_cell(&mut self, target: Value) -> Gc<WeakCell> {
        let cell =
            WeakCell { target: Cell::new(target), at_risk: WeakList::default(), kept_until: Cell::new(0) };
        let cell = self.heap.new_native(cell);
        self.jobs.weak_refs.cells.push(cell.value());
        cell
    }

    /// The target, or `undefined`. It stays so for the rest of this turn.
    pub fn keep_target(&self, cell: Gc<WeakCell>) -> Value {
        cell.kept_until.set(self.jobs.weak_refs.turn + 1);
        cell.peek()
    }

    /// A registry with no targets yet. If it dies first, it calls nothing.
    pub fn new_registry(&mut self, cleanup: JsFunction) -> Gc<Registry> {
        let registry = self.heap.new_native(Registry { cleanup, registrations: RefCell::default() });
        self.jobs.weak_refs.registries.push(registry.value());
        registry
    }

    /// Has the registry's function called with `held` once `target` has died.
    pub fn register_target(
        &mut self,
        registry: Gc<Registry>,
        target: Value,
        held: Value,
        token: Option<Value>,
    ) {
        let (target, token) = (self.new_weak_cell(target), token.map(|token| self.new_weak_cell(token)));
        registry.registrations.borrow_mut().push(Registration { target, held, token });
    }

    /// A collection that the program has asked for, and so may notice.
    pub fn collect_for_program(&mut self) -> JsResult<()> {
        let cells = |rt: &Runtime| {
            rt.jobs.weak_refs.cells.members().into_iter().filter_map(Value::as_native::<WeakCell>)
        };
        self.loosen_targets();
        self.collect_on_request();
        for cell in cells(self) {
            cell.at_risk.members().into_iter().for_each(|survivor| cell.target.set(survivor));
            cell.at_risk.retain(|_| false);
        }
        self.without_collection(|rt, _| rt.queue_cleanups())
    }

    /// Its frame must be gone before the stack is scanned, or a target that it has touched would be found there.
    #[inline(never)]
    fn loosen_targets(&mut self) {
        let cells = self.jobs.weak_refs.cells.members().into_iter().filter_map(Value::as_native::<WeakCell>);
        for cell in cells.filter(|cell| cell.kept_until.get() <= self.jobs.weak_refs.turn) {
            cell.at_risk.push(cell.target.replace(Value::undefined()));
        }
    }

    fn queue_cleanups(&mut self) -> JsResult<()> {
        for registry in
            self.jobs.weak_refs.registries.members().into_iter().filter_map(Value::as_native::<Registry>)
        {
            let mut registrations = registry.registrations.borrow_mut();
            for dead in registrations.extract_if(.., |it| it.target.peek().is_undefined()) {
                let call = self.new_bound_function(registry.cleanup, Value::undefined(), &[dead.held]);
                self.queue_call(call.value())?;
            }
        }
        Ok(())
    }
}
