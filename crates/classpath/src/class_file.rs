//! Reads a class file's name, superclass, fields and `@Contended` annotations (JVMS chapter 4).
//!
//! All else is stepped over by its length, so a class that a newer compiler or an obfuscator wrote still reads.

use std::io::Result;

use heapfold_layout::{BasicType, Class, DeclaredField};

use crate::invalid;

const MAGIC: &[u8] = b"\xCA\xFE\xBA\xBE";
const STATIC: u16 = 0x0008;
const INTERFACE: u16 = 0x0200;
const ABSTRACT: u16 = 0x0400;

/// Annotations nested deeper than this are refused, which bounds the recursion.
const MAX_ANNOTATION_DEPTH: u32 = 255;

pub(crate) struct ClassFile {
    pub class: Class,
    pub superclass: Option<String>,
    pub is_interface: bool,
    pub is_abstract: bool,
    /// The release whose format this is.
    pub feature: u32,
}

impl ClassFile {
    /// Reads a class file for a JVM of release `jdk`, which decides the name of `@Contended`.
    pub fn parse(bytes: &[u8], jdk: u32) -> Result<Self> {
        let mut input = Input(bytes.strip_prefix(MAGIC).ok_or_else(|| invalid("it is not a class file"))?);
        let (_minor, major) = (input.u16()?, input.u16()?);
        let pool = Pool::read(&mut input, jdk)?;
        let flags = input.u16()?;
        let mut class = Class { name: pool.class_name(input.u16()?)?, ..Class::default() };
        let superclass =
            Some(input.u16()?).filter(|&index| index != 0).map(|index| pool.class_name(index)).transpose()?;
        let interfaces = input.u16()?;
        input.take(2 * usize::from(interfaces))?;
        for _ in 0..input.u16()? {
            pool.read_field(&mut input, &mut class)?;
        }
        for _method in 0..input.u16()? {
            input.take(6)?;
            pool.read_attributes(&mut input)?;
        }
        class.contended.whole_class = pool.read_attributes(&mut input)?.is_some();
        let (is_interface, is_abstract) = (flags & INTERFACE != 0, flags & ABSTRACT != 0);
        Ok(Self { class, superclass, is_interface, is_abstract, feature: major.saturating_sub(44).into() })
    }
}

/// A `@Contended` annotation. Its group is the pool index of its name, as in HotSpot.
struct Mark {
    group: Option<u16>,
}

/// The constant pool: each entry's tag and its bytes.
struct Pool<'a> {
    entries: Vec<(u8, &'a [u8])>,
    contended: Option<&'static [u8]>,
}

impl<'a> Pool<'a> {
    const TEXT: u8 = 1;
    const CLASS: u8 = 7;

    fn read(input: &mut Input<'a>, jdk: u32) -> Result<Self> {
        const UNUSED: (u8, &[u8]) = (0, &[]);
        let count = input.u16()?.into();
        let mut entries = vec![UNUSED];
        while entries.len() < count {
            let tag = input.take(1)?[0];
            let length = match tag {
                Self::TEXT => input.u16()?.into(),
                Self::CLASS | 8 | 16 | 19 | 20 => 2,
                15 => 3,
                3 | 4 | 9..=12 | 17 | 18 => 4,
                5 | 6 => 8,
                _ => return Err(invalid(format_args!("constant {} has the unknown tag {tag}", entries.len()))),
            };
            entries.push((tag, input.take(length)?));
            // A long or a double takes two indexes.
            entries.extend(matches!(tag, 5 | 6).then_some(UNUSED));
        }
        let contended: Option<&[u8]> = match jdk {
            ..8 => None,
            8 => Some(b"Lsun/misc/Contended;"),
            _ => Some(b"Ljdk/internal/vm/annotation/Contended;"),
        };
        Ok(Self { entries, contended })
    }

    fn get(&self, index: u16, tag: u8) -> Result<&'a [u8]> {
        let entry = self.entries.get(usize::from(index)).filter(|entry| entry.0 == tag);
        entry.map(|entry| entry.1).ok_or_else(|| invalid(format_args!("constant {index} is not of the kind used")))
    }

    fn text(&self, index: u16) -> Result<String> {
        Ok(simd_cesu8::mutf8::decode_lossy(self.get(index, Self::TEXT)?).into_owned())
    }

    fn class_name(&self, index: u16) -> Result<String> {
        Ok(self.text(Input(self.get(index, Self::CLASS)?).u16()?)?.replace('/', "."))
    }

    fn read_field(&self, input: &mut Input, class: &mut Class) -> Result<()> {
        let (flags, name, descriptor) = (input.u16()?, self.text(input.u16()?)?, self.text(input.u16()?)?);
        let (ty, type_name) = field_type(&descriptor).ok_or_else(|| invalid("a field has no valid type"))?;
        let mark = self.read_attributes(input)?;
        if flags & STATIC == 0 {
            class.contended.fields.extend(mark.map(|mark| (class.fields.len(), mark.group)));
            class.fields.push(DeclaredField { name, ty, type_name });
        } else {
            class.contended.static_field |= mark.is_some();
            class.statics.push(ty);
        }
        Ok(())
    }

    fn read_attributes(&self, input: &mut Input) -> Result<Option<Mark>> {
        let mut mark = None;
        for _ in 0..input.u16()? {
            let (name, length) = (self.get(input.u16()?, Self::TEXT)?, input.u32()?);
            let body = Input(input.take(length as usize)?);
            if name == b"RuntimeVisibleAnnotations" {
                // A JVM, too, ignores annotations that it cannot parse.
                mark = self.find_mark(body).ok().flatten();
            }
        }
        Ok(mark)
    }

    fn find_mark(&self, mut annotations: Input) -> Result<Option<Mark>> {
        for _ in 0..annotations.u16()? {
            if Some(self.get(annotations.u16()?, Self::TEXT)?) != self.contended {
                annotations.skip_elements(0)?;
            } else if annotations.u16()? == 0 {
                return Ok(Some(Mark { group: None }));
            } else {
                let _name_and_tag = annotations.take(3)?;
                let group = annotations.u16()?;
                return Ok(Some(Mark { group: (!self.get(group, Self::TEXT)?.is_empty()).then_some(group) }));
            }
        }
        Ok(None)
    }
}

/// What a field of this descriptor holds, and how Java spells that.
fn field_type(descriptor: &str) -> Option<(BasicType, String)> {
    let type_of = |descriptor: &str| BasicType::from_descriptor(descriptor.chars().next()?);
    let element = descriptor.trim_start_matches('[');
    let name = match type_of(element)? {
        BasicType::Reference => element.strip_circumfix('L', ';')?.replace('/', "."),
        primitive => primitive.name().to_owned(),
    };
    Some((type_of(descriptor)?, name + &"[]".repeat(descriptor.len() - element.len())))
}

/// What is left to read.
struct Input<'a>(&'a [u8]);

impl<'a> Input<'a> {
    fn take(&mut self, length: usize) -> Result<&'a [u8]> {
        self.0.split_off(..length).ok_or_else(|| invalid("the class file is cut short"))
    }

    fn u16(&mut self) -> Result<u16> {
        self.take(2).map(|bytes| u16::from_be_bytes([bytes[0], bytes[1]]))
    }

    fn u32(&mut self) -> Result<u32> {
        Ok(u32::from(self.u16()?) << 16 | u32::from(self.u16()?))
    }

    /// Steps over an annotation's names and values.
    fn skip_elements(&mut self, depth: u32) -> Result<()> {
        (0..self.u16()?).try_for_each(|_| self.take(2).and_then(|_name| self.skip_value(depth)))
    }

    fn skip_value(&mut self, depth: u32) -> Result<()> {
        match self.take(1)?[0] {
            _ if depth > MAX_ANNOTATION_DEPTH => Err(invalid("annotations nest too deeply")),
            b'@' => self.take(2).and_then(|_type| self.skip_elements(depth + 1)),
            b'[' => (0..self.u16()?).try_for_each(|_| self.skip_value(depth + 1)),
            b'e' => self.take(4).map(drop),
            _ => self.take(2).map(drop),
        }
    }
}
