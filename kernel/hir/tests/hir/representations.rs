//! Choosing representations, and the changes between them.

use insta::assert_snapshot;

use crate::typed;

#[test]
fn a_phi_widens_to_double_and_its_arithmetic_with_it() {
    let graph = "
        B0
          t0 Parameter a
          t1 Parameter b
          Simulate a=t0 b=t1
          Goto B1
        B1
          v2 Phi 0.5 i4
          Simulate a=v2 b=t1
          t3 ToBoolean any t1
          Branch t3 B2 B3
        B2
          i4 Add v2 1
          Goto B1
        B3
          Return v2";
    assert_snapshot!(typed("", graph), @"
    B0
      t0 Parameter a
      t1 Parameter b
      Goto B1
    B1
      d2 Phi 0.5 d4
      t3 ToBoolean any t1
      Branch t3 B2 B3
    B2
      d4 Add d2 1
      Goto B1
    B3
      t14 Change d2
      Return t14
    ");
}

#[test]
fn a_parameter_is_unboxed_on_its_way_into_a_loop() {
    let graph = "
        B0
          t0 Parameter a
          t1 Parameter b
          Simulate a=t0 b=t1
          Goto B1
        B1
          v2 Phi t0 d4
          Simulate a=v2 b=t1
          t3 ToBoolean any t1
          Branch t3 B2 B3
        B2
          d4 Mul v2 0.5
          Goto B1
        B3
          Return v2";
    assert_snapshot!(typed("", graph), @"
    B0
      t0 Parameter a
      t1 Parameter b
      d13 Change t0 tag?
      Goto B1
    B1
      d2 Phi d13 d4
      t3 ToBoolean any t1
      Branch t3 B2 B3
    B2
      d4 Mul d2 0.5
      Goto B1
    B3
      t12 Change d2
      Return t12
    ");
}

#[test]
fn a_phi_that_may_be_undefined_stays_tagged() {
    let graph = "
        B0
          t0 Parameter a
          t1 Parameter b
          Simulate a=t0 b=t1
          Goto B1
        B1
          v2 Phi undefined d4
          Simulate a=v2 b=t1
          t3 ToBoolean any t1
          Branch t3 B2 B3
        B2
          d4 Mul v2 0.5
          Goto B1
        B3
          Return v2";
    assert_snapshot!(typed("", graph), @"
    B0
      t0 Parameter a
      t1 Parameter b
      Goto B1
    B1
      t2 Phi undefined t14
      t3 ToBoolean any t1
      Branch t3 B2 B3
    B2
      d13 Change undefined-as-nan t2 tag?
      d4 Mul d13 0.5
      t14 Change d4
      Goto B1
    B3
      Return t2
    ");
}

#[test]
fn a_phi_that_is_tested_for_null_stays_tagged() {
    let graph = "
        B0
          t0 Parameter a
          t1 Parameter b
          Simulate a=t0 b=t1
          Goto B1
        B1
          v2 Phi t0 d4
          Simulate a=v2 b=t1
          t3 ToBoolean any t1
          Branch t3 B2 B3
        B2
          t5 Is null v2
          d4 Mul v2 0.5
          Goto B1
        B3
          Return v2";
    assert_snapshot!(typed("", graph), @"
    B0
      t0 Parameter a
      t1 Parameter b
      Goto B1
    B1
      t2 Phi t0 t14
      t3 ToBoolean any t1
      Branch t3 B2 B3
    B2
      t5 Is null t2
      d13 Change undefined-as-nan t2 tag?
      d4 Mul d13 0.5
      t14 Change d4
      Goto B1
    B3
      Return t2
    ");
}

#[test]
fn a_hash_stays_unsigned() {
    let graph = "
        B0
          t0 Parameter a
          t1 Parameter b
          Simulate a=t0 b=t1
          Goto B1
        B1
          v2 Phi 0 u4
          Simulate a=v2 b=t1
          t3 ToBoolean any t1
          Branch t3 B2 B3
        B2
          u4 Shr v2 0
          Goto B1
        B3
          Return v2";
    assert_snapshot!(typed("", graph), @"
    B0
      t0 Parameter a
      t1 Parameter b
      Goto B1
    B1
      u2 Phi 0 u4
      t3 ToBoolean any t1
      Branch t3 B2 B3
    B2
      i12 Change truncating u2
      u4 Shr i12 0
      Goto B1
    B3
      t13 Change u2
      Return t13
    ");
}

#[test]
fn undefined_is_nan_for_less_than_but_not_for_equality() {
    let graph = "
        B0
          t0 Parameter a
          t1 Parameter b
          Simulate a=t0 b=t1
          t2 Compare < t0 0.5
          t3 Compare == t1 0.5
          Return t3";
    assert_snapshot!(typed("", graph), @"
    B0
      t0 Parameter a
      t1 Parameter b
      d7 Change undefined-as-nan t0 tag?
      t2 Compare < d7 0.5
      d8 Change t1 tag?
      t3 Compare == d8 0.5
      Return t3
    ");
}

#[test]
fn the_guards_of_a_push_come_before_its_first_store() {
    let graph = "
        B0
          t0 Parameter a
          t1 Parameter b
          Simulate a=t0 b=t1
          t2 Elements t0
          StoreArrayLength t0 1
          StoreKeyed smi t2 0 t1
          Simulate
          Return t0";
    assert_snapshot!(typed("", graph), @"
    B0
      t0 Parameter a
      t1 Parameter b
      t2 Elements t0
      i10 Change t1 tag?
      StoreArrayLength t0 1
      StoreKeyed smi t2 0 i10
      Return t0
    ");
}

#[test]
fn the_larger_of_two_integers_is_one_but_not_of_a_parameter() {
    let graph = "
        B0
          t0 Parameter a
          t1 Parameter b
          Simulate a=t0 b=t1
          i5 ArrayLength t0
          d6 MathMax t0 1
          Goto B1
        B1
          v2 Phi 0 d4
          Simulate a=v2 b=t1
          Branch t1 B2 B3
        B2
          d4 MathMax v2 i5
          Goto B1
        B3
          Return v2";
    assert_snapshot!(typed("", graph), @"
    B0
      t0 Parameter a
      t1 Parameter b
      i5 ArrayLength t0
      d15 Change undefined-as-nan t0 tag?
      d6 MathMax d15 1
      Goto B1
    B1
      i2 Phi 0 i4
      Branch t1 B2 B3
    B2
      i4 MathMax i2 i5
      Goto B1
    B3
      t17 Change i2
      Return t17
    ");
}

#[test]
fn a_counter_that_starts_at_a_maximum_stays_an_integer() {
    let graph = "
        B0
          t0 Parameter a
          t1 Parameter b
          Simulate a=t0 b=t1
          d5 MathMax t0 0
          Goto B1
        B1
          v2 Phi d5 i4
          Simulate a=v2 b=t1
          Branch t1 B2 B3
        B2
          i4 Add v2 1
          Goto B1
        B3
          Return v2";
    assert_snapshot!(typed("", graph), @"
    B0
      t0 Parameter a
      t1 Parameter b
      d14 Change undefined-as-nan t0 tag?
      d5 MathMax d14 0
      i17 Change d5 -0? fraction?
      Goto B1
    B1
      i2 Phi i17 i4
      Branch t1 B2 B3
    B2
      i4 Add i2 1 overflow?
      Goto B1
    B3
      t16 Change i2
      Return t16
    ");
}
