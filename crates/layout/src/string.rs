//! `java.lang.String` through the releases.

use crate::BasicType::{Boolean, Byte, Char, Int, Reference};
use crate::{BasicType, Field, Jvm, MAX_LENGTH, Packing, Release};

/// The name of the String class.
pub const STRING_CLASS: &str = "java.lang.String";

/// The narrowest encoding that holds a text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Coder {
    /// No character is above U+00FF.
    Latin1,
    /// Some character needs two bytes.
    Utf16,
}

impl Jvm {
    /// Whether a substring points into its parent's array, as it did before JDK-6924259.
    pub fn substrings_share_arrays(&self) -> bool {
        self.release < Release::new(7, 6)
    }

    /// The instance fields that String declares.
    pub fn string_fields(&self) -> Vec<Field<'static>> {
        let others: &[_] = match self.release.feature {
            _ if self.substrings_share_arrays() => &[("offset", Int), ("count", Int), ("hash", Int)],
            ..=7 => &[("hash", Int), ("hash32", Int)],
            8 => &[("hash", Int)],
            9..=12 => &[("coder", Byte), ("hash", Int)],
            _ => &[("coder", Byte), ("hash", Int), ("hashIsZero", Boolean)],
        };
        [("value", Reference)].iter().chain(others).map(|&(name, ty)| Field::new(name, ty)).collect()
    }

    /// The size of a String object, without its array.
    pub fn string_bytes(&self) -> u64 {
        Packing::object(*self).extend(STRING_CLASS, &self.string_fields()).packing.instance_bytes()
    }

    /// The element type of a String's array.
    pub const fn string_element(&self) -> BasicType {
        if self.release.feature >= 9 { Byte } else { Char }
    }

    /// The most characters that a String holds. From 9, UTF-16 takes two elements of a `byte[]` for each.
    pub fn max_string_length(&self, coder: Coder) -> u32 {
        MAX_LENGTH / self.string_array_length(1, coder)
    }

    /// The length of the array that holds a text of at most [`Jvm::max_string_length`] characters.
    pub fn string_array_length(&self, characters: u32, coder: Coder) -> u32 {
        characters * (self.width(self.character_type(coder)) / self.width(self.string_element()))
    }

    /// The size of the array that holds a text of this many characters.
    pub fn string_array_bytes(&self, characters: u32, coder: Coder) -> u64 {
        // A `byte[]` of UTF-16 weighs what a `char[]` of half its length does.
        self.array_bytes(self.character_type(coder), characters)
    }

    fn character_type(&self, coder: Coder) -> BasicType {
        if self.compact_strings && coder == Coder::Latin1 { Byte } else { Char }
    }
}
