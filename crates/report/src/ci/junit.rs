//! A check as a JUnit XML report, with one test case for each limit.

use std::fmt::Write;
use std::path::Path;

use heapfold_model::check::{Check, Reading};
use heapfold_model::units::number;

use crate::text::escape;

/// The report. A damaged dump adds a case in error, so that a CI page never shows it as passed.
pub fn junit(check: &Check, path: &Path) -> String {
    let suite = attribute(&format!("heapfold {}", path.file_name().unwrap_or(path.as_os_str()).display()));
    let (errors, failures) = (usize::from(!check.dump.complete), check.violations.len());
    let counts = format!(r#"tests="{}" failures="{failures}" errors="{errors}""#, check.limits.len() + errors);
    let mut xml = format!("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {counts}>\n");
    _ = writeln!(xml, r#"  <testsuite name="{suite}" {counts} skipped="0" time="0">"#);

    let mut case = |name: &str, fault: Option<(&str, String)>| {
        _ = write!(xml, r#"    <testcase classname="heapfold.budget" name="{}" time="0""#, attribute(name));
        _ = match fault.map(|(element, message)| (element, attribute(&message))) {
            Some((element, text)) => {
                writeln!(
                    xml,
                    ">\n      <{element} type=\"budget\" message=\"{text}\">{text}</{element}>\n    </testcase>"
                )
            }
            None => writeln!(xml, "/>"),
        };
    };
    if !check.dump.complete {
        case("the dump is complete", Some(("error", check.dump.damage.join("; "))));
    }
    for reading in &check.limits {
        // A case keeps its name from run to run, since CI pages follow its history by that.
        let name = format!("{}{}", if reading.baseline.is_some() { "growth of " } else { "" }, reading.gauge);
        case(&name, (reading.excess > 0).then(|| ("failure", message(reading))));
    }
    xml + "  </testsuite>\n</testsuites>\n"
}

fn message(reading: &Reading) -> String {
    let [actual, excess, limit] = [reading.actual, reading.excess, reading.limit].map(number);
    let baseline = reading.baseline.map(|before| format!("; the baseline has {}", number(before)));
    format!("{}: {actual} is {excess} over the limit of {limit}{}", reading.gauge, baseline.unwrap_or_default())
}

/// XML cannot hold control characters, U+FFFE or U+FFFF even as references, so those are spelt out.
fn attribute(text: &str) -> String {
    let spell = |c: char| match c {
        '&' | '<' | '>' | '"' | '\'' => format!("&#{};", u32::from(c)),
        '\u{fffe}' | '\u{ffff}' => c.escape_default().to_string(),
        _ => c.to_string(),
    };
    escape(text).chars().map(spell).collect()
}
