//! HotSpot's attach protocol, and the checks that come before its one signal.
//!
//! A JVM listens on `/tmp/.java_pidN` once it has been asked to: by SIGQUIT, while a file `.attach_pidN` exists.
//! Each request is one connection, with five NUL-ended words. The answer is a status line and text.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Write};
use std::mem::DropGuard;
use std::os::unix::fs::OpenOptionsExt;
use std::os::unix::net::UnixStream;
use std::thread::sleep;
use std::time::{Duration, Instant};

use nix::sys::socket::{getsockopt, sockopt::PeerCredentials};
use rustix::net::{AddressFamily, SocketAddrUnix, SocketFlags, SocketType};
use rustix::process::{Signal, geteuid};

use super::files::Folder;
use super::interrupts::{self, HeldInterrupts};
use super::jvm::is_on;
use super::{LiveError, LiveJvm};

/// The time that a JVM has to open its socket and answer a first question.
const PATIENCE: Duration = Duration::from_secs(6);
/// How often a wait for an answer checks that the JVM still runs.
const ANSWER_POLL: Duration = Duration::from_millis(100);
const SOCKET_POLL: Duration = Duration::from_millis(2);

/// A JVM that has answered on its attach socket.
pub struct Attached<'a> {
    pub(super) jvm: &'a LiveJvm,
    /// Its `/tmp`, whatever `java.io.tmpdir` says.
    tmp: Folder,
}

impl LiveJvm {
    /// Has the JVM open its attach socket, unless it is open, and checks that it answers. It pauses nothing.
    pub fn attach(&self) -> Result<Attached<'_>, LiveError> {
        let deadline = Instant::now() + PATIENCE;
        self.process.running_status()?;
        if !geteuid().is_root() && geteuid() != self.process.uid {
            return Err(LiveError::Denied);
        }
        let tmp = self.process.folder("/tmp".as_ref()).map_err(|error| self.failed_to("open its /tmp", error))?;
        let socket = match self.connect(&tmp)? {
            Some(socket) => socket,
            None => self.ask_for_socket(&tmp, deadline)?,
        };
        self.exchange(socket, [b"printflag", b"MaxHeapSize", b""], Some(deadline))?;
        Ok(Attached { jvm: self, tmp })
    }

    /// Returns `None` if nothing listens.
    fn connect(&self, tmp: &Folder) -> Result<Option<UnixStream>, LiveError> {
        let path = tmp.path().join(format!(".java_pid{}", self.process.inner_pid));
        let connect = || -> io::Result<_> {
            // A blocking connect would wait for ever on a JVM whose backlog is full.
            let flags = SocketFlags::NONBLOCK | SocketFlags::CLOEXEC;
            let socket = rustix::net::socket_with(AddressFamily::UNIX, SocketType::STREAM, flags, None)?;
            rustix::net::connect(&socket, &SocketAddrUnix::new(&path)?)?;
            Ok((getsockopt(&socket, PeerCredentials)?.pid(), UnixStream::from(socket)))
        };
        match self.process.as_its_user(connect) {
            Ok((peer, socket)) if peer.cast_unsigned() == self.pid() => Ok(Some(socket)),
            Ok(_) => Err(LiveError::ForeignSocket),
            Err(error) => match error.kind() {
                ErrorKind::NotFound | ErrorKind::ConnectionRefused => Ok(None),
                ErrorKind::WouldBlock => Err(LiveError::Silent),
                _ => Err(self.failed_to("connect to its attach socket", error)),
            },
        }
    }

    fn ask_for_socket(&self, tmp: &Folder, deadline: Instant) -> Result<UnixStream, LiveError> {
        self.prove_ready_for_quit()?;
        let _interrupts = HeldInterrupts::new();
        // The JVM also looks in its working folder, but it cannot listen unless its /tmp is writable.
        let request = tmp.path().join(format!(".attach_pid{}", self.process.inner_pid));
        let create = || File::options().write(true).create_new(true).mode(0o600).open(&request);
        let _request = match self.process.as_its_user(create) {
            Ok(_) => Some(DropGuard::new(&request, |request| _ = fs::remove_file(request))),
            // Another tool is attaching, and will remove its own file.
            Err(error) if error.kind() == ErrorKind::AlreadyExists => None,
            Err(error) => return Err(self.failed_to("write to its /tmp", error)),
        };
        self.process.send_quit()?;
        while Instant::now() < deadline {
            sleep(SOCKET_POLL);
            if let Some(socket) = self.connect(tmp)? {
                return Ok(socket);
            }
            self.process.running_status()?;
            interrupts::check()?;
        }
        Err(LiveError::Silent)
    }

    /// Having loaded `libjvm.so` is not enough: the JVM must have started, and be the one that catches the signal.
    fn prove_ready_for_quit(&self) -> Result<(), LiveError> {
        let counters = self.counters();
        let options = self.options(counters.as_ref());
        let capabilities = counters.as_ref().and_then(|counters| counters.text("sun.rt.jvmCapabilities"));
        if capabilities.map_or(is_on(&options, "DisableAttachMechanism"), |bits| !bits.starts_with('1')) {
            return Err(LiveError::AttachDisabled);
        }
        // Under `-Xrs` a handler for SIGQUIT is the application's own, and may well exit.
        let leaves_signals_alone =
            options.iter().any(|option| option == "-Xrs") || is_on(&options, "ReduceSignalUsage");
        let has_started = self.process.threads().iter().any(|thread| thread.name == "Signal Dispatch")
            || counters.is_some_and(|counters| counters.number("sun.rt.createVmEndTime").is_some_and(|time| time > 0));
        let catches_quit = self.process.running_status()?.has_signal("SigCgt", Signal::QUIT.as_raw());
        if has_started && catches_quit && !leaves_signals_alone { Ok(()) } else { Err(LiveError::NotReady) }
    }

    /// With no deadline it waits for as long as the JVM runs: a large heap takes minutes to dump.
    fn exchange(
        &self,
        mut socket: UnixStream,
        words: [&[u8]; 3],
        deadline: Option<Instant>,
    ) -> Result<String, LiveError> {
        let [operation, first, second] = words;
        let request = [b"1", operation, first, second, b"", b""].join(&0);
        socket
            .set_nonblocking(false)
            .and_then(|()| socket.set_read_timeout(Some(ANSWER_POLL)))
            .and_then(|()| socket.write_all(&request))
            .map_err(|_| self.why_hung_up())?;
        let mut answer = Vec::new();
        while let Err(error) = socket.read_to_end(&mut answer) {
            if error.kind() != ErrorKind::WouldBlock {
                return Err(self.why_hung_up());
            }
            self.process.running_status()?;
            interrupts::check()?;
            if deadline.is_some_and(|deadline| Instant::now() > deadline) {
                return Err(LiveError::Silent);
            }
        }
        match String::from_utf8_lossy(&answer).split_once('\n') {
            Some(("0", text)) => Ok(text.to_owned()),
            Some((status, text)) => Err(LiveError::Refused(format!("status {status}: {}", text.trim()))),
            None => Err(self.why_hung_up()),
        }
    }

    fn failed_to(&self, action: &str, error: io::Error) -> LiveError {
        self.process.status().err().unwrap_or_else(|| LiveError::during(action)(error))
    }

    /// A dying process closes its sockets a moment before `/proc` shows it dead.
    fn why_hung_up(&self) -> LiveError {
        sleep(ANSWER_POLL);
        self.process.status().err().unwrap_or(LiveError::Silent)
    }
}

impl Attached<'_> {
    /// Runs an operation with two arguments, and returns its text.
    pub(super) fn request(&self, words: [&[u8]; 3]) -> Result<String, LiveError> {
        let socket = self.jvm.connect(&self.tmp)?.ok_or_else(|| self.jvm.why_hung_up())?;
        self.jvm.exchange(socket, words, None)
    }

    /// The error for an answer that is not the one asked for, which may be because the JVM died while writing it.
    pub(super) fn unexpected(&self, answer: &str) -> LiveError {
        match self.jvm.why_hung_up() {
            LiveError::Silent => LiveError::Refused(answer.lines().last().unwrap_or("nothing").to_owned()),
            gone => gone,
        }
    }
}
