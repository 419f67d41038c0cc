//! A budget as TOML.

use std::fmt::Write;

use heapfold_model::budget::{BUDGET_VERSION, Budget, Size};

/// The sizes in a budget, which are all that a first one has.
pub fn budget(budget: &Budget) -> String {
    let size = |key, size: Option<Size>| size.map(|size| format!("{key} = \"{size}\"\n")).unwrap_or_default();
    let mut text = format!("# Checked by `heapfold check DUMP --budget FILE`.\nschema = {BUDGET_VERSION}\n");
    text += &size("max_heap_bytes", budget.max_heap_bytes);
    text += &size("max_duplicate_bytes", budget.max_duplicate_bytes);
    for class in &budget.classes {
        _ = write!(text, "\n[[class]]\nname = {}\n{}", quoted(&class.name), size("max_bytes", class.max_bytes));
    }
    for field in &budget.fields {
        let limit = size("max_duplicate_bytes", field.max_duplicate_bytes);
        _ = write!(text, "\n[[field]]\nowner = {}\n{limit}", quoted(&field.owner));
    }
    text
}

/// A TOML string that is also safe to print on a terminal.
fn quoted(name: &str) -> String {
    let spell = |c: char| match c {
        '"' | '\\' => format!("\\{c}"),
        _ if c.is_ascii_graphic() || c.is_alphanumeric() || c == ' ' => c.to_string(),
        _ => format!("\\U{:08X}", u32::from(c)),
    };
    format!("\"{}\"", name.chars().map(spell).collect::<String>())
}
