//! Sizes and growth, each written as a number of bytes or as text.

use std::borrow::Cow;
use std::fmt;
use std::marker::PhantomData;
use std::str::FromStr;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::{self, Deserialize, Deserializer, Visitor};

use crate::units::{BadSize, parse_bytes};

/// A number of bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Size(pub u64);

impl FromStr for Size {
    type Err = BadSize;

    fn from_str(text: &str) -> Result<Self, BadSize> {
        parse_bytes(text).map(Self)
    }
}

/// The exact size, in the largest binary unit that divides it.
impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let power = self.0.lowest_one().map_or(0, |bit| (bit / 10).min(4));
        write!(f, "{}{}", self.0 >> (power * 10), ["B", "KiB", "MiB", "GiB", "TiB"][power as usize])
    }
}

/// How far a size may grow.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Growth {
    /// By a share of itself.
    Percent(f64),
    /// By a fixed size.
    Bytes(u64),
}

impl Growth {
    /// The most that `figure` may grow to.
    pub fn added_to(self, figure: u64) -> u64 {
        figure.saturating_add(match self {
            Self::Percent(percent) => (figure as f64 * percent / 100.0) as u64,
            Self::Bytes(bytes) => bytes,
        })
    }
}

impl FromStr for Growth {
    type Err = String;

    /// A bare number other than 0 is refused, since it could mean percent or bytes.
    fn from_str(text: &str) -> Result<Self, String> {
        let growth = match text.trim().strip_suffix('%') {
            Some(percent) => percent.trim_end().parse().ok().filter(|it| (0.0..=1e6).contains(it)).map(Self::Percent),
            None if text.trim().parse().is_ok_and(|number: f64| number != 0.0) => None,
            None => parse_bytes(text).ok().map(Self::Bytes),
        };
        growth.ok_or_else(|| format!("{text:?} is neither a share, as \"10%\", nor a size with a unit, as \"50MiB\""))
    }
}

/// Reads text or an integer through `FromStr`, so that a file and the command line accept the same.
struct Amount<T>(&'static str, PhantomData<T>);

impl<T: FromStr<Err: fmt::Display>> Visitor<'_> for Amount<T> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0)
    }

    fn visit_i64<E: de::Error>(self, number: i64) -> Result<T, E> {
        self.visit_str(&number.to_string())
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<T, E> {
        text.parse().map_err(E::custom)
    }
}

macro_rules! amount {
    ($name:ident, $expected:literal) => {
        impl<'de> Deserialize<'de> for $name {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                deserializer.deserialize_any(Amount($expected, PhantomData))
            }
        }

        impl JsonSchema for $name {
            fn schema_name() -> Cow<'static, str> {
                stringify!($name).into()
            }

            fn json_schema(_: &mut SchemaGenerator) -> Schema {
                json_schema!({ "description": $expected, "type": ["integer", "string"], "minimum": 0 })
            }
        }
    };
}

amount!(Size, "a whole number of bytes, or a size in quotes such as \"2GiB\"");
amount!(Growth, "a share or a size in quotes, such as \"10%\" or \"50MiB\"");

#[cfg(test)]
mod tests {
    use super::*;

    proptest::proptest! {
        #[test]
        fn a_written_size_reads_back_exactly(mantissa in 0u64..1 << 20, shift in 0..43) {
            let size = Size(mantissa << shift);
            assert_eq!(size.to_string().parse(), Ok(size));
        }
    }

    #[test]
    fn growth_needs_its_unit() {
        let most = |text: &str| text.parse().map(|growth: Growth| growth.added_to(1000)).ok();
        assert_eq!(["10%", "2.5 %", "1k", "0"].map(most), [1100, 1025, 2024, 1000].map(Some));
        assert_eq!(["10", "0.1", "-1%", "NaN%", "2,5%"].map(most), [None; 5]);
    }
}
