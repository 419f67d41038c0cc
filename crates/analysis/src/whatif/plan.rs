//! Chooses the fixes that are worth making, and their order.

use std::cmp::Reverse;

use heapfold_layout::{Jvm, JvmChange};
use heapfold_model::cost::{is_worth_an_edit, is_worthwhile};
use heapfold_model::strings::{Advice, FieldRow};
use heapfold_model::whatif::{Saving, Step};

use super::target::with_compact_headers;
use super::{Fix, Pricer};
use crate::waste::{Finding, Wasted};

/// More edits than anyone makes at once. The next dump shows the rest.
const MAX_FIELD_FIXES: usize = 12;

/// Compressed references reach 32 GiB, and a heap needs room beyond what is live.
const MAX_LIVE_BYTES_FOR_COMPRESSED_REFERENCES: u64 = 24 << 30;

/// The long-term release that a move for compact Strings is priced on.
const COMPACT_STRINGS_JDK: u32 = 21;

/// A change of JVM that the plan considers.
#[derive(Clone, Copy)]
pub(super) struct Move {
    pub words: &'static str,
    /// The JVM after it, or `None` if it has nothing to change.
    pub apply: fn(Jvm) -> Option<Jvm>,
}

const COMPACT_HEADERS: Move = Move { words: "compact headers (from JDK 25)", apply: with_compact_headers };

const COMPACT_STRINGS: Move = Move {
    words: "compact Strings (from JDK 9)",
    apply: |jvm| {
        let release = if jvm.release.feature < 9 { JvmChange::to_jdk(COMPACT_STRINGS_JDK) } else { JvmChange::NONE };
        JvmChange { compact_strings: Some(true), ..release }.apply(jvm).ok().filter(|_| !jvm.compact_strings)
    },
};

const COMPRESSED_REFERENCES: Move = Move {
    words: "compressed references (a heap under 32 GiB, not ZGC)",
    apply: |jvm| {
        JvmChange { compressed_oops: Some(true), ..JvmChange::NONE }.apply(jvm).ok().filter(|_| jvm.reference == 8)
    },
};

impl Pricer<'_> {
    /// Every worthwhile fix, best first, and those of them that the running total has.
    pub(super) fn plan<'w>(&mut self, wasted: &'w Wasted) -> (Vec<Step>, Vec<Fix<'w>>) {
        let live_bytes = self.before_bytes();
        let mut ranked = Vec::new();
        for fix in self.field_fixes().into_iter().chain(self.jvm_fixes()) {
            let alone = self.price(std::slice::from_ref(&fix));
            let is_edit = matches!(fix, Fix::Intern(_) | Fix::Enum(_));
            if (if is_edit { is_worth_an_edit } else { is_worthwhile })(alone.net_bytes, live_bytes) {
                ranked.push((fix, alone));
            }
        }
        let waste = wasted.findings.iter().filter(|finding| {
            (if finding.is_programs { is_worth_an_edit } else { is_worthwhile })(
                finding.row.bytes.cast_signed(),
                live_bytes,
            )
        });
        let alone = |finding: &Finding| Saving::new(live_bytes, live_bytes.saturating_sub(finding.row.bytes), 0, 0);
        ranked.extend(waste.take(MAX_FIELD_FIXES).map(|finding| (Fix::Waste(finding), alone(finding))));
        ranked.sort_by_key(|(_, alone)| Reverse(alone.net_bytes));

        // Fields that are fixed leave the flag less to free, while its table stays as large.
        let flag_is_needless = ranked.iter().position(|(fix, _)| matches!(fix, Fix::Flag)).is_some_and(|flag| {
            let mut fixes: Vec<_> = ranked.iter().map(|(fix, _)| fix.clone()).collect();
            let with_flag = self.price(&fixes).net_bytes;
            fixes.remove(flag);
            !is_worthwhile(with_flag - self.price(&fixes).net_bytes, live_bytes)
        });
        self.steps(ranked, |fix| match fix {
            Fix::Flag => flag_is_needless,
            Fix::Waste(finding) => finding.row.needs_redesign,
            _ => false,
        })
    }

    /// Describes fixes, each with the running total of those before it. Those that are left out add nothing to it.
    pub(super) fn steps<'w>(
        &mut self,
        fixes: Vec<(Fix<'w>, Saving)>,
        is_left_out: impl Fn(&Fix) -> bool,
    ) -> (Vec<Step>, Vec<Fix<'w>>) {
        let (mut steps, mut taken) = (Vec::new(), Vec::new());
        for (fix, alone) in fixes {
            let total = (!is_left_out(&fix)).then(|| {
                taken.push(fix.clone());
                if taken.len() == 1 { alone } else { self.price(&taken) }
            });
            steps.push(self.describe(&fix, alone, total));
        }
        (steps, taken)
    }

    /// The advised fields, and groups of fields that free their Strings only together.
    fn field_fixes(&self) -> Vec<Fix<'static>> {
        let mut rows = self.duplicates.fields();
        let is_blocked = |row: &FieldRow| row.co_owned_bytes > row.intern_bytes;
        let gain =
            |row: &FieldRow| row.fix_net_bytes() + if is_blocked(row) { row.co_owned_bytes.cast_signed() } else { 0 };
        rows.retain(|row| {
            (row.advice != Advice::None || is_blocked(row)) && is_worth_an_edit(gain(row), self.before_bytes())
        });
        rows.sort_by_key(|row| Reverse(gain(row)));

        let (mut fixes, mut seen) = (Vec::new(), Vec::new());
        for row in &rows {
            let names = [&row.owner].into_iter().chain(row.co_owners.iter().filter(|_| is_blocked(row)));
            let editable = names.filter(|name| crate::owners::is_editable(name));
            let owners: Vec<_> = editable.filter_map(|name| self.duplicates.owner(name)).collect();
            if fixes.len() < MAX_FIELD_FIXES && owners.first().is_some_and(|owner| !seen.contains(owner)) {
                seen.extend(&owners);
                fixes.push(if row.advice == Advice::Enum && owners.len() == 1 {
                    Fix::Enum(owners[0])
                } else {
                    Fix::Intern(owners)
                });
            }
        }
        fixes
    }

    fn jvm_fixes(&self) -> Vec<Fix<'static>> {
        let (dump, jvm) = (self.duplicates.heap.info(), self.duplicates.heap.graph.sizes.jvm);
        if dump.sizes_estimated || !dump.complete {
            return Vec::new();
        }
        let has_contents = !self.duplicates.is_wiped;
        let fits_compressed = self.before_bytes() < MAX_LIVE_BYTES_FOR_COMPRESSED_REFERENCES;
        let moves =
            [(COMPACT_HEADERS, true), (COMPACT_STRINGS, has_contents), (COMPRESSED_REFERENCES, fits_compressed)];
        let moves = moves.into_iter().filter(|(step, applies)| *applies && (step.apply)(jvm).is_some());
        let has_flag = has_contents && !self.flag_is_on && jvm.release >= heapfold_model::cost::FIRST_RELEASE;
        moves.map(|(step, _)| Fix::Move(step)).chain(has_flag.then_some(Fix::Flag)).collect()
    }
}
