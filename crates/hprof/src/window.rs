//! A buffer that slides over a stream.

use std::io;

use crate::Source;
use crate::source::Stream;
use crate::split::BlockStart;

/// Small enough to stay in a core's own cache between the read and the parse.
const BUFFER_BYTES: usize = 1 << 18;

/// The bytes of a dump from some block's start.
pub(crate) struct Window<'a> {
    stream: Box<dyn Stream>,
    buffer: &'a mut Vec<u8>,
    start: usize,
    end: usize,
    /// The bytes taken from the stream so far, and the most that may be.
    taken: u64,
    limit: u64,
    /// The blocks whose starts still lie ahead. The stream pauses at each.
    ahead: &'a [BlockStart],
    /// Why the bytes ended early, if they did.
    pub error: Option<io::Error>,
}

impl<'a> Window<'a> {
    /// A window on at most `limit` bytes from `from`.
    pub fn open(source: &Source, from: BlockStart, limit: u64, buffer: &'a mut Vec<u8>) -> Self {
        buffer.resize(buffer.len().max(BUFFER_BYTES), 0);
        let stream = source.stream(from.position);
        let mut window = Self { stream, buffer, start: 0, end: 0, taken: 0, limit: u64::MAX, ahead: &[], error: None };
        window.skip(from.skip);
        Self { taken: 0, limit, ..window }
    }

    /// Watches for the starts of these later blocks.
    pub fn before(self, ahead: &'a [BlockStart]) -> Self {
        Self { ahead, ..self }
    }

    #[inline]
    pub fn bytes(&self) -> &[u8] {
        &self.buffer[self.start..self.end]
    }

    pub fn advance(&mut self, bytes: usize) {
        self.start += bytes;
    }

    /// The offset of the first buffered byte from the window's start.
    pub fn offset(&self) -> u64 {
        self.taken - self.bytes().len() as u64
    }

    /// A position in the file at or past the end of the buffered bytes.
    pub fn file_position(&self) -> u64 {
        self.stream.position()
    }

    /// If a later block starts exactly here and in the same state, the number of blocks from it to the last.
    pub fn arrival(&mut self, segment_left: u64) -> Option<usize> {
        if !self.bytes().is_empty() || self.read_more() {
            return None;
        }
        let next = self.ahead.first()?;
        (next.position == self.stream.position() && next.segment_left == segment_left).then_some(self.ahead.len())
    }

    /// Buffers at least `wanted` bytes. False if the dump ends first.
    #[inline]
    pub fn fill(&mut self, wanted: usize) -> bool {
        while self.bytes().len() < wanted {
            if self.buffer.len() < wanted {
                self.buffer.resize(wanted.next_power_of_two(), 0);
            }
            if !self.read_more() && !self.pass_block_start() {
                return false;
            }
        }
        true
    }

    /// Passes over `bytes`. False if the dump ends first.
    pub fn skip(&mut self, bytes: u64) -> bool {
        let buffered = bytes.min(self.bytes().len() as u64);
        self.advance(buffered as usize);
        let mut left = bytes - buffered;
        while left > 0 && self.taken < self.limit {
            let stop = self.stop();
            let skipped = self.stream.skip_until(left.min(self.limit - self.taken), self.buffer, stop);
            let skipped = self.count(skipped);
            left -= skipped;
            if skipped == 0 && !self.pass_block_start() {
                break;
            }
        }
        left == 0
    }

    /// Takes `length` buffered bytes, `at` this far in, out of the stream.
    pub fn cut_out(&mut self, at: usize, length: usize) {
        self.buffer.copy_within(self.start..self.start + at, self.start + length);
        self.advance(length);
    }

    fn read_more(&mut self) -> bool {
        self.buffer.copy_within(self.start..self.end, 0);
        (self.start, self.end) = (0, self.end - self.start);
        let room = ((self.buffer.len() - self.end) as u64).min(self.limit - self.taken) as usize;
        if room == 0 || self.error.is_some() {
            return false;
        }
        let stop = self.stop();
        let read = self.stream.read_until(&mut self.buffer[self.end..][..room], stop).map(|read| read as u64);
        let read = self.count(read);
        self.end += read as usize;
        read > 0
    }

    fn count(&mut self, result: io::Result<u64>) -> u64 {
        let bytes = result.unwrap_or_else(|error| {
            (self.error, self.ahead) = (Some(error), &[]);
            0
        });
        self.taken += bytes;
        bytes
    }

    fn stop(&self) -> u64 {
        self.ahead.first().map_or(u64::MAX, |block| block.position)
    }

    fn pass_block_start(&mut self) -> bool {
        self.ahead.split_off_first().is_some()
    }
}
