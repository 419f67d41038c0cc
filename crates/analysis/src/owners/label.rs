//! An owner, packed in 64 bits so that the best claim to a container is the least number.

use std::fmt::Write;

use super::containers::Role;

/// How good a claim is, best first. A program's own field is what its programmer can edit.
#[derive(Clone, Copy)]
pub(super) enum Rank {
    ProgramField = 0,
    JdkField = 2,
    Root = 4,
    Unreferenced = 6,
}

// From the top: rank (3 bits), distance (4), holder (28), path (26), mode (3).
const RANK_SHIFT: u32 = 61;
const DISTANCE_SHIFT: u32 = 57;
const HOLDER_SHIFT: u32 = 29;
const PATH_SHIFT: u32 = 3;
const DISTANCE: u64 = 0xF << DISTANCE_SHIFT;
const HOLDER: u64 = (1 << DISTANCE_SHIFT) - (1 << HOLDER_SHIFT);
const PATH: u64 = (1 << HOLDER_SHIFT) - (1 << PATH_SHIFT);

// The mode says how to read the rest of the container that the label is inside.
const IN_SET: u64 = 1;
const IN_PAIRS: u64 = 2;
const IN_VALUES: u64 = 4;
const MODE: u64 = 7;

/// A step of a path, in two bits. Thirteen fit; deeper ones are named as the thirteenth.
const STEPS: [&str; 4] = ["", "[]", "{key}", "{value}"];
const ELEMENT: u64 = 1;
const KEY: u64 = 2;
const VALUE: u64 = 3;

/// A field, static or root, and the way from it through containers. [`super::Owners::name`] spells it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Owner(pub(crate) u64);

impl Owner {
    pub(super) fn new(rank: Rank, holder: usize) -> Self {
        Self((rank as u64) << RANK_SHIFT | ((holder as u64) << HOLDER_SHIFT).min(HOLDER))
    }

    pub(super) fn holder(self) -> usize {
        ((self.0 & HOLDER) >> HOLDER_SHIFT) as usize
    }

    /// The same for all owners that start at one holder and take the same steps.
    #[inline(always)]
    pub fn place(self) -> Self {
        Self(self.0 & !(1 << RANK_SHIFT | DISTANCE | MODE))
    }

    /// Whether this starts at a field or static of a class that is not the JDK's.
    #[inline(always)]
    pub fn is_programs(self) -> bool {
        self.0 >> RANK_SHIFT < Rank::JdkField as u64
    }

    /// Whether this is the holder itself, and not an element, key or value of what it holds.
    #[inline(always)]
    pub fn is_direct(self) -> bool {
        self.0 & PATH == 0
    }

    /// The weaker claim of a field that holds only a view or an entry of a container.
    pub(super) fn indirect(self) -> Self {
        Self(self.0 | 1 << RANK_SHIFT)
    }

    /// The owner of what a field with this role holds.
    #[inline(always)]
    pub(super) fn through(self, role: Role) -> Self {
        match role {
            Role::Inside => self,
            Role::SetOfKeys => Self(self.0 | IN_SET),
            Role::Pairs => Self(self.0 | IN_PAIRS),
            Role::Values => Self(self.0 | IN_VALUES),
            Role::Element => self.step(ELEMENT),
            Role::Key => self.step(if self.0 & IN_SET == 0 { KEY } else { ELEMENT }),
            Role::Value => self.step(VALUE),
            Role::Content => Self(self.0 & !MODE),
            Role::Referent => Self(self.0 & !MODE).further(2),
        }
    }

    /// The owners of an array's elements at even and at odd indexes.
    #[inline(always)]
    pub(super) fn of_elements(self) -> [Self; 2] {
        match self.0 & (IN_PAIRS | IN_VALUES) {
            0 => [self.step(ELEMENT); 2],
            IN_PAIRS => [self.through(Role::Key), self.step(VALUE)],
            _ => [self.step(VALUE); 2],
        }
    }

    #[inline(always)]
    fn step(self, step: u64) -> Self {
        let longer = (self.0 & PATH) << 2 | step << PATH_SHIFT;
        let path = if longer & !PATH == 0 { longer } else { self.0 & PATH };
        Self(self.0 & !(PATH | MODE) | path).further(1)
    }

    #[inline(always)]
    fn further(self, distance: u64) -> Self {
        Self(self.0 & !DISTANCE | ((self.0 & DISTANCE) + (distance << DISTANCE_SHIFT)).min(DISTANCE))
    }

    pub(super) fn write_path(self, name: &mut String) {
        for shift in (PATH_SHIFT..HOLDER_SHIFT).step_by(2).rev() {
            _ = name.write_str(STEPS[(self.0 >> shift & 3) as usize]);
        }
    }
}
