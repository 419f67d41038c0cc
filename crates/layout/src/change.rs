//! Moves from one JVM to another, and refuses a JVM that cannot exist.

use std::ops::RangeInclusive;

use crate::{Jvm, Release};

/// The releases that can be asked for. Those not yet published follow the latest known rules.
const RELEASES: RangeInclusive<u32> = 6..=40;

/// Settings to change. What is `None` stays as it is, unless the new release changes its default or lacks the option.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct JvmChange {
    /// The JDK.
    pub release: Option<Release>,
    /// 32 or 64.
    pub bits: Option<u32>,
    /// `-XX:±UseCompactObjectHeaders`.
    pub compact_headers: Option<bool>,
    /// `-XX:±UseCompressedOops`.
    pub compressed_oops: Option<bool>,
    /// `-XX:±UseCompressedClassPointers`.
    pub compressed_class_pointers: Option<bool>,
    /// `-XX:ObjectAlignmentInBytes`.
    pub alignment: Option<u32>,
    /// `-XX:±CompactStrings`.
    pub compact_strings: Option<bool>,
}

/// A JVM that does not exist or would not start.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{reason}")]
pub struct ImpossibleJvm {
    /// Why not.
    pub reason: String,
    /// The settings to add or replace to get the nearest JVM that does.
    pub nearest: JvmChange,
}

fn refuse<T>(reason: impl Into<String>, nearest: JvmChange) -> Result<T, ImpossibleJvm> {
    Err(ImpossibleJvm { reason: reason.into(), nearest })
}

impl JvmChange {
    /// Changes nothing.
    pub const NONE: Self = Self {
        release: None,
        bits: None,
        compact_headers: None,
        compressed_oops: None,
        compressed_class_pointers: None,
        alignment: None,
        compact_strings: None,
    };

    /// Changes only the feature release.
    pub const fn to_jdk(feature: u32) -> Self {
        Self { release: Some(Release::latest(feature)), ..Self::NONE }
    }

    /// The JVM that `base` becomes.
    pub fn apply(&self, base: Jvm) -> Result<Jvm, ImpossibleJvm> {
        if *self == Self::NONE {
            return Ok(base);
        }
        self.check_ranges()?;
        let release = self.release.unwrap_or(base.release);
        let jvm = Jvm { compact_strings: self.compact_strings(base, release)?, ..Jvm::standard(release) };
        if self.bits.unwrap_or(base.word * 8) == 32 {
            return self.check_32_bit().map(|()| Jvm { word: 4, header: 8, ..jvm });
        }
        let base = if base.word == 8 { base } else { Jvm::standard(base.release) };
        let reference = if self.compressed_oops.unwrap_or(base.reference == 4) { 4 } else { 8 };
        let jvm = Jvm { reference, alignment: self.alignment.unwrap_or(base.alignment), ..jvm };
        let header = if self.compact_headers(base, jvm)? { 8 } else { 8 + self.class_pointer_bytes(base, jvm)? };
        Ok(Jvm { header, ..jvm })
    }

    fn check_ranges(&self) -> Result<(), ImpossibleJvm> {
        let (oldest, newest) = RELEASES.into_inner();
        if let Some(Release { feature, .. }) = self.release.filter(|release| !RELEASES.contains(&release.feature)) {
            let nearest = Self::to_jdk(if feature < oldest { oldest } else { Release::NEWEST_KNOWN });
            return refuse(format!("JDK {feature} is not a release from {oldest} to {newest}"), nearest);
        }
        if let Some(bits) = self.bits.filter(|bits| !matches!(bits, 32 | 64)) {
            let nearest = Self { bits: Some(if bits < 48 { 32 } else { 64 }), ..Self::NONE };
            return refuse(format!("a JVM has 32 or 64 bits, not {bits}"), nearest);
        }
        let Some(wanted) = self.alignment else { return Ok(()) };
        let valid = (3..=Jvm::MAX_ALIGNMENT.ilog2()).map(|power| 1_u32 << power);
        match valid.rev().min_by_key(|valid| valid.abs_diff(wanted)) {
            alignment if alignment == Some(wanted) => Ok(()),
            alignment => refuse(
                format!("the object alignment is a power of two from 8 to {}, not {wanted}", Jvm::MAX_ALIGNMENT),
                Self { alignment, ..Self::NONE },
            ),
        }
    }

    fn check_32_bit(&self) -> Result<(), ImpossibleJvm> {
        let lacks = match *self {
            Self { compact_headers: Some(true), .. } => "has no compact headers: its header is 8 bytes already",
            Self { compressed_oops: Some(true), .. } | Self { compressed_class_pointers: Some(true), .. } => {
                "compresses no pointers: they are 4 bytes already"
            }
            Self { alignment: Some(9..), .. } => "always aligns objects to 8 bytes",
            _ => return Ok(()),
        };
        refuse(format!("a 32-bit JVM {lacks}"), Self { bits: Some(64), ..Self::NONE })
    }

    fn compact_strings(&self, base: Jvm, release: Release) -> Result<bool, ImpossibleJvm> {
        if release.feature < 9 && self.compact_strings == Some(true) {
            return refuse(format!("JDK {release} has no compact Strings: they came in 9"), Self::to_jdk(9));
        }
        Ok(release.feature >= 9 && self.compact_strings.unwrap_or(base.compact_strings || base.release.feature < 9))
    }

    /// `to` has its release's default header.
    fn compact_headers(&self, base: Jvm, to: Jvm) -> Result<bool, ImpossibleJvm> {
        // Experimental in 24 (JEP 450), a product option in 25 (JEP 519).
        let exist = to.release.feature >= 24;
        let wide_class_pointers = self.compressed_class_pointers == Some(false);
        match self.compact_headers {
            Some(true) if !exist => refuse(
                format!("JDK {} has no compact headers: they came in 25, after a trial in 24", to.release),
                Self::to_jdk(25),
            ),
            Some(true) if wide_class_pointers => refuse(
                "compact headers need compressed class pointers",
                Self { compressed_class_pointers: Some(true), ..Self::NONE },
            ),
            Some(wanted) => Ok(wanted),
            None => {
                let same_default = Jvm::standard(base.release).header == to.header;
                Ok(exist && !wide_class_pointers && if same_default { base } else { to }.has_compact_headers())
            }
        }
    }

    fn class_pointer_bytes(&self, base: Jvm, to: Jvm) -> Result<u32, ImpossibleJvm> {
        let has_option = to.release.feature >= 8;
        match self.compressed_class_pointers {
            Some(true) if to.forces_wide_class_pointers() => refuse(
                format!("JDK {} compresses class pointers only if it compresses references", to.release),
                Self::to_jdk(15),
            ),
            Some(false) if !has_option && to.reference == 4 => refuse(
                format!("JDK {} compresses class pointers whenever it compresses references", to.release),
                Self { compressed_oops: Some(false), ..Self::NONE },
            ),
            Some(compressed) => Ok(if compressed { 4 } else { 8 }),
            None if to.forces_wide_class_pointers() || has_option && base.chose_wide_class_pointers() => Ok(8),
            None => Ok(4),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const NONE: JvmChange = JvmChange::NONE;
    const WIDE: JvmChange = JvmChange { compressed_oops: Some(false), ..NONE };
    const COMPACT: JvmChange = JvmChange { compact_headers: Some(true), ..NONE };
    const WIDE_CLASS: JvmChange = JvmChange { compressed_class_pointers: Some(false), ..NONE };

    fn after(jdk: u32, changes: &[JvmChange]) -> Jvm {
        changes.iter().fold(Jvm::standard(Release::latest(jdk)), |jvm, change| change.apply(jvm).unwrap())
    }

    #[test]
    fn before_15_class_pointers_follow_references() {
        assert_eq!(after(11, &[WIDE]).header, 16);
        assert_eq!(after(15, &[WIDE]).header, 12);
        assert_eq!(after(8, &[WIDE, JvmChange { compressed_oops: Some(true), ..NONE }]).header, 12);
        let moved = after(8, &[WIDE, JvmChange::to_jdk(21)]);
        assert_eq!((moved.header, moved.reference), (12, 8));
    }

    #[test]
    fn a_choice_outlasts_a_new_release_unless_its_default_changes() {
        assert_eq!(after(17, &[WIDE_CLASS, JvmChange::to_jdk(25)]).header, 16);
        assert_eq!(after(25, &[COMPACT, JvmChange::to_jdk(26)]).header, 8);
        assert_eq!(after(25, &[COMPACT, JvmChange::to_jdk(21)]).header, 12);
        assert_eq!(after(21, &[JvmChange::to_jdk(27)]).header, 8);
        assert_eq!(after(27, &[JvmChange { compact_headers: Some(false), ..NONE }, WIDE]).header, 12);
        assert!(after(8, &[JvmChange::to_jdk(9)]).compact_strings);
        assert!(
            !after(11, &[JvmChange { compact_strings: Some(false), ..NONE }, JvmChange::to_jdk(21)]).compact_strings
        );
    }

    #[test]
    fn a_move_to_64_bits_takes_the_defaults() {
        let bits = |bits| JvmChange { bits: Some(bits), ..NONE };
        assert_eq!(after(25, &[WIDE, bits(32), bits(64)]), after(25, &[]));
    }

    #[test]
    fn an_impossible_jvm_comes_with_the_nearest_possible_one() {
        let nearest = |change: JvmChange| change.apply(after(17, &[])).unwrap_err().nearest;
        assert_eq!(nearest(COMPACT), JvmChange::to_jdk(25));
        assert_eq!(nearest(JvmChange::to_jdk(5)), JvmChange::to_jdk(6));
        assert_eq!(nearest(JvmChange { alignment: Some(12), ..NONE }).alignment, Some(16));
        assert_eq!(nearest(JvmChange { alignment: Some(512), ..NONE }).alignment, Some(256));
        assert_eq!(nearest(JvmChange { bits: Some(32), ..COMPACT }).bits, Some(64));
    }
}
