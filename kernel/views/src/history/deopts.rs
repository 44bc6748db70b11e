//! Each deopt as a sentence, its place in the source, and the machine frame beside the frames rebuilt from it.

use report::{Deopt, DeoptFrame, DeoptKind, Deopts, Glossary};

use crate::draw::assets::Style;
use crate::draw::frame::{Body, Heading, Room, View, note};
use crate::draw::line::Line;
use crate::draw::markup::{Element, details, el, prose};
use crate::draw::picture::Picture;
use crate::draw::plain::{MAX_NAME, clip, clip_middle, count, name_of};
use crate::draw::sheet::Sheet;
use crate::draw::source::Links;

const MAX_DEOPTS: usize = 25;
const MAX_SLOTS: usize = 40;

fn none_found(deopts: &Deopts) -> String {
    match &deopts.reason {
        None => "Nothing has deoptimized.".into(),
        Some(reason) => format!("No deopt has the reason \"{reason}\"."),
    }
}

impl View for Deopts {
    fn heading(&self) -> Heading {
        // Whose the dropped ones were is no longer known.
        let counts_all = self.function.is_none() && self.reason.is_none();
        let total = self.deopts.len() + if counts_all { self.dropped as usize } else { 0 };
        let heading = Heading::new("Deoptimizations", self.function.as_deref().unwrap_or_default())
            .count(total, "deopt");
        let heading =
            self.reason.iter().fold(heading, |heading, reason| heading.fact(format!("reason \"{reason}\"")));
        match self.dropped {
            0 => heading,
            dropped => heading.footer(format!(
                "The session's oldest {dropped} are no longer kept; `cutaway run --events` logs them all."
            )),
        }
    }

    fn text(&self) -> String {
        let texts: Vec<String> = self.deopts.iter().map(|deopt| text(deopt, &self.glossary)).collect();
        if texts.is_empty() { none_found(self) } else { texts.join("\n") }
    }

    fn body(&self, room: Room) -> Body {
        let hidden = self.deopts.len().saturating_sub(room.for_items(MAX_DEOPTS));
        let omitted =
            format!("{} not shown. `%deopts f` shows one function's.", count(hidden, "earlier deopt"));
        let card = |(index, deopt)| card(deopt, &self.glossary).flag("open", index + 1 == self.deopts.len());
        let list = el("div.deopts")
            .needs(Style::Deopts)
            .with(self.deopts.is_empty().then(|| el("p").with(none_found(self))))
            .with((hidden > 0).then(|| note(&omitted)))
            .each(self.deopts.iter().enumerate().skip(hidden).map(card));
        Body { markup: list.finish(), picture: picture(self, room) }
    }

    fn glossary(&self) -> Option<&Glossary> {
        Some(&self.glossary)
    }
}

fn title(deopt: &Deopt) -> String {
    format!("{}, optimization {}", name_of(&deopt.function), deopt.opt_id)
}

/// What happened, for a student.
fn sentence(deopt: &Deopt, links: &mut Links) -> String {
    let written = |text: &str, is_phrase: bool| match clip(text, 2 * MAX_NAME) {
        phrase if is_phrase => phrase,
        code => format!("`{}`", code.replace('`', "'")),
    };
    let counted_on = |text: &str| written(text, deopt.expected_is_phrase);
    let met = |text: &str| written(text, deopt.actual_is_phrase);
    let place = match links.quote(deopt.position).as_str() {
        "" => "The code".to_owned(),
        quote => format!("`{}`", quote.replace('`', "'")),
    };
    match (deopt.kind, deopt.expected.as_deref(), deopt.actual.as_deref()) {
        _ if deopt.forced => format!("{place} was made to fail its guard."),
        (DeoptKind::Soft, ..) if deopt.explanation.is_some() => {
            format!("{place} took a path that it had never taken, which had been left out.")
        }
        (DeoptKind::Soft, ..) => {
            format!("{place} had never run when the code was optimized, so it was left out.")
        }
        (DeoptKind::Lazy, _, Some(change)) => {
            format!("While {place} was running, an assumption broke: {change}.")
        }
        (DeoptKind::Lazy, ..) => {
            format!("While {place} was running, something that the code assumed changed.")
        }
        (_, Some(expected), Some(actual)) => {
            format!("{place} expected {}, got {}.", counted_on(expected), met(actual))
        }
        (_, Some(expected), None) => format!("{place} expected {}.", counted_on(expected)),
        (_, None, Some(actual)) if deopt.actual_is_phrase => format!("{place} failed its guard: {actual}."),
        (_, None, Some(actual)) => format!("{place} got {}.", met(actual)),
        (_, None, None) => format!("{place} failed its guard."),
    }
}

/// What the reason means. A guard that is made to fail takes its exit without having looked.
fn explanation<'a>(deopt: &Deopt, glossary: &'a Glossary) -> Option<&'a str> {
    const FORCED: &str =
        "Nothing was tested, and nothing need have changed: the reason is only the label of its exit.";
    match deopt.kind {
        _ if deopt.forced => Some(FORCED),
        // The reason is about a hidden step, and would read as if the whole expression had never run.
        DeoptKind::Soft if deopt.explanation.is_some() => None,
        _ => glossary.get(&deopt.reason).map(String::as_str),
    }
}

/// `eager`, or `forced eager`.
fn kind(deopt: &Deopt) -> String {
    format!("{}{}", if deopt.forced { "forced " } else { "" }, deopt.kind)
}

/// What the first sentence leaves unsaid, such as how two shapes with the same keys differ.
fn second_sentence(deopt: &Deopt) -> Option<String> {
    let mut characters = deopt.explanation.as_ref()?.chars();
    Some(format!("{}{}.", characters.next()?.to_ascii_uppercase(), characters.as_str()))
}

fn frame_title(frame: &DeoptFrame) -> String {
    /// The AST id of a function's entry, as in V8.
    const ENTRY: u32 = 3;
    if frame.resume == ENTRY {
        "resumes at its start".to_owned()
    } else {
        format!("resumes at AST id {}", frame.resume)
    }
}

/// How a level of the inline stack relates to the guard.
fn relation(depth: usize) -> &'static str {
    if depth == 0 { "at" } else { "inlined at" }
}

fn headline(deopt: &Deopt) -> Line {
    Line::of("bold", title(deopt) + ":").word("red", format!("{} deopt, {}", kind(deopt), deopt.reason))
}

/// What happened, and where. `prose` makes a line of a sentence with backticks.
fn account(deopt: &Deopt, glossary: &Glossary, prose: fn(&str) -> Line) -> Sheet {
    let mut links = Links::new(&deopt.sources);
    let mut sheet = Sheet::default();
    sheet.add_on("title", [headline(deopt)]);
    let (first, second) = (sentence(deopt, &mut links), second_sentence(deopt));
    for sentence in [Some(&*first), second.as_deref(), explanation(deopt, glossary)].into_iter().flatten() {
        sheet.add([prose(&format!("  {sentence}"))]);
    }
    for (depth, position) in links.inline_stack(deopt.position).into_iter().enumerate() {
        let place = Line::of("soft", format!("  {} {}:  ", relation(depth), links.place(position)));
        let [before, expression, after] = links.excerpt(position);
        let marked = Line::of(if depth == 0 { "red bold" } else { "bold" }, expression.text());
        sheet.add_on(links.tint(position.inlining_id), [place.then(before).then(marked).then(after)]);
    }
    sheet
}

/// A rebuilt frame's slots, each behind `indent`.
fn slots_sheet(frame: &DeoptFrame, indent: &str) -> Sheet {
    let mut sheet = Sheet::default();
    for slot in &frame.slots {
        let name = Line::of("bold", format!("{indent}{}", slot.name));
        sheet.add([
            name,
            Line::of("", clip_middle(&slot.value, 40)),
            Line::of("blue", format!("← {}", slot.from)),
        ]);
    }
    sheet
}

fn text(deopt: &Deopt, glossary: &Glossary) -> String {
    let mut sheet = account(deopt, glossary, |sentence| Line::of("", sentence));
    for frame in &deopt.frames {
        let title = format!("  rebuilt frame of {}, which {}:", name_of(&frame.function), frame_title(frame));
        sheet.add([Line::of("", title)]);
        sheet.append(slots_sheet(frame, "    "));
    }
    sheet.text()
}

/// The latest deopt in full, under a line for each earlier one.
fn picture(deopts: &Deopts, room: Room) -> Option<Picture> {
    let (latest, earlier) = deopts.deopts.split_last()?;
    let mut story = Sheet::default();
    for deopt in &earlier[earlier.len().saturating_sub(room.for_items(MAX_DEOPTS) - 1)..] {
        story.add([headline(deopt)]);
    }
    story.append(account(latest, &deopts.glossary, Line::prose));
    let mut machine = Sheet::default();
    machine.add_on("title", [Line::of("bold", "optimized frame")]);
    for slot in &latest.machine {
        machine.add([Line::of("blue", &slot.location), Line::of("", clip_middle(&slot.value, 26))]);
    }
    let mut becomes = Sheet::default();
    becomes.add([Line::of("soft bold", "⇒")]);
    let links = Links::new(&latest.sources);
    let rebuilt = latest.frames.iter().map(|frame| {
        let mut sheet = Sheet::default();
        sheet.add_on(
            links.title_tint(frame.inlining_id),
            [Line::of("bold", name_of(&frame.function)).word("soft", frame_title(frame))],
        );
        sheet.append(slots_sheet(frame, ""));
        sheet.picture(room).framed()
    });
    let frames =
        Picture::row([machine.picture(room).framed(), becomes.picture(room), Picture::column(rebuilt)]);
    Some(Picture::column([story.picture(room), frames]).described("A deopt, and the frames that it rebuilt"))
}

fn card(deopt: &Deopt, glossary: &Glossary) -> Element {
    let mut links = Links::new(&deopt.sources);
    let summary = el("span.pill.red")
        .term(deopt.kind.word())
        .with(kind(deopt))
        .finish()
        .with(el("code.red.bold").term(&deopt.reason).with(&deopt.reason))
        .with(el("span.soft").with(title(deopt)));
    let stack = links.inline_stack(deopt.position).into_iter().enumerate().map(|(depth, position)| {
        let [before, expression, after] = links.excerpt(position).map(|part| part.html());
        let marked = el("span").class(if depth == 0 { "failed" } else { "caller" }).with(expression);
        el("tr")
            .class(links.tint(position.inlining_id))
            .keys(&format!("f{} {}", position.inlining_id, links.key(Some(position))))
            .with(el("td.plain.soft").with(relation(depth)))
            .with(el("td.bold").with(links.place(position)))
            .with(el("td.wrap").with(before).with(marked).with(after))
    });
    let stack = el("table.stack").each(stack);
    let content = el("div")
        .with(el("p.sentence").with(prose(&sentence(deopt, &mut links))))
        .with(second_sentence(deopt).map(|sentence| el("p").with(prose(&sentence))))
        .with(explanation(deopt, glossary).map(|help| el("p.soft").with(prose(help))))
        .with(stack)
        .with(frames(deopt, &links));
    details(summary, content).data("data-scope", "")
}

fn frames(deopt: &Deopt, links: &Links) -> Element {
    let key = |location: &str| {
        let index = deopt.machine.iter().position(|slot| slot.location == location);
        index.map_or(String::new(), |index| format!("m{index}"))
    };
    let more =
        |total: usize| (total > MAX_SLOTS).then(|| el("p.soft").with(count(total - MAX_SLOTS, "more slot")));
    let machine = deopt.machine.iter().take(MAX_SLOTS).map(|slot| {
        let cells = [el("td.blue").with(&slot.location), el("td").with(clip_middle(&slot.value, 26))];
        el("tr").keys(&key(&slot.location)).each(cells)
    });
    let guard = if deopt.guard.is_empty() { String::new() } else { format!("{}, ", deopt.guard) };
    let caption = el("div.caption")
        .with(el("b").with("optimized frame"))
        .with(el("span.soft").with(format!("{guard}exit at pc {}", deopt.pc)));
    let before = el("div.box").with(caption).with(el("table").each(machine)).with(more(deopt.machine.len()));
    let rebuilt = deopt.frames.iter().map(|frame| {
        let slots = frame.slots.iter().take(MAX_SLOTS).map(|slot| {
            let key = key(&slot.from);
            el("tr")
                .keys(&key)
                .with(el("td.bold").with(clip(&slot.name, 16)))
                .with(el("td").with(clip_middle(&slot.value, 26)))
                .with(
                    el("td")
                        .class(if key.is_empty() { "soft" } else { "blue" })
                        .with(format!("← {}", slot.from)),
                )
        });
        let caption = el("div.caption")
            .class(links.tint(frame.inlining_id))
            .keys(&format!("f{}", frame.inlining_id))
            .with(el("b").with(name_of(&frame.function)))
            .with(el("span.soft").with(frame_title(frame)));
        el("div.box").with(caption).with(el("table").each(slots)).with(more(frame.slots.len()))
    });
    let becomes = format!("becomes {}", count(deopt.frames.len(), "baseline frame"));
    el("div.frames")
        .with(before)
        .with(el("div.becomes").with(el("b").with("⇒")).with(becomes))
        .with(el("div.row").each(rebuilt))
}
