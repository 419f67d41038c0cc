//! `heapfold retained`.

use std::path::PathBuf;

use heapfold_analysis::LiveHeap;
use heapfold_analysis::retained::{Question, retained};
use heapfold_analysis::subject::Subject;
use heapfold_model::retained::Grouping;
use heapfold_report::text::{self, DEFAULT_ROWS, shell_word};

use crate::dump::{self, DumpOptions, IndexOptions};
use crate::failure::{Failure, Outcome};
use crate::output::Format;

/// Every object has a retained size, so even JSON has no whole list.
const DEFAULT_JSON_ROWS: usize = 100;

/// Show what holds the heap: the fields and objects that retain most
#[derive(clap::Args)]
pub struct RetainedCommand {
    /// The heap dump, plain or compressed, or - for standard input
    dump: PathBuf,
    /// Look under an object's id, a field as pkg.Class.field, or a class [default: the whole heap]
    target: Option<String>,
    /// What to group by
    #[arg(long, value_enum, default_value = "object")]
    by: By,
    /// Show the first N rows [default: a screenful as text, 100 objects as JSON]
    #[arg(long, value_name = "N")]
    top: Option<usize>,
    #[command(flatten)]
    options: DumpOptions,
    #[command(flatten)]
    index: IndexOptions,
}

#[derive(clap::ValueEnum, Clone, Copy)]
enum By {
    Object,
    Class,
    Package,
}

impl RetainedCommand {
    pub fn run(self, format: Format) -> Outcome {
        let by = match self.by {
            By::Object => None,
            By::Class => Some(Grouping::Class),
            By::Package => Some(Grouping::Package),
        };
        let top = self.top.unwrap_or(if format.json { DEFAULT_JSON_ROWS } else { DEFAULT_ROWS });
        let mut findings = self.options.with_retention(&self.dump, &self.index, |heap, _, retention| {
            Ok(match self.target.as_deref().map(|target| subject(heap, target)).transpose() {
                Ok(under) => Ok(retained(heap, retention, &Question { under: under.as_ref(), by, top })),
                Err(failure) => Err(failure),
            })
        })??;
        if let (true, Some(top), Some(groups)) = (format.json, self.top, &mut findings.groups) {
            groups.truncate(top);
        }
        format.print(&findings, |findings| text::retained(findings, &self.dump, top))?;
        Ok(dump::status(&findings.dump))
    }
}

/// The objects that a target names, or an error with the nearest names.
pub(super) fn subject<'a>(heap: &'a LiveHeap, target: &str) -> Result<Subject<'a>, Failure> {
    Subject::find(heap, target).map_err(|unknown| {
        let nearest: Vec<_> = unknown.nearest.iter().map(|name| shell_word(name)).collect();
        Failure::usage(unknown).help(format_args!("the nearest are {}", nearest.join(", ")))
    })
}
