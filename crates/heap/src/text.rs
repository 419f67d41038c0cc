//! The handle to UTF-8 text.

use std::fmt;
use std::hash::{Hash, Hasher};

use crate::guard::{Guard, pin};
use crate::handle::Bytes;

/// An immutable string in a [`Heap`](crate::Heap).
///
/// It takes 4 bytes, as does `Option<Str>`, is cheap to clone, and may outlive its heap. Comparing, hashing and
/// printing use the text. The bytes can move, so there is no `Deref`: read them through [`with`](Self::with) or
/// [`get`](Self::get).
///
/// It hashes as `str` does, so a `hashbrown` map with `Str` keys can be searched through a [`Key`](Self::key):
///
/// ```
/// use heapfold_heap::{Heap, Str};
///
/// let heap = Heap::builder().build();
/// let stock = hashbrown::HashMap::<Str, u32>::from_iter([(heap.alloc("apples"), 7)]);
/// assert_eq!(stock.get(&Str::key("apples")), Some(&7));
/// ```
#[derive(Clone, Eq, Ord, PartialEq, PartialOrd)]
pub struct Str(pub(crate) Bytes);

impl Str {
    /// Borrows the text for as long as both the handle and the guard live. See [`pin`].
    #[inline]
    #[allow(unsafe_code)]
    pub fn get<'a>(&'a self, guard: &'a Guard) -> &'a str {
        // SAFETY: a `Str` is only ever made from a `&str`, and its bytes never change (invariant 1).
        unsafe { str::from_utf8_unchecked(self.0.get(guard)) }
    }

    /// Calls `read` with the text, under a guard of its own.
    #[inline]
    pub fn with<R>(&self, read: impl FnOnce(&str) -> R) -> R {
        read(self.get(&pin()))
    }

    /// Whether both handles stem from one allocation, like Java's `==`. Deduplication never changes the answer;
    /// equal [interned](crate::Heap::intern) strings are the same.
    #[inline]
    pub fn same(&self, other: &Self) -> bool {
        self.0.same(&other.0)
    }

    /// The length in bytes.
    pub fn len(&self) -> usize {
        self.with(str::len)
    }

    /// Whether the text is empty.
    pub fn is_empty(&self) -> bool {
        self.with(str::is_empty)
    }

    /// Stands for `text` in a lookup in a `hashbrown` or `indexmap` collection of `Str`, without allocating.
    pub fn key(text: &str) -> impl Hash + hashbrown::Equivalent<Self> {
        Key(text)
    }
}

#[derive(Hash)]
struct Key<'a>(&'a str);

impl hashbrown::Equivalent<Str> for Key<'_> {
    fn equivalent(&self, key: &Str) -> bool {
        key == self.0
    }
}

impl Hash for Str {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.with(|text| text.hash(state));
    }
}

macro_rules! compare_with_text {
    ($($text:ty),*) => {$(
        impl PartialEq<$text> for Str {
            fn eq(&self, other: &$text) -> bool {
                self.with(|text| *text == other[..])
            }
        }

        impl PartialEq<Str> for $text {
            fn eq(&self, other: &Str) -> bool {
                other == self
            }
        }
    )*};
}

compare_with_text!(str, &str, String);

impl fmt::Display for Str {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.with(|text| text.fmt(f))
    }
}

impl fmt::Debug for Str {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.with(|text| text.fmt(f))
    }
}
