//! The first screen.

use std::fmt::Write;
use std::path::Path;
use std::time::Duration;

use heapfold_model::cost::{is_worth_an_edit, is_worthwhile};
use heapfold_model::strings::{Advice, FieldRow};
use heapfold_model::summary::{Flag, FlagVerdict, StringTotals, Summary};
use heapfold_model::units::{bytes, count, percent};

use super::dump::{caveats, footing, headline};
use super::strings::{by_interest, co_owner_notes, indented};
use super::verdict::Ruling;
use super::{Table, shell_word};

/// The fields that fit on the first screen.
const FIELDS_SHOWN: usize = 5;

pub(crate) const UNSEEN: &str =
    "A dump shows neither the flag's CPU cost nor whether these Strings live long enough to be shared.";

/// The verdict, the best fields to fix, and the next step.
pub fn summary(summary: &Summary, path: &Path, elapsed: Duration, top: Option<usize>) -> String {
    let Summary { dump, strings, .. } = summary;
    let live_bytes = dump.live_bytes();
    let mut text = format!("{}   read in {:.2} s\n", headline(dump, path), elapsed.as_secs_f64());
    caveats(dump).iter().for_each(|caveat| _ = writeln!(text, "{caveat}"));

    _ = write!(text, "\n{}\n\n{}", strings_share(summary, live_bytes), ruling(summary, live_bytes));

    let is_notable = |saved: i64| top.is_some() || is_worth_an_edit(saved, live_bytes);
    let advised = summary.fields.iter().filter(|row| row.advice != Advice::None);
    let best: Vec<_> =
        advised.filter(|row| is_notable(row.fix_net_bytes())).take(top.unwrap_or(FIELDS_SHOWN)).collect();
    let fixes_bytes: i64 = best.iter().map(|row| row.fix_net_bytes()).sum();
    let flag_bytes =
        summary.flag.as_ref().filter(|flag| flag.verdict == FlagVerdict::Enable).map(|flag| flag.cost.net_bytes);
    if !best.is_empty() {
        let title = match flag_bytes {
            Some(flag_bytes) if fixes_bytes > flag_bytes => "Better: fix these fields",
            _ => "Fields to fix",
        };
        _ = write!(text, "\n{}", fields(title, &best));
    } else if strings.distinct.is_some() {
        text += "\nNo field is worth interning by itself.\n";
    }
    text += &indented(&co_owner_notes(
        by_interest(&summary.fields).into_iter().filter(|row| is_notable(row.co_owned_bytes.cast_signed())).take(2),
        live_bytes,
    ));

    let beats_string_fixes =
        |&saved: &i64| saved > fixes_bytes.max(flag_bytes.unwrap_or(0)) && is_worthwhile(saved, live_bytes);
    let compact = summary.compact_headers_bytes.map(u64::cast_signed).filter(beats_string_fixes);
    if let Some(saved) = compact {
        let share = percent(saved, live_bytes);
        _ = writeln!(
            text,
            "\nMore than the String fixes: compact headers (-XX:+UseCompactObjectHeaders, from JDK 25) free {} ({share}).",
            bytes(saved)
        );
    }
    _ = write!(text, "{}", footing(dump));
    if summary.flag.is_some() {
        _ = writeln!(text, "{UNSEEN}");
        _ = writeln!(
            text,
            "\nNext: heapfold whatif {}{}",
            shell_word(&path.to_string_lossy()),
            next_options(&best, flag_bytes.is_some(), compact.is_some())
        );
    }
    text
}

pub(crate) fn strings_share(summary: &Summary, live_bytes: u64) -> String {
    let StringTotals { count, distinct, bytes: size } = summary.strings;
    let repeats = distinct.map(|distinct| format!("; {} of them repeat another", percent(count - distinct, count)));
    format!(
        "Strings take {} ({} of the live heap){}.",
        bytes(size),
        percent(size, live_bytes),
        repeats.unwrap_or_default()
    )
}

pub(crate) fn ruling(summary: &Summary, live_bytes: u64) -> Ruling {
    let Some(flag) = &summary.flag else {
        let decision = format!("no verdict, since {}.", summary.withheld.as_deref().unwrap_or_default());
        return Ruling { decision, lines: Vec::new() };
    };
    let Flag { cost, added_pause_ms: [least, most], .. } = flag;
    let (decision, frees) = match flag.verdict {
        FlagVerdict::Enable => ("enable", "frees"),
        FlagVerdict::LeaveOff => ("leave it off", "would free"),
        FlagVerdict::AlreadyOn => ("already on", "can still free"),
    };
    let [saved, table] = [cost.heap_saved_bytes, cost.table_bytes].map(bytes);
    let (net, when) = flag.realised_net_bytes.map_or((cost.net_bytes, ""), |realised| (realised, " so far"));
    let (net, share) = (bytes(net), percent(net, live_bytes));
    let mut lines = vec![format!("{frees} {saved} of heap, costs {table} of native table: net {net} ({share}){when}")];
    // The reason of an `enable` starts with the figures above.
    lines.extend(flag.reason.split("; ").skip(usize::from(flag.verdict == FlagVerdict::Enable)).map(str::to_owned));
    if let Some(options) = &flag.options {
        let decimals = if *least < 10.0 { 1 } else { 0 };
        lines.push(format!(
            "the table adds about {least:.decimals$} to {most:.decimals$} ms of GC-thread time to each young pause"
        ));
        if flag.verdict == FlagVerdict::Enable {
            lines.push(format!("paste: {options}"));
        }
    }
    Ruling { decision: decision.to_owned(), lines }
}

fn fields(title: &str, rows: &[&FieldRow]) -> Table {
    let mut table = Table::new(&[title, ">strings", ">distinct", ">flag frees", ">fix frees", "fix"]);
    for row in rows {
        let (flag, fix) = (bytes(row.flag_bytes), bytes(row.fix_net_bytes()));
        table.row([&row.owner, &count(row.strings), &count(row.distinct), &flag, &fix, row.advice.name()]);
    }
    table
}

/// The options that price the best fix with the flag. With none, `whatif` prints the whole plan.
fn next_options(best: &[&FieldRow], flag: bool, compact_headers_win: bool) -> String {
    let fix = best.first().filter(|_| !compact_headers_win);
    fix.map_or_else(String::new, |row| {
        format!(" --{} {}{}", row.advice.name(), shell_word(&row.owner), if flag { " --flag" } else { "" })
    })
}
