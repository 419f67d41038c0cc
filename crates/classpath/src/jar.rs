//! Reads a jar in place, whether it is a file or lies inside another jar.

use std::fs::File;
use std::io::{self, Result};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use flate2::read::DeflateDecoder;
use rawzip::{CompressionMethod, FileReader, ReaderAt, ZipArchive, ZipArchiveEntryWayfinder, ZipLocator};

use crate::{MAX_FILE_BYTES, invalid, read_up_to};

/// The largest compressed jar inside another that is inflated.
const MAX_NESTED_BYTES: u64 = 2 << 30;

/// Where a jar's bytes are. It keeps no file open, since a class path can name thousands.
#[derive(Clone)]
pub(crate) enum Source {
    File(PathBuf, Range<u64>),
    Inflated(Rc<Vec<u8>>),
}

/// A file in a jar.
#[derive(Clone, Copy)]
pub(crate) struct Entry(ZipArchiveEntryWayfinder, CompressionMethod);

pub(crate) struct Jar {
    archive: ZipArchive<Window>,
    source: Source,
}

impl Source {
    pub fn file(path: &Path) -> Result<Self> {
        Ok(Self::File(path.to_owned(), 0..path.metadata()?.len()))
    }

    pub fn open(&self) -> Result<Jar> {
        let window = match self {
            Self::File(path, range) => Window(Rc::new(FileReader::from(File::open(path)?)), range.clone()),
            Self::Inflated(bytes) => Window(bytes.clone(), 0..bytes.len() as u64),
        };
        let length = window.1.end - window.1.start;
        let archive = ZipLocator::new().locate_in_reader(window, &mut [0; 4096], length);
        let archive = archive.map_err(|_| invalid("it is not a jar, or is cut short"))?;
        Ok(Jar { archive, source: self.clone() })
    }
}

impl Jar {
    /// Visits every entry's name.
    pub fn scan(&self, mut visit: impl FnMut(&[u8], Entry)) -> Result<()> {
        let mut buffer = vec![0; rawzip::RECOMMENDED_BUFFER_SIZE];
        let mut entries = self.archive.entries(&mut buffer);
        while let Some(entry) = entries.next_entry().map_err(invalid)? {
            visit(entry.file_path().as_bytes(), Entry(entry.wayfinder(), entry.compression_method()));
        }
        Ok(())
    }

    /// Reads a class file or a manifest.
    pub fn read(&self, entry: Entry) -> Result<Vec<u8>> {
        self.inflate(entry, MAX_FILE_BYTES)
    }

    /// A jar in this one. Spring Boot stores them uncompressed, so that they can be read in place.
    pub fn nested(&self, entry: Entry) -> Result<Source> {
        let (Source::File(path, outer), CompressionMethod::STORE) = (&self.source, entry.1) else {
            return Ok(Source::Inflated(self.inflate(entry, MAX_NESTED_BYTES)?.into()));
        };
        let (start, end) = self.archive.get_entry(entry.0).map_err(invalid)?.compressed_data_range();
        let place = |offset: u64| outer.start.saturating_add(offset).min(outer.end);
        Ok(Source::File(path.clone(), place(start)..place(end.max(start))))
    }

    fn inflate(&self, Entry(wayfinder, method): Entry, limit: u64) -> Result<Vec<u8>> {
        let entry = self.archive.get_entry(wayfinder).map_err(invalid)?;
        match method {
            CompressionMethod::STORE => read_up_to(entry.verifying_reader(entry.reader()), limit),
            CompressionMethod::DEFLATE => {
                read_up_to(entry.verifying_reader(DeflateDecoder::new(entry.reader())), limit)
            }
            _ => Err(invalid("it is compressed by a method that jars do not use")),
        }
    }
}

/// A range of bytes, read as if it were a whole file.
struct Window(Rc<dyn ReaderAt>, Range<u64>);

impl ReaderAt for Window {
    fn read_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
        let start = self.1.start.saturating_add(offset).min(self.1.end);
        let length = (self.1.end - start).min(buffer.len() as u64) as usize;
        self.0.read_at(&mut buffer[..length], start)
    }
}

/// The main section of a `META-INF/MANIFEST.MF`, with its wrapped lines joined.
#[derive(Default)]
pub(crate) struct Manifest(String);

impl Manifest {
    /// The manifest of a jar, which is empty if there is none. `visit` sees every entry on the way.
    pub fn of(jar: &Jar, mut visit: impl FnMut(&[u8], Entry)) -> Result<Self> {
        let mut manifest = None;
        jar.scan(|name, entry| {
            if name.eq_ignore_ascii_case(b"META-INF/MANIFEST.MF") {
                manifest = Some(entry);
            }
            visit(name, entry);
        })?;
        let mut joined = Vec::new();
        // A line wraps at 72 bytes, even inside a character.
        for line in manifest.map_or(Ok(Vec::new()), |entry| jar.read(entry))?.split(|&byte| byte == b'\n') {
            match line.strip_suffix(b"\r").unwrap_or(line) {
                [] => break,
                [b' ', more @ ..] => joined.extend(more),
                line => joined.extend([b"\n", line].concat()),
            }
        }
        Ok(Self(String::from_utf8_lossy(&joined).into_owned()))
    }

    pub fn get(&self, key: &str) -> Option<&str> {
        let mut attributes = self.0.lines().filter_map(|line| line.split_once(':'));
        attributes.find(|(name, _)| name.eq_ignore_ascii_case(key)).map(|(_, value)| value.trim())
    }
}
