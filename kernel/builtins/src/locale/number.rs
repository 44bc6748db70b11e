//! `Number.prototype.toLocaleString`.
//!
//! Unlike `toFixed`, it rounds the digits that the number usually prints with, so 1.005 goes up to 1.01.

use std::ops::RangeInclusive;

use runtime::Runtime;
use runtime::heap::Value;
use runtime::objects::{JsBigInt, JsResult};

use super::{Locale, Options, out_of_range, unsupported};

#[derive(Clone, Copy, PartialEq)]
enum Style {
    Decimal,
    Percent,
    Currency,
}

#[derive(Clone, Copy, PartialEq)]
enum Sign {
    Auto,
    Never,
    Always,
    ExceptZero,
    Negative,
}

/// How many digits to show, at least and at most.
enum Precision {
    Fraction(RangeInclusive<usize>),
    Significant(RangeInclusive<usize>),
    /// A whole number, or two significant digits if that is more.
    Compact,
}

const CURRENCIES: [(&str, usize); 5] = [("USD", 2), ("EUR", 2), ("GBP", 2), ("JPY", 0), ("INR", 2)];

struct Symbols {
    group: &'static str,
    point: &'static str,
    minus: &'static str,
    /// In the order of `CURRENCIES`.
    currencies: [&'static str; 5],
    /// Whether a unit follows its number after a space.
    spaces_units: bool,
}

impl Symbols {
    fn of(locale: Locale) -> Symbols {
        let currencies = match locale {
            Locale::American | Locale::German => ["$", "€", "£", "¥", "₹"],
            Locale::British | Locale::Canadian => ["US$", "€", "£", "JP¥", "₹"],
            Locale::Indian => ["$", "€", "£", "JP¥", "₹"],
            Locale::French => ["$US", "€", "£GB", "JPY", "₹"],
            Locale::Swedish => ["US$", "€", "GBP", "JPY", "INR"],
            Locale::Japanese => ["$", "€", "£", "￥", "₹"],
        };
        let (group, point, minus, spaces_units) = match locale {
            Locale::German => (".", ",", "-", true),
            Locale::French => ("\u{202f}", ",", "-", true),
            Locale::Swedish => ("\u{a0}", ",", "−", true),
            _ => (",", ".", "-", false),
        };
        Symbols { group, point, minus, currencies, spaces_units }
    }
}

/// A magnitude in decimal: `0.digits` times ten to the power `point`. Neither end of the digits is a zero.
struct Decimal {
    digits: Vec<u8>,
    point: i32,
}

impl Decimal {
    /// `text` has no sign.
    fn of(text: &str) -> Decimal {
        let (mantissa, exponent) = text.split_once('e').unwrap_or((text, "0"));
        let all = mantissa.replace('.', "");
        let leading_zeros = all.len() - all.trim_start_matches('0').len();
        let whole = mantissa.find('.').unwrap_or(mantissa.len());
        let point = whole as i32 - leading_zeros as i32 + exponent.parse().unwrap_or(0);
        Decimal { digits: all.trim_matches('0').into(), point }
    }

    /// A half goes up.
    fn keep(&mut self, count: i32) {
        let goes_up = self.digit(count) >= '5';
        self.digits.truncate(count.max(0) as usize);
        while self.digits.pop_if(|digit| *digit == if goes_up { b'9' } else { b'0' }).is_some() {}
        match self.digits.last_mut() {
            Some(last) => *last += u8::from(goes_up),
            None if goes_up => (self.digits, self.point) = (vec![b'1'], self.point + 1),
            None => {}
        }
    }

    /// Rounds, and gives the number of fraction digits to show.
    fn round(&mut self, precision: &Precision) -> i32 {
        self.keep(match precision {
            Precision::Fraction(count) => self.point + *count.end() as i32,
            Precision::Significant(count) => *count.end() as i32,
            Precision::Compact => self.point.max(2),
        });
        if self.digits.is_empty() {
            self.point = 1;
        }
        let least = match precision {
            Precision::Fraction(count) => *count.start() as i32,
            Precision::Significant(count) => *count.start() as i32 - self.point,
            Precision::Compact => 0,
        };
        least.max(self.digits.len() as i32 - self.point).max(0)
    }

    fn digit(&self, index: i32) -> char {
        usize::try_from(index)
            .ok()
            .and_then(|index| self.digits.get(index))
            .map_or('0', |&digit| digit.into())
    }
}

struct Format {
    locale: Locale,
    style: Style,
    /// An index into `CURRENCIES`.
    currency: usize,
    precision: Precision,
    least_whole_digits: i32,
    /// The whole part is grouped if it has at least this many digits.
    grouped_from: i32,
    is_compact: bool,
    sign: Sign,
}

/// The limits that a pair of options sets, if either is given.
fn digit_range(
    rt: &mut Runtime,
    options: Options,
    kind: &str,
    allowed: RangeInclusive<u8>,
    default: RangeInclusive<usize>,
) -> JsResult<Option<RangeInclusive<usize>>> {
    let least = options.count(rt, &format!("minimum{kind}Digits"), allowed.clone())?;
    let name = format!("maximum{kind}Digits");
    Ok(match (least, options.count(rt, &name, allowed)?) {
        (None, None) => None,
        (Some(least), None) => Some(least..=least.max(*default.end())),
        (None, Some(most)) => Some(most.min(*default.start())..=most),
        (Some(least), Some(most)) if least <= most => Some(least..=most),
        _ => return Err(out_of_range(rt, &name)),
    })
}

impl Format {
    fn read(rt: &mut Runtime, locales: Value, options: Value) -> JsResult<Format> {
        let (locale, options) = (Locale::requested(rt, locales)?, Options::of(rt, options)?);
        options.require_defaults(
            rt,
            &[
                ("numberingSystem", "latn"),
                ("currencyDisplay", "symbol"),
                ("currencySign", "standard"),
                ("compactDisplay", "short"),
                ("roundingMode", "halfExpand"),
                ("roundingPriority", "auto"),
                ("roundingIncrement", "1"),
                ("trailingZeroDisplay", "auto"),
            ],
        )?;
        let styles =
            [("decimal", Style::Decimal), ("percent", Style::Percent), ("currency", Style::Currency)];
        let style = options.choice(rt, "style", &styles)?.unwrap_or(Style::Decimal);
        let currency = match options.text(rt, "currency")? {
            _ if style != Style::Currency => 0,
            None => return Err(rt.type_error("Currency code is required with currency style.")),
            Some(code) => CURRENCIES
                .iter()
                .position(|known| known.0.eq_ignore_ascii_case(&code))
                .ok_or_else(|| unsupported(rt, format!("the option currency: \"{code}\"")))?,
        };
        let is_compact =
            options.choice(rt, "notation", &[("standard", false), ("compact", true)])? == Some(true);
        if is_compact && (locale != Locale::American || style != Style::Decimal) {
            return Err(unsupported(
                rt,
                "the option notation: \"compact\", except for plain numbers in en-US",
            ));
        }
        let usual = match style {
            Style::Decimal => 0..=3,
            Style::Percent => 0..=0,
            Style::Currency => CURRENCIES[currency].1..=CURRENCIES[currency].1,
        };
        let precision = match digit_range(rt, options, "Significant", 1..=21, 1..=21)? {
            Some(count) => Precision::Significant(count),
            None => match digit_range(rt, options, "Fraction", 0..=20, usual.clone())? {
                None if is_compact => Precision::Compact,
                count => Precision::Fraction(count.unwrap_or(usual)),
            },
        };
        let usual_grouping = if is_compact { 5 } else { 4 };
        let grouped_from = match options.get(rt, "useGrouping")? {
            Some(value) if !value.to_boolean() => i32::MAX,
            Some(value) if value == Value::from(true) => 4,
            _ => options
                .choice(rt, "useGrouping", &[("always", 4), ("auto", 4), ("min2", 5)])?
                .unwrap_or(usual_grouping),
        };
        let signs = [
            ("auto", Sign::Auto),
            ("never", Sign::Never),
            ("always", Sign::Always),
            ("exceptZero", Sign::ExceptZero),
            ("negative", Sign::Negative),
        ];
        let sign = options.choice(rt, "signDisplay", &signs)?.unwrap_or(Sign::Auto);
        let least_whole_digits = options.count(rt, "minimumIntegerDigits", 1..=21)?.unwrap_or(1) as i32;
        Ok(Format { locale, style, currency, precision, least_whole_digits, grouped_from, is_compact, sign })
    }

    /// The text of a finite number's magnitude, and whether it has rounded to zero.
    fn magnitude(&self, digits: &str, symbols: &Symbols) -> (String, bool) {
        const SUFFIXES: [&str; 5] = ["", "K", "M", "B", "T"];
        let mut decimal = Decimal::of(digits);
        decimal.point += if self.style == Style::Percent { 2 } else { 0 };
        let (mut thousands, mut fraction_digits) = (0, 0);
        // Rounding may carry into the next thousand, as 999,999 does.
        for _ in 0..2 {
            while self.is_compact && decimal.point > 3 && thousands + 1 < SUFFIXES.len() {
                (decimal.point, thousands) = (decimal.point - 3, thousands + 1);
            }
            fraction_digits = decimal.round(&self.precision);
        }
        let whole_digits = decimal.point.max(self.least_whole_digits);
        let mut text = String::new();
        for to_come in (0..whole_digits).rev() {
            text.push(decimal.digit(decimal.point - 1 - to_come));
            let group = if self.locale == Locale::Indian { 2 } else { 3 };
            if whole_digits >= self.grouped_from && to_come >= 3 && (to_come - 3) % group == 0 {
                text += symbols.group;
            }
        }
        text += if fraction_digits > 0 { symbols.point } else { "" };
        text.extend((0..fraction_digits).map(|index| decimal.digit(decimal.point + index)));
        (text + SUFFIXES[thousands], decimal.digits.is_empty())
    }

    /// `number` is as the language prints it.
    fn apply(&self, is_negative: bool, number: &str) -> String {
        let symbols = Symbols::of(self.locale);
        let (magnitude, is_nothing) = match number.trim_start_matches('-') {
            "NaN" => ("NaN".into(), true),
            "Infinity" => ("∞".into(), false),
            digits => self.magnitude(digits, &symbols),
        };
        let sign = match self.sign {
            Sign::Never => "",
            Sign::ExceptZero | Sign::Negative if is_nothing => "",
            _ if is_negative => symbols.minus,
            Sign::Always | Sign::ExceptZero => "+",
            Sign::Auto | Sign::Negative => "",
        };
        let unit = if self.style == Style::Percent { "%" } else { symbols.currencies[self.currency] };
        match self.style {
            Style::Decimal => format!("{sign}{magnitude}"),
            _ if symbols.spaces_units => format!("{sign}{magnitude}\u{a0}{unit}"),
            Style::Percent => format!("{sign}{magnitude}{unit}"),
            Style::Currency => format!("{sign}{unit}{magnitude}"),
        }
    }
}

pub fn format_number(rt: &mut Runtime, number: f64, locales: Value, options: Value) -> JsResult<String> {
    let is_negative = number.is_sign_negative() && !number.is_nan();
    Ok(Format::read(rt, locales, options)?.apply(is_negative, ryu_js::Buffer::new().format(number)))
}

pub fn format_bigint(rt: &mut Runtime, bigint: JsBigInt, locales: Value, options: Value) -> JsResult<String> {
    Ok(Format::read(rt, locales, options)?.apply(bigint.is_negative(), &bigint.to_text(10)))
}
