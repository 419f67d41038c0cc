//! The threads' counts, merged and keyed by class.

use std::collections::BTreeMap;

use hashbrown::HashMap;
use heapfold_hprof::{Names, ObjectId};
use heapfold_layout::BasicType;

use super::survey::{ArrayCount, InstanceCount, Surveyed};
use super::{ClassIndex, Classes, Form};

/// How many objects of each class and size a dump holds.
pub(crate) struct Census {
    /// Indexed by class.
    pub instances: Vec<InstanceCount>,
    /// Each class's arrays by their length's residue.
    pub arrays: Vec<(ClassIndex, usize, ArrayCount)>,
    /// Each stack chunk's size in words, by id.
    pub stack_chunks: Vec<(ObjectId, u32)>,
    /// The class that each class id in an instance's or an object array's record stands for.
    pub instance_classes: HashMap<ObjectId, ClassIndex>,
    pub array_classes: HashMap<ObjectId, ClassIndex>,
    /// Every id, or-ed together.
    pub id_bits: u64,
    /// How often an object had a lower id than the one before it.
    pub descents: u64,
}

impl Census {
    /// Merges the counts, and adds a class for any objects whose class the dump lacks.
    pub fn new(threads: &[Surveyed], classes: &mut Classes, names: &Names) -> Self {
        // Sorted, so that added classes get the same indexes for any number of threads.
        let mut by_id = BTreeMap::<_, InstanceCount>::new();
        let mut object_arrays = BTreeMap::<_, Vec<_>>::new();
        let mut arrays = Vec::new();
        for seen in threads {
            seen.count_of_class.iter().for_each(|(&id, &at)| by_id.entry(id).or_default().add(seen.counts[at]));
            for (&(id, residue), &count) in &seen.object_arrays {
                object_arrays.entry(id).or_default().push((residue, count));
            }
            for (ty, counts) in BasicType::PRIMITIVES.into_iter().zip(seen.primitive_arrays.iter()) {
                let used = counts.iter().enumerate().filter(|(_, count)| count.arrays > 0);
                arrays.extend(used.map(|(residue, &count)| (ClassIndex::array_of(ty), residue, count)));
            }
        }

        let mut array_classes = HashMap::new();
        for (id, counts) in object_arrays {
            let class = classes.of_objects(id, Form::Array(BasicType::Reference), names);
            arrays.extend(counts.into_iter().map(|(residue, count)| (class, residue, count)));
            array_classes.insert(id, class);
        }
        let instance_classes: HashMap<_, _> =
            by_id.keys().map(|&id| (id, classes.of_objects(id, Form::Instance, names))).collect();
        let mut instances = vec![InstanceCount::default(); classes.iter().len()];
        by_id.iter().for_each(|(id, &count)| instances[usize::from(instance_classes[id])] = count);

        let mut stack_chunks: Vec<_> = threads.iter().flat_map(|seen| seen.stack_chunks.iter().copied()).collect();
        stack_chunks.sort_unstable();
        let id_bits = threads.iter().fold(0, |bits, seen| bits | seen.id_bits);
        let descents = threads.iter().map(|seen| seen.descents).sum();
        Self { instances, arrays, stack_chunks, instance_classes, array_classes, id_bits, descents }
    }

    /// Whether ids are addresses. The old profiling agent counts objects instead.
    pub fn ids_are_addresses(&self) -> bool {
        self.id_bits.is_multiple_of(8)
    }

    /// Whether the file walks the heap in address order, so that the gap after an object is nearly always its size.
    pub fn is_in_address_order(&self) -> bool {
        self.ids_are_addresses() && self.descents * 100 < self.instances.iter().map(|count| count.instances).sum()
    }

    /// The counts of the arrays whose elements are of a type that `wanted` accepts, added up.
    pub fn arrays_of(&self, classes: &Classes, wanted: impl Fn(BasicType) -> bool) -> ArrayCount {
        let counts =
            self.arrays.iter().filter(|(class, ..)| matches!(classes[*class].form, Form::Array(ty) if wanted(ty)));
        counts.fold(ArrayCount::default(), |sum, (.., count)| ArrayCount {
            arrays: sum.arrays + count.arrays,
            elements: sum.elements + count.elements,
        })
    }
}
