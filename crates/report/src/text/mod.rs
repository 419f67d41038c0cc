//! Findings as terminal text: one module for each command, on one table and one chart.
//!
//! Names and values come from files that anyone may have written, so they pass through [`escape`].

mod canary;
mod chart;
pub(crate) mod check;
pub(crate) mod diff;
pub mod dump;
mod export;
pub(crate) mod histogram;
mod inspect;
pub(crate) mod log;
pub(crate) mod retained;
pub(crate) mod simulation;
pub mod sizes;
mod status;
pub(crate) mod strings;
pub(crate) mod summary;
mod table;
pub(crate) mod verdict;
pub(crate) mod waste;
pub(crate) mod whatif;

use std::borrow::Cow;

pub use canary::canary;
pub(crate) use chart::Chart;
pub use check::check;
pub use diff::diff;
pub use export::export;
pub use histogram::histogram;
pub use inspect::inspect;
pub use log::log;
pub use retained::retained;
pub use simulation::simulation;
pub use status::{jvm_list, status};
pub use strings::{VALUE_WIDTH, strings_by_field, strings_by_value};
pub use summary::summary;
pub use table::{DEFAULT_ROWS, Table};
pub use waste::waste;
pub use whatif::what_if;

/// Spells out control and direction characters, so that text cannot drive the terminal or break a line.
pub fn escape(text: &str) -> Cow<'_, str> {
    let is_unsafe = |c: char| c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    if !text.contains(is_unsafe) {
        return text.into();
    }
    text.chars().map(|c| if is_unsafe(c) { c.escape_default().to_string() } else { c.to_string() }).collect()
}

/// Quotes a word for a POSIX shell where it needs it, so that a suggested command can be pasted.
pub fn shell_word(word: &str) -> String {
    let is_plain = |c: char| c.is_alphanumeric() || "+,-./:=@_".contains(c);
    if word.chars().all(is_plain) { word.to_owned() } else { format!("'{}'", escape(word).replace('\'', r"'\''")) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn terminal_escapes_stay_text() {
        assert_eq!(escape("a\x1b[2J\n\u{9b}\u{202e}é"), r"a\u{1b}[2J\n\u{9b}\u{202e}é");
    }

    #[test]
    fn a_nested_class_is_quoted_for_the_shell() {
        assert_eq!([shell_word("a.B.c"), shell_word("a.B$C.d'e")], ["a.B.c", r"'a.B$C.d'\''e'"]);
    }
}
