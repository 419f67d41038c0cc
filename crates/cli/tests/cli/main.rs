//! The command as users run it, on the fixtures. None of these tests needs a JDK.

#[path = "../support/mod.rs"]
mod support;

mod canary;
mod check;
mod class_layouts;
mod damage;
mod diff;
mod docs;
mod export;
mod formats;
mod histo;
mod html;
#[cfg(target_os = "linux")]
mod index;
mod inspect;
mod log;
mod newcomer;
mod output_files;
mod packed;
mod random_heaps;
mod retained;
mod secrets;
mod simulate;
mod sizes;
#[cfg(target_os = "linux")]
mod spilling;
mod strings;
mod summary;
mod waste;
mod whatif;
