//! [`Chart`]s as inline SVG.

use askama::Template;

use super::Tone;
use crate::text::Chart;

/// The template's `viewBox` has this width and height, and is stretched to the page.
const SIDE: f64 = 1000.0;

#[derive(Template)]
#[template(path = "plot.html")]
pub struct Plot {
    lines: Vec<Line>,
    /// From the top down.
    y_labels: [String; 3],
    x_labels: [String; 2],
}

struct Line {
    title: String,
    tone: Tone,
    path: String,
}

impl Plot {
    pub fn new(chart: &Chart, tone: Tone) -> Self {
        let y_labels = [chart.top, chart.top / 2, 0].map(chart.y_label);
        Self { lines: Vec::new(), y_labels, x_labels: x_range(chart).map(chart.x_label) }.with(chart, tone)
    }

    /// Adds a chart that has the same scales.
    pub fn with(mut self, chart: &Chart, tone: Tone) -> Self {
        let [first, last] = x_range(chart);
        let step = |&(x, y): &(f64, u64)| {
            let across = if last > first { (x - first) / (last - first) } else { 0.0 };
            format!("H{:.1}V{:.1}", across * SIDE, (1.0 - y as f64 / chart.top as f64) * SIDE)
        };
        let path = format!("M0 {SIDE}{}H{SIDE}", chart.points.iter().map(step).collect::<String>());
        self.lines.push(Line { title: chart.title.clone(), tone, path });
        self
    }
}

fn x_range(chart: &Chart) -> [f64; 2] {
    [chart.points.first(), chart.points.last()].map(|point| point.map_or(0.0, |point| point.0))
}
