//! What stops a dump from being read, and what only spoils a part of it. Neither quotes heap contents.

use std::io;

use crate::{DumpExtent, Format};

/// A reason that nothing can be reported.
#[derive(Debug, thiserror::Error)]
#[expect(missing_docs, reason = "each message says what its variant means")]
pub enum Error {
    #[error(transparent)]
    Io(io::Error),
    #[error("it is empty")]
    Empty,
    #[error("it is {0}, not an HPROF heap dump")]
    Foreign(Format),
    #[error("the archive holds no HPROF heap dump")]
    NoDumpInArchive,
    #[error("its HPROF header is cut short, or is not that of version 1.0.1 to 1.0.3 with 4- or 8-byte ids")]
    BadHeader,
    #[error("it ends at byte {offset}, before any heap record")]
    NoHeap { offset: u64 },
    #[error("it holds {} heap dumps", .0.len())]
    SeveralDumps(Vec<DumpExtent>),
    #[error("it has no dump at index {index}")]
    NoSuchDump { index: usize, dumps: Vec<DumpExtent> },
    #[error("it changed while it was being read")]
    Changed,
}

impl From<io::Error> for Error {
    /// Recovers an error of ours that had to travel through a decoder.
    fn from(error: io::Error) -> Self {
        error.downcast().unwrap_or_else(Self::Io)
    }
}

/// A place where a dump is spoilt. What lies before it was read.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("at byte {offset}, {kind}")]
pub struct Damage {
    /// The offset in the unpacked dump.
    pub offset: u64,
    /// What is wrong there.
    pub kind: DamageKind,
}

/// The ways in which a dump can be spoilt.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[expect(missing_docs, reason = "each message says what its variant means")]
pub enum DamageKind {
    #[error("the dump is cut short")]
    CutShort,
    #[error("the compressed data is corrupt or cut short ({0})")]
    BadCompression(String),
    #[error("a heap segment has length zero, as when the JVM is stopped while it writes")]
    ZeroLengthSegment,
    #[error("a sub-record has an unknown tag, so the rest of its segment is lost")]
    UnknownTag,
    #[error("a sub-record has an unknown type, so the rest of its segment is lost")]
    UnknownType,
    #[error("an object declares an impossible length, so the rest of its segment is lost")]
    ImpossibleLength,
    #[error("a sub-record runs past the end of its segment")]
    Overrun,
}
