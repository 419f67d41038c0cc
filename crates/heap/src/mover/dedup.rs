//! Deduplicates a span of candidates.
//!
//! A lookup in a big table misses the cache twice, at the entry and at the body. So candidates go through in batches,
//! and both loads are started for the whole batch before the first one is needed.

use super::young::AgedSpan;
use super::{Mover, clock};
use crate::memory::{Address, Body, Slot, Span};
use crate::shared::Shared;
use crate::stats::{Inspection, Work};

const BATCH_STRINGS: usize = 64;

struct Candidate<'a> {
    body: Body<'a>,
    slot: Slot<'a>,
    hash: u32,
    guess: Option<Address>,
}

impl Mover {
    /// Inspects the oldest span in the queue. False if there is none that can be.
    pub fn drain_span(&mut self, heap: &Shared, mut observe: impl FnMut(Inspection)) -> bool {
        let (drained, cpu_ns) = clock::measure(|| {
            let AgedSpan { span, age } = self.young.next_candidates(|| self.old.reserve(heap))?;
            let mut work =
                self.inspect(heap, &span, |len, deduplicated| observe(Inspection { len, age, deduplicated }));
            work.promoted_early = if age < heap.settings.age_threshold { work.inspected } else { 0 };
            self.limbo.retire(span);
            Some(work)
        });
        let Some(work) = drained else { return false };
        self.cycle += Work { dedup_cpu_ns: cpu_ns, ..work };
        if self.young.queued_spans() == 0 && self.cycle.inspected > 0 {
            self.finish_cycle();
        }
        true
    }

    fn inspect(&mut self, heap: &Shared, span: &Span, mut observe: impl FnMut(usize, bool)) -> Work {
        let mut work = Work::default();
        let mut live = span.strings().filter(|&(body, slot)| !heap.free_if_dead(slot, body));
        let mut batch = Vec::with_capacity(BATCH_STRINGS);
        loop {
            for (body, slot) in live.by_ref().take(BATCH_STRINGS) {
                let hash = heap.hash(body.bytes());
                self.old.table().prefetch(hash);
                batch.push(Candidate { body, slot, hash, guess: None });
            }
            if batch.is_empty() {
                return work;
            }
            for candidate in &mut batch {
                candidate.guess = self.old.guess(candidate.hash);
            }
            for &Candidate { body, slot, hash, guess } in &batch {
                let (old, deduplicated) = self.old.share(body, &span.region, hash, guess);
                slot.repoint(old);
                let len = body.bytes().len();
                work.deduplicated += u64::from(deduplicated);
                work.deduplicated_bytes += if deduplicated { len as u64 } else { 0 };
                observe(len, deduplicated);
            }
            work.inspected += batch.len() as u64;
            batch.clear();
        }
    }

    fn finish_cycle(&mut self) {
        self.finished.last_cycle = std::mem::take(&mut self.cycle);
        self.finished.total += self.finished.last_cycle;
        self.finished.cycles += 1;
    }
}
