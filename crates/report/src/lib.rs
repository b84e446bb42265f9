//! Internal to `pipeline`, with no stable API: the output formats, a file for each.

pub mod budgets;
mod diagnostic;
mod github;
mod gitlab;
mod html;
mod human;
pub mod inspection;
mod junit;
mod located;
mod markdown;
pub mod reference;
mod sarif;
pub mod text;

use std::collections::BTreeMap;

pub use diagnostic::error;
use project::Report;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Format {
    Human,
    Json,
    Junit,
    Sarif,
    Github,
    Gitlab,
    Markdown,
    Html,
}

/// A model as a JPEG, and the same model at the base of `--since`.
#[derive(Debug, Default)]
pub struct Pictures {
    pub now: Option<Vec<u8>>,
    pub before: Option<Vec<u8>>,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Style {
    pub color: bool,
    /// List the passes too.
    pub verbose: bool,
}

impl Format {
    pub const ALL: &[(&str, Self)] = &[
        ("human", Self::Human),
        ("json", Self::Json),
        ("junit", Self::Junit),
        ("sarif", Self::Sarif),
        ("github", Self::Github),
        ("gitlab", Self::Gitlab),
        ("markdown", Self::Markdown),
        ("html", Self::Html),
    ];

    /// `pictures` is by the model's path.
    pub fn render(self, report: &Report, style: Style, pictures: &BTreeMap<String, Pictures>) -> String {
        match self {
            Self::Human => human::render(report, style),
            Self::Json => json(report),
            Self::Junit => junit::render(report),
            Self::Sarif => json(&sarif::log(report)),
            Self::Github => github::render(report),
            Self::Gitlab => json(&gitlab::issues(report)),
            Self::Markdown => markdown::render(report),
            Self::Html => html::render(report, pictures),
        }
    }
}

pub fn json(value: &impl serde::Serialize) -> String {
    text::inert_json(&serde_json::to_string_pretty(value).expect("a report has only text keys")) + "\n"
}
