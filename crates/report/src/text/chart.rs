//! The one chart style.

use std::fmt::Write;

const WIDTH: usize = 60;
const HEIGHT: usize = 6;
const EIGHTHS: [char; 9] = [' ', '▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];

/// Draws `(x, y)` points, in ascending `x`, as bars from zero to `top`. A value holds until the next point.
pub fn chart(
    points: &[(f64, f64)],
    top: f64,
    x_label: impl Fn(f64) -> String,
    y_label: impl Fn(f64) -> String,
) -> String {
    let (Some(&(first, _)), Some(&(last, _))) = (points.first(), points.last()) else { return String::new() };
    let eighths_at = |column: usize| {
        let x = first + (last - first) * column as f64 / (WIDTH - 1) as f64;
        let reached = if column == WIDTH - 1 { points.len() } else { points.partition_point(|point| point.0 <= x) };
        (points[reached.saturating_sub(1)].1 / top * (HEIGHT * 8) as f64).ceil() as usize
    };
    let heights: Vec<_> = (0..WIDTH).map(eighths_at).collect();

    let mut text = String::new();
    for row in (0..HEIGHT).rev() {
        let label = if row == HEIGHT - 1 { y_label(top) } else { String::new() };
        let bars: String = heights.iter().map(|height| EIGHTHS[height.saturating_sub(row * 8).min(8)]).collect();
        _ = writeln!(text, "{label:>10} │{}", bars.trim_end());
    }
    _ = writeln!(text, "{:>10} └{}", 0, "─".repeat(WIDTH));
    _ = writeln!(text, "{:12}{:<half$}{:>half$}", "", x_label(first), x_label(last), half = WIDTH / 2);
    text
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_value_holds_until_the_next_point() {
        let text = super::chart(&[(0.0, 3.0), (10.0, 6.0)], 6.0, |x| format!("{x} s"), |y| y.to_string());
        let bars: Vec<_> = text.lines().map(|line| line.matches('█').count()).collect();
        assert_eq!(bars, [1, 1, 1, 60, 60, 60, 0, 0]);
    }
}
