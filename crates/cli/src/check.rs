//! `check` and `merge`, and where their reports go.

use std::collections::BTreeMap;

use project::internal::{self, CheckOptions, Mistake, Overrides};
use project::{Error, Project, Report};
use report::{Format, Style};

use crate::arguments::{Check, Output};
use crate::terminal;

pub(crate) fn open(arguments: &Check) -> Result<Project, Error> {
    let settings = &arguments.selection.settings;
    settings.open_with(
        &arguments.selection.paths,
        Overrides { rules_from: arguments.rules_from.clone(), ..settings.overrides() },
    )
}

pub(crate) fn check(project: &Project, arguments: &Check) -> Result<bool, Error> {
    let program = || {
        std::env::current_exe().map_err(|error| Mistake::new(format!("this program cannot find its own file: {error}")))
    };
    let options = CheckOptions {
        paths: arguments.selection.paths.clone(),
        since: arguments.since.clone(),
        shard: arguments.shard,
        rebuild: arguments.rebuild.then(program).transpose()?,
        no_waivers: arguments.no_waivers,
        no_cache: arguments.no_cache,
        jobs: arguments.selection.settings.jobs,
        extra_measures: Vec::new(),
        progress: terminal::progress(),
    };
    let report = internal::check(project, &options)?;
    let passed = deliver(project, &report, &arguments.output, options.jobs);
    if !arguments.watch {
        // The process is about to end, which frees it sooner.
        std::mem::forget(report);
    }
    passed
}

pub(crate) fn deliver(project: &Project, report: &Report, output: &Output, jobs: Option<usize>) -> Result<bool, Error> {
    let wants_pictures =
        output.format == Format::Html || output.reports.iter().any(|(format, _)| *format == Format::Html);
    let pictures = if wants_pictures { crate::preview::for_report(project, report, jobs)? } else { BTreeMap::new() };
    let render = |format: Format, color| format.render(report, Style { color, verbose: output.verbose }, &pictures);
    let files = output
        .reports
        .iter()
        .map(|(format, file)| (*format, file))
        .chain(output.output.iter().map(|file| (output.format, file)));
    for (format, file) in files {
        internal::write_output(file, render(format, false).as_bytes())?;
    }
    if output.output.is_none() {
        terminal::print(&render(output.format, terminal::has_color(&std::io::stdout())))?;
    }
    if output.output.is_some() || output.format != Format::Human {
        if !report.context.has_rules {
            terminal::warn("There is no pipeline.toml, so only ingest can fail a model. `pipeline init` adds rules.\n");
        }
        if output.output.is_some() {
            terminal::warn(&(report::text::verdict(report) + "\n"));
        }
    }
    Ok(report.passed())
}
