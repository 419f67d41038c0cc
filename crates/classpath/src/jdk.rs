//! A JDK or JRE on disk: its release, its word size and its classes.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

use heapfold_layout::{Jvm, Release};

use crate::class_file::ClassFile;
use crate::image::Image;
use crate::jar::{Manifest, Source};
use crate::roots::{Found, Roots, jars_in};
use crate::{Unreadable, invalid};

/// Where a JDK's classes are, from its home or from the macOS bundle around that.
const HOMES: [&str; 4] = ["", "jre", "Contents/Home", "Contents/Home/jre"];
const STORES: [&str; 2] = ["lib/modules", "lib/rt.jar"];

/// The values of `OS_ARCH` in a 32-bit JDK's `release` file.
const ARCHITECTURES_32: [&str; 8] = ["x86", "i386", "i586", "i686", "arm", "aarch32", "ppc", "sparc"];

/// A JDK's own classes.
pub struct Jdk {
    /// The folder or file that it was found by.
    pub path: PathBuf,
    /// The JVM that it starts with no options.
    pub jvm: Jvm,
    classes: Classes,
}

enum Classes {
    Image(Image, PathBuf),
    Jars(Roots),
}

impl Jdk {
    /// Opens a JDK by its home, its `lib/modules` or its `rt.jar`. `None` if the path is none of these.
    pub fn at(path: &Path) -> Result<Option<Self>, Unreadable> {
        let stores = match path.file_name().and_then(|name| name.to_str()) {
            Some("modules" | "rt.jar") if path.is_file() => vec![path.to_owned()],
            _ if path.is_dir() => {
                HOMES.iter().flat_map(|home| STORES.map(|store| path.join(home).join(store))).collect()
            }
            _ => Vec::new(),
        };
        let Some(store) = stores.into_iter().find(|store| store.is_file()) else { return Ok(None) };
        Self::open(path, &store).map(Some).map_err(Unreadable::at(store.display()))
    }

    /// The JDKs on this machine: that of `JAVA_HOME`, those on the `PATH`, then those in the usual folders.
    pub fn installed() -> impl Iterator<Item = Self> {
        let on_path: Vec<_> = env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect();
        let java = format!("java{}", env::consts::EXE_SUFFIX);
        let home_of = move |bin: PathBuf| Some(bin.join(&java).canonicalize().ok()?.parent()?.parent()?.to_owned());
        let user = env::home_dir().unwrap_or_default();
        let folders = ["/usr/lib/jvm", "/Library/Java/JavaVirtualMachines", ".sdkman/candidates/java", ".jdks"];
        let in_folders = folders.into_iter().flat_map(move |folder| {
            let mut homes: Vec<_> =
                fs::read_dir(user.join(folder)).into_iter().flatten().flatten().map(|home| home.path()).collect();
            homes.sort();
            homes
        });
        let homes =
            env::var_os("JAVA_HOME").map(PathBuf::from).into_iter().chain(on_path.into_iter().filter_map(home_of));
        homes.chain(in_folders).filter_map(|home| Self::at(&home).ok().flatten())
    }

    fn open(path: &Path, store: &Path) -> io::Result<Self> {
        // The `release` file is in the home, which up to 8 may be one folder further up.
        let mut release_files = store.ancestors().skip(2).take(2).map(|home| home.join("release"));
        let properties = release_files.find_map(|file| fs::read_to_string(file).ok()).unwrap_or_default();
        let property = |key| properties.lines().find_map(|line| line.strip_prefix(key)?.strip_circumfix("=\"", '"'));

        let (classes, release) = if store.ends_with("rt.jar") {
            let manifest = Manifest::of(&Source::file(store)?.open()?, |_, _| ())?;
            let release = manifest.get("Implementation-Version").or(property("JAVA_VERSION"));
            let folders =
                if path == store { Vec::new() } else { vec![store.with_file_name(""), store.with_file_name("ext")] };
            let others = folders.into_iter().flat_map(|folder| jars_in(&folder).unwrap_or_default());
            (
                Classes::Jars(Roots::new([store.to_owned()].into_iter().chain(others))),
                release.and_then(Release::from_java_version),
            )
        } else {
            let image = Image::open(store)?;
            let object = image.find("java/lang/Object.class")?.ok_or_else(|| invalid("it lacks java.lang.Object"))?;
            let feature = ClassFile::parse(&object, 0)?.feature;
            let release = property("JAVA_VERSION").and_then(Release::from_java_version);
            (Classes::Image(image, store.to_owned()), release.or(Some(Release::latest(feature))))
        };
        let mut jvm = Jvm::standard(release.ok_or_else(|| invalid("it does not say which release it is"))?);
        if property("OS_ARCH").is_some_and(|architecture| ARCHITECTURES_32.contains(&architecture)) {
            (jvm.word, jvm.header) = (4, 8);
        }
        Ok(Self { path: path.to_owned(), jvm, classes })
    }

    pub(crate) fn find(&mut self, file: &str) -> Result<Option<Found>, Unreadable> {
        match &mut self.classes {
            Classes::Jars(jars) => jars.find(file, 0),
            Classes::Image(image, path) => {
                let place = format!("{}!/{file}", path.display());
                Ok(image.find(file).map_err(Unreadable::at(&place))?.map(|bytes| Found { bytes, place }))
            }
        }
    }

    pub(crate) fn list(&mut self, files: &mut Vec<String>) {
        match &mut self.classes {
            Classes::Jars(jars) => jars.list(files),
            Classes::Image(image, _) => image.list(files),
        }
    }
}
