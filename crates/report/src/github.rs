//! Workflow commands, which GitHub shows as annotations.

use project::Report;

use crate::{located, text};

fn data(text: &str) -> String {
    text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")
}

fn property(text: &str) -> String {
    data(&text::plain(text)).replace(':', "%3A").replace(',', "%2C")
}

pub(crate) fn render(report: &Report) -> String {
    let mut out = String::new();
    for one in located::all(report).iter().filter(|one| !one.finding.waived) {
        let (finding, file) = (one.finding, property(&one.path));
        // A binary file has no diff to show an annotation in, so the title names it.
        out += &format!(
            "::{} file={file},line={},title={} in {file}::{}\n",
            text::level(finding),
            one.line,
            property(&finding.rule),
            data(&text::in_full(finding))
        );
    }
    for change in report.since.iter().flat_map(|since| &since.changes).filter(|change| !change.is_of_lock()) {
        let place = change.set_at.as_ref().filter(located::is_file);
        let place = place
            .map(|place| format!("file={},line={},", property(&located::from_top(report, &place.file)), place.line));
        out += &format!(
            "::notice {}title=This change alters the gate::{}\n",
            place.unwrap_or_default(),
            data(&text::plain(&change.message))
        );
    }
    out + &text::verdict(report) + "\n"
}
