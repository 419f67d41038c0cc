//! A folder to run the command in, and to see afterwards what it wrote.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use super::{Run, command};

/// A temporary folder with a dump in it as `app.hprof`.
pub struct Scratch(TempDir);

impl Scratch {
    pub fn with_dump(dump: impl AsRef<[u8]>) -> Self {
        let scratch = Self(TempDir::new().unwrap());
        scratch.write("app.hprof", dump);
        scratch
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    /// Runs heapfold here, on arguments that are parted by spaces.
    pub fn run(&self, arguments: &str) -> Run {
        Run::of(command().current_dir(&self.0).args(arguments.split(' ')))
    }

    /// Every file here, hidden ones too, by its path from here.
    pub fn files(&self) -> BTreeMap<PathBuf, Vec<u8>> {
        let relative = |file: &Path| file.strip_prefix(&self.0).unwrap().to_owned();
        files_under(self.0.path()).iter().map(|file| (relative(file), fs::read(file).unwrap())).collect()
    }
}

fn files_under(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    entries.flat_map(|path| if path.is_dir() { files_under(&path) } else { vec![path] }).collect()
}
