//! The layout of one of a dump's classes, in the dumped JVM or in another.

use heapfold_graph::{ClassIndex, Dump};
use heapfold_layout::{Class, Jvm, STRING_CLASS};
use heapfold_model::class_layout::ClassLayout;

use crate::heap::describe;

/// An instance of `class` in `jvm`. A dump does not say of which class a reference is.
pub fn class_layout(dump: &Dump, class: ClassIndex, jvm: Jvm) -> ClassLayout {
    let (classes, dumped) = (&dump.classes, dump.inference.jvm);
    let backwards = classes.lists_fields_backwards();
    let shape = |index: ClassIndex| {
        let name = &classes[index].name;
        let is_other_string = name == STRING_CLASS && jvm.release != dumped.release;
        let fields = if is_other_string { jvm.string_fields() } else { classes.declared_fields(index, backwards) };
        Class::with_fields(name, &fields, jvm.release.feature)
    };
    let mut hierarchy: Vec<_> = classes.lineage(class).map(shape).collect();
    hierarchy.reverse();

    let sizes = dump.sizes_in(jvm);
    let mut layout = ClassLayout::of(&hierarchy, None, jvm);
    layout.picture.pad_to(sizes.instance_bytes(class));
    layout.mirror_bytes = (jvm.release.feature == dumped.release.feature).then(|| sizes.mirror_bytes(class));
    layout.dump = Some(describe(dump, &dump.sizes_in(dumped)));
    layout
}
