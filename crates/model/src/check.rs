//! The findings of `heapfold check`, and the figures that a budget can limit.

use std::collections::BTreeMap;
use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::dump::DumpInfo;
use crate::histogram::ClassRow;
use crate::strings::FieldRow;

/// A dump held against a budget.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Check {
    /// The dump.
    pub dump: DumpInfo,
    /// True if the dump is complete and exceeds no limit.
    pub passed: bool,
    /// The limits that are exceeded.
    pub violations: Vec<Reading>,
    /// Every limit, exceeded or not.
    pub limits: Vec<Reading>,
}

impl Check {
    /// The verdict on these readings.
    pub fn new(dump: DumpInfo, limits: Vec<Reading>) -> Self {
        let violations: Vec<_> = limits.iter().filter(|reading| reading.excess > 0).cloned().collect();
        Self { passed: dump.complete && violations.is_empty(), dump, violations, limits }
    }
}

/// One limit, and how the dump stands to it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Reading {
    /// What is limited.
    #[serde(flatten)]
    pub gauge: Gauge,
    /// The most that is allowed.
    pub limit: u64,
    /// The dump's figure.
    pub actual: u64,
    /// The figure less the limit, or 0 if it is within the limit.
    pub excess: u64,
    /// The baseline's figure, if this is a limit on growth.
    pub baseline: Option<u64>,
}

/// One figure of a heap.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
pub struct Gauge {
    /// The kind of figure.
    pub measure: Measure,
    /// The class or owner. Null for a figure of the whole heap.
    pub name: Option<String>,
}

/// The kinds of figure that a budget can limit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Measure {
    /// The size of every object in the dump.
    HeapBytes,
    /// What `-XX:+UseStringDeduplication` would free.
    DuplicateBytes,
    /// The objects of one class.
    ClassInstances,
    /// Their shallow size.
    ClassBytes,
    /// One owner's share of what the flag would free.
    FieldDuplicateBytes,
}

impl Measure {
    /// This figure of the whole heap.
    pub fn of_heap(self) -> Gauge {
        Gauge { measure: self, name: None }
    }

    /// This figure of a class or an owner.
    pub fn of(self, name: &str) -> Gauge {
        Gauge { measure: self, name: Some(name.to_owned()) }
    }

    /// Whether it takes the whole graph and the Strings' contents. The other figures take one pass.
    pub fn counts_duplicates(self) -> bool {
        matches!(self, Self::DuplicateBytes | Self::FieldDuplicateBytes)
    }
}

impl fmt::Display for Gauge {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let words = match self.measure {
            Measure::HeapBytes => "heap bytes",
            Measure::DuplicateBytes => "duplicate bytes",
            Measure::ClassInstances => "instances of ",
            Measure::ClassBytes => "bytes of ",
            Measure::FieldDuplicateBytes => "duplicate bytes in ",
        };
        write!(f, "{words}{}", self.name.as_deref().unwrap_or_default())
    }
}

/// What is known of one heap, from its dump or from saved findings.
#[derive(Clone, Debug, Default)]
pub struct Figures(BTreeMap<Gauge, u64>);

impl Figures {
    /// Records a figure.
    pub fn set(&mut self, gauge: Gauge, figure: u64) {
        self.0.insert(gauge, figure);
    }

    /// Records the figures of these classes.
    pub fn set_classes(&mut self, classes: &[ClassRow]) {
        for row in classes {
            self.set(Measure::ClassInstances.of(&row.name), row.instances);
            self.set(Measure::ClassBytes.of(&row.name), row.bytes);
        }
    }

    /// Records the figures of these owners.
    pub fn set_fields(&mut self, fields: &[FieldRow]) {
        fields.iter().for_each(|row| self.set(Measure::FieldDuplicateBytes.of(&row.owner), row.flag_bytes));
    }

    /// A figure, if it is known.
    pub fn get(&self, gauge: &Gauge) -> Option<u64> {
        self.0.get(gauge).copied()
    }

    /// Each class or owner that has this kind of figure, with the figure.
    pub fn named(&self, measure: Measure) -> impl Iterator<Item = (&str, u64)> {
        let of_measure = self.0.iter().filter(move |(gauge, _)| gauge.measure == measure);
        of_measure.filter_map(|(gauge, &figure)| Some((gauge.name.as_deref()?, figure)))
    }
}
