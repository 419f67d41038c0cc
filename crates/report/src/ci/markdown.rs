//! A check as GitHub-flavoured Markdown, for a job summary or a comment on a pull request.

use std::path::Path;

use heapfold_model::check::Check;

use crate::text::check::{HEADINGS, cells, outcome, worst_first};
use crate::text::dump::{caveats, headline};
use crate::text::escape;

/// The outcome, the dump, and a table of the limits with the exceeded ones first.
pub fn markdown(check: &Check, path: &Path) -> String {
    let about = [headline(&check.dump, path).replace("   ", " · ")].into_iter().chain(caveats(&check.dump));
    let mut page = format!("### {}\n\n", outcome(check));
    page.extend(about.map(|paragraph| literal(&paragraph) + "\n\n"));
    let row = |cells: [String; 5]| format!("| {} |\n", cells.join(" | "));
    page += &row(HEADINGS.map(|heading| heading.trim_start_matches('>').to_owned()));
    page += &row(HEADINGS.map(|heading| if heading.starts_with('>') { "--:" } else { "---" }.to_owned()));
    page.extend(worst_first(check).map(|reading| row(cells(reading).map(|cell| literal(&cell)))));
    page
}

/// Text that makes no markup, cell, link, formula or mention.
fn literal(text: &str) -> String {
    let spell = |c: char| match c {
        '&' | '<' | '>' | '|' => format!("&#{};", u32::from(c)),
        '\\' | '`' | '*' | '_' | '~' | '[' | ']' | '$' | '!' => format!("\\{c}"),
        // GitHub links addresses, users and issues after it has read escapes, so a word joiner breaks them up.
        '@' | '#' => format!("\\{c}&#8288;"),
        _ => c.to_string(),
    };
    let text: String = escape(text).chars().map(spell).collect();
    text.replace("://", ":&#8288;//").replace("www.", "www&#8288;.")
}
