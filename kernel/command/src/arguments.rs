//! The words after a command's name, sorted into operands and options.
//!
//! Unlike a shell's, these words hold JavaScript: quotes and brackets keep a word together, and stay in it.

use report::{VariantArray, Which, nearest, unknown};

use crate::definition::{Definition, Kind};
use crate::scanner::{Scanner, is_word_character};

struct Word<'a> {
    /// The white space before it, so that an expression can be put together again as it was typed.
    space: &'a str,
    text: &'a str,
}

pub struct Arguments<'a> {
    definition: &'static Definition,
    /// The operands not yet taken, last first.
    operands: Vec<Word<'a>>,
    options: Vec<(&'static str, &'a str)>,
}

impl<'a> Arguments<'a> {
    pub fn read(definition: &'static Definition, text: &'a str) -> Result<Self, String> {
        let mut arguments = Arguments { definition, operands: Vec::new(), options: Vec::new() };
        let mut words = words(text).into_iter().peekable();
        while let Some(word) = words.next() {
            let next = words.peek().map(|next| next.text);
            let lacks_a_hyphen = word.text.strip_prefix('-').is_some_and(|option| {
                definition.flags.iter().any(|flag| option.split('=').next() == Some(flag.name))
                    && !arguments.could_be_code(option, next)
            });
            if word.text.starts_with(['–', '—']) || lacks_a_hyphen {
                return Err(format!(
                    "`{}` starts with one dash; an option starts with two hyphens.",
                    word.text
                ));
            }
            let Some(option) = word.text.strip_prefix("--") else {
                arguments.operands.push(word);
                continue;
            };
            let (name, attached) =
                option.split_once('=').map_or((option, None), |(name, value)| (name, Some(value)));
            let Some(flag) = definition.flags.iter().find(|flag| flag.name == name) else {
                // `--i` is a decrement, but not right after an operand, nor if it is nearly an option.
                // `i --` and `i --> 0` have no name.
                let has_name = name.starts_with(char::is_alphabetic);
                let is_a_slip = !nearest(name, definition.flags.iter().map(|flag| flag.name)).is_empty();
                let is_meant_as_option = has_name && (is_a_slip || arguments.end_with_an_operand());
                if arguments.could_be_code(option, next) && !is_meant_as_option {
                    arguments.operands.push(word);
                    continue;
                }
                let known = definition.flags.iter().map(|flag| format!("--{}", flag.name));
                return Err(unknown("option", &format!("--{name}"), known).to_string());
            };
            let value = match (flag.value, attached) {
                (None, None) => "",
                (None, Some(_)) => return Err(format!("`--{name}` takes no value.")),
                (Some(_), _) => attached
                    .or_else(|| words.next().map(|word| word.text))
                    .filter(|value| !value.is_empty() && !value.starts_with("--"))
                    .ok_or_else(|| format!("`--{name}` needs a value."))?,
            };
            if arguments.has(name) {
                return Err(format!("`--{name}` is given twice."));
            }
            arguments.options.push((flag.name, unquote(value)));
        }
        arguments.operands.reverse();
        Ok(arguments)
    }

    /// Whether a word that has `text` after its hyphens, and the word `next` behind it, could be part of an expression.
    fn could_be_code(&self, text: &str, next: Option<&str>) -> bool {
        let after_name = text.trim_start_matches(is_word_character);
        let is_operand =
            |word: &str| word.starts_with(is_word_character) && !["in", "instanceof"].contains(&word);
        let has_value = match after_name.strip_prefix('=') {
            Some(value) => !value.starts_with('='),
            None => after_name.is_empty() && next.is_some_and(is_operand),
        };
        self.definition.kinds.contains(&Kind::Expression) && (after_name == text || !has_value)
    }

    /// While the words are being read: whether the expression so far is waiting for an operator.
    fn end_with_an_operand(&self) -> bool {
        let code: String = self.operands.iter().flat_map(|word| [word.space, word.text]).collect();
        code.ends_with('}') || Scanner::over(&code).after_operand()
    }

    pub fn finish(self) -> Result<(), String> {
        self.operands.last().map_or(Ok(()), |word| Err(format!("`{}` is one word too many.", word.text)))
    }

    pub fn optional_word(&mut self) -> Option<String> {
        self.operands.pop().map(|word| unquote(word.text).to_owned())
    }

    pub fn word(&mut self, what: &str) -> Result<String, String> {
        self.optional_word().ok_or_else(|| self.needs(what))
    }

    /// One or more words, apart by spaces or commas.
    pub fn list(&mut self, what: &str) -> Result<Vec<String>, String> {
        Ok(split_list(&self.rest(what)?))
    }

    pub fn optional_function(&mut self) -> Result<Option<String>, String> {
        let Some(word) = self.optional_word() else { return Ok(None) };
        match word.split_once('(') {
            Some((name, _)) if !name.is_empty() => Err(format!("Give the function's name alone: `{name}`.")),
            _ => Ok(Some(word.trim_end_matches(';').to_owned())),
        }
    }

    pub fn function(&mut self) -> Result<String, String> {
        self.optional_function()?.ok_or_else(|| self.needs("the name of a function"))
    }

    /// A site's id, or its source in double quotes, whichever quotes were typed.
    pub fn site(&mut self) -> Result<String, String> {
        let word = self.operands.pop().ok_or_else(|| self.needs("a site"))?.text;
        Ok(match word.strip_prefix('\'').and_then(|rest| rest.rsplit_once('\'')) {
            Some((source, which)) => format!("\"{source}\"{which}"),
            None => word.to_owned(),
        })
    }

    /// All remaining operands, as they were typed.
    pub fn optional_rest(&mut self) -> Option<String> {
        let rest: String = self.operands.drain(..).rev().flat_map(|word| [word.space, word.text]).collect();
        Some(rest.trim().to_owned()).filter(|rest| !rest.is_empty())
    }

    pub fn rest(&mut self, what: &str) -> Result<String, String> {
        self.optional_rest().ok_or_else(|| self.needs(what))
    }

    pub fn optional_path(&mut self) -> Option<String> {
        self.optional_rest().map(|path| unquote(&path).to_owned())
    }

    pub fn path(&mut self, what: &str) -> Result<String, String> {
        self.optional_path().ok_or_else(|| self.needs(what))
    }

    pub fn has(&self, option: &str) -> bool {
        self.options.iter().any(|(name, _)| *name == option)
    }

    pub fn value(&self, option: &str) -> Option<String> {
        self.options.iter().find(|(name, _)| *name == option).map(|(_, value)| (*value).to_owned())
    }

    pub fn number<T: TryFrom<i64>>(&self, option: &str) -> Result<Option<T>, String> {
        self.value(option).map(|value| number(&value)).transpose()
    }

    /// An option whose value is one of a closed set.
    pub fn choice<T: Copy + ToString + VariantArray>(&self, option: &str) -> Result<Option<T>, String> {
        let Some(value) = self.value(option) else { return Ok(None) };
        let words: Vec<String> = T::VARIANTS.iter().map(T::to_string).collect();
        match words.iter().position(|word| *word == value) {
            Some(index) => Ok(Some(T::VARIANTS[index])),
            None => Err(format!("`--{option}` takes `{}`, not `{value}`.", words.join("` or `"))),
        }
    }

    /// The value of `--opt`.
    pub fn which(&self) -> Result<Which, String> {
        match self.value("opt").as_deref() {
            None => Ok(Which::Current),
            Some("last") => Ok(Which::Last),
            Some(id) => number(id)
                .map(Which::Id)
                .map_err(|_| format!("`--opt` takes an optimization's id or `last`, not `{id}`.")),
        }
    }

    pub fn needs(&self, what: &str) -> String {
        format!("`{}` needs {what}.", self.definition.name)
    }
}

/// A whole number, decimal or hexadecimal. Views print ids with a `#`, so that is allowed too.
pub fn number<T: TryFrom<i64>>(text: &str) -> Result<T, String> {
    let digits = text.trim_start_matches('#').replace('_', "");
    let parsed = match digits.split_once("0x") {
        Some((sign @ ("" | "-" | "+"), hexadecimal)) => {
            i64::from_str_radix(&format!("{sign}{hexadecimal}"), 16)
        }
        _ => digits.parse(),
    };
    let parsed = parsed.map_err(|_| format!("`{text}` is not a whole number."))?;
    T::try_from(parsed).map_err(|_| format!("`{text}` is out of range."))
}

pub fn split_list(text: &str) -> Vec<String> {
    text.split([',', '|', ' ']).filter(|item| !item.is_empty()).map(str::to_owned).collect()
}

/// Makes a word that a shell has already split read as one word again.
pub fn quote(word: &str) -> String {
    if word.contains(char::is_whitespace) { format!("\"{word}\"") } else { word.to_owned() }
}

fn unquote(word: &str) -> &str {
    ['"', '\''].into_iter().find_map(|quote| word.strip_prefix(quote)?.strip_suffix(quote)).unwrap_or(word)
}

/// The words of `text` as they were typed, quotes and all.
pub fn words_of(text: &str) -> Vec<&str> {
    words(text).into_iter().map(|word| word.text).collect()
}

/// The words of `text`, up to a `//` comment.
fn words(mut text: &str) -> Vec<Word<'_>> {
    let mut words = Vec::new();
    loop {
        let (space, rest) = text.split_at(text.len() - text.trim_start().len());
        if rest.is_empty() || rest.starts_with("//") {
            return words;
        }
        let (word, rest) = rest.split_at(word_length(rest));
        words.push(Word { space, text: word });
        text = rest;
    }
}

fn word_length(text: &str) -> usize {
    let (mut depth, mut quote, mut escaped) = (0_usize, None, false);
    for (offset, character) in text.char_indices() {
        match (quote, character) {
            _ if std::mem::take(&mut escaped) => {}
            (Some(_), '\\') => escaped = true,
            (Some(open), _) => quote = quote.filter(|_| character != open),
            (None, '"' | '\'' | '`') => quote = Some(character),
            (None, '(' | '[' | '{') => depth += 1,
            (None, ')' | ']' | '}') => depth = depth.saturating_sub(1),
            (None, _) if character.is_whitespace() && depth == 0 => return offset,
            _ => {}
        }
    }
    text.len()
}
