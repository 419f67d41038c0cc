//! Holds the handles of the live Strings, and drops each when its time has come.

use std::collections::VecDeque;

use heapfold_heap::Bytes;

/// How long a String lives.
#[derive(Clone, Copy)]
pub(crate) enum Lifetime {
    /// To the end.
    Forever,
    /// Until this many more of its kind have been allocated.
    Window(u64),
    /// For this many times the allocation between young collections.
    Edens(f64),
}

#[derive(Default)]
pub(crate) struct Population {
    long_lived: VecDeque<Bytes>,
    /// The short-lived Strings, by how many more collections they survive.
    short_lived: VecDeque<Vec<Bytes>>,
}

impl Population {
    /// `eden_used` is the share of eden that is filled.
    #[inline]
    pub fn add(&mut self, string: Bytes, lifetime: Lifetime, eden_used: impl FnOnce() -> f64) {
        match lifetime {
            Lifetime::Forever => self.long_lived.push_back(string),
            Lifetime::Window(window) => {
                self.long_lived.push_back(string);
                if self.long_lived.len() as u64 > window {
                    self.long_lived.pop_front();
                }
            }
            Lifetime::Edens(edens) => {
                let collections = (eden_used() + edens) as usize;
                self.short_lived.resize_with(self.short_lived.len().max(collections + 1), Vec::new);
                self.short_lived[collections].push(string);
            }
        }
    }

    /// Drops the Strings that do not survive the coming collection.
    pub fn bury(&mut self) {
        self.short_lived.pop_front();
    }

    pub fn has_short_lived(&self) -> bool {
        !self.short_lived.is_empty()
    }

    pub fn len(&self) -> u64 {
        (self.long_lived.len() + self.short_lived.iter().map(Vec::len).sum::<usize>()) as u64
    }
}
