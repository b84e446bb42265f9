//! A class while it is put together.

use crate::config::tree::{toml_key, toml_string};

pub(super) struct ClassDraft {
    pub(super) name: String,
    /// What it holds, for its comment and for the user.
    pub(super) about: String,
    lines: Vec<String>,
}

impl ClassDraft {
    pub(super) fn new(name: &str, about: String) -> Self {
        Self { name: name.into(), about, lines: Vec::new() }
    }

    /// `value` is TOML.
    pub(super) fn set(&mut self, key: &str, value: impl std::fmt::Display) {
        self.lines.push(format!("{key} = {value}"));
    }

    pub(super) fn comment(&mut self, text: &str) {
        self.lines.push(format!("# {text}"));
    }

    pub(super) fn note(&self) -> String {
        format!("class {}: {}", self.name, self.about)
    }

    pub(super) fn to_toml(&self) -> String {
        format!("\n# {}\n[class.{}]\n{}\n", self.about, toml_key(&self.name), self.lines.join("\n"))
    }
}

/// A glob that takes just this path.
pub(super) fn literal(path: &str) -> String {
    path.chars().map(|letter| if "*?[{}".contains(letter) { format!("[{letter}]") } else { letter.into() }).collect()
}

pub(super) fn folder_glob(folder: &str) -> String {
    toml_string(format!("{}/**", literal(folder)).trim_start_matches('/'))
}

pub(super) fn path_list(paths: &[&str]) -> String {
    let globs: Vec<String> = paths.iter().map(|path| toml_string(&literal(path))).collect();
    match &globs[..] {
        [one] => format!("[{one}]"),
        many => format!("[\n    {},\n]", many.join(",\n    ")),
    }
}
