//! What a student reads about source that does not parse.

use syntax::ast::Source;

use crate::{parse, tree};

/// The message, and the text that it points at.
fn error(text: &str) -> (String, &str) {
    let error = parse(text).unwrap_err();
    (error.message, &text[error.span.start as usize..error.span.end as usize])
}

#[test]
fn curly_quotes_are_named() {
    let (message, culprit) = error("let é = “hello”;");
    assert!(message.contains("a curly quote") && message.contains("Type \" instead"), "{message}");
    assert_eq!(culprit, "“");
    assert_eq!(error("say('it – is’)\n").1, "’");
    for (text, advice) in
        [("3 – 2", "-"), ("3‐2", "-"), ("if (a ≠ b);", "!="), ("f = x ⇒ x", "=>"), ("f(«a»)", "\"")]
    {
        assert!(error(text).0.ends_with(&format!("Type {advice} instead")), "{text}");
    }
}

#[test]
fn import_and_export_say_what_to_do_instead() {
    for text in ["import fs from 'fs'", "export function f() {}"] {
        assert!(error(text).0.contains("ends in .mjs"), "{text}");
    }
}

#[test]
fn advice_is_given_only_where_it_applies() {
    assert_eq!(error("let a = 2 *").0, "Unexpected end of input");
    assert!(error("try {}").0.contains("catch"));
    assert!(error("function f() { await g() }").0.contains("Mark the function `async`"));
    assert!(!error("f() awaited").0.contains("async"));
    assert!(!error("let import = 1").0.contains(".mjs"));
    assert!(!error("f(1 'it’s')").0.contains("curly"));
}

#[test]
fn a_redeclaration_points_at_the_second_name() {
    assert_eq!(parse("let a; let a;").unwrap_err().span.start, 11);
}

#[test]
fn a_missing_feature_is_refused_only_when_it_is_reached() {
    for (text, feature) in [
        ("function f() { for (using x of y); }", "`using`"),
        ("function f() { import.defer('fs') }", "`import.defer`"),
    ] {
        let tree = tree(text);
        assert!(tree.contains("Intrinsic Refuse") && tree.contains(feature), "{text}");
        assert!(!tree.contains("ThrowTypeError"), "{text}");
    }
}

#[test]
fn lines_end_in_any_style_and_columns_count_characters() {
    let source = Source::new("test.js", "a\r\nπ = x\rb\n");
    assert_eq!(source.line_and_column(source.text.find('x').unwrap() as u32), (2, 5));
    assert_eq!(source.line_and_column(source.text.find('b').unwrap() as u32), (3, 1));
}
