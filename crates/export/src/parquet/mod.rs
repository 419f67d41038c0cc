//! One Parquet file for each table.
//!
//! Each part of the rows becomes a row group. Threads encode and compress parts into memory, a few at a time, and
//! these are appended in order, so the file is the same for any number of threads.

mod row_group;

use std::fs::File;
use std::io;
use std::sync::Arc;

use heapfold_model::tables::{Column, Kind, Rows, TABLES_VERSION, Table};
use parquet::basic::{Compression, Encoding, LogicalType, Repetition, Type as Physical, ZstdLevel};
use parquet::errors::{ParquetError, Result};
use parquet::file::metadata::KeyValue;
use parquet::file::properties::{EnabledStatistics, WriterProperties};
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::types::Type;
use rayon::prelude::*;

use crate::Writer;

/// The key of the format version in a file's metadata.
const VERSION_KEY: &str = "heapfold.schema";

/// The parts that are encoded at once for each thread. More even out the threads' work, and take more memory.
const PARTS_PER_THREAD: usize = 8;

/// Writes each table to a file of its own.
pub struct ParquetWriter<'a>(Vec<(&'static Table, SerializedFileWriter<&'a File>)>);

impl<'a> ParquetWriter<'a> {
    /// Starts each table in an empty file.
    pub fn new(files: impl IntoIterator<Item = (&'static Table, &'a File)>) -> io::Result<Self> {
        let start = |(table, file)| Ok((table, SerializedFileWriter::new(file, schema(table)?, properties(table))?));
        files.into_iter().map(start).collect::<Result<_>>().map(Self).map_err(io_error)
    }
}

impl Writer for ParquetWriter<'_> {
    fn write(&mut self, rows: &Rows) -> io::Result<u64> {
        let (_, file) = self.0.iter_mut().find(|(table, _)| *table == rows.table).expect("the table was started");
        append(file, rows).map_err(io_error)
    }

    fn finish(self: Box<Self>) -> io::Result<()> {
        self.0.into_iter().try_for_each(|(_, file)| file.close().map(drop)).map_err(io_error)
    }
}

fn append(file: &mut SerializedFileWriter<&File>, rows: &Rows) -> Result<u64> {
    let (schema, properties) = (file.schema_descr().clone(), file.properties().clone());
    let (at_once, mut written) = (rayon::current_num_threads() * PARTS_PER_THREAD, 0);
    for first in (0..rows.parts).step_by(at_once) {
        let parts = (first..rows.parts.min(first + at_once)).into_par_iter().with_max_len(1);
        let encode = |part| row_group::encode(&schema, &properties, |emit| (rows.emit_part)(part, emit));
        let groups: Vec<_> = parts.map(encode).collect::<Result<_>>()?;
        for chunks in groups.into_iter().filter(|chunks| chunks[0].1.rows_written > 0) {
            written += chunks[0].1.rows_written;
            let mut group = file.next_row_group()?;
            chunks.into_iter().try_for_each(|(bytes, chunk)| group.append_column(&bytes, chunk))?;
            group.close()?;
        }
    }
    Ok(written)
}

fn schema(table: &Table) -> Result<Arc<Type>> {
    let field = |column: &Column| {
        let (physical, logical) = match column.kind {
            Kind::Integer => (Physical::INT64, None),
            Kind::Boolean => (Physical::BOOLEAN, None),
            Kind::Text => (Physical::BYTE_ARRAY, Some(LogicalType::String)),
        };
        let repetition = if column.nullable { Repetition::OPTIONAL } else { Repetition::REQUIRED };
        let field = Type::primitive_type_builder(column.name, physical);
        field.with_logical_type(logical).with_repetition(repetition).build().map(Arc::new)
    };
    let fields = table.columns.iter().map(field).collect::<Result<_>>()?;
    Type::group_type_builder(table.name).with_fields(fields).build().map(Arc::new)
}

fn properties(table: &Table) -> Arc<WriterProperties> {
    let mut properties = WriterProperties::builder()
        .set_compression(Compression::ZSTD(ZstdLevel::default()))
        .set_statistics_enabled(EnabledStatistics::Chunk)
        .set_offset_index_disabled(true)
        .set_data_page_row_count_limit(1 << 16)
        .set_key_value_metadata(Some(vec![KeyValue::new(VERSION_KEY.to_owned(), TABLES_VERSION.to_string())]));
    for column in table.columns {
        let path = || column.name.into();
        properties = match column.kind {
            // Neighbouring ids differ by little.
            Kind::Integer => properties
                .set_column_dictionary_enabled(path(), false)
                .set_column_encoding(path(), Encoding::DELTA_BINARY_PACKED),
            // The least and greatest name of a row group would rule out no query, and cost two comparisons a row.
            Kind::Text if column.name != "dump" => {
                properties.set_column_statistics_enabled(path(), EnabledStatistics::None)
            }
            Kind::Text | Kind::Boolean => properties,
        };
    }
    Arc::new(properties.build())
}

/// Keeps the system's own error, such as a full disk, as it is.
fn io_error(error: ParquetError) -> io::Error {
    match error {
        ParquetError::External(cause) => cause.downcast().map_or_else(io::Error::other, |cause| *cause),
        error => io::Error::other(error),
    }
}
