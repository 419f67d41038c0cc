//! Shows on a terminal how far the reading has come.

use std::io::{self, IsTerminal};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread::JoinHandle;
use std::time::Duration;

use heapfold_hprof::Progress;
use indicatif::ProgressStyle;

/// The time between two redraws, and so before the first: a small dump shows no bar.
const TICK: Duration = Duration::from_millis(150);

/// A bar on standard error, which is erased when this is dropped.
pub(super) struct ProgressBar {
    progress: Arc<Progress>,
    painter: Option<(mpsc::Sender<()>, JoinHandle<()>)>,
}

impl ProgressBar {
    pub fn start() -> Self {
        let progress = Arc::<Progress>::default();
        let painter = io::stderr().is_terminal().then(|| {
            let (progress, (stop, stopped)) = (progress.clone(), mpsc::channel());
            (stop, std::thread::spawn(move || paint(&progress, &stopped)))
        });
        Self { progress, painter }
    }

    pub fn progress(&self) -> Arc<Progress> {
        self.progress.clone()
    }
}

impl Drop for ProgressBar {
    fn drop(&mut self) {
        if let Some((stop, painter)) = self.painter.take() {
            drop(stop);
            _ = painter.join();
        }
    }
}

fn paint(progress: &Progress, stopped: &mpsc::Receiver<()>) {
    let style =
        ProgressStyle::with_template("{msg:9} [{bar:40}] {percent:>3}%  {elapsed}").expect("the template is valid");
    let bar = indicatif::ProgressBar::no_length().with_style(style.progress_chars("=> "));
    let mut before = None;
    while stopped.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
        let done = progress.done_bytes.load(Relaxed);
        bar.set_length(progress.file_bytes.load(Relaxed));
        bar.set_position(done);
        bar.set_message(if before.replace(done) == Some(done) { "analysing" } else { "reading" });
    }
    bar.finish_and_clear();
}
