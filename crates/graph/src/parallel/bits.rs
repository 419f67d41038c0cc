//! Bit sets that threads fill together.
//!
//! Every access is relaxed: a bit publishes nothing but itself, and passes are separated by rayon's joins.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::stored::{Loader, Saver, Stored};

/// A fixed number of bits, all clear at first. Pages that are never written take no memory.
pub struct Bits(Vec<AtomicU64>);

impl Bits {
    /// Room for the indexes below `length`.
    pub fn new(length: usize) -> Self {
        Self::from_words(vec![0; length.div_ceil(64)])
    }

    /// Bit `i` is bit `i % 64` of word `i / 64`.
    pub fn from_words(words: Vec<u64>) -> Self {
        // Collecting in place keeps the allocation, and with it the untouched pages.
        Self(words.into_iter().map(AtomicU64::new).collect())
    }

    /// Whether a bit is set.
    #[inline(always)]
    pub fn has(&self, index: impl Into<usize>) -> bool {
        let index = index.into();
        self.word(index / 64) >> (index % 64) & 1 != 0
    }

    /// Sets a bit. True for the one caller that found it clear.
    #[inline(always)]
    pub fn insert(&self, index: impl Into<usize>) -> bool {
        let index = index.into();
        let (word, bit) = (&self.0[index / 64], 1 << (index % 64));
        word.load(Relaxed) & bit == 0 && word.fetch_or(bit, Relaxed) & bit == 0
    }

    /// Bits `64 * index` and up.
    #[inline(always)]
    pub fn word(&self, index: usize) -> u64 {
        self.0[index].load(Relaxed)
    }

    /// All the words, in order.
    pub fn words(&self) -> impl ExactSizeIterator<Item = u64> {
        self.0.iter().map(|word| word.load(Relaxed))
    }
}

/// Sets bits with one atomic operation for each run of them in the same word.
#[derive(Default)]
pub struct BitWriter {
    word: usize,
    pending: u64,
}

impl BitWriter {
    /// Sets a bit of `bits`, by the next [`BitWriter::flush`] at the latest.
    #[inline(always)]
    pub fn insert(&mut self, bits: &Bits, index: impl Into<usize>) {
        let index = index.into();
        if index / 64 != self.word {
            self.flush(bits);
            self.word = index / 64;
        }
        self.pending |= 1 << (index % 64);
    }

    /// Writes out the pending bits.
    #[inline(always)]
    pub fn flush(&mut self, bits: &Bits) {
        if self.pending != 0 {
            bits.0[self.word].fetch_or(std::mem::take(&mut self.pending), Relaxed);
        }
    }
}

/// A finished bit set that numbers its members densely, so that a column needs a row for each member only.
pub struct RankedBits {
    words: Vec<u64>,
    /// The members below each word.
    ranks: Vec<u32>,
    count: u64,
}

impl RankedBits {
    /// Counts the members. Ranks are right for up to `u32::MAX` of them.
    pub fn new(words: Vec<u64>) -> Self {
        let mut count = 0;
        let rank_and_count = |word: &u64| {
            let rank = count as u32;
            count += u64::from(word.count_ones());
            rank
        };
        Self { ranks: words.iter().map(rank_and_count).collect(), words, count }
    }

    /// The number of members.
    pub fn count(&self) -> u64 {
        self.count
    }

    /// The number of members below `index`, if it is one itself.
    #[inline(always)]
    pub fn rank(&self, index: impl Into<usize>) -> Option<u32> {
        let index = index.into();
        let up_to_index = self.words[index / 64] << (63 - index % 64);
        (up_to_index >> 63 != 0).then(|| self.ranks[index / 64] + up_to_index.count_ones() - 1)
    }

    /// The members, ascending.
    pub fn members(&self) -> impl Iterator<Item = usize> {
        self.words.iter().enumerate().flat_map(|(at, &word)| {
            let rests = std::iter::successors(Some(word), |rest| Some(rest & rest.wrapping_sub(1)));
            rests.map_while(u64::lowest_one).map(move |bit| at * 64 + bit as usize)
        })
    }

    /// The member with this rank, by binary search.
    pub fn select(&self, rank: u32) -> usize {
        let word = self.ranks.partition_point(|&below| below <= rank) - 1;
        let remaining = (self.ranks[word]..rank).fold(self.words[word], |bits, _| bits & (bits - 1));
        word * 64 + remaining.trailing_zeros() as usize
    }
}

impl Stored for Bits {
    fn save(&self, saver: &mut impl Saver) {
        self.0.save(saver);
    }

    fn load(loader: &mut impl Loader) -> Option<Self> {
        Stored::load(loader).map(Self)
    }
}

impl Stored for RankedBits {
    fn save(&self, saver: &mut impl Saver) {
        saver.column(&self.words).column(&self.ranks).value(self.count);
    }

    fn load(loader: &mut impl Loader) -> Option<Self> {
        Some(Self { words: loader.column()?, ranks: loader.column()?, count: loader.value()? })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rank_and_select_are_inverses() {
        let members = [0usize, 5, 63, 64, 300, 319];
        let (bits, mut writer) = (Bits::new(320), BitWriter::default());
        members.iter().for_each(|&member| writer.insert(&bits, member));
        writer.flush(&bits);
        let ranked = RankedBits::new(bits.words().collect());
        for index in 0..320 {
            assert_eq!(ranked.rank(index), members.iter().position(|&member| member == index).map(|rank| rank as u32));
        }
        assert_eq!((0..6).map(|rank| ranked.select(rank)).collect::<Vec<_>>(), members);
    }
}
