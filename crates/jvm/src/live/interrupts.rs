//! Delays Ctrl-C and its kin while heapfold has files in a JVM's folders, so that they are always removed.

use nix::sys::signal::{SigSet, SigmaskHow, Signal};

use super::LiveError;
use super::process::{StatusFile, read_lossy};

const HELD: [Signal; 4] = [Signal::SIGHUP, Signal::SIGINT, Signal::SIGQUIT, Signal::SIGTERM];

/// Holds the signals back until it is dropped; one that came meanwhile then takes effect.
/// It covers this thread and those that it starts, so attach before starting any other.
pub(super) struct HeldInterrupts {
    previous: Option<SigSet>,
}

impl HeldInterrupts {
    pub fn new() -> Self {
        Self { previous: SigSet::from_iter(HELD).thread_swap_mask(SigmaskHow::SIG_BLOCK).ok() }
    }
}

impl Drop for HeldInterrupts {
    fn drop(&mut self) {
        _ = self.previous.map(|mask| mask.thread_set_mask());
    }
}

/// Fails if a signal is being held back, so that a wait ends and the files go.
pub(super) fn check() -> Result<(), LiveError> {
    let status = StatusFile(read_lossy("/proc/self/status".as_ref()).unwrap_or_default());
    // A held signal stays pending even where it is ignored, as SIGHUP is under `nohup`.
    let is_due = |signal| status.has_signal("ShdPnd", signal as i32) && !status.has_signal("SigIgn", signal as i32);
    if HELD.into_iter().any(is_due) { Err(LiveError::Interrupted) } else { Ok(()) }
}
