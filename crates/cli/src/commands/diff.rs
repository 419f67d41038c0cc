//! `heapfold diff`: what changed between two dumps, histograms or saved results.

use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use heapfold_model::SCHEMA_VERSION;
use heapfold_model::diff::{Diff, Snapshot};
use heapfold_model::dump::DumpInfo;
use heapfold_model::histogram::ClassRow;
use heapfold_model::strings::FieldRow;
use heapfold_report::text;
use serde::Deserialize;

use crate::failure::{Failure, Outcome, Status, warn};
use crate::output::{Format, Top};
use crate::saved;

/// Show what changed between two dumps, histograms or saved results
#[derive(clap::Args)]
pub struct DiffCommand {
    /// A dump, a histogram (alone or in a GC log), or the JSON of `heapfold DUMP`, `histo` or `strings`
    before: PathBuf,
    /// The same, from later or from after the change
    after: PathBuf,
    #[command(flatten)]
    top: Top,
}

impl DiffCommand {
    pub fn run(self, format: Format) -> Outcome {
        let (before, after) = (read(&self.before)?, read(&self.after)?);
        let mut diff = Diff::between(&before, &after);
        if !diff.classes_compared && diff.fields.is_none() {
            return Err(Failure::usage("one side lists only classes and the other only fields").help(
                "save classes with `heapfold histo DUMP --json`, or fields with `heapfold strings DUMP --json`",
            ));
        }
        for (side, path) in [(&before, &self.before), (&after, &self.after)] {
            if side.classes_cut {
                warn(format_args!("{} lists only some classes; the others are left out", path.display()));
            }
        }
        self.top.shorten(&mut diff.classes, format);
        diff.fields.iter_mut().for_each(|fields| self.top.shorten(fields, format));
        format.print(&diff, |diff| text::diff(diff, self.top.text_rows()))?;
        Ok(if diff.complete { Status::Done } else { Status::Partial })
    }
}

fn read(path: &Path) -> Result<Snapshot, Failure> {
    let text = heapfold_jvm::decode(saved::open(path)?).map_err(|error| saved::not_text(path, error))?;
    let mut text = BufReader::new(text);
    let head = text.fill_buf().map_err(|error| Failure::unreadable(path, error))?.trim_ascii_start();
    // A container's log is JSON too, a line at a time.
    if head.starts_with(b"{") && !head.starts_with(br#"{"log":"#) {
        return read_json(path, text);
    }
    let histogram = saved::histogram(path, text)?;
    Ok(Snapshot { classes_cut: !histogram.complete, classes: Some(histogram.classes), ..Snapshot::default() })
}

/// The keys that the commands on a dump have in common.
#[derive(Deserialize)]
struct SavedFindings {
    schema: u32,
    dump: DumpInfo,
    classes: Option<Vec<ClassRow>>,
    fields: Option<Vec<FieldRow>>,
    withheld: Option<String>,
}

fn read_json(path: &Path, text: impl Read) -> Result<Snapshot, Failure> {
    let refuse = |cause: String| {
        Failure::unreadable(path, cause)
            .help("save JSON with `heapfold histo DUMP --json` or `heapfold strings DUMP --json`")
    };
    let saved: SavedFindings = serde_json::from_reader(text)
        .map_err(|error| refuse(format!("it is not heapfold's JSON for a dump (line {})", error.line())))?;
    if saved.schema != SCHEMA_VERSION {
        return Err(refuse(format!("its schema is {}, and this release reads {SCHEMA_VERSION}", saved.schema)));
    }
    if saved.classes.is_none() && saved.fields.is_none() {
        return Err(refuse("it lists neither classes nor fields".to_owned()));
    }
    let listed = |classes: &Vec<ClassRow>| classes.iter().fold(0u64, |sum, class| sum.saturating_add(class.instances));
    Ok(Snapshot {
        classes_cut: saved.classes.as_ref().is_some_and(|classes| listed(classes) < saved.dump.objects),
        classes: saved.classes,
        fields: saved.fields.filter(|fields| !fields.is_empty() || saved.withheld.is_none()),
        from_dump: true,
        damaged: !saved.dump.complete,
    })
}
