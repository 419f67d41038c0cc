//! Opens a dump for any command: the options that they share, the resources, and the exit status.

mod errors;
#[cfg(target_os = "linux")]
mod index;
mod progress;
mod retention;

use std::fs::File;
use std::io::{self, IsTerminal};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use heapfold_analysis::LiveHeap;
use heapfold_analysis::duplicates::Duplicates;
use heapfold_analysis::owners::Owners;
use heapfold_analysis::waste::Wasted;
use heapfold_graph::{Assumptions, Contents, Dump, Error, Graph};
use heapfold_hprof::{Reader, Source};
use heapfold_layout::{Jvm, Release};
use heapfold_memory::Limit;
use heapfold_model::dump::DumpInfo;
use heapfold_model::units::{bytes, parse_bytes};

use self::progress::ProgressBar;
pub use self::retention::IndexOptions;
use crate::failure::{Failure, Status, warn};

/// Below this, what cannot spill would break the limit by itself.
const MIN_MEMORY_BYTES: u64 = 16 << 20;

/// A thread's buffers and stack take under this much that cannot spill.
const MEMORY_PER_THREAD_BYTES: u64 = 8 << 20;

/// How to read a dump.
#[derive(clap::Args, Clone, Default, PartialEq)]
#[command(next_help_heading = "Reading the dump")]
pub struct DumpOptions {
    /// The threads to use [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// The memory to stay under, such as 2GiB; the rest spills to disk [default: 3/4 of what is free]
    #[arg(long, value_name = "SIZE", value_parser = parse_memory)]
    memory: Option<u64>,
    /// Where to spill [default: the first on a disk of $TMPDIR, /var/tmp and the dump's folder]
    #[arg(long, value_name = "DIR")]
    temp_dir: Option<PathBuf>,
    /// Which dump to read in a file that holds several, from 0
    #[arg(long, value_name = "N")]
    dump_index: Option<usize>,
    /// The JDK that wrote the dump, in place of what the dump says
    #[arg(long, value_name = "N")]
    assume_jdk: Option<Release>,
    /// The header, reference and alignment in bytes, such as 12,4,8, in place of what the dump shows
    #[arg(long, value_name = "HEADER,REFERENCE,ALIGNMENT", value_parser = parse_layout)]
    assume_layout: Option<[u32; 3]>,
    /// A dump to read in place of the file that is named.
    #[arg(skip)]
    pub built_in: Option<&'static [u8]>,
}

impl DumpOptions {
    /// Opens the dump and runs `work` on it, with progress shown and any error put in the user's terms.
    pub fn read<T>(
        &self,
        path: &Path,
        work: impl FnOnce(Reader, Assumptions) -> Result<T, Error>,
    ) -> Result<T, Failure> {
        let file = self.built_in.map_or_else(|| self.seekable(path), |dump| self.spool(dump))?;
        self.read_file(path, file, work)
    }

    /// The same for a regular file that is open already, and that the user knows as `path`.
    pub fn read_file<T>(
        &self,
        path: &Path,
        file: File,
        work: impl FnOnce(Reader, Assumptions) -> Result<T, Error>,
    ) -> Result<T, Failure> {
        self.claim_resources(path);
        let bar = ProgressBar::start();
        let assumptions = Assumptions { release: self.assume_jdk, layout: self.assume_layout };
        let attempt = || work(Reader::open(Source::new(file, bar.progress())?, self.dump_index)?, assumptions);
        attempt().map_err(|error| errors::explain(path, error))
    }

    /// Reads the classes and their counts, in one pass.
    pub fn survey(&self, path: &Path) -> Result<Dump, Failure> {
        self.read(path, Dump::survey)
    }

    /// Builds the graph, marks it, and runs `work` on it.
    pub fn with_heap<T>(
        &self,
        path: &Path,
        contents: Contents,
        work: impl FnOnce(&LiveHeap) -> Result<T, Error>,
    ) -> Result<T, Failure> {
        self.read(path, |reader, assumptions| work(&LiveHeap::new(Graph::read(reader, assumptions, contents)?)))
    }

    /// Finds the duplicate Strings, and runs `work` on them.
    pub fn with_duplicates<T>(
        &self,
        path: &Path,
        work: impl FnOnce(&Duplicates) -> Result<T, Error>,
    ) -> Result<T, Failure> {
        self.with_heap(path, Contents::Text, |heap| work(&Duplicates::find(heap, &Owners::of(heap)?)?))
    }

    /// Finds the duplicate Strings and the rest of the waste, and runs `work` on them.
    pub fn with_waste<T>(
        &self,
        path: &Path,
        work: impl FnOnce(&Duplicates, &Wasted) -> Result<T, Error>,
    ) -> Result<T, Failure> {
        self.with_heap(path, Contents::All, |heap| {
            let owners = Owners::of(heap)?;
            let duplicates = Duplicates::find(heap, &owners)?;
            work(&duplicates, &Wasted::find(&duplicates, &owners)?)
        })
    }

    /// Sets the memory limit and starts the threads. Where several dumps are read, the first call counts.
    fn claim_resources(&self, path: &Path) {
        let free = || heapfold_memory::available_bytes().map_or(u64::MAX, |free| (free / 4 * 3).max(MIN_MEMORY_BYTES));
        let memory = self.memory.unwrap_or_else(free);
        let (options, path) = (self.clone(), path.to_owned());
        heapfold_memory::set_limit(Limit {
            bytes: memory,
            folder: Box::new(move || options.temp_folder(&path)),
            give_up,
        });

        let cores = || std::thread::available_parallelism().map_or(1, NonZeroUsize::get);
        let threads = self.threads.map_or_else(cores, usize::from).min((memory / MEMORY_PER_THREAD_BYTES) as usize);
        // With this thread in the pool, a parallel step costs no hand-over.
        _ = rayon::ThreadPoolBuilder::new().num_threads(threads).use_current_thread().build_global();
    }

    fn temp_folder(&self, dump: &Path) -> PathBuf {
        let beside = dump.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        self.temp_dir.clone().unwrap_or_else(|| heapfold_memory::disk_folder(&[beside, Path::new(".")]))
    }

    /// The dump as a file that can be read again. A pipe is copied, packed as it comes, to an unnamed file.
    fn seekable(&self, path: &Path) -> Result<File, Failure> {
        let unreadable = |error: io::Error| errors::explain(path, heapfold_hprof::Error::Io(error).into());
        let mut file = if path == "-" { standard_input() } else { File::open(path) }.map_err(unreadable)?;
        let kind = file.metadata().map_err(unreadable)?.file_type();
        if kind.is_file() {
            return Ok(file);
        } else if kind.is_dir() {
            return Err(unreadable(io::ErrorKind::IsADirectory.into()));
        } else if file.is_terminal() {
            return Err(Failure::usage("a terminal is no heap dump")
                .help("name a file, or pipe one in: cat app.hprof | heapfold -"));
        }

        // What is plainly no dump is refused at once, since it may never end.
        let head = heapfold_hprof::Format::head_of(&mut file).map_err(unreadable)?;
        let rest = io::Read::take(file, if heapfold_hprof::Format::of(&head).is_readable() { u64::MAX } else { 0 });
        self.spool(io::Read::chain(&head[..], rest))
    }

    /// Copies a pipe to an unnamed private file.
    pub fn spool(&self, mut pipe: impl io::Read) -> Result<File, Failure> {
        let folder = self.temp_folder(Path::new(""));
        let mut spool = tempfile::tempfile_in(&folder).map_err(|error| no_room(&folder, error))?;
        io::copy(&mut pipe, &mut spool).map_err(|error| no_room(&folder, error))?;
        Ok(spool)
    }
}

/// The exit status for findings from this dump. Damage is told on standard error, so that JSON users see it too.
pub fn status(dump: &DumpInfo) -> Status {
    dump.damage.iter().for_each(|damage| warn(format_args!("the dump is damaged: {damage}")));
    if dump.complete { Status::Done } else { Status::Partial }
}

fn standard_input() -> io::Result<File> {
    let owned = cfg_select! {
        unix => std::os::fd::AsFd::as_fd(&io::stdin()).try_clone_to_owned(),
        windows => std::os::windows::io::AsHandle::as_handle(&io::stdin()).try_clone_to_owned(),
    };
    owned.map(File::from)
}

fn no_room(folder: &Path, error: io::Error) -> Failure {
    Failure::new(Status::Environment, format_args!("cannot write a temporary file in {}: {error}", folder.display()))
        .help("free some disk space there, choose another folder with --temp-dir, or allow more with --memory")
}

fn give_up(folder: &Path, error: io::Error) -> ! {
    // Threads run out of room together, and one message is enough. The others wait here for the exit.
    static REPORTED: std::sync::OnceLock<!> = std::sync::OnceLock::new();
    *REPORTED.get_or_init(|| std::process::exit(no_room(folder, error).report() as i32))
}

fn parse_memory(text: &str) -> Result<u64, String> {
    match parse_bytes(text).map_err(|error| error.to_string())? {
        ..MIN_MEMORY_BYTES => Err(format!("heapfold needs at least {}", bytes(MIN_MEMORY_BYTES))),
        memory => Ok(memory),
    }
}

fn parse_layout(text: &str) -> Result<[u32; 3], &'static str> {
    let widths: Option<Vec<u32>> = text.split(',').map(|width| width.trim().parse().ok()).collect();
    match widths.as_deref() {
        Some(&[header @ (8 | 12 | 16), reference @ (4 | 8), alignment @ 8..=Jvm::MAX_ALIGNMENT])
            if alignment.is_power_of_two() =>
        {
            Ok([header, reference, alignment])
        }
        _ => Err("give a header of 8, 12 or 16, a reference of 4 or 8, and an alignment from 8 to 256, as in 12,4,8"),
    }
}
