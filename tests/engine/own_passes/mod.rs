//! The manual's Rust passes, and others that change control flow, on real programs. No Rust cell is needed.

use std::cell::RefCell;
use std::rc::Rc;

use engine::{Options, Tiering};
use hir::{Graph, Loop, Op, Role, ValueId};

use crate::support::{manually, with_options};

include!("propagate.rs");
include!("peel.rs");

type Pass = fn(&mut Graph);

/// Exits of every kind from a loop, each with something live that no phi can carry.
const EXITS: &str = "
    function check(x) { if (x > 90) throw new Error('large ' + x); return x + 1; }
    function count() { return arguments.length + arguments[0]; }
    function inlined(n) { let s = 0; for (let i = 0; i < n; i++) s += check(i * 10) + count(i, 1); return s; }
    function virtual(n, o) { for (let i = 0; ; i++) { const p = { x: i, y: n }; if (i >= n) return o.z + p.x + p.y; } }
    function typed(all, n) { for (let i = 0; ; i++) { const a = all[i & 1]; if (a[0] + i > n) return a[1] + a[2]; } }
    function guarded(list) { for (let p = list; ; p = p.next) if (p.x > 2) return p.x * p.y; }
    function nested(n) {
        let s = 0.5;
        outer: for (let i = 0; i < n; i++) for (let j = 0; j < n; j++) { if (j > i) continue outer; if (s > 40) break outer; s += j; }
        return s * 2;
    }
    const arrays = [Int32Array.of(1, 2, 3), Int32Array.of(4, 5, 6)];
    const list = { x: 1, y: 2, next: { x: 3, y: 4, next: null } };
    for (let n = 0; n < 12; n++) {
        try { console.log(inlined(n)); } catch (error) { console.log(error.message); }
        console.log(virtual(n % 5, n < 9 ? { z: 1 } : { w: 0, z: 0.5 }), typed(arrays, n), nested(n));
        console.log(guarded(n & 1 ? list : list.next));
    }
    list.next.y = 2 ** 30;
    console.log(guarded(list), guarded(list.next));";

/// Gives each merge to each of its predecessors: jump threading starts so.
fn duplicate_tails(graph: &mut Graph) {
    let flow = graph.control_flow();
    let is_latch = |block| graph.successors(block).iter().any(|&to| flow.is_loop_header(to));
    let is_merge =
        |&block: &_| graph.predecessors(block).len() > 1 && !flow.is_loop_header(block) && !is_latch(block);
    for merge in graph.blocks().into_iter().filter(is_merge).collect::<Vec<_>>() {
        let copy = graph.clone_blocks(&[merge])[0];
        graph.redirect_edge(graph.predecessors(merge)[0], merge, copy, "it has a copy of its own");
    }
    graph.repair_ssa();
}

/// Puts each check and each call in a block of its own, and does each call through a copy.
fn chop(graph: &mut Graph) {
    for value in graph.values() {
        if graph.is_call(value) {
            let (state, copy) = (graph.state_of(value).unwrap(), graph.copy_before(value, value));
            graph.split_block(value);
            graph.replace(value, copy, "its copy does its work");
            graph.remove(state, "the copy has its own");
        } else if graph.role(value) == Role::Check {
            graph.split_block(value);
        }
    }
    graph.repair_ssa();
}

/// Gives each `Return` a twin behind a new branch, and sends each jump on a detour and straight again.
fn rewire(graph: &mut Graph) {
    for block in graph.blocks() {
        let end = graph.terminator(block).unwrap();
        if let &[target] = graph.successors(block) {
            let detour = graph.split_edge(block, target);
            graph.redirect_edge(block, detour, target, "it needs no detour");
        } else if graph.op(end) == Op::Return {
            let (tail, test) = (graph.split_block(end), graph.boolean(false));
            let twin = graph.clone_blocks(&[tail])[0];
            graph.remove_terminator(block, "it branches now");
            graph.branch(block, test, [tail, twin], graph.position(end));
        }
    }
    graph.repair_ssa();
}

/// What a program prints with a pass after another, and how many graphs that has changed.
fn printed(source: &str, pass: Option<(Pass, &'static str)>, stress_deopt: Option<u32>) -> (String, u32) {
    let (source, tiering) = (source.to_owned(), if pass.is_some() { Tiering::Stress } else { Tiering::Off });
    with_options(Options { tiering, stress_deopt, ..Options::default() }, move |lab| {
        let seen = Rc::new(RefCell::new((String::new(), 0)));
        let (output, changes) = (seen.clone(), seen.clone());
        lab.0.set_output(Box::new(move |_, text| output.borrow_mut().0.push_str(text)));
        if let Some((pass, after)) = pass {
            let counted = move |graph: &mut Graph| {
                pass(graph);
                changes.borrow_mut().1 += u32::from(!graph.notes().is_empty());
                Ok(())
            };
            lab.0.add_pass("mine", Some(after), Box::new(counted)).unwrap();
        }
        lab.0.run_script("program", &source).ok();
        let failure = lab.events().into_iter().find(|event| event.contains("pass `"));
        assert_eq!(failure, None, "after {:?}\n{source}", pass.map(|(_, after)| after));
        seen.take()
    })
}

const RESHAPING: [Pass; 4] = [peel, duplicate_tails, chop, rewire];

#[test]
fn control_flow_can_be_changed_anywhere_in_the_pipeline() {
    let expected = printed(EXITS, None, None).0;
    for (index, after) in hir::PASSES.iter().map(|pass| pass.name).enumerate() {
        for pass in RESHAPING {
            let (output, changed) = printed(EXITS, Some((pass, after)), (index % 2 == 0).then_some(7));
            assert!(output == expected && changed > 0, "after {after}: {changed} changed\n{output}");
        }
    }
}

/// `PROGRAMS=2000` makes it a long run.
#[test]
fn generated_programs_print_the_same_with_each_pass() {
    for seed in (0..std::env::var("PROGRAMS").map_or(6, |count| count.parse().unwrap())).rev() {
        let source = generator::Program::generate(seed).to_string();
        let expected = printed(&source, None, None).0;
        for (index, pass) in RESHAPING.into_iter().chain([propagate as Pass]).enumerate() {
            let after = hir::PASSES[(5 * seed as usize + index) % hir::PASSES.len()].name;
            // Until then, arithmetic may yet be widened.
            let after = if index == RESHAPING.len() { "gvn" } else { after };
            let output = printed(&source, Some((pass, after)), (seed % 2 == 0).then_some(11)).0;
            assert_eq!(output, expected, "pass {index} after {after}, on program {seed}");
        }
    }
}

#[test]
fn peeling_lets_value_numbering_empty_a_loop_and_costs_no_truncation() {
    manually(|lab| {
        lab.run("function f(p, n) { let s = 0; for (let i = 0; i < n; i++) s = (s + p.x) | 0; return s; } f({ x: 1 }, 3); f({ x: 2 }, 3)");
        let kept = Rc::new(RefCell::new(Graph::new()));
        let last = kept.clone();
        lab.0.disable_pass("licm").unwrap();
        let pass = |graph: &mut Graph| {
            peel(graph);
            Ok(())
        };
        lab.0.add_pass("peel", Some("changes"), Box::new(pass)).unwrap();
        let keep = move |graph: &mut Graph| {
            last.replace(graph.clone());
            Ok(())
        };
        lab.0.add_pass("keep", Some("dead-code"), Box::new(keep)).unwrap();
        lab.optimize("f");
        assert_eq!(lab.run("[f({ x: 5 }, 0), f({ x: 5 }, 1), f({ x: 5 }, 4)]"), "[ 0, 5, 20 ]");
        assert!(lab.deopts().is_empty());
        let graph = kept.take();
        let inside: Vec<_> =
            graph.control_flow().loops()[0].blocks.iter().flat_map(|&it| graph.walk(it)).collect();
        assert!(
            inside.iter().all(|&value| !graph.can_deoptimize(value) && !graph.is_access(value)),
            "{graph}"
        );
    });
}

#[test]
fn an_edge_that_goes_round_a_guard_is_refused() {
    manually(|lab| {
        lab.run("function f(p) { return p.x; } f({ x: 1 }); f({ x: 2 })");
        let skip = |graph: &mut Graph| {
            let check = graph.values().into_iter().find(|&value| graph.role(value) == Role::Check).unwrap();
            let (checking, loading) =
                (graph.split_block(check), graph.split_block(graph.next(check).unwrap()));
            let test = graph.boolean(true);
            graph.remove_terminator(Graph::ENTRY, "it branches now");
            graph.branch(Graph::ENTRY, test, [checking, loading], graph.position(check));
            graph.repair_ssa();
            Ok(())
        };
        lab.0.add_pass("skip", None, Box::new(skip)).unwrap();
        let refusal = lab.0.optimize("f").unwrap_err().to_string();
        assert!(refusal.contains("(LoadField) counts on") && refusal.contains("can run first"), "{refusal}");
    });
}

#[test]
fn the_manual_shows_these_very_passes() {
    let page = include_str!("../../../docs/writing-a-pass.md");
    assert!(page.contains(include_str!("propagate.rs")) && page.contains(include_str!("peel.rs")));
}
