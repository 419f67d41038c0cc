//! `--html FILE`, which several commands share.

use std::path::{Path, PathBuf};

use heapfold_report::html::Page;

use crate::failure::Failure;
use crate::output::{Draft, refuse_clashes};

/// Where a command's page goes, if one is wanted.
#[derive(clap::Args, Default, PartialEq)]
pub struct HtmlOption {
    /// Also write the findings as one web page that works offline
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
}

/// A page's file, before the findings are known.
pub struct PageFile(Draft);

impl HtmlOption {
    /// Call this before the work, with the command's other files, so that a wrong path fails at once.
    pub fn start(&self, others: impl IntoIterator<Item: AsRef<Path>>) -> Result<Option<PageFile>, Failure> {
        let Some(path) = &self.html else { return Ok(None) };
        others.into_iter().try_for_each(|other| refuse_clashes([other.as_ref(), path]))?;
        Ok(Some(PageFile(Draft::new(path)?)))
    }
}

impl PageFile {
    pub fn write(self, page: Page) -> Result<(), Failure> {
        self.0.finish(|out| page.write(out))
    }
}
