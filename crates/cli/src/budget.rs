//! Reads the inputs of `check`: a budget, and the figures of a baseline.

use std::io::Read;
use std::path::Path;

use heapfold_model::budget::{BUDGET_VERSION, Budget};
use heapfold_model::check::{Figures, Measure, Reading};
use heapfold_model::dump::DumpInfo;
use heapfold_model::histogram::ClassRow;
use heapfold_model::strings::FieldRow;
use heapfold_model::summary::Flag;
use heapfold_model::units::bytes;
use serde::Deserialize;

use crate::failure::Failure;
use crate::saved;

/// Room for a hundred thousand limits.
const MAX_BUDGET_BYTES: u64 = 16 << 20;

/// The most characters of the parser's message that are shown. It can quote a whole line.
const MAX_CAUSE_CHARACTERS: usize = 300;

/// The parser's words, and those of someone who writes a budget.
const JARGON: [(&str, &str); 3] = [
    ("unknown field", "unknown key"),
    ("expected u32", "expected a whole number without quotes"),
    ("expected u64", "expected a whole number without quotes"),
];

pub const BUDGET_HELP: &str = "`heapfold check DUMP --init --budget FILE` writes a budget to start from";

const BASELINE_HELP: &str = "save one from a whole dump with `heapfold check DUMP --budget FILE --json`";

/// Reads a budget. A fault in it is wrong usage.
pub fn read(path: &Path) -> Result<Budget, Failure> {
    let refuse = |cause: String| Failure::usage(format_args!("{}: {cause}", path.display())).help(BUDGET_HELP);
    let mut text = Vec::new();
    let input = saved::text(path).map_err(|failure| failure.help(BUDGET_HELP))?;
    input.take(MAX_BUDGET_BYTES + 1).read_to_end(&mut text).map_err(|error| Failure::unreadable(path, error))?;
    if text.len() as u64 > MAX_BUDGET_BYTES {
        return Err(refuse(format!("a budget has at most {}", bytes(MAX_BUDGET_BYTES))));
    }
    let text = String::from_utf8_lossy(&text);

    /// A later format may have keys that this release would call misspelt, so the version is read first.
    #[derive(Deserialize)]
    struct Version {
        schema: Option<u32>,
    }
    if let Ok(Version { schema: Some(version) }) = toml::from_str(&text)
        && version != BUDGET_VERSION
    {
        return Err(refuse(format!("its schema is {version}, and this release reads {BUDGET_VERSION}")));
    }
    let mut budget: Budget = toml::from_str(&text).map_err(|error: toml::de::Error| {
        let before = &text.as_bytes()[..error.span().map_or(0, |span| span.start).min(text.len())];
        let line = 1 + before.iter().filter(|&&byte| byte == b'\n').count();
        let plainly = |cause: String, (rust, plain)| cause.replace(rust, plain);
        let cause = JARGON.into_iter().fold(error.message().to_owned(), plainly);
        let cause: String = cause.chars().take(MAX_CAUSE_CHARACTERS).collect();
        refuse(format!("line {line}: {cause}"))
    })?;
    // People write `byte[]` for `[B`.
    for class in budget.classes.iter_mut().filter(|class| class.name.ends_with("[]")) {
        class.name = heapfold_graph::histogram_name(&class.name);
    }
    Ok(budget)
}

/// What the JSON of `check`, `heapfold DUMP`, `histo` or `strings` holds of a heap's figures.
#[derive(Deserialize)]
struct Saved {
    dump: DumpInfo,
    classes: Option<Vec<ClassRow>>,
    fields: Option<Vec<FieldRow>>,
    flag: Option<Flag>,
    limits: Option<Vec<Reading>>,
}

/// Reads the figures in saved JSON. What the budget names and a whole list lacks was zero then.
pub fn baseline(path: &Path, budget: &Budget) -> Result<Figures, Failure> {
    let text = saved::text(path).map_err(|failure| failure.help(BASELINE_HELP))?;
    let Saved { dump, classes, fields, flag, limits } =
        saved::findings(path, text).map_err(|failure| failure.help(BASELINE_HELP))?;
    if !dump.complete {
        return Err(Failure::unreadable(path, "it comes from a damaged dump, so it is no baseline").help(BASELINE_HELP));
    }
    let (classes, fields) = (classes.unwrap_or_default(), fields.unwrap_or_default());
    let duplicate_bytes = flag.map(|flag| flag.cost.heap_saved_bytes);
    let has_all_classes = classes.iter().map(|row| row.instances).fold(0, u64::saturating_add) == dump.objects;
    let has_all_fields = Some(fields.iter().map(|row| row.flag_bytes).fold(0, u64::saturating_add)) == duplicate_bytes;

    let mut figures = Figures::default();
    for gauge in budget.named_sizes() {
        let is_list_whole = if gauge.measure.counts_duplicates() { has_all_fields } else { has_all_classes };
        if is_list_whole {
            figures.set(gauge, 0);
        }
    }
    figures.set(Measure::HeapBytes.of_heap(), dump.heap_bytes);
    figures.set_classes(&classes);
    figures.set_fields(&fields);
    duplicate_bytes.into_iter().for_each(|bytes| figures.set(Measure::DuplicateBytes.of_heap(), bytes));
    limits.into_iter().flatten().for_each(|reading| figures.set(reading.gauge, reading.actual));
    Ok(figures)
}
