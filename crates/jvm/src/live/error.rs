//! What can stand in the way of looking at a process.

use std::io;
use std::path::PathBuf;

use heapfold_model::units::bytes;

/// Why a process could not be looked at, attached to or dumped. Each message continues "process 12: ".
#[derive(Debug, thiserror::Error)]
pub enum LiveError {
    /// No process has this id.
    #[error("there is no such process")]
    NoSuchProcess,
    /// The id is a thread's.
    #[error("it is a thread of process {process}")]
    Thread {
        /// The thread's process.
        process: u32,
    },
    /// The process is out of this user's reach.
    #[error("it belongs to another user, or hides its files")]
    Denied,
    /// The process has not loaded HotSpot.
    #[error("it is not a HotSpot JVM")]
    NotJvm,
    /// The process ended.
    #[error("it has exited")]
    Exited,
    /// The process is suspended.
    #[error("it is stopped, and cannot answer")]
    Stopped,
    /// The JVM refuses every attach.
    #[error("it runs with -XX:+DisableAttachMechanism")]
    AttachDisabled,
    /// SIGQUIT could end the JVM.
    #[error(
        "it has no attach socket and is not ready for the signal that opens one: it is starting, or runs with -Xrs"
    )]
    NotReady,
    /// The JVM did not open its socket, or did not answer on it.
    #[error("it does not answer")]
    Silent,
    /// The socket with this JVM's name is another's.
    #[error("another process listens on its attach socket, as when containers share /tmp")]
    ForeignSocket,
    /// The JVM answered with an error.
    #[error("it answered: {0}")]
    Refused(String),
    /// The user interrupted heapfold.
    #[error("interrupted")]
    Interrupted,
    /// A dump might fill the disk.
    #[error("its dump may take {}, and {} has room for {}", bytes(*.needed_bytes), .folder.display(), bytes(*.free_bytes))]
    NoRoom {
        /// Where the dump would go.
        folder: PathBuf,
        /// The most that it is likely to take.
        needed_bytes: u64,
        /// The room there.
        free_bytes: u64,
    },
    /// The JVM sees neither the output's folder nor another that it can write to.
    #[error("it has no folder to write a dump in")]
    NowhereToDump,
    /// A system call failed.
    #[error("cannot {action}: {source}")]
    Io {
        /// What was being done.
        action: String,
        /// The system's answer.
        source: io::Error,
    },
}

impl LiveError {
    /// For `map_err`: says what was being done.
    pub(super) fn during<E: Into<io::Error>>(action: impl Into<String>) -> impl FnOnce(E) -> Self {
        |source| Self::Io { action: action.into(), source: source.into() }
    }
}
