//! Writes a declared heap in the HPROF format.

use std::collections::HashMap;

use heapfold_layout::BasicType::{self, Int, Reference, Short};

use crate::{Class, HeapBuilder, Object, record};

/// The tags of a heap segment and of the record that ends a dump.
const SEGMENT: u8 = 0x1C;
const END: u8 = 0x2C;

impl HeapBuilder {
    /// The whole file.
    pub fn bytes(&self) -> Vec<u8> {
        let (mut file, sub_records) = self.parts();
        let mut segment = Vec::new();
        for sub_record in sub_records {
            if segment.len() > self.segment_bytes {
                file.extend(record(SEGMENT, &std::mem::take(&mut segment)));
            }
            segment.extend(sub_record);
        }
        [file, record(SEGMENT, &segment), record(END, &[])].concat()
    }

    /// All that comes before the heap, and each sub-record, for a test that frames them in its own way.
    pub fn parts(&self) -> (Vec<u8>, Vec<Vec<u8>>) {
        let start = [&b"JAVA PROFILE 1.0.2\0"[..], &(self.id_bytes as u32).to_be_bytes(), &[0; 8]].concat();
        let mut encoder = Encoder { heap: self, start, symbols: HashMap::new() };
        let mut sub_records: Vec<_> =
            (1..).zip(&self.classes).map(|(serial, class)| encoder.class(serial, class)).collect();
        sub_records.extend(self.objects.iter().map(|(id, object)| encoder.object(*id, object)));
        sub_records.extend(self.roots.iter().map(|&root| encoder.tagged(0x01, [(Reference, root), (Reference, 0)])));
        (encoder.start, sub_records)
    }
}

struct Encoder<'a> {
    heap: &'a HeapBuilder,
    start: Vec<u8>,
    symbols: HashMap<String, u64>,
}

impl Encoder<'_> {
    fn values(&self, values: impl IntoIterator<Item = (BasicType, u64)>) -> Vec<u8> {
        let width = |ty: BasicType| ty.width(self.heap.id_bytes as u32) as usize;
        values.into_iter().flat_map(|(ty, bits)| bits.to_be_bytes().into_iter().skip(8 - width(ty))).collect()
    }

    fn tagged(&self, tag: u8, values: impl IntoIterator<Item = (BasicType, u64)>) -> Vec<u8> {
        self.values([(BasicType::Byte, tag.into())].into_iter().chain(values))
    }

    fn symbol(&mut self, text: &str) -> (BasicType, u64) {
        if !self.symbols.contains_key(text) {
            let id = self.symbols.len() as u64 + 1;
            self.start.extend(record(0x01, &[&self.values([(Reference, id)]), text.as_bytes()].concat()));
            self.symbols.insert(text.to_owned(), id);
        }
        (Reference, self.symbols[text])
    }

    fn class(&mut self, serial: u64, class: &Class) -> Vec<u8> {
        let name = self.symbol(&class.name.replace('.', "/"));
        self.start.extend(record(0x02, &self.values([(Int, serial), (Reference, class.id), (Int, 0), name])));

        let mut values =
            vec![(Reference, class.id), (Int, 0), (Reference, class.superclass), (Reference, class.loader)];
        // Signers, protection domain, two reserved ids, the instance's size and the constants.
        values.extend([Reference, Reference, Reference, Reference, Int, Short].map(|ty| (ty, 0)));
        values.push((Short, class.statics.len() as u64));
        for (name, ty, bits) in &class.statics {
            values.extend([self.symbol(name), type_code(*ty), (*ty, *bits)]);
        }
        values.push((Short, class.fields.len() as u64));
        for (name, ty) in &class.fields {
            values.extend([self.symbol(name), type_code(*ty)]);
        }
        self.tagged(0x20, values)
    }

    fn object(&self, id: u64, object: &Object) -> Vec<u8> {
        let head =
            |tag, rest: [(BasicType, u64); 2]| self.tagged(tag, [(Reference, id), (Int, 0)].into_iter().chain(rest));
        match object {
            Object::Instance { class, values } => {
                let find = |id| self.heap.class_places.get(id).map(|&place| &self.heap.classes[place]);
                let types =
                    std::iter::successors(find(class), |class| find(&class.superclass)).flat_map(|class| &class.fields);
                let body =
                    self.values(types.map(|&(_, ty)| ty).zip(values.iter().copied().chain(std::iter::repeat(0))));
                [head(0x21, [(Reference, *class), (Int, body.len() as u64)]), body].concat()
            }
            Object::References { class, elements } => {
                let body = self.values(elements.iter().map(|&element| (Reference, element)));
                [head(0x22, [(Int, elements.len() as u64), (Reference, *class)]), body].concat()
            }
            Object::Primitives { element, bytes } => {
                let length = bytes.len() as u64 / u64::from(element.width(0));
                [&head(0x23, [(Int, length), type_code(*element)])[..], bytes].concat()
            }
        }
    }
}

fn type_code(ty: BasicType) -> (BasicType, u64) {
    (BasicType::Byte, if ty == Reference { 2 } else { 4 + ty as u64 })
}
