//! Measures the calling thread's CPU time.

/// The result of `work`, and the nanoseconds that it took: of CPU on Unix, and elapsed elsewhere.
pub(super) fn measure<R>(work: impl FnOnce() -> R) -> (R, u64) {
    let start = now_ns();
    let result = work();
    (result, now_ns().saturating_sub(start))
}

#[allow(unsafe_code)]
fn now_ns() -> u64 {
    cfg_select! {
        // Through libc, because rustix's own lookup of the vDSO crashes under valgrind.
        all(unix, not(miri)) => {
            let mut time = libc::timespec::default();
            // SAFETY: the call writes only to `time`, which stays zero if it fails.
            unsafe { libc::clock_gettime(libc::CLOCK_THREAD_CPUTIME_ID, &mut time) };
            time.tv_sec as u64 * 1_000_000_000 + time.tv_nsec as u64
        }
        _ => {
            static START: std::sync::LazyLock<std::time::Instant> = std::sync::LazyLock::new(std::time::Instant::now);
            START.elapsed().as_nanos() as u64
        }
    }
}
