//! The manual: its commands run, the output that it shows is real, and its links lead somewhere.

use std::fs;
use std::path::PathBuf;

use tempfile::TempDir;

use crate::support::{Run, command, repository};

/// Each page, with its text.
fn pages() -> Vec<(PathBuf, String)> {
    let files = [repository(), repository().join("docs")].map(|folder| fs::read_dir(folder).unwrap());
    let paths = files.into_iter().flatten().map(|entry| entry.unwrap().path());
    let pages = paths.filter(|path| path.extension().is_some_and(|extension| extension == "md"));
    pages.map(|path| (path.clone(), fs::read_to_string(path).unwrap())).collect()
}

/// The insides of a page's code blocks in one language.
fn blocks<'a>(page: &'a str, language: &str) -> impl Iterator<Item = &'a str> {
    page.split("```").skip(1).step_by(2).filter_map(move |block| block.strip_prefix(language)?.strip_prefix('\n'))
}

/// A line's words, without the time that a run took.
fn words(line: &str) -> Vec<&str> {
    line.split("read in ").next().unwrap().split_whitespace().collect()
}

#[test]
fn console_examples_run_and_print_what_is_shown() {
    let mut examples = 0;
    for (path, page) in pages() {
        let folder = TempDir::new().unwrap();
        fs::copy(repository().join("crates/cli/assets/shop.hprof.gz"), folder.path().join("app.hprof")).unwrap();
        for example in blocks(&page, "console").flat_map(|block| block.split("$ heapfold ").skip(1)) {
            let (line, shown) = example.split_once('\n').unwrap();
            let run = Run::of(command().current_dir(&folder).args(shlex::split(line).unwrap())).exits(0);
            let mut printed = run.stdout.lines().map(words);
            for shown in shown.lines().map(words).filter(|shown| !matches!(shown[..], [] | ["…"])) {
                assert!(printed.any(|printed| printed == shown), "{path:?}: {line}: {shown:?} in:\n{}", run.stdout);
            }
            examples += 1;
        }
    }
    assert!(examples > 10);
}

#[test]
fn examples_that_need_a_jvm_or_other_files_name_real_commands_and_options() {
    let mut examples = 0;
    for (path, page) in pages() {
        for line in blocks(&page, "sh").flat_map(str::lines).filter_map(|line| line.strip_prefix("heapfold ")) {
            let words = shlex::split(line.trim_end_matches('\\')).unwrap();
            let help = Run::of(command().args([&words[0], "--help"])).exits(0).stdout;
            for option in words.iter().take_while(|word| *word != "|").filter(|word| word.starts_with("--")) {
                assert!(help.contains(option.as_str()), "{path:?}: {line}");
            }
            examples += 1;
        }
    }
    assert!(examples > 10);
}

#[test]
fn links_lead_to_files() {
    for (path, page) in pages() {
        let prose = page.split("```").step_by(2);
        for link in prose.flat_map(|prose| prose.split("](").skip(1)).filter(|link| !link.starts_with("http")) {
            let file = link.split([')', '#']).next().unwrap();
            assert!(path.parent().unwrap().join(file).exists(), "{path:?} links to {file}");
        }
    }
}
