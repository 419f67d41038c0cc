//! Numbers and names every place where an owner can start: each field, each static and each root.

use hashbrown::HashMap;
use heapfold_graph::{ClassIndex, Error, FieldId, Graph};
use heapfold_hprof::{ObjectId, RootKind, Stacks};

use super::label::{Owner, Rank};

/// The owner of what nothing in the dump refers to.
pub const UNREFERENCED: &str = "<unreferenced>";

/// The owner of literals and whatever else the JVM holds for a class.
pub const CLASS_CONSTANTS: &str = "<class constants>";

/// Whether an owner of this name is something in a program's source.
pub fn is_editable(owner: &str) -> bool {
    !owner.starts_with('<') || owner.starts_with("<local")
}

/// Where an owner starts.
#[derive(Clone, Copy)]
pub enum Origin<'a> {
    /// Nowhere that the dump shows.
    Nothing,
    /// At an instance field.
    Field(FieldId),
    /// At the static field of this name.
    Static(ClassIndex, &'a str),
    /// At what the JVM holds for a class.
    ClassConstants,
    /// At a root.
    Root(RootKind),
}

/// Holder 0 is nothing. Each class's fields and then its mirror's references follow, and last the roots.
pub(super) struct Holders<'a> {
    graph: &'a Graph,
    /// The first holder of each class, and then that of the roots.
    starts: Vec<usize>,
    stacks: Stacks,
    trace_of_thread: HashMap<u32, u32>,
}

impl<'a> Holders<'a> {
    pub fn new(graph: &'a Graph) -> Result<Self, Error> {
        let mut starts = vec![1];
        for (_, class) in graph.dump.classes.iter() {
            starts.push(starts[starts.len() - 1] + class.fields.len() + class.mirror_references().count());
        }
        let traces = graph.roots.iter().filter_map(|(_, kind)| match *kind {
            RootKind::Thread { thread, trace } => Some((thread, trace)),
            _ => None,
        });
        Ok(Self { graph, starts, stacks: graph.dump.reader.stacks()?, trace_of_thread: traces.collect() })
    }

    pub fn nothing() -> Owner {
        Owner::new(Rank::Unreferenced, 0)
    }

    pub fn field(&self, field: FieldId) -> Owner {
        self.member(field.class, field.index as usize)
    }

    /// The holder of the reference at this position in a class's mirror.
    pub fn static_field(&self, class: ClassIndex, position: usize) -> Owner {
        self.member(class, self.graph.class(class).fields.len() + position)
    }

    fn member(&self, class: ClassIndex, member: usize) -> Owner {
        let rank = if self.graph.class(class).loader == ObjectId::NULL { Rank::JdkField } else { Rank::ProgramField };
        Owner::new(rank, self.starts[usize::from(class)] + member)
    }

    pub fn root(&self, position: usize) -> Owner {
        Owner::new(Rank::Root, self.starts[self.starts.len() - 1] + position)
    }

    pub fn origin(&self, owner: Owner) -> Origin<'a> {
        let Some(at) = self.starts.partition_point(|&start| start <= owner.holder()).checked_sub(1) else {
            return Origin::Nothing;
        };
        let (class, position) = (ClassIndex(at as u32), owner.holder() - self.starts[at]);
        if at == self.starts.len() - 1 {
            return Origin::Root(self.graph.roots[position].1);
        }
        let Some(position) = position.checked_sub(self.graph.class(class).fields.len()) else {
            return Origin::Field(FieldId { class, index: position as u32 });
        };
        match self.graph.class(class).mirror_references().nth(position) {
            Some((name, _)) if !name.starts_with('<') => Origin::Static(class, name),
            _ => Origin::ClassConstants,
        }
    }

    pub fn name(&self, owner: Owner) -> String {
        let classes = &self.graph.dump.classes;
        let mut name = match self.origin(owner) {
            Origin::Nothing => return UNREFERENCED.to_owned(),
            Origin::ClassConstants => return CLASS_CONSTANTS.to_owned(),
            Origin::Field(field) => classes.full_field_name(field),
            Origin::Static(class, field) => format!("{}.{field}", classes[class].name),
            Origin::Root(kind) => self.root_name(kind),
        };
        owner.write_path(&mut name);
        name
    }

    /// A thread's name is heap contents, so a local variable is named by its method alone.
    fn root_name(&self, kind: RootKind) -> String {
        let method = |thread, depth| {
            let (dump, frame) = (&self.graph.dump, self.stacks.frame(*self.trace_of_thread.get(&thread)?, depth)?);
            let class = &dump.classes[dump.classes.by_id(frame.class)?].name;
            Some(format!("<local in {class}.{}>", dump.reader.names().symbol(frame.method)?))
        };
        match kind {
            RootKind::JavaFrame { thread, depth } | RootKind::JniLocal { thread, depth } => {
                method(thread, depth).unwrap_or_else(|| "<local>".to_owned())
            }
            RootKind::JniGlobal => "<JNI global>".to_owned(),
            RootKind::Monitor => "<monitor>".to_owned(),
            _ => "<root>".to_owned(),
        }
    }
}
