//! Lists what a collection or a map contains, past its tables, nodes and wrappers.

use heapfold_graph::parallel::Bits;
use heapfold_graph::{ClassIndex, ObjectIndex};
use heapfold_hprof::ObjectId;

use super::containers::{Kind, Role};
use super::{Behaviour, Field, Owners};

/// The classes whose array or node holds a null only where the program put one, spare room aside.
const KEEP_NULLS: [&str; 5] = [
    "java.util.ArrayList",
    "java.util.Vector",
    "java.util.Arrays$ArrayList",
    "java.util.LinkedList$Node",
    "java.util.concurrent.CopyOnWriteArrayList",
];

/// An element, or a map's key and value.
#[derive(Clone, Copy)]
pub struct Entry {
    /// A map's key.
    pub key: Option<ObjectIndex>,
    /// The element or the map's value.
    pub value: ObjectIndex,
}

enum Pending<'a> {
    Found(Entry),
    /// A part, with the role of the field that led to it, and whether it is within a set.
    Part(ObjectIndex, Role, bool),
    /// The rest of a table.
    Slots(&'a [ObjectIndex], bool),
}

impl Owners<'_> {
    /// Whether a class is a collection or a map of the JDK, or a subclass of one.
    pub fn is_collection(&self, class: ClassIndex) -> bool {
        let plan = &self.plans[usize::from(class)];
        let holds_many =
            |field: &Field| matches!(field, Field::Part(role) if !matches!(role, Role::Content | Role::Referent));
        plan.container == Some(Kind::Whole)
            && matches!(&plan.behaviour, Behaviour::Fields(fields) if fields.iter().any(holds_many))
    }

    /// Shows `visit` each entry of a collection, in the order of its array, its links or its tree.
    pub fn for_each_entry(&self, collection: ObjectIndex, mut visit: impl FnMut(Entry)) {
        let (graph, seen) = (self.graph, Bits::new(self.graph.rows()));
        let classes = &graph.dump.classes;
        let keeps_nulls: Vec<_> = classes.iter().map(|(_, class)| KEEP_NULLS.contains(&&*class.name)).collect();
        // `List.of(a)` fills its second field with this.
        let filler = graph.index(ObjectId(classes.static_bits("java.util.ImmutableCollections", "EMPTY").unwrap_or(0)));
        let entry =
            |key, value, in_set| if in_set { Entry { key: None, value: key } } else { Entry { key: Some(key), value } };

        let mut pending = vec![Pending::Part(collection, Role::Inside, false)];
        while let Some(next) = pending.pop() {
            let (part, role, in_set) = match next {
                Pending::Part(part, role, in_set) if part != ObjectIndex::NULL && seen.insert(part) => {
                    (part, role, in_set)
                }
                Pending::Slots([first, rest @ ..], in_set) => {
                    pending.extend([Pending::Slots(rest, in_set), Pending::Part(*first, Role::Inside, in_set)]);
                    continue;
                }
                Pending::Found(found) => {
                    visit(found);
                    continue;
                }
                Pending::Part(..) | Pending::Slots(..) => continue,
            };
            let (held, class) = (graph.references(part), graph.class_of(part));
            match &self.plan_of(part).behaviour {
                Behaviour::Table => pending.push(Pending::Slots(held, in_set)),
                Behaviour::Elements if role == Role::Pairs => {
                    let pairs = held.as_chunks().0.iter().filter(|[key, _]| *key != ObjectIndex::NULL);
                    pairs.for_each(|&[key, value]| visit(entry(key, value, in_set)));
                }
                Behaviour::Elements => {
                    let used =
                        &held[..held.iter().rposition(|&value| value != ObjectIndex::NULL).map_or(0, |last| last + 1)];
                    let elements = used.iter().filter(|&&value| role == Role::Element || value != ObjectIndex::NULL);
                    elements.for_each(|&value| visit(Entry { key: None, value }));
                }
                Behaviour::Fields(fields) => {
                    let keeps_nulls = keeps_nulls[usize::from(class)];
                    let (start, mut pair, mut left) = (pending.len(), [ObjectIndex::NULL; 2], None);
                    for ((&target, field), slot) in held.iter().zip(fields).zip(graph.reference_slots(class)) {
                        let name = classes.field_name(slot.field);
                        match *field {
                            Field::Part(Role::Key) => pair[0] = target,
                            Field::Part(Role::Value) => pair[1] = target,
                            Field::Part(Role::Element)
                                if keeps_nulls || ![ObjectIndex::NULL, filler].contains(&target) =>
                            {
                                // The last is pushed first, whichever way round the dump lists fields.
                                let at = if name == "e1" { start } else { pending.len() };
                                pending.insert(at, Pending::Found(Entry { key: None, value: target }));
                            }
                            Field::Part(Role::Inside) if name == "left" => {
                                left = Some(Pending::Part(target, Role::Inside, in_set))
                            }
                            Field::Part(Role::Inside) if keeps_nulls => {
                                pending.insert(start, Pending::Part(target, Role::Element, in_set))
                            }
                            Field::Part(role @ (Role::Inside | Role::Pairs | Role::Values | Role::SetOfKeys)) => {
                                pending.insert(start, Pending::Part(target, role, in_set || role == Role::SetOfKeys));
                            }
                            _ => {}
                        }
                    }
                    let has_pair = pair != [ObjectIndex::NULL; 2];
                    pending.extend(
                        has_pair.then(|| Pending::Found(entry(pair[0], pair[1], in_set))).into_iter().chain(left),
                    );
                }
                Behaviour::Statics => {}
            }
        }
    }
}
