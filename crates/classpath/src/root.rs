//! One place that holds packages: a folder, a jar, or a folder in a jar.

use std::fs::{self, File};
use std::io::Result;
use std::path::{Path, PathBuf};

use crate::jar::Source;
use crate::{MAX_FILE_BYTES, read_up_to};

const VERSIONS: &str = "META-INF/versions/";

pub(crate) enum Root {
    Folder(PathBuf),
    Jar {
        source: Source,
        place: String,
        folder: &'static str,
        multi_release: bool,
        /// The [`fingerprint`] of each entry, so that only a jar that may hold a class is opened again.
        fingerprints: Vec<u32>,
    },
}

/// A hash of a file's name without its folders, which is the same in every version of a multi-release jar.
pub(crate) fn fingerprint(path: &[u8]) -> u32 {
    let name = &path[memchr::memrchr(b'/', path).map_or(0, |slash| slash + 1)..];
    rapidhash::v3::rapidhash_v3(name) as u32
}

impl Root {
    pub fn place(&self, file: &str) -> String {
        match self {
            Self::Folder(folder) => folder.join(file).display().to_string(),
            Self::Jar { place, folder, .. } => format!("{place}!/{folder}{file}"),
        }
    }

    pub fn read(&self, file: &str, jdk: u32) -> Result<Option<Vec<u8>>> {
        let (jar, folder, newest) = match self {
            Self::Folder(folder) => {
                let path = folder.join(file);
                return path.is_file().then(|| read_up_to(File::open(path)?, MAX_FILE_BYTES)).transpose();
            }
            Self::Jar { fingerprints, .. } if !fingerprints.contains(&fingerprint(file.as_bytes())) => return Ok(None),
            Self::Jar { source, folder, multi_release, .. } => {
                (source.open()?, folder, if *multi_release { jdk } else { 0 })
            }
        };
        let mut best = None;
        jar.scan(|name, entry| {
            let version =
                name.strip_circumfix(folder.as_bytes(), file.as_bytes()).and_then(|between| version(between, newest));
            if version.is_some() && version >= best.map(|(version, _)| version) {
                best = version.zip(Some(entry));
            }
        })?;
        best.map(|(_, entry)| jar.read(entry)).transpose()
    }

    pub fn list(&self, files: &mut Vec<String>) -> Result<()> {
        match self {
            Self::Folder(folder) => list_folder(folder, "", files),
            Self::Jar { source, folder, .. } => source.open()?.scan(|name, _| {
                files.extend(
                    name.strip_prefix(folder.as_bytes()).map(|name| String::from_utf8_lossy(name).into_owned()),
                );
            }),
        }
    }
}

/// The release that a multi-release jar keeps in this folder, if it is at most `newest`. The jar's root is 0.
fn version(folder: &[u8], newest: u32) -> Option<u32> {
    if folder.is_empty() {
        return Some(0);
    }
    let version = str::from_utf8(folder).ok()?.strip_circumfix(VERSIONS, '/')?.parse().ok()?;
    (9..=newest).contains(&version).then_some(version)
}

fn list_folder(folder: &Path, package: &str, files: &mut Vec<String>) -> Result<()> {
    /// The list only serves to suggest names, so a class path of `/` is not walked to its end.
    const ENOUGH: usize = 200_000;
    for entry in fs::read_dir(folder)?.flatten().take(ENOUGH.saturating_sub(files.len())) {
        let name = format!("{package}{}", entry.file_name().display());
        if entry.file_type()?.is_dir() && !name.contains('.') {
            _ = list_folder(&entry.path(), &format!("{name}/"), files);
        }
        files.push(name);
    }
    Ok(())
}
