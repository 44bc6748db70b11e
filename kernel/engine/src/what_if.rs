//! `%assume`: compiling the code that really runs from other feedback.

use builder::WhatIf;
use report::{Problem, Site};
use runtime::code::Code;
use runtime::heap::{Gc, Trace};
use runtime::objects::SharedFunction;
use syntax::ast::{AstId, Expr, ExprKind, Function, Node};
use typer::Assumption;

use crate::Engine;
use crate::reports::sites;

/// How many sites a message lists.
const MAX_LISTED: usize = 30;

/// An assumption that waits for the next compile.
#[derive(Trace)]
pub(crate) struct Assumed {
    pub what_if: WhatIf,
    /// What stands in the place of all that the site has seen: `smi`, `Point{x,y}`.
    pub seen: String,
    /// The assumption as a clause: "`o` is a string at `o.x`".
    claim: String,
}

/// An assumption that went into some code.
pub(crate) struct UsedAssumption {
    /// The id of the function that has the site.
    function: u32,
    pub sentence: String,
}

/// `12`, `"o.x"` or `"o.x"@2`.
fn find_site<'a>(sites: &'a [Site], wanted: &str) -> Result<&'a Site, Problem> {
    let listing = |sites: &[&Site]| {
        let entry = |site: &&Site| {
            format!("{} ({} `{}`)", site.id, site.kind, site.step.as_ref().unwrap_or(&site.source))
        };
        sites.iter().map(entry).collect::<Vec<_>>().join(", ")
    };
    if let Ok(id) = wanted.trim_start_matches('#').parse::<u32>() {
        let known = listing(&sites.iter().take(MAX_LISTED).collect::<Vec<_>>());
        return sites
            .iter()
            .find(|site| site.id == id)
            .ok_or_else(|| Problem::other(format!("There is no site {id}. The sites are: {known}.")));
    }
    let numbered =
        wanted.rsplit_once('@').and_then(|(quoted, number)| Some((quoted, number.parse::<usize>().ok()?)));
    let quoted = numbered.map_or(wanted, |(quoted, _)| quoted);
    let source = ['"', '\'']
        .into_iter()
        .find_map(|quote| quoted.strip_prefix(quote)?.strip_suffix(quote))
        .unwrap_or(quoted);
    let squeezed = |text: &str| text.split_whitespace().collect::<String>();
    let matching: Vec<&Site> =
        sites.iter().filter(|site| squeezed(&site.source) == squeezed(source)).collect();
    match (&matching[..], numbered) {
        ([], _) => Err(report::unknown("site", source, sites.iter().map(|site| site.source.as_str()))),
        ([only], None) => Ok(only),
        (_, Some((_, number))) if (1..=matching.len()).contains(&number) => Ok(matching[number - 1]),
        _ => Err(Problem::other(format!(
            "`{source}` stands for {} site(s): {}. Give an id, or count from 1, as in `\"{source}\"@1`.",
            matching.len(),
            listing(&matching)
        ))),
    }
}

/// What an assumption really says at a site: what the site is taken to have seen, and that as a clause.
fn claim(function: &Function, site: &Expr, assumption: Assumption) -> Result<(String, String), Problem> {
    use ExprKind::*;
    let label = sites::label(function, site);
    let (Get { object, .. } | GetKeyed { object, .. } | Set { object, .. } | SetKeyed { object, .. }) =
        &site.kind
    else {
        let seen = match (assumption, &site.kind) {
            // These sites tell kinds of value apart, but not one object from another.
            (Assumption::Shape(shape), Compare { .. } | ToBoolean(_)) => {
                if shape.instance_type.is_object() { "object" } else { "any" }.into()
            }
            _ => assumption.to_string(),
        };
        let claim = format!("{label} is assumed to see `{seen}`");
        return Ok((seen, claim));
    };
    let is_written = object.span != site.span && sites::step(site).is_none();
    let object = if is_written { sites::label(function, object) } else { "the object".into() };
    let what = match assumption {
        Assumption::Smi => {
            return Err(Problem::other(format!(
                "{label} is a property access. Its feedback is the shape of {object}, not the value of the property, \
                 so it takes `shape(EXPR)`, `string`, `number` or `any`. To assume that the value is a Smi, name the \
                 operator that uses it."
            )));
        }
        Assumption::Number | Assumption::BigInt | Assumption::String => format!("be a {assumption}"),
        Assumption::Any => "have any shape".into(),
        Assumption::Shape(_) => format!("have the shape `{assumption}`"),
    };
    Ok((assumption.to_string(), format!("at {label}, {object} itself is assumed to {what}")))
}

/// Whether optimized `code` is that of `function`, or has it inlined.
pub(crate) fn includes(code: Gc<Code>, function: Gc<SharedFunction>) -> bool {
    code.optimized().is_some_and(|info| info.inlined.iter().any(|inlined| inlined.function == function))
}

impl Engine<'_> {
    /// Overrides a site's feedback for the next optimization that includes it.
    pub fn assume(&mut self, name: &str, site: &str, text: &str) -> Result<String, Problem> {
        let function = self.find_called_function(name)?;
        let feedback = self.feedback(name, false, false)?;
        let site = find_site(&feedback.sites, site)?;
        let assumption = match (text, text.strip_prefix("shape(").and_then(|rest| rest.strip_suffix(')'))) {
            ("smi", _) => Assumption::Smi,
            ("number", _) => Assumption::Number,
            ("bigint", _) => Assumption::BigInt,
            ("string", _) => Assumption::String,
            ("any", _) => Assumption::Any,
            (_, Some(expression)) => Assumption::Shape(self.evaluate(expression)?.cache_shape()),
            _ => {
                return Err(Problem::other(format!(
                    "`{text}` is not a type. Use smi, number, string, any or shape(EXPR)."
                )));
            }
        };
        let what_if = WhatIf { function, site: AstId(site.id), assumption };
        if let Some(mut typed) = typer::type_function(&self.rt, self.rt.heap.collector_off(), function) {
            typed.assume(what_if.site, assumption).map_err(Problem::other)?;
        }
        let ast = self.find_function(name)?.ast;
        let mut found = None;
        ast.walk(|node| match node {
            Node::Expr(expr) if expr.id == what_if.site => found = Some(expr),
            _ => {}
        });
        let (seen, claim) = claim(&ast, found.expect("every site is an expression"), assumption)?;
        let sentence = format!("In the next compile of `{name}`, {claim} (site {}).", site.id);
        let state = self.state.clone();
        let mut assumptions = state.assumptions.borrow_mut();
        assumptions.change(|all| {
            all.retain(|other| (other.what_if.function, other.what_if.site) != (function, what_if.site))
        });
        assumptions.push(Assumed { what_if, seen, claim });
        Ok(sentence + self.discard_code_if("an assumption was made", |code| includes(code, function)))
    }

    /// The assumptions that went into some code. Code that will run uses them up.
    pub(crate) fn assumptions_behind(&mut self, code: Gc<Code>, uses_them_up: bool) -> Vec<UsedAssumption> {
        let state = self.state.clone();
        let mut assumptions = state.assumptions.borrow_mut();
        let used = assumptions.iter().filter(|assumed| includes(code, assumed.what_if.function));
        let used = used
            .map(|assumed| UsedAssumption {
                function: assumed.what_if.function.id,
                sentence: format!("What if: {}.", assumed.claim),
            })
            .collect();
        assumptions
            .change(|all| all.retain(|assumed| !uses_them_up || !includes(code, assumed.what_if.function)));
        used
    }

    /// Drops the assumptions about a function, and the code that was compiled under one of them.
    pub fn clear_assumptions(&mut self, name: &str) -> Result<String, Problem> {
        let (function, state) = (self.find_function(name)?.shared, self.state.clone());
        state
            .assumptions
            .borrow_mut()
            .change(|all| all.retain(|assumed| Some(assumed.what_if.function) != function));
        let compilations = state.chronicle.borrow().compilations.clone();
        let is_about_it =
            |used: &UsedAssumption| function.is_some_and(|function| function.id == used.function);
        let discarded =
            self.discard_code_if(&format!("the assumptions about `{name}` were cleared"), |code| {
                compilations
                    .iter()
                    .any(|kept| kept.code() == code && kept.assumptions.iter().any(is_about_it))
            });
        Ok(format!("`{name}` has no assumptions now.{discarded}"))
    }
}
