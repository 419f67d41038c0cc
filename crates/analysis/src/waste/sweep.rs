//! Meets every collection, box and array with its owner, and judges it once.
//!
//! Most have one referrer, and are judged where the first sweep meets them. The shared ones wait for a second,
//! and so do empty collections, whose parts may be shared.

use hashbrown::HashMap;
use heapfold_graph::parallel::Bits;
use heapfold_graph::{Form, Graph, ObjectIndex, Strings};
use heapfold_layout::BasicType;
use heapfold_model::waste::WasteKind::{BoxedNumber, EmptyCollection, SparseCollection, ZeroArray};
use rayon::prelude::*;

use super::boxes::{self, BoxTypes};
use super::collections::{Collections, Fill};
use super::copies::{Copies, Hashed};
use super::edits::Families;
use super::empties::{self, Empties};
use super::ledger::{Ledger, Shape};
use super::sharing::{Sharing, Standing};
use super::substrings::{self, Substring};
use super::{Trust, is_jvms};
use crate::LiveHeap;
use crate::duplicates::Duplicates;
use crate::owners::{Origin, Owner, Owners};

/// What a class's objects are to the sweep.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Sort {
    Other,
    /// A String, where those can cover a part of their array.
    Substring,
    /// What can be a part of an empty collection, and is no waste by itself.
    Part,
    Box(BasicType),
    Collection,
    Primitives,
    References,
}

/// What the threads share.
struct Sweep<'a> {
    heap: &'a LiveHeap,
    graph: &'a Graph,
    strings: &'a Strings<'a>,
    owners: &'a Owners<'a>,
    collections: &'a Collections<'a>,
    trust: Trust,
    sorts: Vec<Sort>,
    is_part: Vec<bool>,
    sharing: Sharing,
    copies: Copies<'a>,
    /// The empty collections that were met, and the arrays of the sparse ones, which two wrappers can lead to.
    empty: Bits,
    trimmed: Bits,
}

/// What one thread gathers.
#[derive(Default)]
struct Gathered {
    ledger: Ledger,
    box_types: BoxTypes,
    standings: HashMap<Owner, Standing>,
    object_arrays: Vec<Hashed>,
    substrings: Vec<Substring>,
}

/// Everything but padding.
pub(super) fn sweep(
    duplicates: &Duplicates,
    owners: &Owners,
    collections: &Collections,
    families: &Families,
    trust: Trust,
) -> Ledger {
    let sweep = Sweep::new(duplicates, owners, collections, trust);
    let mut gathered = sweep.references();
    sweep.pin_string_arrays();
    sweep.pin_boxes(&gathered.box_types);
    let late = sweep.graph.sweep_with(Gathered::default, |gathered, rows| {
        for object in sweep.heap.liveness.among(rows, |word| sweep.heap.liveness.shared_word(word)) {
            if let Some((owner, other)) = sweep.sharing.owners(object) {
                sweep.judge(gathered, object, owner, other);
            }
        }
    });
    gathered = late.into_iter().fold(gathered, Gathered::merge);

    let Gathered { mut ledger, box_types, object_arrays, substrings, .. } = gathered;
    box_types.settle(&mut ledger, owners, families);
    let substrings = substrings::settle(sweep.graph, sweep.strings, &sweep.sharing, substrings);
    [sweep.empties(), sweep.copies.settle(object_arrays), substrings].into_iter().fold(ledger, Ledger::merge)
}

impl<'a> Sweep<'a> {
    fn new(duplicates: &'a Duplicates, owners: &'a Owners, collections: &'a Collections, trust: Trust) -> Self {
        let (heap, graph, strings) = (duplicates.heap, &duplicates.heap.graph, &duplicates.strings);
        let is_part: Vec<_> = graph.dump.classes.iter().map(|(_, class)| empties::is_part(class)).collect();
        let sort = |(index, class): (_, &heapfold_graph::Class)| match class.form {
            Form::Array(BasicType::Reference) => Sort::References,
            Form::Array(_) => Sort::Primitives,
            _ if collections.is_collection(index) => Sort::Collection,
            _ if let Some(ty) = boxes::boxed_type(&class.name) => Sort::Box(ty),
            _ if is_part[usize::from(index)] => Sort::Part,
            _ if Some(index) == strings.class() && graph.sizes.jvm.substrings_share_arrays() => Sort::Substring,
            _ => Sort::Other,
        };
        let sorts: Vec<_> = graph.dump.classes.iter().map(sort).collect();
        let sharing = Sharing::new(heap, |class| !matches!(sorts[usize::from(class)], Sort::Other | Sort::Substring));
        let (copies, [empty, trimmed]) = (Copies::new(graph), [graph.rows(); 2].map(Bits::new));
        Self { heap, graph, strings, owners, collections, trust, sorts, is_part, sharing, copies, empty, trimmed }
    }

    #[inline(always)]
    fn sort(&self, object: ObjectIndex) -> Sort {
        self.sorts[usize::from(self.graph.class_of(object))]
    }

    #[inline(always)]
    fn boxed_type(&self, object: ObjectIndex) -> Option<BasicType> {
        if let Sort::Box(ty) = self.sort(object) { Some(ty) } else { None }
    }

    fn references(&self) -> Gathered {
        let holders = self.strings.other_holder_bits();
        let threads = self.graph.sweep_with(Gathered::default, |gathered, rows| {
            for holder in self.heap.liveness.among(rows, |word| holders[word]) {
                let mut boxes = None;
                self.owners.for_each_held(holder, |target, owner| {
                    let ty = self.boxed_type(target);
                    gathered.box_types.note(owner, ty);
                    if self.sort(target) != Sort::Other {
                        boxes = ty.map(|ty| (owner, ty)).or(boxes);
                        self.meet(gathered, Some(holder), target, owner.place());
                    }
                });
                if let Some((owner, ty)) = boxes.filter(|_| self.sort(holder) == Sort::References) {
                    self.widen(&mut gathered.ledger, holder, owner, ty);
                }
            }
        });
        let mut gathered = threads.into_iter().fold(Gathered::default(), Gathered::merge);
        self.owners.roots().for_each(|(root, owner)| self.meet(&mut gathered, None, root, owner.place()));
        gathered
    }

    /// One reference, from an object or else from a root.
    #[inline]
    fn meet(&self, gathered: &mut Gathered, holder: Option<ObjectIndex>, target: ObjectIndex, owner: Owner) {
        let (sort, rank) = (self.sort(target), self.sharing.rank(target));
        if let (Some(rank), Some(_)) = (rank, holder) {
            self.sharing.refer(rank);
        }
        let is_inside = || holder.is_some_and(|holder| self.owners.is_inside(holder, target));
        match (sort, rank) {
            (Sort::Other | Sort::Part, _) => {}
            (Sort::Collection | Sort::References, _) if is_inside() => {}
            (_, None) => self.judge(gathered, target, owner, None),
            (_, Some(rank)) => {
                let standing = *gathered.standings.entry(owner).or_insert_with(|| self.standing(owner));
                self.sharing.hold(rank, owner, standing);
            }
        }
    }

    fn standing(&self, owner: Owner) -> Standing {
        match self.owners.origin(owner) {
            _ if is_jvms(self.graph, self.owners, owner) => Standing::Jvm,
            Origin::Static(..) if owner.is_direct() => Standing::Static,
            Origin::Root(_) if owner.is_direct() => Standing::Local,
            _ => Standing::Field,
        }
    }

    fn judge(&self, gathered: &mut Gathered, object: ObjectIndex, owner: Owner, other: Option<Owner>) {
        let (graph, ledger) = (self.graph, &mut gathered.ledger);
        match self.sort(object) {
            Sort::Box(_) => _ = ledger.entry(BoxedNumber, owner, other).waste(Shape::Instance(graph.class_of(object))),
            Sort::Primitives if self.trust.contents && graph.is_blank(object) => {
                ledger.entry(ZeroArray, owner, other).waste(Shape::of(graph, object));
            }
            Sort::Primitives if self.trust.contents => self.copies.primitive(object, owner, other, ledger),
            Sort::References if self.trust.nulls => {
                let elements = graph.references(object);
                match elements.iter().find(|&&element| element != ObjectIndex::NULL) {
                    None if !elements.is_empty() => {
                        _ = ledger.entry(ZeroArray, owner, other).waste(Shape::of(graph, object))
                    }
                    // An array of boxes is replaced with them, and one with an element of its own has no equal.
                    Some(&first) if self.boxed_type(first).is_some() || !self.heap.liveness.is_shared(first) => {}
                    _ => gathered.object_arrays.push(self.copies.hash(object, owner)),
                }
            }
            Sort::Collection => match self.collections.fill(object) {
                // A program's subclass is more than its elements, so only its array can shrink.
                Some(Fill { size: 0, .. }) if self.is_part[usize::from(graph.class_of(object))] => {
                    _ = self.empty.insert(object)
                }
                Some(Fill { sparse: Some((array, needed)), .. }) => self.trim(ledger, array, needed),
                _ => {}
            },
            Sort::Substring => {
                let array = self.strings.array(object);
                if self.heap.liveness.is_shared(array) || self.strings.unused_characters(object, array) > 0 {
                    gathered.substrings.push(Substring { array, string: object, owner });
                }
            }
            _ => {}
        }
    }

    fn trim(&self, ledger: &mut Ledger, array: ObjectIndex, needed: u32) {
        let (now, then) = (Shape::of(self.graph, array), Shape::Array(BasicType::Reference, needed));
        if then.bytes(&self.graph.sizes) < now.bytes(&self.graph.sizes)
            && !self.heap.liveness.is_shared(array)
            && let Some(owner) = self.owners.owner_of_container(array)
            && self.trimmed.insert(array)
        {
            ledger.entry(SparseCollection, owner, None).waste(now).make(then);
        }
    }

    /// Charges an owner with the primitive array that replaces an array of its boxes. Spare room is not the boxes' waste.
    fn widen(&self, ledger: &mut Ledger, array: ObjectIndex, owner: Owner, ty: BasicType) {
        let (mut length, mut owners) = (0, [owner; 2]);
        self.owners.for_each_held(array, |element, its_owner| {
            owners[usize::from(its_owner != owner)] = its_owner;
            length += u32::from(its_owner == owner && self.boxed_type(element).is_some());
        });
        if boxes::is_typed(self.graph, self.graph.class_of(array)) {
            length = self.graph.references(array).len() as u32;
        }
        // Keys and values that share an array need two after the fix, as other maps' nodes need none.
        if owners[1] == owner {
            ledger
                .entry(BoxedNumber, owner, None)
                .free(Shape::Array(BasicType::Reference, length))
                .make(Shape::Array(ty, length));
        }
    }

    /// An array that a String uses is that String's, whatever else holds it.
    fn pin_string_arrays(&self) {
        let strings = self.strings.bits();
        self.graph.sweep().for_each(|rows| {
            let arrays =
                self.heap.liveness.among(rows, |word| strings[word]).flat_map(|string| self.graph.references(string));
            arrays.filter_map(|&array| self.sharing.rank(array)).for_each(|rank| self.sharing.pin(rank));
        });
    }

    /// A box stays if any of its owners cannot hold a primitive. Few heaps have a box with two owners to sweep for.
    fn pin_boxes(&self, types: &BoxTypes) {
        let (graph, liveness) = (self.graph, &self.heap.liveness);
        let has_two_owners =
            |object| self.boxed_type(object).is_some() && matches!(self.sharing.owners(object), Some((_, Some(_))));
        if !graph.sweep().any(|rows| liveness.among(rows, |word| liveness.shared_word(word)).any(has_two_owners)) {
            return;
        }
        let holders = self.strings.other_holder_bits();
        graph.sweep().flat_map_iter(|rows| liveness.among(rows, |word| holders[word])).for_each(|holder| {
            self.owners.for_each_held(holder, |target, owner| {
                if self.boxed_type(target).is_some()
                    && let Some(rank) = self.sharing.rank(target)
                    && types.primitive(owner).is_none()
                {
                    self.sharing.pin(rank);
                }
            });
        });
    }

    fn empties(&self) -> Ledger {
        let Self { graph, collections, sharing, is_part, .. } = self;
        let new = || (Ledger::default(), Empties { graph, collections, sharing, is_part, parts: Vec::new() });
        let threads = graph.sweep_with(new, |(ledger, empties), rows| {
            for collection in self.heap.liveness.among(rows, |word| self.empty.word(word)) {
                let owners =
                    sharing.owners(collection).or_else(|| Some((self.owners.owner_of_container(collection)?, None)));
                if let (Some((owner, other)), Some(freed)) = (owners, empties.freed_with(collection)) {
                    let entry = ledger.entry(EmptyCollection, owner, other);
                    entry.objects += 1;
                    freed.for_each(|part| _ = entry.free(Shape::of(graph, part)));
                }
            }
        });
        threads.into_iter().map(|(ledger, _)| ledger).fold(Ledger::default(), Ledger::merge)
    }
}

impl Gathered {
    fn merge(mut self, other: Self) -> Self {
        self.object_arrays.extend(other.object_arrays);
        self.substrings.extend(other.substrings);
        Self { ledger: self.ledger.merge(other.ledger), box_types: self.box_types.merge(other.box_types), ..self }
    }
}
