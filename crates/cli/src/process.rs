//! The commands' way to a running JVM: each call here says what to do when it fails.

use std::path::Path;

use heapfold_jvm::live::{LiveError, LiveJvm};
use heapfold_model::canary::Side;
use heapfold_model::status::JvmStatus;

use crate::failure::{Failure, Status, note};

/// The state of one JVM.
pub fn status(pid: u32) -> Result<JvmStatus, Failure> {
    LiveJvm::open(pid).and_then(|jvm| jvm.status()).map_err(failure(pid))
}

/// The state of every JVM that this user may read.
pub fn all_statuses() -> Result<Vec<JvmStatus>, Failure> {
    Ok(LiveJvm::all().iter().filter_map(|jvm| jvm.status().ok()).collect())
}

/// Counts the Strings of each JVM. None is paused unless all can be attached to.
pub fn censuses(pids: &[u32]) -> Result<Vec<Side>, Failure> {
    let jvms: Vec<_> = pids.iter().map(|&pid| LiveJvm::open(pid).map_err(failure(pid))).collect::<Result<_, _>>()?;
    let attached: Vec<_> = jvms.iter().map(|jvm| jvm.attach().map_err(failure(jvm.pid()))).collect::<Result<_, _>>()?;
    for pid in pids {
        note(format_args!("taking histograms pauses JVM {pid}, for one full collection each"));
    }
    attached.iter().zip(pids).map(|(jvm, &pid)| jvm.settled_census().map_err(failure(pid))).collect()
}

/// Dumps a JVM's live heap, and returns the file's size.
pub fn capture(pid: u32, output: &Path, work_folder: Option<&Path>) -> Result<u64, Failure> {
    let jvm = LiveJvm::open(pid).map_err(failure(pid))?;
    let attached = jvm.attach().map_err(failure(pid))?;
    note(format_args!("this pauses JVM {pid} for a full collection, and until its heap is written"));
    attached.capture(output, work_folder).map_err(failure(pid))
}

fn failure(pid: u32) -> impl Fn(LiveError) -> Failure {
    move |error| {
        let failure = Failure::new(Status::Environment, format_args!("process {pid}: {error}"));
        match error {
            LiveError::NoSuchProcess | LiveError::NotJvm | LiveError::Exited => {
                failure.help("`heapfold status` lists the running JVMs")
            }
            LiveError::Thread { process } => failure.help(format_args!("use {process}")),
            LiveError::Denied => failure.help("run heapfold as the JVM's user, or as root"),
            LiveError::Stopped => {
                failure.help(format_args!("resume it with `kill -CONT {pid}`, or leave its debugger"))
            }
            LiveError::AttachDisabled => {
                failure.help("restart it without that option; `status` and `log` need no attach")
            }
            LiveError::NotReady => failure.help("try again in a moment, or restart it without -Xrs"),
            LiveError::Silent => failure.help(
                "it may be frozen, in a long pause or busy with another tool: try again\n\
                 an older JDK cannot reopen a socket that was deleted from its /tmp",
            ),
            LiveError::ForeignSocket => failure.help("give each container a /tmp of its own"),
            LiveError::NoRoom { .. } | LiveError::NowhereToDump => {
                failure.help("choose a disk with room for --output, and in the JVM's container for --work-dir")
            }
            LiveError::Refused(_) | LiveError::Interrupted | LiveError::Io { .. } => failure,
        }
    }
}
