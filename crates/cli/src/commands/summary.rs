//! `heapfold DUMP`: the verdict.

use std::path::{Path, PathBuf};
use std::time::Instant;

use heapfold_analysis::LiveHeap;
use heapfold_analysis::duplicates::Duplicates;
use heapfold_analysis::histogram::histogram;
use heapfold_analysis::owners::Owners;
use heapfold_analysis::retained::{Retention, TreeLimits};
use heapfold_analysis::summary::summary;
use heapfold_analysis::waste::Wasted;
use heapfold_analysis::whatif::plan;
use heapfold_graph::{Contents, Error};
use heapfold_report::html::{self, DumpReport};
use heapfold_report::text;

use crate::dump::{self, DumpOptions};
use crate::failure::Outcome;
use crate::html::HtmlOption;
use crate::output::{Format, Top};

#[derive(clap::Args, Default, PartialEq)]
pub struct SummaryCommand {
    /// The heap dump, plain or compressed, or - for standard input
    pub dump: Option<PathBuf>,
    #[command(flatten)]
    pub options: SummaryOptions,
}

#[derive(clap::Args, Default, PartialEq)]
pub struct SummaryOptions {
    #[command(flatten)]
    html: HtmlOption,
    /// Put the most repeated Strings on the page. These are heap contents, which may be secret
    #[arg(long, requires = "html")]
    values: bool,
    #[command(flatten)]
    top: Top,
    #[command(flatten)]
    pub reading: DumpOptions,
}

impl SummaryOptions {
    pub fn run(&self, path: &Path, format: Format) -> Outcome {
        let started = Instant::now();
        let mut summary = match self.html.start([path])? {
            None => self.reading.with_duplicates(path, summary)?,
            Some(file) => {
                let report = self.reading.with_heap(path, Contents::All, |heap| self.report(heap))?;
                file.write(html::dump(&report, path))?;
                report.summary
            }
        };
        self.top.shorten(&mut summary.fields, format);
        format.print(&summary, |summary| text::summary(summary, path, started.elapsed(), self.top.top))?;
        Ok(dump::status(&summary.dump))
    }

    /// Every part of the page, from one index. Each analysis frees its columns before the next one starts.
    fn report(&self, heap: &LiveHeap) -> Result<DumpReport, Error> {
        let owners = Owners::of(heap)?;
        let retained = Retention::of(heap, &owners).map(|retention| retention.tree(TreeLimits::TREEMAP));
        let duplicates = &Duplicates::find(heap, &owners)?;
        let wasted = Wasted::find(duplicates, &owners)?;
        let values = self.values.then(|| duplicates.by_value(html::VALUES_SHOWN, text::VALUE_WIDTH + 1)).transpose()?;
        Ok(DumpReport {
            summary: summary(duplicates)?,
            plan: plan(duplicates, &wasted, false)?,
            retained,
            waste: wasted.report(),
            histogram: histogram(&heap.graph.dump),
            values: values.map(|strings| strings.values),
        })
    }
}
