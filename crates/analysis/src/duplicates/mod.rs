//! Duplicate Strings: who holds them, and what the flag or an interner would free.
//!
//! One sweep turns the references to Strings into *holdings*, sorted by value. What any fix does to one value
//! follows from that value's holdings alone, so every figure is a sum over values and nothing is counted twice.
//! Memory grows with the repeated values and the shared Strings, not with the number of Strings.

mod collector;
mod counter;
mod fixes;
mod holdings;
mod sums;
mod value;
mod wiping;

use std::cmp::Reverse;

use heapfold_graph::{Error, Runtime, Strings};
use heapfold_model::cost::{INTERNER_ENTRY_BYTES, difference};
use heapfold_model::strings::{Advice, FieldRow, StringsByField, StringsByValue, ValueRow};
use rayon::prelude::*;

pub(crate) use self::fixes::StringFixes;
use self::holdings::Holdings;
pub(crate) use self::holdings::OwnerId;
use self::sums::Sums;
pub(crate) use self::sums::Totals;
use self::value::Entry;
use crate::LiveHeap;
use crate::owners::{Owners, is_editable};

/// The most co-owners that a row names.
const CO_OWNERS_NAMED: usize = 3;

/// Why a sanitised dump has no duplicate findings.
pub(crate) const WIPED: &str = "the dump was sanitised, so equal and unequal Strings look alike";

/// The duplicate Strings of a heap whose graph was read with its text contents.
pub struct Duplicates<'a> {
    /// The heap.
    pub heap: &'a LiveHeap,
    pub(crate) strings: Strings<'a>,
    holdings: Holdings,
    sums: Sums,
    /// Whether a sanitiser has overwritten the Strings, which leaves only their sizes true.
    pub is_wiped: bool,
}

impl<'a> Duplicates<'a> {
    /// Finds the duplicates and their owners.
    pub fn find(heap: &'a LiveHeap, owners: &Owners) -> Result<Self, Error> {
        let graph = &heap.graph;
        let strings = Strings::new(graph)?;
        let holdings = Holdings::collect(heap, &strings, owners);
        let sums = Sums::of(graph, &strings, &holdings);
        let lost_arrays = || {
            graph.dump.reader.damage().is_empty()
                && sums.totals.table_entries * 2 < sums.totals.strings
                && graph.references_are_wiped()
        };
        let is_wiped = graph.dump.version_is_garbled || sums.spread.looks_wiped() || lost_arrays();
        Ok(Self { heap, strings, holdings, sums, is_wiped })
    }

    pub(crate) fn totals(&self) -> Totals {
        self.sums.totals
    }

    /// The flag is HotSpot's, so no other runtime's Strings are priced with it.
    fn has_flag(&self) -> bool {
        self.heap.graph.dump.inference.runtime == Runtime::Hotspot
    }

    /// One row for each owner, by what interning saves net of the interner. Empty if the contents were wiped.
    pub fn fields(&self) -> Vec<FieldRow> {
        if self.is_wiped {
            return Vec::new();
        }
        let names = &self.holdings.owner_names;
        let mut co_owners = vec![Vec::new(); names.len()];
        for (&(owner, other), &strings) in &self.sums.co_owned {
            co_owners[owner as usize].push((Reverse(strings), other));
        }
        let figures = self.sums.owners.iter().zip(self.sums.flag_bytes());
        let rows = names.iter().zip(figures).zip(co_owners).map(|((owner, (sums, flag_bytes)), mut co_owners)| {
            co_owners.sort_unstable();
            let interner_bytes = sums.distinct * INTERNER_ENTRY_BYTES;
            FieldRow {
                owner: owner.clone(),
                strings: sums.strings,
                distinct: sums.distinct,
                flag_bytes: if self.has_flag() { flag_bytes } else { 0 },
                intern_bytes: sums.intern_bytes,
                interner_bytes,
                advice: if is_editable(owner) {
                    Advice::of(sums.strings, sums.distinct, sums.intern_bytes, interner_bytes)
                } else {
                    Advice::None
                },
                co_owned_bytes: sums.co_owned_bytes,
                co_owners: co_owners
                    .iter()
                    .take(CO_OWNERS_NAMED)
                    .map(|&(_, other)| names[other as usize].clone())
                    .collect(),
            }
        });
        let mut rows: Vec<_> = rows.filter(|row| row.strings > 0).collect();
        rows.sort_by_key(|row| Reverse((difference(row.intern_bytes, row.interner_bytes), row.flag_bytes)));
        rows
    }

    /// The findings of `strings`.
    pub fn by_field(&self) -> StringsByField {
        StringsByField {
            dump: self.heap.info(),
            fields: self.fields(),
            withheld: self.is_wiped.then(|| WIPED.to_owned()),
        }
    }

    /// The findings of `strings --by value`. Only the first `rows_with_text` rows have their text read, up to a length.
    pub fn by_value(&self, rows_with_text: usize, max_characters: usize) -> Result<StringsByValue, Error> {
        let mut repeated: Vec<_> = self
            .holdings
            .values()
            .filter(|_| !self.is_wiped)
            .flat_map_iter(|values| {
                let mut repeated = Vec::new();
                for holdings in values {
                    let array_bytes =
                        if self.has_flag() { self.strings.array_bytes(holdings[0].hold.value) } else { 0 };
                    value::for_each_text(holdings, |text, holdings| {
                        let strings: u64 = value::arrays(holdings).map(|arrays| arrays.string_count()).sum();
                        let flag_bytes = Entry::of(holdings, &self.holdings.pinned).freed_by_flag() * array_bytes;
                        repeated.extend((strings > 1).then_some((Reverse((flag_bytes, strings)), text)));
                    });
                }
                repeated
            })
            .collect();
        repeated.par_sort_unstable();

        let texts: Vec<_> = repeated.iter().take(rows_with_text).map(|&(_, text)| text).collect();
        let texts = self.strings.read(&texts, max_characters)?.into_iter().chain(std::iter::repeat(String::new()));
        let row = |((Reverse((flag_bytes, strings)), _), value)| ValueRow { value, strings, flag_bytes };
        let values = repeated.into_iter().zip(texts).map(row).collect();
        Ok(StringsByValue { dump: self.heap.info(), values, withheld: self.is_wiped.then(|| WIPED.to_owned()) })
    }
}
