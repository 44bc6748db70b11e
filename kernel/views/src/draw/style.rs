//! The style sheets and scripts of `assets/views`. Every output carries its own, so they are shrunk first.

use std::sync::LazyLock;

/// The text of a file in `assets/views`.
macro_rules! asset {
    ($name:literal) => {
        include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/../../assets/views/", $name))
    };
}
pub(crate) use asset;

/// A colour of `palette.css`, in each theme.
pub struct Colour {
    pub name: &'static str,
    pub light: &'static str,
    pub dark: &'static str,
}

/// The palette is defined once, in CSS; charts and stand-alone pictures read it from there.
pub static PALETTE: LazyLock<Vec<Colour>> = LazyLock::new(|| {
    let parse = |line: &'static str| {
        let (name, colours) = line.trim().strip_prefix("--")?.split_once(": light-dark(")?;
        let (light, dark) = colours.strip_suffix(");")?.split_once(", ")?;
        Some(Colour { name, light, dark })
    };
    asset!("palette.css").lines().filter_map(parse).collect()
});

/// `css` without comments, line breaks and indentation.
pub fn shrink_css(css: &str) -> String {
    let mut parts = css.split("/*");
    let first = parts.next().unwrap_or_default();
    let uncommented = parts.map(|part| part.split_once("*/").map_or("", |(_, after)| after));
    let joined: String =
        std::iter::once(first).chain(uncommented).flat_map(str::lines).map(str::trim).collect();
    [(": ", ":"), ("; ", ";"), (" {", "{"), ("{ ", "{"), (" }", "}"), (", ", ","), (";}", "}")]
        .iter()
        .fold(joined, |css, (from, to)| css.replace(from, to))
}

/// `script` without indentation and whole-line comments.
pub fn shrink_script(script: &str) -> String {
    let lines = script.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with("//"));
    lines.collect::<Vec<_>>().join("\n")
}

/// `css` for an SVG file. Image editors know no CSS variables, so the colours are written out.
pub fn with_literal_colours(css: &str) -> String {
    let css = shrink_css(css);
    let resolve = |css: &str, pick: fn(&Colour) -> &'static str| {
        PALETTE
            .iter()
            .fold(css.to_owned(), |css, colour| css.replace(&format!("var(--{})", colour.name), pick(colour)))
    };
    let coloured: String = css.split_inclusive('}').filter(|rule| rule.contains("var(")).collect();
    let (light, dark) = (resolve(&css, |colour| colour.light), resolve(&coloured, |colour| colour.dark));
    format!("{light}@media (prefers-color-scheme:dark){{{dark}}}")
}

/// The class that tints whatever belongs to an inlining; the outermost function has none.
pub fn tint(inlining_id: u32) -> &'static str {
    const TINTS: [&str; 5] = ["tint1", "tint2", "tint3", "tint4", "tint5"];
    inlining_id.checked_sub(1).map_or("", |index| TINTS[index as usize % TINTS.len()])
}

/// The background of a row that names an inlining, in a picture.
pub fn title_tint(inlining_id: u32) -> &'static str {
    if inlining_id == 0 { "title" } else { tint(inlining_id) }
}
