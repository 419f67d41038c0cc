//! `heapfold demo`, `completions` and `man`.

use std::fs;

use tempfile::TempDir;

use crate::support::{Run, command, heapfold, json, repository};

#[test]
fn the_demo_needs_no_file_and_saves_its_dump_when_asked() {
    let folder = TempDir::new().unwrap();
    let run = |args: &[&str]| Run::of(command().current_dir(&folder).args(args)).exits(0);
    let demo = run(&["demo"]).complains("--save");
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 0);

    assert_eq!(run(&["demo", "--save", "--json"]).json(), json(["crates/cli/assets/shop.hprof.gz"]));
    let next = demo.stdout.lines().last().and_then(|line| line.strip_prefix("Next: heapfold ")).unwrap();
    run(&next.split(' ').collect::<Vec<_>>());
    assert_eq!(run(&["demo", "--save"]).stderr, "");
}

#[test]
fn the_help_opens_with_commands_that_run() {
    let folder = TempDir::new().unwrap();
    fs::copy(repository().join("crates/cli/assets/shop.hprof.gz"), folder.path().join("app.hprof")).unwrap();
    let help = heapfold(["--help"]).exits(0).stdout;
    let examples: Vec<_> = help.lines().skip(2).map_while(|line| line.strip_prefix("  heapfold ")).collect();
    assert!(examples.len() > 2, "{help}");
    for example in examples {
        let (words, _purpose) = example.split_once("  ").unwrap();
        Run::of(command().current_dir(&folder).args(words.split(' '))).exits(0);
    }
}

#[test]
fn completions_know_the_commands_and_their_options() {
    for shell in ["bash", "elvish", "fish", "powershell", "zsh"] {
        let script = heapfold(["completions", shell]).exits(0).stdout;
        assert!(script.contains("whatif") && script.contains("age-threshold"), "{shell}");
    }
}

#[test]
fn each_command_has_a_man_page() {
    let folder = TempDir::new().unwrap();
    let pages = folder.path().join("man1");
    Run::of(command().arg("man").arg(&pages)).exits(0);
    let page = |name: &str| fs::read_to_string(pages.join(name)).unwrap().replace('\\', "");
    assert!(page("heapfold.1").contains("heapfold-whatif(1)"));
    assert!(page("heapfold-whatif.1").contains("--intern") && page("heapfold-whatif.1").contains("--json"));
}
