//! What all views share: a heading, notes, a footer, a glossary, and a form for untrusted notebooks.
//!
//! JupyterLab strips style sheets, scripts and inline SVG from a notebook that it does not trust. So each
//! output has a *live* part, hidden until its own style sheet shows it, and a *still* part that the same
//! style sheet hides: the picture as an image, and the text form.

use report::{Code, CodeStatus, Glossary, Tier};

use super::markup::{Content, Element, Markup, details, el, prose};
use super::picture::Picture;
use super::plain::{self, name_of};
use super::style::{asset, shrink_css, shrink_script};

/// The most HTML in a notebook's output. With the text form beside it, that stays under 2 MB.
const MAX_HTML: usize = 1_700_000;

/// How much a view may show.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Room {
    Notebook,
    File,
}

impl Room {
    /// How many items to show, if a notebook has room for `limit`.
    pub fn for_items(self, limit: usize) -> usize {
        if self == Room::Notebook { limit } else { limit * 40 }
    }
}

/// What a view says besides its body, in every format. `backticks` mark code.
#[derive(Clone, Default)]
pub struct Heading {
    /// Which view this is: `Stage 3 · SSA graph`.
    pub view: &'static str,
    /// What it is about.
    pub subject: String,
    /// Short facts, after the subject.
    pub facts: Vec<String>,
    /// Sentences to read first.
    pub notes: Vec<String>,
    /// Where to go next.
    pub footer: String,
}

impl Heading {
    pub fn new(view: &'static str, subject: &str) -> Heading {
        Heading { view, subject: plain::clip(subject, 70), ..Heading::default() }
    }

    /// A heading that says which code is on show, and whether it runs.
    pub fn of_code(view: &'static str, code: &Code) -> Heading {
        let mut heading = Heading::new(view, &name_of(&code.function)).fact(describe(code));
        if code.status == CodeStatus::Trial && code.tier == Tier::Optimized {
            heading.notes.push(format!(
                "No optimized code is installed, so this is a trial compile from the current feedback. \
                 `%optimize {}` installs it.",
                heading.subject
            ));
        }
        heading.notes.extend(code.notes.iter().cloned());
        heading
    }

    pub fn fact(mut self, fact: impl Into<String>) -> Heading {
        self.facts.push(fact.into());
        self
    }

    /// Adds a count, unless it is zero.
    pub fn count(self, number: usize, noun: &str) -> Heading {
        if number == 0 { self } else { self.fact(plain::count(number, noun)) }
    }

    pub fn footer(mut self, footer: impl Into<String>) -> Heading {
        self.footer = footer.into();
        self
    }

    fn title(&self) -> String {
        let subject = if self.subject.is_empty() { String::new() } else { format!(": {}", self.subject) };
        let facts =
            if self.facts.is_empty() { String::new() } else { format!(" ({})", self.facts.join(", ")) };
        format!("{}{subject}{facts}", self.view)
    }

    /// The text form: this heading around `body`.
    pub fn around(&self, body: &str) -> String {
        let head = [vec![self.title()], self.notes.clone()].concat().join("\n");
        let parts = [head.as_str(), body.trim_end(), &self.footer];
        parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n\n")
    }
}

/// Which code this is, in a few words.
pub fn describe(code: &Code) -> String {
    let osr = if code.osr { " (OSR)" } else { "" };
    match (code.tier, code.opt_id) {
        (Tier::Baseline, _) => "baseline code".to_owned(),
        (Tier::Optimized, None) => "trial compile".to_owned(),
        (Tier::Optimized, Some(id)) => format!("optimization {id}{osr}, {}", code.status),
    }
}

/// A report that can be drawn.
pub trait View {
    fn heading(&self) -> Heading;

    /// The text form, without the heading.
    fn text(&self) -> String;

    fn body(&self, room: Room) -> Body;

    fn glossary(&self) -> Option<&Glossary> {
        None
    }

    /// The view as a graph in Graphviz's language.
    fn dot(&self) -> Option<String> {
        None
    }
}

/// The HTML form of a view, without its heading.
#[derive(Default)]
pub struct Body {
    pub markup: Markup,
    /// The picture for an SVG file, and for an untrusted notebook.
    pub picture: Option<Picture>,
    /// The style sheets and scripts that it needs, besides the common ones.
    pub styles: Vec<&'static str>,
    pub scripts: Vec<&'static str>,
}

impl Body {
    pub fn new(content: impl Content) -> Body {
        Body { markup: Markup::default().with(content), ..Body::default() }
    }

    pub fn picture(mut self, picture: Picture) -> Body {
        self.picture = Some(picture);
        self
    }

    pub fn style(mut self, style: &'static str) -> Body {
        self.styles.push(style);
        self
    }
}

/// A source pane beside a picture.
pub fn beside(sources: Element, main: impl Content) -> Element {
    el("div.panes").with(sources).with(el("div.main").with(main))
}

/// A source pane with a wide table: above it, unless the screen has room for both.
pub fn above(sources: Element, main: impl Content) -> Element {
    beside(sources, main).class("wide")
}

/// A key to colours and marks: each entry's class, sample and meaning.
pub fn legend<'a>(entries: impl IntoIterator<Item = (&'a str, &'a str, &'a str)>) -> Element {
    el("div.legend").each(entries.into_iter().map(|(class, sample, meaning)| {
        el("span").with(el("code").class(class).with(sample)).with(" ").with(meaning)
    }))
}

/// Says that only `shown` of `total` things are on show, if so.
pub fn omission(shown: usize, total: usize, noun: &str) -> Option<Element> {
    let sentence = || format!("{} not shown. {}", plain::count(total - shown, noun), plain::SEE_MORE);
    (shown < total).then(|| el("p.note").with(prose(&sentence())))
}

/// Buttons that choose a step of the `div.steps` around them.
pub fn step_buttons(labels: impl IntoIterator<Item = Element>) -> Element {
    let button =
        |(step, label): (usize, Element)| label.attr("data-go", step).attr("aria-pressed", step == 0);
    el("div.tabs").each(labels.into_iter().enumerate().map(button))
}

/// A view's heading, body, footer and glossary.
pub fn section(view: &dyn View, body: &Markup) -> Element {
    let heading = view.heading();
    let scrolls = body.as_str().contains("class=\"viewport");
    let header = el("div.header")
        .with(el("span.view").with(heading.view))
        .with(el("b.subject").with(&heading.subject))
        .each(heading.facts.iter().map(|fact| el("span.fact").with(prose(fact))))
        .with(scrolls.then(|| el("button.expand").attr("aria-pressed", false).with("Expand")));
    let terms = view.glossary().filter(|glossary| !glossary.is_empty()).map(|glossary| {
        let entry =
            |(term, help): (&String, &String)| el("dt").with(term).finish().with(el("dd").with(prose(help)));
        details("Terms", el("dl.glossary").each(glossary.iter().map(entry)))
    });
    el("div.section")
        .with(header)
        .each(heading.notes.iter().map(|note| el("p.note").with(prose(note))))
        .with(body)
        .with(el("div.footer").with(el("span").with(prose(&heading.footer))).with(terms))
}

/// The root of an output: `live` with its style sheets and scripts, and `still` in case they are stripped.
pub fn root(live: impl Content, still: impl Content, styles: &[&str], scripts: &[&str]) -> Markup {
    let live = Markup::default().with(live);
    let has = |text: &str| live.as_str().contains(text);
    let mut css = [asset!("palette.css"), asset!("frame.css")].concat();
    if has("class=\"sources") {
        css += asset!("source.css");
    }
    if has("<svg") {
        css += &format!(
            ".cw.cw .picture{{{}{}}}",
            asset!("picture.css"),
            super::chart::theme_css(live.as_str())
        );
    }
    let css = shrink_css(&(css + &styles.concat()));
    let interactive = has(" data-") || has("<button");
    let script = interactive.then(|| shrink_script(&[asset!("select.js"), &scripts.concat()].concat()));
    let mut shown = el("div.live").attr("style", "display:none");
    if interactive {
        let keys = "Arrow keys move the selection, Enter pins it, Escape clears it";
        shown = shown.attr("tabindex", 0).attr("role", "group").attr("aria-label", keys);
    }
    el("div.cw.tex2jax_ignore.mathjax_ignore")
        .flag("data-trusted", true)
        .with(el("style").with(Markup::trusted(css)))
        .with(shown.with(live))
        .with(el("div.still").with(still))
        .with(script.map(|script| el("script").with(Markup::trusted(script))))
        .finish()
}

/// The text form, as much of it as a notebook should hold.
pub fn brief_text(view: &dyn View) -> String {
    view.heading().around(&plain::bounded(&view.text(), 600, 60_000))
}

/// A view as a notebook's output.
pub fn fragment(view: &dyn View) -> Markup {
    let body = view.body(Room::Notebook);
    let text = el("pre").with(brief_text(view));
    let live = section(view, &body.markup).finish();
    let fits = |markup: &Markup| markup.as_str().len() <= MAX_HTML;
    let with_picture = body.picture.map(|picture| {
        let still = el("p").with(el("b").with(view.heading().title())).finish();
        still.with(picture.image()).with(details("As text", text.clone()))
    });
    let stills = with_picture.into_iter().chain([text.clone().finish()]);
    let mut outputs = stills.map(|still| root(&live, still, &body.styles, &body.scripts));
    outputs.find(fits).unwrap_or_else(|| text.finish())
}

/// A view as a page of its own.
pub fn page(view: &dyn View) -> String {
    let Body { markup, styles, scripts, .. } = view.body(Room::File);
    let head = el("head")
        .with(el("meta").attr("charset", "utf-8"))
        .with(el("meta").attr("name", "viewport").attr("content", "width=device-width"))
        .with(el("title").with(view.heading().title()))
        .with(el("style").with(Markup::trusted(shrink_css(asset!("page.css")))));
    let body = el("body.cw-page").with(root(section(view, &markup), "", &styles, &scripts));
    format!("<!DOCTYPE html>\n{}\n", el("html").attr("lang", "en").with(head).with(body).finish().as_str())
}
