//! The findings of `heapfold inspect`. Unlike any others, they hold heap contents.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::dump::DumpInfo;
use crate::retained::Reach;

/// An object, or all the objects that a field or a class stands for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Inspection {
    /// The dump.
    pub dump: DumpInfo,
    /// The id, field or class that was asked for.
    pub target: String,
    /// The number of objects that it stands for.
    pub objects: u64,
    /// Their own size.
    pub shallow_bytes: u64,
    /// The size of all that they reach, each object once, without classes and class loaders.
    pub deep_bytes: u64,
    /// The number of those objects.
    pub deep_objects: u64,
    /// The size of what would be freed with them. Null if the dump's references were wiped.
    pub retained_bytes: Option<u64>,
    /// The number of those objects.
    pub retained_objects: Option<u64>,
    /// The static fields of a class, or the one that was asked for.
    pub statics: Vec<Member>,
    /// Of several objects, those that retain most.
    pub largest: Vec<Item>,
    /// The one object, or the largest of several. The rest of these findings are about it.
    pub object: Option<Item>,
    /// Its fields, inherited ones first.
    pub fields: Vec<Member>,
    /// How many elements or entries it has, if it is an array, a collection or a map.
    pub entry_count: Option<u64>,
    /// The first of them, in the order in which they are stored.
    pub entries: Vec<Entry>,
    /// The shortest path from a root to it, through strong references if there is such a path. Empty if none is.
    pub path: Vec<Step>,
    /// How strong that path is. Null where there is no object.
    pub reach: Option<Reach>,
}

/// A value: a primitive, null or an object.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Item {
    /// An object's id, in hexadecimal.
    pub id: Option<String>,
    /// Its class as `jcmd GC.class_histogram` spells it, or a primitive's type. Null for null.
    pub class: Option<String>,
    /// A primitive or a box as text, a String's text, an enum constant's name, or the name of a `Class`.
    pub value: Option<String>,
    /// Whether a long text was cut short.
    pub is_cut: bool,
    /// What an object retains, here or elsewhere.
    pub retained_bytes: Option<u64>,
}

/// A field with its value.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Member {
    /// The field's name.
    pub name: String,
    /// Its value.
    #[serde(flatten)]
    pub item: Item,
}

/// An element, or an entry of a map.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Entry {
    /// A map's key.
    pub key: Option<Item>,
    /// The element or the map's value.
    #[serde(flatten)]
    pub item: Item,
}

/// One object on a path from a root.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Step {
    /// Its id.
    pub id: String,
    /// Its class.
    pub class: String,
    /// What leads to it: the kind of root, a field as `pkg.Class.field`, or an index as `[3]`.
    pub via: String,
    /// The thread, if it is one or is held by one's stack.
    pub thread: Option<String>,
    /// The method that holds it, with its line where that is known.
    pub frame: Option<String>,
    /// The steps left out before this one, in the middle of a very long path.
    pub steps_omitted: u64,
}
