//! The heap: live and dead values by shape, the blocks that they lie in, past collections, and what keeps one alive.

mod blocks;
mod marking;

use report::{Amount, Chain, Collection, Decision, Heap, Retention, ShapeCount, Trigger};

use crate::draw::assets::Style;
use crate::draw::frame::{Body, Heading, Room, View, legend, viewport};
use crate::draw::line::Line;
use crate::draw::markup::{Element, details, el, table};
use crate::draw::picture::Picture;
use crate::draw::plain::{MAX_NAME, clip, clip_middle, count, headed, thousands};
use crate::draw::sheet::Sheet;
use crate::draw::stepper::HOW_TO_STEP;

const SCOPE: &str = "Only values are counted: not shapes, code, feedback or hash tables.";
const HISTORY: [&str; 4] = ["collection", "why", "before", "after"];

impl View for Heap {
    fn heading(&self) -> Heading {
        let subject = self.retention.as_ref().map_or("", |retention| &retention.expression);
        let mut heading = Heading::new("Heap", subject)
            .fact(format!("{} live", bytes(self.live_bytes)))
            .fact(format!("{} dead", thousands(self.dead_bytes)))
            .fact(count(self.collections as usize, "collection"));
        if self.collected {
            let freed = total(self, |shape| shape.freed);
            heading.notes.push(format!("Collected first, which freed {} of the program's.", amount(freed)));
        }
        let next = match &self.retention {
            _ if !self.steps.is_empty() => "A few cells of each shape are drawn, but all are counted.",
            Some(_) => "",
            None => "`%heap EXPR` shows what keeps a value alive.",
        };
        let remarks = self
            .notes
            .iter()
            .map(String::as_str)
            .chain([if self.steps.is_empty() { SCOPE } else { HOW_TO_STEP }, next]);
        heading.footer(remarks.collect::<Vec<_>>().join(" ").trim())
    }

    fn text(&self) -> String {
        let mut parts = Vec::from_iter(self.retention.as_ref().map(retention_text));
        parts.push(shapes_sheet(self).text());
        parts.extend((!self.sizes.is_empty()).then(|| blocks::text(self)));
        if !self.history.is_empty() {
            parts.push(format!(
                "{}\n{}",
                history_caption(self),
                headed(&HISTORY, self.history.iter().map(history_row))
            ));
        }
        parts.join("\n")
    }

    fn body(&self, room: Room) -> Body {
        if !self.steps.is_empty() {
            return marking::body(self, room);
        }
        let map = blocks::picture(self, room);
        let key = legend(blocks::LEGEND.map(|(_, class, meaning)| (class, "■", meaning)));
        let blocks =
            el("div.blocks").with(el("div.soft").with(blocks::caption(self))).with(map.inline()).with(key);
        let shapes = el("div.shapes").with(viewport(shapes_table(self)));
        let census = el("div.census").with(shapes).with((!self.sizes.is_empty()).then_some(blocks));
        let history = (!self.history.is_empty()).then(|| {
            let row = |collection| {
                el("tr").each(history_row(collection).into_iter().map(|cell| el("td").with(cell)))
            };
            details(history_caption(self), table(&HISTORY, self.history.iter().map(row)))
                .flag("open", self.retention.is_none() && self.history.len() <= 4)
        });
        let heap = el("div.heap").needs(Style::Heap).with(self.retention.as_ref().map(retention_html));
        let chains = self.retention.as_ref().map(|retention| {
            let mut sheet = Sheet::default();
            retention_text(retention).lines().for_each(|line| sheet.add([Line::of("", line)]));
            sheet.picture(room)
        });
        let still = Picture::column(chains.into_iter().chain([shapes_sheet(self).picture(room), map]));
        Body::new(heap.class_if(self.retention.is_some(), "asked").with(census).with(history))
            .picture(still.described("The heap's values by shape, and its blocks"))
    }

    fn steps(&self) -> &[Decision] {
        &self.steps
    }
}

fn bytes(number: u64) -> String {
    format!("{} {}", thousands(number), if number == 1 { "byte" } else { "bytes" })
}

fn amount(amount: Amount) -> String {
    format!("{} ({})", count(amount.count as usize, "value"), bytes(amount.bytes))
}

fn total(heap: &Heap, of: fn(&ShapeCount) -> Amount) -> Amount {
    let mut sum = Amount::default();
    heap.shapes.iter().for_each(|shape| sum.add(of(shape)));
    sum
}

/// One pair of columns of the table of shapes: its heading, its colour, and its figures.
type Column = (&'static str, &'static str, fn(&ShapeCount) -> Amount);

fn columns(heap: &Heap) -> Vec<Column> {
    let mut columns: Vec<Column> = vec![("live", "green", |shape| shape.live)];
    if !heap.collected || heap.dead_bytes > 0 {
        columns.push(("dead", "red", |shape| shape.dead));
    }
    if heap.collected {
        columns.push(("freed", "orange", |shape| shape.freed));
    }
    columns
}

fn library_row(heap: &Heap) -> ShapeCount {
    ShapeCount { name: "(the standard library)".into(), live: heap.library, ..ShapeCount::default() }
}

fn figures(amount: Amount) -> [String; 2] {
    [amount.count, amount.bytes].map(|number| if number == 0 { "·".into() } else { thousands(number) })
}

fn headings(heap: &Heap) -> Vec<&'static str> {
    ["shape"].into_iter().chain(columns(heap).into_iter().flat_map(|(name, ..)| [name, "bytes"])).collect()
}

fn shapes_sheet(heap: &Heap) -> Sheet {
    let mut sheet = Sheet::headed(&headings(heap));
    for shape in heap.shapes.iter().chain([&library_row(heap)]) {
        let cells = columns(heap)
            .into_iter()
            .flat_map(|(_, colour, of)| figures(of(shape)).map(|figure| Line::of(colour, figure)));
        sheet.add([Line::of("bold", clip(&shape.name, MAX_NAME))].into_iter().chain(cells));
    }
    sheet
}

fn shapes_table(heap: &Heap) -> Element {
    let columns = columns(heap);
    let size = |shape: &ShapeCount| columns.iter().map(|(.., of)| of(shape).bytes).sum::<u64>();
    let largest = heap.shapes.iter().map(size).max().unwrap_or(0).max(1);
    let row = |shape: &ShapeCount| {
        let cells = columns.iter().flat_map(|&(_, colour, of)| {
            let [number, bytes] = figures(of(shape));
            [el("td.number").class(colour).with(number), el("td.number.soft").with(bytes)]
        });
        let name = el("td").tip(&clip(&shape.name, MAX_NAME)).with(clip_middle(&shape.name, 31));
        el("tr").with(name).each(cells)
    };
    let bar = |shape: &ShapeCount| {
        let part = |&(_, colour, of): &Column| {
            el("span")
                .class(colour)
                .attr("style", format_args!("width:{}%", (100 * of(shape).bytes).div_ceil(largest)))
        };
        el("td").with(el("span.share").each(columns.iter().map(part)))
    };
    let rows = heap
        .shapes
        .iter()
        .map(|shape| row(shape).with(bar(shape)))
        .chain([row(&library_row(heap)).class("soft")]);
    table(&[headings(heap), vec![""]].concat(), rows).class("figures")
}

fn history_caption(heap: &Heap) -> String {
    match heap.history.len() as u64 {
        listed if listed < heap.collections => {
            format!("The last {listed} of {} collections", thousands(heap.collections))
        }
        _ => "Collections so far".into(),
    }
}

/// Why there was a collection.
pub fn trigger(trigger: Trigger) -> &'static str {
    match trigger {
        Trigger::Allocation => "the allocation budget was spent",
        Trigger::Stress => "the collector is under stress",
        Trigger::Request => "it was asked for",
    }
}

fn history_row(collection: &Collection) -> Vec<String> {
    let megabytes = |bytes: u64| match bytes {
        0 => "under 0.1 MB".into(),
        _ => format!("{}.{} MB", thousands(bytes / 1_000_000), bytes / 100_000 % 10),
    };
    vec![
        thousands(collection.number),
        trigger(collection.trigger).into(),
        megabytes(collection.before_bytes),
        megabytes(collection.after_bytes),
    ]
}

/// Whether the value is alive, and what hangs on that: the rest of a sentence that starts with the value.
fn verdict(retention: &Retention) -> String {
    let listed = match retention.chains.len() {
        listed if (listed as u64) < retention.holders => format!(", of which {listed} are shown"),
        _ => String::new(),
    };
    match retention.holders {
        _ if !retention.on_heap => "takes no cell of the heap, so nothing needs to keep it alive.".into(),
        0 => "is dead: no root reaches it, so the next collection will free it.".into(),
        holders => format!(
            "is kept alive by {}{listed}. It alone keeps {} alive, itself included.",
            count(holders as usize, "holder"),
            amount(retention.retained)
        ),
    }
}

fn retention_text(retention: &Retention) -> String {
    let chain = |chain: &Chain| {
        let links = chain.links.iter().map(|link| {
            let gap = if link.skipped > 0 {
                format!("    … {}\n", count(link.skipped as usize, "more link"))
            } else {
                String::new()
            };
            let pointer =
                if link.pointer.is_empty() { String::new() } else { format!("{} ", clip(&link.pointer, 60)) };
            format!("{gap}    {pointer}→ {}\n", clip(&link.cell, MAX_NAME))
        });
        format!("  from {}\n{}", chain.roots, links.collect::<String>())
    };
    format!(
        "`{}` {}\n{}",
        clip(&retention.value, MAX_NAME),
        verdict(retention),
        retention.chains.iter().map(chain).collect::<String>()
    )
}

fn retention_html(retention: &Retention) -> Element {
    let chain = |chain: &Chain| {
        let links = chain.links.iter().enumerate().map(|(index, link)| {
            let gap = (link.skipped > 0)
                .then(|| el("span.soft").with(format!("… {} …", count(link.skipped as usize, "more link"))));
            let cell = el("code.cell")
                .class_if(index + 1 == chain.links.len(), "target")
                .with(clip_middle(&link.cell, 44));
            el("span.link").with(gap).with(el("code.pointer").with(clip(&link.pointer, 40))).with(cell)
        });
        el("div.chain").with(el("span.cell.roots").with(&chain.roots)).each(links)
    };
    el("div.retention")
        .with(el("p").with(el("code").with(clip(&retention.value, 60))).with(" ").with(verdict(retention)))
        .each(retention.chains.iter().map(chain))
}
