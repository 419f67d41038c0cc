//! Reads the values that are to be shown from the file, in few passes over few blocks.

use hashbrown::HashMap;
use heapfold_graph::{ClassIndex, Error, Form, Graph, ObjectIndex, Strings};
use heapfold_hprof::{ObjectId, Values};
use heapfold_layout::BasicType;
use heapfold_model::inspect::Item;

use crate::LiveHeap;
use crate::dominators::Dominators;
use crate::waste::boxed_type;

/// The most that is shown of the inspected String itself.
const OWN_CHARACTERS: usize = 1 << 16;

/// What a field or an element holds.
#[derive(Clone, Copy)]
pub(super) enum Held {
    Primitive(BasicType, u64),
    Object(ObjectIndex),
    /// An id that the dump has no record of.
    Missing,
}

impl Held {
    pub fn of(graph: &Graph, ty: BasicType, bits: u64) -> Self {
        match ty {
            BasicType::Reference if bits != 0 && graph.index(ObjectId(bits)) == ObjectIndex::NULL => Self::Missing,
            BasicType::Reference => Self::Object(graph.index(ObjectId(bits))),
            _ => Self::Primitive(ty, bits),
        }
    }
}

pub(super) struct Items<'a> {
    heap: &'a LiveHeap,
    pub graph: &'a Graph,
    dominators: Option<&'a Dominators<'a>>,
    strings: Strings<'a>,
    characters: usize,
}

/// The values of some objects as text, each with whether it was cut short.
type Texts = HashMap<ObjectIndex, (String, bool)>;

/// What [`Items::read`] has read.
pub(super) struct Shown<'a> {
    items: &'a Items<'a>,
    texts: Texts,
}

impl<'a> Items<'a> {
    pub fn new(heap: &'a LiveHeap, dominators: Option<&'a Dominators<'a>>, characters: usize) -> Result<Self, Error> {
        Ok(Self { heap, graph: &heap.graph, dominators, strings: Strings::new(&heap.graph)?, characters })
    }

    fn values<'b>(&self, bytes: &'b [u8]) -> Values<'b> {
        Values { bytes, id_bytes: self.graph.dump.reader.header().id_bytes }
    }

    fn record(&self, object: ObjectIndex, max_bytes: usize) -> Result<Vec<u8>, Error> {
        let id = self.graph.id(object);
        Ok(self.graph.dump.fetch(vec![id], max_bytes)?.remove(&id).unwrap_or_default())
    }

    /// An instance's fields in the order of the source, inherited ones first.
    pub fn fields(&self, object: ObjectIndex) -> Result<Vec<(&'a str, Held)>, Error> {
        let (classes, class) = (&self.graph.dump.classes, self.graph.class_of(object));
        if classes[class].form != Form::Instance {
            return Ok(Vec::new());
        }
        let (record, mut slots) = (self.record(object, usize::MAX)?, classes.slots(class).collect::<Vec<_>>());
        if classes.lists_fields_backwards() {
            slots.reverse();
        }
        slots.sort_by_key(|slot| slot.field.class);
        let held = |ty, offset| Some(Held::of(self.graph, ty, self.values(&record).bits_at(offset, ty)?));
        Ok(slots
            .iter()
            .filter_map(|slot| Some((classes.field_name(slot.field), held(slot.ty, slot.offset)?)))
            .collect())
    }

    /// The bits of a primitive array's first elements.
    pub fn elements(&self, array: ObjectIndex, ty: BasicType, most: usize) -> Result<Vec<u64>, Error> {
        let width = ty.width(0) as usize;
        let record = self.record(array, most.saturating_mul(width))?;
        Ok((0..record.len()).step_by(width).filter_map(|offset| self.values(&record).bits_at(offset, ty)).collect())
    }

    /// The text of a String, or of a `char[]`, as which JDK 8 and earlier keep a thread's name.
    pub fn text(&self, object: ObjectIndex) -> Result<Option<String>, Error> {
        if self.graph.class_of(object) == ClassIndex::array_of(BasicType::Char) {
            return Ok(Some(String::from_utf16be_lossy(&self.record(object, self.characters * 2)?)));
        }
        Ok(self.texts(&[object], self.characters)?.remove(&object).map(|(text, _)| text))
    }

    /// The texts of those objects that are Strings or enum constants.
    fn texts(&self, objects: &[ObjectIndex], characters: usize) -> Result<Texts, Error> {
        let (graph, strings) = (self.graph, &self.strings);
        let name =
            graph.dump.classes.by_name("java.lang.Enum").and_then(|class| graph.dump.classes.slot(class, "name"));
        let text = |&object: &ObjectIndex| {
            let slots = graph.reference_slots(graph.class_of(object));
            let position = slots.iter().position(|slot| Some(slot.field) == name.map(|name| name.field));
            let string =
                Some(position.map_or(object, |at| graph.references(object)[at])).filter(|&it| strings.is_string(it))?;
            let array = Some(strings.array(string)).filter(|&array| array != ObjectIndex::NULL)?;
            Some((object, strings.text(string, array)))
        };
        let (objects, texts): (Vec<_>, Vec<_>) = objects.iter().filter_map(text).unzip();
        let are_cut = texts.iter().map(|&text| strings.measure(text).0 as usize > characters);
        Ok(objects.into_iter().zip(strings.read(&texts, characters)?.into_iter().zip(are_cut)).collect())
    }

    /// Reads what stands for each object, if anything short does. `whole` is shown at greater length.
    pub fn read(&'a self, held: impl Iterator<Item = Held>, whole: Option<ObjectIndex>) -> Result<Shown<'a>, Error> {
        let graph = self.graph;
        let objects: Vec<_> =
            held.filter_map(|held| if let Held::Object(object) = held { Some(object) } else { None }).collect();
        let mut texts = self.texts(&objects, self.characters)?;
        texts.extend(self.texts(whole.as_slice(), OWN_CHARACTERS)?);

        let boxed = |&object: &ObjectIndex| {
            let class = graph.class_of(object);
            Some((object, boxed_type(&graph.class(class).name).and_then(|_| graph.dump.classes.slot(class, "value"))?))
        };
        let boxes: Vec<_> = objects.iter().filter_map(boxed).collect();
        let records = graph.dump.fetch(boxes.iter().map(|&(object, _)| graph.id(object)).collect(), usize::MAX)?;
        texts.extend(boxes.into_iter().filter_map(|(object, slot)| {
            let bits = self.values(records.get(&graph.id(object))?).bits_at(slot.offset, slot.ty)?;
            Some((object, (spell(slot.ty, bits), false)))
        }));
        let mirrors = objects.iter().filter_map(|&object| Some((object, graph.mirrored_class(object)?)));
        texts.extend(mirrors.map(|(mirror, class)| (mirror, (graph.class(class).name.clone(), false))));
        Ok(Shown { items: self, texts })
    }
}

impl Shown<'_> {
    pub fn item(&self, held: Held) -> Item {
        let Items { heap, graph, dominators, .. } = *self.items;
        let null = Item { id: None, class: None, value: None, is_cut: false, retained_bytes: None };
        match held {
            Held::Object(ObjectIndex::NULL) => null,
            Held::Missing => Item { class: Some("<not in the dump>".to_owned()), ..null },
            Held::Primitive(ty, bits) => {
                Item { class: Some(ty.name().to_owned()), value: Some(spell(ty, bits)), ..null }
            }
            Held::Object(object) => Item {
                id: Some(graph.id(object).to_string()),
                class: Some(graph.class(graph.class_of(object)).name.clone()),
                value: self.texts.get(&object).map(|(text, _)| text.clone()),
                is_cut: self.texts.get(&object).is_some_and(|&(_, is_cut)| is_cut),
                retained_bytes: dominators
                    .filter(|_| heap.liveness.is_live(object))
                    .map(|it| it.retained(object).bytes),
            },
        }
    }
}

fn spell(ty: BasicType, bits: u64) -> String {
    match ty {
        BasicType::Boolean => (bits != 0).to_string(),
        BasicType::Char => char::from_u32(bits as u32).map_or_else(|| format!("\\u{bits:04x}"), String::from),
        BasicType::Float => format!("{:?}", f32::from_bits(bits as u32)),
        BasicType::Double => format!("{:?}", f64::from_bits(bits)),
        BasicType::Byte => (bits as i8).to_string(),
        BasicType::Short => (bits as i16).to_string(),
        BasicType::Int => (bits as i32).to_string(),
        BasicType::Long | BasicType::Reference => bits.cast_signed().to_string(),
    }
}
