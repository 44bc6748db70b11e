//! Truncation, and the removal of unused values that clears its way.

use insta::assert_snapshot;

use crate::typed;

#[test]
fn a_truncated_sum_wraps_around() {
    let graph = "
        B0
          t0 Parameter a
          t1 Parameter b
          Simulate a=t0 b=t1
          i2 Add t0 t1
          i3 Mul i2 31
          i4 BitOr i3 0
          Return i4";
    assert_snapshot!(typed("canonicalize truncation dead-code", graph), @"
    B0
      t0 Parameter a
      t1 Parameter b
      i9 Change t0 tag?
      i10 Change t1 tag?
      i2 Add i9 i10
      i3 Mul i2 31
      t11 Change i3
      Return t11
    ");
}

#[test]
fn a_truncated_product_keeps_its_overflow_check() {
    let graph = "
        B0
          t0 Parameter a
          t1 Parameter b
          Simulate a=t0 b=t1
          i2 Mul t0 t1
          i3 BitOr i2 0
          Return i3";
    assert_snapshot!(typed("canonicalize truncation dead-code", graph), @"
    B0
      t0 Parameter a
      t1 Parameter b
      i7 Change t0 tag?
      i8 Change t1 tag?
      i2 Mul i7 i8 overflow?
      t9 Change i2
      Return t9
    ");
}

#[test]
fn a_sum_that_a_frame_state_reads_does_not_wrap() {
    let graph = "
        B0
          t0 Parameter a
          t1 Parameter b
          Simulate a=t0 b=t1
          i2 Add t0 t1
          i3 Mul t0 -3
          Simulate a=i2 b=i3
          CheckMaps P{} t1
          i4 BitAnd i2 i3
          Return i4";
    assert_snapshot!(typed("truncation", graph), @"
    B0
      t0 Parameter a
      t1 Parameter b
      i10 Change t0 tag?
      i11 Change t1 tag?
      i2 Add i10 i11 overflow?
      i12 Change t0 tag?
      i3 Mul i12 -3 overflow? -0?
      CheckMaps P{} t1 tag?
      i4 BitAnd i2 i3
      t13 Change i4
      Return t13
    ");
}

#[test]
fn a_truncated_sum_of_doubles_becomes_an_integer_sum() {
    let graph = "
        B0
          t0 Parameter a
          t1 Parameter b
          Simulate a=t0 b=t1
          i2 ForceRepresentation t0
          u3 Shr t1 0
          d4 Add i2 u3
          d5 Mul d4 33
          i6 BitOr d5 0
          Return i6";
    assert_snapshot!(typed("truncation dead-code", graph), @"
    B0
      t0 Parameter a
      t1 Parameter b
      i11 Change t0 tag?
      i12 Change truncating t1 tag?
      u3 Shr i12 0
      i18 Change truncating u3
      i19 Add i11 i18
      i20 Mul i19 33
      t17 Change i20
      Return t17
    ");
}

#[test]
fn a_product_of_doubles_that_may_be_inexact_stays_double() {
    let graph = "
        B0
          t0 Parameter a
          t1 Parameter b
          Simulate a=t0 b=t1
          i2 ForceRepresentation t0
          d3 Mul i2 1103515245
          i4 BitOr d3 0
          Return i4";
    assert_snapshot!(typed("truncation dead-code", graph), @"
    B0
      t0 Parameter a
      t1 Parameter b
      i9 Change t0 tag?
      d10 Change i9
      d3 Mul d10 1103515245
      i12 Change truncating d3
      t13 Change i12
      Return t13
    ");
}

#[test]
fn a_fraction_is_dropped_only_right_before_the_truncation() {
    let graph = "
        B0
          t0 Parameter a
          t1 Parameter b
          Simulate a=t0 b=t1
          i2 Div t0 2
          i3 Div t1 2
          i4 Add i3 i3
          i5 BitAnd i2 i4
          Return i5";
    assert_snapshot!(typed("truncation", graph), @"
    B0
      t0 Parameter a
      t1 Parameter b
      i9 Change t0 tag?
      i2 Div i9 2 overflow? /0?
      i10 Change t1 tag?
      i3 Div i10 2 overflow? /0? fraction?
      i4 Add i3 i3
      i5 BitAnd i2 i4
      t11 Change i5
      Return t11
    ");
}

#[test]
fn minus_zero_is_checked_only_where_it_could_show() {
    let graph = "
        B0
          t0 Parameter a
          t1 Parameter b
          Simulate a=t0 b=t1
          i2 Mul t0 t1
          i3 Add i2 1
          i4 Mul t0 -3
          i5 Add i4 i4
          t6 Allocate Array[tagged] i3 i5
          Return t6";
    assert_snapshot!(typed("gvn truncation", graph), @"
    B0
      t0 Parameter a
      t1 Parameter b
      i11 Change t0 tag?
      i12 Change t1 tag?
      i2 Mul i11 i12 overflow?
      i3 Add i2 1 overflow?
      i4 Mul i11 -3 overflow? -0?
      i5 Add i4 i4 overflow?
      t14 Change i3
      t15 Change i5
      t6 Allocate Array[tagged] t14 t15
      Return t6
    ");
}

#[test]
fn a_frame_state_at_which_nothing_resumes_is_no_obstacle_once_it_is_gone() {
    let sum_then = |guard| {
        format!(
            "B0
               t0 Parameter a
               t1 Parameter b
               Simulate a=t0 b=t1
               i2 Add t0 1
               Simulate a=i2 b=t1
               {guard}
               i3 BitAnd i2 255
               Return i3"
        )
    };
    assert!(typed("truncation", &sum_then("")).contains("overflow?"));
    assert_snapshot!(typed("unused-values truncation", &sum_then("")), @"
    B0
      t0 Parameter a
      t1 Parameter b
      i9 Change t0 tag?
      i2 Add i9 1
      i3 BitAnd i2 255
      t10 Change i3
      Return t10
    ");
    assert_snapshot!(typed("unused-values truncation", &sum_then("CheckMaps P{} t1")), @"
    B0
      t0 Parameter a
      t1 Parameter b
      i10 Change t0 tag?
      i2 Add i10 1 overflow?
      CheckMaps P{} t1 tag?
      i3 BitAnd i2 255
      t11 Change i3
      Return t11
    ");
}
