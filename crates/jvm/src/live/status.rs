//! Works out a JVM's state from its counters and its threads' names, without disturbing it.

use heapfold_layout::Release;
use heapfold_model::collector::Collector;
use heapfold_model::status::JvmStatus;

use super::jvm::is_on;
use super::process::{Thread, read_lossy};
use super::{LiveError, LiveJvm};
use crate::options;
use crate::perf::Counters;

/// The deduplication thread's name in JDK 8 (two builds), 9 to 16, 17 to 20, and 21 onward.
const DEDUP_THREADS: [&str; 5] = ["String Deduplic", "G1 StrDedup", "StrDedup", "StringDedupProc", "StringDedupThre"];

impl LiveJvm {
    /// Reads the JVM's state. It pauses nothing, and works on a stopped process too.
    pub fn status(&self) -> Result<JvmStatus, LiveError> {
        let counters = self.counters();
        let counters = counters.as_ref();
        let threads = self.process.threads();
        let options = self.options(counters);
        let release = self.release(counters);
        let jdk = release.map(|release| release.feature);
        let collector = counters
            .and_then(collector_in_counters)
            .or_else(|| collector_in_threads(&threads))
            .or_else(|| options.iter().rev().find_map(|option| options::collector(option)))
            .or_else(|| names_its_threads(&threads).then_some(Collector::Serial));
        // Collector 0 is the young one only on these.
        let young = counters.filter(|_| !matches!(collector, Some(Collector::Z | Collector::Shenandoah)));
        let mut status = JvmStatus {
            pid: self.pid(),
            main: counters.and_then(|all| all.text("sun.rt.javaCommand")?.split_whitespace().next()).map(Into::into),
            jdk,
            jdk_version: release.map(|release| release.to_string()),
            collector,
            flag_given: is_on(&options, "UseStringDeduplication"),
            dedup_cpu_ns: dedup_thread(&threads).and_then(Thread::cpu_ns),
            uptime_seconds: self.uptime_seconds(),
            old_used_bytes: counters.and_then(old_used_bytes),
            young_pauses: young.and_then(|young| young.number("sun.gc.collector.0.invocations")),
            young_pause_seconds: young.and_then(|young| young.seconds("sun.gc.collector.0.time")),
            ..JvmStatus::default()
        };
        (status.dedup_active, status.reason) = activity(&status, &threads);
        // A JVM that exited meanwhile has no threads, which must not read as "inactive".
        self.process.status()?;
        Ok(status)
    }

    fn release(&self, counters: Option<&Counters>) -> Option<Release> {
        let published = counters.and_then(|counters| counters.text("java.property.java.version"));
        published
            .and_then(Release::from_java_version)
            .or_else(|| self.release_in_home())
            .or_else(|| self.release_in_library())
    }

    /// The library is `lib/server/libjvm.so` in a JDK's home, or `jre/lib/amd64/server/libjvm.so` on 8.
    fn release_in_home(&self) -> Option<Release> {
        let text =
            self.library.ancestors().skip(3).take(3).find_map(|home| self.process.read_text(&home.join("release")))?;
        Release::from_java_version(text.lines().find_map(|line| line.strip_circumfix("JAVA_VERSION=\"", "\""))?)
    }

    /// Many packages of JDK 8 have no `release` file, but the library holds the banner `… (1.8.0_472-b08), built on …`.
    fn release_in_library(&self) -> Option<Release> {
        let library = self.process.read_file(&self.library)?;
        let banner = &library[memchr::memmem::find(&library, b"(1.8.0")? + 1..];
        Release::from_java_version(str::from_utf8(banner.split(|&byte| byte == b')').next()?).ok()?)
    }

    fn uptime_seconds(&self) -> Option<f64> {
        /// Linux reports start times in these whatever its own tick is.
        const TICKS_PER_SECOND: f64 = 100.0;
        /// The start time's place among the fields after the name, which may hold spaces.
        const START_TIME: usize = 19;
        let stat = self.process.read("stat").ok()?;
        let started: f64 = stat.rsplit_once(") ")?.1.split(' ').nth(START_TIME)?.parse().ok()?;
        let now: f64 = read_lossy("/proc/uptime".as_ref()).ok()?.split(' ').next()?.parse().ok()?;
        Some((now * TICKS_PER_SECOND - started).round() / TICKS_PER_SECOND).filter(|&seconds| seconds >= 0.0)
    }
}

pub(super) fn dedup_thread(threads: &[Thread]) -> Option<&Thread> {
    threads.iter().find(|thread| DEDUP_THREADS.contains(&thread.name.as_str()))
}

/// Some builds of JDK 8 call every thread `java`.
fn names_its_threads(threads: &[Thread]) -> bool {
    threads.iter().any(|thread| thread.name == "VM Thread")
}

/// Whether deduplication runs, and how that is known.
fn activity(status: &JvmStatus, threads: &[Thread]) -> (bool, String) {
    let unsupported = status.collector.and_then(|collector| collector.why_inactive(status.jdk));
    match unsupported {
        _ if dedup_thread(threads).is_some() => (true, "its deduplication thread exists".into()),
        _ if !status.flag_given => (false, "it was started without -XX:+UseStringDeduplication".into()),
        Some(why) => (false, format!("it has the flag, but {why}")),
        None if names_its_threads(threads) => (false, "it has the flag, but no deduplication thread".into()),
        None if status.collector.is_none() => {
            (false, "it has the flag, but names no collector that supports it".into())
        }
        None => (true, "it has the flag and a collector that supports it, but does not name its threads".into()),
    }
}

fn collector_in_counters(counters: &Counters) -> Option<Collector> {
    let names = ["sun.gc.policy.name", "sun.gc.collector.0.name", "sun.gc.collector.2.name"];
    names.into_iter().filter_map(|name| counters.text(name)).find_map(|name| match name {
        "GarbageFirst" => Some(Collector::G1),
        "Copy:MSC" | "ParNew:MSC" => Some(Collector::Serial),
        "ParScav:MSC" => Some(Collector::Parallel),
        _ if name.ends_with(":CMS") => Some(Collector::Cms),
        _ if name.starts_with("Shenandoah") => Some(Collector::Shenandoah),
        _ if name.starts_with('Z') => Some(Collector::Z),
        _ => None,
    })
}

fn collector_in_threads(threads: &[Thread]) -> Option<Collector> {
    // G1 has threads called `GC Thread` too, so Parallel comes last.
    const PREFIXES: [(&str, Collector); 9] = [
        ("G1 Main ", Collector::G1),
        ("ZDirector", Collector::Z),
        ("Shenandoah", Collector::Shenandoah),
        ("CMS Main", Collector::Cms),
        ("Concurrent Mark", Collector::Cms),
        ("G1 Concurrent", Collector::G1),
        ("GC Thread#", Collector::Parallel),
        ("GC task thread", Collector::Parallel),
        ("ParGC Thread#", Collector::Parallel),
    ];
    let exists = |prefix: &str| threads.iter().any(|thread| thread.name.starts_with(prefix));
    PREFIXES.into_iter().find_map(|(prefix, collector)| exists(prefix).then_some(collector))
}

/// A collector with no generations publishes its whole heap here.
fn old_used_bytes(counters: &Counters) -> Option<u64> {
    counters.number("sun.gc.generation.1.space.0.used")
}
