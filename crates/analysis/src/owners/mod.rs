//! Gives every reference an owner: the field that a programmer would edit.
//!
//! A reference in an ordinary object is owned by its field. One in a JDK container (an array, a collection, a
//! map's node, an `Optional`) is owned by whatever holds the container, with a step such as `[]` added.
//! Each container has one owner, since fixing its contents through any holder fixes them for all. Claims flow in
//! from every holder and the best one wins, whatever the order: see [`Owner`]. This takes 8 bytes a container.

mod containers;
mod entries;
mod holders;
mod label;

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use heapfold_graph::parallel::{RankedBits, traverse};
use heapfold_graph::stored::{Loader, Saver, Stored};
use heapfold_graph::{ClassIndex, Error, Form, Graph, ObjectIndex, Slot};
use heapfold_layout::BasicType;
use rayon::prelude::*;

use self::containers::{Kind, Role};
pub use self::entries::Entry;
use self::holders::Holders;
pub use self::holders::{CLASS_CONSTANTS, Origin, UNREFERENCED, is_editable};
pub use self::label::Owner;
use crate::LiveHeap;

/// What one reference field of a class is.
#[derive(Clone, Copy)]
enum Field {
    /// An ordinary field, which claims the container that it holds.
    Holder(Owner),
    /// A container's field that leads to what it contains.
    Part(Role),
    /// A container's field that leads nowhere new.
    Aside(Owner),
}

/// What a class's objects do with claims.
enum Behaviour {
    Fields(Vec<Field>),
    Elements,
    /// An array of a map's nodes.
    Table,
    Statics,
}

struct ClassPlan {
    behaviour: Behaviour,
    container: Option<Kind>,
    /// Whether any of its references can start a claim.
    claims: bool,
}

/// The owner of every reference in a live heap.
pub struct Owners<'a> {
    graph: &'a Graph,
    holders: Holders<'a>,
    plans: Vec<ClassPlan>,
    containers: RankedBits,
    /// The best claim to each container, inverted so that the worst is zero and a new column needs no filling.
    claims: Vec<AtomicU64>,
}

impl<'a> Owners<'a> {
    /// Finds the owner of each live container.
    pub fn of(heap: &'a LiveHeap) -> Result<Self, Error> {
        let (graph, mut owners) = (&heap.graph, Self::unclaimed(&heap.graph)?);
        owners.containers =
            RankedBits::new(graph.bits_by_class(|class| owners.plans[usize::from(class)].container.is_some()));
        owners.claims = vec![0; owners.containers.count() as usize].into_iter().map(AtomicU64::new).collect();

        let claiming = graph.bits_by_class(|class| owners.plans[usize::from(class)].claims);
        graph.sweep().for_each(|rows| {
            let mut claimed = Vec::new();
            for object in heap.liveness.among(rows, |word| claiming[word]) {
                owners.each_reference(object, |target, field| {
                    if let Field::Holder(owner) = field {
                        owners.claim_from_outside(target, owner, &mut claimed);
                    }
                });
            }
            owners.spread(claimed);
        });
        let mut claimed = Vec::new();
        owners.roots().for_each(|(target, owner)| owners.claim_from_outside(target, owner, &mut claimed));
        owners.spread(claimed);
        Ok(owners)
    }

    fn unclaimed(graph: &'a Graph) -> Result<Self, Error> {
        let holders = Holders::new(graph)?;
        let plans = graph.dump.classes.iter().map(|(class, _)| plan(graph, &holders, class)).collect();
        Ok(Self { graph, holders, plans, containers: RankedBits::new(Vec::new()), claims: Vec::new() })
    }

    /// Stores the owners, for [`Owners::load`].
    pub fn save(&self, saver: &mut impl Saver) {
        self.containers.save(saver);
        self.claims.save(saver);
    }

    /// The owners that were stored for this heap.
    pub fn load(heap: &'a LiveHeap, loader: &mut impl Loader) -> Option<Self> {
        Some(Self {
            containers: Stored::load(loader)?,
            claims: Stored::load(loader)?,
            ..Self::unclaimed(&heap.graph).ok()?
        })
    }

    #[inline(always)]
    fn claim_from_outside(&self, target: ObjectIndex, owner: Owner, claimed: &mut Vec<ObjectIndex>) {
        if self.containers.rank(target).is_some() {
            let is_whole = self.plan_of(target).container == Some(Kind::Whole);
            self.claim(target, if is_whole { owner } else { owner.indirect() }, claimed);
        }
    }

    #[inline(always)]
    fn claim(&self, target: ObjectIndex, owner: Owner, claimed: &mut Vec<ObjectIndex>) {
        if let Some(rank) = self.containers.rank(target) {
            let best = &self.claims[rank as usize];
            if best.load(Relaxed) < !owner.0 && best.fetch_max(!owner.0, Relaxed) < !owner.0 {
                claimed.push(target);
            }
        }
    }

    /// Passes better claims on to the containers inside those that got them.
    fn spread(&self, claimed: Vec<ObjectIndex>) {
        traverse(claimed, |container, claimed| {
            self.each_held(container, |target, owner, is_part| {
                if is_part {
                    self.claim(target, owner, claimed);
                }
            });
        });
    }

    #[inline(always)]
    fn plan_of(&self, object: ObjectIndex) -> &ClassPlan {
        &self.plans[usize::from(self.graph.class_of(object))]
    }

    /// The references in an instance's or a mirror's fields.
    #[inline(always)]
    fn each_reference(&self, object: ObjectIndex, mut visit: impl FnMut(ObjectIndex, Field)) {
        let targets = self.graph.references(object).iter().copied();
        if let Behaviour::Fields(fields) = &self.plan_of(object).behaviour {
            targets.zip(fields).for_each(|(target, &field)| visit(target, field));
        } else if let Some(class) = self.graph.mirrored_class(object) {
            let holder = |position| Field::Holder(self.holders.static_field(class, position));
            targets.enumerate().for_each(|(position, target)| visit(target, holder(position)));
        }
    }

    /// Each reference of an object with its owner, and whether that owner is the object's own.
    #[inline(always)]
    fn each_held(&self, object: ObjectIndex, mut visit: impl FnMut(ObjectIndex, Owner, bool)) {
        let own = self.owner_of_container(object).unwrap_or(Holders::nothing());
        let by_parity = match self.plan_of(object).behaviour {
            Behaviour::Elements => own.of_elements(),
            Behaviour::Table => [own; 2],
            Behaviour::Fields(_) | Behaviour::Statics => {
                return self.each_reference(object, |target, field| match field {
                    _ if target == ObjectIndex::NULL => {}
                    Field::Part(role) => visit(target, own.through(role), true),
                    Field::Holder(owner) | Field::Aside(owner) => visit(target, owner, false),
                });
            }
        };
        for (index, &target) in self.graph.references(object).iter().enumerate() {
            if target != ObjectIndex::NULL {
                visit(target, by_parity[index % 2], true);
            }
        }
    }

    /// Shows `visit` each object that `object` refers to, with that reference's owner.
    #[inline(always)]
    pub fn for_each_held(&self, object: ObjectIndex, mut visit: impl FnMut(ObjectIndex, Owner)) {
        self.each_held(object, |target, owner, _| visit(target, owner));
    }

    /// Each root's object, with the root as its owner.
    pub fn roots(&self) -> impl Iterator<Item = (ObjectIndex, Owner)> {
        self.graph.roots.iter().enumerate().map(|(position, &(object, _))| (object, self.holders.root(position)))
    }

    /// The owner of an object array or a JDK container. `None` for any other object, and for one that nothing holds.
    #[inline(always)]
    pub fn owner_of_container(&self, object: ObjectIndex) -> Option<Owner> {
        let best = self.claims[self.containers.rank(object)? as usize].load(Relaxed);
        (best != 0).then_some(Owner(!best))
    }

    /// Whether `target` is more of the container `holder`, such as its table or a view, and not what it contains.
    #[inline]
    pub fn is_inside(&self, holder: ObjectIndex, target: ObjectIndex) -> bool {
        let is_content = |field: &Field| {
            use Role::{Content, Element, Key, Referent, Value};
            matches!(field, Field::Holder(_) | Field::Part(Element | Key | Value | Content | Referent))
        };
        match &self.plan_of(holder).behaviour {
            Behaviour::Fields(fields) => self
                .graph
                .references(holder)
                .iter()
                .zip(fields)
                .any(|(&held, field)| held == target && !is_content(field)),
            Behaviour::Table => true,
            Behaviour::Elements | Behaviour::Statics => false,
        }
    }

    /// Where an owner starts. This takes a binary search.
    pub fn origin(&self, owner: Owner) -> Origin<'a> {
        self.holders.origin(owner)
    }

    /// The owner of an object that nothing refers to.
    pub fn nothing(&self) -> Owner {
        Holders::nothing()
    }

    /// An owner's name, such as `com.shop.Product.attributes{key}`. Unequal owners can have the same name.
    pub fn name(&self, owner: Owner) -> String {
        self.holders.name(owner)
    }
}

fn plan(graph: &Graph, holders: &Holders, index: ClassIndex) -> ClassPlan {
    let class = graph.class(index);
    let (behaviour, container) = match class.form {
        Form::Mirror => return ClassPlan { behaviour: Behaviour::Statics, container: None, claims: true },
        Form::Array(BasicType::Reference) if containers::is_table(&class.name) => (Behaviour::Table, Some(Kind::Whole)),
        Form::Array(BasicType::Reference) => (Behaviour::Elements, Some(Kind::Whole)),
        Form::Array(_) | Form::Instance => {
            let fields: Vec<_> =
                graph.reference_slots(index).iter().map(|slot| field(graph, holders, index, slot)).collect();
            let kind = containers::container(&class.name).map_or(Kind::Whole, |(kind, _)| kind);
            let is_container = fields.iter().any(|field| matches!(field, Field::Part(_)));
            (Behaviour::Fields(fields), is_container.then_some(kind))
        }
    };
    // A String holds only its array, and there are more Strings than anything else.
    let claims = class.name != heapfold_layout::STRING_CLASS
        && matches!(&behaviour, Behaviour::Fields(fields) if fields.iter().any(|field| matches!(field, Field::Holder(_))));
    ClassPlan { behaviour, container, claims }
}

fn field(graph: &Graph, holders: &Holders, class: ClassIndex, slot: &Slot) -> Field {
    let (name, owner) = (graph.dump.classes.field_name(slot.field), holders.field(slot.field));
    let Some((_, declared)) = containers::container(&graph.class(slot.field.class).name) else {
        return Field::Holder(owner);
    };
    // A subclass can give an inherited field a new role, as a weak map's entry does to `referent`.
    let own = containers::container(&graph.class(class).name).map_or(&[][..], |(_, fields)| fields);
    own.iter()
        .chain(declared)
        .find(|&&(field, _)| field == name)
        .map_or(Field::Aside(owner), |&(_, role)| Field::Part(role))
}
