//! Representations, folding, truncation and ranges.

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
