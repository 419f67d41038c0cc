//! What each fix would take from the heap and add to it, in terms that hold in any JVM.

use std::collections::BTreeSet;

use hashbrown::HashMap;
use heapfold_graph::{ClassIndex, Form, Graph, ObjectIndex, Sizes};
use heapfold_layout::BasicType;
use heapfold_model::waste::WasteKind;

use super::edits::Edit;
use crate::owners::Owner;

/// All that an object's size follows from.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Shape {
    Instance(ClassIndex),
    Array(BasicType, u32),
}

impl Shape {
    #[inline]
    pub fn of(graph: &Graph, object: ObjectIndex) -> Self {
        let class = graph.class_of(object);
        match graph.class(class).form {
            Form::Array(ty @ BasicType::Reference) => Self::Array(ty, graph.references(object).len() as u32),
            Form::Array(ty) => Self::Array(ty, graph.primitive_length(object)),
            Form::Instance | Form::Mirror => Self::Instance(class),
        }
    }

    pub fn bytes(self, sizes: &Sizes) -> u64 {
        match self {
            Self::Instance(class) => sizes.instance_bytes(class),
            Self::Array(element, length) => sizes.jvm.array_bytes(element, length),
        }
    }
}

/// The waste of one kind under one owner.
#[derive(Default)]
pub(super) struct Entry {
    pub objects: i64,
    /// How many objects of each shape the fix frees, less those that it makes.
    freed: HashMap<Shape, i64>,
    pub edits: Vec<Edit>,
    /// The other owners that the fix involves.
    pub others: BTreeSet<Owner>,
    /// The fix in words, if there is more to say than its kind's usual ones.
    pub fix: Option<String>,
    pub needs_redesign: bool,
}

impl Entry {
    /// Counts a wasteful object that the fix frees.
    #[inline]
    pub fn waste(&mut self, shape: Shape) -> &mut Self {
        self.objects += 1;
        self.free(shape)
    }

    #[inline]
    pub fn free(&mut self, shape: Shape) -> &mut Self {
        *self.freed.entry(shape).or_default() += 1;
        self
    }

    #[inline]
    pub fn make(&mut self, shape: Shape) -> &mut Self {
        *self.freed.entry(shape).or_default() -= 1;
        self
    }

    /// What the objects save, without the edits.
    pub fn bytes(&self, sizes: &Sizes) -> i64 {
        self.freed.iter().map(|(shape, count)| count * shape.bytes(sizes).cast_signed()).sum()
    }

    pub fn merge(&mut self, other: Self) {
        self.objects += other.objects;
        other.freed.into_iter().for_each(|(shape, count)| *self.freed.entry(shape).or_default() += count);
        self.edits.extend(other.edits);
        self.others.extend(other.others);
        self.fix = self.fix.take().max(other.fix);
        self.needs_redesign |= other.needs_redesign;
    }
}

/// The entries of one thread, or of all.
#[derive(Default)]
pub(super) struct Ledger(HashMap<(WasteKind, Owner), Entry>);

impl Ledger {
    /// The entry of an owner's place, with any `other` owner noted in it.
    #[inline]
    pub fn entry(&mut self, kind: WasteKind, owner: Owner, other: Option<Owner>) -> &mut Entry {
        let entry = self.0.entry((kind, owner.place())).or_default();
        entry.others.extend(other);
        entry
    }

    /// Keeps the entries of a kind that `keep` accepts, and may change.
    pub fn retain(&mut self, kind: WasteKind, mut keep: impl FnMut(Owner, &mut Entry) -> bool) {
        self.0.retain(|&(its_kind, owner), entry| its_kind != kind || keep(owner, entry));
    }

    pub fn merge(mut self, other: Self) -> Self {
        other.0.into_iter().for_each(|(key, entry)| self.0.entry(key).or_default().merge(entry));
        self
    }

    pub fn into_entries(self) -> impl Iterator<Item = (WasteKind, Owner, Entry)> {
        self.0.into_iter().map(|((kind, owner), entry)| (kind, owner, entry))
    }
}
