//! Lays classes out again with a field dropped or of another type.

use hashbrown::HashMap;
use heapfold_graph::{ClassIndex, FieldId, Form, Graph};
use heapfold_layout::{BasicType, Field, Jvm, Packing};

use crate::LiveHeap;

/// A deeper hierarchy is no program's, and would make the work quadratic.
const MAX_DEPTH: usize = 64;

/// A change to one field.
#[derive(Clone)]
pub(super) struct Edit {
    pub field: FieldId,
    /// Its new type, or `None` to drop it.
    pub ty: Option<BasicType>,
    /// The classes that have the field, with their live instances.
    pub family: Vec<(ClassIndex, u64)>,
}

/// Each class of the program with its subclasses, as far as they have live instances.
pub(super) struct Families(HashMap<ClassIndex, Vec<(ClassIndex, u64)>>);

impl Families {
    pub fn of(heap: &LiveHeap) -> Self {
        let classes = &heap.graph.dump.classes;
        let mut families = HashMap::<_, Vec<_>>::new();
        for ((class, _), live) in classes.iter().zip(live_instances(heap)) {
            if live > 0 && classes[class].form == Form::Instance && classes.lineage(class).nth(MAX_DEPTH).is_none() {
                let editable = classes.lineage(class).filter(|&ancestor| super::is_programs(&classes[ancestor]));
                editable.for_each(|ancestor| families.entry(ancestor).or_default().push((class, live)));
            }
        }
        Self(families)
    }

    pub fn iter(&self) -> impl Iterator<Item = (ClassIndex, &[(ClassIndex, u64)])> {
        self.0.iter().map(|(&class, family)| (class, &family[..]))
    }

    /// `None` if the field is not the program's.
    pub fn edit(&self, field: FieldId, ty: Option<BasicType>) -> Option<Edit> {
        Some(Edit { field, ty, family: self.0.get(&field.class)?.clone() })
    }
}

fn live_instances(LiveHeap { graph, liveness }: &LiveHeap) -> Vec<u64> {
    let mut live: Vec<_> = graph.dump.classes.iter().map(|(class, _)| graph.dump.instances(class)).collect();
    if liveness.counts_all.is_none() {
        let counts = graph.sweep_with(
            || vec![0; live.len()],
            |counts, rows| {
                liveness.among(rows, |_| u64::MAX).for_each(|object| counts[usize::from(graph.class_of(object))] += 1)
            },
        );
        live.iter_mut().enumerate().for_each(|(class, live)| *live = counts.iter().map(|counts| counts[class]).sum());
    }
    live
}

/// Sizes instances in one JVM, before and after edits.
pub(super) struct Repacker<'a> {
    graph: &'a Graph,
    jvm: Jvm,
    backwards: bool,
}

impl<'a> Repacker<'a> {
    pub fn new(graph: &'a Graph, jvm: Jvm) -> Self {
        Self { graph, jvm, backwards: graph.dump.classes.lists_fields_backwards() }
    }

    /// The size of an instance, where `ty` gives each field's type from its present one.
    pub fn instance_bytes(&self, class: ClassIndex, ty: impl Fn(FieldId, BasicType) -> Option<BasicType>) -> i64 {
        let classes = &self.graph.dump.classes;
        let extend = |packing: Packing, &class: &ClassIndex| {
            let field = |(index, (name, old)): (u32, &'a (String, _))| {
                Some(Field::new(name, ty(FieldId { class, index }, *old)?))
            };
            let mut fields: Vec<_> = (0..).zip(&classes[class].fields).filter_map(field).collect();
            if self.backwards {
                fields.reverse();
            }
            packing.extend(&classes[class].name, &fields).packing
        };
        let lineage: Vec<_> = classes.lineage(class).collect();
        lineage.iter().rev().fold(Packing::object(self.jvm), extend).instance_bytes().cast_signed()
    }
}

/// What some edits to different fields save together. Negative if instances grow.
pub(super) fn saved_bytes(graph: &Graph, jvm: Jvm, edits: &[Edit]) -> i64 {
    if edits.is_empty() {
        return 0;
    }
    let repacker = Repacker::new(graph, jvm);
    let types: HashMap<_, _> = edits.iter().map(|edit| (edit.field, edit.ty)).collect();
    let classes: HashMap<_, _> = edits.iter().flat_map(|edit| edit.family.iter().copied()).collect();
    let saved = |(class, live): (ClassIndex, u64)| {
        let after = repacker.instance_bytes(class, |field, old| types.get(&field).copied().unwrap_or(Some(old)));
        (repacker.instance_bytes(class, |_, old| Some(old)) - after) * live.cast_signed()
    };
    classes.into_iter().map(saved).sum()
}
