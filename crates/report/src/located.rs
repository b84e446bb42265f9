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

pub(crate) fn from_top(report: &Report, path: &str) -> String {
    let (mut prefix, mut path) = (report.context.prefix.as_str(), path);
    while let Some(rest) = path.strip_prefix("../") {
        (prefix, path) = (prefix.rsplit_once('/').map_or("", |(above, _)| above), rest);
    }
    if prefix.is_empty() { path.into() } else { format!("{prefix}/{path}") }
}

pub(crate) fn is_file(place: &&Place) -> bool {
    !place.file.starts_with("--set ")
}

pub(crate) fn all(report: &Report) -> Vec<Located<'_>> {
    let of_models =
        report.models.iter().flat_map(|model| model.findings.iter().map(|finding| (finding, model.path.as_str(), 1)));
    let of_project =
        report.findings.iter().map(|finding| match (&finding.paths[..], finding.set_at.as_ref().filter(is_file)) {
            ([path], _) => (finding, path.as_str(), 1),
            (_, Some(place)) => (finding, place.file.as_str(), place.line),
            _ => (finding, report.context.config.as_str(), 1),
        });
    let mut seen: BTreeMap<&str, usize> = BTreeMap::new();
    let mut located = Vec::new();
    for (finding, path, line) in of_models.chain(of_project) {
        let number = seen.entry(&finding.fingerprint).and_modify(|count| *count += 1).or_insert(1);
        located.push(Located {
            finding,
            path: from_top(report, path),
            line,
            fingerprint: format!("{}:{number}", finding.fingerprint),
        });
    }
    located
}
