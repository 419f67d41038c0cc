//! The index of a heap dump, in three steps. A question takes only the steps that it needs.
//!
//! | step | passes | memory | gives |
//! |---|---|---|---|
//! | [`Dump`] | one | flat | classes, the JVM's layout, counts and exact sizes |
//! | [`Graph`] | a second | 6 bytes an object and 4 a reference | each object's class and references; equal arrays |
//! | [`Liveness`] | none | 3 bits an object | what is garbage, and what has several referrers |
//!
//! Objects are numbered densely in address order, and everything known of them is a column indexed by that
//! number. All results are the same for any number of threads.

mod dump;
mod error;
mod graph;
mod liveness;
pub mod parallel;
pub mod stored;
mod strings;

pub use dump::{
    Assumptions, Class, ClassIndex, Classes, Dump, Fetched, FieldId, Form, Inference, Runtime, Sizes, Slot,
    StaticField, Tally, histogram_name,
};
pub use error::Error;
pub use graph::{Contents, Graph, ObjectIndex};
pub use liveness::{CountsAll, Liveness};
pub use strings::{Strings, Text, Value};
