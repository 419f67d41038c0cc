//! The findings of `heapfold simulate`: what the string heap did with a load, priced in JVM bytes.

use std::ops::AddAssign;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::cost::FlagCost;
use crate::dump::DumpInfo;
use crate::picture::JvmInfo;

/// One run of the string heap. Sizes are the JVM's unless they say otherwise.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Simulation {
    /// The dump whose Strings were replayed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub dump: Option<DumpInfo>,
    /// The load that was described instead.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub load: Option<Load>,
    /// The JVM whose bytes are counted.
    pub jvm: JvmInfo,
    /// The young generation.
    pub generations: Generations,
    /// The Strings allocated.
    pub strings: u64,
    /// All the work done. Strings that died later still count.
    #[serde(flatten)]
    pub total: DedupWork,
    /// The values in the table at the end.
    pub table_entries: u64,
    /// What is saved at the end, and what HotSpot's table would cost.
    #[serde(flatten)]
    pub flag: FlagCost,
    /// The saving that `heapfold DUMP` works out for the same dump, by another route.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub predicted_bytes: Option<u64>,
    /// What the string heap's own table takes.
    pub own_table_bytes: u64,
    /// What this age threshold cost.
    pub trade_off: TradeOff,
    /// The work after each young collection that brought any.
    pub cycles: Vec<DedupCycle>,
    /// The live Strings over time, from the empty heap on.
    pub timeline: Vec<HeapPoint>,
    /// The same load at other age thresholds, if asked for.
    pub sweep: Vec<TradeOff>,
}

/// Strings of one length.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Load {
    /// How many are allocated.
    pub strings: u64,
    /// The characters in each.
    pub length: u32,
    /// The different texts among them.
    pub distinct: u64,
    /// Whether they hold characters beyond Latin-1.
    pub utf16: bool,
    /// How often each text occurs.
    pub distribution: Distribution,
    /// How many of the latest long-lived Strings are kept. Null keeps them all.
    pub window: Option<u64>,
    /// The share that is short-lived, from 0 to 1.
    pub die_young: f64,
    /// A short-lived String lasts for a random time up to this many young collections.
    pub young_lifetime: u8,
    /// Seeds the random choices.
    pub seed: u64,
}

/// How often each text of a load occurs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Distribution {
    /// Each once, then all equally often.
    Uniform,
    /// Each once, then the nth about as often as 1/n.
    Zipf,
    /// One after another, so that the vocabulary turns over.
    Drift,
}

/// When Strings age and leave the young generation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Generations {
    /// The young collections that a String must survive to become a candidate.
    pub age_threshold: u8,
    /// The Strings and arrays allocated between young collections.
    pub eden_bytes: u64,
    /// The room for Strings below the threshold. Null is no limit.
    pub survivor_bytes: Option<u64>,
}

/// Deduplication work over some period.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct DedupWork {
    /// The candidates that were hashed and looked up.
    pub inspected: u64,
    /// Those whose value was in the table.
    pub deduplicated: u64,
    /// The arrays that this freed.
    pub deduplicated_bytes: u64,
    /// The arrays of the others, which entered the table.
    pub new_bytes: u64,
    /// The entries removed because their last String died.
    pub deleted: u64,
    /// The string heap's own CPU time from hashing to repointing, on this machine.
    pub dedup_cpu_ns: u64,
}

impl AddAssign for DedupWork {
    fn add_assign(&mut self, other: Self) {
        self.inspected += other.inspected;
        self.deduplicated += other.deduplicated;
        self.deduplicated_bytes += other.deduplicated_bytes;
        self.new_bytes += other.new_bytes;
        self.deleted += other.deleted;
        self.dedup_cpu_ns += other.dedup_cpu_ns;
    }
}

/// One spell of deduplication.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct DedupCycle {
    /// The young collection that it followed, from 1.
    pub collection: u64,
    /// When it ended, since the run began.
    pub elapsed_ns: u64,
    /// What it did.
    #[serde(flatten)]
    pub work: DedupWork,
    /// The values in the table afterwards.
    pub table_entries: u64,
    /// The entries that the table has room for.
    pub table_capacity: u64,
}

/// The live Strings and their arrays after a collection.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct HeapPoint {
    /// The young collections so far.
    pub collection: u64,
    /// Their size without deduplication.
    pub without_bytes: u64,
    /// Their size with it.
    pub with_bytes: u64,
}

/// What an age threshold costs in hashing and in delay.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct TradeOff {
    /// The threshold.
    pub age_threshold: u8,
    /// The candidates that were hashed.
    pub inspected: u64,
    /// Those that died before the end.
    pub inspected_then_died: u64,
    /// Those that overflowed survivor space before they reached the threshold.
    pub promoted_early: u64,
    /// The young collections that a candidate waited, on average.
    pub mean_delay_collections: f64,
    /// The most that the live Strings took.
    pub peak_bytes: u64,
}
