//! What `crate::sync` stands on under loom.

use std::sync::LazyLock;

use crate::sync::Safeguard;

/// Names the safeguard that this process goes without.
pub const WEAKEN: &str = "HEAPFOLD_LOOM_WEAKEN";

pub fn is_weakened(safeguard: Safeguard) -> bool {
    static WEAKENED: LazyLock<Option<String>> = LazyLock::new(|| std::env::var(WEAKEN).ok());
    WEAKENED.as_ref().is_some_and(|name| *name == format!("{safeguard:?}"))
}

/// loom's mutex, with parking_lot's interface.
#[derive(Default)]
pub struct Mutex<T>(loom::sync::Mutex<T>);

impl<T> Mutex<T> {
    pub fn lock(&self) -> loom::sync::MutexGuard<'_, T> {
        self.0.lock().unwrap()
    }
}

/// Each body and each slot has a loom cell that stands for its memory. loom then fails any read that is not ordered
/// after the write, and any release that is not ordered after every read.
pub mod witness {
    use std::cell::RefCell;
    use std::collections::HashMap;

    use loom::cell::UnsafeCell;

    use crate::memory::{Address, BlockNumber};

    // All the threads of a model run on one real thread.
    std::thread_local! {
        static CELLS: RefCell<HashMap<Address, UnsafeCell<()>>> = RefCell::default();
    }

    pub fn write(address: Address) {
        CELLS.with_borrow_mut(|cells| cells.entry(address).or_default().with_mut(|_| ()));
    }

    pub fn read(address: Address) {
        CELLS.with_borrow(|cells| cells.get(&address).expect("violation: released memory was read").with(|_| ()));
    }

    pub fn release(block: BlockNumber) {
        CELLS.with_borrow_mut(|cells| {
            cells.extract_if(|address, _| address.block() == block).for_each(|(_, cell)| cell.with_mut(|_| ()));
        });
    }
}
