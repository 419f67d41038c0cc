//! `heapfold DUMP`: the verdict.

use std::path::{Path, PathBuf};
use std::time::Instant;

use heapfold_analysis::summary::summary;
use heapfold_report::text;

use crate::dump::{self, DumpOptions};
use crate::failure::Outcome;
use crate::output::{Format, Top};

#[derive(clap::Args, Default, PartialEq)]
pub struct SummaryCommand {
    /// The heap dump, plain or compressed, or - for standard input
    pub dump: Option<PathBuf>,
    #[command(flatten)]
    top: Top,
    #[command(flatten)]
    options: DumpOptions,
}

impl SummaryCommand {
    pub fn run(&self, path: &Path, format: Format) -> Outcome {
        let started = Instant::now();
        let mut summary = self.options.with_duplicates(path, summary)?;
        self.top.shorten(&mut summary.fields, format);
        format.print(&summary, |summary| text::summary(summary, path, started.elapsed(), self.top.top))?;
        Ok(dump::status(&summary.dump))
    }
}
