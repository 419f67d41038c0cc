//! What a JVM prints or exposes.
//!
//! [`log`] and [`histogram`] read saved text, on any platform. On Linux, `live` looks at a running JVM through `/proc`
//! and its [`perf`] counters, and speaks HotSpot's attach protocol to it, so no JDK is needed.

pub mod histogram;
#[cfg(target_os = "linux")]
pub mod live;
pub mod log;
mod options;
pub mod perf;
mod text;

pub use text::{TextError, decode};
