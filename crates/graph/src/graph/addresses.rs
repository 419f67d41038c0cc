//! Maps an object's address to its dense index.
//!
//! One bit stands for each aligned address, and an object's index is the number of set bits below its own.
//! The bits are kept in chunks, so address ranges with no objects take no space.

use std::sync::{Arc, Mutex};

use hashbrown::HashMap;
use heapfold_hprof::ObjectId;

use crate::parallel::{BitWriter, Bits, Memo, RankedBits};
use crate::stored::{Loader, Saver, Stored};
use crate::{Error, ObjectIndex};

const CHUNK_BITS_LOG: u32 = 20;
const CHUNK_BITS: usize = 1 << CHUNK_BITS_LOG;

/// No id is in this chunk.
const NO_CHUNK: u64 = u64::MAX;

/// The ids seen so far in the first pass.
pub(crate) struct AddressSet {
    /// The low bits that are zero in every id.
    shift: u32,
    max_chunks: usize,
    chunks: Mutex<HashMap<u64, Arc<Bits>>>,
}

impl AddressSet {
    /// A set that refuses to grow much larger than the dump that it describes.
    pub fn new(shift: u32, dump_bytes: u64) -> Self {
        let max_chunks = 512 + dump_bytes as usize / (CHUNK_BITS / 8);
        Self { shift, max_chunks, chunks: Mutex::default() }
    }

    pub fn writer(&self) -> AddressWriter<'_> {
        let (chunk, known) = (Arc::new(Bits::new(0)), HashMap::new());
        AddressWriter { set: self, shift: self.shift, number: NO_CHUNK, chunk, known, bits: BitWriter::default() }
    }

    /// The chunk with this number. Past the limit it is any chunk, since `finish` will fail.
    fn chunk(&self, number: u64) -> Arc<Bits> {
        let mut chunks = self.chunks.lock().expect("no thread panics with the lock");
        match chunks.values().next() {
            Some(any) if chunks.len() > self.max_chunks => any.clone(),
            _ => chunks.entry(number).or_insert_with(|| Arc::new(Bits::new(CHUNK_BITS))).clone(),
        }
    }

    pub fn finish(self) -> Result<AddressMap, Error> {
        let mut chunks: Vec<_> =
            self.chunks.into_inner().expect("no thread panics with the lock").into_iter().collect();
        if chunks.len() > self.max_chunks {
            return Err(Error::ScatteredIds);
        }
        chunks.sort_unstable_by_key(|&(number, _)| number);
        let numbers: Vec<_> = chunks.iter().map(|&(number, _)| number).collect();
        let mut words = Vec::with_capacity(chunks.len() * CHUNK_BITS / 64);
        chunks.into_iter().for_each(|(_, chunk)| words.extend(chunk.words()));
        let bits = RankedBits::new(words);
        if bits.count() >= u32::MAX.into() {
            return Err(Error::TooManyObjects(bits.count()));
        }
        Ok(AddressMap::new(self.shift, numbers, bits))
    }
}

/// One thread's way into an [`AddressSet`]. Its last bits are written when it is dropped.
pub(crate) struct AddressWriter<'a> {
    set: &'a AddressSet,
    shift: u32,
    number: u64,
    chunk: Arc<Bits>,
    known: HashMap<u64, Arc<Bits>>,
    bits: BitWriter,
}

impl AddressWriter<'_> {
    #[inline(always)]
    pub fn insert(&mut self, id: ObjectId) {
        let bit = id.0 >> self.shift;
        if bit >> CHUNK_BITS_LOG != self.number {
            self.enter_chunk(bit >> CHUNK_BITS_LOG);
        }
        self.bits.insert(&self.chunk, bit as usize % CHUNK_BITS);
    }

    #[inline(never)]
    fn enter_chunk(&mut self, number: u64) {
        self.bits.flush(&self.chunk);
        if self.known.len() <= self.set.max_chunks {
            self.chunk = self.known.entry(number).or_insert_with(|| self.set.chunk(number)).clone();
        }
        self.number = number;
    }
}

impl Drop for AddressWriter<'_> {
    fn drop(&mut self) {
        self.bits.flush(&self.chunk);
    }
}

/// The index of every object.
pub(crate) struct AddressMap {
    shift: u32,
    /// The number of each chunk, ascending, and where each number's bits start.
    numbers: Vec<u64>,
    first_bits: HashMap<u64, usize>,
    bits: RankedBits,
}

impl AddressMap {
    fn new(shift: u32, numbers: Vec<u64>, bits: RankedBits) -> Self {
        let first_bits = numbers.iter().enumerate().map(|(order, &number)| (number, order * CHUNK_BITS)).collect();
        Self { shift, numbers, first_bits, bits }
    }

    /// The number of different ids.
    pub fn count(&self) -> u64 {
        self.bits.count()
    }

    /// Null for an id that the dump does not hold.
    #[inline(always)]
    pub fn index(&self, id: ObjectId) -> ObjectIndex {
        self.index_in(id, |chunk| self.first_bits.get(&chunk).copied())
    }

    /// The same, for a thread that asks often.
    #[inline(always)]
    pub fn index_with(&self, id: ObjectId, chunks: &mut Memo<Option<usize>>) -> ObjectIndex {
        self.index_in(id, |chunk| chunks.get(chunk, || self.first_bits.get(&chunk).copied()))
    }

    #[inline(always)]
    fn index_in(&self, id: ObjectId, first_bit: impl FnOnce(u64) -> Option<usize>) -> ObjectIndex {
        let bit = id.0 >> self.shift;
        let Some(first_bit) = first_bit(bit >> CHUNK_BITS_LOG) else { return ObjectIndex::NULL };
        match self.bits.rank(first_bit + bit as usize % CHUNK_BITS) {
            Some(rank) if bit << self.shift == id.0 => ObjectIndex(rank + 1),
            _ => ObjectIndex::NULL,
        }
    }

    pub fn id(&self, index: ObjectIndex) -> ObjectId {
        let Some(rank) = index.0.checked_sub(1) else { return ObjectId::NULL };
        self.id_at(self.bits.select(rank))
    }

    /// Every id, ascending.
    pub fn ids(&self) -> impl Iterator<Item = ObjectId> {
        self.bits.members().map(|bit| self.id_at(bit))
    }

    #[inline]
    fn id_at(&self, bit: usize) -> ObjectId {
        ObjectId((self.numbers[bit / CHUNK_BITS] << CHUNK_BITS_LOG | (bit % CHUNK_BITS) as u64) << self.shift)
    }
}

impl Stored for AddressMap {
    fn save(&self, saver: &mut impl Saver) {
        self.bits.save(saver.value(self.shift).column(&self.numbers));
    }

    fn load(loader: &mut impl Loader) -> Option<Self> {
        Some(Self::new(loader.value()?, loader.column()?, Stored::load(loader)?))
    }
}
