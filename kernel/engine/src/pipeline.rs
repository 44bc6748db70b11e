//! `%pipeline`: changes to the optimizer's list of passes. Each discards the code that the old list made, and
//! gives a sentence that says what was done.

use hir::{CustomPass, Pipeline};
use report::Problem;

use crate::Engine;

impl Engine<'_> {
    /// Changes the pipeline, and discards the code that the old one made.
    fn edit_pipeline(
        &mut self,
        done: String,
        edit: impl FnOnce(&mut Pipeline) -> Result<(), String>,
    ) -> Result<String, Problem> {
        edit(&mut self.state.pipeline.borrow_mut())
            .map_err(|message| Problem::other(format!("Cannot do that: {message}.")))?;
        Ok(done + self.start_optimizing_afresh("the pipeline was changed"))
    }

    /// Discards all optimized code, because the compiler is no longer the one that made it.
    pub(crate) fn start_optimizing_afresh(&mut self, reason: &str) -> &'static str {
        // What the old compiler could not compile, the new one may.
        for shared in self.rt.shared_functions() {
            shared.tiering.update(|tiering| runtime::objects::TieringState { is_disabled: false, ..tiering });
        }
        self.discard_all_code(reason)
    }

    /// Leaves an optional pass out.
    pub fn disable_pass(&mut self, pass: &str) -> Result<String, Problem> {
        self.edit_pipeline(format!("`{pass}` is disabled."), |pipeline| pipeline.set_enabled(pass, false))
    }

    /// Undoes [`Engine::disable_pass`].
    pub fn enable_pass(&mut self, pass: &str) -> Result<String, Problem> {
        self.edit_pipeline(format!("`{pass}` is enabled."), |pipeline| pipeline.set_enabled(pass, true))
    }

    /// Has a pass run just after another, if the order that passes need allows it.
    pub fn move_pass(&mut self, pass: &str, after: &str) -> Result<String, Problem> {
        self.edit_pipeline(format!("`{pass}` now runs after `{after}`."), |pipeline| {
            pipeline.move_after(pass, after)
        })
    }

    /// Runs a built-in pass a second time.
    pub fn insert_pass(&mut self, pass: &str, after: &str) -> Result<String, Problem> {
        self.edit_pipeline(format!("`{pass}` now also runs after `{after}`."), |pipeline| {
            pipeline.repeat(pass, after)
        })
    }

    /// Goes back to the built-in passes, in their usual order.
    pub fn reset_pipeline(&mut self) -> Result<String, Problem> {
        Ok(format!("The pipeline is as it was at the start.{}", self.set_pipeline(Pipeline::default())?))
    }

    /// Adds a pass, or replaces the one of that name.
    pub fn add_pass(&mut self, name: &str, after: Option<&str>, pass: CustomPass) -> Result<String, Problem> {
        let discarded = self.edit_pipeline(String::new(), |pipeline| pipeline.add(name, after, pass))?;
        let pipeline = self.state.pipeline.borrow().clone();
        let before = pipeline.steps().iter().take_while(|step| step.name != name).last();
        let place = before.map_or("first".into(), |step| format!("after `{}`", step.name));
        Ok(format!("`{name}` is now part of the compiler, and runs {place}.{discarded}"))
    }

    /// The passes from Rust cells may do something else from now on, so the code that they made must go.
    pub fn refresh_passes(&mut self) -> Result<Option<String>, Problem> {
        let pipeline = self.state.pipeline.borrow().clone();
        let is_rust = |step: &&hir::Step| step.built_in().is_none() && !self.follows(&step.name);
        let custom = pipeline.steps().iter().filter(is_rust);
        let names: Vec<String> = custom.map(|step| format!("`{}`", step.name)).collect();
        let done = format!("The compiler now uses the new definition of {}.", names.join(" and "));
        (!names.is_empty()).then(|| self.edit_pipeline(done, |_| Ok(()))).transpose()
    }

    /// Puts a whole pipeline in place of the current one.
    pub fn set_pipeline(&mut self, pipeline: Pipeline) -> Result<String, Problem> {
        self.edit_pipeline(String::new(), |old| {
            *old = pipeline;
            Ok(())
        })
    }
}
