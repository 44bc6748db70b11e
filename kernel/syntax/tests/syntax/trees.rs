//! The core AST that source becomes, with its ids and feedback slots.

use insta::assert_snapshot;
use syntax::ast::{Node, SlotKind};

use crate::{function, tree};

#[test]
fn nodes_are_numbered_from_five_and_caches_take_two_slots() {
    assert_snapshot!(function("function f(p) { return p.x * scale + g(scale) }", "f").tree(true), @r"
    Return  #5
      Binary +  #6
        Binary *  #7
          Get .x  #8 slot 0
            Read p  #9
          ReadGlobal scale  #10 slot 2
        Call  #11 slot 4
          receiver: Literal undefined  #12
          callee: ReadGlobal g  #13 slot 6
          ReadGlobal scale  #14 slot 2
    ");
}

#[test]
fn global_loads_share_a_slot_whose_name_is_in_the_metadata() {
    let f = function("function f() { return [a, b, a] }", "f");
    let names: Vec<_> = f.global_names.iter().map(|(slot, name)| (slot.0, name.to_string())).collect();
    assert_eq!(names, [(1, "a".into()), (3, "b".into())]);
    use SlotKind::*;
    assert_eq!(f.slot_kinds, [General, LoadGlobal, Invalid, LoadGlobal, Invalid]);
}

#[test]
fn compound_assignment_to_a_plain_member_needs_no_temporary() {
    assert_snapshot!(tree("function f(o) { o.n += 2; o.n++ }"), @r"
    Expression
      Set .n
        object: Read o
        value: Binary +
          Get .n
            Read o
          Literal 2
    Expression
      Set .n
        object: Read o
        value: Unary ++
          Get .n
            Read o
    Return
      Literal undefined
    ");
}

#[test]
fn a_key_with_effects_pins_the_object() {
    assert!(tree("function f(o) { o[o = 1] += 2 }").contains("Write .object"));
}

#[test]
fn comparisons_with_constants_become_type_tests() {
    assert_snapshot!(tree("function f(x) { return x != null && typeof x === 'number' }"), @r"
    Return
      And
        Not
          Is Nullish
            Read x
        Is Number
          Read x
    ");
}

#[test]
fn fields_are_part_of_the_constructor_and_a_default_one_forwards() {
    assert_snapshot!(tree("class f extends Base { x = 1 }"), @r#"
    If
      test: Is Undefined
        Read new.target
      then: Expression
        Intrinsic ThrowTypeError
          Literal "Class constructor f cannot be invoked without 'new'"
    Block
      Expression
        Write this
          Construct ...arguments
            callee: Intrinsic GetPrototypeOf
              ThisFunction
            new.target: Read new.target
      Expression
        Set define .x
          object: Read this
          value: Literal 1
    Return
      Read this
    "#);
    assert_eq!(function("class f { x; constructor() { this.y = this.x = 1 } }", "f").expected_fields, 2);
}

#[test]
fn an_operation_is_known_by_its_operator() {
    let text = "function f(a) { return (a /* - */) // *\n + a.b[0](1) }";
    let mut marks = String::new();
    function(text, "f").walk(|node| {
        if let (Node::Expr(expr), true) = (node, node.has_patched_stub() || node.slot().is_some()) {
            marks.extend(text[expr.position as usize..].chars().next());
        }
    });
    assert_eq!(marks, "+(b[");
}

#[test]
fn functions_are_named_for_views_and_for_the_language() {
    for (text, display, name) in [
        ("Point.prototype.norm = function () {}", "Point.norm", ""),
        ("const twice = x => 2 * x", "twice", "twice"),
        ("class A { static get size() {} }", "get A.size", "get size"),
        ("class A { #hide() {} }", "A.#hide", "#hide"),
        ("({ 0x10() {} })", "16", "16"),
        ("[].map(x => x)", "(anonymous)", ""),
    ] {
        assert_eq!(function(text, display).name.to_string(), name);
    }
}

#[test]
fn the_culprit_of_a_failed_call_is_its_callee() {
    let text = "function f(o) { o.inner.go(1) }";
    assert_eq!(function(text, "f").culprit(text.find("(1").unwrap() as u32), Some("o.inner.go"));
}
