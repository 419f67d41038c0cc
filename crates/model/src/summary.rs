//! The findings of `heapfold DUMP`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::cost::FlagCost;
use crate::dump::DumpInfo;
use crate::strings::FieldRow;

/// The verdict on a dump.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Summary {
    /// The dump.
    pub dump: DumpInfo,
    /// The live Strings.
    pub strings: StringTotals,
    /// Whether `-XX:+UseStringDeduplication` pays. Null where the dump cannot support a verdict.
    pub flag: Option<Flag>,
    /// Why `flag` is null.
    pub withheld: Option<String>,
    /// One row for each owner of Strings, the best fix first.
    pub fields: Vec<FieldRow>,
    /// What `-XX:+UseCompactObjectHeaders` would free. Null where they are on already, or cannot be.
    pub compact_headers_bytes: Option<u64>,
}

/// All live Strings.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct StringTotals {
    /// The String objects.
    pub count: u64,
    /// The different texts among them. Null if the contents were wiped.
    pub distinct: Option<u64>,
    /// The objects and their arrays, with a shared array counted once.
    pub bytes: u64,
}

/// The verdict on `-XX:+UseStringDeduplication`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Flag {
    /// What to do.
    pub verdict: FlagVerdict,
    /// Why, and on which collectors it holds.
    pub reason: String,
    /// The saving and its cost. With the flag already on, the saving is what remains.
    #[serde(flatten)]
    pub cost: FlagCost,
    /// What a flag that is already on has gained so far, net of its table. A loss is advice to remove it.
    pub realised_net_bytes: Option<i64>,
    /// The entries that the table holds: one for each distinct array.
    pub table_entries: u64,
    /// The collectors on which the flag works in this JDK.
    pub collectors: Vec<String>,
    /// The JVM options to paste. Null where the JDK has no such flag.
    pub options: Option<String>,
    /// The least and most GC-thread time that the table is likely to add to each young pause.
    pub added_pause_ms: [f64; 2],
}

/// What to do about the flag.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum FlagVerdict {
    /// It saves at least 2% of the live heap, net.
    Enable,
    /// It saves less, or this JDK does not have it.
    LeaveOff,
    /// The dumped JVM ran with it.
    AlreadyOn,
}

impl FlagVerdict {
    /// The word used in JSON and in tables.
    pub fn name(self) -> &'static str {
        match self {
            Self::Enable => "enable",
            Self::LeaveOff => "leave-off",
            Self::AlreadyOn => "already-on",
        }
    }
}
