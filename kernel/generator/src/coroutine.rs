//! Generators and async functions. They are written as any other function is, but any number in them may first go
//! through a `yield` or an `await`. So a suspension turns up in the middle of every kind of expression, with unboxed
//! values, half-made calls and open iterators waiting around it.

use crate::grammar::Rules;
use crate::scope::{Function, ProgramWriter};
use crate::tree::{Node, Type};

/// How the functions of one sort are written.
#[derive(Clone, Copy)]
pub(crate) struct Sort {
    pub keywords: &'static str,
    /// The numbers that suspend.
    pub numbers: Rules,
    pub statements: Rules,
}

const GENERATOR: Sort = Sort {
    keywords: "function*",
    numbers: &[(6, "(yield §N)"), (1, "((yield* upTo(§N)) ?? §K)")],
    statements: &[(3, "yield §N;"), (1, "yield* upTo(§N);")],
};

const AWAITING: Rules = &[
    (4, "await §N;"),
    (2, "§l: for await (const §!n of slowly(§N)) {\n§L\n}"),
    (1, "§l: for await (const §!n of upTo(Promise.resolve(§N))) {\n§L\n}"),
    (2, "try {\nif (§B) await Promise.reject(§N);\n§S\n} catch (error) {\nreport(error);\n§S\n}"),
    (1, "later(§N).then(n => console.log(n), report);"),
];

const ASYNC: Sort = Sort {
    keywords: "async function",
    numbers: &[(6, "(await §N)"), (3, "(await later(§N))"), (1, "(await Promise.resolve(§N).then(twice))")],
    statements: AWAITING,
};

const ASYNC_GENERATOR: Sort = Sort {
    keywords: "async function*",
    numbers: &[
        (3, "(yield §N)"),
        (3, "(await §N)"),
        (1, "(yield later(§N))"),
        (1, "((yield* slowly(§N)) ?? §K)"),
    ],
    statements: AWAITING,
};

const HELPERS: &[&str] = &[
    "async function later(n) {\nawait 0;\nreturn tick(n);\n}",
    "async function* slowly(n) {\ntry {\nyield 2;\nyield n;\n} finally {\nawait count++;\n}\n}",
];

/// Resumes a generator with what it has yielded, except that one of its turns may be a `return` or a `throw`.
fn driver(is_async: bool, name: &str, generator: &str, upset: &str) -> String {
    let (keyword, wait) = if is_async { ("async function", "await ") } else { ("function", "") };
    format!(
        "{keyword} {name}() {{\nconst steps = {generator}.apply(null, arguments);\nlet step = {wait}steps.next(), sum = 0;\n\
         for (let turn = 0; !step.done; turn++) {{\nsum = sum % 1000 + step.value;\n\
         step = {wait}steps[turn === 2 ? \"{upset}\" : \"next\"](step.value);\n}}\nreturn [sum, step.value];\n}}"
    )
}

impl ProgramWriter {
    /// A function of one sort, and what to call so as to run it to its end.
    fn coroutine(&mut self, sort: Sort, is_async: bool, has_star: bool, out: &mut Vec<Node>) -> Function {
        out.push(self.function_of(Some(sort)));
        // No other function can make a number of its result.
        let function = self.functions.pop().expect("it has just been written");
        if !has_star {
            return function;
        }
        let (name, upset) =
            (self.fresh_name("drive"), self.random.pick(&["next", "next", "return", "throw"]));
        out.push(Node::statement(driver(is_async, &name, &function.name, upset), []));
        Function { name, result: Type::Any, ..function }
    }

    /// A generator, an async function and an async generator, and the calls that try them. The last two take turns,
    /// so that what they print also shows how many jobs each of their steps takes.
    pub fn coroutines(&mut self, calls: usize) -> Node {
        let mut parts: Vec<Node> = HELPERS.iter().map(|&helper| Node::statement(helper, [])).collect();
        for (sort, is_async, has_star) in
            [(GENERATOR, false, true), (ASYNC, true, false), (ASYNC_GENERATOR, true, true)]
        {
            let mut function = self.coroutine(sort, is_async, has_star, &mut parts);
            function.name.insert_str(0, if is_async { "await " } else { "" });
            let chapter = self.chapter(&function, calls.min(5_000 / (function.work + 10)));
            parts.push(if is_async {
                Node::statement("(async () => {\n@\n})();", [chapter])
            } else {
                chapter
            });
        }
        Node::list("\n", parts)
    }
}
