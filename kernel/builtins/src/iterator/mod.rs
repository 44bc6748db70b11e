//! The iteration protocol: walking any iterable, and what the built-in iterators have in common.
//!
//! The `next` of a built-in iterator is JavaScript, in a file beside its family. Once that is inlined into a
//! `for-of`, escape analysis removes the `{value, done}` and leaves a plain loop. So that JavaScript can read
//! the iterator's state, it is in three private fields.

mod eager;
mod lazy;

use runtime::Runtime;
use runtime::heap::{Gc, InstanceType, Trace, Value};
use runtime::objects::{
    Attributes, Call, ElementsKind, JsObject, JsResult, Name, Prototype, Registered, Shape, describe_value,
};
use smallvec::SmallVec;

use crate::define::{Class, Holder, Script, script};
use crate::library::Library;
use crate::support::{new_instance, require_new, require_object, text, this_object};

pub fn install(rt: &mut Runtime) {
    let symbols = rt.symbols;
    let class = Class::define(rt, "Iterator", 0, construct, Prototype::Iterator);
    rt.register(Registered::Iterator, class.constructor);
    let members = class
        .members(rt)
        .methods(&[(symbols.iterator, 0, |_, call| Ok(call.this))])
        .accessor(
            "constructor",
            |rt, _| Ok(rt.registered(Registered::Iterator)),
            Some(|rt, call| set_on_heir(rt, call, rt.names.constructor)),
        )
        .accessor(
            symbols.to_string_tag,
            |rt, _| text(rt, "Iterator"),
            Some(|rt, call| set_on_heir(rt, call, rt.symbols.to_string_tag)),
        );
    eager::install(members);
    lazy::install(class.statics(rt));
    Holder::iterator(rt, Prototype::Generator, "Generator")
        .self_hosted(script!("generator.js"), |helpers| helpers);
}

fn construct(rt: &mut Runtime, call: &Call) -> JsResult<Value> {
    require_new(rt, call)?;
    if call.new_target == call.callee.value() {
        return Err(rt.type_error("Abstract class Iterator not directly constructable"));
    }
    new_instance(rt, call, InstanceType::Object, Prototype::Iterator).map(Value::from)
}

/// Two properties of `Iterator.prototype` are accessors, so that its heirs can be given theirs even if it is frozen.
fn set_on_heir(rt: &mut Runtime, call: &Call, name: Name) -> JsResult<Value> {
    let heir = this_object(rt, call)?;
    if heir == rt.prototype(Prototype::Iterator) {
        return Err(
            rt.type_error(format!("Cannot assign to read only property '{name}' of Iterator.prototype"))
        );
    }
    match rt.own_property(heir, name)? {
        Some(_) => rt.set(heir, name, call.argument(0))?,
        None => rt.create_data_property(heir, name, call.argument(0))?,
    }
    Ok(Value::undefined())
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Yields {
    Keys,
    Values,
    Entries,
}

impl Yields {
    pub fn pick(self, rt: &mut Runtime, key: Value, value: Value) -> Value {
        match self {
            Yields::Keys => key,
            Yields::Values => value,
            Yields::Entries => pair(rt, key, value),
        }
    }
}

/// `[key, value]`. It is always of one kind, so that the code that takes it apart stays monomorphic.
pub fn pair(rt: &mut Runtime, key: Value, value: Value) -> Value {
    rt.new_packed_array(&[key, value]).into()
}

/// One kind of built-in iterator. Each has private names of its own, so its `next` refuses the other kinds.
#[derive(Clone, Copy, Trace)]
pub struct IteratorClass {
    shape: Gc<Shape>,
    /// Names what it walks, which is `undefined` once it is done.
    pub source: Name,
    pub position: Name,
    yields: Name,
    /// As it was made.
    pub next: Value,
}

impl IteratorClass {
    /// `script` has the `next` method. Its helpers are the private names, and whatever `add_helpers` adds.
    pub fn define(
        rt: &mut Runtime,
        instance_type: InstanceType,
        prototype: Prototype,
        tag: &str,
        script: Script,
        add_helpers: impl FnOnce(Holder) -> Holder,
    ) {
        let fields = [("source", Value::undefined()), ("position", Value::smi(0)), ("yields", Value::smi(0))];
        let empty =
            rt.empty_shape_with_capacity(instance_type, rt.prototype(prototype).value(), fields.len());
        let sample = rt.heap.new_object_of_shape(empty);
        let [source, position, yields] = fields.map(|(role, first_value)| {
            let description = rt.heap.new_string(&format!("#{role} of {instance_type:?}"));
            let name = Name::from(rt.new_symbol(description.into(), true));
            rt.define_value(sample, name, first_value, Attributes::WRITABLE);
            name
        });
        let next = Holder::iterator(rt, prototype, tag)
            .self_hosted(script, |helpers| {
                add_helpers(helpers)
                    .value("SOURCE", source)
                    .value("POSITION", position)
                    .value("YIELDS", yields)
                    .value("KEYS", Yields::Keys as i32)
                    .value("VALUES", Yields::Values as i32)
            })
            .get("next");
        let class = IteratorClass { shape: sample.shape(), source, position, yields, next };
        Library::of(rt).iterator_classes.borrow_mut().push(class);
    }

    pub fn of(rt: &Runtime, instance_type: InstanceType) -> IteratorClass {
        let library = Library::of(rt);
        let classes = library.iterator_classes.borrow();
        *classes
            .iter()
            .find(|class| class.shape.instance_type == instance_type)
            .expect("the type is an iterator's")
    }

    pub fn instantiate(self, rt: &mut Runtime, source: Value, position: usize, yields: Yields) -> Value {
        let fields = [source, Value::smi(position as i32), Value::smi(yields as i32)];
        rt.new_object_with_fields(self.shape, &fields).into()
    }

    pub fn yields_of(self, iterator: JsObject) -> Yields {
        let number = iterator.peek(self.yields).and_then(|field| field.value.as_smi());
        [Yields::Keys, Yields::Values, Yields::Entries][number.unwrap_or(0) as usize]
    }
}

/// `for (const item of iterable) visit(item)`
///
/// From one call to the next, `visit` must keep no new value but in a `Rooted` or on the heap: this has a fence.
pub fn iterate(
    rt: &mut Runtime,
    iterable: Value,
    visit: impl FnMut(&mut Runtime, Value) -> JsResult<()>,
) -> JsResult<()> {
    let method = if iterable.is_nullish() { iterable } else { rt.get(iterable, rt.symbols.iterator)? };
    if !method.is_callable() {
        return Err(rt.type_error(format!("{} is not iterable", describe_value(iterable))));
    }
    iterate_with(rt, iterable, method, visit)
}

/// The same, for a caller that has already fetched the `[Symbol.iterator]` method.
pub fn iterate_with(
    rt: &mut Runtime,
    iterable: Value,
    method: Value,
    mut visit: impl FnMut(&mut Runtime, Value) -> JsResult<()>,
) -> JsResult<()> {
    let Some(array) = iterable.as_object().filter(|_| rt.is_plain_array(iterable)) else {
        return Iteration::open(rt, iterable, method)?.for_each(rt, visit);
    };
    let mut index = 0;
    let mut fence = rt.heap.fence();
    while index < array.array_length() {
        rt.offer_collection(&mut fence);
        rt.poll()?;
        let item = crate::support::element(rt, array, index.into())?;
        visit(rt, item)?;
        index += 1;
    }
    Ok(())
}

/// `[...iterable]`, for a caller that has already fetched the `[Symbol.iterator]` method.
pub fn collect(rt: &mut Runtime, iterable: Value, method: Value) -> JsResult<JsObject> {
    let items = rt.new_array_of_kind(ElementsKind::PackedSmi, 0);
    if rt.is_plain_array(iterable) {
        rt.append_iterable(items, iterable)?;
    } else {
        let Iteration { iterator, next } = Iteration::open(rt, iterable, method)?;
        rt.append_remaining(items, iterator, next)?;
    }
    Ok(items)
}

/// Passes a result on, but closes the iterator first if it is an exception.
fn closing_on_error<T>(rt: &mut Runtime, iterator: JsObject, result: JsResult<T>) -> JsResult<T> {
    result.or_else(|thrown| {
        let exception = rt.catch(thrown)?;
        rt.close_iterator(iterator, true)?;
        Err(rt.rethrow(exception))
    })
}

/// The operands of an iterator helper.
fn this_and_callback(rt: &mut Runtime, call: &Call) -> JsResult<(JsObject, Value)> {
    let iterator = this_object(rt, call)?;
    let callback = rt.require_callable(call.argument(0));
    Ok((iterator, closing_on_error(rt, iterator, callback)?.value()))
}

/// An iterator, and the `next` that it had at the start.
#[derive(Clone, Copy, Trace)]
pub struct Iteration {
    pub iterator: JsObject,
    next: Value,
}

impl Iteration {
    fn of(rt: &mut Runtime, iterator: JsObject) -> JsResult<Iteration> {
        Ok(Iteration { iterator, next: rt.get(iterator, rt.names.next)? })
    }

    pub fn open(rt: &mut Runtime, iterable: Value, method: Value) -> JsResult<Iteration> {
        let iterator = rt.call(method, iterable, &[])?;
        require_object(rt, iterator, "The result of the Symbol.iterator method")
            .and_then(|it| Iteration::of(rt, it))
    }

    /// The next result, unless it says that the iterator is done.
    #[inline]
    fn advance(self, rt: &mut Runtime) -> JsResult<Option<JsObject>> {
        rt.poll()?;
        let result = rt.call(self.next, self.iterator.value(), &[])?;
        let result = require_object(rt, result, "Iterator result")?;
        Ok((!rt.get(result, rt.names.done)?.to_boolean()).then_some(result))
    }

    /// The next item, if there is one.
    #[inline]
    pub fn step(self, rt: &mut Runtime) -> JsResult<Option<Value>> {
        self.advance(rt)?.map(|result| rt.get(result, rt.names.value)).transpose()
    }

    /// Calls a helper's callback with some values and an index, and closes the iterator if that throws.
    fn call_back(self, rt: &mut Runtime, callback: Value, values: &[Value], index: f64) -> JsResult<Value> {
        let arguments: SmallVec<[Value; 3]> = values.iter().copied().chain([rt.heap.number(index)]).collect();
        let answer = rt.call(callback, Value::undefined(), &arguments);
        closing_on_error(rt, self.iterator, answer)
    }

    /// Closes the iterator if `visit` throws.
    fn for_each(
        self,
        rt: &mut Runtime,
        mut visit: impl FnMut(&mut Runtime, Value) -> JsResult<()>,
    ) -> JsResult<()> {
        let mut fence = rt.heap.fence();
        while let Some(item) = self.step(rt)? {
            let visited = visit(rt, item);
            closing_on_error(rt, self.iterator, visited)?;
            rt.offer_collection(&mut fence);
        }
        Ok(())
    }
}
