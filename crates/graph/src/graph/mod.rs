//! Every object's class and references, as columns.
//!
//! An object has a class and one 32-bit *payload*. What the payload is follows from the class:
//!
//! | object | payload |
//! |---|---|
//! | an instance with one reference, such as a String | that reference |
//! | an instance with several | where they start in `edges` |
//! | an object array or a mirror | where its length or class, and then its references, start in `edges` |
//! | a primitive array | its length, or if it is a copy, an equal array with a lower index |

mod addresses;
mod digest;
mod equal_arrays;
mod link;
mod stored;
mod sweep;

use heapfold_hprof::{ObjectId, Reader, RootKind};
use heapfold_layout::BasicType;

pub(crate) use self::addresses::{AddressMap, AddressSet, AddressWriter};
pub(crate) use self::digest::Digester;
use self::link::{Columns, Plan};
use crate::{Assumptions, Class, ClassIndex, Dump, Error, Form, Sizes, Slot};

/// An object's number, in address order from 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(transparent)]
pub struct ObjectIndex(pub u32);

impl ObjectIndex {
    /// Null, and any id that the dump lacks. It has a row in every column, with no size and no references.
    pub const NULL: Self = Self(0);
}

impl From<ObjectIndex> for usize {
    #[inline(always)]
    fn from(index: ObjectIndex) -> Self {
        index.0 as Self
    }
}

/// Which primitive arrays are read, to find those with equal contents.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Contents {
    /// None.
    None,
    /// Those of the type that Strings use.
    Text,
    /// All.
    All,
}

/// The objects of a dump and the references between them.
pub struct Graph {
    /// The first pass's findings.
    pub dump: Dump,
    /// The sizes in the JVM that wrote the dump.
    pub sizes: Sizes,
    /// The roots that name an object of the dump, in order of object.
    pub roots: Vec<(ObjectIndex, RootKind)>,
    addresses: AddressMap,
    plan: Plan,
    pub(crate) columns: Columns,
}

impl Graph {
    /// Reads a dump twice.
    pub fn read(reader: Reader, assumptions: Assumptions, contents: Contents) -> Result<Self, Error> {
        let (dump, addresses, roots) = Dump::survey_for_graph(reader, assumptions)?;
        let sizes = dump.sizes_in(dump.inference.jvm);
        let plan = Plan::new(&dump, &sizes, &addresses, contents);
        let columns = link::link(&dump, &addresses, &plan)?;
        let roots = roots.iter().map(|root| (addresses.index(root.object), root.kind));
        let roots = roots.filter(|&(object, _)| object != ObjectIndex::NULL).collect();
        Ok(Self { dump, sizes, roots, addresses, plan, columns })
    }

    /// The rows that a column needs: one for each object, and one for null.
    pub fn rows(&self) -> usize {
        self.columns.payloads.len()
    }

    /// The object with this id, or null.
    #[inline]
    pub fn index(&self, id: ObjectId) -> ObjectIndex {
        self.addresses.index(id)
    }

    /// An object's id. This takes a binary search.
    pub fn id(&self, object: ObjectIndex) -> ObjectId {
        self.addresses.id(object)
    }

    /// Every row's id, for work that needs most of them.
    pub fn ids(&self) -> Vec<ObjectId> {
        let mut ids = Vec::with_capacity(self.rows());
        ids.push(ObjectId::NULL);
        self.addresses.ids().for_each(|id| ids.push(id));
        ids
    }

    /// An object's class.
    #[inline(always)]
    pub fn class_of(&self, object: ObjectIndex) -> ClassIndex {
        let high = self.columns.classes_high.get(usize::from(object)).map_or(0, |&high| u32::from(high) << 16);
        ClassIndex(high | u32::from(self.columns.classes_low[usize::from(object)]))
    }

    /// The class with this index.
    #[inline]
    pub fn class(&self, class: ClassIndex) -> &Class {
        &self.dump.classes[class]
    }

    /// What an object refers to, nulls included, but not its class.
    ///
    /// The order is that of an instance's [`Graph::reference_slots`], an array's elements, or a mirror's
    /// [`Class::mirror_references`].
    #[inline(always)]
    pub fn references(&self, object: ObjectIndex) -> &[ObjectIndex] {
        let payload = &self.columns.payloads[usize::from(object)];
        let words = match self.plan.shapes[usize::from(self.class_of(object))] {
            (Form::Instance, count @ 0..=1) => &std::slice::from_ref(payload)[..count as usize],
            (Form::Instance, count) => &self.edges_at(*payload)[..count as usize],
            (Form::Array(BasicType::Reference), _) => counted(self.edges_at(*payload)),
            (Form::Array(_), _) => &[],
            (Form::Mirror, _) => counted(&self.edges_at(*payload)[1..]),
        };
        bytemuck::cast_slice(words)
    }

    #[inline(always)]
    fn edges_at(&self, payload: u32) -> &[u32] {
        &self.columns.edges[(payload as usize) << self.plan.edge_shift..]
    }

    /// The reference fields of a class's instances. Empty if it has no instances.
    pub fn reference_slots(&self, class: ClassIndex) -> &[Slot] {
        &self.plan.slots[usize::from(class)]
    }

    /// Whether a class's objects can refer to anything.
    pub fn has_references(&self, class: ClassIndex) -> bool {
        !matches!(self.plan.shapes[usize::from(class)], (Form::Instance, 0))
            && !matches!(self.class(class).form, Form::Array(element) if element != BasicType::Reference)
    }

    /// Where a field is among the [`Graph::references`] of a class's instances.
    pub fn reference_position(&self, class: ClassIndex, field: &str) -> Option<usize> {
        self.reference_slots(class).iter().position(|slot| self.dump.classes.field_name(slot.field) == field)
    }

    /// The class that a mirror stands for.
    pub fn mirrored_class(&self, object: ObjectIndex) -> Option<ClassIndex> {
        let payload = self.columns.payloads[usize::from(object)];
        (self.class_of(object) == ClassIndex::MIRROR).then(|| ClassIndex(self.edges_at(payload)[0]))
    }

    /// The mirror of every dumped class.
    pub fn mirrors(&self) -> impl Iterator<Item = ObjectIndex> {
        self.dump.classes.iter().map(|(_, class)| self.index(class.id)).filter(|&mirror| mirror != ObjectIndex::NULL)
    }

    /// The lowest primitive array with the same type and contents, among those that [`Contents`] had read.
    #[inline(always)]
    pub fn original(&self, mut array: ObjectIndex) -> ObjectIndex {
        while let Some(lower) = self.lower_equal(array) {
            array = lower;
        }
        array
    }

    /// For a copy, an equal array with a lower index. Unlike [`Graph::original`], this reads the copy's row only.
    #[inline(always)]
    pub fn lower_equal(&self, array: ObjectIndex) -> Option<ObjectIndex> {
        self.columns.arrays.is_copy.has(array).then(|| ObjectIndex(self.columns.payloads[usize::from(array)]))
    }

    /// Whether an [`Graph::original`] has any copy, live or not.
    #[inline(always)]
    pub fn has_copies(&self, original: ObjectIndex) -> bool {
        self.columns.arrays.has_copies.has(original)
    }

    /// The same for every row, a bit each.
    pub fn originals_with_copies(&self) -> Vec<u64> {
        self.columns.arrays.has_copies.words().collect()
    }

    /// Whether a primitive array was read, has elements, and has only zeros.
    pub fn is_blank(&self, array: ObjectIndex) -> bool {
        self.columns.arrays.is_blank.has(array)
    }

    /// The number of a primitive array's elements.
    #[inline(always)]
    pub fn primitive_length(&self, array: ObjectIndex) -> u32 {
        self.columns.payloads[usize::from(self.original(array))]
    }

    /// An object's shallow size in the JVM that wrote the dump.
    #[inline(always)]
    pub fn bytes(&self, object: ObjectIndex) -> u64 {
        self.bytes_in(&self.sizes, object)
    }

    /// An object's shallow size in the JVM of `sizes`.
    #[inline(always)]
    pub fn bytes_in(&self, sizes: &Sizes, object: ObjectIndex) -> u64 {
        let class = self.class_of(object);
        match self.plan.shapes[usize::from(class)].0 {
            Form::Instance if Some(class) == sizes.stack_chunk => self.stack_chunk_bytes(sizes, object),
            Form::Instance => sizes.instance_bytes(class),
            Form::Array(ty @ BasicType::Reference) => sizes.jvm.array_bytes(ty, self.references(object).len() as u32),
            Form::Array(ty) => sizes.jvm.array_bytes(ty, self.primitive_length(object)),
            Form::Mirror => self.mirror_bytes(sizes, object),
        }
    }

    #[cold]
    fn stack_chunk_bytes(&self, sizes: &Sizes, chunk: ObjectIndex) -> u64 {
        let chunks = &self.dump.census.stack_chunks;
        let words = chunks.binary_search_by_key(&self.id(chunk), |chunk| chunk.0).map_or(0, |at| chunks[at].1);
        sizes.jvm.stack_chunk_bytes(sizes.instance_bytes(self.class_of(chunk)), words)
    }

    #[cold]
    fn mirror_bytes(&self, sizes: &Sizes, mirror: ObjectIndex) -> u64 {
        self.mirrored_class(mirror).map_or(0, |class| sizes.mirror_bytes(class))
    }

    /// References to ids that the dump lacks. From JDK 17 a healthy dump has hundreds.
    pub fn dangling_references(&self) -> u64 {
        self.columns.dangling_references
    }

    /// Records whose id an earlier record has. The graph leaves them out.
    pub fn repeated_ids(&self) -> u64 {
        self.plan.repeated_ids
    }
}

/// The words that follow a count of them.
#[inline(always)]
fn counted(words: &[u32]) -> &[u32] {
    &words[1..][..words[0] as usize]
}
