//! Finds classes as a JVM would, and reads what decides their size, with no JVM.
//!
//! A [`ClassPath`] holds folders, jars and at most one [`Jdk`]. A jar's directory is scanned in place when a
//! search first reaches it, and only four bytes an entry are kept: a table would cost more than five lookups save.
//!
//! ```no_run
//! use heapfold_classpath::ClassPath;
//!
//! let mut path = ClassPath::new("target/classes:lib/*".as_ref())?;
//! let from_object_down = path.hierarchy("com.shop.Product", 21)?;
//! # Ok::<(), heapfold_classpath::Error>(())
//! ```

mod built_in;
mod class_file;
mod class_path;
mod image;
mod jar;
mod jdk;
mod root;
mod roots;

use std::io::{self, Read};

pub use class_path::{ClassPath, Hierarchy, spellings};
pub use jdk::Jdk;

/// Why a class has no layout.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The class is in no entry.
    #[error("{0} is not on the class path")]
    NoClass(String),
    /// One of its superclasses is in no entry.
    #[error("{superclass}, the superclass of {class}, is not on the class path")]
    #[expect(missing_docs, reason = "the message explains them")]
    NoSuperclass { class: String, superclass: String },
    /// It is an interface.
    #[error("{0} is an interface, which has no instances")]
    Interface(String),
    /// A file cannot be used.
    #[error(transparent)]
    Unreadable(#[from] Unreadable),
}

/// A file, or an entry in a jar, that cannot be used.
#[derive(Debug, thiserror::Error)]
#[error("cannot read {place}: {cause}")]
pub struct Unreadable {
    /// The path, with `!/` before each name inside an archive.
    pub place: String,
    /// What is wrong.
    pub cause: io::Error,
}

impl Unreadable {
    fn at(place: impl ToString) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self { place: place.to_string(), cause }
    }
}

/// The largest class file or manifest that is read. The JDK's largest class is under 1 MiB.
const MAX_FILE_BYTES: u64 = 64 << 20;

fn invalid(cause: impl ToString) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, cause.to_string())
}

/// Reads to the end, trusting no declared size.
fn read_up_to(reader: impl Read, limit: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    reader.take(limit + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > limit {
        Err(invalid(format_args!("it is larger than {} MiB", limit >> 20)))
    } else {
        Ok(bytes)
    }
}
