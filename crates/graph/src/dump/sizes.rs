//! What each class's objects weigh in some JVM: the dumped one, or one to move to.

use heapfold_hprof::ObjectId;
use heapfold_layout::{CONTENDED_PADDING, Jvm, Packing, STRING_CLASS};

use super::classes::CLASS_CLASS;
use super::landmarks::STACK_CHUNK_CLASS;
use super::{ClassIndex, Dump, Form, Runtime};

/// With fewer instances, each could by chance lie before a hole or a class.
const MIN_INSTANCES_TO_SHOW_PADDING: u64 = 8;

/// A number of objects and their size.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Tally {
    /// How many there are.
    pub objects: u64,
    /// Their shallow size.
    pub bytes: u64,
}

impl std::ops::AddAssign for Tally {
    fn add_assign(&mut self, other: Self) {
        self.objects += other.objects;
        self.bytes += other.bytes;
    }
}

impl std::iter::Sum for Tally {
    fn sum<I: Iterator<Item = Self>>(tallies: I) -> Self {
        let mut sum = Self::default();
        tallies.for_each(|tally| sum += tally);
        sum
    }
}

/// The sizes of a dump's classes in one JVM.
#[derive(Clone)]
pub struct Sizes {
    /// That JVM.
    pub jvm: Jvm,
    instances: Vec<u64>,
    mirrors: Vec<u64>,
    pub(crate) stack_chunk: Option<ClassIndex>,
}

impl Sizes {
    /// The size of an instance. A stack chunk's stack is extra.
    #[inline]
    pub fn instance_bytes(&self, class: ClassIndex) -> u64 {
        self.instances[usize::from(class)]
    }

    /// The size of a class's mirror.
    pub fn mirror_bytes(&self, class: ClassIndex) -> u64 {
        self.mirrors[usize::from(class)]
    }
}

impl Dump {
    /// The layout of each class's instances in a JVM, indexed by class.
    pub fn packings(&self, jvm: Jvm) -> Vec<Packing> {
        let (classes, object) = (&self.classes, Packing::object(jvm));
        let backwards = classes.lists_fields_backwards();
        let mut packings: Vec<Packing> = Vec::with_capacity(classes.iter().len());
        for (index, class) in classes.iter() {
            let mut fields = classes.declared_fields(index, backwards);
            if class.name == STRING_CLASS && jvm.release != self.inference.jvm.release {
                fields = jvm.string_fields();
            }
            let inherited = class.superclass.map_or(&object, |superclass| &packings[usize::from(superclass)]);
            packings.push(inherited.extend(&class.name, &fields).packing);
        }
        packings
    }

    /// The sizes of this dump's classes in a JVM.
    pub fn sizes_in(&self, jvm: Jvm) -> Sizes {
        let mut instances: Vec<_> = self.packings(jvm).iter().map(Packing::instance_bytes).collect();
        for ((index, class), bytes) in self.classes.iter().zip(&mut instances).skip(1) {
            let count = self.census.instances[usize::from(index)];
            if class.id == ObjectId::NULL {
                *bytes = jvm.align(u64::from(jvm.header) + count.max_value_bytes as u64);
            } else if self.inference.runtime == Runtime::Android {
                *bytes = jvm.align(class.stated_bytes.max(jvm.header).into());
            } else {
                *bytes += self.padding.get(&index).unwrap_or(&0);
            }
        }
        instances[0] = 0;

        let class_bytes =
            self.classes.by_name(CLASS_CLASS).map_or(jvm.header.into(), |class| instances[usize::from(class)]);
        let mirrors = self.classes.iter().map(|(_, class)| {
            jvm.mirror_bytes(class_bytes, class.statics.iter().filter(|field| !field.is_pseudo()).map(|field| field.ty))
        });
        Sizes { jvm, mirrors: mirrors.collect(), instances, stack_chunk: self.classes.by_name(STACK_CHUNK_CLASS) }
    }

    /// The classes whose every instance is followed by room for `@Contended` padding that the size rules lack,
    /// as an application's classes are under `-XX:-RestrictContended`.
    pub(super) fn unexplained_padding(&self, sizes: &Sizes) -> impl Iterator<Item = (ClassIndex, u64)> {
        let gaps_are_sizes = self.inference.is_exact && self.census.is_in_address_order();
        self.classes.iter().zip(&self.census.instances).filter_map(move |((class, _), count)| {
            let padding = count.min_gap.checked_sub(sizes.instance_bytes(class))?;
            let is_steady = count.instances >= MIN_INSTANCES_TO_SHOW_PADDING && Some(class) != sizes.stack_chunk;
            let is_contended = (2 * CONTENDED_PADDING..=32 * CONTENDED_PADDING).contains(&padding.saturating_add(8))
                && (padding + 8) % CONTENDED_PADDING <= 24;
            (gaps_are_sizes && is_steady && is_contended).then_some((class, padding))
        })
    }

    /// Every object in the file, priced with `sizes` and indexed by class. This reads nothing.
    pub fn tallies(&self, sizes: &Sizes) -> Vec<Tally> {
        let jvm = &sizes.jvm;
        let instances = self.classes.iter().zip(&self.census.instances);
        let mut tallies: Vec<_> = instances
            .map(|((class, _), count)| Tally {
                objects: count.instances,
                bytes: count.instances * sizes.instance_bytes(class),
            })
            .collect();

        for &(class, residue, count) in &self.census.arrays {
            if let Form::Array(element) = self.classes[class].form {
                let width = u64::from(jvm.width(element));
                let overhead = jvm.array_bytes(element, residue as u32) - residue as u64 * width;
                tallies[usize::from(class)] +=
                    Tally { objects: count.arrays, bytes: count.arrays * overhead + count.elements * width };
            }
        }
        if let Some(class) = sizes.stack_chunk {
            let fields = sizes.instance_bytes(class);
            let stacks =
                self.census.stack_chunks.iter().map(|&(_, words)| jvm.stack_chunk_bytes(fields, words) - fields);
            tallies[usize::from(class)].bytes += stacks.sum::<u64>();
        }
        let dumped = self.classes.iter().filter(|(_, class)| class.id != ObjectId::NULL);
        tallies[usize::from(ClassIndex::MIRROR)] =
            dumped.map(|(class, _)| Tally { objects: 1, bytes: sizes.mirror_bytes(class) }).sum();
        tallies
    }
}
