//! Why a dump cannot be indexed.

/// A reason that nothing can be reported.
#[derive(Debug, thiserror::Error)]
#[expect(missing_docs, reason = "each message says what its variant means")]
pub enum Error {
    #[error(transparent)]
    Read(#[from] heapfold_hprof::Error),
    #[error("its object ids are scattered far more widely than the addresses of any heap")]
    ScatteredIds,
    #[error("it holds {0} objects, and the limit is {max}", max = u32::MAX - 1)]
    TooManyObjects(u64),
}
