//! Remembers the latest answers of a lookup that an inner loop makes for every object.
//!
//! A few keys, such as the common classes, make up nearly all lookups. Finding one here is a multiplication and
//! a comparison, a third of the latency of a hash map.

const SLOTS_LOG: u32 = 10;

/// One thread's recent keys and values. A key has one slot, which the next key to need it takes over.
pub struct Memo<V>(Box<[(u64, V); 1 << SLOTS_LOG]>);

impl<V: Copy + Default> Default for Memo<V> {
    fn default() -> Self {
        // An empty slot holds a key that belongs elsewhere: 0 belongs in the first slot, and 1 does not.
        let mut slots = Box::new([(0, V::default()); 1 << SLOTS_LOG]);
        slots[0].0 = 1;
        Self(slots)
    }
}

impl<V: Copy> Memo<V> {
    /// What `look_up` gives for this key, now or at an earlier call.
    #[inline(always)]
    pub fn get(&mut self, key: u64, look_up: impl FnOnce() -> V) -> V {
        *self.get_mut(key, look_up)
    }

    /// The same, for an answer that can change.
    #[inline(always)]
    pub fn get_mut(&mut self, key: u64, look_up: impl FnOnce() -> V) -> &mut V {
        let slot = &mut self.0[(key.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> (64 - SLOTS_LOG)) as usize];
        if slot.0 != key {
            std::hint::cold_path();
            *slot = (key, look_up());
        }
        &mut slot.1
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_key_gets_its_own_value_even_when_keys_outnumber_slots() {
        let mut memo = Memo::default();
        for key in (0..5000).chain([u64::MAX]).cycle().take(20_000) {
            assert_eq!(memo.get(key, || !key), !key);
        }
    }
}
