//! A JVM in words, and as the options that start it.

use std::fmt;

use crate::Jvm;

impl Jvm {
    /// The options that give this layout on its release, with a heap under 32 GiB and any collector but ZGC.
    pub fn options(&self) -> Vec<String> {
        let standard = Self::standard(self.release);
        let compact = self.has_compact_headers();
        let alignment = format!("-XX:ObjectAlignmentInBytes={}", self.alignment);
        chosen([
            (compact && self.release.feature == 24, "-XX:+UnlockExperimentalVMOptions"),
            (compact && !standard.has_compact_headers(), "-XX:+UseCompactObjectHeaders"),
            (self.header > standard.header && standard.has_compact_headers(), "-XX:-UseCompactObjectHeaders"),
            (self.reference == 8, "-XX:-UseCompressedOops"),
            (self.chose_wide_class_pointers(), "-XX:-UseCompressedClassPointers"),
            (self.alignment != standard.alignment, &alignment),
            (standard.compact_strings && !self.compact_strings, "-XX:-CompactStrings"),
        ])
    }
}

/// As in `JDK 21, 64-bit, compressed references`, followed by whatever else changes sizes.
impl fmt::Display for Jvm {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let words = chosen([
            (true, &format!("JDK {}, {}-bit", self.release, self.word * 8)),
            (self.reference < self.word, "compressed references"),
            (self.reference == 8, "8-byte references"),
            (self.has_compact_headers(), "compact headers"),
            (self.header == 16, "16-byte headers"),
            (self.alignment != 8, &format!("{}-byte alignment", self.alignment)),
            (self.release.feature >= 9 && !self.compact_strings, "no compact Strings"),
        ]);
        f.pad(&words.join(", "))
    }
}

fn chosen<const N: usize>(choices: [(bool, &str); N]) -> Vec<String> {
    choices.into_iter().filter(|&(applies, _)| applies).map(|(_, text)| text.to_owned()).collect()
}

#[cfg(test)]
mod tests {
    use crate::{Jvm, Release};

    #[test]
    fn only_what_differs_from_the_release_needs_an_option() {
        assert_eq!(Jvm::default().to_string(), "JDK 21, 64-bit, compressed references");
        let jvm = |jdk, header, reference| Jvm { header, reference, ..Jvm::standard(Release::latest(jdk)) };
        assert_eq!(jvm(8, 16, 8).options(), ["-XX:-UseCompressedOops"]);
        assert_eq!(jvm(17, 16, 8).options(), ["-XX:-UseCompressedOops", "-XX:-UseCompressedClassPointers"]);
        assert_eq!(jvm(25, 8, 4).options(), ["-XX:+UseCompactObjectHeaders"]);
        assert!(jvm(27, 8, 4).options().is_empty());
    }
}
