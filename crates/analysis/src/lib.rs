//! The questions put to a dump. Each module answers one, with findings from `heapfold-model`.
//!
//! A histogram needs only a [`heapfold_graph::Dump`]. Everything else starts from a [`LiveHeap`].

pub mod class_layout;
pub mod dominators;
pub mod duplicates;
pub mod figures;
mod heap;
pub mod histogram;
pub mod inspect;
pub mod owners;
pub mod retained;
pub mod subject;
pub mod summary;
pub mod tables;
pub mod waste;
pub mod whatif;

pub use heap::LiveHeap;
