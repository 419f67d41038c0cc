//! The findings of `heapfold whatif`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::cost::difference;
use crate::dump::DumpInfo;
use crate::waste::WasteKind;

/// What some fixes would do together.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct WhatIf {
    /// The dump.
    pub dump: DumpInfo,
    /// The live heap today.
    pub before_bytes: u64,
    /// The live heap after the fixes, without any interner.
    pub after_bytes: u64,
    /// What the fixes save together.
    #[serde(flatten)]
    pub saving: Saving,
    /// The JVM after the fixes, in words.
    pub jvm: String,
    /// The options that JVM needs.
    pub jvm_options: Vec<String>,
    /// The fixes that were asked for or, if none was, every worthwhile one, best first.
    pub plan: Vec<Step>,
}

/// Heap and native bytes, apart and together.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Saving {
    /// What the heap loses, before any interner is counted. Negative if it grows.
    pub heap_saved_bytes: i64,
    /// What the interner adds: heap for a weak interner, native memory for `String.intern()`.
    pub interner_bytes: u64,
    /// The native memory of the flag's table.
    pub table_bytes: u64,
    /// The heap saved, less the interner and the table.
    pub net_bytes: i64,
}

impl Saving {
    /// Sets a change in the heap against its costs.
    pub fn new(before_bytes: u64, after_bytes: u64, interner_bytes: u64, table_bytes: u64) -> Self {
        let net_bytes = difference(before_bytes, after_bytes + interner_bytes + table_bytes);
        Self { heap_saved_bytes: difference(before_bytes, after_bytes), interner_bytes, table_bytes, net_bytes }
    }
}

/// One fix.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Step {
    /// What kind of change it is.
    pub kind: StepKind,
    /// The change, in words.
    pub fix: String,
    /// The fields to edit, if it is a change to code.
    pub owners: Vec<String>,
    /// What it saves by itself.
    pub alone: Saving,
    /// What it and the steps before it save together. Null if the other steps leave it no longer worth taking,
    /// or if it drops a field that is in use.
    pub total: Option<Saving>,
    /// Java source for the change, where it was asked for by name.
    pub java: Option<String>,
}

/// The kinds of fix.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum StepKind {
    /// `-XX:+UseStringDeduplication`.
    Flag,
    /// A field's values go through a weak interner.
    Intern,
    /// A field's values go through `String.intern()`.
    JvmIntern,
    /// A field becomes an enum.
    Enum,
    /// Another JDK or object layout.
    Jvm,
    /// A finding of `heapfold waste`, by its own kind.
    #[serde(untagged)]
    Waste(WasteKind),
}
