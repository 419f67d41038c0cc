//! Finds the objects that a user names: by id, by field or by class.

use heapfold_graph::{ClassIndex, Form, Graph, ObjectIndex, StaticField};
use heapfold_hprof::ObjectId;
use heapfold_layout::BasicType;
use heapfold_model::names::{nearest, source_name};
use rayon::prelude::*;

use crate::LiveHeap;

/// What a name stands for. Where several loaders have a class of that name, it stands for all of them.
pub struct Subject<'a> {
    /// The name as it was given.
    pub name: String,
    /// The objects, in order. An id can name garbage; the other names give live objects only.
    pub objects: Vec<ObjectIndex>,
    /// The classes, if the name is theirs.
    pub classes: Vec<ClassIndex>,
    /// The static fields, if the name is theirs.
    pub statics: Vec<&'a StaticField>,
}

/// A name that stands for nothing in this dump.
#[derive(Debug, thiserror::Error)]
#[error("the dump has no {kind} {name}")]
pub struct UnknownSubject {
    kind: &'static str,
    name: String,
    /// The ids or names most like it.
    pub nearest: Vec<String>,
}

impl<'a> Subject<'a> {
    /// Looks up an id such as `0x7f3c1a28`, a class, or a field as `pkg.Class.field`.
    pub fn find(heap: &'a LiveHeap, name: &str) -> Result<Self, UnknownSubject> {
        let graph = &heap.graph;
        let mut subject = Self { name: name.to_owned(), objects: Vec::new(), classes: Vec::new(), statics: Vec::new() };
        if let Some(id) = parse_id(name) {
            subject.objects = vec![object_with_id(graph, id)?];
            return Ok(subject);
        }
        subject.classes = classes_named(graph, name).collect();
        if !subject.classes.is_empty() {
            subject.objects = live_objects(heap, |class| subject.classes.contains(&class)).collect();
            return Ok(subject);
        }

        let (class, field) = name.rsplit_once('.').unwrap_or_default();
        let classes: Vec<_> = classes_named(graph, class).collect();
        let statics = classes.iter().flat_map(|&class| &graph.class(class).statics);
        subject.statics = statics.filter(|known| known.name == field).collect();
        let slots = classes.iter().filter_map(|&class| graph.dump.classes.slot(class, field));
        let fields: Vec<_> = slots.filter(|slot| slot.ty == BasicType::Reference).map(|slot| slot.field).collect();
        subject.objects = if !subject.statics.is_empty() {
            let references = subject.statics.iter().filter(|field| field.ty == BasicType::Reference);
            references.map(|field| graph.index(ObjectId(field.bits))).collect()
        } else if !fields.is_empty() {
            let position = |class| {
                let position = graph.reference_slots(class).iter().position(|slot| fields.contains(&slot.field))?;
                graph.dump.classes.lineage(class).any(|class| classes.contains(&class)).then_some(position)
            };
            let positions: Vec<_> = graph.dump.classes.iter().map(|(class, _)| position(class)).collect();
            let held = |holder| Some(graph.references(holder)[positions[usize::from(graph.class_of(holder))]?]);
            live_objects(heap, |class| positions[usize::from(class)].is_some()).filter_map(held).collect()
        } else {
            return Err(unknown_name(graph, name, &classes));
        };
        subject.objects.retain(|&object| object != ObjectIndex::NULL);
        subject.objects.par_sort_unstable();
        subject.objects.dedup();
        Ok(subject)
    }
}

fn parse_id(text: &str) -> Option<ObjectId> {
    let hexadecimal = text.strip_prefix("0x").or(text.strip_prefix("0X"));
    hexadecimal.map_or_else(|| text.parse(), |digits| u64::from_str_radix(digits, 16)).ok().map(ObjectId)
}

fn object_with_id(graph: &Graph, id: ObjectId) -> Result<ObjectIndex, UnknownSubject> {
    Some(graph.index(id)).filter(|&object| object != ObjectIndex::NULL).ok_or_else(|| {
        let (mut below, mut above) = (0, graph.rows() as u32);
        while above - below > 1 {
            let middle = below.midpoint(above);
            *(if graph.id(ObjectIndex(middle)) < id { &mut below } else { &mut above }) = middle;
        }
        let neighbours = [below, above].into_iter().filter(|&row| (1..graph.rows()).contains(&(row as usize)));
        let nearest = neighbours.map(|row| graph.id(ObjectIndex(row)).to_string()).collect();
        UnknownSubject { kind: "object", name: id.to_string(), nearest }
    })
}

/// A class answers to the histogram's spelling and to the source's, as `[I` and `int[]`, or `a.B$C` and `a.B.C`.
fn classes_named(graph: &Graph, name: &str) -> impl Iterator<Item = ClassIndex> {
    let is_named = move |known: &str| known == name || source_name(known).replace('$', ".") == name.replace('$', ".");
    graph.dump.classes.iter().skip(1).filter(move |(_, class)| is_named(&class.name)).map(|(index, _)| index)
}

fn live_objects(heap: &LiveHeap, wanted: impl Fn(ClassIndex) -> bool) -> impl ParallelIterator<Item = ObjectIndex> {
    let bits = heap.graph.bits_by_class(wanted);
    heap.graph.sweep().flat_map_iter(move |rows| heap.liveness.among(rows, |word| bits[word]).collect::<Vec<_>>())
}

/// The nearest names are among the fields of `classes` if there are any, and else among all classes and statics.
fn unknown_name(graph: &Graph, name: &str, classes: &[ClassIndex]) -> UnknownSubject {
    let mut known = Vec::new();
    for (index, class) in graph.dump.classes.iter().skip(1).filter(|(_, class)| class.form != Form::Mirror) {
        let is_meant = classes.contains(&index);
        if is_meant || classes.is_empty() {
            let statics = class.statics.iter().filter(|field| !field.is_pseudo()).map(|field| &field.name);
            let fields = class.fields.iter().filter(|(_, ty)| is_meant && *ty == BasicType::Reference);
            known.extend(statics.chain(fields.map(|(name, _)| name)).map(|field| format!("{}.{field}", class.name)));
            known.push(class.name.clone());
        }
    }
    let kind = if classes.is_empty() { "class or field" } else { "static or reference field" };
    UnknownSubject { kind, name: name.to_owned(), nearest: nearest(name, known.iter().map(String::as_str)) }
}
