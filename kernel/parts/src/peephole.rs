//! What a peephole optimizer is given, and the lines that it answers with.

use serde::Serialize;
use serde_json::{Map, Value};

use crate::answer::{only_keys, quoted, reason};

crate::given! {
    /// A run of finished machine code that is entered only at its top. Conditional jumps may leave it.
    struct CodeBlock {
        /// The name of the function that it belongs to.
        name: String,
        /// Its `Instruction`s, in order.
        instructions: Vec<Instruction>,
    }

    /// One x86-64 instruction. In its lists a register has its 64-bit name, and all the flags together are `flags`.
    struct Instruction {
        /// Its index in `instructions`.
        index: usize,
        /// As `%emit` shows it, such as `imul eax, ebx, 8`.
        text: String,
        /// The first word of that.
        mnemonic: String,
        /// The text of each operand, the destination first.
        operands: Vec<String>,
        /// Its last operand as a number, if that is a constant of at most 32 bits.
        immediate: Option<i32>,
        /// Whether it must stay: it jumps, calls, moves the stack, or has a relocation record.
        is_pinned: bool,
        /// The registers that it reads.
        reads: Vec<String>,
        /// The registers that it writes.
        writes: Vec<String>,
        /// The registers that something may read after it, be that only a deopt. `rsp`, `rbp` and `r13` always are.
        live: Vec<String>,
    }
}

/// One line of the code that is to take a block's place.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Line {
    /// An instruction of the block, as it is.
    Kept {
        /// Its [`Instruction::index`].
        index: usize,
    },
    /// A new instruction.
    New {
        /// In Intel's syntax. With no text, the line only says why something was left out.
        text: String,
        /// What `%emit` gives as the reason. It may be empty.
        why: String,
    },
}

impl Instruction {
    /// The line that leaves it as it is.
    pub fn keep(&self) -> Line {
        Line::Kept { index: self.index }
    }

    /// Whether something may read this register, or `"flags"`, after it.
    pub fn is_live(&self, register: &str) -> bool {
        self.live.iter().any(|live| live == register)
    }

    /// The line for an object that started as this instruction. JavaScript may have edited it.
    fn edited(&self, object: &Map<String, Value>) -> Result<Line, String> {
        let text_of = |value: &Value| value.as_str().map_or_else(|| value.to_string(), String::from);
        let field = |key, old: &String| object.get(key).map_or_else(|| old.clone(), text_of);
        let (text, mnemonic) = (field("text", &self.text), field("mnemonic", &self.mnemonic));
        let operands = match object.get("operands") {
            Some(Value::Array(operands)) => operands.iter().map(text_of).collect(),
            Some(other) => {
                return Err(format!("it gave {} as `operands`, which must be a list", quoted(other)));
            }
            None => self.operands.clone(),
        };
        let immediate = object.get("immediate").map(Value::as_i64);
        if text != self.text {
            Ok(Line::new(text, reason(object)?))
        } else if mnemonic != self.mnemonic || operands != self.operands {
            Ok(Line::new(format!("{mnemonic} {}", operands.join(", ")), reason(object)?))
        } else if immediate.is_some_and(|given| given != self.immediate.map(i64::from)) {
            Err(format!("it changed only the `immediate` of `{text}`. Change its `text` or its `operands`"))
        } else {
            Ok(self.keep())
        }
    }
}

impl Line {
    /// A new instruction, and the reason for it.
    pub fn new(text: impl Into<String>, why: impl Into<String>) -> Line {
        Line::New { text: text.into(), why: why.into() }
    }

    pub(crate) fn read_all(answer: &Value, block: &CodeBlock) -> Result<Vec<Line>, String> {
        let Value::Array(lines) = answer else {
            return Err(format!("it answered {}. An answer is a list of instructions", quoted(answer)));
        };
        lines.iter().map(|line| Line::read(line, block)).collect()
    }

    fn read(line: &Value, block: &CodeBlock) -> Result<Line, String> {
        match (line, line.get("index"), line.get("text")) {
            (Value::String(text), ..) => Ok(Line::new(text, "")),
            (Value::Object(object), Some(index), _) => {
                let given =
                    index.as_u64().and_then(|index| block.instructions.get(usize::try_from(index).ok()?));
                given
                    .ok_or_else(|| format!("the block has no instruction with the `index` {index}"))?
                    .edited(object)
            }
            (Value::Object(object), None, Some(Value::String(text))) => {
                only_keys(object, &["text", "why"])?;
                Ok(Line::new(text, reason(object)?))
            }
            _ => Err(format!(
                "one of its lines is {}. A line is an instruction that it was given, a string, or `{{ text, why }}`",
                quoted(line)
            )),
        }
    }
}
