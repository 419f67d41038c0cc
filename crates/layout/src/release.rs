//! JDK version numbers.

use std::fmt;
use std::str::FromStr;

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

    /// The newest feature release whose rules are known.
    pub const NEWEST_KNOWN: u32 = 27;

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

/// Text that names no release.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("write a JDK release as 21, 8, 7u5, 17.0.2 or 1.8.0_472")]
pub struct BadRelease;

/// Reads a release as people write it. With no update named, it is the latest.
impl FromStr for Release {
    type Err = BadRelease;

    fn from_str(text: &str) -> Result<Self, BadRelease> {
        let short = text.strip_prefix("1.").unwrap_or(text);
        let release = match short.split_once('u').map(|(feature, update)| (feature.parse(), update.parse())) {
            Some((Ok(feature), Ok(update))) => Some(Self::new(feature, update)),
            _ if short.contains('.') => Self::from_java_version(text),
            _ => short.parse().ok().map(Self::latest),
        };
        release.ok_or(BadRelease)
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
    fn a_release_without_an_update_is_its_latest() {
        assert_eq!(["7", "1.7"].map(str::parse), [Ok(Release::latest(7)); 2]);
        assert_eq!(["7u5", "1.7.0_05"].map(str::parse), [Ok(Release::new(7, 5)); 2]);
        assert_eq!(["7u", "", "latest"].map(Release::from_str), [Err(BadRelease); 3]);
    }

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
