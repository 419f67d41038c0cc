//! Chains pieces into runs, whatever order they were read in.

use std::mem;

use super::Log;
use super::piece::Piece;

/// A service that restarts in a loop logs any number of runs; only the latest are kept.
const MAX_RUNS: usize = 100;
/// Pieces wait for their neighbours until there are this many.
const MAX_PIECES: usize = 1000;

#[derive(Default)]
pub(super) struct Chain {
    pieces: Vec<Piece>,
    added: u64,
    earlier_runs: u64,
}

impl Chain {
    pub fn add(&mut self, mut piece: Piece) {
        self.added += 1;
        piece.sequence = self.added;
        self.pieces.push(piece);
        if self.pieces.len() == MAX_PIECES {
            self.join();
        }
    }

    pub fn finish(mut self) -> Log {
        self.join();
        if self.pieces.is_empty() {
            self.pieces.push(Piece::default());
        }
        Log { runs: self.pieces.into_iter().map(Piece::into_run).collect(), earlier_runs: self.earlier_runs }
    }

    /// Leaves one piece for each of the latest runs, oldest first.
    fn join(&mut self) {
        let (mut runs, mut rest): (Vec<_>, Vec<_>) = mem::take(&mut self.pieces)
            .into_iter()
            .partition(|piece| piece.has_startup || piece.first.number == Some(1));
        rest.sort_by_key(|piece| (progress(piece), piece.sequence));
        for piece in rest {
            let recent = runs.len().saturating_sub(MAX_RUNS);
            let candidates = runs[recent..].iter_mut().filter(|run| continues(run, &piece));
            match candidates.max_by_key(|run| fit(run, &piece)) {
                Some(run) => run.append(piece),
                None => runs.push(piece),
            }
        }
        runs.sort_by_key(|run| run.sequence);
        sort_dated_runs(&mut runs);
        let excess = runs.len().saturating_sub(MAX_RUNS);
        runs.drain(..excess);
        self.earlier_runs += excess as u64;
        self.pieces = runs;
    }
}

/// How far into its run a piece begins. One run's pieces share their decorators, so they are measured alike.
fn progress(piece: &Piece) -> impl Ord + use<> {
    let first = &piece.first;
    (millis(first.uptime).unwrap_or(u64::MAX), millis(first.date).unwrap_or(u64::MAX), first.number.unwrap_or(u64::MAX))
}

fn millis(seconds: Option<f64>) -> Option<u64> {
    seconds.map(|seconds| (seconds * 1e3).round() as u64)
}

/// A break between files needs no explanation. A break inside a file is a restart, unless the log shows otherwise.
fn continues(run: &Piece, piece: &Piece) -> bool {
    let skips_cycles = run.last.leaves_gap_before(&piece.first) && run.sequence + 1 == piece.sequence;
    if run.last_file != piece.first_file || skips_cycles {
        run.last.may_precede(&piece.first)
    } else {
        run.last.surely_precedes(&piece.first)
    }
}

/// Among the runs that a piece may continue, the best is a sure one, and then the one that ends nearest.
fn fit(run: &Piece, piece: &Piece) -> impl Ord + use<> {
    (
        run.last.surely_precedes(&piece.first),
        millis(run.last.date),
        millis(run.last.uptime),
        run.last.number,
        run.sequence,
    )
}

/// Puts the runs that have a date in its order, and leaves the others in their places.
fn sort_dated_runs(runs: &mut [Piece]) {
    let places: Vec<usize> = (0..runs.len()).filter(|&place| runs[place].last.date.is_some()).collect();
    let date = |run: &Piece| millis(run.last.date);
    if places.is_sorted_by_key(|&place| date(&runs[place])) {
        return;
    }
    let mut dated: Vec<Piece> = places.iter().map(|&place| mem::take(&mut runs[place])).collect();
    dated.sort_by_key(date);
    places.into_iter().zip(dated).for_each(|(place, run)| runs[place] = run);
}
