//! A deduplication log, in as many rotated files as form feeds part it into, through to the report on each run.

#![no_main]

use heapfold_fuzz::{excerpts, seed};
use heapfold_jvm::log::LogReader;
use heapfold_model::log::LogFindings;
use heapfold_report::text;

libfuzzer_sys::fuzz_target!(init: seed!(excerpts("logs")), |bytes: &[u8]| {
    let mut reader = LogReader::default();
    if bytes.splitn(4, |&byte| byte == b'\x0c').try_for_each(|file| reader.read(file)).is_ok() {
        let log = reader.finish();
        for chosen in [0, log.runs.len() - 1] {
            text::log("", &LogFindings::new(log.runs.clone(), log.earlier_runs, chosen));
        }
    }
});
