//! The settings that decide sizes, and the objects whose size varies.

use crate::{BasicType, Release};

/// The greatest length of an array: `Integer.MAX_VALUE`.
pub const MAX_LENGTH: u32 = i32::MAX as u32;

/// Everything about a JVM that changes the size of an object. All widths are in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Jvm {
    /// The JDK, whose packing rules and built-in classes differ by release.
    pub release: Release,
    /// The machine word: 4 or 8.
    pub word: u32,
    /// The object header: 8 (32-bit or compact), 12 (compressed class pointers) or 16.
    pub header: u32,
    /// A reference: 4 or 8.
    pub reference: u32,
    /// Objects start at multiples of this power of two, from 8 to 256.
    pub alignment: u32,
    /// Whether Latin-1 text takes one byte a character (JEP 254).
    pub compact_strings: bool,
}

impl Default for Jvm {
    /// A 64-bit JDK 21 with no options.
    fn default() -> Self {
        Self::standard(Release::latest(21))
    }
}

impl Jvm {
    /// The largest value that `-XX:ObjectAlignmentInBytes` takes.
    pub const MAX_ALIGNMENT: u32 = 256;

    /// A 64-bit JVM of this release with no options and a heap under 32 GiB.
    pub const fn standard(release: Release) -> Self {
        // Compact headers are the default from 27 (JEP 534).
        let header = if release.feature >= 27 { 8 } else { 12 };
        Self { release, word: 8, header, reference: 4, alignment: 8, compact_strings: release.feature >= 9 }
    }

    /// Whether this JVM runs with `-XX:+UseCompactObjectHeaders`.
    pub const fn has_compact_headers(&self) -> bool {
        self.word == 8 && self.header == 8
    }

    /// Before 15, class pointers are compressed only if references are (JDK-8241825).
    pub(crate) const fn forces_wide_class_pointers(&self) -> bool {
        self.release.feature < 15 && self.reference == 8
    }

    /// Whether it takes `-XX:-UseCompressedClassPointers` to explain the header.
    pub(crate) const fn chose_wide_class_pointers(&self) -> bool {
        self.header == 16 && !self.forces_wide_class_pointers()
    }

    /// The bytes that one value of this type takes in the heap.
    #[inline]
    pub const fn width(&self, ty: BasicType) -> u32 {
        ty.width(self.reference)
    }

    /// Rounds a size up to the object alignment.
    #[inline]
    pub const fn align(&self, bytes: u64) -> u64 {
        let mask = self.alignment as u64 - 1;
        (bytes + mask) & !mask
    }

    /// The offset of an array's first element, past the header and the length.
    #[inline]
    pub fn array_base(&self, element: BasicType) -> u32 {
        let boundary = self.width(element).max(if self.packs_array_base() { 4 } else { self.word });
        (self.header + 4 + boundary - 1) & !(boundary - 1)
    }

    /// Array elements may start on a 4-byte boundary (JDK-8139457).
    const fn packs_array_base(&self) -> bool {
        self.release.feature >= 23 || self.header == 8
    }

    /// The size of an array.
    #[inline]
    pub fn array_bytes(&self, element: BasicType, length: u32) -> u64 {
        self.align(u64::from(self.array_base(element)) + u64::from(length) * u64::from(self.width(element)))
    }

    /// The size of a `java.lang.Class` object, which holds its class's static fields after its own.
    pub fn mirror_bytes(&self, class_instance_bytes: u64, statics: impl IntoIterator<Item = BasicType>) -> u64 {
        let (mut references, mut primitives, mut widest) = (0, 0, 1);
        for ty in statics {
            let width = u64::from(self.width(ty));
            if ty == BasicType::Reference {
                references += width;
            } else {
                primitives += width;
                widest = widest.max(width);
            }
        }
        self.align((class_instance_bytes + references).next_multiple_of(widest) + primitives)
    }

    /// The size of a virtual thread's `StackChunk`: its fields, the stack, and a bit for each possible reference.
    pub fn stack_chunk_bytes(&self, instance_bytes: u64, stack_words: u32) -> u64 {
        let word = u64::from(self.word);
        let stack = u64::from(stack_words) * word;
        let bitmap = (stack / u64::from(self.reference)).next_multiple_of(8 * word) / 8;
        self.align(instance_bytes + stack + bitmap)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn array_base_follows_header_and_release() {
        let bases = |feature, word, header| {
            let jvm = Jvm { word, header, ..Jvm::standard(Release::latest(feature)) };
            (jvm.array_base(BasicType::Byte), jvm.array_base(BasicType::Long))
        };
        assert_eq!(bases(17, 4, 8), (12, 16));
        assert_eq!(bases(17, 8, 12), (16, 16));
        assert_eq!(bases(22, 8, 16), (24, 24));
        assert_eq!(bases(23, 8, 16), (20, 24));
        assert_eq!(bases(25, 8, 8), (12, 16));
    }
}
