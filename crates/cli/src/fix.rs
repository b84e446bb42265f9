//! `fix`, and what it prints.

use project::Error;
use project::internal::{self, CheckOptions, FixOptions, ModelFix};
use report::Format;
use report::text::plain;
use stages::Safety;
use stages::units::counted;

use crate::arguments::Fix;
use crate::{check, terminal};

#[derive(Default)]
struct Tally {
    repaired: usize,
    waived: usize,
    needs_lock: bool,
    needs_build: bool,
}

pub(crate) fn fix(arguments: &Fix) -> Result<bool, Error> {
    let Fix { selection, output, dry_run, .. } = arguments;
    let project = selection.open()?;
    check::refuse_overwrites(&project, output)?;
    let check = CheckOptions {
        paths: selection.paths.clone(),
        jobs: selection.settings.jobs,
        no_cache: arguments.no_cache || *dry_run,
        ..CheckOptions::default()
    };
    let options = FixOptions {
        check: CheckOptions { progress: terminal::progress("fixing"), ..check.clone() },
        safety: if arguments.allows_unsafe { Safety::Unsafe } else { Safety::Safe },
        dry_run: *dry_run,
    };
    // A program that reads standard output must find only the report there.
    let is_read_by_a_person = output.format == Format::Human || output.output.is_some();
    let say = |text: &str| if is_read_by_a_person { _ = terminal::print(text) } else { terminal::warn(text) };

    let mut tally = Tally::default();
    internal::fix(&project, &options, &mut |fix| {
        if !fix.repaired.is_empty() {
            tally.repaired += 1;
            tally.needs_lock |= fix.is_locked;
            tally.needs_build |= fix.is_build_input;
        }
        tally.waived += fix.waived;
        say(&describe(&fix, *dry_run));
    })?;
    say(&tally.closing_lines(*dry_run));

    let report = internal::check(&project, &check)?;
    check::deliver(&project, &report, output, &check)?;
    Ok(report.passed())
}

fn describe(fix: &ModelFix, dry_run: bool) -> String {
    let mut lines = Vec::new();
    if !fix.repaired.is_empty() {
        let verb = if dry_run { "would fix" } else { "fixed" };
        lines.push(format!("{verb} {}: {}", fix.path, fix.repaired.join(", ")));
        lines.extend(fix.copies.iter().map(|copy| format!("  the old file is kept as {copy}")));
    }
    for declined in &fix.declined {
        lines.push(format!("left {} in {}: {}", declined.rules.join(", "), fix.path, declined.reason));
    }
    lines.iter().map(|line| plain(line) + "\n").collect()
}

impl Tally {
    fn closing_lines(&self, dry_run: bool) -> String {
        let models = counted(self.repaired, "model");
        if self.repaired == 0 && self.waived > 0 {
            let findings = counted(self.waived, "finding");
            return format!(
                "Nothing was fixed. Waivers keep {findings} that could be: delete a waiver to allow it.\n\n"
            );
        }
        if self.repaired == 0 {
            return "Nothing was fixed.\n\n".into();
        }
        if dry_run {
            return format!("{models} would be fixed. Nothing was written.\n\n");
        }
        let mut text =
            format!("{models} fixed. The next export brings a fault back, unless it is fixed in the source too.\n");
        if self.needs_build {
            text += "A build step reads what changed: run `pipeline build`.\n";
        }
        if self.needs_lock {
            text += "The lock has the old hashes: look at the result, and then run `pipeline lock`.\n";
        }
        text + "\n"
    }
}
