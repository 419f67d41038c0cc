//! The findings of `heapfold diff`: what changed between two heaps.

use std::cmp::Reverse;
use std::collections::HashMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::cost::difference;
use crate::generated::stable_name;
use crate::histogram::ClassRow;
use crate::strings::FieldRow;

/// What a dump, a histogram or saved JSON says of one heap.
#[derive(Clone, Debug, Default)]
pub struct Snapshot {
    /// Its classes, if it lists them.
    pub classes: Option<Vec<ClassRow>>,
    /// Its owners of Strings, if it lists them.
    pub fields: Option<Vec<FieldRow>>,
    /// The classes are only the first of a longer list, so a missing one may exist.
    pub classes_cut: bool,
    /// The classes were counted in a dump, where the collector's filler passes for `int[]`.
    pub from_dump: bool,
    /// The dump was damaged.
    pub damaged: bool,
}

/// After minus before. Rows that did not change are left out.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Diff {
    /// False if either side comes from a damaged dump.
    pub complete: bool,
    /// False if a side lists no classes, so that `classes` is empty for that reason.
    pub classes_compared: bool,
    /// The change in the number of objects, over `classes`.
    pub instances: i64,
    /// The change in their size.
    pub bytes: i64,
    /// The classes, the largest change first. Generated classes are summed under a name without their numbers.
    pub classes: Vec<ClassChange>,
    /// Rows that are the JVM's own: filler, and the class metadata in histograms of JDK 7 and earlier.
    pub internal: Vec<ClassChange>,
    /// The owners of Strings, the largest change first. Null unless both sides have them.
    pub fields: Option<Vec<FieldChange>>,
}

/// The change in one class.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct ClassChange {
    /// The class.
    pub name: String,
    /// The change in its objects.
    pub instances: i64,
    /// The change in their size.
    pub bytes: i64,
    /// The change in the size of one, where both sides have some and it is no array. It shows a change of layout.
    pub bytes_each: Option<i64>,
}

/// The change in the Strings of one owner.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct FieldChange {
    /// The field.
    pub owner: String,
    /// The change in its String objects.
    pub strings: i64,
    /// The change in the different texts among them.
    pub distinct: i64,
    /// The change in what the flag would free.
    pub flag_bytes: i64,
    /// The change in what interning would free.
    pub intern_bytes: i64,
}

impl Diff {
    /// Compares whatever both sides have.
    pub fn between(before: &Snapshot, after: &Snapshot) -> Self {
        let changes = class_changes(before, after);
        let classes_compared = changes.is_some();
        let (internal, classes): (Vec<_>, Vec<_>) =
            changes.into_iter().flatten().partition(|change| is_internal(&change.name));
        let total = |figure: fn(&ClassChange) -> i64| classes.iter().map(figure).fold(0, i64::saturating_add);
        Self {
            complete: !before.damaged && !after.damaged,
            classes_compared,
            instances: total(|change| change.instances),
            bytes: total(|change| change.bytes),
            classes,
            internal,
            fields: before.fields.as_ref().zip(after.fields.as_ref()).map(|(old, new)| field_changes([old, new])),
        }
    }
}

fn is_filler_array(name: &str) -> bool {
    matches!(name, "[Ljdk.internal.vm.FillerElement;" | "jdk.internal.vm.FillerArray" | "Ljdk.internal.vm.FillerArray;")
}

fn is_internal(name: &str) -> bool {
    name.starts_with(['<', '*']) || is_filler_array(name) || name == "jdk.internal.vm.FillerObject"
}

/// Sums each side's figures by name.
fn pair_up<T, const N: usize>(
    sides: [&[T]; 2],
    row: impl Fn(&T) -> (String, [u64; N]),
) -> HashMap<String, [[u64; N]; 2]> {
    let mut pairs = HashMap::new();
    for (side, rows) in sides.into_iter().enumerate() {
        for (name, figures) in rows.iter().map(&row) {
            let sums = &mut pairs.entry(name).or_insert([[0u64; N]; 2])[side];
            sums.iter_mut().zip(figures).for_each(|(sum, figure)| *sum = sum.saturating_add(figure));
        }
    }
    pairs.retain(|_, [before, after]| before != after);
    pairs
}

fn class_changes(before: &Snapshot, after: &Snapshot) -> Option<Vec<ClassChange>> {
    let filler_is_ints = before.from_dump || after.from_dump;
    let pairs = pair_up([before.classes.as_ref()?, after.classes.as_ref()?], |class| {
        let name = if filler_is_ints && is_filler_array(&class.name) { "[I" } else { &class.name };
        (stable_name(name), [class.instances, class.bytes])
    });
    let is_known = |side: &Snapshot, figures: &[u64; 2]| !side.classes_cut || *figures != [0, 0];
    let mut changes: Vec<_> = pairs
        .into_iter()
        .filter(|(_, [old, new])| is_known(before, old) && is_known(after, new))
        .map(|(name, [old, new])| {
            let each =
                |[instances, bytes]: [u64; 2]| bytes.checked_div(instances).filter(|each| each * instances == bytes);
            let sizes = each(old).zip(each(new)).filter(|_| !name.starts_with('['));
            let bytes_each = sizes.map(|(old, new)| difference(new, old));
            ClassChange { name, instances: difference(new[0], old[0]), bytes: difference(new[1], old[1]), bytes_each }
        })
        .collect();
    changes.sort_by(|a, b| (Reverse(a.bytes.unsigned_abs()), &a.name).cmp(&(Reverse(b.bytes.unsigned_abs()), &b.name)));
    Some(changes)
}

fn field_changes(sides: [&[FieldRow]; 2]) -> Vec<FieldChange> {
    let pairs = pair_up(sides, |field| {
        (stable_name(&field.owner), [field.strings, field.distinct, field.flag_bytes, field.intern_bytes])
    });
    let mut changes: Vec<_> = pairs
        .into_iter()
        .map(|(owner, [old, new])| {
            let [strings, distinct, flag_bytes, intern_bytes] = std::array::from_fn(|i| difference(new[i], old[i]));
            FieldChange { owner, strings, distinct, flag_bytes, intern_bytes }
        })
        .collect();
    let size = |change: &FieldChange| {
        Reverse((
            change.intern_bytes.unsigned_abs().max(change.flag_bytes.unsigned_abs()),
            change.strings.unsigned_abs(),
        ))
    };
    changes.sort_by(|a, b| (size(a), &a.owner).cmp(&(size(b), &b.owner)));
    changes
}
