//! The command as users run it, on the fixtures. None of these tests needs a JDK.

#[path = "../support/mod.rs"]
mod support;

mod canary;
mod check;
mod class_layouts;
mod damage;
mod diff;
mod histo;
mod html;
mod log;
mod newcomer;
mod packed;
mod random_heaps;
mod simulate;
mod sizes;
mod strings;
mod summary;
mod whatif;
