//! `heapfold demo`: the verdict on a dump that is built in.

use std::fs;
use std::path::Path;

use super::summary::SummaryOptions;
use crate::failure::{Outcome, note};
use crate::output::{Format, write_file};

const NAME: &str = "shop.hprof.gz";
const DUMP: &[u8] = include_bytes!("../../assets/shop.hprof.gz");

/// Try heapfold on a built-in dump of a small shop
#[derive(clap::Args)]
pub struct DemoCommand {
    /// Also save the dump here as shop.hprof.gz, to try other commands on
    #[arg(long)]
    save: bool,
    #[command(flatten)]
    options: SummaryOptions,
}

impl DemoCommand {
    pub fn run(mut self, format: Format) -> Outcome {
        let path = Path::new(NAME);
        let is_saved = fs::metadata(path).is_ok_and(|file| file.len() == DUMP.len() as u64)
            && fs::read(path).is_ok_and(|contents| contents == DUMP);
        if self.save && !is_saved {
            write_file(path, |out| out.write_all(DUMP))?;
        }
        self.options.reading.built_in = Some(DUMP);
        let status = self.options.run(path, format)?;
        if !self.save && !is_saved && !format.json {
            note(format_args!("{NAME} is built in; `heapfold demo --save` writes it here, for other commands to read"));
        }
        Ok(status)
    }
}
