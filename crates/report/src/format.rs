//! The list of formats.

use project::Report;

use crate::options::{Attachments, Style};
use crate::{github, gitlab, html, human, junit, markdown, sarif, text};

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

    pub fn shows_pictures(self) -> bool {
        self == Self::Html
    }

    /// Whether it says what a change did to each model.
    pub fn shows_changes(self) -> bool {
        matches!(self, Self::Markdown | Self::Html)
    }

    pub fn render(self, report: &Report, style: Style, attachments: &Attachments) -> String {
        match self {
            Self::Human => human::render(report, style),
            Self::Json => json(report),
            Self::Junit => junit::render(report),
            Self::Sarif => json(&sarif::log(report)),
            Self::Github => github::render(report),
            Self::Gitlab => json(&gitlab::issues(report)),
            Self::Markdown => markdown::render(report, attachments),
            Self::Html => html::render(report, attachments),
        }
    }
}

/// Indented, and safe to print.
pub fn json(value: &impl serde::Serialize) -> String {
    text::plain_json(&serde_json::to_string_pretty(value).expect("a report has only text keys")) + "\n"
}
