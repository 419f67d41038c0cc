//! Works out which JVM wrote a dump. The format records neither the JDK nor the object layout.

use heapfold_hprof::Header;
use heapfold_layout::{Jvm, Release, STRING_CLASS};

use super::Classes;
use super::census::Census;

/// What the user knows better than the dump.
#[derive(Clone, Copy, Debug, Default)]
pub struct Assumptions {
    /// The JDK.
    pub release: Option<Release>,
    /// The header, reference and alignment, in bytes.
    pub layout: Option<[u32; 3]>,
}

/// The kind of virtual machine that wrote a dump.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Runtime {
    /// OpenJDK and its builds.
    Hotspot,
    /// Android's ART or Dalvik.
    Android,
    /// A GraalVM native image.
    NativeImage,
}

/// The JVM that wrote a dump, and how sure that is.
#[derive(Clone, Copy, Debug)]
pub struct Inference {
    /// The JVM. Where the dump does not name its release, this has the nearest that its classes allow.
    pub jvm: Jvm,
    /// Whether the release was read or given, and not guessed.
    pub knows_release: bool,
    /// The kind of virtual machine.
    pub runtime: Runtime,
    /// Where the layout comes from.
    pub evidence: &'static str,
    /// Whether the layout is certain, so that sizes are exact.
    pub is_exact: bool,
}

pub(crate) fn infer(
    classes: &Classes,
    census: &Census,
    header: Header,
    stated: Option<Release>,
    assumed: Assumptions,
) -> Inference {
    let runtime = runtime(classes, header);
    let known = assumed.release.or(stated.or_else(|| jdk_6(classes)).filter(|_| runtime != Runtime::Android));
    let release = known.unwrap_or_else(|| guess_release(classes));
    let aligned = (census.ids_are_addresses() && census.id_bits != 0).then(|| census.id_bits.isolate_lowest_one());
    let alignment = aligned.map_or(8, |alignment| alignment.min(Jvm::MAX_ALIGNMENT.into()) as u32);

    let standard = Jvm::standard(release);
    let usual = if header.id_bytes == 4 || runtime != Runtime::Hotspot { [8, 4] } else { [standard.header, 4] };
    let ([header_bytes, reference], evidence, is_exact) = match assumed.layout {
        Some([header, reference, _]) => ([header, reference], "given", true),
        None if runtime != Runtime::Hotspot => (usual, "assumed, since this is no HotSpot JVM", false),
        None if let Some(widths) = from_unsafe(classes) => {
            (widths, "read from the JVM's array offsets and addresses", true)
        }
        None if header.id_bytes == 4 && aligned.is_some() => (usual, "that of every 32-bit JVM", true),
        None if let Some(widths) = from_string_gap(classes, census) => {
            (widths, "read from the gaps between addresses", true)
        }
        None => (usual, "assumed, since the dump shows none", false),
    };

    // The old profiling agent writes 4-byte ids on 64-bit JVMs too.
    let is_32_bit = header.id_bytes == 4 && header_bytes == 8;
    let jvm = Jvm {
        release,
        word: if is_32_bit { 4 } else { 8 },
        header: header_bytes,
        reference,
        alignment: assumed.layout.map_or(alignment, |[.., alignment]| alignment),
        compact_strings: classes
            .static_bits(STRING_CLASS, "COMPACT_STRINGS")
            .map_or(standard.compact_strings, |on| on != 0),
    };
    Inference {
        jvm,
        knows_release: known.is_some(),
        runtime,
        evidence,
        is_exact: is_exact && runtime == Runtime::Hotspot,
    }
}

fn runtime(classes: &Classes, header: Header) -> Runtime {
    // A build tool or a test can load Android's or GraalVM's classes too, but then HotSpot's loaders are there.
    let has_boot_class =
        |prefix| classes.iter().any(|(_, class)| class.name.starts_with(prefix) && class.loader.0 == 0);
    if header.is_android || has_boot_class("dalvik.system.") {
        Runtime::Android
    } else if has_boot_class("com.oracle.svm.core.") {
        Runtime::NativeImage
    } else {
        Runtime::Hotspot
    }
}

/// The header and reference widths, from the constants that `Unsafe` has from JDK 7 on.
fn from_unsafe(classes: &Classes) -> Option<[u32; 2]> {
    ["jdk.internal.misc.Unsafe", "sun.misc.Unsafe"].into_iter().find_map(|class| {
        let header = match classes.static_bits(class, "ARRAY_BYTE_BASE_OFFSET")? {
            12 => 8,
            16 => 12,
            20 | 24 => 16,
            _ => return None,
        };
        let reference =
            classes.static_bits(class, "ARRAY_OBJECT_INDEX_SCALE").filter(|scale| matches!(scale, 4 | 8))?;
        Some([header, reference as u32])
    })
}

/// The same on JDK 6, whose 64-bit Strings take 32 bytes with compressed references and 40 without.
fn from_string_gap(classes: &Classes, census: &Census) -> Option<[u32; 2]> {
    let string = classes.by_name(STRING_CLASS).filter(|&string| classes.slot(string, "offset").is_some())?;
    match census.instances[usize::from(string)].min_gap {
        32 => Some([12, 4]),
        40 => Some([16, 8]),
        _ => None,
    }
}

/// JDK 6's 32-bit client JVM leaves its version constant null. A class new in 6 and none new in 7 tell instead.
fn jdk_6(classes: &Classes) -> Option<Release> {
    let has = |class| classes.by_name(class).is_some();
    let lacks_version = classes.static_bits("sun.misc.Version", "java_version") == Some(0);
    let is_6 = has("java.util.concurrent.locks.AbstractOwnableSynchronizer") && !has("java.lang.AutoCloseable");
    (lacks_version && is_6).then_some(Release::latest(6))
}

/// A release with the right size rules, for a dump whose version String is wiped or cut off.
fn guess_release(classes: &Classes) -> Release {
    let has = |class, field| classes.by_name(class).and_then(|class| classes.slot(class, field)).is_some();
    Release::latest(match () {
        _ if has("java.lang.Class", "modifiers") => 25,
        _ if has("java.lang.Thread", "holder") => 21,
        _ if has(STRING_CLASS, "hashIsZero") => 17,
        _ if has(STRING_CLASS, "coder") => 11,
        _ if has(STRING_CLASS, "hash32") => 7,
        _ if has(STRING_CLASS, "offset") => 6,
        _ if has(STRING_CLASS, "value") => 8,
        _ => Jvm::default().release.feature,
    })
}
