//! The command line. Each command has a module with its arguments and a `run` method.

mod canary;
mod capture;
mod check;
mod demo;
mod diff;
mod estimate;
mod export;
mod histo;
mod inspect;
mod layout;
mod log;
mod manuals;
mod retained;
mod schema;
mod simulate;
mod size;
mod status;
mod strings;
mod summary;
mod waste;
mod whatif;

use clap::{Parser, Subcommand};

use crate::failure::{Failure, Outcome};
use crate::output::Format;

/// The help, which opens with commands to paste.
const HELP: &str = "\
{about}

  heapfold demo                           try it, with no dump at hand
  heapfold app.hprof                      the verdict, and the fields to fix
  heapfold app.hprof --html report.html   the same as a page to share
  heapfold whatif app.hprof               every fix that pays, with a running total
  heapfold retained app.hprof             what holds the heap

{usage-heading} {usage}

{all-args}
";

/// Reads a JVM heap dump and says what each memory fix would save.
#[derive(Parser)]
#[command(override_usage = "heapfold [OPTIONS] <DUMP>\n       heapfold <COMMAND> [OPTIONS] ...")]
#[command(name = "heapfold", version, arg_required_else_help = true, help_template = HELP)]
pub struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    format: Format,
    #[command(flatten)]
    summary: summary::SummaryCommand,
}

#[derive(Subcommand)]
enum Command {
    Demo(demo::DemoCommand),
    Histo(histo::HistoCommand),
    Strings(strings::StringsCommand),
    Whatif(whatif::WhatIfCommand),
    Retained(retained::RetainedCommand),
    Inspect(inspect::InspectCommand),
    Waste(waste::WasteCommand),
    Size(size::Size),
    Layout(layout::Layout),
    Estimate(estimate::Estimate),
    Simulate(simulate::Simulate),
    Log(log::LogCommand),
    Status(status::StatusCommand),
    Capture(capture::CaptureCommand),
    Canary(canary::CanaryCommand),
    Diff(diff::DiffCommand),
    Check(check::CheckCommand),
    Export(export::ExportCommand),
    Schema(schema::SchemaCommand),
    Completions(manuals::CompletionsCommand),
    Man(manuals::ManCommand),
}

impl Cli {
    pub fn run(self) -> Outcome {
        let format = self.format;
        match self.command {
            Some(_) if self.summary != summary::SummaryCommand::default() => {
                Err(Failure::usage("the command must come first").help("write `heapfold COMMAND DUMP [OPTIONS]`"))
            }
            Some(Command::Demo(command)) => command.run(format),
            Some(Command::Completions(command)) => command.run(format),
            Some(Command::Man(command)) => command.run(format),
            Some(Command::Histo(command)) => command.run(format),
            Some(Command::Whatif(command)) => command.run(format),
            Some(Command::Strings(command)) => command.run(format),
            Some(Command::Retained(command)) => command.run(format),
            Some(Command::Inspect(command)) => command.run(format),
            Some(Command::Waste(command)) => command.run(format),
            Some(Command::Size(command)) => command.run(format),
            Some(Command::Layout(command)) => command.run(format),
            Some(Command::Estimate(command)) => command.run(format),
            Some(Command::Simulate(command)) => command.run(format),
            Some(Command::Log(command)) => command.run(format),
            Some(Command::Status(command)) => command.run(format),
            Some(Command::Capture(command)) => command.run(format),
            Some(Command::Canary(command)) => command.run(format),
            Some(Command::Diff(command)) => command.run(format),
            Some(Command::Check(command)) => command.run(format),
            Some(Command::Export(command)) => command.run(format),
            Some(Command::Schema(command)) => command.run(),
            None if let Some(dump) = &self.summary.dump => self.summary.options.run(dump, format),
            None => {
                Err(Failure::usage("no dump was given").help("write `heapfold app.hprof`, or see `heapfold --help`"))
            }
        }
    }
}
