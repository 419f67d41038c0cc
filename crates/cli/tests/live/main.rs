//! The command against real JVMs. Every test here is ignored by default; `lab/test` runs them.

#![cfg(target_os = "linux")]

#[path = "../support/mod.rs"]
mod support;

mod canary;
mod capture;
mod class_layouts;
mod dumps;
mod jvms;
mod retained;
mod simulate;
