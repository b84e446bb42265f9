//! Within each crate, imports between the top-level modules run one way.

mod common;

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use regex::Regex;

/// For each top-level module, the others that it imports.
type Imports = BTreeMap<String, BTreeSet<String>>;

/// A file's code, without its comments and the tests at its foot.
fn code_of(file: &Path) -> String {
    let text = fs::read_to_string(file).unwrap();
    let text = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
    text.lines().filter(|line| !line.trim_start().starts_with("//")).collect::<Vec<_>>().join("\n")
}

/// The first step of each path that follows `prefix`: `a` and `c` for `crate::{a::b, c}`.
fn first_steps(code: &str, prefix: &str) -> Vec<String> {
    let word = |text: &str| text.trim_start().chars().take_while(|c| c.is_alphanumeric() || *c == '_').collect();
    let mut steps = Vec::new();
    for (start, _) in code.match_indices(prefix) {
        let rest = &code[start + prefix.len()..];
        if !rest.starts_with('{') {
            steps.push(word(rest));
            continue;
        }
        let mut depth = 0;
        for (index, character) in rest.char_indices() {
            match character {
                '{' => depth += 1,
                '}' => depth -= 1,
                _ => {}
            }
            if depth == 0 {
                break;
            }
            if depth == 1 && matches!(character, '{' | ',') {
                steps.push(word(&rest[index + 1..]));
            }
        }
    }
    steps
}

/// The module behind each name that the crate's root re-exports.
fn reexports(root_code: &str) -> BTreeMap<String, String> {
    let statement = Regex::new(r"(?m)^(?:pub(?:\(crate\))? )?use (?:self::|crate::)?(\w+)::([^;]+);").unwrap();
    let last_word = Regex::new(r"(\w+)\s*(?:[,}]|$)").unwrap();
    let mut modules = BTreeMap::new();
    for found in statement.captures_iter(root_code) {
        for name in last_word.captures_iter(&found[2]) {
            modules.insert(name[1].to_owned(), found[1].to_owned());
        }
    }
    modules
}

/// `depth` is how many `super::` lead from this file or folder to the crate's root.
fn collect_steps(path: &Path, depth: usize, steps: &mut Vec<String>) {
    if path.is_dir() {
        for entry in fs::read_dir(path).unwrap() {
            let inner = entry.unwrap().path();
            collect_steps(&inner, if inner.ends_with("mod.rs") { depth } else { depth + 1 }, steps);
        }
    } else if path.extension().is_some_and(|extension| extension == "rs") && !path.ends_with("tests.rs") {
        let code = code_of(path);
        steps.extend(first_steps(&code, "crate::"));
        steps.extend(first_steps(&code, &"super::".repeat(depth)));
    }
}

fn imports_of(source: &Path) -> Imports {
    let mut steps: BTreeMap<String, Vec<String>> = BTreeMap::new();
    let mut root_code = String::new();
    for entry in fs::read_dir(source).unwrap() {
        let path = entry.unwrap().path();
        match path.file_stem().unwrap().to_str().unwrap() {
            "lib" | "main" => root_code = code_of(&path),
            module => collect_steps(&path, 1, steps.entry(module.into()).or_default()),
        }
    }
    let reexports = reexports(&root_code);
    let mut imports = Imports::new();
    for (module, names) in &steps {
        let targets =
            names.iter().map(|name| if steps.contains_key(name) { name } else { reexports.get(name).unwrap_or(name) });
        let others = targets.filter(|target| steps.contains_key(*target) && *target != module);
        imports.insert(module.clone(), others.cloned().collect());
    }
    imports
}

/// What is left once every module that cannot be on a circle has been taken out.
fn circles(mut imports: Imports) -> Imports {
    loop {
        let before = imports.clone();
        imports.retain(|module, targets| {
            targets.retain(|target| before.contains_key(target));
            !targets.is_empty() && before.values().any(|others| others.contains(module))
        });
        if imports == before {
            return imports;
        }
    }
}

#[test]
fn no_crate_has_a_circle_of_imports() {
    let mut found = BTreeMap::new();
    for entry in fs::read_dir(common::repository().join("crates")).unwrap() {
        let entry = entry.unwrap();
        let circles = circles(imports_of(&entry.path().join("src")));
        if !circles.is_empty() {
            found.insert(entry.file_name(), circles);
        }
    }
    assert!(found.is_empty(), "these modules import one another: {found:#?}");
}

#[test]
fn a_circle_is_found_through_groups_reexports_and_super() {
    let scratch = common::Scratch::empty();
    scratch
        .write("lib.rs", "pub use c::{Other, Thing};")
        .write("a.rs", "use crate::{leaf::{x, y}, b::inner};")
        .write("b/inner.rs", "use crate::Thing;")
        .write("c/mod.rs", "fn f() { super::a::g() }")
        .write("leaf.rs", "// use crate::a;\n#[cfg(test)]\nmod tests { use crate::a; }")
        .write("top.rs", "use crate::a;");
    let found = circles(imports_of(&scratch.path("")));
    assert_eq!(found.keys().collect::<Vec<_>>(), ["a", "b", "c"]);
}
