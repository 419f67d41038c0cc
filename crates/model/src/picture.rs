//! An object byte by byte, and the JVM that lays it out so.

use heapfold_layout::{BasicType, CONTENDED_PADDING, Class, Jvm, Packing};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::dump::Layout;

/// The JVM that sizes were computed for.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct JvmInfo {
    /// In words, as `JDK 21, 64-bit, compressed references`.
    pub description: String,
    /// The feature release.
    pub jdk: u32,
    /// The word size: 32 or 64.
    pub bits: u32,
    /// The widths that decide sizes.
    pub layout: Layout,
    /// The JVM options that give this layout.
    pub options: Vec<String>,
}

impl From<Jvm> for JvmInfo {
    fn from(jvm: Jvm) -> Self {
        let (jdk, bits) = (jvm.release.feature, jvm.word * 8);
        Self { description: jvm.to_string(), jdk, bits, layout: jvm.into(), options: jvm.options() }
    }
}

/// Every byte of one object.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Picture {
    /// The object's shallow size.
    pub bytes: u64,
    /// What fills it, by offset, with no byte left out.
    pub parts: Vec<Part>,
}

/// A stretch of an object.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Part {
    /// What it is for.
    pub kind: PartKind,
    /// Where it starts.
    pub offset: u64,
    /// Its length.
    pub bytes: u64,
    /// A field's name.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub name: String,
    /// The type of a field or of the elements.
    #[serde(rename = "type", default, skip_serializing_if = "String::is_empty")]
    pub type_name: String,
    /// The class that a field belongs to.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub declared_in: String,
}

/// What a stretch of an object is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum PartKind {
    /// The mark word and the class pointer.
    Header,
    /// A declared field.
    Field,
    /// A field that the JVM adds.
    Injected,
    /// An array's length.
    Length,
    /// An array's elements.
    Elements,
    /// Unused bytes before a field or the elements.
    Gap,
    /// Unused bytes that keep `@Contended` fields on cache lines of their own.
    Contended,
    /// Unused bytes at the end, up to the object alignment.
    Padding,
    /// `@Contended` padding that a dump shows only in the size. It lies among the fields, whose offsets leave it out.
    Unplaced,
}

impl Part {
    fn new(kind: PartKind, offset: u64, bytes: u64) -> Self {
        Self { kind, offset, bytes, name: String::new(), type_name: String::new(), declared_in: String::new() }
    }
}

impl Picture {
    /// An instance of the last class of `hierarchy`, which runs from `Object` down.
    pub fn instance(hierarchy: &[Class], jvm: Jvm) -> Self {
        let (mut packing, mut parts) = (Packing::object(jvm), Vec::new());
        for class in hierarchy {
            let packed = class.pack(&packing);
            let part = |kind, ty, offset, name: &str, type_name: &str| Part {
                name: name.to_owned(),
                type_name: type_name.to_owned(),
                declared_in: class.name.clone(),
                ..Part::new(kind, offset, jvm.width(ty).into())
            };
            for (field, &offset) in class.fields.iter().zip(&packed.offsets) {
                parts.push(part(PartKind::Field, field.ty, offset, &field.name, &field.type_name));
            }
            parts.extend(packed.injected.iter().map(|&(ty, at)| part(PartKind::Injected, ty, at, "", ty.name())));
            packing = packed.packing;
        }
        Self::around(parts, packing.instance_bytes(), jvm)
    }

    /// An array.
    pub fn array(element: BasicType, length: u32, jvm: Jvm) -> Self {
        let bytes = u64::from(length) * u64::from(jvm.width(element));
        let elements = Part::new(PartKind::Elements, jvm.array_base(element).into(), bytes);
        let elements = Part { type_name: element.name().to_owned(), ..elements };
        let parts = vec![Part::new(PartKind::Length, jvm.header.into(), 4), elements];
        Self::around(parts, jvm.array_bytes(element, length), jvm)
    }

    /// Adds the bytes by which a dump shows an instance to be larger than its fields explain.
    pub fn pad_to(&mut self, bytes: u64) {
        if bytes > self.bytes {
            self.parts.push(Part::new(PartKind::Unplaced, self.bytes, bytes - self.bytes));
            self.bytes = bytes;
        }
    }

    /// The bytes of the parts of these kinds.
    pub fn bytes_of(&self, kinds: &[PartKind]) -> u64 {
        self.parts.iter().filter(|part| kinds.contains(&part.kind)).map(|part| part.bytes).sum()
    }

    /// Adds the header to `used`, and names the bytes that are left.
    fn around(mut used: Vec<Part>, bytes: u64, jvm: Jvm) -> Self {
        used.sort_by_key(|part| part.offset);
        let mut parts = vec![Part::new(PartKind::Header, 0, jvm.header.into())];
        let mut end = u64::from(jvm.header);
        for next in used.into_iter().map(Some).chain([None]) {
            let (offset, kind, boundary) = match &next {
                Some(part) => (part.offset, PartKind::Gap, 8),
                None => (bytes, PartKind::Padding, jvm.alignment.into()),
            };
            // Aligning never skips a whole `boundary`.
            let is_contended = offset - end >= CONTENDED_PADDING.max(boundary);
            if offset > end {
                parts.push(Part::new(if is_contended { PartKind::Contended } else { kind }, end, offset - end));
            }
            end = offset + next.as_ref().map_or(0, |part| part.bytes);
            parts.extend(next);
        }
        Self { bytes, parts }
    }
}
