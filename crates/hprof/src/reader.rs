//! Passes over one dump, with its blocks shared out among the threads of the current rayon pool.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use crate::outline::{self, Collect, Next, RecordHead};
use crate::split::{self, BlockStart};
use crate::walk::{Dialect, End, Walked, walk};
use crate::window::Window;
use crate::{Damage, DumpExtent, Error, Header, Names, Source, Stacks, Visitor};

/// One dump in a file.
pub struct Reader {
    source: Source,
    dump_index: Option<usize>,
    dialect: Dialect,
    names: Names,
    starts: Vec<BlockStart>,
    /// The unpacked length of each block, once the survey has proved `starts`.
    lengths: Vec<u64>,
    damage: Vec<Damage>,
    straddling_records: u64,
    /// Whether names lay among the heap records, where only a survey finds them.
    has_late_names: bool,
}

impl Reader {
    /// Reads the names that come before the heap. With no `dump_index`, the file must hold one dump only.
    pub fn open(source: Source, dump_index: Option<usize>) -> Result<Self, Error> {
        let (mut names, mut buffer) = (Names::default(), Vec::new());
        let mut window = whole_file(&source, &mut buffer);
        let (header, first) = find_dump(&source, &mut window, dump_index.unwrap_or(0), &mut names)?;
        let starts = split::guess(&source, header, &names, window.offset(), window.file_position())?;
        let max_object_bytes = if source.is_packed() { u32::MAX.into() } else { source.file_bytes() };
        let dialect = Dialect { header, is_one_record: first.is_whole_dump(), max_object_bytes };
        Ok(Self {
            source,
            dump_index,
            dialect,
            names,
            starts,
            lengths: Vec::new(),
            damage: Vec::new(),
            straddling_records: 0,
            has_late_names: false,
        })
    }

    /// Shows `visitor` the start of the heap, until it is done. HotSpot writes every class there.
    pub fn peek(&self, visitor: &mut impl Visitor) -> Result<(), Error> {
        walk(Window::open(&self.source, self.starts[0], u64::MAX, &mut Vec::new()), 0, self.dialect, visitor).map(drop)
    }

    /// The first pass: shows every record to one of the visitors, and finds the blocks and the damage.
    ///
    /// Returns `None` if a guessed block was none, as inside an array that holds a dump of its own. The visitors
    /// then saw records that are not the dump's: call this again with new ones.
    pub fn survey<V: Visitor + Send>(&mut self, new_visitor: impl Fn() -> V + Sync) -> Result<Option<Vec<V>>, Error> {
        let (visitors, mut walks) = self.pass(new_visitor, |block, buffer, visitor| {
            let start = self.starts[block];
            let window = Window::open(&self.source, start, u64::MAX, buffer).before(&self.starts[block + 1..]);
            walk(window, start.segment_left, self.dialect, visitor).map(Some)
        })?;

        // The first block is real, and so is each one at which a real one arrives.
        let mut chain = vec![0];
        while let Some(End::Arrived { blocks_left }) = walks[chain[chain.len() - 1]].as_ref().map(|walked| walked.end) {
            chain.push(self.starts.len() - blocks_left);
        }
        if chain.len() < self.starts.len() {
            self.starts = chain.into_iter().map(|block| self.starts[block]).collect();
            return Ok(None);
        }

        let mut offset = self.starts[0].skip;
        (self.lengths, self.damage, self.straddling_records) = Default::default();
        for walked in walks.drain(..).flatten() {
            if self.dump_index.is_none() && walked.end == (End::Finished { another_dump_follows: true }) {
                return Err(Error::SeveralDumps(list_dumps(&self.source)));
            }
            self.damage
                .extend(walked.damage.into_iter().map(|damage| Damage { offset: offset + damage.offset, ..damage }));
            self.has_late_names |= !walked.names.is_empty();
            self.names.extend(walked.names);
            self.straddling_records += walked.straddling_records;
            self.lengths.push(walked.bytes);
            offset += walked.bytes;
        }
        Ok(Some(visitors))
    }

    /// The blocks that the survey proved, if they are all that it found out: no damage, and no oddity.
    pub fn blocks(&self) -> Option<Vec<[u64; 4]>> {
        let block = |(start, &length): (&BlockStart, _)| [start.position, start.skip, start.segment_left, length];
        let is_plain = self.damage.is_empty() && self.straddling_records == 0 && !self.has_late_names;
        is_plain.then(|| self.starts.iter().zip(&self.lengths).map(block).collect())
    }

    /// Takes the [`Reader::blocks`] of the same file in place of a survey.
    pub fn assume_blocks(&mut self, blocks: &[[u64; 4]]) {
        let block =
            |&[position, skip, segment_left, length]: &[u64; 4]| (BlockStart { position, skip, segment_left }, length);
        (self.starts, self.lengths) = blocks.iter().map(block).unzip();
    }

    /// A later pass, over the blocks that are `wanted`. Returns each thread's visitor.
    ///
    /// # Panics
    /// If [`Reader::survey`] has not succeeded.
    pub fn scan<V: Visitor + Send>(
        &self,
        wanted: impl Fn(usize) -> bool + Sync,
        new_visitor: impl Fn() -> V + Sync,
    ) -> Result<Vec<V>, Error> {
        let read = |block: usize, buffer: &mut Vec<u8>, visitor: &mut V| {
            if wanted(block) && !visitor.is_done() {
                let (start, length) = (self.starts[block], self.lengths[block]);
                let walked =
                    walk(Window::open(&self.source, start, length, buffer), start.segment_left, self.dialect, visitor)?;
                if walked.bytes != length && !visitor.is_done() && self.damage.is_empty() {
                    return Err(Error::Changed);
                }
            }
            Ok(None)
        };
        Ok(self.pass(new_visitor, read)?.0)
    }

    /// Has the threads take blocks in file order, so that a cold file is read nearly in sequence.
    fn pass<V: Visitor + Send>(
        &self,
        new_visitor: impl Fn() -> V + Sync,
        read: impl Fn(usize, &mut Vec<u8>, &mut V) -> Result<Option<Walked>, Error> + Sync,
    ) -> Result<(Vec<V>, Vec<Option<Walked>>), Error> {
        self.source.start_pass();
        let next = AtomicUsize::new(0);
        let by_thread = rayon::broadcast(|_| {
            let (mut visitor, mut buffer, mut walks) = (new_visitor(), Vec::new(), Vec::new());
            while let block = next.fetch_add(1, Relaxed)
                && block < self.starts.len()
            {
                visitor.start_block(block);
                walks.push((block, read(block, &mut buffer, &mut visitor)?));
            }
            Ok((visitor, walks))
        });
        let (visitors, walks): (Vec<_>, Vec<_>) = by_thread.into_iter().collect::<Result<_, Error>>()?;
        let mut walks: Vec<_> = walks.into_iter().flatten().collect();
        walks.sort_unstable_by_key(|&(block, _)| block);
        Ok((visitors, walks.into_iter().map(|(_, walked)| walked).collect()))
    }

    /// Reads the threads' stacks, which costs a second look at the records before the heap.
    pub fn stacks(&self) -> Result<Stacks, Error> {
        let mut stacks = Stacks::default();
        find_dump(
            &self.source,
            &mut whole_file(&self.source, &mut Vec::new()),
            self.dump_index.unwrap_or(0),
            &mut stacks,
        )?;
        Ok(stacks)
    }

    /// The file.
    pub fn source(&self) -> &Source {
        &self.source
    }

    /// What the file's header says.
    pub fn header(&self) -> Header {
        self.dialect.header
    }

    /// The symbols and class names.
    pub fn names(&self) -> &Names {
        &self.names
    }

    /// The damage that the survey found, in file order.
    pub fn damage(&self) -> &[Damage] {
        &self.damage
    }

    /// How often a sub-record went on in the next segment.
    pub fn straddling_records(&self) -> u64 {
        self.straddling_records
    }
}

fn whole_file<'a>(source: &Source, buffer: &'a mut Vec<u8>) -> Window<'a> {
    Window::open(source, BlockStart::default(), u64::MAX, buffer)
}

fn list_dumps(source: &Source) -> Vec<DumpExtent> {
    outline::list_dumps(&mut whole_file(source, &mut Vec::new()))
}

/// Moves the window from the start of the file to the first heap record of a dump.
fn find_dump(
    source: &Source,
    window: &mut Window,
    index: usize,
    collect: &mut impl Collect,
) -> Result<(Header, RecordHead), Error> {
    let failure = |window: &mut Window, otherwise| window.error.take().map_or(otherwise, Error::from);
    let mut header = Header::read(window).ok_or_else(|| failure(window, Error::BadHeader))?;
    let mut passed = 0;
    while let Next::Dump(first) = outline::next_dump(window, &mut header, collect) {
        if passed == index {
            return Ok((header, first));
        }
        outline::skip_dump(window, header, collect);
        passed += 1;
    }
    let offset = window.offset();
    Err(if passed == 0 {
        failure(window, Error::NoHeap { offset })
    } else {
        Error::NoSuchDump { index, dumps: list_dumps(source) }
    })
}
