//! The findings of `heapfold canary`, and how two histograms become a verdict.
//!
//! The flag leaves the number of Strings as it is and takes arrays away. So the saving is the difference in the
//! arrays' bytes, never in the heap's total, which filler objects distort.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::collector::Collector;
use crate::cost::FlagCost;
use crate::histogram::ClassRow;
use crate::status::JvmStatus;
use crate::units::count;
use crate::verdict::{Judgement, Verdict};

/// Two instances under like load hold the same number of Strings to within this share.
const LIKE_LOAD: f64 = 0.1;
/// Below this share, the difference is the JVM's own few Strings, and needs no correction.
const SAME_LOAD: f64 = 0.001;
/// A saving comes from deduplication only if at least this share of the Strings gave up an array.
const LEAST_SHARING: f64 = 0.001;
/// The JDK's own Strings hold 60 or more duplicates, so a flag that works frees more arrays than this.
const FEWEST_FREED_ARRAYS: f64 = 10.0;
/// Half of the least CPU time that HotSpot has been seen to spend on a String.
const LEAST_CPU_NS_PER_STRING: u64 = 20;

/// A JVM with the flag, set against one without.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct CanaryFindings {
    /// The verdict.
    #[serde(flatten)]
    pub judgement: Judgement,
    /// Whether the two hold the same number of Strings, within 10%. Null if they were not counted.
    pub like_load: Option<bool>,
    /// The JVM without the flag.
    pub control: Side,
    /// The JVM with it.
    pub canary: Side,
}

/// One of the two JVMs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Side {
    /// Its process id or its histogram's file.
    pub source: String,
    /// Its state after the histograms. Null for a saved histogram.
    pub status: Option<JvmStatus>,
    /// Its Strings. Null if the verdict was clear without a pause.
    pub census: Option<Census>,
    /// The histograms taken of it, each with a full collection.
    pub histograms_taken: u32,
    /// Whether the last two agreed. Null for a saved histogram.
    pub settled: Option<bool>,
}

/// The rows of a histogram that deduplication bears on.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Census {
    /// The String objects.
    pub strings: u64,
    /// The class of their arrays: `[C` up to JDK 8 and `[B` later.
    pub array_class: String,
    /// The arrays of that class, a String's or not.
    pub arrays: u64,
    /// Their size.
    pub array_bytes: u64,
    /// The size of every row.
    pub heap_bytes: u64,
}

impl Census {
    /// Returns `None` if the histogram lacks the Strings or their arrays.
    pub fn of(classes: &[ClassRow], strings_are_bytes: bool) -> Option<Self> {
        let row = |name: &str| classes.iter().find(|class| class.name == name);
        let arrays = row(if strings_are_bytes { "[B" } else { "[C" })?;
        Some(Self {
            strings: row("java.lang.String").filter(|row| row.instances > 0)?.instances,
            array_class: arrays.name.clone(),
            arrays: arrays.instances,
            array_bytes: arrays.bytes,
            heap_bytes: classes.iter().fold(0, |sum, class| sum.saturating_add(class.bytes)),
        })
    }

    /// Whether as many Strings share an array as in an earlier census. A busy JVM never repeats a count exactly.
    pub fn agrees_with(&self, earlier: &Self) -> bool {
        const DRIFT: f64 = 0.005;
        let arrays_per_string = |census: &Self| census.arrays as f64 / census.strings as f64;
        (arrays_per_string(self) - arrays_per_string(earlier)).abs() <= DRIFT
    }
}

impl CanaryFindings {
    /// Compares the two.
    pub fn new(control: Side, canary: Side) -> Self {
        let censuses = control.census.as_ref().zip(canary.census.as_ref());
        let like_load = censuses.map(|(control, canary)| load_difference(control, canary) <= LIKE_LOAD);
        let judgement =
            judge_setup(control.status.as_ref(), canary.status.as_ref()).unwrap_or_else(|| match censuses {
                Some((without, with)) => judge_censuses(without, with, &canary),
                None => Judgement::because(None, "the Strings were not counted"),
            });
        Self { judgement, like_load, control, canary }
    }
}

/// The verdict, where the way that the JVMs were started settles it. No pause is needed then.
pub fn judge_setup(control: Option<&JvmStatus>, canary: Option<&JvmStatus>) -> Option<Judgement> {
    let control_is_active = control.is_some_and(|control| control.dedup_active);
    match canary.filter(|canary| !canary.dedup_active) {
        Some(canary) => {
            let swapped = if control_is_active { "; the control deduplicates, so are the two swapped?" } else { "" };
            let reason = format!("the canary does not deduplicate: {}{swapped}", canary.reason);
            Some(Judgement::because(Some(Verdict::Inactive), reason).with_cost(FlagCost::default()))
        }
        None => control_is_active
            .then(|| Judgement::because(None, "the control deduplicates too; start it without the flag")),
    }
}

fn load_difference(control: &Census, canary: &Census) -> f64 {
    control.strings.abs_diff(canary.strings) as f64 / control.strings.max(canary.strings) as f64
}

fn judge_censuses(control: &Census, canary: &Census, canary_side: &Side) -> Judgement {
    if control.array_class != canary.array_class {
        return Judgement::because(None, "the two JDKs store Strings differently; run both on one JDK");
    }
    let difference = load_difference(control, canary);
    if difference > LIKE_LOAD {
        let (without, with) = (count(control.strings), count(canary.strings));
        return Judgement::because(
            None,
            format!("the loads differ: the control holds {without} Strings and the canary {with}; warm both alike"),
        );
    }
    // Without the flag, each String that the canary has over the control would have an array of the usual size.
    let extra_strings = canary.strings as f64 - control.strings as f64;
    let usual_bytes = control.array_bytes as f64 / control.arrays.max(control.strings) as f64;
    let correction = if difference > SAME_LOAD { extra_strings * usual_bytes } else { 0.0 };
    let saved_bytes = control.array_bytes as f64 + correction - canary.array_bytes as f64;
    let freed_arrays = control.arrays as f64 + extra_strings - canary.arrays as f64;
    let cost = FlagCost::new(saved_bytes.round() as u64, canary.arrays.min(canary.strings));

    if cost.is_worth_keeping() {
        return if freed_arrays >= canary.strings as f64 * LEAST_SHARING {
            Judgement::of(cost)
        } else {
            Judgement::because(None, "the canary's arrays are smaller but no fewer, which is not the flag's doing")
        };
    }
    match &canary_side.status {
        None if difference <= SAME_LOAD && freed_arrays.abs() < FEWEST_FREED_ARRAYS => {
            Judgement::because(Some(Verdict::Inactive), "the canary has as many arrays for its Strings as the control")
                .with_cost(FlagCost::default())
        }
        None if freed_arrays < -(canary.strings as f64) * LIKE_LOAD => {
            Judgement::because(None, "the control shares more arrays than the canary; are the two swapped?")
        }
        Some(status) if canary_side.settled == Some(false) || awaits_collections(status, canary) => {
            Judgement::because(Some(Verdict::TooEarly), "the canary has not worked through its Strings yet")
                .with_cost(cost)
        }
        _ => Judgement::of(cost),
    }
}

/// On the concurrent collectors a histogram may hand the thread nothing, and only its CPU time shows that.
fn awaits_collections(status: &JvmStatus, census: &Census) -> bool {
    matches!(status.collector, Some(Collector::Shenandoah | Collector::Z))
        && status.dedup_cpu_ns.is_some_and(|spent| spent / LEAST_CPU_NS_PER_STRING < census.strings)
}
