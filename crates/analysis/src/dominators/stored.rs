//! Stores the tree. Twigs are weighed when they are asked for, so they take no room here either.

use heapfold_graph::stored::{Loader, Saver, Stored};

use super::search::Phase;
use super::{Dominators, Reach, Twigs};
use crate::LiveHeap;

impl<'a> Dominators<'a> {
    pub(crate) fn save(&self, saver: &mut impl Saver) {
        let heads = self.phases.iter().map(|phase| [phase.reach as u32, phase.first, phase.starts.len() as u32]);
        let starts = self.phases.iter().map(|phase| &phase.starts);
        saver.column(&heads.collect::<Vec<_>>()).pieces(starts.clone().map(Vec::len).sum(), starts);
        self.nodes.save(saver);
        saver.column(&self.numbers).column(&self.objects).column(&self.dominators).column(&self.retained_bytes);
        saver.column(&self.retained_objects).column(&self.first_children).column(&self.next_siblings);
    }

    pub(crate) fn load(heap: &'a LiveHeap, loader: &mut impl Loader) -> Option<Self> {
        let (heads, mut starts) = (loader.column::<[u32; 3]>()?, loader.column()?.into_iter());
        let phase = |[reach, first, count]: [u32; 3]| {
            let reach =
                [Reach::Strong, Reach::Weak, Reach::Unreachable].into_iter().find(|&known| known as u32 == reach)?;
            Some(Phase { reach, first, starts: starts.by_ref().take(count as usize).collect() })
        };
        Some(Self {
            graph: &heap.graph,
            twigs: Twigs::new(heap),
            phases: heads.into_iter().map(phase).collect::<Option<_>>()?,
            nodes: Stored::load(loader)?,
            numbers: loader.column()?,
            objects: loader.column()?,
            dominators: loader.column()?,
            retained_bytes: loader.column()?,
            retained_objects: loader.column()?,
            first_children: loader.column()?,
            next_siblings: loader.column()?,
        })
    }
}
