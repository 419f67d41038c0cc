//! Adds every value up, for the heap and for each owner.

use hashbrown::HashMap;
use heapfold_graph::parallel::Bits;
use heapfold_graph::{Graph, ObjectIndex, Strings};
use rayon::prelude::*;

use super::holdings::{Holding, Holdings, OwnerId};
use super::value::{self, Entry, Interner};
use super::wiping::Spread;

/// Shares are kept as integers with this many bits of fraction, so that they add up alike in any order.
const SHARE_FRACTION_BITS: u32 = 40;

/// A String with more owners than this, such as the empty one, says nothing of which to fix together.
const MAX_CO_OWNERS: usize = 8;

/// The figures of all live Strings.
#[derive(Clone, Copy, Default)]
pub(crate) struct Totals {
    pub strings: u64,
    pub distinct: u64,
    pub array_bytes: u64,
    pub table_entries: u64,
    pub flag_bytes: u64,
    /// The Strings that use an array that another already uses, and what arrays of their own would take.
    pub sharing_strings: u64,
    pub sharing_bytes: u64,
}

/// The figures of one owner.
#[derive(Clone, Copy, Default)]
pub(super) struct OwnerSums {
    pub strings: u64,
    pub distinct: u64,
    flag_share: u128,
    pub intern_bytes: u64,
    pub co_owned_bytes: u64,
}

pub(super) struct Sums {
    pub totals: Totals,
    pub spread: Spread,
    pub owners: Vec<OwnerSums>,
    /// For an owner and another, the duplicates of the first that the second holds too.
    pub co_owned: HashMap<(OwnerId, OwnerId), u64>,
}

impl Sums {
    pub fn of(graph: &Graph, strings: &Strings, holdings: &Holdings) -> Self {
        let counted_arrays = Bits::new(graph.rows());
        let string_bytes = strings.class().map_or(0, |class| graph.sizes.instance_bytes(class));
        let adder = Adder { graph, strings, pinned: &holdings.pinned, counted_arrays: &counted_arrays, string_bytes };
        let owners = holdings.owner_names.len();
        let add = |(mut sums, mut interner): (Self, Interner), value| {
            adder.add_value(&mut sums, &mut interner, value);
            (sums, interner)
        };
        let parts = holdings
            .values()
            .fold(|| (Self::new(owners), Interner::new(owners)), |state, values| values.fold(state, add));
        let mut sums = parts.map(|(sums, _)| sums).reduce_with(Self::merge).unwrap_or_else(|| Self::new(owners));

        for (owner, &lone) in sums.owners.iter_mut().zip(&holdings.lone_strings) {
            owner.strings += lone;
            owner.distinct += lone;
            sums.totals.distinct += lone;
            sums.totals.table_entries += lone;
        }
        sums.totals.strings = holdings.strings;
        sums.totals.array_bytes += holdings.lone_array_bytes;
        sums.spread.merge(holdings.lone_spread);
        sums
    }

    fn new(owners: usize) -> Self {
        let (totals, spread, co_owned) = Default::default();
        Self { totals, spread, owners: vec![OwnerSums::default(); owners], co_owned }
    }

    fn merge(mut self, other: Self) -> Self {
        self.totals.distinct += other.totals.distinct;
        self.totals.array_bytes += other.totals.array_bytes;
        self.totals.table_entries += other.totals.table_entries;
        self.totals.flag_bytes += other.totals.flag_bytes;
        self.totals.sharing_strings += other.totals.sharing_strings;
        self.totals.sharing_bytes += other.totals.sharing_bytes;
        self.spread.merge(other.spread);
        for (owner, other) in self.owners.iter_mut().zip(other.owners) {
            owner.strings += other.strings;
            owner.distinct += other.distinct;
            owner.flag_share += other.flag_share;
            owner.intern_bytes += other.intern_bytes;
            owner.co_owned_bytes += other.co_owned_bytes;
        }
        other.co_owned.into_iter().for_each(|(pair, count)| *self.co_owned.entry(pair).or_default() += count);
        self
    }

    /// Each owner's share of the flag's saving in whole bytes. The largest fractions round up, so that they add up.
    pub fn flag_bytes(&self) -> Vec<u64> {
        let mut bytes: Vec<_> =
            self.owners.iter().map(|owner| (owner.flag_share >> SHARE_FRACTION_BITS) as u64).collect();
        let mut by_fraction: Vec<_> = (0..bytes.len()).collect();
        by_fraction.sort_by_key(|&owner| std::cmp::Reverse(self.owners[owner].flag_share % (1 << SHARE_FRACTION_BITS)));
        let missing = self.totals.flag_bytes - bytes.iter().sum::<u64>();
        by_fraction.into_iter().take(missing as usize).for_each(|owner| bytes[owner] += 1);
        bytes
    }
}

struct Adder<'a> {
    graph: &'a Graph,
    strings: &'a Strings<'a>,
    pinned: &'a Bits,
    /// Up to JDK 7u5 one array can serve Strings of several values.
    counted_arrays: &'a Bits,
    string_bytes: u64,
}

impl Adder<'_> {
    fn add_value(&self, sums: &mut Sums, interner: &mut Interner, value: &[Holding]) {
        let array_bytes = self.strings.array_bytes(value[0].hold.value);
        let mut all_arrays = 0;
        for arrays in value::arrays(value) {
            all_arrays += arrays.count;
            sums.totals.array_bytes += match arrays.array() {
                ObjectIndex::NULL => arrays.count * array_bytes,
                _ if self.strings.are_whole() => array_bytes,
                array if self.counted_arrays.insert(array) => self.graph.bytes(array),
                _ => 0,
            };
            let sharing = arrays.string_count() - arrays.count;
            sums.totals.sharing_strings += sharing;
            sums.totals.sharing_bytes += sharing * array_bytes;
        }
        sums.spread.add(self.graph, self.strings.array_of(value[0].hold.value), all_arrays);

        value::for_each_entry(value, self.graph.sizes.jvm.release.feature, |entry| {
            self.add_entry(sums, entry, array_bytes)
        });
        value::for_each_text(value, |_, text| self.add_text(sums, interner, text, array_bytes));
    }

    /// Splits what the flag frees equally among the arrays, an array's part among its Strings, and a String's among its owners.
    fn add_entry(&self, sums: &mut Sums, holdings: &[Holding], array_bytes: u64) {
        let entry = Entry::of(holdings, self.pinned);
        let freed = entry.freed_by_flag() * array_bytes;
        sums.totals.table_entries += 1;
        sums.totals.flag_bytes += freed;
        if freed == 0 {
            return;
        }
        for arrays in value::arrays(holdings) {
            let of_arrays =
                (u128::from(freed) << SHARE_FRACTION_BITS) * u128::from(arrays.count) / u128::from(entry.arrays);
            let all_strings = arrays.string_count();
            for strings in arrays.strings() {
                let share =
                    of_arrays * u128::from(strings.count) / (u128::from(all_strings) * strings.holdings.len() as u128);
                strings.owners().for_each(|owner| sums.owners[owner as usize].flag_share += share);
            }
        }
    }

    fn add_text(&self, sums: &mut Sums, interner: &mut Interner, text: &[Holding], array_bytes: u64) {
        sums.totals.distinct += 1;
        interner.intern(text, self.pinned, |owner| Some(owner as usize));
        for (owner, interning) in interner.outcomes() {
            let owner = &mut sums.owners[owner];
            owner.strings += interning.strings;
            owner.distinct += 1;
            owner.intern_bytes +=
                interning.freed_strings() * self.string_bytes + interning.freed_arrays() * array_bytes;
            owner.co_owned_bytes += interning.co_owned_strings().saturating_sub(1) * (self.string_bytes + array_bytes);
        }

        let shared = value::arrays(text).flat_map(|arrays| arrays.strings());
        for string in shared.filter(|string| (2..=MAX_CO_OWNERS).contains(&string.holdings.len())) {
            for owner in string.owners().filter(|&owner| interner.of(owner as usize).co_owned_strings() > 1) {
                let others = string.owners().filter(|&other| other != owner);
                others.for_each(|other| *sums.co_owned.entry((owner, other)).or_default() += 1);
            }
        }
    }
}
