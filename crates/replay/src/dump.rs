//! Reads the arrays of a dump's live Strings, in the order of the file.
//!
//! The index says only which arrays those are. Which of them are equal is for the heap to find out from their bytes,
//! so the result is a check on the analysis, which groups them in another way.

use heapfold_graph::parallel::Bits;
use heapfold_graph::{Graph, Liveness, ObjectIndex, Strings};
use heapfold_heap::AllocError;
use heapfold_hprof::{Array, Piece, Visitor};
use heapfold_model::simulation::Simulation;
use rayon::prelude::*;

use crate::population::Lifetime;
use crate::run::{Run, array_bytes};
use crate::{Error, Options, Source, Volume, simulate};

/// Allocates the live Strings of a dump in the string heap, and prices what happens as on the JVM that wrote it.
/// It reads the file once more for each run.
pub fn simulate_dump(graph: &Graph, liveness: &Liveness, options: Options) -> Result<Simulation, Error> {
    simulate(&DumpSource::new(graph, liveness)?, graph.sizes.jvm, options)
}

struct DumpSource<'a> {
    graph: &'a Graph,
    /// The arrays of live Strings.
    arrays: Bits,
    /// Those of them that something other than a String holds too, so that they are never freed.
    held: Vec<ObjectIndex>,
    volume: Volume,
    /// The live Strings beyond one for each array.
    sharing_strings: u64,
}

impl<'a> DumpSource<'a> {
    fn new(graph: &'a Graph, liveness: &Liveness) -> Result<Self, Error> {
        let (strings, jvm) = (Strings::new(graph)?, graph.sizes.jvm);
        let live = || graph.sweep().flat_map_iter(|rows| liveness.among(rows, |_| u64::MAX));

        let arrays = Bits::new(graph.rows());
        let weigh = |string| match strings.array(string) {
            array if array != ObjectIndex::NULL && arrays.insert(array) => {
                let payload_bytes = graph.primitive_length(array) as usize * jvm.width(jvm.string_element()) as usize;
                [1, 1, payload_bytes as u64, array_bytes(jvm, payload_bytes)]
            }
            _ => [1, 0, 0, 0],
        };
        let add = |a: [u64; 4], b: [u64; 4]| std::array::from_fn(|index| a[index] + b[index]);
        let [string_count, array_count, payload_bytes, all_array_bytes] =
            live().filter(|&object| strings.is_string(object)).map(weigh).reduce(|| [0; 4], add);
        let jvm_bytes = string_count * jvm.string_bytes() + all_array_bytes;

        let others = live().filter(|&object| !strings.is_string(object));
        let targets = others.flat_map_iter(|object| graph.references(object).iter().copied());
        let (roots, seen) = (graph.roots.par_iter().map(|&(object, _)| object), Bits::new(graph.rows()));
        let mut held: Vec<_> =
            targets.chain(roots).filter(|&target| arrays.has(target) && seen.insert(target)).collect();
        held.sort_unstable();

        let volume = Volume { arrays: array_count, payload_bytes, jvm_bytes };
        Ok(Self { graph, arrays, held, volume, sharing_strings: string_count - array_count })
    }
}

impl Source for DumpSource<'_> {
    fn volume(&self) -> Volume {
        self.volume
    }

    fn feed(&self, run: &mut Run) -> Result<(), Error> {
        // An array that stays anyway goes first, so that it is the one that its equals come to share.
        let ids: Vec<_> = self.held.iter().map(|&array| self.graph.id(array)).collect();
        let contents = self.graph.dump.fetch(ids.clone(), usize::MAX)?;
        run.allocate_held(&ids.iter().filter_map(|id| contents.get(id)).map(Vec::as_slice).collect::<Vec<_>>())?;
        run.allocate_sharing_strings(self.sharing_strings);

        let fed = Bits::new(self.graph.rows());
        self.held.iter().for_each(|&array| _ = fed.insert(array));
        let mut feeder = Feeder { source: self, run, fed, pieces: Vec::new(), outcome: Ok(()) };
        self.graph.dump.reader.peek(&mut feeder).map_err(heapfold_graph::Error::from)?;
        Ok(feeder.outcome?)
    }
}

struct Feeder<'a> {
    source: &'a DumpSource<'a>,
    run: &'a mut Run,
    fed: Bits,
    /// The start of a long array.
    pieces: Vec<u8>,
    outcome: Result<(), AllocError>,
}

impl Visitor for Feeder<'_> {
    #[inline]
    fn array(&mut self, array: Array, piece: Piece) {
        if !self.reads(&array) || self.is_done() {
            return;
        }
        let mut payload = piece.elements.bytes;
        if piece.start == 0 {
            self.pieces.clear();
        }
        if piece.start > 0 || !piece.is_last {
            self.pieces.extend_from_slice(payload);
            payload = &self.pieces;
        }
        if piece.is_last && self.fed.insert(self.source.graph.index(array.id)) {
            self.outcome = self.run.allocate(payload, Lifetime::Forever);
        }
    }

    #[inline]
    fn reads(&self, array: &Array) -> bool {
        array.element == self.source.graph.sizes.jvm.string_element()
            && self.source.arrays.has(self.source.graph.index(array.id))
    }

    fn is_done(&self) -> bool {
        self.outcome.is_err()
    }
}
