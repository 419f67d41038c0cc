//! Output is written whole or not at all, and replaces nothing but earlier output.

use std::io::Write;
use std::process::Stdio;

use crate::support::dumps::{SHOP, repeated_names};
use crate::support::scratch::Scratch;
use crate::support::{command, repository};

/// Each way to write a file from a dump, with the file that it writes.
const WRITERS: &[(&str, &str)] = &[
    ("app.hprof --html out", "out"),
    ("export app.hprof --objects --sqlite out", "out"),
    ("export app.hprof --objects --parquet out", "out/refs/heapfold.parquet"),
    ("check app.hprof --init --budget out", "out"),
    ("check app.hprof --init --junit out", "out"),
    ("check app.hprof --init --markdown out", "out"),
    ("simulate app.hprof --log out", "out"),
];

fn dump() -> Vec<u8> {
    repeated_names("shop.Item", 3000).bytes()
}

/// Checks that `disturb`, given a writer's arguments, leaves that writer's earlier output as it was.
#[track_caller]
fn assert_earlier_output_survives(disturb: impl Fn(&Scratch, &str)) {
    for (arguments, _) in WRITERS {
        let scratch = Scratch::with_dump(repeated_names("shop.Earlier", 10).bytes());
        scratch.run(arguments).exits(0);
        scratch.write("app.hprof", dump());
        let before = scratch.files();
        disturb(&scratch, arguments);
        assert!(scratch.files() == before, "`{arguments}` left {:?}", scratch.files().keys());
    }
}

#[test]
fn an_unreadable_dump_changes_nothing() {
    assert_earlier_output_survives(|scratch, arguments| _ = scratch.run(&arguments.replace("app.", "lost.")).exits(3));
}

#[cfg(unix)]
#[test]
fn a_write_that_fails_changes_nothing() {
    assert_earlier_output_survives(|scratch, arguments| {
        let mut shell = std::process::Command::new("sh");
        let script = format!("trap '' XFSZ; ulimit -f 0; exec \"$0\" {arguments}");
        shell.args(["-c", &script, env!("CARGO_BIN_EXE_heapfold")]).current_dir(scratch.path(""));
        crate::support::Run::of(&mut shell).exits(5).complains("cannot write out");
    });
}

#[cfg(target_os = "linux")]
#[test]
fn a_kill_changes_nothing() {
    assert_earlier_output_survives(|scratch, arguments| {
        let mut command = command();
        command.args(arguments.replace("app.hprof", "-").split(' ')).current_dir(scratch.path(""));
        let mut child = command.stdin(Stdio::piped()).spawn().unwrap();
        // This is more than a pipe holds, so it returns only once the command is at work.
        child.stdin.as_ref().unwrap().write_all(&dump()).unwrap();
        child.kill().unwrap();
        assert_eq!(child.wait().unwrap().code(), None);
    });
}

#[test]
fn no_output_replaces_a_dump() {
    let (plain, packed) = (dump(), std::fs::read(repository().join(SHOP)).unwrap());
    for (arguments, output) in WRITERS {
        for (file, dump) in [("out", &plain), (output, &packed)] {
            let scratch = Scratch::with_dump(&plain);
            scratch.write(file, dump);
            let before = scratch.files();
            scratch.run(arguments).exits(5).complains("heap dump");
            assert!(scratch.files() == before, "{arguments}");
        }
    }
}

#[test]
fn an_export_spares_another_program_s_database_and_tables() {
    let scratch = Scratch::with_dump(dump());
    rusqlite::Connection::open(scratch.path("own.db")).unwrap().execute_batch("CREATE TABLE orders (id)").unwrap();
    scratch.write("tables/classes/part-0.parquet", "PAR1");
    let before = scratch.files();
    scratch.run("export app.hprof --sqlite own.db").exits(5).complains("heapfold did not write");
    scratch.run("export app.hprof --parquet tables").exits(5).complains("part-0.parquet");
    assert!(scratch.files() == before);
}
