//! The findings of `heapfold layout`.

use heapfold_layout::{Class, Jvm};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::dump::DumpInfo;
use crate::picture::{JvmInfo, Part, PartKind, Picture};

/// An instance of one class.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ClassLayout {
    /// The dump that the class was read from, if any.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub dump: Option<DumpInfo>,
    /// The class.
    pub class: String,
    /// The JVM.
    pub jvm: JvmInfo,
    /// The instance, byte by byte.
    #[serde(flatten)]
    pub picture: Picture,
    /// The declared fields alone, inherited ones included, by offset.
    pub fields: Vec<Part>,
    /// The size of the `java.lang.Class` object, which holds the static fields. Null without the JDK's classes.
    pub mirror_bytes: Option<u64>,
}

impl ClassLayout {
    /// Lays out the last class of `hierarchy`, which runs from `Object` down. `mirror` is `java.lang.Class`.
    pub fn of(hierarchy: &[Class], mirror: Option<Class>, jvm: Jvm) -> Self {
        let picture = Picture::instance(hierarchy, jvm);
        let fields = picture.parts.iter().filter(|part| part.kind == PartKind::Field).cloned().collect();
        let mirror_bytes = mirror.zip(hierarchy.last()).map(|(mirror, class)| {
            jvm.mirror_bytes(Picture::instance(&[mirror], jvm).bytes, class.statics.iter().copied())
        });
        let class = hierarchy.last().map(|class| class.name.clone()).unwrap_or_default();
        Self { dump: None, class, jvm: jvm.into(), picture, fields, mirror_bytes }
    }
}
