//! What fixes would save, alone and together.
//!
//! Any set of fixes is priced from scratch, in the order in which they take effect: the live objects are sized
//! for the new JVM, the chosen fields are interned, and the flag shares the arrays that remain. So nothing is
//! counted twice, and the order of the steps changes no total. The other waste lies in other objects.

mod plan;
mod target;

use hashbrown::HashMap;
use heapfold_graph::{Error, Runtime};
use heapfold_layout::{Jvm, Release};
use heapfold_model::cost::{self, FIRST_RELEASE, FlagCost, INTERNER_ENTRY_BYTES, JVM_INTERNER_ENTRY_BYTES};
use heapfold_model::java::{self, MAX_ENUM_CONSTANTS, MAX_LITERAL_CHARACTERS};
use heapfold_model::names::nearest;
use heapfold_model::whatif::{Saving, Step, StepKind, WhatIf};

use self::plan::Move;
pub(crate) use self::target::with_compact_headers;
use self::target::{Target, stores_text_differently};
use crate::duplicates::{Duplicates, OwnerId, StringFixes, WIPED};
use crate::summary::evidence_of_flag;
use crate::waste::{Finding, Wasted, saved_together};

/// The fixes to price.
#[derive(Clone, Debug, Default)]
pub struct Question {
    /// Turn on `-XX:+UseStringDeduplication`.
    pub flag: bool,
    /// Owners whose values are interned.
    pub intern: Vec<String>,
    /// Owners that become enums.
    pub enums: Vec<String>,
    /// The JVM to move to.
    pub jvm: Option<Jvm>,
    /// Intern with `String.intern()` in place of a weak interner.
    pub jvm_interner: bool,
    /// Write enums out, which shows heap contents.
    pub values: bool,
}

/// A question that this dump cannot answer.
#[derive(Debug, thiserror::Error)]
#[expect(missing_docs, reason = "each message says what its variant means")]
pub enum Refusal {
    #[error("no owner named {name} holds a live String")]
    UnknownOwner { name: String, nearest: Vec<String> },
    #[error("JDK {0} has no -XX:+UseStringDeduplication, which came in {FIRST_RELEASE}")]
    NoFlag(Release),
    #[error("the dump is not from a HotSpot JVM, so HotSpot's options do not apply to it")]
    NotHotspot,
    #[error("{WIPED}")]
    Wiped,
}

#[derive(Clone)]
enum Fix<'a> {
    Flag,
    Intern(Vec<OwnerId>),
    Enum(OwnerId),
    Move(Move),
    Jvm(Jvm),
    Waste(&'a Finding),
}

/// The findings of `heapfold whatif` for some fixes.
pub fn what_if(duplicates: &Duplicates, question: &Question) -> Result<Result<WhatIf, Refusal>, Error> {
    let asked = match fixes_in(duplicates, question) {
        Ok(asked) => asked,
        Err(refusal) => return Ok(Err(refusal)),
    };
    let mut pricer = Pricer::new(duplicates, question.jvm_interner)?;
    let priced = asked.into_iter().map(|fix| (fix.clone(), pricer.price(&[fix]))).collect();
    let (mut steps, taken) = pricer.steps(priced, |_| false);
    for (step, fix) in steps.iter_mut().zip(&taken) {
        step.java = match *fix {
            Fix::Intern(_) if !question.jvm_interner => Some(java::interner(&step.owners[0])),
            Fix::Enum(owner) if question.values && duplicates.distinct(owner) <= MAX_ENUM_CONSTANTS as u64 => {
                let values = duplicates.texts_of(owner, MAX_LITERAL_CHARACTERS + 1)?;
                let fit = values.iter().all(|value| value.chars().count() <= MAX_LITERAL_CHARACTERS);
                fit.then(|| java::enumeration(&step.owners[0], &values))
            }
            _ => None,
        };
    }
    Ok(Ok(pricer.findings(steps, &taken)))
}

/// Every worthwhile fix: the findings of `heapfold whatif` with none named. See [`Question::jvm_interner`].
pub fn plan(duplicates: &Duplicates, wasted: &Wasted, jvm_interner: bool) -> Result<WhatIf, Error> {
    let mut pricer = Pricer::new(duplicates, jvm_interner)?;
    let (steps, taken) = pricer.plan(wasted);
    Ok(pricer.findings(steps, &taken))
}

fn fixes_in(duplicates: &Duplicates, question: &Question) -> Result<Vec<Fix<'static>>, Refusal> {
    let inference = duplicates.heap.graph.dump.inference;
    let jvm = question.jvm.unwrap_or(inference.jvm);
    let edits_fields = !(question.intern.is_empty() && question.enums.is_empty());
    if inference.runtime != Runtime::Hotspot && (question.flag || question.jvm.is_some()) {
        return Err(Refusal::NotHotspot);
    } else if duplicates.is_wiped && (question.flag || edits_fields || stores_text_differently(inference.jvm, jvm)) {
        return Err(Refusal::Wiped);
    } else if question.flag && jvm.release < FIRST_RELEASE {
        return Err(Refusal::NoFlag(jvm.release));
    }
    let owner = |name: &String| {
        let known = duplicates.owner_names().iter().map(String::as_str);
        duplicates
            .owner(name)
            .ok_or_else(|| Refusal::UnknownOwner { name: name.clone(), nearest: nearest(name, known) })
    };
    let interned = question.intern.iter().map(|name| Ok(Fix::Intern(vec![owner(name)?])));
    let enums = question.enums.iter().map(|name| owner(name).map(Fix::Enum));
    let others = question.jvm.map(Fix::Jvm).into_iter().chain(question.flag.then_some(Fix::Flag));
    interned.chain(enums).chain(others.map(Ok)).collect()
}

struct Pricer<'a> {
    duplicates: &'a Duplicates<'a>,
    jvm_interner: bool,
    /// Its table is then paid for already, and asking for the flag frees the duplicates that remain.
    flag_is_on: bool,
    targets: HashMap<Jvm, Target>,
}

impl<'a> Pricer<'a> {
    fn new(duplicates: &'a Duplicates, jvm_interner: bool) -> Result<Self, Error> {
        Ok(Self {
            duplicates,
            jvm_interner,
            flag_is_on: evidence_of_flag(duplicates)?.is_some(),
            targets: HashMap::new(),
        })
    }

    fn before_bytes(&self) -> u64 {
        self.duplicates.heap.liveness.live.bytes
    }

    fn jvm_after(&self, fixes: &[Fix]) -> Jvm {
        fixes.iter().fold(self.duplicates.heap.graph.sizes.jvm, |jvm, fix| match fix {
            Fix::Move(step) => (step.apply)(jvm).unwrap_or(jvm),
            Fix::Jvm(given) => *given,
            Fix::Flag | Fix::Intern(_) | Fix::Enum(_) | Fix::Waste(_) => jvm,
        })
    }

    fn price(&mut self, fixes: &[Fix]) -> Saving {
        let (duplicates, jvm, before_bytes) = (self.duplicates, self.jvm_after(fixes), self.before_bytes());
        let (mut interned, mut enums, mut flag, mut waste) = (Vec::new(), Vec::new(), None, Vec::new());
        for fix in fixes {
            match fix {
                Fix::Intern(owners) => interned.extend(owners),
                Fix::Enum(owner) => enums.push(*owner),
                Fix::Flag => flag = Some(jvm.release.feature),
                Fix::Waste(finding) => waste.push(*finding),
                Fix::Move(_) | Fix::Jvm(_) => {}
            }
        }
        let target = &*self.targets.entry(jvm).or_insert_with(|| Target::new(duplicates, jvm));
        let freed = duplicates.freed_by(&StringFixes { interned: &interned, enums: &enums, flag }, |text| {
            target.array_bytes(duplicates, text)
        });
        let after_bytes = target.live_bytes.saturating_sub(freed.strings * target.string_bytes + freed.array_bytes);
        let after_bytes =
            after_bytes.saturating_add_signed(-saved_together(&waste, &duplicates.heap.graph, &target.sizes));

        let entry_bytes = if self.jvm_interner { JVM_INTERNER_ENTRY_BYTES } else { INTERNER_ENTRY_BYTES };
        let table_entries = if flag.is_some() && !self.flag_is_on { duplicates.totals().table_entries } else { 0 };
        Saving::new(
            before_bytes,
            after_bytes,
            freed.interner_entries * entry_bytes,
            FlagCost::new(0, table_entries).table_bytes,
        )
    }

    fn describe(&self, fix: &Fix, alone: Saving, total: Option<Saving>) -> Step {
        let owners = match fix {
            Fix::Intern(owners) => &owners[..],
            Fix::Enum(owner) => std::slice::from_ref(owner),
            Fix::Flag | Fix::Move(_) | Fix::Jvm(_) | Fix::Waste(_) => &[],
        };
        let mut owners: Vec<_> =
            owners.iter().map(|&owner| self.duplicates.owner_names()[owner as usize].clone()).collect();
        let (kind, fix) = match fix {
            Fix::Flag if self.flag_is_on => {
                (StepKind::Flag, "-XX:+UseStringDeduplication (on already: what remains)".to_owned())
            }
            Fix::Flag => (StepKind::Flag, "-XX:+UseStringDeduplication".to_owned()),
            Fix::Intern(_) if self.jvm_interner => {
                (StepKind::JvmIntern, format!("String.intern() {}", owners.join(" and ")))
            }
            Fix::Intern(_) => (StepKind::Intern, format!("intern {}", owners.join(" and "))),
            Fix::Enum(_) => (StepKind::Enum, format!("enum for {}", owners[0])),
            Fix::Move(step) => (StepKind::Jvm, step.words.to_owned()),
            Fix::Jvm(jvm) => (StepKind::Jvm, jvm.to_string()),
            Fix::Waste(Finding { row, .. }) => {
                owners = [&row.owner].into_iter().chain(&row.shared_with).cloned().collect();
                (StepKind::Waste(row.kind), format!("{}: {}", row.owner, row.fix))
            }
        };
        Step { kind, fix, owners, alone, total, java: None }
    }

    fn findings(&self, plan: Vec<Step>, taken: &[Fix]) -> WhatIf {
        let saving = plan.iter().rev().find_map(|step| step.total).unwrap_or_default();
        let (before_bytes, jvm) = (self.before_bytes(), self.jvm_after(taken));
        let flag = taken.iter().any(|fix| matches!(fix, Fix::Flag)).then(|| cost::enable_options(jvm.release));
        let jvm_options = jvm
            .options()
            .into_iter()
            .chain(flag.into_iter().flat_map(|flag| flag.split(' ')).map(str::to_owned))
            .collect();
        let after_bytes = before_bytes.saturating_add_signed(-saving.heap_saved_bytes);
        WhatIf {
            dump: self.duplicates.heap.info(),
            before_bytes,
            after_bytes,
            saving,
            jvm: jvm.to_string(),
            jvm_options,
            plan,
        }
    }
}
