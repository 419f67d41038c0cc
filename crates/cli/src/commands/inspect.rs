//! `heapfold inspect`.

use std::path::PathBuf;

use heapfold_analysis::inspect::{Limits, inspect};
use heapfold_report::text::{self, DEFAULT_ROWS, VALUE_WIDTH};

use super::retained::subject;
use crate::dump::{self, DumpOptions, IndexOptions};
use crate::failure::Outcome;
use crate::output::Format;

/// Each entry is read from the file, so even JSON has no whole list unless it is asked for.
const JSON_LIMITS: Limits = Limits { rows: 1000, characters: 1000 };

/// Show an object, a field or a class: values, sizes, and the path from a root. This prints heap contents
#[derive(clap::Args)]
pub struct InspectCommand {
    /// The heap dump, plain or compressed, or - for standard input
    dump: PathBuf,
    /// An object's id, a field as pkg.Class.field, or a class for all its instances
    target: String,
    /// Show the first N entries or instances [default: a screenful as text, 1000 as JSON]
    #[arg(long, value_name = "N")]
    top: Option<usize>,
    #[command(flatten)]
    options: DumpOptions,
    #[command(flatten)]
    index: IndexOptions,
}

impl InspectCommand {
    pub fn run(self, format: Format) -> Outcome {
        let mut limits = if format.json { JSON_LIMITS } else { Limits { rows: DEFAULT_ROWS, characters: VALUE_WIDTH } };
        limits.rows = self.top.unwrap_or(limits.rows);
        let findings = self.options.with_retention(&self.dump, &self.index, |heap, owners, retention| {
            let subject = match subject(heap, &self.target) {
                Ok(subject) => subject,
                Err(failure) => return Ok(Err(failure)),
            };
            inspect(heap, owners, retention, &subject, limits).map(Ok)
        })??;
        format.print(&findings, |findings| text::inspect(findings, &self.dump))?;
        Ok(dump::status(&findings.dump))
    }
}
