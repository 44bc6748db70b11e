//! Value numbering and load elimination.

use insta::assert_snapshot;

use crate::{after, typed};

#[test]
fn equal_values_and_checks_are_computed_once() {
    let graph = "
        B0
          t0 Parameter a
          t1 Parameter b
          Simulate a=t0 b=t1
          i2 Add t0 t1
          i3 Add t1 t0
          i4 Sub i2 i3
          Return i4";
    assert_snapshot!(typed("gvn", graph), @"
    B0
      t0 Parameter a
      t1 Parameter b
      i7 Change t0 tag?
      i8 Change t1 tag?
      i2 Add i7 i8 overflow?
      i4 Sub i2 i2 overflow?
      t11 Change i4
      Return t11
    ");
}

#[test]
fn a_value_on_one_side_of_a_branch_is_not_reused_below() {
    let graph = "
        B0
          t0 Parameter a
          t1 Parameter b
          Simulate a=t0 b=t1
          Branch t1 B1 B2
        B1
          t2 LoadCell x
          Goto B3
        B2
          Goto B3
        B3
          t3 LoadCell x
          Return t3";
    assert_snapshot!(typed("gvn", graph), @"
    B0
      t0 Parameter a
      t1 Parameter b
      Branch t1 B1 B2
    B1
      t2 LoadCell x
      Goto B3
    B2
      Goto B3
    B3
      t3 LoadCell x
      Return t3
    ");
}

#[test]
fn a_store_to_another_field_keeps_a_load_and_a_call_brings_it_back() {
    let graph = "
        B0
          t0 Parameter a
          t1 Parameter b
          Simulate a=t0 b=t1
          t2 LoadField .x t0
          StoreField .y t1 t2
          t3 LoadField .x t0
          t4 CallFunction t1 t3
          Simulate
          t5 LoadField .x t0
          Return t5";
    assert_snapshot!(typed("gvn", graph), @"
    B0
      t0 Parameter a
      t1 Parameter b
      t2 LoadField .x t0
      StoreField .y t1 t2
      t4 CallFunction t1 t2
      t5 LoadField .x t0
      Return t5
    ");
}

#[test]
fn a_store_on_one_path_or_later_in_the_loop_brings_a_load_back() {
    let graph = "
        B0
          t0 Parameter a
          t1 Parameter b
          Simulate a=t0 b=t1
          t2 LoadCell x
          t3 LoadCell y
          Branch t1 B1 B2
        B1
          StoreCell x t0
          Goto B3
        B2
          Goto B3
        B3
          t4 LoadCell x
          Goto B4
        B4
          t5 LoadCell y
          StoreCell y t4
          Goto B4";
    assert_snapshot!(typed("gvn", graph), @"
    B0
      t0 Parameter a
      t1 Parameter b
      t2 LoadCell x
      t3 LoadCell y
      Branch t1 B1 B2
    B1
      StoreCell x t0
      Goto B3
    B2
      Goto B3
    B3
      t4 LoadCell x
      Goto B4
    B4
      t5 LoadCell y
      StoreCell y t4
      Goto B4
    ");
}

#[test]
fn a_repeated_test_takes_the_same_side() {
    let graph = "
        B0
          t0 Parameter a
          t1 Parameter b
          Simulate a=t0 b=t1
          t2 Is null t0
          Branch t2 B1 B2
        B1
          Return t0
        B2
          t3 Is null t0
          Branch t3 B3 B4
        B3
          Return 1
        B4
          Return 2";
    assert_snapshot!(typed("gvn", graph), @"
    B0
      t0 Parameter a
      t1 Parameter b
      t2 Is null t0
      Branch t2 B1 B2
    B1
      Return t0
    B2
      Goto B4
    B4
      Return 2
    ");
}

#[test]
fn a_load_gets_what_was_stored() {
    let graph = "
        B0
          t0 Parameter a
          t1 Parameter b
          Simulate a=t0 b=t1
          StoreField .x t0 t1
          StoreField .y t1 t0
          t2 LoadField .x t0
          Return t2";
    assert_snapshot!(after("load-elimination", graph), @"
    B0
      t0 Parameter a
      t1 Parameter b
      Simulate before#0 a=t0 b=t1
      StoreField .x t0 t1
      StoreField .y t1 t0
      Return t1
    ");
}

#[test]
fn a_store_to_a_possible_alias_hides_the_value() {
    let graph = "
        B0
          t0 Parameter a
          t1 Parameter b
          Simulate a=t0 b=t1
          StoreField .x t0 1
          StoreField .x t1 2
          t2 LoadField .x t0
          Return t2";
    assert_snapshot!(after("load-elimination", graph), @"
    B0
      t0 Parameter a
      t1 Parameter b
      Simulate before#0 a=t0 b=t1
      StoreField .x t0 1
      StoreField .x t1 2
      t2 LoadField .x t0
      Return t2
    ");
}

#[test]
fn a_fresh_object_is_no_alias_of_a_parameter() {
    let graph = "
        B0
          t0 Parameter a
          t1 Parameter b
          Simulate a=t0 b=t1
          t2 Allocate P{x} 1
          StoreField .x t0 2
          t3 LoadField .x t2
          Return t3";
    assert_snapshot!(after("load-elimination", graph), @"
    B0
      t0 Parameter a
      t1 Parameter b
      Simulate before#0 a=t0 b=t1
      t2 Allocate P{x} 1
      StoreField .x t0 2
      Return 1
    ");
}

#[test]
fn a_forwarded_value_keeps_its_fields_representation() {
    let graph = "
        B0
          t0 Parameter a
          t1 Parameter b
          Simulate a=t0 b=t1
          StoreField .n:i t0 t1
          Simulate
          i2 LoadField .n:i t0
          Return i2";
    assert_snapshot!(after("load-elimination", graph), @"
    B0
      t0 Parameter a
      t1 Parameter b
      Simulate before#0 a=t0 b=t1
      StoreField .n t0 t1
      Simulate before#0
      i2 ForceRepresentation t1
      Return i2
    ");
}

#[test]
fn a_typed_array_does_not_give_back_what_it_was_given() {
    let graph = "
        B0
          t0 Parameter a
          t1 Parameter b
          Simulate a=t0 b=t1
          x2 TypedArrayData t0
          StoreKeyed uint8 x2 0 300
          i3 LoadKeyed uint8 x2 0
          Return i3";
    assert_snapshot!(after("load-elimination", graph), @"
    B0
      t0 Parameter a
      t1 Parameter b
      Simulate before#0 a=t0 b=t1
      x2 TypedArrayData t0
      StoreKeyed uint8 x2 0 300
      i3 LoadKeyed uint8 x2 0
      Return i3
    ");
}

#[test]
fn an_unknown_index_may_be_any_element() {
    let graph = "
        B0
          t0 Parameter a
          t1 Parameter b
          Simulate a=t0 b=t1
          t2 Elements t0
          StoreKeyed tagged t2 0 t0
          StoreKeyed tagged t2 1 t1
          Simulate
          t3 LoadKeyed tagged t2 0
          StoreKeyed tagged t2 t1 t3
          t4 LoadKeyed tagged t2 0
          Return t4";
    assert_snapshot!(after("load-elimination", graph), @"
    B0
      t0 Parameter a
      t1 Parameter b
      Simulate before#0 a=t0 b=t1
      t2 Elements t0
      StoreKeyed tagged t2 0 t0
      StoreKeyed tagged t2 1 t1
      Simulate before#0
      StoreKeyed tagged t2 t1 t0
      t4 LoadKeyed tagged t2 0
      Return t4
    ");
}
