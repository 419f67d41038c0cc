//! The lines that open every report on a dump.

use std::borrow::Cow;
use std::fmt::Write;
use std::path::Path;

use heapfold_model::dump::{DumpInfo, Layout, LiveBasis, Runtime};
use heapfold_model::units::{bytes, count, number, percent};

use super::escape;

/// One line on the file, its JVM and its size, with no line break.
pub fn headline(dump: &DumpInfo, path: &Path) -> String {
    format!("{}   {}   {}", escape(&file_name(path)), jvm(dump), size(dump))
}

/// A path without its folders.
pub(crate) fn file_name(path: &Path) -> Cow<'_, str> {
    path.file_name().unwrap_or(path.as_os_str()).to_string_lossy()
}

pub(crate) fn size(dump: &DumpInfo) -> String {
    format!("{} in {} objects", bytes(dump.heap_bytes), count(dump.objects))
}

/// The dumped JVM in a few words.
pub fn jvm(dump: &DumpInfo) -> String {
    let runtime = match (dump.runtime, &dump.jdk_version) {
        (Runtime::Android, _) => return "Android".to_owned(),
        (Runtime::NativeImage, _) => return "native image".to_owned(),
        (Runtime::Hotspot, Some(version)) => format!("JDK {version}"),
        (Runtime::Hotspot, None) => "unknown JDK".to_owned(),
    };
    let references = match (dump.bits, dump.layout.reference) {
        (32, _) => "",
        (_, 4) => ", compressed references",
        _ => ", 8-byte references",
    };
    let headers = if dump.bits == 64 && dump.layout.header == 8 { ", compact headers" } else { "" };
    format!("{runtime}, {}-bit{references}{headers}", dump.bits)
}

/// The headline, a warning if the figures are partial or estimated, and an empty line.
pub fn heading(dump: &DumpInfo, path: &Path) -> String {
    format!(
        "{}\n{}\n",
        headline(dump, path),
        caveats(dump).iter().map(|caveat| format!("{caveat}\n")).collect::<String>()
    )
}

/// What makes the figures less than exact.
pub fn caveats(dump: &DumpInfo) -> Vec<String> {
    let partial = dump
        .damage
        .first()
        .map(|damage| format!("PARTIAL: {}. The figures cover only what could be read.", escape(damage)));
    let estimated =
        dump.sizes_estimated.then(|| "Sizes are estimates: the dump does not show the exact layout.".to_owned());
    partial.into_iter().chain(estimated).collect()
}

/// The layout and the objects that the figures rest on, a sentence each.
pub fn assumptions(dump: &DumpInfo) -> Vec<String> {
    let Layout { header, reference, alignment } = dump.layout;
    let mut lines = vec![format!(
        "Layout: header {header}, reference {reference}, alignment {alignment} bytes; {}.",
        dump.layout_evidence
    )];
    if let Some(live) = dump.live {
        let unreachable =
            format!("{} ({})", bytes(live.unreachable_bytes), percent(live.unreachable_bytes, dump.heap_bytes));
        lines.push(match live.basis {
            LiveBasis::Reachable => format!("{unreachable} is garbage and is left out; {} is live.", bytes(live.bytes)),
            LiveBasis::LittleGarbage => format!("Every object counts as live, since only {unreachable} is unreachable."),
            LiveBasis::RootsMissing => "Every object counts as live, since the dump lacks roots or references.".to_owned(),
            LiveBasis::VirtualThreadStacksMissing => {
                format!("Every object counts as live, since this JDK omits virtual threads' stacks; {unreachable} is unreachable.")
            }
        });
    }
    if dump.straddling_records > 0 {
        lines.push(format!(
            "{} records went on across a segment boundary, and were read whole.",
            number(dump.straddling_records)
        ));
    }
    lines
}

/// An empty line and the [`assumptions`].
pub fn footing(dump: &DumpInfo) -> String {
    assumptions(dump).iter().fold("\n".to_owned(), |mut text, line| {
        _ = writeln!(text, "{line}");
        text
    })
}
