//! The only kind of text that a page takes from its findings.

use std::fmt;

use crate::text::escape;

/// A name in a dump can have 65,535 bytes.
const MAX_CHARACTERS: usize = 500;

/// Text of bounded length with its control characters spelt out. Templates escape its markup.
#[derive(Default)]
pub struct Text(String);

impl<T: AsRef<str>> From<T> for Text {
    /// Long text loses its middle, since both ends of a name matter.
    fn from(text: T) -> Self {
        let text = escape(text.as_ref());
        let starts = || text.char_indices().map(|(start, _)| start);
        Self(match starts().nth(MAX_CHARACTERS / 2).zip(starts().nth_back(MAX_CHARACTERS / 2)) {
            Some((head, tail)) if head < tail => format!("{}…{}", &text[..head], &text[tail..]),
            _ => text.into_owned(),
        })
    }
}

impl Text {
    /// The most that it takes in a page, as markup or as JSON.
    pub fn page_bytes(&self) -> usize {
        self.0.len() + 5 * self.0.matches(['<', '>', '&', '"', '\'', '\\']).count()
    }
}

impl fmt::Display for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_name_keeps_both_ends() {
        let text = Text::from(format!("com.{}.field", "é".repeat(60_000))).0;
        assert!(text.starts_with("com.é") && text.contains("é…é") && text.ends_with("é.field"));
        assert!(text.chars().count() <= MAX_CHARACTERS + 2);
        assert_eq!(Text::from("é".repeat(MAX_CHARACTERS)).0, "é".repeat(MAX_CHARACTERS));
    }
}
