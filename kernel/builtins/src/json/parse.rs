//! JSON text to values, by recursive descent.

use runtime::Runtime;
use runtime::heap::Value;
use runtime::objects::{JsResult, JsString, PropertyKey, StringBuilder, Thrown, Units};

/// `JSON.parse`, with no reviver.
pub fn parse(rt: &mut Runtime, text: JsString) -> JsResult<Value> {
    match rt.heap.units(&text) {
        Units::OneByte(text) => Parser { rt, text, as_units: |text| Units::OneByte(text), at: 0 }.document(),
        Units::TwoByte(text) => Parser { rt, text, as_units: |text| Units::TwoByte(text), at: 0 }.document(),
    }
}

struct Parser<'a, Unit> {
    rt: &'a mut Runtime,
    text: &'a [Unit],
    as_units: fn(&[Unit]) -> Units,
    at: usize,
}

impl<'a, Unit: Copy + Into<u16>> Parser<'a, Unit> {
    fn document(&mut self) -> JsResult<Value> {
        let value = self.value()?;
        self.skip_space();
        if self.at < self.text.len() {
            let message = format!("Unexpected non-whitespace character after JSON at position {}", self.at);
            return Err(self.rt.syntax_error(message));
        }
        Ok(value)
    }

    /// The next unit, with all beyond Latin-1 made 255: none of them means anything to the grammar.
    fn peek(&self) -> Option<u8> {
        self.text.get(self.at).map(|&unit| unit.into().min(255) as u8)
    }

    fn eat(&mut self, wanted: u8) -> bool {
        let is_there = self.peek() == Some(wanted);
        self.at += usize::from(is_there);
        is_there
    }

    fn skip_while(&mut self, belongs: impl Fn(u8) -> bool) -> usize {
        let start = self.at;
        while self.peek().is_some_and(&belongs) {
            self.at += 1;
        }
        self.at - start
    }

    fn skip_space(&mut self) {
        self.skip_while(|unit| matches!(unit, b' ' | b'\t' | b'\n' | b'\r'));
    }

    fn eat_token(&mut self, wanted: u8) -> bool {
        self.skip_space();
        self.eat(wanted)
    }

    fn since(&self, start: usize) -> Units<'a> {
        (self.as_units)(&self.text[start..self.at])
    }

    fn problem(&mut self, what: &str) -> Thrown {
        self.rt.syntax_error(format!("{what} in JSON at position {}", self.at))
    }

    fn unexpected(&mut self) -> Thrown {
        match self.text.get(self.at) {
            Some(&unit) => {
                self.problem(&format!("Unexpected token '{}'", String::from_utf16_lossy(&[unit.into()])))
            }
            None => self.rt.syntax_error("Unexpected end of JSON input"),
        }
    }

    fn value(&mut self) -> JsResult<Value> {
        self.skip_space();
        match self.peek() {
            Some(b'{') => self.object(),
            Some(b'[') => self.array(),
            Some(b'"') => self.string(|rt, units| rt.heap.new_string_of(units)).map(Value::from),
            Some(b'-' | b'0'..=b'9') => self.number(),
            Some(b't') => self.word("true", true.into()),
            Some(b'f') => self.word("false", false.into()),
            Some(b'n') => self.word("null", Value::null()),
            _ => Err(self.unexpected()),
        }
    }

    fn word(&mut self, word: &str, value: Value) -> JsResult<Value> {
        if word.bytes().all(|letter| self.eat(letter)) { Ok(value) } else { Err(self.unexpected()) }
    }

    /// Reads items between commas, from an opening bracket to `close`.
    fn items(&mut self, close: u8, mut item: impl FnMut(&mut Self) -> JsResult<()>) -> JsResult<()> {
        self.rt.check_stack()?;
        self.at += 1;
        if self.eat_token(close) {
            return Ok(());
        }
        loop {
            self.rt.poll()?;
            item(self)?;
            if self.eat_token(close) {
                return Ok(());
            }
            if !self.eat(b',') {
                return Err(self.problem(&format!("Expected ',' or '{}'", char::from(close))));
            }
        }
    }

    fn array(&mut self) -> JsResult<Value> {
        let array = self.rt.new_array(&[]);
        self.items(b']', |parser| parser.value().map(|item| parser.rt.push(array, item)))?;
        Ok(array.into())
    }

    fn object(&mut self) -> JsResult<Value> {
        let object = self.rt.new_object();
        self.items(b'}', |parser| {
            let key = parser.key()?;
            let value = parser.value()?;
            parser.rt.define_value(object, key, value, runtime::objects::Attributes::DEFAULT);
            Ok(())
        })?;
        Ok(object.into())
    }

    fn key(&mut self) -> JsResult<PropertyKey> {
        self.skip_space();
        if self.peek() != Some(b'"') {
            return Err(self.problem("Expected double-quoted property name"));
        }
        let name = self.string(Runtime::intern_units)?;
        if !self.eat_token(b':') {
            return Err(self.problem("Expected ':' after property name"));
        }
        Ok(self.rt.key_of_string(name))
    }

    fn digits(&mut self) -> JsResult<()> {
        match self.skip_while(|unit| unit.is_ascii_digit()) {
            0 => Err(self.problem("Expected a digit")),
            _ => Ok(()),
        }
    }

    fn number(&mut self) -> JsResult<Value> {
        let start = self.at;
        self.eat(b'-');
        if !self.eat(b'0') {
            self.digits()?;
        }

        if self.eat(b'.') {
            self.digits()?;
        }
        if self.eat(b'e') || self.eat(b'E') {
            let _has_sign = self.eat(b'+') || self.eat(b'-');
            self.digits()?;
        }
        let numeral = self.since(start);
        if let Some(small) = numeral.as_decimal() {
            return Ok(Value::smi(small));
        }
        let text: String = numeral.iter().map(|unit| char::from(unit as u8)).collect();
        Ok(self.rt.heap.number(text.parse().unwrap_or(f64::NAN)))
    }

    fn string(&mut self, make: impl Fn(&mut Runtime, Units) -> JsString) -> JsResult<JsString> {
        self.at += 1;
        let mut unescaped = StringBuilder::default();
        loop {
            let start = self.at;
            self.skip_while(|unit| unit >= b' ' && unit != b'"' && unit != b'\\');
            let run = self.since(start);
            if self.eat(b'"') {
                if unescaped.units().is_empty() {
                    return Ok(make(self.rt, run));
                }
                unescaped.push_units(run);
                return Ok(make(self.rt, unescaped.units()));
            }
            if !self.eat(b'\\') {
                let what = if self.peek().is_some() {
                    "Bad control character in string literal"
                } else {
                    "Unterminated string"
                };
                return Err(self.problem(what));
            }
            unescaped.push_units(run);
            unescaped.push_unit(self.escape()?);
        }
    }

    fn escape(&mut self) -> JsResult<u16> {
        if self.eat(b'u') {
            return (0..4).try_fold(0, |unit, _| {
                let digit = self.peek().and_then(|digit| char::from(digit).to_digit(16));
                let digit = digit.ok_or_else(|| self.problem("Bad Unicode escape"))?;
                self.at += 1;
                Ok(unit << 4 | digit as u16)
            });
        }
        let found = super::ESCAPES.iter().chain(&[(b'/', b'/')]).find(|(letter, _)| self.eat(*letter));
        found.map(|&(_, unit)| unit.into()).ok_or_else(|| self.problem("Bad escaped character"))
    }
}
