//! Finds the primitive arrays with equal contents, while keeping none of those contents.
//!
//! An array is known by its digest. Most copies meet an equal array in their thread's table of values that have
//! repeated. The arrays that do not are put in buckets and meet afterwards. Either way a copy comes to name a
//! lower index, and the lowest names none.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;
use heapfold_hprof::Piece;
use heapfold_layout::{BasicType, Jvm};
use rayon::prelude::*;

use super::Digester;
use crate::ObjectIndex;
use crate::parallel::{BitWriter, Bits, Buckets};

/// The most fingerprints that a thread keeps. Its table holds under half as many values.
const MAX_FINGERPRINTS: u64 = 1 << 18;

/// Digests are looked up this many at a time, so that their cache misses overlap.
const BATCH: usize = 128;

/// Words, so that a digest and an index take 20 bytes together.
type Digest = [u32; 4];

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

#[derive(Clone, Copy)]
struct Seen {
    digest: Digest,
    array: ObjectIndex,
}

impl Seen {
    #[inline(always)]
    fn hash(&self) -> u64 {
        u64::from(self.digest[3]) << 32 | u64::from(self.digest[0])
    }
}

/// The lowest array that a thread has met of a value that seems to repeat.
struct Repeated {
    seen: Seen,
    has_copies: bool,
}

/// One thread's part of the search.
pub(super) struct ArrayReader<'a> {
    facts: &'a ArrayFacts,
    payloads: &'a [AtomicU32],
    digester: Digester,
    /// Of the array whose pieces are arriving.
    is_blank: bool,
    batch: Vec<Seen>,
    /// A few bits of each recent digest. A value enters `repeated` when they turn up again, so unique ones stay out.
    fingerprints: Vec<u16>,
    repeated: HashTable<Repeated>,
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
            is_blank: false,
            batch: Vec::with_capacity(BATCH),
            fingerprints: vec![0; (arrays / 32).min(MAX_FINGERPRINTS).next_power_of_two() as usize],
            repeated: HashTable::new(),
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
            self.digester.digest(element, bytes)
        } else {
            self.digester.add_piece(bytes);
            if !piece.is_last {
                return;
            }
            self.digester.end_pieces(element)
        };
        if self.is_blank {
            self.facts.is_blank.insert(array);
        }
        self.batch.push(Seen { digest: bytemuck::cast(digest), array });
        if self.batch.len() == BATCH {
            self.look_up_batch();
        }
    }

    #[inline(never)]
    fn look_up_batch(&mut self) {
        if self.repeated.len() > self.fingerprints.len() / 8 * 3 {
            self.repeated.clear();
        }
        let mask = self.fingerprints.len() - 1;
        let place = |seen: &Seen| seen.digest[1] as usize & mask;
        // No branch waits for these reads, so they stand in for a prefetch.
        let touch = |seen: &Seen| match self.repeated.iter_hash(seen.hash()).next() {
            Some(repeated) => repeated.seen.digest[0] ^ repeated.seen.array.0,
            None => self.fingerprints[place(seen)].into(),
        };
        std::hint::black_box(self.batch.iter().fold(0, |sum, seen| sum ^ touch(seen)));

        for seen in self.batch.drain(..) {
            match self.repeated.find_mut(seen.hash(), |other| other.seen.digest == seen.digest) {
                Some(lower) if lower.seen.array < seen.array => {
                    if !std::mem::replace(&mut lower.has_copies, true) {
                        self.facts.has_copies.insert(lower.seen.array);
                    }
                    self.payloads[usize::from(seen.array)].store(lower.seen.array.0, Relaxed);
                    self.copies.insert(&self.facts.is_copy, seen.array);
                    continue;
                }
                Some(higher) => *higher = Repeated { seen, has_copies: false },
                None => {
                    let fingerprint = seen.digest[2] as u16;
                    if std::mem::replace(&mut self.fingerprints[place(&seen)], fingerprint) == fingerprint {
                        let repeated = Repeated { seen, has_copies: false };
                        self.repeated.insert_unique(seen.hash(), repeated, |other| other.seen.hash());
                    }
                }
            }
            self.unmatched.push(seen.digest[2], seen);
        }
    }

    /// Matches up the arrays that met no equal one in their own thread.
    pub fn merge(readers: Vec<Self>) {
        let Some(&Self { facts, payloads, .. }) = readers.first() else { return };
        let unmatched = readers.into_iter().map(|mut reader| {
            reader.look_up_batch();
            reader.copies.flush(&facts.is_copy);
            reader.unmatched
        });

        Buckets::merge(unmatched).for_each_init(HashTable::<Seen>::new, |lowest, parts| {
            lowest.clear();
            let mut copies = Vec::new();
            for &seen in parts.iter().flatten() {
                match lowest.entry(seen.hash(), |other| other.digest == seen.digest, Seen::hash) {
                    Entry::Vacant(entry) => _ = entry.insert(seen),
                    Entry::Occupied(entry) if entry.get().array < seen.array => copies.push(seen),
                    Entry::Occupied(mut entry) => copies.push(std::mem::replace(entry.get_mut(), seen)),
                }
            }
            for copy in copies {
                let original =
                    lowest.find(copy.hash(), |other| other.digest == copy.digest).map_or(copy.array, |seen| seen.array);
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
