//! Reads a class histogram, as `jmap -histo`, `jcmd GC.class_histogram` and GC logs print it.
//!
//! A row is two whole numbers and a class name, perhaps after a rank, log decorators or a container's prefix. The
//! header and the total are optional. Where a file holds several histograms, the last whole one is taken.

use std::io::Read;
use std::mem;

use heapfold_model::canary::Census;
use heapfold_model::histogram::ClassRow;

use crate::text::{TextError, for_each_block};

/// Far more classes than any JVM loads.
const MAX_ROWS: usize = 5_000_000;

/// A histogram that a JVM printed.
#[derive(Debug)]
pub struct Histogram {
    /// Its rows, in its order. A class that several loaders define has several.
    pub classes: Vec<ClassRow>,
    /// False if rows are missing, as after `| head`.
    pub complete: bool,
    /// How many histograms the file holds.
    pub histograms_in_file: usize,
    /// Some row names its module, as JDK 9 and later do.
    names_modules: bool,
}

impl Histogram {
    /// Its Strings and their arrays, unless a row for either is missing.
    pub fn census(&self) -> Option<Census> {
        let instances = |name| self.classes.iter().find(|class| class.name == name).map(|class| class.instances);
        let is_before_jdk9 = instances("sun.misc.Launcher").is_some();
        // With neither sign, as in the top rows from `jhsdb`, the Strings' arrays are the commoner kind.
        let strings_are_bytes = self.names_modules || (!is_before_jdk9 && instances("[B") > instances("[C"));
        Census::of(&self.classes, strings_are_bytes)
    }
}

/// Why no histogram could be read.
#[derive(Debug, thiserror::Error)]
pub enum HistogramError {
    /// The file is not text.
    #[error(transparent)]
    Text(#[from] TextError),
    /// No line looks like a row.
    #[error("it holds no class histogram")]
    NoRows,
    /// The rows pass the limit.
    #[error("its histogram has more than {MAX_ROWS} rows")]
    TooManyRows,
}

/// Reads the last whole histogram in `input`, or the last one if none is whole.
pub fn read(input: impl Read) -> Result<Histogram, HistogramError> {
    let mut reader = Reader::default();
    for_each_block(input, |block| {
        String::from_utf8_lossy(block).split(['\n', '\r']).for_each(|line| reader.take(line))
    })?;
    if reader.has_header && reader.row_is_open {
        reader.rows.pop();
    }
    reader.end_table(None);
    let histogram = reader.best.ok_or(HistogramError::NoRows)?;
    if histogram.classes.len() > MAX_ROWS {
        return Err(HistogramError::TooManyRows);
    }
    Ok(Histogram { histograms_in_file: reader.tables, ..histogram })
}

#[derive(Default)]
struct Reader {
    rows: Vec<ClassRow>,
    has_header: bool,
    last_rank: Option<u64>,
    skips_ranks: bool,
    names_modules: bool,
    /// No line end has followed the last row, so its name may have been cut.
    row_is_open: bool,
    best: Option<Histogram>,
    tables: usize,
}

impl Reader {
    fn take(&mut self, line: &str) {
        // A container's JSON log ends the message with an escaped newline.
        let line = line.split_once('\\').filter(|_| line.starts_with('{')).map_or(line, |(message, _)| message);
        self.row_is_open = false;
        if line.contains("#instances") {
            self.end_table(None);
            self.has_header = true;
        } else if let Some(row) = Row::parse(line) {
            self.take_row(&row);
            self.names_modules |= line.contains("(java.base");
        } else if let Some(instances) = total_instances(line) {
            self.end_table(Some(instances));
        }
    }

    fn take_row(&mut self, row: &Row) {
        match (self.last_rank, row.rank) {
            // Other output can fall between a histogram's rows, but it has no rank.
            (Some(_), None) => return,
            (Some(last), Some(rank)) if rank <= last => self.end_table(None),
            (None, Some(_)) => self.rows.clear(),
            _ => {}
        }
        self.skips_ranks |= row.rank.is_some_and(|rank| rank.checked_sub(self.last_rank.unwrap_or(0)) != Some(1));
        (self.last_rank, self.row_is_open) = (row.rank, true);
        if self.rows.len() <= MAX_ROWS {
            self.rows.push(ClassRow { name: jvm_spelling(row.name), instances: row.instances, bytes: row.bytes });
        }
    }

    fn end_table(&mut self, total_instances: Option<u64>) {
        let classes = mem::take(&mut self.rows);
        let (has_header, skips_ranks) = (mem::take(&mut self.has_header), mem::take(&mut self.skips_ranks));
        let names_modules = mem::take(&mut self.names_modules);
        self.last_rank = None;
        let is_in_every_heap = |class: &ClassRow| matches!(&*class.name, "java.lang.String" | "[B" | "[C");
        if classes.is_empty() || !(has_header || classes.iter().any(is_in_every_heap)) {
            return;
        }
        let instances = classes.iter().fold(0u64, |sum, class| sum.saturating_add(class.instances));
        // A tool that prints the header also prints the total, so `| head` shows as a missing total.
        let complete = !skips_ranks && total_instances.map_or(!has_header, |total| total <= instances);
        self.tables += 1;
        if complete || self.best.as_ref().is_none_or(|best| !best.complete) {
            self.best = Some(Histogram { classes, complete, histograms_in_file: 1, names_modules });
        }
    }
}

struct Row<'a> {
    rank: Option<u64>,
    instances: u64,
    bytes: u64,
    name: &'a str,
}

impl<'a> Row<'a> {
    fn parse(line: &'a str) -> Option<Self> {
        let (mut rank, mut instances, mut bytes) = ("", "", "");
        for word in line.split_ascii_whitespace() {
            if is_whole_number(instances) && is_whole_number(bytes) && !word.starts_with(|c: char| c.is_ascii_digit()) {
                let rank = rank.strip_suffix(':').and_then(|rank| rank.parse().ok());
                let name = without_module(line[line.substr_range(word)?.start..].trim_end());
                // Only a ranked row may have spaces in its name, as Kotlin's classes do.
                if rank.is_some() || name == word {
                    return Some(Self { rank, instances: instances.parse().ok()?, bytes: bytes.parse().ok()?, name });
                }
            }
            (rank, instances, bytes) = (instances, bytes, word);
        }
        None
    }
}

fn is_whole_number(word: &str) -> bool {
    !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_digit())
}

fn without_module(name: &str) -> &str {
    name.rsplit_once(" (").filter(|_| name.ends_with(')')).map_or(name, |(class, _)| class.trim_end())
}

/// `Total  810670  34163160`, with a colon after the word in `jhsdb jmap`
fn total_instances(line: &str) -> Option<u64> {
    let (_, figures) = line.rsplit_once("Total ")?;
    match figures.trim_start_matches(':').split_ascii_whitespace().collect::<Vec<_>>()[..] {
        [instances, bytes] if is_whole_number(bytes) => instances.parse().ok(),
        _ => None,
    }
}

/// `jhsdb jmap` and `jmap -F` write `char[]` for `[C`.
fn jvm_spelling(name: &str) -> String {
    let element = name.trim_end_matches("[]");
    let dimensions = "[".repeat((name.len() - element.len()) / 2);
    let code = match element {
        _ if dimensions.is_empty() => return name.to_owned(),
        "boolean" => 'Z',
        "byte" => 'B',
        "char" => 'C',
        "short" => 'S',
        "int" => 'I',
        "long" => 'J',
        "float" => 'F',
        "double" => 'D',
        class => return format!("{dimensions}L{class};"),
    };
    format!("{dimensions}{code}")
}
