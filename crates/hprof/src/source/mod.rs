//! A dump's bytes, unpacked, as streams that any thread can open at a block's start.
//!
//! The file is read by position and never mapped, so one that shrinks gives an error and not a signal.

mod archive;
mod gzip;

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::{Error, Format};

/// A small dump that unpacks only from its start is kept unpacked, within these sizes, to spare its later passes.
const MAX_KEPT_FILE_BYTES: u64 = 6 << 20;
const MAX_KEPT_BYTES: usize = 32 << 20;

/// How far the reading has come. Another thread may watch it.
#[derive(Debug, Default)]
pub struct Progress {
    /// The bytes of the file that the current pass has covered.
    pub done_bytes: AtomicU64,
    /// The size of the file.
    pub file_bytes: AtomicU64,
}

/// How the dump lies in its file.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Packing {
    Plain,
    /// The JVM's own gzip, whose members can be inflated apart.
    GzipMembers,
    /// Anything else, which can be unpacked only from its start.
    Sequential,
}

/// An open dump file, plain or packed.
pub struct Source {
    file: FileView,
    pub(crate) packing: Packing,
    kept: Option<Arc<Vec<u8>>>,
}

impl Source {
    /// Takes a regular file and looks at its first bytes.
    pub fn new(file: File, progress: Arc<Progress>) -> Result<Self, Error> {
        let length = file.metadata()?.len();
        progress.file_bytes.store(length, Relaxed);
        let file = FileView { file: Arc::new(file), progress, length, position: 0 };
        let head = Format::head_of(&mut file.clone())?;
        let packing = match Format::of(&head) {
            _ if head.is_empty() => return Err(Error::Empty),
            Format::Hprof => Packing::Plain,
            Format::Gzip if gzip::was_written_by_jvm(&head) => Packing::GzipMembers,
            _ => Packing::Sequential,
        };
        let is_small = packing == Packing::Sequential && length <= MAX_KEPT_FILE_BYTES;
        let kept = is_small.then(|| archive::Unpacker::start(file.clone()).all(MAX_KEPT_BYTES)).flatten();
        Ok(Self { file, packing, kept: kept.map(Arc::new) })
    }

    /// The size of the file, packed as it is.
    pub fn file_bytes(&self) -> u64 {
        self.file.length
    }

    /// Whether the file is compressed or an archive.
    pub fn is_packed(&self) -> bool {
        self.packing != Packing::Plain
    }

    pub(crate) fn start_pass(&self) {
        self.file.progress.done_bytes.store(0, Relaxed);
    }

    /// The file's own bytes from `position` on.
    pub(crate) fn raw(&self, position: u64) -> impl Read + use<> {
        self.view(position)
    }

    fn view(&self, position: u64) -> FileView {
        FileView { position, ..self.file.clone() }
    }

    /// The dump's bytes from a position in the file at which unpacking can start.
    pub(crate) fn stream(&self, position: u64) -> Box<dyn Stream> {
        let view = self.view(position);
        match self.packing {
            Packing::Plain => Box::new(view),
            Packing::GzipMembers => Box::new(gzip::Members::new(view)),
            Packing::Sequential if let Some(kept) = &self.kept => Box::new(Kept { bytes: kept.clone(), read: 0 }),
            Packing::Sequential => Box::new(archive::Unpacker::start(view)),
        }
    }
}

/// Unpacked bytes. A stream pauses, returning 0, once it has used the file up to the position `stop`.
pub(crate) trait Stream {
    fn read_until(&mut self, buffer: &mut [u8], stop: u64) -> io::Result<usize>;

    /// Passes over at most `bytes`, and returns how many.
    fn skip_until(&mut self, bytes: u64, scratch: &mut [u8], stop: u64) -> io::Result<u64> {
        let length = bytes.min(scratch.len() as u64) as usize;
        Ok(self.read_until(&mut scratch[..length], stop)? as u64)
    }

    /// The position in the file.
    fn position(&self) -> u64;
}

/// A pass over a dump that is kept unpacked.
struct Kept {
    bytes: Arc<Vec<u8>>,
    read: usize,
}

impl Stream for Kept {
    fn read_until(&mut self, buffer: &mut [u8], _: u64) -> io::Result<usize> {
        (&self.bytes[self.read..]).read(buffer).inspect(|read| self.read += read)
    }

    fn position(&self) -> u64 {
        0
    }
}

/// A position of one's own in a shared file.
#[derive(Clone)]
struct FileView {
    file: Arc<File>,
    progress: Arc<Progress>,
    length: u64,
    position: u64,
}

impl FileView {
    fn advance(&mut self, bytes: u64) {
        self.position += bytes;
        self.progress.done_bytes.fetch_add(bytes, Relaxed);
    }

    fn room_until(&self, stop: u64) -> u64 {
        stop.min(self.length).saturating_sub(self.position)
    }
}

impl Read for FileView {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.read_until(buffer, u64::MAX)
    }
}

impl Seek for FileView {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::End(offset) => self.length.checked_add_signed(offset),
            SeekFrom::Current(offset) => self.position.checked_add_signed(offset),
        };
        self.position = position.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}

impl Stream for FileView {
    fn read_until(&mut self, buffer: &mut [u8], stop: u64) -> io::Result<usize> {
        let length = self.room_until(stop).min(buffer.len() as u64) as usize;
        if length == 0 {
            return Ok(0);
        }
        let read = cfg_select! {
            unix => std::os::unix::fs::FileExt::read_at(&*self.file, &mut buffer[..length], self.position)?,
            windows => std::os::windows::fs::FileExt::seek_read(&*self.file, &mut buffer[..length], self.position)?,
        };
        self.advance(read as u64);
        Ok(read)
    }

    fn skip_until(&mut self, bytes: u64, _: &mut [u8], stop: u64) -> io::Result<u64> {
        let skipped = bytes.min(self.room_until(stop));
        self.advance(skipped);
        Ok(skipped)
    }

    fn position(&self) -> u64 {
        self.position
    }
}
