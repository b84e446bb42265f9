//! `[[build]]` steps. A step with several values is a job for each.

use std::collections::HashMap;
use std::sync::Arc;

use recipes::{Diagnostic, Recipe};
use schemars::JsonSchema;
use serde::Deserialize;
use stages::Game;

use super::optimize::{self, OptimizeJob, OutputPattern};
use super::read::{read, read_with};
use super::tree::Node;
use super::values::{InnerPath, RelativePath};
use crate::error::{Mistake, Origin};
use crate::fs::FileSource;
use crate::paths::{self, file_name, is_under, normalize_path};

/// The keys of [`Head`].
const HEAD_KEYS: &[&str] = &["command", "recipe", "preset", "inputs", "output", "values"];

const COMMAND_OR_RECIPE: &str = "a build step needs either a `command` or a `recipe`";

/// The keys of a step that are not a recipe's parameters.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Head {
    /// A program and its arguments, run in the root with no shell. It writes to `{output}`.
    command: Option<Vec<String>>,
    /// A generator of this program, in place of a command. Its parameters stand beside this key.
    recipe: Option<String>,
    /// A `[preset.NAME]` table that this step is laid over, key by key.
    #[serde(rename = "preset")]
    _preset: Option<String>,
    /// Files or folders that the output depends on.
    #[serde(default)]
    inputs: Vec<RelativePath>,
    /// The file that it makes. `{value}` is each value times 100, as three digits.
    output: InnerPath,
    /// It runs once for each of these, from 0 to 1. There is no file at 0.
    values: Option<Vec<f64>>,
}

#[derive(Clone, Debug)]
pub(crate) enum Work {
    Command(Vec<String>),
    Recipe(Arc<dyn Recipe>),
    Optimize(Arc<OptimizeJob>),
}

/// The making of one output.
#[derive(Clone, Debug)]
pub(crate) struct Job {
    pub(crate) output: String,
    pub(crate) inputs: Vec<String>,
    /// The host that the output's class gives it.
    pub(crate) host: Option<String>,
    pub(crate) value: Option<f64>,
    pub(crate) work: Work,
    /// All that the output depends on, apart from its inputs. Locks hold its hash, so its spelling is fixed.
    pub(crate) signature: String,
    pub(crate) origin: Origin,
    /// How many jobs must run, one after another, before it can.
    pub(crate) wave: usize,
}

impl Job {
    /// Whether it reads a file, which must then be made first. A layer is locked together with its host.
    pub(crate) fn needs(&self, path: &str) -> bool {
        self.host.as_deref() == Some(path) || self.reads(path)
    }

    pub(crate) fn reads(&self, path: &str) -> bool {
        self.inputs.iter().any(|input| is_under(path, input))
    }

    pub(crate) fn output_name(&self) -> &str {
        file_name(&self.output)
    }

    /// The path of a file that it writes, from that file's name in the output's folder.
    pub(crate) fn beside_output(&self, name: &str) -> String {
        paths::join(paths::parent(&self.output), name)
    }

    pub(crate) fn recipe(&self) -> Option<&dyn Recipe> {
        match &self.work {
            Work::Recipe(recipe) => Some(recipe.as_ref()),
            Work::Command(_) | Work::Optimize(_) => None,
        }
    }

    /// The `[[room]]` whose scene it makes.
    pub(crate) fn room(&self) -> Option<&str> {
        self.recipe()?.room()
    }
}

#[derive(Default)]
pub(super) struct Steps {
    pub(super) jobs: Vec<Job>,
    pub(super) output_patterns: Vec<OutputPattern>,
}

pub(super) fn resolve(
    tables: &Node,
    game: Option<&Game>,
    files: &dyn FileSource,
    mistakes: &mut Vec<Mistake>,
) -> Steps {
    let mut steps = Steps::default();
    let Some(list) = tables.get("build") else { return steps };
    let written = list.tables_in_list("build", mistakes).into_iter();
    let mut written: Vec<Node> = written.filter_map(|step| with_preset(step, tables.get("preset"), mistakes)).collect();
    // A glob of sources also takes what the other steps will make.
    let is_optimize = |step: &Node| step.get("recipe").and_then(Node::text) == Some(optimize::NAME);
    written.sort_by_key(is_optimize);

    // In lower case, since two such names are one file on Windows and macOS.
    let mut first_origins: HashMap<String, Origin> = HashMap::new();
    for step in &written {
        let jobs = if is_optimize(step) {
            optimize_jobs(step, files, &mut steps, mistakes)
        } else {
            jobs_of(step, game, mistakes)
        };
        for job in jobs.unwrap_or_default() {
            let key = job.output.to_ascii_lowercase();
            if let Some(first) = first_origins.get(&key) {
                let mistake = job.origin.mistake(format!("{} is built twice", job.output));
                mistakes.push(match &job.work {
                    Work::Optimize(own) if first.place() == job.origin.place() => mistake
                        .helping(format!("another source differs from {} only in its extension or case", own.source)),
                    _ => mistake.helping(format!("it is also built at {}", first.place())),
                });
            } else {
                first_origins.insert(key, job.origin.clone());
                steps.jobs.push(job);
            }
        }
    }
    steps
}

fn optimize_jobs(
    step: &Node,
    files: &dyn FileSource,
    steps: &mut Steps,
    mistakes: &mut Vec<Mistake>,
) -> Option<Vec<Job>> {
    let mut parameters = step.clone();
    let head: Head = read(&parameters.take(HEAD_KEYS), &[], mistakes)?;
    let parameters: optimize::Parameters = read(&parameters, HEAD_KEYS, mistakes)?;
    let origin = step.blame_key("output");
    if head.command.is_some() {
        mistakes.push(step.key.mistake(COMMAND_OR_RECIPE));
        return None;
    }
    if let Err(mistake) = parameters.check(step, &head.output.0) {
        mistakes.push(mistake);
        return None;
    }
    steps.output_patterns.extend(parameters.output_pattern(&head.output.0));

    let mut jobs = Vec::new();
    for (output, own) in parameters.jobs(&head.output.0, files, steps.jobs.iter().map(|job| job.output.as_str())) {
        if parameters.is_source(&output) {
            mistakes.push(optimize::Parameters::overwrites_source(step, &output));
            return None;
        }
        let options = serde_json::to_string(&own.options).unwrap_or_default();
        jobs.push(Job {
            output,
            inputs: head.inputs.iter().map(|path| path.0.clone()).chain([own.source.clone()]).collect(),
            host: None,
            value: None,
            signature: format!("{} {options} {}", optimize::NAME, edit::optimize::REVISION),
            work: Work::Optimize(Arc::new(own)),
            origin: origin.clone(),
            wave: 0,
        });
    }
    Some(jobs)
}

fn with_preset(step: &Node, presets: Option<&Node>, mistakes: &mut Vec<Mistake>) -> Option<Node> {
    let Some(name) = step.get("preset").and_then(Node::text) else { return Some(step.clone()) };
    let Some(preset) = presets.and_then(|all| all.get(name)).filter(|preset| preset.is_table()) else {
        let mistake = step.blame_key("preset").mistake(format!("there is no preset `{name}`"));
        mistakes.push(mistake.suggesting(name, presets.into_iter().flat_map(Node::keys)));
        return None;
    };
    let mut merged = step.emptied();
    merged.overlay(preset);
    merged.overlay(step);
    Some(merged)
}

fn jobs_of(step: &Node, game: Option<&Game>, mistakes: &mut Vec<Mistake>) -> Option<Vec<Job>> {
    let mut parameters = step.clone();
    // With no recipe, whatever else the step holds is an unknown key.
    let head = if step.get("recipe").is_some() { parameters.take(HEAD_KEYS) } else { step.clone() };
    let head: Head = read(&head, &[], mistakes)?;
    let work = read_work(&head, step, &parameters, game, mistakes)?;
    if let Err(mistake) = check_output_and_values(&head, &work, step) {
        mistakes.push(mistake);
        return None;
    }

    let mut inputs: Vec<String> = head.inputs.iter().map(|path| path.0.clone()).collect();
    let mut revision = String::new();
    if let Work::Recipe(recipe) = &work {
        inputs.extend(recipe.inputs().iter().map(|path| normalize_path(path)));
        let sizes: Vec<_> = recipe.game_values().iter().map(|name| game.map(|game| game.named(name).ok())).collect();
        revision = format!("{} {sizes:?}", recipe.revision());
    }
    // Another value in the list, or a preset's name, changes nothing for this output.
    let mut options = step.clone();
    options.take(&["values", "preset"]);
    let options = options.to_string();

    let values: Vec<Option<f64>> = match &head.values {
        Some(values) => values.iter().filter(|&&value| value > 0.0).map(|&value| Some(value)).collect(),
        None => vec![None],
    };
    let mut jobs = Vec::new();
    for value in values {
        let work = match &work {
            Work::Command(words) => Work::Command(words.iter().map(|word| fill_value(word, value)).collect()),
            other => other.clone(),
        };
        jobs.push(Job {
            output: fill_value(&head.output.0, value),
            inputs: inputs.iter().map(|input| fill_value(input, value)).collect(),
            host: None,
            value,
            work,
            signature: format!("{options} {value:?} {revision}"),
            origin: step.blame_key("output").clone(),
            wave: 0,
        });
    }
    Some(jobs)
}

fn fill_value(template: &str, value: Option<f64>) -> String {
    match value {
        Some(value) => template.replace("{value}", &format!("{:03}", (value * 100.0).round())),
        None => template.into(),
    }
}

fn read_work(
    head: &Head,
    step: &Node,
    parameters: &Node,
    game: Option<&Game>,
    mistakes: &mut Vec<Mistake>,
) -> Option<Work> {
    let mistake = match (&head.command, &head.recipe) {
        (None, Some(name)) => return read_recipe(name, step, parameters, game, mistakes).map(Work::Recipe),
        (Some(words), None) if words.iter().any(|word| word.contains("{output}")) => {
            return Some(Work::Command(words.clone()));
        }
        (Some(_), None) => {
            let mistake = step.blame_key("command").mistake("the command has no {output}");
            mistake.helping("it must write to that path, which is in a scratch folder")
        }
        _ => step.key.mistake(COMMAND_OR_RECIPE),
    };
    mistakes.push(mistake);
    None
}

fn check_output_and_values(head: &Head, work: &Work, step: &Node) -> Result<(), Mistake> {
    let output = step.blame_key("output");
    if head.output.0.is_empty() {
        return Err(output.mistake("the output must name a file"));
    }
    let is_numbered = head.output.0.contains("{value}");
    let Some(values) = &head.values else {
        let needs_value = is_numbered || matches!(work, Work::Recipe(recipe) if recipe.needs_value());
        return if needs_value { Err(output.mistake("`values` is missing")) } else { Ok(()) };
    };
    if values.len() > 1 && !is_numbered {
        return Err(output.mistake("with several values, the output needs {value} in its name"));
    }
    for value in values {
        let hundredths = value * 100.0;
        if !(0.0..=1.0).contains(value) || (hundredths.round() - hundredths).abs() > 1e-6 {
            let message = format!("{value} is impossible: a value runs from 0 to 1, in hundredths");
            return Err(step.blame_key("values").mistake(message));
        }
    }
    Ok(())
}

fn read_recipe(
    name: &str,
    step: &Node,
    parameters: &Node,
    game: Option<&Game>,
    mistakes: &mut Vec<Mistake>,
) -> Option<Arc<dyn Recipe>> {
    if !recipes::NAMES.contains(&name) {
        let mistake = step.blame_key("recipe").mistake(format!("there is no recipe `{name}`"));
        mistakes.push(mistake.suggesting(name, recipes::NAMES.iter().copied().chain([optimize::NAME])));
        return None;
    }
    let mistakes_before = mistakes.len();
    let recipe = read_with(parameters, HEAD_KEYS, mistakes, |reader| recipes::read(name, reader))?;
    // After a mistake here or in `[game]`, these checks would only repeat it.
    if let Some(game) = game
        && mistakes.len() == mistakes_before
    {
        for Diagnostic { key, message } in recipe.errors() {
            mistakes.push(step.blame_key(&key).mistake(message));
        }
        let absent = recipe.game_values().iter().filter(|value| game.named(value).is_err());
        let absent: Vec<String> = absent.map(|value| format!("`game.{value}`")).collect();
        if recipe.needs_game_values() && !absent.is_empty() {
            mistakes.push(step.blame_key("recipe").mistake(format!("this step needs {}", absent.join(", "))));
        }
    }
    Some(recipe)
}
