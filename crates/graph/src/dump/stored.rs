//! Stores the first pass's counts. Classes hold the values of statics, so they are read from the file again.

use std::sync::Mutex;

use hashbrown::{HashMap, HashSet};
use heapfold_hprof::{ClassDump, ObjectId, Reader, Visitor};

use super::landmarks::Landmarks;
use super::survey::{ArrayCount, IdRange, InstanceCount, Surveyor};
use super::{Assumptions, Dump, Form};
use crate::stored::{Loader, Saver};

impl Dump {
    pub(crate) fn save(&self, saver: &mut impl Saver) -> Option<()> {
        let Self { reader, classes, census, id_ranges, .. } = self;
        let instances = census.instance_classes.iter().map(|(id, &class)| {
            let InstanceCount { instances, min_gap, max_value_bytes } = census.instances[usize::from(class)];
            [id.0, instances, min_gap, max_value_bytes as u64]
        });
        let ids: HashMap<_, _> = census.array_classes.iter().map(|(id, &class)| (class, id.0)).collect();
        let arrays = census.arrays.iter().filter_map(|&(class, residue, ArrayCount { arrays, elements })| {
            let Form::Array(ty) = classes[class].form else { return None };
            Some([ty as u64, ids.get(&class).copied().unwrap_or(0), residue as u64, arrays, elements])
        });
        let dumped = classes.iter().filter(|(_, class)| class.id != ObjectId::NULL).count();
        saver
            .column(&reader.blocks()?)
            .value([dumped as u64, census.id_bits, census.descents])
            .column(&instances.collect::<Vec<_>>())
            .column(&arrays.collect::<Vec<_>>())
            .column(&census.stack_chunks.iter().map(|&(id, words)| [id.0, words.into()]).collect::<Vec<_>>())
            .column(&id_ranges.iter().map(|range| [range.low, range.high]).collect::<Vec<_>>());
        Some(())
    }

    pub(crate) fn load(mut reader: Reader, assumptions: Assumptions, loader: &mut impl Loader) -> Option<Self> {
        reader.assume_blocks(&loader.column()?);
        let mut seen = Surveyor::new(Landmarks::default(), None).finish();
        let dumped;
        [dumped, seen.id_bits, seen.descents] = loader.value::<[u64; 3]>()?;
        for [id, instances, min_gap, max_value_bytes] in loader.column::<[u64; 4]>()? {
            let place = seen.place_of(ObjectId(id));
            seen.counts[place] = InstanceCount { instances, min_gap, max_value_bytes: max_value_bytes as usize };
        }
        for [ty, class, residue, arrays, elements] in loader.column::<[u64; 5]>()? {
            let count = match seen.primitive_arrays.get_mut(ty as usize) {
                Some(by_residue) => by_residue.get_mut(residue as usize)?,
                None => seen.object_arrays.entry((ObjectId(class), residue as usize)).or_default(),
            };
            *count = ArrayCount { arrays: count.arrays + arrays, elements: count.elements + elements };
        }
        seen.stack_chunks =
            loader.column::<[u64; 2]>()?.iter().map(|&[id, words]| (ObjectId(id), words as u32)).collect();
        seen.id_ranges =
            loader.column::<[u64; 2]>()?.iter().map(|&[low, high]| IdRange { low, high }).enumerate().collect();

        let met = Mutex::default();
        let readers = reader.scan(|_| true, || ClassReader { met: &met, wanted: dumped as usize, found: Vec::new() });
        seen.classes = readers.ok()?.into_iter().flat_map(|reader| reader.found).collect();
        Self::new(reader, vec![seen], assumptions).ok()
    }
}

/// Reads until every class is met, which in HotSpot's dumps is within the first blocks.
struct ClassReader<'a> {
    met: &'a Mutex<HashSet<ObjectId>>,
    wanted: usize,
    found: Vec<ClassDump>,
}

impl Visitor for ClassReader<'_> {
    fn class(&mut self, class: ClassDump) {
        self.met.lock().expect("no thread panics with the lock").insert(class.id);
        self.found.push(class);
    }

    fn is_done(&self) -> bool {
        self.met.lock().expect("no thread panics with the lock").len() >= self.wanted
    }
}
