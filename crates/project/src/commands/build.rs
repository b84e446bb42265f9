//! `pipeline build`.

use std::path::Path;

use crate::engine::build::{self, BuildEvent, BuildOptions};
use crate::engine::load::Loader;
use crate::error::Error;
use crate::fs::state::lock_project;
use crate::fs::write::write_disposable;
use crate::parallel::on_threads;
use crate::project::Project;

/// Runs the steps that are out of date, and locks their outputs. `on_event` is told what becomes of each output.
pub fn build(
    project: &Project,
    options: &BuildOptions,
    on_event: &(dyn Fn(&str, BuildEvent) + Sync),
) -> Result<(), Error> {
    let named = options.paths.iter().map(|path| project.locate(path)).collect::<Result<Vec<_>, _>>()?;
    if project.config.jobs.is_empty() && project.config.output_patterns.is_empty() {
        return Err(Error::new("the config has no [[build]] step"));
    }
    let _project_lock = lock_project(&project.root)?;
    on_threads(options.jobs, || build::build(project, &named, options, on_event))
}

/// The other process of `--rebuild`: writes one recipe's files into a folder.
pub fn run_recipe(project: &Project, output: &str, folder: &Path) -> Result<(), Error> {
    let Some(job) = project.config.job(output) else { return Err(Error::new(format!("no recipe makes {output}"))) };
    let disk = project.disk();
    let product =
        on_threads(None, || build::run_recipe(&Loader::new(&project.config, &disk), job).map_err(Error::new))?;
    for (name, bytes) in &product.files {
        write_disposable(&folder.join(name), bytes)
            .map_err(|error| Error::new(format!("{name} cannot be written: {}", error.kind())))?;
    }
    Ok(())
}
