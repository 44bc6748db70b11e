//! Each rule, broken on purpose; and damaged data, which must never make the verifier panic.

use hir::{Graph, Pipeline, Rule, RunOptions, ValueId, verify};
use serde_json::Value as Json;

use crate::{parse, run};

fn broken_rule(lines: &str) -> Rule {
    verify(&lines.replace(';', "\n").parse().unwrap()).unwrap_err().rule
}

#[test]
fn each_rule_is_enforced() {
    let cases = [
        (Rule::Blocks, "t0 Parameter a"),
        (Rule::Blocks, "Return 1; Return 2"),
        (Rule::Blocks, "Goto B1; B1; t0 LoadCell x; v1 Phi 1; Return t0"),
        (Rule::Loops, "Branch true B1 B2; B1; Goto B3; B2; Goto B4; B3; Goto B4; B4; Goto B3"),
        (Rule::Operands, "d0 Add 1; Return d0"),
        (Rule::Operands, "Goto B1; B1; v0 Phi 1 2; Return v0"),
        (Rule::Operands, "v0 StoreCell x 1; Return v0"),
        (Rule::Dominance, "d0 Add d1 1; d1 Add 1 1; Return d0"),
        (Rule::Dominance, "Branch true B1 B2; B1; t0 LoadCell x; Return t0; B2; Return t0"),
        (Rule::Representations, "t0 Add 1 2; Return t0"),
        (Rule::Representations, "i0 Constant -0; Return i0"),
        (Rule::FrameStates, "Simulate; StoreCell x 1; CheckMaps P{} null; Return 1"),
        (Rule::FrameStates, "Simulate; Goto B1; B1; CheckMaps P{} null; Goto B1"),
        (Rule::FrameStates, "t0 CallFunction null null; Return t0"),
    ];
    for (rule, lines) in cases {
        assert_eq!(broken_rule(lines), rule, "{lines}");
    }
}

#[test]
fn an_operand_in_the_wrong_representation_is_named() {
    let mut graph = parse("t0 Parameter a \n Simulate \n i1 Add t0 1 \n Return i1");
    run("representations changes", &mut graph);
    graph.set_operand(ValueId(1), 0, ValueId(0));
    insta::assert_snapshot!(verify(&graph).unwrap_err(), @"i1 (Add) needs int32 as operand 0, but t0 is tagged. The rule: a value must be in the representation that its users need");
}

const RICH: &str = "
    B0
      t0 Parameter a
      Simulate a=t0
      t1 Allocate P{n:d} NaN
      v2 EnterInlined a=t0 p=t1
      Goto B1
    B1
      v3 Phi 0 i5
      Simulate in=v2 i=v3
      CheckMaps Q{x} t0
      t4 CallStub log t0
      Simulate in=v2 i=v3
      i5 Add v3 1
      t6 Compare < i5 -0
      Branch t6 B2 B3
    B2
      Goto B1
    B3
      d7 LoadField .n:d t1
      Return d7";

fn optimized() -> Graph {
    let mut graph = parse(RICH);
    Pipeline::default().run(&mut graph, &mut RunOptions::default()).unwrap();
    graph
}

#[test]
fn a_graph_survives_json_with_its_uses_and_constants() {
    let graph = optimized();
    let mut copy: Graph = serde_json::from_str(&serde_json::to_string(&graph).unwrap()).unwrap();
    assert_eq!(copy.to_string(), graph.to_string());
    assert!(graph.values().into_iter().all(|value| copy.users(value) == graph.users(value)));
    assert!(copy.double(f64::NAN).index() < graph.value_limit());
}

fn paths(json: &Json, path: String, found: &mut Vec<String>) {
    match json {
        Json::Array(items) => {
            items.iter().enumerate().for_each(|(index, item)| paths(item, format!("{path}/{index}"), found))
        }
        Json::Object(members) => {
            members.iter().for_each(|(key, member)| paths(member, format!("{path}/{key}"), found))
        }
        _ => {}
    }
    found.push(path);
}

#[test]
fn no_damage_makes_the_verifier_panic() {
    let original = serde_json::to_value(optimized()).unwrap();
    let mut places = Vec::new();
    paths(&original, String::new(), &mut places);
    let mut rejected = 0;
    for place in places {
        let damages: Vec<Json> = match original.pointer(&place).unwrap() {
            Json::Number(_) | Json::Null => vec![0.into(), 2.into(), u32::MAX.into(), Json::Null],
            Json::Array(_) => vec![Json::Array(Vec::new())],
            Json::String(_) => vec!["Phi".into(), "Branch".into(), "External".into()],
            _ => continue,
        };
        for damage in damages {
            let mut json = original.clone();
            *json.pointer_mut(&place).unwrap() = damage;
            let Ok(graph) = serde_json::from_value::<Graph>(json) else { continue };
            match verify(&graph) {
                // What the verifier accepts must be safe to use.
                Ok(()) => assert!(graph.to_string().starts_with("B0")),
                Err(_) => rejected += 1,
            }
        }
    }
    assert!(rejected > 300, "{rejected}");
}
