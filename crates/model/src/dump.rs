//! What every command says about the dump that it read.

use heapfold_layout::Jvm;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The dump as a whole.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct DumpInfo {
    /// The JDK's feature release, or null if the dump does not say.
    pub jdk: Option<u32>,
    /// The JDK with its update, as `21.0.2` or `8u472`.
    pub jdk_version: Option<String>,
    /// What ran the program.
    pub runtime: Runtime,
    /// The JVM's word size: 32 or 64.
    pub bits: u32,
    /// False if the dump is damaged, so that every figure covers only what could be read.
    pub complete: bool,
    /// What is wrong with a damaged dump, with byte offsets.
    pub damage: Vec<String>,
    /// Every object in the file, live or not.
    pub objects: u64,
    /// The size of those objects in the JVM's heap.
    pub heap_bytes: u64,
    /// The object layout behind every size.
    pub layout: Layout,
    /// How the layout was found.
    pub layout_evidence: String,
    /// True if the dump does not allow exact sizes.
    pub sizes_estimated: bool,
    /// Objects whose record continues in the next segment. They are read as usual.
    pub straddling_records: u64,
    /// What is live. Absent where the command follows no references.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub live: Option<Live>,
}

impl DumpInfo {
    /// The size of what is live, or of every object where that is not known.
    pub fn live_bytes(&self) -> u64 {
        self.live.map_or(self.heap_bytes, |live| live.bytes)
    }
}

/// The kind of virtual machine that wrote a dump.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Runtime {
    /// OpenJDK and its builds.
    Hotspot,
    /// Android's ART or Dalvik.
    Android,
    /// A GraalVM native image.
    NativeImage,
}

/// The widths that decide object sizes, in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Layout {
    /// The object header.
    pub header: u32,
    /// A reference.
    pub reference: u32,
    /// Objects start at multiples of this.
    pub alignment: u32,
}

impl From<Jvm> for Layout {
    fn from(jvm: Jvm) -> Self {
        Self { header: jvm.header, reference: jvm.reference, alignment: jvm.alignment }
    }
}

/// The objects that savings are counted over.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Live {
    /// Which objects count as live, and why.
    pub basis: LiveBasis,
    /// The objects counted.
    pub objects: u64,
    /// Their size.
    pub bytes: u64,
    /// The size of the objects that no root or class reaches, whether counted or not.
    pub unreachable_bytes: u64,
    /// References to ids that the dump does not hold. A healthy dump has some.
    pub dangling_references: u64,
}

/// Which objects count as live. A dump omits some of the JVM's own references, so it is often all of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum LiveBasis {
    /// Only what roots and classes reach. The rest is garbage.
    Reachable,
    /// Every object, since under 2% of the bytes are unreachable.
    LittleGarbage,
    /// Every object, since the dump lacks roots or references.
    RootsMissing,
    /// Every object, since the dump leaves out the stacks of unmounted virtual threads.
    VirtualThreadStacksMissing,
}
