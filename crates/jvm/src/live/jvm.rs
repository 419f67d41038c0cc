//! Proves that a process is a HotSpot JVM, and finds what it publishes.

use std::fs;
use std::path::PathBuf;

use super::LiveError;
use super::process::Process;
use crate::perf::Counters;

/// The JVM cuts a counter's text a little past this length (`-XX:PerfMaxStringConstLength`).
const WHOLE_COUNTER_BYTES: usize = 1000;

/// A process that has loaded HotSpot.
pub struct LiveJvm {
    pub(super) process: Process,
    /// `libjvm.so`, in the JVM's file system.
    pub(super) library: PathBuf,
    /// Its `hsperfdata` file, in the JVM's file system.
    counters: Option<PathBuf>,
}

impl LiveJvm {
    /// Finds the JVM with this process id. It only reads.
    pub fn open(pid: u32) -> Result<Self, LiveError> {
        let process = Process::open(pid)?;
        process.status()?;
        let maps = process.read("maps")?;
        // A JDK that was upgraded under a running JVM leaves its library marked as deleted.
        let paths = || maps.lines().filter_map(|line| Some(line[line.find('/')?..].trim_end_matches(" (deleted)")));
        let library = paths().find(|path| path.ends_with("/libjvm.so")).ok_or(LiveError::NotJvm)?.into();
        // OpenJ9 has a `libjvm.so` too, and answers SIGQUIT by writing files.
        if paths().any(|path| path.contains("/libj9vm")) {
            return Err(LiveError::NotJvm);
        }
        // A monitoring tool maps the files of other JVMs as well as its own.
        let own_name = format!("/{}", process.inner_pid);
        let counters = paths().find(|path| path.contains("/hsperfdata_") && path.ends_with(&own_name)).map(Into::into);
        Ok(Self { process, library, counters })
    }

    /// Every JVM that this user may read, by ascending id.
    pub fn all() -> Vec<Self> {
        let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
        let mut pids: Vec<u32> = entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).collect();
        pids.sort_unstable();
        pids.into_iter().filter_map(|pid| Self::open(pid).ok()).collect()
    }

    /// The process id.
    pub fn pid(&self) -> u32 {
        self.process.pid
    }

    /// Absent under `-XX:-UsePerfData` and `-XX:+PerfDisableSharedMem`, and during start-up.
    pub(super) fn counters(&self) -> Option<Counters> {
        Counters::parse(&self.process.read_file(self.counters.as_ref()?)?)
    }

    /// The JVM's options as given, in the order in which they take effect.
    pub(super) fn options(&self, counters: Option<&Counters>) -> Vec<String> {
        let published = counters.and_then(|counters| counters.text("java.rt.vmArgs"));
        let given = match published.filter(|options| options.len() < WHOLE_COUNTER_BYTES) {
            Some(options) => words(options),
            None => self.options_in_proc(),
        };
        let in_flags_file = given.iter().filter_map(|option| option.strip_prefix("-XX:Flags="));
        let flags = in_flags_file.flat_map(|file| self.words_in(file)).map(|flag| format!("-XX:{flag}"));
        flags.chain(given.iter().cloned()).collect()
    }

    fn options_in_proc(&self) -> Vec<String> {
        let environment = self.process.read("environ").unwrap_or_default();
        let variable =
            |name| words(environment.split('\0').find_map(|pair| pair.strip_prefix(name)).unwrap_or_default());
        let arguments = self.process.read("cmdline").unwrap_or_default().split('\0').map(str::to_owned).collect();
        let sources =
            [variable("JAVA_TOOL_OPTIONS="), variable("JDK_JAVA_OPTIONS="), arguments, variable("_JAVA_OPTIONS=")];
        let expand = |word: String| match word.strip_prefix('@').or(word.strip_prefix("-XX:VMOptionsFile=")) {
            Some(file) => self.words_in(file),
            None => vec![word],
        };
        sources.into_iter().flatten().flat_map(expand).collect()
    }

    /// The words of a file of options, without its comments.
    fn words_in(&self, file: &str) -> Vec<String> {
        let working_folder = fs::read_link(self.process.entry("cwd")).unwrap_or_default();
        let text = self.process.read_text(&working_folder.join(file)).unwrap_or_default();
        text.lines().flat_map(|line| words(line.split('#').next().unwrap_or_default())).collect()
    }
}

fn words(text: &str) -> Vec<String> {
    text.split_whitespace().map(|word| word.trim_matches(['"', '\'']).to_owned()).collect()
}

/// Whether the last word on `-XX:±name` among `options` turns it on.
pub(super) fn is_on(options: &[String], name: &str) -> bool {
    let sign =
        |option: &String| option.strip_circumfix("-XX:", name).filter(|sign| sign.len() == 1).map(|sign| sign == "+");
    options.iter().rev().find_map(sign).unwrap_or(false)
}
