//! `heapfold completions` and `heapfold man`, both made from the definition of the command line.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use clap::{Command, CommandFactory};
use clap_complete::Shell;
use clap_mangen::Man;
use schemars::JsonSchema;
use serde::Serialize;

use super::Cli;
use crate::failure::{Failure, Outcome, Status};
use crate::output::{Format, print_with, write_file};

const EXAMPLES: &str = "\
Examples:
  heapfold completions bash > ~/.local/share/bash-completion/completions/heapfold
  heapfold completions fish > ~/.config/fish/completions/heapfold.fish";

/// Print the script that completes heapfold's commands in a shell
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct CompletionsCommand {
    /// The shell
    shell: Shell,
}

/// Write a man page for each command
#[derive(clap::Args)]
pub struct ManCommand {
    /// The folder for the pages, such as ~/.local/share/man/man1
    #[arg(value_name = "DIR")]
    folder: PathBuf,
}

/// What `heapfold completions` made.
#[derive(Serialize, JsonSchema)]
pub struct Script {
    /// The script for the shell.
    script: String,
}

/// What `heapfold man` wrote.
#[derive(Serialize, JsonSchema)]
pub struct Pages {
    /// The path of each page.
    pages: Vec<String>,
}

impl CompletionsCommand {
    pub fn run(self, format: Format) -> Outcome {
        // The generator panics on a closed pipe, so it writes to memory.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "heapfold", &mut script);
        if format.json {
            format.print(&Script { script: String::from_utf8_lossy(&script).into() }, |_| String::new())?;
        } else {
            print_with(|out| out.write_all(&script))?;
        }
        Ok(Status::Done)
    }
}

impl ManCommand {
    pub fn run(self, format: Format) -> Outcome {
        fs::create_dir_all(&self.folder).map_err(|error| Failure::unwritable(&self.folder, error))?;
        let mut root = Cli::command().disable_help_subcommand(true);
        root.build();
        let commands = [&root].into_iter().chain(root.get_subcommands().filter(|command| !command.is_hide_set()));
        let pages = commands.map(|command| write_page(command, &self.folder)).collect::<Result<Vec<_>, _>>()?;
        format.print(&Pages { pages }, |Pages { pages }| pages.join("\n") + "\n")?;
        Ok(Status::Done)
    }
}

/// Returns the page's path.
fn write_page(command: &Command, folder: &Path) -> Result<String, Failure> {
    let page = Man::new(command.clone()).source(concat!("heapfold ", env!("CARGO_PKG_VERSION")));
    let path = folder.join(page.get_filename());
    write_file(&path, |out| page.render(out))?;
    Ok(path.display().to_string())
}
