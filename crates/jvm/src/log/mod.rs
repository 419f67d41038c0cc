//! Reads HotSpot's string-deduplication log, in the formats of JDK 8, 9 to 16, and 17 onward.
//!
//! A SIMD search for a few keywords finds the lines that matter, so whatever stands before a message (decorators, a
//! container's or the journal's prefix) costs nothing and needs no grammar. Lines gather into cycles, and cycles into
//! pieces: stretches in which the clocks and the cycle count move forward. Pieces are then chained into runs of a JVM,
//! which sorts out rotated files in any order and logs that outlive a restart. Memory does not grow with the log.
//!
//! ```
//! let mut log = heapfold_jvm::log::LogReader::default();
//! log.read(&b"[0.6s] Concurrent String Deduplication 210/10.8K (new), 745/29.0K (deduped), avg 9.8%, 4.0ms of 4.1ms"[..])?;
//! assert_eq!(log.finish().runs[0].deduplicated, Some(745));
//! # Ok::<(), heapfold_jvm::TextError>(())
//! ```

mod chain;
mod cursor;
mod cycle;
mod line;
mod piece;
mod series;
mod split;
mod stamp;

use std::io::Read;

use heapfold_model::log::LoggedRun;

use crate::text::{TextError, for_each_block};
use chain::Chain;
use split::Splitter;

/// The runs of a JVM that a log covers.
#[derive(Debug)]
pub struct Log {
    /// The latest runs, oldest first. There is at least one, which has no cycles if the log is empty.
    pub runs: Vec<LoggedRun>,
    /// How many runs came before those.
    pub earlier_runs: u64,
}

/// Reads the files of one log, in any order.
#[derive(Default)]
pub struct LogReader {
    chain: Chain,
    files: usize,
}

impl LogReader {
    /// Reads one file, plain or gzipped, in one pass. Runs with no date are ordered as their files are read.
    pub fn read(&mut self, input: impl Read) -> Result<(), TextError> {
        let mut splitter = Splitter::new(self.files, &mut self.chain);
        self.files += 1;
        for_each_block(input, |block| line::scan(block, |line| splitter.take(line)))?;
        splitter.finish();
        Ok(())
    }

    /// Puts together what was read.
    pub fn finish(self) -> Log {
        self.chain.finish()
    }
}
