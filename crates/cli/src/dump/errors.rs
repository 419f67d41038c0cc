//! Adds the file's name and the next step to the reader's errors.

use std::io::ErrorKind;
use std::path::Path;

use heapfold_graph::Error;
use heapfold_hprof::{DumpExtent, Error as ReadError, Format};
use heapfold_model::units::{bytes, number};
use heapfold_report::text::shell_word;

use crate::failure::Failure;

const TAKE_A_DUMP: &str =
    "take a dump with `jcmd PID GC.heap_dump app.hprof` or `heapfold capture PID --output app.hprof`";

pub(super) fn explain(path: &Path, error: Error) -> Failure {
    let name = if path == "-" { Path::new("standard input") } else { path };
    let word = shell_word(&path.to_string_lossy());
    let help = match &error {
        Error::Read(ReadError::SeveralDumps(dumps) | ReadError::NoSuchDump { dumps, .. }) => {
            let choices: Vec<_> = dumps.iter().enumerate().map(choice).collect();
            return Failure::usage(format_args!("choose a dump in {}: {error}", name.display()))
                .help(choices.join("\n"));
        }
        Error::Read(ReadError::Io(error)) => match error.kind() {
            ErrorKind::NotFound => "check the path; `heapfold --help` lists the commands".into(),
            ErrorKind::PermissionDenied => {
                "a JVM makes its dump readable by its own user only, so run heapfold as that user".into()
            }
            ErrorKind::IsADirectory => "name the dump's file inside it".into(),
            _ => "check that the file is whole, and copy it again if not".into(),
        },
        Error::Read(ReadError::Foreign(format)) => match format {
            Format::Bzip2 => format!("unpack it on the way in: bzip2 -dc {word} | heapfold -"),
            Format::Xz => format!("unpack it on the way in: xz -dc {word} | heapfold -"),
            Format::PortableHeapDump => {
                "a PHD holds no String contents; open it in Eclipse MAT with IBM's DTFJ plug-in".into()
            }
            Format::FlightRecording => format!("a recording holds no heap; {TAKE_A_DUMP}"),
            Format::Core => {
                format!("convert it with the JDK that ran: jhsdb jmap --binaryheap --exe java --core {word}")
            }
            Format::Text => format!(
                "for a garbage-collection log run `heapfold log {word}`, and for class histograms `heapfold diff`"
            ),
            Format::Gzip | Format::Zstd | Format::Zip | Format::Tar => "unpack its outer layers first".into(),
            Format::Hprof | Format::Unknown => TAKE_A_DUMP.into(),
        },
        Error::Read(ReadError::Changed) => "wait until the JVM or the copy has finished writing it".into(),
        Error::Read(ReadError::NoDumpInArchive) => TAKE_A_DUMP.into(),
        Error::TooManyObjects(_) => format!("`heapfold histo {word}` has no such limit"),
        Error::Read(ReadError::Empty | ReadError::BadHeader | ReadError::NoHeap { .. }) | Error::ScatteredIds => {
            format!("check that the disk had room and that the file was copied as binary, or {TAKE_A_DUMP}")
        }
    };
    Failure::unreadable(name, error).help(help)
}

fn choice((index, dump): (usize, &DumpExtent)) -> String {
    format!("--dump-index {index} reads the {} at byte {}", bytes(dump.bytes), number(dump.offset))
}
