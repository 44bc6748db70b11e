//! What the test of a part found, as data and in words.

use messages::{OwnPart, Pace, TrialResult};
use parts::Part;
use report::thousands;
use serde::Serialize;

use super::Mismatch;
use crate::pass_test::verdict::first_difference;

/// What a test found. Exercises read this as JSON.
#[derive(Default, Serialize)]
pub struct PartTest {
    /// Whether it answered every question well, and no program could tell it from baseline code.
    pub passed: bool,
    /// The smallest program found on which it is wrong.
    pub counterexample: Option<String>,
    /// How often it was asked, and how often it said yes, placed a function's values or changed a block.
    pub asked: u64,
    pub acted: u64,
    /// What the counted programs cost with the built-in part, and with this one.
    pub built_in: Cost,
    pub own: Cost,
    /// All of this, for the user.
    pub text: String,
}

/// What running some programs took.
#[derive(Clone, Copy, Default, Serialize)]
pub struct Cost {
    instructions: u64,
    /// What optimizing is taken to have cost, in instructions.
    compiling: u64,
    optimizations: u64,
    code_bytes: u64,
    spilled_values: u64,
}

impl Cost {
    pub fn of(result: &TrialResult) -> Cost {
        Cost {
            instructions: result.instructions,
            compiling: result.made.cost,
            optimizations: result.made.optimizations,
            code_bytes: result.made.bytes,
            spilled_values: result.made.spilled_values,
        }
    }

    fn and(self, other: Cost) -> Cost {
        Cost {
            instructions: self.instructions + other.instructions,
            compiling: self.compiling + other.compiling,
            optimizations: self.optimizations + other.optimizations,
            code_bytes: self.code_bytes + other.code_bytes,
            spilled_values: self.spilled_values + other.spilled_values,
        }
    }
}

/// One thing that a part is judged by.
type Measure = (&'static str, fn(Cost) -> u64);

/// The first is given for each program, and the others only in all.
fn measures(part: Part) -> &'static [Measure] {
    const INSTRUCTIONS: Measure = ("Instructions executed", |cost| cost.instructions);
    const BYTES: Measure = ("Bytes of optimized code", |cost| cost.code_bytes);
    match part {
        Part::Inliner | Part::Peephole => &[INSTRUCTIONS, BYTES],
        Part::Allocator => &[INSTRUCTIONS, ("Values spilled", |cost| cost.spilled_values), BYTES],
        Part::Tiering => &[
            ("Instructions, with the cost of compiling", |cost| cost.instructions + cost.compiling),
            INSTRUCTIONS,
            ("The cost of compiling", |cost| cost.compiling),
            ("Optimizations", |cost| cost.optimizations),
        ],
    }
}

fn row(title: &str, measure: fn(Cost) -> u64, costs: [Cost; 2]) -> String {
    let [built_in, own] = costs.map(measure);
    let change = match built_in {
        0 => String::new(),
        _ => format!("{:+.1}%", 100.0 * (own as f64 / built_in as f64 - 1.0)),
    };
    format!("{title:<42}{:>12}{:>12}{change:>10}", thousands(built_in), thousands(own)).trim_end().into()
}

impl PartTest {
    pub(super) fn refute(self, OwnPart { part, name, .. }: &OwnPart, mismatch: Mismatch) -> PartTest {
        let Mismatch { source, setup, expected, run } = mismatch;
        let listing: String = source.lines().map(|line| format!("    {line}\n")).collect();
        let what = run.result.fault.unwrap_or_else(|| {
            let (expected, actual) = first_difference(&expected, &run.result.output);
            format!("In baseline code it prints   {expected}\nWith your part it prints     {actual}")
        });
        let mut commands = vec![format!("`%replace {part} {name}`")];
        commands.extend((setup.pace == Pace::Early).then(|| "`%set tiering stress`".into()));
        commands.extend(setup.has_few_registers.then(|| "`%set registers 4`".into()));
        let advice = match setup.forced_deopts {
            Some(nth) => {
                format!(
                    "This shows only when one guard in {nth} is made to fail, so look at what a deopt still reads."
                )
            }
            None => format!("To watch it happen, run the program after {}.", commands.join(" and ")),
        };
        let text = format!("✗ {name}: wrong on this program.\n\n{listing}\n{what}\n{advice}");
        PartTest { counterexample: Some(source), text, ..self }
    }

    pub(super) fn untested(self, OwnPart { name, .. }: &OwnPart) -> PartTest {
        let text = format!(
            "? {name}: untested. It changed none of the {} blocks that it was given.\n`%emit` shows the instructions \
             that a function of yours has, and `%help peephole` how they are given.",
            thousands(self.asked)
        );
        PartTest { text, ..self }
    }

    pub(super) fn approve(
        self,
        OwnPart { part, name, .. }: &OwnPart,
        programs: usize,
        costs: &[(&str, [Cost; 2])],
    ) -> PartTest {
        let (asked, acted) = (thousands(self.asked), thousands(self.acted));
        let deeds = match part {
            Part::Inliner => format!("It was asked about {asked} calls, and inlined {acted}."),
            Part::Tiering => format!("It was asked at {asked} ticks, and said yes at {acted}."),
            Part::Allocator => {
                format!("It placed the values of {asked} functions, and the checker passed each.")
            }
            Part::Peephole => format!("It changed {acted} of the {asked} blocks that it was given."),
        };
        let deeds = match self.acted {
            0 => {
                format!("{deeds} If that is not what you meant, `%help {part}` has the names of the fields.")
            }
            _ => deeds,
        };
        let total =
            [0, 1].map(|side| costs.iter().fold(Cost::default(), |sum, (_, cost)| sum.and(cost[side])));
        let (main, measure) = measures(*part)[0];
        let mut lines = vec![
            format!("✓ {name}: no counterexample in {programs} programs."),
            deeds,
            String::new(),
            format!("{main:<42}{:>12}{:>12}", "built-in", "yours"),
        ];
        lines.extend(costs.iter().map(|&(title, costs)| row(&format!("  {title}"), measure, costs)));
        lines.push(row("  All the counted programs", measure, total));
        lines.extend(measures(*part)[1..].iter().map(|&(title, measure)| row(title, measure, total)));
        PartTest { passed: true, built_in: total[0], own: total[1], text: lines.join("\n"), ..self }
    }
}
