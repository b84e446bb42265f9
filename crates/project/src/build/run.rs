//! Runs one job, away from the project's own files.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use model::{File, FileError, Resolver};
use recipes::{Order, Recipe, Targets};

use crate::config::{Config, Job, Work};
use crate::disk::{self, relative};
use crate::examine::{Examiner, Loaded};
use crate::{Error, Project};

/// What a job wrote, by name in its output's folder.
#[derive(Debug, PartialEq)]
pub(super) struct Product {
    pub(super) files: BTreeMap<String, Vec<u8>>,
}

pub(super) fn file_name(job: &Job) -> &str {
    job.output.rsplit('/').next().unwrap_or_default()
}

/// The project as it would be with a product moved into place.
struct Overlay<'a> {
    files: Vec<File>,
    under: &'a dyn Resolver,
}

impl Resolver for Overlay<'_> {
    fn open(&self, path: &str) -> Result<File, FileError> {
        self.files.open(path).or_else(|_| self.under.open(path))
    }
}

impl Product {
    pub(super) fn load(&self, examiner: &Examiner, job: &Job) -> Loaded {
        let files = self.files.iter().map(|(name, bytes)| File::new(super::beside(job, name), bytes.clone())).collect();
        let overlay = Overlay { files, under: examiner.resolver };
        Loaded::read(&job.output, overlay.open(&job.output), &overlay, &examiner.config.reading)
    }
}

/// A hidden folder at the depth of the output's own, so that relative URIs hold. Its name is the same on every run,
/// since exporters write paths into their files. Only one run at a time builds, so it is never shared.
struct Scratch {
    path: String,
    full: PathBuf,
    /// The folders that had to be made for it, deepest first.
    made: Vec<PathBuf>,
}

impl Scratch {
    fn new(root: &Path, job: &Job) -> Result<Self, String> {
        let above = job.output.rsplitn(3, '/').nth(2).map(|above| format!("{above}/")).unwrap_or_default();
        let path = format!("{above}.pipeline-build-{}", &blake3::hash(job.output.as_bytes()).to_hex()[..12]);
        let full = disk::writable(root, &path).map_err(|error| error.to_string())?;
        let made = full.ancestors().skip(1).take_while(|folder| !folder.exists()).map(Into::into).collect();
        // A run that was killed leaves its folder behind.
        _ = fs::remove_dir_all(&full);
        fs::create_dir_all(&full).map_err(|error| format!("{path} cannot be made: {}", error.kind()))?;
        Ok(Self { path, full, made })
    }

    fn collect(&self) -> Result<Product, String> {
        let mut files = BTreeMap::new();
        for entry in walkdir::WalkDir::new(&self.full).into_iter().flatten().filter(|entry| entry.file_type().is_file())
        {
            let name = relative(entry.path(), &self.full).unwrap_or_default();
            files.insert(
                name.clone(),
                fs::read(entry.path()).map_err(|error| format!("{name} cannot be read back: {}", error.kind()))?,
            );
        }
        Ok(Product { files })
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        _ = fs::remove_dir_all(&self.full);
        self.made.iter().for_each(|folder| _ = fs::remove_dir(folder));
    }
}

/// With `program`, a recipe runs in a process of that.
pub(super) fn run(
    project: &Project,
    examiner: &Examiner,
    job: &Job,
    program: Option<&Path>,
) -> Result<Product, String> {
    let product = match (&job.work, program) {
        (Work::Recipe(recipe), None) => cook(examiner, job, recipe.as_ref())?,
        (Work::Recipe(_), Some(program)) => in_scratch(project, job, |scratch| {
            let overrides = &project.overrides;
            let named =
                [("config", &project.name), ("profile", &overrides.profile), ("rules-from", &overrides.rules_from)];
            let flags = named.into_iter().filter_map(|(flag, value)| Some(format!("--{flag}={}", value.as_ref()?)));
            let mut command = Command::new(program);
            command.arg("run-recipe").args(flags).args(overrides.sets.iter().map(|set| format!("--set={set}"))).args([
                "--",
                &job.output,
                scratch,
            ]);
            command
        })?,
        (Work::Command(words), _) => in_scratch(project, job, |scratch| {
            let mut words = words.iter().map(|word| word.replace("{output}", &format!("{scratch}/{}", file_name(job))));
            let program = words.next().unwrap_or_default();
            let mut command =
                Command::new(if program.contains('/') { project.root.join(program) } else { program.into() });
            command.args(words);
            command
        })?,
    };
    if product.files.contains_key(file_name(job)) {
        Ok(product)
    } else {
        Err("the command wrote nothing to {output}".into())
    }
}

fn in_scratch(project: &Project, job: &Job, command: impl FnOnce(&str) -> Command) -> Result<Product, String> {
    let scratch = Scratch::new(&project.root, job)?;
    let mut command = command(&scratch.path);
    let name = Path::new(command.get_program()).file_name().unwrap_or_default().to_string_lossy().into_owned();
    let done =
        command.current_dir(&project.root).stdin(Stdio::null()).output().map_err(|error| match error.kind() {
            std::io::ErrorKind::NotFound => format!("the program `{name}` is not installed, or not on the PATH"),
            kind => format!("`{name}` cannot be run: {kind}"),
        })?;
    if done.status.success() {
        return scratch.collect();
    }
    let said = String::from_utf8_lossy(if done.stderr.trim_ascii().is_empty() { &done.stdout } else { &done.stderr })
        .replace(&*project.root.to_string_lossy(), ".");
    let lines: Vec<&str> = said.trim().lines().collect();
    Err(format!("`{name}` failed with {}\n{}", done.status, lines[lines.len().saturating_sub(20)..].join("\n"))
        .trim()
        .into())
}

/// The budget of the output's class, as plain numbers for a recipe.
pub(super) fn targets(config: &Config, job: &Job) -> Targets {
    let budget = config.class(&config.place(&job.output)).and_then(|class| class.rules.budget.as_ref());
    let bounds = |name: &str| budget?.0.get(name)?.bounds(stages::measures::unit_of(name), &config.game).ok();
    let most = |name| {
        bounds(name)
            .and_then(|bounds| bounds.warn.into_iter().chain(bounds.max).reduce(f64::min))
            .map(|most| most as usize)
    };
    Targets { triangles: most("triangles"), triangles_far: most("triangles_far"), solids: most("solids") }
}

fn cook(examiner: &Examiner, job: &Job, recipe: &dyn Recipe) -> Result<Product, String> {
    let inputs: Vec<_> = recipe
        .inputs()
        .iter()
        .map(|path| (path.clone(), examiner.shared(&crate::config::values::tidy(path))))
        .collect();
    let mut models = BTreeMap::new();
    for (path, loaded) in &inputs {
        loaded.whole_hash().map_err(|cause| format!("its input {path} cannot be read: {cause}"))?;
        models.extend(loaded.prepared.as_ref().map(|prepared| (path.as_str(), &prepared.model)));
    }
    let sizes =
        recipe.game_values().iter().filter_map(|name| Some((*name, examiner.config.game.named(name).ok()?))).collect();
    let order = Order {
        file_name: file_name(job),
        value: job.value.unwrap_or(1.0),
        models,
        sizes,
        targets: targets(examiner.config, job),
    };
    recipe.make(&order).map(|files| Product { files })
}

/// The other process of `--rebuild`: writes one recipe's files into a folder.
pub fn run_recipe(project: &Project, output: &str, folder: &Path) -> Result<(), Error> {
    let disk = project.disk();
    let Some(job @ Job { work: Work::Recipe(recipe), .. }) = project.config.job(output) else {
        return Err(Error::new(format!("no recipe makes {output}")));
    };
    let product = cook(&Examiner::new(&project.config, &disk), job, recipe.as_ref()).map_err(Error::new)?;
    let write = |(name, bytes): (&String, &Vec<u8>)| {
        disk::replace(&folder.join(name), bytes, false)
            .map_err(|error| Error::new(format!("{name} cannot be written: {}", error.kind())))
    };
    product.files.iter().try_for_each(write)
}
