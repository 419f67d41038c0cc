//! Spells class names as `jcmd GC.class_histogram` does.

use heapfold_layout::BasicType;

/// The histogram's spelling of a name from any writer.
pub fn histogram_name(dumped: &str) -> String {
    // A hidden class, such as a lambda's, ends in its address.
    let name = dumped.replace('/', ".").replace("+0x", "/0x");

    // Android and the old profiling agent write arrays as in source code.
    let element = name.trim_end_matches("[]");
    let brackets = "[".repeat((name.len() - element.len()) / 2);
    match BasicType::PRIMITIVES.into_iter().find(|ty| ty.name() == element) {
        _ if brackets.is_empty() => name,
        Some(primitive) => format!("{brackets}{}", primitive.descriptor()),
        None => format!("{brackets}L{element};"),
    }
}

#[cfg(test)]
mod tests {
    use super::histogram_name;

    #[test]
    fn every_writer_s_names_become_the_histogram_s() {
        assert_eq!(histogram_name("[Ljava/lang/String;"), "[Ljava.lang.String;");
        assert_eq!(histogram_name("java.lang.String[]"), "[Ljava.lang.String;");
        assert_eq!(histogram_name("int[][]"), "[[I");
        assert_eq!(histogram_name("a/B$$Lambda+0x00007f3618006ad0"), "a.B$$Lambda/0x00007f3618006ad0");
    }
}
