//! Which owners could hold primitives: those that hold boxes of one type and nothing else.

use hashbrown::HashMap;
use heapfold_graph::{ClassIndex, Graph};
use heapfold_layout::BasicType;
use heapfold_model::waste::WasteKind::BoxedNumber;

use super::edits::Families;
use super::ledger::Ledger;
use crate::owners::{Origin, Owner, Owners};

/// A power of two, well above the number of owners that a stretch of the heap has.
const RECENT_OWNERS: usize = 1 << 10;

/// The primitive in a box of this class.
pub(crate) fn boxed_type(class: &str) -> Option<BasicType> {
    let names = ["Boolean", "Character", "Float", "Double", "Byte", "Short", "Integer", "Long"];
    let name = class.strip_prefix("java.lang.")?;
    Some(BasicType::PRIMITIVES[names.iter().position(|&known| known == name)?])
}

/// The one type of box that each owner holds, or `None` once it is seen to hold anything else.
pub(super) struct BoxTypes {
    types: HashMap<Owner, Option<BasicType>>,
    /// What was last noted, by a hash of its owner. This spares nearly every reference the map.
    recent: Vec<Option<(Owner, Option<BasicType>)>>,
}

impl BoxTypes {
    pub fn new() -> Self {
        Self { types: HashMap::new(), recent: vec![None; RECENT_OWNERS] }
    }

    /// Notes that an owner holds a box of some type, or another object.
    #[inline(always)]
    pub fn note(&mut self, owner: Owner, ty: Option<BasicType>) {
        let slot = owner.0.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> (64 - RECENT_OWNERS.ilog2());
        if self.recent[slot as usize].replace((owner, ty)) != Some((owner, ty)) {
            self.add(owner.place(), ty);
        }
    }

    #[inline(never)]
    fn add(&mut self, owner: Owner, ty: Option<BasicType>) {
        let known = self.types.entry(owner).or_insert(ty);
        *known = known.filter(|_| *known == ty);
    }

    pub fn merge(mut self, other: Self) -> Self {
        other.types.into_iter().for_each(|(owner, ty)| self.add(owner, ty));
        self
    }

    /// The primitive that would do for an owner. A field of the JDK cannot be given another type.
    pub fn primitive(&self, owner: Owner) -> Option<BasicType> {
        self.types.get(&owner.place()).copied()?.filter(|_| owner.is_programs() || !owner.is_direct())
    }

    /// Drops the entries where no primitive would do, and gives the others their fix.
    pub fn settle(&self, ledger: &mut Ledger, owners: &Owners, families: &Families) {
        ledger.retain(BoxedNumber, |owner, entry| {
            let Some(ty) = self.primitive(owner) else { return false };
            if owner.is_direct()
                && let Origin::Field(field) = owners.origin(owner)
            {
                entry.edits.extend(families.edit(field, Some(ty)));
            }
            let words = if owner.is_direct() { "make the field a primitive" } else { "use an array or collection of" };
            entry.fix = Some(format!("{words} {}", ty.name()));
            true
        });
    }
}

/// Whether an array of this class is as long as what it holds, unlike the `Object[]` of a list.
pub(super) fn is_typed(graph: &Graph, array: ClassIndex) -> bool {
    graph.class(array).name != "[Ljava.lang.Object;"
}
