//! The way in which columns are kept for a later process: a sequence that is loaded in the order of its saving.
//!
//! What is stored is structure: classes by number, references and lengths. No value of a field or an element is.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use bytemuck::Pod;

/// Takes columns. It keeps any error for the end, so that what is saved needs no error handling.
pub trait Saver: Sized {
    /// Adds a column of this length, which comes in pieces.
    fn pieces<T: Pod>(&mut self, length: usize, pieces: impl Iterator<Item: AsRef<[T]>>) -> &mut Self;

    /// Adds a column.
    fn column<T: Pod>(&mut self, column: &[T]) -> &mut Self {
        self.pieces(column.len(), std::iter::once(column))
    }

    /// Adds one value.
    fn value<T: Pod>(&mut self, value: T) -> &mut Self {
        self.column(&[value])
    }
}

/// Gives columns back. `None` means that the store cannot be used.
pub trait Loader {
    /// The next column.
    fn column<T: Pod>(&mut self) -> Option<Vec<T>>;

    /// The next value.
    fn value<T: Pod>(&mut self) -> Option<T> {
        self.column()?.pop()
    }
}

/// What can be saved and loaded by itself.
pub trait Stored: Sized {
    /// Adds its columns.
    fn save(&self, saver: &mut impl Saver);

    /// Takes the same columns.
    fn load(loader: &mut impl Loader) -> Option<Self>;
}

impl Stored for Vec<AtomicU64> {
    fn save(&self, saver: &mut impl Saver) {
        let plain = |piece: &[AtomicU64]| piece.iter().map(|word| word.load(Relaxed)).collect::<Vec<_>>();
        saver.pieces(self.len(), self.chunks(4096).map(plain));
    }

    fn load(loader: &mut impl Loader) -> Option<Self> {
        // Collecting in place keeps the allocation, and with it the untouched pages.
        Some(loader.column()?.into_iter().map(AtomicU64::new).collect())
    }
}
