//! A process as `/proc` shows it.

use std::fs;
use std::io::{self, ErrorKind};
use std::os::fd::OwnedFd;
use std::path::{Path, PathBuf};

use rustix::io::Errno;
use rustix::process::{Gid, Pid, PidfdFlags, Signal, Uid, geteuid, pidfd_open, pidfd_send_signal};

use super::LiveError;

/// The text of a `/proc/PID/status` file.
pub(super) struct StatusFile(pub String);

impl StatusFile {
    /// The words on the line with this key.
    fn words(&self, key: &str) -> impl Iterator<Item = &str> {
        let line = self.0.lines().find_map(|line| line.strip_prefix(key)?.strip_prefix(':'));
        line.unwrap_or_default().split_ascii_whitespace()
    }

    pub fn numbers(&self, key: &str) -> impl Iterator<Item = u64> {
        self.words(key).filter_map(|word| word.parse().ok())
    }

    /// Whether the signal mask with this key holds `signal`.
    pub fn has_signal(&self, key: &str, signal: i32) -> bool {
        let mask = self.words(key).next().and_then(|mask| u128::from_str_radix(mask, 16).ok());
        mask.is_some_and(|mask| mask >> (signal - 1) & 1 == 1)
    }
}

/// A thread of a process.
pub(super) struct Thread {
    /// The first 15 bytes of its name.
    pub name: String,
    folder: PathBuf,
}

impl Thread {
    pub fn cpu_ns(&self) -> Option<u64> {
        read_lossy(&self.folder.join("schedstat")).ok()?.split(' ').next()?.parse().ok()
    }

    /// Whether it is on a processor or waiting for one.
    pub fn is_running(&self) -> bool {
        read_lossy(&self.folder.join("status")).is_ok_and(|text| StatusFile(text).words("State").next() == Some("R"))
    }
}

pub(super) struct Process {
    pub pid: u32,
    /// Its id in its own PID namespace, which names its files.
    pub inner_pid: u64,
    pub uid: Uid,
    pub gid: Gid,
    /// Opened before any check, so that a signal can never reach another process that was given the same id.
    /// Kernels before 5.3 have none, which matters only when a signal is due.
    pidfd: Result<OwnedFd, Errno>,
}

impl Process {
    pub fn open(pid: u32) -> Result<Self, LiveError> {
        let raw = i32::try_from(pid).ok().and_then(Pid::from_raw).ok_or(LiveError::NoSuchProcess)?;
        let pidfd = pidfd_open(raw, PidfdFlags::empty());
        let status = match read_lossy(Path::new(&format!("/proc/{pid}/status"))) {
            Ok(text) => StatusFile(text),
            Err(error) if error.kind() == ErrorKind::PermissionDenied => return Err(LiveError::Denied),
            Err(_) => return Err(LiveError::NoSuchProcess),
        };
        let number = |key, place| status.numbers(key).nth(place).and_then(|number| u32::try_from(number).ok());
        // The second id on a line is the effective one.
        let (Some(process), Some(uid), Some(gid)) = (number("Tgid", 0), number("Uid", 1), number("Gid", 1)) else {
            return Err(LiveError::NoSuchProcess);
        };
        if process != pid {
            return Err(LiveError::Thread { process });
        }
        let inner_pid = status.numbers("NSpid").last().unwrap_or(pid.into());
        Ok(Self { pid, inner_pid, uid: Uid::from_raw(uid), gid: Gid::from_raw(gid), pidfd })
    }

    /// The path of one of its entries in `/proc`.
    pub fn entry(&self, name: &str) -> PathBuf {
        format!("/proc/{}/{name}", self.pid).into()
    }

    pub fn read(&self, name: &str) -> Result<String, LiveError> {
        read_lossy(&self.entry(name)).map_err(|error| match error.kind() {
            ErrorKind::PermissionDenied => LiveError::Denied,
            _ => LiveError::Exited,
        })
    }

    /// Fails if it has exited, even if its parent has not noticed.
    pub fn status(&self) -> Result<StatusFile, LiveError> {
        let status = StatusFile(self.read("status")?);
        if matches!(status.words("State").next(), Some("Z" | "X")) { Err(LiveError::Exited) } else { Ok(status) }
    }

    /// Fails if it has exited or is stopped.
    pub fn running_status(&self) -> Result<StatusFile, LiveError> {
        let status = self.status()?;
        if matches!(status.words("State").next(), Some("T" | "t")) { Err(LiveError::Stopped) } else { Ok(status) }
    }

    pub fn threads(&self) -> Vec<Thread> {
        let thread = |entry: fs::DirEntry| {
            let name = read_lossy(&entry.path().join("comm")).ok()?.trim_end().to_owned();
            Some(Thread { name, folder: entry.path() })
        };
        fs::read_dir(self.entry("task")).into_iter().flatten().flatten().filter_map(thread).collect()
    }

    /// Sends SIGQUIT. The caller has proved that this does no harm.
    pub fn send_quit(&self) -> Result<(), LiveError> {
        let sent = self.pidfd.as_ref().map_err(|&errno| errno).and_then(|fd| pidfd_send_signal(fd, Signal::QUIT));
        sent.map_err(|errno| match errno {
            Errno::SRCH => LiveError::Exited,
            _ => LiveError::during("signal it through a pidfd, which needs Linux 5.3")(errno),
        })
    }

    /// Whether root is looking at another user's process.
    pub fn is_another_users(&self) -> bool {
        geteuid().is_root() && (self.uid, self.gid) != (geteuid(), rustix::process::getegid())
    }

    /// Runs `work` as the process's user. JDK 8 accepts no other client, not even root.
    pub fn as_its_user<T: Send>(&self, work: impl FnOnce() -> io::Result<T> + Send) -> io::Result<T> {
        if !self.is_another_users() {
            return work();
        }
        // Credentials belong to a thread, and these end with it.
        let (uid, gid) = (self.uid, self.gid);
        let switch_and_work = move || {
            rustix::thread::set_thread_res_gid(None, gid, None)?;
            rustix::thread::set_thread_res_uid(None, uid, None)?;
            work()
        };
        std::thread::scope(|scope| scope.spawn(switch_and_work).join())
            .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }
}

/// Names and paths in `/proc` are any bytes.
pub(super) fn read_lossy(path: &Path) -> io::Result<String> {
    fs::read(path).map(String::from_utf8_lossy_owned)
}
