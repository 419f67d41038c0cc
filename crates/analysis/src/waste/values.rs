//! Reads the primitive fields that waste needs and the graph lacks: collections' sizes, and fields' ranges.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use hashbrown::HashMap;
use heapfold_graph::parallel::RankedBits;
use heapfold_graph::{Error, FieldId, Slot};
use heapfold_hprof::{Instance, ObjectId, Visitor};
use heapfold_layout::BasicType;

use super::collections::Collections;
use super::padding::Padding;
use crate::LiveHeap;

/// The significant bits of each field's values in all live instances, or-ed together.
pub(super) struct Values(HashMap<FieldId, u64>);

/// What to read in the instances of one class.
struct Wanted {
    size_offset: Option<usize>,
    /// Each field with its place among a reader's `significant`.
    slots: Vec<(Slot, usize)>,
}

impl Values {
    /// One pass over the file, which also gives `collections` their sizes.
    pub fn read(heap: &LiveHeap, collections: &mut Collections, padding: &Padding) -> Result<Self, Error> {
        let dump = &heap.graph.dump;
        let places: HashMap<_, _> = padding.fields().into_iter().zip(0..).collect();
        let present = dump.classes.iter().filter(|&(class, _)| dump.instances(class) > 0);
        let wanted = present.filter_map(|(class, described)| {
            let slots: Vec<_> =
                dump.classes.slots(class).filter_map(|slot| Some((slot, *places.get(&slot.field)?))).collect();
            let size_offset = collections.size_offset(class);
            (size_offset.is_some() || !slots.is_empty()).then_some((described.id, Wanted { size_offset, slots }))
        });
        let wanted: HashMap<_, _> = wanted.collect();
        let (sized, sizes) = collections.size_column();
        let new_reader = || FieldReader { heap, wanted: &wanted, sized, sizes, significant: vec![0; places.len()] };
        let readers = dump.reader.scan(|_| !wanted.is_empty(), new_reader)?;
        let of_all = |place: usize| readers.iter().fold(0, |bits, reader| bits | reader.significant[place]);
        Ok(Self(places.iter().map(|(&field, &place)| (field, of_all(place))).collect()))
    }

    /// The width that holds every value of a field, sign included. Zero if it is always zero or null.
    pub fn bits_used(&self, field: FieldId) -> u32 {
        self.0.get(&field).map_or(u64::BITS, |bits| bits.bit_width())
    }
}

struct FieldReader<'a> {
    heap: &'a LiveHeap,
    wanted: &'a HashMap<ObjectId, Wanted>,
    sized: &'a RankedBits,
    sizes: &'a [AtomicU32],
    significant: Vec<u64>,
}

impl Visitor for FieldReader<'_> {
    #[inline(always)]
    fn instance(&mut self, Instance { id, class, fields }: Instance) {
        let Some(wanted) = self.wanted.get(&class) else { return };
        let object = self.heap.graph.index(id);
        if let Some(offset) = wanted.size_offset
            && let Some(rank) = self.sized.rank(object)
        {
            // Where two records have one id, the greater size makes the same findings in any order.
            let size = fields.bits_at(offset, BasicType::Int).map_or(u32::MAX, |size| size as u32);
            self.sizes[rank as usize].fetch_max(size, Relaxed);
        }
        if self.heap.liveness.is_live(object) {
            for &(Slot { ty, offset, .. }, place) in &wanted.slots {
                self.significant[place] |= fields.bits_at(offset, ty).map_or(u64::MAX, |bits| significant(ty, bits));
            }
        }
    }
}

/// A number that needs as many bits as a value does, and is zero only if the value is.
#[inline(always)]
fn significant(ty: BasicType, bits: u64) -> u64 {
    let zigzag = |value: i64| (value << 1 ^ value >> 63).cast_unsigned();
    match ty {
        BasicType::Long => zigzag(bits.cast_signed()),
        BasicType::Int => zigzag((bits as i32).into()),
        BasicType::Short => zigzag((bits as i16).into()),
        BasicType::Double if f64::from(f64::from_bits(bits) as f32).to_bits() == bits => bits >> 32,
        BasicType::Double => u64::MAX,
        _ => bits,
    }
}
