//! The few objects that the first pass must look inside, found from the classes at the start of the heap.

use heapfold_hprof::{Array, ClassDump, Instance, ObjectId, Piece, Reader, Visitor};
use heapfold_layout::STRING_CLASS;

use super::Classes;
use super::spelling::histogram_name;
use crate::Error;

/// The class of the objects that hold a virtual thread's stack.
pub(crate) const STACK_CHUNK_CLASS: &str = "jdk.internal.vm.StackChunk";

/// The static Strings that hold `java.version`.
const VERSION_FIELDS: [(&str, &str); 3] = [
    ("java.lang.VersionProps", "java_version"),
    ("java.lang.VersionProps", "VERSION_NUMBER"),
    ("sun.misc.Version", "java_version"),
];

/// An id of null matches no object, so what is missing is never looked for.
#[derive(Clone, Copy, Default)]
pub(crate) struct Landmarks {
    pub version_string: ObjectId,
    pub string_value_offset: usize,
    pub stack_chunk_class: ObjectId,
    pub stack_words_offset: usize,
}

impl Landmarks {
    pub fn of(classes: &Classes) -> Self {
        let offset = |class, field| Some(classes.slot(classes.by_name(class)?, field)?.offset);
        let version = VERSION_FIELDS.iter().find_map(|(class, field)| classes.static_bits(class, field));
        Self {
            version_string: ObjectId(version.unwrap_or(0)),
            string_value_offset: offset(STRING_CLASS, "value").unwrap_or(0),
            stack_chunk_class: classes.by_name(STACK_CHUNK_CLASS).map(|class| classes[class].id).unwrap_or_default(),
            stack_words_offset: offset(STACK_CHUNK_CLASS, "size").unwrap_or(0),
        }
    }

    /// Reads the heap up to its first object.
    pub fn peek(reader: &Reader) -> Result<Self, Error> {
        let mut peek = Peek { reader, classes: Vec::new(), met_object: false };
        reader.peek(&mut peek)?;
        Ok(Self::of(&Classes::new(peek.classes, reader.names(), reader.header().id_bytes)))
    }
}

struct Peek<'a> {
    reader: &'a Reader,
    classes: Vec<ClassDump>,
    met_object: bool,
}

impl Visitor for Peek<'_> {
    fn class(&mut self, class: ClassDump) {
        let name = self.reader.names().class(class.id).unwrap_or_default();
        if name.contains("Version") || [STRING_CLASS, STACK_CHUNK_CLASS].contains(&&*histogram_name(&name)) {
            self.classes.push(class);
        }
    }

    fn instance(&mut self, _: Instance) {
        self.met_object = true;
    }

    fn array(&mut self, _: Array, _: Piece) {
        self.met_object = true;
    }

    fn is_done(&self) -> bool {
        self.met_object
    }
}
