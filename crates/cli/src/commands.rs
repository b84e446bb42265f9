//! Runs a command. Each returns whether all went well, for the exit code.

use std::mem::ManuallyDrop;
use std::path::Path;

use clap::CommandFactory;
use project::Error;
use project::internal::{self, CheckOptions, InitOptions, Overrides};
use report::text::{plain, table};
use stages::units::counted;

use crate::arguments::{Arguments, Command, Selection, Settings};
use crate::terminal::{self, print};
use crate::{build, check, diff, explain, fix, preview, watch};

pub(crate) fn run(command: Command) -> Result<bool, Error> {
    match command {
        Command::Check(arguments) if arguments.watch => watch::watch(&arguments),
        // The process is about to end, which frees the project sooner.
        Command::Check(arguments) => check::check(&ManuallyDrop::new(check::open(&arguments)?), &arguments),
        Command::Merge { files, config, output } => check::merge(config.as_deref(), &files, &output),
        Command::Fix(arguments) => fix::fix(&arguments),
        Command::Diff(arguments) => diff::diff(&arguments),
        Command::Preview { selection, options } => preview::preview(&selection, &options),
        Command::Build { selection, force } => build::build(selection, force),
        Command::Lock(selection) => lock(&selection),
        Command::Manifest { settings, check } => manifest(&settings, check),
        Command::Baseline { settings, prune } => show(&baseline(&settings, prune)?),
        Command::Init { fit, platforms } => show(&init(&InitOptions { fit, platforms })?),
        Command::Sizes(settings) => show(&sizes(&settings)?),
        Command::Budgets(selection) => show(&budgets(&selection)?),
        Command::Inspect { file, settings } => show(&inspect(&file, &settings)?),
        Command::Explain { rule, config } => show(&explain::explain(rule.as_deref(), config.as_deref())?),
        Command::Schema => show(&report::json(&internal::schema())),
        Command::Completions { shell } => show(&completions(shell)),
        Command::RunRecipe { output, folder, settings, rules_from } => {
            let project = settings.open_with(&[], Overrides { rules_from, ..settings.overrides() })?;
            internal::run_recipe(&project, &output, &folder)?;
            Ok(true)
        }
    }
}

/// For a command that cannot fail a model.
fn show(text: &str) -> Result<bool, Error> {
    print(text)?;
    Ok(true)
}

fn check_options(settings: &Settings) -> CheckOptions {
    CheckOptions { jobs: settings.jobs, progress: terminal::progress("checking"), ..CheckOptions::default() }
}

fn lock(selection: &Selection) -> Result<bool, Error> {
    let update = internal::lock(&selection.open()?, &selection.paths, selection.settings.jobs)?;
    let mut text = String::new();
    for path in &update.changed {
        text += &format!("locked {}\n", plain(path));
    }
    for path in &update.dropped {
        text += &format!("dropped {}\n", plain(path));
    }
    for file in &update.refused {
        text += &format!("refused {}: {}\n", plain(&file.path), plain(&file.reason));
    }
    let (locked, dropped, refused) = (update.changed.len(), update.dropped.len(), update.refused.len());
    print(&format!("{text}{locked} locked, {dropped} dropped, {refused} refused, {} unchanged\n", update.unchanged))?;
    Ok(refused == 0)
}

fn baseline(settings: &Settings, prune: bool) -> Result<String, Error> {
    let update = internal::baseline(&settings.open(&[])?, prune, &check_options(settings))?;
    Ok(format!("{} holds {}; {} dropped\n", plain(&update.path), counted(update.entries, "failure"), update.dropped))
}

fn manifest(settings: &Settings, only_check: bool) -> Result<bool, Error> {
    let update = internal::manifest(&settings.open(&[])?, only_check, &check_options(settings))?;
    for file in &update.left_out {
        print(&format!("left out {}: {}\n", plain(&file.path), plain(&file.reason)))?;
    }
    let layers = counted(update.layers, "layer");
    let is_left_stale = update.was_stale && only_check;
    let state = if is_left_stale {
        "is not what the models and the game's sizes now give: run `pipeline manifest`".into()
    } else if update.was_stale {
        format!("is written, with {layers}")
    } else {
        format!("is up to date, with {layers}")
    };
    print(&format!("{} {state}\n", plain(&update.path)))?;
    Ok(update.left_out.is_empty() && !is_left_stale)
}

fn init(options: &InitOptions) -> Result<String, Error> {
    let mut text = String::new();
    for note in internal::init(Path::new("."), options)? {
        text += &format!("{}\n", plain(&note));
    }
    Ok(text)
}

fn sizes(settings: &Settings) -> Result<String, Error> {
    let project = settings.open(&[])?;
    let mut rows = Vec::new();
    for size in internal::sizes(&project) {
        rows.push(vec![plain(&size.name), size.value.to_string(), plain(&size.place.to_string())]);
    }
    Ok(if rows.is_empty() { "The config has no [game] table.\n".into() } else { table(&rows, usize::MAX) })
}

fn budgets(selection: &Selection) -> Result<String, Error> {
    let settings = &selection.settings;
    let options = CheckOptions { paths: selection.paths.clone(), ..check_options(settings) };
    let report = internal::check(&selection.open()?, &options)?;
    if settings.sets.is_empty() {
        return Ok(report::budgets::render(&report, None));
    }
    // What `--set` changes shows against a second run without it.
    let unchanged = settings.open_with(&selection.paths, Overrides { sets: Vec::new(), ..settings.overrides() })?;
    let before = internal::check(&unchanged, &CheckOptions { progress: None, ..options })?;
    Ok(report::budgets::render(&report, Some(&before)))
}

fn inspect(file: &Path, settings: &Settings) -> Result<String, Error> {
    let project = settings.open(&[file.into()])?;
    Ok(report::inspection::render(&internal::inspect(&project, file)?))
}

fn completions(shell: clap_complete::Shell) -> String {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), "pipeline", &mut script);
    String::from_utf8_lossy(&script).into_owned()
}
