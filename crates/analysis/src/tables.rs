//! Every object, reference, root and String of a dump, as rows.
//!
//! The rows are made from the graph's columns as they are written, so this adds only 8 bytes an object, for its id.

use hashbrown::HashMap;
use heapfold_graph::parallel::Bits;
use heapfold_graph::{ClassIndex, Error, Form, Graph, ObjectIndex, Text, Value};
use heapfold_hprof::ObjectId;
use heapfold_layout::BasicType;
use heapfold_model::tables::{Emit, ObjectRecord, ReferenceRecord, RootRecord, Rows, StringRecord, Table, TextRecord};
use rayon::prelude::*;

use crate::duplicates::Duplicates;
use crate::owners::Owners;

/// The objects whose rows make one part.
const PART_OBJECTS: usize = 1 << 18;

/// A longer text is cut, to stay within what readers of Parquet and SQLite take in one value.
const MAX_TEXT_CHARACTERS: usize = 16 << 20;

/// Texts are read from the dump in batches of about this size, each counted with what it takes to find and hold it.
const TEXT_BATCH_BYTES: usize = 32 << 20;
const TEXT_OVERHEAD_BYTES: usize = 128;

/// The tables of `export --objects` for one dump.
pub struct ObjectTables<'a> {
    dump: &'a str,
    duplicates: &'a Duplicates<'a>,
    owners: &'a Owners<'a>,
    graph: &'a Graph,
    ids: Vec<ObjectId>,
}

impl<'a> ObjectTables<'a> {
    /// The tables of the dump whose path is `dump`.
    pub fn new(dump: &'a str, duplicates: &'a Duplicates<'a>, owners: &'a Owners<'a>) -> Self {
        let graph = &duplicates.heap.graph;
        Self { dump, duplicates, owners, graph, ids: graph.ids() }
    }

    /// The rows that hold no heap contents.
    pub fn rows(&self) -> [Rows<'_>; 4] {
        [
            self.for_each_part(ObjectRecord::TABLE, Self::objects),
            self.for_each_part(ReferenceRecord::TABLE, Self::references),
            Rows::new(RootRecord::TABLE, |emit| self.roots(emit)),
            self.for_each_part(StringRecord::TABLE, Self::strings),
        ]
    }

    fn for_each_part(&self, table: &'static Table, rows_of: fn(&Self, usize, Emit)) -> Rows<'_> {
        Rows::in_parts(table, self.graph.rows().div_ceil(PART_OBJECTS), move |part, emit| rows_of(self, part, emit))
    }

    fn objects_in(&self, part: usize) -> impl Iterator<Item = ObjectIndex> {
        let rows = (part * PART_OBJECTS).max(1)..self.graph.rows().min((part + 1) * PART_OBJECTS);
        rows.map(|row| ObjectIndex(row as u32))
    }

    fn id(&self, object: ObjectIndex) -> u64 {
        self.ids[usize::from(object)].0
    }

    fn objects(&self, part: usize, emit: Emit) {
        let (dump, graph) = (self.dump, self.graph);
        let record = |object| {
            let class = graph.class(graph.class_of(object));
            let length = match class.form {
                Form::Array(BasicType::Reference) => Some(graph.references(object).len() as u32),
                Form::Array(_) => Some(graph.primitive_length(object)),
                Form::Instance | Form::Mirror => None,
            };
            let (id, live) = (self.id(object), self.duplicates.heap.liveness.is_live(object));
            ObjectRecord { dump, id, class: &class.name, shallow_bytes: graph.bytes(object), length, live }
        };
        in_bursts(self.objects_in(part).map(record), |record| record.emit(emit));
    }

    fn references(&self, part: usize, emit: Emit) {
        let (dump, graph) = (self.dump, self.graph);
        let (mut fields_by_class, mut owner_names) = (HashMap::new(), HashMap::new());
        for object in self.objects_in(part).filter(|&object| !graph.references(object).is_empty()) {
            let key = (graph.class_of(object), graph.mirrored_class(object));
            let fields = fields_by_class.entry(key).or_insert_with(|| field_names(graph, key.0, key.1));
            let held = graph.references(object).iter().enumerate().filter(|&(_, &target)| target != ObjectIndex::NULL);
            let mut positions = held.map(|(position, _)| position);
            self.owners.for_each_held(object, |target, owner| {
                let position = positions.next().expect("each reference is shown once, in order");
                let field = fields.get(position).map(String::as_str);
                let slot = field.is_none().then_some(position as u32);
                let owner = owner_names.entry(owner).or_insert_with(|| self.owners.name(owner));
                ReferenceRecord { dump, source: self.id(object), target: self.id(target), field, slot, owner }
                    .emit(emit);
            });
        }
    }

    fn roots(&self, emit: Emit) {
        for (object, owner) in self.owners.roots() {
            RootRecord { dump: self.dump, target: self.id(object), owner: &self.owners.name(owner) }.emit(emit);
        }
    }

    /// Each String with its array and its text.
    fn strings_in(&self, part: usize) -> impl Iterator<Item = (ObjectIndex, ObjectIndex, Text)> {
        let strings = &self.duplicates.strings;
        self.objects_in(part).filter(|&object| strings.is_string(object)).filter_map(|string| {
            let array = Some(strings.array(string)).filter(|&array| array != ObjectIndex::NULL)?;
            Some((string, array, strings.text(string, array)))
        })
    }

    fn strings(&self, part: usize, emit: Emit) {
        let Duplicates { heap, strings, is_wiped, .. } = self.duplicates;
        let record = |(string, array, text)| {
            let (id, array_id, live) = (self.id(string), self.id(array), heap.liveness.is_live(string));
            let (text_id, length) = ((!is_wiped).then_some(text_id(text) as u64), strings.measure(text).0);
            StringRecord { dump: self.dump, id, array_id, text_id, length, live }
        };
        in_bursts(self.strings_in(part).map(record), |record| record.emit(emit));
    }

    /// The Strings' texts, read from the dump a batch at a time in order of address.
    pub fn texts(&self) -> impl Iterator<Item = Result<Rows<'_>, Error>> {
        let (strings, used) = (&self.duplicates.strings, Bits::new(self.graph.rows() * 2));
        let parts = if self.duplicates.is_wiped { 0 } else { self.graph.rows().div_ceil(PART_OBJECTS) };
        let mark = |part| self.strings_in(part).for_each(|(_, _, text)| _ = used.insert(text_id(text)));
        (0..parts).into_par_iter().for_each(mark);

        let mut texts = (0..self.graph.rows() * 2).filter(move |&id| used.has(id)).map(text_of);
        std::iter::from_fn(move || {
            let (mut batch, mut bytes) = (Vec::new(), 0);
            while bytes < TEXT_BATCH_BYTES
                && let Some(text) = texts.next()
            {
                bytes += strings.measure(text).0 as usize + TEXT_OVERHEAD_BYTES;
                batch.push(text);
            }
            let values = (!batch.is_empty()).then(|| strings.read(&batch, MAX_TEXT_CHARACTERS))?;
            Some(values.map(|values| {
                Rows::new(TextRecord::TABLE, move |emit| {
                    for (&text, value) in batch.iter().zip(&values) {
                        TextRecord { dump: self.dump, text_id: text_id(text) as u64, value }.emit(emit);
                    }
                })
            }))
        })
    }
}

/// Makes a few hundred rows before it hands any on, so that the cache misses of their look-ups overlap.
fn in_bursts<T>(mut rows: impl Iterator<Item = T>, mut take: impl FnMut(T)) {
    const BURST_ROWS: usize = 256;
    let mut burst = Vec::with_capacity(BURST_ROWS);
    loop {
        burst.extend(rows.by_ref().take(BURST_ROWS));
        if burst.is_empty() {
            return;
        }
        burst.drain(..).for_each(&mut take);
    }
}

fn text_id(text: Text) -> usize {
    usize::from(text.value.0) * 2 + usize::from(text.is_utf16)
}

fn text_of(id: usize) -> Text {
    Text { value: Value(ObjectIndex((id / 2) as u32)), is_utf16: id % 2 == 1 }
}

/// The names of an instance's or a mirror's references, in order. An array's have none.
fn field_names(graph: &Graph, class: ClassIndex, mirrored: Option<ClassIndex>) -> Vec<String> {
    match mirrored.map(|class| graph.class(class)) {
        Some(class) => class.mirror_references().map(|(field, _)| format!("{}.{field}", class.name)).collect(),
        None => {
            let fields = graph.reference_slots(class).iter().map(|slot| slot.field);
            fields.map(|field| graph.dump.classes.full_field_name(field)).collect()
        }
    }
}
