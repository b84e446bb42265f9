//! `build`, and what it prints.

use std::sync::atomic::{AtomicUsize, Ordering};

use project::Error;
use project::internal::{self, BuildEvent, BuildOptions};
use report::text::plain;
use stages::units::counted;

use crate::arguments::Selection;
use crate::terminal::{self, print};

#[derive(Default)]
struct Tally {
    built: AtomicUsize,
    up_to_date: AtomicUsize,
    failed: AtomicUsize,
}

impl Tally {
    fn report(&self, output: &str, event: BuildEvent) {
        let output = plain(output);
        // A line that cannot be printed must not stop a build halfway. The closing line reports it.
        match event {
            BuildEvent::Built { summary, warnings } => {
                self.built.fetch_add(1, Ordering::Relaxed);
                let summary = summary.map(|summary| format!(": {}", plain(&summary))).unwrap_or_default();
                _ = print(&format!("built {output}{summary}\n"));
                for warning in warnings {
                    terminal::warn(&format!("warning: {output}: {}\n", plain(&warning)));
                }
            }
            BuildEvent::UpToDate => _ = self.up_to_date.fetch_add(1, Ordering::Relaxed),
            BuildEvent::LeftOver(glob) => {
                let advice = "delete it and run `pipeline lock`";
                _ = print(&format!("left over {output}: its source in {} is gone; {advice}\n", plain(&glob)));
            }
            BuildEvent::NoSource => terminal::warn(&format!("warning: the source {output} matches no model\n")),
            BuildEvent::Failed(cause) => {
                self.failed.fetch_add(1, Ordering::Relaxed);
                let lines: Vec<String> = cause.lines().map(plain).collect();
                _ = print(&format!("failed {output}: {}\n", lines.join("\n  | ")));
            }
        }
    }
}

pub(crate) fn build(selection: Selection, force: bool) -> Result<bool, Error> {
    let project = selection.open()?;
    let options = BuildOptions {
        paths: selection.paths,
        force,
        jobs: selection.settings.jobs,
        progress: terminal::progress("building"),
    };
    let tally = Tally::default();
    internal::build(&project, &options, &|output, event| tally.report(output, event))?;

    let built = tally.built.into_inner();
    let up_to_date = tally.up_to_date.into_inner();
    let failed = tally.failed.into_inner();
    let outputs = counted(built + up_to_date + failed, "output");
    print(&format!("{outputs}: {built} built, {up_to_date} up to date, {failed} failed\n"))?;
    Ok(failed == 0)
}
