//! The command line. Each command has a module with its arguments and a `run` method.

use clap::{Parser, Subcommand};

use crate::failure::{Failure, Outcome};
use crate::output::Format;

/// Reads a JVM heap dump and says what each memory fix would save.
#[derive(Parser)]
#[command(name = "heapfold", version, arg_required_else_help = true)]
pub struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    format: Format,
}

#[derive(Subcommand)]
enum Command {}

impl Cli {
    pub fn run(self) -> Outcome {
        let format = self.format;
        match self.command {
            None => Err(Failure::usage("no command was given")),
        }
    }
}
