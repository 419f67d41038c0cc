//! Reads one block: moves the window, crosses segment boundaries and steps over damage.

use crate::outline::{self, HEAP_DUMP_END, HEAP_DUMP_SEGMENT, Next, RecordHead};
use crate::sub_records::{self, Pause};
use crate::window::Window;
use crate::{Array, Damage, DamageKind, Error, Header, Names, Piece, Values, Visitor};

/// Stands for the length of a segment that does not say it. It is over once a top-level tag turns up.
const UNBOUNDED: u64 = u64::MAX;

/// A file of nothing but damage must not fill the memory.
const MAX_DAMAGE_PER_BLOCK: usize = 16;

/// What every block of one dump has in common.
#[derive(Clone, Copy)]
pub(crate) struct Dialect {
    pub header: Header,
    /// Whether the dump is one record, with no end record after it.
    pub is_one_record: bool,
    /// No object can be longer than this.
    pub max_object_bytes: u64,
}

/// How a block ended.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum End {
    /// At the start of another block, this many from the end of the list.
    Arrived { blocks_left: usize },
    /// With the dump.
    Finished { another_dump_follows: bool },
    /// With the bytes, or because the visitor was done.
    Stopped,
}

/// What reading a block found out, beside the records.
pub(crate) struct Walked {
    pub end: End,
    /// The length of the block up to its last whole record.
    pub bytes: u64,
    pub damage: Vec<Damage>,
    pub straddling_records: u64,
    /// Names that lay among the heap records.
    pub names: Names,
}

pub(crate) fn walk(
    window: Window,
    segment_left: u64,
    dialect: Dialect,
    visitor: &mut impl Visitor,
) -> Result<Walked, Error> {
    let found =
        Walked { end: End::Stopped, bytes: 0, damage: Vec::new(), straddling_records: 0, names: Names::default() };
    let mut walk = Walk { window, segment_left, dialect, found };
    let Err(end) = walk.run(visitor);
    if let Some(error) = walk.window.error.take() {
        if error.raw_os_error().is_some() {
            return Err(error.into());
        }
        walk.found.damage.pop_if(|damage| damage.kind == DamageKind::CutShort);
        walk.report(DamageKind::BadCompression(error.to_string()));
    }
    Ok(Walked { end, ..walk.found })
}

struct Walk<'a> {
    window: Window<'a>,
    segment_left: u64,
    dialect: Dialect,
    found: Walked,
}

impl Walk<'_> {
    fn run(&mut self, visitor: &mut impl Visitor) -> Result<!, End> {
        loop {
            self.found.bytes = self.window.offset();
            if visitor.is_done() {
                return Err(End::Stopped);
            }
            if let Some(blocks_left) = self.window.arrival(self.segment_left) {
                return Err(End::Arrived { blocks_left });
            }
            if self.segment_left == 0 {
                self.record()?;
                continue;
            }
            self.sub_records(visitor)?;
            if self.segment_left == 0 && self.dialect.is_one_record {
                return Err(self.finish());
            }
        }
    }

    fn record(&mut self) -> Result<(), End> {
        let head = RecordHead::peek(&mut self.window).ok_or_else(|| self.cut_short())?;
        if head.is_heap() {
            if head.length == 0 {
                self.report(DamageKind::ZeroLengthSegment);
            }
            self.window.advance(RecordHead::BYTES);
            self.segment_left = if head.length == 0 { UNBOUNDED } else { head.length };
        } else if !head.consume(&mut self.window, self.dialect.header.id_bytes, &mut self.found.names) {
            return Err(self.cut_short());
        } else if head.tag == HEAP_DUMP_END {
            return Err(self.finish());
        }
        Ok(())
    }

    /// Delivers the sub-records that are buffered, and deals with the one that is not.
    fn sub_records(&mut self, visitor: &mut impl Visitor) -> Result<(), End> {
        let (parsed, pause) = sub_records::parse(self.segment_bytes(), self.dialect.header, visitor);
        self.advance(parsed);
        self.found.bytes = self.window.offset();
        match pause {
            // The next block may start here, so `run` looks before more is read.
            _ if parsed > 0 && self.segment_bytes().is_empty() => Ok(()),
            Pause::Need(bytes) => self.buffer(bytes).map(drop),
            Pause::LongArray { array, header_bytes } => self.long_array(array, header_bytes, visitor),
            Pause::Damaged(_) if self.segment_left == UNBOUNDED && self.is_at_top_level_tag(0) => {
                self.segment_left = 0;
                Ok(())
            }
            Pause::Damaged(kind) => self.abandon_segment(kind),
        }
    }

    fn long_array(&mut self, array: Array, header_bytes: usize, visitor: &mut impl Visitor) -> Result<(), End> {
        let id_bytes = self.dialect.header.id_bytes;
        let width = u64::from(array.element.width(id_bytes as u32));
        let length = u64::from(array.length);
        let overruns = header_bytes as u64 + length * width > self.segment_left;
        if array.length > i32::MAX as u32 || overruns && length * width > self.dialect.max_object_bytes {
            return self.abandon_segment(DamageKind::ImpossibleLength);
        }
        self.advance(header_bytes);

        let (reads, mut done) = (visitor.reads(&array), 0);
        while done < length {
            if !self.buffer(width as usize)? {
                return Err(End::Stopped);
            }
            let available = if reads { self.segment_bytes().len() as u64 } else { self.segment_left };
            let (start, count) = (done as u32, (available / width).min(length - done));
            done += count;
            if reads {
                let elements = Values { bytes: &self.window.bytes()[..(count * width) as usize], id_bytes };
                visitor.array(array, Piece { elements, start, is_last: done == length });
            }
            self.skip(count * width)?;
        }
        if !reads {
            let elements = Values { bytes: &[], id_bytes };
            visitor.array(array, Piece { elements, start: array.length, is_last: true });
        }
        Ok(())
    }

    /// Buffers this many bytes of sub-records, joining the next segment on if need be. False if they are lost.
    fn buffer(&mut self, wanted: usize) -> Result<bool, End> {
        while self.segment_left < wanted as u64 {
            let boundary = self.segment_left as usize;
            self.window.fill(boundary + RecordHead::BYTES);
            match RecordHead::parse(self.window.bytes().get(boundary..).unwrap_or_default()) {
                Ok(RecordHead { tag: HEAP_DUMP_SEGMENT, length }) if length > 0 => {
                    self.window.cut_out(boundary, RecordHead::BYTES);
                    self.segment_left += length;
                    self.found.straddling_records += 1;
                }
                Ok(_) if self.is_at_top_level_tag(boundary) => {
                    return self.abandon_segment(DamageKind::Overrun).map(|()| false);
                }
                // No record follows, so it is the segment's length that is wrong.
                Ok(_) => {
                    self.report(DamageKind::Overrun);
                    self.segment_left = UNBOUNDED;
                }
                Err(_) => return Err(self.cut_short()),
            }
        }
        if self.window.fill(wanted) { Ok(true) } else { Err(self.cut_short()) }
    }

    fn is_at_top_level_tag(&self, offset: usize) -> bool {
        matches!(self.window.bytes().get(offset), Some(&(HEAP_DUMP_SEGMENT | HEAP_DUMP_END)))
    }

    /// The buffered bytes of the current segment.
    fn segment_bytes(&self) -> &[u8] {
        let bytes = self.window.bytes();
        &bytes[..self.segment_left.min(bytes.len() as u64) as usize]
    }

    fn advance(&mut self, bytes: usize) {
        self.window.advance(bytes);
        self.use_up(bytes as u64);
    }

    fn skip(&mut self, bytes: u64) -> Result<(), End> {
        self.use_up(bytes);
        if self.window.skip(bytes) { Ok(()) } else { Err(self.cut_short()) }
    }

    fn use_up(&mut self, bytes: u64) {
        if self.segment_left != UNBOUNDED {
            self.segment_left -= bytes;
        }
    }

    fn abandon_segment(&mut self, kind: DamageKind) -> Result<(), End> {
        self.report(kind);
        if self.segment_left == UNBOUNDED { Err(End::Stopped) } else { self.skip(self.segment_left) }
    }

    /// Reads on past the dump, which also has a compressed file's checksum checked.
    fn finish(&mut self) -> End {
        self.found.bytes = self.window.offset();
        let next = outline::next_dump(&mut self.window, &mut self.dialect.header, &mut self.found.names);
        if let Next::CutShort = next {
            self.cut_short();
        }
        End::Finished { another_dump_follows: matches!(next, Next::Dump(_)) }
    }

    fn cut_short(&mut self) -> End {
        self.report(DamageKind::CutShort);
        End::Stopped
    }

    fn report(&mut self, kind: DamageKind) {
        if self.found.damage.len() < MAX_DAMAGE_PER_BLOCK {
            self.found.damage.push(Damage { offset: self.window.offset(), kind });
        }
    }
}
