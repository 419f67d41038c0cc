//! Guesses where blocks can start. A wrong guess costs time and never truth, since the first pass checks each.

use std::io::{self, Read};

use flate2::read::GzDecoder;
use rayon::prelude::*;

use crate::outline::{HEAP_DUMP_END, HEAP_DUMP_SEGMENT, RecordHead};
use crate::source::Packing;
use crate::sub_records::{self, INSTANCE_DUMP, Pause};
use crate::{Header, Instance, Names, Source, Visitor};

/// Blocks start at least this far apart in the file.
const MIN_BLOCK_BYTES: u64 = 1 << 19;

/// A segment is searched for a sub-record's start at this interval, in a sample of this size.
const PROBE_INTERVAL: u64 = 4 << 20;
const PROBE_BYTES: u64 = 1 << 14;

/// Where a block starts, and the state of the parser there.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct BlockStart {
    /// The position in the file from which to unpack.
    pub position: u64,
    /// The unpacked bytes to pass over first.
    pub skip: u64,
    /// The bytes left in the current segment, or 0 between records.
    pub segment_left: u64,
}

impl BlockStart {
    fn at(position: u64, segment_left: u64) -> Self {
        Self { position, skip: 0, segment_left }
    }
}

/// The likely block starts in a dump whose heap begins at the unpacked offset `heap`, before file position `after`.
pub(crate) fn guess(
    source: &Source,
    header: Header,
    names: &Names,
    heap: u64,
    after: u64,
) -> io::Result<Vec<BlockStart>> {
    let mut starts = vec![BlockStart { skip: heap, ..BlockStart::default() }];
    match source.packing {
        Packing::Plain => hop_over_segments(source, header, names, heap, &mut starts)?,
        Packing::GzipMembers => {
            let probes = (after / MIN_BLOCK_BYTES + 1)..source.file_bytes().div_ceil(MIN_BLOCK_BYTES);
            starts.par_extend(probes.into_par_iter().filter_map(|probe| member_near(source, probe * MIN_BLOCK_BYTES)));
        }
        Packing::Sequential => {}
    }
    Ok(starts)
}

fn hop_over_segments(
    source: &Source,
    header: Header,
    names: &Names,
    heap: u64,
    starts: &mut Vec<BlockStart>,
) -> io::Result<()> {
    let (mut position, mut last_start) = (heap, heap);
    while let Ok(head) = RecordHead::parse(&sample(source, position, RecordHead::BYTES as u64)?)
        && head.tag != HEAP_DUMP_END
        && head.length > 0
    {
        if head.is_heap() && position >= last_start + MIN_BLOCK_BYTES {
            starts.push(BlockStart::at(position, 0));
            last_start = position;
        }
        let end = position + RecordHead::BYTES as u64 + head.length;
        let mut probe = position + PROBE_INTERVAL;
        while head.is_heap() && probe + PROBE_BYTES < end.min(source.file_bytes()) {
            if let Some(offset) = first_instance(&sample(source, probe, PROBE_BYTES)?, header, names) {
                last_start = probe + offset as u64;
                starts.push(BlockStart::at(last_start, end - last_start));
            }
            probe += PROBE_INTERVAL;
        }
        if head.is_whole_dump() {
            break;
        }
        position = end;
    }
    Ok(())
}

/// The first offset from which the rest of `bytes` parses, and its instances are of known classes.
fn first_instance(bytes: &[u8], header: Header, names: &Names) -> Option<usize> {
    struct Check<'a> {
        names: &'a Names,
        instances: u32,
        all_known: bool,
    }

    impl Visitor for Check<'_> {
        fn instance(&mut self, instance: Instance) {
            self.instances += 1;
            self.all_known &= self.names.is_class(instance.class);
        }
    }

    memchr::memchr_iter(INSTANCE_DUMP, bytes).find(|&offset| {
        let mut check = Check { names, instances: 0, all_known: true };
        let (_, pause) = sub_records::parse(&bytes[offset..], header, &mut check);
        check.instances > 0 && check.all_known && !matches!(pause, Pause::Damaged(_))
    })
}

/// The first gzip member soon after `position` that begins with a heap segment.
fn member_near(source: &Source, position: u64) -> Option<BlockStart> {
    let bytes = sample(source, position, MIN_BLOCK_BYTES / 2).ok()?;
    let starts_segment = |&member: &u64| {
        let mut head = [0; 5];
        GzDecoder::new(source.raw(member)).read_exact(&mut head).is_ok() && head == [HEAP_DUMP_SEGMENT, 0, 0, 0, 0]
    };
    let mut members = memchr::memmem::find_iter(&bytes, b"\x1f\x8b\x08").map(|offset| position + offset as u64);
    members.find(starts_segment).map(|member| BlockStart::at(member, 0))
}

fn sample(source: &Source, position: u64, length: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(length as usize);
    source.raw(position).take(length).read_to_end(&mut bytes)?;
    Ok(bytes)
}
