//! The second pass: turns ids into indexes and fills the columns.
//!
//! Each cell is written by the one thread that reads its object, so relaxed stores are enough.

use std::ops::Range;
use std::sync::atomic::{AtomicU16, AtomicU32, AtomicUsize, Ordering::Relaxed};

use hashbrown::HashMap;
use heapfold_hprof::{Array, Instance, ObjectId, Piece, Visitor};
use heapfold_layout::BasicType;

use super::equal_arrays::{ArrayFacts, ArrayReader};
use super::{AddressMap, Contents, Digester};
use crate::parallel::{Bits, Memo};
use crate::strings::{Slice, StringFields};
use crate::{ClassIndex, Dump, Error, Form, ObjectIndex, Sizes, Slot};

/// A thread reserves this many edges at a time, and longer runs by themselves.
const RESERVATION_WORDS: usize = 1 << 14;
const MAX_RUN_IN_RESERVATION: usize = RESERVATION_WORDS / 64;

/// The shape of the columns, known from the first pass.
pub(super) struct Plan {
    /// Each class's form, and how many references an instance has.
    pub shapes: Vec<(Form, u32)>,
    pub slots: Vec<Vec<Slot>>,
    /// Runs of edges start at multiples of `1 << edge_shift`, so that 32 bits can address any number of edges.
    pub edge_shift: u32,
    edge_words: usize,
    pub repeated_ids: u64,
    strings: Option<StringFields>,
    contents: Contents,
}

impl Plan {
    pub fn new(dump: &Dump, sizes: &Sizes, addresses: &AddressMap, contents: Contents) -> Self {
        let object_arrays = dump.census.arrays_of(&dump.classes, |ty| ty == BasicType::Reference);
        let (mut runs, mut words) = (object_arrays.arrays, object_arrays.arrays + object_arrays.elements);
        let (mut shapes, mut slots) = (Vec::new(), Vec::new());
        for ((index, class), count) in dump.classes.iter().zip(&dump.census.instances) {
            let present = dump.classes.slots(index).take_while(|slot| slot.offset < count.max_value_bytes);
            let references: Vec<_> = present.filter(|slot| slot.ty == BasicType::Reference).collect();
            let with_run = if references.len() > 1 { count.instances } else { 0 };
            runs += with_run + 1;
            words += with_run * references.len() as u64 + class.mirror_references().count() as u64 + 2;
            shapes.push((class.form, references.len() as u32));
            slots.push(references);
        }

        let with_slack = |shift: u32| {
            let aligned = words + runs * ((1 << shift) - 1);
            aligned + aligned / 32 + ((rayon::current_num_threads() + 1) * RESERVATION_WORDS) as u64
        };
        let edge_shift = (0..8).find(|&shift| with_slack(shift) >> shift <= u32::MAX.into()).unwrap_or(8);
        let records: u64 = dump.tallies(sizes).iter().map(|tally| tally.objects).sum();
        let (edge_words, repeated_ids) = (with_slack(edge_shift) as usize, records.saturating_sub(addresses.count()));
        Self { shapes, slots, edge_shift, edge_words, repeated_ids, strings: StringFields::of(dump), contents }
    }

    #[inline(always)]
    fn reads(&self, element: BasicType) -> bool {
        match self.contents {
            Contents::None => false,
            Contents::Text => self.strings.is_some_and(|strings| strings.uses(element)),
            Contents::All => element != BasicType::Reference,
        }
    }
}

/// What is known of each object.
pub(crate) struct Columns {
    pub classes_low: Vec<u16>,
    /// Empty unless there are more than 65,536 classes.
    pub classes_high: Vec<u16>,
    pub payloads: Vec<u32>,
    pub edges: Vec<u32>,
    pub arrays: ArrayFacts,
    /// The Strings whose `byte[]` holds UTF-16.
    pub utf16_strings: Bits,
    /// The part of its array that each String covers, up to JDK 7u5.
    pub slices: Vec<Slice>,
    pub dangling_references: u64,
}

pub(super) fn link(dump: &Dump, addresses: &AddressMap, plan: &Plan) -> Result<Columns, Error> {
    let rows = addresses.count() as usize + 1;
    let mut columns = Columns {
        classes_low: vec![0; rows],
        classes_high: vec![0; if plan.shapes.len() > 1 << 16 { rows } else { 0 }],
        payloads: vec![0; rows],
        edges: vec![0; plan.edge_words],
        arrays: ArrayFacts::new(rows, dump.inference.jvm),
        utf16_strings: Bits::new(rows),
        slices: Vec::new(),
        dangling_references: 0,
    };
    let shared = Shared {
        addresses,
        plan,
        classes_low: AtomicU16::from_mut_slice(&mut columns.classes_low),
        classes_high: AtomicU16::from_mut_slice(&mut columns.classes_high),
        payloads: AtomicU32::from_mut_slice(&mut columns.payloads),
        edges: AtomicU32::from_mut_slice(&mut columns.edges),
        utf16_strings: &columns.utf16_strings,
        edges_reserved: &AtomicUsize::new(0),
        instance_classes: &dump.census.instance_classes,
        array_classes: &dump.census.array_classes,
    };
    let (digester, read_arrays) = (Digester::new(), dump.census.arrays_of(&dump.classes, |ty| plan.reads(ty)).arrays);
    let new_linker = || Linker {
        shared,
        arrays: ArrayReader::new(&columns.arrays, shared.payloads, digester, read_arrays),
        chunks: Memo::default(),
        classes: Memo::default(),
        reservation: 0..0,
        current_array: (ObjectIndex::NULL, 0),
        slices: Vec::new(),
        dangling_references: 0,
    };

    let mut mirrors = new_linker();
    dump.classes.iter().for_each(|(index, _)| mirrors.mirror(dump, index));
    let scan = || dump.reader.scan(|_| true, new_linker);
    // Of two records with one id the first in the file counts, which only one thread can tell.
    let alone = (plan.repeated_ids > 0).then(|| rayon::ThreadPoolBuilder::new().num_threads(1).build().ok()).flatten();
    let linkers = alone.map_or_else(scan, |pool| pool.install(scan))?;
    if shared.edges_reserved.load(Relaxed) > plan.edge_words {
        return Err(heapfold_hprof::Error::Changed.into());
    }

    let mut readers = Vec::new();
    for linker in linkers.into_iter().chain([mirrors]) {
        columns.dangling_references += linker.dangling_references;
        columns.slices.extend(linker.slices);
        readers.push(linker.arrays);
    }
    ArrayReader::merge(readers);
    Ok(columns)
}

#[derive(Clone, Copy)]
struct Shared<'a> {
    addresses: &'a AddressMap,
    plan: &'a Plan,
    classes_low: &'a [AtomicU16],
    classes_high: &'a [AtomicU16],
    payloads: &'a [AtomicU32],
    edges: &'a [AtomicU32],
    utf16_strings: &'a Bits,
    edges_reserved: &'a AtomicUsize,
    instance_classes: &'a HashMap<ObjectId, ClassIndex>,
    array_classes: &'a HashMap<ObjectId, ClassIndex>,
}

struct Linker<'a> {
    shared: Shared<'a>,
    arrays: ArrayReader<'a>,
    chunks: Memo<Option<usize>>,
    classes: Memo<Option<ClassIndex>>,
    reservation: Range<usize>,
    /// The array whose pieces are arriving, and where its edges start.
    current_array: (ObjectIndex, usize),
    slices: Vec<Slice>,
    dangling_references: u64,
}

impl Linker<'_> {
    /// Gives an object its class. `None` if the record is to be left out.
    #[inline(always)]
    fn enter(&mut self, id: ObjectId, class: Option<ClassIndex>) -> Option<ObjectIndex> {
        let Shared { addresses, plan, classes_low, classes_high, .. } = &self.shared;
        let (object, class) = (addresses.index_with(id, &mut self.chunks), class?);
        let (low, high) = (&classes_low[usize::from(object)], classes_high.get(usize::from(object)));
        let is_taken = || low.load(Relaxed) != 0 || high.is_some_and(|high| high.load(Relaxed) != 0);
        if object == ObjectIndex::NULL || plan.repeated_ids > 0 && is_taken() {
            return None;
        }
        low.store(class.0 as u16, Relaxed);
        high.inspect(|high| high.store((class.0 >> 16) as u16, Relaxed));
        Some(object)
    }

    #[inline(always)]
    fn resolve(&mut self, id: ObjectId) -> u32 {
        let object = self.shared.addresses.index_with(id, &mut self.chunks);
        self.dangling_references += u64::from(object == ObjectIndex::NULL && id != ObjectId::NULL);
        object.0
    }

    #[inline(always)]
    fn set_payload(&self, object: ObjectIndex, payload: u32) {
        self.shared.payloads[usize::from(object)].store(payload, Relaxed);
    }

    /// Finds room for an object's run of edges, and returns where it starts.
    #[inline(always)]
    fn start_run(&mut self, object: ObjectIndex, words: usize) -> usize {
        let shift = self.shared.plan.edge_shift;
        let words = (words + (1 << shift) - 1) >> shift << shift;
        let start = if words > MAX_RUN_IN_RESERVATION {
            self.shared.edges_reserved.fetch_add(words, Relaxed)
        } else {
            if words > self.reservation.len() {
                let start = self.shared.edges_reserved.fetch_add(RESERVATION_WORDS, Relaxed);
                self.reservation = start..start + RESERVATION_WORDS;
            }
            self.reservation.start += words;
            self.reservation.start - words
        };
        self.set_payload(object, (start >> shift) as u32);
        start
    }

    /// The edges run out only if the file has changed, which `link` reports.
    #[inline(always)]
    fn set_edge(&self, at: usize, word: u32) {
        self.shared.edges.get(at).inspect(|edge| edge.store(word, Relaxed));
    }

    /// Nulls are left unwritten, so that a large empty array takes no memory.
    #[inline(always)]
    fn set_edges(&mut self, start: usize, ids: impl Iterator<Item = ObjectId>) {
        for (at, id) in (start..).zip(ids) {
            if id != ObjectId::NULL {
                let target = self.resolve(id);
                self.set_edge(at, target);
            }
        }
    }

    fn mirror(&mut self, dump: &Dump, index: ClassIndex) {
        let class = &dump.classes[index];
        let Some(mirror) = self.enter(class.id, Some(ClassIndex::MIRROR)) else { return };
        let count = class.mirror_references().count();
        let start = self.start_run(mirror, count + 2);
        self.set_edge(start, index.0);
        self.set_edge(start + 1, count as u32);
        self.set_edges(start + 2, class.mirror_references().map(|(_, id)| id));
    }

    #[inline(always)]
    fn start_array(&mut self, array: Array) -> Option<(ObjectIndex, usize)> {
        if array.element != BasicType::Reference {
            let object = self.enter(array.id, Some(ClassIndex::array_of(array.element)))?;
            self.set_payload(object, array.length);
            return Some((object, 0));
        }
        let object = self.enter(array.id, self.shared.array_classes.get(&array.class).copied())?;
        let start = self.start_run(object, array.length as usize + 1);
        self.set_edge(start, array.length);
        Some((object, start + 1))
    }
}

impl Visitor for Linker<'_> {
    #[inline(always)]
    fn instance(&mut self, Instance { id, class, fields }: Instance) {
        let Shared { plan, instance_classes, .. } = self.shared;
        let class = self.classes.get(class.0, || instance_classes.get(&class).copied());
        let (Some(object), Some(class)) = (self.enter(id, class), class) else { return };
        match &plan.slots[usize::from(class)][..] {
            [] => {}
            [only] => {
                let target = self.resolve(fields.id_at(only.offset));
                self.set_payload(object, target);
            }
            slots => {
                let start = self.start_run(object, slots.len());
                self.set_edges(start, slots.iter().map(|slot| fields.id_at(slot.offset)));
            }
        }
        if let Some(strings) = &plan.strings
            && strings.class == class
        {
            if strings.is_utf16(fields) {
                self.shared.utf16_strings.insert(object);
            }
            if let Some(slice) = strings.slice(object, fields) {
                self.slices.push(slice);
            }
        }
    }

    #[inline(always)]
    fn array(&mut self, array: Array, piece: Piece) {
        let is_read = self.reads(&array);
        if piece.start == 0 || !is_read {
            self.current_array = self.start_array(array).unwrap_or_default();
        }
        match self.current_array {
            (ObjectIndex::NULL, _) => {}
            (_, edges) if array.element == BasicType::Reference => {
                self.set_edges(edges + piece.start as usize, piece.elements.ids())
            }
            (object, _) if is_read => self.arrays.read(object, array.element, piece),
            _ => {}
        }
    }

    #[inline(always)]
    fn reads(&self, array: &Array) -> bool {
        array.element == BasicType::Reference || self.shared.plan.reads(array.element)
    }
}
