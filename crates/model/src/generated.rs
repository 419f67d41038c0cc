//! Gives generated classes names that stay the same from one run of a program to the next.

/// What code generators put before a counter or a random word, which runs to the end of that part of the name.
const MARKS: &[&str] = &[
    "$$Lambda",
    "$HibernateProxy",
    "$HibernateInstantiator",
    "$ByteBuddy",
    "$MockitoMock",
    "$auxiliary",
    "CGLIB",
    "ByGuice",
    "_$$_jvst",
    "_$$_javassist",
];

/// Classes and packages that the JDK numbers as it makes them.
const NUMBERED: &[&str] = &[
    "jdk.proxy",
    "$Proxy",
    "reflect.GeneratedMethodAccessor",
    "reflect.GeneratedConstructorAccessor",
    "reflect.GeneratedSerializationConstructorAccessor",
];

/// Drops the address, counter or random word from a class name or an owner. All lambdas of one class get one name.
pub fn stable_name(name: &str) -> String {
    let mut name = name.to_owned();
    // A hidden class ends in `/0x7f…` in a histogram and `+0x7f…` in a dump; JDK 8 writes a decimal hash.
    drop_after(&mut name, "/", false, |letter| letter.is_ascii_hexdigit() || letter == 'x');
    drop_after(&mut name, "+0x", false, |letter| letter.is_ascii_hexdigit());
    for mark in MARKS {
        if name.contains(&format!("{mark}$")) || mark.starts_with('_') {
            drop_after(&mut name, mark, true, |letter| letter.is_ascii_alphanumeric() || "$_".contains(letter));
        }
    }
    for prefix in NUMBERED {
        drop_after(&mut name, prefix, true, |letter| letter.is_ascii_digit());
    }
    name
}

/// Removes the letters that follow the first `mark` and satisfy `is_dropped`.
fn drop_after(name: &mut String, mark: &str, keeps_mark: bool, is_dropped: impl Fn(char) -> bool) {
    let Some(start) = name.find(mark) else { return };
    let after = start + mark.len();
    let end = name.len() - name[after..].trim_start_matches(is_dropped).len();
    name.replace_range(if keeps_mark { after } else { start }..end, "");
}

#[cfg(test)]
mod tests {
    use super::stable_name;

    #[test]
    fn what_changes_between_runs_is_dropped() {
        for (name, stable) in [
            ("a.B$$Lambda$2/1705736037", "a.B$$Lambda"),
            ("a.B$$Lambda$14/0x0000000100065c40", "a.B$$Lambda"),
            ("[La.B$$Lambda+0x00007f0190704000;", "[La.B$$Lambda;"),
            ("a.B$$Lambda/0x7f01.arg$1[]", "a.B$$Lambda.arg$1[]"),
            ("java.lang.invoke.LambdaForm$MH/0x000000005a00a000", "java.lang.invoke.LambdaForm$MH"),
            ("jdk.proxy2.$Proxy118", "jdk.proxy.$Proxy"),
            ("sun.reflect.GeneratedMethodAccessor12", "sun.reflect.GeneratedMethodAccessor"),
            ("a.B$$EnhancerBySpringCGLIB$$5d1c2f0e", "a.B$$EnhancerBySpringCGLIB"),
            ("a.B$HibernateProxy$Xk3PqZ0a", "a.B$HibernateProxy"),
            ("a.B_$$_jvst4f1_2", "a.B_$$_jvst"),
        ] {
            assert_eq!(stable_name(name), stable);
        }
    }

    #[test]
    fn names_that_a_programmer_chose_stay() {
        for name in ["a.B$1", "[[I", "a.Http2Proxy", "a.B$ProxyBuilder", "a.CGLIBSupport", "a.B$ByteBuddyAgent"] {
            assert_eq!(stable_name(name), name);
        }
    }
}
