//! `heapfold simulate`

use std::path::PathBuf;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use clap::value_parser;
use heapfold_layout::Jvm;
use heapfold_model::simulation::{Distribution, Load};
use heapfold_model::units::parse_bytes;
use heapfold_replay::{BadLoad, Error, Options};
use heapfold_report::{hotspot_log, text};

use crate::failure::{Failure, Outcome, Status};
use crate::jvm_options::JvmOptions;
use crate::output::{Format, write_file};

const EXAMPLES: &str = "\
Examples:
  heapfold simulate --strings 5000000 --length 7 --distinct 4
  heapfold simulate --strings 5000000 --length 20 --distinct 50000 --die-young 90% --sweep
  heapfold simulate app.hprof --log dedup.log";

/// Run HotSpot's deduplication mechanism on a described load, or on the Strings of a dump
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Simulate {
    /// Also run other age thresholds, to compare wasted hashing and delay
    #[arg(long)]
    sweep: bool,
    /// Write each cycle's statistics as JDK 17 logs them
    #[arg(long, value_name = "FILE")]
    log: Option<PathBuf>,
    /// The young collections that a String must survive to become a candidate
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = value_parser!(u8).range(1..=15))]
    age_threshold: u8,
    /// The Strings allocated between young collections, as 16m [default: a fiftieth of them all]
    #[arg(long, value_name = "SIZE", value_parser = parse_bytes)]
    eden: Option<u64>,
    /// The room for Strings below the threshold; past it they become candidates early [default: unlimited]
    #[arg(long, value_name = "SIZE", value_parser = parse_bytes)]
    survivor: Option<u64>,
    #[command(flatten)]
    load: Option<LoadOptions>,
    #[command(flatten)]
    jvm: JvmOptions,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Load, in place of a dump")]
#[group(requires_all = ["strings", "length", "distinct"])]
struct LoadOptions {
    /// The Strings to allocate
    #[arg(long, value_name = "N", required = false)]
    strings: u64,
    /// The characters in each
    #[arg(long, value_name = "L", required = false)]
    length: u32,
    /// The different texts among them
    #[arg(long, value_name = "D", required = false)]
    distinct: u64,
    /// They hold characters beyond Latin-1
    #[arg(long)]
    utf16: bool,
    /// How often each text occurs
    #[arg(long, value_name = "KIND", default_value = "uniform", value_parser = distribution_parser())]
    distribution: Distribution,
    /// Keep only the latest N long-lived Strings [default: all, as in a cache loaded once]
    #[arg(long, value_name = "N")]
    window: Option<u64>,
    /// The share of the Strings that is short-lived, as 90% or 0.9
    #[arg(long, value_name = "SHARE", default_value = "0", value_parser = parse_share)]
    die_young: f64,
    /// A short-lived String lasts for a random time up to N young collections
    #[arg(long, value_name = "N", default_value_t = 2)]
    young_lifetime: u8,
    /// Seed for the random choices
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
}

fn distribution_parser() -> impl TypedValueParser<Value = Distribution> {
    let kinds = [
        PossibleValue::new("uniform").help("Each once, then all equally often"),
        PossibleValue::new("zipf").help("Each once, then the nth about as often as 1/n"),
        PossibleValue::new("drift").help("One after another, so that the vocabulary turns over"),
    ];
    PossibleValuesParser::new(kinds).try_map(|name| serde_json::from_value(name.into()))
}

fn parse_share(text: &str) -> Result<f64, &'static str> {
    let (number, whole) = text.strip_suffix('%').map_or((text, 1.0), |percent| (percent, 100.0));
    let share = number.parse::<f64>().ok().map(|number| number / whole);
    share.filter(|share| (0.0..=1.0).contains(share)).ok_or("give a share from 0% to 100%, or from 0 to 1")
}

impl From<LoadOptions> for Load {
    fn from(options: LoadOptions) -> Self {
        let LoadOptions { strings, length, distinct, utf16, distribution, window, die_young, young_lifetime, seed } =
            options;
        Self { strings, length, distinct, utf16, distribution, window, die_young, young_lifetime, seed }
    }
}

impl Simulate {
    pub fn run(self, format: Format) -> Outcome {
        let Self { sweep, age_threshold, eden: eden_bytes, survivor: survivor_bytes, .. } = self;
        let options = Options { age_threshold, eden_bytes, survivor_bytes, sweep };
        let Some(load) = self.load else {
            return Err(Failure::usage("there is nothing to simulate").help("give --strings N --length L --distinct D"));
        };
        let simulation = heapfold_replay::simulate_load(load.into(), self.jvm.apply(Jvm::default())?, options)?;
        if let Some(path) = &self.log {
            write_file(path, |out| hotspot_log::write(&simulation.cycles, out))?;
        }
        format.print(&simulation, |simulation| text::simulation(simulation, ""))?;
        Ok(Status::Done)
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::usage(&error).help(match error {
            Error::Load(BadLoad::Distinct { nearest, .. }) => {
                format!("the nearest valid choice is --distinct {nearest}")
            }
            Error::TinyEden { least_bytes, .. } => format!("use --eden {least_bytes} or more"),
            Error::Load(BadLoad::TooLarge) | Error::DoesNotFit(_) => {
                "`heapfold estimate` and `heapfold DUMP` work out the saving at any size".to_owned()
            }
        })
    }
}
