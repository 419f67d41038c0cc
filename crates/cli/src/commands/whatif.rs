//! `heapfold whatif`.

use std::path::PathBuf;

use heapfold_analysis::whatif::{Question, Refusal, plan, what_if};
use heapfold_report::text::{self, shell_word};

use crate::dump::{self, DumpOptions};
use crate::failure::{Failure, Outcome};
use crate::jvm_options::JvmOptions;
use crate::output::Format;

/// Price fixes alone and together; with none named, rank every worthwhile one
#[derive(clap::Args)]
pub struct WhatIfCommand {
    /// The heap dump, plain or compressed, or - for standard input
    dump: PathBuf,
    /// Turn on -XX:+UseStringDeduplication
    #[arg(long)]
    flag: bool,
    /// Intern the values of an owner, as `heapfold strings` names it (repeatable)
    #[arg(long, value_name = "OWNER")]
    intern: Vec<String>,
    /// Replace an owner's Strings with an enum (repeatable)
    #[arg(long = "enum", value_name = "OWNER")]
    enums: Vec<String>,
    /// What to intern with
    #[arg(long, value_enum, default_value = "weak")]
    interner: Interner,
    /// Write each enum out in Java. This prints heap contents, which may be secret
    #[arg(long)]
    values: bool,
    #[command(flatten)]
    jvm: JvmOptions,
    #[command(flatten)]
    options: DumpOptions,
}

#[derive(clap::ValueEnum, Clone, Copy, PartialEq)]
enum Interner {
    /// A weak interner, whose entries are in the heap
    Weak,
    /// String.intern(), whose table is native memory
    Jvm,
}

impl WhatIfCommand {
    pub fn run(self, format: Format) -> Outcome {
        let Self { dump: path, flag, intern, enums, interner, values, jvm, options } = self;
        let jvm_interner = interner == Interner::Jvm;
        let findings = if flag || jvm.any() || !intern.is_empty() || !enums.is_empty() {
            options.with_duplicates(&path, |duplicates| {
                let jvm = match jvm.any().then(|| jvm.apply(duplicates.heap.graph.sizes.jvm)).transpose() {
                    Ok(jvm) => jvm,
                    Err(failure) => return Ok(Err(failure)),
                };
                Ok(what_if(duplicates, &Question { flag, intern, enums, jvm, jvm_interner, values })?.map_err(explain))
            })??
        } else {
            options.with_waste(&path, |duplicates, wasted| plan(duplicates, wasted, jvm_interner))?
        };
        format.print(&findings, |findings| text::what_if(findings, &path))?;
        Ok(dump::status(&findings.dump))
    }
}

fn explain(refusal: Refusal) -> Failure {
    let help = match &refusal {
        Refusal::UnknownOwner { nearest, .. } => {
            let nearest: Vec<_> = nearest.iter().map(|name| shell_word(name)).collect();
            format!("the nearest are {}; `heapfold strings` lists them all", nearest.join(", "))
        }
        Refusal::NoFlag(_) => "the nearest valid choice is --flag --jdk 8".to_owned(),
        Refusal::NotHotspot => "--intern and --enum still apply".to_owned(),
        Refusal::Wiped => {
            "take a dump that keeps its arrays; changes of layout can still be priced on this one".to_owned()
        }
    };
    Failure::usage(refusal).help(help)
}
