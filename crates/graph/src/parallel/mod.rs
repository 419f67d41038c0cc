//! What the passes over columns share: bit sets, buckets, a memo and a graph traversal, all for many threads.

mod bits;
mod buckets;
mod memo;
mod traverse;

pub use bits::{BitWriter, Bits, RankedBits};
pub use buckets::Buckets;
pub use memo::Memo;
pub use traverse::traverse;
