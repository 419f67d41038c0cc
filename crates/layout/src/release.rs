//! JDK version numbers.

use std::fmt;

/// A JDK release, such as 8u20 or 21.0.2. Later releases compare greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Release {
    /// The feature release: 8, 17, 21.
    pub feature: u32,
    /// The update, or [`Release::LATEST_UPDATE`] where none is named.
    pub update: u32,
}

impl Release {
    /// Stands for whichever update is the latest.
    pub const LATEST_UPDATE: u32 = u32::MAX;

    /// One update of a feature release.
    pub const fn new(feature: u32, update: u32) -> Self {
        Self { feature, update }
    }

    /// The latest update of a feature release.
    pub const fn latest(feature: u32) -> Self {
        Self::new(feature, Self::LATEST_UPDATE)
    }

    /// Reads the `java.version` property: `1.8.0_472`, `21.0.2`, `25` or `26-ea`.
    pub fn from_java_version(version: &str) -> Option<Self> {
        let numeric = version.split(['-', '+']).next()?;
        let numbers: Vec<u32> = numeric.split(['.', '_']).map_while(|part| part.parse().ok()).collect();
        match numbers[..] {
            [1, feature @ 2..=8, ref rest @ ..] => Some(Self::new(feature, rest.get(1).copied().unwrap_or(0))),
            [feature @ 9..100, ref rest @ ..] => Some(Self::new(feature, rest.get(1).copied().unwrap_or(0))),
            _ => None,
        }
    }
}

impl fmt::Display for Release {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self { feature, update: 0 | Self::LATEST_UPDATE } => write!(f, "{feature}"),
            Self { feature: feature @ ..=8, update } => write!(f, "{feature}u{update}"),
            Self { feature, update } => write!(f, "{feature}.0.{update}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn java_version_is_read_in_both_numbering_schemes() {
        let read = |version| Release::from_java_version(version).map(|release| release.to_string());
        assert_eq!(read("1.8.0_472").as_deref(), Some("8u472"));
        assert_eq!(read("1.7.0-internal").as_deref(), Some("7"));
        assert_eq!(read("17.0.18-internal").as_deref(), Some("17.0.18"));
        assert_eq!(read("11.0.9.1").as_deref(), Some("11.0.9"));
        assert_eq!(read("26-ea").as_deref(), Some("26"));
        assert_eq!(read("\0\0\0\0"), None);
        assert_eq!(read("000000"), None);
    }
}
