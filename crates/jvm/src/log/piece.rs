//! A stretch of one run's log, summed up. Pieces that follow one another join into a longer one.

use heapfold_model::collector::Collector;
use heapfold_model::log::{LogFormat, LogPoint, LoggedRun};

use super::cycle::{Cycle, Field, Table, Totals, Work};
use super::series::Series;

/// A JVM's date and uptime drift apart by less than this between two cycles.
const CLOCK_SLACK_SECONDS: f64 = 2.0;

/// Where a cycle stands in its run, as far as the log says.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Position {
    pub format: Option<LogFormat>,
    pub number: Option<u64>,
    pub uptime: Option<f64>,
    pub date: Option<f64>,
}

impl Position {
    pub fn of(cycle: &Cycle) -> Self {
        let stamp = cycle.summary.map(|summary| summary.stamp).unwrap_or_default();
        let format = cycle.summary.map(|summary| summary.format).or(cycle.totals.map(|totals| totals.format));
        Self { format, number: cycle.number(), uptime: stamp.uptime, date: stamp.date }
    }

    /// Whether nothing rules out that one JVM wrote `self` and then `next`.
    pub fn may_precede(&self, next: &Self) -> bool {
        if self.format.zip(next.format).is_some_and(|(this, next)| this != next)
            || self.uptime.zip(next.uptime).is_some_and(|(this, next)| next < this)
            || self.number.zip(next.number).is_some_and(|(this, next)| next <= this)
            || (next.number == Some(1) && self.format.is_some())
        {
            return false;
        }
        let backwards = self.date.zip(next.date).is_some_and(|(this, next)| next < this - CLOCK_SLACK_SECONDS);
        let restarted =
            self.date.zip(next.started()).is_some_and(|(date, started)| started > date) && !self.started_with(next);
        self.is_just_before(next) || !(backwards || restarted)
    }

    /// Whether the log shows, rather than allows, that `next` belongs to the same run.
    pub fn surely_precedes(&self, next: &Self) -> bool {
        self.may_precede(next) && (self.is_just_before(next) || self.started_with(next))
    }

    /// Whether cycles are missing between the two.
    pub fn leaves_gap_before(&self, next: &Self) -> bool {
        self.number.is_some() && next.number.is_some() && !self.is_just_before(next)
    }

    fn is_just_before(&self, next: &Self) -> bool {
        self.number.zip(next.number).is_some_and(|(this, next)| next.checked_sub(this) == Some(1))
    }

    fn started(&self) -> Option<f64> {
        Some(self.date? - self.uptime?)
    }

    fn started_with(&self, other: &Self) -> bool {
        self.started().zip(other.started()).is_some_and(|(this, other)| (this - other).abs() < CLOCK_SLACK_SECONDS)
    }

    /// Fills what `self` does not say from `other`.
    fn or(self, other: Self) -> Self {
        Self {
            format: self.format.or(other.format),
            number: self.number.or(other.number),
            uptime: self.uptime.or(other.uptime),
            date: self.date.or(other.date),
        }
    }
}

/// What the start-up lines said.
#[derive(Debug, Default)]
pub(super) struct Setup {
    pub jdk: Option<u32>,
    pub collector: Option<Collector>,
    pub flag: Option<bool>,
    pub refused: bool,
    pub selector_matched_nothing: bool,
}

/// Consecutive lines of one run.
#[derive(Debug, Default)]
pub(super) struct Piece {
    /// The files that hold its first and last lines, by the order of reading.
    pub first_file: usize,
    pub last_file: usize,
    /// Its last line's place among all pieces, by the order of reading.
    pub sequence: u64,
    pub has_startup: bool,
    pub setup: Setup,
    pub first: Position,
    pub last: Position,
    /// Fields before the first summary line: the end of a cycle that began in another file.
    pub loose_fields: Vec<Field>,
    pub longest_table_scan_seconds: Option<f64>,
    last_cycle: Cycle,
    cycles_shown: u64,
    totals: Option<Totals>,
    /// The summary lines after `totals`, or all of them if there are no totals.
    since_totals: Work,
    table: Option<Table>,
    series: Series,
}

impl Piece {
    pub fn in_file(file: usize) -> Self {
        Self { first_file: file, last_file: file, ..Self::default() }
    }

    pub fn has_cycles(&self) -> bool {
        self.last.format.is_some()
    }

    pub fn push(&mut self, cycle: &Cycle) {
        if let Some(summary) = cycle.summary {
            self.cycles_shown += 1;
            self.since_totals += summary.work;
        }
        self.last_cycle = *cycle;
        self.note_last_cycle();
    }

    /// Continues with a later piece of the same run.
    pub fn append(&mut self, next: Self) {
        self.finish_last_cycle(&next);
        let before = if next.totals.is_some() { Work::default() } else { self.work() };
        for mut point in next.series.into_points() {
            point.cycle = point.cycle.saturating_add(before.cycles);
            point.deduplicated_bytes = point.deduplicated_bytes.saturating_add(before.bytes);
            self.series.push(point);
        }
        if next.totals.is_some() {
            (self.totals, self.since_totals) = (next.totals, Work::default());
        }
        self.since_totals += next.since_totals;
        // A table's line that was cut from its `Total` block is whole only here.
        self.table = next.table.filter(|table| table.added.is_some()).or(self.table).or(next.table);
        if next.cycles_shown > 0 {
            self.last_cycle = next.last_cycle;
        }
        self.cycles_shown += next.cycles_shown;
        self.first = self.first.or(next.first);
        self.last = next.last.or(self.last);
        (self.last_file, self.sequence) = (next.last_file, self.sequence.max(next.sequence));
        if self.setup.jdk.is_none() && next.setup.jdk.is_some() {
            self.setup = next.setup;
        }
        next.longest_table_scan_seconds.into_iter().for_each(|seconds| self.note_table_scan(seconds));
    }

    /// Rotation cuts a file in mid-cycle. The rest is believed only if no cycle is missing in between.
    fn finish_last_cycle(&mut self, next: &Self) {
        if next.loose_fields.is_empty() || self.last.leaves_gap_before(&next.first) {
            return;
        }
        next.loose_fields.iter().for_each(|&field| self.last_cycle.apply(field));
        self.note_last_cycle();
    }

    pub fn note_table_scan(&mut self, seconds: f64) {
        self.longest_table_scan_seconds = Some(self.longest_table_scan_seconds.unwrap_or(0.0).max(seconds));
    }

    fn note_last_cycle(&mut self) {
        let cycle = &self.last_cycle;
        let position = Position::of(cycle);
        if cycle.totals.is_some() {
            (self.totals, self.since_totals) = (cycle.totals, Work::default());
        }
        self.table = cycle.table.or(self.table);
        // The end of a cycle that began in another file counts as that file's.
        let is_tail = u64::from(cycle.summary.is_none());
        self.first = self.first.or(Position { number: position.number.map(|n| n.saturating_add(is_tail)), ..position });
        // A cycle with no `Total` block still takes the next number.
        let counted = self.totals.map(|_| self.work().cycles);
        self.last = Position { number: position.number.or(counted), ..position.or(self.last) };
        if cycle.summary.is_some() {
            let work = self.work();
            self.series.push(LogPoint {
                cycle: work.cycles,
                uptime_seconds: position.uptime,
                deduplicated_bytes: work.bytes,
                table_entries: cycle.table.map(|table| table.entries),
            });
        }
    }

    fn work(&self) -> Work {
        let mut work = self.totals.map(|totals| totals.work).unwrap_or_default();
        work += self.since_totals;
        work
    }

    pub fn into_run(self) -> LoggedRun {
        // One more summary line is a cycle still being written. Several mean that debug logging was switched off.
        let debug_to_the_end = self.since_totals.cycles <= 1;
        let totals = self.totals.filter(|_| debug_to_the_end);
        let work = totals.map_or(self.work(), |totals| totals.work);
        let table = self.table.filter(|_| debug_to_the_end);
        let format = self.last.format;
        let counted = totals.is_some() || format == Some(LogFormat::Jdk17);
        let inspected = (totals.is_some() || (self.totals.is_none() && work.inspected > 0)).then_some(work.inspected);
        let candidates = inspected.or(counted.then(|| work.new.saturating_add(work.deduplicated)));
        LoggedRun {
            format,
            jdk: self.setup.jdk.or((format == Some(LogFormat::Jdk8)).then_some(8)),
            collector: self.setup.collector,
            flag_given: self.setup.flag,
            flag_refused: self.setup.refused,
            selector_matched_nothing: self.setup.selector_matched_nothing,
            cycles: work.cycles,
            cycles_shown: self.cycles_shown,
            running_totals: self.totals.is_some(),
            inspected,
            deduplicated: counted.then_some(work.deduplicated),
            deduplicated_bytes: format.map(|_| work.bytes),
            duplicate_fraction: candidates.filter(|&all| all > 0).map(|all| work.deduplicated as f64 / all as f64),
            logged_average_percent: self.last_cycle.summary.and_then(|summary| summary.average_percent),
            table_entries: table.map(|table| table.entries),
            table_dead_entries: table.map(|table| table.dead),
            table_entries_added: table.and_then(|table| table.added),
            logged_table_bytes: table.and_then(|table| table.reported_bytes),
            age_threshold: table.and_then(|table| table.age_threshold),
            dropped: table.and_then(|table| table.dropped),
            thread_seconds: format.map(|_| work.seconds),
            longest_table_scan_seconds: self.longest_table_scan_seconds,
            uptime_seconds: self.last.uptime,
            series: self.series.into_points(),
        }
    }
}
