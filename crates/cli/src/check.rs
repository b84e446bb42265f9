//! `check` and `merge`, and where their reports go.

use std::path::{Path, PathBuf};

use project::internal::{self, CheckOptions, Mistake, Overrides};
use project::{Error, Project, Report};
use report::{Format, Style};

use crate::arguments::{Check, Output};
use crate::terminal;

pub(crate) fn open(arguments: &Check) -> Result<Project, Error> {
    let settings = &arguments.selection.settings;
    let overrides = Overrides { rules_from: arguments.rules_from.clone(), ..settings.overrides() };
    match &arguments.as_path {
        Some(path) => settings.open_with(std::slice::from_ref(path), overrides),
        None => settings.open_with(&arguments.selection.paths, overrides),
    }
}

pub(crate) fn check(project: &Project, arguments: &Check) -> Result<bool, Error> {
    let options = CheckOptions {
        paths: arguments.selection.paths.clone(),
        as_path: arguments.as_path.clone(),
        since: arguments.since.clone(),
        shard: arguments.shard,
        rebuild: if arguments.rebuild { Some(this_program()?) } else { None },
        no_waivers: arguments.no_waivers,
        no_cache: arguments.no_cache,
        marks: arguments.marks,
        jobs: arguments.selection.settings.jobs,
        progress: terminal::progress("checking"),
        ..CheckOptions::default()
    };
    if arguments.list_lfs {
        for path in internal::list_lfs_pointers(project, &options)? {
            terminal::print(&format!("{}\n", report::text::plain(&path)))?;
        }
        return Ok(true);
    }
    refuse_overwrites(project, &arguments.output)?;
    let report = internal::check(project, &options)?;
    deliver(project, &report, &arguments.output, &options)?;
    let passed = report.passed();
    if !arguments.watch {
        // The process is about to end, which frees it sooner.
        std::mem::forget(report);
    }
    Ok(passed)
}

pub(crate) fn merge(config: Option<&Path>, files: &[PathBuf], output: &Output) -> Result<bool, Error> {
    for report in output.files() {
        let target = report.path.canonicalize().ok();
        if target.is_some() && files.iter().any(|file| file.canonicalize().ok() == target) {
            let message = format!("{} was not written, because it is a shard's report", report.path.display());
            return Err(Mistake::new(message).helping("choose another path").into());
        }
    }
    let (project, report) = internal::merge(config, files)?;
    refuse_overwrites(&project, output)?;
    deliver(&project, &report, output, &CheckOptions::default())?;
    Ok(report.passed())
}

fn this_program() -> Result<PathBuf, Mistake> {
    std::env::current_exe().map_err(|error| Mistake::new(format!("this program cannot find its own file: {error}")))
}

pub(crate) fn refuse_overwrites(project: &Project, output: &Output) -> Result<(), Error> {
    let paths: Vec<PathBuf> = output.files().into_iter().map(|report| report.path).collect();
    internal::refuse_overwrites(project, &paths)
}

/// Writes a report in each format that was asked for.
pub(crate) fn deliver(
    project: &Project,
    report: &Report,
    output: &Output,
    options: &CheckOptions,
) -> Result<(), Error> {
    let files = output.files();
    let formats: Vec<Format> = files.iter().map(|file| file.format).chain([output.format]).collect();
    let attachments = crate::preview::attachments(project, report, &formats, options.jobs, !options.no_cache)?;
    let render = |format: Format, color| format.render(report, Style { color, verbose: output.verbose }, &attachments);
    for file in &files {
        internal::write_output(&file.path, render(file.format, false).as_bytes())?;
    }
    if output.output.is_none() {
        terminal::print(&render(output.format, terminal::has_color(&std::io::stdout())))?;
    }

    for notice in &report.context.notices {
        terminal::warn(&format!("warning: {}\n", report::text::plain(notice)));
    }
    let is_read_by_a_person = output.output.is_none() && output.format == Format::Human;
    if !is_read_by_a_person && !report.context.has_rules {
        terminal::warn("There is no pipeline.toml, so only ingest can fail a model. `pipeline init` adds rules.\n");
    }
    if output.output.is_some() {
        terminal::warn(&(report::text::verdict(report) + "\n"));
    }
    Ok(())
}
