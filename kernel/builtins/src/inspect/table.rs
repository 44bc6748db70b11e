//! `console.table`: one row for each property of an object, and one column for each property of the rows.

use runtime::Runtime;
use runtime::heap::{InstanceType, Value};
use runtime::objects::{JsObject, JsResult};
use unicode_width::UnicodeWidthStr;

use super::{Inspector, Style};
use crate::support::{element, enumerable_keys};

struct Column {
    heading: String,
    /// The text of each row, as far as the last that has any.
    cells: Vec<String>,
}

impl Column {
    fn new(heading: &str, cells: impl IntoIterator<Item = String>) -> Column {
        Column { heading: heading.into(), cells: cells.into_iter().collect() }
    }

    fn put(&mut self, row: usize, text: String) {
        self.cells.resize(row, String::new());
        self.cells.push(text);
    }

    fn width(&self) -> usize {
        self.cells.iter().map(|cell| cell.width()).fold(self.heading.width(), usize::max)
    }
}

fn cell(rt: &mut Runtime, value: Value) -> JsResult<String> {
    let is_large =
        super::visible_object(value).is_some_and(|object| !object.is_array() && object.own_names().len() > 2);
    let style = Style { max_items: 3, ..Style::USUAL };
    let text = Inspector::new(rt, usize::from(!is_large)).print_for_console(value, style)?;
    Ok(text.lines().map(str::trim_start).collect::<Vec<_>>().join(" "))
}

fn collection_columns(rt: &mut Runtime, collection: JsObject) -> JsResult<Vec<Column>> {
    let (entries, count) = crate::collections::preview(rt, collection, usize::MAX);
    let mut columns = vec![Column::new("(iteration index)", (0..count).map(|index| index.to_string()))];
    if collection.instance_type() == InstanceType::Map {
        let keys: JsResult<Vec<_>> = entries.iter().map(|&(key, _)| cell(rt, key)).collect();
        columns.push(Column::new("Key", keys?));
    }
    let values: JsResult<Vec<_>> = entries.iter().map(|&(_, value)| cell(rt, value)).collect();
    columns.push(Column::new("Values", values?));
    Ok(columns)
}

fn chosen_columns(rt: &mut Runtime, headings: JsObject) -> JsResult<Vec<Column>> {
    let column = |index: u32| {
        rt.poll()?;
        let heading = element(rt, headings, index.into())?;
        Ok(Column::new(&rt.to_string(heading)?.to_string(), []))
    };
    (0..headings.array_length()).map(column).collect()
}

fn property_columns(rt: &mut Runtime, rows: JsObject, chosen: Option<JsObject>) -> JsResult<Vec<Column>> {
    let mut columns = chosen.map_or(Ok(Vec::new()), |headings| chosen_columns(rt, headings))?;
    let mut values = Column::new("Values", []);
    let row_keys = enumerable_keys(rt, rows)?;
    for (row, &row_key) in row_keys.iter().enumerate() {
        rt.poll()?;
        rt.reserve(row * (columns.len() + 1) * size_of::<String>())?;
        let item = rt.get(rows, row_key)?;
        let Some(record) = super::visible_object(item) else {
            values.put(row, cell(rt, item)?);
            continue;
        };
        for &key in enumerable_keys(rt, record)?.iter() {
            let heading = key.to_string();
            let value = rt.get(record, key)?;
            if chosen.is_none() && !columns.iter().any(|column| column.heading == heading) {
                columns.push(Column::new(&heading, []));
            }
            if let Some(column) = columns.iter_mut().find(|column| column.heading == heading) {
                column.put(row, cell(rt, value)?);
            }
        }
    }
    columns.insert(0, Column::new("(index)", row_keys.iter().map(ToString::to_string)));
    columns.extend((!values.cells.is_empty()).then_some(values));
    Ok(columns)
}

/// `chosen` may be an array of the columns to show.
pub fn tabulate(rt: &mut Runtime, rows: JsObject, chosen: Value) -> JsResult<String> {
    let rows = super::visible_object(rows.value()).unwrap_or(rows);
    let columns = match rows.instance_type() {
        InstanceType::Map | InstanceType::Set => collection_columns(rt, rows)?,
        _ => property_columns(rt, rows, chosen.as_instance_of(InstanceType::Array))?,
    };

    let widths: Vec<usize> = columns.iter().map(Column::width).collect();
    rt.reserve(columns[0].cells.len() * widths.iter().map(|width| width + 5).sum::<usize>())?;
    let rule = |[left, middle, right]: [&str; 3]| {
        format!(
            "{left}{}{right}",
            widths.iter().map(|width| "─".repeat(width + 2)).collect::<Vec<_>>().join(middle)
        )
    };
    let line = |row: Option<usize>| {
        let cells = columns.iter().zip(&widths).map(|(Column { heading, cells }, width)| {
            let text = row.map_or(Some(heading), |row| cells.get(row)).map_or("", String::as_str);
            format!("│ {text}{} ", " ".repeat(width - text.width()))
        });
        cells.collect::<String>() + "│"
    };
    let mut lines = vec![rule(["┌", "┬", "┐"]), line(None), rule(["├", "┼", "┤"])];
    lines.extend((0..columns[0].cells.len()).map(Some).map(line));
    lines.push(rule(["└", "┴", "┘"]));
    Ok(lines.join("\n"))
}
