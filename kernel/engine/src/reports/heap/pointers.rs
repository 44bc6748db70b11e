//! Names for cells and for the pointers between them.
//!
//! The collector knows only that one cell points at another. To say where, this looks for the second in the first.
//! Cells that only hold an object's insides are *plumbing*, and are looked through:
//!
//! ```text
//! the collector's    object ─▶ hash table ─▶ property cell ─▶ array ─▶ fixed array ─▶ point
//! the program's      object ─────────── .path ──────────────▶ array ───── [3] ──────▶ point
//! ```

use std::collections::HashSet;

use reloc::Mask;
use runtime::Runtime;
use runtime::code::Code;
use runtime::heap::{Context, Gc, InstanceType, Reached, RootSet, Value};
use runtime::objects::{
    JsFunction, JsObject, PropertyCell, Shape, SharedFunction, describe_key, describe_value,
};
use syntax::ast::{ContextBase, ExprKind, Function, FunctionKind, Location, Node, Variable};

/// The way from a key to its value in a `WeakMap`.
pub const WEAK_ENTRY: &str = "its value in a WeakMap";

pub fn roots_name(roots: RootSet) -> &'static str {
    match roots {
        RootSet::Globals => "the globals",
        RootSet::Library => "the built-in objects",
        RootSet::Modules => "the modules",
        RootSet::Jobs => "the jobs and timers",
        RootSet::StubCache => "the stub cache",
        RootSet::Exception => "the latest exception",
        RootSet::Table => "the table at r13",
        RootSet::Handles => "what the engine keeps for views",
        RootSet::Stacks => "the stack",
    }
}

pub struct Namer<'a> {
    pub rt: &'a Runtime,
    reached: &'a Reached,
    /// The arrays in which maps and sets keep their entries.
    tables: &'a HashSet<Value>,
}

/// The name of the variable that `function` finds at this place.
fn variable_at(function: &Function, place: Location) -> Option<String> {
    let mut found = None;
    function.walk(|node| {
        if let Node::Expr(expression) = node
            && let ExprKind::Read(variable) | ExprKind::Write { variable, .. } = &expression.kind
            && variable.location == place
        {
            found = Some(variable.name.to_string());
        }
    });
    found
}

/// Where `parent` has the context that it gives to closures of `inner`, if `inner` is directly inside it.
fn context_given(parent: &Function, inner: &Function) -> Option<ContextBase> {
    let mut found = None;
    parent.walk(|node| {
        if let Node::Expr(expression) = node
            && let ExprKind::Closure { context, function, .. } = &expression.kind
            && std::ptr::eq(&**function, inner)
        {
            found = match context.kind {
                ExprKind::Read(Variable { location: Location::Local(local), .. }) => {
                    Some(ContextBase::Local(local))
                }
                _ => Some(ContextBase::Outer),
            };
        }
    });
    found
}

fn feedback_owner(cell: Value) -> Option<Gc<SharedFunction>> {
    let shared: Gc<SharedFunction> = cell.as_fixed_array()?.iter().next_back()?.as_native()?;
    (shared.vector()?.value() == cell).then_some(shared)
}

fn property_of(object: JsObject, held: Value, dot: &str) -> Option<String> {
    let names = object.own_names();
    let spell = |name| format!("{dot}{}", describe_key(name));
    let as_value = names.iter().find_map(|&name| {
        let property = object.peek(name)?;
        match property.accessors() {
            Some((getter, _)) if getter == held => Some(format!("getter of {}", spell(name))),
            Some((_, setter)) if setter == held => Some(format!("setter of {}", spell(name))),
            _ => (property.value == held).then(|| spell(name)),
        }
    });
    as_value.or_else(|| names.iter().any(|name| name.value() == held).then(|| "a key".into()))
}

fn element_of(object: JsObject, held: Value) -> Option<String> {
    let fast =
        object.tagged_elements(0..object.capacity()).and_then(|mut all| all.position(|item| item == held));
    let sparse = || {
        let first = object.next_index(0).filter(|_| object.sparse_count() > 0);
        std::iter::successors(first, |&index| object.next_index(index + 1))
            .find(|&index| object.peek_sparse_element(index).is_some_and(|element| element.value == held))
    };
    fast.map(|index| index as u32).or_else(sparse).map(|index| format!("[{index}]"))
}

fn part_of_function(function: JsFunction, held: Value) -> Option<&'static str> {
    match held {
        _ if held == function.context() => Some("closes over"),
        _ if held == function.shared().value() => Some("shared part"),
        _ if function.peek_prototype() == Some(held) => Some(".prototype"),
        _ => held.as_native::<Shape>().map(|_| "shape of its instances"),
    }
}

/// Each relocation record of `code` that gives a cell: its words, and that cell.
pub fn records_of(code: &Code) -> impl Iterator<Item = (String, Value)> {
    let records = code.records(Mask::OBJECTS).map(|record| format!("{} at pc {}", record.mode, record.pc));
    records.zip(code.embedded_objects())
}

impl<'a> Namer<'a> {
    pub fn new(rt: &'a Runtime, reached: &'a Reached, tables: &'a HashSet<Value>) -> Namer<'a> {
        Namer { rt, reached, tables }
    }

    /// Whether the cell only holds the insides of something else.
    pub fn is_plumbing(&self, cell: Value) -> bool {
        match cell.instance_type() {
            InstanceType::FixedArray => feedback_owner(cell).is_none(),
            InstanceType::ElementsWindow | InstanceType::DoubleArray | InstanceType::ByteArray => true,
            InstanceType::Array => self.tables.contains(&cell),
            InstanceType::Native => {
                cell.as_native::<Shape>().is_none()
                    && cell.as_native::<Code>().is_none()
                    && cell.as_native::<SharedFunction>().is_none()
            }
            _ => self.rt.global_holders().iter().any(|holder| holder.value() == cell),
        }
    }

    pub fn cell(&self, cell: Value) -> String {
        let name =
            |shared: Gc<SharedFunction>| match shared.ast().filter(|ast| ast.kind == FunctionKind::Script) {
                Some(ast) => format!("script {}", ast.source.name),
                None => shared.display_name().to_owned(),
            };
        if let Some(code) = cell.as_native::<Code>() {
            let tier = match code.optimized() {
                Some(info) if info.is_discarded.get() => "discarded",
                Some(_) => "optimized",
                None => "baseline",
            };
            format!("{tier} code of {}", name(code.function))
        } else if let Some(shared) = cell.as_native() {
            format!("shared part of {}", name(shared))
        } else if let Some(shared) = feedback_owner(cell) {
            format!("feedback of {}", name(shared))
        } else if cell.as_native::<Shape>().is_some() {
            format!("shape {}", describe_value(cell))
        } else if let Some(watched) = cell.as_native::<PropertyCell>() {
            format!("property cell of {}", describe_key(watched.name))
        } else if self.tables.contains(&cell) {
            "table of entries".into()
        } else if cell.is_number() && !cell.is_smi() {
            format!("heap number {}", describe_value(cell))
        } else if cell == self.rt.global_object().value() {
            "global object".into()
        } else if self.rt.global_holders().iter().any(|holder| holder.value() == cell) {
            "holder of let and const".into()
        } else {
            describe_value(cell)
        }
    }

    /// Where the last of `holders` has `held`, plumbing aside. Each of them holds the next; with none, a root holds it.
    /// It is empty where there is nothing to say.
    pub fn pointer(&self, holders: &[Value], held: Value) -> String {
        let Some(&holder) = holders.last() else {
            let globals = self.rt.global_holders();
            return globals.into_iter().find_map(|holder| property_of(holder, held, "")).unwrap_or_default();
        };
        let words = if let Some(object) = holder.as_object() {
            self.in_object(object, held)
        } else if let Some(context) = holder.as_context() {
            self.in_context(holders, context, held)
        } else if let Some(code) = holder.as_native::<Code>() {
            let record = records_of(&code).find(|&(_, cell)| cell == held).map(|(record, _)| record);
            let through_cell = || {
                let mut plumbing =
                    records_of(&code).filter(|&(_, cell)| self.rt.heap.holds(cell) && self.is_plumbing(cell));
                plumbing
                    .find(|&(_, cell)| self.rt.cells_held_by(cell).contains(&held))
                    .map(|(record, _)| record)
            };
            let is_own = held == code.function.value();
            record.or_else(through_cell).or((!is_own).then(|| "relies on".into()))
        } else if let Some(shape) = holder.as_native::<Shape>() {
            match held.as_native::<Shape>() {
                Some(other) if other.parent.is_some_and(|(parent, _)| parent == shape) => {
                    Some("transition".into())
                }
                Some(_) => Some("parent".into()),
                None => (held == shape.prototype).then(|| "prototype".into()),
            }
        } else if feedback_owner(holder).is_some() {
            Some("has seen".into())
        } else {
            holder.is_string().then(|| "part".into())
        };
        words.unwrap_or_default()
    }

    fn in_object(&self, object: JsObject, held: Value) -> Option<String> {
        if held == object.shape().value() {
            return Some("shape".into());
        }
        let entry = || {
            let is_map = object.instance_type() == InstanceType::Map;
            let is_collection = is_map || object.instance_type() == InstanceType::Set;
            let (entries, _) = is_collection.then(|| builtins::preview(self.rt, object, usize::MAX))?;
            let &(key, _) = entries.iter().find(|&&(key, value)| key == held || value == held)?;
            Some(match is_map {
                true if key == held => "a key".into(),
                true => format!(".get({})", describe_value(key)),
                false => "a member".into(),
            })
        };
        let function = || Some(part_of_function(object.value().as_function()?, held)?.to_owned());
        let found = property_of(object, held, ".")
            .or_else(|| element_of(object, held))
            .or_else(entry)
            .or_else(function);
        let inside = match object.instance_type() {
            InstanceType::Generator => "its saved frame",
            InstanceType::TypedArray | InstanceType::DataView => ".buffer",
            _ => "inside it",
        };
        found.or_else(|| Some(inside.into()))
    }

    /// A context does not know its variables' names. The closure that led to it may, or the function that made that.
    fn in_context(&self, holders: &[Value], context: Context, held: Value) -> Option<String> {
        if held == context.parent() {
            return Some("outer scope".into());
        }
        let index = (0..context.slot_count() as u32).find(|&slot| context.get(slot) == held)?;
        let contexts = holders.iter().rev().take_while(|holder| holder.as_context().is_some()).count();
        let name = || {
            let shared = holders.iter().rev().nth(contexts)?.as_function()?.shared();
            let (ast, depth) = (shared.ast()?, contexts as u32 - 1);
            let place = |base| Location::Context { base, depth, index };
            variable_at(ast, place(ContextBase::Outer)).or_else(|| {
                let all = self.rt.shared_functions();
                let mut parents =
                    all.iter().filter(|it| self.reached.contains(it.value())).filter_map(|it| it.ast());
                parents.find_map(|parent| variable_at(parent, place(context_given(parent, ast)?)))
            })
        };
        Some(name().map_or(format!("slot {index}"), |name| format!("variable {name}")))
    }
}
