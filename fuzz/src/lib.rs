//! What the fuzz targets share. Each one starts from inputs that it makes, or takes from the tests' fixtures.
//!
//! A fault is a panic, an overflow, a hang or too much memory. A refusal is none.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};

use heapfold_classpath::ClassPath;
use heapfold_layout::{Jvm, Release};
use heapfold_model::class_layout::ClassLayout;
use heapfold_report::text::sizes;

/// Larger inputs slow the search more than they widen it.
const EXCERPT_BYTES: usize = 2500;

/// Adds inputs to the running target's corpus, which libFuzzer reads next.
#[macro_export]
macro_rules! seed {
    ($inputs:expr) => {
        $crate::write_seeds(env!("CARGO_BIN_NAME"), $inputs)
    };
}

/// Writes inputs to the corpus of `target`.
pub fn write_seeds(target: &str, inputs: impl IntoIterator<Item: AsRef<[u8]>>) {
    let corpus = Path::new(env!("CARGO_MANIFEST_DIR")).join("corpus").join(target);
    fs::create_dir_all(&corpus).unwrap();
    for (number, input) in inputs.into_iter().enumerate() {
        fs::write(corpus.join(format!("seed-{number}")), input).unwrap();
    }
}

/// The path of one of the command's fixtures.
pub fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../crates/cli/tests/fixtures").join(name)
}

/// The start and the end of each file in a folder of fixtures.
pub fn excerpts(folder: &str) -> impl Iterator<Item = Vec<u8>> {
    let files = fs::read_dir(fixture(folder)).unwrap().filter_map(|entry| fs::read(entry.unwrap().path()).ok());
    files.map(|bytes| match bytes.len().checked_sub(2 * EXCERPT_BYTES) {
        Some(left_out) => [&bytes[..EXCERPT_BYTES], &bytes[EXCERPT_BYTES + left_out..]].concat(),
        None => bytes,
    })
}

/// A JVM for each generation of the layout rules.
pub fn jvms() -> [Jvm; 4] {
    [6, 8, 17, 27].map(|feature| Jvm::standard(Release::latest(feature)))
}

/// Does what `heapfold layout` does, with `@Contended` honoured.
pub fn lay_out(class: &str, entries: &OsStr) {
    let Ok(mut path) = ClassPath::new(entries) else { return };
    path.restrict_contended = false;
    for jvm in jvms() {
        match path.hierarchy(class, jvm.release.feature) {
            Ok(found) => drop(sizes::layout(&ClassLayout::of(&found.classes, None, jvm))),
            Err(_) => return drop(path.class_names()),
        }
    }
}
