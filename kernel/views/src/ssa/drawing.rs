//! A control-flow graph as a picture, at one step or at several.
//!
//! All steps share one layout, so blocks stay put. Each distinct look of a block or an edge is drawn once, and
//! names the steps at which it shows. A graph that fits a screen is laid out flat. A larger one has a box for each
//! of its [regions](super::regions), and carries the measures that `fold.js` needs to fold them.

use std::collections::{BTreeSet, HashMap};

use petgraph::graph::NodeIndex;
use report::Block;
use serde_json::json;

use super::blocks::{Flow, Row};
use super::regions::{self, Kind, Region};
use crate::draw::assets::Script;
use crate::draw::line::Line;
use crate::draw::markup::{Element, Markup, el};
use crate::draw::picture::{
    BASELINE, LINE, Picture, arrow, group_at, label_cells, rect, rounded_path, text_width,
};
use crate::draw::plain::{self, count, name_of};
use crate::draw::source::Links;
use crate::draw::stepper::END;
use crate::layout::Rect;
use crate::layout::nested::{self, INSIDE, Item, Level, Piece, lay_out_nested};

const TITLE: i32 = 20;
const PADDING: i32 = 6;
const MIN_WIDTH: i32 = 84;
/// The most characters in a row, so that it is legible and whole in a pane beside its source.
const MAX_ROW: usize = 60;
/// How far in the rest of a longer row starts.
const HANG: usize = 9;
/// The room that a graph has on a 1280x720 screen, beside its source.
const SCREEN: (i32, i32) = (840, 480);
/// To fit that room, blocks with more rows than this are set in two columns; and if need be, shorter ones.
const COLUMN_LIMITS: [usize; 2] = [12, 5];
/// A flat graph may be this large, since it is still legible when it shrinks to the screen.
const LARGEST_FLAT: (i32, i32) = (1_100, 720);

/// The blocks that a graph has at one step, each with its rows.
pub type Version<'a> = Vec<(&'a Block, Vec<Row>)>;

/// A picture of a graph, and the buttons that fold it.
pub struct Drawing {
    /// The graph, unfolded.
    pub picture: Picture,
    /// One for its loops and one for its inlined calls, if it has such that fold.
    pub buttons: Markup,
}

/// Draws `versions`, one for each step. `flow` is their union.
pub fn draw(flow: &Flow, mut versions: Vec<Version>, links: &mut Links) -> Drawing {
    for (_, rows) in versions.iter_mut().flatten() {
        *rows = rows.drain(..).flat_map(wrapped).collect();
    }
    let mut at_steps = vec![Vec::new(); flow.graph.node_count()];
    for (step, version) in versions.iter().enumerate() {
        for (block, rows) in version {
            at_steps[flow.node(block).index()].push(Appearance { step, block, rows });
        }
    }
    let needs: Vec<Need> = at_steps.iter().map(|appearances| Need::of(flow, appearances)).collect();
    let lay_out = |column_limit: usize, regions: &[nested::Region]| {
        let sized = flow.graph.map(|node, _| needs[node.index()].size(column_limit), |_, ()| ());
        (lay_out_nested(&sized, &flow.loops, regions), column_limit)
    };

    let could_be_flat = needs.len() as i32 * TITLE * MIN_WIDTH <= LARGEST_FLAT.0 * LARGEST_FLAT.1;
    let flat = could_be_flat.then(|| {
        // A screen is wide and a graph is tall, so long blocks are set in two columns where that makes it fit.
        // One that grows has a narrow pane, and is followed downwards.
        COLUMN_LIMITS.into_iter().filter(|_| !flow.grows()).fold(lay_out(usize::MAX, &[]), |best, limit| {
            let other = (best.0.size.1 > SCREEN.1 && best.0.size.0 < SCREEN.0).then(|| lay_out(limit, &[]));
            other
                .filter(|(other, _)| other.size.0 <= SCREEN.0 && other.size.1 < best.0.size.1)
                .unwrap_or(best)
        })
    });
    let flat = flat.filter(|(level, _)| level.size.0 <= LARGEST_FLAT.0 && level.size.1 <= LARGEST_FLAT.1);
    let folds = flat.is_none();
    let blocks: Vec<&Block> = at_steps.iter().map(|appearances| appearances[0].block).collect();
    let regions = if folds { regions::find(flow, &blocks, links) } else { Vec::new() };
    let (level, column_limit) =
        flat.unwrap_or_else(|| lay_out(usize::MAX, &regions.iter().map(outline).collect::<Vec<_>>()));

    let mut painter = Painter {
        flow,
        at_steps,
        steps: versions.len(),
        needs,
        column_limit,
        regions,
        folds,
        links,
        kinds: BTreeSet::new(),
    };
    let mut graph = painter.level(&level);
    if folds {
        let sources = (0..).map_while(|id| painter.links.source(id));
        let calls: Vec<_> =
            sources.map(|source| (source.call.map(|call| call.inlining_id), name_of(&source.name))).collect();
        graph = graph.runs(Script::Fold).data("data-calls", json!(calls));
    }
    let button = |kind: &&str| {
        el("button").data("data-fold-all", kind).attr("aria-pressed", false).with(format!("Fold {kind}s"))
    };
    let description = format!("A control-flow graph of {}", count(blocks.len(), "block"));
    Drawing {
        picture: Picture { width: level.size.0, height: level.size.1, description, body: graph.finish() },
        buttons: painter.kinds.iter().rev().map(button).collect(),
    }
}

/// The room that a row's tag takes, in characters.
fn tag_width(row: &Row) -> usize {
    if row.tag.is_empty() { 0 } else { label_cells(plain::width(&row.tag)) + 3 }
}

/// A row as several, if it is too long. The first keeps the tag.
fn wrapped(mut row: Row) -> impl Iterator<Item = Row> {
    let limit = MAX_ROW - tag_width(&row).min(MAX_ROW / 2);
    let lines = std::mem::take(&mut row.line).wrapped(limit, HANG).into_iter();
    lines.map(move |line| Row { line, tag: std::mem::take(&mut row.tag), ..row.clone() })
}

fn outline(region: &Region) -> nested::Region {
    let title_width = text_width(region.title.width() + 2) + 2 * PADDING;
    nested::Region { head: region.head, members: region.members.clone(), title_width }
}

/// A block as it is at one step.
#[derive(Clone)]
struct Appearance<'a> {
    step: usize,
    block: &'a Block,
    rows: &'a [Row],
}

/// The room that a block needs at any step, in characters and rows.
#[derive(Clone, Copy)]
struct Need {
    title: usize,
    widest_row: usize,
    rows: usize,
}

impl Need {
    fn of(flow: &Flow, appearances: &[Appearance]) -> Need {
        let most =
            |measure: &dyn Fn(&Appearance) -> usize| appearances.iter().map(measure).max().unwrap_or(0);
        Need {
            title: most(&|at| flow.title(at.block).width()),
            widest_row: most(&|at| {
                at.rows.iter().map(|row| row.line.width() + tag_width(row)).max().unwrap_or(0)
            }),
            rows: most(&|at| at.rows.len()),
        }
    }

    fn columns(self, column_limit: usize) -> usize {
        if self.rows > column_limit { 2 } else { 1 }
    }

    fn size(self, column_limit: usize) -> (i32, i32) {
        let (columns, padded) = (self.columns(column_limit), |cells: usize| text_width(cells) + 2 * PADDING);
        let width = (padded(self.widest_row) * columns as i32).max(padded(self.title)).max(MIN_WIDTH);
        (width, TITLE + self.rows.div_ceil(columns) as i32 * LINE + 3)
    }
}

struct Painter<'a, 'sources> {
    flow: &'a Flow,
    /// Each node's appearances, in order of step.
    at_steps: Vec<Vec<Appearance<'a>>>,
    steps: usize,
    needs: Vec<Need>,
    column_limit: usize,
    regions: Vec<Region>,
    folds: bool,
    links: &'a mut Links<'sources>,
    /// The kinds of fold that have been drawn.
    kinds: BTreeSet<&'static str>,
}

impl Painter<'_, '_> {
    /// An attribute that only a graph which folds needs.
    fn measured(&self, element: Element, name: &'static str, numbers: &[i32]) -> Element {
        let words: Vec<String> = numbers.iter().map(i32::to_string).collect();
        if self.folds { element.data(name, words.join(" ")) } else { element }
    }

    /// Each distinct one of `looks`, shown at the steps that it was given for.
    fn distinct(&self, looks: impl IntoIterator<Item = (usize, Element)>) -> Markup {
        let mut steps_of: HashMap<Element, Vec<usize>> = HashMap::new();
        looks.into_iter().for_each(|(step, look)| steps_of.entry(look).or_default().push(step));
        let mut looks: Vec<_> = steps_of.into_iter().collect();
        looks.sort_by_key(|(_, steps)| steps[0]);
        let show = |(look, steps): (Element, Vec<usize>)| {
            if steps.len() == self.steps { look } else { look.at_steps(&steps) }
        };
        looks.into_iter().map(show).collect()
    }

    fn level(&mut self, level: &Level) -> Element {
        let mut group = self.measured(el("g.level"), "data-size", &[level.size.0, level.size.1]);
        // A box has a background, so edges lie above the items. None crosses one.
        for &(area, ref item) in &level.items {
            let placed = group_at(area.x, area.y).class("item");
            let placed = self.measured(placed, "data-area", &[area.x, area.y, area.width, area.height]);
            let own = Rect { x: 0, y: 0, ..area };
            let head = match item {
                Item::Node(node) => *node,
                Item::Box { region, .. } => self.regions[*region].head,
            };
            let placed = placed.during(self.flow.opened_at(self.flow.graph[head])..END);
            group.push(match item {
                Item::Node(node) => self.block(placed, *node, own),
                Item::Box { region, level, least_width } => {
                    let placed = self.measured(placed, "data-least", &[*least_width]);
                    self.region(placed, *region, own).with(
                        self.level(level)
                            .attr("transform", format_args!("translate({} {})", INSIDE.0, INSIDE.1)),
                    )
                }
            });
        }
        group.each(level.pieces.iter().map(|piece| self.piece(piece, &level.items[piece.from].1)))
    }

    fn region(&mut self, placed: Element, region: usize, area: Rect) -> Element {
        let Region { kind, title, members, .. } = &self.regions[region];
        self.kinds.insert(kind.word());
        let (keys, tint) = match *kind {
            Kind::Loop(_) => (String::new(), ""),
            Kind::Call(id) => {
                (self.links.key(self.links.source(id).and_then(|source| source.call)), self.links.tint(id))
            }
        };
        let words = el("text")
            .attr("x", PADDING)
            .attr("y", BASELINE + 3)
            .with(el("tspan.marker.soft").with("▾"))
            .with(" ")
            .with(el("tspan.name").with(title.spans()));
        let strip = Rect { width: outline(&self.regions[region]).title_width - 2, height: TITLE, x: 1, y: 1 };
        let handle = el("g.fold-title")
            .keys(&keys)
            .data("data-fold", kind.name())
            .with(rect("rect", strip))
            .with(words);
        // It lies under the head until the box is folded.
        let contents = Line::of("soft", count(members.len(), "block"))
            .svg(PADDING + text_width(2), TITLE + BASELINE + 1);
        placed
            .class(kind.word())
            .with(rect("rect.fold-box", area).class(tint).attr("rx", 7))
            .with(handle)
            .with(contents.class("contents"))
    }

    fn block(&mut self, placed: Element, node: NodeIndex, area: Rect) -> Element {
        let appearances = &self.at_steps[node.index()];
        if self.folds && appearances.iter().flat_map(|at| at.rows).any(|row| !row.tag.is_empty()) {
            self.kinds.insert(Kind::Call(0).word());
        }
        let columns = self.needs[node.index()].columns(self.column_limit) as i32;
        let looks = appearances.iter().map(|at| (at.step, self.look(at, area, columns)));
        placed.class_if(self.flow.loops.depth(node) > 0, "looping").with(self.distinct(looks))
    }

    fn look(&self, Appearance { block, rows, .. }: &Appearance, area: Rect, columns: i32) -> Element {
        let title = el("g")
            .keys(&format!("b{}", block.id))
            .with(
                rect("rect.title", Rect { x: 1, y: 1, width: area.width - 2, height: TITLE - 1 })
                    .attr("rx", 3),
            )
            .with(self.flow.title(block).svg(PADDING, BASELINE + 2));
        let (column_width, column_rows) = (area.width / columns, (area.height - TITLE) / LINE);
        let draw_row = |(index, row): (i32, &Row)| {
            let (left, top) = (index / column_rows * column_width, TITLE + 1 + index % column_rows * LINE);
            let area = Rect { x: left + 1, y: top, width: column_width - 2, height: LINE };
            let tag = (!row.tag.is_empty()).then(|| {
                let tag = el("text.tag").attr("x", area.right() - 4).attr("y", top + BASELINE);
                let tag = if self.folds {
                    tag.data("data-fold", Kind::Call(row.inlining_id).name()).with("▾ ")
                } else {
                    tag
                };
                tag.with(&row.tag)
            });
            self.measured(el("g"), "data-in", &[row.inlining_id as i32])
                .class(row.class)
                .keys(&row.keys)
                .during(row.since..END)
                .with(rect("rect", area).class(self.links.tint(row.inlining_id)))
                .with(row.line.svg(left + PADDING, top + BASELINE))
                .with(tag)
        };
        let divider = format!("M{column_width} {TITLE}V{}", area.height);
        el("g.look")
            .with(rect("rect.block", area).attr("rx", 4))
            .with(title)
            .each((0..).zip(*rows).map(draw_row))
            .with((columns > 1).then(|| el("path.divider").attr("d", divider)))
    }

    /// A piece shows at each step that has one of its edges. Where it leaves a branch, it says which side it is.
    fn piece(&self, piece: &Piece, from: &Item) -> Markup {
        let graph = &self.flow.graph;
        let ends: Vec<_> = piece.edges.iter().filter_map(|&edge| graph.edge_endpoints(edge)).collect();
        let blocks: BTreeSet<u32> = ends.iter().flat_map(|&(from, to)| [graph[from], graph[to]]).collect();
        let keys: Vec<String> = blocks.iter().map(|id| format!("b{id}")).collect();
        let mut labels: Vec<Option<Option<&str>>> = vec![None; self.steps];
        for &(source, target) in &ends {
            for Appearance { step, block, .. } in &self.at_steps[source.index()] {
                if let Some(side) = block.successors.iter().position(|&id| id == graph[target]) {
                    let is_branch = matches!(from, Item::Node(_)) && block.successors.len() == 2;
                    labels[*step] = Some(is_branch.then(|| ["T", "F"][side]));
                }
            }
        }
        let since = ends.iter().map(|&(from, _)| self.flow.closed_at(graph[from])).min().unwrap_or(0);
        let look = |label: Option<&str>| {
            let (x, y) = piece.route[0];
            let line =
                if piece.goes_on { el("g").with(rounded_path(&piece.route)) } else { arrow(&piece.route) };
            let line =
                line.class_if(piece.is_back, "back").data("data-of", keys.join(" ")).during(since..END);
            let label = label.map(|label| Line::of("", label).svg(x + 4, y + 11).class("label"));
            self.measured(line, "data-from", &[piece.from as i32]).with(label)
        };
        self.distinct(labels.into_iter().enumerate().filter_map(|(step, label)| Some((step, look(label?)))))
    }
}
