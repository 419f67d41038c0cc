//! Writes the tables of `heapfold-model` as Parquet or SQLite. Nothing here knows what a column means.
//!
//! The caller opens the files and puts them in place, so a writer that fails leaves nothing to clean up.

mod parquet;
mod sqlite;

use std::io;

use heapfold_model::tables::Rows;

pub use self::parquet::ParquetWriter;
pub use self::sqlite::{SqliteWriter, is_foreign_database};

/// Writes a set of tables in one format.
pub trait Writer {
    /// Appends rows to one of the tables that the writer was made with, and returns their number.
    fn write(&mut self, rows: &Rows) -> io::Result<u64>;

    /// Completes the files.
    fn finish(self: Box<Self>) -> io::Result<()>;
}
