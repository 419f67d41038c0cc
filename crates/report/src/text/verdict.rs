//! The wording of a verdict and of the figures behind it.

use std::fmt;

use heapfold_model::units::bytes;
use heapfold_model::verdict::Judgement;

use super::escape;

/// The option that every verdict is on.
pub const FLAG: &str = "-XX:+UseStringDeduplication";

/// A decision on the flag, and the lines that explain it.
pub struct Ruling {
    pub decision: String,
    pub lines: Vec<String>,
}

impl fmt::Display for Ruling {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{FLAG}: {}", self.decision)?;
        self.lines.iter().try_for_each(|line| writeln!(f, "  {}", escape(line)))
    }
}

/// The verdict with its reason, and then its figures if it has any.
pub fn verdict(judgement: &Judgement, saves: &str) -> Ruling {
    let mut lines = vec![judgement.reason.clone()];
    if let (Some(saved), Some(table @ 1..), Some(net)) =
        (judgement.heap_saved_bytes, judgement.table_bytes, judgement.net_bytes)
    {
        let [saved, table] = [saved, table].map(bytes);
        lines.push(format!("{saves} {saved} of heap, costs {table} of native table: net {}", bytes(net)));
    }
    Ruling { decision: judgement.verdict.map_or("no verdict", |verdict| verdict.name()).to_owned(), lines }
}

/// One line for each figure that is known, after its label.
pub fn labelled<'a>(figures: impl IntoIterator<Item = (&'a str, Option<String>)>) -> String {
    figures.into_iter().filter_map(|(label, figure)| Some(format!("  {label:<16}{}\n", figure?))).collect()
}

/// A time to about three figures: `0.42 ms`, `20.2 s`, `11.9 h`.
pub fn duration(seconds: f64) -> String {
    let (figure, unit) = match seconds {
        ..1.0 => (seconds * 1e3, "ms"),
        ..600.0 => (seconds, "s"),
        ..7200.0 => (seconds / 60.0, "min"),
        _ => (seconds / 3600.0, "h"),
    };
    format!("{figure:.*} {unit}", usize::from(figure < 100.0) + usize::from(figure < 10.0))
}

/// A share from 0 to 1, as a percentage.
pub fn share(share: f64) -> String {
    format!("{:.1}%", share * 100.0)
}

/// A table's cell for a figure that may be unknown.
pub fn cell<T>(figure: Option<T>, show: impl Fn(T) -> String) -> String {
    figure.map_or_else(|| "-".to_owned(), show)
}
