//! `heapfold capture`, and the processes that it must leave as they were.

use std::fs;
use std::mem::DropGuard;
use std::os::unix::fs::PermissionsExt;
use std::process::{Command, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

use serde_json::Value;

use crate::jvms::{G1, SMALL, Started};
use crate::support::{Run, assert_near, command, heapfold, json};

/// Checks that the dump is whole, private and alone in its folder.
#[track_caller]
fn capture(pid: &str) -> Value {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("my app.hprof");
    let found =
        Run::of(command().args(["capture", pid, "--json", "--output"]).arg(&path)).exits(0).complains("pauses").json();
    let file = fs::metadata(&path).unwrap();
    assert_eq!((found["path"].as_str(), found["bytes"].as_u64()), (path.to_str(), Some(file.len())));
    assert_eq!(file.permissions().mode() & 0o777, 0o600);
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
    found
}

/// Checks that a capture fails with these words and leaves no file.
#[track_caller]
fn assert_refused(pid: &str, words: &str) {
    let folder = tempfile::tempdir().unwrap();
    Run::of(command().args(["capture", pid, "--output"]).arg(folder.path().join("x"))).exits(5).complains(words);
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 0);
}

fn wait_until(condition: impl Fn() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(20);
    while !condition() {
        assert!(Instant::now() < deadline, "it never happened");
        sleep(Duration::from_millis(1));
    }
}

/// Runs its arguments in namespaces of their own, with an empty /tmp. `None` where the kernel allows none.
fn container(tmp_size: &str) -> Option<Vec<String>> {
    let unshare = "unshare --map-root-user --mount --pid --fork --kill-child --mount-proc sh -c";
    let script = format!(r#"mount -t tmpfs -o size={tmp_size} tmpfs /tmp && exec "$0" "$@""#);
    let launcher: Vec<_> = unshare.split(' ').map(str::to_owned).chain([script]).collect();
    let works =
        Command::new(&launcher[0]).args(&launcher[1..]).arg("true").status().is_ok_and(|status| status.success());
    if !works {
        eprintln!("skipped: this machine allows no user namespaces");
    }
    works.then_some(launcher)
}

#[test]
#[ignore = "needs JDKs"]
fn a_dump_is_private_and_judged() {
    for (jdk, array_bytes) in [("8", 56), ("25", 40)] {
        let jvm = Started::jvm(jdk, &[G1], ["200000", "1000", "20"]);
        let found = capture(&jvm.pid);
        assert_eq!(found["flag"]["verdict"], "enable");
        assert_near(&found["flag"]["heap_saved_bytes"], 199_000 * array_bytes, 1.0, 0);
        jvm.assert_unharmed();
    }
}

#[test]
#[ignore = "needs JDKs"]
fn a_jvm_in_a_container_is_reached() {
    let Some(launcher) = container("200m") else { return };
    let launcher: Vec<_> = launcher.iter().map(String::as_str).collect();
    for jdk in ["8", "25"] {
        let unshare = Started::jvm_under(&launcher, jdk, &[G1], SMALL);
        let pid = unshare.proc_file(&format!("task/{}/children", unshare.pid)).trim().to_owned();
        assert_eq!(json(["status", &pid])["main"], "Load");
        capture(&pid);
        let names = fs::read_dir(format!("/proc/{pid}/root/tmp")).unwrap().map(|entry| entry.unwrap().file_name());
        let mut names: Vec<_> = names.collect();
        names.sort();
        assert_eq!(names, [".java_pid1", "hsperfdata_root"]);
    }
}

#[test]
#[ignore = "needs a JDK"]
fn a_disk_with_no_room_is_refused() {
    let Some(launcher) = container("1m") else { return };
    let unshare = Started::jvm_under(&launcher.iter().map(String::as_str).collect::<Vec<_>>(), "25", &[], SMALL);
    let pid = unshare.proc_file(&format!("task/{}/children", unshare.pid));
    let folder = tempfile::tempdir().unwrap();
    let capture = ["capture", pid.trim(), "--work-dir", "/tmp", "--output"];
    Run::of(command().args(capture).arg(folder.path().join("x"))).exits(5).complains("/tmp has room for");
}

#[test]
#[ignore = "needs a JDK"]
fn an_existing_file_is_kept_and_the_jvm_left_alone() {
    let jvm = Started::jvm("25", &[], SMALL);
    heapfold(["capture", &jvm.pid, "--output", "Cargo.toml"]).exits(5).complains("it exists");
    assert!(!jvm.listens());
}

#[test]
#[ignore = "starts a process"]
fn a_process_that_only_catches_sigquit_gets_none() {
    let shell =
        Started::until_ready(Command::new("sh").args(["-c", "trap 'echo quit; exit' QUIT; echo ready; read _"]));
    heapfold(["status", &shell.pid]).exits(5).complains("not a HotSpot JVM");
    assert_refused(&shell.pid, "not a HotSpot JVM");
    shell.assert_unharmed();
}

#[test]
#[ignore = "needs JDKs"]
fn a_jvm_with_attach_disabled_gets_no_signal() {
    const DISABLE: &str = "-XX:+DisableAttachMechanism";
    let by_variable = format!("JAVA_TOOL_OPTIONS={DISABLE}");
    for jvm in [
        Started::jvm("8", &[DISABLE], SMALL),
        Started::jvm("25", &[DISABLE, "-XX:-UsePerfData"], SMALL),
        Started::jvm_under(&["env", &by_variable], "17", &["-XX:-UsePerfData"], SMALL),
    ] {
        assert_eq!(json(["status", &jvm.pid])["dedup_active"], false);
        assert_refused(&jvm.pid, DISABLE);
        jvm.assert_unharmed();
    }
}

#[test]
#[ignore = "needs a JDK"]
fn a_jvm_under_xrs_is_reached_by_its_socket_or_not_at_all() {
    let jvm = Started::jvm("17", &["-Xrs"], SMALL);
    capture(&jvm.pid);
    fs::remove_file(format!("/tmp/.java_pid{}", jvm.pid)).unwrap();
    assert_refused(&jvm.pid, "-Xrs");
    jvm.assert_unharmed();
}

#[test]
#[ignore = "needs a JDK"]
fn a_stopped_jvm_stays_stopped_and_a_thread_is_no_process() {
    let jvm = Started::jvm("25", &[], SMALL);
    let threads = fs::read_dir(format!("/proc/{}/task", jvm.pid)).unwrap();
    let thread = threads.map(|entry| entry.unwrap().file_name()).find(|id| *id != *jvm.pid).unwrap();
    assert_refused(thread.to_str().unwrap(), &format!("a thread of process {}", jvm.pid));

    let is_stopped = || jvm.proc_file("status").contains("State:\tT");
    jvm.signal("STOP");
    wait_until(is_stopped);
    assert_eq!(json(["status", &jvm.pid])["jdk"], 25);
    assert_refused(&jvm.pid, "it is stopped");
    assert!(is_stopped() && jvm.proc_file("status").contains("ShdPnd:\t0000000000000000"));
    jvm.signal("CONT");
    jvm.assert_unharmed();
}

#[test]
#[ignore = "needs a JDK"]
fn no_attach_file_outlives_a_timeout_an_interrupt_or_the_jvm() {
    let jvm = Started::jvm("25", &[], SMALL);
    // A folder in the socket's place holds each attach at its waiting stage.
    let socket = format!("/tmp/.java_pid{}", jvm.pid);
    fs::create_dir(&socket).unwrap();
    let _socket = DropGuard::new(socket, |socket| _ = fs::remove_dir(socket));
    let folder = tempfile::tempdir().unwrap();
    let start_attaching = || {
        let mut capture = command();
        capture.args(["capture", &jvm.pid, "--output"]).arg(folder.path().join("x")).stderr(Stdio::piped());
        let child = capture.spawn().unwrap();
        wait_until(|| jvm.attach_file().exists());
        child
    };

    assert_refused(&jvm.pid, "it does not answer");
    assert!(!jvm.attach_file().exists());

    let mut interrupted = start_attaching();
    Run::of(Command::new("sh").args(["-c", &format!("kill {}", interrupted.id())])).exits(0);
    assert!(!interrupted.wait().unwrap().success() && !jvm.attach_file().exists());

    let bereft = start_attaching();
    jvm.signal("TERM");
    let complaint = String::from_utf8(bereft.wait_with_output().unwrap().stderr).unwrap();
    assert!(complaint.contains("it has exited") && !jvm.attach_file().exists(), "{complaint}");
}
