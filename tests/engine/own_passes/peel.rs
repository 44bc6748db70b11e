fn peel(graph: &mut Graph) {
    let flow = graph.control_flow();
    for Loop { header, blocks, .. } in flow.loops().to_vec() {
        // Only innermost loops, or a nest would double at each level.
        if flow.loops().iter().any(|inner| inner.parent == Some(header)) {
            continue;
        }
        let entry = *graph.predecessors(header).iter().find(|from| !blocks.contains(from)).unwrap();
        let first = graph.clone_blocks(&blocks)[0];
        for latch in graph.predecessors(first).to_vec() {
            graph.redirect_edge(latch, first, header, "the second iteration is the loop's");
        }
        graph.redirect_edge(entry, header, first, "the first iteration is peeled");
        graph.repair_ssa();
    }
}
