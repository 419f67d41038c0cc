//! The Strings of a graph: their arrays, which of them are equal, and their text.

use hashbrown::HashMap;
use heapfold_hprof::Values;
use heapfold_layout::{BasicType, Coder, STRING_CLASS};

use crate::graph::Digester;
use crate::{ClassIndex, Dump, Error, Form, Graph, ObjectIndex, Runtime};

/// Where a String's record has what is needed of it. Fields are found by name, since they differ by release.
#[derive(Clone, Copy)]
pub(crate) struct StringFields {
    pub class: ClassIndex,
    coder: Option<usize>,
    offset_and_count: Option<[usize; 2]>,
    /// Android gives each String a `byte[]` or a `char[]`, and has no coder.
    uses_both_types: bool,
}

impl StringFields {
    pub fn of(dump: &Dump) -> Option<Self> {
        let class = dump.classes.by_name(STRING_CLASS)?;
        let offset_of = |name| dump.classes.slot(class, name).map(|slot| slot.offset);
        let offset_and_count = offset_of("offset").zip(offset_of("count")).map(Into::into);
        Some(Self {
            class,
            coder: offset_of("coder"),
            offset_and_count,
            uses_both_types: dump.inference.runtime == Runtime::Android,
        })
    }

    /// Whether a String's array can have elements of this type.
    #[inline(always)]
    pub fn uses(&self, element: BasicType) -> bool {
        match element {
            BasicType::Byte => self.coder.is_some() || self.uses_both_types,
            BasicType::Char => self.coder.is_none(),
            _ => false,
        }
    }

    #[inline(always)]
    pub fn is_utf16(&self, fields: Values) -> bool {
        self.coder.and_then(|coder| fields.bytes.get(coder)).is_some_and(|&coder| coder != 0)
    }

    #[inline(always)]
    pub fn slice(&self, string: ObjectIndex, fields: Values) -> Option<Slice> {
        let [offset, count] = self.offset_and_count?.map(|at| fields.bits_at(at, BasicType::Int).unwrap_or(0) as u32);
        Some(Slice { string, offset, count })
    }
}

/// The characters of its array that a String covers, up to JDK 7u5.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct Slice {
    string: ObjectIndex,
    offset: u32,
    count: u32,
}

impl Slice {
    fn of(self, array: &[u8]) -> &[u8] {
        array.get(self.offset as usize * 2..).and_then(|rest| rest.get(..self.count as usize * 2)).unwrap_or_default()
    }
}

/// What Strings with the same stored bytes have in common. Their text is equal if their coder is too.
///
/// It is the index of the lowest array with those bytes, or up to JDK 7u5 of the lowest String.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Value(pub ObjectIndex);

/// What Strings with equal text have in common.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Text {
    /// The stored bytes.
    pub value: Value,
    /// Whether a `byte[]` is to be read as UTF-16.
    pub is_utf16: bool,
}

/// The Strings of a graph that was read with its text contents.
pub struct Strings<'a> {
    graph: &'a Graph,
    class: Option<ClassIndex>,
    value_position: usize,
    /// Empty unless Strings have an offset and a count.
    slices: HashMap<ObjectIndex, (Slice, Value)>,
}

impl<'a> Strings<'a> {
    /// This reads nothing, unless Strings cover parts of arrays as up to JDK 7u5.
    pub fn new(graph: &'a Graph) -> Result<Self, Error> {
        let class = graph.dump.classes.by_name(STRING_CLASS);
        let value_position = class.and_then(|class| graph.reference_position(class, "value"));
        let (class, value_position) = (class.filter(|_| value_position.is_some()), value_position.unwrap_or(0));
        let mut strings = Self { graph, class, value_position, slices: HashMap::new() };
        if class.is_some() && !graph.columns.slices.is_empty() {
            strings.compare_slices()?;
        }
        Ok(strings)
    }

    fn compare_slices(&mut self) -> Result<(), Error> {
        let mut slices = self.graph.columns.slices.clone();
        slices.sort_unstable_by_key(|slice| slice.string);
        let ids: Vec<_> = slices.iter().map(|slice| self.graph.id(self.array(slice.string))).collect();
        let arrays = self.graph.dump.fetch(ids.clone(), usize::MAX)?;
        let (digester, mut lowest) = (Digester::new(), HashMap::new());
        for (slice, id) in slices.into_iter().zip(ids) {
            let Some(array) = arrays.get(&id) else { continue };
            let value = *lowest.entry(digester.digest(BasicType::Char, slice.of(array))).or_insert(Value(slice.string));
            self.slices.insert(slice.string, (slice, value));
        }
        Ok(())
    }

    /// The class `java.lang.String`, if the dump has Strings.
    #[inline(always)]
    pub fn class(&self) -> Option<ClassIndex> {
        self.class
    }

    /// The Strings, a bit for each row.
    pub fn bits(&self) -> Vec<u64> {
        self.graph.bits_by_class(|class| Some(class) == self.class)
    }

    /// The objects that have references, Strings aside, a bit for each row.
    pub fn other_holder_bits(&self) -> Vec<u64> {
        self.graph.bits_by_class(|class| self.graph.has_references(class) && Some(class) != self.class)
    }

    /// Whether an object is a String.
    #[inline(always)]
    pub fn is_string(&self, object: ObjectIndex) -> bool {
        Some(self.graph.class_of(object)) == self.class
    }

    /// A String's array. Null for a String under construction, and for one whose array the dump lacks.
    #[inline(always)]
    pub fn array(&self, string: ObjectIndex) -> ObjectIndex {
        let array = self.graph.references(string)[self.value_position];
        if self.could_back_string(array) { array } else { ObjectIndex::NULL }
    }

    /// Whether an object is a `byte[]` or a `char[]`.
    #[inline(always)]
    pub fn could_back_string(&self, object: ObjectIndex) -> bool {
        [BasicType::Byte, BasicType::Char].map(ClassIndex::array_of).contains(&self.graph.class_of(object))
    }

    /// The text of a String with this [`Strings::array`].
    #[inline(always)]
    pub fn text(&self, string: ObjectIndex, array: ObjectIndex) -> Text {
        let value = self.slice(string).map_or_else(|| Value(self.graph.original(array)), |(_, value)| value);
        Text { value, is_utf16: self.is_utf16(string) }
    }

    /// Whether a String's `byte[]` is to be read as UTF-16.
    #[inline(always)]
    pub fn is_utf16(&self, string: ObjectIndex) -> bool {
        self.graph.columns.utf16_strings.has(string)
    }

    /// Whether every String covers all of its array, as from JDK 7u6.
    #[inline(always)]
    pub fn are_whole(&self) -> bool {
        self.slices.is_empty()
    }

    #[inline(always)]
    fn slice(&self, string: ObjectIndex) -> Option<(Slice, Value)> {
        if self.are_whole() { None } else { self.slices.get(&string).copied() }
    }

    /// Whether no other array has this value. False may also mean that it is not known.
    #[inline(always)]
    pub fn has_one_array(&self, value: Value) -> bool {
        self.are_whole() && !self.graph.has_copies(value.0)
    }

    /// The characters of its array that a String does not use, up to JDK 7u5.
    #[inline(always)]
    pub fn unused_characters(&self, string: ObjectIndex, array: ObjectIndex) -> u32 {
        self.slice(string).map_or(0, |(slice, _)| self.graph.primitive_length(array).saturating_sub(slice.count))
    }

    /// An array that holds a value.
    pub fn array_of(&self, value: Value) -> ObjectIndex {
        if self.slice(value.0).is_some() { self.array(value.0) } else { value.0 }
    }

    fn is_char_array(&self, array: ObjectIndex) -> bool {
        self.graph.class(self.graph.class_of(array)).form == Form::Array(BasicType::Char)
    }

    /// A text's length in characters, and the narrowest encoding that is known to hold it.
    pub fn measure(&self, text: Text) -> (u32, Coder) {
        let array = self.array_of(text.value);
        let length =
            self.slice(text.value.0).map_or_else(|| self.graph.primitive_length(array), |(slice, _)| slice.count);
        let facts = &self.graph.columns.arrays;
        let is_wide = text.is_utf16 && !facts.bytes_are_utf16 || facts.needs_utf16.has(array);
        (length >> u32::from(text.is_utf16), if is_wide { Coder::Utf16 } else { Coder::Latin1 })
    }

    /// The size of an array that holds just this value, in the JVM that wrote the dump.
    #[inline]
    pub fn array_bytes(&self, value: Value) -> u64 {
        match self.slice(value.0) {
            Some((slice, _)) => self.graph.sizes.jvm.array_bytes(BasicType::Char, slice.count),
            None => self.graph.bytes(value.0),
        }
    }

    /// Reads texts from the file, at most `max_characters` of each. A lone surrogate becomes U+FFFD.
    pub fn read(&self, texts: &[Text], max_characters: usize) -> Result<Vec<String>, Error> {
        let ids: Vec<_> = texts.iter().map(|text| self.graph.id(self.array_of(text.value))).collect();
        let max_bytes = if self.are_whole() { max_characters.saturating_mul(2) } else { usize::MAX };
        let arrays = self.graph.dump.fetch(ids.clone(), max_bytes)?;

        // UTF-16 in a `byte[]` is in the dumped machine's own order.
        let classes = &self.graph.dump.classes;
        let is_big_endian = classes.static_bits("java.lang.StringUTF16", "HI_BYTE_SHIFT") == Some(8)
            || classes.static_bits("jdk.internal.misc.UnsafeConstants", "BIG_ENDIAN") == Some(1);
        let decode = |(text, id): (&Text, _)| {
            let array = arrays.get(&id).map_or(&[][..], Vec::as_slice);
            let bytes = self.slice(text.value.0).map_or(array, |(slice, _)| slice.of(array));
            let decoded = match text.is_utf16 {
                _ if self.is_char_array(self.array_of(text.value)) => String::from_utf16be_lossy(bytes),
                true if is_big_endian => String::from_utf16be_lossy(bytes),
                true => String::from_utf16le_lossy(bytes),
                false => bytes.iter().copied().map(char::from).collect(),
            };
            decoded.chars().take(max_characters).collect()
        };
        Ok(texts.iter().zip(ids).map(decode).collect())
    }
}
