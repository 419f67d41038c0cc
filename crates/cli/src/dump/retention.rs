//! Gives `retained` and `inspect` a dump's dominator tree: from its stored index, or built and stored for the next.

use std::path::{Path, PathBuf};

use heapfold_analysis::LiveHeap;
use heapfold_analysis::owners::Owners;
use heapfold_analysis::retained::Retention;
use heapfold_graph::{Contents, Error, Graph};

use super::DumpOptions;
#[cfg(target_os = "linux")]
use super::index::Index;
use crate::failure::Failure;

/// Where the index is kept.
#[derive(clap::Args)]
#[command(next_help_heading = "The stored index, which makes the next question quick (Linux)")]
pub struct IndexOptions {
    /// Keep it in this folder, however small the dump [default: ~/.cache/heapfold, from a million objects]
    #[arg(long, value_name = "DIR")]
    pub(super) index_dir: Option<PathBuf>,
    /// Neither use nor store one
    #[arg(long, conflicts_with = "index_dir")]
    pub(super) no_index: bool,
}

impl DumpOptions {
    /// Runs `work` on the heap, its owners and its dominator tree, which a dump with wiped references lacks.
    #[cfg_attr(not(target_os = "linux"), expect(unused_variables, reason = "only Linux has an index"))]
    pub fn with_retention<T>(
        &self,
        path: &Path,
        options: &IndexOptions,
        work: impl Fn(&LiveHeap, &Owners, Option<&Retention>) -> Result<T, Error>,
    ) -> Result<T, Failure> {
        let file = self.seekable(path)?;
        #[cfg(target_os = "linux")]
        if let Some(index) = Index::of(&file, self, options) {
            return self.with_index(path, file, &index, work);
        }
        self.read_file(path, file, |reader, assumptions| {
            unstored(&LiveHeap::new(Graph::read(reader, assumptions, Contents::None)?), work)
        })
    }

    #[cfg(target_os = "linux")]
    fn with_index<T>(
        &self,
        path: &Path,
        file: std::fs::File,
        index: &Index,
        work: impl Fn(&LiveHeap, &Owners, Option<&Retention>) -> Result<T, Error>,
    ) -> Result<T, Failure> {
        if let (Some(mut loader), Ok(file)) = (index.open(), file.try_clone()) {
            let mut from_index = |reader, assumptions| {
                let heap = LiveHeap::load(reader, assumptions, &mut loader)?;
                let owners = Owners::load(&heap, &mut loader)?;
                Some(work(&heap, &owners, Some(&Retention::load(&heap, &owners, &mut loader)?)))
            };
            if let Some(findings) =
                self.read_file(path, file, |reader, assumptions| from_index(reader, assumptions).transpose())?
            {
                return Ok(findings);
            }
        }
        self.read_file(path, file, |reader, assumptions| {
            let heap = LiveHeap::new(Graph::read(reader, assumptions, Contents::None)?);
            let Some(mut draft) = index.draft(heap.graph.rows() as u64) else { return unstored(&heap, work) };
            // Much of the search runs on one core, which leaves another for the writing.
            let owners = Owners::of(&heap)?;
            let (saved, retention) = beside(|| heap.save(&mut draft), || Retention::of(&heap, &owners));
            let finish = || {
                owners.save(&mut draft);
                retention.as_ref().filter(|_| saved.is_some())?.save(&mut draft);
                index.keep(draft)
            };
            beside(finish, || work(&heap, &owners, retention.as_ref())).1
        })
    }
}

fn unstored<T>(
    heap: &LiveHeap,
    work: impl Fn(&LiveHeap, &Owners, Option<&Retention>) -> Result<T, Error>,
) -> Result<T, Error> {
    let owners = Owners::of(heap)?;
    work(heap, &owners, Retention::of(heap, &owners).as_ref())
}

/// Runs `writing` on a thread of its own, since it may wait for the disk.
#[cfg(target_os = "linux")]
fn beside<A: Send, B>(writing: impl FnOnce() -> Option<A> + Send, work: impl FnOnce() -> B) -> (Option<A>, B) {
    std::thread::scope(|scope| {
        let (writer, result) = (std::thread::Builder::new().spawn_scoped(scope, writing), work());
        (writer.ok().and_then(|writer| writer.join().ok()?), result)
    })
}
