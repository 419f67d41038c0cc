//! One spell of work by the deduplication thread, put together from its lines.

use std::ops::AddAssign;

use heapfold_model::log::LogFormat;

use super::stamp::Stamp;

/// Work done, in one cycle or many. A summary line gives `new` and `deduplicated` only from JDK 17,
/// and `inspected` only after 25.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Work {
    pub cycles: u64,
    pub inspected: u64,
    pub new: u64,
    pub deduplicated: u64,
    pub bytes: u64,
    pub seconds: f64,
}

impl AddAssign for Work {
    fn add_assign(&mut self, more: Self) {
        self.cycles = self.cycles.saturating_add(more.cycles);
        self.inspected = self.inspected.saturating_add(more.inspected);
        self.new = self.new.saturating_add(more.new);
        self.deduplicated = self.deduplicated.saturating_add(more.deduplicated);
        self.bytes = self.bytes.saturating_add(more.bytes);
        self.seconds += more.seconds;
    }
}

/// A cycle's first line.
#[derive(Clone, Copy, Debug)]
pub(super) struct Summary {
    pub format: LogFormat,
    pub stamp: Stamp,
    pub work: Work,
    pub average_percent: Option<f64>,
}

/// A line of the `Last`, `Total` or table block. The first two share their fields' names.
#[derive(Clone, Copy, Debug)]
pub(super) enum Field {
    TotalHeader { format: LogFormat, cycles: u64, seconds: f64 },
    TableUpkeep { seconds: f64 },
    Inspected(u64),
    New(u64),
    Deduplicated { count: u64, bytes: u64 },
    TableBytes(u64),
    Table { entries: u64, dead: u64, added: Option<u64> },
    AgeThreshold(u64),
    Dropped(u64),
}

/// A `Total` block: all the work since the JVM started.
#[derive(Clone, Copy, Debug)]
pub(super) struct Totals {
    pub format: LogFormat,
    pub work: Work,
}

/// The table at the end of a cycle.
#[derive(Clone, Copy, Debug)]
pub(super) struct Table {
    pub entries: u64,
    pub dead: u64,
    pub added: Option<u64>,
    pub reported_bytes: Option<u64>,
    pub age_threshold: Option<u64>,
    pub dropped: Option<u64>,
}

/// A cycle, or the part of it that one file holds.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Cycle {
    pub summary: Option<Summary>,
    /// Set once the block has been read to its last field.
    pub totals: Option<Totals>,
    pub table: Option<Table>,
    unfinished_totals: Option<Totals>,
    table_bytes: Option<u64>,
}

impl Cycle {
    pub fn new(summary: Summary) -> Self {
        Self { summary: Some(summary), ..Self::default() }
    }

    /// The cycle's number in its run, from 1.
    pub fn number(&self) -> Option<u64> {
        self.totals.or(self.unfinished_totals).map(|totals| totals.work.cycles)
    }

    /// Takes in a field. One that is out of place belongs to the `Last` block or to the application, and is ignored.
    pub fn apply(&mut self, field: Field) {
        match (field, &mut self.unfinished_totals, &mut self.table) {
            (Field::TotalHeader { format, cycles, seconds }, totals, _) => {
                *totals = Some(Totals { format, work: Work { cycles, seconds, ..Work::default() } });
            }
            (Field::TableUpkeep { seconds }, Some(totals), _) => totals.work.seconds += seconds,
            (Field::Inspected(count), Some(totals), _) => totals.work.inspected = count,
            (Field::New(count), Some(totals), _) => totals.work.new = count,
            (Field::Deduplicated { count, bytes }, Some(totals), _) => {
                totals.work = Work { deduplicated: count, bytes, ..totals.work };
                self.totals = self.unfinished_totals.take();
            }
            (Field::TableBytes(bytes), _, None) => self.table_bytes = Some(bytes),
            (Field::Table { entries, dead, added }, _, table) => {
                // From JDK 17 the table's bytes are not logged, and `New` counts the entries added.
                let reported_bytes = added.and(self.table_bytes);
                let added = added.or(self.totals.map(|totals| totals.work.new).filter(|&new| new > 0 || entries == 0));
                *table = Some(Table { entries, dead, added, reported_bytes, age_threshold: None, dropped: None });
            }
            (Field::AgeThreshold(age), _, Some(table)) => table.age_threshold = Some(age),
            (Field::Dropped(count), _, Some(table @ Table { age_threshold: Some(_), dropped: None, .. })) => {
                table.dropped = Some(count);
            }
            _ => {}
        }
    }
}
