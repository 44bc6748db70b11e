//! Dates as text: the forms that `Date` prints, and reading them back.

use super::calendar::{
    DAY_OF_MONTH, HOURS, MILLISECONDS, MINUTES, MONTH, Parts, SECONDS, clip, parts_of, start_of, time_of,
    weekday,
};

const WEEKDAYS: [&str; 7] = ["Sun", "Mon", "Tue", "Wed", "Thu", "Fri", "Sat"];
const MONTHS: [&str; 12] =
    ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];

/// The names of time zones that `Date.parse` knows, and their hours ahead of UTC.
const ZONES: [(&str, i8); 12] = [
    ("gmt", 0),
    ("utc", 0),
    ("ut", 0),
    ("z", 0),
    ("edt", -4),
    ("est", -5),
    ("cdt", -5),
    ("cst", -6),
    ("mdt", -6),
    ("mst", -7),
    ("pdt", -7),
    ("pst", -8),
];

#[derive(Clone, Copy)]
pub enum Form {
    Iso,
    Utc,
    Full,
    Date,
    Time,
    Locale,
    LocaleDate,
    LocaleTime,
}

pub fn format(time: f64, form: Form) -> String {
    if time.is_nan() {
        return "Invalid Date".into();
    }
    let [year, month, day, hours, minutes, seconds, milliseconds] = parts_of(time).map(|part| part as i64);
    let day_name = WEEKDAYS[weekday(time) as usize];
    let month_name = MONTHS[month as usize];
    let month = month + 1;
    let clock = format!("{hours:02}:{minutes:02}:{seconds:02}");
    let year_text = match form {
        _ if (0..10_000).contains(&year) => format!("{year:04}"),
        Form::Iso => format!("{year:+07}"),
        _ if year < 0 => format!("{year:05}"),
        _ => year.to_string(),
    };
    match form {
        Form::Iso => format!("{year_text}-{month:02}-{day:02}T{clock}.{milliseconds:03}Z"),
        Form::Utc => format!("{day_name}, {day:02} {month_name} {year_text} {clock} GMT"),
        Form::Full => format!("{} {}", format(time, Form::Date), format(time, Form::Time)),
        Form::Date => format!("{day_name} {month_name} {day:02} {year_text}"),
        Form::Time => format!("{clock} GMT+0000 (Coordinated Universal Time)"),
        Form::Locale => format!("{}, {}", format(time, Form::LocaleDate), format(time, Form::LocaleTime)),
        Form::LocaleDate => format!("{month}/{day}/{year}"),
        Form::LocaleTime => {
            format!(
                "{}:{minutes:02}:{seconds:02} {}",
                (hours + 11) % 12 + 1,
                if hours < 12 { "AM" } else { "PM" }
            )
        }
    }
}

/// Reads `2024-03-01T12:00:00Z`, `Fri, 01 Mar 2024 12:00:00 GMT`, `March 1, 2024` or `3/1/2024`; else NaN.
pub fn parse(text: &str) -> f64 {
    let text = text.trim();

    let read = Reader(text).iso().or_else(|| Reader(text).words()).filter(|&(parts, _)| are_possible(parts));
    read.map_or(f64::NAN, |(parts, offset_minutes)| clip(time_of(parts) - offset_minutes * 60_000.0))
}

/// Any month may have 31 days, as in V8.
fn are_possible([_, month, day, hours, minutes, seconds, milliseconds]: Parts) -> bool {
    let is_end_of_day = hours == 24.0 && minutes + seconds + milliseconds == 0.0;
    let is_time = is_end_of_day || (hours < 24.0 && minutes < 60.0 && seconds < 60.0);
    (0.0..12.0).contains(&month) && (1.0..32.0).contains(&day) && is_time
}

/// The text that is still to be read.
struct Reader<'a>(&'a str);

impl<'a> Reader<'a> {
    fn eat(&mut self, wanted: &[char]) -> bool {
        self.0.strip_prefix(wanted).map(|rest| self.0 = rest).is_some()
    }

    fn run(&mut self, belongs: impl Fn(char) -> bool) -> &'a str {
        let run;
        (run, self.0) = self.0.split_at(self.0.find(|character| !belongs(character)).unwrap_or(self.0.len()));
        run
    }

    fn digits(&mut self) -> &'a str {
        self.run(|character| character.is_ascii_digit())
    }

    fn number(&mut self) -> Option<f64> {
        self.digits().parse().ok()
    }

    fn exactly(&mut self, count: usize) -> Option<f64> {
        Some(self.digits()).filter(|digits| digits.len() == count)?.parse().ok()
    }

    fn sign(&mut self) -> Option<f64> {
        if self.eat(&['-']) { Some(-1.0) } else { self.eat(&['+']).then_some(1.0) }
    }

    /// The rest of a time, after its hours and their colon.
    fn clock(&mut self, hours: f64, parts: &mut Parts) -> Option<()> {
        (parts[HOURS], parts[MINUTES]) = (hours, self.number()?);
        if self.eat(&[':']) {
            parts[SECONDS] = self.number()?;
            if self.eat(&['.']) {
                let fraction = Some(self.digits()).filter(|digits| !digits.is_empty())?;
                parts[MILLISECONDS] = format!("{fraction:0<3.3}").parse().ok()?;
            }
        }
        Some(())
    }

    /// `01:30` or `0130`, in minutes.
    fn offset(&mut self) -> Option<f64> {
        let first = self.digits();
        let number: f64 = first.parse().ok()?;
        Some(match first.len() {
            3.. => (number / 100.0).trunc() * 60.0 + number % 100.0,
            _ if self.eat(&[':']) => number * 60.0 + self.number()?,
            _ => number * 60.0,
        })
    }

    fn iso(&mut self) -> Option<(Parts, f64)> {
        let year = match self.sign() {
            Some(sign) => Some(sign * self.exactly(6)?).filter(|&year| year != 0.0 || sign > 0.0)?,
            None => self.exactly(4)?,
        };
        let mut parts = start_of(year);
        let mut offset = 0.0;
        if self.eat(&['-']) {
            parts[MONTH] = self.exactly(2)? - 1.0;
            if self.eat(&['-']) {
                parts[DAY_OF_MONTH] = self.exactly(2)?;
            }
        }
        if self.eat(&['T', 't', ' ']) {
            let hours = self.exactly(2).filter(|_| self.eat(&[':']))?;
            self.clock(hours, &mut parts)?;
            if !self.eat(&['Z', 'z'])
                && let Some(sign) = self.sign()
            {
                offset = sign * self.offset()?;
            }
        }
        self.0.is_empty().then_some((parts, offset))
    }

    fn words(&mut self) -> Option<(Parts, f64)> {
        let (mut parts, mut offset) = ([0.0; 7], 0.0);
        let mut numbers = Vec::new();
        let mut month = None;
        let mut zone_may_follow = false;
        while let Some(next) = self.0.chars().next().filter(|&next| next != '(') {
            if next.is_ascii_digit() {
                let number = self.number()?;
                if self.eat(&[':']) {
                    self.clock(number, &mut parts)?;
                    zone_may_follow = true;
                } else {
                    numbers.push(number);
                }
            } else if next.is_ascii_alphabetic() {
                let word = self.run(|character| character.is_ascii_alphabetic()).to_ascii_lowercase();
                let is_named = |name: &&str| word.starts_with(&name.to_ascii_lowercase());
                match word.as_str() {
                    _ if let Some(&(_, hours)) = ZONES.iter().find(|(zone, _)| *zone == word) => {
                        offset = f64::from(hours) * 60.0;
                        zone_may_follow = true;
                    }
                    "am" => parts[HOURS] %= 12.0,
                    "pm" => parts[HOURS] = parts[HOURS] % 12.0 + 12.0,
                    _ if WEEKDAYS.iter().any(is_named) => {}
                    _ => month = Some(MONTHS.iter().position(is_named)? as f64),
                }
            } else if zone_may_follow && let Some(sign) = self.sign() {
                offset = sign * self.offset()?;
            } else if !self.eat(&[' ', ',', '/', '-', '.']) {
                return None;
            }
        }
        parts[..HOURS].copy_from_slice(&calendar_date(month, &numbers)?);
        Some((parts, offset))
    }
}

/// The year, month and day that some numbers stand for, beside a month's name if there was one.
fn calendar_date(month: Option<f64>, numbers: &[f64]) -> Option<[f64; 3]> {
    let (year, month, day) = match (month, numbers) {
        (Some(month), &[year, day]) if year > 31.0 => (year, month, day),
        (Some(month), &[day, year]) => (year, month, day),
        (Some(month), &[year]) => (year, month, 1.0),
        (None, &[year, month, day]) if year > 31.0 => (year, month - 1.0, day),
        (None, &[month, day, year]) => (year, month - 1.0, day),
        _ => return None,
    };
    let century = match year {
        ..50.0 => 2000.0,
        ..100.0 => 1900.0,
        _ => 0.0,
    };
    Some([century + year, month, day])
}
