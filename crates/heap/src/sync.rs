//! The synchronisation primitives, which are loom's under `--cfg loom`, and the hooks that its models need.

pub(crate) use std::sync::atomic::Ordering;

cfg_select! {
    loom => {
        pub(crate) use loom::sync::atomic::{AtomicBool, AtomicU32, AtomicUsize};
        pub(crate) use loom::thread_local;
        pub(crate) use crate::tests::loom_support::{Mutex, is_weakened, witness};
    }
    _ => {
        pub(crate) use std::sync::atomic::{AtomicBool, AtomicU32, AtomicUsize};
        pub(crate) use std::thread_local;

        // Eventually fair, so the background thread cannot starve a caller of the mover's lock.
        pub(crate) use parking_lot::Mutex;

        #[inline]
        pub(crate) const fn is_weakened(_: Safeguard) -> bool {
            false
        }

        /// Tells loom of accesses to raw memory, which it cannot see.
        pub(crate) mod witness {
            use crate::memory::{Address, BlockNumber};

            #[inline]
            pub(crate) fn write(_: Address) {}
            #[inline]
            pub(crate) fn read(_: Address) {}
            #[inline]
            pub(crate) fn release(_: BlockNumber) {}
        }
    }
}

/// A step of the protocol. The loom suite weakens each in turn, to show that its model then fails.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) enum Safeguard {
    /// A reader that sees a slot's new body sees its bytes.
    Repoint,
    /// A retired region waits for older guards.
    Deferral,
    /// The mover that sees a count of zero sees the end of every use of the slot.
    LastDrop,
    /// The interner never raises a count from zero.
    NoRevival,
    /// The mover that sees an eden's top sees the bodies and slots below it.
    Publish,
}

impl Safeguard {
    /// The ordering of the store on which this safeguard rests.
    #[inline]
    pub(crate) fn release(self) -> Ordering {
        if is_weakened(self) { Ordering::Relaxed } else { Ordering::Release }
    }
}
