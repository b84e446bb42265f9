//! `pipeline check`.

use std::path::Path;

use crate::engine::verdict::Excuses;
use crate::engine::{self, CheckOptions, Checked};
use crate::error::Error;
use crate::parallel::on_threads;
use crate::project::Project;
use crate::report::Report;

impl Project {
    /// Checks the models that `paths` select, or all of them if it is empty. A relative path starts from the root.
    ///
    /// It writes nothing but the cache, and runs no command from the config.
    pub fn check(&self, paths: &[&Path]) -> Result<Report, Error> {
        let paths = paths.iter().map(|path| self.root.join(path)).collect();
        check(self, &CheckOptions { paths, ..CheckOptions::default() })
    }
}

pub fn check(project: &Project, options: &CheckOptions) -> Result<Report, Error> {
    let Checked { report, facts, inventory, .. } =
        run(project, &CheckOptions { wants_only_report: true, ..options.clone() })?;
    // Freeing these takes as long as writing the report, so another thread does it meanwhile.
    _ = std::thread::Builder::new().spawn(move || drop((facts, inventory)));
    Ok(report)
}

/// The files that this check would read, and that are Git LFS pointers. Each is from the top of the repository.
pub fn list_lfs_pointers(project: &Project, options: &CheckOptions) -> Result<Vec<String>, Error> {
    let repository = project.repository_for("--list-lfs")?;
    let checked = run(project, &CheckOptions { rebuild: None, ..options.clone() })?;
    Ok(checked.lfs_pointers.iter().map(|path| repository.to_repository_path(path)).collect())
}

pub(super) fn run(project: &Project, options: &CheckOptions) -> Result<Checked, Error> {
    let excuses = if options.no_waivers { Excuses::Ignored } else { Excuses::Applied(project.baseline()?) };
    on_threads(options.jobs, || engine::run(project, options, excuses))
}
