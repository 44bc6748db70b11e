//! `%set registers`.

use std::collections::BTreeSet;

use report::{PlaceKind, Which};

use crate::support::{Lab, manually, view};

/// Six products are live at once.
const CROWDED: &str = "
    function crowded(n) {
        const a = n * 3, b = n * 5, c = n * 7, d = n * 9, e = n * 11, f = n * 13;
        return (a ^ b ^ c ^ d ^ e ^ f) + a + b + c + d + e + f;
    }
    crowded(1); crowded(2)";

/// The registers that hold its values, and how many spill slots it has.
fn places(lab: &mut Lab) -> (BTreeSet<String>, u32) {
    let regalloc = view!(lab, Regalloc { function: "crowded".into(), opt: Which::Current, steps: false });
    let pieces = regalloc.intervals.iter().flat_map(|interval| &interval.pieces);
    let in_registers = pieces.filter(|piece| piece.kind == PlaceKind::General);
    (in_registers.map(|piece| piece.location.clone()).collect(), regalloc.spill_slots)
}

#[test]
fn fewer_registers_cost_spills_and_change_no_result() {
    manually(|lab| {
        lab.run(CROWDED);
        let (small, large) = (lab.run("crowded(7)"), "crowded(1e8)");
        lab.optimize("crowded");
        let (registers, slots) = places(lab);
        assert!(registers.len() >= 6 && slots == 0, "{registers:?}, {slots}");

        assert!(lab.0.set("registers", "4").unwrap().contains("has been discarded"));
        lab.optimize("crowded");
        let (registers, slots) = places(lab);
        assert_eq!(Vec::from_iter(registers), ["rax", "rbx", "rdx", "rsi"]);
        assert!(slots >= 2, "{slots}");
        assert_eq!(lab.run("crowded(7)"), small);
        assert!(lab.0.what_a_reset_leaves().contains("`registers 4`"));

        // The last sums overflow, so the deoptimizer has to find the spilled values.
        let across_a_deopt = lab.run(large);
        assert_eq!(lab.deopts(), ["eager overflow in crowded"]);
        assert_eq!(lab.run(large), across_a_deopt);
    });
}

#[test]
fn a_count_that_cannot_work_is_refused() {
    manually(|lab| {
        for count in ["3", "13", "0", "-4", "4.5", "four", "99999999999999999999999"] {
            let refusal = lab.0.set("registers", count).unwrap_err().to_string();
            assert!(refusal.contains(&format!("cannot be `{count}`. It takes: 4, 5,")), "{refusal}");
        }
        assert_eq!(lab.0.setting(engine::Setting::Registers), "12");
    });
}
