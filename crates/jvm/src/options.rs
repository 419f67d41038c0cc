//! Reads a JVM's command-line options.

use heapfold_model::collector::Collector;

/// The collector that `option` selects.
pub(crate) fn collector(option: &str) -> Option<Collector> {
    Some(match option.strip_prefix("-XX:+Use")? {
        "G1GC" => Collector::G1,
        "SerialGC" => Collector::Serial,
        "ParallelGC" | "ParallelOldGC" => Collector::Parallel,
        "ZGC" => Collector::Z,
        "ShenandoahGC" => Collector::Shenandoah,
        "ConcMarkSweepGC" => Collector::Cms,
        "EpsilonGC" => Collector::Epsilon,
        _ => return None,
    })
}
