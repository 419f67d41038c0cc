//! Each program in `misuse/` would read freed memory if it compiled.

#[test]
fn misuse_fails_to_compile() {
    trybuild::TestCases::new().compile_fail("tests/misuse/*.rs");
}
