//! Findings as code hosts want them: each on a file and line, from the top of the repository.

use std::collections::BTreeMap;

use project::{Finding, Place, Report};

pub(crate) struct Located<'a> {
    pub(crate) finding: &'a Finding,
    pub(crate) path: String,
    pub(crate) line: usize,
    /// Hosts drop all but one of the findings with a fingerprint, so repeats are numbered.
    pub(crate) fingerprint: String,
}

/// `path` is from the project root.
pub(crate) fn repository_path(report: &Report, mut path: &str) -> String {
    let mut folder = report.context.prefix.as_str();
    while let Some(rest) = path.strip_prefix("../") {
        folder = folder.rsplit_once('/').map_or("", |(parent, _)| parent);
        path = rest;
    }
    if folder.is_empty() { path.into() } else { format!("{folder}/{path}") }
}

/// Otherwise it is on the command line.
pub(crate) fn is_in_a_file(place: &Place) -> bool {
    !place.file.starts_with("--set ")
}

/// The file and line for a finding of no one model: the one file that it is about, or else the TOML that asks for it.
pub(crate) fn project_place<'a>(report: &'a Report, finding: &'a Finding) -> (&'a str, usize) {
    match (&finding.paths[..], &finding.set_at) {
        ([path], _) => (path, 1),
        (_, Some(place)) if is_in_a_file(place) => (&place.file, place.line),
        _ => (&report.context.config, 1),
    }
}

pub(crate) fn all<'a>(report: &'a Report) -> Vec<Located<'a>> {
    let mut located = Vec::new();
    let mut repeats: BTreeMap<&str, usize> = BTreeMap::new();
    let mut add = |finding: &'a Finding, path: &str, line: usize| {
        let number = repeats.entry(&finding.fingerprint).or_default();
        *number += 1;
        let fingerprint = format!("{}:{number}", finding.fingerprint);
        located.push(Located { finding, path: repository_path(report, path), line, fingerprint });
    };
    for model in &report.models {
        for finding in &model.findings {
            add(finding, &model.path, 1);
        }
    }
    for finding in &report.findings {
        let (path, line) = project_place(report, finding);
        add(finding, path, line);
    }
    located
}
