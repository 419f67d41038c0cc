//! A depth-first traversal that shares its stack with idle threads.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// How many items a thread visits between two looks for an idle one.
const STEPS_BETWEEN_OFFERS: usize = 1024;

/// Visits `starts`, and every item that `visit` pushes, in no fixed order and with no recursion.
pub fn traverse<T: Send>(starts: Vec<T>, visit: impl Fn(T, &mut Vec<T>) + Sync) {
    let busy = AtomicUsize::new(1);
    rayon::scope(|scope| drain(starts, &visit, &busy, scope));
}

fn drain<'a, T: Send + 'a>(
    mut stack: Vec<T>,
    visit: &'a (impl Fn(T, &mut Vec<T>) + Sync),
    busy: &'a AtomicUsize,
    scope: &rayon::Scope<'a>,
) {
    let threads = rayon::current_num_threads();
    while !stack.is_empty() {
        for _ in 0..STEPS_BETWEEN_OFFERS {
            let Some(item) = stack.pop() else { break };
            visit(item, &mut stack);
        }
        if stack.len() > 1 && busy.load(Relaxed) < threads {
            busy.fetch_add(1, Relaxed);
            let half = stack.split_off(stack.len() / 2);
            scope.spawn(move |scope| drain(half, visit, busy, scope));
        }
    }
    busy.fetch_sub(1, Relaxed);
}
