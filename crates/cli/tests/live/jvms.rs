//! Starts the processes that the live tests look at. Each is ended when its handle is dropped.

use std::fs;
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use crate::support::{Run, lab, repository};

pub const FLAG: &str = "-XX:+UseStringDeduplication";
pub const G1: &str = "-XX:+UseG1GC";
/// The arguments of `Load`: Strings, distinct values and length.
pub const SMALL: [&str; 3] = ["1000", "10", "20"];

/// `Load`, compiled for every JDK.
static CLASSES: LazyLock<PathBuf> = LazyLock::new(|| {
    let classes = Path::new(env!("CARGO_TARGET_TMPDIR")).join("dedup-classes");
    fs::create_dir_all(&classes).unwrap();
    let source = repository().join("lab/src/dedup/Load.java");
    Run::of(Command::new(lab("jdk", &["8"]).join("bin/javac")).arg("-d").arg(&classes).arg(source)).exits(0);
    classes
});

pub struct Started {
    child: Child,
    pub pid: String,
}

impl Started {
    /// Runs `Load` until it has aged its Strings and gone quiet.
    pub fn jvm(jdk: &str, options: &[&str], load: [&str; 3]) -> Self {
        Self::jvm_under(&["env"], jdk, options, load)
    }

    /// The same, through a command that ends by running its arguments.
    pub fn jvm_under(launcher: &[&str], jdk: &str, options: &[&str], load: [&str; 3]) -> Self {
        let mut command = Command::new(launcher[0]);
        command.args(&launcher[1..]).arg(lab("jdk", &[jdk]).join("bin/java")).args(["-Xms160m", "-Xmx160m", "-Xmn16m"]);
        Self::until_ready(
            command.args(options).args(["-cp", "/proc/self/cwd", "Load"]).args(load).arg("120").current_dir(&*CLASSES),
        )
    }

    /// Runs a command until it prints a line that begins with `ready`.
    pub fn until_ready(command: &mut Command) -> Self {
        let child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut started = Self { pid: child.id().to_string(), child };
        let mut lines = BufReader::new(started.child.stdout.as_mut().unwrap()).lines();
        assert!(lines.any(|line| line.unwrap().starts_with("ready")), "{command:?} ended early");
        started
    }

    pub fn signal(&self, name: &str) {
        Run::of(Command::new("sh").args(["-c", r#"kill -s "$0" "$1""#, name, &self.pid])).exits(0);
    }

    pub fn proc_file(&self, name: &str) -> String {
        fs::read_to_string(format!("/proc/{}/{name}", self.pid)).unwrap()
    }

    /// Whether it has been attached to.
    pub fn listens(&self) -> bool {
        let threads = fs::read_dir(format!("/proc/{}/task", self.pid)).unwrap();
        threads
            .flatten()
            .any(|thread| fs::read(thread.path().join("comm")).is_ok_and(|name| name == b"Attach Listener\n"))
    }

    pub fn attach_file(&self) -> PathBuf {
        format!("/tmp/.attach_pid{}", self.pid).into()
    }

    /// Checks that it still runs, has printed nothing since `ready` (SIGQUIT prints threads), and has no attach file.
    #[track_caller]
    pub fn assert_unharmed(mut self) {
        assert!(self.child.try_wait().unwrap().is_none(), "it has exited");
        assert!(!self.attach_file().exists());
        self.end();
        let mut printed = String::new();
        self.child.stdout.take().unwrap().read_to_string(&mut printed).unwrap();
        assert_eq!(printed, "");
    }

    /// A JVM that ends on SIGTERM removes its own files from /tmp.
    fn end(&mut self) {
        if self.child.try_wait().unwrap().is_none() {
            self.signal("TERM");
            let deadline = Instant::now() + Duration::from_secs(1);
            while self.child.try_wait().unwrap().is_none() && Instant::now() < deadline {
                std::thread::sleep(Duration::from_millis(10));
            }
            _ = self.child.kill();
            _ = self.child.wait();
        }
    }
}

impl Drop for Started {
    fn drop(&mut self) {
        self.end();
    }
}
