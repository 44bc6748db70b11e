//! The methods that take a locale and options. Each gives Node's answer, or a `RangeError` that names what it
//! cannot honour: none is ever ignored.
//!
//! The default locale is `en-US` on every machine, so that a notebook shows the same text everywhere.

mod collation;
mod date;
mod number;

pub use collation::{UsualCollator, compare};
pub use date::{Wanted, format_date};
pub use number::{format_bigint, format_number};

use std::ops::RangeInclusive;

use runtime::Runtime;
use runtime::heap::Value;
use runtime::objects::{JsObject, JsResult, Thrown};

use crate::support::{element, optional, property, unsupported};

/// The locales whose ways of writing numbers and dates are known.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Locale {
    American,
    British,
    Canadian,
    Indian,
    German,
    French,
    Swedish,
    Japanese,
}

/// Each one's tag, and the language that means it when no region is given.
const LOCALES: [(Locale, &str, Option<&str>); 8] = [
    (Locale::American, "en-US", Some("en")),
    (Locale::British, "en-GB", None),
    (Locale::Canadian, "en-CA", None),
    (Locale::Indian, "en-IN", None),
    (Locale::German, "de-DE", Some("de")),
    (Locale::French, "fr-FR", Some("fr")),
    (Locale::Swedish, "sv-SE", Some("sv")),
    (Locale::Japanese, "ja-JP", Some("ja")),
];

/// The tag that a `locales` argument puts first, in lower case.
pub fn requested_tag(rt: &mut Runtime, locales: Value) -> JsResult<String> {
    let Some(mut first) = optional(locales) else { return Ok("en-us".into()) };
    if !first.is_string() {
        let list = rt.to_object(locales)?;
        if rt.length_of(list)? == 0 {
            return Ok("en-us".into());
        }
        first = element(rt, list, 0)?;
    }
    if !first.is_string() && !first.is_object() {
        return Err(rt.type_error("Language ID should be string or object."));
    }
    let tag = rt.to_string(first)?.to_string().to_ascii_lowercase();
    let is_subtag =
        |part: &str| (1..=8).contains(&part.len()) && part.bytes().all(|it| it.is_ascii_alphanumeric());
    match tag.as_str() {
        // No language has this name, so it is the custom for asking for the default.
        "default" => Ok("en-us".into()),
        _ if tag.split('-').all(is_subtag) => Ok(tag),
        _ => Err(rt.range_error("Incorrect locale information provided")),
    }
}

impl Locale {
    fn requested(rt: &mut Runtime, locales: Value) -> JsResult<Locale> {
        let tag = requested_tag(rt, locales)?;
        let found = LOCALES.iter().find(|it| it.1.eq_ignore_ascii_case(&tag) || it.2 == Some(&tag));
        found.map(|it| it.0).ok_or_else(|| {
            unsupported(rt, format!("the locale \"{tag}\". It has {}", LOCALES.map(|it| it.1).join(", ")))
        })
    }

    fn tag(self) -> &'static str {
        LOCALES[self as usize].1
    }
}

/// An `options` argument, which may have been left out.
#[derive(Clone, Copy)]
struct Options(Option<JsObject>);

impl Options {
    fn of(rt: &mut Runtime, value: Value) -> JsResult<Options> {
        optional(value).map(|value| rt.to_object(value)).transpose().map(Options)
    }

    fn get(self, rt: &mut Runtime, name: &str) -> JsResult<Option<Value>> {
        self.0.map_or(Ok(None), |options| property(rt, options, name).map(optional))
    }

    fn flag(self, rt: &mut Runtime, name: &str) -> JsResult<Option<bool>> {
        Ok(self.get(rt, name)?.map(Value::to_boolean))
    }

    fn text(self, rt: &mut Runtime, name: &str) -> JsResult<Option<String>> {
        self.get(rt, name)?.map(|value| Ok(rt.to_string(value)?.to_string())).transpose()
    }

    /// What the option's text stands for.
    fn choice<T: Copy>(self, rt: &mut Runtime, name: &str, choices: &[(&str, T)]) -> JsResult<Option<T>> {
        let Some(text) = self.text(rt, name)? else { return Ok(None) };
        let found = choices.iter().find(|choice| choice.0 == text);
        found
            .map(|choice| Some(choice.1))
            .ok_or_else(|| unsupported(rt, format!("the option {name}: \"{text}\"")))
    }

    /// Refuses any of these options that has other than the value given here.
    fn require_defaults(self, rt: &mut Runtime, defaults: &[(&str, &str)]) -> JsResult<()> {
        defaults.iter().try_for_each(|&(name, default)| self.choice(rt, name, &[(default, ())]).map(drop))
    }

    fn count(self, rt: &mut Runtime, name: &str, allowed: RangeInclusive<u8>) -> JsResult<Option<usize>> {
        let Some(value) = self.get(rt, name)? else { return Ok(None) };
        let number = rt.to_number(value)?;
        if !(f64::from(*allowed.start())..=f64::from(*allowed.end())).contains(&number) {
            return Err(out_of_range(rt, name));
        }
        Ok(Some(number as usize))
    }
}

fn out_of_range(rt: &mut Runtime, name: &str) -> Thrown {
    rt.range_error(format!("{name} value is out of range."))
}
