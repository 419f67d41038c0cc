//! The text of `heapfold status`.

use heapfold_model::status::{JvmList, JvmStatus};
use heapfold_model::units::{bytes, number};

use super::verdict::{cell, duration, labelled, share};
use super::{Table, escape};

/// One JVM.
pub fn status(jvm: &JvmStatus) -> String {
    let heading = [
        Some(jvm.pid.to_string()),
        jvm.main.as_deref().map(|main| escape(main).into_owned()),
        jvm.jdk_version.as_ref().map(|version| format!("JDK {version}")),
        jvm.collector.map(|collector| collector.to_string()),
        jvm.uptime_seconds.map(|uptime| format!("up {}", duration(uptime))),
    ];
    let pauses = jvm.young_pauses.zip(jvm.mean_young_pause_seconds());
    let figures = labelled([
        ("thread CPU", thread_cpu(jvm)),
        ("old generation", jvm.old_used_bytes.map(|used| format!("{} used, garbage included", bytes(used)))),
        ("young pauses", pauses.map(|(pauses, mean)| format!("{}, of {} on average", number(pauses), duration(mean)))),
    ]);
    format!(
        "{}\n\nString deduplication is {}: {}\n{figures}",
        heading.into_iter().flatten().collect::<Vec<_>>().join("   "),
        activity(jvm),
        jvm.reason
    )
}

/// A row for each JVM.
pub fn jvm_list(list: &JvmList) -> String {
    if list.jvms.is_empty() {
        return "No JVM is running that this user may read.\n".to_owned();
    }
    let mut table = Table::new(&[">pid", "JDK", "collector", "deduplication", ">old generation", "main"]);
    for jvm in &list.jvms {
        table.row([
            jvm.pid.to_string(),
            cell(jvm.jdk_version.as_ref(), String::clone),
            cell(jvm.collector, |collector| collector.to_string()),
            activity(jvm).to_owned(),
            cell(jvm.old_used_bytes, bytes),
            cell(jvm.main.as_ref(), String::clone),
        ]);
    }
    table.to_string()
}

fn activity(jvm: &JvmStatus) -> &'static str {
    match (jvm.dedup_active, jvm.flag_given) {
        (true, _) => "active",
        (false, true) => "inactive",
        (false, false) => "off",
    }
}

/// The deduplication thread's CPU time, and its share of one core since start-up.
pub(super) fn thread_cpu(jvm: &JvmStatus) -> Option<String> {
    let seconds = jvm.dedup_cpu_ns? as f64 / 1e9;
    let uptime = jvm.uptime_seconds.filter(|&uptime| uptime > 0.0);
    let of_core = uptime.map(|uptime| format!(" ({} of a core)", share(seconds / uptime))).unwrap_or_default();
    Some(format!("{}{of_core}", duration(seconds)))
}
