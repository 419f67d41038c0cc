//! Turns rows into the compressed column chunks of one row group.

use bytes::Bytes;
use heapfold_model::tables::{Cell, Emit};
use parquet::column::writer::{ColumnCloseResult, ColumnWriter, get_column_writer};
use parquet::data_type::ByteArray;
use parquet::errors::Result;
use parquet::file::properties::WriterPropertiesPtr;
use parquet::file::writer::{SerializedPageWriter, TrackedWrite};
use parquet::schema::types::SchemaDescriptor;

/// The rows that are turned into columns at a time, few enough to stay in the processor's cache.
const BATCH_ROWS: usize = 1024;

/// Encodes the rows that `emit_rows` makes. Returns each column's bytes and what the file's footer needs of it.
pub(super) fn encode(
    schema: &SchemaDescriptor,
    properties: &WriterPropertiesPtr,
    emit_rows: impl FnOnce(Emit),
) -> Result<Vec<(Bytes, ColumnCloseResult)>> {
    let mut buffers: Vec<_> = schema.columns().iter().map(|_| TrackedWrite::new(Vec::new())).collect();
    let columns = schema.columns().iter().zip(&mut buffers).map(|(column, buffer)| {
        let writer = get_column_writer(column.clone(), properties.clone(), Box::new(SerializedPageWriter::new(buffer)));
        (Batch { nullable: column.max_def_level() > 0, ..Batch::default() }, writer)
    });
    let (mut batches, mut writers): (Vec<_>, Vec<_>) = columns.unzip();

    let mut flush = |batches: &mut [Batch]| batches.iter_mut().zip(&mut writers).try_for_each(|(it, to)| it.flush(to));
    let (mut rows, mut outcome) = (0, Ok(()));
    emit_rows(&mut |cells| {
        batches.iter_mut().zip(cells).for_each(|(batch, &cell)| batch.push(cell));
        rows += 1;
        if rows % BATCH_ROWS == 0
            && let Err(error) = flush(&mut batches)
        {
            outcome = Err(error);
        }
    });
    outcome.and_then(|()| flush(&mut batches))?;

    let chunks = writers.into_iter().map(ColumnWriter::close).collect::<Result<Vec<_>>>()?;
    buffers.into_iter().zip(chunks).map(|(buffer, chunk)| Ok((buffer.into_inner()?.into(), chunk))).collect()
}

/// The waiting values of one column, in the list for its type.
#[derive(Default)]
struct Batch {
    nullable: bool,
    /// For each row of a nullable column, 1 if it has a value: Parquet's definition levels.
    present: Vec<i16>,
    integers: Vec<i64>,
    booleans: Vec<bool>,
    /// The texts of this batch are the first `text_count`. The rest are those of the last batch.
    texts: Vec<ByteArray>,
    text_count: usize,
    /// Names repeat, so recent ones are kept to be shared, each in a place that follows from its address.
    recent: Vec<Option<Bytes>>,
}

impl Batch {
    const RECENT_TEXTS: usize = 509;

    #[inline(always)]
    fn push(&mut self, cell: Cell) {
        if self.nullable {
            self.present.push(i16::from(!matches!(cell, Cell::Null)));
        }
        match cell {
            Cell::Null => {}
            Cell::Integer(integer) => self.integers.push(integer),
            Cell::Boolean(boolean) => self.booleans.push(boolean),
            Cell::Text(text) => self.push_text(text.as_bytes()),
        }
    }

    fn push_text(&mut self, text: &[u8]) {
        let place = self.text_count;
        self.text_count += 1;
        if self.texts.get(place).is_some_and(|old| old.data() == text) {
            return;
        }
        self.recent.resize(Self::RECENT_TEXTS, None);
        let recent = &mut self.recent[text.as_ptr().addr() % Self::RECENT_TEXTS];
        recent.take_if(|recent| recent != text);
        let shared = recent.get_or_insert_with(|| Bytes::copy_from_slice(text)).clone().into();
        match self.texts.get_mut(place) {
            Some(old) => *old = shared,
            None => self.texts.push(shared),
        }
    }

    fn flush(&mut self, writer: &mut ColumnWriter) -> Result<()> {
        let (present, texts) = (self.nullable.then_some(&self.present[..]), &self.texts[..self.text_count]);
        let written = match writer {
            ColumnWriter::Int64ColumnWriter(writer) => writer.write_batch(&self.integers, present, None),
            ColumnWriter::BoolColumnWriter(writer) => writer.write_batch(&self.booleans, present, None),
            ColumnWriter::ByteArrayColumnWriter(writer) => writer.write_batch(texts, present, None),
            _ => unreachable!("a table has no other type"),
        };
        self.present.clear();
        self.integers.clear();
        self.booleans.clear();
        self.text_count = 0;
        written.map(drop)
    }
}
