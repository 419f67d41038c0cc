//! Runs the built command, for the tests with and without a JDK.

#![allow(dead_code, reason = "each test binary uses a part of this")]

pub mod dumps;
pub mod offsets;
pub mod scratch;
pub mod tables;

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

/// What a run of `heapfold` printed, and how it ended.
pub struct Run {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().expect("the command starts");
        let text = |bytes| String::from_utf8(bytes).expect("the output is UTF-8");
        Self { status: output.status.code(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }

    /// Checks the exit status.
    #[track_caller]
    pub fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, Some(status), "stdout: {}\nstderr: {}", self.stdout, self.stderr);
        self
    }

    /// Checks that standard error has these words.
    #[track_caller]
    pub fn complains(self, words: &str) -> Self {
        assert!(self.stderr.contains(words), "{words:?} is not in: {}", self.stderr);
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        let json: Value = serde_json::from_str(&self.stdout).expect("standard output is one JSON value");
        assert_eq!(json["schema"], 1);
        json
    }
}

/// The built command, to be run from the repository's root.
pub fn command() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_heapfold"));
    command.current_dir(repository());
    command
}

pub fn heapfold(args: impl IntoIterator<Item: AsRef<OsStr>>) -> Run {
    Run::of(command().args(args))
}

/// The JSON of a run that must succeed.
#[track_caller]
pub fn json(args: impl IntoIterator<Item: AsRef<OsStr>>) -> Value {
    Run::of(command().args(args).arg("--json")).exits(0).json()
}

pub fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

/// Runs a script in `lab/` and returns the path that it prints last.
pub fn lab(script: &str, args: &[&str]) -> PathBuf {
    let run = Run::of(Command::new(repository().join("lab").join(script)).args(args)).exits(0);
    run.stdout.lines().last().expect("a lab script prints its result").into()
}

/// Checks that a figure is within `percent` of the truth, or within `slack` bytes.
#[track_caller]
pub fn assert_near(figure: &Value, truth: i64, percent: f64, slack: i64) {
    let figure = figure.as_i64().expect("the figure is an integer");
    let allowed = slack.max((truth.abs() as f64 * percent / 100.0) as i64);
    assert!((figure - truth).abs() <= allowed, "{figure} is not within {allowed} of {truth}");
}
