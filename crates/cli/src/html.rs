//! `--html FILE`, which several commands share.

use std::fs;
use std::path::{Path, PathBuf};

use heapfold_report::html::Page;

use crate::failure::Failure;
use crate::output::write_file;

/// Where a command's page goes, if one is wanted.
#[derive(clap::Args, Default, PartialEq)]
pub struct HtmlOption {
    /// Also write the findings as one web page that works offline
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
}

/// A page's file, before the findings are known.
pub struct PageFile(PathBuf);

impl HtmlOption {
    /// Call this before reading `inputs`, so that a wrong path fails at once.
    pub fn start(&self, inputs: impl IntoIterator<Item: AsRef<Path>>) -> Result<Option<PageFile>, Failure> {
        let Some(path) = &self.html else { return Ok(None) };
        if path == "-" {
            return Err(Failure::usage("--html needs a file").help("write --html report.html"));
        }
        let is_input =
            |old: PathBuf| inputs.into_iter().any(|input| fs::canonicalize(input).is_ok_and(|input| input == old));
        if fs::canonicalize(path).is_ok_and(is_input) {
            return Err(Failure::unwritable(path, "it is an input").help("choose another name for the output"));
        }
        Ok(Some(PageFile(path.clone())))
    }
}

impl PageFile {
    pub fn write(self, page: Page) -> Result<(), Failure> {
        write_file(&self.0, |out| page.write(out))
    }
}
