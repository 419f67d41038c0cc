//! The findings of `heapfold histo`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::dump::DumpInfo;

/// Every object in a dump, by class.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Histogram {
    /// The dump.
    pub dump: DumpInfo,
    /// One row for each class that has instances, largest first.
    pub classes: Vec<ClassRow>,
}

/// The objects of one class.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct ClassRow {
    /// The name, as `jcmd GC.class_histogram` spells it.
    pub name: String,
    /// How many there are.
    pub instances: u64,
    /// Their shallow size.
    pub bytes: u64,
}
