//! All that a class file or a dump says about the size of a class's instances.

use crate::{BasicType, Contended, Field, Packed, Packing};

/// One class, without what it inherits.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Class {
    /// The binary name, as in `java.util.Map$Entry`.
    pub name: String,
    /// The instance fields, in declaration order.
    pub fields: Vec<DeclaredField>,
    /// The types of the static fields.
    pub statics: Vec<BasicType>,
    /// The `@Contended` annotations that the JVM honours.
    pub contended: Contended,
}

/// An instance field with its Java type.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DeclaredField {
    /// The name.
    pub name: String,
    /// What it holds.
    pub ty: BasicType,
    /// The type as Java spells it, or `ref` where that is not known.
    pub type_name: String,
}

impl From<Field<'_>> for DeclaredField {
    fn from(field: Field) -> Self {
        Self { name: field.name.to_owned(), ty: field.ty, type_name: field.ty.name().to_owned() }
    }
}

impl Class {
    /// A class known only by its name and instance fields, as in a dump of this JDK.
    pub fn with_fields(name: &str, fields: &[Field], jdk: u32) -> Self {
        let contended = Contended::in_jdk(name, fields, jdk);
        Self {
            name: name.into(),
            fields: fields.iter().map(|&field| field.into()).collect(),
            statics: Vec::new(),
            contended,
        }
    }

    /// Packs the class on top of its superclass.
    pub fn pack(&self, superclass: &Packing) -> Packed {
        let fields: Vec<_> = self.fields.iter().map(|field| Field::new(&field.name, field.ty)).collect();
        superclass.extend_contended(&self.name, &fields, &self.contended)
    }
}
