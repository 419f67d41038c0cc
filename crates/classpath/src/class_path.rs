//! Follows a class's superclasses through a class path.

use std::collections::HashSet;
use std::env;
use std::ffi::OsStr;
use std::path::PathBuf;

use heapfold_layout::{Class, Contended};

use crate::built_in::{self, OBJECT};
use crate::class_file::ClassFile;
use crate::roots::{Found, Roots};
use crate::{Error, Jdk, Unreadable, invalid};

/// Where classes are looked for: in the JDK first, as a JVM does, then in each entry.
pub struct ClassPath {
    /// The first JDK among the entries, if any.
    pub jdk: Option<Jdk>,
    /// Whether `@Contended` counts only in the JDK's classes, as it does without `-XX:-RestrictContended`.
    pub restrict_contended: bool,
    roots: Roots,
}

/// A class and its superclasses.
pub struct Hierarchy {
    /// The classes, from `Object` down.
    pub classes: Vec<Class>,
    /// Whether any of their fields was read from the JDK, and so may differ in another release.
    pub has_jdk_fields: bool,
}

impl ClassPath {
    /// Reads entries that are joined as for `java -cp`.
    pub fn new(entries: &OsStr) -> Result<Self, Unreadable> {
        let (mut jdk, mut others) = (None, Vec::new());
        for entry in env::split_paths(entries) {
            match Jdk::at(&entry)? {
                Some(found) => jdk = jdk.or(Some(found)),
                None if entry.is_empty() => others.push(PathBuf::from(".")),
                None => others.push(entry),
            }
        }
        Ok(Self { jdk, restrict_contended: true, roots: Roots::new(others) })
    }

    /// A class, under any of its [`spellings`], as a JVM of release `jdk` would load it.
    pub fn hierarchy(&mut self, name: &str, jdk: u32) -> Result<Hierarchy, Error> {
        let found = spellings(name).find_map(|name| self.load(&name, jdk).transpose());
        let (mut file, mut from_jdk) = found.ok_or_else(|| Error::NoClass(name.to_owned()))??;
        if file.is_interface {
            return Err(Error::Interface(file.class.name));
        }
        let (mut files, mut seen, mut has_jdk_fields) = (Vec::new(), HashSet::new(), false);
        loop {
            has_jdk_fields |= from_jdk && !file.class.fields.is_empty();
            let (class, superclass) = (file.class.name.clone(), file.superclass.clone());
            files.push(file);
            let Some(superclass) = superclass else { break };
            if !seen.insert(superclass.clone()) {
                return Err(Unreadable { place: class, cause: invalid("it is its own superclass") }.into());
            }
            (file, from_jdk) = self.load(&superclass, jdk)?.ok_or(Error::NoSuperclass { class, superclass })?;
        }
        files.reverse();
        built_in::add_event_fields(&mut files);
        Ok(Hierarchy { classes: files.into_iter().map(|file| file.class).collect(), has_jdk_fields })
    }

    /// `java.lang.Class`, if the JDK is of release `jdk`.
    pub fn mirror(&mut self, jdk: u32) -> Result<Option<Class>, Unreadable> {
        if self.jdk.as_ref().is_none_or(|own| own.jvm.release.feature != jdk) {
            return Ok(None);
        }
        Ok(self.load("java.lang.Class", jdk)?.map(|(file, _)| file.class))
    }

    /// The name of every class. This opens every entry.
    pub fn class_names(&mut self) -> Vec<String> {
        let mut files = Vec::new();
        self.roots.list(&mut files);
        self.jdk.iter_mut().for_each(|jdk| jdk.list(&mut files));
        let classes =
            files.iter().filter(|file| !file.contains("-INF/")).filter_map(|file| file.strip_suffix(".class"));
        classes.map(|class| class.replace('/', ".")).collect()
    }

    /// The entries that a search has passed over because they are absent or are not jars.
    pub fn skipped(&self) -> &[Unreadable] {
        &self.roots.skipped
    }

    /// One class, and whether it is the JDK's.
    fn load(&mut self, name: &str, jdk: u32) -> Result<Option<(ClassFile, bool)>, Unreadable> {
        if let Some(known) = built_in::class(name, jdk).filter(|_| self.jdk.is_none() || name == OBJECT) {
            return Ok(Some((known, false)));
        }
        let file = format!("{}.class", name.replace('.', "/").trim_start_matches('/'));
        if let Some(own) = &mut self.jdk
            && let Some(found) = own.find(&file)?
        {
            return parse(found, name, own.jvm.release.feature).map(|file| Some((file, true)));
        }
        let Some(found) = self.roots.find(&file, jdk)? else { return Ok(None) };
        let mut file = parse(found, name, jdk)?;
        // Only the JDK's own loaders may define a class in `java.*`.
        if self.restrict_contended && !name.starts_with("java.") {
            file.class.contended = Contended::default();
        }
        Ok(Some((file, false)))
    }
}

fn parse(Found { bytes, place }: Found, name: &str, jdk: u32) -> Result<ClassFile, Unreadable> {
    let file = ClassFile::parse(&bytes, jdk).map_err(Unreadable::at(&place))?;
    if file.class.name != name {
        let cause = format!("it holds {}; a class path entry is the folder above the packages", file.class.name);
        return Err(Unreadable { place, cause: invalid(cause) });
    }
    Ok(file)
}

/// The binary names that someone may mean by `a.B.C` or `a/B$C.class`, the likeliest first.
pub fn spellings(name: &str) -> impl Iterator<Item = String> {
    let dotted = name.trim().trim_start_matches("./").trim_suffix(".class").replace('/', ".");
    std::iter::successors(Some(dotted), |name| name.rsplit_once('.').map(|(outer, inner)| format!("{outer}${inner}")))
}
