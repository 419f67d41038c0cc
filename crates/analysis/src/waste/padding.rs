//! Classes that lie just past an alignment step, and the field that would bring each under it.
//!
//! An edit counts if it frees more bytes than the field gives up: the difference is padding. Layout says which
//! edits those are, and the values in the dump say which of them the program could most easily make.

use std::cmp::Reverse;

use hashbrown::HashSet;
use heapfold_graph::{ClassIndex, FieldId, Graph};
use heapfold_layout::BasicType::{self, Byte, Double, Float, Int, Long, Short};
use rayon::prelude::*;

use super::Trust;
use super::edits::{Edit, Families, Repacker};
use super::ledger::Entry;
use super::values::Values;
use crate::LiveHeap;

/// Fewer instances save too little, and say too little of a field's range.
const MIN_INSTANCES: u64 = 100;

/// An edit that would do for any field of one type in one class.
struct Candidate {
    class: ClassIndex,
    from: BasicType,
    to: Option<BasicType>,
    saved_bytes: i64,
    /// The classes that it makes smaller, with their instances.
    shrunk: Vec<(ClassIndex, u64)>,
}

/// How easily a field is edited, best first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Ease {
    NeverSet,
    Fits,
    /// A flag or a small number, which another field has spare bits for as a rule.
    Small,
    InUse,
}

pub(super) struct Padding<'a> {
    graph: &'a Graph,
    families: &'a Families,
    trust: Trust,
    candidates: Vec<Candidate>,
}

impl<'a> Padding<'a> {
    pub fn candidates(heap: &'a LiveHeap, families: &'a Families, trust: Trust) -> Self {
        let (graph, repacker) = (&heap.graph, Repacker::new(&heap.graph, heap.graph.sizes.jvm));
        let is_common = |family: &[_]| graph.dump.inference.is_exact && instances(family) >= MIN_INSTANCES;
        let common: Vec<_> = families.iter().filter(|(_, family)| is_common(family)).collect();
        let candidates = common.par_iter().flat_map_iter(|&(class, family)| {
            let mut fields: Vec<_> = editable_fields(graph, class).collect();
            fields.sort_by_key(|&(_, ty)| ty);
            fields.dedup_by_key(|&mut (_, ty)| ty);
            let edits = fields.into_iter().flat_map(|(field, from)| {
                narrower(from).iter().copied().map(Some).chain([None]).map(move |to| (field, from, to))
            });
            let repacker = &repacker;
            edits.filter_map(move |(field, from, to)| {
                let (mut saved_bytes, mut shrunk) = (0, Vec::new());
                for &(member, live) in family {
                    let after = repacker.instance_bytes(member, |it, old| if it == field { to } else { Some(old) });
                    let saved = repacker.instance_bytes(member, |_, old| Some(old)) - after;
                    saved_bytes += saved * live.cast_signed();
                    shrunk.extend((saved > 0).then_some((member, live)));
                }
                let width = |ty| i64::from(graph.sizes.jvm.width(ty));
                let given_up = (width(from) - to.map_or(0, width)) * instances(&shrunk).cast_signed();
                let counts = instances(&shrunk) >= MIN_INSTANCES && saved_bytes > given_up;
                counts.then_some(Candidate { class, from, to, saved_bytes, shrunk })
            })
        });
        Self { graph, families, trust, candidates: candidates.collect() }
    }

    /// The fields whose values decide the choice.
    pub fn fields(&self) -> HashSet<FieldId> {
        self.candidates.iter().flat_map(|candidate| self.fields_of(candidate)).collect()
    }

    fn fields_of(&self, candidate: &Candidate) -> impl Iterator<Item = FieldId> {
        editable_fields(self.graph, candidate.class).filter(|&(_, ty)| ty == candidate.from).map(|(field, _)| field)
    }

    /// The easiest edits, each with its field's name. No class is made smaller by two, and no `taken` field is edited.
    pub fn choose(&self, values: &Values, taken: &[FieldId]) -> Vec<(String, Entry)> {
        let (classes, jvm) = (&self.graph.dump.classes, self.graph.sizes.jvm);
        let mut offers = Vec::new();
        for candidate @ &Candidate { from, to, saved_bytes, .. } in &self.candidates {
            for field in self.fields_of(candidate).filter(|field| !taken.contains(field)) {
                let bits = if self.trust.contents { values.bits_used(field) } else { u64::BITS };
                let ease = match to {
                    Some(to) if bits <= 8 * jvm.width(to) => Ease::Fits,
                    Some(_) => continue,
                    None if bits == 0 => Ease::NeverSet,
                    None if jvm.width(from) < 4 => Ease::Small,
                    None => Ease::InUse,
                };
                let given_up = jvm.width(from) - to.map_or(0, |to| jvm.width(to));
                // The name settles a tie, since releases list fields in different orders.
                offers.push(((ease, Reverse(saved_bytes), given_up, classes.field_name(field), field), candidate));
            }
        }
        offers.sort_unstable_by_key(|&(rank, _)| rank);

        let (mut shrunk, mut chosen) = (HashSet::new(), Vec::new());
        for ((ease, .., field), candidate) in offers {
            let is_taken = candidate.shrunk.iter().any(|(class, _)| shrunk.contains(class))
                || chosen
                    .iter()
                    .any(|(_, entry): &(_, Entry)| entry.edits.iter().any(|edit: &Edit| edit.field == field));
            if !is_taken {
                shrunk.extend(candidate.shrunk.iter().map(|&(class, _)| class));
                let mut entry = Entry::default();
                entry.objects = instances(&candidate.shrunk).cast_signed();
                entry.edits.extend(self.families.edit(field, candidate.to));
                (entry.fix, entry.needs_redesign) = (Some(words(ease, candidate)), ease == Ease::InUse);
                chosen.push((classes.full_field_name(field), entry));
            }
        }
        chosen
    }
}

fn instances(family: &[(ClassIndex, u64)]) -> u64 {
    family.iter().map(|&(_, live)| live).sum()
}

/// A class's own fields, without those that a compiler makes, such as `this$0`.
fn editable_fields(graph: &Graph, class: ClassIndex) -> impl Iterator<Item = (FieldId, BasicType)> {
    let written = (0..).zip(&graph.class(class).fields).filter(|(_, (name, _))| !name.contains('$'));
    written.map(move |(index, &(_, ty))| (FieldId { class, index }, ty))
}

fn narrower(ty: BasicType) -> &'static [BasicType] {
    match ty {
        Long => &[Int, Short, Byte],
        Int => &[Short, Byte],
        Short => &[Byte],
        Double => &[Float],
        _ => &[],
    }
}

fn words(ease: Ease, Candidate { from, to, .. }: &Candidate) -> String {
    match (ease, to) {
        (_, Some(to)) => format!("narrow {} to {}: every value fits", from.name(), to.name()),
        (Ease::NeverSet, _) => "drop the field: no instance sets it".to_owned(),
        (Ease::Small, _) => format!("drop this {}, or pack it into another field", from.name()),
        _ => "drop this field, or another as wide".to_owned(),
    }
}
