//! One thread's part of the sweep: turns each reference to a String into a holding, or just counts it.

use std::sync::Mutex;

use hashbrown::HashMap;
use heapfold_graph::parallel::{Bits, Buckets, Memo};
use heapfold_graph::{ObjectIndex, Strings, Text, Value};
use heapfold_model::java::MAX_ENUM_CONSTANTS;

use super::holdings::{Hold, Holding, OwnerId};
use super::wiping::Spread;
use crate::LiveHeap;
use crate::owners::{Owner, Owners};

/// A thread merges this many different plain copies at most, and half as many holdings, before it passes them on.
const MAX_RECENT: u64 = 200_000;

/// Plain copies are counted this many at a time, so that their cache misses overlap.
const BATCH: usize = 256;

/// The common case in 64 bits: a String with one referrer, whose own array is a copy of a lower one.
///
/// Most copies of a value name the same lower array, so the way on to the lowest is taken once for them all.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct PlainCopy(u64);

impl PlainCopy {
    #[inline(always)]
    fn new(lower: ObjectIndex, owner: OwnerId, is_utf16: bool) -> Self {
        Self(u64::from(owner) << 33 | u64::from(is_utf16) << 32 | u64::from(lower.0))
    }

    fn hold(self, heap: &LiveHeap) -> Hold {
        Hold {
            value: Value(heap.graph.original(ObjectIndex(self.0 as u32))),
            array: ObjectIndex::NULL,
            string: ObjectIndex::NULL,
            owner: (self.0 >> 33) as OwnerId,
            is_utf16: self.0 >> 32 & 1 != 0,
        }
    }
}

/// Every thread's owners, numbered as they are met.
pub(super) type OwnerNames = Mutex<HashMap<String, OwnerId>>;

/// Its public fields are its share of those of `Holdings`, once it is flushed.
pub(super) struct Collector<'a> {
    heap: &'a LiveHeap,
    strings: &'a Strings<'a>,
    owners: &'a Owners<'a>,
    pinned: &'a Bits,
    names: &'a OwnerNames,
    /// This thread's copy of the numbers in `names`.
    ids: HashMap<Owner, OwnerId>,
    recent_ids: Memo<OwnerId>,
    batch: Vec<PlainCopy>,
    plain_copies: HashMap<PlainCopy, u32>,
    holdings: HashMap<Hold, u32>,
    max_recent: usize,
    pub buckets: Buckets<Holding>,
    pub lone_strings: Vec<u64>,
    pub first_lone_texts: Vec<(OwnerId, Text)>,
    pub lone_array_bytes: u64,
    pub lone_spread: Spread,
    pub live_strings: u64,
}

impl<'a> Collector<'a> {
    pub fn new(
        heap: &'a LiveHeap,
        strings: &'a Strings<'a>,
        owners: &'a Owners<'a>,
        pinned: &'a Bits,
        names: &'a OwnerNames,
    ) -> Self {
        let all_strings = strings.class().map_or(0, |class| heap.graph.dump.instances(class));
        Self {
            heap,
            strings,
            owners,
            pinned,
            names,
            ids: HashMap::new(),
            recent_ids: Memo::default(),
            batch: Vec::with_capacity(BATCH),
            plain_copies: HashMap::new(),
            holdings: HashMap::new(),
            max_recent: (all_strings / 64).clamp(1 << 12, MAX_RECENT) as usize,
            buckets: Buckets::new(all_strings),
            lone_strings: Vec::new(),
            first_lone_texts: Vec::new(),
            lone_array_bytes: 0,
            lone_spread: Spread::default(),
            live_strings: 0,
        }
    }

    /// Takes note of a reference to anything.
    #[inline(always)]
    pub fn reference(&mut self, target: ObjectIndex, owner: Owner) {
        if self.strings.is_string(target) {
            self.string(target, owner);
        } else if self.strings.could_back_string(target) && self.heap.liveness.is_shared(target) {
            self.pinned.insert(target);
        }
    }

    #[inline(never)]
    fn string(&mut self, string: ObjectIndex, owner: Owner) {
        let (LiveHeap { graph, liveness }, array) = (self.heap, self.strings.array(string));
        if array == ObjectIndex::NULL {
            return;
        }
        let owner = self.id_of(owner);
        let (shares_string, shares_array) = (liveness.is_shared(string), liveness.is_shared(array));
        if !(shares_string || shares_array)
            && self.strings.are_whole()
            && let Some(lower) = graph.lower_equal(array)
        {
            self.batch.push(PlainCopy::new(lower, owner, self.strings.is_utf16(string)));
            if self.batch.len() == BATCH {
                self.count_batch();
            }
            return;
        }

        let text @ Text { value, is_utf16 } = self.strings.text(string, array);
        let is_partial = self.strings.unused_characters(string, array) > 0;
        if is_partial && shares_array {
            self.pinned.insert(array);
        }
        let is_plain = !(shares_string || shares_array || is_partial);
        if is_plain && self.strings.has_one_array(value) {
            return self.lone_string(text, array, owner);
        }
        let array = if is_plain { ObjectIndex::NULL } else { array };
        let string = if shares_string { string } else { ObjectIndex::NULL };
        self.add(Hold { value, array, string, owner, is_utf16 }, 1);
    }

    #[inline]
    fn add(&mut self, hold: Hold, more: u32) {
        let references = self.holdings.entry(hold).or_default();
        *references = references.saturating_add(more);
        if self.holdings.len() >= self.max_recent / 2 {
            self.flush_holdings();
        }
    }

    #[inline(always)]
    fn lone_string(&mut self, text: Text, array: ObjectIndex, owner: OwnerId) {
        self.lone_strings[owner as usize] += 1;
        if self.lone_strings[owner as usize] <= MAX_ENUM_CONSTANTS as u64 {
            self.first_lone_texts.push((owner, text));
        }
        self.lone_array_bytes += self.heap.graph.bytes(array);
        self.lone_spread.add(&self.heap.graph, array, 1);
    }

    #[inline(always)]
    fn id_of(&mut self, owner: Owner) -> OwnerId {
        let first_meeting = || {
            let name = self.owners.name(owner);
            let mut names = self.names.lock().expect("no thread panics with the lock");
            let next = names.len() as OwnerId;
            let id = *names.entry(name).or_insert(next);
            self.lone_strings.resize(names.len(), 0);
            id
        };
        self.recent_ids.get(owner.0, || *self.ids.entry(owner).or_insert_with(first_meeting))
    }

    #[inline(never)]
    fn count_batch(&mut self) {
        // There are fewer Strings than 2^32, and each is counted once.
        self.batch.drain(..).for_each(|copy| *self.plain_copies.entry(copy).or_default() += 1);
        if self.plain_copies.len() >= self.max_recent {
            self.flush_plain_copies();
        }
    }

    /// Puts all that is pending in `buckets`.
    pub fn flush(&mut self) {
        self.count_batch();
        self.flush_plain_copies();
        self.flush_holdings();
    }

    fn flush_plain_copies(&mut self) {
        let mut plain_copies = std::mem::take(&mut self.plain_copies);
        plain_copies.drain().for_each(|(copy, references)| self.add(copy.hold(self.heap), references));
        self.plain_copies = plain_copies;
    }

    fn flush_holdings(&mut self) {
        for (hold, references) in self.holdings.drain() {
            // Multiplying by 2^32 over the golden ratio spreads neighbouring indexes over the buckets.
            self.buckets.push(hold.value.0.0.wrapping_mul(0x9E37_79B9), Holding { hold, references });
        }
    }
}
