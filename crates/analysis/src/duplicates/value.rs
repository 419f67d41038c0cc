//! What the flag and an interner do to the Strings of one value. Every saving is a sum of these.

use std::ops::AddAssign;

use heapfold_graph::parallel::Bits;
use heapfold_graph::{ObjectIndex, Text};

use super::holdings::{Holding, OwnerId};

/// Like objects, as `count` times the holdings of one: a single known object, or many that were only counted.
#[derive(Clone, Copy)]
pub(super) struct Alike<'a> {
    pub count: u64,
    pub holdings: &'a [Holding],
}

/// Splits sorted holdings by an object, where null means that each reference has an object of its own.
fn split(holdings: &[Holding], object: impl Fn(&Holding) -> ObjectIndex + Copy) -> impl Iterator<Item = Alike<'_>> {
    holdings.chunk_by(move |a, b| object(a) == object(b) && object(a) != ObjectIndex::NULL).map(move |holdings| {
        let count = if object(&holdings[0]) == ObjectIndex::NULL { holdings[0].references.into() } else { 1 };
        Alike { count, holdings }
    })
}

/// The arrays of a value.
pub(super) fn arrays(value: &[Holding]) -> impl Iterator<Item = Alike<'_>> {
    split(value, |holding| holding.hold.array)
}

impl<'a> Alike<'a> {
    /// The array, or null for counted ones.
    pub fn array(self) -> ObjectIndex {
        self.holdings[0].hold.array
    }

    /// The Strings on these arrays. Each String's holdings name its owners.
    pub fn strings(self) -> impl Iterator<Item = Alike<'a>> {
        split(self.holdings, |holding| holding.hold.string)
    }

    pub fn string_count(self) -> u64 {
        self.strings().map(|strings| strings.count).sum()
    }

    pub fn owners(self) -> impl Iterator<Item = OwnerId> {
        self.holdings.iter().map(|holding| holding.hold.owner)
    }
}

/// Shows `visit` the holdings of each text of a value. Rarely, Latin-1 and UTF-16 texts have the same bytes.
pub(super) fn for_each_text(value: &[Holding], mut visit: impl FnMut(Text, &[Holding])) {
    let text = |holdings: &[Holding]| Text { value: holdings[0].hold.value, is_utf16: holdings[0].hold.is_utf16 };
    if value.iter().all(|holding| holding.hold.is_utf16 == value[0].hold.is_utf16) {
        return visit(text(value), value);
    }
    let texts: (Vec<_>, Vec<_>) = value.iter().partition(|holding| holding.hold.is_utf16);
    [texts.0, texts.1].iter().for_each(|holdings| visit(text(holdings), holdings));
}

/// Shows `visit` the holdings that share one entry in the flag's table. From JDK 17 it compares bytes alone.
pub(super) fn for_each_entry(value: &[Holding], jdk: u32, mut visit: impl FnMut(&[Holding])) {
    if jdk >= 17 { visit(value) } else { for_each_text(value, |_, holdings| visit(holdings)) }
}

/// The arrays of one table entry.
#[derive(Clone, Copy, Default)]
pub(super) struct Entry {
    pub arrays: u64,
    pinned: u64,
}

impl Entry {
    pub fn of(holdings: &[Holding], pinned: &Bits) -> Self {
        arrays(holdings).fold(Self::default(), |entry, arrays| Self {
            arrays: entry.arrays + arrays.count,
            pinned: entry.pinned + u64::from(pinned.has(arrays.array())),
        })
    }

    /// Takes out arrays that another fix frees, and returns how many could go.
    pub fn remove(&mut self, arrays: u64) -> u64 {
        let removed = arrays.min(self.freed_by_flag());
        self.arrays -= removed;
        removed
    }

    /// The arrays that the flag frees: all but one, or all but those that something else holds.
    pub fn freed_by_flag(self) -> u64 {
        self.arrays - self.pinned.max(1)
    }
}

/// What interning one text does for one group of owners.
#[derive(Clone, Copy, Default)]
pub(super) struct Interning {
    /// The Strings that the group holds.
    pub strings: u64,
    /// Those that nothing else holds, and the arrays that nothing but those holds.
    own_strings: u64,
    own_arrays: u64,
    /// Those of `own_strings` whose array is one of `own_arrays`.
    strings_on_own_arrays: u64,
}

impl AddAssign for Interning {
    fn add_assign(&mut self, other: Self) {
        self.strings += other.strings;
        self.own_strings += other.own_strings;
        self.own_arrays += other.own_arrays;
        self.strings_on_own_arrays += other.strings_on_own_arrays;
    }
}

impl Interning {
    /// The Strings that something outside the group holds too.
    pub fn co_owned_strings(self) -> u64 {
        self.strings - self.own_strings
    }

    /// One String stays. Where the group has one that stays anyway, that is the one.
    pub fn freed_strings(self) -> u64 {
        self.own_strings - u64::from(self.co_owned_strings() == 0)
    }

    /// Likewise for the array.
    pub fn freed_arrays(self) -> u64 {
        self.own_arrays - u64::from(self.strings_on_own_arrays == self.strings)
    }
}

/// Works out interning for many groups of owners at once, in time linear in the holdings.
pub(super) struct Interner {
    by_group: Vec<Interning>,
    /// The groups that hold the current text.
    groups: Vec<usize>,
}

impl Interner {
    pub fn new(groups: usize) -> Self {
        Self { by_group: vec![Interning::default(); groups], groups: Vec::new() }
    }

    /// Interns one text, apart for each group that holds it. A group's owners are neighbours, or it is the only one.
    pub fn intern(&mut self, text: &[Holding], pinned: &Bits, group_of: impl Fn(OwnerId) -> Option<usize>) {
        self.groups.drain(..).for_each(|group| self.by_group[group] = Interning::default());
        let sole_group = |alike: Alike| {
            let first = group_of(alike.holdings[0].hold.owner);
            first.filter(|_| alike.owners().all(|owner| group_of(owner) == first))
        };
        for arrays in arrays(text) {
            for strings in arrays.strings() {
                let own_strings = if sole_group(strings).is_some() { strings.count } else { 0 };
                let mut previous = None;
                for group in
                    strings.owners().filter_map(&group_of).filter(|&group| previous.replace(group) != Some(group))
                {
                    self.add(group, Interning { strings: strings.count, own_strings, ..Interning::default() });
                }
            }
            if let Some(group) = sole_group(arrays).filter(|_| !pinned.has(arrays.array())) {
                let strings_on_own_arrays = arrays.string_count();
                self.add(group, Interning { own_arrays: arrays.count, strings_on_own_arrays, ..Interning::default() });
            }
        }
    }

    fn add(&mut self, group: usize, interning: Interning) {
        if self.by_group[group].strings == 0 {
            self.groups.push(group);
        }
        self.by_group[group] += interning;
    }

    /// The outcome for one group, of the text last interned.
    pub fn of(&self, group: usize) -> Interning {
        self.by_group[group]
    }

    /// The groups that hold the text last interned, with their outcomes.
    pub fn outcomes(&self) -> impl Iterator<Item = (usize, Interning)> {
        self.groups.iter().map(|&group| (group, self.by_group[group]))
    }
}
