//! Each function's tier over time, with its cache changes and deopts. The clock is the order of events.

use std::cmp::Reverse;
use std::collections::HashSet;

use plotters::coord::types::RangedCoordf64;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};
use report::{Moment, MomentKind, Timeline};

use crate::draw::chart::{self, Area, Drawn, colour, font};
use crate::draw::frame::{Body, Heading, Room, View, legend, note};
use crate::draw::markup::{Markup, details, el, prose, table};
use crate::draw::picture::{Picture, rect, text_width};
use crate::draw::plain::{self, clip, count, headed, name_of};
use crate::layout::Rect;

const MAX_MOMENTS: usize = 400;
const MAX_FUNCTIONS: usize = 10;
const ROW: i32 = 42;
const WIDTH: i32 = 820;
const HEADINGS: [&str; 4] = ["event", "function", "what", "detail"];
const NOTHING: &str = "Nothing has happened yet.";

type Chart<'a, 'b> = ChartContext<'a, SVGBackend<'b>, Cartesian2d<RangedCoordf64, RangedCoordf64>>;

impl View for Timeline {
    fn heading(&self) -> Heading {
        let with =
            |kinds: &[MomentKind]| self.moments.iter().filter(|moment| kinds.contains(&moment.kind)).count();
        let heading = Heading::new("Timeline", "")
            .count(with(&[MomentKind::Optimize, MomentKind::Osr]), "optimization")
            .count(with(&[MomentKind::Deopt]), "deopt")
            .count(with(&[MomentKind::Cache]), "cache change");
        match self.dropped {
            0 => heading,
            dropped => heading.footer(format!("The oldest {dropped} events are no longer kept.")),
        }
    }

    fn text(&self) -> String {
        let row = |(number, moment): (u64, &Moment)| {
            vec![number.to_string(), name_of(&moment.function), what(moment), moment.detail.clone()]
        };
        if self.moments.is_empty() {
            NOTHING.to_owned()
        } else {
            headed(&HEADINGS, (1..).zip(&self.moments).map(row))
        }
    }

    fn body(&self, room: Room) -> Body {
        if self.moments.is_empty() {
            return Body::new(el("p").with(NOTHING));
        }
        let functions = busiest(&self.moments);
        let mut moments: Vec<&Moment> = self.moments.iter().collect();
        moments.retain(|moment| functions.contains(&moment.function.as_str()));
        if moments.len() > room.for_items(MAX_MOMENTS) {
            moments.retain(|moment| moment.kind != MomentKind::Cache);
            moments.drain(..moments.len().saturating_sub(room.for_items(MAX_MOMENTS)));
        }
        let hidden = count(self.moments.len() - moments.len(), "event");
        let omitted = (moments.len() < self.moments.len())
            .then(|| note(&format!("{hidden} not shown. `%timeline f` shows one function's.")));
        let picture = picture(&functions, &moments);
        let key = legend([
            ("soft", "━", "baseline"),
            ("green", "█", "optimized"),
            ("blue", "●", "cache change"),
            ("green", "▲", "optimize"),
            ("red", "✕", "deopt"),
            ("orange", "■", "discard or bailout"),
        ]);
        let rows = moments.iter().enumerate().map(|(index, moment)| {
            el("tr")
                .keys(&format!("e{index}"))
                .with(el("td.number.soft").with((index + 1).to_string()))
                .with(el("td.bold").with(name_of(&moment.function)))
                .with(el("td.plain").class(kind_colour(moment.kind)).with(what(moment)))
                .with(el("td.plain.wrap").with(prose(&clip(&moment.detail, 160))))
        });
        let list = details("Each event", el("div.viewport").with(table(&HEADINGS, rows)));
        Body::new(picture.inline().finish().with(key).with(omitted).with(list)).picture(picture)
    }
}

fn what(moment: &Moment) -> String {
    moment.opt_id.map_or(moment.kind.to_string(), |id| format!("{} (optimization {id})", moment.kind))
}

fn kind_colour(kind: MomentKind) -> &'static str {
    match kind {
        MomentKind::Baseline => "soft",
        MomentKind::Cache => "blue",
        MomentKind::Optimize | MomentKind::Osr => "green",
        MomentKind::Deopt => "red",
        MomentKind::Bailout | MomentKind::Discard => "orange",
    }
}

/// The functions that changed tier most often, in the order in which they first appear.
fn busiest(moments: &[Moment]) -> Vec<&str> {
    let mut seen = HashSet::new();
    let mut functions: Vec<&str> = moments.iter().map(|moment| moment.function.as_str()).collect();
    functions.retain(|&function| seen.insert(function));
    let changes = |function: &str| {
        let own = moments.iter().filter(|moment| moment.function == function);
        own.filter(|moment| !matches!(moment.kind, MomentKind::Baseline | MomentKind::Cache)).count()
    };
    let mut ranked = functions.clone();
    ranked.sort_by_cached_key(|function| Reverse(changes(function)));
    ranked.truncate(MAX_FUNCTIONS);
    functions.retain(|function| ranked.contains(function));
    functions
}

fn picture(functions: &[&str], moments: &[&Moment]) -> Picture {
    let mut targets = Markup::default();
    let size = (WIDTH, ROW * functions.len() as i32 + 44);
    let description = "Each function's tier, cache changes and deopts, in the order in which they happened";
    let mut picture = chart::picture(size, description, |area| draw(area, functions, moments, &mut targets));
    picture.body = targets.with(picture.body);
    picture
}

/// Draws the chart, and adds to `targets` something to point at for each moment.
fn draw(area: &Area, functions: &[&str], moments: &[&Moment], targets: &mut Markup) -> Drawn {
    let names: Vec<String> = functions.iter().map(|function| chart::label(&name_of(function), 22)).collect();
    let left = text_width(names.iter().map(|name| plain::width(name)).max().unwrap_or(0)) + 18;
    let end = moments.len() as f64 + 1.5;
    let mut builder = ChartBuilder::on(area);
    builder.margin_left(left).margin_right(16).x_label_area_size(42);
    let mut chart = builder.build_cartesian_2d(0.0..end, 0.0..functions.len() as f64)?;
    chart
        .configure_mesh()
        .disable_mesh()
        .disable_y_axis()
        .x_labels((moments.len() + 1).min(12))
        .x_label_formatter(&|x| format!("{x:.0}"))
        .x_desc("events, in order")
        .label_style(font("soft"))
        .axis_style(colour("line"))
        .draw()?;
    for (row, (function, name)) in functions.iter().zip(names).enumerate() {
        let y = (functions.len() - row) as f64 - 0.62;
        let right_aligned = font("ink").pos(Pos::new(HPos::Right, VPos::Center));
        chart.draw_series([EmptyElement::at((0.0, y)) + Text::new(name, (-8, 0), right_aligned)])?;
        let own: Vec<(f64, &Moment)> = (1..)
            .map(f64::from)
            .zip(moments.iter().copied())
            .filter(|(_, moment)| moment.function == *function)
            .collect();
        draw_tiers(&mut chart, &own, (end, y))?;
        // Deopts are named where the name does not run into the one before.
        let mut label_from = 0;
        for &(x, moment) in &own {
            let point = (x, y);
            draw_marker(&mut chart, moment.kind, point)?;
            let (pixel_x, pixel_y) = chart.backend_coord(&point);
            let text = chart::label(moment.detail.split(':').next().unwrap_or_default(), 20);
            let half = text_width(plain::width(&text)) / 2;
            if moment.kind == MomentKind::Deopt && pixel_x - half >= label_from {
                label_from = pixel_x + half + 6;
                let centred = font("red").pos(Pos::new(HPos::Center, VPos::Center));
                area.draw_text(&text, &centred, (pixel_x.min(WIDTH - half), pixel_y - 19))?;
            }
            let target = Rect { x: pixel_x - 9, y: pixel_y - 13, width: 18, height: 26 };
            let tip = format!("{}: {}", what(moment), clip(&moment.detail, 160));
            let keys = format!("e{}", x as usize - 1);
            targets
                .push(el("g").keys(&keys).tip(tip.trim_end_matches([':', ' '])).with(rect("rect", target)));
        }
    }
    Ok(())
}

/// A function's line up to `end`: thin in baseline code, and thick from each optimization to its end.
fn draw_tiers(chart: &mut Chart, own: &[(f64, &Moment)], (end, y): (f64, f64)) -> Drawn {
    let start = own.first().map_or(0.0, |(x, _)| *x);
    chart.draw_series([PathElement::new([(start, y), (end, y)], colour("soft").stroke_width(3))])?;
    for (index, &(x, moment)) in own.iter().enumerate() {
        if matches!(moment.kind, MomentKind::Optimize | MomentKind::Osr) {
            let ends_it =
                |(_, later): &&(f64, &Moment)| later.opt_id == moment.opt_id && later.kind != moment.kind;
            let until = own[index + 1..].iter().find(ends_it).map_or(end, |(x, _)| *x);
            chart.draw_series([Rectangle::new(
                [(x, y - 0.11), (until, y + 0.11)],
                colour("green").filled(),
            )])?;
        }
    }
    Ok(())
}

fn draw_marker(chart: &mut Chart, kind: MomentKind, point: (f64, f64)) -> Drawn {
    let paint = colour(kind_colour(kind));
    match kind {
        MomentKind::Baseline => chart.draw_series([Circle::new(point, 4, paint.filled())]),
        MomentKind::Cache => chart.draw_series([Circle::new(point, 5, paint.filled())]),
        MomentKind::Optimize | MomentKind::Osr => {
            chart.draw_series([TriangleMarker::new(point, 11, paint.filled())])
        }
        MomentKind::Deopt => chart.draw_series([Cross::new(point, 7, paint.stroke_width(4))]),
        MomentKind::Bailout | MomentKind::Discard => {
            chart.draw_series([EmptyElement::at(point) + Rectangle::new([(-6, -7), (6, 7)], paint.filled())])
        }
    }
    .map(drop)
}
