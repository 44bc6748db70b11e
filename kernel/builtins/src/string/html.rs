//! The methods that the first browsers had for marking text up: `"a".bold()` is `"<b>a</b>"`.

use runtime::Runtime;
use runtime::heap::Value;
use runtime::objects::{Call, JsResult, StringBuilder};

use super::this_string;
use crate::define::Holder;

/// Each method, its element, and the attribute that its argument gives.
const METHODS: [(&str, &str, Option<&str>); 13] = [
    ("anchor", "a", Some("name")),
    ("big", "big", None),
    ("blink", "blink", None),
    ("bold", "b", None),
    ("fixed", "tt", None),
    ("fontcolor", "font", Some("color")),
    ("fontsize", "font", Some("size")),
    ("italics", "i", None),
    ("link", "a", Some("href")),
    ("small", "small", None),
    ("strike", "strike", None),
    ("sub", "sub", None),
    ("sup", "sup", None),
];

pub fn install(members: Holder) {
    METHODS.into_iter().fold(members, |members, (name, element, attribute)| {
        members
            .closure(name, attribute.is_some().into(), move |rt, call| mark_up(rt, call, element, attribute))
    });
}

fn mark_up(rt: &mut Runtime, call: &Call, element: &str, attribute: Option<&str>) -> JsResult<Value> {
    let content = this_string(rt, call)?;
    let mut text = StringBuilder::default();
    text.push_str(&format!("<{element}"));
    if let Some(attribute) = attribute {
        let value = rt.to_string(call.argument(0))?;
        text.push_str(&format!(" {attribute}=\""));
        for unit in rt.heap.units(&value).iter() {
            if unit == u16::from(b'"') { text.push_str("&quot;") } else { text.push_unit(unit) }
        }
        text.push_str("\"");
    }
    text.push_str(">");
    text.push_string(content);
    text.push_str(&format!("</{element}>"));
    text.finish(rt).map(Value::from)
}
