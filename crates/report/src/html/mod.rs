//! Findings as one HTML page that needs no other file and no network.
//!
//! Each command has a module that arranges the sentences, tables and charts of [`crate::text`] on a [`Page`].
//! A page is complete without its script, which adds sorting, searching and the treemap. Script and style are in
//! `web/`, and the markup is in `templates/`.
//!
//! A page stays under 2 MB whatever the dump: every text is clipped, and every long list has a budget in bytes.

mod diff;
mod dump;
mod log;
mod page;
mod parts;
mod simulation;

pub use diff::diff;
pub use dump::{DumpReport, VALUES_SHOWN, dump};
pub use log::log;
pub use page::Page;
pub use simulation::simulation;
