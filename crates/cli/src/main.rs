//! The `heapfold` command: turns arguments into calls on the libraries, and findings into output and an exit status.

mod budget;
mod commands;
mod dump;
mod failure;
mod html;
mod jvm_options;
mod output;
#[cfg_attr(not(target_os = "linux"), path = "process_elsewhere.rs")]
mod process;
mod saved;
mod snapshot;

use std::process::ExitCode;

use clap::Parser;

fn main() -> ExitCode {
    let status = commands::Cli::parse().run().unwrap_or_else(|failure| failure.report());
    ExitCode::from(status as u8)
}
