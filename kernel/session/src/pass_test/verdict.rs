//! What the test of a pass found, as data and in words.

use serde::{Deserialize, Serialize};

use super::trial::Mismatch;

/// What a test found. Exercises read this as JSON.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct PassTest {
    /// Whether the pass changed some graph, and no program could tell.
    pub passed: bool,
    /// The smallest program found on which the pass is wrong.
    pub counterexample: Option<String>,
    /// How many graphs the pass was given, and how many of them it changed.
    pub graphs: u64,
    pub changed: u64,
    /// The instructions that the corpus executes.
    pub instructions_without: u64,
    pub instructions_with: u64,
    /// All of this, for the user.
    pub text: String,
}

/// How many instructions a program executes, without the pass and with it.
#[derive(Clone, Copy)]
pub struct Counts {
    pub without: u64,
    pub with: u64,
}

impl std::fmt::Display for Counts {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        let Counts { without, with } = *self;
        let percent = 100.0 * (with as f64 / without as f64 - 1.0);
        formatter.pad(&format!("{without:>9} -> {with:<9} {percent:+.1}%"))
    }
}

/// The first line in which two outputs differ, as each has it.
pub(super) fn first_difference<'a>(one: &'a str, other: &'a str) -> (&'a str, &'a str) {
    let lines = |output: &'a str| output.lines().chain(["(nothing more)"]);
    lines(one).zip(lines(other)).find(|(one, other)| one != other).unwrap_or_default()
}

impl PassTest {
    pub(super) fn refute(self, name: &str, source: String, mismatch: &Mismatch) -> PassTest {
        let Mismatch { conditions, without, with, .. } = mismatch;
        let listing: String = source.lines().map(|line| format!("    {line}\n")).collect();
        let what = with.fault.clone().unwrap_or_else(|| {
            let (expected, actual) = first_difference(&without.output, &with.output);
            format!("Without the pass it prints   {expected}\nWith the pass it prints      {actual}")
        });
        let mut lines = vec![format!("✗ {name}: wrong on this program.\n\n{listing}\n{what}")];
        if !conditions.disabled.is_empty() {
            let commands: Vec<_> =
                conditions.disabled.iter().map(|pass| format!("`%pipeline disable {pass}`")).collect();
            lines.push(format!(
                "Built-in passes hide this by getting there first. It shows after {}.",
                commands.join(", ")
            ));
        }
        lines.push(match conditions.forced_deopts {
            Some(nth) => format!(
                "This shows only when one guard in {nth} is made to fail, so look at what the frame states hold."
            ),
            None => "To watch it happen, run the program after `%set tiering stress`.".into(),
        });
        PassTest { counterexample: Some(source), text: lines.join("\n"), ..self }
    }

    pub(super) fn untested(self, name: &str) -> PassTest {
        let text = format!(
            "? {name}: untested. It changed none of the {} graphs that it was given, not even with the passes before it \
             switched off.\nTo see what it finds in a function of yours, add it with `%pipeline add {name}` and look at `%passes`.",
            self.graphs
        );
        PassTest { text, ..self }
    }

    /// `changed_as_arranged` is how many graphs it changed with no pass switched off.
    pub(super) fn approve(
        self,
        name: &str,
        programs: usize,
        changed_as_arranged: u64,
        mut counts: Vec<(&str, Counts)>,
    ) -> PassTest {
        const LISTED: usize = 8;
        let total = Counts {
            without: counts.iter().map(|(_, counts)| counts.without).sum(),
            with: counts.iter().map(|(_, counts)| counts.with).sum(),
        };
        let mut lines = vec![
            format!(
                "✓ {name}: no counterexample in {programs} programs, with and without the passes before it."
            ),
            format!("It changed {} of the {} graphs that it was given.", self.changed, self.graphs),
        ];
        if changed_as_arranged == 0 {
            lines.push("With all of those passes on it changed none: they had done its work already.".into());
        }
        lines.push("Instructions executed, without it and with it:".into());
        counts.retain(|(_, counts)| counts.with != counts.without);
        counts.sort_by_key(|(_, counts)| std::cmp::Reverse(counts.without.abs_diff(counts.with)));
        counts.truncate(LISTED);
        counts.push(("All the counted programs", total));
        lines.extend(counts.iter().map(|(title, counts)| format!("{counts:<32}{title}")));
        PassTest {
            passed: true,
            instructions_without: total.without,
            instructions_with: total.with,
            text: lines.join("\n"),
            ..self
        }
    }
}
