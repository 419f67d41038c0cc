//! `heapfold export`: the findings on one dump or many, as tables.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use heapfold_analysis::duplicates::Duplicates;
use heapfold_analysis::histogram::histogram;
use heapfold_analysis::owners::Owners;
use heapfold_analysis::summary::summary;
use heapfold_analysis::tables::ObjectTables;
use heapfold_graph::{Contents, Error};
use heapfold_model::summary::Summary;
use heapfold_model::tables::{
    ClassRecord, DumpRecord, Export, FieldRecord, OBJECT_TABLES, Rows, SUMMARY_TABLES, TableSize, VALUE_TABLES,
};
use heapfold_report::text;

use crate::dump::DumpOptions;
use crate::failure::{Failure, Outcome, Status, warn};
use crate::output::{Destination, Format};

/// Write the findings on one dump or many as tables, for SQL
#[derive(clap::Args)]
pub struct ExportCommand {
    /// The heap dumps, plain or compressed, or - for standard input
    #[arg(required = true, value_name = "DUMP")]
    dumps: Vec<PathBuf>,
    #[command(flatten)]
    destination: Destination,
    /// Add a row for every object, reference, root and String
    #[arg(long)]
    objects: bool,
    /// Add the Strings' texts too. These are heap contents, which may be secret
    #[arg(long, requires = "objects")]
    values: bool,
    #[command(flatten)]
    options: DumpOptions,
}

/// Appends rows to their table.
type Append<'a> = &'a mut dyn FnMut(Rows) -> Result<(), Failure>;

impl ExportCommand {
    pub fn run(self, format: Format) -> Outcome {
        let groups = [(SUMMARY_TABLES, true), (OBJECT_TABLES, self.objects), (VALUE_TABLES, self.values)];
        let tables: Vec<_> =
            groups.iter().filter(|(_, wanted)| *wanted).flat_map(|(group, _)| *group).copied().collect();
        let mut sizes: Vec<_> = tables.iter().map(|table| TableSize { name: table.name.to_owned(), rows: 0 }).collect();
        let complete = self.destination.write(&tables, self.values, |writer| {
            self.export_all(&mut |rows| {
                let written = writer.write(&rows).map_err(|error| self.destination.failure(error))?;
                sizes.iter_mut().filter(|size| size.name == rows.table.name).for_each(|size| size.rows += written);
                Ok(())
            })
        })?;
        format.print(&Export { complete, tables: sizes }, |export| text::export(export, self.destination.path()))?;
        Ok(if complete { Status::Done } else { Status::Partial })
    }

    /// A dump that cannot be read becomes a row with its error, unless none can. True if all were read whole.
    fn export_all(&self, append: Append) -> Result<bool, Failure> {
        let mut seen = HashSet::new();
        let paths = self.dumps.iter().filter(|&path| seen.insert(path.canonicalize().unwrap_or_else(|_| path.clone())));
        let paths: Vec<_> = paths.collect();
        let (mut outcomes, mut complete) = (Vec::new(), true);
        for (index, path) in paths.iter().enumerate() {
            let outcome = match self.export(path, append)? {
                Ok(summary) => Ok(summary),
                Err(failure) if index + 1 == paths.len() && outcomes.iter().all(Result::is_err) => return Err(failure),
                Err(failure) => Err(failure.to_string()),
            };
            match &outcome {
                Ok(summary) => {
                    summary.dump.damage.iter().for_each(|it| warn(format_args!("{} is damaged: {it}", path.display())))
                }
                Err(error) => warn(error),
            }
            complete &= outcome.as_ref().is_ok_and(|summary| summary.dump.complete);
            outcomes.push(outcome);
        }
        append(Rows::new(DumpRecord::TABLE, |emit| {
            paths.iter().zip(&outcomes).for_each(|(path, it)| DumpRecord::of(&path.to_string_lossy(), it).emit(emit));
        }))?;
        Ok(complete)
    }

    /// The inner failure is that of a dump which has added no row. The outer one ends the export.
    fn export(&self, path: &Path, append: Append) -> Result<Result<Summary, Failure>, Failure> {
        let (name, mut has_rows) = (path.to_string_lossy(), false);
        let outcome = self.options.with_heap(path, Contents::Text, |heap| {
            let owners = Owners::of(heap)?;
            let duplicates = Duplicates::find(heap, &owners)?;
            let mut summary = summary(&duplicates)?;
            let (classes, fields) = (histogram(&heap.graph.dump).classes, std::mem::take(&mut summary.fields));
            let objects = self.objects.then(|| ObjectTables::new(&name, &duplicates, &owners));

            has_rows = true;
            let summaries = [ClassRecord::rows(&name, &classes), FieldRecord::rows(&name, &fields)];
            let rows = summaries.into_iter().chain(objects.iter().flat_map(ObjectTables::rows));
            let texts = objects.iter().filter(|_| self.values).flat_map(ObjectTables::texts);
            for rows in rows.map(Ok::<_, Error>).chain(texts) {
                if let Err(failure) = append(rows?) {
                    return Ok(Err(failure));
                }
            }
            Ok(Ok(summary))
        });
        match outcome {
            Ok(written) => written.map(Ok),
            Err(failure) if has_rows => Err(failure),
            Err(failure) => Ok(Err(failure)),
        }
    }
}
