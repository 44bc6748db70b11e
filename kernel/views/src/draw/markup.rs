//! HTML and SVG that escape by default.
//!
//! A string can enter a document only as [`Content`] or as an attribute's value, and both are escaped.
//! Tag and attribute names are `&'static str`, so a user's text cannot become one.

use std::fmt::{Display, Write};

/// Finished markup.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Markup(String);

impl Markup {
    /// Takes `markup` as it is: only for our own assets, and the output of a library that escapes.
    pub fn trusted(markup: impl Into<String>) -> Markup {
        Markup(markup.into())
    }

    pub fn push(&mut self, content: impl Content) {
        content.write_to(&mut self.0);
    }

    pub fn with(mut self, content: impl Content) -> Markup {
        self.push(content);
        self
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn into_string(self) -> String {
        self.0
    }
}

impl<C: Content> FromIterator<C> for Markup {
    fn from_iter<I: IntoIterator<Item = C>>(contents: I) -> Markup {
        contents.into_iter().fold(Markup::default(), Markup::with)
    }
}

/// An element under construction.
#[derive(Clone, Debug)]
pub struct Element {
    tag: &'static str,
    classes: String,
    attributes: String,
    body: String,
}

/// Starts an element from a selector: `el("td.number.soft")`.
pub fn el(selector: &'static str) -> Element {
    let (tag, classes) = selector.split_once('.').unwrap_or((selector, ""));
    Element { tag, classes: classes.replace('.', " "), attributes: String::new(), body: String::new() }
}

impl Element {
    pub fn class(mut self, class: &str) -> Element {
        if !self.classes.is_empty() && !class.is_empty() {
            self.classes.push(' ');
        }
        escape(class, &mut self.classes);
        self
    }

    pub fn class_if(self, condition: bool, class: &str) -> Element {
        if condition { self.class(class) } else { self }
    }

    pub fn attr(mut self, name: &'static str, value: impl Display) -> Element {
        let _ = write!(self.attributes, " {name}=\"");
        escape(&value.to_string(), &mut self.attributes);
        self.attributes.push('"');
        self
    }

    /// Sets an attribute that is either there or not, such as `open`.
    pub fn flag(self, name: &'static str, present: bool) -> Element {
        if present { self.attr(name, "") } else { self }
    }

    fn attr_unless_empty(self, name: &'static str, value: &str) -> Element {
        if value.is_empty() { self } else { self.attr(name, value) }
    }

    /// Says what the element stands for, as words. Elements that share a word light up together.
    pub fn keys(self, keys: &str) -> Element {
        self.attr_unless_empty("data-k", keys.trim())
    }

    /// Gives the element the glossary's sentence for `term` as a tooltip.
    pub fn term(self, term: &str) -> Element {
        self.attr_unless_empty("data-t", term)
    }

    /// Gives the element a tooltip of its own.
    pub fn tip(self, tip: &str) -> Element {
        self.attr_unless_empty("data-tip", tip)
    }

    /// Shows the element only at these steps of the stepper around it, which starts at step 0.
    pub fn at_steps(self, steps: &[usize]) -> Element {
        let words: Vec<String> = steps.iter().map(usize::to_string).collect();
        self.attr("data-at", words.join(" ")).class_if(!steps.contains(&0), "off")
    }

    pub fn push(&mut self, content: impl Content) {
        content.write_to(&mut self.body);
    }

    pub fn with(mut self, content: impl Content) -> Element {
        self.push(content);
        self
    }

    pub fn each<C: Content>(self, contents: impl IntoIterator<Item = C>) -> Element {
        contents.into_iter().fold(self, Element::with)
    }

    pub fn finish(self) -> Markup {
        Markup::default().with(self)
    }
}

/// Whatever can stand inside an element.
pub trait Content {
    fn write_to(self, out: &mut String);
}

impl Content for Element {
    fn write_to(self, out: &mut String) {
        out.push('<');
        out.push_str(self.tag);
        if !self.classes.is_empty() {
            let _ = write!(out, " class=\"{}\"", self.classes);
        }
        out.push_str(&self.attributes);
        match self.tag {
            "img" | "input" | "meta" | "rect" | "path" | "circle" => out.push_str("/>"),
            tag => drop(write!(out, ">{}</{tag}>", self.body)),
        }
    }
}

impl Content for &Markup {
    fn write_to(self, out: &mut String) {
        out.push_str(&self.0);
    }
}

impl Content for Markup {
    fn write_to(self, out: &mut String) {
        out.push_str(&self.0);
    }
}

impl Content for &str {
    fn write_to(self, out: &mut String) {
        escape(self, out);
    }
}

impl Content for &String {
    fn write_to(self, out: &mut String) {
        escape(self, out);
    }
}

impl Content for String {
    fn write_to(self, out: &mut String) {
        escape(&self, out);
    }
}

impl<C: Content> Content for Option<C> {
    fn write_to(self, out: &mut String) {
        if let Some(content) = self {
            content.write_to(out);
        }
    }
}

fn escape(text: &str, out: &mut String) {
    for character in text.chars() {
        match character {
            '&' => out.push_str("&amp;"),
            '<' => out.push_str("&lt;"),
            '>' => out.push_str("&gt;"),
            '"' => out.push_str("&quot;"),
            '\r' => {}
            other => out.push(legal(other)),
        }
    }
}

/// XML forbids most control characters, even escaped, and one would blank a whole picture.
pub fn legal(character: char) -> char {
    match character {
        '\n' | '\t' => character,
        '\0'..' ' | '\u{fffe}' | '\u{ffff}' => char::REPLACEMENT_CHARACTER,
        other => other,
    }
}

/// A sentence in which `backticks` mark code.
pub fn prose(sentence: &str) -> Markup {
    let mut markup = Markup::default();
    for (index, part) in sentence.split('`').enumerate() {
        if index % 2 == 1 { markup.push(el("code").with(part)) } else { markup.push(part) }
    }
    markup
}

/// An entry of a `dl`.
pub fn definition(term: &str, sentence: &str) -> Markup {
    el("dt").with(term).finish().with(el("dd").with(prose(sentence)))
}

/// A table with a row of headings.
pub fn table(headings: &[&str], rows: impl IntoIterator<Item = Element>) -> Element {
    let headings = el("tr").each(headings.iter().map(|&heading| el("th").with(heading)));
    el("table").with(el("thead").with(headings)).with(el("tbody").each(rows))
}

/// A bar that is `part` of `whole` full.
pub fn meter(part: u64, whole: u64) -> Element {
    let percent = (100 * part).div_ceil(whole.max(1)).min(100);
    el("span.meter").with(el("span").attr("style", format_args!("width:{percent}%")))
}

/// Detail on demand.
pub fn details(summary: impl Content, content: impl Content) -> Element {
    el("details").with(el("summary").with(summary)).with(content)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_and_attributes_are_escaped() {
        let markup = el("p.a").class("\"b").tip("\"><x>").with("</p>&\0").finish();
        assert_eq!(
            markup.as_str(),
            "<p class=\"a &quot;b\" data-tip=\"&quot;&gt;&lt;x&gt;\">&lt;/p&gt;&amp;\u{fffd}</p>"
        );
    }
}
