//! Experiments on the code that really runs: other feedback, a failing guard, other passes, a fresh start.

use builder::WhatIf;
use hir::Pipeline;
use report::{Problem, Report, Request, Site};
use runtime::{Code, Gc, SharedFunction};
use syntax::ast::AstId;
use typer::Assumption;

use crate::Engine;
use crate::lookup::unknown;

pub(crate) struct Assumed {
    pub what_if: WhatIf,
    /// The site's text.
    pub source: String,
}

runtime::trace_fields!(Assumed: what_if);

/// `12`, `"o.x"` or `"o.x"@2`.
fn find_site<'a>(sites: &'a [Site], wanted: &str) -> Result<&'a Site, Problem> {
    let listing = |sites: &[&Site]| {
        sites.iter().map(|site| format!("{} (`{}`)", site.id, site.source)).collect::<Vec<_>>().join(", ")
    };
    if let Ok(id) = wanted.trim_start_matches('#').parse::<u32>() {
        let known = listing(&sites.iter().take(30).collect::<Vec<_>>());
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
        ([], _) => Err(unknown("site", source, sites.iter().map(|site| site.source.as_str()))),
        ([only], None) => Ok(only),
        (_, Some((_, number))) if (1..=matching.len()).contains(&number) => Ok(matching[number - 1]),
        _ => Err(Problem::other(format!(
            "`{source}` stands for {} site(s): {}. Give an id, or count from 1, as in `\"{source}\"@1`.",
            matching.len(),
            listing(&matching)
        ))),
    }
}

fn includes(code: Gc<Code>, function: Gc<SharedFunction>) -> bool {
    code.optimized().is_some_and(|info| info.inlined.iter().any(|inlined| inlined.function == function))
}

impl Engine {
    /// Overrides a site's feedback for the next optimization that includes it.
    pub fn assume(&mut self, name: &str, site: &str, text: &str) -> Result<String, Problem> {
        let function = self.find_called_function(name)?;
        let Report::Feedback(feedback) =
            self.view(&Request::Feedback { function: name.into(), raw: false, typed: false })?
        else {
            unreachable!("a view answers with its own report")
        };
        let site = find_site(&feedback.sites, site)?;
        let assumption = match (text, text.strip_prefix("shape(").and_then(|rest| rest.strip_suffix(')'))) {
            ("smi", _) => Assumption::Smi,
            ("number", _) => Assumption::Number,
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
        if let Some(mut typed) = typer::type_function(&self.rt, function) {
            typed.assume(what_if.site, assumption).map_err(Problem::other)?;
        }
        let sentence = format!(
            "The next compile of `{name}` will assume `{assumption}` at site {} (`{}`).",
            site.id, site.source
        );
        let state = self.state();
        let mut assumptions = state.assumptions.borrow_mut();
        assumptions.retain(|other| (other.what_if.function, other.what_if.site) != (function, what_if.site));
        assumptions.push(Assumed { what_if, source: site.source.clone() });
        Ok(sentence + self.discard_code_if("an assumption was made", |code| includes(code, function)))
    }

    /// Sentences on the assumptions that went into some code. Code that will run uses them up.
    pub(crate) fn assumptions_behind(&mut self, code: Gc<Code>, uses_them_up: bool) -> Vec<String> {
        let state = self.state();
        let mut assumptions = state.assumptions.borrow_mut();
        let used = assumptions.iter().filter(|assumed| includes(code, assumed.what_if.function));
        let sentences = used
            .map(|assumed| {
                format!("What if: `{}` is assumed to see `{}`.", assumed.source, assumed.what_if.assumption)
            })
            .collect();
        assumptions.retain(|assumed| !uses_them_up || !includes(code, assumed.what_if.function));
        sentences
    }

    pub fn clear_assumptions(&mut self, name: &str) -> Result<String, Problem> {
        let (function, state) = (self.find_function(name)?.shared, self.state());
        state.assumptions.borrow_mut().retain(|assumed| Some(assumed.what_if.function) != function);
        let compilations = state.journal.borrow().compilations.clone();
        let discarded = self.discard_code_if("its assumptions were cleared", |code| {
            function.is_some_and(|function| includes(code, function))
                && compilations.iter().any(|kept| kept.code() == code && !kept.assumptions.is_empty())
        });
        Ok(format!("`{name}` has no assumptions now.{discarded}"))
    }

    /// Patches a guard of the installed code, so that it fails when it is next reached.
    pub fn fail(&mut self, name: &str, guard: &str) -> Result<String, Problem> {
        let shown = self.compilation(name, report::Which::Current)?;
        let mut guards: Vec<u32> = shown
            .info()
            .exits
            .iter()
            .filter(|exit| exit.forced_jump.is_some())
            .map(|exit| exit.value_id)
            .collect();
        guards.sort_unstable();
        guards.dedup();
        let label = |id: u32| shown.graph.label(hir::ValueId(id));
        let wanted = guard
            .trim_start_matches(|letter: char| letter.is_ascii_alphabetic() || letter == '#')
            .parse()
            .ok();
        let Some(id) = wanted.filter(|id| guards.contains(id)) else {
            let known: Vec<_> = guards
                .iter()
                .map(|&id| format!("{} ({})", label(id), shown.graph.op(hir::ValueId(id)).name()))
                .collect();
            let known = if known.is_empty() {
                "It has none".into()
            } else {
                format!("Its guards are: {}", known.join(", "))
            };
            return Err(Problem::other(format!(
                "`{guard}` is not a guard in the optimized code of `{name}`. {known}."
            )));
        };
        // A trial compile gives the same ids as the real one.
        let installing = if shown.id().is_none() { self.optimize(name)? + "\n" } else { String::new() };
        let code = self.compilation(name, report::Which::Current)?.code();
        self.rt.force_guard(code, id);
        Ok(format!("{installing}Guard {} of `{name}` will fail the next time that it runs.", label(id)))
    }

    pub fn clear_failures(&mut self, name: &str) -> Result<String, Problem> {
        if let Some(shared) = self.find_function(name)?.shared {
            shared
                .optimized()
                .into_iter()
                .chain(shared.osr_code())
                .for_each(|code| self.rt.restore_guards(code));
        }
        Ok(format!("No guard of `{name}` is made to fail now."))
    }

    /// Forgets feedback, code, history and what-ifs: of a function and all that it has called, or of everything.
    pub fn reset(&mut self, name: Option<&str>) -> Result<String, Problem> {
        let first = name.map(|name| self.find_function(name)).transpose()?;
        self.undisturbed(|engine| {
            let functions =
                first.map_or_else(|| engine.rt.shared_functions(), |target| with_callees(target.shared));
            let (state, ids) = (engine.state(), functions.iter().map(|shared| shared.id).collect::<Vec<_>>());
            if name.is_none() {
                state.journal.take();
                engine.rt.clear_stub_cache();
            }
            functions.iter().for_each(|&shared| engine.rt.reset_feedback(shared));
            engine.discard_code_if("a function inlined into it was reset", |code| {
                functions.iter().any(|&shared| includes(code, shared))
            });
            state.assumptions.borrow_mut().retain(|assumed| !ids.contains(&assumed.what_if.function.id));
            state.journal.borrow_mut().forget(&ids);
        });
        let whose = name.map_or("every function".into(), |name| format!("`{name}` and its callees"));
        Ok(format!("Cleared the feedback, optimized code and history of {whose}."))
    }

    /// Changes the pipeline, and discards the code that the old one made.
    pub(crate) fn edit_pipeline(
        &mut self,
        done: String,
        edit: impl FnOnce(&mut Pipeline) -> Result<(), String>,
    ) -> Result<String, Problem> {
        edit(&mut self.state().pipeline.borrow_mut())
            .map_err(|message| Problem::other(format!("Cannot do that: {message}.")))?;
        for shared in self.rt.shared_functions() {
            shared.tiering.update(|tiering| runtime::TieringState { is_disabled: false, ..tiering });
        }
        Ok(done + self.discard_all_code("the pipeline was changed"))
    }

    pub fn disable_pass(&mut self, pass: &str) -> Result<String, Problem> {
        self.edit_pipeline(format!("`{pass}` is disabled."), |pipeline| pipeline.set_enabled(pass, false))
    }

    pub fn enable_pass(&mut self, pass: &str) -> Result<String, Problem> {
        self.edit_pipeline(format!("`{pass}` is enabled."), |pipeline| pipeline.set_enabled(pass, true))
    }

    pub fn move_pass(&mut self, pass: &str, after: &str) -> Result<String, Problem> {
        self.edit_pipeline(format!("`{pass}` now runs after `{after}`."), |pipeline| {
            pipeline.move_after(pass, after)
        })
    }

    /// Runs a built-in pass a second time.
    pub fn insert_pass(&mut self, pass: &str, after: &str) -> Result<String, Problem> {
        self.edit_pipeline(format!("`{pass}` now also runs after `{after}`."), |pipeline| {
            pipeline.repeat(pass, after)
        })
    }

    pub fn reset_pipeline(&mut self) -> Result<String, Problem> {
        self.edit_pipeline("The pipeline is as it was at the start.".into(), |pipeline| {
            *pipeline = Pipeline::default();
            Ok(())
        })
    }
}

/// A function, the functions inside it, those that its feedback says it has called, and so on.
fn with_callees(first: Option<Gc<SharedFunction>>) -> Vec<Gc<SharedFunction>> {
    let mut found = Vec::from_iter(first);
    let mut next = 0;
    while let Some(&shared) = found.get(next) {
        next += 1;
        let causes =
            shared.history.borrow().iter().filter_map(runtime::FeedbackChange::cause).collect::<Vec<_>>();
        let words = shared.vector().into_iter().flat_map(|vector| {
            let handlers = vector
                .metadata()
                .slots()
                .filter(|slot| slot.1 != syntax::ast::SlotKind::General)
                .flat_map(move |(slot, _)| vector.cases(slot));
            vector.array().items().iter().copied().chain(handlers.map(|(_, handler)| handler.data))
        });
        for word in words.chain(causes) {
            let callee = word.as_function().map(|function| function.shared()).or(word.as_native());
            found.extend(callee.filter(|callee| callee.ast().is_some() && !found.contains(callee)));
        }
    }
    found
}
