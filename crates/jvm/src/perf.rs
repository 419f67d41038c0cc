//! Reads the counters that a JVM publishes in its `hsperfdata` file.
//!
//! A 32-byte header gives the byte order and the first entry. Each entry gives its own length, and the offsets of its
//! name and its value, which is a 64-bit integer or NUL-ended text.

use std::collections::HashMap;

const MAGIC: [u8; 4] = [0xca, 0xfe, 0xc0, 0xc0];
const MAJOR_VERSION: u8 = 2;
const ENTRY_HEADER_BYTES: usize = 20;

/// A JVM's counters at one moment.
#[derive(Debug, Default)]
pub struct Counters {
    numbers: HashMap<String, i64>,
    texts: HashMap<String, String>,
}

impl Counters {
    /// Returns `None` unless `file` comes from a JVM that has finished starting. A damaged entry ends the list.
    pub fn parse(file: &[u8]) -> Option<Self> {
        let (&MAGIC, &[order, MAJOR_VERSION, _, 1, ..]) = file.split_first_chunk()? else { return None };
        let order = if order == 1 { ByteOrder::Little } else { ByteOrder::Big };
        let mut counters = Self::default();
        let mut entries = file.get(order.offset(file, 24)?..)?;
        for _ in 0..order.offset(file, 28)? {
            let length = order.offset(entries, 0).filter(|&length| length >= ENTRY_HEADER_BYTES);
            let entry = length.and_then(|length| entries.split_off(..length));
            if entry.and_then(|entry| counters.insert(entry, order)).is_none() {
                break;
            }
        }
        Some(counters)
    }

    /// The counter called `name`, unless it is missing or negative.
    pub fn number(&self, name: &str) -> Option<u64> {
        u64::try_from(*self.numbers.get(name)?).ok()
    }

    /// The text called `name`.
    pub fn text(&self, name: &str) -> Option<&str> {
        self.texts.get(name).map(String::as_str)
    }

    /// The counter called `name`, which counts clock ticks, in seconds.
    pub fn seconds(&self, name: &str) -> Option<f64> {
        let ticks_per_second = self.number("sun.os.hrt.frequency").filter(|&ticks| ticks > 0)?;
        Some(self.number(name)? as f64 / ticks_per_second as f64)
    }

    /// Bytes in use in every space of the heap, garbage included.
    pub fn heap_used_bytes(&self) -> u64 {
        let spaces =
            self.numbers.keys().filter(|name| name.starts_with("sun.gc.generation.") && name.ends_with(".used"));
        spaces.filter_map(|name| self.number(name)).fold(0, u64::saturating_add)
    }

    fn insert(&mut self, entry: &[u8], order: ByteOrder) -> Option<()> {
        let name = text(entry.get(order.offset(entry, 4)?..)?);
        let value = entry.get(order.offset(entry, 16)?..)?;
        match entry[12] {
            b'J' => drop(self.numbers.insert(name, order.number(*value.first_chunk()?))),
            b'B' => drop(self.texts.insert(name, text(value))),
            _ => {}
        }
        Some(())
    }
}

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(&bytes[..memchr::memchr(0, bytes).unwrap_or(bytes.len())]).into_owned()
}

#[derive(Clone, Copy)]
enum ByteOrder {
    Little,
    Big,
}

impl ByteOrder {
    fn offset(self, bytes: &[u8], at: usize) -> Option<usize> {
        let bytes = *bytes.get(at..)?.first_chunk()?;
        let offset = match self {
            Self::Little => i32::from_le_bytes(bytes),
            Self::Big => i32::from_be_bytes(bytes),
        };
        offset.try_into().ok()
    }

    fn number(self, bytes: [u8; 8]) -> i64 {
        match self {
            Self::Little => i64::from_le_bytes(bytes),
            Self::Big => i64::from_be_bytes(bytes),
        }
    }
}
