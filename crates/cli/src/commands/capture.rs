//! `heapfold capture`: a dump of a running JVM, and the verdict on it.

use std::path::PathBuf;
use std::time::Instant;

use heapfold_analysis::summary::summary;
use heapfold_model::status::Capture;
use heapfold_model::units::bytes;
use heapfold_report::text;

use crate::dump::{self, DumpOptions};
use crate::failure::{Failure, Outcome, note};
use crate::output::{Format, Top};
use crate::process;

/// Dump a running JVM's heap and judge it (pauses the JVM)
#[derive(clap::Args)]
pub struct CaptureCommand {
    /// The JVM's process id
    pid: u32,
    /// Where to put the dump, which only you will be able to read
    #[arg(long, short, value_name = "FILE")]
    output: PathBuf,
    /// Where a JVM in a container writes the dump first, in its own file system [default: its roomiest usual folder]
    #[arg(long, value_name = "DIR")]
    work_dir: Option<PathBuf>,
    #[command(flatten)]
    top: Top,
    #[command(flatten)]
    options: DumpOptions,
}

impl CaptureCommand {
    pub fn run(self, format: Format) -> Outcome {
        let path = &self.output;
        if path == "-" {
            return Err(Failure::usage("a dump cannot go to standard output").help("name a file with --output"));
        } else if path.symlink_metadata().is_ok() {
            return Err(Failure::unwritable(path, "it exists").help("choose another name, or remove it"));
        }
        let file_bytes = process::capture(self.pid, path, self.work_dir.as_deref())?;
        note(format_args!("wrote {} ({}); the JVM runs on", path.display(), bytes(file_bytes)));

        let started = Instant::now();
        let mut summary = self.options.with_duplicates(path, summary)?;
        self.top.shorten(&mut summary.fields, format);
        let capture = Capture { path: path.display().to_string(), bytes: file_bytes, summary };
        format.print(&capture, |capture| text::summary(&capture.summary, path, started.elapsed(), self.top.top))?;
        Ok(dump::status(&capture.summary.dump))
    }
}
