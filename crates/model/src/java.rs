//! Java source to paste: a weak interner, or an enum with its parser. Both compile on JDK 8 and later.

use std::collections::BTreeSet;
use std::fmt::Write;

/// javac refuses an enum whose initialiser passes 64 KiB, which takes about 3,000 constants.
pub const MAX_ENUM_CONSTANTS: usize = 1000;

/// A class file's longest String constant is 65,535 bytes, at up to three a character.
pub const MAX_LITERAL_CHARACTERS: usize = 10_000;

const MAX_CONSTANT_NAME: usize = 40;

/// A weak interner, with a note on where to call it.
pub fn interner(owner: &str) -> String {
    format!(
        "// Wherever {} is given a value, pass it through Interner.intern(value).\n{}",
        literal(owner),
        include_str!("Interner.java")
    )
}

/// An enum with a constant for each of an owner's values.
pub fn enumeration(owner: &str, values: &[String]) -> String {
    let name = type_name(owner);
    let mut taken = BTreeSet::new();
    let (mut constants, mut cases) = (Vec::new(), String::new());
    for value in values.iter().collect::<BTreeSet<_>>() {
        let (base, text) = (constant_name(value), literal(value));
        let mut candidates = [base.clone()].into_iter().chain((2..).map(|copy| format!("{base}_{copy}")));
        let constant = candidates.find(|candidate| taken.insert(candidate.clone())).unwrap_or_default();
        _ = writeln!(cases, "            case {text}: return {constant};");
        constants.push(format!("    {constant}({text})"));
    }
    format!(
        r#"// The values that {owner} held in the dump. Check that no others can occur.
public enum {name} {{
{constants};

    private final String text;

    {name}(String text) {{
        this.text = text;
    }}

    public static {name} parse(String text) {{
        if (text == null) return null;
        switch (text) {{
{cases}            default: throw new IllegalArgumentException("unknown {name}: " + text);
        }}
    }}

    @Override
    public String toString() {{
        return text;
    }}
}}
"#,
        owner = literal(owner),
        constants = constants.join(",\n"),
    )
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty())
}

/// `com.shop.Product.attributes{key}` gives `ProductAttributesKey`.
fn type_name(owner: &str) -> String {
    let from_class = owner.rmatch_indices(['.', '$']).nth(1).map_or(owner, |(at, _)| &owner[at..]);
    let name: String = words(from_class).map(|word| word[..1].to_uppercase() + &word[1..]).collect();
    if name.starts_with(char::is_alphabetic) { name } else { format!("Value{name}") }
}

fn constant_name(value: &str) -> String {
    let mut name = words(value).collect::<Vec<_>>().join("_").to_uppercase();
    name.truncate(MAX_CONSTANT_NAME);
    match name.chars().next() {
        Some('A'..='Z') => name,
        Some(_) => format!("VALUE_{name}"),
        None => (if value.is_empty() { "EMPTY" } else { "VALUE" }).to_owned(),
    }
}

/// A String literal in ASCII. javac expands `\u` escapes before it reads anything, so a line break cannot be one.
fn literal(text: &str) -> String {
    let mut literal = String::from('"');
    for unit in text.encode_utf16() {
        _ = match unit {
            0x22 | 0x5C => write!(literal, "\\{}", char::from(unit as u8)),
            0x20..0x7F => literal.write_char(char::from(unit as u8)),
            ..0x20 => write!(literal, "\\{unit:03o}"),
            _ => write!(literal, "\\u{unit:04x}"),
        };
    }
    literal + "\""
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_stay_text_and_get_distinct_names() {
        let source = enumeration("a.Outer$Row.tags{key}", &["us-east", "US east", "7", "\"\n\\é"].map(String::from));
        assert!(source.contains("public enum RowTagsKey {"), "{source}");
        for constant in
            [r#"US_EAST("US east")"#, r#"US_EAST_2("us-east")"#, r#"VALUE_7("7")"#, r#"VALUE("\"\012\\\u00e9")"#]
        {
            assert!(source.contains(constant), "{constant} is not in {source}");
        }
    }
}
