//! A map of the heap. Each block is a square that is read like a page, and blocks of one size of cell stand together.

use std::fmt::Write;

use report::{CellSize, Heap, Occupancy};

use crate::draw::frame::Room;
use crate::draw::line::Line;
use crate::draw::markup::{Markup, el};
use crate::draw::picture::{BASELINE, LINE, Picture, label_width};
use crate::draw::plain::{self, count, headed, thousands};

const WIDTH: i32 = 440;
/// A square has this many parts along each side.
const SIDE: i32 = CellSize::PARTS.isqrt() as i32;
const GAP: i32 = 2;
const GROUP_GAP: i32 = 10;
const MAX_OF_ONE_SIZE: usize = 200;

/// What a part may hold, its class, and what the legend calls it.
pub const LEGEND: [(Occupancy, &str, &str); 5] = [
    (Occupancy::Live, "green", "live"),
    (Occupancy::PartlyLive, "green partly", "partly live"),
    (Occupancy::Dead, "red", "dead"),
    (Occupancy::Library, "soft partly", "the library's or engine's"),
    (Occupancy::Free, "vacant", "free"),
];

fn name(size: &CellSize) -> String {
    size.bytes.map_or("large".into(), |bytes| format!("{} B", thousands(bytes)))
}

pub fn caption(heap: &Heap) -> String {
    let blocks: u64 = heap.sizes.iter().map(|size| size.blocks).sum();
    format!("{} of {} KiB, by size of cell", count(blocks as usize, "block"), heap.block_bytes >> 10)
}

/// A row for each size. Text is the same in every run, so where the layout is not, it gives the fewest blocks that
/// would do.
pub fn text(heap: &Heap) -> String {
    let blocks = |size: &CellSize| match size.bytes {
        Some(bytes) if heap.layout_varies => {
            (size.live + size.dead).div_ceil((heap.block_bytes / bytes.max(1)).max(1))
        }
        _ => size.blocks,
    };
    let row = |size: &CellSize| {
        [name(size)].into_iter().chain([blocks(size), size.live, size.dead].map(thousands)).collect()
    };
    let (title, heading) = match heap.layout_varies {
        true => (format!("Blocks of {} KiB, by size of cell", heap.block_bytes >> 10), "blocks, at least"),
        false => (caption(heap), "blocks"),
    };
    format!("{title}\n{}", headed(&["cell", heading, "live", "dead"], heap.sizes.iter().map(row)))
}

/// Adds the outline of a run of parts to `path`, a row at a time.
fn outline(path: &mut String, (x, y): (i32, i32), unit: i32, mut parts: std::ops::Range<i32>) {
    while !parts.is_empty() {
        let (row, column) = (parts.start / SIDE, parts.start % SIDE);
        let length = parts.end - parts.start;
        let (across, down) = if column == 0 && length >= SIDE {
            (SIDE, length / SIDE)
        } else {
            (length.min(SIDE - column), 1)
        };
        let _ =
            write!(path, "M{} {}h{}v{}h-{2}z", x + column * unit, y + row * unit, across * unit, down * unit);
        parts.start += across * down;
    }
}

pub fn picture(heap: &Heap, room: Room) -> Picture {
    let shown = |size: &CellSize| size.maps.len().min(room.for_items(MAX_OF_ONE_SIZE));
    let unit = match heap.sizes.iter().map(shown).sum() {
        0..=12 => 7,
        13..=40 => 5,
        41..=120 => 3,
        121..=600 => 2,
        _ => 1,
    };
    let pitch = SIDE * unit + GAP;
    let (mut body, mut x, mut top, mut bottom) = (Markup::default(), 1, 0, 0);
    for size in &heap.sizes {
        let mut label = name(size);
        if (shown(size) as u64) < size.blocks {
            label += &format!(": the first {} of {} blocks", shown(size), thousands(size.blocks));
        }
        let across = (shown(size) as i32).clamp(1, WIDTH / pitch);
        let width = (across * pitch).max(label_width(plain::width(&label) + 1));
        if x > 1 && x + width > WIDTH {
            (x, top) = (1, bottom);
        }
        let (mut paths, mut frames) = (LEGEND.map(|_| String::new()), String::new());
        for (index, map) in (0..).zip(&size.maps[..shown(size)]) {
            let corner = (x + index % across * pitch, top + LINE + index / across * pitch);
            let mut start = 0;
            for &(occupancy, length) in map {
                let path = LEGEND.iter().position(|entry| entry.0 == occupancy).unwrap_or_default();
                outline(&mut paths[path], corner, unit, start..start + i32::from(length));
                start += i32::from(length);
            }
            outline(&mut frames, corner, unit, 0..SIDE * SIDE);
            bottom = bottom.max(corner.1 + pitch);
        }
        let fills = LEGEND.iter().zip(paths).filter(|(_, path)| !path.is_empty());
        let tip = format!(
            "{}, with {} live and {} dead values of the program's.",
            count(size.blocks as usize, "block"),
            thousands(size.live),
            thousands(size.dead)
        );
        body.push(
            el("g")
                .tip(&tip)
                .with(Line::of("", label).svg(x, top + BASELINE + 1).class("label"))
                .with(el("path.outline").attr("d", frames))
                .each(fills.map(|((_, class, _), path)| el("path").class(class).attr("d", path))),
        );
        x += width + GROUP_GAP;
    }
    Picture { width: WIDTH + 2, height: bottom + 1, description: "The heap's blocks".into(), body }
}
