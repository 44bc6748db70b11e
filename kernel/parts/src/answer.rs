//! What reading any part's answer takes. An error is a phrase that says what came, and what should have.

use serde_json::{Map, Value};

/// A reason goes into views, and a wrong answer into a message. Neither needs more characters than this.
const MAX_CHARACTERS: usize = 200;

/// The start of a text, on one line.
fn clipped(text: &str) -> String {
    let mut characters = text.chars().map(|character| if character.is_control() { ' ' } else { character });
    let start: String = characters.by_ref().take(MAX_CHARACTERS).collect();
    if characters.next().is_some() { start + "…" } else { start }
}

/// An answer, or a piece of one, as a message quotes it.
pub fn quoted(value: &Value) -> String {
    match value {
        // JSON has no `undefined`.
        Value::Null => "nothing (is a `return` missing?)".into(),
        _ => format!("`{}`", clipped(&value.to_string())),
    }
}

/// The `why` of an object, or no text if it has none.
pub fn reason(object: &Map<String, Value>) -> Result<String, String> {
    match object.get("why") {
        None | Some(Value::Null) => Ok(String::new()),
        Some(Value::String(why)) => Ok(clipped(why)),
        Some(other) => Err(format!("it gave {} as a `why`, which must be a string", quoted(other))),
    }
}

/// Refuses a key that would be ignored, since it is most likely misspelt.
pub fn only_keys(object: &Map<String, Value>, known: &[&str]) -> Result<(), String> {
    object.keys().find(|key| !known.contains(&key.as_str())).map_or(Ok(()), |key| {
        Err(format!(
            "its answer has the key `{}`, where there can be only `{}`",
            clipped(key),
            known.join("`, `")
        ))
    })
}
