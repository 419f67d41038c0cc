//! The findings of `heapfold strings`, and the rule that advises on a field.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::cost::difference;
use crate::dump::DumpInfo;

/// The most values that make a sensible enum.
pub const MAX_ENUM_VALUES: u64 = 32;

/// How often each value must be used, on average, before an enum is advised.
const MIN_USES_PER_ENUM_VALUE: u64 = 100;

/// Duplicate Strings by the field that holds them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct StringsByField {
    /// The dump.
    pub dump: DumpInfo,
    /// One row for each owner of Strings, the best fix first. Empty if the contents were wiped.
    pub fields: Vec<FieldRow>,
    /// Why there are no findings, if the dump cannot support any.
    pub withheld: Option<String>,
}

/// Duplicate Strings by their text.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct StringsByValue {
    /// The dump.
    pub dump: DumpInfo,
    /// One row for each text that several Strings hold, the largest saving first.
    pub values: Vec<ValueRow>,
    /// Why there are no findings, if the dump cannot support any.
    pub withheld: Option<String>,
}

/// The Strings that one field holds.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct FieldRow {
    /// The field that a programmer would edit, with `[]`, `{key}` or `{value}` for each container on the way.
    pub owner: String,
    /// The String objects that it holds.
    pub strings: u64,
    /// The different texts among them.
    pub distinct: u64,
    /// Its share of the arrays that the flag frees.
    pub flag_bytes: u64,
    /// What the heap loses if this owner alone holds one String per value.
    pub intern_bytes: u64,
    /// What a weak interner adds.
    pub interner_bytes: u64,
    /// The fix, if one pays.
    pub advice: Advice,
    /// Duplicate Strings that this fix alone leaves, because other owners hold them too.
    pub co_owned_bytes: u64,
    /// The owners that hold most of those. Fix them together.
    pub co_owners: Vec<String>,
}

impl FieldRow {
    /// What the advised fix saves: an enum needs no interner. Negative where interning would lose.
    pub fn fix_net_bytes(&self) -> i64 {
        difference(self.intern_bytes, if self.advice == Advice::Enum { 0 } else { self.interner_bytes })
    }
}

/// What to do about a field.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Advice {
    /// Replace the String with an enum.
    Enum,
    /// Pass each value through a weak interner.
    Intern,
    /// No fix pays.
    None,
}

impl Advice {
    /// The advice for an owner with these figures.
    pub fn of(strings: u64, distinct: u64, intern_bytes: u64, interner_bytes: u64) -> Self {
        if intern_bytes <= interner_bytes {
            Self::None
        } else if distinct <= MAX_ENUM_VALUES && strings >= distinct * MIN_USES_PER_ENUM_VALUE {
            Self::Enum
        } else {
            Self::Intern
        }
    }

    /// The word used in every output.
    pub fn name(self) -> &'static str {
        match self {
            Self::Enum => "enum",
            Self::Intern => "intern",
            Self::None => "none",
        }
    }
}

/// The Strings that hold one text.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct ValueRow {
    /// The text. A lone surrogate becomes U+FFFD.
    pub value: String,
    /// The String objects that hold it.
    pub strings: u64,
    /// The arrays that the flag frees.
    pub flag_bytes: u64,
}
