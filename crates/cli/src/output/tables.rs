//! The files of an export, which replace an earlier export whole and nothing else.

use std::ffi::OsString;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use heapfold_export::{ParquetWriter, SqliteWriter, Writer, is_foreign_database};
use heapfold_model::tables::{Table, all_tables};

use super::Draft;
use super::draft::{failure, refuse_dump};
use crate::failure::Failure;

/// The one file in each table's folder.
const PARQUET_FILE: &str = "heapfold.parquet";

/// Where the tables go.
#[derive(clap::Args)]
#[group(required = true, multiple = false)]
pub struct Destination {
    /// Write each table as DIR/TABLE/heapfold.parquet
    #[arg(long, value_name = "DIR")]
    parquet: Option<PathBuf>,
    /// Write the tables as one SQLite database
    #[arg(long, value_name = "FILE")]
    sqlite: Option<PathBuf>,
}

impl Destination {
    pub fn path(&self) -> &Path {
        self.parquet.as_ref().or(self.sqlite.as_ref()).expect("one of the two is required")
    }

    /// The failure for an error of a [`Writer`].
    pub fn failure(&self, error: io::Error) -> Failure {
        failure(self.path(), error)
    }

    /// Lets `fill` write the tables, and then puts them in place. Secret ones are for their owner's eyes only.
    pub fn write<T>(
        &self,
        tables: &[&'static Table],
        are_secret: bool,
        fill: impl FnOnce(&mut dyn Writer) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        let mut made = NewFolders::default();
        let drafts = match &self.parquet {
            Some(folder) => parquet_drafts(folder, tables, &mut made)?,
            None => vec![sqlite_draft(self.path())?],
        };
        if are_secret {
            drafts.iter().for_each(Draft::make_private);
        }
        let writer = match &self.parquet {
            Some(_) => ParquetWriter::new(tables.iter().copied().zip(drafts.iter().map(Draft::file))).map(boxed),
            None => SqliteWriter::new(tables, &drafts[0].folder(), drafts[0].file()).map(boxed),
        };
        let mut writer = writer.map_err(|error| self.failure(error))?;
        let filled = fill(&mut *writer)?;
        writer.finish().map_err(|error| self.failure(error))?;
        Draft::commit(drafts)?;
        self.parquet.iter().try_for_each(|folder| remove_other_tables(folder, tables))?;
        Ok(filled)
    }
}

fn boxed<'a>(writer: impl Writer + 'a) -> Box<dyn Writer + 'a> {
    Box::new(writer)
}

fn sqlite_draft(path: &Path) -> Result<Draft, Failure> {
    if is_foreign_database(path) {
        return Err(Failure::unwritable(path, "it is a database that heapfold did not write")
            .help("an export replaces the whole file, so name a new one and ATTACH it"));
    }
    // SQLite would apply the old database's journal to the new one.
    let journals = ["-wal", "-journal"].map(|suffix| OsString::from_iter([path.as_os_str(), suffix.as_ref()]));
    if let Some(journal) = journals.iter().find(|journal| fs::metadata(journal).is_ok_and(|file| file.len() > 0)) {
        return Err(Failure::unwritable(path, format_args!("{} shows that it is in use", journal.display()))
            .help("close the program that has it open, or name a new file"));
    }
    Draft::new(path)
}

fn parquet_drafts(root: &Path, tables: &[&Table], made: &mut NewFolders) -> Result<Vec<Draft>, Failure> {
    refuse_dump(root)?;
    let draft = |table: &&Table| {
        let folder = root.join(table.name);
        made.create(&folder).map_err(|error| {
            Failure::unwritable(&folder, error).help("name a folder that is writable, or that can be made")
        })?;
        // A query reads the whole folder, so rows in another file would count as well.
        let names = fs::read_dir(&folder).into_iter().flatten().flatten().map(|entry| entry.file_name());
        let is_other = |name: &String| name.ends_with(".parquet") && name != PARQUET_FILE;
        if let Some(other) = names.map(|name| name.to_string_lossy().into_owned()).find(is_other) {
            return Err(Failure::unwritable(
                &folder,
                format_args!("it holds {other}, which this command did not write"),
            )
            .help("name another folder, or remove that file"));
        }
        Draft::new(&folder.join(PARQUET_FILE))
    };
    tables.iter().map(draft).collect()
}

/// Removes what an earlier export with more tables left, which would no longer match the rest.
fn remove_other_tables(root: &Path, kept: &[&Table]) -> Result<(), Failure> {
    for folder in all_tables().filter(|table| !kept.contains(table)).map(|table| root.join(table.name)) {
        let file = folder.join(PARQUET_FILE);
        if file.is_file() && refuse_dump(&file).is_ok() {
            fs::remove_file(&file).map_err(|error| failure(&file, error))?;
            _ = fs::remove_dir(folder);
        }
    }
    Ok(())
}

/// The folders that an export made, outermost first. Those that it leaves empty, by failing, are removed again.
#[derive(Default)]
struct NewFolders(Vec<PathBuf>);

impl NewFolders {
    fn create(&mut self, folder: &Path) -> io::Result<()> {
        let missing: Vec<_> = folder.ancestors().take_while(|folder| !folder.exists()).collect();
        self.0.extend(missing.into_iter().rev().map(Path::to_owned));
        fs::create_dir_all(folder)
    }
}

impl Drop for NewFolders {
    fn drop(&mut self) {
        self.0.iter().rev().for_each(|folder| _ = fs::remove_dir(folder));
    }
}
