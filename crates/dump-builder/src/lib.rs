//! Declares a small heap dump in a few lines, for tests that need a heap which no program would readily make.
//!
//! ```
//! use heapfold_dump_builder::HeapBuilder;
//!
//! let mut heap = HeapBuilder::jdk(21);
//! let product = heap.class_with_references("com.shop.Product", &["name"]);
//! let name = heap.string("kettle");
//! let kettle = heap.instance(product, &[name]);
//! heap.static_field(product, "FEATURED", kettle);
//! assert!(heap.bytes().starts_with(b"JAVA PROFILE"));
//! ```

mod encode;

use std::collections::HashMap;
use std::io::Write;

use heapfold_hprof::{Reader, Source};
use heapfold_layout::BasicType::{self, Byte, Char, Int, Reference};
use heapfold_layout::{Jvm, Release};

/// An object's or a class's id, or the bits of a primitive value. Zero is null.
pub type Id = u64;

/// The distance between ids. It is odd in units of 8, which shows an alignment of 8.
const ID_STEP: Id = 24;

struct Class {
    id: Id,
    name: String,
    superclass: Id,
    loader: Id,
    fields: Vec<(String, BasicType)>,
    statics: Vec<(String, BasicType, u64)>,
}

enum Object {
    Instance { class: Id, values: Vec<u64> },
    References { class: Id, elements: Vec<Id> },
    Primitives { element: BasicType, bytes: Vec<u8> },
}

/// A heap under construction, with the default 64-bit layout. Only roots and statics keep objects alive.
pub struct HeapBuilder {
    jvm: Jvm,
    last_id: Id,
    classes: Vec<Class>,
    class_places: HashMap<Id, usize>,
    class_ids: HashMap<String, Id>,
    objects: Vec<(Id, Object)>,
    roots: Vec<Id>,
    /// The size of an id in the file.
    pub id_bytes: usize,
    /// A segment is closed after the sub-record that takes it past this size.
    pub segment_bytes: usize,
}

impl HeapBuilder {
    /// A heap with just what shows its JDK and layout, and one root.
    pub fn jdk(feature: u32) -> Self {
        let (classes, class_places, class_ids, objects, roots) = Default::default();
        let jvm = Jvm::standard(Release::latest(feature));
        let mut heap = Self {
            jvm,
            last_id: 1 << 24,
            classes,
            class_places,
            class_ids,
            objects,
            roots,
            id_bytes: 8,
            segment_bytes: 1 << 20,
        };
        heap.class("java.lang.Object", &[]);
        let string_fields: Vec<_> = jvm.string_fields().iter().map(|field| (field.name, field.ty)).collect();
        heap.class("java.lang.String", &string_fields);

        let constants = heap.class("sun.misc.Unsafe", &[]);
        let widths = [("ARRAY_BYTE_BASE_OFFSET", jvm.array_base(Byte)), ("ARRAY_OBJECT_INDEX_SCALE", jvm.reference)];
        heap.class_mut(constants).statics.extend(widths.map(|(name, width)| (name.to_owned(), Int, width.into())));
        let (holder, version) = if feature > 8 {
            ("java.lang.VersionProps", format!("{feature}.0.1"))
        } else {
            ("sun.misc.Version", format!("1.{feature}.0_45"))
        };
        let (holder, version) = (heap.class(holder, &[]), heap.string(&version));
        heap.static_field(holder, "java_version", version);
        heap.root(holder);
        heap
    }

    fn next_id(&mut self) -> Id {
        self.last_id += ID_STEP;
        self.last_id
    }

    fn class_mut(&mut self, class: Id) -> &mut Class {
        &mut self.classes[self.class_places[&class]]
    }

    /// The class of this dotted name, declared with these fields unless it exists.
    pub fn class(&mut self, name: &str, fields: &[(&str, BasicType)]) -> Id {
        let object = self.classes.first().map_or(0, |class| class.id);
        self.class_ids.get(name).copied().unwrap_or_else(|| self.subclass(name, object, fields))
    }

    /// The same, for a class whose fields are all references.
    pub fn class_with_references(&mut self, name: &str, fields: &[&str]) -> Id {
        self.class(name, &fields.iter().map(|&name| (name, Reference)).collect::<Vec<_>>())
    }

    /// A new class. Those outside `java`, `jdk` and `sun` get a class loader.
    pub fn subclass(&mut self, name: &str, superclass: Id, fields: &[(&str, BasicType)]) -> Id {
        let is_jdk = ["java.", "jdk.", "sun.", "["].iter().any(|package| name.starts_with(package));
        let (id, loader) = (self.next_id(), if is_jdk { 0 } else { self.classes[0].id });
        let fields = fields.iter().map(|&(name, ty)| (name.to_owned(), ty)).collect();
        self.class_places.insert(id, self.classes.len());
        self.class_ids.insert(name.to_owned(), id);
        self.classes.push(Class { id, name: name.to_owned(), superclass, loader, fields, statics: Vec::new() });
        id
    }

    /// Adds a static reference to a class.
    pub fn static_field(&mut self, class: Id, name: &str, value: Id) {
        self.class_mut(class).statics.push((name.to_owned(), Reference, value));
    }

    /// Adds a JNI global root.
    pub fn root(&mut self, object: Id) {
        self.roots.push(object);
    }

    fn add(&mut self, object: Object) -> Id {
        let id = self.next_id();
        self.objects.push((id, object));
        id
    }

    /// An instance with its class's own values first and inherited ones after. Those left out are zero.
    pub fn instance(&mut self, class: Id, values: &[u64]) -> Id {
        self.add(Object::Instance { class, values: values.to_vec() })
    }

    /// An `Object[]`.
    pub fn object_array(&mut self, elements: &[Id]) -> Id {
        let class = self.class("[Ljava.lang.Object;", &[]);
        self.add(Object::References { class, elements: elements.to_vec() })
    }

    /// A primitive array, from its elements' big-endian bytes.
    pub fn primitive_array(&mut self, element: BasicType, bytes: &[u8]) -> Id {
        self.add(Object::Primitives { element, bytes: bytes.to_vec() })
    }

    /// Changes a value of an instance or an element of an object array, which is how to make a cycle.
    pub fn set(&mut self, object: Id, position: usize, value: u64) {
        let place = self.objects.binary_search_by_key(&object, |&(id, _)| id).expect("the object exists");
        if let Object::Instance { values, .. } | Object::References { elements: values, .. } =
            &mut self.objects[place].1
        {
            values.resize(values.len().max(position + 1), 0);
            values[position] = value;
        }
    }

    /// A String with an array of its own.
    pub fn string(&mut self, text: &str) -> Id {
        let array = self.text_array(text);
        self.string_on(array, text, 0)
    }

    /// An array that holds a text as this JDK's Strings do.
    pub fn text_array(&mut self, text: &str) -> Id {
        let (element, units) = (self.jvm.string_element(), text.encode_utf16());
        let bytes: Vec<_> = match element {
            Char => units.flat_map(u16::to_be_bytes).collect(),
            _ if is_latin1(text) => units.map(|unit| unit as u8).collect(),
            _ => units.flat_map(u16::to_le_bytes).collect(),
        };
        self.primitive_array(element, &bytes)
    }

    /// A String of `text` on an existing array. The offset counts only up to JDK 6.
    pub fn string_on(&mut self, array: Id, text: &str, offset: u64) -> Id {
        let value = |name| match name {
            "value" => array,
            "coder" => u64::from(!is_latin1(text)),
            "offset" => offset,
            "count" => text.encode_utf16().count() as u64,
            _ => 0,
        };
        let values: Vec<_> = self.jvm.string_fields().iter().map(|field| value(field.name)).collect();
        self.instance(self.class_ids["java.lang.String"], &values)
    }

    /// The dump, open for reading.
    pub fn reader(&self) -> Reader {
        Reader::open(source(&self.bytes()).expect("the dump has a header"), None).expect("the dump has a heap")
    }
}

/// Any bytes as a file to read.
pub fn source(bytes: &[u8]) -> Result<Source, heapfold_hprof::Error> {
    let mut file = tempfile::tempfile()?;
    file.write_all(bytes)?;
    Source::new(file, Default::default())
}

/// A top-level record.
pub fn record(tag: u8, body: &[u8]) -> Vec<u8> {
    [&[tag, 0, 0, 0, 0][..], &(body.len() as u32).to_be_bytes(), body].concat()
}

fn is_latin1(text: &str) -> bool {
    text.chars().all(|c| c <= '\u{ff}')
}
