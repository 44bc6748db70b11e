//! Files to take away: the two that IRHydra reads, and one page with every stage.

mod code_trace;
mod hydrogen;

use report::{Export, ExportedCompilation, Graph, Position, Source};

use crate::draw::frame::{Body, Heading, Room, View, describe, step_buttons};
use crate::draw::markup::{Element, el};
use crate::draw::output::{page, section};
use crate::draw::plain::name_of;

/// The name and content of each file of an export.
pub fn export_files(export: &Export) -> Vec<(&'static str, String)> {
    vec![
        ("hydrogen.cfg", hydrogen::write(export)),
        ("code.asm", code_trace::write(export)),
        ("report.html", page(export)),
    ]
}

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
        let mut body = Body::default();
        let mut pages = Vec::new();
        // The latest optimization is the one most often wanted.
        for compilation in self.compilations.iter().rev() {
            let tabs = stages(self, compilation, |name, view| {
                let own = view.body(room);
                for style in own.styles {
                    if !body.styles.contains(&style) {
                        body.styles.push(style);
                    }
                }
                (name.to_owned(), section(view, &own.markup))
            });
            pages.push((describe(&compilation.emit.code), tabbed(tabs).attr("data-scope", "")));
        }
        body.markup = tabbed(pages).finish();
        body
    }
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
    let mut deopts = export.deopts.clone();
    deopts.deopts.retain(|deopt| Some(deopt.opt_id) == passes.code.opt_id);
    let views: [(&str, &dyn View); 9] = [
        ("1 AST", &export.parse),
        ("2 Feedback", &export.feedback),
        ("3 Graph", &graph),
        ("Inlining", &compilation.inlining),
        ("Passes", passes),
        ("Registers", &compilation.regalloc),
        ("4 Relocations", &compilation.reloc),
        ("5 x86-64", &compilation.emit),
        ("Deopts", &deopts),
    ];
    views.into_iter().map(|(name, view)| each(name, view)).collect()
}

fn tabbed(pages: Vec<(String, Element)>) -> Element {
    let buttons = step_buttons(pages.iter().map(|(name, _)| el("button").with(name)));
    let pages =
        pages.into_iter().enumerate().map(|(index, (_, page))| el("div").at_steps(&[index]).with(page));
    el("div.steps").with(buttons).each(pages)
}

/// The id that joins the two files. A trial compile has none, and is alone in its export.
fn opt_id(compilation: &ExportedCompilation) -> u32 {
    compilation.emit.code.opt_id.unwrap_or(0)
}

/// A function's name in the only characters that IRHydra's patterns accept.
fn plain_name(name: &str) -> String {
    let plain =
        |character: char| if character.is_ascii_alphanumeric() || character == '.' { character } else { '_' };
    if name.is_empty() { "anonymous".to_owned() } else { name.chars().map(plain).collect() }
}

/// Where V8 takes a function's source to start: at the parenthesis before its parameters.
fn start_of_parameters(source: &Source) -> usize {
    source.text.find(['(', '{', '=']).filter(|&at| source.text[at..].starts_with('(')).unwrap_or(0)
}

/// A position's offset as V8 counts it: in UTF-16 units, from the start of the parameters.
fn v8_offset(sources: &[Source], position: Position) -> usize {
    let before = |source: &Source| {
        let text = source.text.get(start_of_parameters(source)..position.offset as usize);
        text.map_or(0, |text| text.encode_utf16().count())
    };
    sources.get(position.inlining_id as usize).map_or(0, before)
}
