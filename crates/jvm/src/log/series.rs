//! The points of a run's chart, thinned evenly so that their number stays small.

use heapfold_model::log::LogPoint;

const MAX_POINTS: usize = 256;

/// Keeps one point in every `2^thinnings`, and the latest.
#[derive(Debug, Default)]
pub(super) struct Series {
    kept: Vec<LogPoint>,
    latest: Option<LogPoint>,
    thinnings: u32,
}

impl Series {
    pub fn push(&mut self, point: LogPoint) {
        let Some(previous) = self.latest.replace(point) else { return };
        if previous.cycle == point.cycle {
            return;
        }
        if self.kept.last().is_none_or(|kept| previous.cycle.saturating_sub(kept.cycle) >> self.thinnings > 0) {
            self.kept.push(previous);
        }
        if self.kept.len() == MAX_POINTS {
            self.kept = self.kept.iter().step_by(2).copied().collect();
            self.thinnings = (self.thinnings + 1).min(u64::BITS - 1);
        }
    }

    pub fn into_points(mut self) -> Vec<LogPoint> {
        self.kept.extend(self.latest);
        self.kept
    }
}
