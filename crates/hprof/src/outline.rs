//! The top level of a file: its header, its records, and the dumps among them.

use crate::cursor::{Cursor, Need};
use crate::window::Window;

const HEAP_DUMP: u8 = 0x0C;
pub(crate) const HEAP_DUMP_SEGMENT: u8 = 0x1C;
pub(crate) const HEAP_DUMP_END: u8 = 0x2C;

const MAGIC: &[u8] = b"JAVA PROFILE 1.0.";

/// Symbols have a 16-bit length in the JVM, and a stack trace of two million frames fits too.
const MAX_METADATA_BYTES: u64 = 16 << 20;

/// What a file's header says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Header {
    /// The size of an id: 4 or 8.
    pub id_bytes: usize,
    /// Whether this is version 1.0.3, which only Android writes.
    pub is_android: bool,
}

impl Header {
    /// Reads a header, if the window is at one.
    pub(crate) fn read(window: &mut Window) -> Option<Self> {
        let length = MAGIC.len() + 14;
        window.fill(length);
        let &[version @ b'1'..=b'3', 0, 0, 0, 0, id_bytes @ (4 | 8), ..] =
            window.bytes().get(..length)?.strip_prefix(MAGIC)?
        else {
            return None;
        };
        window.advance(length);
        Some(Self { id_bytes: id_bytes.into(), is_android: version == b'3' })
    }
}

/// The start of a top-level record.
#[derive(Clone, Copy)]
pub(crate) struct RecordHead {
    pub tag: u8,
    pub length: u64,
}

impl RecordHead {
    pub const BYTES: usize = 9;

    pub fn parse(bytes: &[u8]) -> Result<Self, Need> {
        let mut cursor = Cursor::new(bytes, 0);
        let (tag, _time, length) = (cursor.u8()?, cursor.u32()?, cursor.u32()?);
        Ok(Self { tag, length: length.into() })
    }

    /// The record at the window, which does not move.
    pub fn peek(window: &mut Window) -> Option<Self> {
        window.fill(Self::BYTES);
        Self::parse(window.bytes()).ok()
    }

    pub fn is_heap(self) -> bool {
        matches!(self.tag, HEAP_DUMP | HEAP_DUMP_SEGMENT)
    }

    /// Whether this one record is a whole dump, as up to early JDK 8.
    pub fn is_whole_dump(self) -> bool {
        self.tag == HEAP_DUMP
    }

    /// Passes over this record, showing it to `collect` if it may be metadata. False if it is cut short.
    pub fn consume(self, window: &mut Window, id_bytes: usize, collect: &mut impl Collect) -> bool {
        window.advance(Self::BYTES);
        if !self.is_heap() && self.length <= MAX_METADATA_BYTES && window.fill(self.length as usize) {
            // A record too short for its fields names nothing, and what it would have named stays unnamed.
            _ = collect.record(self.tag, Cursor::new(&window.bytes()[..self.length as usize], id_bytes));
        }
        window.skip(self.length)
    }
}

/// Gathers what it wants from the records that are not heap records.
pub(crate) trait Collect {
    fn record(&mut self, tag: u8, body: Cursor) -> Result<(), Need>;
}

impl Collect for () {
    fn record(&mut self, _: u8, _: Cursor) -> Result<(), Need> {
        Ok(())
    }
}

/// Where a search for the next dump ended.
pub(crate) enum Next {
    /// The window is at the dump's first heap record.
    Dump(RecordHead),
    EndOfFile,
    CutShort,
}

/// Moves to the next dump, following the header of any file that was appended to this one.
pub(crate) fn next_dump(window: &mut Window, header: &mut Header, collect: &mut impl Collect) -> Next {
    loop {
        match RecordHead::peek(window) {
            None if window.bytes().is_empty() && window.error.is_none() => return Next::EndOfFile,
            Some(head) if head.is_heap() => return Next::Dump(head),
            Some(head)
                if head.tag == MAGIC[0]
                    && let Some(appended) = Header::read(window) =>
            {
                *header = appended
            }
            Some(head) if head.consume(window, header.id_bytes, collect) => {}
            _ => return Next::CutShort,
        }
    }
}

/// Passes over the dump at the window.
pub(crate) fn skip_dump(window: &mut Window, header: Header, collect: &mut impl Collect) {
    while let Some(head) = RecordHead::peek(window)
        && head.consume(window, header.id_bytes, collect)
        && !(head.is_whole_dump() || head.tag == HEAP_DUMP_END)
    {}
}

/// Where one dump's heap records lie in the unpacked file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DumpExtent {
    /// The offset of the first.
    pub offset: u64,
    /// Their size.
    pub bytes: u64,
}

/// Lists the dumps of the file at whose start the window is.
pub(crate) fn list_dumps(window: &mut Window) -> Vec<DumpExtent> {
    let mut dumps = Vec::new();
    let Some(mut header) = Header::read(window) else { return dumps };
    while let Next::Dump(_) = next_dump(window, &mut header, &mut ()) {
        let offset = window.offset();
        skip_dump(window, header, &mut ());
        dumps.push(DumpExtent { offset, bytes: window.offset() - offset });
    }
    dumps
}
