//! The files of `heapfold check`: reports for CI pages, and a first budget.

mod budget;
mod junit;
mod markdown;

pub use budget::budget;
pub use junit::junit;
pub use markdown::markdown;
