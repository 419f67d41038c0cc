//! The page of `heapfold log`.

use std::path::Path;

use heapfold_model::log::LogFindings;
use heapfold_model::verdict::Judgement;

use super::page::{Block, Page, Tile};
use super::parts::{Grid, Plot, Tone};
use crate::text::dump::file_name;
use crate::text::log::{ESTIMATE, RESTARTED, SAVES, courses, facts, figures, how_to_log, runs, scope};
use crate::text::verdict::verdict;

/// The verdict, the figures behind it and their course. `name` stands for the files.
pub fn log(name: &str, findings: &LogFindings) -> Page {
    let (run, judgement) = (&findings.figures, &findings.judgement);
    let mut page = Page::new("Deduplication log", file_name(Path::new(name)), facts(findings));

    let ruling = Block::ruling(verdict(judgement, SAVES), Tone::of_saving(judgement.net_bytes.unwrap_or(0)));
    page.section(
        "verdict",
        "Verdict",
        [ruling].into_iter().chain(tiles(judgement)).chain(how_to_log(findings).map(Block::note)),
    );
    if run.cycles > 0 {
        let known = figures(run).into_iter().filter_map(|(label, figure)| Some((label, figure?)));
        let plots = courses(&run.series).map(|chart| Block::Plot(Plot::new(&chart, Tone::Result)));
        page.section("work", "Work", [Block::note(scope(run)), Block::labelled(known)].into_iter().chain(plots));
    }
    if findings.runs.len() > 1 {
        page.section("runs", "Runs", [Block::note(RESTARTED), Block::Grid(Grid::fixed("runs", &runs(&findings.runs)))]);
    }
    page.section(
        "assumptions",
        "Assumptions",
        run.table_entries.map(|_| Block::note(ESTIMATE.replace('`', "").replace('\n', " "))),
    );
    page
}

fn tiles(judgement: &Judgement) -> Option<Block> {
    let (saved, table, net) = (judgement.heap_saved_bytes?, judgement.table_bytes?, judgement.net_bytes?);
    Some(Block::Tiles(Tile::of_flag(saved, table, net, "an estimate")))
}
