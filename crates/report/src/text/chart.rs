//! The one chart style.

use std::fmt;

const WIDTH: usize = 60;
const HEIGHT: usize = 6;
const EIGHTHS: [char; 9] = [' ', '▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];

/// A figure over time, from zero to `top`. A value holds until the next point.
/// It displays as text bars, and the HTML report draws it too.
pub struct Chart {
    pub title: String,
    /// In ascending `x`.
    pub points: Vec<(f64, u64)>,
    pub top: u64,
    pub x_label: fn(f64) -> String,
    pub y_label: fn(u64) -> String,
}

impl fmt::Display for Chart {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { title, points, top, x_label, y_label } = self;
        let (Some(&(first, _)), Some(&(last, _))) = (points.first(), points.last()) else { return Ok(()) };
        let eighths_at = |column: usize| {
            let x = first + (last - first) * column as f64 / (WIDTH - 1) as f64;
            let reached = if column == WIDTH - 1 { points.len() } else { points.partition_point(|point| point.0 <= x) };
            (points[reached.saturating_sub(1)].1 as f64 / *top as f64 * (HEIGHT * 8) as f64).ceil() as usize
        };
        let heights: Vec<_> = (0..WIDTH).map(eighths_at).collect();

        writeln!(f, "{title}")?;
        for row in (0..HEIGHT).rev() {
            let label = if row == HEIGHT - 1 { y_label(*top) } else { String::new() };
            let bars: String = heights.iter().map(|height| EIGHTHS[height.saturating_sub(row * 8).min(8)]).collect();
            writeln!(f, "{label:>10} │{}", bars.trim_end())?;
        }
        writeln!(f, "{:>10} └{}", 0, "─".repeat(WIDTH))?;
        writeln!(f, "{:12}{:<half$}{:>half$}", "", x_label(first), x_label(last), half = WIDTH / 2)
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_value_holds_until_the_next_point() {
        let (title, points) = ("Size".to_owned(), vec![(0.0, 3), (10.0, 6)]);
        let chart = super::Chart { title, points, top: 6, x_label: |x| format!("{x} s"), y_label: |y| y.to_string() };
        let bars: Vec<_> = chart.to_string().lines().map(|line| line.matches('█').count()).collect();
        assert_eq!(bars, [0, 1, 1, 1, 60, 60, 60, 0, 0]);
    }
}
