//! Promises. One is pending, with a list of reactions, until it is settled; then each reaction becomes a job.
//!
//! To *resolve* a promise is not always to settle it. Given something that has a `then`, it follows that instead.

use super::queue::{Job, Reaction};
use super::{NativeClosure, Outcome, captured};
use crate::Runtime;
use crate::heap::{Gc, HeapStruct, InstanceType, Trace, Value};
use crate::objects::{Call, ErrorKind, JsObject, JsResult, Prototype, Registered, describe_value};

/// `undefined` while it is pending, and then whether it was fulfilled.
const STATE: usize = 0;
/// The newest [`Waiting`] while it is pending, and then its value or reason.
const RESULT: usize = 1;
/// `true` once it has been given a reaction.
const IS_HANDLED: usize = 2;

/// An object that is known to be a promise.
#[derive(Clone, Copy, PartialEq, Trace)]
pub struct Promise(JsObject);

/// A link in a pending promise's list.
#[derive(Trace)]
struct Waiting {
    reaction: Reaction,
    earlier: Option<Gc<Waiting>>,
}

impl HeapStruct for Waiting {
    fn describe(&self) -> String {
        "promise reaction".into()
    }
}

/// A promise, and the means to settle it.
#[derive(Clone, Copy, Trace)]
pub enum Capability {
    /// One that the engine has made, and settles only once, so that it needs no functions.
    Own(Promise),
    /// Whatever a constructor made, with the functions that it gave its executor.
    Functions {
        /// It need not be a real promise.
        promise: Value,
        /// `resolve` and `reject`.
        settlers: [Value; 2],
    },
}

impl Capability {
    /// What scripts are given.
    pub fn promise(self) -> Value {
        match self {
            Capability::Own(promise) => promise.value(),
            Capability::Functions { promise, .. } => promise,
        }
    }
}

impl Promise {
    /// The value as a promise, if it is one.
    pub fn of(value: Value) -> Option<Promise> {
        value.as_instance_of(InstanceType::Promise).map(Promise)
    }

    /// The same object, with its type forgotten.
    pub fn value(self) -> Value {
        self.0.value()
    }

    /// How it has been settled, if it has.
    pub fn outcome(self) -> Option<Outcome> {
        let (state, result) = (self.0.internal(STATE), self.0.internal(RESULT));
        (!state.is_undefined()).then(|| if state.to_boolean() { Ok(result) } else { Err(result) })
    }

    /// Its rejection is not to be reported, since someone will look.
    pub fn mark_as_handled(self) {
        self.0.set_internal(IS_HANDLED, true.into());
    }

    fn is_handled(self) -> bool {
        self.0.internal(IS_HANDLED).to_boolean()
    }
}

/// The two functions of one pair share a slot, and the first call of either takes the promise out of it.
fn settle_once(rt: &mut Runtime, call: &Call, outcome: Outcome) -> JsResult<Value> {
    let slot = captured(call);
    if let Some(promise) = Promise::of(slot.get(0)) {
        slot.set(0, Value::undefined());
        rt.settle(Capability::Own(promise), outcome)?;
    }
    Ok(Value::undefined())
}

static RESOLVE: NativeClosure = NativeClosure {
    name: "resolve",
    length: 1,
    body: |rt, call| settle_once(rt, call, Ok(call.argument(0))),
};
static REJECT: NativeClosure = NativeClosure {
    name: "reject",
    length: 1,
    body: |rt, call| settle_once(rt, call, Err(call.argument(0))),
};

static EXECUTOR: NativeClosure = NativeClosure {
    name: "promise executor",
    length: 2,
    body: |rt, call| {
        let settlers = captured(call);
        if settlers.iter().any(|settler| !settler.is_undefined()) {
            return Err(
                rt.type_error("Promise executor has already been invoked with non-undefined arguments")
            );
        }
        (0..2).for_each(|index| settlers.set(index, call.argument(index)));
        Ok(Value::undefined())
    },
};

impl Runtime {
    /// A pending promise of the built-in class.
    pub fn new_promise(&mut self) -> Promise {
        Promise(self.new_instance(InstanceType::Promise, self.prototype(Prototype::Promise)))
    }

    /// A pending promise that `constructor` makes.
    pub fn new_capability(&mut self, constructor: Value) -> JsResult<Capability> {
        if constructor == self.registered(Registered::Promise) {
            return Ok(Capability::Own(self.new_promise()));
        }
        let given = self.heap.fixed_array_of(&[Value::undefined(); 2]);
        let executor = self.close_over(&EXECUTOR, given).value();
        let promise = self.construct(constructor, &[executor], constructor)?;
        if !given.iter().all(Value::is_callable) {
            return Err(self.type_error("Promise resolve or reject function is not callable"));
        }
        Ok(Capability::Functions { promise, settlers: [given.get(0), given.get(1)] })
    }

    /// `resolve` and `reject`, for scripts. From then on, only they may settle the promise.
    pub fn settlers_of(&mut self, capability: Capability) -> [Value; 2] {
        match capability {
            Capability::Own(promise) => {
                let slot = self.heap.fixed_array_of(&[promise.value()]);
                [&RESOLVE, &REJECT].map(|settler| self.close_over(settler, slot).value())
            }
            Capability::Functions { settlers, .. } => settlers,
        }
    }

    /// Resolves a promise with a value, or rejects it.
    pub fn settle(&mut self, capability: Capability, outcome: Outcome) -> JsResult<()> {
        match (capability, outcome) {
            (Capability::Own(promise), Ok(value)) => self.resolve(promise, value),
            (Capability::Own(promise), Err(_)) => self.conclude(promise, outcome),
            (Capability::Functions { settlers: [settler, _], .. }, Ok(value))
            | (Capability::Functions { settlers: [_, settler], .. }, Err(value)) => {
                self.call(settler, Value::undefined(), &[value]).map(drop)
            }
        }
    }

    pub(crate) fn resolve(&mut self, promise: Promise, value: Value) -> JsResult<()> {
        let then = match value.as_object() {
            None => return self.conclude(promise, Ok(value)),
            Some(object) if object == promise.0 => {
                Err(self.throw_error(ErrorKind::Type, "Chaining cycle detected for promise #<Promise>"))
            }
            Some(object) => self.get(object, self.names.then),
        };
        match self.outcome_of(then)? {
            Ok(then) if then.is_callable() => self.enqueue(Job::Follow { promise, thenable: value, then }),
            outcome => self.conclude(promise, outcome.and(Ok(value))),
        }
    }

    /// Settles a pending promise, and queues its reactions in the order in which they were added.
    pub(crate) fn conclude(&mut self, promise: Promise, outcome: Outcome) -> JsResult<()> {
        let (Ok(value) | Err(value)) = outcome;
        let (newest, is_fulfilled) = (promise.0.internal(RESULT).as_native::<Waiting>(), outcome.is_ok());
        promise.0.set_internal(STATE, is_fulfilled.into());
        promise.0.set_internal(RESULT, value);
        if !is_fulfilled && !promise.is_handled() {
            self.note_origin(value);
            self.jobs.rejected.push(promise);
        }
        let links: smallvec::SmallVec<[_; 2]> = std::iter::successors(newest, |link| link.earlier).collect();
        let mut jobs =
            links.iter().rev().map(|link| Job::React { reaction: link.reaction, value, is_fulfilled });
        jobs.try_for_each(|job| self.enqueue(job))
    }

    /// Has a job run once the promise is settled.
    pub(crate) fn when_settled(&mut self, promise: Promise, reaction: Reaction) -> JsResult<()> {
        promise.mark_as_handled();
        self.jobs.rejected.pop_if(|latest| *latest == promise);
        let Some(outcome @ (Ok(value) | Err(value))) = promise.outcome() else {
            let earlier = promise.0.internal(RESULT).as_native();
            promise.0.set_internal(RESULT, self.heap.new_native(Waiting { reaction, earlier }).value());
            return Ok(());
        };
        self.enqueue(Job::React { reaction, value, is_fulfilled: outcome.is_ok() })
    }

    /// `promise.then(...handlers)`, whose result is `derived`.
    pub fn then(&mut self, promise: Promise, handlers: [Value; 2], derived: Capability) -> JsResult<()> {
        self.when_settled(promise, Reaction::Then { handlers, derived })
    }

    /// `constructor.resolve(value)`: a promise of that very class is kept as it is.
    pub fn promise_of_class(&mut self, constructor: Value, value: Value) -> JsResult<Value> {
        if !constructor.is_object() {
            let constructor = describe_value(constructor);
            return Err(
                self.type_error(format!("Promise.resolve was called on {constructor}, not on a class"))
            );
        }
        if Promise::of(value).is_some() && self.get(value, self.names.constructor)? == constructor {
            return Ok(value);
        }
        let capability = self.new_capability(constructor)?;
        self.settle(capability, Ok(value)).map(|()| capability.promise())
    }

    /// Has a job run once any value has settled, as `await` does.
    pub(crate) fn when_resolved(&mut self, value: Value, reaction: Reaction) -> JsResult<()> {
        // No script could see the promise that would be made for a primitive.
        if !value.is_object() {
            return self.enqueue(Job::React { reaction, value, is_fulfilled: true });
        }
        let promise = self.promise_of_class(self.registered(Registered::Promise), value)?;
        self.when_settled(Promise::of(promise).expect("the built-in class makes real ones"), reaction)
    }

    /// The reason of the oldest rejected promise that has no handler even now. It forgets all such promises.
    pub fn take_unhandled_rejection(&mut self) -> Option<Value> {
        self.jobs.rejected.drain(..).find(|promise| !promise.is_handled())?.outcome()?.err()
    }
}
