//! Range analysis.

use insta::assert_snapshot;

use crate::typed;

#[test]
fn small_ranges_need_no_checks() {
    let graph = "
        B0
          t0 Parameter a
          t1 Parameter b
          Simulate a=t0 b=t1
          i2 BitAnd t0 255
          i3 Mul i2 3
          i4 Mod i3 7
          i5 Shr i4 1
          Return i5";
    assert_snapshot!(typed("range-analysis", graph), @"
    B0
      t0 Parameter a
      t1 Parameter b
      i12 Change truncating t0 tag?
      i2 BitAnd i12 255
      i3 Mul i2 3
      i4 Mod i3 7
      i5 Shr i4 1
      t13 Change i5
      Return t13
    ");
}

#[test]
fn ranges_that_allow_a_failure_keep_the_check() {
    let graph = "
        B0
          t0 Parameter a
          t1 Parameter b
          Simulate a=t0 b=t1
          i2 BitAnd t0 255
          i3 Mul i2 -3
          i4 Mod i3 i2
          i5 Shr i3 0
          i6 Add i2 t1
          Return i6";
    assert_snapshot!(typed("range-analysis", graph), @"
    B0
      t0 Parameter a
      t1 Parameter b
      i12 Change truncating t0 tag?
      i2 BitAnd i12 255
      i3 Mul i2 -3 -0?
      i4 Mod i3 i2 -0? /0?
      i5 Shr i3 0 overflow?
      i13 Change t1 tag?
      i6 Add i2 i13 overflow?
      t14 Change i6
      Return t14
    ");
}

#[test]
fn a_sum_that_wraps_may_be_negative() {
    let graph = "
        B0
          t0 Parameter a
          t1 Parameter b
          Simulate a=t0 b=t1
          i2 ArrayLength t0
          i3 Add i2 i2
          i4 Sar i3 1
          i5 Mod i4 7
          Return i5";
    assert_snapshot!(typed("truncation range-analysis", graph), @"
    B0
      t0 Parameter a
      t1 Parameter b
      i2 ArrayLength t0
      i3 Add i2 i2
      i4 Sar i3 1
      i5 Mod i4 7 -0?
      t10 Change i5
      Return t10
    ");
}
