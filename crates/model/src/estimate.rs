//! The findings of `heapfold estimate`: the sum for someone who has no dump yet.

use heapfold_layout::{Coder, Jvm};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::cost::{self, FlagCost, INTERNER_ENTRY_BYTES, TABLE_ENTRY_BYTES, WORTHWHILE_PERCENT};
use crate::picture::JvmInfo;
use crate::size::{TooLarge, check_string_length, total_bytes};
use crate::summary::FlagVerdict;
use crate::units::{bytes, percent};

/// What someone believes their heap holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Guess {
    /// The long-lived Strings in question.
    pub strings: u64,
    /// The characters in each.
    pub length: u32,
    /// The different texts among them.
    pub distinct: u64,
    /// Whether they hold characters beyond Latin-1.
    pub utf16: bool,
    /// The different texts among all other long-lived Strings.
    pub other_distinct: u64,
    /// The live heap, if known.
    pub heap_bytes: Option<u64>,
}

/// What the flag and interning would save.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Estimate {
    /// What was assumed.
    #[serde(flatten)]
    pub guess: Guess,
    /// The JVM.
    pub jvm: JvmInfo,
    /// One String object.
    pub object_bytes: u64,
    /// One String's array.
    pub array_bytes: u64,
    /// The Strings and their arrays today.
    pub before_bytes: u64,
    /// What the flag frees and costs.
    #[serde(flatten)]
    pub flag: FlagCost,
    /// The String objects, all of which stay under the flag.
    pub string_object_bytes: u64,
    /// What one String per value frees: the other objects and their arrays.
    pub intern_bytes: u64,
    /// What a weak interner adds.
    pub interner_bytes: u64,
    /// What interning frees, less the interner. Negative is a loss.
    pub intern_net_bytes: i64,
    /// What to do about the flag. Null where that depends on a heap size that was not given.
    pub verdict: Option<FlagVerdict>,
    /// Why, and on which collectors it holds.
    pub reason: String,
}

/// A guess that cannot be true.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum BadGuess {
    /// There are too many or too few distinct values.
    #[error("{strings} strings cannot have {distinct} distinct values")]
    #[expect(missing_docs, reason = "the message explains them")]
    Distinct { strings: u64, distinct: u64, nearest: u64 },
    /// No JVM holds that much.
    #[error(transparent)]
    TooLarge(#[from] TooLarge),
}

impl Estimate {
    /// Does the sum.
    pub fn of(guess: Guess, jvm: Jvm) -> Result<Self, BadGuess> {
        let Guess { strings, distinct, length, other_distinct, .. } = guess;
        let nearest = distinct.max(1).min(strings);
        if distinct != nearest {
            return Err(BadGuess::Distinct { strings, distinct, nearest });
        }
        let coder = if guess.utf16 { Coder::Utf16 } else { Coder::Latin1 };
        check_string_length(length, coder, jvm)?;
        let (object_bytes, array_bytes) = (jvm.string_bytes(), jvm.string_array_bytes(length, coder));

        // The other products are no larger than these.
        let before_bytes = total_bytes(strings.into(), object_bytes + array_bytes)?;
        let interner_bytes = total_bytes(distinct.into(), INTERNER_ENTRY_BYTES)?;
        total_bytes(u128::from(distinct) + u128::from(other_distinct), TABLE_ENTRY_BYTES)?;

        let flag = FlagCost::new((strings - distinct) * array_bytes, distinct + other_distinct);
        let intern_bytes = (strings - distinct) * (object_bytes + array_bytes);
        let (verdict, reason) = judge(flag, guess.heap_bytes, jvm);
        Ok(Self {
            guess,
            jvm: jvm.into(),
            object_bytes,
            array_bytes,
            before_bytes,
            flag,
            string_object_bytes: strings * object_bytes,
            intern_bytes,
            interner_bytes,
            intern_net_bytes: cost::difference(intern_bytes, interner_bytes),
            verdict,
            reason,
        })
    }
}

fn judge(flag: FlagCost, heap_bytes: Option<u64>, jvm: Jvm) -> (Option<FlagVerdict>, String) {
    let leave_off = |reason| (Some(FlagVerdict::LeaveOff), reason);
    let collectors = cost::collectors(jvm.release).join(", ");
    let share = |heap| format!("it saves {} of the heap, net", percent(flag.net_bytes, heap));
    match heap_bytes {
        _ if collectors.is_empty() => {
            leave_off(format!("JDK {} does not have it; it came in {}", jvm.release, cost::FIRST_RELEASE))
        }
        _ if !flag.is_worth_keeping() => leave_off("its table costs at least as much as it frees".to_owned()),
        Some(heap) if flag.is_worth_enabling(heap) => {
            (Some(FlagVerdict::Enable), format!("{}, on {collectors}", share(heap)))
        }
        Some(heap) => leave_off(format!("{}, and it takes {WORTHWHILE_PERCENT}% to be worth it", share(heap))),
        None => {
            let largest_heap = i128::from(flag.net_bytes) * 100 / i128::from(WORTHWHILE_PERCENT);
            (None, format!("worth it if the live heap is at most {}, on {collectors}", bytes(largest_heap)))
        }
    }
}
