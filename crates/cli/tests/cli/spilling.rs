//! Work past the memory limit: the same answers, no file left behind, and a clear error when the disk has no room.

use std::process::Command;

use crate::support::Run;
use crate::support::dumps::repeated_names;
use crate::support::scratch::Scratch;

/// A dump whose columns outgrow the smallest limit.
fn large_dump() -> Scratch {
    Scratch::with_dump(repeated_names("shop.Item", 300_000).bytes())
}

#[test]
fn what_spills_gives_the_same_answers_and_leaves_no_file() {
    let scratch = large_dump();
    for question in ["app.hprof --json", "waste app.hprof --json", "retained app.hprof --json --no-index"] {
        // A folder that is missing matters only to work that spills.
        let unlimited = scratch.run(&format!("{question} --temp-dir missing")).exits(0);
        scratch.run(&format!("{question} --memory 16MiB --temp-dir missing")).exits(5).complains("missing");
        assert_eq!(scratch.run(&format!("{question} --memory 16MiB --temp-dir .")).exits(0).json(), unlimited.json());
    }
    assert_eq!(scratch.files().len(), 1);
}

#[test]
fn a_disk_with_no_room_is_an_error_and_no_signal() {
    let scratch = large_dump();
    let mut limited = Command::new("sh");
    limited.args(["-c", r#"ulimit -f 1 && exec "$0" app.hprof --memory 16MiB --temp-dir ."#]);
    let run = Run::of(limited.arg(env!("CARGO_BIN_EXE_heapfold")).current_dir(scratch.path("")));
    assert_eq!(run.exits(5).complains("--temp-dir").stdout, "");
    assert_eq!(scratch.files().len(), 1);
}
