//! Runs one job, away from the project's own files.

use std::collections::BTreeMap;
use std::io;
use std::path::Path;
use std::process::{Command, Output, Stdio};

use model::{File, Resolver};
use recipes::{Order, Recipe, Targets};

use super::scratch::Scratch;
use crate::config::{Config, Job, OptimizeJob, Work};
use crate::engine::load::{Loaded, Loader};
use crate::fs::Overlay;
use crate::parallel::catch_panic;
use crate::paths::normalize_path;
use crate::project::Project;

/// How much of a failed command's output is shown.
const LAST_LINES: usize = 20;

/// What a job made.
#[derive(Debug, Default)]
pub(crate) struct Product {
    /// By name in the output's folder.
    pub(crate) files: BTreeMap<String, Vec<u8>>,
    pub(super) summary: Option<String>,
    pub(super) warnings: Vec<String>,
}

impl Product {
    /// Reads the output as it will be once it is in place.
    pub(super) fn load(&self, loader: &Loader, job: &Job) -> Loaded {
        let files = self.files.iter().map(|(name, bytes)| File::new(job.beside_output(name), bytes.clone())).collect();
        let overlay = Overlay { files, under: loader.files };
        Loaded::read(&job.output, overlay.open(&job.output), &overlay, &loader.config.reading)
    }
}

/// With `program`, which must be `pipeline`, a recipe runs in a new process of that.
pub(super) fn run_job(
    project: &Project,
    loader: &Loader,
    job: &Job,
    program: Option<&Path>,
) -> Result<Product, String> {
    let product = match (&job.work, program) {
        (Work::Command(words), _) => {
            let scratch = Scratch::new(project, job)?;
            run_command(project, user_command(project, job, words, &scratch), &scratch)?
        }
        (_, Some(program)) => {
            let scratch = Scratch::new(project, job)?;
            run_command(project, recipe_command(project, job, program, &scratch), &scratch)?
        }
        (_, None) => run_recipe(loader, job)?,
    };
    if !product.files.contains_key(job.output_name()) {
        return Err("the command wrote nothing to {output}".into());
    }
    Ok(product)
}

fn user_command(project: &Project, job: &Job, words: &[String], scratch: &Scratch) -> Command {
    let output = format!("{}/{}", scratch.path, job.output_name());
    let mut words = words.iter().map(|word| word.replace("{output}", &output));
    let program = words.next().unwrap_or_default();
    let mut command = Command::new(if program.contains('/') { project.root.join(program) } else { program.into() });
    command.args(words);
    command
}

/// The other process must load the same config as this one.
fn recipe_command(project: &Project, job: &Job, program: &Path, scratch: &Scratch) -> Command {
    let overrides = &project.overrides;
    let mut command = Command::new(program);
    command.arg("run-recipe");
    command.args(project.config_name.iter().map(|name| format!("--config={name}")));
    command.args(overrides.profile.iter().map(|name| format!("--profile={name}")));
    command.args(overrides.rules_from.iter().map(|name| format!("--rules-from={name}")));
    command.args(overrides.sets.iter().map(|set| format!("--set={set}")));
    command.args(["--", &job.output, &scratch.path]);
    command
}

fn run_command(project: &Project, mut command: Command, scratch: &Scratch) -> Result<Product, String> {
    let name = Path::new(command.get_program()).file_name().unwrap_or_default().to_string_lossy().into_owned();
    match command.current_dir(&project.root).stdin(Stdio::null()).output() {
        Ok(output) if output.status.success() => Ok(Product { files: scratch.read_files()?, ..Product::default() }),
        Ok(output) => {
            let message = format!("`{name}` failed with {}\n{}", output.status, last_lines(project, &output));
            Err(message.trim().into())
        }
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            Err(format!("the program `{name}` is not installed, or not on the PATH"))
        }
        Err(error) => Err(format!("`{name}` cannot be run: {}", error.kind())),
    }
}

/// The end of what a command said, with no absolute path of the project in it.
fn last_lines(project: &Project, output: &Output) -> String {
    let stream = if output.stderr.trim_ascii().is_empty() { &output.stdout } else { &output.stderr };
    let text = String::from_utf8_lossy(stream).replace(&*project.root.to_string_lossy(), ".");
    let lines: Vec<&str> = text.trim().lines().collect();
    lines[lines.len().saturating_sub(LAST_LINES)..].join("\n")
}

/// Runs a job's recipe in this process.
pub(crate) fn run_recipe(loader: &Loader, job: &Job) -> Result<Product, String> {
    match &job.work {
        Work::Recipe(recipe) => generate(loader, job, recipe.as_ref()),
        Work::Optimize(own) => optimize(loader, job, own),
        Work::Command(_) => Err(format!("no recipe makes {}", job.output)),
    }
}

fn generate(loader: &Loader, job: &Job, recipe: &dyn Recipe) -> Result<Product, String> {
    let paths = recipe.inputs();
    let inputs: Vec<_> = paths.iter().map(|path| loader.load_shared(&normalize_path(path))).collect();
    let mut models = BTreeMap::new();
    for (path, input) in paths.iter().zip(&inputs) {
        let prepared = input.whole().map_err(|cause| format!("its input {path} cannot be read: {cause}"))?;
        models.insert(path.as_str(), &prepared.model);
    }
    let mut sizes = BTreeMap::new();
    for &name in recipe.game_values() {
        if let Ok(value) = loader.config.game.named(name) {
            sizes.insert(name, value);
        }
    }
    let targets = targets(loader.config, job);
    let order = Order { file_name: job.output_name(), value: job.value.unwrap_or(1.0), models, sizes, targets };
    let warnings = recipe.warnings(&order).into_iter().map(|warning| warning.message).collect();
    Ok(Product { files: recipe.make(&order)?, summary: None, warnings })
}

fn optimize(loader: &Loader, job: &Job, own: &OptimizeJob) -> Result<Product, String> {
    let config = loader.config;
    let source =
        loader.files.open(&own.source).map_err(|error| error.problem(&own.source, &config.reading.limits).message)?;
    let targets = optimize_targets(config, job);
    let run = || edit::optimize::optimize(&source, loader.files, &config.reading, &own.options, &targets);
    let optimized = catch_panic(run)?.map_err(|error| error.to_string())?;
    let files = BTreeMap::from([(job.output_name().into(), optimized.glb)]);
    Ok(Product { files, summary: Some(optimized.figures.to_string()), warnings: optimized.warnings })
}

pub(super) fn optimize_targets(config: &Config, job: &Job) -> edit::optimize::Targets {
    edit::optimize::Targets {
        triangles: most_allowed(config, job, "triangles"),
        texture_size: most_allowed(config, job, "texture_size").map(|size| size as u32),
        solids: most_allowed(config, job, "solids"),
        attributes: config.class_of(&job.output).map(|class| class.rules.needed_attributes()).unwrap_or_default(),
    }
}

/// The budget of the output's class, as plain numbers for a recipe.
pub(super) fn targets(config: &Config, job: &Job) -> Targets {
    Targets {
        triangles: most_allowed(config, job, "triangles"),
        triangles_far: most_allowed(config, job, "triangles_far"),
        solids: most_allowed(config, job, "solids"),
    }
}

/// The most of a measure that the output can have without a finding.
pub(super) fn most_allowed(config: &Config, job: &Job, measure: &str) -> Option<usize> {
    let bounds = config.limits(config.class_of(&job.output)?).remove(measure)?;
    let most = bounds.warn.into_iter().chain(bounds.max).reduce(f64::min)?;
    Some(most as usize)
}
