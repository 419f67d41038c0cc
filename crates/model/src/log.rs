//! The findings of `heapfold log`, and how a log's totals become a verdict.

use heapfold_layout::Release;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::collector::Collector;
use crate::cost::{self, FlagCost};
use crate::verdict::{Judgement, Verdict};

/// What a log says of one run of a JVM, with a line on each of its other runs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct LogFindings {
    /// The figures of the run reported.
    #[serde(flatten)]
    pub figures: LoggedRun,
    /// Its verdict.
    #[serde(flatten)]
    pub judgement: Judgement,
    /// The JVM options that log what is missing. Empty if nothing is; two if the JDK is unknown, the newer first.
    pub log_options: Vec<String>,
    /// The number of the run reported, from 1.
    pub run: u64,
    /// The log's latest runs, oldest first. Runs are never added together.
    pub runs: Vec<RunRow>,
}

/// One run of a JVM, in brief.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct RunRow {
    /// Its number, from 1.
    pub run: u64,
    /// Its cycles.
    pub cycles: u64,
    /// The bytes that it freed in all.
    pub deduplicated_bytes: Option<u64>,
    /// Its table's last size.
    pub table_entries: Option<u64>,
    /// Its verdict.
    pub verdict: Option<Verdict>,
}

/// The figures of one run. Totals are work done, not memory saved now. A figure that the log does not hold is null.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct LoggedRun {
    /// The family of JDKs that writes these lines.
    pub format: Option<LogFormat>,
    /// The JDK's feature release.
    pub jdk: Option<u32>,
    /// The collector.
    pub collector: Option<Collector>,
    /// Whether the JVM was given the flag.
    pub flag_given: Option<bool>,
    /// True if the JVM warned that its collector does not support the flag.
    pub flag_refused: bool,
    /// True if the JVM warned that its `-Xlog` selector for deduplication matches nothing.
    pub selector_matched_nothing: bool,
    /// The spells of work by the deduplication thread.
    pub cycles: u64,
    /// The cycles that have a summary line in these files. An excerpt has fewer than `cycles`.
    pub cycles_shown: u64,
    /// True if the totals are the JVM's own, since start-up. Otherwise they are sums over the lines shown.
    pub running_totals: bool,
    /// The Strings looked at.
    pub inspected: Option<u64>,
    /// The Strings given another's array.
    pub deduplicated: Option<u64>,
    /// The arrays that those let go of.
    pub deduplicated_bytes: Option<u64>,
    /// `deduplicated` over `inspected` or, at info level, over the deduplicated and new Strings.
    pub duplicate_fraction: Option<f64>,
    /// The last `avg` printed: bytes freed over new bytes. From JDK 17 it can pass 100.
    pub logged_average_percent: Option<f64>,
    /// The entries in the table, dead ones included.
    pub table_entries: Option<u64>,
    /// The entries whose array has died.
    pub table_dead_entries: Option<u64>,
    /// The entries ever added.
    pub table_entries_added: Option<u64>,
    /// The table's size as JDK 8 to 16 count it, which is less than its resident size.
    pub logged_table_bytes: Option<u64>,
    /// The collections that a String survives before it is looked at.
    pub age_threshold: Option<u64>,
    /// The candidates that JDK 8 to 16 lost to a full queue.
    pub dropped: Option<u64>,
    /// The time that the thread spent working. It is elapsed time, not CPU.
    pub thread_seconds: Option<f64>,
    /// The most that one pause spent on the table.
    pub longest_table_scan_seconds: Option<f64>,
    /// The JVM's uptime at the last cycle.
    pub uptime_seconds: Option<f64>,
    /// Up to 256 evenly spread cycles, the last among them, for a chart.
    pub series: Vec<LogPoint>,
}

/// The three forms of the log.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum LogFormat {
    /// JDK 8.
    Jdk8,
    /// JDK 9 to 16.
    Jdk9,
    /// JDK 17 and later.
    Jdk17,
}

/// The state of a run after one cycle.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct LogPoint {
    /// The cycle's number.
    pub cycle: u64,
    /// The JVM's uptime.
    pub uptime_seconds: Option<f64>,
    /// The bytes freed so far.
    pub deduplicated_bytes: u64,
    /// The entries in the table.
    pub table_entries: Option<u64>,
}

impl LogFindings {
    /// Reports `runs[chosen]`, where `earlier_runs` came before the first of `runs`.
    pub fn new(mut runs: Vec<LoggedRun>, earlier_runs: u64, chosen: usize) -> Self {
        let row = |(figures, run): (&LoggedRun, u64)| RunRow {
            run,
            cycles: figures.cycles,
            deduplicated_bytes: figures.deduplicated_bytes,
            table_entries: figures.table_entries,
            verdict: figures.judge().verdict,
        };
        let rows: Vec<_> = runs.iter().zip(earlier_runs + 1..).map(row).collect();
        let figures = runs.swap_remove(chosen);
        let judgement = figures.judge();
        let lacks_figures = matches!(judgement.verdict, None | Some(Verdict::TooEarly));
        let log_options = if lacks_figures { figures.log_options() } else { Vec::new() };
        Self { figures, judgement, log_options, run: rows[chosen].run, runs: rows }
    }
}

impl LoggedRun {
    /// The share of all entries ever added that are still alive in the table.
    pub fn surviving_share(&self) -> Option<f64> {
        let alive = self.table_entries?.saturating_sub(self.table_dead_entries?);
        Some(match self.table_entries_added? {
            0 => 1.0,
            added => (alive as f64 / added as f64).min(1.0),
        })
    }

    /// Sets the estimated live saving against the table. The saving of a value that has left the table is gone.
    pub fn judge(&self) -> Judgement {
        if self.cycles == 0 {
            return self.judge_silence();
        }
        match (self.deduplicated_bytes, self.surviving_share(), self.table_entries) {
            (Some(bytes), Some(share), Some(entries)) => {
                Judgement::of(FlagCost::new((bytes as f64 * share).round() as u64, entries))
            }
            _ => Judgement::because(None, "the log does not give the table's size, so its cost is unknown"),
        }
    }

    fn judge_silence(&self) -> Judgement {
        let inactive = |reason: &str| Judgement::because(Some(Verdict::Inactive), reason);
        let too_early = |reason: &str| Judgement::because(Some(Verdict::TooEarly), reason);
        if self.flag_refused {
            inactive("the JVM turned the flag off, because its collector does not support it")
        } else if self.flag_given == Some(false) {
            inactive("the JVM was started without -XX:+UseStringDeduplication")
        } else if let Some(reason) = self.collector.and_then(|collector| collector.why_inactive(self.jdk)) {
            inactive(&reason)
        } else if self.selector_matched_nothing {
            too_early("the JVM's -Xlog selector matches nothing on this JDK, so no cycle can be logged")
        } else if self.flag_given == Some(true) {
            too_early("the flag is on, but no cycle is logged: none has ended yet, or cycles are not being logged")
        } else {
            too_early(
                "no cycle is logged: the flag is off, the collector ignores it, cycles are not being logged, \
                 or none has ended yet",
            )
        }
    }

    fn log_options(&self) -> Vec<String> {
        // Only JDK 9 and later name their collector without their version, or have selectors.
        let is_unified = self.format.is_some()
            || self.collector.is_some()
            || self.flag_given.is_some()
            || self.selector_matched_nothing;
        let jdks = match self.jdk {
            Some(jdk) => vec![jdk],
            None if is_unified => vec![9],
            None => vec![9, 8],
        };
        jdks.into_iter().map(|jdk| cost::log_option(Release::latest(jdk)).to_owned()).collect()
    }
}
