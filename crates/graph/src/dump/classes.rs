//! The classes of a dump, numbered densely, with their names and fields decoded.

use hashbrown::HashMap;
use heapfold_hprof::{ClassDump, Names, ObjectId, SymbolId};
use heapfold_layout::{BasicType, Field, STRING_CLASS};

/// The name of the class whose instances are mirrors.
pub(crate) const CLASS_CLASS: &str = "java.lang.Class";

/// A class's number. A superclass's is lower than its subclasses'.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ClassIndex(pub u32);

impl ClassIndex {
    /// Stands for `java.lang.Class` in the mirror of a dumped class, which also holds that class's statics.
    pub const MIRROR: Self = Self(1);

    /// The class of the arrays of a primitive type.
    pub const fn array_of(primitive: BasicType) -> Self {
        Self(2 + primitive as u32)
    }
}

impl From<ClassIndex> for usize {
    fn from(index: ClassIndex) -> Self {
        index.0 as Self
    }
}

/// What kind of object a class's objects are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// Objects with fields.
    Instance,
    /// Arrays of this element type.
    Array(BasicType),
    /// The mirrors of the dumped classes.
    Mirror,
}

/// An instance field: its declaring class, and its place in that class's [`Class::fields`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FieldId {
    /// The class that declares it.
    pub class: ClassIndex,
    /// Its place among that class's fields.
    pub index: u32,
}

/// A field's value in the instances of some class.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Slot {
    /// The field.
    pub field: FieldId,
    /// Its type.
    pub ty: BasicType,
    /// The offset of its value among an instance's values in the dump.
    pub offset: usize,
}

/// A static field, or an edge that the JVM presents as one.
#[derive(Clone, Debug)]
pub struct StaticField {
    /// Its name.
    pub name: String,
    /// Its type.
    pub ty: BasicType,
    /// Its value, zero-extended.
    pub bits: u64,
}

impl StaticField {
    /// Whether the dump's writer made this up to show one of the JVM's own references. It takes no space.
    pub fn is_pseudo(&self) -> bool {
        self.name.starts_with('<') || self.name == "init_lock"
    }
}

/// A class.
#[derive(Clone, Debug)]
pub struct Class {
    /// The name as `jcmd GC.class_histogram` spells it.
    pub name: String,
    /// What its objects are.
    pub form: Form,
    /// The id of its mirror. Null if the dump has no record of the class.
    pub id: ObjectId,
    /// Its superclass.
    pub superclass: Option<ClassIndex>,
    /// Its loader, or null for the boot loader.
    pub loader: ObjectId,
    /// Its own instance fields, in the dump's order.
    pub fields: Vec<(String, BasicType)>,
    /// Its static fields.
    pub statics: Vec<StaticField>,
    /// Its superclass's mirror, its signers, protection domain and constants.
    pub(crate) other_references: Vec<ObjectId>,
    /// The size of an instance's values in the dump, or on Android its size in the heap.
    pub(crate) stated_bytes: u32,
    /// The nearest superclass that has fields, so that a deep hierarchy is quick to climb.
    next_with_fields: Option<ClassIndex>,
}

impl Class {
    fn undumped(name: String, form: Form) -> Self {
        let (fields, statics, other_references) = Default::default();
        let (id, loader, superclass, next_with_fields) = Default::default();
        Self {
            name,
            form,
            id,
            superclass,
            loader,
            fields,
            statics,
            other_references,
            stated_bytes: 0,
            next_with_fields,
        }
    }

    /// The value of a static field.
    pub fn static_bits(&self, name: &str) -> Option<u64> {
        self.statics.iter().find(|field| field.name == name).map(|field| field.bits)
    }

    /// What the mirror refers to, in order: each static reference by name, then the loader and the rest.
    pub fn mirror_references(&self) -> impl Iterator<Item = (&str, ObjectId)> {
        let statics = self.statics.iter().filter(|field| field.ty == BasicType::Reference);
        let statics = statics.map(|field| (field.name.as_str(), ObjectId(field.bits)));
        statics.chain([("<loader>", self.loader)]).chain(self.other_references.iter().map(|&id| ("<class data>", id)))
    }
}

/// Every class. Index 0 is the class of null, and those of mirrors and primitive arrays follow.
pub struct Classes {
    all: Vec<Class>,
    by_id: HashMap<ObjectId, ClassIndex>,
    id_bytes: u32,
}

impl Classes {
    pub(crate) fn new(mut dumps: Vec<ClassDump>, names: &Names, id_bytes: usize) -> Self {
        let mut all =
            vec![Class::undumped("null".into(), Form::Instance), Class::undumped(CLASS_CLASS.into(), Form::Mirror)];
        all.extend(BasicType::PRIMITIVES.map(|ty| Class::undumped(format!("[{}", ty.descriptor()), Form::Array(ty))));
        all.reserve(dumps.len());
        let mut classes = Self { all, by_id: HashMap::with_capacity(dumps.len()), id_bytes: id_bytes as u32 };

        dumps.sort_by_cached_key(|dump| dump.id);
        dumps.dedup_by_key(|dump| dump.id);
        let ids: Vec<_> = dumps.iter().map(|dump| dump.id).collect();
        let mut waiting: Vec<_> = dumps.into_iter().map(Some).collect();
        for at in 0..ids.len() {
            // A class leaves `waiting` as it is met, so a circular hierarchy ends too.
            let lineage = std::iter::successors(waiting[at].take(), |dump| {
                waiting[ids.binary_search(&dump.superclass).ok()?].take()
            });
            lineage.collect::<Vec<_>>().into_iter().rev().for_each(|dump| classes.add(dump, names));
        }
        classes
    }

    fn add(&mut self, dump: ClassDump, names: &Names) {
        let symbol = |id: SymbolId| names.symbol(id).map_or_else(|| format!("unnamed_{:x}", id.0), String::from);
        let name = class_name(names, dump.id);
        let superclass = self.by_id(dump.superclass);
        let class = Class {
            form: if name.starts_with('[') { Form::Array(BasicType::Reference) } else { Form::Instance },
            name,
            id: dump.id,
            superclass,
            loader: dump.loader,
            fields: dump.fields.iter().map(|&(name, ty)| (symbol(name), ty)).collect(),
            statics: dump
                .statics
                .iter()
                .map(|field| StaticField { name: symbol(field.name), ty: field.ty, bits: field.bits })
                .collect(),
            other_references: [&[dump.superclass], &*dump.other_references].concat(),
            stated_bytes: dump.instance_bytes,
            next_with_fields: superclass.and_then(|parent| {
                if self[parent].fields.is_empty() { self[parent].next_with_fields } else { Some(parent) }
            }),
        };
        self.by_id.insert(dump.id, ClassIndex(self.all.len() as u32));
        self.all.push(class);
    }

    /// The class of objects that name this id and have this form, made up if the dump has none that fits.
    pub(crate) fn of_objects(&mut self, id: ObjectId, form: Form, names: &Names) -> ClassIndex {
        self.by_id(id).filter(|&class| self[class].form == form).unwrap_or_else(|| {
            self.all.push(Class::undumped(class_name(names, id), form));
            ClassIndex(self.all.len() as u32 - 1)
        })
    }

    /// Every class with its index, superclasses first.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (ClassIndex, &Class)> {
        self.all.iter().enumerate().map(|(index, class)| (ClassIndex(index as u32), class))
    }

    /// The class with this mirror.
    pub fn by_id(&self, id: ObjectId) -> Option<ClassIndex> {
        self.by_id.get(&id).copied()
    }

    /// A dumped class with this name, the boot loader's if there are several. This looks at every class.
    pub fn by_name(&self, name: &str) -> Option<ClassIndex> {
        let named = self.iter().filter(|(_, class)| class.name == name && class.id != ObjectId::NULL);
        named.min_by_key(|(_, class)| class.loader).map(|(index, _)| index)
    }

    /// The value of a static field of a class with this name.
    pub fn static_bits(&self, class: &str, field: &str) -> Option<u64> {
        self[self.by_name(class)?].static_bits(field)
    }

    /// A class and its superclasses, upwards.
    pub fn lineage(&self, class: ClassIndex) -> impl Iterator<Item = ClassIndex> {
        std::iter::successors(Some(class), |&class| self[class].superclass)
    }

    /// Every field of an instance, inherited ones last, in the order of their values in the dump.
    pub fn slots(&self, class: ClassIndex) -> impl Iterator<Item = Slot> {
        let declaring = std::iter::successors(Some(class), |&class| self[class].next_with_fields);
        let fields = declaring.flat_map(|class| {
            (0..).zip(&self[class].fields).map(move |(index, &(_, ty))| (FieldId { class, index }, ty))
        });
        fields.scan(0, |end, (field, ty)| {
            let offset = std::mem::replace(end, *end + ty.width(self.id_bytes) as usize);
            Some(Slot { field, ty, offset })
        })
    }

    /// The field of this name in an instance, the nearest if it is declared twice.
    pub fn slot(&self, class: ClassIndex, name: &str) -> Option<Slot> {
        self.slots(class).find(|slot| self.field_name(slot.field) == name)
    }

    /// A field's name.
    pub fn field_name(&self, field: FieldId) -> &str {
        &self[field.class].fields[field.index as usize].0
    }

    /// A field's name after that of its declaring class, as `pkg.Class.field`.
    pub fn full_field_name(&self, field: FieldId) -> String {
        format!("{}.{}", self[field.class].name, self.field_name(field))
    }

    /// Whether the dump lists fields last to first, as HotSpot did up to 21.0.1.
    pub fn lists_fields_backwards(&self) -> bool {
        self.by_name(STRING_CLASS).and_then(|string| self.slot(string, "value")).is_some_and(|value| value.offset != 0)
    }

    /// A class's own instance fields in declaration order, given [`Classes::lists_fields_backwards`].
    pub fn declared_fields(&self, class: ClassIndex, backwards: bool) -> Vec<Field<'_>> {
        let mut fields: Vec<_> = self[class].fields.iter().map(|(name, ty)| Field::new(name, *ty)).collect();
        if backwards {
            fields.reverse();
        }
        fields
    }
}

impl std::ops::Index<ClassIndex> for Classes {
    type Output = Class;

    fn index(&self, index: ClassIndex) -> &Class {
        &self.all[usize::from(index)]
    }
}

fn class_name(names: &Names, id: ObjectId) -> String {
    names.class(id).map_or_else(|| format!("<class {id}>"), |name| super::spelling::histogram_name(&name))
}
