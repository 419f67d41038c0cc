//! Reads one side of a diff: a dump, a histogram or saved JSON, told apart by content.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use heapfold_analysis::LiveHeap;
use heapfold_analysis::duplicates::Duplicates;
use heapfold_analysis::histogram::histogram;
use heapfold_analysis::owners::Owners;
use heapfold_graph::{Contents, Dump, Graph};
use heapfold_model::diff::Snapshot;
use heapfold_model::dump::DumpInfo;
use heapfold_model::histogram::ClassRow;
use heapfold_model::strings::FieldRow;
use serde::Deserialize;

use crate::dump::DumpOptions;
use crate::failure::{Failure, warn};
use crate::saved;

/// Enough of a file to unpack its first words.
const HEAD_BYTES: u64 = 64 << 10;

/// A side, as far as it can be read without knowing what the other side holds.
pub enum Opened {
    Text(Snapshot),
    Dump(File),
}

impl Opened {
    pub fn new(path: &Path, options: &DumpOptions) -> Result<Self, Failure> {
        let unreadable = |error| Failure::unreadable(path, error);
        let (mut input, mut head) = (saved::open(path)?, Vec::new());
        input.by_ref().take(HEAD_BYTES).read_to_end(&mut head).map_err(unreadable)?;
        let whole = head.chain(input);
        if heapfold_jvm::decode(&head[..]).is_ok() {
            read_text(path, whole).map(Self::Text)
        } else if path != "-" && path.is_file() {
            File::open(path).map(Self::Dump).map_err(unreadable)
        } else {
            options.spool(whole).map(Self::Dump)
        }
    }

    pub fn has_fields(&self) -> bool {
        match self {
            Self::Text(snapshot) => snapshot.fields.is_some(),
            Self::Dump(_) => true,
        }
    }

    /// A dump's classes take one pass. Its fields take the whole graph, so they are found only if wanted.
    pub fn read(self, path: &Path, options: &DumpOptions, wants_fields: bool) -> Result<Snapshot, Failure> {
        let file = match self {
            Self::Text(snapshot) => {
                return Ok(Snapshot { fields: snapshot.fields.filter(|_| wants_fields), ..snapshot });
            }
            Self::Dump(file) => file,
        };
        let (histogram, strings) = options.read_file(path, file, |reader, assumptions| {
            if !wants_fields {
                return Ok((histogram(&Dump::survey(reader, assumptions)?), None));
            }
            let heap = LiveHeap::new(Graph::read(reader, assumptions, Contents::Text)?);
            let strings = Duplicates::find(&heap, &Owners::of(&heap)?)?.by_field();
            Ok((histogram(&heap.graph.dump), Some(strings)))
        })?;
        let (fields, withheld) = strings.map(|strings| (strings.fields, strings.withheld)).unzip();
        let classes = Some(histogram.classes);
        Ok(DumpFindings { dump: histogram.dump, classes, fields, withheld: withheld.flatten() }.into_snapshot(path))
    }
}

fn read_text(path: &Path, input: impl Read) -> Result<Snapshot, Failure> {
    let mut text = BufReader::new(heapfold_jvm::decode(input).map_err(|error| saved::not_text(path, error))?);
    let head = text.fill_buf().map_err(|error| Failure::unreadable(path, error))?.trim_ascii_start();
    // A container's log is JSON too, a line at a time, and a JDK 8 log can open with `{Heap before GC`.
    let first_key = head.strip_prefix(b"{").map(<[u8]>::trim_ascii_start);
    if first_key.is_some_and(|key| key.starts_with(b"\"") && !key.starts_with(br#""log":"#)) {
        return read_json(path, text);
    }
    let histogram = saved::histogram(path, text)?;
    Ok(Snapshot { classes_cut: !histogram.complete, classes: Some(histogram.classes), ..Snapshot::default() })
}

fn read_json(path: &Path, text: impl Read) -> Result<Snapshot, Failure> {
    const HELP: &str = "save JSON with `heapfold histo DUMP --json` or `heapfold strings DUMP --json`";
    let findings: DumpFindings = saved::findings(path, text).map_err(|failure| failure.help(HELP))?;
    if findings.classes.is_none() && findings.fields.is_none() {
        return Err(Failure::unreadable(path, "it lists neither classes nor fields").help(HELP));
    }
    Ok(findings.into_snapshot(path))
}

/// The keys that the commands on a dump have in common.
#[derive(Deserialize)]
struct DumpFindings {
    dump: DumpInfo,
    classes: Option<Vec<ClassRow>>,
    fields: Option<Vec<FieldRow>>,
    withheld: Option<String>,
}

impl DumpFindings {
    fn into_snapshot(self, path: &Path) -> Snapshot {
        for damage in &self.dump.damage {
            warn(format_args!("{} is damaged: {damage}", path.display()));
        }
        let listed = |classes: &Vec<ClassRow>| classes.iter().fold(0u64, |sum, row| sum.saturating_add(row.instances));
        Snapshot {
            classes_cut: self.classes.as_ref().is_some_and(|classes| listed(classes) < self.dump.objects),
            classes: self.classes,
            // A wiped dump has no fields to show, which is not the same as having none.
            fields: self.fields.filter(|fields| !fields.is_empty() || self.withheld.is_none()),
            from_dump: true,
            damaged: !self.dump.complete,
        }
    }
}
