//! One model in full: its class and why, the limits in force, and all its measures.

use std::path::Path;
use std::sync::Arc;

use model::{Model, Resolver};
use stages::measures;

use crate::check::{CheckOptions, check};
use crate::examine::{Examiner, Loaded};
use crate::{Error, ModelReport, Place, Project, walk};

pub struct Inspection {
    pub report: ModelReport,
    /// Why it has its class, a sentence to a line.
    pub why: Vec<String>,
    /// Each key of its class, with the value and where that was set.
    pub settings: Vec<(String, String, Place)>,
    loaded: Arc<Loaded>,
}

impl Inspection {
    pub fn model(&self) -> Option<&Model> {
        self.loaded.prepared.as_ref().map(|prepared| &prepared.model)
    }
}

pub fn inspect(project: &Project, file: &Path) -> Result<Inspection, Error> {
    let (config, path) = (&project.config, project.locate(file)?);
    if !walk::is_model(&path) {
        return Err(Error::new(format!("{} is not a .glb or .gltf file", file.display())));
    }
    let elsewhere = ["Floating", "Clearance"]
        .map(|name| measures::FAMILIES.iter().find(|(family, _)| *family == name).map_or(&[][..], |family| family.1));
    let is_general = |name: &&&str| !elsewhere.concat().iter().any(|measure| measure.name == **name);
    let extra_measures = measures::common_names().iter().filter(is_general).map(|name| name.to_string()).collect();
    let report = check(
        project,
        &CheckOptions { paths: vec![file.into()], extra_measures, no_cache: true, ..CheckOptions::default() },
    )?;
    let report = report
        .models
        .into_iter()
        .find(|model| model.path == path)
        .ok_or_else(|| Error::new(format!("`exclude` in the config leaves {path} out")))?;

    let class = config.class(&config.place(&path));
    let takers = config.classes.iter().filter_map(|class| class.takes(&path).map(|key| (class, key)));
    let mut why: Vec<String> = takers
        .map(|(class, key)| {
            format!("{} takes it by `{key}`, at {}", class.name, class.own.nearest(&[key]).origin.place())
        })
        .collect();
    if why.is_empty() {
        why.push(
            if class.is_some() { "no class takes it, so it has the `default_class`" } else { "no class takes it" }
                .into(),
        );
    }
    if let Some(class) = class.filter(|class| class.lineage.len() > 1) {
        why.push(
            class
                .lineage
                .iter()
                .map(|&index| config.classes[index].name.as_str())
                .collect::<Vec<_>>()
                .join(" extends "),
        );
    }
    let leaves = class
        .into_iter()
        .flat_map(|class| class.tree.leaves())
        .filter(|(key, _)| !["extends", "paths", "match", "exclude"].contains(&key.as_str()));
    let settings = leaves.map(|(key, node)| (key, node.to_string(), node.origin.place())).collect();
    let disk = project.disk();
    Ok(Inspection { report, why, settings, loaded: Examiner::new(config, &disk).load(&path, disk.open(&path)) })
}
