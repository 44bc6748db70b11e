//! Variables: in the frame, in contexts, and global.

use hir::{Allocation, Constant, ContextSlot, DeoptReason, Op, StubEffects, Types, ValueId};
use runtime::heap::Gc;
use runtime::objects::{CellState, PropertyCell};
use runtime::stubs::{RuntimeFunction, Stub, StubCall};
use syntax::ast::{ContextBase, Expr, Location, StoreMode, Text, Variable};
use typer::Feedback;

use crate::liveness::{frame_index, local_index};
use crate::log::Decision;
use crate::path::Flow;
use crate::state::after;
use crate::table::{any_value, plain};
use crate::{Builder, Dependency};

/// A context with more slots than this is made by a stub, not by inline code.
const MAX_INLINE_SLOTS: u32 = 24;

impl Builder<'_> {
    pub(crate) fn receiver(&mut self) -> ValueId {
        let receiver = self.scope.receiver.unwrap_or_else(|| self.emit_input(Op::Receiver));
        *self.scope.receiver.insert(receiver)
    }

    /// While a function has only one closure, its context is a constant, and so is much that it holds.
    pub(crate) fn closure(&mut self) -> ValueId {
        let closure = match (self.scope.closure, self.options.closure) {
            (Some(closure), _) => closure,
            (None, Some(only)) if self.function.has_one_closure() => {
                self.depend_on(Dependency::OneClosure(self.function));
                self.constant(only.value())
            }
            _ => self.emit_input(Op::ThisFunction),
        };
        *self.scope.closure.insert(closure)
    }

    pub(crate) fn outer_context(&mut self) -> ValueId {
        let closure = self.closure();
        match self.as_object(closure).and_then(|constant| constant.as_function()) {
            Some(function) => self.constant(function.context()),
            None if matches!(self.graph.op(closure), Op::Allocate(_)) => self.graph.operand(closure, 0),
            None => self
                .behind(self.scope.closure_support, |builder| builder.emit(Op::FunctionContext, &[closure])),
        }
    }

    pub(crate) fn new_context(&mut self, parent: ValueId, slots: u32) -> ValueId {
        if slots > MAX_INLINE_SLOTS {
            return self.emit_stub(
                plain(Stub::NewContext(slots)),
                &[parent],
                StubEffects::Reads,
                Types::INTERNAL,
            );
        }
        let mut contents = vec![self.graph.constant(Constant::Hole); 1 + slots as usize];
        contents[0] = parent;
        self.emit(Op::Allocate(Allocation::Context), &contents)
    }

    /// The context that holds a variable, and its slot there.
    fn context_slot(&mut self, variable: &Variable) -> (ValueId, ContextSlot) {
        let Location::Context { base, depth, index } = variable.location else {
            unreachable!("frame variables have no context")
        };
        let mut context = match base {
            ContextBase::Local(local) => self.path.variables[local_index(&self.scope.ast, local)],
            ContextBase::Outer => self.outer_context(),
        };
        for _ in 0..depth {
            context = match self.as_object(context).and_then(|constant| constant.as_context()) {
                Some(constant) => self.constant(constant.parent()),
                None if matches!(self.graph.op(context), Op::Allocate(_)) => self.graph.operand(context, 0),
                None => self.emit(Op::OuterContext, &[context]),
            };
        }
        (context, ContextSlot { name: self.graph.table.name(&variable.name.to_string()), index })
    }

    pub(crate) fn read_variable(&mut self, site: &Expr, variable: &Variable) -> Flow<ValueId> {
        let value = match frame_index(&self.scope.ast, variable.location) {
            Some(index) => self.path.variables[index],
            None => self.read_context_slot(variable),
        };
        if variable.check_initialized {
            self.check_initialized(site, &variable.name, value)?;
        }
        Ok(value)
    }

    fn read_context_slot(&mut self, variable: &Variable) -> ValueId {
        let (context, slot) = self.context_slot(variable);
        let constant = self.as_object(context).and_then(|constant| constant.as_context());
        match constant.map(|context| context.get(slot.index)) {
            Some(value) if variable.is_written_once && !value.is_hole() && !value.is_undefined() => {
                self.constant(value)
            }
            now => {
                let value = self.emit(Op::LoadContextSlot(slot), &[context]);
                // A variable that has left its dead zone never goes back.
                if now.is_some_and(|now| !now.is_hole()) {
                    self.known_types.insert(value, Types::ANY - Types::HOLE);
                }
                value
            }
        }
    }

    fn check_initialized(&mut self, site: &Expr, name: &Text, value: ValueId) -> Flow {
        if self.failures(site) == 0 {
            self.check_type(Types::ANY - Types::HOLE, value);
            return Ok(());
        }
        let is_hole = self.is(Types::HOLE, value);
        let [in_dead_zone, initialized] = self.branch(is_hole);
        let name = Some(self.heap.name_of_text(name));
        let throw = StubCall { name, ..plain(Stub::Runtime(RuntimeFunction::ThrowUninitialized)) };
        self.continue_on(in_dead_zone, |builder| builder.call_and_throw(throw, &[], after(site.id), true));
        self.join(Vec::from_iter(initialized))
    }

    pub(crate) fn write_variable(
        &mut self,
        site: &Expr,
        variable: &Variable,
        value: ValueId,
    ) -> Flow<ValueId> {
        if variable.check_initialized {
            self.read_variable(site, variable)?;
        }
        match frame_index(&self.scope.ast, variable.location) {
            Some(index) => {
                self.path.variables[index] = value;
                self.note(Decision::Assigns(index, value));
            }
            None => {
                let (context, slot) = self.context_slot(variable);
                self.emit(Op::StoreContextSlot(slot), &[context, value]);
            }
        }
        Ok(value)
    }

    /// The cell that a global site has cached, or would cache if it ran now. One in its dead zone is no use.
    fn global_cell(&mut self, site: &Expr, name: &Text, is_store: bool) -> Option<Gc<PropertyCell>> {
        let cell = match self.feedback(site) {
            Some(Feedback::Global { cell, .. })
                if cell.is_none_or(|cell| cell.state.get() != CellState::Retired) =>
            {
                cell?
            }
            _ => {
                let name = self.heap.name_of_text(name);
                self.heap.global_cell(name).filter(|&(_, is_writable)| is_writable || !is_store)?.0
            }
        };
        (!cell.value.get().is_hole()).then_some(cell)
    }

    pub(crate) fn read_global(&mut self, site: &Expr, name: &Text, inside_typeof: bool) -> Flow<ValueId> {
        Ok(match self.global_cell(site, name, false) {
            Some(cell) => self.load_cell(cell),
            None => self.call_stub(
                site,
                self.with_site(Stub::LoadGlobal { inside_typeof }, site, None),
                &[],
                any_value(),
            ),
        })
    }

    /// A cell that has only ever had one value is that value, for as long as that lasts.
    pub(crate) fn load_cell(&mut self, cell: Gc<PropertyCell>) -> ValueId {
        self.depend_on(Dependency::Cell(cell));
        if cell.state.get() == CellState::Constant {
            return self.constant(cell.value.get());
        }
        let cell = self.cell_id(cell);
        self.emit(Op::LoadCell(cell), &[])
    }

    /// Only the runtime may write to a cell whose value someone might be relying on.
    pub(crate) fn can_store_in(cell: Gc<PropertyCell>) -> bool {
        cell.state.get() == CellState::Mutable
    }

    pub(crate) fn store_cell(&mut self, cell: Gc<PropertyCell>, value: ValueId) {
        self.depend_on(Dependency::Cell(cell));
        let cell = self.cell_id(cell);
        self.emit(Op::StoreCell(cell), &[value]);
    }

    pub(crate) fn write_global(
        &mut self,
        site: &Expr,
        name: &Text,
        value: ValueId,
        mode: StoreMode,
    ) -> Flow<ValueId> {
        self.require_feedback(site, DeoptReason::InsufficientTypeFeedbackForNamedAccess)?;
        match self.global_cell(site, name, true).filter(|&cell| Builder::can_store_in(cell)) {
            Some(cell) => self.store_cell(cell, value),
            None => {
                let name = self.heap.name_of_text(name);
                self.store_generically(
                    site,
                    self.with_site(Stub::StoreGlobal(mode), site, Some(name)),
                    &[value],
                );
            }
        }
        Ok(value)
    }
}
