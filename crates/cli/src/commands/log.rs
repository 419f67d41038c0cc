//! `heapfold log`: a verdict from the JVM's deduplication log.

use std::path::{Path, PathBuf};

use heapfold_jvm::log::{Log, LogReader};
use heapfold_model::log::LogFindings;
use heapfold_model::verdict::Verdict;
use heapfold_report::{html, text};

use crate::failure::{Failure, Outcome, Status};
use crate::html::HtmlOption;
use crate::output::Format;
use crate::saved;

/// Judge the flag from the JVM's deduplication log
#[derive(clap::Args)]
pub struct LogCommand {
    /// The log, or its rotated files in any order; gzipped or not; `-` is standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Which of the log's runs to report, from 1 [default: the latest that says anything]
    #[arg(long, value_name = "N")]
    run: Option<u64>,
    #[command(flatten)]
    html: HtmlOption,
}

impl LogCommand {
    pub fn run(mut self, format: Format) -> Outcome {
        let page_file = self.html.start(&self.files)?;
        // Runs with no dates count in the order of reading, and the file being written holds the latest.
        self.files.sort_by_key(|path| !is_rotated_out(path));
        let mut reader = LogReader::default();
        for path in &self.files {
            reader.read(saved::open(path)?).map_err(|error| saved::not_text(path, error))?;
        }
        let log = reader.finish();
        let chosen = self.chosen_run(&log)?;
        let findings = LogFindings::new(log.runs, log.earlier_runs, chosen);
        if let Some(file) = page_file {
            file.write(html::log(&self.name(), &findings))?;
        }
        format.print(&findings, |findings| text::log(&self.name(), findings))?;
        Ok(Status::Done)
    }

    fn chosen_run(&self, log: &Log) -> Result<usize, Failure> {
        let Some(wanted) = self.run else {
            let telling = log.runs.iter().rposition(|run| run.judge().verdict != Some(Verdict::TooEarly));
            return Ok(telling.unwrap_or(log.runs.len() - 1));
        };
        let mut numbers = log.earlier_runs + 1..=log.earlier_runs + log.runs.len() as u64;
        let range = format!("choose from {} to {}", numbers.start(), numbers.end());
        numbers
            .position(|run| run == wanted)
            .ok_or_else(|| Failure::usage(format!("run {wanted} is not at hand")).help(range))
    }

    fn name(&self) -> String {
        match &self.files[..] {
            [only] if only == "-" => "standard input".to_owned(),
            [only] => only.display().to_string(),
            files => format!("{} files", files.len()),
        }
    }
}

/// Whether the name ends in a number, as `gc.log.3` and `gc.log.3.gz` do and `gc.log` and `gc.log.3.current` do not.
fn is_rotated_out(path: &Path) -> bool {
    let name = path.to_string_lossy();
    name.trim_end_matches(".gz").rsplit_once('.').is_some_and(|(_, suffix)| suffix.parse::<u32>().is_ok())
}
