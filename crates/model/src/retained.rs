//! The findings of `heapfold retained`. They name fields and classes, and hold no heap contents.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::dump::DumpInfo;

/// How references are counted, for every report that shows a retained size.
pub const COUNTING: &str =
    "An object retains what a full collection would free with it: soft references hold, weak ones do not.";

/// The top of the dominator tree, or what lies under some objects in it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Retained {
    /// The dump.
    pub dump: DumpInfo,
    /// The id, field or class that was looked under. Null for the whole heap.
    pub under: Option<String>,
    /// The size of the live heap, or what `under` dominates.
    pub total_bytes: u64,
    /// The few parts that hold most of it, with what they are made of.
    pub suspects: Vec<Branch>,
    /// The objects that retain most. None lies within another.
    pub objects: Vec<ObjectRow>,
    /// All such objects by class or package, if that was asked for.
    pub groups: Option<Vec<GroupRow>>,
    /// Why there are no findings, if the dump cannot support any.
    pub withheld: Option<String>,
}

/// One object and what it retains.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct ObjectRow {
    /// Its id, in hexadecimal.
    pub id: String,
    /// Its class, as `jcmd GC.class_histogram` spells it.
    pub class: String,
    /// Its own size.
    pub shallow_bytes: u64,
    /// The size of it and of all that would be freed with it.
    pub retained_bytes: u64,
    /// The number of those objects.
    pub retained_objects: u64,
    /// The field or root that holds it. Of several, the program's own and the nearest is named.
    pub owner: String,
    /// The owners on the way to it that hold little else, outermost first.
    pub via: Vec<String>,
    /// Present if no strong or soft reference leads to it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reach: Option<Reach>,
}

/// How the roots reach an object.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Reach {
    /// Through strong references.
    Strong,
    /// Only through a soft reference, which a collection spares while there is room. A retained size counts it as strong.
    Soft,
    /// Only through a weak, final or phantom reference.
    Weak,
    /// Not by anything that the dump shows.
    Unreachable,
}

/// What rows are added up by.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Grouping {
    /// Their class.
    Class,
    /// Their class's package.
    Package,
}

/// The objects of one class or package.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct GroupRow {
    /// The class or package.
    pub name: String,
    /// How many objects there are.
    pub objects: u64,
    /// Their own size.
    pub shallow_bytes: u64,
    /// What they retain.
    pub retained_bytes: u64,
}

/// Objects of one class and one owner, and the parts of what they retain.
///
/// The children never exceed their parent. The difference is the objects themselves, with their tables and nodes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Branch {
    /// The owner, such as `com.shop.Catalog.products[]`, or `(12 more)` for the sum of smaller siblings.
    pub name: String,
    /// The objects' class. Null for such a sum, and for the whole heap.
    pub class: Option<String>,
    /// The id of the object that retains most. Null where the class is.
    pub id: Option<String>,
    /// The owners on the way here that hold little else, outermost first.
    pub via: Vec<String>,
    /// How many objects this stands for.
    pub objects: u64,
    /// The size of them and of all that they dominate.
    pub retained_bytes: u64,
    /// The number of all those objects.
    pub retained_objects: u64,
    /// The parts, largest first and any sum last. Empty where there are none, or the tree was cut.
    pub children: Vec<Branch>,
}

impl Branch {
    /// A branch with no class, no id and no children.
    pub fn unnamed(name: String, objects: u64, retained_bytes: u64, retained_objects: u64) -> Self {
        let (class, id, via, children) = Default::default();
        Self { name, class, id, via, objects, retained_bytes, retained_objects, children }
    }
}
