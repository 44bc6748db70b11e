//! What Rust cells need of the engine: their passes in the pipeline, and graphs to look at.

use hir::{CustomPass, Graph, Pipeline};
use report::Problem;

use crate::Engine;
use crate::compilation::Compilation;

impl Engine {
    /// Adds a pass, or replaces the one of that name.
    pub fn add_pass(&mut self, name: &str, after: Option<&str>, pass: CustomPass) -> Result<String, Problem> {
        let discarded = self.edit_pipeline(String::new(), |pipeline| pipeline.add(name, after, pass))?;
        let pipeline = self.state().pipeline.borrow().clone();
        let before = pipeline.steps().iter().take_while(|step| step.name != name).last();
        let place = before.map_or("first".into(), |step| format!("after `{}`", step.name));
        Ok(format!("`{name}` is now part of the compiler, and runs {place}.{discarded}"))
    }

    /// The custom passes may do something else from now on, so the code that they made must go.
    pub fn refresh_passes(&mut self) -> Result<Option<String>, Problem> {
        let pipeline = self.state().pipeline.borrow().clone();
        let custom = pipeline.steps().iter().filter(|step| step.built_in().is_none());
        let names: Vec<String> = custom.map(|step| format!("`{}`", step.name)).collect();
        let done = format!("The compiler now uses the new definition of {}.", names.join(" and "));
        (!names.is_empty()).then(|| self.edit_pipeline(done, |_| Ok(()))).transpose()
    }

    pub fn set_pipeline(&mut self, pipeline: Pipeline) -> Result<String, Problem> {
        self.edit_pipeline(String::new(), |old| {
            *old = pipeline;
            Ok(())
        })
    }

    /// A function's graph after the pass `after`, from a trial compile.
    pub fn fetch_graph(&mut self, function: &str, after: &str) -> Result<Graph, Problem> {
        self.trial_without_custom_passes(function)?.graph_after(Some(after)).cloned()
    }

    /// A view of a graph that a Rust cell holds, linked to the source of `function` if it came from there.
    pub fn draw_graph(&mut self, function: Option<&str>, graph: &Graph) -> Result<report::Graph, Problem> {
        hir::verify(graph)
            .map_err(|violation| Problem::other(format!("The graph is not valid: {violation}.")))?;
        let trial = function.and_then(|function| self.trial_without_custom_passes(function).ok());
        let mut code = match trial.filter(|trial| trial.graph.inlinings == graph.inlinings) {
            Some(trial) => trial.describe(),
            None => report::Code { function: graph.name().into(), ..report::Code::default() },
        };
        code.notes.push("This is the graph as a Rust cell holds it.".into());
        let blocks = crate::reports::ssa::blocks(graph);
        let glossary = crate::reports::ssa::glossary(&blocks);
        Ok(report::Graph { code, blocks, glossary, after: Some("a Rust cell".into()), ..Default::default() })
    }

    /// The process that would run those passes is the one that is asking.
    fn trial_without_custom_passes(&mut self, function: &str) -> Result<std::rc::Rc<Compilation>, Problem> {
        let state = self.state();
        let whole = state.pipeline.borrow().clone();
        for step in whole.steps().iter().filter(|step| step.built_in().is_none()) {
            state.pipeline.borrow_mut().remove(&step.name).map_err(Problem::other)?;
        }
        let trial = self.trial_compilation(function);
        state.pipeline.replace(whole);
        trial
    }
}
