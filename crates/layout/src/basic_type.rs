//! The types that a field or an array element can have.

/// A primitive type, or a reference of any class.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[expect(missing_docs, reason = "these are Java's own names")]
pub enum BasicType {
    Boolean,
    Char,
    Float,
    Double,
    Byte,
    Short,
    Int,
    Long,
    Reference,
}

impl BasicType {
    /// Every primitive type, in the order of declaration.
    pub const PRIMITIVES: [Self; 8] =
        [Self::Boolean, Self::Char, Self::Float, Self::Double, Self::Byte, Self::Short, Self::Int, Self::Long];

    /// The bytes that one value takes where a reference takes `reference_bytes`.
    #[inline]
    pub const fn width(self, reference_bytes: u32) -> u32 {
        match self {
            Self::Boolean | Self::Byte => 1,
            Self::Char | Self::Short => 2,
            Self::Float | Self::Int => 4,
            Self::Double | Self::Long => 8,
            Self::Reference => reference_bytes,
        }
    }

    /// The Java keyword, or `ref`.
    pub const fn name(self) -> &'static str {
        ["boolean", "char", "float", "double", "byte", "short", "int", "long", "ref"][self as usize]
    }

    /// The type that a descriptor's first letter stands for.
    pub fn from_descriptor(letter: char) -> Option<Self> {
        let primitive = Self::PRIMITIVES.into_iter().find(|ty| ty.descriptor() == letter);
        primitive.or(matches!(letter, 'L' | '[').then_some(Self::Reference))
    }

    /// The letter that stands for the type in a descriptor.
    pub const fn descriptor(self) -> char {
        b"ZCFDBSIJL"[self as usize] as char
    }
}

/// An instance field, as its class declares it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Field<'a> {
    /// The name, which only the JDK's specially treated classes need.
    pub name: &'a str,
    /// What it holds.
    pub ty: BasicType,
}

impl<'a> Field<'a> {
    /// A field of this name and type.
    pub const fn new(name: &'a str, ty: BasicType) -> Self {
        Self { name, ty }
    }
}
