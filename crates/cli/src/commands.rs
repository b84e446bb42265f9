//! Each command returns whether all went well, for the exit code.

use std::path::Path;
use std::sync::Mutex;

use clap::CommandFactory;
use project::Error;
use project::internal::{self, BuildEvent, BuildOptions, CheckOptions, Mistake, Overrides};
use report::text::{plain, table};
use stages::registry;
use stages::units::counted;

use crate::arguments::{Arguments, Command, Selection, Settings};
use crate::check;
use crate::terminal::{self, print};

pub(crate) fn run(command: Command) -> Result<bool, Error> {
    let text = match command {
        Command::Check(arguments) if arguments.watch => return crate::watch::watch(&arguments),
        Command::Preview { selection, output } => return crate::preview::preview(&selection, &output),
        Command::Manifest { settings, check } => return manifest(&settings, check),
        Command::Sizes(settings) => sizes(&settings)?,
        Command::Check(arguments) => return check::check(&check::open(&arguments)?, &arguments),
        Command::Lock(selection) => return lock(&selection),
        Command::Build { selection, force } => return build(selection, force),
        Command::Merge { files, config, output } => {
            let (project, report) = internal::merge(config.as_deref(), &files)?;
            return check::deliver(&project, &report, &output, None);
        }
        Command::Baseline { settings, prune } => {
            let options =
                CheckOptions { jobs: settings.jobs, progress: terminal::progress(), ..CheckOptions::default() };
            let update = internal::baseline(&settings.open(&[])?, prune, &options)?;
            format!(
                "{} holds {}; {} dropped\n",
                plain(&update.path),
                counted(update.entries, "failure"),
                update.dropped
            )
        }
        Command::Init { fit } => {
            let notes: String = internal::init(Path::new("."), fit)?.iter().map(|note| plain(note) + "\n").collect();
            notes + "Wrote pipeline.toml. Read it, then run `pipeline check`.\n"
        }
        Command::Budgets(selection) => budgets(&selection)?,
        Command::Inspect { file, settings } => {
            report::inspection::render(&internal::inspect(&settings.open(std::slice::from_ref(&file))?, &file)?)
        }
        Command::Explain { rule } => explain(rule.as_deref())?,
        Command::Schema => report::json(&internal::schema()),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "pipeline", &mut script);
            String::from_utf8_lossy(&script).into_owned()
        }
        Command::RunRecipe { output, folder, settings, rules_from } => {
            internal::run_recipe(
                &settings.open_with(&[], Overrides { rules_from, ..settings.overrides() })?,
                &output,
                &folder,
            )?;
            String::new()
        }
    };
    print(&text).map(|()| true)
}

fn lock(selection: &Selection) -> Result<bool, Error> {
    let update = internal::lock(&selection.open()?, &selection.paths, selection.settings.jobs)?;
    let refused: Vec<String> = update.refused.iter().map(|(path, cause)| format!("{path}: {cause}")).collect();
    let groups = [("locked", &update.changed), ("dropped", &update.dropped), ("refused", &refused)];
    let lines: String = groups
        .iter()
        .flat_map(|(verb, paths)| paths.iter().map(move |path| format!("{verb} {}\n", plain(path))))
        .collect();
    let counts = groups.map(|(verb, paths)| format!("{} {verb}", paths.len())).join(", ");
    print(&format!("{lines}{counts}, {} unchanged\n", update.unchanged)).map(|()| refused.is_empty())
}

fn build(selection: Selection, force: bool) -> Result<bool, Error> {
    let project = selection.open()?;
    let events = Mutex::new([0; 3]);
    let on_event = |output: &str, event: BuildEvent| {
        let (kind, line) = match event {
            BuildEvent::Built => (0, format!("built {}\n", plain(output))),
            BuildEvent::UpToDate => (1, String::new()),
            BuildEvent::Failed(cause) => (
                2,
                format!("failed {}: {}\n", plain(output), cause.lines().map(plain).collect::<Vec<_>>().join("\n  | ")),
            ),
        };
        events.lock().into_iter().for_each(|mut counts| counts[kind] += 1);
        _ = print(&line);
    };
    internal::build(
        &project,
        &BuildOptions { paths: selection.paths, force, jobs: selection.settings.jobs },
        &on_event,
    )?;
    let [built, current, failed] = events.into_inner().unwrap_or_default();
    print(&format!(
        "{}: {built} built, {current} up to date, {failed} failed\n",
        counted(built + current + failed, "output")
    ))
    .map(|()| failed == 0)
}

fn manifest(settings: &Settings, only_check: bool) -> Result<bool, Error> {
    let options = CheckOptions { jobs: settings.jobs, progress: terminal::progress(), ..CheckOptions::default() };
    let update = internal::manifest(&settings.open(&[])?, only_check, &options)?;
    let left_out: String =
        update.left_out.iter().map(|(path, why)| plain(&format!("left out {path}: {why}")) + "\n").collect();
    let layers = counted(update.layers, "layer");
    let state = match (update.was_stale, only_check) {
        (false, _) => format!("is up to date, with {layers}"),
        (true, false) => format!("is written, with {layers}"),
        (true, true) => "is not what the models and the game's sizes now give: run `pipeline manifest`".into(),
    };
    print(&format!("{left_out}{} {state}\n", plain(&update.path)))?;
    Ok(left_out.is_empty() && !(only_check && update.was_stale))
}

fn sizes(settings: &Settings) -> Result<String, Error> {
    let row = |size: &internal::Size| vec![plain(&size.name), size.value.to_string(), plain(&size.place.to_string())];
    let rows: Vec<_> = internal::sizes(&settings.open(&[])?).iter().map(row).collect();
    Ok(if rows.is_empty() { "The config has no [game] table.\n".into() } else { table(&rows, usize::MAX) })
}

fn budgets(selection: &Selection) -> Result<String, Error> {
    let (settings, paths) = (&selection.settings, &selection.paths);
    let options = CheckOptions {
        paths: paths.clone(),
        jobs: settings.jobs,
        progress: terminal::progress(),
        ..CheckOptions::default()
    };
    let report = internal::check(&selection.open()?, &options)?;
    let unchanged = || {
        internal::check(
            &settings.open_with(paths, Overrides { sets: Vec::new(), ..settings.overrides() })?,
            &CheckOptions { progress: None, ..options },
        )
    };
    Ok(report::budgets::render(&report, (!settings.sets.is_empty()).then(unchanged).transpose()?.as_ref()))
}

fn explain(name: Option<&str>) -> Result<String, Error> {
    let family = name.map(|name| name.replace('_', "-") + "/").unwrap_or_default();
    let members = registry::all().filter(|rule| rule.name.starts_with(&family));
    let rows: Vec<_> = members.map(|rule| vec![rule.name.to_string(), rule.checks.into()]).collect();
    let Some(name) = name.filter(|_| rows.is_empty()) else { return Ok(table(&rows, usize::MAX)) };
    let rule = ["", "budget/", "spec/"].iter().find_map(|family| registry::find(&format!("{family}{name}")));
    let unknown = || {
        Mistake::new(format!("there is no rule `{name}`"))
            .suggesting(name, registry::all().map(|rule| rule.name.as_ref()))
    };
    Ok(report::reference::explain(rule.ok_or_else(unknown)?))
}
