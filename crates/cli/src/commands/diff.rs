//! `heapfold diff`: what changed between two dumps, histograms or saved results.

use std::path::{Path, PathBuf};

use heapfold_model::diff::Diff;
use heapfold_report::{html, text};

use crate::dump::DumpOptions;
use crate::failure::{Failure, Outcome, Status, warn};
use crate::html::HtmlOption;
use crate::output::{Format, Top};
use crate::snapshot::Opened;

/// Show what changed between two dumps, histograms or saved results
#[derive(clap::Args)]
pub struct DiffCommand {
    /// A dump, a histogram (alone or in a GC log), or the JSON of `heapfold DUMP`, `histo` or `strings`
    before: PathBuf,
    /// The same, from later or from after the change
    after: PathBuf,
    /// Leave out the fields, so that a dump takes one pass and little memory
    #[arg(long)]
    classes_only: bool,
    #[command(flatten)]
    html: HtmlOption,
    #[command(flatten)]
    top: Top,
    #[command(flatten)]
    options: DumpOptions,
}

impl DiffCommand {
    pub fn run(self, format: Format) -> Outcome {
        if self.before == Path::new("-") && self.after == self.before {
            return Err(Failure::usage("only one side can come from standard input"));
        }
        let page_file = self.html.start([&self.before, &self.after])?;
        let (before, after) = (Opened::new(&self.before, &self.options)?, Opened::new(&self.after, &self.options)?);
        let wants_fields = !self.classes_only && before.has_fields() && after.has_fields();
        let before = before.read(&self.before, &self.options, wants_fields)?;
        let after = after.read(&self.after, &self.options, wants_fields)?;
        let mut diff = Diff::between(&before, &after);
        if !diff.classes_compared && diff.fields.is_none() {
            return Err(Failure::usage("the two sides have neither classes nor fields in common").help(
                "save classes with `heapfold histo DUMP --json`, or fields with `heapfold strings DUMP --json`",
            ));
        }
        for (side, path) in [(&before, &self.before), (&after, &self.after)] {
            if side.classes_cut {
                warn(format_args!("{} lists only some classes; the others are left out", path.display()));
            }
        }
        if let Some(file) = page_file {
            file.write(html::diff(&diff, &self.before, &self.after))?;
        }
        self.top.shorten(&mut diff.classes, format);
        diff.fields.iter_mut().for_each(|fields| self.top.shorten(fields, format));
        format.print(&diff, |diff| text::diff(diff, self.top.text_rows()))?;
        Ok(if diff.complete { Status::Done } else { Status::Partial })
    }
}
