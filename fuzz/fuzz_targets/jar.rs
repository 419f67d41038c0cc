//! A jar's directory, manifest and nested jars.

#![no_main]

use std::fs::{self, File};
use std::io::{Cursor, Read, Write};

use heapfold_fuzz::{fixture, lay_out, seed};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

libfuzzer_sys::fuzz_target!(init: seed!(seeds()), |bytes: &[u8]| {
    let folder = tempfile::tempdir().unwrap();
    let jar = folder.path().join("app.jar");
    fs::write(&jar, bytes).unwrap();
    lay_out("zoo.Zoo.OneInt", jar.as_os_str());
});

fn seeds() -> impl Iterator<Item = Vec<u8>> {
    const CLASS: &str = "zoo/Zoo$OneInt.class";
    let (mut zoo, mut class) = (ZipArchive::new(File::open(fixture("classes/zoo.jar")).unwrap()).unwrap(), Vec::new());
    zoo.by_name(CLASS).unwrap().read_to_end(&mut class).unwrap();
    [(CompressionMethod::STORE, false), (CompressionMethod::DEFLATE, true)].into_iter().flat_map(
        move |(method, zip64)| {
            let jar = |files: &[(&str, &[u8])]| {
                let mut jar = ZipWriter::new(Cursor::new(Vec::new()));
                for (name, bytes) in files {
                    jar.start_file(name, SimpleFileOptions::default().compression_method(method).large_file(zip64))
                        .unwrap();
                    jar.write_all(bytes).unwrap();
                }
                jar.finish().unwrap().into_inner()
            };
            let manifest = ("META-INF/MANIFEST.MF", &b"Multi-Release: true\r\n"[..]);
            [
                jar(&[manifest, (&format!("META-INF/versions/11/{CLASS}"), &class), (CLASS, &class)]),
                jar(&[("BOOT-INF/lib/zoo.jar", &jar(&[(CLASS, &class)]))]),
            ]
        },
    )
}
