//! Real logs, in the forms in which they reach us.

mod support;

use std::io::Write;

use flate2::write::GzEncoder;
use heapfold_jvm::TextError;
use heapfold_jvm::log::{Log, LogReader};
use heapfold_model::log::LoggedRun;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use support::{damaged, fixture, seeded, utf16};

/// One of each format, level and kind of clock.
const LOGS: &[&str] = &[
    "jdk8-g1-turnover-comma.log",
    "jdk11-g1-dup-debug.log",
    "jdk11-g1-mixed-info.log",
    "jdk11-g1-turnover-none.log",
    "jdk17-g1-mixed-comma.log",
    "jdk17-g1-mixed-info.log",
    "jdk21-g1-turnover-gcstar.log",
    "jdk25-serial-turnover-level-tags.log",
];

fn read(files: impl IntoIterator<Item: AsRef<[u8]>>) -> Log {
    let mut reader = LogReader::default();
    files.into_iter().for_each(|file| reader.read(file.as_ref()).unwrap());
    reader.finish()
}

#[track_caller]
fn only_run(files: impl IntoIterator<Item: AsRef<[u8]>>) -> LoggedRun {
    let [run] = read(files).runs.try_into().unwrap_or_else(|runs: Vec<_>| panic!("{} runs", runs.len()));
    run
}

fn totals(run: &LoggedRun) -> [Option<u64>; 6] {
    [
        Some(run.cycles),
        run.inspected,
        run.deduplicated,
        run.deduplicated_bytes,
        run.table_entries,
        run.table_entries_added,
    ]
}

#[test]
fn prefixes_encodings_and_gzip_change_nothing() {
    for name in LOGS {
        let log = fixture(name);
        let each_line = |wrap: fn(&str) -> String| log.lines().map(wrap).collect::<String>().into_bytes();
        let mut gzip = GzEncoder::new(Vec::new(), flate2::Compression::fast());
        gzip.write_all(log.as_bytes()).unwrap();
        let forms = [
            each_line(|line| format!("2027-01-05T09:00:00.123456789Z stdout F {line}\n")),
            each_line(|line| format!("Jan 05 09:00:00 web-1 java[812]: {line}\n")),
            each_line(|line| format!("[pod/web-1/app] {line}\r\n")),
            each_line(|line| format!("{{\"log\":\"{}\\n\",\"stream\":\"stdout\"}}\n", line.replace('>', "\\u003e"))),
            each_line(|line| format!("{line}\nINFO Using Serial port 3, Version: 2.1\n")),
            each_line(|line| line.replace(' ', "\u{a0}") + "\r"),
            utf16(&log),
            [&[0; 4096][..], log.as_bytes()].concat(),
            gzip.finish().unwrap(),
        ];
        for (number, form) in forms.iter().enumerate() {
            assert_eq!(only_run([form]), only_run([&log]), "form {number} of {name}");
        }
    }
}

#[test]
fn a_rotated_set_is_one_run_in_any_order_and_when_concatenated() {
    let files = [".2", ".0", ".1", ""].map(|suffix| fixture(&format!("jdk21-g1-rotated/dedup.log{suffix}")));
    let whole = only_run([files.concat()]);
    for order in [[0, 1, 2, 3], [3, 1, 2, 0], [3, 2, 1, 0], [2, 0, 3, 1]] {
        let shuffled = order.map(|place| files[place].as_str());
        assert_eq!(only_run(shuffled), whole, "{order:?}");
        assert_eq!(totals(&only_run([shuffled.concat()])), totals(&whole), "{order:?}");
    }
}

#[test]
fn runs_in_one_file_are_never_added_together() {
    for name in LOGS {
        let log = fixture(name);
        let runs = read([log.repeat(3)]).runs;
        assert_eq!(runs.iter().map(totals).collect::<Vec<_>>(), [totals(&only_run([&log])); 3], "{name}");
    }
}

#[test]
fn a_restart_shows_in_the_date_even_if_uptime_goes_on() {
    let cycle =
        |stamp| format!("{stamp}: [GC concurrent-string-deduplication, 2.0K->1.0K(1.0K), avg 50.0%, 0.001 secs]\n");
    let (early, later) = (cycle("2027-01-04T10:00:05.000+0000: 5.000"), cycle("2027-01-04T12:00:09.000+0000: 9.000"));
    let same_run = cycle("2027-01-04T10:00:09.000+0000: 9.000");
    let cycles: Vec<_> = read([later, early + &same_run]).runs.iter().map(|run| run.cycles).collect();
    assert_eq!(cycles, [2, 1]);
}

#[test]
fn endless_restarts_and_cycles_take_bounded_room() {
    let log = read([fixture("jdk17-g1-mixed-info.log").repeat(2500)]);
    assert_eq!((log.runs.len(), log.earlier_runs), (100, 2400));

    let line = |second| {
        format!(
            "[{second}.0s] Concurrent String Deduplication 1/8.0B (new), 2/1.0K (deduped), avg 1.0%, 1.0ms of 1.0ms\n"
        )
    };
    let run = only_run([(1..=5000).map(line).collect::<String>()]);
    assert_eq!((run.cycles, run.deduplicated_bytes), (5000, Some(5000 << 10)));
    assert!((128..=256).contains(&run.series.len()));
    assert!(run.series.iter().all(|point| point.deduplicated_bytes == point.cycle << 10));
    assert_eq!(run.series.last().unwrap().uptime_seconds, Some(5000.0));
}

#[test]
fn an_excerpt_made_with_grep_sums_its_summary_lines() {
    let log = fixture("jdk8-g1-turnover-comma.log");
    let run = only_run([log.split_inclusive('\n').filter(|line| line.contains("edup")).collect::<String>()]);
    assert_eq!((run.cycles, run.inspected, run.table_entries), (5, None, None));
    assert!(run.deduplicated_bytes.unwrap().abs_diff(23_047_066) < 23_047);
}

#[test]
fn a_table_size_from_before_debug_logging_stopped_is_not_reported() {
    let info = "Concurrent String Deduplication 1/8.0B (new), 2/64.0B (deduped), avg 1.0%, 1.0ms of 1.0ms\n";
    let run = only_run([fixture("jdk21-parallel-mixed-none.log") + &info.repeat(2)]);
    assert_eq!((run.cycles, run.deduplicated, run.table_entries), (5, Some(350_104), None));
}

#[test]
fn the_longer_summary_line_of_recent_releases_is_read() {
    let run = only_run([
        "[0.1s] Concurrent String Deduplication 90 (inspected), 3/96.0B (new unknown), 80/2.5K (deduped), \
        total avg deduped/new unknown bytes 2666.7%, 2.5K (total deduped), 96.0B (total new unknown), 1.000ms of 2.000ms\n",
    ]);
    assert_eq!(totals(&run), [Some(1), Some(90), Some(80), Some(2560), None, None]);
}

#[test]
fn what_is_not_text_is_refused() {
    let read = |bytes: &[u8]| LogReader::default().read(bytes);
    std::assert_matches!(read(b"JAVA PROFILE 1.0.2\0"), Err(TextError::HeapDump));
    std::assert_matches!(read(&utf16("Using G1\n")[2..]), Err(TextError::Binary));
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn rotation_may_cut_at_any_line(name in select(LOGS), cut: Index, newest_first: bool) {
        let log = fixture(name);
        let lines: Vec<_> = log.split_inclusive('\n').collect();
        let (old, new) = lines.split_at(cut.index(lines.len()));
        let files = if newest_first { [new.concat(), old.concat()] } else { [old.concat(), new.concat()] };
        let runs = read(files).runs;
        let with_cycles: Vec<_> = runs.iter().filter(|run| run.cycles > 0).map(totals).collect();
        prop_assert_eq!(with_cycles, [totals(&only_run([&log]))]);
    }

    #[test]
    fn a_log_cut_at_any_byte_gives_only_figures_that_it_once_held(name in select(LOGS), cut: Index) {
        let log = fixture(name);
        let run = only_run([&log.as_bytes()[..cut.index(log.len())]]);
        let series = only_run([&log]).series;
        if let Some(bytes) = run.deduplicated_bytes {
            let point = series.iter().find(|point| point.cycle == run.cycles).unwrap();
            prop_assert!(bytes.abs_diff(point.deduplicated_bytes) <= bytes / 1000);
        }
        prop_assert!(run.table_entries.is_none() || series.iter().any(|point| point.table_entries == run.table_entries));
    }

    #[test]
    fn a_damaged_log_is_judged_or_refused(log in select(LOGS).prop_flat_map(|name| damaged(fixture(name).into()))) {
        let mut reader = LogReader::default();
        if reader.read(&log[..]).is_ok() {
            for run in reader.finish().runs {
                prop_assert!(run.judge().heap_saved_bytes <= run.deduplicated_bytes.map(|bytes| (bytes as f64) as u64));
            }
        }
    }
}
