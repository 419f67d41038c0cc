//! The findings of `heapfold waste`. They name fields and classes, and hold no heap contents.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::dump::DumpInfo;

/// The waste other than duplicate Strings.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Waste {
    /// The dump.
    pub dump: DumpInfo,
    /// What the fixes save together, without those that need a redesign.
    pub total_bytes: u64,
    /// The findings of each kind added up, largest first.
    pub kinds: Vec<KindRow>,
    /// One row for each kind and owner, largest first. No object is in two.
    pub findings: Vec<WasteRow>,
    /// What was not looked for, and why, if the dump cannot support every kind.
    pub withheld: Option<String>,
}

/// One kind of waste under one owner.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct WasteRow {
    /// What is wasteful.
    pub kind: WasteKind,
    /// The field to edit.
    pub owner: String,
    /// The wasteful collections, boxes, arrays, Strings or instances. Of equal arrays, all but one.
    pub objects: u64,
    /// What the heap loses with this fix alone.
    pub bytes: u64,
    /// The fix, in words.
    pub fix: String,
    /// Up to three other owners of some of the same objects or values. The whole saving needs them to take part.
    pub shared_with: Vec<String>,
    /// Whether the fix drops a field that is in use.
    pub needs_redesign: bool,
}

/// The findings of one kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct KindRow {
    /// The kind.
    pub kind: WasteKind,
    /// The number of its findings.
    pub owners: u64,
    /// Their objects.
    pub objects: u64,
    /// Their bytes.
    pub bytes: u64,
}

/// The kinds of waste.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum WasteKind {
    /// A collection or map with nothing in it.
    EmptyCollection,
    /// One whose array is at least twice as long as it needs.
    SparseCollection,
    /// A box where a primitive would do.
    BoxedNumber,
    /// An array of nothing but zeros or nulls.
    ZeroArray,
    /// An array that equals another, and is neither all zeros nor a String's.
    DuplicateArray,
    /// A short String that pins a large array, up to JDK 7u5.
    SubstringSlack,
    /// An instance that one field fewer, or a narrower one, would bring under an alignment step.
    Padding,
}

impl WasteKind {
    /// The name that the JSON has.
    pub fn name(self) -> &'static str {
        match self {
            Self::EmptyCollection => "empty-collection",
            Self::SparseCollection => "sparse-collection",
            Self::BoxedNumber => "boxed-number",
            Self::ZeroArray => "zero-array",
            Self::DuplicateArray => "duplicate-array",
            Self::SubstringSlack => "substring-slack",
            Self::Padding => "padding",
        }
    }
}
