//! `[[build]]` steps. A step with several values is a job for each.

use std::sync::Arc;

use recipes::Recipe;
use schemars::JsonSchema;
use serde::Deserialize;
use stages::Game;

use super::read::{read, read_with};
use super::tree::Node;
use super::values::{InnerPath, RelativePath, is_under};
use crate::error::{Mistake, Origin};

const HEAD: &[&str] = &["command", "recipe", "preset", "inputs", "output", "values"];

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
    /// All that the output depends on, apart from its inputs.
    pub(crate) signature: String,
    pub(crate) origin: Origin,
    /// How many jobs must run, one after another, before it can.
    pub(crate) wave: usize,
}

pub(super) fn resolve(tables: &Node, game: Option<&Game>, mistakes: &mut Vec<Mistake>) -> Vec<Job> {
    let mut jobs: Vec<Job> = Vec::new();
    for step in super::tables(tables.get("build"), "build", mistakes) {
        for job in with_preset(step, tables.get("preset"), mistakes)
            .and_then(|step| jobs_of(step, game, mistakes))
            .unwrap_or_default()
        {
            match jobs.iter().find(|other| other.output.eq_ignore_ascii_case(&job.output)) {
                Some(other) => mistakes.push(
                    job.origin
                        .mistake(format!("{} is built twice", job.output))
                        .helping(format!("it is also built at {}", other.origin.place())),
                ),
                None => jobs.push(job),
            }
        }
    }
    jobs
}

fn with_preset(step: &Node, presets: Option<&Node>, mistakes: &mut Vec<Mistake>) -> Option<Node> {
    let Some((named, name)) = step.get("preset").and_then(|named| Some((named, named.text()?))) else {
        return Some(step.clone());
    };
    let Some(preset) = presets.and_then(|all| all.get(name)).filter(|preset| preset.is_table()) else {
        let known = presets.into_iter().flat_map(Node::entries).map(|(name, _)| name.as_str());
        mistakes.push(named.origin.mistake(format!("there is no preset `{name}`")).suggesting(name, known));
        return None;
    };
    let mut merged = step.emptied();
    merged.overlay(preset);
    merged.overlay(step);
    Some(merged)
}

fn jobs_of(step: Node, game: Option<&Game>, mistakes: &mut Vec<Mistake>) -> Option<Vec<Job>> {
    let at = |key: &str| step.nearest(&[key]).blame();
    let mut parameters = step.clone();
    // With no recipe, whatever else the step holds is an unknown key.
    let head = if step.get("recipe").is_some() { parameters.take(HEAD) } else { step.clone() };
    let head: Head = read(&head, &[], mistakes)?;
    let (work, revision) = match (&head.command, &head.recipe) {
        (Some(command), None) if command.iter().any(|word| word.contains("{output}")) => {
            (Work::Command(command.clone()), String::new())
        }
        (Some(_), None) => {
            mistakes.push(
                at("command")
                    .mistake("the command has no {output}")
                    .helping("it must write to that path, which is in a scratch folder"),
            );
            return None;
        }
        (None, Some(name)) => {
            let recipe = recipe(name, &step, &parameters, game, mistakes)?;
            let sizes: Vec<_> =
                recipe.game_values().iter().map(|name| game.map(|game| game.named(name).ok())).collect();
            (Work::Recipe(Arc::clone(&recipe)), format!("{} {sizes:?}", recipe.revision()))
        }
        _ => {
            mistakes.push(step.key.mistake("a build step needs either a `command` or a `recipe`"));
            return None;
        }
    };
    let mut inputs: Vec<String> = head.inputs.into_iter().map(|path| path.0).collect();
    let needs_value = matches!(&work, Work::Recipe(recipe) if recipe.needs_value());
    if let Work::Recipe(recipe) = &work {
        inputs.extend(recipe.inputs().iter().map(|path| super::values::tidy(path)));
    }
    let (output, is_numbered) = (&head.output.0, head.output.0.contains("{value}"));
    let trouble = match head.values.as_deref() {
        _ if output.is_empty() => Some(("output", "the output must name a file".into())),
        None if is_numbered || needs_value => Some(("output", "`values` is missing".into())),
        Some([_, _, ..]) if !is_numbered => {
            Some(("output", "with several values, the output needs {value} in its name".into()))
        }
        values => values
            .into_iter()
            .flatten()
            .find(|value| !(0.0..=1.0).contains(*value) || ((*value * 100.0).round() - *value * 100.0).abs() > 1e-6)
            .map(|value| ("values", format!("{value} is impossible: a value runs from 0 to 1, in hundredths"))),
    };
    if let Some((key, message)) = trouble {
        mistakes.push(at(key).mistake(message));
        return None;
    }
    // Another value in the list, or a preset's name, changes nothing for this output.
    let mut options = step.clone();
    options.take(&["values", "preset"]);
    let values =
        head.values.map_or(vec![None], |values| values.into_iter().filter(|&value| value > 0.0).map(Some).collect());
    let job = |value: Option<f64>| {
        let fill = |text: &String| {
            value.map_or(text.clone(), |value| text.replace("{value}", &format!("{:03}", (value * 100.0).round())))
        };
        let work = if let Work::Command(command) = &work {
            Work::Command(command.iter().map(fill).collect())
        } else {
            work.clone()
        };
        let signature = format!("{options} {value:?} {revision}");
        Job {
            output: fill(output),
            inputs: inputs.iter().map(fill).collect(),
            value,
            work,
            signature,
            origin: at("output").clone(),
            wave: 0,
            host: None,
        }
    };
    Some(values.into_iter().map(job).collect())
}

fn recipe(
    name: &str,
    step: &Node,
    parameters: &Node,
    game: Option<&Game>,
    mistakes: &mut Vec<Mistake>,
) -> Option<Arc<dyn Recipe>> {
    if !recipes::NAMES.contains(&name) {
        mistakes.push(
            step.nearest(&["recipe"])
                .origin
                .mistake(format!("there is no recipe `{name}`"))
                .suggesting(name, recipes::NAMES.iter().copied()),
        );
        return None;
    }
    let before = mistakes.len();
    let recipe = read_with(parameters, HEAD, mistakes, |reader| recipes::read(name, reader))?;
    if mistakes.len() == before && game.is_some() {
        let blame = |(key, message): (String, String)| {
            step.nearest(&key.split('.').collect::<Vec<_>>()).blame().mistake(message)
        };
        let is_absent =
            |value: &&&str| recipe.needs_game_values() && game.is_some_and(|game| game.named(value).is_err());
        let absent = recipe.game_values().iter().filter(is_absent).map(|value| format!("`game.{value}`"));
        let absent = absent.reduce(|all, one| format!("{all}, {one}"));
        let absent = absent.map(|values| ("recipe".into(), format!("this step needs {values}")));
        mistakes.extend(recipe.mistakes().into_iter().chain(absent).map(blame));
    }
    Some(recipe)
}

impl Job {
    /// Whether another output must be made first. A layer is locked together with its host.
    pub(crate) fn needs(&self, output: &str) -> bool {
        self.host.as_deref() == Some(output) || self.inputs.iter().any(|input| is_under(output, input))
    }
}

pub(super) fn order(jobs: &mut [Job], mistakes: &mut Vec<Mistake>) {
    let needs: Vec<Vec<usize>> =
        jobs.iter().map(|job| (0..jobs.len()).filter(|&other| job.needs(&jobs[other].output)).collect()).collect();
    let mut waves: Vec<Option<usize>> = vec![None; jobs.len()];
    for wave in 0.. {
        let ready: Vec<usize> = (0..jobs.len())
            .filter(|&job| waves[job].is_none() && needs[job].iter().all(|&need| waves[need].is_some()))
            .collect();
        if ready.is_empty() {
            break;
        }
        ready.into_iter().for_each(|job| waves[job] = Some(wave));
    }
    if let Some(stuck) = waves.iter().position(Option::is_none) {
        let next = |&job: &usize| needs[job].iter().copied().find(|&need| waves[need].is_none());
        let start = std::iter::successors(Some(stuck), next).nth(jobs.len()).unwrap_or(stuck);
        let rest = std::iter::successors(next(&start), next).take_while(|&job| job != start);
        let circle: Vec<&str> =
            [start].into_iter().chain(rest).chain([start]).map(|job| jobs[job].output.as_str()).collect();
        mistakes.push(
            jobs[start].origin.mistake(format!("build steps need each other in a cycle: {}", circle.join(" → "))),
        );
    }
    jobs.iter_mut().zip(waves).for_each(|(job, wave)| job.wave = wave.unwrap_or(0));
    jobs.sort_by(|a, b| (a.wave, &a.output).cmp(&(b.wave, &b.output)));
}
