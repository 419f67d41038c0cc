//! Copies and compares short byte strings in line, as two overlapping chunks. Most strings are short, and a call to
//! `memcpy` or `memcmp` would cost as much as the rest of their allocation or lookup.

/// # Safety
/// `to` is valid for writing `from.len()` bytes, apart from `from`.
#[inline(always)]
pub(super) unsafe fn copy(from: &[u8], to: *mut u8) {
    // SAFETY: the caller vouches for `to`, and each chunk is no longer than `from`.
    unsafe {
        match from.len() {
            16..=32 => copy_ends::<u128>(from, to),
            8..16 => copy_ends::<u64>(from, to),
            4..8 => copy_ends::<u32>(from, to),
            len => to.copy_from_nonoverlapping(from.as_ptr(), len),
        }
    }
}

/// The chunks are integers because the compiler merges copies of arrays back into one call.
///
/// # Safety
/// As for `copy`, and `from` is at least as long as the integer `T`.
#[inline(always)]
unsafe fn copy_ends<T>(from: &[u8], to: *mut u8) {
    for offset in [0, from.len() - size_of::<T>()] {
        // SAFETY: the chunk lies within both ranges.
        unsafe { to.add(offset).cast::<T>().write_unaligned(from.as_ptr().add(offset).cast::<T>().read_unaligned()) }
    }
}

#[inline(always)]
pub(crate) fn equal(left: &[u8], right: &[u8]) -> bool {
    left.len() == right.len()
        && match left.len() {
            4..8 => equal_ends::<4>(left, right),
            8..16 => equal_ends::<8>(left, right),
            16..=32 => equal_ends::<16>(left, right),
            _ => left == right,
        }
}

#[inline(always)]
fn equal_ends<const N: usize>(left: &[u8], right: &[u8]) -> bool {
    left.first_chunk::<N>() == right.first_chunk::<N>() && left.last_chunk::<N>() == right.last_chunk::<N>()
}

#[cfg(test)]
mod tests {
    use super::equal;

    #[test]
    fn a_difference_at_any_position_or_in_length_is_seen() {
        for len in 0..70 {
            let zeros = vec![0; len];
            assert!(equal(&zeros, &zeros.clone()));
            assert!(!equal(&zeros, &vec![0; len + 1]));
            for position in 0..len {
                let mut other = zeros.clone();
                other[position] = 1;
                assert!(!equal(&zeros, &other), "byte {position} of {len}");
            }
        }
    }
}
