//! Labelled horizontal bars on one scale: a waterfall, or changes on both sides of zero.

use askama::Template;

use super::{Text, Tone};

#[derive(Template)]
#[template(path = "bars.html")]
pub struct Bars(pub Vec<Bar>);

pub struct Bar {
    pub label: Text,
    /// Its two ends, in either order.
    pub span: [i64; 2],
    pub tone: Tone,
    pub figure: String,
}

impl Bars {
    /// Where a bar lies on its track.
    fn placement(&self, bar: &Bar) -> String {
        let ends = || self.0.iter().flat_map(|bar| bar.span);
        let (least, most) = (ends().fold(0, i64::min), ends().fold(0, i64::max));
        let percent = |length: u64| 100.0 * length as f64 / most.abs_diff(least).max(1) as f64;
        let [from, to] = bar.span;
        format!("left:{:.2}%;width:{:.2}%", percent(from.min(to).abs_diff(least)), percent(from.abs_diff(to)))
    }
}
