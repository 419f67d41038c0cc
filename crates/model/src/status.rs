//! The findings of `heapfold status` and `heapfold capture`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::collector::Collector;
use crate::summary::Summary;

/// What a running JVM shows without being disturbed. A figure that it does not publish is null.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct JvmStatus {
    /// The process.
    pub pid: u32,
    /// Its main class or jar, without the arguments, which may hold secrets.
    pub main: Option<String>,
    /// The JDK's feature release.
    pub jdk: Option<u32>,
    /// The JDK with its update, as `21.0.2` or `8u472`.
    pub jdk_version: Option<String>,
    /// The collector.
    pub collector: Option<Collector>,
    /// Whether the JVM was given the flag, which can be so while it does nothing.
    pub flag_given: bool,
    /// Whether deduplication really runs.
    pub dedup_active: bool,
    /// How that is known.
    pub reason: String,
    /// The CPU time of the deduplication thread since start-up.
    pub dedup_cpu_ns: Option<u64>,
    /// The time since start-up.
    pub uptime_seconds: Option<f64>,
    /// The old generation's use, garbage included. Where the collector has no generations, the whole heap's.
    pub old_used_bytes: Option<u64>,
    /// The young pauses since start-up, on the collectors that have them.
    pub young_pauses: Option<u64>,
    /// Their total length.
    pub young_pause_seconds: Option<f64>,
}

impl JvmStatus {
    /// The mean length of a young pause.
    pub fn mean_young_pause_seconds(&self) -> Option<f64> {
        Some(self.young_pause_seconds? / self.young_pauses.filter(|&pauses| pauses > 0)? as f64)
    }
}

/// The JVMs that the user may look at.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct JvmList {
    /// One for each process, by ascending id.
    pub jvms: Vec<JvmStatus>,
}

/// A dump that was just taken.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Capture {
    /// Where it is.
    pub path: String,
    /// The file's size.
    pub bytes: u64,
    /// The verdict on it, whose keys follow.
    #[serde(flatten)]
    pub summary: Summary,
}
