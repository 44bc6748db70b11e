//! Escape analysis.

use insta::assert_snapshot;

use crate::after;

#[test]
fn each_frame_state_describes_the_object_as_it_is_then() {
    let graph = "
        B0
          t0 Parameter a
          t1 Parameter b
          Simulate a=t0 b=t1
          t2 Allocate P{}
          v3 EnterInlined p=t2
          Simulate in=v3
          AddField .x P{x} t2 t0
          Simulate in=v3
          CheckMaps P{x} t2
          t4 LoadField .x t2
          Return t4";
    assert_snapshot!(after("escape-analysis", graph), @"
    B0
      t0 Parameter a
      t1 Parameter b
      Simulate before#0 a=t0 b=t1
      v2 VirtualObject
      v3 EnterInlined before#0 p=v2
      v11 CapturedObject P{} v2
      Simulate before#0 in=v3 v11
      v12 CapturedObject P{x} v2 t0
      Simulate before#0 in=v3 v12
      Return t0
    ");
}

#[test]
fn a_field_that_a_loop_changes_gets_a_phi() {
    let graph = "
        B0
          t0 Parameter a
          t1 Parameter b
          Simulate a=t0 b=t1
          t2 Allocate P{n:d,k} 0 t0
          Goto B1
        B1
          Simulate p=t2
          d3 LoadField .n:d t2
          Branch t1 B2 B3
        B2
          d4 Add d3 0.5
          StoreField .n:d t2 d4
          Simulate p=t2
          Goto B1
        B3
          Return d3";
    assert_snapshot!(after("escape-analysis", graph), @"
    B0
      t0 Parameter a
      t1 Parameter b
      Simulate before#0 a=t0 b=t1
      v2 VirtualObject
      Goto B1
    B1
      v15 Phi 0 d4
      v16 CapturedObject P{n:d,k} v2 v15 t0
      Simulate before#0 p=v2 v16
      Branch t1 B2 B3
    B2
      d4 Add v15 0.5
      v17 CapturedObject P{n:d,k} v2 d4 t0
      Simulate before#0 p=v2 v17
      Goto B1
    B3
      Return v15
    ");
}

#[test]
fn a_field_that_differs_between_paths_gets_a_phi() {
    let graph = "
        B0
          t0 Parameter a
          t1 Parameter b
          Simulate a=t0 b=t1
          t2 Allocate P{x} 0
          Branch t1 B1 B2
        B1
          StoreField .x t2 t0
          Goto B3
        B2
          Goto B3
        B3
          t3 LoadField .x t2
          Return t3";
    assert_snapshot!(after("escape-analysis", graph), @"
    B0
      t0 Parameter a
      t1 Parameter b
      Simulate before#0 a=t0 b=t1
      VirtualObject
      Branch t1 B1 B2
    B1
      Goto B3
    B2
      Goto B3
    B3
      v11 Phi t0 0
      Return v11
    ");
}

#[test]
fn a_closure_goes_and_then_its_context() {
    let graph = "
        B0
          t0 Parameter a
          t1 Parameter b
          Simulate a=t0 b=t1
          t2 Allocate context t0 hole
          t3 Allocate closure g t2
          StoreContextSlot x t2 t1
          Simulate g=t3
          t4 FunctionContext t3
          t5 LoadContextSlot x t4
          Return t5";
    assert_snapshot!(after("escape-analysis", graph), @"
    B0
      t0 Parameter a
      t1 Parameter b
      Simulate before#0 a=t0 b=t1
      v2 VirtualObject
      v3 VirtualObject
      v11 CapturedObject closure g v3 v2
      v12 CapturedObject context v2 t0 t1
      Simulate before#0 g=v3 v11 v12
      Return t1
    ");
}

#[test]
fn a_pair_that_is_destructured_goes() {
    let graph = "
        B0
          t0 Parameter a
          t1 Parameter b
          Simulate a=t0 b=t1
          t2 Allocate Array[tagged] t0 t1
          i3 ArrayLength t2
          BoundsCheck 1 i3
          t4 Elements t2
          t5 LoadKeyed tagged t4 1
          Return t5";
    assert_snapshot!(after("escape-analysis", graph), @"
    B0
      t0 Parameter a
      t1 Parameter b
      Simulate before#0 a=t0 b=t1
      VirtualObject
      Return t1
    ");
}

#[test]
fn a_smi_field_still_takes_only_smis() {
    let graph = "
        B0
          t0 Parameter a
          t1 Parameter b
          Simulate a=t0 b=t1
          t2 Allocate P{n:i} t0
          Simulate p=t2
          Return t1";
    assert_snapshot!(after("escape-analysis", graph), @"
    B0
      t0 Parameter a
      t1 Parameter b
      Simulate before#0 a=t0 b=t1
      i6 ForceRepresentation t0
      v2 VirtualObject
      v7 CapturedObject P{n:i} v2 i6
      Simulate before#0 p=v2 v7
      Return t1
    ");
}

#[test]
fn objects_that_are_stored_passed_or_returned_stay() {
    let graph = "
        B0
          t0 Parameter a
          t1 Parameter b
          Simulate a=t0 b=t1
          t2 Allocate P{}
          StoreField .x t0 t2
          t3 Allocate P{}
          t4 CallFunction t1 t3
          Simulate
          t5 Allocate P{}
          t6 Allocate Q{p} t5
          Return t6";
    assert_snapshot!(after("escape-analysis", graph), @"
    B0
      t0 Parameter a
      t1 Parameter b
      Simulate before#0 a=t0 b=t1
      t2 Allocate P{}
      StoreField .x t0 t2
      t3 Allocate P{}
      t4 CallFunction t1 t3
      Simulate before#0
      t5 Allocate P{}
      t6 Allocate Q{p} t5
      Return t6
    ");
}

#[test]
fn an_object_whose_shape_depends_on_the_path_stays() {
    let graph = "
        B0
          t0 Parameter a
          t1 Parameter b
          Simulate a=t0 b=t1
          t2 Allocate P{}
          Branch t1 B1 B2
        B1
          AddField .x P{x} t2 t0
          Goto B3
        B2
          Goto B3
        B3
          Simulate p=t2
          Return t0";
    assert_snapshot!(after("escape-analysis", graph), @"
    B0
      t0 Parameter a
      t1 Parameter b
      Simulate before#0 a=t0 b=t1
      t2 Allocate P{}
      Branch t1 B1 B2
    B1
      AddField .x P{x} t2 t0
      Goto B3
    B2
      Goto B3
    B3
      Simulate before#0 p=t2
      Return t0
    ");
}

#[test]
fn an_array_with_an_unknown_index_stays() {
    let graph = "
        B0
          t0 Parameter a
          t1 Parameter b
          Simulate a=t0 b=t1
          t2 Allocate Array[tagged] t0 t1
          t3 Elements t2
          t4 LoadKeyed tagged t3 t0
          Return t4";
    assert_snapshot!(after("escape-analysis", graph), @"
    B0
      t0 Parameter a
      t1 Parameter b
      Simulate before#0 a=t0 b=t1
      t2 Allocate Array[tagged] t0 t1
      t3 Elements t2
      t4 LoadKeyed tagged t3 t0
      Return t4
    ");
}
