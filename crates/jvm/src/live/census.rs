//! Counts a running JVM's Strings once the count has settled.
//!
//! A live histogram runs a full collection, which hands the deduplication thread more Strings, so each histogram
//! changes the next. JDK 17 can also be one collection late, and so the first histogram never counts as a witness.

use std::thread::sleep;
use std::time::{Duration, Instant};

use heapfold_model::canary::{Census, Side};
use heapfold_model::status::JvmStatus;

use super::status::dedup_thread;
use super::{Attached, LiveError};
use crate::histogram;

/// Each is a full collection in someone's service.
const MAX_HISTOGRAMS: u32 = 7;
const QUIET_POLL: Duration = Duration::from_millis(50);
/// The longest wait for the thread: enough for about a hundred million Strings.
const MAX_WAIT: Duration = Duration::from_secs(60);

impl Attached<'_> {
    /// Takes live histograms until two agree, or just one if the JVM does not deduplicate. Each pauses the JVM.
    pub fn settled_census(&self) -> Result<Side, LiveError> {
        let before = self.jvm.status()?;
        let mut census = self.census()?;
        let (mut histograms_taken, mut settled) = (1, !before.dedup_active);
        while !settled && histograms_taken < MAX_HISTOGRAMS {
            self.wait_for_dedup_thread()?;
            let earlier = std::mem::replace(&mut census, self.census()?);
            histograms_taken += 1;
            settled = histograms_taken > 2 && census.agrees_with(&earlier);
        }
        // Old-generation use is true only after a full collection; the pauses are the service's own only before one.
        let JvmStatus { young_pauses, young_pause_seconds, .. } = before;
        let status = JvmStatus { young_pauses, young_pause_seconds, ..self.jvm.status()? };
        Ok(Side {
            source: self.jvm.pid().to_string(),
            status: Some(status),
            census: Some(census),
            histograms_taken,
            settled: Some(settled),
        })
    }

    /// Takes one live histogram.
    pub(super) fn census(&self) -> Result<Census, LiveError> {
        let text = self.request([b"inspectheap", b"-live", b""])?;
        let histogram = histogram::read(text.as_bytes()).ok().filter(|histogram| histogram.complete);
        histogram.and_then(|histogram| histogram.census()).ok_or_else(|| self.unexpected(&text))
    }

    /// Returns once the thread is all but idle. Where it has no name, a fixed wait has to do.
    fn wait_for_dedup_thread(&self) -> Result<(), LiveError> {
        const IDLE_NS: u64 = QUIET_POLL.as_nanos() as u64 / 10;
        let threads = self.jvm.process.threads();
        let Some(thread) = dedup_thread(&threads) else {
            sleep(QUIET_POLL * 20);
            return Ok(());
        };
        let deadline = Instant::now() + MAX_WAIT;
        while Instant::now() < deadline {
            let before = thread.cpu_ns();
            sleep(QUIET_POLL);
            self.jvm.process.running_status()?;
            let spent = thread.cpu_ns().zip(before).map_or(0, |(after, before)| after.saturating_sub(before));
            // On a busy machine the thread can have work and no processor.
            if spent < IDLE_NS && !thread.is_running() {
                break;
            }
        }
        Ok(())
    }
}
