//! The page of `heapfold DUMP`.

use std::path::Path;

use heapfold_model::histogram::Histogram;
use heapfold_model::retained::{Branch, COUNTING};
use heapfold_model::strings::ValueRow;
use heapfold_model::summary::{FlagVerdict, Summary};
use heapfold_model::units::{bytes, count, percent};
use heapfold_model::waste::{KindRow, Waste};
use heapfold_model::whatif::{StepKind, WhatIf};

use super::page::{Block, Page, Tile, texts};
use super::parts::{Bar, Bars, Grid, Tone, Treemap, rows_that_fit};
use crate::text::diff::signed;
use crate::text::dump::{assumptions, caveats, file_name, jvm, size};
use crate::text::{histogram, shell_word, strings, summary, waste, whatif};

/// The repeated texts that a page shows, if it is given any.
pub const VALUES_SHOWN: usize = 100;

const CO_OWNER_NOTES_SHOWN: usize = 5;

/// The findings of several commands on one dump.
pub struct DumpReport {
    /// The verdict and the fields.
    pub summary: Summary,
    /// Every worthwhile fix.
    pub plan: WhatIf,
    /// What holds the heap. `None` if the dump has no references to tell by.
    pub retained: Option<Branch>,
    /// The waste other than duplicate Strings.
    pub waste: Waste,
    /// The classes.
    pub histogram: Histogram,
    /// The repeated texts. Without them the page holds no heap contents.
    pub values: Option<Vec<ValueRow>>,
}

/// The verdict, the plan, and the detail behind them. The page names the file, but not its folder.
pub fn dump(report: &DumpReport, path: &Path) -> Page {
    let (info, name) = (&report.summary.dump, file_name(path));
    let mut page =
        Page::new("Heap report", if name == "-" { "standard input" } else { &name }, [jvm(info), size(info)]);
    page.warnings = texts(caveats(info));
    if report.values.is_some() {
        page.warnings.push("This page shows heap contents, which may be secret.".into());
    }
    page.section("verdict", "Verdict", verdict(&report.summary, &report.plan));
    page.section("plan", "Plan", plan(&report.plan, &name));
    page.section("retained", "What holds the heap", report.retained.iter().flat_map(retained));
    page.section("fields", "Fields", fields(&report.summary));
    page.section("values", "Values", report.values.as_deref().and_then(values));
    page.section("waste", "Other waste", other_waste(&report.waste));
    page.section("classes", "Classes", classes(&report.histogram));

    let mut lines = assumptions(info);
    lines.extend(report.summary.flag.as_ref().map(|_| summary::UNSEEN.to_owned()));
    lines.extend(report.retained.as_ref().map(|_| COUNTING.to_owned()));
    lines.extend(
        report.values.is_none().then(|| "This page names classes and fields, and shows no heap contents.".into()),
    );
    page.section("assumptions", "Assumptions", [Block::List(texts(lines))]);
    page
}

fn verdict(summary: &Summary, plan: &WhatIf) -> Vec<Block> {
    let (live_bytes, net_bytes) = (plan.before_bytes, plan.saving.net_bytes);
    let share = |size: i64| format!("{} of the live heap", percent(size, live_bytes));
    let saving = format!("would save {}, {}.", bytes(net_bytes), share(net_bytes));
    let lead = match plan.plan.iter().filter(|step| step.total.is_some()).count() {
        0 => whatif::no_fix(plan),
        1 => format!("One fix {saving}"),
        fixes => format!("{fixes} fixes {saving}"),
    };
    let objects = summary.dump.live.map_or(summary.dump.objects, |live| live.objects);
    let tile = |label, size: i64, note: String, tone| Tile { label, figure: bytes(size), note, tone };
    let mut tiles = vec![tile(TODAY, live_bytes.cast_signed(), format!("{} objects", count(objects)), Tone::Neutral)];
    if !plan.plan.is_empty() {
        let (after_bytes, costs) = (live_bytes.cast_signed() - net_bytes, "with what the fixes cost".to_owned());
        tiles.push(tile(FIXED, after_bytes, costs, Tone::Result));
        tiles.push(tile("Net saving", net_bytes, share(net_bytes), Tone::of_saving(net_bytes)));
    }
    let string_bytes = summary.strings.bytes.cast_signed();
    tiles.push(tile("Strings", string_bytes, share(string_bytes), Tone::Neutral));

    let tone = match &summary.flag {
        Some(flag) if flag.verdict == FlagVerdict::Enable => Tone::Gain,
        flag => Tone::of_saving(flag.as_ref().and_then(|flag| flag.realised_net_bytes).unwrap_or(0)),
    };
    let mut blocks = vec![Block::Lead(lead.into())];
    if let Some(best) = plan.plan.iter().find(|step| step.total.is_some()) {
        blocks.push(Block::note(format!("First step: {}. It saves {}.", best.fix, bytes(best.alone.net_bytes))));
    }
    blocks.extend([Block::Tiles(tiles), Block::ruling(summary::ruling(summary, live_bytes), tone)]);
    blocks.extend(whatif::left_out(&plan.plan).iter().flat_map(|notes| notes.lines()).map(Block::note));
    blocks
}

const TODAY: &str = "Live heap today";
const FIXED: &str = "After the fixes";

fn plan(plan: &WhatIf, dump_name: &str) -> Vec<Block> {
    if plan.plan.is_empty() {
        return Vec::new();
    }
    let mut blocks = vec![
        Block::note("Each bar is what a fix saves after those above it, net of any interner or table that it adds."),
        Block::Bars(waterfall(plan)),
        Block::Grid(Grid::fixed("fixes", &whatif::steps(&plan.plan, plan.before_bytes))),
        Block::labelled(whatif::totals(plan)),
    ];
    let string_fixes = plan.plan.iter().filter(|step| matches!(step.kind, StepKind::Intern | StepKind::Enum));
    if let Some(owner) = string_fixes.flat_map(|step| &step.owners).next() {
        let command = format!("heapfold whatif {} --intern {}", shell_word(dump_name), shell_word(owner));
        blocks.extend([
            Block::note("To price other combinations and get the Java to paste:"),
            Block::Command(command.into()),
        ]);
    }
    blocks
}

fn waterfall(plan: &WhatIf) -> Bars {
    let level = |label: &str, size, tone| Bar { label: label.into(), span: [0, size], tone, figure: bytes(size) };
    let today = plan.before_bytes.cast_signed();
    let (mut bars, mut before) = (vec![level(TODAY, today, Tone::Neutral)], today);
    for (fix, total) in plan.plan.iter().filter_map(|step| Some((&step.fix, step.total?))) {
        let after = today - total.net_bytes;
        let (tone, figure) = (Tone::of_saving(before - after), signed(after - before, bytes));
        bars.push(Bar { label: fix.into(), span: [before, after], tone, figure });
        before = after;
    }
    bars.push(level(FIXED, before, Tone::Result));
    Bars(bars)
}

fn retained(tree: &Branch) -> [Block; 2] {
    let note = "Each box is the memory that a field keeps alive. Its own structure is the objects themselves, \
        with their tables and nodes. Choose a box or a row to zoom in.";
    [Block::note(note), Block::Treemap(Treemap::new(tree))]
}

fn fields(summary: &Summary) -> Vec<Block> {
    let rows = strings::by_interest(&summary.fields);
    if rows.is_empty() {
        return Vec::new();
    }
    let live_bytes = summary.dump.live_bytes();
    let table = strings::fields(&rows, rows_that_fit(rows.iter().map(|row| [&row.owner])));
    let notes = texts(strings::co_owner_notes(rows.iter().copied().take(CO_OWNER_NOTES_SHOWN), live_bytes));
    let share = summary::strings_share(summary, live_bytes);
    vec![
        Block::note(format!(
            "{share} These fields hold them. Interning a field saves what its fix frees, less the interner."
        )),
        Block::Grid(Grid::searchable("fields", &table)),
        Block::List(notes),
    ]
}

fn values(rows: &[ValueRow]) -> Option<Block> {
    (!rows.is_empty()).then(|| Block::Grid(Grid::searchable("values", &strings::values(rows, VALUES_SHOWN))))
}

fn other_waste(found: &Waste) -> Vec<Block> {
    let mut blocks = vec![Block::note(waste::sentences(found).join(" "))];
    if !found.findings.is_empty() {
        let bar = |row: &KindRow| Bar {
            label: row.kind.name().into(),
            span: [0, row.bytes.cast_signed()],
            tone: Tone::Gain,
            figure: bytes(row.bytes),
        };
        let table = waste::findings(&found.findings, rows_that_fit(found.findings.iter().map(waste::cells)));
        blocks.push(Block::Bars(Bars(found.kinds.iter().map(bar).collect())));
        blocks.push(Block::Grid(Grid::searchable("findings", &table)));
    }
    blocks
}

fn classes(classes: &Histogram) -> [Block; 2] {
    let table = histogram::classes(classes, rows_that_fit(classes.classes.iter().map(|row| [&row.name])));
    let note =
        "Every object in the dump, live or not, at its own size. As the JVM spells them, [B is byte[] and [I is int[].";
    [Block::note(note), Block::Grid(Grid::searchable("classes", &table))]
}
