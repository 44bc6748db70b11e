//! Changing a pipeline: switching, adding, repeating and moving passes, within the constraints of [`ORDER`].

use std::cell::RefCell;
use std::rc::Rc;

use crate::pipeline::Body;
use crate::{CustomPass, ORDER, PASSES, Pipeline, Step};

impl Pipeline {
    /// Where a custom pass goes unless told otherwise: representations are settled, and checks are complete.
    pub const DEFAULT_PLACE: &str = "gvn";

    /// A pipeline of these passes, each enabled or not. `custom` supplies those that are not built in.
    pub fn arranged(
        steps: impl IntoIterator<Item = (String, bool)>,
        mut custom: impl FnMut(&str) -> CustomPass,
    ) -> Result<Pipeline, String> {
        let step = |(name, is_enabled): (String, bool)| {
            let is_number = |character: char| character == '-' || character.is_ascii_digit();
            let repeated = name.split_once('-').map(|_| name.trim_end_matches(is_number));
            let body = match PASSES.iter().find(|pass| pass.name == repeated.unwrap_or(&name)) {
                Some(pass) => Body::BuiltIn(pass),
                None => Body::Custom(Rc::new(RefCell::new(custom(&name)))),
            };
            Step { name, is_enabled, body }
        };
        let pipeline = Pipeline { steps: steps.into_iter().map(step).collect() };
        pipeline.check_order().map(|()| pipeline)
    }

    /// The rows, in order.
    pub fn steps(&self) -> &[Step] {
        &self.steps
    }

    /// Switches a pass on or off.
    pub fn set_enabled(&mut self, name: &str, is_enabled: bool) -> Result<(), String> {
        let index = self.index_of(name)?;
        if !is_enabled && self.steps[index].built_in().is_some_and(|pass| pass.is_required) {
            return Err(format!("`{name}` is required: the back end cannot work without it"));
        }
        self.steps[index].is_enabled = is_enabled;
        Ok(())
    }

    /// Adds a custom pass, or replaces the one of that name, which stays in its place unless `after` is given.
    pub fn add(&mut self, name: &str, after: Option<&str>, pass: CustomPass) -> Result<(), String> {
        if PASSES.iter().any(|pass| pass.name == name) {
            return Err(format!("`{name}` is the name of a built-in pass; call yours something else"));
        }
        let place = self.index_of(after.unwrap_or(Pipeline::DEFAULT_PLACE))? + 1;
        let step =
            Step { name: name.into(), is_enabled: true, body: Body::Custom(Rc::new(RefCell::new(pass))) };
        match self.index_of(name) {
            Ok(index) => self.steps[index] = step,
            Err(_) => self.steps.insert(place, step),
        }
        after.map_or(Ok(()), |after| self.move_after(name, after))
    }

    /// Runs a built-in pass once more, after another. The copy is called `gvn-2`, `gvn-3` and so on.
    pub fn repeat(&mut self, name: &str, after: &str) -> Result<(), String> {
        let step = self.steps[self.index_of(name)?].clone();
        let place = self.index_of(after)? + 1;
        if step.built_in().is_none_or(|pass| pass.is_required && pass.name != "dead-code") {
            return Err(format!("`{name}` can run only once"));
        }
        let misplaced = ORDER.iter().find(|&&(earlier, later, _)| {
            (later == name && self.index_of(earlier).is_ok_and(|index| index >= place))
                || (earlier == name && self.index_of(later).is_ok_and(|index| index < place))
        });
        if let Some((earlier, later, why)) = misplaced {
            return Err(format!("`{earlier}` must run before `{later}`: {why}"));
        }
        let mut names = (2..=self.steps.len() + 2).map(|count| format!("{name}-{count}"));
        let name = names.find(|name| self.index_of(name).is_err()).expect("there are more names than steps");
        self.steps.insert(place, Step { name, is_enabled: true, ..step });
        Ok(())
    }

    /// Takes a custom pass out.
    pub fn remove(&mut self, name: &str) -> Result<(), String> {
        let index = self.index_of(name)?;
        if self.steps[index].built_in().is_some() {
            return Err(format!("`{name}` is built in: it can be disabled, but not removed"));
        }
        self.steps.remove(index);
        Ok(())
    }

    /// Moves a pass to just after another, if [`ORDER`] allows.
    pub fn move_after(&mut self, name: &str, after: &str) -> Result<(), String> {
        self.move_to(name, self.index_of(after)? + 1)
    }

    /// Moves a pass to just before another, if [`ORDER`] allows.
    pub fn move_before(&mut self, name: &str, before: &str) -> Result<(), String> {
        self.move_to(name, self.index_of(before)?)
    }

    fn move_to(&mut self, name: &str, place: usize) -> Result<(), String> {
        let from = self.index_of(name)?;
        let mut moved = self.clone();
        let step = moved.steps.remove(from);
        moved.steps.insert(place - usize::from(from < place), step);
        moved.check_order().map(|()| *self = moved)
    }

    fn check_order(&self) -> Result<(), String> {
        for (earlier, later, why) in ORDER {
            if self.index_of(earlier)? > self.index_of(later)? {
                return Err(format!("`{earlier}` must run before `{later}`: {why}"));
            }
        }
        Ok(())
    }

    fn index_of(&self, name: &str) -> Result<usize, String> {
        self.steps.iter().position(|step| step.name == name).ok_or_else(|| {
            let names: Vec<&str> = self.steps.iter().map(|step| step.name.as_str()).collect();
            format!("there is no pass `{name}`; the passes are {}", names.join(", "))
        })
    }
}
