//! A string heap in which long-lived equal strings come to share their bytes, as they do in a JVM that runs with
//! `-XX:+UseStringDeduplication`.
//!
//! [`Heap::alloc`] copies the text and never hashes it. A background thread ages the strings, and looks up those that
//! survive in a weak table. A duplicate then costs 12 bytes, handle included, and keeps its identity.
//!
//! ```
//! use heapfold_heap::{Heap, Str};
//!
//! let heap = Heap::builder().build();
//! let regions: Vec<Str> = (0..1000).map(|_| heap.alloc("US-EAST")).collect();
//!
//! heap.collect(); // What the thread would do within a second.
//! assert_eq!(heap.stats().total.deduplicated, 999);
//! assert_eq!(regions[0], regions[1]);
//! assert!(!regions[0].same(&regions[1]));
//! assert!(regions[0].with(|text| text.starts_with("US")));
//! ```
//!
//! # How it works
//!
//! A handle names a *slot*, which never moves. The slot holds a count of handles and the address of a *body*: the
//! length and the bytes. Each thread bumps through an *eden* region of its own. One *mover* at a time (the background
//! thread, or a caller of [`Heap::collect`] and its kin) does the rest:
//!
//! 1. A young collection ages the *spans* of bodies allocated since the last one. A span becomes a candidate when it
//!    reaches the age threshold, or sooner if survivor space overflows. This is G1's rule.
//! 2. Draining looks up each live candidate. A hit repoints the slot at the old body; a miss copies the body to old
//!    space first. The span is then retired whole, so a duplicate never becomes old garbage.
//! 3. A sweep frees dead old slots, and with the last of them the body and its table entry. It also compacts.
//!
//! # Why readers are safe
//!
//! The `unsafe` code rests on five invariants, which the `mover` module upholds:
//!
//! 1. A published body's length and bytes never change, and every body that a slot ever names holds the same bytes.
//! 2. After allocation, only the mover writes a slot's body address, a body's link word or the table.
//! 3. Every table entry and every shared body is in old space. A young body links to its one slot.
//! 4. A region is retired only when no slot and no entry names it, and is reused only after every [`Guard`] that was
//!    pinned before then has gone.
//! 5. A count never rises from zero. Only the mover frees a slot, and only when its count is zero.
//!
//! Locks are taken in this order: mover, interner shard, nursery or slot pages, pool, directory.

mod background;
mod builder;
mod eden;
mod error;
mod guard;
mod handle;
mod heap;
mod interner;
mod memory;
mod mover;
mod nursery;
#[cfg(feature = "serde")]
mod serde;
mod shared;
mod stats;
mod sync;
#[cfg(test)]
mod tests;
mod text;

pub use builder::Builder;
pub use error::AllocError;
pub use guard::{Guard, pin};
pub use handle::Bytes;
pub use heap::Heap;
pub use stats::{Inspection, Stats, Work};
pub use text::Str;
