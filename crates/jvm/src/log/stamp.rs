//! Reads the JVM's own clocks from the text just before a message.

use super::cursor::Cursor;

/// No decorator is longer, padding included.
const MAX_DECORATOR_BYTES: usize = 80;
/// `timemillis` and `uptimemillis` look alike; no JVM has been up for 30 years.
const EARLIEST_EPOCH_MILLIS: f64 = 1e12;

/// When a line was written, in seconds, as far as it says.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Stamp {
    pub uptime: Option<f64>,
    /// Comparable with other dates, but counted from no particular day.
    pub date: Option<f64>,
}

impl Stamp {
    /// Reads the `[…][…] ` decorators of JDK 9 onward, from the last back to the first.
    pub fn from_decorators(before: &[u8]) -> Self {
        let mut stamp = Self::default();
        let mut before = before.strip_suffix(b" ").unwrap_or(before);
        while let [rest @ .., b']'] = before {
            let earliest = rest.len().saturating_sub(MAX_DECORATOR_BYTES);
            let Some(open) = memchr::memrchr(b'[', &rest[earliest..]) else { break };
            if let decorator @ [b'0'..=b'9', ..] = &rest[earliest + open + 1..] {
                stamp.read_decorator(decorator);
            }
            before = &rest[..earliest + open];
        }
        stamp
    }

    /// Reads JDK 8's `DATE: UPTIME: `, either of which may be missing.
    pub fn from_jdk8_prefix(mut before: &[u8]) -> Self {
        let mut stamp = Self::default();
        for _ in 0..2 {
            let Some(rest) = before.strip_suffix(b": ") else { break };
            let length = rest.iter().rev().take_while(|byte| byte.is_ascii_digit() || b".,:+-T".contains(byte)).count();
            let word;
            (before, word) = rest.split_at(rest.len() - length);
            let mut number = Cursor(word);
            match number.decimal() {
                Some(uptime) if number.0.is_empty() && word.iter().any(|byte| b".,".contains(byte)) => {
                    stamp.uptime = stamp.uptime.or(Some(uptime));
                }
                _ => stamp.date = stamp.date.or_else(|| date(word)),
            }
        }
        stamp
    }

    /// Earlier decorators overwrite later ones: `uptime` comes before `timenanos`, which counts from the machine's boot.
    fn read_decorator(&mut self, decorator: &[u8]) {
        let mut cursor = Cursor(decorator);
        let Some(figure) = cursor.decimal() else { return };
        match cursor.0.trim_ascii_end() {
            b"s" => self.uptime = Some(figure),
            b"ms" if figure >= EARLIEST_EPOCH_MILLIS => self.date = Some(figure * 1e-3),
            b"ms" => self.uptime = Some(figure * 1e-3),
            b"ns" => self.uptime = self.uptime.or(Some(figure * 1e-9)),
            _ => self.date = date(decorator).or(self.date),
        }
    }
}

/// Seconds since 1970 of `2027-01-04T23:18:17.176+0100`.
fn date(text: &[u8]) -> Option<f64> {
    let text = text.first_chunk::<28>().filter(|text| text[10] == b'T')?;
    let number = |from: usize, to: usize| {
        text[from..to].iter().try_fold(0, |sum, byte| byte.is_ascii_digit().then(|| sum * 10 + i64::from(byte - b'0')))
    };
    let days = days_since_1970(number(0, 4)?, number(5, 7)?, number(8, 10)?);
    let zone = (number(24, 26)? * 60 + number(26, 28)?) * if text[23] == b'-' { -1 } else { 1 };
    let minutes = (days * 24 + number(11, 13)?) * 60 + number(14, 16)? - zone;
    Some((minutes * 60 + number(17, 19)?) as f64 + number(20, 23)? as f64 * 1e-3)
}

/// Counts in years that begin in March, so that the leap day comes last.
fn days_since_1970(year: i64, month: i64, day: i64) -> i64 {
    const MARCH_OF_YEAR_ZERO: i64 = -719_468;
    let (year, month) = if month > 2 { (year, month - 3) } else { (year - 1, month + 9) };
    MARCH_OF_YEAR_ZERO + year * 365 + year / 4 - year / 100 + year / 400 + (153 * month + 2) / 5 + day - 1
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dates_honour_leap_days_and_zones() {
        assert_eq!(date(b"1970-01-01T00:00:00.000+0000"), Some(0.0));
        assert_eq!(date(b"2024-02-29T23:30:00.500-0130"), Some(1_709_254_800.5));
    }

    #[test]
    fn a_prefix_from_the_journal_is_not_a_clock() {
        assert_eq!(Stamp::from_jdk8_prefix(b"Jan 05 09:00:00 web java[812]: ").uptime, None);
        assert_eq!(Stamp::from_jdk8_prefix(b"web java[812]: 3,5: ").uptime, Some(3.5));
        assert_eq!(Stamp::from_decorators(b"java[812]: [2500ms][812][info ] ").uptime, Some(2.5));
    }
}
