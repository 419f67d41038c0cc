//! What this process has used.

use rustix::time::{ClockId, clock_gettime};

pub fn cpu_ns() -> f64 {
    let time = clock_gettime(ClockId::ProcessCPUTime);
    time.tv_sec as f64 * 1e9 + time.tv_nsec as f64
}

pub fn resident_mib() -> f64 {
    status_mib("VmRSS:")
}

pub fn peak_resident_mib() -> f64 {
    status_mib("VmHWM:")
}

fn status_mib(field: &str) -> f64 {
    let status = std::fs::read_to_string("/proc/self/status").expect("the benchmark needs Linux");
    let kib = status.lines().find_map(|line| line.strip_prefix(field)?.strip_suffix("kB")?.trim().parse::<f64>().ok());
    kib.expect("the field is in the status file") / 1024.0
}
