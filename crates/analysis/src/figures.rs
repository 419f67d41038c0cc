//! The figures that a budget can limit.

use heapfold_graph::{Dump, Runtime};
use heapfold_layout::BasicType;
use heapfold_model::check::{Figures, Measure};
use heapfold_model::dump::DumpInfo;

use crate::duplicates::{Duplicates, WIPED};
use crate::histogram::histogram;

/// A dump's figures.
pub struct Measured {
    /// The dump.
    pub dump: DumpInfo,
    /// The figures. A class that is loaded but has no objects has zeros.
    pub figures: Figures,
    /// Why there are no figures of duplicates, though they were looked for.
    pub withheld: Option<&'static str>,
    /// The owners that were asked about, and that are fields which hold no Strings at all. They have zeros.
    pub idle_owners: Vec<String>,
}

impl Measured {
    /// The figures of the heap and of its classes.
    pub fn classes(dump: &Dump) -> Self {
        let (histogram, mut figures) = (histogram(dump), Figures::default());
        for (_, class) in dump.classes.iter().skip(1) {
            figures.set(Measure::ClassInstances.of(&class.name), 0);
            figures.set(Measure::ClassBytes.of(&class.name), 0);
        }
        figures.set_classes(&histogram.classes);
        figures.set(Measure::HeapBytes.of_heap(), histogram.dump.heap_bytes);
        Self { dump: histogram.dump, figures, withheld: None, idle_owners: Vec::new() }
    }

    /// Those and the figures of the duplicates. Of the owners without Strings, only the `wanted` ones are listed.
    pub fn all<'a>(duplicates: &Duplicates, wanted: impl Iterator<Item = &'a str>) -> Self {
        let dump = &duplicates.heap.graph.dump;
        let mut measured = Self { dump: duplicates.heap.info(), ..Self::classes(dump) };
        measured.withheld = match dump.inference.runtime {
            Runtime::Hotspot => duplicates.is_wiped.then_some(WIPED),
            _ => Some("the dump is not from a HotSpot JVM, so the flag would free nothing"),
        };
        if measured.withheld.is_some() {
            return measured;
        }
        let fields = duplicates.fields();
        measured.figures.set(Measure::DuplicateBytes.of_heap(), duplicates.totals().flag_bytes);
        measured.figures.set_fields(&fields);
        // Where the field holds Strings by another path, as `tags[]` for `tags`, the wanted owner is a slip.
        let holds_strings = |field| fields.iter().any(|row| field_of(&row.owner) == field);
        for owner in wanted.filter(|owner| !holds_strings(field_of(owner)) && declares(dump, field_of(owner))) {
            measured.figures.set(Measure::FieldDuplicateBytes.of(owner), 0);
            measured.idle_owners.push(owner.to_owned());
        }
        measured
    }
}

/// An owner without its steps through containers.
fn field_of(mut owner: &str) -> &str {
    while let Some(shorter) = ["[]", "{key}", "{value}"].iter().find_map(|step| owner.strip_suffix(step)) {
        owner = shorter;
    }
    owner
}

/// Whether a loaded class declares the reference field `pkg.Class.field`.
fn declares(dump: &Dump, field: &str) -> bool {
    let Some((name, field)) = field.rsplit_once('.') else { return false };
    dump.classes.iter().filter(|(_, class)| class.name == name).any(|(_, class)| {
        class.fields.iter().any(|(name, ty)| name == field && *ty == BasicType::Reference)
            || class.mirror_references().any(|(name, _)| name == field)
    })
}
