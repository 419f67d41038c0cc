//! Makes the Strings of a described load.

use fastrand::Rng;
use heapfold_heap::Heap;
use heapfold_layout::{Coder, Jvm};
use heapfold_model::simulation::{Distribution, Load, Simulation};
use heapfold_model::units::number;

use crate::population::Lifetime;
use crate::run::{Run, array_bytes};
use crate::{Error, Options, Source, Volume, scale, simulate};

const MAX_STRINGS: u64 = 500_000_000;
const MAX_PAYLOAD_BYTES: u64 = 64 << 30;
const MAX_DISTINCT_BYTES: u64 = 8 << 30;
/// What the simulator needs for a distinct value beside its contents: a header, padding and a table entry.
const DISTINCT_OVERHEAD_BYTES: u64 = 32;

/// A load that cannot be simulated.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum BadLoad {
    /// There are too many or too few distinct values.
    #[error("{} Strings of length {length} cannot have {} distinct values", number(*.strings), number(*.distinct))]
    #[expect(missing_docs, reason = "the message explains them")]
    Distinct { strings: u64, length: u32, distinct: u64, nearest: u64 },
    /// It is past a limit.
    #[error("the simulator takes up to 500 M Strings of up to 1 GiB: 64 GiB of text in all, of which 8 GiB distinct")]
    TooLarge,
}

/// Allocates `load` in the string heap, and prices what happens as on `jvm`.
pub fn simulate_load(load: Load, jvm: Jvm, options: Options) -> Result<Simulation, Error> {
    let source = LoadSource::new(load, jvm)?;
    Ok(Simulation { load: Some(load), ..simulate(&source, jvm, options)? })
}

struct LoadSource {
    load: Load,
    jvm: Jvm,
    payload_bytes: usize,
}

impl LoadSource {
    fn new(load: Load, jvm: Jvm) -> Result<Self, BadLoad> {
        let Load { strings, length, distinct, .. } = load;
        let (coder, alphabet) = if load.utf16 { (Coder::Utf16, 1u64 << 16) } else { (Coder::Latin1, 1 << 8) };
        let nearest = distinct.max(1).min(strings).min(alphabet.saturating_pow(length));
        if distinct != nearest {
            return Err(BadLoad::Distinct { strings, length, distinct, nearest });
        }
        if strings > MAX_STRINGS || length > jvm.max_string_length(coder) {
            return Err(BadLoad::TooLarge);
        }
        let payload_bytes =
            u64::from(jvm.string_array_length(length, coder)) * u64::from(jvm.width(jvm.string_element()));
        if payload_bytes > Heap::MAX_LEN as u64
            || strings * payload_bytes > MAX_PAYLOAD_BYTES
            || distinct * (payload_bytes + DISTINCT_OVERHEAD_BYTES) > MAX_DISTINCT_BYTES
        {
            return Err(BadLoad::TooLarge);
        }
        Ok(Self { load, jvm, payload_bytes: payload_bytes as usize })
    }

    /// How many of the first `strings` are short-lived. They are spread evenly.
    fn short_lived_among(&self, strings: u64) -> u64 {
        (strings as f64 * self.load.die_young) as u64
    }

    /// The value of the String at `index`. A long-lived one has a `rank` among its kind.
    fn value(&self, index: u64, rank: Option<u64>, random: &mut Rng) -> u64 {
        let Load { strings, distinct, distribution, .. } = self.load;
        match (distribution, rank) {
            (Distribution::Drift, _) => scale(distinct, index, strings),
            (_, Some(rank)) if rank < distinct => rank,
            (Distribution::Uniform, _) => random.u64(..distinct),
            (Distribution::Zipf, _) => (((distinct + 1) as f64).powf(random.f64()) as u64).clamp(1, distinct) - 1,
        }
    }
}

impl Source for LoadSource {
    fn volume(&self) -> Volume {
        let arrays = self.load.strings;
        let each_bytes = self.jvm.string_bytes() + array_bytes(self.jvm, self.payload_bytes);
        Volume { arrays, payload_bytes: arrays * self.payload_bytes as u64, jvm_bytes: arrays * each_bytes }
    }

    fn feed(&self, run: &mut Run) -> Result<(), Error> {
        let mut random = Rng::with_seed(self.load.seed);
        let long_life = self.load.window.map_or(Lifetime::Forever, Lifetime::Window);
        // A value's number, low byte first, overwrites the start. `new` has checked that it fits in the payload.
        let mut text = vec![b'x'; self.payload_bytes.max(8)];
        let mut short_lived = 0;
        for index in 0..self.load.strings {
            let (rank, lifetime) = if self.short_lived_among(index + 1) > short_lived {
                short_lived += 1;
                (None, Lifetime::Edens(random.f64() * f64::from(self.load.young_lifetime)))
            } else {
                (Some(index - short_lived), long_life)
            };
            text[..8].copy_from_slice(&self.value(index, rank, &mut random).to_le_bytes());
            run.allocate(&text[..self.payload_bytes], lifetime)?;
        }
        Ok(())
    }
}
