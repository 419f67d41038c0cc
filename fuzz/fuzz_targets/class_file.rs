//! A class file, through to its layout. The input's first line is the class's name.

#![no_main]

use std::fs::{self, File};
use std::io::Read;

use heapfold_fuzz::{fixture, lay_out, seed};

libfuzzer_sys::fuzz_target!(init: seed!(seeds()), |input: &[u8]| {
    let mut parts = input.splitn(2, |&byte| byte == b'\n');
    let (Some(Ok(name)), Some(class)) = (parts.next().map(str::from_utf8), parts.next()) else { return };
    if !(1..40).contains(&name.len()) || !name.chars().all(|c| c.is_ascii_alphanumeric() || c == '$') {
        return;
    }
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("zoo")).unwrap();
    fs::write(folder.path().join(format!("zoo/{name}.class")), class).unwrap();
    // The jar supplies the superclasses.
    lay_out(&format!("zoo.{name}"), &std::env::join_paths([folder.path(), &fixture("classes/zoo.jar")]).unwrap());
});

fn seeds() -> Vec<Vec<u8>> {
    let mut jar = zip::ZipArchive::new(File::open(fixture("classes/zoo.jar")).unwrap()).unwrap();
    let entries = 0..jar.len();
    let seed = |index| {
        let mut class = jar.by_index(index).unwrap();
        let mut seed = format!("{}\n", class.enclosed_name()?.file_stem()?.display()).into_bytes();
        class.read_to_end(&mut seed).ok().map(|_| seed)
    };
    entries.filter_map(seed).collect()
}
