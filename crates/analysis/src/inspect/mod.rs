//! One object, field or class close up: its values, its three sizes, and what keeps it alive.
//!
//! The graph says which objects are to be shown, and `items` then reads just those from the file.

mod items;
mod path;
mod steps;

use std::cmp::Reverse;

use heapfold_graph::parallel::{Bits, traverse};
use heapfold_graph::{ClassIndex, Error, Form, Graph, ObjectIndex, StaticField, Tally};
use heapfold_layout::BasicType;
use heapfold_model::inspect::{Entry, Inspection, Member};
use rayon::prelude::*;

use self::items::{Held, Items};
use crate::LiveHeap;
use crate::dominators::{Dominators, tally};
use crate::owners::Owners;
use crate::retained::{Retention, keep_least};
use crate::subject::Subject;

/// How much `heapfold inspect` shows.
#[derive(Clone, Copy)]
pub struct Limits {
    /// The entries of a collection, and the objects of a class or field.
    pub rows: usize,
    /// The characters of a text other than the inspected String's own.
    pub characters: usize,
}

/// The findings of `heapfold inspect`. Without a `retention` they have no retained sizes and no path.
pub fn inspect(
    heap: &LiveHeap,
    owners: &Owners,
    retention: Option<&Retention>,
    subject: &Subject,
    limits: Limits,
) -> Result<Inspection, Error> {
    let (graph, dominators) = (&heap.graph, retention.map(|retention| &retention.dominators));
    let live: Vec<_> = subject.objects.par_iter().copied().filter(|&object| heap.liveness.is_live(object)).collect();
    let (deep, retained) =
        (deep(graph, &subject.objects), dominators.map(|dominators| dominators.retained_together(&live)));
    let mut largest = largest(dominators, &subject.objects, limits.rows.max(1));
    let object = largest.first().copied();
    largest.truncate(if subject.objects.len() > 1 { limits.rows } else { 0 });

    let items = Items::new(heap, dominators, limits.characters)?;
    let statics =
        statics(graph, subject).into_iter().map(|field| (field.name.as_str(), Held::of(graph, field.ty, field.bits)));
    let fields = object.map(|object| items.fields(object)).transpose()?.unwrap_or_default();
    let (entry_count, entries) =
        object.map(|object| entries(&items, owners, object, limits.rows)).transpose()?.flatten().unzip();
    let (statics, entries): (Vec<_>, Vec<_>) = (statics.collect(), entries.unwrap_or_default());

    let members = statics.iter().chain(&fields).map(|&(_, held)| held);
    let listed = entries.iter().flat_map(|&(key, value)| key.into_iter().chain([value]));
    let shown =
        items.read(members.chain(listed).chain(largest.iter().copied().chain(object).map(Held::Object)), object)?;
    let members = |members: Vec<(&str, Held)>| {
        members.into_iter().map(|(name, held)| Member { name: name.to_owned(), item: shown.item(held) }).collect()
    };
    let (path, reach) =
        object.zip(dominators).map(|(object, dominators)| path::shortest(heap, dominators, object)).unzip();
    Ok(Inspection {
        dump: heap.info(),
        target: subject.name.clone(),
        objects: subject.objects.len() as u64,
        shallow_bytes: subject.objects.par_iter().map(|&object| graph.bytes(object)).sum(),
        deep_bytes: deep.bytes,
        deep_objects: deep.objects,
        retained_bytes: retained.map(|retained| retained.bytes),
        retained_objects: retained.map(|retained| retained.objects),
        statics: members(statics),
        largest: largest.iter().map(|&object| shown.item(Held::Object(object))).collect(),
        object: object.map(|object| shown.item(Held::Object(object))),
        fields: members(fields),
        entry_count,
        entries: entries
            .iter()
            .map(|&(key, value)| Entry { key: key.map(|key| shown.item(key)), item: shown.item(value) })
            .collect(),
        path: steps::describe(&items, &path.unwrap_or_default())?,
        reach,
    })
}

/// All that some objects reach, themselves included, without entering a class or a class loader.
fn deep(graph: &Graph, objects: &[ObjectIndex]) -> Tally {
    let mut is_barred = Vec::new();
    for (_, class) in graph.dump.classes.iter() {
        let inherits = class.superclass.is_some_and(|superclass| is_barred[usize::from(superclass)]);
        is_barred.push(inherits || ["null", "java.lang.Class", "java.lang.ClassLoader"].contains(&&*class.name));
    }
    let reached = Bits::new(graph.rows());
    objects.par_iter().for_each(|&object| _ = reached.insert(object));
    traverse(objects.to_vec(), |object, stack| {
        let is_new = |&target: &ObjectIndex| !is_barred[usize::from(graph.class_of(target))] && reached.insert(target);
        stack.extend(graph.references(object).iter().copied().filter(is_new));
    });
    tally(graph, &reached)
}

/// The objects that retain most, largest first.
fn largest(dominators: Option<&Dominators>, objects: &[ObjectIndex], rows: usize) -> Vec<ObjectIndex> {
    let ranked =
        |&object: &ObjectIndex| (Reverse(dominators.map_or(0, |dominators| dominators.retained(object).bytes)), object);
    let pieces =
        objects.par_chunks(1 << 16).flat_map_iter(|piece| keep_least(piece.iter().map(ranked).collect(), rows));
    keep_least(pieces.collect(), rows).into_iter().map(|(_, object)| object).collect()
}

/// The statics that the subject names, or those of its classes, or of the class that it is the mirror of.
fn statics<'a>(graph: &'a Graph, subject: &Subject<'a>) -> Vec<&'a StaticField> {
    let mirrored =
        subject.objects.first().filter(|_| subject.objects.len() == 1).and_then(|&only| graph.mirrored_class(only));
    let of_classes =
        subject.classes.iter().copied().chain(mirrored).flat_map(|class: ClassIndex| &graph.class(class).statics);
    subject.statics.iter().copied().chain(of_classes.filter(|field| !field.is_pseudo())).collect()
}

/// A key, if it has one, and a value.
type Listed = (Option<Held>, Held);

/// The number of an array's or a collection's entries, and the first `rows`. `None` for any other object.
fn entries(
    items: &Items,
    owners: &Owners,
    object: ObjectIndex,
    rows: usize,
) -> Result<Option<(u64, Vec<Listed>)>, Error> {
    let (graph, class) = (items.graph, items.graph.class_of(object));
    Ok(match graph.class(class).form {
        Form::Array(BasicType::Reference) => {
            let elements = graph.references(object);
            Some((
                elements.len() as u64,
                elements.iter().take(rows).map(|&element| (None, Held::Object(element))).collect(),
            ))
        }
        Form::Array(ty) => {
            let elements = items.elements(object, ty, rows)?.into_iter().map(|bits| (None, Held::Primitive(ty, bits)));
            Some((graph.primitive_length(object).into(), elements.collect()))
        }
        _ if owners.is_collection(class) => {
            let (mut count, mut first) = (0, Vec::new());
            owners.for_each_entry(object, |entry| {
                count += 1;
                if first.len() < rows {
                    first.push((entry.key.map(Held::Object), Held::Object(entry.value)));
                }
            });
            Some((count, first))
        }
        _ => None,
    })
}
