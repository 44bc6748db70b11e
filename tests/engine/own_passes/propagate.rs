fn number_for(graph: &Graph, value: ValueId) -> Option<f64> {
    let others = graph.operands(value).iter().filter(|&&operand| operand != value);
    let numbers: Vec<f64> = others.map(|&operand| graph.as_number(operand)).collect::<Option<_>>()?;
    match (graph.op(value), &numbers[..]) {
        (Op::Add, [a, b]) => Some(a + b),
        (Op::Sub, [a, b]) => Some(a - b),
        (Op::Mul, [a, b]) => Some(a * b),
        (Op::Div, [a, b]) => Some(a / b),
        (Op::Phi, [a, rest @ ..]) if rest.iter().all(|b| a.to_bits() == b.to_bits()) => Some(*a),
        _ => None,
    }
}

fn propagate(graph: &mut Graph) {
    let mut work = graph.values();
    while let Some(value) = work.pop() {
        let Some(number) = number_for(graph, value).filter(|_| graph.contains(value)) else { continue };
        // An int32 cannot hold -0, a fraction or an overflow. Such an instruction must stay, and deoptimize.
        if graph.holds(value, number) {
            work.extend(graph.users(value));
            let constant = graph.constant_like(value, number);
            graph.replace(value, constant, "its operands are constants");
        }
    }
}
