//! `layout` and `size` against what real JVMs say of their own objects.

use std::fmt::Write;
use std::fs;
use std::path::Path;
use std::process::Command;

use crate::support::offsets::{assert_lab_offsets, assert_offsets, options_for};
use crate::support::{Run, command, heapfold, json, lab, repository};

/// The JVMs that lay out the random classes.
const JVMS: [(&str, &str); 12] = [
    ("7", ""),
    ("8", "-XX:-RestrictContended"),
    ("8", "-XX:-UseCompressedOops"),
    ("11", "-XX:-RestrictContended -XX:-UseCompressedClassPointers"),
    ("11", "-XX:ObjectAlignmentInBytes=32"),
    ("17", "-XX:-RestrictContended"),
    ("17", "-XX:-UseCompressedOops"),
    ("21", ""),
    ("21", "-XX:-RestrictContended -XX:-UseCompressedOops -XX:-UseCompressedClassPointers"),
    ("25", "-XX:-RestrictContended"),
    ("25", "-XX:+UseCompactObjectHeaders"),
    ("25", "-XX:-RestrictContended -XX:+UseCompactObjectHeaders -XX:-UseCompressedOops"),
];

fn home(jdk: &str) -> String {
    lab("jdk", &[jdk]).display().to_string()
}

fn tool(jdk: &str, name: &str, folder: &Path, args: &str) {
    let mut tool = Command::new(format!("{}/bin/{name}", home(jdk)));
    Run::of(tool.env_clear().current_dir(folder).args(args.split_whitespace())).exits(0);
}

#[test]
#[ignore = "needs JDKs"]
fn every_size_and_offset_in_the_lab_s_layouts() {
    let folder = lab("layouts", &[]);
    let files = fs::read_dir(&folder).unwrap().map(|entry| entry.unwrap().path());
    let checked: usize = files
        .filter(|path| path.to_string_lossy().ends_with(".offsets.txt"))
        .map(|path| fs::read_to_string(path).unwrap())
        .map(|offsets| assert_lab_offsets(&offsets, |jdk| format!("{}/classes:{}", folder.display(), home(jdk))))
        .sum();
    assert!(checked > 5_000, "only {checked} lines were checked");
}

#[test]
#[ignore = "needs JDKs"]
fn a_dump_alone_gives_the_offsets_whichever_way_it_lists_fields() {
    for name in ["jdk8-parallel", "jdk21-zgc"] {
        let stem = lab("layouts", &[name]).join(name).display().to_string();
        let offsets = fs::read_to_string(format!("{stem}.offsets.txt")).unwrap();
        let classes: Vec<_> = offsets.lines().filter(|line| !line.starts_with("array")).collect();
        assert!(assert_offsets(&classes.join("\n"), &[], &["--dump", &format!("{stem}.hprof")]) > 300);
    }
}

#[test]
#[ignore = "needs JDKs"]
fn random_hierarchies_agree_with_live_jvms() {
    let setting = |name, default| std::env::var(name).map_or(default, |value| value.parse().unwrap());
    let classes = setting("HEAPFOLD_CLASSES", 60);
    let folder = compile_zoo("8", &random_classes(setting("HEAPFOLD_SEED", 1), classes));
    for (jdk, flags) in JVMS {
        assert!(check_zoo(folder.path(), jdk, flags) > 5 * classes);
    }
}

#[test]
#[ignore = "needs JDKs"]
fn flight_recorder_events_have_the_fields_that_the_jvm_adds() {
    let classes = "static class Sent extends jdk.jfr.Event { int size; }
        static class Resent extends Sent { byte tries; }
        static class Lost extends Outer.Base { Object cause; }
        static class Outer { abstract static class Base extends jdk.jfr.Event { int id; } }";
    let folder = compile_zoo("11", classes);
    for jdk in ["11", "17", "21", "25"] {
        assert!(check_zoo(folder.path(), jdk, "") > 10);
    }
}

#[test]
#[ignore = "needs JDKs"]
fn a_jdk_on_the_class_path_or_in_java_home_sets_the_rules() {
    let node = |path: String| json(["layout", "java.util.HashMap.Node", "--classpath", &path])["jvm"]["jdk"].clone();
    assert_eq!(node(format!("{}/jre/lib/rt.jar", home("8"))), 8);
    assert_eq!(node(format!("{}/lib/modules", home("25"))), 25);

    let args = ["layout", "java.lang.Thread", "--jdk", "11", "--json"];
    assert_eq!(Run::of(command().args(args).env("JAVA_HOME", home("11"))).exits(0).json()["bytes"], 368);
    heapfold(["layout", "java.lang.Thread", "--jdk", "6"]).exits(2).complains("add the home of a JDK 6");
    heapfold(["layout", "java.lang.Thread", "--jdk", "11", "--classpath", &home("25")]).exits(0).complains("JDK 25's");
    heapfold(["layout", "HashMap", "--classpath", &home("21")]).exits(2).complains("are java.util.HashMap,");
}

#[test]
#[ignore = "needs JDKs"]
fn a_compressed_image_is_read_and_a_cut_one_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    tool("21", "jlink", folder.path(), "--add-modules java.base --compress zip-1 --output linked");
    let linked = folder.path().join("linked").display().to_string();
    let whole = home("21");
    let thread = |home| ["layout", "java.lang.Thread", "--classpath", home];
    assert_eq!(json(thread(&linked)), json(thread(&whole)));

    let image = fs::OpenOptions::new().write(true).open(format!("{linked}/lib/modules")).unwrap();
    for length in [1_000_000, 10_000, 30, 3, 0] {
        image.set_len(length).unwrap();
        heapfold(thread(&linked)).exits(3).complains("lib/modules");
    }
}

#[test]
#[ignore = "needs JDKs"]
fn every_class_of_the_newest_jdk_s_java_packages_is_read() {
    let mut path = heapfold_classpath::ClassPath::new(home("25").as_ref()).unwrap();
    let names: Vec<_> = path.class_names().into_iter().filter(|name| name.starts_with("java.")).collect();
    assert!(names.len() > 4_000);
    for name in names {
        match path.hierarchy(&name, 25) {
            Ok(_) | Err(heapfold_classpath::Error::Interface(_)) => {}
            Err(error) => panic!("{error}"),
        }
    }
}

/// Compiles `classes` as the members of a `zoo.Zoo`, beside the lab's agent that reports on those.
fn compile_zoo(jdk: &str, classes: &str) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    let write = |name, text: &str| fs::write(folder.path().join(name), text).unwrap();
    write("Zoo.java", &include_str!("Zoo.java.in").replace("CLASSES", classes));
    write("manifest", "Premain-Class: zoo.Offsets\n");
    write("Offsets.java", &fs::read_to_string(repository().join("lab/src/layouts/Offsets.java")).unwrap());
    // The JVM knows the annotation by name alone, so JDK 8 can compile the later one from a stand-in.
    write("Contended.java", include_str!("Contended.java.in"));
    let stand_in = if jdk == "8" { "-source 7 -target 7 Contended.java" } else { "" };
    tool(jdk, "javac", folder.path(), &format!("-XDignore.symbol.file -d . Zoo.java Offsets.java {stand_in}"));
    tool(jdk, "jar", folder.path(), "cfm zoo.jar manifest zoo");
    folder
}

fn check_zoo(folder: &Path, jdk: &str, flags: &str) -> usize {
    tool(
        jdk,
        "java",
        folder,
        &format!("-Xmx64m -Xint {flags} -javaagent:zoo.jar -cp zoo.jar zoo.Offsets {jdk} offsets"),
    );
    let offsets = fs::read_to_string(folder.join("offsets")).unwrap().replacen('\n', &format!(" {flags}\n"), 1);
    let path = format!("{}/zoo.jar:{}", folder.display(), home(jdk));
    let mut search = vec!["--classpath", &path];
    search.extend(flags.contains("-RestrictContended").then_some("--no-restrict-contended"));
    assert_offsets(&offsets, &[vec!["--jdk", jdk], options_for(flags)].concat(), &search)
}

/// Classes that extend one another or a JDK class, with fields of every type, some static and some contended.
fn random_classes(seed: usize, count: usize) -> String {
    const TYPES: [&str; 10] = ["boolean", "byte", "char", "short", "int", "float", "long", "double", "Object", "int[]"];
    const BASES: [&str; 8] =
        ["Object", "Object", "Object", "Object", "Thread", "InternalError", "ClassLoader", "java.util.HashMap"];
    const GROUPS: [&str; 4] = ["", r#"("")"#, r#"("a")"#, r#"("b")"#];
    let mut state = seed as u64;
    let mut below = |limit: usize| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (state >> 33) as usize % limit
    };
    let mark = |group| format!("@sun.misc.Contended{group} @jdk.internal.vm.annotation.Contended{group}");
    let mut source = String::new();
    for class in 0..count {
        let base = if class > 0 && below(4) > 0 {
            format!("C{}", class - 1 - below(class.min(4)))
        } else {
            BASES[below(8)].into()
        };
        let whole = if below(25) == 0 { mark("") } else { String::new() };
        _ = write!(source, "{whole} static class C{class} extends {base} {{");
        let has_marks = below(8) == 0;
        for field in 0..below(8) {
            let marked = if has_marks && below(2) == 0 { mark(GROUPS[below(4)]) } else { String::new() };
            let modifier = if below(6) == 0 { "static" } else { "" };
            _ = write!(source, " @Deprecated {marked} {modifier} {} f{field};", TYPES[below(10)]);
        }
        source += " }\n";
    }
    source
}
