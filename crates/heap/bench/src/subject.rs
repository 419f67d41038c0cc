//! The ways to hold a string, each with its default settings.

use std::sync::Arc;
use std::time::Duration;

use compact_str::CompactString;
use heapfold_heap::{Heap, Str};
use internment::ArcIntern;

use crate::run::{Case, Row, measure};

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Subject {
    Alloc,
    Intern,
    String,
    Box,
    Arc,
    Compact,
    Lasso,
    Ustr,
    Internment,
}

impl Subject {
    pub fn run(self, case: &Case) -> Row {
        match self {
            Self::Alloc => in_heap("`heap.alloc`", case, Heap::alloc),
            Self::Intern => in_heap("`heap.intern`", case, Heap::intern),
            Self::String => plain("`String`", case, |text| String::from(text)),
            Self::Box => plain("`Box<str>`", case, |text| Box::<str>::from(text)),
            Self::Arc => plain("`Arc<str>`", case, |text| Arc::<str>::from(text)),
            Self::Compact => plain("`CompactString`", case, |text| CompactString::from(text)),
            Self::Ustr => plain("`ustr`", case, ustr::ustr),
            Self::Internment => plain("`ArcIntern<str>`", case, |text| ArcIntern::<str>::from(text)),
            Self::Lasso => {
                let rodeo = lasso::ThreadedRodeo::default();
                measure("`lasso`", case, |text| rodeo.get_or_intern(text), |key| last_byte(rodeo.resolve(key)), || {})
            }
        }
    }
}

fn plain<T: std::ops::Deref<Target = str> + Send>(
    name: &'static str,
    case: &Case,
    make: impl Fn(&str) -> T + Sync,
) -> Row {
    measure(name, case, make, |text| last_byte(text), || {})
}

fn in_heap(name: &'static str, case: &Case, make: impl Fn(&Heap, &str) -> Str + Sync) -> Row {
    let heap = Heap::default();
    measure(name, case, |text| make(&heap, text), |text| text.with(last_byte), || settle(&heap))
}

fn last_byte(text: &str) -> u8 {
    text.as_bytes()[text.len() - 1]
}

/// Waits, without helping, until the background thread has nothing left to do.
pub fn settle(heap: &Heap) {
    let mut held_bytes = 0;
    loop {
        let stats = heap.stats();
        if stats.young_bytes + stats.backlog_bytes == 0 && stats.heap_bytes == held_bytes {
            return;
        }
        held_bytes = stats.heap_bytes;
        std::thread::sleep(Duration::from_millis(450));
    }
}
