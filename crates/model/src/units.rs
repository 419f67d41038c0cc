//! Sizes and counts as people write and read them.

use bytesize::ByteSize;

/// A size that cannot be read.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0:?} is not a size under 8 EiB; write it as 512MiB, 2GiB, 2g or a number of bytes")]
pub struct BadSize(String);

/// Reads `2GiB`, `500MB` or a number of bytes. A bare `k`, `m`, `g` or `t` is binary, as in `-Xmx2g`.
pub fn parse_bytes(text: &str) -> Result<u64, BadSize> {
    let jvm_style = text.trim_end().ends_with(['k', 'm', 'g', 't', 'K', 'M', 'G', 'T']);
    let size = format!("{}{}", text.trim(), if jvm_style { "iB" } else { "" }).parse::<ByteSize>();
    size.ok().map(|size| size.0).filter(|&bytes| i64::try_from(bytes).is_ok()).ok_or_else(|| BadSize(text.to_owned()))
}

/// A size to three figures in binary units: `912 MiB`, `-1.42 GiB`.
pub fn bytes(bytes: impl Into<i128>) -> String {
    let bytes = bytes.into();
    let size = ByteSize(u64::try_from(bytes.unsigned_abs()).unwrap_or(u64::MAX));
    let whole_units = size.0 >> (size.0.max(1).ilog2() / 10 * 10);
    let decimals = 2 - whole_units.clamp(1, 100).ilog10() as usize;
    format!("{}{:.decimals$}", if bytes < 0 { "-" } else { "" }, size.display().iec())
}

/// An exact number with its thousands marked: `1,234,567`.
pub fn number(number: impl Into<i128>) -> String {
    let number = number.into();
    let digits = number.unsigned_abs().to_string();
    let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    format!("{}{}", if number < 0 { "-" } else { "" }, groups.join(","))
}

/// A count, exact below a million and rounded above: `50,000`, `41.2 M`.
pub fn count(count: u64) -> String {
    if count < 1_000_000 { number(count) } else { format!("{:.1} M", count as f64 / 1e6) }
}

/// A share, with one decimal below ten percent: `63%`, `0.7%`.
pub fn percent(part: impl Into<i128>, whole: u64) -> String {
    let share = if whole == 0 { 0.0 } else { part.into() as f64 * 100.0 / whole as f64 };
    format!("{share:.*}%", usize::from(share.abs() < 9.95))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bare_suffix_is_binary_as_in_xmx() {
        assert_eq!(parse_bytes("2g"), Ok(2 << 30));
        assert_eq!(parse_bytes("2 GiB"), Ok(2 << 30));
        assert_eq!(parse_bytes("2GB"), Ok(2_000_000_000));
        assert!(parse_bytes("99999999999999 TiB").is_err());
        assert!(parse_bytes("-1").is_err());
    }

    #[test]
    fn figures_are_short_and_signed() {
        assert_eq!([bytes(0), bytes(999), bytes(912 << 20), bytes(-1_454)], ["0 B", "999 B", "912 MiB", "-1.42 KiB"]);
        assert_eq!([number(-1_234_567), count(50_000), count(41_234_567)], ["-1,234,567", "50,000", "41.2 M"]);
        assert_eq!([percent(63, 100), percent(7, 1000), percent(1, 0)], ["63%", "0.7%", "0.0%"]);
    }
}
