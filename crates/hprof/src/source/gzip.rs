//! The gzip that `GC.heap_dump -gz` writes: one member for each mebibyte of the dump.

use std::io::{self, BufRead, BufReader, Read};

use flate2::bufread::GzDecoder;

use super::{FileView, Stream};

/// The JVM names its block size in the first member's comment, which follows the ten fixed bytes.
pub(super) fn was_written_by_jvm(head: &[u8]) -> bool {
    head.get(10..).is_some_and(|comment| comment.starts_with(b"HPROF BLOCKSIZE="))
}

/// Inflates member after member, and can pause between two.
pub(super) struct Members(State);

enum State {
    Between(BufReader<FileView>),
    Inside(Box<GzDecoder<BufReader<FileView>>>),
    Failed,
}

impl Members {
    pub fn new(file: FileView) -> Self {
        Self(State::Between(BufReader::with_capacity(1 << 15, file)))
    }
}

impl Stream for Members {
    fn read_until(&mut self, buffer: &mut [u8], stop: u64) -> io::Result<usize> {
        loop {
            match std::mem::replace(&mut self.0, State::Failed) {
                State::Between(mut input) => {
                    if position_of(&input) >= stop || input.fill_buf()?.is_empty() {
                        self.0 = State::Between(input);
                        return Ok(0);
                    }
                    self.0 = State::Inside(Box::new(GzDecoder::new(input)));
                }
                State::Inside(mut member) => match member.read(buffer)? {
                    0 => self.0 = State::Between(member.into_inner()),
                    read => {
                        self.0 = State::Inside(member);
                        return Ok(read);
                    }
                },
                State::Failed => return Ok(0),
            }
        }
    }

    fn position(&self) -> u64 {
        match &self.0 {
            State::Between(input) => position_of(input),
            State::Inside(member) => position_of(member.get_ref()),
            State::Failed => 0,
        }
    }
}

fn position_of(input: &BufReader<FileView>) -> u64 {
    input.get_ref().position - input.buffer().len() as u64
}
