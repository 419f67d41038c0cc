//! `heapfold simulate`

use std::path::{Path, PathBuf};

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use clap::value_parser;
use heapfold_analysis::duplicates::Duplicates;
use heapfold_analysis::summary::summary;
use heapfold_layout::Jvm;
use heapfold_model::dump::Runtime;
use heapfold_model::simulation::{Distribution, Load, Simulation};
use heapfold_model::summary::Summary;
use heapfold_model::units::parse_bytes;
use heapfold_replay::{BadLoad, Error, Options, simulate_dump, simulate_load};
use heapfold_report::{hotspot_log, html, text};

use crate::dump::{self, DumpOptions};
use crate::failure::{Failure, Outcome, Status};
use crate::html::HtmlOption;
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
#[command(mut_arg("memory", |memory| memory.hide(true).value_parser(refuse_memory)))]
pub struct Simulate {
    /// The heap dump, plain or compressed, or - for standard input
    #[arg(conflicts_with = "LoadOptions")]
    dump: Option<PathBuf>,
    /// Also run other age thresholds, to compare wasted hashing and delay
    #[arg(long)]
    sweep: bool,
    /// Write each cycle's statistics as JDK 17 logs them
    #[arg(long, value_name = "FILE")]
    log: Option<PathBuf>,
    #[command(flatten)]
    html: HtmlOption,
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
    #[command(flatten)]
    reading: DumpOptions,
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

fn refuse_memory(_: &str) -> Result<u64, &'static str> {
    Err("the simulated heap cannot spill to disk; `heapfold DUMP --memory SIZE` finds the same saving")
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
        let page_file = self.html.start(self.dump.iter().chain(&self.log))?;
        let simulation = match (&self.dump, self.load) {
            (Some(_), _) if self.jvm.any() => {
                return Err(Failure::usage("a dump is simulated on the JVM that wrote it")
                    .help("`heapfold whatif DUMP --flag` takes the options of another JVM"));
            }
            (Some(path), _) => self.reading.with_duplicates(path, |duplicates| replay(duplicates, path, options))??,
            (None, Some(load)) => simulate_load(load.into(), self.jvm.apply(Jvm::default())?, options)?,
            (None, None) => {
                return Err(Failure::usage("there is nothing to simulate")
                    .help("name a dump, or give --strings N --length L --distinct D"));
            }
        };
        if let Some(path) = &self.log {
            write_file(path, |out| hotspot_log::write(&simulation.cycles, out))?;
        }
        if let Some(file) = page_file {
            file.write(html::simulation(&simulation, self.dump.as_deref()))?;
        }
        format.print(&simulation, |simulation| text::simulation(simulation, self.dump.as_deref()))?;
        Ok(simulation.dump.as_ref().map_or(Status::Done, dump::status))
    }
}

/// The analysis supplies a figure to compare with, and tells a dump whose Strings would mislead. The outer error is
/// one of reading.
fn replay(
    duplicates: &Duplicates,
    path: &Path,
    options: Options,
) -> Result<Result<Simulation, Failure>, heapfold_graph::Error> {
    let Summary { dump, flag, withheld, .. } = summary(duplicates)?;
    if let Some(reason) = withheld.filter(|_| duplicates.is_wiped || dump.runtime != Runtime::Hotspot) {
        let failure = Failure::new(Status::Unreadable, format_args!("cannot simulate {}: {reason}", path.display()));
        return Ok(Err(failure.help("describe its Strings instead, with --strings N --length L --distinct D")));
    }
    let predicted_bytes = flag.map(|flag| flag.cost.heap_saved_bytes);
    match simulate_dump(&duplicates.heap.graph, &duplicates.heap.liveness, options) {
        Ok(simulation) => Ok(Ok(Simulation { dump: Some(dump), predicted_bytes, ..simulation })),
        Err(Error::Dump(error)) => Err(error),
        Err(error) => Ok(Err(error.into())),
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::usage(&error).help(match error {
            Error::Load(BadLoad::Distinct { nearest, .. }) => {
                format!("the nearest valid choice is --distinct {nearest}")
            }
            Error::TinyEden { least_bytes, .. } => format!("use --eden {least_bytes} or more"),
            Error::Load(BadLoad::TooLarge) | Error::DoesNotFit(_) | Error::Dump(_) => {
                "`heapfold estimate` and `heapfold DUMP` work out the saving at any size".to_owned()
            }
        })
    }
}
