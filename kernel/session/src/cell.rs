//! Splits a cell into its parts: runs of JavaScript, command lines, and Rust.

use crate::scanner::Scanner;

#[derive(Debug, PartialEq)]
pub enum Part<'a> {
    /// `line` is the number of the cell's lines above this code.
    JavaScript { code: &'a str, line: usize },
    /// One line, with its `%`.
    Command(&'a str),
    /// Everything below a `%%rust` line, which is line number `line` of the cell.
    Rust { code: &'a str, line: usize },
}

pub fn split(cell: &str) -> Vec<Part<'_>> {
    let cell = cell.strip_prefix('\u{feff}').unwrap_or(cell);
    let mut parts = Vec::new();
    let mut scanner = Scanner::default();
    let (mut code_start, mut code_line, mut offset) = (0, 0, 0);
    for (number, line) in cell.split_inclusive('\n').enumerate() {
        let line_start = offset;
        offset += line.len();
        if !is_command(line, &scanner) {
            scanner.feed(line);
            continue;
        }
        parts.extend(javascript(&cell[code_start..line_start], code_line));
        if line.trim() == "%%rust" {
            parts.push(Part::Rust { code: &cell[offset..], line: number + 1 });
            return parts;
        }
        parts.push(Part::Command(line.trim()));
        (scanner, code_start, code_line) = (Scanner::default(), offset, number + 1);
    }
    parts.extend(javascript(&cell[code_start..], code_line));
    parts
}

/// A part's code, with blank lines in place of the `line` lines above it, so that positions in it are the cell's.
pub fn in_place(code: &str, line: usize) -> String {
    "\n".repeat(line) + code
}

fn javascript(code: &str, line: usize) -> Option<Part<'_>> {
    (!code.trim().is_empty()).then_some(Part::JavaScript { code, line })
}

/// An indented command counts too, wherever its `%` could not be the remainder operator.
fn is_command(line: &str, scanner: &Scanner) -> bool {
    let line = if scanner.after_operand() { line } else { line.trim_start() };
    let name = line.strip_prefix("%%").or_else(|| line.strip_prefix('%'));
    scanner.in_code() && name.is_some_and(|name| name.starts_with(char::is_alphabetic))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn commands(cell: &str) -> Vec<&str> {
        split(cell)
            .into_iter()
            .filter_map(|part| if let Part::Command(line) = part { Some(line) } else { None })
            .collect()
    }

    #[test]
    fn code_and_commands_keep_their_order_and_lines() {
        assert_eq!(
            split("f(1)\r\n%graph f\r\n\r\nf(2)"),
            [
                Part::JavaScript { code: "f(1)\r\n", line: 0 },
                Part::Command("%graph f"),
                Part::JavaScript { code: "\r\nf(2)", line: 2 }
            ]
        );
    }

    #[test]
    fn a_percent_sign_in_text_or_arithmetic_is_not_a_command() {
        for cell in [
            "`a\n%graph f\n`",
            "`${ {a: `x`}.a }\n%graph f\n`",
            "/* a\n%graph f\n*/",
            "'a\\\n%graph f'",
            "'a\\\r\n%graph f'",
            "x = 7\n% y",
            "x = 7\n  %step",
            "a.in / 2 + `/\n%graph f`",
            "i++ / 2 + `/\n%graph f`",
        ] {
            assert_eq!(commands(cell), [""; 0], "{cell}");
        }
    }

    #[test]
    fn a_quote_in_a_comment_or_pattern_hides_no_command() {
        for code in
            ["// it`s", "x = /[/`]/", "if (a) /`/.test(b)", "'`'", "`\\``", "'unclosed", "f(); /* ` */"]
        {
            assert_eq!(commands(&format!("{code}\n%graph f")), ["%graph f"], "{code}");
        }
        assert_eq!(commands("f();\n  %graph f"), ["%graph f"]);
    }

    #[test]
    fn rust_takes_the_rest_of_the_cell() {
        assert_eq!(split("\n%%rust\nlet a = 7\n%b;"), [Part::Rust { code: "let a = 7\n%b;", line: 2 }]);
    }
}
