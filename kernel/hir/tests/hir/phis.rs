//! Phis, frame states and dead code.

use insta::assert_snapshot;

use crate::{after, typed};

#[test]
fn liveness_drops_only_what_baseline_never_reads() {
    let graph = "
        B0
          t0 Parameter a
          t1 Parameter b
          v2 EnterInlined (a=t0) b=t1
          Simulate in=v2 a=t1 (b=t0)
          Return t0";
    assert_snapshot!(after("liveness", graph), @"
    B0
      t0 Parameter a
      t1 Parameter b
      v2 EnterInlined before#0 b=t1
      Simulate before#0 in=v2 a=t1
      Return t0
    ");
}

#[test]
fn a_variable_that_a_loop_leaves_alone_loses_its_phi_and_one_that_it_changes_does_not() {
    let graph = "
        B0
          t0 Parameter a
          t1 Parameter b
          Simulate a=t0 b=t1
          Goto B1
        B1
          v2 Phi t0 v2
          v3 Phi t1 i4
          Simulate a=v2 b=v3
          i4 Add v3 v2
          t5 Compare < i4 9
          Branch t5 B2 B3
        B2
          Goto B1
        B3
          Return v2";
    assert_snapshot!(after("redundant-phis", graph), @"
    B0
      t0 Parameter a
      t1 Parameter b
      Simulate before#0 a=t0 b=t1
      Goto B1
    B1
      v3 Phi t1 i4
      Simulate before#0 a=t0 b=v3
      i4 Add v3 t0 overflow?
      t5 Compare < i4 9
      Branch t5 B2 B3
    B2
      Goto B1
    B3
      Return t0
    ");
}

#[test]
fn phis_that_only_feed_each_other_are_dead_but_one_in_a_frame_state_is_not() {
    let graph = "
        B0
          t0 Parameter a
          t1 Parameter b
          Simulate a=t0 b=t1
          Goto B1
        B1
          v2 Phi t0 v3
          v3 Phi t1 v2
          v4 Phi t0 t1
          Simulate a=v4
          Goto B1";
    assert_snapshot!(after("dead-phis", graph), @"
    B0
      t0 Parameter a
      t1 Parameter b
      Simulate before#0 a=t0 b=t1
      Goto B1
    B1
      v4 Phi t0 t1
      Simulate before#0 a=v4
      Goto B1
    ");
}

#[test]
fn one_answered_test_leads_to_the_next() {
    let graph = "
        B0
          t0 Parameter a
          t1 Parameter b
          Simulate a=t0 b=t1
          t2 Is undefined 5
          Branch t2 B1 B2
        B1
          Goto B3
        B2
          Goto B3
        B3
          v3 Phi null 5
          t4 ToBoolean smi v3
          Branch t4 B4 B5
        B4
          Return t0
        B5
          Return t1";
    assert_snapshot!(after("dead-branches", graph), @"
    B0
      t0 Parameter a
      t1 Parameter b
      Simulate before#0 a=t0 b=t1
      Goto B2
    B2
      Goto B3
    B3
      Goto B4
    B4
      Return t0
    ");
}

#[test]
fn a_test_of_a_parameter_stays_and_so_does_a_check_that_must_fail() {
    let graph = "
        B0
          t0 Parameter a
          t1 Parameter b
          Simulate a=t0 b=t1
          CheckType string 5
          t2 Is undefined t0
          Branch t2 B1 B2
        B1
          Return t0
        B2
          Return t1";
    assert_snapshot!(after("dead-branches", graph), @"
    B0
      t0 Parameter a
      t1 Parameter b
      Simulate before#0 a=t0 b=t1
      CheckType string 5
      t2 Is undefined t0
      Branch t2 B1 B2
    B1
      Return t0
    B2
      Return t1
    ");
}

#[test]
fn an_unused_product_goes_but_the_checks_of_its_operands_stay() {
    let graph = "
        B0
          t0 Parameter a
          t1 Parameter b
          Simulate a=t0 b=t1
          i2 Mul t0 t1
          t3 Allocate P{x} t0
          Return undefined";
    assert_snapshot!(typed("dead-code", graph), @"
    B0
      t0 Parameter a
      t1 Parameter b
      i7 Change t0 tag?
      i8 Change t1 tag?
      Return undefined
    ");
}

#[test]
fn a_value_lives_for_a_frame_state_only_if_a_guard_resumes_there() {
    let graph = "
        B0
          t0 Parameter a
          t1 Parameter b
          Simulate a=t0 b=t1
          t2 LoadCell x
          t3 LoadCell y
          Simulate a=t2
          Simulate a=t3
          CheckMaps P{} t0
          Return t0";
    assert_snapshot!(after("representations changes dead-code", graph), @"
    B0
      t0 Parameter a
      t3 LoadCell y
      Simulate before#0 a=t3
      CheckMaps P{} t0 tag?
      Return t0
    ");
}

#[test]
fn an_integer_equals_itself_but_a_double_may_not() {
    let graph = "
        B0
          t0 Parameter a
          t1 Parameter b
          Simulate a=t0 b=t1
          i2 ArrayLength t0
          t3 Compare == i2 i2
          d4 MathSqrt t1
          t5 Compare == d4 d4
          t6 Allocate Array[tagged] t3 t5
          Return t6";
    assert_snapshot!(after("dead-branches", graph), @"
    B0
      t0 Parameter a
      t1 Parameter b
      Simulate before#0 a=t0 b=t1
      i2 ArrayLength t0
      d4 MathSqrt t1
      t5 Compare == d4 d4
      t6 Allocate Array[tagged] true t5
      Return t6
    ");
}
