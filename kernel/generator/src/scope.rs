//! What the generator knows as it writes: the variables in scope, the functions so far, and the work that the
//! current function may still do. A function calls only earlier ones, so there is no unbounded recursion.

use crate::coroutine::Sort;
use crate::grammar::Rules;
use crate::random::Random;
use crate::tree::Type;

/// Roughly how many statements one call of a function may execute, callees included.
const WORK_LIMIT: usize = 400;

#[derive(Clone)]
pub(crate) struct Variable {
    pub name: String,
    pub of: Type,
    pub is_assignable: bool,
}

#[derive(Clone)]
pub(crate) struct Function {
    pub name: String,
    pub parameters: Vec<Type>,
    pub result: Type,
    pub work: usize,
}

/// The state of the function being written.
#[derive(Clone)]
pub(crate) struct Body {
    /// What `return` gives; `None` at the top level, where there is no `return`.
    pub result: Option<Type>,
    /// The labels of the loops around this point.
    pub loops: Vec<String>,
    /// How many blocks are around this point.
    pub nesting: usize,
    /// How often this point may run in one call.
    pub repeats: usize,
    pub work: usize,
    /// Methods, accessors and closures can be reached from anywhere, so they call nothing that we wrote.
    pub is_leaf: bool,
    /// There if this point may have a `yield` or an `await`.
    pub coroutine: Option<Sort>,
}

impl Body {
    pub fn new(result: Option<Type>, is_leaf: bool) -> Body {
        Body { result, loops: Vec::new(), nesting: 0, repeats: 1, work: 0, is_leaf, coroutine: None }
    }
}

pub(crate) struct ProgramWriter {
    pub random: Random,
    pub variables: Vec<Variable>,
    pub functions: Vec<Function>,
    pub body: Body,
    /// The statements with `eval` or `with` that the current function may have.
    pub dynamic_rules: Rules,
    /// This program uses only the rules whose turn it is. Programs that do a few things often find more bugs
    /// than programs that all do everything.
    theme: u64,
    /// How many of twelve rules are taken from those of the library.
    library_share: usize,
    names: usize,
}

impl ProgramWriter {
    pub fn new(seed: u64) -> ProgramWriter {
        let mut random = Random(seed);
        let theme = random.below(1 << 30) as u64;
        let library_share = random.pick(&[0, 1, 2, 5]);
        let body = Body::new(None, false);
        ProgramWriter {
            random,
            variables: Vec::new(),
            functions: Vec::new(),
            body,
            dynamic_rules: &[],
            theme,
            library_share,
            names: 0,
        }
    }

    /// Picks one of a table's rules. The first is always allowed, and about half of the others.
    pub fn rule(&mut self, rules: &[(usize, &'static str)]) -> &'static str {
        loop {
            let rule = self.random.weighted(rules);
            let hash =
                rule.bytes().fold(self.theme, |hash, byte| hash.wrapping_mul(31).wrapping_add(byte.into()));
            if rule == rules[0].1 || Random(hash).one_in(2) {
                return rule;
            }
        }
    }

    /// Whether the next rule is to be one of the library's.
    pub fn calls_library(&mut self) -> bool {
        self.random.below(12) < self.library_share
    }

    pub fn fresh_name(&mut self, stem: &str) -> String {
        self.names += 1;
        format!("{stem}{}", self.names)
    }

    pub fn name_for(&mut self, of: Type) -> String {
        self.fresh_name(match of {
            Type::Number => "n",
            Type::Boolean => "b",
            Type::Text => "s",
            Type::Object => "o",
            Type::Array => "a",
            Type::Function => "g",
            Type::Any => "v",
        })
    }

    pub fn declare(&mut self, name: &str, of: Type, is_assignable: bool) {
        self.variables.push(Variable { name: name.into(), of, is_assignable });
    }

    /// A variable in scope, more likely a recent one. There is a global of every type.
    pub fn variable(&mut self, of: Type, to_assign: bool) -> String {
        let fits = |variable: &&Variable| variable.of == of && (variable.is_assignable || !to_assign);
        let candidates: Vec<&Variable> = self.variables.iter().filter(fits).collect();
        let index = (0..4).map(|_| self.random.below(candidates.len())).max().unwrap_or(0);
        candidates[index].name.clone()
    }

    /// Runs `write`, and forgets the variables that it declared.
    pub fn scoped<T>(&mut self, write: impl FnOnce(&mut ProgramWriter) -> T) -> T {
        let outer = self.variables.len();
        let written = write(self);
        self.variables.truncate(outer);
        written
    }

    /// Runs `write` as the body of another function, and says how much work that function does.
    pub fn within<T>(&mut self, body: Body, write: impl FnOnce(&mut ProgramWriter) -> T) -> (T, usize) {
        let outer = std::mem::replace(&mut self.body, body);
        let written = self.scoped(write);
        (written, std::mem::replace(&mut self.body, outer).work)
    }

    /// Charges the current function for `work` at this point, if it has that much left.
    pub fn afford(&mut self, work: usize) -> bool {
        let total = self.body.work + work * self.body.repeats;
        let limit = if self.body.is_leaf { WORK_LIMIT / 20 } else { WORK_LIMIT };
        if total <= limit {
            self.body.work = total;
        }
        total <= limit
    }
}
