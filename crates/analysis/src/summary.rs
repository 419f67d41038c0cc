//! The verdict on `-XX:+UseStringDeduplication`.

use heapfold_graph::{Error, ObjectIndex, Runtime};
use heapfold_model::cost::{self, FIRST_RELEASE, FlagCost, WORTHWHILE_PERCENT};
use heapfold_model::summary::{Flag, FlagVerdict, StringTotals, Summary};
use heapfold_model::units::{bytes, percent};
use rayon::prelude::*;

use crate::duplicates::{Duplicates, WIPED};
use crate::whatif::with_compact_headers;

/// From JDK 21 a thread of this name exists exactly when deduplication runs.
const THREAD_NAME: &str = "StringDedupThread";

/// Before 21, the flag is taken to be on when this many Strings share an array, and this percentage of all repeats.
const MIN_SHARING_STRINGS: u64 = 1000;
const MIN_SHARING_PERCENT: u64 = 90;

/// The findings of `heapfold DUMP`.
pub fn summary(duplicates: &Duplicates) -> Result<Summary, Error> {
    let (heap, totals) = (duplicates.heap, duplicates.totals());
    let string_bytes = duplicates.strings.class().map_or(0, |class| heap.graph.sizes.instance_bytes(class));
    let strings = StringTotals {
        count: totals.strings,
        distinct: (!duplicates.is_wiped).then_some(totals.distinct),
        bytes: totals.strings * string_bytes + totals.array_bytes,
    };
    let dump = heap.info();
    let withheld = match heap.graph.dump.inference.runtime {
        _ if !dump.complete => Some("the dump is damaged, so it shows only a part of the heap"),
        Runtime::Android => Some("Android has no such option"),
        Runtime::NativeImage => Some("a native image has no such option"),
        Runtime::Hotspot => duplicates.is_wiped.then_some(WIPED),
    };
    let flag = if withheld.is_none() { Some(flag(duplicates)?) } else { None };

    let compact = with_compact_headers(heap.graph.sizes.jvm).filter(|_| dump.complete && !dump.sizes_estimated);
    let after = compact.map(|jvm| heap.liveness.live_bytes_in(&heap.graph, &heap.graph.dump.sizes_in(jvm)));
    let compact_headers_bytes = after.map(|after| heap.liveness.live.bytes.saturating_sub(after));
    Ok(Summary {
        dump,
        strings,
        flag,
        withheld: withheld.map(str::to_owned),
        fields: duplicates.fields(),
        compact_headers_bytes,
    })
}

fn flag(duplicates: &Duplicates) -> Result<Flag, Error> {
    let (totals, heap_bytes) = (duplicates.totals(), duplicates.heap.liveness.live.bytes);
    let release = duplicates.heap.graph.sizes.jvm.release;
    let cost = FlagCost::new(totals.flag_bytes, totals.table_entries);
    let collectors = cost::collectors(release);
    let holds_on = format!("on JDK {} it works with {}", release.feature, listed(collectors));
    let net =
        format!("{} net of its table, {} of the live heap", bytes(cost.net_bytes), percent(cost.net_bytes, heap_bytes));

    let evidence = evidence_of_flag(duplicates)?;
    let realised = evidence.map(|_| FlagCost::new(totals.sharing_bytes, totals.table_entries));
    let (verdict, reason) = match evidence.zip(realised) {
        _ if release < FIRST_RELEASE => {
            (FlagVerdict::LeaveOff, format!("JDK {release} refuses the option, which came in {FIRST_RELEASE} for G1"))
        }
        Some((evidence, realised)) => {
            let amount = bytes(realised.net_bytes.unsigned_abs());
            let advice = if realised.is_worth_keeping() {
                format!("it has gained {amount} net of its table, so keep it")
            } else if FlagCost::new(totals.sharing_bytes + totals.flag_bytes, totals.table_entries).is_worth_keeping() {
                format!(
                    "it has lost {amount} so far, but will gain if the duplicates that remain live long; otherwise remove it"
                )
            } else {
                format!("its table costs {amount} more than it has freed, so remove it")
            };
            (FlagVerdict::AlreadyOn, format!("{evidence}; {advice}; {holds_on}"))
        }
        None if cost.is_worth_enabling(heap_bytes) => (FlagVerdict::Enable, format!("it saves {net}; {holds_on}")),
        None if cost.is_worth_keeping() => (
            FlagVerdict::LeaveOff,
            format!("it saves only {net}, under the {WORTHWHILE_PERCENT}% that is worth its CPU; {holds_on}"),
        ),
        None => {
            let loss = bytes(cost.net_bytes.unsigned_abs());
            (FlagVerdict::LeaveOff, format!("its table would cost {loss} more than it frees; {holds_on}"))
        }
    };
    Ok(Flag {
        verdict,
        reason,
        cost,
        realised_net_bytes: realised.map(|realised| realised.net_bytes),
        table_entries: totals.table_entries,
        collectors: collectors.iter().map(ToString::to_string).collect(),
        options: (release >= FIRST_RELEASE).then(|| cost::enable_options(release).to_owned()),
        added_pause_ms: <[f64; 2]>::from(cost::added_pause_ms(release, totals.table_entries).into_inner()),
    })
}

/// What shows that the dumped JVM ran with the flag, if it did.
pub(crate) fn evidence_of_flag(duplicates: &Duplicates) -> Result<Option<&'static str>, Error> {
    let (totals, release) = (duplicates.totals(), duplicates.heap.graph.sizes.jvm.release);
    if release.feature >= 21 {
        return Ok(has_deduplication_thread(duplicates)?.then_some("the JVM has its deduplication thread"));
    }
    let repeats = totals.strings - totals.distinct;
    let is_shared =
        totals.sharing_strings >= MIN_SHARING_STRINGS && totals.sharing_strings * 100 >= repeats * MIN_SHARING_PERCENT;
    Ok((release >= FIRST_RELEASE && is_shared).then_some("inferred, since nearly all equal Strings share an array"))
}

/// Only a thread's name counts, since any String may hold these words.
fn has_deduplication_thread(duplicates: &Duplicates) -> Result<bool, Error> {
    let (graph, strings) = (&duplicates.heap.graph, &duplicates.strings);
    let Some(thread) = graph.dump.classes.by_name("java.lang.Thread") else { return Ok(false) };
    let Some(position) = graph.reference_position(thread, "name") else { return Ok(false) };
    let names = graph
        .sweep()
        .flat_map_iter(|rows| graph.of_class(rows, thread))
        .map(|thread| graph.references(thread)[position]);
    let names = names.filter(|&name| strings.is_string(name) && strings.array(name) != ObjectIndex::NULL);
    let texts = names.map(|name| strings.text(name, strings.array(name)));
    let texts: Vec<_> = texts.filter(|&text| strings.measure(text).0 as usize == THREAD_NAME.len()).collect();
    Ok(strings.read(&texts, THREAD_NAME.len())?.iter().any(|name| name == THREAD_NAME))
}

fn listed(names: &[&str]) -> String {
    match names {
        [only] => format!("{only} only"),
        [most @ .., last] => format!("{} and {last}", most.join(", ")),
        [] => String::new(),
    }
}
