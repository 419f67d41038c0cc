//! The text of `heapfold log`.

use heapfold_model::log::{LogFindings, LogFormat, LogPoint, LoggedRun, RunRow};
use heapfold_model::units::{bytes, count, number};

use super::verdict::{cell, duration, labelled, share, verdict};
use super::{Table, chart, escape, shell_word};

const RUNS_SHOWN: usize = 10;

/// The verdict, the figures behind it and their course. `name` stands for the files.
pub fn log(name: &str, findings: &LogFindings) -> String {
    let run = &findings.figures;
    let mut parts = vec![heading(name, findings), verdict(&findings.judgement, "saves an estimated")];
    if let [option, others @ ..] = &findings.log_options[..] {
        let on_8 = others.first().map(|other| format!(", or on JDK 8 with {other}")).unwrap_or_default();
        parts.push(format!("To log the figures, start the JVM with {}{on_8}\n", shell_word(option)));
    }
    if run.cycles > 0 {
        parts.push(figures(run));
        parts.extend(course(&run.series, "Freed so far", |point| Some(point.deduplicated_bytes), bytes));
        parts.extend(course(&run.series, "Table entries", |point| point.table_entries, count));
    }
    if findings.runs.len() > 1 {
        parts.push(runs(&findings.runs));
    }
    parts.join("\n")
}

fn heading(name: &str, findings: &LogFindings) -> String {
    let run = &findings.figures;
    let family = run.format.map(|format| match format {
        LogFormat::Jdk8 => "JDK 8",
        LogFormat::Jdk9 => "JDK 9 to 16",
        LogFormat::Jdk17 => "JDK 17 or later",
    });
    let last_run = findings.runs.last().map_or(1, |row| row.run);
    let in_time = run.uptime_seconds.map(|uptime| format!(" in {}", duration(uptime))).unwrap_or_default();
    let parts = [
        Some(escape(name).into_owned()),
        (last_run > 1).then(|| format!("run {} of {}", number(findings.run), number(last_run))),
        run.jdk.map(|jdk| format!("JDK {jdk}")).or(family.map(str::to_owned)),
        run.collector.map(|collector| collector.to_string()),
        Some(format!("{} cycle{}{in_time}", number(run.cycles), if run.cycles == 1 { "" } else { "s" })),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join("   ") + "\n"
}

fn figures(run: &LoggedRun) -> String {
    let mut text = match (run.running_totals, run.cycles_shown < run.cycles) {
        (true, true) => format!(
            "Work since start-up, from the JVM's totals (the log shows {} of the cycles)",
            number(run.cycles_shown)
        ),
        (true, false) => "Work since start-up".to_owned(),
        (false, _) => "Work in the cycles shown".to_owned(),
    };
    text += "; not memory saved now:\n";
    let duplicates = run.duplicate_fraction.zip(run.deduplicated).map(|(fraction, deduplicated)| {
        let of_all = run.inspected.map(|inspected| format!(" of {}", count(inspected))).unwrap_or_default();
        format!("{}: {}{of_all} Strings", share(fraction), count(deduplicated))
    });
    let table = run.table_entries.map(|entries| {
        let alive = run.surviving_share().map(|alive| format!("; {} of all ever added are still alive", share(alive)));
        format!("{} entries{}", count(entries), alive.unwrap_or_default())
    });
    let dropped = run.dropped.filter(|&dropped| dropped > 0);
    text += &labelled([
        ("duplicates", duplicates),
        ("freed", run.deduplicated_bytes.map(bytes)),
        ("table", table),
        ("thread time", run.thread_seconds.map(duration)),
        ("table scan", run.longest_table_scan_seconds.map(|scan| format!("up to {} of a pause", duration(scan)))),
        ("dropped", dropped.map(|dropped| format!("{} Strings, never looked at: the queue was full", count(dropped)))),
    ]);
    if run.table_entries.is_some() {
        text += "The estimate is the bytes freed times the share still alive. It is too high where Strings die\n\
                 while their values live on; `heapfold canary` measures the saving itself.\n";
    }
    text
}

/// Charts one figure against uptime or, where the log has none, against the cycle's number.
fn course(
    series: &[LogPoint],
    title: &str,
    figure: fn(&LogPoint) -> Option<u64>,
    show: fn(u64) -> String,
) -> Option<String> {
    let has_uptime = series.iter().all(|point| point.uptime_seconds.is_some());
    let x = |point: &LogPoint| point.uptime_seconds.filter(|_| has_uptime).unwrap_or(point.cycle as f64);
    let points: Vec<_> = series.iter().filter_map(|point| Some((x(point), figure(point)? as f64))).collect();
    let top = points.iter().map(|point| point.1).fold(0.0, f64::max);
    let x_label = |x| if has_uptime { duration(x) } else { format!("cycle {x}") };
    (points.len() > 1 && top > 0.0).then(|| format!("{title}\n{}", chart(&points, top, x_label, |y| show(y as u64))))
}

fn runs(runs: &[RunRow]) -> String {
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
    format!("The JVM restarted. Its latest runs, of which --run N reports another:\n{table}")
}
