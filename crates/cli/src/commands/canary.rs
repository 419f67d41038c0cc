//! `heapfold canary`: a JVM with the flag against one without.

use std::path::{Path, PathBuf};

use heapfold_model::canary::{CanaryFindings, Side, judge_setup};
use heapfold_report::text;

use crate::failure::{Failure, Outcome, Status};
use crate::output::Format;
use crate::{process, saved};

/// Judge the flag by comparing a JVM that has it with one that does not (pauses both)
#[derive(clap::Args)]
pub struct CanaryCommand {
    /// The JVM without the flag: its process id, or a file with its live histogram
    #[arg(long, value_name = "PID|FILE")]
    control: PathBuf,
    /// The JVM with the flag, under like load: its process id, or a file with its fourth live histogram
    #[arg(long, value_name = "PID|FILE")]
    canary: PathBuf,
}

impl CanaryCommand {
    pub fn run(self, format: Format) -> Outcome {
        if self.control == self.canary {
            return Err(Failure::usage("the control and the canary are the same")
                .help("run two instances under like load, one of them with -XX:+UseStringDeduplication"));
        }
        let mut sides = [look_at(&self.control)?, look_at(&self.canary)?];
        if judge_setup(sides[0].status.as_ref(), sides[1].status.as_ref()).is_none() {
            let pids: Vec<_> = sides.iter().filter_map(|side| Some(side.status.as_ref()?.pid)).collect();
            let running = sides.iter_mut().filter(|side| side.status.is_some());
            running.zip(process::censuses(&pids)?).for_each(|(side, counted)| *side = counted);
        }
        let [control, canary] = sides;
        format.print(&CanaryFindings::new(control, canary), text::canary)?;
        Ok(Status::Done)
    }
}

/// What can be learnt with no pause. A number is a process id; a file with such a name is `./123`.
fn look_at(source: &Path) -> Result<Side, Failure> {
    let name = source.display().to_string();
    let (status, census) = match name.parse() {
        Ok(pid) => (Some(process::status(pid)?), None),
        Err(_) => {
            let census = saved::histogram(source, saved::open(source)?)?.census().ok_or_else(|| {
                Failure::unreadable(source, "its histogram lacks the row for java.lang.String or for their arrays")
                    .help("save the whole output of `jcmd PID GC.class_histogram`")
            })?;
            (None, Some(census))
        }
    };
    Ok(Side { source: name, status, census, histograms_taken: 0, settled: None })
}
