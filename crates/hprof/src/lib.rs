//! Turns the bytes of an HPROF heap dump into records, on all cores. It knows no object sizes.
//!
//! A dump is read in *blocks*: runs of whole records that can be read again, in any order.
//! [`Reader::open`] guesses where blocks start (at segment headers, inside the one huge segment of an old JDK,
//! at the members of a JVM's gzip file), and the first pass, [`Reader::survey`], proves the guesses: each block
//! must end exactly where another starts. Later passes use [`Reader::scan`].
//!
//! Each thread reads into one cache-sized buffer and hands borrowed slices to its own [`Visitor`], so memory is
//! flat whatever the file's size. Damage ends a segment or the file, and is reported by [`Reader::damage`].
//!
//! ```no_run
//! use heapfold_hprof::{Instance, Reader, Source, Visitor};
//!
//! #[derive(Default)]
//! struct Count(u64);
//!
//! impl Visitor for Count {
//!     fn instance(&mut self, _: Instance) {
//!         self.0 += 1;
//!     }
//! }
//!
//! let source = Source::new(std::fs::File::open("app.hprof")?, Default::default())?;
//! let mut reader = Reader::open(source, None)?;
//! let counts = loop {
//!     if let Some(counts) = reader.survey(Count::default)? {
//!         break counts;
//!     }
//! };
//! println!("{} instances", counts.iter().map(|count| count.0).sum::<u64>());
//! # Ok::<(), heapfold_hprof::Error>(())
//! ```

mod cursor;
mod error;
mod format;
mod names;
mod outline;
mod reader;
mod records;
mod source;
mod split;
mod stacks;
mod sub_records;
mod walk;
mod window;

pub use error::{Damage, DamageKind, Error};
pub use format::Format;
pub use names::{Names, SymbolId};
pub use outline::{DumpExtent, Header};
pub use reader::Reader;
pub use records::{Array, ClassDump, Instance, ObjectId, Piece, Root, RootKind, Static, Values, Visitor};
pub use source::{Progress, Source};
pub use stacks::{Frame, Stacks};
