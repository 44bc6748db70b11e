//! The methods that a JavaScript pass has. Each row is the Rust method of that name, which JavaScript spells in
//! camelCase, and whose doc comment is its `%help`.
//!
//! A row that is only a signature calls that method with its arguments. One with a `=>` says what to do instead,
//! which is mostly to refuse what would make Rust panic.

use hir::{BlockId, Constant, Graph, Op, Representation, ValueId};

use super::datum::{
    AnyGuard, Arguments, Bench, Block, Blocks, Complaint, Datum, Flow, Held, Index, Int32, MaybeGuard,
    Number, OneSupport, Opcode, Placed, Reading, SomeChecks, Source, Truth, Value, Values, Why, require,
};

/// One row.
pub(crate) struct Method {
    /// As Rust spells it.
    pub name: &'static str,
    /// Their names.
    pub parameters: &'static [&'static str],
    pub(super) call: fn(&mut Bench, &mut Arguments) -> Reading<Datum>,
}

macro_rules! methods {
    ($bench:ident, $owner:ident = $find:expr; $($name:ident($($parameter:ident: $kind:ty),*) $(=> $body:expr)?;)*) => {
        &[$(Method {
            name: stringify!($name),
            parameters: &[$(stringify!($parameter)),*],
            call: |$bench, _arguments| {
                $(let $parameter = _arguments.next::<$kind>($bench)?;)*
                let $owner = $find;
                Ok(methods!(@body $owner.$name($($parameter),*) $(=> $body)?).into())
            },
        }),*]
    };
    (@body $call:expr) => { $call };
    (@body $call:expr => $body:expr) => { $body };
}

/// Those of `Graph`.
pub(crate) const OF_GRAPH: &[Method] = methods! { bench, graph = &mut bench.graph;
    name();
    blocks();
    values();
    values_in(block: Block);
    phis(block: Block);
    terminator(block: Block);
    predecessors(block: Block);
    successors(block: Block);
    control_flow() => {
        let flow = graph.control_flow();
        if !bench.flows.last().is_some_and(|(last, _)| std::sync::Arc::ptr_eq(last, &flow)) {
            bench.flows.push((flow, graph.block_limit()));
        }
        Datum::Flow(bench.flows.len() - 1)
    };
    has_changes();
    value_limit();
    block_limit();

    op(value: Value);
    is_same_op(one: Value, other: Value);
    operands(value: Value);
    operand(value: Value, index: Index) => graph.operand(value, existing(graph, value, index)?);
    phi_operand(phi: Placed, from: Block);
    users(value: Value);
    representation(value: Value);
    holds(value: Value, number: Number);
    checks(value: Value);
    types(value: Value);
    position(value: Value);
    contains(value: Value);
    block_of(value: Placed);
    next(value: Value);
    previous(value: Value);
    label(value: Value);
    detail(value: Value);
    describe(value: Value);
    as_number(value: Value);
    as_int32(value: Value);
    as_constant(value: Value) => graph.as_constant(value).map(|constant| spelled_out(graph, constant));

    role(value: Value);
    reads(value: Value);
    writes(value: Value);
    location(value: Value);
    has_side_effects(value: Value);
    is_call(value: Value);
    can_deoptimize(value: Value);
    may_alias(one: Value, other: Value);
    feeds_next(value: Value);
    is_speculative(value: Value);

    is_access(value: Value);
    supports(value: Value);
    block_of_guard(guard: AnyGuard);
    is_relied_on(value: Value);
    rest_on(value: Value, support: OneSupport);
    hand_over(old: Value, new: MaybeGuard);
    rely_on(value: Value);
    vouch_for(guard: Value);
    mark_speculative(value: Value);

    state_of(value: Value);
    lazy_state(call: Value);
    frame(value: Value);
    caller(value: Value);
    drop_unread_slots(value: Value);

    constant_like(model: Value, number: Number);
    int32(number: Int32);
    double(number: Number);
    number(number: Number);
    boolean(truth: Truth);

    insert_before(anchor: Placed, op: Opcode, operands: Values) =>
        graph.insert_before(anchor, fitted(graph, op, &operands), &operands);
    append(block: Block, op: Opcode, operands: Values, position: Source) =>
        graph.append(block, fitted(graph, op, &operands), &operands, position);
    add_phi(block: Block, operands: Values, position: Source) => graph.add_phi(block, &operands, position);
    rewrite(value: Value, op: Opcode, operands: Values, why: Why) =>
        graph.rewrite(value, fitted(graph, op, &operands), &operands, why);
    set_operand(value: Value, index: Index, operand: Value) =>
        graph.set_operand(value, existing(graph, value, index)?, operand);
    push_operand(value: Value, operand: Value);
    set_representation(value: Value, representation: Held);
    set_position(value: Value, position: Source);
    drop_checks(value: Value, checks: SomeChecks, why: Why);
    replace(old: Value, new: Value, why: Why);
    remove(value: Value, why: Why);
    move_before(value: Value, anchor: Placed, why: Why);
    note(value: Value, why: Why);

    add_block();
    goto(from: Block, to: Block, position: Source);
    branch(from: Block, test: Value, targets: Blocks, position: Source) => {
        let targets = targets.try_into().map_err(|_| Complaint::Refused("a branch has two targets".into()))?;
        graph.branch(from, test, targets, position)
    };
    fold_branch(branch: Placed, outcome: Truth, why: Why) => {
        let is_branch = graph.op(branch) == Op::Branch && graph.successors(graph.block_of(branch)).len() == 2;
        require(is_branch, || format!("{branch} is not a Branch"))?;
        graph.fold_branch(branch, outcome, why)
    };
    swap_successors(branch: Placed);
    remove_terminator(block: Block, why: Why);
    split_block(anchor: Placed) => {
        let why_not = || format!("{anchor} is a phi, and a block cannot be split among its phis");
        require(graph.op(anchor) != Op::Phi, why_not)?;
        graph.split_block(anchor)
    };
    split_edge(from: Block, to: Block) => graph.split_edge(from, successor(graph, from, to)?);
    redirect_edge(from: Block, old: Block, new: Block, why: Why) =>
        graph.redirect_edge(from, successor(graph, from, old)?, new, why);
    clone_blocks(blocks: Blocks) => graph.clone_blocks(&blocks);
    copy_before(value: Value, anchor: Placed);
    original_of(copy: Value);
    repair_ssa();
    tidy();
};

/// Those of `ControlFlow`, which `controlFlow()` gives. The first parameter is the receiver.
pub(crate) const OF_CONTROL_FLOW: &[Method] = methods! { bench, _unused = ();
    order(flow: Flow) => flow.order();
    rank(flow: Flow, block: Block) => flow.rank(block);
    dominator(flow: Flow, block: Block) => flow.dominator(block);
    dominated(flow: Flow, block: Block) => flow.dominated(block);
    dominates(flow: Flow, dominator: Block, block: Block) => flow.dominates(dominator, block);
    loops(flow: Flow) => flow.loops();
    is_loop_header(flow: Flow, block: Block) => flow.is_loop_header(block);
    loops_around(flow: Flow, block: Block) => flow.loops_around(block).collect::<Vec<_>>();
    loop_depth(flow: Flow, block: Block) => flow.loop_depth(block);
};

fn existing(graph: &Graph, value: ValueId, index: usize) -> Reading<usize> {
    let why_not = || format!("{} ({}) has no operand {index}", graph.label(value), graph.op(value).name());
    require(index < graph.operands(value).len(), why_not).map(|()| index)
}

fn successor(graph: &Graph, from: BlockId, to: BlockId) -> Reading<BlockId> {
    require(graph.successors(from).contains(&to), || format!("there is no edge from {from} to {to}"))
        .map(|()| to)
}

/// `"Compare <"` does not say what it compares, so its operands do.
fn fitted(graph: &Graph, op: Op, operands: &[ValueId]) -> Op {
    let has_double = operands.iter().any(|&operand| graph.representation(operand) == Representation::Double);
    match op {
        Op::Compare(comparison, _) if has_double => Op::Compare(comparison, Representation::Double),
        _ => op,
    }
}

/// `{ kind: "Number", value: 2 }`. An object's value is what views call it.
fn spelled_out(graph: &Graph, constant: Constant) -> Datum {
    let (kind, value) = match constant {
        Constant::Number(bits) => ("Number", f64::from_bits(bits).into()),
        Constant::Boolean(truth) => ("Boolean", truth.into()),
        Constant::Undefined => ("Undefined", Datum::Nothing),
        Constant::Null => ("Null", Datum::Nothing),
        Constant::Hole => ("Hole", Datum::Nothing),
        Constant::Object(object) => ("Object", graph.table[object].name.as_str().into()),
    };
    Datum::Record(vec![("kind", kind.into()), ("value", value)])
}
