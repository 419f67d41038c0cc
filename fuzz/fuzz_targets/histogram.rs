//! Two class histograms, parted by a form feed, through `diff` and `canary`.

#![no_main]

use heapfold_fuzz::{excerpts, seed};
use heapfold_jvm::histogram::{Histogram, read};
use heapfold_model::canary::{CanaryFindings, Side};
use heapfold_model::diff::{Diff, Snapshot};
use heapfold_report::text;

libfuzzer_sys::fuzz_target!(
    init: seed!(excerpts("logs/histo").zip(excerpts("logs/histo").skip(1)).map(|(a, b)| [a, b].join(&b'\x0c'))),
    |bytes: &[u8]| {
        let mut sides = bytes.splitn(2, |&byte| byte == b'\x0c').map(read);
        let (Some(Ok(before)), Some(Ok(after))) = (sides.next(), sides.next()) else { return };
        if let (Some(control), Some(canary)) = (side(&before), side(&after)) {
            text::canary(&CanaryFindings::new(control, canary));
        }
        text::diff(&Diff::between(&snapshot(before), &snapshot(after)), 2);
    }
);

fn side(histogram: &Histogram) -> Option<Side> {
    let census = Some(histogram.census()?);
    Some(Side { source: String::new(), status: None, census, histograms_taken: 0, settled: None })
}

fn snapshot(histogram: Histogram) -> Snapshot {
    Snapshot { classes_cut: !histogram.complete, classes: Some(histogram.classes), ..Snapshot::default() }
}
