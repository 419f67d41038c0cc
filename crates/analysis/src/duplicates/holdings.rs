//! Sweeps the live objects for references to Strings, and boils them down to who holds what.

use std::sync::Mutex;

use hashbrown::HashMap;
use heapfold_graph::parallel::{Bits, Buckets};
use heapfold_graph::{ObjectIndex, Strings, Text, Value};
use heapfold_model::java::MAX_ENUM_CONSTANTS;
use rayon::prelude::*;

use super::wiping::Spread;
use crate::LiveHeap;
use crate::owners::{Owner, Owners};

/// A thread merges this many different holdings at most before it puts them in buckets.
const MAX_RECENT: u64 = 100_000;

/// An owner's place among the names of those that hold Strings, which are sorted.
pub type OwnerId = u32;

/// Strings of one value that one owner holds. Sorting gathers a value, within it an array, within that a String.
///
/// Most Strings have one referrer and an array of their own. Those are only counted, with `array` and `string` null.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Hold {
    pub value: Value,
    /// The array, if it or the String has several referrers.
    pub array: ObjectIndex,
    /// The String, if it has several referrers.
    pub string: ObjectIndex,
    pub owner: OwnerId,
    pub is_utf16: bool,
}

/// A [`Hold`], and the number of references that are like it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Holding {
    pub hold: Hold,
    pub references: u32,
}

/// Everything that the sweep found.
pub(super) struct Holdings {
    pub owner_names: Vec<String>,
    /// Each bucket is sorted, and has all the holdings of its values.
    pub buckets: Vec<Vec<Holding>>,
    /// For each owner, the Strings with one referrer whose value is in no other array. They need no holding.
    pub lone_strings: Vec<u64>,
    /// The texts of those, as far as an owner has few enough for an enum.
    pub first_lone_texts: Vec<(OwnerId, Text)>,
    pub lone_array_bytes: u64,
    pub lone_spread: Spread,
    /// The arrays that are never freed, because something other than a whole String holds them too.
    pub pinned: Bits,
    /// The live Strings, those with no array included.
    pub strings: u64,
}

impl Holdings {
    pub fn collect(heap: &LiveHeap, strings: &Strings, owners: &Owners) -> Self {
        let (graph, liveness) = (&heap.graph, &heap.liveness);
        let (pinned, names) = (Bits::new(graph.rows()), Mutex::default());
        let all_strings = strings.class().map_or(0, |class| graph.dump.instances(class));
        let new_collector = || Collector {
            heap,
            strings,
            owners,
            pinned: &pinned,
            names: &names,
            ids: HashMap::new(),
            recent: HashMap::new(),
            max_recent: (all_strings / 64).clamp(1 << 12, MAX_RECENT) as usize,
            buckets: Buckets::new(all_strings),
            lone_strings: Vec::new(),
            first_lone_texts: Vec::new(),
            lone_array_bytes: 0,
            lone_spread: Spread::default(),
            live_strings: 0,
        };

        let string_bits = graph.bits_by_class(|class| Some(class) == strings.class());
        let holders = graph.bits_by_class(|class| graph.has_references(class) && Some(class) != strings.class());
        let mut collectors = graph.sweep_with(new_collector, |collector, rows| {
            for holder in liveness.among(rows.clone(), |word| holders[word]) {
                owners.for_each_held(holder, |target, owner| collector.reference(target, owner));
            }
            collector.live_strings += liveness.among(rows.clone(), |word| string_bits[word]).count() as u64;
            for string in liveness.unreferred_among(rows, |word| string_bits[word]) {
                collector.string(string, owners.nothing());
            }
        });
        owners.roots().for_each(|(target, owner)| collectors[0].reference(target, owner));

        let mut names: Vec<(String, OwnerId)> =
            std::mem::take(&mut *names.lock().expect("no thread panics with the lock")).into_iter().collect();
        names.sort_unstable();
        let mut sorted_id = vec![0; names.len()];
        (0..).zip(&names).for_each(|(sorted, &(_, met))| sorted_id[met as usize] = sorted);

        let (mut lone_strings, mut lone_array_bytes, mut lone_spread, mut live_strings) =
            (vec![0; names.len()], 0, Spread::default(), 0);
        for collector in &mut collectors {
            collector.flush();
            sorted_id.iter().zip(&collector.lone_strings).for_each(|(&id, count)| lone_strings[id as usize] += count);
            lone_array_bytes += collector.lone_array_bytes;
            lone_spread.merge(collector.lone_spread);
            live_strings += collector.live_strings;
        }
        let lone_texts = collectors.iter().flat_map(|collector| &collector.first_lone_texts);
        let first_lone_texts = lone_texts.map(|&(owner, text)| (sorted_id[owner as usize], text)).collect();
        let buckets = Buckets::merge(collectors.into_iter().map(|collector| collector.buckets));
        let buckets = buckets.map(|parts| sort_and_merge(parts, &sorted_id)).collect();
        let owner_names = names.into_iter().map(|(name, _)| name).collect();
        Self {
            owner_names,
            buckets,
            lone_strings,
            first_lone_texts,
            lone_array_bytes,
            lone_spread,
            pinned,
            strings: live_strings,
        }
    }

    /// Each value's holdings, a bucket to a task.
    pub fn values(&self) -> impl ParallelIterator<Item = impl Iterator<Item = &[Holding]>> {
        self.buckets.par_iter().map(|bucket| bucket.chunk_by(|a, b| a.hold.value == b.hold.value))
    }
}

fn sort_and_merge(parts: Vec<Vec<Holding>>, sorted_id: &[OwnerId]) -> Vec<Holding> {
    let mut holdings = parts.concat();
    drop(parts);
    holdings.iter_mut().for_each(|holding| holding.hold.owner = sorted_id[holding.hold.owner as usize]);
    holdings.sort_unstable_by_key(|holding| holding.hold);
    holdings.dedup_by(|later, kept| {
        let is_same = later.hold == kept.hold;
        kept.references = kept.references.saturating_add(if is_same { later.references } else { 0 });
        is_same
    });
    holdings.shrink_to_fit();
    holdings
}

struct Collector<'a> {
    heap: &'a LiveHeap,
    strings: &'a Strings<'a>,
    owners: &'a Owners<'a>,
    pinned: &'a Bits,
    /// Every thread's owners, numbered as they are met, and this thread's copy of the numbers.
    names: &'a Mutex<HashMap<String, OwnerId>>,
    ids: HashMap<Owner, OwnerId>,
    recent: HashMap<Hold, u32>,
    max_recent: usize,
    buckets: Buckets<Holding>,
    lone_strings: Vec<u64>,
    first_lone_texts: Vec<(OwnerId, Text)>,
    lone_array_bytes: u64,
    lone_spread: Spread,
    live_strings: u64,
}

impl Collector<'_> {
    #[inline(always)]
    fn reference(&mut self, target: ObjectIndex, owner: Owner) {
        if self.strings.is_string(target) {
            self.string(target, owner);
        } else if self.strings.could_back_string(target) && self.heap.liveness.is_shared(target) {
            self.pinned.insert(target);
        }
    }

    #[inline(never)]
    fn string(&mut self, string: ObjectIndex, owner: Owner) {
        let array = self.strings.array(string);
        if array == ObjectIndex::NULL {
            return;
        }
        let owner = self.ids.get(&owner).copied().unwrap_or_else(|| self.first_meeting(owner));
        let Text { value, is_utf16 } = self.strings.text(string, array);
        let (shares_string, shares_array) = (self.heap.liveness.is_shared(string), self.heap.liveness.is_shared(array));
        let is_partial = self.strings.unused_characters(string, array) > 0;
        if is_partial && shares_array {
            self.pinned.insert(array);
        }

        let is_plain = !(shares_string || shares_array || is_partial);
        if is_plain && self.strings.has_one_array(value) {
            self.lone_strings[owner as usize] += 1;
            if self.lone_strings[owner as usize] <= MAX_ENUM_CONSTANTS as u64 {
                self.first_lone_texts.push((owner, Text { value, is_utf16 }));
            }
            self.lone_array_bytes += self.heap.graph.bytes(array);
            self.lone_spread.add(&self.heap.graph, array, 1);
            return;
        }
        let array = if is_plain { ObjectIndex::NULL } else { array };
        let string = if shares_string { string } else { ObjectIndex::NULL };
        let references = self.recent.entry(Hold { value, array, string, owner, is_utf16 }).or_default();
        *references = references.saturating_add(1);
        if self.recent.len() >= self.max_recent {
            self.flush();
        }
    }

    #[cold]
    fn first_meeting(&mut self, owner: Owner) -> OwnerId {
        let name = self.owners.name(owner);
        let mut names = self.names.lock().expect("no thread panics with the lock");
        let next = names.len() as OwnerId;
        let id = *names.entry(name).or_insert(next);
        self.lone_strings.resize(names.len(), 0);
        self.ids.insert(owner, id);
        id
    }

    fn flush(&mut self) {
        for (hold, references) in self.recent.drain() {
            // Multiplying by 2^32 over the golden ratio spreads neighbouring indexes over the buckets.
            self.buckets.push(hold.value.0.0.wrapping_mul(0x9E37_79B9), Holding { hold, references });
        }
    }
}
