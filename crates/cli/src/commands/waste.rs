//! `heapfold waste`.

use std::path::PathBuf;

use heapfold_report::text;

use crate::dump::{self, DumpOptions};
use crate::failure::Outcome;
use crate::output::{Format, Top};

/// Find empty and sparse collections, boxes, zero and duplicate arrays, substring slack and padding
#[derive(clap::Args)]
pub struct WasteCommand {
    /// The heap dump, plain or compressed, or - for standard input
    dump: PathBuf,
    #[command(flatten)]
    top: Top,
    #[command(flatten)]
    options: DumpOptions,
}

impl WasteCommand {
    pub fn run(self, format: Format) -> Outcome {
        let Self { dump: path, top, options } = self;
        let mut waste = options.with_waste(&path, |_, wasted| Ok(wasted.report()))?;
        top.shorten(&mut waste.findings, format);
        format.print(&waste, |waste| text::waste(waste, &path, top.text_rows()))?;
        Ok(dump::status(&waste.dump))
    }
}
