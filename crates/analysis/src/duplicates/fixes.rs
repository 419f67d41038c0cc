//! What several String fixes free together, in any JVM.

use heapfold_graph::{Error, Text};
use rayon::prelude::*;

use super::Duplicates;
use super::holdings::OwnerId;
use super::value::{self, Entry, Interner};

/// The fixes to price. The owners share one interner, so fields that hold the same Strings free them together.
pub(crate) struct StringFixes<'a> {
    pub interned: &'a [OwnerId],
    /// An enum's constant holds its text, so it leaves one String for each value too. It needs no interner.
    pub enums: &'a [OwnerId],
    /// The feature release of the JVM, if it runs with the flag.
    pub flag: Option<u32>,
}

/// The outcome of some [`StringFixes`].
#[derive(Clone, Copy, Default)]
pub(crate) struct Freed {
    pub strings: u64,
    pub array_bytes: u64,
    pub interner_entries: u64,
}

impl Duplicates<'_> {
    /// The owner with this name, if it holds Strings.
    pub(crate) fn owner(&self, name: &str) -> Option<OwnerId> {
        self.owner_names().binary_search_by(|known| known.as_str().cmp(name)).ok().map(|id| id as OwnerId)
    }

    /// The names of the owners that hold Strings, sorted.
    pub fn owner_names(&self) -> &[String] {
        &self.holdings.owner_names
    }

    /// Interns first, and then has the flag share the arrays that are left. One sweep over the holdings.
    pub(crate) fn freed_by(&self, fixes: &StringFixes, array_bytes: impl Fn(Text) -> u64 + Sync) -> Freed {
        let (pinned, mut is_fixed) = (&self.holdings.pinned, vec![None; self.owner_names().len()]);
        fixes.enums.iter().for_each(|&owner| is_fixed[owner as usize] = Some(false));
        fixes.interned.iter().for_each(|&owner| is_fixed[owner as usize] = Some(true));
        let needs_interner = |owner: OwnerId| is_fixed[owner as usize] == Some(true);

        let by_bucket = self.holdings.values().map(|values| {
            let (mut freed, mut interner) = (Freed::default(), Interner::new(1));
            let affected = values.filter(|value| {
                fixes.flag.is_some() || value.iter().any(|holding| is_fixed[holding.hold.owner as usize].is_some())
            });
            for value in affected {
                value::for_each_entry(value, fixes.flag.unwrap_or(0), |holdings| {
                    let (mut entry, mut bytes) = (Entry::of(holdings, pinned), 0);
                    value::for_each_text(holdings, |text, holdings| {
                        bytes = array_bytes(text);
                        interner.intern(holdings, pinned, |owner| is_fixed[owner as usize].map(|_| 0));
                        for (_, interning) in interner.outcomes() {
                            freed.strings += interning.freed_strings();
                            freed.array_bytes += entry.remove(interning.freed_arrays()) * bytes;
                        }
                        freed.interner_entries +=
                            u64::from(holdings.iter().any(|holding| needs_interner(holding.hold.owner)));
                    });
                    freed.array_bytes += fixes.flag.map_or(0, |_| entry.freed_by_flag() * bytes);
                });
            }
            freed
        });
        let lone = (0..).zip(&self.holdings.lone_strings).filter(|&(owner, _)| needs_interner(owner));
        let lone = Freed { interner_entries: lone.map(|(_, strings)| strings).sum(), ..Freed::default() };
        by_bucket.chain([lone]).reduce(Freed::default, |a, b| Freed {
            strings: a.strings + b.strings,
            array_bytes: a.array_bytes + b.array_bytes,
            interner_entries: a.interner_entries + b.interner_entries,
        })
    }

    /// The number of different texts that an owner holds.
    pub(crate) fn distinct(&self, owner: OwnerId) -> u64 {
        self.sums.owners[owner as usize].distinct
    }

    /// Reads those texts, at most `max_characters` of each.
    pub(crate) fn texts_of(&self, owner: OwnerId, max_characters: usize) -> Result<Vec<String>, Error> {
        let held =
            self.holdings.buckets.iter().flatten().map(|holding| holding.hold).filter(|hold| hold.owner == owner);
        let mut texts: Vec<_> = held.map(|hold| Text { value: hold.value, is_utf16: hold.is_utf16 }).collect();
        texts.extend(
            self.holdings.first_lone_texts.iter().filter(|(holder, _)| *holder == owner).map(|&(_, text)| text),
        );
        texts.sort_unstable();
        texts.dedup();
        self.strings.read(&texts, max_characters)
    }
}
