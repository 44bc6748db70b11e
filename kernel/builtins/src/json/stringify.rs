//! Values to JSON text.

use runtime::Runtime;
use runtime::heap::{InstanceType, RootedVec, Value};
use runtime::objects::{JsObject, JsResult, JsString, PropertyKey, StringBuilder, Units, Unpacked};
use rustc_hash::FxHashSet;

use crate::support::{check_progress, enumerable_keys};

const MAX_GAP: usize = 10;

/// `JSON.stringify`
pub fn stringify(rt: &mut Runtime, value: Value, replacer: Value, space: Value) -> JsResult<Value> {
    let is_list = !replacer.is_callable() && rt.counts_as_array(replacer)?;
    let allowed_keys = replacer.as_object().filter(|_| is_list).map(|list| keys_in(rt, list)).transpose()?;
    let gap = match unwrap(rt, space)?.unpack() {
        Unpacked::Number(count) => vec![u16::from(b' '); (count as usize).min(MAX_GAP)],
        Unpacked::String(string) => string.prefix(MAX_GAP),
        _ => Vec::new(),
    };
    let (holder, key) = super::holder_of(rt, value);
    let replacer = replacer.is_callable().then_some(replacer);
    let mut writer = Writer {
        rt,
        replacer,
        allowed_keys: allowed_keys.as_ref().map(|keys| keys.as_slice()),
        gap,
        out: StringBuilder::default(),
        open: FxHashSet::default(),
    };
    let Some(value) = writer.prepare(holder, key, value)? else { return Ok(Value::undefined()) };
    writer.value(value)?;
    writer.out.finish(writer.rt).map(Value::from)
}

fn keys_in(rt: &mut Runtime, list: JsObject) -> JsResult<RootedVec<PropertyKey>> {
    let mut keys = RootedVec::default();
    let mut seen = FxHashSet::default();
    for index in 0..rt.length_of(list)? {
        rt.poll()?;
        let item = crate::support::element(rt, list, index)?;
        let is_wrapper =
            matches!(item.instance_type(), InstanceType::StringWrapper | InstanceType::NumberWrapper);
        if item.is_string() || item.is_number() || is_wrapper {
            let key = rt.to_string(item).map(|text| rt.key_of_string(text))?;
            if seen.insert(key) {
                keys.push(key);
            }
        }
    }
    Ok(keys)
}

fn unwrap(rt: &mut Runtime, value: Value) -> JsResult<Value> {
    match value.instance_type() {
        InstanceType::NumberWrapper => rt.to_number(value).map(|number| rt.heap.number(number)),
        InstanceType::StringWrapper => rt.to_string(value).map(Value::from),
        InstanceType::BooleanWrapper | InstanceType::BigIntWrapper => Ok(rt.to_object(value)?.internal(0)),
        _ => Ok(value),
    }
}

struct Writer<'a> {
    rt: &'a mut Runtime,
    replacer: Option<Value>,
    allowed_keys: Option<&'a [PropertyKey]>,
    gap: Vec<u16>,
    out: StringBuilder,
    /// The objects that are being written, which the Rust stack keeps alive.
    open: FxHashSet<JsObject>,
}

impl Writer<'_> {
    /// Applies `toJSON` and the replacer. `None` if the result has no JSON form.
    fn prepare(&mut self, holder: JsObject, key: PropertyKey, mut value: Value) -> JsResult<Option<Value>> {
        let rt = &mut *self.rt;
        if value.is_object() || value.as_bigint().is_some() {
            let method = rt.get(value, rt.names.to_json)?;
            if method.is_callable() {
                let key = key.to_value(&mut rt.heap);
                value = rt.call(method, value, &[key])?;
            }
        }
        if let Some(replacer) = self.replacer {
            let key = key.to_value(&mut rt.heap);
            value = rt.call(replacer, holder.value(), &[key, value])?;
        }
        let value = unwrap(rt, value)?;
        Ok((!value.is_undefined() && !value.is_callable() && value.as_symbol().is_none()).then_some(value))
    }

    fn value(&mut self, value: Value) -> JsResult<()> {
        match value.unpack() {
            Unpacked::Boolean(truth) => self.out.push_str(if truth { "true" } else { "false" }),
            Unpacked::Number(number) if number.is_finite() => self.out.push_number(number),
            Unpacked::String(string) => self.string(string),
            Unpacked::BigInt(_) => return Err(self.rt.type_error("Do not know how to serialize a BigInt")),
            Unpacked::Object(object) => {
                self.rt.check_stack()?;
                if !self.open.insert(object) {
                    return Err(self.rt.type_error("Converting circular structure to JSON"));
                }
                if self.rt.counts_as_array(value)? { self.array(object) } else { self.object(object) }?;
                self.open.remove(&object);
            }
            _ => self.out.push_str("null"),
        }
        check_progress(self.rt, &self.out)
    }

    fn new_line(&mut self, depth: usize) {
        if !self.gap.is_empty() {
            self.out.push_str("\n");
            (0..depth).for_each(|_| self.out.push_units(Units::TwoByte(&self.gap)));
        }
    }

    fn start_item(&mut self, is_first: bool) {
        if !is_first {
            self.out.push_str(",");
        }
        self.new_line(self.open.len());
    }

    fn close(&mut self, bracket: &str, is_empty: bool) {
        if !is_empty {
            self.new_line(self.open.len() - 1);
        }
        self.out.push_str(bracket);
    }

    fn array(&mut self, array: JsObject) -> JsResult<()> {
        let length = u32::try_from(self.rt.length_of(array)?).unwrap_or(u32::MAX);
        self.rt.check_string_length((length as usize).saturating_mul(2))?;
        self.out.push_str("[");
        let mut fence = self.rt.heap.fence();
        for index in 0..length {
            self.start_item(index == 0);
            self.rt.offer_collection(&mut fence);
            let item = crate::support::element(self.rt, array, index.into())?;
            let item = self.prepare(array, PropertyKey::Index(index), item)?;
            self.value(item.unwrap_or(Value::null()))?;
        }
        self.close("]", length == 0);
        Ok(())
    }

    fn object(&mut self, object: JsObject) -> JsResult<()> {
        self.out.push_str("{");
        let mut is_empty = true;
        let mut write =
            |writer: &mut Self, key| writer.member(object, key, is_empty).map(|wrote| is_empty &= !wrote);
        if let Some(keys) = self.allowed_keys {
            keys.iter().try_for_each(|&key| write(self, key))?;
        } else if let Some(mut fields) = object.plain_fields() {
            fields.try_for_each(|field| write(self, field.name.into()))?;
        } else {
            enumerable_keys(self.rt, object)?.iter().try_for_each(|&key| write(self, key))?;
        }
        self.close("}", is_empty);
        Ok(())
    }

    /// Tells whether there was anything to write.
    fn member(&mut self, object: JsObject, key: PropertyKey, is_first: bool) -> JsResult<bool> {
        let value = self.rt.get(object, key)?;
        let Some(value) = self.prepare(object, key, value)? else { return Ok(false) };
        self.start_item(is_first);
        let name = key.to_value(&mut self.rt.heap);
        self.value(name)?;
        self.out.push_str(if self.gap.is_empty() { ":" } else { ": " });
        self.value(value).map(|()| true)
    }

    fn string(&mut self, string: JsString) {
        let mut rest = self.rt.heap.units(&string);
        // A surrogate is no `char`.
        let is_plain = |unit: u16| matches!(char::from_u32(unit.into()), Some(character @ ' '..) if character != '"' && character != '\\');
        self.out.push_str("\"");

        while let Some(at) = rest.iter().position(|unit| !is_plain(unit)) {
            let unit = rest.at(at);
            let is_pair = crate::string::code_point_at(rest, at) > 0xFFFF;
            self.out.push_units(rest.slice(0..if is_pair { at + 2 } else { at }));
            match super::ESCAPES.iter().find(|&&(_, escaped)| u16::from(escaped) == unit) {
                Some(&(letter, _)) => self.out.push_units(Units::OneByte(&[b'\\', letter])),
                None if is_pair => {}
                None => self.out.push_str(&format!("\\u{unit:04x}")),
            }
            rest = rest.slice(at + 1 + usize::from(is_pair)..rest.len());
        }
        self.out.push_units(rest);
        self.out.push_str("\"");
    }
}
