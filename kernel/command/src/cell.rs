//! Splits a cell into its parts: runs of JavaScript, command lines, and Rust.

use crate::scanner::{Scanner, is_word_character};

/// A piece of a cell that runs by itself.
#[derive(Debug, PartialEq)]
pub enum Part<'a> {
    /// A run of lines between commands.
    JavaScript {
        /// Those lines, with their endings.
        code: &'a str,
        /// How many of the cell's lines are above them, so that an error can give its line in the cell.
        line: usize,
    },
    /// One line, with its `%`.
    Command(&'a str),
    /// All that is below a `%%rust` line.
    Rust {
        /// The Rust, without that line.
        code: &'a str,
        /// How many of the cell's lines are above the code.
        line: usize,
    },
}

/// The parts of a cell, in order. Blank lines between commands are no part.
pub fn split(cell: &str) -> Vec<Part<'_>> {
    let cell = without_mark(cell);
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

/// A cell without the byte order mark that a file may have given it.
pub fn without_mark(cell: &str) -> &str {
    cell.strip_prefix('\u{feff}').unwrap_or(cell)
}

/// A part's code, with blank lines in place of the `line` lines above it, so that positions in it are the cell's.
pub fn in_place(code: &str, line: usize) -> String {
    "\n".repeat(line) + code
}

fn javascript(code: &str, line: usize) -> Option<Part<'_>> {
    (!code.trim().is_empty()).then_some(Part::JavaScript { code, line })
}

fn is_command(line: &str, scanner: &Scanner) -> bool {
    let text = line.trim_start();
    let name = text.strip_prefix("%%").or_else(|| text.strip_prefix('%'));
    if !scanner.in_code()
        || !name.is_some_and(|name| name.starts_with(char::is_alphabetic))
        || is_native_call(text)
    {
        return false;
    }
    // At the margin it is always a command. Elsewhere a long expression may go on with a remainder.
    let is_at_margin = text == line && scanner.depth() == 0;
    is_at_margin || !scanner.after_operand() || !reads_as_remainder(text.trim_end())
}

/// Whether a line starts in V8's natives syntax, as `%DeoptimizeNow()` does. No command has a capital.
fn is_native_call(line: &str) -> bool {
    let name = &line[1..];
    name.starts_with(|first: char| first.is_ascii_uppercase())
        && name.trim_start_matches(is_word_character).trim_start().starts_with('(')
}

/// Whether a line such as `%size + 1` is better taken for the end of an expression than for a command.
fn reads_as_remainder(line: &str) -> bool {
    let after_name = line[1..].trim_start_matches(is_word_character);
    let (name, rest) = (&line[1..line.len() - after_name.len()], after_name.trim_start());
    let next_word = &rest[..rest.len() - rest.trim_start_matches(is_word_character).len()];
    let is_option = rest.strip_prefix("--").is_some_and(|option| option.starts_with(char::is_alphabetic));
    // No expression has two operands in a row.
    let is_no_expression = name.is_empty()
        || is_option
        || rest.starts_with(['"', '\'', '{', '~'])
        || !["", "in", "instanceof"].contains(&next_word);
    let has_operand = rest != after_name
        && (rest.starts_with(['(', '[', '.'])
            || rest.strip_prefix('/').is_some_and(|path| !path.starts_with(' ')));
    let is_whole_command = (rest.is_empty() || rest == "?" || has_operand) && crate::parse(line).is_ok();
    !is_no_expression && !is_whole_command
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
            "x = 7\n  %step + 1",
            "x = 7\n  %step - y",
            "x = 7\n  %set;",
            "x = 7\n  %step ? a : b",
            "x = 7\n  %size in table",
            "x = 7\n  %size (2)",
            "x = (7\n%size)",
            "f();\n%OptimizeFunctionOnNextCall(f);",
            "function f() {\n%DeoptimizeNow ()\n}",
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
    fn an_indented_command_needs_no_semicolon_above_it() {
        for line in [
            "%graph f",
            "%grpah f",
            "%graph?",
            "%timeline",
            "%deopts // all of them",
            "%graph --states f",
            "%shapes [a, b]",
            "%step (1, f())",
            "%run ./a.js",
            "%run /a.js",
        ] {
            assert_eq!(commands(&format!("f(1)\n  {line}\n")), [line]);
        }
        assert!(matches!(split("f(1)\n  %%rust\n1")[1], Part::Rust { .. }));
    }

    #[test]
    fn rust_takes_the_rest_of_the_cell() {
        assert_eq!(split("\n%%rust\nlet a = 7\n%b;"), [Part::Rust { code: "let a = 7\n%b;", line: 2 }]);
    }
}
