//! The imports between the modules of `src/` keep to the table in `docs/architecture.md`.

use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::path::Path;

use regex::Regex;
use walkdir::WalkDir;

/// The place of each module in the table, read row by row.
fn places(root: &Path) -> HashMap<String, usize> {
    let doc = fs::read_to_string(root.join("docs/architecture.md")).unwrap();
    let rows = doc
        .lines()
        .skip_while(|line| !line.starts_with("| In `src/`"));
    let cells = rows.skip(2).map_while(|row| row.split('|').nth(1));
    let name = Regex::new(r"`(\w+)").unwrap();
    let names = cells.flat_map(|cell| Vec::from_iter(name.captures_iter(cell)));
    names.map(|found| found[1].to_owned()).zip(0..).collect()
}

#[test]
fn each_module_imports_only_those_that_follow_it_in_the_table() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let (source, places) = (root.join("src"), places(root));
    let import = Regex::new(r"\bcrate::(\w+|\{[\w, ]+\}|)").unwrap();
    let mut faults = BTreeSet::new();
    for entry in WalkDir::new(&source).into_iter().map(Result::unwrap) {
        let path = entry.path().strip_prefix(&source).unwrap();
        let top = path.iter().next().unwrap_or_default().to_string_lossy();
        let module = top.trim_end_matches(".rs");
        let is_root = ["lib", "main", "internal"].contains(&module);
        if is_root || path.extension().is_none_or(|extension| extension != "rs") {
            continue;
        }
        let Some(own) = places.get(module) else {
            faults.insert(format!("the table lacks {module}"));
            continue;
        };
        let text = fs::read_to_string(entry.path()).unwrap();
        let code = text.lines().filter(|line| !line.trim().starts_with("//"));
        for found in code.flat_map(|line| import.captures_iter(line)) {
            let mut names = found[1].trim_matches(['{', '}']).split(", ");
            if names.any(|name| places.get(name).is_none_or(|other| other < own)) {
                faults.insert(format!("{} imports {}", path.display(), &found[0]));
            }
        }
    }
    assert!(places.len() > 20 && faults.is_empty(), "{faults:#?}");
}
