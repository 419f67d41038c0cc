//! The stored index of `retained` and `inspect`.

use std::fs::{self, File};
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::PathBuf;

use heapfold_dump_builder::HeapBuilder;
use heapfold_layout::BasicType::{Byte, Long};

use crate::support::dumps::{CONTAINERS, SECRET, SHOP, repeated_names, unpacked};
use crate::support::repository;
use crate::support::scratch::Scratch;

fn indexes(scratch: &Scratch) -> Vec<PathBuf> {
    fs::read_dir(scratch.path("cache")).into_iter().flatten().map(|entry| entry.unwrap().path()).collect()
}

fn ask(scratch: &Scratch, question: &str) -> String {
    scratch.run(&format!("{question} --json --index-dir cache")).exits(0).stdout
}

/// Whether the one index stays as it is through a question, which shows that it was used.
fn is_reused(scratch: &Scratch, question: &str) -> bool {
    // An open file's inode is not given to another.
    let before = File::open(&indexes(scratch)[0]).unwrap();
    assert_eq!(ask(scratch, question), scratch.run(&format!("{question} --json --no-index")).stdout, "{question}");
    before.metadata().unwrap().nlink() == 1
}

#[test]
fn the_second_question_gets_the_same_answer_from_the_index() {
    let packed = CONTAINERS.map(|dump| fs::read(repository().join(dump)).unwrap());
    for dump in packed.into_iter().chain([unpacked(SHOP)]) {
        let scratch = Scratch::with_dump(dump);
        ask(&scratch, "retained app.hprof");
        for question in [
            "retained app.hprof --by class",
            "inspect app.hprof java.lang.Thread",
            "inspect app.hprof java.lang.Integer --memory 16MiB",
        ] {
            assert!(is_reused(&scratch, question), "{question}");
        }
    }
}

#[test]
fn an_index_is_private_and_holds_no_contents() {
    let mut heap = HeapBuilder::jdk(21);
    let (class, pin) = (heap.class("app.Login", &[("pin", Long)]), u64::from_be_bytes(*b"hunter2!"));
    for object in [heap.string(SECRET), heap.primitive_array(Byte, SECRET.as_bytes()), heap.instance(class, &[pin])] {
        heap.static_field(class, "KEPT", object);
    }
    let scratch = Scratch::with_dump(heap.bytes());
    assert!(ask(&scratch, "inspect app.hprof app.Login").contains(SECRET));
    let index = &indexes(&scratch)[0];
    assert_eq!([index, &scratch.path("cache")].map(|path| path.metadata().unwrap().mode() & 0o777), [0o600, 0o700]);
    let stored = String::from_utf8_lossy(&fs::read(index).unwrap()).into_owned();
    assert!(!stored.contains("hunter2") && !stored.contains("2retnuh"));
}

#[test]
fn a_changed_dump_option_or_index_is_never_believed() {
    let (question, scratch) = ("retained app.hprof", Scratch::with_dump(repeated_names("app.Aaaa", 5).bytes()));
    ask(&scratch, question);

    let dump = File::options().write(true).open(scratch.path("app.hprof")).unwrap();
    let modified = dump.metadata().unwrap().modified().unwrap();
    dump.write_all_at(&repeated_names("app.Bbbb", 5).bytes(), 0).and_then(|()| dump.set_modified(modified)).unwrap();
    assert!(!is_reused(&scratch, question) && is_reused(&scratch, question));

    let index = File::options().write(true).open(&indexes(&scratch)[0]).unwrap();
    index.write_all_at(&[0xFF; 64], index.metadata().unwrap().len() - 64).unwrap();
    assert!(!is_reused(&scratch, question));
    assert!(!is_reused(&scratch, "retained app.hprof --assume-layout 16,8,8"));
}

#[test]
fn only_the_last_four_indexes_are_kept_and_no_other_file_is_touched() {
    let (scratch, dump) = (Scratch::with_dump([]), repeated_names("app.Item", 5).bytes());
    scratch.write("cache/notes.txt", "mine");
    for name in 0..6 {
        scratch.write(&name.to_string(), &dump);
        ask(&scratch, &format!("retained {name}"));
    }
    assert!(indexes(&scratch).len() == 5 && scratch.path("cache/notes.txt").exists());
}

#[test]
fn a_damaged_dump_has_no_index_and_a_folder_that_cannot_be_made_is_no_error() {
    let dump = repeated_names("app.Item", 500).bytes();
    let scratch = Scratch::with_dump(&dump);
    scratch.write("cut.hprof", &dump[..dump.len() / 2]);
    scratch.run("retained cut.hprof --index-dir cache").exits(4);
    assert_eq!(indexes(&scratch), [] as [PathBuf; 0]);
    scratch.run("retained app.hprof --index-dir cut.hprof/cache").exits(0);
}
