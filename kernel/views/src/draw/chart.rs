//! Charts by plotters, made to follow the theme.
//!
//! plotters writes literal colours. Charts use the light palette's, and a style rule for each one swaps in
//! the current theme's.

use plotters::coord::Shift;
use plotters::prelude::*;

use super::markup::{Markup, legal};
use super::picture::Picture;
use super::plain::clip;
use super::style::PALETTE;

pub type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;
pub type Drawn = Result<(), DrawingAreaErrorKind<std::io::Error>>;

/// A colour of `palette.css`.
pub fn colour(name: &str) -> RGBColor {
    let digits = PALETTE.iter().find(|colour| colour.name == name).map_or("", |colour| &colour.light[1..]);
    let [_, red, green, blue] = u32::from_str_radix(digits, 16).unwrap_or(0).to_be_bytes();
    RGBColor(red, green, blue)
}

/// The style of a chart's text.
pub fn font(name: &str) -> TextStyle<'static> {
    ("monospace", 16).into_font().color(&colour(name))
}

/// A user's text, fit to be a label.
pub fn label(text: &str, limit: usize) -> String {
    clip(text, limit).chars().map(legal).collect()
}

/// The rules that recolour whichever charts are in `markup`.
pub fn theme_css(markup: &str) -> String {
    let mut css = String::new();
    if markup.contains("class=\"chart\"") {
        for colour in PALETTE.iter() {
            for property in ["fill", "stroke"] {
                let attribute = format!("{property}=\"{}\"", colour.light.to_uppercase());
                if markup.contains(&attribute) {
                    css += &format!(".chart [{attribute}]{{{property}:var(--{})}}", colour.name);
                }
            }
        }
    }
    css
}

/// The picture that `draw` makes on an area of this size.
pub fn picture(size: (i32, i32), description: &str, draw: impl FnOnce(&Area) -> Drawn) -> Picture {
    let mut svg = String::new();
    let area = SVGBackend::with_string(&mut svg, (size.0 as u32, size.1 as u32)).into_drawing_area();
    draw(&area).and_then(|()| area.present()).expect("drawing into a string cannot fail");
    drop(area);
    let content = svg.split_once('>').and_then(|(_, rest)| rest.rsplit_once("</svg>")).unwrap_or_default().0;
    let body = Markup::trusted(format!("<g class=\"chart\">{}</g>", content.replace('\n', "")));
    Picture { width: size.0, height: size.1, description: description.to_owned(), body }
}
