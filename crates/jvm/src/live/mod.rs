//! A running JVM, in this or another container, reached with no JDK.
//!
//! [`LiveJvm::status`] only reads `/proc` and the JVM's perf counters. [`LiveJvm::attach`] may have to send SIGQUIT,
//! which ends any process that does not expect it, so it first proves that the target is a HotSpot JVM that is ready
//! for it. The JVM's own files are reached through `/proc/PID/root`, under the id that it has in its own namespace.

mod attach;
mod capture;
mod census;
mod error;
mod files;
mod interrupts;
mod jvm;
mod process;
mod status;

pub use attach::Attached;
pub use error::LiveError;
pub use jvm::LiveJvm;
