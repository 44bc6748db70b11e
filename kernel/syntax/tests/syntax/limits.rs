//! Source that nests too deeply is refused, and nothing shallower is.

use syntax::limits::{MAX_BRACKETS, MAX_CHAIN, MAX_PARENTHESES, MAX_SOURCE_BYTES, STACK_BYTES};

use crate::parse;

/// Ways to make a tree deep: what opens a level, the middle, and what closes a level.
const NESTINGS: [(&str, &str, &str); 21] = [
    ("(", "1", ")"),
    ("[", "1", "]"),
    ("{", "", "}"),
    ("x={a:", "1", "}"),
    ("function f(){", "", "}"),
    ("x=class{m(){", "", "}}"),
    ("`${", "1", "}`"),
    ("x=>", "1", ""),
    ("!", "x", ""),
    ("x=", "1", ""),
    ("x+", "1", ""),
    ("x||", "1", ""),
    ("x?1:", "1", ""),
    ("new ", "x", ""),
    ("", "x", ".y"),
    ("", "x", "?.y()"),
    ("if(x)\n", "x", ""),
    ("if(x)x,y;else ", "x", ""),
    ("if(x)do;while(y);else ", "x", ""),
    ("for(x of y)", "x", ""),
    ("do ", ";", "while(x);"),
];

fn on_engine_stack(work: impl FnOnce() + Send + 'static) {
    std::thread::Builder::new().stack_size(STACK_BYTES).spawn(work).unwrap().join().unwrap();
}

#[test]
fn every_nesting_parses_up_to_the_limit_and_is_refused_beyond() {
    on_engine_stack(|| {
        for (open, middle, close) in NESTINGS {
            let nest = |depth| format!("{}{middle}{}", open.repeat(depth), close.repeat(depth));
            let too_deep = nest(20 * MAX_CHAIN);
            let error = parse(&too_deep).unwrap_err();
            assert!(error.message.contains("nested too deeply"), "{open}{close}: {error}");
            let offset = error.span.start as usize;
            let deepest = offset / if open.is_empty() { close.len() } else { open.len() } - 2;
            assert!(deepest + 2 >= MAX_PARENTHESES.min(MAX_BRACKETS / 2), "{open}{close}: {deepest}");
            parse(&nest(deepest)).unwrap_or_else(|error| panic!("{open}{close}: {error}"));
        }
    });
}

#[test]
fn chains_add_up_across_brackets() {
    let chain = "+x".repeat(MAX_CHAIN / 3);
    let arrows = "x=>".repeat(MAX_CHAIN / 3);
    on_engine_stack(move || {
        for (open, close) in [
            ("[".to_owned(), format!("]{chain}")),
            ("`${".into(), format!("}}`{chain}")),
            (format!("{arrows}function\nf(){{"), "}".into()),
        ] {
            let nest = |depth| format!("{}x{}", open.repeat(depth), close.repeat(depth));
            assert!(parse(&nest(2)).is_ok());
            assert!(parse(&nest(4)).unwrap_err().message.contains("nested too deeply"));
        }
    });
}

#[test]
fn long_but_flat_code_is_not_nested() {
    for piece in [
        "x = y + 1\n",
        "x++\n",
        "++x\n",
        "x++ /*\n*/ ",
        "!function () {}()\n",
        "do {} while (x)\n",
        "for (x of /\\(/.exec(y));",
        "if (x) { y() }\n",
        "f(/[(]/, '(', `(`); // (\n",
        "function f() {}",
        "x.if(1),",
    ] {
        assert!(parse(&format!("{}0", piece.repeat(2 * MAX_CHAIN))).is_ok(), "{piece}");
    }
    assert!(parse(&format!("switch (x) {{ {} }}", "case 1:".repeat(2 * MAX_CHAIN))).is_ok());
}

#[test]
fn a_giant_script_is_refused() {
    assert!(parse(&" ".repeat(MAX_SOURCE_BYTES + 1)).unwrap_err().message.contains("too large"));
}
