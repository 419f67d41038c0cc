//! Stands 128 bits for any bytes, so that equal contents can be found without being kept.
//!
//! Up to 15 bytes fit, and are only shuffled. Longer ones get a SipHash. Both use keys drawn for this run, so no
//! file can be made to collide or to crowd a table.

use std::hash::{BuildHasher, Hasher, RandomState};

use heapfold_layout::BasicType;
use siphasher::sip128::{Hasher128, SipHasher13};

/// The digests of one run. Copies of it agree.
#[derive(Clone, Copy)]
pub(crate) struct Digester {
    keyed: SipHasher13,
    /// The state of the array whose pieces are arriving.
    running: SipHasher13,
    odd_factor: u128,
}

impl Digester {
    pub fn new() -> Self {
        let random = RandomState::new();
        let keyed = SipHasher13::new_with_keys(random.hash_one(0), random.hash_one(1));
        Self { keyed, running: keyed, odd_factor: keyed.hash(&[]).as_u128() | 1 }
    }

    /// The digest of a whole array.
    #[inline(always)]
    pub fn digest(&self, element: BasicType, bytes: &[u8]) -> u128 {
        if bytes.len() >= 16 {
            return self.keyed.hash(bytes).as_u128() ^ element as u128;
        }
        // Each step can be undone, so unequal arrays stay unequal.
        let shuffle = |bits: u128| (bits ^ bits >> 64).wrapping_mul(self.odd_factor);
        let bits = shuffle(shuffle(pack(bytes) | (element as u128) << 4 | bytes.len() as u128));
        bits ^ bits >> 64
    }

    /// Takes in a piece of an array too long to come whole.
    pub fn add_piece(&mut self, bytes: &[u8]) {
        self.running.write(bytes);
    }

    /// The digest of the pieces since the last call, as if they had come whole.
    pub fn end_pieces(&mut self, element: BasicType) -> u128 {
        std::mem::replace(&mut self.running, self.keyed).finish128().as_u128() ^ element as u128
    }
}

/// Up to 15 bytes, with the lowest byte left clear. Two reads that overlap are faster than a copy of any length.
#[inline(always)]
fn pack(bytes: &[u8]) -> u128 {
    if let (Some(&first), Some(&last)) = (bytes.first_chunk(), bytes.last_chunk()) {
        u128::from(u64::from_le_bytes(first)) << 64 | u128::from(u64::from_le_bytes(last) & !0xFF)
    } else if let (Some(&first), Some(&last)) = (bytes.first_chunk(), bytes.last_chunk()) {
        u128::from(u32::from_le_bytes(first)) << 64 | u128::from(u32::from_le_bytes(last)) << 8
    } else {
        bytes.iter().fold(0, |bits, &byte| (bits | u128::from(byte)) << 8)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn any_change_of_a_byte_the_length_or_the_type_changes_the_digest() {
        let (digester, mut seen) = (Digester::new(), HashSet::new());
        for element in BasicType::PRIMITIVES {
            for length in 0..20 {
                assert!(seen.insert(digester.digest(element, &vec![0; length])));
                for bit in 0..length * 8 {
                    let mut bytes = vec![0; length];
                    bytes[bit / 8] = 1 << (bit % 8);
                    assert!(seen.insert(digester.digest(element, &bytes)), "{element:?} {bytes:?}");
                }
            }
        }
    }

    #[test]
    fn pieces_give_the_digest_of_the_whole() {
        let (mut digester, bytes) = (Digester::new(), (0..100).collect::<Vec<u8>>());
        for cut in [1, 37, 64] {
            bytes.chunks(cut).for_each(|piece| digester.add_piece(piece));
            assert_eq!(digester.end_pieces(BasicType::Byte), digester.digest(BasicType::Byte, &bytes));
        }
    }
}
