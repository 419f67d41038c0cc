//! What the passes over columns share: bit sets, buckets and a graph traversal, all for many threads.

mod bits;
mod buckets;
mod traverse;

pub use bits::{BitWriter, Bits, RankedBits};
pub use buckets::Buckets;
pub use traverse::traverse;
