//! `heapfold capture`: a dump of a running JVM, and the verdict on it.

use std::path::PathBuf;

use heapfold_model::status::Capture;
use heapfold_model::units::bytes;
use heapfold_report::text::escape;

use crate::failure::{Failure, Outcome, Status};
use crate::output::Format;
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
}

impl CaptureCommand {
    pub fn run(self, format: Format) -> Outcome {
        if self.output.symlink_metadata().is_ok() {
            return Err(Failure::unwritable(&self.output, "it exists").help("choose another name, or remove it"));
        }
        let size = process::capture(self.pid, &self.output, self.work_dir.as_deref())?;
        let capture = Capture { path: self.output.display().to_string(), bytes: size };
        format.print(&capture, |capture| format!("Wrote {} ({})\n", escape(&capture.path), bytes(capture.bytes)))?;
        Ok(Status::Done)
    }
}
