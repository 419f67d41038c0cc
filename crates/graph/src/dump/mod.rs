//! What one pass tells of a dump: its classes, its JVM, and how many objects of what size it holds.

mod census;
mod classes;
mod fetch;
mod inference;
mod landmarks;
mod sizes;
mod spelling;
mod stored;
mod survey;

use hashbrown::HashMap;
use heapfold_hprof::{ObjectId, Reader, Root, Values};
use heapfold_layout::Release;

use self::census::Census;
pub use self::classes::{Class, ClassIndex, Classes, FieldId, Form, Slot, StaticField};
pub use self::fetch::Fetched;
pub use self::inference::{Assumptions, Inference, Runtime};
use self::landmarks::Landmarks;
pub use self::sizes::{Sizes, Tally};
pub use self::spelling::histogram_name;
use self::survey::{IdRange, Surveyed, Surveyor};
use crate::Error;
use crate::graph::{AddressMap, AddressSet};

/// The low bits that are zero in every address.
const ADDRESS_SHIFT: u32 = 3;

/// Above the ratio of any compressed dump that has objects all over its heap.
const MAX_PACKING_RATIO: u64 = 32;

/// A dump after its first pass.
pub struct Dump {
    /// The file, for further passes.
    pub reader: Reader,
    /// The classes.
    pub classes: Classes,
    /// The JVM that wrote it.
    pub inference: Inference,
    /// Whether the String that holds the JDK's version holds something else, as after a sanitiser.
    pub version_is_garbled: bool,
    pub(crate) census: Census,
    id_ranges: Vec<IdRange>,
    /// Bytes of each instance that only the gaps between addresses show.
    padding: HashMap<ClassIndex, u64>,
}

impl Dump {
    /// Reads a dump once, in memory that does not grow with the number of objects.
    pub fn survey(mut reader: Reader, assumptions: Assumptions) -> Result<Self, Error> {
        let landmarks = Landmarks::peek(&reader)?;
        loop {
            if let Some(surveyors) = reader.survey(|| Surveyor::new(landmarks, None))? {
                return Self::new(reader, surveyors.into_iter().map(Surveyor::finish).collect(), assumptions);
            }
        }
    }

    /// The same, also numbering the objects and keeping the roots.
    pub(crate) fn survey_for_graph(
        mut reader: Reader,
        assumptions: Assumptions,
    ) -> Result<(Self, AddressMap, Vec<Root>), Error> {
        let landmarks = Landmarks::peek(&reader)?;
        let dump_bytes = reader.source().file_bytes() * if reader.source().is_packed() { MAX_PACKING_RATIO } else { 1 };
        let mut shift = ADDRESS_SHIFT;
        loop {
            let addresses = AddressSet::new(shift, dump_bytes);
            let surveyors = reader.survey(|| Surveyor::new(landmarks, Some(addresses.writer())))?;
            let threads = surveyors.map(|all| all.into_iter().map(Surveyor::finish).collect::<Vec<_>>());
            let Some(mut threads) = threads else { continue };
            // Android and the old profiling agent write ids that are no addresses.
            if threads.iter().any(|seen| seen.id_bits.trailing_zeros() < shift) {
                shift = 0;
                continue;
            }
            let mut roots: Vec<_> = threads.iter_mut().flat_map(|seen| std::mem::take(&mut seen.roots)).collect();
            roots.sort_unstable();
            let addresses = addresses.finish()?;
            return Ok((Self::new(reader, threads, assumptions)?, addresses, roots));
        }
    }

    fn new(reader: Reader, mut threads: Vec<Surveyed>, assumptions: Assumptions) -> Result<Self, Error> {
        let dumps = threads.iter_mut().flat_map(|seen| std::mem::take(&mut seen.classes)).collect();
        let mut classes = Classes::new(dumps, reader.names(), reader.header().id_bytes);
        let census = Census::new(&threads, &mut classes, reader.names());
        let mut id_ranges: Vec<_> = threads.iter().flat_map(|seen| seen.id_ranges.iter().copied()).collect();
        id_ranges.sort_unstable_by_key(|&(block, _)| block);
        let id_ranges: Vec<_> = id_ranges.into_iter().map(|(_, range)| range).collect();

        let version = match threads.into_iter().find_map(|seen| seen.version) {
            None => fetch_version(&reader, &id_ranges, Landmarks::of(&classes))?,
            seen => seen,
        };
        // Whether the text is in bytes or in chars of either order, it is ASCII.
        let version = version.map(|bytes| String::from_utf8_lossy(&bytes).replace('\0', ""));
        let stated = version.as_deref().and_then(Release::from_java_version);
        let inference = inference::infer(&classes, &census, reader.header(), stated, assumptions);

        let version_is_garbled = version.is_some() && stated.is_none() && inference.runtime == Runtime::Hotspot;
        let mut dump =
            Self { reader, classes, inference, version_is_garbled, census, id_ranges, padding: HashMap::new() };
        dump.padding = dump.unexplained_padding(&dump.sizes_in(inference.jvm)).collect();
        Ok(dump)
    }

    /// Reads the field values or elements of some objects, at most `max_bytes` of each.
    ///
    /// Only blocks that may hold one are read: few in a dump in address order, and at worst all.
    pub fn fetch(&self, ids: Vec<ObjectId>, max_bytes: usize) -> Result<Fetched, Error> {
        fetch::fetch(&self.reader, &self.id_ranges, ids, max_bytes)
    }

    /// The number of instances of a class.
    pub fn instances(&self, class: ClassIndex) -> u64 {
        self.census.instances[usize::from(class)].instances
    }

    /// Whether there are instances of a class that the dump has no record of, whose fields are then unknown.
    pub fn lacks_classes(&self) -> bool {
        self.classes.iter().any(|(index, class)| class.id == ObjectId::NULL && self.instances(index) > 0)
    }
}

fn fetch_version(reader: &Reader, id_ranges: &[IdRange], landmarks: Landmarks) -> Result<Option<Vec<u8>>, Error> {
    let fetch_one = |id| Ok::<_, Error>(fetch::fetch(reader, id_ranges, vec![id], 256)?.remove(&id));
    let Some(fields) = fetch_one(landmarks.version_string)? else { return Ok(None) };
    fetch_one(Values { bytes: &fields, id_bytes: reader.header().id_bytes }.id_at(landmarks.string_value_offset))
}
