//! What the heap part of a dump holds, and the visitor that receives it.

use std::fmt;

use heapfold_layout::BasicType;

use crate::SymbolId;
use crate::cursor::Cursor;

/// An object's identity in the dump. HotSpot writes its address.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ObjectId(pub u64);

impl ObjectId {
    /// Java's `null`.
    pub const NULL: Self = Self(0);
}

impl fmt::Display for ObjectId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:#x}", self.0)
    }
}

/// Receives the records of the blocks that one thread reads. Each block comes in file order.
#[expect(unused_variables, reason = "the defaults ignore their records")]
pub trait Visitor {
    /// The records that follow are those of this block.
    fn start_block(&mut self, block: usize) {}

    /// A garbage-collection root.
    fn root(&mut self, root: Root) {}

    /// A class, which is also an object: its `java.lang.Class` mirror.
    fn class(&mut self, class: ClassDump) {}

    /// An instance.
    fn instance(&mut self, instance: Instance) {}

    /// An array's elements: in one piece if it has at most [`Piece::WHOLE_BYTES`], and else maybe in several.
    fn array(&mut self, array: Array, piece: Piece) {}

    /// Whether a long array's elements are wanted. If not, they are skipped and one empty, last piece comes.
    fn reads(&self, array: &Array) -> bool {
        false
    }

    /// Whether reading may stop. Some more records can arrive after this turns true.
    fn is_done(&self) -> bool {
        false
    }
}

/// Field values or array elements as the dump has them: big-endian, with id-sized references.
#[derive(Clone, Copy)]
pub struct Values<'a> {
    /// The raw bytes.
    pub bytes: &'a [u8],
    /// The size of a reference among them: 4 or 8.
    pub id_bytes: usize,
}

impl Values<'_> {
    /// The reference at a byte offset, or null if the values end before it.
    #[inline(always)]
    pub fn id_at(&self, offset: usize) -> ObjectId {
        ObjectId(self.bits_at(offset, BasicType::Reference).unwrap_or(0))
    }

    /// The bits of the value at a byte offset, zero-extended.
    #[inline(always)]
    pub fn bits_at(&self, offset: usize, ty: BasicType) -> Option<u64> {
        Cursor::new(self.bytes.get(offset..)?, self.id_bytes).value(ty).ok()
    }

    /// The elements of an object array.
    #[inline(always)]
    pub fn ids(&self) -> impl ExactSizeIterator<Item = ObjectId> {
        (0..self.bytes.len() / self.id_bytes).map(|index| self.id_at(index * self.id_bytes))
    }
}

/// An object that is no array.
#[derive(Clone, Copy)]
pub struct Instance<'a> {
    /// Its id.
    pub id: ObjectId,
    /// The id of its class.
    pub class: ObjectId,
    /// Its class's own fields, then its superclass's, and so on.
    pub fields: Values<'a>,
}

/// An array, without its elements.
#[derive(Clone, Copy, Debug)]
pub struct Array {
    /// Its id.
    pub id: ObjectId,
    /// The id of an object array's class. Null for a primitive array.
    pub class: ObjectId,
    /// The type of its elements.
    pub element: BasicType,
    /// The number of its elements.
    pub length: u32,
}

/// A run of whole elements of an array.
#[derive(Clone, Copy)]
pub struct Piece<'a> {
    /// The elements.
    pub elements: Values<'a>,
    /// The index of the first of them in the array.
    pub start: u32,
    /// Whether the array ends with this piece.
    pub is_last: bool,
}

impl Piece<'_> {
    /// An array whose elements take no more than this in the dump always comes in one piece.
    pub const WHOLE_BYTES: usize = 1 << 14;
}

/// A loaded class.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ClassDump {
    /// The id of its mirror.
    pub id: ObjectId,
    /// Its superclass, or null.
    pub superclass: ObjectId,
    /// Its class loader, or null for the boot loader.
    pub loader: ObjectId,
    /// Its signers, its protection domain and the references in its constant pool. Any may be null.
    pub other_references: Vec<ObjectId>,
    /// The size of an instance's values in the dump. On Android, its size in the heap.
    pub instance_bytes: u32,
    /// Its static fields.
    pub statics: Vec<Static>,
    /// Its own instance fields, in the order of their values.
    pub fields: Vec<(SymbolId, BasicType)>,
}

/// A static field.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Static {
    /// Its name.
    pub name: SymbolId,
    /// Its type.
    pub ty: BasicType,
    /// Its value, zero-extended.
    pub bits: u64,
}

/// A reference from outside the heap. It can name an object that the dump lacks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Root {
    /// The object that it keeps alive.
    pub object: ObjectId,
    /// What holds it.
    pub kind: RootKind,
}

/// What holds a root. `thread` is a thread's serial number, and `depth` counts frames from the top of its stack.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[expect(missing_docs, reason = "these are the format's own names")]
pub enum RootKind {
    JavaFrame {
        thread: u32,
        depth: u32,
    },
    JniLocal {
        thread: u32,
        depth: u32,
    },
    Thread {
        thread: u32,
        trace: u32,
    },
    NativeStack {
        thread: u32,
    },
    ThreadBlock {
        thread: u32,
    },
    JniGlobal,
    StickyClass,
    Monitor,
    /// An unknown root, or one of Android's own kinds.
    Other,
}
