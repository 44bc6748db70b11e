//! Stage 2: each site's feedback and history, on the source; its storage; and the typed AST.

use report::{Feedback, Glossary, RawFeedback, Site, Via, Word};

use crate::draw::frame::{Body, Heading, Room, View, above, beside, omission};
use crate::draw::line::Line;
use crate::draw::markup::{Element, el, table};
use crate::draw::plain::{clip, headed, name_of};
use crate::draw::source::Links;
use crate::draw::style::asset;
use crate::parse;

const MAX_SITES: usize = 600;
const HEADINGS: [&str; 7] = ["site", "source", "kind", "state", "seen", "stored in", "history"];

impl View for Feedback {
    fn heading(&self) -> Heading {
        let view = if self.typed.is_some() { "Stage 2 · Typed AST" } else { "Stage 2 · Feedback" };
        let heading = Heading::new(view, &name_of(&self.source.name)).count(self.sites.len(), "site");
        if self.raw.is_some() || self.typed.is_some() {
            return heading;
        }
        heading.footer("`--raw` shows the vector's words, and `--typed` what the optimizer is given.")
    }

    fn text(&self) -> String {
        let row = |site: &Site| {
            let history: Vec<&str> = site.history.iter().map(|step| step.state.as_str()).collect();
            let cells = [site.id.to_string(), clip(&site.source, 32), site.kind.clone(), site.state.clone()];
            [&cells[..], &[seen(site).text(), storage(site).text(), history.join(" → ")]].concat()
        };
        let mut text = if self.sites.is_empty() {
            NO_SITES.to_owned()
        } else {
            headed(&HEADINGS, self.sites.iter().map(row))
        };
        for (title, words) in self.raw.iter().flat_map(tables) {
            let row = |word: &Word| vec![word.place.clone(), word.value.clone(), word.meaning.clone()];
            text += &format!("\n{}", headed(&[title, "value", "meaning"], words.iter().map(row)));
        }
        if let Some(nodes) = &self.typed {
            text += &format!("\n{}", parse::tree(nodes, &mut Links::new(&[])).text());
        }
        text
    }

    fn body(&self, room: Room) -> Body {
        let mut links = Links::new(std::slice::from_ref(&self.source));
        let shown = self.sites.len().min(room.for_items(MAX_SITES));
        for site in &self.sites[..shown] {
            let key = links.key_of_range(0, site.start, site.end);
            let badge = el("span.pill").class(colour(&site.state)).keys(&key).with(site.id.to_string());
            links.mark_range(0, (site.offset, site.offset), "sites", badge);
        }
        let mut main = el("div.feedback");
        if let Some(raw) = &self.raw {
            let tables =
                tables(raw).map(|(title, words)| words_table(title, words, &self.sites, &mut links, room));
            main = main.with(el("div.viewport").with(el("div.row").each(tables)));
        }
        let body = if let Some(nodes) = &self.typed {
            let (markup, picture) = parse::drawn(nodes, &mut links, room);
            Body::new(beside(links.pane().class("with-sites"), main.with(markup))).picture(picture)
        } else {
            if self.sites.is_empty() {
                main = main.with(el("p").with(NO_SITES));
            } else if self.raw.is_none() {
                let rows = self.sites[..shown].iter().map(|site| site_row(site, &mut links));
                main = main.with(el("div.viewport").with(table(&HEADINGS, rows)));
            }
            let main = main.with(omission(shown, self.sites.len(), "site"));
            Body::new(above(links.pane().class("with-sites"), main).class("wider"))
        };
        body.style(asset!("feedback.css"))
    }

    fn glossary(&self) -> Option<&Glossary> {
        Some(&self.glossary)
    }

    fn dot(&self) -> Option<String> {
        Some(parse::tree(self.typed.as_ref()?, &mut Links::new(&[])).dot())
    }
}

const NO_SITES: &str = "Nothing in this function collects feedback.\n";

fn words_table(title: &str, words: &[Word], sites: &[Site], links: &mut Links, room: Room) -> Element {
    let shown = words.len().min(room.for_items(MAX_SITES));
    let rows = words[..shown].iter().map(|word| {
        let site = sites.iter().find(|site| Some(site.id) == word.site);
        word_row(word).keys(&site.map_or(String::new(), |site| links.key_of_range(0, site.start, site.end)))
    });
    el("div").with(table(&[title, "value", "meaning"], rows)).with(omission(shown, words.len(), "word"))
}

/// A word of memory as a row of a table.
pub fn word_row(word: &Word) -> Element {
    el("tr")
        .with(el("td.soft").with(&word.place))
        .with(el("td.word.wrap").with(clip(&word.value, 300)))
        .with(el("td.plain").with(clip(&word.meaning, 100)))
}

fn tables(raw: &RawFeedback) -> [(&'static str, &[Word]); 2] {
    [("vector", &raw.vector), ("metadata", &raw.metadata)]
}

fn site_row(site: &Site, links: &mut Links) -> Element {
    let state = el("span.pill").class(colour(&site.state)).term(&site.state).with(&site.state);
    let history = site.history.iter().map(|step| {
        let cause =
            if step.cause.is_empty() { String::new() } else { format!(" after meeting `{}`", step.cause) };
        let pill = el("span.pill").class(colour(&step.state)).tip(&format!("Became {}{cause}.", step.state));
        el("span.step").with(pill.with(abbreviation(&step.state)))
    });
    el("tr")
        .keys(&links.key_of_range(0, site.start, site.end))
        .with(el("td.number.bold").class(colour(&site.state)).with(site.id.to_string()))
        .with(el("td").with(clip(&site.source, 22)))
        .with(el("td.plain.soft").with(el("span").term(&site.kind).with(&site.kind)))
        .with(el("td").with(state))
        .with(el("td.wrap").with(seen(site).html()))
        .with(el("td").with(storage(site).html()))
        .with(el("td.wrap").each(history))
}

fn seen(site: &Site) -> Line {
    let seen: Vec<String> = site.seen.iter().map(|seen| clip(seen, 40)).collect();
    let assumed = site.assumed.as_ref().map_or(String::new(), |assumed| format!("(assumed: {assumed})"));
    Line::of("", seen.join(", ")).word("purple bold", assumed)
}

fn storage(site: &Site) -> Line {
    match site.via {
        Via::Vector => {
            Line::of("blue bold", "M2").word("", site.slot.map_or(String::new(), |n| format!("slot {n}")))
        }
        Via::Reloc => Line::of("orange bold", "M1")
            .word("", site.stub.as_deref().unwrap_or_default())
            .word("soft", site.pc.map_or(String::new(), |pc| format!("pc {pc}"))),
    }
}

/// Green for what the optimizer likes best, red for what leaves it nothing to speculate on.
fn colour(state: &str) -> &'static str {
    match state {
        "uninitialized" | "premonomorphic" => "soft",
        "polymorphic" | "number" => "orange",
        "megamorphic" | "any" | "generic" => "red",
        _ => "green",
    }
}

fn abbreviation(state: &str) -> &str {
    match state {
        "uninitialized" => "none",
        "premonomorphic" => "pre",
        other => other.strip_suffix("morphic").unwrap_or(other),
    }
}
