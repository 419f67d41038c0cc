//! Which class file a search finds, in archives made here.

use std::assert_matches;
use std::fs;
use std::io::Write;

use flate2::Compression;
use flate2::write::DeflateEncoder;
use heapfold_classpath::{ClassPath, Error, Hierarchy};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rawzip::{CompressionMethod, ZipArchiveWriter};

const OBJECT: &str = "java/lang/Object";
const MANIFEST: &str = "META-INF/MANIFEST.MF";

/// A class with one contended `long` field.
fn class(name: &str, superclass: &str, field: &str) -> Vec<u8> {
    let mut bytes = b"\xCA\xFE\xBA\xBE\0\0\0\x41\0\x0B".to_vec(); // version 65, constants 1 to 10
    for text in [name, superclass, field, "J", "RuntimeVisibleAnnotations", "Ljdk/internal/vm/annotation/Contended;"] {
        bytes.extend([&[1, 0, text.len() as u8], text.as_bytes()].concat()); // 1 to 6
    }
    bytes.extend([5, 0, 0, 0, 0, 0, 0, 0, 0]); // 7 and 8: a long
    bytes.extend([7, 0, 1, 7, 0, 2]); // 9 and 10: the two classes
    bytes.extend([0, 1, 0, 9, 0, 10, 0, 0]); // public, this, super, no interfaces
    bytes.extend([0, 1, 0, 0, 0, 3, 0, 4]); // one field
    bytes.extend([0, 1, 0, 5, 0, 0, 0, 6, 0, 1, 0, 6, 0, 0]); // its one annotation
    bytes.extend([0, 0, 0, 0]); // no methods, no attributes
    bytes
}

/// `a.B`, whose field's name tells which copy was found.
fn copy(field: &str) -> Vec<u8> {
    class("a/B", OBJECT, field)
}

fn jar(method: CompressionMethod, files: &[(&str, Vec<u8>)]) -> Vec<u8> {
    let mut archive = ZipArchiveWriter::new(Vec::new());
    for (name, bytes) in files {
        let (mut entry, config) = archive.new_file(*name).compression_method(method).start().unwrap();
        let sink: Box<dyn Write> = match method {
            CompressionMethod::STORE => Box::new(&mut entry),
            _ => Box::new(DeflateEncoder::new(&mut entry, Compression::fast())),
        };
        let mut writer = config.wrap(sink);
        writer.write_all(bytes).unwrap();
        let descriptor = writer.finish().unwrap().1;
        entry.finish(descriptor).unwrap();
    }
    archive.finish().unwrap()
}

fn deflated(files: &[(&str, Vec<u8>)]) -> Vec<u8> {
    jar(CompressionMethod::DEFLATE, files)
}

/// Writes the files, and looks `a.B` up in the entries.
fn search(files: &[(&str, Vec<u8>)], entries: &[&str], jdk: u32) -> Result<Hierarchy, Error> {
    let folder = tempfile::tempdir().unwrap();
    for (name, bytes) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }
    let entries = std::env::join_paths(entries.iter().map(|entry| folder.path().join(entry))).unwrap();
    ClassPath::new(&entries)?.hierarchy("a.B", jdk)
}

fn fields(files: &[(&str, Vec<u8>)], entries: &[&str], jdk: u32) -> Vec<String> {
    let classes = search(files, entries, jdk).unwrap().classes;
    classes.into_iter().flat_map(|class| class.fields).map(|field| field.name).collect()
}

fn spring_boot(method: CompressionMethod, root: &str) -> Vec<u8> {
    let library = deflated(&[("a/A.class", class("a/A", OBJECT, "inherited")), ("a/B.class", copy("shadowed"))]);
    let own = class("a/B", "a/A", "own");
    jar(method, &[(&format!("{root}/lib/base.jar"), library), (&format!("{root}/classes/a/B.class"), own)])
}

#[test]
fn the_first_entry_that_has_the_class_wins() {
    let files = [("out/a/B.class", copy("folder")), ("lib/x.jar", deflated(&[("a/B.class", copy("jar"))]))];
    assert_eq!(fields(&files, &["absent", "out", "lib/x.jar"], 21), ["folder"]);
    assert_eq!(fields(&files, &["lib", "lib/*", "out"], 21), ["jar"]);
}

#[test]
fn a_multi_release_jar_gives_the_newest_version_that_the_jdk_takes() {
    let files = |manifest: &str| {
        let versions = [
            ("META-INF/versions/21/a/B.class", copy("21")),
            ("META-INF/versions/9/a/B.class", copy("9")),
            ("a/B.class", copy("base")),
            (MANIFEST, manifest.into()),
        ];
        [("x.jar", deflated(&versions))]
    };
    for (jdk, expected) in [(8, "base"), (17, "9"), (25, "21")] {
        assert_eq!(fields(&files("Manifest-Version: 1.0\r\nmulti-release: TRUE\r\n"), &["x.jar"], jdk), [expected]);
    }
    assert_eq!(fields(&files("Manifest-Version: 1.0\n\nMulti-Release: true\n"), &["x.jar"], 25), ["base"]);
}

#[test]
fn an_application_s_classes_come_before_its_nested_jars() {
    let launchable =
        [b"#!/bin/sh\nexec java -jar $0\n".to_vec(), spring_boot(CompressionMethod::STORE, "BOOT-INF")].concat();
    for archive in [
        spring_boot(CompressionMethod::STORE, "BOOT-INF"),
        launchable,
        spring_boot(CompressionMethod::DEFLATE, "WEB-INF"),
    ] {
        assert_eq!(fields(&[("app.jar", archive)], &["app.jar"], 21), ["inherited", "own"]);
    }
    let unpacked = [("app/BOOT-INF/lib/x.jar", deflated(&[("a/B.class", copy("unpacked"))]))];
    assert_eq!(fields(&unpacked, &["app"], 21), ["unpacked"]);
}

#[test]
fn a_manifest_s_class_path_is_followed_once() {
    let thin = deflated(&[(MANIFEST, "Class-Path: app.jar absent.jar lib/my\r\n %20base.jar\r\n".into())]);
    let files = [("app.jar", thin), ("lib/my base.jar", deflated(&[("a/B.class", copy("base"))]))];
    assert_eq!(fields(&files, &["app.jar"], 21), ["base"]);
}

#[test]
fn contended_is_ignored_outside_the_jdk() {
    let classes = search(&[("a/B.class", copy("hot"))], &[""], 21).unwrap().classes;
    assert_eq!(classes[1].contended, Default::default());
}

#[test]
fn a_class_that_a_jvm_would_not_load_is_an_error() {
    let error = |bytes| search(&[("a/B.class", bytes)], &[""], 21).err().unwrap();
    assert_matches!(error(class("a/B", "a/A", "f")), Error::NoSuperclass { superclass, .. } if superclass == "a.A");
    assert!(error(class("a/B", "a/B", "f")).to_string().ends_with("it is its own superclass"));
    assert!(error(class("x/a/B", OBJECT, "f")).to_string().contains("it holds x.a.B"));
    for length in 0..copy("f").len() {
        assert_matches!(error(copy("f")[..length].to_vec()), Error::Unreadable(_));
    }
}

#[test]
fn a_jar_cut_anywhere_gives_no_class() {
    let jar = deflated(&[("a/B.class", copy("f"))]);
    for length in 0..jar.len() {
        assert!(search(&[("app.jar", jar[..length].to_vec())], &["app.jar"], 21).is_err(), "{length}");
    }
}

fn mutated(bytes: Vec<u8>) -> impl Strategy<Value = Vec<u8>> {
    let byte = prop_oneof![any::<u8>(), 0..21_u8, Just(0xFF)];
    prop::collection::vec((0..bytes.len(), byte), 1..4).prop_map(move |edits| {
        let mut bytes = bytes.clone();
        edits.into_iter().for_each(|(at, byte)| bytes[at] = byte);
        bytes
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1500, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn a_mutated_class_is_refused_or_is_the_one_asked_for(bytes in mutated(copy("f"))) {
        if let Ok(found) = search(&[("a/B.class", bytes)], &[""], 21) {
            prop_assert_eq!(&found.classes.last().unwrap().name, "a.B");
        }
    }

    #[test]
    fn a_mutated_archive_never_gives_a_changed_class(bytes in mutated(spring_boot(CompressionMethod::STORE, "BOOT-INF"))) {
        for class in search(&[("app.jar", bytes)], &["app.jar"], 21).iter().flat_map(|found| &found.classes) {
            prop_assert!(class.fields.iter().all(|field| ["inherited", "own", "shadowed"].contains(&&*field.name)));
        }
    }
}
