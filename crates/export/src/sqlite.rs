//! One SQLite database for all the tables.
//!
//! SQLite opens files by name only. So the database is built in a private file that loses its name as soon as it
//! is open, which makes it vanish on a kill, and is then copied to the caller's file.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use heapfold_model::tables::{Cell, Column, Kind, Rows, TABLES_VERSION, Table};
use rusqlite::types::ValueRef;
use rusqlite::{Connection, OpenFlags};
use tempfile::TempPath;

use crate::Writer;

/// Marks a database as an export, at this offset of its header.
const APPLICATION_ID: [u8; 4] = *b"hfld";
const APPLICATION_ID_OFFSET: usize = 68;

/// Writes every table to one database.
pub struct SqliteWriter<'a> {
    database: Connection,
    tables: Vec<&'static Table>,
    built: File,
    /// The name of `built`, on a system where an open file must keep it.
    _name: Option<TempPath>,
    output: &'a File,
}

impl<'a> SqliteWriter<'a> {
    /// Starts a database in `folder`, to be copied to `output` when it is finished.
    pub fn new(tables: &[&'static Table], folder: &Path, output: &'a File) -> io::Result<Self> {
        let (built, name) = tempfile::Builder::new().prefix(".heapfold-").tempfile_in(folder)?.into_parts();
        let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let database = Connection::open_with_flags(&name, flags).map_err(io::Error::other)?;
        let name = cfg!(not(unix)).then_some(name);
        // With no journal there is no second file. A failed export is thrown away, so none is needed.
        let mut setup = format!(
            "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA page_size = 16384;
             PRAGMA application_id = {}; PRAGMA user_version = {TABLES_VERSION}; BEGIN;",
            i32::from_be_bytes(APPLICATION_ID)
        );
        setup.extend(tables.iter().map(|table| create(table)));
        database.execute_batch(&setup).map_err(io::Error::other)?;
        Ok(Self { database, tables: tables.to_vec(), built, _name: name, output })
    }

    fn insert(&self, rows: &Rows) -> rusqlite::Result<u64> {
        let places = vec!["?"; rows.table.columns.len()].join(", ");
        let mut statement = self.database.prepare(&format!("INSERT INTO {} VALUES ({places})", rows.table.name))?;
        let mut insert = |cells: &[Cell]| {
            (1..).zip(cells).try_for_each(|(place, &cell)| statement.raw_bind_parameter(place, value(cell)))?;
            statement.raw_execute()
        };
        let (mut inserted, mut outcome) = (0, Ok(0));
        for part in 0..rows.parts {
            (rows.emit_part)(part, &mut |cells| {
                if outcome.is_ok() {
                    outcome = insert(cells);
                    inserted += 1;
                }
            });
            std::mem::replace(&mut outcome, Ok(0))?;
        }
        Ok(inserted)
    }
}

impl Writer for SqliteWriter<'_> {
    fn write(&mut self, rows: &Rows) -> io::Result<u64> {
        self.insert(rows).map_err(io::Error::other)
    }

    /// An index is far quicker to build after its rows.
    fn finish(mut self: Box<Self>) -> io::Result<()> {
        let indexes = self.tables.iter().flat_map(|Table { name, keys, .. }| {
            keys.iter().map(move |key| format!("CREATE INDEX {name}_by_{key} ON {name} ({key});"))
        });
        let script: String = indexes.chain(["COMMIT;".to_owned()]).collect();
        self.database.execute_batch(&script).map_err(io::Error::other)?;
        io::copy(&mut self.built, &mut self.output).map(drop)
    }
}

/// The statement keeps its comments, so `.schema` in a client explains the table.
fn create(table: &Table) -> String {
    let column = |(place, column): (usize, &Column)| {
        let kind = match column.kind {
            Kind::Integer => "INTEGER",
            Kind::Boolean => "BOOLEAN",
            Kind::Text => "TEXT",
        };
        let required = if column.nullable { "" } else { " NOT NULL" };
        let comma = if place + 1 < table.columns.len() { "," } else { "" };
        format!("  \"{}\" {kind}{required}{comma} -- {}\n", column.name, column.description)
    };
    let columns: String = table.columns.iter().enumerate().map(column).collect();
    format!("CREATE TABLE {} ( -- {}\n{columns});", table.name, table.description)
}

fn value(cell: Cell<'_>) -> ValueRef<'_> {
    match cell {
        Cell::Null => ValueRef::Null,
        Cell::Integer(integer) => ValueRef::Integer(integer),
        Cell::Boolean(boolean) => ValueRef::Integer(boolean.into()),
        Cell::Text(text) => ValueRef::Text(text.as_bytes()),
    }
}

/// Whether a file is a SQLite database that is no export.
pub fn is_foreign_database(path: &Path) -> bool {
    let mut header = [0; APPLICATION_ID_OFFSET + APPLICATION_ID.len()];
    path.is_file()
        && File::open(path).and_then(|mut file| file.read_exact(&mut header)).is_ok()
        && header.starts_with(b"SQLite format 3\0")
        && !header.ends_with(&APPLICATION_ID)
}
