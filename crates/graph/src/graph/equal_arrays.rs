//! Finds the primitive arrays with equal contents, while keeping none of those contents.
//!
//! An array is known by a 128-bit SipHash under a key drawn for this run, so no file can be made to collide.
//! Most copies meet an equal array in their thread's small table of recent digests. The arrays that do not are
//! put in buckets and meet afterwards. Either way a copy comes to name a lower index, and the lowest names none.

use std::hash::{BuildHasher, Hasher, RandomState};
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;
use heapfold_hprof::Piece;
use heapfold_layout::{BasicType, Jvm};
use rayon::prelude::*;
use siphasher::sip128::{Hasher128, SipHasher13};

use crate::ObjectIndex;
use crate::parallel::{BitWriter, Bits, Buckets};

const MAX_RECENT: u64 = 1 << 17;

/// Digests are looked up this many at a time, so that their cache misses overlap.
const BATCH: usize = 128;

/// Words, so that a digest and an index take 20 bytes together.
type Digest = [u32; 4];

/// The keyed hash of one run.
#[derive(Clone, Copy)]
pub(crate) struct Digester(SipHasher13);

impl Digester {
    pub fn new() -> Self {
        let random = RandomState::new();
        Self(SipHasher13::new_with_keys(random.hash_one(0), random.hash_one(1)))
    }

    #[inline(always)]
    pub fn digest(&self, bytes: &[u8]) -> u128 {
        self.0.hash(bytes).as_u128()
    }
}

/// What reading their contents tells of arrays.
pub(crate) struct ArrayFacts {
    pub is_copy: Bits,
    pub has_copies: Bits,
    pub is_blank: Bits,
    /// The arrays of UTF-16 that Latin-1 cannot hold.
    pub needs_utf16: Bits,
    /// Under `-XX:-CompactStrings` every String's `byte[]` is UTF-16, whatever its text.
    pub bytes_are_utf16: bool,
}

impl ArrayFacts {
    pub fn new(rows: usize, jvm: Jvm) -> Self {
        let [is_copy, has_copies, is_blank, needs_utf16] = [rows; 4].map(Bits::new);
        Self {
            is_copy,
            has_copies,
            is_blank,
            needs_utf16,
            bytes_are_utf16: jvm.release.feature >= 9 && !jvm.compact_strings,
        }
    }
}

#[derive(Clone, Copy, Default)]
struct Seen {
    digest: Digest,
    array: ObjectIndex,
}

#[derive(Clone, Copy, Default)]
struct Recent {
    seen: Seen,
    /// Whether it has met a copy since it last saw off a newcomer. Unique values then do not evict repeated ones.
    is_proven: bool,
}

/// One thread's part of the search.
pub(super) struct ArrayReader<'a> {
    facts: &'a ArrayFacts,
    payloads: &'a [AtomicU32],
    digester: Digester,
    /// The state of the array whose pieces are arriving.
    hasher: SipHasher13,
    is_blank: bool,
    batch: Vec<Seen>,
    recent: Vec<Recent>,
    recent_mask: usize,
    copies: BitWriter,
    unmatched: Buckets<Seen>,
}

impl<'a> ArrayReader<'a> {
    /// A reader for a thread's share of this many arrays.
    pub fn new(facts: &'a ArrayFacts, payloads: &'a [AtomicU32], digester: Digester, arrays: u64) -> Self {
        Self {
            facts,
            payloads,
            digester,
            hasher: digester.0,
            is_blank: false,
            batch: Vec::with_capacity(BATCH),
            recent: Vec::new(),
            recent_mask: (arrays / 64).min(MAX_RECENT).next_power_of_two() as usize - 1,
            copies: BitWriter::default(),
            unmatched: Buckets::new(arrays),
        }
    }

    #[inline(always)]
    pub fn read(&mut self, array: ObjectIndex, element: BasicType, piece: Piece) {
        let bytes = piece.elements.bytes;
        self.is_blank = (piece.start == 0 || self.is_blank) && is_blank(bytes);
        let units = bytes.as_chunks().0.iter();
        let all_bits = match element {
            BasicType::Char => units.fold(0, |all, &unit| all | u16::from_be_bytes(unit)),
            BasicType::Byte if self.facts.bytes_are_utf16 => units.fold(0, |all, &unit| all | u16::from_le_bytes(unit)),
            _ => 0,
        };
        if all_bits > 0xFF || self.facts.bytes_are_utf16 && !bytes.len().is_multiple_of(2) {
            self.facts.needs_utf16.insert(array);
        }

        let digest = if piece.start == 0 && piece.is_last {
            self.digester.digest(bytes)
        } else {
            self.hasher.write(bytes);
            if !piece.is_last {
                return;
            }
            std::mem::replace(&mut self.hasher, self.digester.0).finish128().as_u128()
        };
        if self.is_blank {
            self.facts.is_blank.insert(array);
        }
        self.batch.push(Seen { digest: bytemuck::cast(digest ^ element as u128), array });
        if self.batch.len() == BATCH {
            self.look_up_batch();
        }
    }

    #[inline(never)]
    fn look_up_batch(&mut self) {
        self.recent.resize(self.recent_mask + 1, Recent::default());
        let place = |seen: &Seen| seen.digest[1] as usize & self.recent_mask;
        std::hint::black_box(self.batch.iter().fold(0, |sum, seen| sum ^ self.recent[place(seen)].seen.array.0));

        for seen in self.batch.drain(..) {
            let recent = &mut self.recent[place(&seen)];
            let is_equal = recent.seen.digest == seen.digest;
            if is_equal && recent.seen.array < seen.array {
                if !std::mem::replace(&mut recent.is_proven, true) {
                    self.facts.has_copies.insert(recent.seen.array);
                }
                self.payloads[usize::from(seen.array)].store(recent.seen.array.0, Relaxed);
                self.copies.insert(&self.facts.is_copy, seen.array);
            } else {
                if !std::mem::take(&mut recent.is_proven) || is_equal {
                    recent.seen = seen;
                }
                self.unmatched.push(seen.digest[2], seen);
            }
        }
    }

    /// Matches up the arrays that met no equal one in their own thread.
    pub fn merge(readers: Vec<Self>) {
        let Some(&Self { facts, payloads, .. }) = readers.first() else { return };
        let unmatched = readers.into_iter().map(|mut reader| {
            if !reader.batch.is_empty() {
                reader.look_up_batch();
            }
            reader.copies.flush(&facts.is_copy);
            reader.unmatched
        });
        let hash = |seen: &Seen| u64::from(seen.digest[3]) << 32 | u64::from(seen.digest[0]);

        Buckets::merge(unmatched).for_each_init(HashTable::<Seen>::new, |lowest, parts| {
            lowest.clear();
            let mut copies = Vec::new();
            for &seen in parts.iter().flatten() {
                match lowest.entry(hash(&seen), |other| other.digest == seen.digest, hash) {
                    Entry::Vacant(entry) => _ = entry.insert(seen),
                    Entry::Occupied(entry) if entry.get().array < seen.array => copies.push(seen),
                    Entry::Occupied(mut entry) => copies.push(std::mem::replace(entry.get_mut(), seen)),
                }
            }
            for copy in copies {
                let original =
                    lowest.find(hash(&copy), |other| other.digest == copy.digest).map_or(copy.array, |seen| seen.array);
                if original != copy.array {
                    payloads[usize::from(copy.array)].store(original.0, Relaxed);
                    facts.is_copy.insert(copy.array);
                    facts.has_copies.insert(original);
                }
            }
        });
    }
}

#[inline(always)]
fn is_blank(bytes: &[u8]) -> bool {
    // The first test settles nearly every text, of bytes or of chars. The second runs a vector at a time.
    matches!(bytes, [0] | [0, 0, ..])
        && bytes.chunks(256).all(|chunk| chunk.iter().fold(0, |all, byte| all | byte) == 0)
}
