//! One thread's part of the sweep: turns each reference to a String into a holding, or just counts it.

use std::sync::Mutex;

use hashbrown::HashMap;
use heapfold_graph::parallel::{Bits, Buckets, Memo};
use heapfold_graph::{ObjectIndex, Strings, Text, Value};
use heapfold_model::java::MAX_ENUM_CONSTANTS;

use super::counter::{Counter, add_to};
use super::holdings::{Hold, Holding, OwnerId};
use super::wiping::Spread;
use crate::LiveHeap;
use crate::owners::{Owner, Owners};

/// A thread merges this many different references at most, and half as many holdings, before it passes them on.
const MAX_RECENT: u64 = 200_000;

/// Neighbours among this many objects go to one bucket, so that reading their columns misses the cache less.
const NEIGHBOURS: u32 = 256;

/// The references from one owner to a String that has several referrers.
///
/// Those can come from all over the heap, so they wait in buckets, and each String is looked at once for its owner.
pub(super) type SharedString = ((ObjectIndex, OwnerId), u32);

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
    plain_copies: Counter<PlainCopy>,
    recent_shared: Counter<(ObjectIndex, OwnerId)>,
    pub shared: Buckets<SharedString>,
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
        let max_recent = (all_strings / 64).clamp(1 << 12, MAX_RECENT) as usize;
        Self {
            heap,
            strings,
            owners,
            pinned,
            names,
            ids: HashMap::new(),
            recent_ids: Memo::default(),
            plain_copies: Counter::new(max_recent),
            recent_shared: Counter::new(max_recent),
            shared: Buckets::new(all_strings),
            holdings: HashMap::new(),
            max_recent,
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
        let (LiveHeap { graph, liveness }, owner) = (self.heap, self.id_of(owner));
        if liveness.is_shared(string) {
            if self.recent_shared.add((string, owner)) {
                self.flush_shared();
            }
            return;
        }
        let array = self.strings.array(string);
        if array == ObjectIndex::NULL {
            return;
        }
        let shares_array = liveness.is_shared(array);
        if !shares_array
            && self.strings.are_whole()
            && let Some(lower) = graph.lower_equal(array)
        {
            if self.plain_copies.add(PlainCopy::new(lower, owner, self.strings.is_utf16(string))) {
                self.flush_plain_copies();
            }
            return;
        }

        let text @ Text { value, is_utf16 } = self.strings.text(string, array);
        let is_plain = !(self.pin_if_partial(string, array) || shares_array);
        if is_plain && self.strings.has_one_array(value) {
            return self.lone_string(text, array, owner);
        }
        let array = if is_plain { ObjectIndex::NULL } else { array };
        self.add(Hold { value, array, string: ObjectIndex::NULL, owner, is_utf16 }, 1);
    }

    /// Turns one bucket of `shared` into holdings.
    pub fn resolve(&mut self, bucket: Vec<Vec<SharedString>>) {
        let mut references = bucket.concat();
        drop(bucket);
        references.sort_unstable_by_key(|&((string, owner), _)| u64::from(string.0) << 32 | u64::from(owner));
        for alike in references.chunk_by(|a, b| a.0 == b.0) {
            let ((string, owner), array) = (alike[0].0, self.strings.array(alike[0].0.0));
            if array != ObjectIndex::NULL {
                let Text { value, is_utf16 } = self.strings.text(string, array);
                let references = alike.iter().fold(0_u32, |sum, &(_, more)| sum.saturating_add(more));
                self.pin_if_partial(string, array);
                let hold = Hold { value, array, string, owner, is_utf16 };
                self.buckets.push(bucket_hash(value.0), Holding { hold, references });
            }
        }
    }

    /// Whether a String covers only a part of its array, which no fix then frees if others use it too.
    #[inline(always)]
    fn pin_if_partial(&self, string: ObjectIndex, array: ObjectIndex) -> bool {
        let is_partial = self.strings.unused_characters(string, array) > 0;
        if is_partial && self.heap.liveness.is_shared(array) {
            self.pinned.insert(array);
        }
        is_partial
    }

    #[inline]
    fn add(&mut self, hold: Hold, more: u32) {
        add_to(self.holdings.entry(hold).or_default(), more);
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

    /// Puts all that is pending in `shared` and `buckets`.
    pub fn flush(&mut self) {
        self.flush_shared();
        self.flush_plain_copies();
        self.flush_holdings();
    }

    fn flush_shared(&mut self) {
        self.recent_shared.drain().for_each(|shared @ ((string, _), _)| self.shared.push(bucket_hash(string), shared));
    }

    fn flush_plain_copies(&mut self) {
        let holds: Vec<_> = self.plain_copies.drain().map(|(copy, count)| (copy.hold(self.heap), count)).collect();
        holds.into_iter().for_each(|(hold, references)| self.add(hold, references));
    }

    fn flush_holdings(&mut self) {
        for (hold, references) in self.holdings.drain() {
            self.buckets.push(bucket_hash(hold.value.0), Holding { hold, references });
        }
    }
}

/// Multiplying by 2^32 over the golden ratio spreads the neighbourhoods over the buckets.
#[inline(always)]
fn bucket_hash(object: ObjectIndex) -> u32 {
    (object.0 / NEIGHBOURS).wrapping_mul(0x9E37_79B9)
}
