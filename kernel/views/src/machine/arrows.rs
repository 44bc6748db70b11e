//! Jump arrows in the margin of a listing. Short jumps get the lanes nearest the code, so that they nest.

use crate::draw::markup::{Element, el};
use crate::draw::picture::arrow;

/// Jumps that find no lane go undrawn; their text still names the target.
const MAX_LANES: usize = 7;
/// The height of a listing's row, as in `listing.css`.
const ROW: i32 = 19;
const LANE: i32 = 7;

/// A jump from one row to another.
pub struct Jump {
    pub from: usize,
    pub to: usize,
    /// The keys of both its ends.
    pub keys: String,
}

impl Jump {
    fn rows(&self) -> std::ops::RangeInclusive<usize> {
        self.from.min(self.to)..=self.from.max(self.to)
    }
}

pub struct Arrows {
    lanes: Vec<Vec<Jump>>,
}

impl Arrows {
    pub fn new(mut jumps: Vec<Jump>) -> Arrows {
        jumps.sort_by_key(|jump| jump.from.abs_diff(jump.to));
        let mut lanes: Vec<Vec<Jump>> = Vec::new();
        for jump in jumps {
            let clashes = |other: &Jump| {
                other.to != jump.to
                    && other.rows().start() <= jump.rows().end()
                    && jump.rows().start() <= other.rows().end()
            };
            match lanes.iter().position(|lane| !lane.iter().any(clashes)) {
                Some(lane) => lanes[lane].push(jump),
                None if lanes.len() < MAX_LANES => lanes.push(vec![jump]),
                None => {}
            }
        }
        Arrows { lanes }
    }

    pub fn width(&self) -> i32 {
        self.lanes.len() as i32 * LANE + 12
    }

    pub fn svg(&self, rows: usize) -> Element {
        let (width, middle) = (self.width(), |row: usize| row as i32 * ROW + ROW / 2);
        let arrows = (0..).zip(&self.lanes).flat_map(|(lane, jumps)| {
            jumps.iter().map(move |jump| {
                let (x, from, to) = (width - 14 - lane * LANE, middle(jump.from), middle(jump.to));
                let drawn = arrow(&[(width, from), (x, from), (x, to), (width, to)]);
                drawn.class_if(jump.to <= jump.from, "back").attr("data-of", &jump.keys)
            })
        });
        el("svg.picture.arrows")
            .attr("width", width)
            .attr("height", rows as i32 * ROW)
            .attr("aria-hidden", true)
            .each(arrows)
    }

    /// The margin of each row, in box-drawing characters.
    pub fn text(&self, rows: usize) -> Vec<String> {
        let width = self.lanes.len();
        let mut grid = vec![vec![' '; width + usize::from(width > 0)]; rows];
        for (column, jumps) in self.lanes.iter().rev().enumerate() {
            for jump in jumps {
                for row in jump.rows() {
                    let cell = &mut grid[row][column];
                    let corner = if row == *jump.rows().start() { '┌' } else { '└' };
                    *cell = match (row == jump.from || row == jump.to, *cell) {
                        (false, ' ' | '─') => '│',
                        (false, '│') => '│',
                        (true, ' ' | '─') => corner,
                        (true, same) if same == corner => corner,
                        _ => '├',
                    };
                }
                for row in [jump.from, jump.to] {
                    grid[row][column + 1..]
                        .iter_mut()
                        .filter(|cell| **cell == ' ')
                        .for_each(|cell| *cell = '─');
                }
                grid[jump.to][width] = '►';
            }
        }
        grid.into_iter().map(String::from_iter).collect()
    }
}
