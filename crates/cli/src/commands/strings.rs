//! `heapfold strings`.

use std::path::PathBuf;

use heapfold_report::text;

use crate::dump::{self, DumpOptions};
use crate::failure::Outcome;
use crate::output::{Format, Top};

/// List duplicate Strings by the field that holds them, or by value
#[derive(clap::Args)]
pub struct StringsCommand {
    /// The heap dump, plain or compressed, or - for standard input
    dump: PathBuf,
    /// What to group by. `value` prints heap contents, which may be secret
    #[arg(long, value_enum, default_value = "field")]
    by: By,
    #[command(flatten)]
    top: Top,
    #[command(flatten)]
    options: DumpOptions,
}

#[derive(clap::ValueEnum, Clone, Copy)]
enum By {
    Field,
    Value,
}

impl StringsCommand {
    pub fn run(self, format: Format) -> Outcome {
        let Self { dump: path, by, top, options } = self;
        let dump = match by {
            By::Field => {
                let mut strings = options.with_duplicates(&path, |duplicates| Ok(duplicates.by_field()))?;
                top.shorten(&mut strings.fields, format);
                format.print(&strings, |strings| text::strings_by_field(strings, &path, top.text_rows()))?;
                strings.dump
            }
            By::Value => {
                let (rows, characters) = if format.json {
                    (top.top.unwrap_or(usize::MAX), usize::MAX)
                } else {
                    (top.text_rows(), text::VALUE_WIDTH + 1)
                };
                let mut strings = options.with_duplicates(&path, |duplicates| duplicates.by_value(rows, characters))?;
                top.shorten(&mut strings.values, format);
                format.print(&strings, |strings| text::strings_by_value(strings, &path, rows))?;
                strings.dump
            }
        };
        Ok(dump::status(&dump))
    }
}
