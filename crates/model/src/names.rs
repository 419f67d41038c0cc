//! Finds what a misspelt name probably meant.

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
    fn a_typo_or_a_missing_package_finds_its_name() {
        let names = ["com.shop.Product.region", "com.shop.Product.category", "java.io.File.path"];
        assert_eq!(super::nearest("Product.categroy", names)[0], "com.shop.Product.category");
    }
}
