//! Proxies, BigInts and resized buffers, as the optimizer and the views see them.

use crate::support::{manually, view};

#[test]
fn no_view_runs_a_trap() {
    manually(|lab| {
        lab.run(
            "let traps = 0;
             const handler = new Proxy({}, { get() { traps++; } });
             const proxy = new Proxy({ x: 1 }, handler), callable = new Proxy(function twice(n) { return 2 * n; }, handler);
             const heir = Object.create(proxy), { proxy: revoked, revoke } = Proxy.revocable({}, handler);
             function use(o) { return callable(o.x); }
             revoke(); use(proxy); use(proxy); use(heir); use(heir); traps = 0;",
        );
        assert_eq!(lab.run("[proxy, callable, revoked]"), "[ { x: 1 }, [Function: twice], <Revoked Proxy> ]");
        lab.run("console.log(proxy, heir, callable); console.table([proxy]); console.log('%o', proxy)");
        lab.optimize("use");
        assert_eq!(lab.state("use", "o.x"), "polymorphic");
        view!(lab, Shapes { expression: Some("[proxy, callable, heir, revoked]".into()) });
        assert!(lab.0.optimize("proxy.x").is_err() && lab.0.optimize("callable").is_err());
        assert_eq!(lab.run("traps"), "0");
    });
}

#[test]
fn the_first_proxy_discards_only_the_code_that_could_be_deceived() {
    manually(|lab| {
        lab.run(
            "class Cat {}
             function isCat(o) { return o instanceof Cat; }
             function legs(o) { return o.legs ?? 4; }
             for (const o of [new Cat(), new Cat(), {}]) { isCat(o); legs(o); }",
        );
        ["isCat", "legs"].into_iter().for_each(|function| _ = lab.optimize(function));
        lab.events();
        lab.run("const disguise = new Proxy({}, { getPrototypeOf: () => Cat.prototype })");
        let events = lab.events();
        assert!(events.len() == 1 && events[0].contains("isCat"), "{events:?}");

        lab.optimize("isCat");
        lab.events();
        assert_eq!(lab.run("[isCat(new Cat()), isCat({}), isCat(1)]"), "[ true, false, false ]");
        assert_eq!(lab.deopts(), [""; 0]);
        assert_eq!(lab.run("isCat(Object.create(disguise))"), "true");
    });
}

#[test]
fn a_bigint_is_feedback_of_its_own_and_is_guarded() {
    manually(|lab| {
        lab.run("function step(a, b) { return a < b ? a * b : -a; } step(2n, 3n); step(3n, 2n);");
        assert_eq!(["a < b", "a * b", "-a"].map(|site| lab.state("step", site)), ["bigint"; 3]);
        lab.optimize("step");
        assert_eq!(lab.run("step(2n ** 64n, 2n ** 65n)"), "680564733841876926926749214863536422912n");
        assert_eq!(lab.deopts(), [""; 0]);
        assert_eq!(lab.run("step(2, 3)"), "6");
        assert_eq!((lab.deopts().len(), lab.state("step", "a * b")), (1, "any".into()));
    });
}

#[test]
fn a_bigint_has_a_limit() {
    manually(|lab| {
        assert_eq!(lab.run("(1n << 4194303n) >> 4194303n"), "1n");
        for too_large in
            ["1n << 4194304n", "7n ** 10000000000n", "(1n << 4194303n) * 2n", "BigInt('1'.repeat(1e7))"]
        {
            let error = lab.0.run_cell("cell", too_large).expect_err(too_large).to_string();
            assert!(error.contains("Maximum BigInt size exceeded"), "{error}");
        }
    });
}
