//! Measures one subject on one load. Memory includes the handles and leaves out the input.

use std::fmt;
use std::hint::black_box;
use std::ops::Range;
use std::time::{Duration, Instant};

use crate::load::{Lifetime, Texts, Values};
use crate::process;
use crate::subject::Subject;

/// One allocation in this many is timed alone. It is prime, so as not to beat with any size of page or region.
const SAMPLE_EVERY: usize = 61;
const READS: usize = 1_000_000;

pub const HEADER: &str = "\
| subject | alloc ns | p50 ns | p99.9 ns | all CPU ns | settled MiB | peak MiB | read ns | under one guard |
|---|--:|--:|--:|--:|--:|--:|--:|--:|";

#[derive(clap::Args)]
pub struct Case {
    pub subject: Subject,
    strings: usize,
    length: usize,
    values: Values,
    lifetime: Lifetime,
    threads: usize,
}

pub struct Row {
    name: &'static str,
    alloc_ns: f64,
    sorted_latencies: Vec<Duration>,
    cpu_ns: f64,
    settled_mib: f64,
    peak_mib: f64,
    read_ns: f64,
    guarded_read_ns: f64,
}

impl fmt::Display for Row {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { name, alloc_ns, sorted_latencies, cpu_ns, settled_mib, peak_mib, read_ns, guarded_read_ns } = self;
        let [p50, p999] = [500, 999].map(|rank| sorted_latencies[sorted_latencies.len() * rank / 1000].as_nanos());
        write!(f, "| {name} | {alloc_ns:.1} | {p50} | {p999} | {cpu_ns:.0} ")?;
        write!(f, "| {settled_mib:.0} | {peak_mib:.0} | {read_ns:.0} | {guarded_read_ns:.0} |")
    }
}

pub fn measure<T: Send>(
    name: &'static str,
    case: &Case,
    make: impl Fn(&str) -> T + Sync,
    read: impl Fn(&T) -> u8,
    settle: impl FnOnce(),
) -> Row {
    let texts = Texts::new(case.strings, case.length, case.values, 0);
    let share = case.strings / case.threads;
    let cores = process::cores();
    let work = |thread: usize| {
        if case.threads > 1 {
            process::stay_on(cores[thread % cores.len()]);
        }
        fill(&texts, thread * share..(thread + 1) * share, case.lifetime.kept(share), &make)
    };

    let (mib_before, cpu_before, start) = (process::resident_mib(), process::cpu_ns(), Instant::now());
    let (kept, latencies): (Vec<_>, Vec<_>) = std::thread::scope(|scope| {
        let others: Vec<_> = (1..case.threads).map(|thread| scope.spawn(move || work(thread))).collect();
        [work(0)].into_iter().chain(others.into_iter().map(|other| other.join().expect("no panic"))).unzip()
    });
    let alloc_ns = start.elapsed().as_nanos() as f64 / case.strings as f64;
    settle();
    let cpu_ns = (process::cpu_ns() - cpu_before) / case.strings as f64;
    let settled_mib = process::resident_mib() - mib_before;
    let peak_mib = (process::peak_resident_mib() - mib_before).max(settled_mib);

    let mut sorted_latencies = latencies.concat();
    sorted_latencies.sort_unstable();
    let read_ns = time_random_reads(&kept[0], &read);
    let _guard = heapfold_heap::pin();
    let guarded_read_ns = time_random_reads(&kept[0], &read);
    // Dropping them would only add to the run's length.
    std::mem::forget(kept);
    Row { name, alloc_ns, sorted_latencies, cpu_ns, settled_mib, peak_mib, read_ns, guarded_read_ns }
}

/// Makes a string of each text and keeps the latest `keep`. Returns them, and some latencies.
fn fill<T>(texts: &Texts, indices: Range<usize>, keep: usize, make: impl Fn(&str) -> T) -> (Vec<T>, Vec<Duration>) {
    let mut kept = Vec::with_capacity(keep);
    let mut latencies = Vec::with_capacity(indices.len() / SAMPLE_EVERY + 1);
    let mut oldest = 0;
    for index in indices {
        let start = (index % SAMPLE_EVERY == 0).then(Instant::now);
        let string = make(black_box(texts.get(index)));
        latencies.extend(start.map(|start| start.elapsed()));
        if kept.len() < keep {
            kept.push(string);
        } else {
            kept[oldest] = string;
            oldest = if oldest + 1 == keep { 0 } else { oldest + 1 };
        }
    }
    (kept, latencies)
}

fn time_random_reads<T>(strings: &[T], read: impl Fn(&T) -> u8) -> f64 {
    let mut random = fastrand::Rng::with_seed(2);
    let start = Instant::now();
    for _ in 0..READS {
        black_box(read(&strings[random.usize(..strings.len())]));
    }
    start.elapsed().as_nanos() as f64 / READS as f64
}
