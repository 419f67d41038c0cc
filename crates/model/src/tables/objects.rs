//! The tables with a row for each object, reference, root, String or text. An id is unique within its dump.

use super::{Column, Emit, Stored, Table};

table! {
    /// One row for each object, live or not.
    "objects", indexed by [id]:
    struct ObjectRecord<'a> {
        /// Its id.
        id: u64,
        /// Its class, as `jcmd GC.class_histogram` spells it.
        class: &'a str,
        /// Its own size.
        shallow_bytes: u64,
        /// The elements of an array. Null for any other object.
        length: Option<u32>,
        /// False for garbage.
        live: bool,
    }
}

table! {
    /// One row for each reference from an object or a class to an object in the dump.
    "refs", indexed by [source, target]:
    struct ReferenceRecord<'a> {
        /// The id of the object that holds it, or for a static field the id of its `java.lang.Class`.
        source: u64,
        /// The id of the object that it refers to.
        target: u64,
        /// The field, as `pkg.Class.field` by its declaring class. Null in an array.
        field: Option<&'a str>,
        /// The index in an array. Null in a field.
        slot: Option<u32>,
        /// The field that a programmer would edit, seen through the JDK's containers.
        owner: &'a str,
    }
}

table! {
    /// One row for each garbage-collection root.
    "roots", indexed by []:
    struct RootRecord<'a> {
        /// The id of the object that it holds.
        target: u64,
        /// What it is, such as `<local in pkg.Class.method>` or `<JNI global>`.
        owner: &'a str,
    }
}

table! {
    /// One row for each String that has an array, live or not.
    "strings", indexed by [id, text_id]:
    struct StringRecord<'a> {
        /// Its id.
        id: u64,
        /// The id of its array.
        array_id: u64,
        /// Equal for Strings of equal text. It follows from addresses, never from the text. Null if that was wiped.
        text_id: Option<u64>,
        /// Its length in characters.
        length: u32,
        /// False for garbage.
        live: bool,
    }
}

table! {
    /// One row for each different text of a String. These are heap contents, which may be secret.
    "texts", indexed by [text_id]:
    struct TextRecord<'a> {
        /// The `text_id` of its Strings.
        text_id: u64,
        /// The text, up to 16 Mi characters. A lone surrogate becomes U+FFFD.
        value: &'a str,
    }
}
