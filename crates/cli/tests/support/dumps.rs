//! The dumps that tests read, and ways into the JSON about them.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::io::Read;
use std::path::Path;

use heapfold_dump_builder::HeapBuilder;
use serde_json::Value;
use tempfile::NamedTempFile;

use super::{json, repository};

/// The demo, from JDK 21.
pub const SHOP: &str = "crates/cli/assets/shop.hprof.gz";

/// Forty Strings in every kind of container, from JDK 8 and from JDK 25 with the flag. Both hold [`SECRET`].
pub const CONTAINERS: [&str; 2] =
    ["crates/cli/tests/fixtures/dumps/containers-8.hprof.gz", "crates/cli/tests/fixtures/dumps/containers-25.hprof.gz"];

pub const SECRET: &str = "hunter2-correct-horse";

/// A class name that would be markup, a cell's end, SQL or a terminal's command if it were not kept as text.
pub const HOSTILE: &str = "evil.<script>|`x`\"');DROP TABLE dumps;--\u{1b}[2J\n]]>&@all\u{ffff}";

/// A heap with `copies` instances of `class`, whose field `name` holds a String of the same eight letters in each.
/// Each copy after the first wastes an array of 24 bytes.
pub fn repeated_names(class: &str, copies: usize) -> HeapBuilder {
    let mut heap = HeapBuilder::jdk(21);
    let class = heap.class_with_references(class, &["name", "spare"]);
    for _ in 0..copies {
        let name = heap.string("teaspoon");
        let holder = heap.instance(class, &[name]);
        heap.root(holder);
    }
    heap
}

/// Some bytes in a file that is removed when this is dropped.
pub struct Saved(NamedTempFile);

impl Saved {
    pub fn new(bytes: impl AsRef<[u8]>) -> Self {
        let file = NamedTempFile::new().unwrap();
        std::fs::write(&file, bytes).unwrap();
        Self(file)
    }

    pub fn path(&self) -> &str {
        self.0.path().to_str().unwrap()
    }
}

/// The contents of a gzipped fixture.
pub fn unpacked(fixture: &str) -> Vec<u8> {
    let mut bytes = Vec::new();
    let file = std::fs::File::open(repository().join(fixture)).unwrap();
    flate2::read::MultiGzDecoder::new(file).read_to_end(&mut bytes).unwrap();
    bytes
}

/// The row of a list whose `key` is `name`.
#[track_caller]
pub fn row<'a>(rows: &'a Value, key: &str, name: &str) -> &'a Value {
    let found = rows.as_array().expect("it is a list").iter().find(|row| row[key] == name);
    found.unwrap_or_else(|| panic!("no row has {name} as its {key}"))
}

/// Checks `histo` against the JVM's own histogram, allowing for what no dump holds.
#[track_caller]
pub fn assert_histogram_is_the_jvm_s(dump: impl AsRef<OsStr>, histogram: &Path) {
    let ours = json(["histo".as_ref(), dump.as_ref()]);
    let jdk = ours["dump"]["jdk"].as_u64().unwrap();
    let mut excess = BTreeMap::<String, [i64; 2]>::new();
    let mut add = |name: &str, [instances, bytes]: [i64; 2]| {
        // A generated class's address differs in its spelling, and a collector's filler is dumped as `int[]`.
        let name = if name.contains("jdk.internal.vm.Filler") { "[I" } else { name.split('/').next().unwrap() };
        let sums = excess.entry(name.trim_end_matches(';').to_owned()).or_default();
        *sums = [sums[0] + instances, sums[1] + bytes];
    };
    for row in ours["classes"].as_array().unwrap() {
        add(row["name"].as_str().unwrap(), ["instances", "bytes"].map(|key| row[key].as_i64().unwrap()));
    }
    for line in std::fs::read_to_string(histogram).unwrap().lines() {
        if let [rank, instances, bytes, name, ..] = line.split_whitespace().collect::<Vec<_>>()[..]
            && rank.ends_with(':')
        {
            add(name, [instances, bytes].map(|figure| -figure.parse::<i64>().unwrap()));
        }
    }
    assert!(excess.len() > 100);
    excess.retain(|name, &mut [instances, bytes]| match name.as_str() {
        // The permanent generation's metadata.
        "[[I" | "java.lang.Class" if jdk == 7 => false,
        _ if name.starts_with('<') => false,
        // The archived mirrors of classes that were never loaded, and a sentinel that the writer hides.
        "java.lang.Class" if jdk >= 17 && instances < 0 => false,
        "java.lang.Object" if jdk <= 10 && instances == -1 => false,
        _ => [instances, bytes] != [0, 0],
    });
    assert_eq!(excess, BTreeMap::new(), "in {}", histogram.display());
}
