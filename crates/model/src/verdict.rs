//! The verdict on a flag that is already on, which `log` and `canary` share.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::cost::FlagCost;

/// What to do about a flag that is on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    /// It frees more than its table costs.
    Keep,
    /// Its table costs more than it frees.
    Remove,
    /// There is evidence that it does nothing.
    Inactive,
    /// It has not done its work yet.
    TooEarly,
}

impl Verdict {
    /// The word used in every output.
    pub fn name(self) -> &'static str {
        match self {
            Self::Keep => "keep",
            Self::Remove => "remove",
            Self::Inactive => "inactive",
            Self::TooEarly => "too-early",
        }
    }
}

/// A verdict with its reason and figures.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Judgement {
    /// What to do. Null where the evidence does not allow a verdict.
    pub verdict: Option<Verdict>,
    /// Why.
    pub reason: String,
    /// Heap bytes that the flag saves now. From a log, this is an estimate.
    pub heap_saved_bytes: Option<u64>,
    /// Resident native bytes of the table.
    pub table_bytes: Option<u64>,
    /// The saving less the table. Negative is a loss.
    pub net_bytes: Option<i64>,
}

impl Judgement {
    /// Keeps or removes the flag by its cost.
    pub fn of(cost: FlagCost) -> Self {
        let (verdict, reason) = if cost.is_worth_keeping() {
            (Verdict::Keep, "the flag frees more heap than its table costs")
        } else {
            (Verdict::Remove, "the table costs more than the flag frees")
        };
        Self::because(Some(verdict), reason).with_cost(cost)
    }

    /// A verdict, or none, without figures.
    pub fn because(verdict: Option<Verdict>, reason: impl Into<String>) -> Self {
        Self { verdict, reason: reason.into(), heap_saved_bytes: None, table_bytes: None, net_bytes: None }
    }

    /// Adds the figures.
    pub fn with_cost(self, cost: FlagCost) -> Self {
        Self {
            heap_saved_bytes: Some(cost.heap_saved_bytes),
            table_bytes: Some(cost.table_bytes),
            net_bytes: Some(cost.net_bytes),
            ..self
        }
    }
}
