//! Compares the string heap with other ways to hold strings, and prints Markdown tables. It needs Linux.

mod load;
mod process;
mod run;
mod subject;
mod targets;

use std::process::Command;

use clap::{Args, Parser, ValueEnum};

use crate::load::{Lifetime, Values};
use crate::subject::Subject;

#[cfg(feature = "mimalloc")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[derive(Parser)]
enum Benchmark {
    /// Every combination of the given loads, each subject in a fresh process
    Compare(Matrix),
    /// The CPU and table cost of deduplication, to set beside lab/hotspot-dedup-cost
    Dedup,
    /// Resident memory over a long run whose vocabulary turns over
    Turnover,
    #[command(hide = true)]
    Row(run::Case),
}

#[derive(Args)]
struct Matrix {
    /// Strings to allocate; fewer if they would exceed 400 MB
    #[arg(long, default_value_t = 5_000_000)]
    strings: usize,
    /// Numbers of distinct values, `zipf` or `distinct`
    #[arg(long, value_delimiter = ',', default_value = "50000")]
    values: Vec<Values>,
    /// Lengths in bytes, from 7
    #[arg(long, value_delimiter = ',', default_value = "20")]
    length: Vec<usize>,
    #[arg(long, value_delimiter = ',', default_value = "once")]
    lifetime: Vec<Lifetime>,
    #[arg(long, value_delimiter = ',', default_value = "1")]
    threads: Vec<usize>,
    /// Runs of each subject, of which the one with the median allocation time is shown
    #[arg(long, default_value_t = 1)]
    runs: usize,
    /// All of them by default
    #[arg(long, value_delimiter = ',')]
    subject: Vec<Subject>,
}

fn main() {
    match Benchmark::parse() {
        Benchmark::Compare(matrix) => compare(&matrix),
        Benchmark::Dedup => targets::dedup(),
        Benchmark::Turnover => targets::turnover(),
        Benchmark::Row(case) => println!("{}", case.subject.run(&case)),
    }
}

fn compare(matrix: &Matrix) {
    for lifetime in &matrix.lifetime {
        for values in &matrix.values {
            for length in &matrix.length {
                for threads in &matrix.threads {
                    let (strings, lifetime) = (matrix.strings.min(400_000_000 / length), name(lifetime));
                    println!(
                        "\n{strings} strings of {length} bytes, {values} values, {lifetime}, {threads} thread(s)\n"
                    );
                    let case =
                        [strings.to_string(), length.to_string(), values.to_string(), lifetime, threads.to_string()];
                    print_table(matrix, &case);
                }
            }
        }
    }
}

fn print_table(matrix: &Matrix, case: &[String]) {
    println!("{}", run::HEADER);
    for subject in if matrix.subject.is_empty() { Subject::value_variants() } else { &matrix.subject } {
        let mut rows: Vec<String> = (0..matrix.runs.max(1)).map(|_| row_from_fresh_process(subject, case)).collect();
        let alloc_ns = |row: &String| row.split('|').nth(2).and_then(|cell| cell.trim().parse().ok()).unwrap_or(0.0);
        rows.sort_by(|a, b| f64::total_cmp(&alloc_ns(a), &alloc_ns(b)));
        print!("{}", rows[rows.len() / 2]);
    }
}

fn row_from_fresh_process(subject: &Subject, case: &[String]) -> String {
    let mut command = Command::new(std::env::current_exe().expect("the benchmark's own path"));
    let output = command.args(["row", &name(subject)]).args(case).output().expect("the benchmark starts");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).expect("a row is text")
}

fn name(value: &impl ValueEnum) -> String {
    value.to_possible_value().expect("no variant is skipped").get_name().to_owned()
}
