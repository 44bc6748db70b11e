//! Constant folding and identities.

use insta::assert_snapshot;

use crate::typed;

#[test]
fn constants_fold_and_identities_go() {
    let graph = "
        B0
          t0 Parameter a
          t1 Parameter b
          Simulate a=t0 b=t1
          i2 Add 2 3
          i3 Shl i2 33
          i4 Mul 1 t0
          i5 Add i3 i4
          d6 Div i5 4
          Return d6";
    assert_snapshot!(typed("canonicalize dead-code", graph), @"
    B0
      t0 Parameter a
      t1 Parameter b
      i14 Change t0 tag?
      i5 Add i14 10 overflow?
      d15 Change i5
      d6 Mul d15 0.25
      t17 Change d6
      Return t17
    ");
}

#[test]
fn overflow_and_minus_zero_do_not_fold_to_integers() {
    let graph = "
        B0
          t0 Parameter a
          t1 Parameter b
          Simulate a=t0 b=t1
          i2 Add 2147483647 1
          i3 Mul 0 -1
          i4 Div 7 2
          d5 Mul 0 -1
          t6 Allocate Array[tagged] i2 i3 i4 d5
          Return t6";
    assert_snapshot!(typed("canonicalize dead-code", graph), @"
    B0
      t0 Parameter a
      t1 Parameter b
      i2 Add 2147483647 1 overflow?
      i3 Mul 0 -1 overflow? -0?
      i4 Div 7 2 overflow? -0? /0? fraction?
      t17 Change i2
      t18 Change i3
      t19 Change i4
      t6 Allocate Array[tagged] t17 t18 t19 -0
      Return t6
    ");
}

#[test]
fn times_zero_and_a_double_plus_zero_are_not_identities() {
    let graph = "
        B0
          t0 Parameter a
          t1 Parameter b
          Simulate a=t0 b=t1
          i2 Mul t0 0
          d3 Add t1 0
          d4 Sub d3 -0
          d5 Div d4 3
          t6 Allocate Array[tagged] i2 d5
          Return t6";
    assert_snapshot!(typed("canonicalize dead-code", graph), @"
    B0
      t0 Parameter a
      t1 Parameter b
      i12 Change t0 tag?
      i2 Mul i12 0 overflow? -0?
      d13 Change undefined-as-nan t1 tag?
      d3 Add d13 0
      d4 Sub d3 -0
      d5 Div d4 3
      t16 Change i2
      t17 Change d5
      t6 Allocate Array[tagged] t16 t17
      Return t6
    ");
}

#[test]
fn times_one_still_checks_and_converts_its_operand() {
    let graph = "
        B0
          t0 Parameter a
          t1 Parameter b
          Simulate a=t0 b=t1
          d2 Mul t0 1
          Return d2";
    assert_snapshot!(typed("canonicalize dead-code", graph), @"
    B0
      t0 Parameter a
      t1 Parameter b
      d6 Change undefined-as-nan t0 tag?
      t8 Change d6
      Return t8
    ");
}
