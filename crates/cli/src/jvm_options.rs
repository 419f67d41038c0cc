//! The options that describe a JVM, shared by every command that computes sizes for one.

use heapfold_layout::{Jvm, JvmChange, Release};

use crate::failure::Failure;

/// Changes to a default JVM, or to a dump's. Of an option and its opposite the last one counts, as on a JVM.
#[derive(clap::Args, Clone, Copy)]
#[command(next_help_heading = "JVM")]
pub struct JvmOptions {
    /// The JDK, as 21, 8 or 7u5
    #[arg(long, value_name = "N")]
    jdk: Option<Release>,
    /// A 32-bit or a 64-bit JVM
    #[arg(long, value_name = "32|64")]
    bits: Option<u32>,
    /// 8-byte object headers, from JDK 24 and the default from 27
    #[arg(long, overrides_with = "no_compact_headers")]
    compact_headers: bool,
    /// 12-byte or 16-byte object headers
    #[arg(long)]
    no_compact_headers: bool,
    /// 4-byte references
    #[arg(long, overrides_with = "no_compressed_oops")]
    compressed_oops: bool,
    /// 8-byte references, as under ZGC or in a heap of 32 GiB or more
    #[arg(long)]
    no_compressed_oops: bool,
    /// 4-byte class pointers
    #[arg(long, overrides_with = "no_compressed_class_pointers")]
    compressed_class_pointers: bool,
    /// 8-byte class pointers, which make 16-byte headers
    #[arg(long)]
    no_compressed_class_pointers: bool,
    /// One byte a character for Latin-1 text, the default from JDK 9
    #[arg(long, overrides_with = "no_compact_strings")]
    compact_strings: bool,
    /// Two bytes a character for all text
    #[arg(long)]
    no_compact_strings: bool,
    /// Objects start at multiples of N bytes: a power of two from 8 to 256
    #[arg(long, value_name = "N")]
    alignment: Option<u32>,
}

impl JvmOptions {
    /// Whether any of the options was given.
    pub fn any(&self) -> bool {
        self.change() != JvmChange::NONE
    }

    /// The JVM that the options make of `base`.
    pub fn apply(&self, base: Jvm) -> Result<Jvm, Failure> {
        self.change().apply(base).map_err(|impossible| {
            Failure::usage(&impossible).help(format!("the nearest valid choice is {}", spell(impossible.nearest)))
        })
    }

    /// The options as plain settings.
    pub fn change(&self) -> JvmChange {
        let switch = |on: bool, off: bool| (on || off).then_some(on);
        JvmChange {
            release: self.jdk,
            bits: self.bits,
            compact_headers: switch(self.compact_headers, self.no_compact_headers),
            compressed_oops: switch(self.compressed_oops, self.no_compressed_oops),
            compressed_class_pointers: switch(self.compressed_class_pointers, self.no_compressed_class_pointers),
            alignment: self.alignment,
            compact_strings: switch(self.compact_strings, self.no_compact_strings),
        }
    }
}

/// The options that ask for a change.
pub fn spell(change: JvmChange) -> String {
    let switch = |name, on: Option<bool>| on.map(|on| format!("--{}{name}", if on { "" } else { "no-" }));
    let options = [
        change.release.map(|release| format!("--jdk {release}")),
        change.bits.map(|bits| format!("--bits {bits}")),
        switch("compact-headers", change.compact_headers),
        switch("compressed-oops", change.compressed_oops),
        switch("compressed-class-pointers", change.compressed_class_pointers),
        switch("compact-strings", change.compact_strings),
        change.alignment.map(|alignment| format!("--alignment {alignment}")),
    ];
    options.into_iter().flatten().collect::<Vec<_>>().join(" ")
}
