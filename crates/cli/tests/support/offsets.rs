//! Holds `layout` and `size` to what a JVM wrote of itself, in the format of `lab/src/layouts/Offsets.java`.

use heapfold_layout::BasicType;
use serde_json::Value;

use super::json;

/// The `heapfold` options that stand for a JVM's flags.
pub fn options_for(flags: &str) -> Vec<&str> {
    let translate = |flag| match flag {
        "-XX:-UseCompressedOops" | "-XX:+UseZGC" => vec!["--no-compressed-oops"],
        "-XX:-UseCompressedClassPointers" => vec!["--no-compressed-class-pointers"],
        "-XX:+UseCompactObjectHeaders" => vec!["--compact-headers"],
        _ => flag.strip_prefix("-XX:ObjectAlignmentInBytes=").map_or(vec![], |bytes| vec!["--alignment", bytes]),
    };
    flags.split_whitespace().flat_map(translate).collect()
}

/// Checks every line, and returns how many there were. `search` is what `layout` needs beyond the `jvm` options.
pub fn assert_offsets(offsets: &str, jvm: &[&str], search: &[&str]) -> usize {
    let mut lines = offsets.lines();
    let title = lines.next().expect("there is a title");
    let (mut layout, mut checked) = (Value::Null, 0);
    for line in lines {
        let check = |ours: &Value, truth: &str| assert_eq!(ours.to_string(), truth, "{title}: {line}");
        match line.split('\t').collect::<Vec<_>>()[..] {
            ["java", _] => continue,
            ["class", name, bytes] => {
                layout = json([&["layout", name], jvm, search].concat());
                check(&layout["bytes"], bytes);
            }
            ["field", _, declared_in, name, _, offset] => {
                let mut fields = layout["fields"].as_array().unwrap().iter();
                let field = fields.find(|field| field["name"] == name && field["declared_in"] == declared_in);
                check(&field.unwrap_or(&Value::Null)["offset"], offset);
            }
            ["mirror", _, bytes] => check(&layout["mirror_bytes"], bytes),
            ["array", name, base, scale, ref sizes @ ..] => {
                let element = BasicType::from_descriptor(name.as_bytes()[1].into()).unwrap().name();
                let fields: Vec<_> = (0..sizes.len()).map(|length| format!("{element}[{length}]")).collect();
                let size = json([&["size", &format!("{{{}}}", fields.join(","))], jvm].concat());
                let arrays = &size["objects"].as_array().unwrap()[1..];
                sizes.iter().enumerate().for_each(|(length, bytes)| check(&arrays[length]["bytes"], bytes));
                let one =
                    arrays[1]["parts"].as_array().unwrap().iter().find(|part| part["kind"] == "elements").unwrap();
                check(&one["offset"], base);
                check(&one["bytes"], scale);
            }
            _ => panic!("{title}: unknown line {line}"),
        }
        checked += 1;
    }
    checked
}

/// Checks the offsets of one of `lab/layouts`' configurations, whose title is `# NAME JDK FLAGS`.
pub fn assert_lab_offsets(offsets: &str, class_path: impl FnOnce(&str) -> String) -> usize {
    let title = offsets.lines().next().expect("there is a title");
    let jdk = title.split(' ').nth(2).expect("the title names the JDK");
    let (feature, bits) = jdk.strip_suffix("-i386").map_or((jdk, "64"), |feature| (feature, "32"));
    let version = offsets.lines().find_map(|line| line.strip_prefix("java\t")).expect("the version is there");
    let jvm = [vec!["--jdk", version, "--bits", bits], options_for(title)].concat();
    assert_offsets(offsets, &jvm, &["--classpath", &class_path(feature)])
}
