//! Reports as text, HTML, SVG and DOT.
