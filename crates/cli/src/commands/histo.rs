//! `heapfold histo`.

use std::path::PathBuf;

use heapfold_analysis::histogram::histogram;
use heapfold_report::text;

use crate::dump::{self, DumpOptions};
use crate::failure::Outcome;
use crate::output::{Format, Top};

/// Count objects and bytes by class, as the JVM's own histogram would
#[derive(clap::Args)]
pub struct HistoCommand {
    /// The heap dump, plain or compressed, or - for standard input
    dump: PathBuf,
    #[command(flatten)]
    top: Top,
    #[command(flatten)]
    options: DumpOptions,
}

impl HistoCommand {
    pub fn run(self, format: Format) -> Outcome {
        let mut histogram = histogram(&self.options.survey(&self.dump)?);
        self.top.shorten(&mut histogram.classes, format);
        format.print(&histogram, |histogram| text::histogram(histogram, &self.dump, self.top.text_rows()))?;
        Ok(dump::status(&histogram.dump))
    }
}
