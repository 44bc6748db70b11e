//! `cutaway run`, `show` and `export`: an engine in this process, with no kernel around it.

use std::io::{BufWriter, IsTerminal, Write};
use std::num::NonZeroU32;
use std::path::PathBuf;

use clap::{Arg, ArgAction, ArgMatches, Args, FromArgMatches, ValueEnum};
use engine::{Engine, Options, Stream, Tiering};
use report::{Event, Problem, Report, Request, ScriptError};
use session::command::{self, Command, Definition};
use session::files;

use crate::kernel::Limits;
use crate::{Error, print};

#[derive(Args)]
pub struct Run {
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    engine: EngineOptions,
}

#[derive(Args)]
pub struct Show {
    #[arg(value_parser = views().map(|view| view.name).collect::<Vec<_>>())]
    view: String,
    file: PathBuf,
    /// The function; for `shapes`, `bench` and `step`, an expression
    #[arg(value_name = "FUNCTION")]
    operands: Vec<String>,
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    #[command(flatten)]
    view_options: ViewOptions,
    #[command(flatten)]
    engine: EngineOptions,
}

#[derive(Args)]
pub struct Export {
    file: PathBuf,
    function: String,
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    #[command(flatten)]
    engine: EngineOptions,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Text,
    Json,
    Html,
    Svg,
    Dot,
}

#[derive(Args)]
#[command(next_help_heading = "Engine options")]
struct EngineOptions {
    /// Run baseline code only
    #[arg(long, group = "tiering")]
    no_opt: bool,
    /// Optimize after the second call, and replace loops after a few iterations
    #[arg(long, group = "tiering")]
    stress_opt: bool,
    /// Optimize before the first call, generically where feedback is missing
    #[arg(long, group = "tiering")]
    always_opt: bool,
    /// Make every Nth executed guard fail
    #[arg(long, value_name = "N")]
    stress_deopt: Option<NonZeroU32>,
    /// Collect garbage at every Nth allocation
    #[arg(long, value_name = "N")]
    stress_gc: Option<NonZeroU32>,
    /// Write optimizations, bailouts and deopts to FILE, one JSON object a line
    #[arg(long, value_name = "FILE")]
    events: Option<PathBuf>,
    #[command(flatten)]
    limits: Limits,
}

impl Run {
    pub fn run(self) -> Result<(), Error> {
        let keep_history = self.engine.events.is_some();
        self.engine.run(&self.files, Stream::Stdout, keep_history, |_| Ok(()))
    }
}

impl Show {
    pub fn run(self) -> Result<(), Error> {
        let line = format!("%{} {} {}", self.view, self.operands.join(" "), self.view_options.0);
        let request = match command::parse(&line) {
            Ok(Command::View(request)) => request,
            Ok(_) => return Err(format!("`{}` is not a view", line.trim()).into()),
            Err(message) => return Err(message.replace("Usage: %", "In a notebook: %").into()),
        };
        let report =
            self.engine.run(&[self.file], Stream::Stderr, true, move |engine| engine.view(&request))?;
        let lacks = |what: &str| {
            format!("the view `{}` has no {what} form; text, json and html always work", self.view)
        };
        let document = match self.format {
            Format::Text => views::whole_text(&report),
            Format::Json => serde_json::to_string(&report.document()).map_err(|error| error.to_string())?,
            Format::Html => views::page(&report),
            Format::Svg => views::svg(&report).ok_or_else(|| lacks("svg"))?,
            Format::Dot => views::dot(&report).ok_or_else(|| lacks("dot"))?,
        };
        print(&format!("{}\n", document.trim_end()));
        Ok(())
    }
}

impl Export {
    pub fn run(self) -> Result<(), Error> {
        let request = Request::Export { function: self.function };
        let report: Report =
            self.engine.run(&[self.file], Stream::Stdout, true, move |engine| engine.view(&request))?;
        eprintln!("{}", files::write_export(&report, &self.folder)?);
        Ok(())
    }
}

impl EngineOptions {
    /// Runs the files, with their standard output sent to `stdout_goes_to`, and then `afterwards`.
    fn run<T: Send + 'static>(
        &self,
        paths: &[PathBuf],
        stdout_goes_to: Stream,
        keep_history: bool,
        afterwards: impl FnOnce(&mut Engine) -> Result<T, Problem> + Send + 'static,
    ) -> Result<T, Error> {
        let read = |path: &PathBuf| Ok((path.display().to_string(), files::read_text(path)?));
        let scripts: Vec<(String, String)> = paths.iter().map(read).collect::<Result<_, String>>()?;
        let cannot_write = |error| format!("cannot write the events: {error}");
        let events_file = self.events.as_ref().map(|path| {
            std::fs::File::create(path)
                .map_err(|error| format!("cannot write to {}: {error}", path.display()))
        });
        let events_file = events_file.transpose()?;

        let options = Options { keep_history, ..self.options() };
        let finished = engine::on_engine_thread(move || {
            let mut engine = Engine::new(options)?;
            engine.set_output(Box::new(move |stream, text| match (stream, stdout_goes_to) {
                (Stream::Stdout, Stream::Stdout) => print(text),
                _ => drop(std::io::stderr().write_all(text.as_bytes())),
            }));
            let ran: Result<(), ScriptError> =
                scripts.iter().try_for_each(|(name, text)| engine.run_script(name, text));
            let outcome = ran.map_err(Problem::from).and_then(|()| afterwards(&mut engine));
            let mut events = engine.take_events();
            events.push(Event::Exit { instructions: engine.executed_instructions() });
            // The process is about to end, which frees the heap faster than the engine could.
            std::mem::forget(engine);
            Ok((outcome, events))
        });
        let (outcome, events) = finished.flatten().map_err(|problem| problem.to_string())?;

        if let Some(mut file) = events_file.map(BufWriter::new) {
            let written =
                events.iter().try_for_each(|event| writeln!(file, "{}", serde_json::to_string(event)?));
            written.and_then(|()| file.flush()).map_err(cannot_write)?;
        }
        outcome.map_err(|problem| match problem {
            Problem::Script { error } => {
                Error::Program(views::error_text(&error, std::io::stderr().is_terminal()))
            }
            problem => Error::Usage(problem.to_string()),
        })
    }

    fn options(&self) -> Options {
        let tiering = match self {
            EngineOptions { no_opt: true, .. } => Tiering::Off,
            EngineOptions { stress_opt: true, .. } => Tiering::Stress,
            EngineOptions { always_opt: true, .. } => Tiering::Always,
            _ => Tiering::Auto,
        };
        Options {
            tiering,
            stress_deopt: self.stress_deopt.map(u32::from),
            stress_gc: self.stress_gc.map(u32::from),
            ..session::worker::engine_options(self.limits.max_heap, self.limits.simulate)
        }
    }
}

fn views() -> impl Iterator<Item = &'static Definition> {
    command::COMMANDS.iter().filter(|definition| definition.is_view())
}

/// The options that views have in a notebook, put back into a notebook's words.
struct ViewOptions(String);

impl ViewOptions {
    fn flags() -> impl Iterator<Item = &'static command::Flag> {
        let mut seen = std::collections::HashSet::new();
        views().flat_map(|view| view.flags).filter(move |flag| seen.insert(flag.name))
    }
}

impl Args for ViewOptions {
    fn augment_args(show: clap::Command) -> clap::Command {
        show.args(ViewOptions::flags().map(|flag| {
            let owners = views().filter(|view| view.flags.iter().any(|other| other.name == flag.name));
            let help =
                format!("{} [{}]", flag.help, owners.map(|view| view.name).collect::<Vec<_>>().join(", "));
            let argument = Arg::new(flag.name).long(flag.name).help(help).help_heading("View options");
            match flag.value {
                Some((placeholder, _)) => argument.value_name(placeholder).allow_hyphen_values(true),
                None => argument.action(ArgAction::Set).num_args(0).default_missing_value(""),
            }
        }))
    }

    fn augment_args_for_update(show: clap::Command) -> clap::Command {
        ViewOptions::augment_args(show)
    }
}

impl FromArgMatches for ViewOptions {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let given = |flag: &command::Flag| {
            Some(format!(" --{} {}", flag.name, command::quote(matches.get_one::<String>(flag.name)?)))
        };
        Ok(ViewOptions(ViewOptions::flags().filter_map(given).collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        ViewOptions::from_arg_matches(matches).map(|options| *self = options)
    }
}
