//! HotSpot's garbage collectors.

use std::fmt;

use heapfold_layout::Release;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::cost;

/// A garbage collector.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum Collector {
    /// Garbage First.
    G1,
    /// The single-threaded collector.
    Serial,
    /// The throughput collector.
    Parallel,
    /// The Z collector, generational or not.
    #[serde(rename = "ZGC")]
    Z,
    /// Shenandoah.
    Shenandoah,
    /// Concurrent Mark Sweep, which JDK 14 removed.
    #[serde(rename = "CMS")]
    Cms,
    /// The collector that never collects.
    Epsilon,
}

impl Collector {
    /// The name used in every output.
    pub fn name(self) -> &'static str {
        match self {
            Self::G1 => "G1",
            Self::Serial => "Serial",
            Self::Parallel => "Parallel",
            Self::Z => "ZGC",
            Self::Shenandoah => "Shenandoah",
            Self::Cms => "CMS",
            Self::Epsilon => "Epsilon",
        }
    }

    /// Whether the flag does anything on this collector in that JDK or, if the JDK is unknown, in any.
    pub fn can_deduplicate(self, jdk: Option<u32>) -> bool {
        cost::collectors(Release::latest(jdk.unwrap_or(u32::MAX))).contains(&self.name())
    }

    /// Why the flag does nothing on this collector, if that is so.
    pub fn why_inactive(self, jdk: Option<u32>) -> Option<String> {
        let in_jdk = jdk.map(|jdk| format!(" in JDK {jdk}")).unwrap_or_default();
        (!self.can_deduplicate(jdk)).then(|| format!("the {self} collector does not deduplicate{in_jdk}"))
    }
}

impl fmt::Display for Collector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
