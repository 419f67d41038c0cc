//! The text of `heapfold log`.

use heapfold_model::log::{LogFindings, LogFormat, LogPoint, LoggedRun, RunRow};
use heapfold_model::units::{bytes, count, number};

use super::verdict::{cell, duration, labelled, share, verdict};
use super::{Chart, Table, escape, shell_word};

const RUNS_SHOWN: usize = 10;

/// How a log's verdict words its saving.
pub(crate) const SAVES: &str = "saves an estimated";
pub(crate) const RESTARTED: &str = "The JVM restarted. Its latest runs, of which --run N reports another:";
pub(crate) const ESTIMATE: &str = "The estimate is the bytes freed times the share still alive. It is too high where \
    Strings die\nwhile their values live on; `heapfold canary` measures the saving itself.";

/// The verdict, the figures behind it and their course. `name` stands for the files.
pub fn log(name: &str, findings: &LogFindings) -> String {
    let run = &findings.figures;
    let heading = format!("{}   {}\n", escape(name), facts(findings).join("   "));
    let mut parts = vec![heading, verdict(&findings.judgement, SAVES).to_string()];
    parts.extend(how_to_log(findings).map(|advice| advice + "\n"));
    if run.cycles > 0 {
        let estimate = run.table_entries.map(|_| format!("{ESTIMATE}\n")).unwrap_or_default();
        parts.push(format!("{}\n{}{estimate}", scope(run), labelled(figures(run))));
        parts.extend(courses(&run.series).map(|course| course.to_string()));
    }
    if findings.runs.len() > 1 {
        parts.push(format!("{RESTARTED}\n{}", runs(&findings.runs)));
    }
    parts.join("\n")
}

pub(crate) fn how_to_log(findings: &LogFindings) -> Option<String> {
    let (option, others) = findings.log_options.split_first()?;
    let on_8 = others.first().map(|other| format!(", or on JDK 8 with {other}")).unwrap_or_default();
    Some(format!("To log the figures, start the JVM with {}{on_8}", shell_word(option)))
}

/// The run, its JVM and its length.
pub(crate) fn facts(findings: &LogFindings) -> Vec<String> {
    let run = &findings.figures;
    let family = run.format.map(|format| match format {
        LogFormat::Jdk8 => "JDK 8",
        LogFormat::Jdk9 => "JDK 9 to 16",
        LogFormat::Jdk17 => "JDK 17 or later",
    });
    let last_run = findings.runs.last().map_or(1, |row| row.run);
    let in_time = run.uptime_seconds.map(|uptime| format!(" in {}", duration(uptime))).unwrap_or_default();
    let parts = [
        (last_run > 1).then(|| format!("run {} of {}", number(findings.run), number(last_run))),
        run.jdk.map(|jdk| format!("JDK {jdk}")).or(family.map(str::to_owned)),
        run.collector.map(|collector| collector.to_string()),
        Some(format!("{} cycle{}{in_time}", number(run.cycles), if run.cycles == 1 { "" } else { "s" })),
    ];
    parts.into_iter().flatten().collect()
}

/// What the figures cover.
pub(crate) fn scope(run: &LoggedRun) -> String {
    let work = match (run.running_totals, run.cycles_shown < run.cycles) {
        (true, true) => format!(
            "Work since start-up, from the JVM's totals (the log shows {} of the cycles)",
            number(run.cycles_shown)
        ),
        (true, false) => "Work since start-up".to_owned(),
        (false, _) => "Work in the cycles shown".to_owned(),
    };
    work + "; not memory saved now:"
}

pub(crate) fn figures(run: &LoggedRun) -> [(&'static str, Option<String>); 6] {
    let duplicates = run.duplicate_fraction.zip(run.deduplicated).map(|(fraction, deduplicated)| {
        let of_all = run.inspected.map(|inspected| format!(" of {}", count(inspected))).unwrap_or_default();
        format!("{}: {}{of_all} Strings", share(fraction), count(deduplicated))
    });
    let table = run.table_entries.map(|entries| {
        let alive = run.surviving_share().map(|alive| format!("; {} of all ever added are still alive", share(alive)));
        format!("{} entries{}", count(entries), alive.unwrap_or_default())
    });
    let dropped = run.dropped.filter(|&dropped| dropped > 0);
    [
        ("duplicates", duplicates),
        ("freed", run.deduplicated_bytes.map(bytes)),
        ("table", table),
        ("thread time", run.thread_seconds.map(duration)),
        ("table scan", run.longest_table_scan_seconds.map(|scan| format!("up to {} of a pause", duration(scan)))),
        ("dropped", dropped.map(|dropped| format!("{} Strings, never looked at: the queue was full", count(dropped)))),
    ]
}

/// Each figure that the log has, against uptime or, where it has none, against the cycle's number.
pub(crate) fn courses(series: &[LogPoint]) -> impl Iterator<Item = Chart> {
    let has_uptime = series.iter().all(|point| point.uptime_seconds.is_some());
    let x = |point: &LogPoint| point.uptime_seconds.filter(|_| has_uptime).unwrap_or(point.cycle as f64);
    let x_label = if has_uptime { duration } else { |x| format!("cycle {x}") };
    let course = |title: &str, figure: fn(&LogPoint) -> Option<u64>, y_label: fn(u64) -> String| {
        let points: Vec<_> = series.iter().filter_map(|point| Some((x(point), figure(point)?))).collect();
        let top = points.iter().map(|point| point.1).max().filter(|&top| points.len() > 1 && top > 0)?;
        Some(Chart { title: title.to_owned(), points, top, x_label, y_label })
    };
    let freed = course("Freed so far", |point| Some(point.deduplicated_bytes), bytes);
    freed.into_iter().chain(course("Table entries", |point| point.table_entries, count))
}

pub(crate) fn runs(runs: &[RunRow]) -> Table {
    let mut table = Table::new(&[">run", ">cycles", ">freed", ">table entries", "verdict"]);
    for row in &runs[runs.len().saturating_sub(RUNS_SHOWN)..] {
        table.row([
            number(row.run),
            number(row.cycles),
            cell(row.deduplicated_bytes, bytes),
            cell(row.table_entries, count),
            cell(row.verdict, |verdict| verdict.name().to_owned()),
        ]);
    }
    table
}
