//! The first pass: counts objects in a form that any layout can price afterwards.

use hashbrown::HashMap;
use heapfold_hprof::{Array, ClassDump, Instance, ObjectId, Piece, Root, Visitor};
use heapfold_layout::{BasicType, Jvm};

use super::landmarks::Landmarks;
use crate::graph::AddressWriter;
use crate::parallel::Memo;

/// Arrays whose lengths differ by a multiple of this have the same padding under every alignment.
pub(crate) const LENGTH_PERIOD: usize = Jvm::MAX_ALIGNMENT as usize;

/// The instances of one class.
#[derive(Clone, Copy)]
pub(crate) struct InstanceCount {
    pub instances: u64,
    /// The least distance from an instance to the next object in the file. No instance is larger.
    pub min_gap: u64,
    /// The longest record's values.
    pub max_value_bytes: usize,
}

impl Default for InstanceCount {
    fn default() -> Self {
        Self { instances: 0, min_gap: u64::MAX, max_value_bytes: 0 }
    }
}

impl InstanceCount {
    pub fn add(&mut self, other: Self) {
        self.instances += other.instances;
        self.min_gap = self.min_gap.min(other.min_gap);
        self.max_value_bytes = self.max_value_bytes.max(other.max_value_bytes);
    }
}

/// The arrays of one class whose lengths are equal modulo [`LENGTH_PERIOD`].
#[derive(Clone, Copy, Default)]
pub(crate) struct ArrayCount {
    pub arrays: u64,
    pub elements: u64,
}

/// The lowest and highest id in a block, which lets a search for some objects skip the other blocks.
#[derive(Clone, Copy)]
pub(crate) struct IdRange {
    pub low: u64,
    pub high: u64,
}

const NO_IDS: IdRange = IdRange { low: u64::MAX, high: 0 };

/// The place in `Surveyed::counts` that takes the gaps after objects that are no instances.
const NO_CLASS: usize = 0;

/// What one thread has seen.
pub(crate) struct Surveyed {
    pub classes: Vec<ClassDump>,
    pub roots: Vec<Root>,
    pub count_of_class: HashMap<ObjectId, usize>,
    pub counts: Vec<InstanceCount>,
    pub primitive_arrays: Box<[[ArrayCount; LENGTH_PERIOD]; 8]>,
    pub object_arrays: HashMap<(ObjectId, usize), ArrayCount>,
    /// Each stack chunk, with its size in words.
    pub stack_chunks: Vec<(ObjectId, u32)>,
    pub id_ranges: Vec<(usize, IdRange)>,
    /// Every id, or-ed together.
    pub id_bits: u64,
    /// How often an object had a lower id than the one before it.
    pub descents: u64,
    /// The array of the version String, if it came after the String in this thread's blocks.
    pub version: Option<Vec<u8>>,
}

impl Surveyed {
    /// A class's place in `counts`.
    #[inline(never)]
    pub fn place_of(&mut self, class: ObjectId) -> usize {
        *self.count_of_class.entry(class).or_insert_with(|| {
            self.counts.push(InstanceCount::default());
            self.counts.len() - 1
        })
    }
}

pub(crate) struct Surveyor<'a> {
    seen: Surveyed,
    landmarks: Landmarks,
    /// Present if a graph will be built.
    addresses: Option<AddressWriter<'a>>,
    count_of_class: Memo<usize>,
    version_array: ObjectId,
    block: Option<usize>,
    range: IdRange,
    previous: ObjectId,
    previous_count: usize,
}

impl<'a> Surveyor<'a> {
    pub fn new(landmarks: Landmarks, addresses: Option<AddressWriter<'a>>) -> Self {
        let seen = Surveyed {
            classes: Vec::new(),
            roots: Vec::new(),
            count_of_class: HashMap::new(),
            counts: vec![InstanceCount::default()],
            primitive_arrays: Box::new([[ArrayCount::default(); LENGTH_PERIOD]; 8]),
            object_arrays: HashMap::new(),
            stack_chunks: Vec::new(),
            id_ranges: Vec::new(),
            id_bits: 0,
            descents: 0,
            version: None,
        };
        let (version_array, previous) = Default::default();
        Self {
            seen,
            landmarks,
            addresses,
            count_of_class: Memo::default(),
            version_array,
            block: None,
            range: NO_IDS,
            previous,
            previous_count: NO_CLASS,
        }
    }

    pub fn finish(mut self) -> Surveyed {
        self.end_block();
        self.seen
    }

    fn end_block(&mut self) {
        self.seen.id_ranges.extend(self.block.map(|block| (block, self.range)));
        (self.range, self.previous, self.previous_count) = (NO_IDS, ObjectId::NULL, NO_CLASS);
    }

    #[inline(always)]
    fn object(&mut self, id: ObjectId, count: usize) {
        let before = &mut self.seen.counts[self.previous_count];
        before.min_gap = before.min_gap.min(id.0.wrapping_sub(self.previous.0));
        self.seen.descents += u64::from(id < self.previous);
        self.range = IdRange { low: self.range.low.min(id.0), high: self.range.high.max(id.0) };
        (self.previous, self.previous_count) = (id, count);
        self.address(id);
    }

    #[inline(always)]
    fn address(&mut self, id: ObjectId) {
        self.seen.id_bits |= id.0;
        if let Some(addresses) = &mut self.addresses {
            addresses.insert(id);
        }
    }
}

impl Visitor for Surveyor<'_> {
    fn start_block(&mut self, block: usize) {
        self.end_block();
        self.block = Some(block);
    }

    fn root(&mut self, root: Root) {
        if self.addresses.is_some() {
            self.seen.roots.push(root);
        }
    }

    fn class(&mut self, class: ClassDump) {
        self.address(class.id);
        self.seen.classes.push(class);
    }

    #[inline(always)]
    fn instance(&mut self, Instance { id, class, fields }: Instance) {
        let index = self.count_of_class.get(class.0, || self.seen.place_of(class));
        let count = &mut self.seen.counts[index];
        count.instances += 1;
        count.max_value_bytes = count.max_value_bytes.max(fields.bytes.len());
        self.object(id, index);

        if class == self.landmarks.stack_chunk_class {
            let words = fields.bits_at(self.landmarks.stack_words_offset, BasicType::Int);
            self.seen.stack_chunks.push((id, words.unwrap_or(0) as u32));
        } else if id == self.landmarks.version_string {
            self.version_array = fields.id_at(self.landmarks.string_value_offset);
        }
    }

    #[inline(always)]
    fn array(&mut self, array: Array, piece: Piece) {
        let residue = array.length as usize % LENGTH_PERIOD;
        let count = match self.seen.primitive_arrays.get_mut(array.element as usize) {
            Some(by_residue) => &mut by_residue[residue],
            None => self.seen.object_arrays.entry((array.class, residue)).or_default(),
        };
        count.arrays += 1;
        count.elements += u64::from(array.length);
        self.object(array.id, NO_CLASS);

        if array.id == self.version_array {
            self.seen.version = Some(piece.elements.bytes.to_vec());
        }
    }
}
