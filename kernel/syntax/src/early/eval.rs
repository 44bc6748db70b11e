//! The early errors of a direct `eval`, which depend on where it stands.
//!
//! oxc knows only whole scripts. So the text is parsed once as it is, and then judged inside the least code that
//! allows what its site allows. In a method of a class with a private `#x`, that is
//!
//! ```text
//! "use strict"; (class { #x; [{ m() { TEXT } }]() {} })
//! ```

use oxc_allocator::Allocator;
use oxc_diagnostics::OxcDiagnostic;

use crate::lower::{EvalSite, Setting};

/// The text in its setting.
pub fn in_setting(text: &str, site: &EvalSite) -> String {
    let (before, after) = match site.setting {
        Setting::TopLevel => ("() => {", "}"),
        Setting::Function => ("function () {", "}"),
        Setting::Method => ("{ m() {", "} }"),
        Setting::FieldInitializer => ("class { field = () => {", "} }"),
        Setting::DerivedConstructor => ("class extends Object { constructor() {", "} }"),
    };
    // A first line with `#!` is a comment only where it stands.
    let (comment, text) = text.strip_prefix("#!").map_or(("", text), |rest| ("//", rest));
    let inner = format!("{before}\n{comment}{text}\n{after}");
    let private_names = Vec::from_iter(std::collections::BTreeSet::from_iter(site.private_names()));
    match (site.is_strict, &private_names[..]) {
        (false, _) => format!("({inner})"),
        (true, []) => format!("'use strict'; ({inner})"),
        (true, names) => format!("(class {{ {}; [{inner}]() {{}} }})", names.join("; ")),
    }
}

/// Whether the parser complains only because it cannot see the site. Its errors have no kinds, so this asks it for
/// one of that sort, to compare with.
pub fn is_excused(error: &OxcDiagnostic, site: &EvalSite) -> bool {
    let allocator = Allocator::default();
    let sample = crate::read(crate::Goal::Script, "new.target", &allocator, false);
    site.setting != Setting::TopLevel && sample.diagnostics.errors().any(|it| it.message == error.message)
}
