//! The mechanism: raw memory, and the slots and bodies laid out in it. When to move or free them is the mover's job.
//!
//! Memory comes in numbered *blocks*. A block is a *region* of bodies or a *page* of slots.
#![allow(unsafe_code)]

mod body;
mod directory;
mod mapping;
mod pages;
mod pool;
mod region;
mod short;
mod slot;

pub(crate) use body::Body;
pub(crate) use directory::{Address, BlockNumber, MAX_REGION_BYTES};
pub(crate) use mapping::{Mapping, prefetch};
pub(crate) use pages::{PageCursor, Pages};
pub(crate) use pool::{Claimant, Pool};
pub(crate) use region::{CopySpace, Region, RegionWriter, Span};
pub(crate) use short::equal;
pub(crate) use slot::Slot;
