//! The tables of `heapfold export`. A row's struct is the one definition of its table, whatever the file format.
//!
//! Rows are never collected: they come in [`Rows`], whose parts can be made on any thread.

/// Declares the struct of a row, and from its fields and their doc comments the [`Table`].
macro_rules! table {
    (
        #[doc = $about:literal]
        $name:literal, indexed by [$($key:ident),*]:
        struct $row:ident<$text:lifetime> { $($(#[doc = $doc:literal])+ $column:ident: $ty:ty,)+ }
    ) => {
        #[doc = $about]
        #[derive(Clone, Copy, Debug, Default)]
        pub struct $row<$text> {
            /// The dump's path, as it was given.
            pub dump: &$text str,
            $($(#[doc = $doc])+ pub $column: $ty,)+
        }

        impl<$text> $row<$text> {
            /// The table.
            pub const TABLE: &'static Table = &Table {
                name: $name,
                description: $about.trim_ascii(),
                columns: &[
                    Column::of::<&str>("dump", "The dump's path, as it was given."),
                    $(Column::of::<$ty>(stringify!($column), concat!($($doc),+).trim_ascii()),)+
                ],
                keys: &[$(stringify!($key)),*],
            };

            /// Hands the row on.
            #[inline]
            pub fn emit(self, emit: Emit) {
                emit(&[self.dump.cell(), $(self.$column.cell()),+]);
            }
        }
    };
}

mod objects;
mod summary;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use self::objects::{ObjectRecord, ReferenceRecord, RootRecord, StringRecord, TextRecord};
pub use self::summary::{ClassRecord, DumpRecord, FieldRecord};

/// The version of the tables that this release writes.
pub const TABLES_VERSION: u32 = 1;

/// The tables of every export.
pub const SUMMARY_TABLES: &[&Table] = &[DumpRecord::TABLE, ClassRecord::TABLE, FieldRecord::TABLE];

/// The tables that `--objects` adds.
pub const OBJECT_TABLES: &[&Table] =
    &[ObjectRecord::TABLE, ReferenceRecord::TABLE, RootRecord::TABLE, StringRecord::TABLE];

/// The table that `--values` adds. No other holds heap contents.
pub const VALUE_TABLES: &[&Table] = &[TextRecord::TABLE];

/// Every table that an export can have.
pub fn all_tables() -> impl Iterator<Item = &'static Table> {
    [SUMMARY_TABLES, OBJECT_TABLES, VALUE_TABLES].into_iter().flatten().copied()
}

/// The findings of `heapfold export`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Export {
    /// False if a dump is damaged or could not be read. Its row in `dumps` says why.
    pub complete: bool,
    /// The tables that were written.
    pub tables: Vec<TableSize>,
}

/// One table that was written.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct TableSize {
    /// Its name.
    pub name: String,
    /// Its rows.
    pub rows: u64,
}

/// The shape of a table.
#[derive(Debug, PartialEq)]
pub struct Table {
    /// Its name, which needs no quoting in SQL.
    pub name: &'static str,
    /// What a row is.
    pub description: &'static str,
    /// Its columns, `dump` first.
    pub columns: &'static [Column],
    /// The columns that joins look rows up by.
    pub keys: &'static [&'static str],
}

/// One column of a table.
#[derive(Debug, PartialEq)]
pub struct Column {
    /// Its name.
    pub name: &'static str,
    /// What it holds.
    pub description: &'static str,
    /// Its type.
    pub kind: Kind,
    /// Whether it may hold null.
    pub nullable: bool,
}

impl Column {
    const fn of<T: Stored>(name: &'static str, description: &'static str) -> Self {
        Self { name, description, kind: T::KIND, nullable: T::NULLABLE }
    }
}

/// The type of a column.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Signed, of 64 bits.
    Integer,
    /// True or false.
    Boolean,
    /// UTF-8.
    Text,
}

/// One value in a row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "these are the kinds of column, and null")]
pub enum Cell<'a> {
    Null,
    Integer(i64),
    Boolean(bool),
    Text(&'a str),
}

/// Takes one row, in the order of its table's columns.
pub type Emit<'a> = &'a mut dyn FnMut(&[Cell]);

/// Emits the rows of the part with this number.
type EmitPart<'a> = dyn Fn(usize, Emit) + Sync + 'a;

/// Some rows of one table, in numbered parts.
pub struct Rows<'a> {
    /// The table.
    pub table: &'static Table,
    /// The number of parts.
    pub parts: usize,
    /// Makes one part.
    pub emit_part: Box<EmitPart<'a>>,
}

impl<'a> Rows<'a> {
    /// Rows in several parts.
    pub fn in_parts(table: &'static Table, parts: usize, emit_part: impl Fn(usize, Emit) + Sync + 'a) -> Self {
        Self { table, parts, emit_part: Box::new(emit_part) }
    }

    /// Rows that are few enough for one part.
    pub fn new(table: &'static Table, emit_all: impl Fn(Emit) + Sync + 'a) -> Self {
        Self::in_parts(table, 1, move |_, emit| emit_all(emit))
    }
}

/// A type that a column can have.
trait Stored {
    const KIND: Kind;
    const NULLABLE: bool = false;

    fn cell(&self) -> Cell<'_>;
}

macro_rules! stored {
    ($($ty:ty => $kind:ident($convert:expr),)+) => {$(
        impl Stored for $ty {
            const KIND: Kind = Kind::$kind;

            #[inline]
            fn cell(&self) -> Cell<'_> {
                Cell::$kind($convert(*self))
            }
        }
    )+};
}

stored! {
    u32 => Integer(i64::from),
    i64 => Integer(i64::from),
    // Only an id can have its top bit set. It keeps its bits, and so stays unique.
    u64 => Integer(u64::cast_signed),
    bool => Boolean(bool::from),
    &str => Text(<&str>::from),
}

impl<T: Stored> Stored for Option<T> {
    const KIND: Kind = T::KIND;
    const NULLABLE: bool = true;

    #[inline]
    fn cell(&self) -> Cell<'_> {
        self.as_ref().map_or(Cell::Null, T::cell)
    }
}
