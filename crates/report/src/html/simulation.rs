//! The page of `heapfold simulate`.

use std::path::Path;

use heapfold_model::cost::FlagCost;
use heapfold_model::simulation::Simulation;

use super::page::{Block, Page, Tile, texts};
use super::parts::{Grid, Plot, Tone};
use crate::text::dump::{assumptions, caveats, file_name};
use crate::text::simulation::{charts, describe, generations, outcome, sweep};

/// The outcome, the heap over time and any sweep. `path` is that of the dump, if there is one.
pub fn simulation(simulation: &Simulation, path: Option<&Path>) -> Page {
    let subject = simulation.load.map(describe).or(path.map(|path| file_name(path).into())).unwrap_or_default();
    let facts = [simulation.jvm.description.clone(), generations(simulation.generations)];
    let mut page = Page::new("Simulated deduplication", subject, facts);
    page.warnings = texts(simulation.dump.iter().flat_map(caveats));

    let FlagCost { heap_saved_bytes, table_bytes, net_bytes } = simulation.flag;
    let tiles = Block::Tiles(Tile::of_flag(heap_saved_bytes, table_bytes, net_bytes, "at the end"));
    page.section("outcome", "Outcome", [tiles, Block::Grid(Grid::fixed("figures", &outcome(simulation)))]);
    let plot =
        charts(&simulation.timeline).map(|[without, with]| Plot::new(&without, Tone::Neutral).with(&with, Tone::Gain));
    page.section("timeline", "Over time", plot.map(Block::Plot));
    if !simulation.sweep.is_empty() {
        let table = sweep(&simulation.sweep, simulation.generations.age_threshold);
        let note = Block::note("The same Strings at other age thresholds. A star marks the one above.");
        page.section("thresholds", "Age thresholds", [note, Block::Grid(Grid::fixed("thresholds", &table))]);
    }
    page.section(
        "assumptions",
        "Assumptions",
        simulation.dump.as_ref().map(|dump| Block::List(texts(assumptions(dump)))),
    );
    page
}
