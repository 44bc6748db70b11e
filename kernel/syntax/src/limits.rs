//! Bounds on a script's size and nesting, checked before it is parsed.
//!
//! The parser and both compilers recurse on the tree, and a native stack overflow cannot be caught. So one quick
//! pass over rough tokens bounds the tree's depth first. A tree gets deeper with each open bracket, but also with each
//! link of a chain such as `a + b + c`, `!!!x` or `else if`; a chain ends at a comma or at the end of its statement.
//! In `(a + b) + c` a link lies above a bracket that has already closed, so a level also remembers its tallest operand.

use crate::SyntaxError;
use crate::ast::is_line_break;

/// The longest script, in bytes.
pub const MAX_SOURCE_BYTES: usize = 64 << 20;
/// The most brackets, of any kind, that may be open at once.
pub const MAX_BRACKETS: usize = 1000;
/// The most parentheses that may be open at once: the parser's search for arrow functions is quadratic in this.
pub const MAX_PARENTHESES: usize = 250;
/// The most operators and statements that may enclose one another.
pub const MAX_CHAIN: usize = 5000;
/// The native stack that is enough for any script within these limits, even in a debug build.
pub const STACK_BYTES: usize = 64 << 20;

/// The text between one pair of brackets.
#[derive(Default)]
struct Level {
    opener: Opener,
    /// The chain that leads up to the opening bracket.
    outside: usize,
    statement_links: usize,
    expression_links: usize,
    /// The height of the tallest bracket that has closed in the current expression.
    tallest_operand: usize,
    /// The most that has stood on top of `outside`.
    height: usize,
    /// Each `do` that waits for its `while`.
    open_dos: usize,
}

impl Level {
    fn links(&self) -> usize {
        self.statement_links + self.expression_links
    }

    fn end_expression(&mut self) {
        (self.expression_links, self.tallest_operand) = (0, 0);
    }

    fn end_statement(&mut self) {
        self.statement_links = 0;
        self.end_expression();
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Opener {
    #[default]
    Brace,
    Square,
    Parenthesis,
    /// The parenthesis after `if`, `for` or `while`.
    Header,
    /// The `${` of a template.
    Substitution,
}

/// What the last token says about the next.
#[derive(Clone, Copy, PartialEq)]
enum After {
    Operator,
    HeaderKeyword,
    Operand,
    /// A `;` or `}`.
    Statement,
}

struct Scanner<'a> {
    text: &'a str,
    at: usize,
    level: Level,
    enclosing: Vec<Level>,
    parentheses: usize,
    after: After,
    on_new_line: bool,
}

pub(crate) fn check(text: &str) -> Result<(), SyntaxError> {
    if text.len() > MAX_SOURCE_BYTES {
        let message = format!("The script is too large: the limit is {} MiB", MAX_SOURCE_BYTES >> 20);
        return Err(SyntaxError::new(message, 0..0));
    }
    let mut scanner = Scanner {
        text,
        at: 0,
        level: Level::default(),
        enclosing: Vec::new(),
        parentheses: 0,
        after: After::Statement,
        on_new_line: false,
    };
    if text.starts_with("#!") {
        scanner.skip_line();
    }
    while scanner.at < text.len() {
        let start = scanner.at;
        scanner.token();
        let level = &mut scanner.level;
        level.height = level.height.max(level.links() + level.tallest_operand);
        let excess = if scanner.enclosing.len() > MAX_BRACKETS {
            format!("{MAX_BRACKETS} open brackets")
        } else if scanner.parentheses > MAX_PARENTHESES {
            format!("{MAX_PARENTHESES} open parentheses")
        } else if scanner.level.outside + scanner.level.height > MAX_CHAIN {
            format!("{MAX_CHAIN} chained operators or statements")
        } else {
            continue;
        };
        let message = format!("The script is nested too deeply: the limit is {excess}");
        return Err(SyntaxError::new(message, start..scanner.at.min(text.len())));
    }
    Ok(())
}

impl Scanner<'_> {
    /// Whether the next token starts a statement, provided that it is of a kind that cannot continue one.
    fn is_between_statements(&self) -> bool {
        self.after == After::Statement || self.after == After::Operand && self.on_new_line
    }

    fn next_character(&mut self) -> Option<char> {
        let character = self.text[self.at..].chars().next()?;
        self.at += character.len_utf8();
        Some(character)
    }

    fn skip_while(&mut self, skipped: impl Fn(char) -> bool) {
        let rest = &self.text[self.at..];
        self.at += rest.find(|character| !skipped(character)).unwrap_or(rest.len());
    }

    fn skip_line(&mut self) {
        self.skip_while(|character| !is_line_break(character));
    }

    fn token(&mut self) {
        let start = self.at;
        let rest = &self.text[start..];
        let Some(character) = self.next_character() else { return };
        let is_prefix = ["++", "--", "!", "~"].iter().any(|prefix| rest.starts_with(prefix));
        if is_prefix && !rest.starts_with("!=") && self.is_between_statements() {
            self.level.end_statement();
            self.after = After::Operator;
        }
        self.after = match character {
            _ if character.is_whitespace() || character == '\u{feff}' => {
                self.on_new_line |= is_line_break(character);
                return;
            }
            '/' | '<' if rest.starts_with("//") || rest.starts_with("<!--") => return self.skip_line(),
            '/' if rest.starts_with("/*") => {
                self.at = start + rest[2..].find("*/").map_or(rest.len(), |end| end + 4);
                self.on_new_line |= self.text[start..self.at].contains(is_line_break);
                return;
            }
            '/' if self.after != After::Operand => self.quoted('/'),
            '"' | '\'' => self.quoted(character),
            '`' => {
                self.level.expression_links += 1;
                self.template()
            }
            '(' if self.after == After::HeaderKeyword => self.open(Opener::Header),
            '(' => self.open(Opener::Parenthesis),
            '[' => self.open(Opener::Square),
            '{' => self.open(Opener::Brace),
            ')' | ']' | '}' => self.close(),
            ',' | ';' => {
                self.level.end_expression();
                if character == ';' { After::Statement } else { After::Operator }
            }
            _ if is_word(character) => {
                self.skip_while(is_word);
                self.word(start)
            }
            '+' | '-' if rest[1..].starts_with(character) => {
                self.at += 1;
                self.level.expression_links += 1;
                if self.after == After::Operand { After::Operand } else { After::Operator }
            }
            _ => {
                // `===`, `&&` and the like are one link.
                self.skip_while(|next| matches!(next, '=' | '&' | '|' | '>'));
                self.level.expression_links += 1;
                After::Operator
            }
        };
        self.on_new_line = false;
    }

    fn word(&mut self, start: usize) -> After {
        let word = &self.text[start..self.at];
        if self.text[..start].ends_with('.') {
            return After::Operand;
        }
        let ends_do = word == "while" && self.level.open_dos > 0 && self.is_between_statements();
        let continues = matches!(word, "else" | "catch" | "finally" | "in" | "instanceof" | "extends");
        if self.is_between_statements() && !continues && !ends_do || word == "case" {
            self.level.end_statement();
        }
        match word {
            _ if ends_do => {
                self.level.open_dos -= 1;
                self.level.end_expression();
                After::Operator
            }
            "do" => {
                self.level.statement_links += 1;
                self.level.open_dos += 1;
                After::Operator
            }
            "if" | "for" | "while" | "with" => {
                self.level.statement_links += 1;
                After::HeaderKeyword
            }
            "else" => {
                self.level.end_expression();
                After::Operator
            }
            "new" | "typeof" | "void" | "delete" | "yield" | "await" | "in" | "instanceof" | "extends" => {
                self.level.expression_links += 1;
                After::Operator
            }
            "return" | "throw" | "case" | "function" | "class" => After::Operator,
            "of" if self.level.opener == Opener::Header && self.after != After::Operator => After::Operator,
            _ => After::Operand,
        }
    }

    fn open(&mut self, opener: Opener) -> After {
        // A call or an index is a link of a chain; a block is not.
        self.level.expression_links += usize::from(self.after == After::Operand && opener != Opener::Brace);
        self.parentheses += usize::from(opener == Opener::Parenthesis);
        let outside = self.level.outside + self.level.links() + 1;
        let inner = Level { opener, outside, ..Level::default() };
        self.enclosing.push(std::mem::replace(&mut self.level, inner));
        After::Operator
    }

    fn close(&mut self) -> After {
        let Some(outer) = self.enclosing.pop() else { return After::Operand };
        let closed = std::mem::replace(&mut self.level, outer);
        self.level.tallest_operand = self.level.tallest_operand.max(closed.height + 1);
        match closed.opener {
            Opener::Brace => After::Statement,
            Opener::Square => After::Operand,
            Opener::Header => After::Operator,
            Opener::Substitution => self.template(),
            Opener::Parenthesis => {
                self.parentheses -= 1;
                After::Operand
            }
        }
    }

    /// Skips a string or a regular expression.
    fn quoted(&mut self, quote: char) -> After {
        let mut in_class = false;
        while let Some(character) = self.next_character() {
            match character {
                '\\' if self.text[self.at..].starts_with("\r\n") => self.at += 2,
                '\\' => drop(self.next_character()),
                '[' | ']' if quote == '/' => in_class = character == '[',
                '\n' => break,
                _ if character == quote && !in_class => break,
                _ => {}
            }
        }
        After::Operand
    }

    /// Skips a template's text, up to its end or its next substitution.
    fn template(&mut self) -> After {
        while let Some(character) = self.next_character() {
            match character {
                '\\' => drop(self.next_character()),
                '`' => break,
                '$' if self.text[self.at..].starts_with('{') => {
                    self.at += 1;
                    self.level.expression_links += 2;
                    return self.open(Opener::Substitution);
                }
                _ => {}
            }
        }
        After::Operand
    }
}

fn is_word(character: char) -> bool {
    character.is_ascii_alphanumeric()
        || matches!(character, '_' | '$' | '#' | '\\')
        || !character.is_ascii() && !character.is_whitespace()
}
