//! `heapfold check`: holds a dump against a budget, or writes one.

use std::collections::HashSet;
use std::io::Write;
use std::path::{Path, PathBuf};

use heapfold_analysis::figures::Measured;
use heapfold_model::budget::{Budget, Growth, Limit};
use heapfold_model::check::{Check, Gauge};
use heapfold_model::names::nearest;
use heapfold_report::{ci, text};

use crate::budget::{self, BUDGET_HELP};
use crate::dump::{self, DumpOptions};
use crate::failure::{Failure, Outcome, Status, note, warn};
use crate::output::{Draft, Format, print_with, refuse_clashes};

/// Hold a dump against a memory budget, and exit with 1 if it is exceeded
#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("limits").args(["budget", "baseline", "init"]).required(true).multiple(true))]
pub struct CheckCommand {
    /// The heap dump, plain or compressed, or - for standard input
    dump: PathBuf,
    /// Lets `--init FILE` stand for `--init --budget FILE`.
    #[arg(hide = true, requires = "init", conflicts_with = "budget", value_name = "FILE")]
    first_budget: Option<PathBuf>,
    /// The budget, in TOML
    #[arg(long, value_name = "FILE")]
    budget: Option<PathBuf>,
    /// Write the budget from this dump, to the --budget file or else to standard output
    #[arg(long)]
    init: bool,
    /// What --init adds to each figure, as 20% or 5MiB
    #[arg(long, value_name = "GROWTH", default_value = "20%", requires = "init")]
    headroom: Growth,
    /// Also limit growth since this JSON of `check`, `heapfold DUMP`, `histo` or `strings`
    #[arg(long, value_name = "FILE", conflicts_with = "init")]
    baseline: Option<PathBuf>,
    /// The growth allowed, as 5% or 50MiB [default: the budget's max_growth, or 10%]
    #[arg(long, value_name = "GROWTH", requires = "baseline")]
    max_growth: Option<Growth>,
    /// Also write a JUnit XML report
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Also write a Markdown report
    #[arg(long, value_name = "FILE")]
    markdown: Option<PathBuf>,
    #[command(flatten)]
    options: DumpOptions,
}

impl CheckCommand {
    pub fn run(self, format: Format) -> Outcome {
        let budget_path = self.budget.as_deref().or(self.first_budget.as_deref());
        let others = [&self.baseline, &self.junit, &self.markdown].map(Option::as_deref);
        refuse_clashes(
            [Some(&*self.dump).filter(|&dump| dump == "-"), budget_path].into_iter().chain(others).flatten(),
        )?;
        let draft = |path: Option<&Path>| path.map(Draft::new).transpose();
        let (junit, markdown) = (draft(self.junit.as_deref())?, draft(self.markdown.as_deref())?);

        let check = if self.init { self.init(draft(budget_path)?, format)? } else { self.check(budget_path)? };
        let reports = [(junit, ci::junit as fn(&Check, &Path) -> String), (markdown, ci::markdown)];
        for (draft, render) in reports.into_iter().filter_map(|(draft, render)| Some((draft?, render))) {
            draft.finish(|out| out.write_all(render(&check, &self.dump).as_bytes()))?;
        }
        if format.json || !self.init || budget_path.is_some() {
            format.print(&check, |check| text::check(check, &self.dump))?;
        }
        Ok(match dump::status(&check.dump) {
            Status::Done if !check.passed => Status::OverBudget,
            status => status,
        })
    }

    fn check(&self, budget_path: Option<&Path>) -> Result<Check, Failure> {
        let mut budget = budget_path.map(budget::read).transpose()?.unwrap_or_default();
        budget.max_growth = self.max_growth.or(budget.max_growth);
        let limits = self.limits(&budget)?;
        let measured = if limits.iter().any(|limit| limit.gauge.measure.counts_duplicates()) {
            let owners = || budget.fields.iter().map(|field| field.owner.as_str());
            self.options.with_duplicates(&self.dump, |duplicates| Ok(Measured::all(duplicates, owners())))?
        } else {
            Measured::classes(&self.options.survey(&self.dump)?)
        };
        judge(measured, limits)
    }

    /// Every limit that applies. A budget or an entry that could never fail is refused.
    fn limits(&self, budget: &Budget) -> Result<Vec<Limit>, Failure> {
        let mut limits: Vec<_> = budget.limits().collect();
        if let Some(path) = &self.baseline {
            let baseline = budget::baseline(path, budget)?;
            limits.extend(budget.growth_limits(&baseline));
            for gauge in budget.named_sizes().filter(|gauge| baseline.get(gauge).is_none()) {
                warn(format_args!("{} does not record the {gauge}, so their growth is not limited", path.display()));
            }
        } else if budget.max_growth.is_some() {
            warn("max_growth limits nothing without --baseline");
        }
        let limited: HashSet<_> = limits.iter().map(|limit| &limit.gauge.name).collect();
        if let Some(name) = budget.named_sizes().map(|gauge| gauge.name).find(|name| !limited.contains(name)) {
            return Err(Failure::usage(format_args!("the budget sets no limit on {}", name.unwrap_or_default()))
                .help("give a [[class]] max_instances or max_bytes, and a [[field]] max_duplicate_bytes"));
        } else if limits.is_empty() {
            return Err(Failure::usage("the budget sets no limit").help(BUDGET_HELP));
        }
        Ok(limits)
    }

    fn init(&self, draft: Option<Draft>, format: Format) -> Result<Check, Failure> {
        if draft.is_none() && format.json {
            return Err(Failure::usage("a budget is TOML, not JSON").help("name its file with --budget"));
        }
        let measured = self.options.with_duplicates(&self.dump, |it| Ok(Measured::all(it, std::iter::empty())))?;
        if let Some(damage) = measured.dump.damage.first() {
            let cause = format!("no budget is written from {}, which is damaged: {damage}", self.dump.display());
            return Err(Failure::new(Status::Partial, cause).help("take the dump again"));
        }
        measured.withheld.inspect(|why| note(format_args!("duplicates get no limit: {why}")));
        let budget = Budget::around(&measured.figures, self.headroom);
        let write = |out: &mut dyn Write| out.write_all(ci::budget(&budget).as_bytes());
        match draft {
            Some(draft) => draft.finish(write)?,
            None => print_with(|out| write(out))?,
        }
        judge(measured, budget.limits().collect())
    }
}

fn judge(measured: Measured, limits: Vec<Limit>) -> Result<Check, Failure> {
    for owner in &measured.idle_owners {
        warn(format_args!("{owner} holds no Strings in this dump"));
    }
    let mut readings = Vec::new();
    for limit in limits {
        match measured.figures.get(&limit.gauge) {
            Some(actual) => readings.push(limit.read(actual)),
            // The name may be in the part that is lost, and a damaged dump never passes.
            None if !measured.dump.complete => {}
            None => return Err(unknown(&limit.gauge, &measured)),
        }
    }
    Ok(Check::new(measured.dump, readings))
}

fn unknown(gauge: &Gauge, measured: &Measured) -> Failure {
    let is_owner = gauge.measure.counts_duplicates();
    if let Some(why) = measured.withheld.filter(|_| is_owner) {
        return Failure::usage(format_args!("the {gauge} cannot be checked: {why}"))
            .help("limit only the heap and its classes");
    }
    let name = gauge.name.as_deref().unwrap_or_default();
    let (kind, command) = if is_owner { ("owner of Strings", "strings") } else { ("class", "histo") };
    let nearest = nearest(name, measured.figures.named(gauge.measure).map(|(name, _)| name)).join(", ");
    Failure::usage(format_args!("the budget names {name}, and the dump has no such {kind}"))
        .help(format_args!("the nearest are {nearest}; `heapfold {command}` lists them all"))
}
