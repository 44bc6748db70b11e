//! `report.html`: a row of tabs for the optimizations, and under it one for the stages of each.

use report::{CodeStatus, Deopts, Export, ExportedCompilation, Glossary, Graph};

use crate::draw::frame::{Body, Heading, Room, View, describe, step_buttons};
use crate::draw::markup::{Element, el};
use crate::draw::output::section;
use crate::draw::plain::name_of;

impl View for Export {
    fn heading(&self) -> Heading {
        Heading::new("Cutaway", &name_of(&self.parse.source.name))
            .footer("Click an expression to pin it: it stays selected from stage to stage.")
    }

    fn text(&self) -> String {
        let all = self
            .compilations
            .iter()
            .flat_map(|compilation| stages(self, compilation, |_, view| view.heading().around(&view.text())));
        all.collect::<Vec<_>>().join("\n\n")
    }

    fn body(&self, room: Room) -> Body {
        Body::new(all_stages(self, room, &|| false))
    }
}

/// The tabs and all that is under them; none if `is_interrupted` says so between two stages.
pub fn all_stages(export: &Export, room: Room, is_interrupted: &dyn Fn() -> bool) -> Option<Element> {
    if export.compilations.is_empty() {
        // The optimizer refuses it, so these are all the stages that it has.
        let views: [(&str, &dyn View); 2] = [("1 AST", &export.parse), ("2 Feedback", &export.feedback)];
        let tabs = views
            .map(|(name, view)| (name.to_owned(), section(view, &view.heading(), &view.body(room).markup)));
        return Some(tabbed(tabs.into()).data("data-scope", ""));
    }
    let mut pages = Vec::new();
    // The function's own latest optimization is the one most often wanted.
    let is_callers = |compilation: &&ExportedCompilation| compilation.parse.source != export.parse.source;
    let (callers, own): (Vec<_>, Vec<_>) = export.compilations.iter().rev().partition(is_callers);
    for compilation in own.into_iter().chain(callers) {
        let tabs = stages(export, compilation, |name, view| {
            (!is_interrupted())
                .then(|| (name.to_owned(), section(view, &view.heading(), &view.body(room).markup)))
        });
        let code = &compilation.emit.code;
        let title = match is_callers(&compilation) {
            true => format!("inlined in {}: {}", name_of(&code.function), describe(code)),
            false => describe(code),
        };
        pages.push((title, tabbed(tabs.into_iter().collect::<Option<_>>()?).data("data-scope", "")));
    }
    Some(tabbed(pages))
}

/// What `each` makes of every stage of one optimization, given its name.
fn stages<T>(
    export: &Export,
    compilation: &ExportedCompilation,
    mut each: impl FnMut(&str, &dyn View) -> T,
) -> Vec<T> {
    let passes = &compilation.passes;
    let graph = Graph {
        code: passes.code.clone(),
        blocks: passes.built.clone(),
        glossary: passes.glossary.clone(),
        ..Graph::default()
    };
    let code = &passes.code;
    let own = export.deopts.deopts.iter().filter(|deopt| Some(deopt.opt_id) == code.opt_id);
    let deopts = Deopts {
        function: Some(code.function.clone()),
        deopts: own.cloned().collect(),
        glossary: export.deopts.glossary.clone(),
        ..Deopts::default()
    };
    let none = NoDeopts(code);
    let feedback = Dated {
        view: &compilation.feedback,
        note: match code.opt_id {
            Some(id) => format!("This is the feedback as it was when optimization {id} was compiled."),
            None => "This is the feedback as it was at the time of the export.".to_owned(),
        },
    };
    let views: [(&str, &dyn View); 9] = [
        ("1 AST", &compilation.parse),
        ("2 Feedback", &feedback),
        ("3 Graph", &graph),
        ("Inlining", &compilation.inlining),
        ("Passes", passes),
        ("Registers", &compilation.regalloc),
        ("4 Relocations", &compilation.reloc),
        ("5 x86-64", &compilation.emit),
        ("Deopts", if deopts.deopts.is_empty() { &none } else { &deopts }),
    ];
    views.into_iter().map(|(name, view)| each(name, view)).collect()
}

fn tabbed(pages: Vec<(String, Element)>) -> Element {
    let buttons = step_buttons(pages.iter().map(|(name, _)| el("button").with(name)));
    let pages =
        pages.into_iter().enumerate().map(|(index, (_, page))| el("div").at_steps(&[index]).with(page));
    el("div.steps").with(buttons).each(pages)
}

/// A view, with a sentence that says which moment it shows.
struct Dated<'a> {
    view: &'a dyn View,
    note: String,
}

impl View for Dated<'_> {
    fn heading(&self) -> Heading {
        let mut heading = self.view.heading();
        heading.notes.insert(0, self.note.clone());
        // The footer's commands would show another moment.
        heading.footer("")
    }

    fn text(&self) -> String {
        self.view.text()
    }

    fn body(&self, room: Room) -> Body {
        self.view.body(room)
    }

    fn glossary(&self) -> Option<&Glossary> {
        self.view.glossary()
    }
}

/// Stands for the deopts of an optimization that has none to show, and says why.
struct NoDeopts<'a>(&'a report::Code);

impl View for NoDeopts<'_> {
    fn heading(&self) -> Heading {
        Heading::new("Deoptimizations", &name_of(&self.0.function)).fact(describe(self.0))
    }

    fn text(&self) -> String {
        match self.0.status {
            CodeStatus::Trial => "A trial compile never runs, so it cannot deoptimize.",
            CodeStatus::Installed => "This code has not deoptimized.",
            CodeStatus::Discarded if self.0.failed_exit.is_some() => {
                "The record of its deopt is no longer kept."
            }
            CodeStatus::Discarded => "This code was discarded without a deopt.",
        }
        .to_owned()
    }

    fn body(&self, _: Room) -> Body {
        Body::new(el("p").with(self.text()))
    }
}
