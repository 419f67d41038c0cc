//! What is known of the JDK's classes without reading them.

use heapfold_layout::BasicType::{Int, Long, Reference};
use heapfold_layout::{Class, Field};

use crate::class_file::ClassFile;

pub(crate) const OBJECT: &str = "java.lang.Object";

/// The superclasses that the language itself gives, so that plain classes, records and enums need no JDK.
pub(crate) fn class(name: &str, jdk: u32) -> Option<ClassFile> {
    const ENUM: [Field; 3] = [Field::new("name", Reference), Field::new("ordinal", Int), Field::new("hash", Int)];
    let fields = match name {
        OBJECT | "java.lang.Record" | "java.lang.Number" => &[],
        // An enum keeps its hash code from 21 (JDK-8306075).
        "java.lang.Enum" => &ENUM[..if jdk >= 21 { 3 } else { 2 }],
        _ => return None,
    };
    let (class, superclass) = (Class::with_fields(name, fields, jdk), (name != OBJECT).then(|| OBJECT.to_owned()));
    Some(ClassFile { class, superclass, is_interface: false, is_abstract: name != OBJECT, feature: jdk })
}

/// Adds what Flight Recorder gives each concrete event class as it is loaded, whether or not it records.
pub(crate) fn add_event_fields(from_object_down: &mut [ClassFile]) {
    let is_base = |file: &ClassFile| matches!(&*file.class.name, "jdk.internal.event.Event" | "jdk.jfr.Event");
    for event in from_object_down.iter_mut().skip_while(|file| !is_base(file)).filter(|file| !file.is_abstract) {
        event.class.fields.extend(["startTime", "duration"].map(|name| Field::new(name, Long).into()));
        event.class.statics.push(Reference);
    }
}
