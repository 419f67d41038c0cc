//! The command as users run it, on the fixtures. None of these tests needs a JDK.

#[path = "../support/mod.rs"]
mod support;

mod canary;
mod class_layouts;
mod diff;
mod log;
mod simulate;
mod sizes;
