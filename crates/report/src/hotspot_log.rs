//! Writes a simulation's cycles as JDK 17 would under `-Xlog:stringdedup*=debug`, without the phase lines.

use std::io::{self, Write};

use heapfold_model::simulation::{DedupCycle, DedupWork};

/// Writes the log. `Process` is the string heap's CPU time, and `Idle` is the rest of the time that passed.
pub fn write(cycles: &[DedupCycle], out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "[0.000s][info][stringdedup,init] String Deduplication is enabled")?;
    let (mut total, mut previous_ns) = (DedupWork::default(), 0);
    for (count, cycle) in (1..).zip(cycles) {
        total += cycle.work;
        let uptime = cycle.elapsed_ns as f64 / 1e9;
        let mut line = |level: &str, text: &str| writeln!(out, "[{uptime:.3}s][{level:5}][stringdedup     ] {text}");
        line("info", &summary(cycle.work, total))?;
        let last = block("Last", 1, cycle.work, cycle.elapsed_ns - previous_ns);
        for text in last.iter().chain(&block("Total", count, total, cycle.elapsed_ns)) {
            line("debug", text)?;
        }
        line(
            "debug",
            &format!("Table: {} values in {} buckets, 0 dead (0)", cycle.table_entries, cycle.table_capacity),
        )?;
        previous_ns = cycle.elapsed_ns;
    }
    Ok(())
}

fn summary(last: DedupWork, total: DedupWork) -> String {
    let new = format!("{}/{}", last.inspected - last.deduplicated, size(last.new_bytes));
    let deduped = format!("{}/{}", last.deduplicated, size(last.deduplicated_bytes));
    let (average, time) = (percent(total.deduplicated_bytes, total.new_bytes), millis(last.dedup_cpu_ns));
    format!("Concurrent String Deduplication {new} (new), {deduped} (deduped), avg {average:.1}%, {time} of {time}")
}

fn block(name: &str, cycles: u64, work: DedupWork, elapsed_ns: u64) -> [String; 9] {
    let DedupWork { inspected, deduplicated, deduplicated_bytes, new_bytes, deleted, dedup_cpu_ns } = work;
    let new = inspected - deduplicated;
    let count = |count: u64, whole: u64| format!("{count:12}({:5.1}%)", percent(count, whole));
    let (process, idle) = (millis(dedup_cpu_ns), millis(elapsed_ns.saturating_sub(dedup_cpu_ns)));
    let freed = format!("{:>8}({:5.1}%)", size(deduplicated_bytes), percent(deduplicated_bytes, new_bytes));
    [
        format!("  {name} Process: {cycles}/{process}, Idle: {cycles}/{idle}, Blocked: 0/0.000ms"),
        format!("    Inspected:    {inspected:12}"),
        format!("      Known:      {}", count(deduplicated, inspected)),
        format!("      Shared:     {}", count(0, inspected)),
        format!("      New:        {} {:>8}", count(new, inspected), size(new_bytes)),
        format!("      Replaced:   {}", count(0, new)),
        format!("      Deleted:    {}", count(deleted, new)),
        format!("    Deduplicated: {} {freed}", count(deduplicated, inspected)),
        "    Skipped: 0 (dead), 0 (incomplete), 0 (shared)".to_owned(),
    ]
}

fn percent(part: u64, whole: u64) -> f64 {
    if whole == 0 { 0.0 } else { part as f64 * 100.0 / whole as f64 }
}

fn millis(ns: u64) -> String {
    format!("{:.3}ms", ns as f64 / 1e6)
}

/// HotSpot moves to a unit once the size is 100 of it.
fn size(bytes: u64) -> String {
    let larger = [(1u64 << 30, 'G'), (1 << 20, 'M'), (1 << 10, 'K')].into_iter().find(|(unit, _)| bytes >= 100 * unit);
    let (unit, letter) = larger.unwrap_or((1, 'B'));
    format!("{:.1}{letter}", bytes as f64 / unit as f64)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The expected lines are those of a real JDK 17.
    #[test]
    fn figures_are_spelt_and_padded_as_hotspot_does() {
        let work = DedupWork {
            inspected: 110_838,
            deduplicated: 4,
            deduplicated_bytes: 128,
            new_bytes: 6_206_157,
            ..DedupWork::default()
        };
        let lines = block("Last", 1, work, 0);
        assert_eq!(lines[4], "      New:              110834(100.0%)  6060.7K");
        assert_eq!(lines[7], "    Deduplicated:            4(  0.0%)   128.0B(  0.0%)");
        assert!(summary(work, work).contains("110834/6060.7K (new), 4/128.0B (deduped), avg 0.0%, "));
    }
}
