//! Places instance fields as HotSpot does.
//!
//! Before JDK 15 a class starts where its superclass ends and sorts its fields by width. From 15
//! (JDK-8237767) a field also goes into any hole that a superclass left.

use std::cmp::Reverse;
use std::ops::Range;

use crate::contended::{CONTENDED_PADDING, Contended};
use crate::injected::injected_fields;
use crate::{BasicType, Field, Jvm};

/// Classes whose offsets the VM had built in before JDK 15, so their references stay first.
const REFERENCES_FIRST: [&str; 16] = [
    "Class",
    "ClassLoader",
    "String",
    "Throwable",
    "StackTraceElement",
    "AssertionStatusDirectives",
    "ref.Reference",
    "ref.SoftReference",
    "Boolean",
    "Character",
    "Float",
    "Double",
    "Byte",
    "Short",
    "Integer",
    "Long",
];

/// An instance's layout so far: all that a subclass needs to know of its superclasses.
#[derive(Clone, Debug)]
pub struct Packing {
    jvm: Jvm,
    /// The end of the last field or padding.
    end: u64,
    /// The end of the highest field.
    fields_end: u64,
    ends_in_reference: bool,
    holes: Vec<Range<u64>>,
    /// Whether this class or a superclass has contended fields.
    padded: bool,
}

/// One class, packed on top of its superclass.
#[derive(Clone, Debug)]
pub struct Packed {
    /// The layout with this class's fields in it.
    pub packing: Packing,
    /// The offset of each declared field, in the order given.
    pub offsets: Vec<u64>,
    /// The type and offset of each field that the VM adds.
    pub injected: Vec<(BasicType, u64)>,
}

impl Packing {
    /// The layout of `java.lang.Object`.
    pub fn object(jvm: Jvm) -> Self {
        let end = u64::from(jvm.header);
        Self { jvm, end, fields_end: end, ends_in_reference: false, holes: Vec::new(), padded: false }
    }

    /// The size of an instance.
    pub fn instance_bytes(&self) -> u64 {
        self.jvm.align(self.end)
    }

    /// Packs a subclass, given its dotted name and its own instance fields in declaration order.
    pub fn extend(&self, class: &str, declared: &[Field]) -> Packed {
        self.extend_contended(class, declared, &Contended::in_jdk(class, declared, self.jvm.release.feature))
    }

    /// Packs a subclass whose `@Contended` annotations are known.
    pub fn extend_contended(&self, class: &str, declared: &[Field], contended: &Contended) -> Packed {
        let injected = injected_fields(class, declared, &self.jvm);
        let types: Vec<_> = declared.iter().map(|field| field.ty).chain(injected.iter().copied()).collect();
        let groups = contended.groups(self.jvm.release.feature);
        let is_plain = |index: &usize| contended.fields.binary_search_by_key(index, |&(field, _)| field).is_err();
        let plain = (0..types.len()).filter(is_plain).collect();

        let mut packer = Packer { packing: self.clone(), offsets: vec![0; types.len()], types };
        if self.jvm.release.feature >= 15 {
            packer.pack_filling_holes(plain, groups, contended.whole_class);
            packer.packing.padded |= contended.static_field;
        } else {
            let references_first =
                class.strip_prefix("java.lang.").is_some_and(|name| REFERENCES_FIRST.contains(&name));
            packer.pack_in_blocks(plain, &groups, contended.whole_class, references_first);
        }
        let injected = injected.into_iter().zip(packer.offsets.split_off(declared.len())).collect();
        Packed { packing: packer.packing, offsets: packer.offsets, injected }
    }
}

/// The work on one class. A field is named by its index in `types`.
struct Packer {
    packing: Packing,
    types: Vec<BasicType>,
    offsets: Vec<u64>,
}

impl Packer {
    /// The rules from JDK 15.
    fn pack_filling_holes(&mut self, mut plain: Vec<usize>, mut groups: Vec<Vec<usize>>, whole_class: bool) {
        if self.packing.padded {
            self.packing.end = self.packing.fields_end + CONTENDED_PADDING;
        }
        self.pad_if(whole_class);
        self.packing.padded |= whole_class;

        // From 25, references join a superclass's last ones, so that the collector scans one run (JDK-8353273).
        self.sort(&mut plain, self.packing.jvm.release.feature >= 25 && self.packing.ends_in_reference);
        for field in plain {
            if self.packing.padded || !self.fill_smallest_hole(field) {
                self.append(field);
            }
        }

        groups.iter_mut().for_each(|group| self.sort(group, false));
        self.append_groups(&groups);
        self.pad_if(whole_class || !groups.is_empty());
        self.packing.padded |= !groups.is_empty();
    }

    /// The rules before JDK 15.
    fn pack_in_blocks(
        &mut self,
        mut plain: Vec<usize>,
        groups: &[Vec<usize>],
        whole_class: bool,
        references_first: bool,
    ) {
        self.pad_if(whole_class);
        self.sort(&mut plain, references_first);
        if !references_first {
            self.fill_hole_before_longs(&mut plain);
        }
        plain.into_iter().for_each(|field| self.append(field));

        self.append_groups(groups);
        self.pad_if(!groups.is_empty());
        self.pad_if(whole_class);
        self.packing.end = self.packing.end.next_multiple_of(self.packing.jvm.reference.into());
        self.packing.holes.clear();
    }

    /// Moves what fits from `sorted` into the four bytes that aligning a long or double would waste.
    fn fill_hole_before_longs(&mut self, sorted: &mut Vec<usize>) {
        if sorted.first().is_none_or(|&first| self.width(first) != 8) {
            return;
        }
        let boundary = self.packing.end.next_multiple_of(8);
        sorted.retain(|&field| {
            let fits = self.packing.end + self.width(field) <= boundary;
            if fits {
                self.append(field);
            }
            !fits
        });
    }

    /// Primitives widest first, with references after or before them. Equals keep their order.
    fn sort(&self, fields: &mut [usize], references_first: bool) {
        fields.sort_by_key(|&field| {
            ((self.types[field] == BasicType::Reference) != references_first, Reverse(self.width(field)))
        });
    }

    fn fill_smallest_hole(&mut self, field: usize) -> bool {
        let width = self.width(field);
        let holes = &mut self.packing.holes;
        let fitting = (0..holes.len()).filter(|&at| holes[at].start.next_multiple_of(width) + width <= holes[at].end);
        let Some(best) = fitting.min_by_key(|&at| (holes[at].end - holes[at].start, Reverse(holes[at].start))) else {
            return false;
        };
        let hole = holes.swap_remove(best);
        let offset = hole.start.next_multiple_of(width);
        holes.extend([hole.start..offset, offset + width..hole.end].into_iter().filter(|rest| !rest.is_empty()));
        self.offsets[field] = offset;
        true
    }

    fn append_groups(&mut self, groups: &[Vec<usize>]) {
        for group in groups {
            self.packing.end += CONTENDED_PADDING;
            group.iter().for_each(|&field| self.append(field));
        }
    }

    fn append(&mut self, field: usize) {
        let width = self.width(field);
        let packing = &mut self.packing;
        let offset = packing.end.next_multiple_of(width);
        if offset > packing.end && !packing.padded {
            packing.holes.push(packing.end..offset);
        }
        packing.end = offset + width;
        packing.fields_end = packing.end;
        packing.ends_in_reference = self.types[field] == BasicType::Reference;
        self.offsets[field] = offset;
    }

    fn pad_if(&mut self, wanted: bool) {
        self.packing.end += if wanted { CONTENDED_PADDING } else { 0 };
    }

    fn width(&self, field: usize) -> u64 {
        self.packing.jvm.width(self.types[field]).into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::BasicType::{Byte, Int, Long, Reference, Short};
    use crate::Release;

    fn instance_bytes(jdk: u32, hierarchy: &[&[BasicType]]) -> u64 {
        let object = Packing::object(Jvm::standard(Release::latest(jdk)));
        let extend = |packing: Packing, types: &&[BasicType]| {
            packing.extend("A", &types.iter().map(|&ty| Field::new("f", ty)).collect::<Vec<_>>()).packing
        };
        hierarchy.iter().fold(object, extend).instance_bytes()
    }

    #[test]
    fn a_superclass_s_holes_are_filled_only_from_jdk_15() {
        let gaps: &[&[_]] = &[&[Long], &[Int], &[Long, Byte], &[Long, Short, Reference]];
        assert_eq!((instance_bytes(11, gaps), instance_bytes(17, gaps)), (56, 48));
        let bytes: &[&[_]] = &[&[Byte], &[Byte], &[Byte], &[], &[Short]];
        assert_eq!((instance_bytes(11, bytes), instance_bytes(17, bytes)), (32, 24));
    }
}
