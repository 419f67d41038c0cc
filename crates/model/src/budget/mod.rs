//! A budget as its TOML file states it, and the limits that follow from it and from a baseline.

mod amounts;
mod first;

use schemars::JsonSchema;
use serde::Deserialize;

pub use self::amounts::{Growth, Size};
use crate::check::{Figures, Gauge, Measure, Reading};

/// The version of the budget format that this release writes.
pub const BUDGET_VERSION: u32 = 1;

/// The growth allowed over a baseline where none is stated.
pub const DEFAULT_GROWTH: Growth = Growth::Percent(10.0);

/// The most memory that a program may use.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Budget {
    /// The format version; 1 if left out.
    pub schema: Option<u32>,
    /// The size of every object in the dump.
    pub max_heap_bytes: Option<Size>,
    /// What `-XX:+UseStringDeduplication` would free.
    pub max_duplicate_bytes: Option<Size>,
    /// How far a figure may grow over the baseline; 10% if left out.
    pub max_growth: Option<Growth>,
    /// Limits on classes.
    #[serde(default, rename = "class")]
    pub classes: Vec<ClassBudget>,
    /// Limits on owners of Strings.
    #[serde(default, rename = "field")]
    pub fields: Vec<FieldBudget>,
}

/// The limits on one class.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ClassBudget {
    /// The name, as `heapfold histo` spells it.
    pub name: String,
    /// Its objects.
    pub max_instances: Option<u64>,
    /// Their shallow size.
    pub max_bytes: Option<Size>,
}

/// The limit on one owner of Strings.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct FieldBudget {
    /// The owner, as `heapfold strings` spells it.
    pub owner: String,
    /// Its share of what the flag would free.
    pub max_duplicate_bytes: Option<Size>,
}

/// The most that one figure may be.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Limit {
    /// The figure.
    pub gauge: Gauge,
    /// The most.
    pub most: u64,
    /// The baseline's figure, if this is a limit on growth.
    pub baseline: Option<u64>,
}

impl Limit {
    /// How a figure stands to this limit.
    pub fn read(self, actual: u64) -> Reading {
        let Self { gauge, most, baseline } = self;
        Reading { gauge, limit: most, actual, excess: actual.saturating_sub(most), baseline }
    }
}

impl Budget {
    /// The size of each class and owner that the budget names.
    pub fn named_sizes(&self) -> impl Iterator<Item = Gauge> {
        let classes = self.classes.iter().map(|class| Measure::ClassBytes.of(&class.name));
        classes.chain(self.fields.iter().map(|field| Measure::FieldDuplicateBytes.of(&field.owner)))
    }

    /// The limits that the budget states.
    pub fn limits(&self) -> impl Iterator<Item = Limit> {
        let size = |gauge, most: Option<Size>| (gauge, most.map(|most| most.0));
        let heap = [
            size(Measure::HeapBytes.of_heap(), self.max_heap_bytes),
            size(Measure::DuplicateBytes.of_heap(), self.max_duplicate_bytes),
        ];
        let classes = self.classes.iter().flat_map(move |ClassBudget { name, max_instances, max_bytes }| {
            [(Measure::ClassInstances.of(name), *max_instances), size(Measure::ClassBytes.of(name), *max_bytes)]
        });
        let fields = self.fields.iter();
        let fields = fields.map(move |it| size(Measure::FieldDuplicateBytes.of(&it.owner), it.max_duplicate_bytes));
        let stated = heap.into_iter().chain(classes).chain(fields);
        stated.filter_map(|(gauge, most)| Some(Limit { gauge, most: most?, baseline: None }))
    }

    /// The limits on growth: of the heap, its duplicates and the named sizes, as far as the baseline records them.
    pub fn growth_limits(&self, baseline: &Figures) -> impl Iterator<Item = Limit> {
        let growth = self.max_growth.unwrap_or(DEFAULT_GROWTH);
        let heap = [Measure::HeapBytes, Measure::DuplicateBytes].map(Measure::of_heap);
        heap.into_iter().chain(self.named_sizes()).filter_map(move |gauge| {
            let before = baseline.get(&gauge)?;
            Some(Limit { gauge, most: growth.added_to(before), baseline: Some(before) })
        })
    }
}
