//! Writes a repaired model, so that it is whole at every moment.

use std::collections::BTreeMap;

use edit::{TextDocument, edits};
use model::{File, Resolver};

use super::plan::Plan;
use crate::engine::protect::{ProjectFiles, Role, writable_path};
use crate::error::Error;
use crate::fs::write::{StagedFile, has_content, refuse_read_only};
use crate::paths::{extension, without_extension};
use crate::project::Project;

/// Refuses a plan that would change a file which is not the model's alone, or is not to be written.
pub(super) fn check(project: &Project, files: &ProjectFiles, plan: &Plan) -> Result<(), Error> {
    let model = &plan.fix.path;
    refuse_read_only(&writable_path(project, model)?, model)?;
    for file in plan.new_files.iter().filter(|file| file.path != *model) {
        let (path, full) = (&file.path, writable_path(project, &file.path)?);
        refuse_read_only(&full, path)?;
        for role in files.roles(&full)? {
            match &role {
                Role::SideFileOf(users) => {
                    if let Some(other) = users.iter().find(|user| *user != model) {
                        return Err(Error::new(format!("it shares {path} with {other}")));
                    }
                }
                Role::Model | Role::BuildInput => {}
                _ => return Err(role.refusal(path)),
            }
        }
    }
    Ok(())
}

/// No two files can be replaced in one step. So where side files change, the model first moves to new ones under
/// other names, in one step, and moves back once the real names hold the new bytes too.
pub(super) fn replace(project: &Project, plan: &Plan) -> Result<(), Error> {
    let stage = |path: &str, bytes: &[u8]| StagedFile::new(&writable_path(project, path)?, path, bytes);
    let path = &plan.fix.path;
    let side_files: Vec<&File> = plan.new_files.iter().filter(|file| file.path != *path).collect();
    let model = match plan.new_files.iter().find(|file| file.path == *path) {
        Some(model) => model.clone(),
        None => project.disk().open(path).map_err(|_| Error::new("it cannot be read any more"))?,
    };

    // All is staged before anything is replaced, so a full disk changes nothing.
    let mut steps = Vec::new();
    let mut interim = BTreeMap::new();
    if plan.new_files.len() > 1 {
        for file in &side_files {
            let name =
                format!("{}-{}.{}", without_extension(&file.path), &file.hash.to_hex()[..12], extension(&file.path));
            steps.push(stage(&name, &file.bytes)?);
            interim.insert(file.path.clone(), name);
        }
        steps.push(stage(path, &redirected(&model, &interim).map_err(|error| Error::new(error.to_string()))?)?);
    }
    for file in &side_files {
        steps.push(stage(&file.path, &file.bytes)?);
    }
    if !interim.is_empty() || side_files.is_empty() {
        steps.push(stage(path, &model.bytes)?);
    }

    if let Some(old) = plan.old_files.iter().find(|old| !has_content(&project.root.join(&old.path), &old.bytes)) {
        return Err(Error::new(format!("{} was changed meanwhile", old.path)));
    }
    for step in steps {
        step.replace()?;
    }
    for name in interim.values() {
        // One that stays is only litter.
        _ = std::fs::remove_file(project.root.join(name));
    }
    Ok(())
}

fn redirected(model: &File, moved: &BTreeMap<String, String>) -> edit::Result<Vec<u8>> {
    let mut document = TextDocument::open(model)?;
    edits::redirect_uris(&mut document, moved);
    document.save()
}
