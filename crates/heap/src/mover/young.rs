//! Survivor space, and G1's rule for who leaves it: a string becomes a candidate when its age reaches the threshold, or
//! when survivor space overflows before then.
//!
//! Age belongs to a span, so ageing a well-filled span costs nothing per string. A mostly dead one is evacuated.

use std::collections::VecDeque;
use std::sync::Arc;

use crate::guard::Limbo;
use crate::memory::{CopySpace, Span};
use crate::shared::Shared;

/// How many of a span's first strings decide whether it is worth evacuating. A wrong guess costs a needless copy, or
/// keeps garbage until the span leaves survivor space.
const SAMPLE_STRINGS: usize = 256;

pub(super) struct AgedSpan {
    pub span: Span,
    /// The young collections that it has been through.
    pub age: u8,
}

/// Spans, oldest first, and their size.
#[derive(Default)]
struct SpanQueue {
    spans: VecDeque<AgedSpan>,
    bytes: usize,
}

impl SpanQueue {
    fn push(&mut self, aged: AgedSpan) {
        self.bytes += aged.span.bytes();
        self.spans.push_back(aged);
    }

    fn remove(&mut self, index: usize) -> Option<AgedSpan> {
        self.spans.remove(index).inspect(|aged| self.bytes -= aged.span.bytes())
    }
}

#[derive(Default)]
pub(super) struct YoungSpace {
    survivors: SpanQueue,
    candidates: SpanQueue,
    copies: CopySpace,
}

impl YoungSpace {
    pub fn collect(&mut self, heap: &Shared, survivor_bytes: usize, limbo: &mut Limbo) {
        let eden = heap.nursery.take_spans().into_iter().map(|span| AgedSpan { span, age: 0 });
        for AgedSpan { span, age } in std::mem::take(&mut self.survivors).spans.into_iter().chain(eden) {
            let age = age + 1;
            if age >= heap.settings.age_threshold {
                self.candidates.push(AgedSpan { span, age });
            } else if is_mostly_dead(&span) && (self.copies.reserve(&heap.pool) || !span.has_live_strings()) {
                self.evacuate(heap, &span, age);
                limbo.retire(span);
            } else {
                self.survivors.push(AgedSpan { span, age });
            }
        }
        while self.survivors.bytes > survivor_bytes
            && let Some(oldest) = self.survivors.remove(0)
        {
            self.candidates.push(oldest);
        }
        if self.survivors.bytes == 0 {
            self.copies.seal();
        }
    }

    /// Copies the live strings of `span` and frees the dead ones.
    fn evacuate(&mut self, heap: &Shared, span: &Span, age: u8) {
        let mut copied: Option<Span> = None;
        for (body, slot) in span.strings().filter(|&(body, slot)| !heap.free_if_dead(slot, body)) {
            let (copy, region) = self.copies.copy(body.bytes(), body.link());
            slot.repoint(copy);
            if let Some(full) = copied.take_if(|copied| !Arc::ptr_eq(&copied.region, region)) {
                self.survivors.push(AgedSpan { span: full.extended(), age });
            }
            copied.get_or_insert_with(|| region.span_from(copy.byte_offset()));
        }
        if let Some(last) = copied {
            self.survivors.push(AgedSpan { span: last.extended(), age });
        }
    }

    /// The oldest candidates. With no room to copy them, only a span that is all dead can be dealt with.
    pub fn next_candidates(&mut self, reserve_room: impl FnOnce() -> bool) -> Option<AgedSpan> {
        let spans = &self.candidates.spans;
        let index = match spans.front()?.span.region.is_large || reserve_room() {
            true => 0,
            false => spans.iter().position(|aged| !aged.span.has_live_strings())?,
        };
        self.candidates.remove(index)
    }

    pub fn oldest_candidates_are_mostly_dead(&self) -> bool {
        self.candidates.spans.front().is_some_and(|aged| is_mostly_dead(&aged.span))
    }

    pub fn release_reserve(&mut self) {
        self.copies.release_reserve();
    }

    pub fn survivor_bytes(&self) -> usize {
        self.survivors.bytes
    }

    pub fn backlog_bytes(&self) -> usize {
        self.candidates.bytes
    }

    pub fn queued_spans(&self) -> usize {
        self.candidates.spans.len()
    }

    #[cfg(all(test, not(loom)))]
    pub fn spans(&self) -> impl Iterator<Item = &Span> {
        self.survivors.spans.iter().chain(&self.candidates.spans).map(|aged| &aged.span)
    }
}

/// A large body is alone in its span, so it counts as mostly dead only when it is dead, and is never copied.
fn is_mostly_dead(span: &Span) -> bool {
    let (mut live_bytes, mut dead_bytes) = (0, 0);
    for (body, slot) in span.strings().take(SAMPLE_STRINGS) {
        *(if slot.is_live() { &mut live_bytes } else { &mut dead_bytes }) += body.size();
    }
    dead_bytes > live_bytes
}
