//! Writes findings to standard output, and files atomically.

mod draft;
mod tables;

use std::io::{self, BufWriter, Write};
use std::path::Path;

use heapfold_model::Versioned;
use heapfold_report::text::DEFAULT_ROWS;
use serde::Serialize;

#[cfg(target_os = "linux")]
pub use self::draft::unnamed;
pub use self::draft::{Draft, refuse_clashes, write_file};
pub use self::tables::Destination;
use crate::failure::Failure;

/// The choice between text and JSON, which every command has.
#[derive(clap::Args, Clone, Copy)]
pub struct Format {
    /// Print one JSON object in place of text
    #[arg(long, global = true)]
    pub json: bool,
}

impl Format {
    /// Prints the findings as JSON, or else what `text` makes of them.
    pub fn print<T: Serialize>(self, findings: &T, text: impl FnOnce(&T) -> String) -> Result<(), Failure> {
        print_with(|out| {
            if self.json {
                serde_json::to_writer_pretty(&mut *out, &Versioned::new(findings))?;
                out.write_all(b"\n")
            } else {
                out.write_all(text(findings).as_bytes())
            }
        })
    }
}

/// Runs `write` on buffered standard output. A closed pipe, as under `head`, is no error.
pub fn print_with(write: impl FnOnce(&mut BufWriter<io::StdoutLock>) -> io::Result<()>) -> Result<(), Failure> {
    let mut out = BufWriter::with_capacity(1 << 15, io::stdout().lock());
    match write(&mut out).and_then(|()| out.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Failure::unwritable(Path::new("standard output"), error))
        }
        _ => Ok(()),
    }
}

/// The length of a command's list.
#[derive(clap::Args, Clone, Copy, Default, PartialEq)]
pub struct Top {
    /// Show the first N rows [default: a screenful as text, all as JSON]
    #[arg(long, value_name = "N")]
    pub top: Option<usize>,
}

impl Top {
    /// The rows that text shows before it sums up the rest.
    pub fn text_rows(self) -> usize {
        self.top.unwrap_or(DEFAULT_ROWS)
    }

    /// Shortens a list that is bound for JSON. Text needs the whole list, to sum up what it leaves out.
    pub fn shorten<T>(self, rows: &mut Vec<T>, format: Format) {
        if let (true, Some(top)) = (format.json, self.top) {
            rows.truncate(top);
        }
    }
}
