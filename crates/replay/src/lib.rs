//! The simulator behind `heapfold simulate`.
//!
//! A *source* hands the bytes of Strings' arrays to a real, manually stepped [`heapfold_heap::Heap`]. The heap alone
//! decides what is a candidate and what is a duplicate; this crate keeps time, in JVM bytes allocated, and prices each
//! outcome as a JVM array.

mod dump;
mod load;
mod population;
mod run;

use heapfold_heap::AllocError;
use heapfold_layout::Jvm;
use heapfold_model::simulation::{Generations, Simulation};
use heapfold_model::units::{bytes, number};

pub use crate::dump::simulate_dump;
pub use crate::load::{BadLoad, simulate_load};
use crate::run::Run;

/// The thresholds of a sweep. 15 is the most that a JVM's header can count.
const SWEEP_THRESHOLDS: [u8; 8] = [1, 2, 3, 4, 5, 7, 10, 15];
/// The collections that allocation takes unless the size of eden is given.
const DEFAULT_COLLECTIONS: u64 = 50;
const MAX_COLLECTIONS: u64 = 100_000;

/// How to run a simulation. Sizes are in JVM bytes.
#[derive(Clone, Copy, Debug)]
pub struct Options {
    /// The young collections that a String must survive to become a candidate.
    pub age_threshold: u8,
    /// The allocation between young collections; by default a fiftieth of the whole.
    pub eden_bytes: Option<u64>,
    /// The room for Strings below the threshold; by default there is no limit.
    pub survivor_bytes: Option<u64>,
    /// Whether to run the other thresholds too.
    pub sweep: bool,
}

/// Why a simulation did not run.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The load cannot exist, or is too large.
    #[error(transparent)]
    Load(#[from] BadLoad),
    /// The dump could not be read again.
    #[error(transparent)]
    Dump(#[from] heapfold_graph::Error),
    /// Eden is too small for the load.
    #[error("an eden of {} would take over {} collections", bytes(*.eden_bytes), number(MAX_COLLECTIONS))]
    #[expect(missing_docs, reason = "the message explains them")]
    TinyEden { eden_bytes: u64, least_bytes: u64 },
    /// The Strings do not fit in the string heap.
    #[error("the Strings do not fit in this machine's memory or the simulator's 32 GiB, or one of them is over 1 GiB")]
    DoesNotFit(#[from] AllocError),
}

/// Strings that can be allocated again for each run.
trait Source {
    fn volume(&self) -> Volume;

    fn feed(&self, run: &mut Run) -> Result<(), Error>;
}

/// All that a source allocates.
#[derive(Clone, Copy, Default)]
struct Volume {
    arrays: u64,
    /// The contents of the arrays.
    payload_bytes: u64,
    /// The Strings and their arrays in the JVM.
    jvm_bytes: u64,
}

fn simulate(source: &impl Source, jvm: Jvm, options: Options) -> Result<Simulation, Error> {
    let Options { age_threshold, survivor_bytes, .. } = options;
    let volume = source.volume();
    let eden_bytes = options.eden_bytes.unwrap_or(volume.jvm_bytes.div_ceil(DEFAULT_COLLECTIONS).max(1));
    let least_bytes = volume.jvm_bytes.div_ceil(MAX_COLLECTIONS).max(1);
    if eden_bytes < least_bytes {
        return Err(Error::TinyEden { eden_bytes, least_bytes });
    }
    let run_at = |age_threshold| -> Result<Simulation, Error> {
        let mut run = Run::new(jvm, Generations { age_threshold, eden_bytes, survivor_bytes }, volume);
        source.feed(&mut run)?;
        Ok(run.finish())
    };
    let mut simulation = run_at(age_threshold)?;
    if options.sweep {
        simulation.sweep.push(simulation.trade_off);
        for other in SWEEP_THRESHOLDS.into_iter().filter(|&other| other != age_threshold) {
            simulation.sweep.push(run_at(other)?.trade_off);
        }
        simulation.sweep.sort_by_key(|trade_off| trade_off.age_threshold);
    }
    Ok(simulation)
}

/// `whole * part / all`, without overflow. Nothing of nothing is zero.
fn scale(whole: u64, part: u64, all: u64) -> u64 {
    let scaled = (u128::from(whole) * u128::from(part)).checked_div(all.into());
    scaled.map_or(0, |scaled| u64::try_from(scaled).unwrap_or(u64::MAX))
}
