//! The folders and jars that a class path leads to, in the order that a JVM searches them.
//!
//! An entry is unpacked when a search first reaches it: an application archive into its classes and the jars
//! inside it, and a jar into itself and what its manifest's `Class-Path` names.

use std::collections::{HashSet, VecDeque};
use std::fs;
use std::io::Result;
use std::path::{Path, PathBuf};

use percent_encoding::percent_decode_str;

use crate::Unreadable;
use crate::jar::{Entry, Manifest, Source};
use crate::root::{Root, fingerprint};

/// Where Spring Boot's jars, and wars, keep their own classes and their libraries.
const CLASS_FOLDERS: [&str; 2] = ["BOOT-INF/classes/", "WEB-INF/classes/"];
const LIBRARY_FOLDERS: [&str; 3] = ["BOOT-INF/lib/", "WEB-INF/lib/", "WEB-INF/lib-provided/"];

/// A class file, and where it was.
pub(crate) struct Found {
    pub bytes: Vec<u8>,
    pub place: String,
}

#[derive(Default)]
pub(crate) struct Roots {
    ready: Vec<Root>,
    pending: VecDeque<Pending>,
    seen: HashSet<PathBuf>,
    /// Entries that a JVM would pass over in silence.
    pub skipped: Vec<Unreadable>,
}

enum Pending {
    Named(PathBuf),
    /// From a manifest, where names of absent jars are common.
    Optional(PathBuf),
    Nested {
        outer: Source,
        entry: Entry,
        place: String,
    },
}

impl Roots {
    pub fn new(paths: impl IntoIterator<Item = PathBuf>) -> Self {
        Self { pending: paths.into_iter().map(Pending::Named).collect(), ..Self::default() }
    }

    /// The first file of this name, such as `a/B.class`, that a JVM of release `jdk` would see.
    pub fn find(&mut self, file: &str, jdk: u32) -> std::result::Result<Option<Found>, Unreadable> {
        let mut index = 0;
        while let Some(root) = self.get(index) {
            let bytes = root.read(file, jdk).map_err(|cause| Unreadable { place: root.place(file), cause })?;
            if let Some(bytes) = bytes {
                return Ok(Some(Found { bytes, place: root.place(file) }));
            }
            index += 1;
        }
        Ok(None)
    }

    /// Adds the name of every file that can be listed.
    pub fn list(&mut self, files: &mut Vec<String>) {
        self.get(usize::MAX);
        for root in &self.ready {
            _ = root.list(files);
        }
    }

    fn get(&mut self, index: usize) -> Option<&Root> {
        while self.ready.len() <= index {
            let (outcome, place) = match self.pending.pop_front()? {
                Pending::Optional(path) if !path.exists() => continue,
                Pending::Named(path) | Pending::Optional(path) => (self.add_path(&path), path.display().to_string()),
                Pending::Nested { outer, entry, place } => {
                    let source = outer.open().and_then(|outer| outer.nested(entry));
                    (source.and_then(|source| self.add_jar(source, &place, None)), place)
                }
            };
            match outcome {
                Ok(next) => next.into_iter().rev().for_each(|entry| self.pending.push_front(entry)),
                Err(cause) => self.skipped.push(Unreadable { place, cause }),
            }
        }
        self.ready.get(index)
    }

    /// Adds a folder, a jar or `folder/*`, and returns what must be searched next.
    fn add_path(&mut self, path: &Path) -> Result<Vec<Pending>> {
        if let Some(folder) = path.parent().filter(|_| path.ends_with("*")) {
            return Ok(jars_in(&Path::new(".").join(folder))?.into_iter().map(Pending::Named).collect());
        }
        let real = path.canonicalize()?;
        if !self.seen.insert(real.clone()) {
            return Ok(Vec::new());
        }
        if !path.is_dir() {
            return self.add_jar(Source::file(path)?, &path.display().to_string(), real.parent());
        }
        self.ready.push(Root::Folder(path.to_owned()));
        let libraries = LIBRARY_FOLDERS.iter().flat_map(|folder| jars_in(&path.join(folder)).unwrap_or_default());
        Ok(CLASS_FOLDERS.iter().map(|folder| path.join(folder)).chain(libraries).map(Pending::Optional).collect())
    }

    /// `folder` is where the jar lies, unless that is in another jar.
    fn add_jar(&mut self, source: Source, place: &str, folder: Option<&Path>) -> Result<Vec<Pending>> {
        let (mut next, mut classes, mut fingerprints) = (Vec::new(), None, Vec::new());
        let manifest = Manifest::of(&source.open()?, |name, entry| {
            fingerprints.push(fingerprint(name));
            let is_inside = |folder: &&str| name.starts_with(folder.as_bytes());
            classes = classes.or_else(|| CLASS_FOLDERS.into_iter().find(is_inside));
            if folder.is_some() && LIBRARY_FOLDERS.iter().any(is_inside) && name.ends_with(b".jar") {
                let place = format!("{place}!/{}", String::from_utf8_lossy(name));
                next.push(Pending::Nested { outer: source.clone(), entry, place });
            }
        })?;
        let multi_release = manifest.get("Multi-Release").is_some_and(|value| value.eq_ignore_ascii_case("true"));
        let root = |folder| Root::Jar {
            source: source.clone(),
            place: place.to_owned(),
            folder,
            multi_release,
            fingerprints: fingerprints.clone(),
        };
        self.ready.extend([Some(""), classes].into_iter().flatten().map(root));
        if let Some((folder, urls)) = folder.zip(manifest.get("Class-Path")) {
            let path =
                |url: &str| folder.join(&*percent_decode_str(url.trim_start_matches("file:")).decode_utf8_lossy());
            next.extend(urls.split_whitespace().map(path).map(Pending::Optional));
        }
        Ok(next)
    }
}

/// The jars in a folder, by name.
pub(crate) fn jars_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut jars: Vec<_> = fs::read_dir(folder)?.flatten().map(|entry| entry.path()).collect();
    jars.retain(|path| path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("jar")));
    jars.sort();
    Ok(jars)
}
