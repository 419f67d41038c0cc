//! Tells what a file is from its first bytes, since its name is the user's choice.

use std::fmt;
use std::io::{self, Read};

/// The kinds of file that users take for a heap dump, or pack one in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "`Display` names each")]
pub enum Format {
    Hprof,
    Gzip,
    Zstd,
    Zip,
    Tar,
    Bzip2,
    Xz,
    PortableHeapDump,
    FlightRecording,
    Core,
    Text,
    Unknown,
}

impl Format {
    /// Reads the bytes that [`Format::of`] needs to see.
    pub fn head_of(file: &mut (impl Read + ?Sized)) -> io::Result<Vec<u8>> {
        let mut head = Vec::new();
        file.take(512).read_to_end(&mut head)?;
        Ok(head)
    }

    /// Whether this is a dump, or a packing that the reader can look inside.
    pub fn is_readable(self) -> bool {
        matches!(self, Self::Hprof | Self::Gzip | Self::Zstd | Self::Zip | Self::Tar)
    }

    /// The format of a file that starts with `head`.
    pub fn of(head: &[u8]) -> Self {
        match head {
            _ if head.starts_with(b"JAVA PROFILE") => Self::Hprof,
            [0x1f, 0x8b, ..] => Self::Gzip,
            // The second form is a skippable frame, with which `pzstd` starts.
            [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => Self::Zstd,
            [b'P', b'K', 3, 4, ..] => Self::Zip,
            _ if head.get(257..262) == Some(b"ustar") => Self::Tar,
            [b'B', b'Z', b'h', b'1'..=b'9', ..] => Self::Bzip2,
            _ if head.starts_with(b"\xfd7zXZ\0") => Self::Xz,
            _ if head.starts_with(b"\0\x12portable heap dump") => Self::PortableHeapDump,
            _ if head.starts_with(b"FLR\0") => Self::FlightRecording,
            [0x7f, b'E', b'L', b'F', ..] if matches!(head.get(16..18), Some([4, 0] | [0, 4])) => Self::Core,
            [0xcf, 0xfa, 0xed, 0xfe, ..] if head.get(12) == Some(&4) => Self::Core,
            _ if head.starts_with(b"MDMP") => Self::Core,
            _ if !head.contains(&0) && head.is_ascii() => Self::Text,
            _ => Self::Unknown,
        }
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Hprof => "an HPROF heap dump",
            Self::Gzip => "a gzip file",
            Self::Zstd => "a zstd file",
            Self::Zip => "a zip archive",
            Self::Tar => "a tar archive",
            Self::Bzip2 => "a bzip2 file",
            Self::Xz => "an xz file",
            Self::PortableHeapDump => "an OpenJ9 Portable Heap Dump (PHD)",
            Self::FlightRecording => "a Java Flight Recorder (JFR) recording",
            Self::Core => "a core file",
            Self::Text => "text",
            Self::Unknown => "a file with an unknown header",
        })
    }
}
