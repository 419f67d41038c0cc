//! Opens the text that users save: logs, histograms, budgets and JSON.

use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::Path;

use heapfold_jvm::TextError;
use heapfold_jvm::histogram::{self, Histogram, HistogramError};
use heapfold_model::{SCHEMA_VERSION, Versioned};
use heapfold_report::text::shell_word;
use serde::de::DeserializeOwned;

use crate::failure::{Failure, warn};

/// Opens a file, or standard input for `-`.
pub fn open(path: &Path) -> Result<Box<dyn Read>, Failure> {
    if path == "-" {
        return Ok(Box::new(io::stdin().lock()));
    }
    if path.is_dir() {
        return Err(Failure::unreadable(path, "it is a folder").help("name the files in it"));
    }
    Ok(Box::new(File::open(path).map_err(|error| Failure::unreadable(path, error))?))
}

/// Opens a file as UTF-8, however it was saved.
pub fn text(path: &Path) -> Result<impl Read, Failure> {
    heapfold_jvm::decode(open(path)?).map_err(|error| not_text(path, error))
}

/// Reads what `--json` printed about a dump, which comes from `path`.
pub fn findings<T: DeserializeOwned>(path: &Path, text: impl Read) -> Result<T, Failure> {
    // The parser's own message could quote the file, which may hold heap contents.
    let foreign = |place: &str| Failure::unreadable(path, format_args!("it is not heapfold's JSON for a dump{place}"));
    // A later format may have another shape, so the version is read first.
    let saved: Versioned<serde_json::Value> =
        serde_json::from_reader(BufReader::new(text)).map_err(|error| foreign(&format!(" (line {})", error.line())))?;
    if saved.schema != SCHEMA_VERSION {
        let cause = format!("its schema is {}, and this release reads {SCHEMA_VERSION}", saved.schema);
        return Err(Failure::unreadable(path, cause));
    }
    T::deserialize(saved.findings).map_err(|_| foreign(""))
}

/// The failure for a file that is not the text it should be.
pub fn not_text(path: &Path, error: TextError) -> Failure {
    let failure = Failure::unreadable(path, &error);
    match error {
        TextError::HeapDump => failure.help(format!("run `heapfold {}`", shell_word(&path.to_string_lossy()))),
        TextError::Binary => failure.help("unpack it, or save it as UTF-8"),
        TextError::Io(_) => failure,
    }
}

/// Reads the histogram in `input`, which comes from `path`.
pub fn histogram(path: &Path, input: impl Read) -> Result<Histogram, Failure> {
    let histogram = histogram::read(input).map_err(|error| match error {
        HistogramError::Text(error) => not_text(path, error),
        error => Failure::unreadable(path, error).help("save one with `jcmd PID GC.class_histogram > FILE`"),
    })?;
    if let several @ 2.. = histogram.histograms_in_file {
        warn(format_args!("{} holds {several} histograms; the last whole one is used", path.display()));
    }
    Ok(histogram)
}
