//! Opens the text that users save: logs and histograms.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use heapfold_jvm::TextError;
use heapfold_jvm::histogram::{self, Histogram, HistogramError};
use heapfold_report::text::shell_word;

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
