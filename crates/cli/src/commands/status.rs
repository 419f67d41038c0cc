//! `heapfold status`: whether deduplication really runs.

use heapfold_model::status::JvmList;
use heapfold_report::text;

use crate::failure::{Outcome, Status};
use crate::output::Format;
use crate::process;

/// Say whether a running JVM really deduplicates, without pausing it
#[derive(clap::Args)]
pub struct StatusCommand {
    /// The JVM's process id [default: list every JVM that you may read]
    pid: Option<u32>,
}

impl StatusCommand {
    pub fn run(self, format: Format) -> Outcome {
        match self.pid {
            Some(pid) => format.print(&process::status(pid)?, text::status)?,
            None => format.print(&JvmList { jvms: process::all_statuses()? }, text::jvm_list)?,
        }
        Ok(Status::Done)
    }
}
