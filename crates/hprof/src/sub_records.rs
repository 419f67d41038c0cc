//! Parses the sub-records in a slice of a heap segment. This is the inner loop of every pass.

use heapfold_layout::BasicType;

use crate::cursor::{Cursor, Need};
use crate::{Array, ClassDump, DamageKind, Header, Instance, ObjectId, Piece, Root, RootKind, Static, SymbolId};
use crate::{Values, Visitor};

const CLASS_DUMP: u8 = 0x20;
pub(crate) const INSTANCE_DUMP: u8 = 0x21;
const OBJECT_ARRAY_DUMP: u8 = 0x22;
const PRIMITIVE_ARRAY_DUMP: u8 = 0x23;

/// Room for 32 levels of classes that each have as many long fields as a class file allows.
const MAX_INSTANCE_BYTES: usize = 16 << 20;

/// Why the next sub-record was not delivered.
#[derive(Debug)]
pub(crate) enum Pause {
    /// It takes at least this many bytes, and the slice has fewer.
    Need(usize),
    /// It is an array too long to wait for, whose elements start this far into it.
    LongArray {
        array: Array,
        header_bytes: usize,
    },
    Damaged(DamageKind),
}

impl From<Need> for Pause {
    fn from(Need(bytes): Need) -> Self {
        Self::Need(bytes)
    }
}

/// Delivers every whole sub-record at the start of `bytes`. Returns how many bytes those took, and why it stopped.
pub(crate) fn parse(bytes: &[u8], header: Header, visitor: &mut impl Visitor) -> (usize, Pause) {
    if header.id_bytes == 8 {
        parse_with_ids::<8>(bytes, header.is_android, visitor)
    } else {
        parse_with_ids::<4>(bytes, header.is_android, visitor)
    }
}

// Visitors count bits for every reference, which baseline x86-64 has no instruction for.
#[multiversion::multiversion(targets("x86_64+popcnt+bmi1+bmi2+movbe"))]
fn parse_with_ids<const ID: usize>(bytes: &[u8], is_android: bool, visitor: &mut impl Visitor) -> (usize, Pause) {
    let mut rest = bytes;
    loop {
        match sub_record(rest, ID, is_android, visitor) {
            Ok(length) => rest = &rest[length..],
            Err(pause) => return (bytes.len() - rest.len(), pause),
        }
    }
}

#[inline(always)]
fn sub_record(bytes: &[u8], id_bytes: usize, is_android: bool, visitor: &mut impl Visitor) -> Result<usize, Pause> {
    let mut cursor = Cursor::new(bytes, id_bytes);
    let tag = cursor.u8()?;
    if tag == INSTANCE_DUMP {
        let mut head = cursor.part(2 * id_bytes + 8)?;
        let (id, _trace, class, length) = (head.id()?, head.u32()?, head.id()?, head.u32()? as usize);
        if length > MAX_INSTANCE_BYTES {
            return Err(Pause::Damaged(DamageKind::ImpossibleLength));
        }
        visitor.instance(Instance { id, class, fields: Values { bytes: cursor.take(length)?, id_bytes } });
    } else if tag == PRIMITIVE_ARRAY_DUMP {
        let mut head = cursor.part(id_bytes + 9)?;
        let (id, _trace, length, element) = (head.id()?, head.u32()?, head.u32()?, basic_type(head.u8()?)?);
        if element == BasicType::Reference {
            return Err(Pause::Damaged(DamageKind::UnknownType));
        }
        elements(&mut cursor, Array { id, class: ObjectId::NULL, element, length }, visitor)?;
    } else if tag == OBJECT_ARRAY_DUMP {
        let mut head = cursor.part(2 * id_bytes + 8)?;
        let (id, _trace, length, class) = (head.id()?, head.u32()?, head.u32()?, head.id()?);
        elements(&mut cursor, Array { id, class, element: BasicType::Reference, length }, visitor)?;
    } else {
        return rare_sub_record(Cursor::new(bytes, id_bytes), is_android, visitor);
    }
    Ok(cursor.position)
}

#[inline(always)]
fn elements(cursor: &mut Cursor, array: Array, visitor: &mut impl Visitor) -> Result<(), Pause> {
    let length = array.length as usize * array.element.width(cursor.id_bytes as u32) as usize;
    match cursor.take(length) {
        Ok(bytes) => {
            let elements = Values { bytes, id_bytes: cursor.id_bytes };
            visitor.array(array, Piece { elements, start: 0, is_last: true });
            Ok(())
        }
        Err(need) if length <= Piece::WHOLE_BYTES => Err(need.into()),
        Err(_) => Err(Pause::LongArray { array, header_bytes: cursor.position }),
    }
}

#[cold]
#[inline(never)]
fn rare_sub_record(mut cursor: Cursor, is_android: bool, visitor: &mut impl Visitor) -> Result<usize, Pause> {
    match cursor.u8()? {
        CLASS_DUMP => visitor.class(class_dump(&mut cursor)?),
        // Android says which of its heaps the following objects are in.
        0xFE if is_android => _ = cursor.take(4 + cursor.id_bytes)?,
        tag => visitor.root(root(tag, &mut cursor, is_android)?),
    }
    Ok(cursor.position)
}

fn root(tag: u8, cursor: &mut Cursor, is_android: bool) -> Result<Root, Pause> {
    if !(matches!(tag, 0x01..=0x08 | 0xFF) || is_android && matches!(tag, 0x89..=0x8E | 0x90)) {
        return Err(Pause::Damaged(DamageKind::UnknownTag));
    }
    let object = cursor.id()?;
    let kind = match tag {
        0x01 => cursor.id().map(|_handle| RootKind::JniGlobal)?,
        0x02 => RootKind::JniLocal { thread: cursor.u32()?, depth: cursor.u32()? },
        0x03 => RootKind::JavaFrame { thread: cursor.u32()?, depth: cursor.u32()? },
        0x04 => RootKind::NativeStack { thread: cursor.u32()? },
        0x05 => RootKind::StickyClass,
        0x06 => RootKind::ThreadBlock { thread: cursor.u32()? },
        0x07 => RootKind::Monitor,
        0x08 => RootKind::Thread { thread: cursor.u32()?, trace: cursor.u32()? },
        0x8E => cursor.take(8).map(|_thread_and_depth| RootKind::Monitor)?,
        _ => RootKind::Other,
    };
    Ok(Root { object, kind })
}

fn class_dump(cursor: &mut Cursor) -> Result<ClassDump, Pause> {
    let (id, _trace, superclass, loader) = (cursor.id()?, cursor.u32()?, cursor.id()?, cursor.id()?);
    let mut other_references = vec![cursor.id()?, cursor.id()?];
    let (_reserved, instance_bytes) = (cursor.take(2 * cursor.id_bytes)?, cursor.u32()?);
    for _ in 0..cursor.u16()? {
        let (_pool_index, ty) = (cursor.u16()?, basic_type(cursor.u8()?)?);
        let bits = cursor.value(ty)?;
        other_references.extend((ty == BasicType::Reference).then_some(ObjectId(bits)));
    }
    let (mut statics, mut fields) = (Vec::new(), Vec::new());
    for _ in 0..cursor.u16()? {
        let (name, ty) = (SymbolId(cursor.id()?.0), basic_type(cursor.u8()?)?);
        statics.push(Static { name, ty, bits: cursor.value(ty)? });
    }
    for _ in 0..cursor.u16()? {
        fields.push((SymbolId(cursor.id()?.0), basic_type(cursor.u8()?)?));
    }
    Ok(ClassDump { id, superclass, loader, other_references, instance_bytes, statics, fields })
}

#[inline(always)]
fn basic_type(code: u8) -> Result<BasicType, Pause> {
    match code {
        4..=11 => Ok(BasicType::PRIMITIVES[usize::from(code - 4)]),
        2 => Ok(BasicType::Reference),
        _ => Err(Pause::Damaged(DamageKind::UnknownType)),
    }
}
