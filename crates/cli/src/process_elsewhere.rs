//! Stands in for `process.rs` where there is no `/proc`.

use std::path::Path;

use heapfold_model::canary::Side;
use heapfold_model::status::JvmStatus;

use crate::failure::{Failure, Status};

pub fn status(_pid: u32) -> Result<JvmStatus, Failure> {
    Err(needs_linux())
}

pub fn all_statuses() -> Result<Vec<JvmStatus>, Failure> {
    Err(needs_linux())
}

pub fn censuses(pids: &[u32]) -> Result<Vec<Side>, Failure> {
    if pids.is_empty() { Ok(Vec::new()) } else { Err(needs_linux()) }
}

pub fn capture(_pid: u32, _output: &Path, _work_folder: Option<&Path>) -> Result<u64, Failure> {
    Err(needs_linux())
}

fn needs_linux() -> Failure {
    Failure::new(Status::Environment, "a running JVM can be reached only on Linux")
        .help("save its histogram with `jcmd PID GC.class_histogram`, or its heap with `jcmd PID GC.heap_dump FILE`")
}
