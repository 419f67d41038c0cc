//! What heapfold finds, as plain serialisable structs, and the rules that turn bytes into a verdict.
//!
//! Each command has a module with its findings. Text, JSON, HTML and tables all render these same structs,
//! so a field's name here is its JSON key and its doc comment is its description in the schema.
//! [`cost`] holds the one cost model and verdict rule of `-XX:+UseStringDeduplication`.

pub mod budget;
pub mod canary;
pub mod check;
pub mod class_layout;
pub mod collector;
pub mod cost;
pub mod diff;
pub mod dump;
pub mod estimate;
mod generated;
pub mod histogram;
pub mod inspect;
pub mod java;
pub mod log;
pub mod names;
pub mod picture;
pub mod retained;
pub mod simulation;
pub mod size;
pub mod status;
pub mod strings;
pub mod summary;
pub mod tables;
pub mod units;
pub mod verdict;
pub mod waste;
pub mod whatif;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The version of the JSON that this release writes.
pub const SCHEMA_VERSION: u32 = 1;

/// Findings as they are stored: one JSON object that leads with its format version.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Versioned<T> {
    /// The format version.
    pub schema: u32,
    /// The findings, whose keys follow.
    #[serde(flatten)]
    pub findings: T,
}

impl<T> Versioned<T> {
    /// Marks findings with the current version.
    pub fn new(findings: T) -> Self {
        Self { schema: SCHEMA_VERSION, findings }
    }
}
