//! Which owners could hold primitives: those that hold boxes of one type and nothing else.

use hashbrown::HashMap;
use heapfold_graph::parallel::Memo;
use heapfold_graph::{ClassIndex, Graph};
use heapfold_layout::BasicType;
use heapfold_model::waste::WasteKind::BoxedNumber;

use super::edits::Families;
use super::ledger::Ledger;
use crate::owners::{Origin, Owner, Owners};

/// The primitive in a box of this class.
pub(crate) fn boxed_type(class: &str) -> Option<BasicType> {
    let names = ["Boolean", "Character", "Float", "Double", "Byte", "Short", "Integer", "Long"];
    let name = class.strip_prefix("java.lang.")?;
    Some(BasicType::PRIMITIVES[names.iter().position(|&known| known == name)?])
}

/// The one type of box that each owner holds, or `None` once it is seen to hold anything else.
#[derive(Default)]
pub(super) struct BoxTypes {
    types: HashMap<Owner, Option<BasicType>>,
    /// This spares nearly every reference the map.
    recent: Memo<Option<BasicType>>,
}

impl BoxTypes {
    /// Notes that an owner holds a box of some type, or another object.
    #[inline(always)]
    pub fn note(&mut self, owner: Owner, ty: Option<BasicType>) {
        let known = self.recent.get_mut(owner.0, || add(&mut self.types, owner.place(), ty));
        if known.is_some() && *known != ty {
            *known = add(&mut self.types, owner.place(), ty);
        }
    }

    pub fn merge(mut self, other: Self) -> Self {
        other.types.into_iter().for_each(|(owner, ty)| _ = add(&mut self.types, owner, ty));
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

/// Gives an owner's type, now that it also holds `ty`.
#[inline(never)]
fn add(types: &mut HashMap<Owner, Option<BasicType>>, owner: Owner, ty: Option<BasicType>) -> Option<BasicType> {
    let known = types.entry(owner).or_insert(ty);
    *known = known.filter(|_| *known == ty);
    *known
}

/// Whether an array of this class is as long as what it holds, unlike the `Object[]` of a list.
pub(super) fn is_typed(graph: &Graph, array: ClassIndex) -> bool {
    graph.class(array).name != "[Ljava.lang.Object;"
}
