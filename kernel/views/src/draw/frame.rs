//! What a view is made of: a heading, a text form, a body and a glossary; and the parts that bodies share.

use report::{Code, CodeStatus, Decision, Glossary, Tier};

use super::assets::{Script, Style};
use super::markup::{Content, Element, Markup, el, prose};
use super::picture::Picture;
use super::plain::{self, name_of};

/// How much a view may show.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Room {
    /// An output that is saved with the notebook, and so must stay small.
    Notebook,
    /// The same, for a stepper that has turned out too large for that.
    Cramped,
    /// A page that it shares with every other stage of every optimization.
    Export,
    /// A page or picture of its own.
    File,
}

impl Room {
    /// How many items to show, if a notebook has room for `limit`.
    pub fn for_items(self, limit: usize) -> usize {
        match self {
            Room::Notebook => limit,
            Room::Cramped => limit / 3,
            Room::Export => 2 * limit,
            Room::File => 40 * limit,
        }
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
    /// A heading with no facts yet. A long subject is cut.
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

    /// Adds a fact after the others.
    pub fn fact(mut self, fact: impl Into<String>) -> Heading {
        self.facts.push(fact.into());
        self
    }

    /// Adds a count, unless it is zero.
    pub fn count(self, number: usize, noun: &str) -> Heading {
        if number == 0 { self } else { self.fact(plain::count(number, noun)) }
    }

    /// Sets the sentence under the view.
    pub fn footer(mut self, footer: impl Into<String>) -> Heading {
        self.footer = footer.into();
        self
    }

    /// The view, its subject and its facts, on one line.
    pub fn title(&self) -> String {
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
    /// What stands above and below the view, in every format.
    fn heading(&self) -> Heading;

    /// The text form, without the heading.
    fn text(&self) -> String;

    /// The HTML form and the picture, cut to fit `room`.
    fn body(&self, room: Room) -> Body;

    /// What `--steps` recorded. The heading counts them and the text form lists them; the body has a
    /// [stepper](super::stepper) if there are any.
    fn steps(&self) -> &[Decision] {
        &[]
    }

    /// Help for the terms that the body uses.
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
    /// What a trusted notebook shows.
    pub markup: Markup,
    /// The picture for an SVG file, and for an untrusted notebook.
    pub picture: Option<Picture>,
}

impl Body {
    /// A body with no picture: an untrusted notebook shows its text form.
    pub fn new(content: impl Content) -> Body {
        Body { markup: Markup::default().with(content), picture: None }
    }

    /// Gives it a picture.
    pub fn picture(mut self, picture: Picture) -> Body {
        self.picture = Some(picture);
        self
    }
}

/// A pane that scrolls, if its content is larger than the room that the view has.
pub fn viewport(content: impl Content) -> Element {
    el("div.viewport").needs(Style::Panes).with(content)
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

/// A sentence that stands out, in which `backticks` mark code.
pub fn note(sentence: &str) -> Element {
    el("p.note").with(prose(sentence))
}

/// Says that only `shown` of `total` things are on show, if so.
pub fn omission(shown: usize, total: usize, noun: &str) -> Option<Element> {
    let sentence = || format!("{} not shown. {}", plain::count(total - shown, noun), plain::SEE_MORE);
    (shown < total).then(|| note(&sentence()))
}

/// Buttons that choose a step of the `div.steps` around them.
pub fn step_buttons(labels: impl IntoIterator<Item = Element>) -> Element {
    let button =
        |(step, label): (usize, Element)| label.data("data-go", step).attr("aria-pressed", step == 0);
    el("div.tabs").each(labels.into_iter().enumerate().map(button))
}

/// Buttons that go from one `noun` to the next, around the count that `walk.js` keeps.
pub fn walker(noun: &str) -> Element {
    let button = |direction: i32, label: &str, name: String| {
        el("button").data("data-walk", direction).attr("aria-label", &name).attr("title", name).with(label)
    };
    el("span.walker")
        .needs(Style::Panes)
        .runs(Script::Walk)
        .with(button(-1, "‹", format!("Previous {noun}")))
        .with(el("span.place").attr("aria-live", "polite"))
        .with(button(1, "›", format!("Next {noun}")))
}
