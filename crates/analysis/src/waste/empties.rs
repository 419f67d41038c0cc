//! What goes with an empty collection: its table, views, locks and sentinels, unless something else holds them.
//!
//! Those parts refer to each other and back to the collection, so "has one referrer" does not find them. A part is
//! held from outside if it has more references than the parts account for.

use heapfold_graph::{Class, Form, Graph, ObjectIndex};
use heapfold_layout::BasicType;

use super::collections::Collections;
use super::sharing::Sharing;

/// An empty `ConcurrentHashMap` of JDK 6 has 50 objects. One bit of a word stands for each.
const MAX_PARTS: usize = 128;

/// Whether an empty collection can be made of objects of this class.
pub(super) fn is_part(class: &Class) -> bool {
    match class.form {
        Form::Instance => {
            class.name == "java.lang.Object"
                || ["java.util.", "java.lang.ref.ReferenceQueue"].iter().any(|prefix| class.name.starts_with(prefix))
        }
        form => form == Form::Array(BasicType::Reference),
    }
}

/// One thread's working space.
pub(super) struct Empties<'a> {
    pub graph: &'a Graph,
    pub collections: &'a Collections<'a>,
    pub sharing: &'a Sharing,
    /// [`is_part`] by class.
    pub is_part: &'a [bool],
    /// Each part, with the references to it from the parts.
    pub parts: Vec<(ObjectIndex, u32)>,
}

impl Empties<'_> {
    /// The objects that are freed with an empty collection, itself first. `None` if a view of it is held elsewhere.
    pub fn freed_with(&mut self, collection: ObjectIndex) -> Option<impl Iterator<Item = ObjectIndex>> {
        self.gather(collection)?;
        let is_held =
            |&(part, inner): &(_, u32)| self.sharing.references(part).is_some_and(|all| u32::from(all) != inner);
        let mut pending =
            (1..self.parts.len()).filter(|&at| is_held(&self.parts[at])).fold(0u128, |bits, at| bits | 1 << at);
        let mut kept = 0;
        while let Some(at) = pending.lowest_one() {
            kept |= 1 << at;
            let targets = self.graph.references(self.parts[at as usize].0).iter();
            pending = targets.filter_map(|&target| self.place(target)).fold(pending, |bits, at| bits | 1 << at) & !kept;
        }
        let freed = self.parts.iter().enumerate().filter(move |(at, _)| kept >> at & 1 == 0);
        (kept & 1 == 0).then_some(freed.map(|(_, &(part, _))| part))
    }

    fn gather(&mut self, collection: ObjectIndex) -> Option<()> {
        self.parts.clear();
        self.parts.push((collection, 0));
        let mut done = 0;
        while let Some(&(part, _)) = self.parts.get(done) {
            for &target in self.graph.references(part).iter().filter(|&&target| target != ObjectIndex::NULL) {
                if let Some(at) = self.place(target) {
                    self.parts[at].1 += 1;
                } else if self.may_be_part(target) {
                    // The defaults of a `Properties` are contents too.
                    if self.parts.len() == MAX_PARTS || self.collections.fill(target).is_some_and(|fill| fill.size > 0)
                    {
                        return None;
                    }
                    self.parts.push((target, 1));
                }
            }
            done += 1;
        }
        Some(())
    }

    /// What hundreds share is a constant of the JDK, such as the array of every new `ArrayList`.
    fn may_be_part(&self, object: ObjectIndex) -> bool {
        self.is_part[usize::from(self.graph.class_of(object))] && self.sharing.references(object) != Some(u8::MAX)
    }

    fn place(&self, object: ObjectIndex) -> Option<usize> {
        self.parts.iter().position(|&(part, _)| part == object)
    }
}
