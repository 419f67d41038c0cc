//! Spells the names of classes, and finds what a misspelt name probably meant.

use heapfold_layout::BasicType;

/// The class of an array's innermost elements, or the class itself.
fn element(class: &str) -> &str {
    let inner = class.trim_start_matches('[');
    let primitive = || inner.parse().ok().and_then(BasicType::from_descriptor).map(BasicType::name);
    if inner.len() == class.len() { class } else { inner.strip_circumfix('L', ';').or_else(primitive).unwrap_or(inner) }
}

/// A histogram's name for a class as source code has it: `int[][]` for `[[I`.
pub fn source_name(class: &str) -> String {
    element(class).to_owned() + &"[]".repeat(class.len() - class.trim_start_matches('[').len())
}

/// The package of a class, or of an array's elements. Primitive arrays count as `java.lang`.
pub fn package(class: &str) -> &str {
    let is_primitive = class.starts_with('[') && !class.ends_with(';');
    if is_primitive { "java.lang" } else { element(class).rsplit_once('.').map_or("(default)", |(package, _)| package) }
}

/// Up to three of the candidates most like `wanted`, best first. A name without its package matches well.
pub fn nearest<'a>(wanted: &str, candidates: impl IntoIterator<Item = &'a str>) -> Vec<String> {
    let wanted = wanted.to_lowercase();
    let likeness = |candidate: &str| {
        let candidate = candidate.to_lowercase();
        let tail = &candidate[candidate.floor_char_boundary(candidate.len().saturating_sub(wanted.len()))..];
        strsim::sorensen_dice(&wanted, &candidate) + strsim::sorensen_dice(&wanted, tail)
    };
    let mut scored: Vec<_> = candidates.into_iter().map(|candidate| (likeness(candidate), candidate)).collect();
    scored.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(b.1)));
    scored.dedup_by_key(|(_, candidate)| *candidate);
    scored.into_iter().take(3).map(|(_, candidate)| candidate.to_owned()).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn an_array_is_spelt_and_filed_by_its_elements() {
        let names = ["[[I", "[Lcom.shop.Product;", "I", "com.shop.Cart$Line"];
        assert_eq!(names.map(super::source_name), ["int[][]", "com.shop.Product[]", "I", "com.shop.Cart$Line"]);
        assert_eq!(names.map(super::package), ["java.lang", "com.shop", "(default)", "com.shop"]);
    }

    #[test]
    fn a_typo_or_a_missing_package_finds_its_name() {
        let names = ["com.shop.Product.region", "com.shop.Product.category", "java.io.File.path"];
        assert_eq!(super::nearest("Product.categroy", names)[0], "com.shop.Product.category");
    }
}
