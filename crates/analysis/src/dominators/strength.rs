//! Tells the references that keep an object alive from those of `java.lang.ref`.

use heapfold_graph::{ClassIndex, Graph, ObjectIndex};
pub use heapfold_model::retained::Reach;

/// Where the instances of a subclass of `Reference` have their referent.
#[derive(Clone, Copy)]
struct Referent {
    position: usize,
    is_soft: bool,
}

/// The strength of every reference in a graph.
pub struct Strengths<'a> {
    graph: &'a Graph,
    referents: Vec<Option<Referent>>,
}

impl<'a> Strengths<'a> {
    /// Finds the subclasses of `Reference`.
    pub fn new(graph: &'a Graph) -> Self {
        let classes = &graph.dump.classes;
        let referent = |class| {
            let position = graph.reference_slots(class).iter().position(|slot| {
                classes.field_name(slot.field) == "referent"
                    && classes[slot.field.class].name == "java.lang.ref.Reference"
            })?;
            let is_soft = classes.lineage(class).any(|class| classes[class].name == "java.lang.ref.SoftReference");
            Some(Referent { position, is_soft })
        };
        Self { graph, referents: classes.iter().map(|(class, _)| referent(class)).collect() }
    }

    /// The position of the referent in a soft, weak, final or phantom reference.
    #[inline(always)]
    pub fn referent_position(&self, class: ClassIndex) -> Option<usize> {
        Some(self.referents[usize::from(class)]?.position)
    }

    /// The same for all but soft references, which a collection spares while there is room.
    #[inline(always)]
    pub fn weak_position(&self, class: ClassIndex) -> Option<usize> {
        self.referents[usize::from(class)].filter(|referent| !referent.is_soft).map(|referent| referent.position)
    }

    /// The references that keep their targets alive, nulls included: those before any weak one, and those after.
    #[inline(always)]
    pub fn holding(&self, object: ObjectIndex) -> impl Iterator<Item = &'a [ObjectIndex]> + use<'a> {
        let references = self.graph.references(object);
        match self.weak_position(self.graph.class_of(object)) {
            Some(weak) => [&references[..weak], &references[weak + 1..]],
            None => [references, &[]],
        }
        .into_iter()
    }
}
