//! Real histograms, in the forms in which they reach us.

mod support;

use heapfold_jvm::histogram::{Histogram, HistogramError, read};
use proptest::prelude::*;
use proptest::sample::Index;
use support::{damaged, fixture, seeded, utf16};

const CONTROL: &str = "histo/jdk17-g1-mixed-control.txt";

fn parse(text: &str) -> Histogram {
    read(text.as_bytes()).unwrap()
}

#[test]
fn each_histogram_gives_its_indexed_figures() {
    for row in fixture("histo/index.tsv").lines().skip(1) {
        let cells: Vec<_> = row.split('\t').collect();
        let histogram = parse(&fixture(&format!("histo/{}", cells[0])));
        let census = histogram.census().unwrap();
        let figures = [census.strings, census.arrays, census.array_bytes, census.heap_bytes].map(|n| n.to_string());
        assert_eq!(figures, [cells[5], cells[7], cells[8], cells[9]]);
        assert_eq!((&*census.array_class, histogram.complete), (cells[6], true));
    }
}

#[test]
fn prefixes_encodings_and_missing_parts_change_nothing() {
    let text = fixture(CONTROL);
    let each_line = |wrap: fn(&str) -> String| text.lines().map(wrap).collect::<String>().into_bytes();
    let forms = [
        utf16(&format!("PS C:\\> jcmd 29797 GC.class_histogram\n{text}")),
        each_line(|line| format!("[1.2s][trace][gc,classhisto] GC(3) {line}\n[1.2s][info][gc] 4 2 workers\n")),
        each_line(|line| format!("Jan 05 09:00:00 web-1 java[812]: {line}\n")),
        each_line(|line| format!("{{\"log\":\"{line}\\n\",\"stream\":\"stdout\"}}\n")),
        each_line(|line| line.split_once(": ").map(|(_, row)| format!("{row}\r\n")).unwrap_or_default()),
    ];
    for (number, form) in forms.iter().enumerate() {
        let histogram = read(&form[..]).unwrap();
        assert!(histogram.complete && histogram.classes == parse(&text).classes, "form {number}");
    }
}

#[test]
fn the_last_whole_histogram_of_several_is_taken() {
    let (control, canary) = (fixture(CONTROL), fixture("histo/jdk17-g1-mixed-canary.txt"));
    let histogram = parse(&format!("{control}{}{canary}{}", fixture("jdk8-g1-mixed-gcdetails.log"), &control[..900]));
    assert_eq!((histogram.census().unwrap().arrays, histogram.histograms_in_file), (207_565, 3));
}

#[test]
fn names_are_spelt_as_jcmd_spells_them() {
    let histogram = parse(
        "num #instances #bytes Class\n1:\t9\t90\tchar[]\n2:\t2\t8\ta.B[][]\n3: 1 8 a.T$my test$1\nTotal : \t12\t106\n",
    );
    let names: Vec<_> = histogram.classes.iter().map(|class| &class.name).collect();
    assert_eq!(names, ["[C", "[[La.B;", "a.T$my test$1"]);
    assert!(histogram.complete);
}

#[test]
fn a_gc_log_is_not_taken_for_a_histogram() {
    for name in ["jdk8-g1-mixed-gcdetails.log", "jdk21-g1-turnover-gcstar.log"] {
        std::assert_matches!(read(fixture(name).as_bytes()), Err(HistogramError::NoRows));
    }
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn a_histogram_cut_among_its_rows_is_known_to_be(cut: Index) {
        let text = fixture(CONTROL);
        if let Ok(histogram) = read(&text.as_bytes()[..cut.index(text.rfind("Total").unwrap())]) {
            prop_assert!(!histogram.complete);
            prop_assert!(parse(&text).classes.starts_with(&histogram.classes));
        }
    }

    #[test]
    fn a_damaged_histogram_is_read_or_refused(bytes in damaged(fixture(CONTROL).into())) {
        if let Some(census) = read(&bytes[..]).ok().and_then(|histogram| histogram.census()) {
            prop_assert!(census.array_bytes <= census.heap_bytes);
        }
    }
}
