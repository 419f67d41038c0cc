//! A file of columns. Each is its size in bytes, then a header and its items, where the allocator can map them.

use std::fs::File;
use std::os::unix::fs::FileExt;

use bytemuck::Pod;
use heapfold_graph::stored::{Loader, Saver};
use heapfold_memory::{COLUMN_ALIGNMENT, COLUMN_HEADER, map_column};

/// Where the header is of a column whose size is at `position`. A short column is read, so it can lie anywhere.
fn header_offset(position: u64, bytes: u64) -> u64 {
    (position + size_of::<u64>() as u64).next_multiple_of(if bytes < COLUMN_ALIGNMENT { 1 } else { COLUMN_ALIGNMENT })
}

pub struct ColumnWriter {
    file: File,
    /// The end of the file, or `None` once a write has failed or would pass the limit.
    end: Option<u64>,
    pub max_bytes: u64,
}

impl ColumnWriter {
    pub fn new(file: File, max_bytes: u64) -> Self {
        Self { file, end: Some(0), max_bytes }
    }

    /// The file, if all was written.
    pub fn finish(self) -> Option<File> {
        self.end.map(|_| self.file)
    }

    fn write<T: Pod>(&self, bytes: u64, pieces: impl Iterator<Item: AsRef<[T]>>) -> Option<u64> {
        let write = |at: u64, data: &[u8]| self.file.write_all_at(data, at).ok().map(|()| at + data.len() as u64);
        let header = Some(header_offset(self.end?, bytes)).filter(|header| header + bytes < self.max_bytes)?;
        write(self.end?, &bytes.to_ne_bytes())?;
        pieces
            .into_iter()
            .try_fold(write(header, &COLUMN_HEADER)?, |at, piece| write(at, bytemuck::cast_slice(piece.as_ref())))
    }
}

impl Saver for ColumnWriter {
    fn pieces<T: Pod>(&mut self, length: usize, pieces: impl Iterator<Item: AsRef<[T]>>) -> &mut Self {
        self.end = self.write((length * size_of::<T>()) as u64, pieces);
        self
    }
}

pub struct ColumnReader {
    file: File,
    position: u64,
}

impl ColumnReader {
    pub fn new(file: File) -> Self {
        Self { file, position: 0 }
    }
}

impl Loader for ColumnReader {
    fn column<T: Pod>(&mut self) -> Option<Vec<T>> {
        let mut size = [0; size_of::<u64>()];
        self.file.read_exact_at(&mut size, self.position).ok()?;
        let bytes = u64::from_ne_bytes(size);
        let header = header_offset(self.position, bytes);
        let column = map_column(&self.file, header, usize::try_from(bytes).ok()? / size_of::<T>()).ok()?;
        self.position = header + COLUMN_HEADER.len() as u64 + bytes;
        Some(column)
    }
}
