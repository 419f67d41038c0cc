//! The log's grammar: finds the lines that matter in a block of text and says what each holds.

use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, MatchKind};
use heapfold_model::collector::Collector;
use heapfold_model::log::LogFormat;
use memchr::memmem;

use super::cursor::Cursor;
use super::cycle::{Field, Summary, Work};
use super::stamp::Stamp;

/// A line that matters.
pub(super) enum Line {
    /// The line that every cycle prints first.
    Summary(Summary),
    /// A line of the blocks that follow a summary on JDK 8 and at debug level.
    Field(Field),
    /// A line that a JVM prints once, as it starts.
    Startup(Startup),
    /// JDK 8 opened another file, and is about to repeat its start-up lines.
    Rotated,
    /// Seconds that a pause spent on the table (JDK 8 to 11).
    TableScan(f64),
}

/// What a JVM says of itself as it starts.
pub(super) enum Startup {
    Jdk(u32),
    Collector(Collector),
    /// JDK 8's list of options.
    Options {
        collector: Option<Collector>,
        flag: bool,
    },
    Enabled,
    ThreadStarted,
    Refused,
    SelectorMatchedNothing,
}

/// Parses what follows a keyword, given the text before it.
type Parser = fn(&[u8], Cursor) -> Option<Line>;

/// The search keys on each keyword's first bytes, so none begins like the `stringdedup` tag, which is on every line.
const KEYWORDS: &[(&str, Parser)] = &[
    ("Deduplication ", unified_message),
    ("-string-deduplication, ", jdk8_summary),
    ("Total Exec: ", |_, rest| total_header(rest, LogFormat::Jdk9)),
    ("Total Process: ", |_, rest| total_header(rest, LogFormat::Jdk17)),
    ("Inspected:", |_, mut rest| field(Field::Inspected(rest.count()?))),
    ("New:", |_, mut rest| field(Field::New(rest.count()?))),
    ("New unknown:", |_, mut rest| field(Field::New(rest.count()?))),
    ("Deduplicated:", deduplicated),
    ("Table: ", jdk17_table),
    ("Memory Usage: ", |_, mut rest| field(Field::TableBytes(rest.size()?))),
    ("Entries: ", jdk8_table),
    ("Age Threshold: ", |_, mut rest| field(Field::AgeThreshold(rest.count()?))),
    ("Dropped: ", |_, mut rest| field(Field::Dropped(rest.count()?))),
    ("Dedup Fixup: ", |_, mut rest| rest.seconds().map(Line::TableScan)),
    ("Using ", collector),
    ("Version: ", version),
    ("JRE (", jdk8_banner),
    ("CommandLine flags: ", jdk8_options),
    ("log file created", |before, _| before.ends_with(b"GC ").then_some(Line::Rotated)),
    ("g deduplication thread", |before, _| startup_if(before.ends_with(b"Starting strin"), Startup::ThreadStarted)),
    ("No tag set matches selection", |_, rest| {
        let selector = rest.rest_of_line().split(|&byte| byte == b'.').next()?;
        startup_if(holds(selector, "stringdedup"), Startup::SelectorMatchedNothing)
    }),
];

static SEARCH: LazyLock<AhoCorasick> = LazyLock::new(|| {
    let keywords = KEYWORDS.iter().map(|(keyword, _)| keyword);
    AhoCorasick::builder().match_kind(MatchKind::LeftmostFirst).build(keywords).expect("a few short keywords fit")
});

/// Calls `visit` for each line of `block` that matters, in order.
pub(super) fn scan(block: &[u8], mut visit: impl FnMut(Line)) {
    for found in SEARCH.find_iter(block) {
        let (_, parse) = KEYWORDS[found.pattern().as_usize()];
        if let Some(line) = parse(&block[..found.start()], Cursor(&block[found.end()..])) {
            visit(line);
        }
    }
}

fn field(field: Field) -> Option<Line> {
    Some(Line::Field(field))
}

fn startup_if(condition: bool, startup: Startup) -> Option<Line> {
    condition.then_some(Line::Startup(startup))
}

fn holds(text: &[u8], word: &str) -> bool {
    memmem::find(text, word.as_bytes()).is_some()
}

fn unified_message(before: &[u8], mut rest: Cursor) -> Option<Line> {
    let before = before.strip_suffix(b"String ")?;
    let Some(before) = before.strip_suffix(b"Concurrent ") else {
        return startup_if(rest.eat("is enabled"), Startup::Enabled)
            .or_else(|| startup_if(rest.eat("disabled"), Startup::Refused));
    };
    let mut summary = jdk17_summary(rest).or_else(|| jdk9_summary(rest))?;
    let stamp = Stamp::from_decorators(before);
    summary.stamp = Stamp { uptime: summary.stamp.uptime.or(stamp.uptime), ..stamp };
    Some(Line::Summary(summary))
}

/// `210/11048.0B (new), 74563/2911.9K (deduped), avg 139.8%, 40.064ms of 40.064ms`
///
/// Releases after 25 begin with `74773 (inspected), `, say `(new unknown)`, and put more words before the times.
fn jdk17_summary(mut rest: Cursor) -> Option<Summary> {
    let first = rest.count()?;
    let (inspected, new) = if rest.eat(" (inspected),") { (first, rest.count()?) } else { (0, first) };
    rest.expect("/")?;
    rest.skip_past(b')')?;
    rest.expect(",")?;
    let deduplicated = rest.count()?;
    rest.expect("/")?;
    let bytes = rest.size()?;
    rest.expect(" (deduped), ")?;
    let average_percent = if rest.eat("avg ") { rest.decimal() } else { None };
    rest.skip_past(b'f')?;
    let work = Work { cycles: 1, inspected, new, deduplicated, bytes, seconds: rest.seconds()? };
    Some(Summary { format: LogFormat::Jdk17, stamp: Stamp::default(), work, average_percent })
}

/// `9397.4K->3923.9K(5473.5K) avg 58.2% (0.162s, 0.577s) 322.969ms`
fn jdk9_summary(mut rest: Cursor) -> Option<Summary> {
    let (bytes, average_percent) = freed_and_average(&mut rest)?;
    rest.skip_past(b's')?;
    rest.expect(",")?;
    let stamp = Stamp { uptime: Some(rest.decimal()?), date: None };
    rest.expect("s)")?;
    let work = Work { cycles: 1, bytes, seconds: rest.seconds()?, ..Work::default() };
    Some(Summary { format: LogFormat::Jdk9, stamp, work, average_percent })
}

/// `7520.6K->1888.7K(5631.9K), avg 74.9%, 0.0375131 secs]`
fn jdk8_summary(before: &[u8], mut rest: Cursor) -> Option<Line> {
    let stamp = Stamp::from_jdk8_prefix(before.strip_suffix(b"[GC concurrent")?);
    let (bytes, average_percent) = freed_and_average(&mut rest)?;
    rest.expect("%,")?;
    let work = Work { cycles: 1, bytes, seconds: rest.seconds()?, ..Work::default() };
    Some(Line::Summary(Summary { format: LogFormat::Jdk8, stamp, work, average_percent }))
}

fn freed_and_average(rest: &mut Cursor) -> Option<(u64, Option<f64>)> {
    rest.size()?;
    // Docker's JSON log escapes the arrow's `>`, so the arrow is skipped unread.
    rest.skip_past(b'(')?;
    let bytes = rest.size()?;
    rest.skip_past(b'g')?;
    Some((bytes, rest.decimal()))
}

/// `5/77.302ms, …`, or `5/0.0773 secs, …` on JDK 8
fn total_header(mut rest: Cursor, format: LogFormat) -> Option<Line> {
    let cycles = rest.count()?;
    rest.expect("/")?;
    let mut unit = rest;
    unit.decimal()?;
    let format = if unit.eat(" secs") { LogFormat::Jdk8 } else { format };
    field(Field::TotalHeader { format, cycles, seconds: rest.seconds()? })
}

/// `600153( 99.9%)  14067.0K( 99.9%)`
fn deduplicated(_: &[u8], mut rest: Cursor) -> Option<Line> {
    let count = rest.count()?;
    rest.skip_past(b')')?;
    field(Field::Deduplicated { count, bytes: rest.size()? })
}

/// `30352 values in 6007 buckets, 0 dead (2)`, or the `2/5.038ms` of `Total Resize Table`
fn jdk17_table(before: &[u8], mut rest: Cursor) -> Option<Line> {
    let entries = rest.count()?;
    if before.ends_with(b"Total Resize ") || before.ends_with(b"Total Cleanup ") {
        rest.expect("/")?;
        return field(Field::TableUpkeep { seconds: rest.seconds()? });
    }
    rest.expect(" values in")?;
    rest.skip_past(b',')?;
    field(Field::Table { entries, dead: rest.count()?, added: None })
}

/// `2724, Load: 133.0%, Cached: 0, Added: 2724, Removed: 0`
fn jdk8_table(_: &[u8], mut rest: Cursor) -> Option<Line> {
    let entries = rest.count()?;
    rest.expect(", Load:")?;
    rest.skip_past(b'A')?;
    rest.expect("dded:")?;
    let added = rest.count()?;
    rest.expect(",")?;
    field(Field::Table { entries, dead: 0, added: Some(added) })
}

fn collector(_: &[u8], rest: Cursor) -> Option<Line> {
    // Every G1 pause says "Using 2 workers".
    rest.0.first().filter(|first| first.is_ascii_uppercase())?;
    let collector = match rest.rest_of_line() {
        b"G1" => Collector::G1,
        b"Serial" => Collector::Serial,
        b"Parallel" => Collector::Parallel,
        b"The Z Garbage Collector" => Collector::Z,
        b"Shenandoah" => Collector::Shenandoah,
        b"Concurrent Mark Sweep" => Collector::Cms,
        b"Epsilon" => Collector::Epsilon,
        _ => return None,
    };
    Some(Line::Startup(Startup::Collector(collector)))
}

/// `21.0.10+7 (release)`
fn version(_: &[u8], mut rest: Cursor) -> Option<Line> {
    let jdk = rest.count()?.try_into().ok()?;
    startup_if(rest.rest_of_line().ends_with(b"(release)"), Startup::Jdk(jdk))
}

/// `1.8.0_102-b14), built on …`, perhaps after a vendor's name
fn jdk8_banner(_: &[u8], rest: Cursor) -> Option<Line> {
    let line = rest.rest_of_line();
    startup_if(holds(line, "1.8.0") && holds(line, "built on"), Startup::Jdk(8))
}

fn jdk8_options(_: &[u8], rest: Cursor) -> Option<Line> {
    let line = rest.0.split(|byte| b"\r\n".contains(byte)).next()?;
    let options = String::from_utf8_lossy(line);
    let options = || options.split(|letter: char| letter.is_whitespace() || letter == '\\');
    // The options are sorted, so a list that was cut short lacks the collector and proves nothing about the flag.
    let collector = options().find_map(crate::options::collector);
    let flag = options().any(|option| option == "-XX:+UseStringDeduplication");
    startup_if(line.len() < rest.0.len() && (flag || collector.is_some()), Startup::Options { collector, flag })
}
