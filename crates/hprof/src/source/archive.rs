//! Unpacks gzip, zstd, tar and zip, in any nesting, on a thread of its own so that parsing goes on meanwhile.
//!
//! The dumps in an archive come out one after another, like several dumps in one file.

use std::io::{self, BufReader, Read};
use std::sync::mpsc::{Receiver, Sender, SyncSender, channel, sync_channel};

use super::{FileView, Stream};
use crate::{Error, Format};

const CHUNK_BYTES: usize = 1 << 17;

/// Enough for a zstd dump in a tar in a gzip in a zip. A file that unpacks to itself never ends.
const MAX_LAYERS: u32 = 4;

/// The largest window that `zstd --long` uses.
const MAX_ZSTD_WINDOW_LOG: u32 = 31;

/// The sending end. Chunks come back once they are read, since a new one costs a page fault for each of its pages.
struct Chunks {
    full: SyncSender<io::Result<Vec<u8>>>,
    used: Receiver<Vec<u8>>,
}

/// The receiving end. Dropping it ends the thread.
pub(super) struct Unpacker {
    full: Receiver<io::Result<Vec<u8>>>,
    used: Sender<Vec<u8>>,
    current: io::Cursor<Vec<u8>>,
}

impl Unpacker {
    pub fn start(file: FileView) -> Self {
        let ((full_sender, full), (used, used_receiver)) = (sync_channel(8), channel());
        let chunks = Chunks { full: full_sender, used: used_receiver };
        std::thread::spawn(move || {
            if let Err(error) = unpack_file(file, &chunks) {
                _ = chunks.full.send(Err(error));
            }
        });
        Self { full, used, current: io::Cursor::default() }
    }

    /// All the bytes, unless there are too many or they end in an error, which a pass then meets in its place.
    pub fn all(self, max_bytes: usize) -> Option<Vec<u8>> {
        let mut all = Vec::new();
        for chunk in self.full {
            let chunk = chunk.ok().filter(|chunk| all.len() + chunk.len() <= max_bytes)?;
            all.extend_from_slice(&chunk);
            _ = self.used.send(chunk);
        }
        Some(all)
    }
}

impl Stream for Unpacker {
    fn read_until(&mut self, buffer: &mut [u8], _: u64) -> io::Result<usize> {
        loop {
            match self.current.read(buffer)? {
                0 if let Ok(chunk) = self.full.recv() => {
                    _ = self.used.send(std::mem::replace(&mut self.current, io::Cursor::new(chunk?)).into_inner());
                }
                read => return Ok(read),
            }
        }
    }

    fn position(&self) -> u64 {
        0
    }
}

fn unpack_file(mut file: FileView, chunks: &Chunks) -> io::Result<()> {
    let is_zip = Format::of(&Format::head_of(&mut file.clone())?) == Format::Zip;
    // A zip's directory is at its end, so one that was cut short can only be read as a stream.
    let found = match is_zip.then(|| zip::ZipArchive::new(BufReader::new(file.clone()))) {
        Some(Ok(mut zip)) => {
            let mut found = Err(Error::NoDumpInArchive);
            for index in 0..zip.len() {
                found = unpack(&mut zip.by_index(index)?, MAX_LAYERS, chunks)?.or(found);
            }
            found
        }
        _ => unpack(&mut file, MAX_LAYERS, chunks)?,
    };
    found.map_err(io::Error::other)
}

/// Sends every dump that `packed` holds. The inner result says why there was none.
fn unpack(packed: &mut dyn Read, layers_left: u32, chunks: &Chunks) -> io::Result<Result<(), Error>> {
    let head = Format::head_of(packed)?;
    let mut packed = head.as_slice().chain(packed);
    let mut found = Err(Error::NoDumpInArchive);
    match Format::of(&head) {
        _ if head.is_empty() => found = Err(Error::Empty),
        Format::Hprof => found = Ok(send(&mut packed, chunks)?),
        format if layers_left == 0 => found = Err(Error::Foreign(format)),
        Format::Gzip => found = unpack(&mut flate2::read::MultiGzDecoder::new(packed), layers_left - 1, chunks)?,
        Format::Zstd => {
            let mut decoder = zstd::Decoder::new(packed)?;
            decoder.window_log_max(MAX_ZSTD_WINDOW_LOG)?;
            found = unpack(&mut decoder, layers_left - 1, chunks)?;
        }
        Format::Tar => {
            for entry in tar::Archive::new(&mut packed).entries()? {
                found = unpack(&mut entry?, layers_left - 1, chunks)?.or(found);
            }
            // The checksum of an outer layer comes after the tar's padding.
            io::copy(&mut packed, &mut io::sink())?;
        }
        Format::Zip => {
            while let Some(mut entry) = zip::read::read_zipfile_from_stream(&mut packed)? {
                found = unpack(&mut entry, layers_left - 1, chunks)?.or(found);
            }
        }
        format => found = Err(Error::Foreign(format)),
    }
    Ok(found)
}

fn send(dump: &mut impl Read, chunks: &Chunks) -> io::Result<()> {
    loop {
        let mut chunk = chunks.used.try_recv().unwrap_or_default();
        chunk.clear();
        chunk.reserve(CHUNK_BYTES);
        let read = dump.take(CHUNK_BYTES as u64).read_to_end(&mut chunk);
        // What came before an error is still good.
        chunks.full.send(Ok(chunk)).map_err(|_| io::ErrorKind::BrokenPipe)?;
        if read? == 0 {
            return Ok(());
        }
    }
}
