//! Why a string could not be allocated.

/// The error of [`Heap::try_alloc`](crate::Heap::try_alloc) and its kin. The heap stays usable.
#[derive(Clone, Copy, Debug, Eq, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum AllocError {
    /// The string is longer than [`Heap::MAX_LEN`](crate::Heap::MAX_LEN).
    #[error("a string of {len} bytes is over the limit of {} bytes", crate::Heap::MAX_LEN)]
    TooLong {
        /// The string's length in bytes.
        len: usize,
    },
    /// Even after a full collection there is no room within [`max_bytes`](crate::Builder::max_bytes), the limit
    /// that all heaps of a process share, or what the operating system grants.
    #[error("the string heap is full: drop some strings or long-held guards, or raise its `max_bytes`")]
    Full,
}
