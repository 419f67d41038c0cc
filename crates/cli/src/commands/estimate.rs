//! `heapfold estimate`

use heapfold_layout::Jvm;
use heapfold_model::estimate::{self, BadGuess, Guess};
use heapfold_model::units::{bytes, parse_bytes};
use heapfold_report::text::sizes;

use crate::failure::{Failure, Outcome, Status, warn};
use crate::jvm_options::JvmOptions;
use crate::output::Format;

/// Work out what the flag and interning would save, before you have a dump
#[derive(clap::Args)]
#[command(after_help = "Example:\n  heapfold estimate --strings 10000000 --length 20 --distinct 50000 --heap 4g")]
pub struct Estimate {
    /// The long-lived Strings in question
    #[arg(long, value_name = "N")]
    strings: u64,
    /// The characters in each
    #[arg(long, value_name = "L")]
    length: u32,
    /// The different texts among them
    #[arg(long, value_name = "D")]
    distinct: u64,
    /// They hold characters beyond Latin-1
    #[arg(long)]
    utf16: bool,
    /// The different texts among all other long-lived Strings, which the flag's table holds too
    #[arg(long, value_name = "N", default_value_t = 0)]
    other_distinct: u64,
    /// The live heap, as 4g or 512MiB, for each figure's share and a verdict
    #[arg(long, value_name = "SIZE", value_parser = parse_bytes)]
    heap: Option<u64>,
    #[command(flatten)]
    jvm: JvmOptions,
}

impl Estimate {
    pub fn run(self, format: Format) -> Outcome {
        let Self { strings, length, distinct, utf16, other_distinct, heap: heap_bytes, jvm } = self;
        if heap_bytes == Some(0) {
            return Err(Failure::usage("a heap of 0 bytes holds nothing").help("give the live heap, as in --heap 4g"));
        }
        let guess = Guess { strings, length, distinct, utf16, other_distinct, heap_bytes };
        let estimate = estimate::Estimate::of(guess, jvm.apply(Jvm::default())?).map_err(|error| {
            Failure::usage(error).help(match error {
                BadGuess::Distinct { nearest, .. } => format!("the nearest valid choice is --distinct {nearest}"),
                BadGuess::TooLarge(_) => "use a smaller --strings, --length or --other-distinct".to_owned(),
            })
        })?;
        if let Some(heap) = heap_bytes.filter(|&heap| heap < estimate.before_bytes) {
            warn(format_args!(
                "these Strings take {}, more than the heap of {}",
                bytes(estimate.before_bytes),
                bytes(heap)
            ));
        }
        format.print(&estimate, sizes::estimate)?;
        Ok(Status::Done)
    }
}
