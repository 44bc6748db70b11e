//! The stepper of every `--steps` view: buttons, a slider and a sentence, above a drawing that follows them.
//!
//! The drawing is made once, for all steps. Each element that comes or goes says [when it shows](Element::during),
//! or [when it has some look](Element::looks), and each step says which elements it is [about](Stepper::light).
//! `stepper.js` does the rest, so a step costs its sentence and what it changed, and never a picture.
//!
//! ```text
//! step        0    1    2    3
//! x = t1      ●────●              el.during(0..2)
//! x = t4                ●────●    el.during(2..END), and stepper.light(2, "v4")
//! ```

use std::ops::Range;

use report::Decision;

use super::assets::{Script, Style};
use super::frame::Room;
use super::markup::{Content, Element, el, prose};
use super::plain::{SEE_MORE, count, thousands};
use super::source::Links;

/// The end of a range of steps that goes on to the last.
pub const END: usize = usize::MAX;
/// A footer for a view that has steps.
pub const HOW_TO_STEP: &str =
    "Step with ← and →. Double-click any part to go to the next step that is about it.";
/// The most steps in a notebook's output.
const MAX_STEPS: usize = 2_000;
/// More chapters than this have no buttons, and are reached by Page Up and Page Down.
const MAX_CHAPTERS: usize = 8;

/// A view's steps, and what each is about.
pub struct Stepper<'a> {
    steps: &'a [Decision],
    /// The steps that there is room for, in order, each with the keys that it lights.
    shown: Vec<(usize, String)>,
}

impl<'a> Stepper<'a> {
    /// If there are too many `steps`, each chapter keeps its first ones and its last.
    pub fn new(steps: &'a [Decision], room: Room) -> Stepper<'a> {
        let chapters: Vec<&[Decision]> = steps.chunk_by(|_, next| next.chapter.is_empty()).collect();
        let limit = room.for_items(MAX_STEPS);
        let chapters = if chapters.len() > MAX_CHAPTERS { vec![steps] } else { chapters };
        // What a short chapter leaves of its share goes to the longer ones.
        let mut lengths: Vec<usize> = chapters.iter().map(|chapter| chapter.len()).collect();
        lengths.sort_unstable();
        let (mut left, mut share) = (limit, limit);
        for (index, length) in lengths.iter().enumerate() {
            share = left / (lengths.len() - index);
            left -= share.min(*length);
        }
        let (mut shown, mut start) = (Vec::new(), 0);
        for chapter in chapters {
            let end = start + chapter.len();
            let kept = (start..end).filter(|step| step + 1 < start + share || step + 1 == end);
            shown.extend(kept.map(|step| (step, String::new())));
            start = end;
        }
        Stepper { steps, shown }
    }

    /// Has each step light the source at its position. Call it before the source pane is drawn.
    pub fn linked(mut self, links: &mut Links) -> Stepper<'a> {
        for (step, keys) in &mut self.shown {
            *keys = format!("{keys} {}", links.key(self.steps[*step].position));
        }
        self
    }

    /// Has `step` mark the elements that have one of these [keys](Element::keys), and scroll to them.
    /// Where they do not all fit their pane, the earlier ones win.
    pub fn light(&mut self, step: usize, keys: &str) {
        if let Ok(index) = self.shown.binary_search_by_key(&step, |(step, _)| *step) {
            self.shown[index].1.extend([" ", keys]);
        }
    }

    /// Has `step` scroll to the elements that have `key`, without marking them.
    pub fn look_at(&mut self, step: usize, key: &str) {
        self.light(step, &format!("~{key}"));
    }

    /// Whether any of these steps is shown. What shows only during the others need not be drawn.
    pub fn reaches(&self, steps: &Range<usize>) -> bool {
        let first = self.shown.partition_point(|(step, _)| *step < steps.start);
        self.shown.get(first).is_some_and(|(step, _)| *step < steps.end)
    }

    /// The controls and the sentences, above `drawing`.
    pub fn around(self, drawing: impl Content) -> Element {
        let button = |by: &str, label: &str, name: &str| {
            el("button").data("data-move", by).attr("aria-label", name).attr("title", name).with(label)
        };
        let last = self.shown.len().saturating_sub(1);
        let slider =
            el("input").attr("type", "range").attr("max", last).attr("value", 0).attr("aria-label", "Step");
        let titles = self.shown.iter().map(|(step, _)| &self.steps[*step].chapter).enumerate();
        let chapters: Vec<Element> = titles
            .filter(|(_, title)| !title.is_empty())
            .map(|(index, title)| el("button").data("data-chapter", index).with(title))
            .collect();
        let has_buttons = (2..=MAX_CHAPTERS).contains(&chapters.len());
        let controls = el("div.controls")
            .with(button("first", "⇤", "First step (Home)"))
            .with(button("back", "← Back", "Step back (←)"))
            .with(button("forward", "Next →", "Step forward (→)"))
            .with(button("last", "⇥", "Last step (End)"))
            .with(slider)
            .with(el("span.counter"))
            .with(el("span.chapters").class_if(!has_buttons, "off").each(chapters));
        let mut sentences = el("div.sentences").attr("aria-live", "polite");
        let mut expected = 0;
        for (step, keys) in &self.shown {
            let gap = (*step > expected)
                .then(|| el("b.orange").with(format!("[{} not shown.] ", count(step - expected, "step"))));
            let sentence = el("p.off").data("data-step", step).data("data-now", keys.trim());
            sentences.push(sentence.with(gap).with(prose(&self.steps[*step].text)));
            expected = step + 1;
        }
        let cut = (self.shown.len() < self.steps.len()).then(|| {
            let (shown, total) = (thousands(self.shown.len() as u64), count(self.steps.len(), "step"));
            el("p.note").with(prose(&format!("The stepper has {shown} of {total}. {SEE_MORE}")))
        });
        el("div.decisions")
            .needs(Style::Panes)
            .needs(Style::Stepper)
            .runs(Script::Stepper)
            .with(controls)
            .with(sentences)
            .with(el("div.working").with(drawing))
            .with(cut)
    }
}

impl Element {
    /// Shows the element only during these steps of the [`Stepper`] around it.
    pub fn during(self, steps: Range<usize>) -> Element {
        if steps == (0..END) {
            return self;
        }
        self.data("data-during", words(&steps)).class_if(!steps.contains(&0), "off")
    }

    /// The same for an element that comes back: it shows during any of these ranges, which are in order.
    pub fn during_any(self, ranges: impl IntoIterator<Item = Range<usize>>) -> Element {
        let ranges: Vec<String> = ranges.into_iter().map(|steps| words(&steps)).collect();
        self.data("data-during", ranges.join(","))
    }

    /// Gives the element each of these classes during its steps. A class may be listed more than once.
    pub fn looks(self, looks: impl IntoIterator<Item = (&'static str, Range<usize>)>) -> Element {
        let looks = looks.into_iter().filter(|(_, steps)| !steps.is_empty());
        let looks: Vec<String> = looks.map(|(class, steps)| format!("{class} {}", words(&steps))).collect();
        if looks.is_empty() { self } else { self.data("data-looks", looks.join(",")) }
    }
}

fn words(steps: &Range<usize>) -> String {
    if steps.end == END { steps.start.to_string() } else { format!("{} {}", steps.start, steps.end) }
}

/// The steps as a numbered list, under the titles of their chapters.
pub fn text(steps: &[Decision]) -> String {
    let width = steps.len().to_string().len() + 1;
    let mut text = String::new();
    for (number, step) in (1..).zip(steps) {
        if !step.chapter.is_empty() {
            text += &format!("{}{}\n", if number == 1 { "" } else { "\n" }, step.chapter);
        }
        text += &format!("{number:>width$}. {}\n", step.text);
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn long_chapters_share_the_room_and_keep_their_last_steps() {
        let mut steps = vec![Decision::default(); 10_100];
        for start in [0, 5_000, 5_100] {
            steps[start].chapter = "Chapter".into();
        }
        let stepper = Stepper::new(&steps, Room::Notebook);
        assert_eq!(stepper.shown.len(), MAX_STEPS);
        assert!([0, 948, 4_999, 5_000, 5_099, 10_099].iter().all(|&step| stepper.reaches(&(step..step + 1))));
        assert!(!stepper.reaches(&(949..4_999)));
        assert!(stepper.around("").finish().into_string().contains("[4,050 steps not shown.]"));
    }
}
