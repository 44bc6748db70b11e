//! Exercises: JavaScript files of hints and a check.
//!
//! The file `LESSON/NAME.js` is the exercise `NAME` of that lesson. A check runs in a worker of its own, into
//! which the session's definitions have been replayed: whatever it does, the session stays as it was.
//! `NAME.hidden.js` beside it holds further tests, which run once the check has passed.

mod commands;

use std::collections::BTreeMap;
use std::path::Path;

use messages::{Exercise, Script};
use report::{Help, HelpSection, Problem, unknown};
use serde::{Deserialize, Serialize};

use crate::Files;

/// How the stem of a file of hidden tests ends.
const HIDDEN: &str = ".hidden";

/// What an answer earns.
#[derive(Debug, Serialize, Deserialize)]
pub struct Verdict {
    /// Whether it passed the check, and the hidden tests if there are any.
    pub passed: bool,
    /// The check's praise or advice.
    pub message: String,
    /// From 0 to 1. It is 1 if the answer passed, and otherwise the last fraction that the check gave, or 0.
    pub credit: f64,
    /// Whether the answer was looked for in Rust, since JavaScript had none.
    pub needed_rust: bool,
}

/// The exercises that a session knows, and how many hints it has given for each.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Exercises {
    by_name: BTreeMap<String, Exercise>,
    hints_given: BTreeMap<String, usize>,
}

fn folder_and_stem(script: &Script) -> (&str, &str) {
    let (folder, file) = script.path.rsplit_once('/').unwrap_or(("", &script.path));
    (folder, file.rsplit_once('.').map_or(file, |(stem, _)| stem))
}

impl Exercises {
    /// Sorts files into exercises, hidden tests and helpers, by their names.
    pub fn from_scripts(scripts: impl IntoIterator<Item = Script>) -> Result<Exercises, String> {
        let (helpers, scripts): (Vec<_>, Vec<_>) =
            scripts.into_iter().partition(|script| folder_and_stem(script).1.starts_with('_'));
        let (hidden, scripts): (Vec<_>, Vec<_>) =
            scripts.into_iter().partition(|script| folder_and_stem(script).1.ends_with(HIDDEN));
        let mut exercises = Exercises::default();
        for script in scripts {
            let (lesson, name) = folder_and_stem(&script);
            if let Some(namesake) = exercises.by_name.get(name) {
                return Err(format!(
                    "{} and {} are both the exercise `{name}`",
                    namesake.script.path, script.path
                ));
            }
            let within_reach = |helper: &&Script| Path::new(lesson).starts_with(folder_and_stem(helper).0);
            let helpers = helpers.iter().filter(within_reach).cloned().collect();
            let exercise = Exercise {
                name: name.into(),
                lesson: lesson.into(),
                script: script.clone(),
                hidden: None,
                helpers,
            };
            exercises.by_name.insert(name.into(), exercise);
        }
        for script in hidden {
            let (lesson, stem) = folder_and_stem(&script);
            let name = stem.strip_suffix(HIDDEN).unwrap_or(stem);
            let Some(exercise) = exercises.by_name.get_mut(name).filter(|it| it.lesson == lesson) else {
                return Err(format!(
                    "{} holds hidden tests, but there is no {name}.js beside it",
                    script.path
                ));
            };
            exercise.hidden = Some(script);
        }
        Ok(exercises)
    }

    /// Reads the exercises below a folder. It is an error if there are none.
    pub fn from_folder(folder: &Path, files: &dyn Files) -> Result<Exercises, String> {
        let exercises = Exercises::from_scripts(files.scripts_in(folder)?)?;
        match exercises.by_name.is_empty() {
            true => Err(format!("{} holds no exercise: each is a file named NAME.js", folder.display())),
            false => Ok(exercises),
        }
    }

    /// Adds `others`, which replace their namesakes.
    pub fn extend(&mut self, others: Exercises) {
        self.hints_given.retain(|name, _| !others.by_name.contains_key(name));
        self.by_name.extend(others.by_name);
    }

    /// The exercises, in the order of their names.
    pub fn iter(&self) -> impl Iterator<Item = &Exercise> {
        self.by_name.values()
    }

    /// What `%check` calls them, in order.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.by_name.keys().map(String::as_str)
    }

    /// Takes note that `%hint` has been asked about an exercise once more.
    pub(crate) fn count_hint(&mut self, name: &str) {
        *self.hints_given.entry(name.into()).or_default() += 1;
    }

    fn get(&self, name: &str) -> Result<&Exercise, Problem> {
        self.by_name.get(name).ok_or_else(|| unknown("exercise", name, self.names()))
    }

    /// The names of the exercises of each lesson.
    pub fn by_lesson(&self) -> BTreeMap<&str, Vec<&str>> {
        let mut lessons = BTreeMap::<_, Vec<_>>::new();
        for exercise in self.iter() {
            lessons.entry(exercise.lesson.as_str()).or_default().push(exercise.name.as_str());
        }
        lessons
    }

    pub(crate) fn overview(&self) -> Help {
        let entry = |(lesson, names): (&str, Vec<&str>)| {
            (
                if lesson.is_empty() { "(no lesson)" } else { lesson }.to_owned(),
                format!("`{}`", names.join("`, `")),
            )
        };
        let entries = self.by_lesson().into_iter().map(entry).collect();
        Help {
            title: "Exercises".into(),
            usage: "%check NAME, %hint NAME".into(),
            sections: vec![HelpSection { title: "By lesson".into(), entries }],
            ..Help::default()
        }
    }
}
