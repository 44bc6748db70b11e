//! `console.table`: one row for each property of an object, and one column for each property of the rows.

use runtime::{InstanceType, JsObject, JsResult, Runtime, Value};
use unicode_width::UnicodeWidthStr;

use super::Inspector;
use crate::support::{element, enumerable_keys};

/// A heading, and the text of each row as far as the last that has any.
type Column = (String, Vec<String>);

fn cell(rt: &mut Runtime, value: Value) -> String {
    let is_large = value.as_object().is_some_and(|object| !object.is_array() && object.own_names().len() > 2);
    let text = Inspector { max_items: 3, ..Inspector::new(rt, usize::from(!is_large)) }.value(value);
    text.lines().map(str::trim_start).collect::<Vec<_>>().join(" ")
}

fn put(column: &mut Column, row: usize, text: String) {
    column.1.resize(row, String::new());
    column.1.push(text);
}

fn collection_columns(rt: &mut Runtime, collection: JsObject) -> Vec<Column> {
    let (entries, count) = crate::collections::preview(collection, usize::MAX);
    let mut columns = vec![("(iteration index)".into(), (0..count).map(|index| index.to_string()).collect())];
    if collection.instance_type() == InstanceType::Map {
        columns.push(("Key".into(), entries.iter().map(|&(key, _)| cell(rt, key)).collect()));
    }
    columns.push(("Values".into(), entries.iter().map(|&(_, value)| cell(rt, value)).collect()));
    columns
}

fn property_columns(rt: &mut Runtime, rows: JsObject, chosen: Option<JsObject>) -> JsResult<Vec<Column>> {
    let (mut columns, mut values): (Vec<Column>, Column) = (Vec::new(), ("Values".into(), Vec::new()));
    for (list, index) in
        chosen.into_iter().flat_map(|list| (0..list.array_length()).map(move |index| (list, index)))
    {
        rt.poll()?;
        columns.push((
            element(rt, list, index.into()).and_then(|name| rt.to_string(name))?.to_string(),
            Vec::new(),
        ));
    }
    let row_keys = enumerable_keys(rt, rows)?;
    for (row, &row_key) in row_keys.iter().enumerate() {
        rt.poll()?;
        rt.reserve(row * (columns.len() + 1) * size_of::<String>())?;
        let item = rt.get(rows, row_key)?;
        let Some(record) = item.as_object() else {
            put(&mut values, row, cell(rt, item));
            continue;
        };
        for &key in enumerable_keys(rt, record)?.iter() {
            let heading = key.to_string();
            let value = rt.get(record, key)?;
            if chosen.is_none() && !columns.iter().any(|column| column.0 == heading) {
                columns.push((heading.clone(), Vec::new()));
            }
            if let Some(column) = columns.iter_mut().find(|column| column.0 == heading) {
                put(column, row, cell(rt, value));
            }
        }
    }
    columns.insert(0, ("(index)".into(), row_keys.iter().map(ToString::to_string).collect()));
    columns.extend((!values.1.is_empty()).then_some(values));
    Ok(columns)
}

/// `chosen` may be an array of the columns to show.
pub fn tabulate(rt: &mut Runtime, rows: JsObject, chosen: Value) -> JsResult<String> {
    let columns = match rows.instance_type() {
        InstanceType::Map | InstanceType::Set => collection_columns(rt, rows),
        _ => property_columns(rt, rows, chosen.as_instance_of(InstanceType::Array))?,
    };
    let width =
        |(heading, cells): &Column| cells.iter().map(|cell| cell.width()).fold(heading.width(), usize::max);
    let widths: Vec<usize> = columns.iter().map(width).collect();
    rt.reserve(columns[0].1.len() * widths.iter().map(|width| width + 5).sum::<usize>())?;
    let rule = |[left, middle, right]: [&str; 3]| {
        format!(
            "{left}{}{right}",
            widths.iter().map(|width| "─".repeat(width + 2)).collect::<Vec<_>>().join(middle)
        )
    };
    let line = |row: Option<usize>| {
        let cells = columns.iter().zip(&widths).map(|((heading, cells), width)| {
            let text = row.map_or(Some(heading), |row| cells.get(row)).map_or("", String::as_str);
            format!("│ {text}{} ", " ".repeat(width - text.width()))
        });
        cells.collect::<String>() + "│"
    };
    let mut lines = vec![rule(["┌", "┬", "┐"]), line(None), rule(["├", "┼", "┤"])];
    lines.extend((0..columns[0].1.len()).map(Some).map(line));
    lines.push(rule(["└", "┴", "┘"]));
    Ok(lines.join("\n"))
}
