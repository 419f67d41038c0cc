//! Lets parsed records land in a heap.

use std::fmt;

use serde::de::{self, DeserializeSeed, Unexpected, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::{Heap, Str};

scoped_tls::scoped_thread_local!(static CURRENT: Heap);

impl Heap {
    /// Runs `parse`, during which each [`Str`] that this thread deserialises goes to this heap. Outside any scope
    /// they go to [`Heap::global`]. `&Heap` is also a `DeserializeSeed`.
    ///
    /// ```
    /// use heapfold_heap::{Heap, Str};
    ///
    /// #[derive(serde::Deserialize)]
    /// struct Order {
    ///     region: Str,
    /// }
    ///
    /// let heap = Heap::builder().build();
    /// let json = r#"[{"region": "US-EAST"}, {"region": "US-EAST"}]"#;
    /// let orders: Vec<Order> = heap.scope(|| serde_json::from_str(json))?;
    /// heap.collect();
    /// assert_eq!(orders[1].region, "US-EAST");
    /// assert_eq!(heap.stats().total.deduplicated, 1);
    /// # Ok::<(), serde_json::Error>(())
    /// ```
    pub fn scope<R>(&self, parse: impl FnOnce() -> R) -> R {
        CURRENT.set(self, parse)
    }
}

impl Serialize for Str {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.with(|text| serializer.serialize_str(text))
    }
}

impl<'de> Deserialize<'de> for Str {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if CURRENT.is_set() {
            CURRENT.with(|heap| heap.deserialize(deserializer))
        } else {
            Heap::global().deserialize(deserializer)
        }
    }
}

impl<'de> DeserializeSeed<'de> for &Heap {
    type Value = Str;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Str, D::Error> {
        deserializer.deserialize_str(AllocIn(self))
    }
}

struct AllocIn<'a>(&'a Heap);

impl Visitor<'_> for AllocIn<'_> {
    type Value = Str;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a string")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Str, E> {
        self.0.try_alloc(text).map_err(E::custom)
    }

    fn visit_bytes<E: de::Error>(self, bytes: &[u8]) -> Result<Str, E> {
        let text = str::from_utf8(bytes).map_err(|_| E::invalid_value(Unexpected::Bytes(bytes), &self))?;
        self.visit_str(text)
    }
}
