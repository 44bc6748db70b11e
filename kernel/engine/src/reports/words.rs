//! Lists, for the sentences of steps.

/// `a`, `a and b`, `a, b and c`.
pub fn list(mut items: Vec<String>) -> String {
    let last = items.pop().unwrap_or_default();
    if items.is_empty() { last } else { format!("{} and {last}", items.join(", ")) }
}
