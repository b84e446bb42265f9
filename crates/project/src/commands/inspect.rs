//! `pipeline inspect`: one model in full, with its class and why, the limits in force, and all its measures.

use std::path::Path;

use model::Model;
use stages::clips::ClipFigures;
use stages::{Case, Rules, measures};

use super::check::check;
use crate::config::{Class, Config, Format, NEVER_INHERITED};
use crate::engine::CheckOptions;
use crate::engine::load::{Loaded, Loader};
use crate::error::{Error, Place};
use crate::project::Project;
use crate::report::ModelReport;

pub struct Inspection {
    pub report: ModelReport,
    /// Why it has its class, a sentence to a line.
    pub why: Vec<String>,
    pub settings: Vec<Setting>,
    pub clips: Vec<ClipFigures>,
    loaded: Loaded,
}

/// One key of the model's class.
pub struct Setting {
    pub key: String,
    /// As TOML.
    pub value: String,
    pub set_at: Place,
}

impl Inspection {
    pub fn model(&self) -> Option<&Model> {
        self.loaded.model()
    }
}

pub fn inspect(project: &Project, file: &Path) -> Result<Inspection, Error> {
    let config = &project.config;
    let path = project.locate(file)?;
    if Format::of(&path).is_none() {
        return Err(Error::new(format!("{} is not a model or a texture", file.display())));
    }
    let options = CheckOptions {
        paths: vec![file.into()],
        // It is judged under its own path, whatever `formats` says and whatever else that path would select.
        as_path: Some(file.into()),
        extra_measures: general_measures(),
        no_cache: true,
        ..CheckOptions::default()
    };
    let report = check(project, &options)?.models.remove(0);

    let class = config.class_of(&path);
    let disk = project.disk();
    let loaded = Loader::new(config, &disk).load(&path);
    let no_rules = Rules::default();
    let rules = class.map_or(&no_rules, |class| &class.rules);
    let figures = |prepared| stages::clip_figures(&Case::new(&path, prepared, rules, &config.game));
    Ok(Inspection {
        report,
        why: explain_class(config, class, &path),
        settings: class.map(settings_of).unwrap_or_default(),
        clips: loaded.prepared.as_ref().map(figures).unwrap_or_default(),
        loaded,
    })
}

/// The measures that need no stage's options.
fn general_measures() -> Vec<String> {
    let is_general = |name: &&&str| measures::find(name).is_some_and(|asked| !asked.measure.needs_a_stage());
    measures::common_names().iter().filter(is_general).map(|name| name.to_string()).collect()
}

fn explain_class(config: &Config, class: Option<&Class>, path: &str) -> Vec<String> {
    let mut lines = Vec::new();
    for taker in config.classes.iter().filter(|class| class.takes(path)) {
        let key = if taker.takes_by_paths(path) { "paths" } else { "match" };
        lines.push(format!("{} takes it by `{key}`, at {}", taker.name, taker.own.nearest(&[key]).origin.place()));
    }
    if lines.is_empty() {
        let consequence = if class.is_some() { ", so it has the `default_class`" } else { "" };
        lines.push(format!("no class takes it{consequence}"));
    }
    if let Some(class) = class
        && class.lineage.len() > 1
    {
        let ancestors: Vec<&str> =
            class.lineage[1..].iter().map(|&index| config.classes[index].name.as_str()).collect();
        lines.push(format!("{} extends {}", class.name, ancestors.join(", and under that ")));
    }
    lines
}

fn settings_of(class: &Class) -> Vec<Setting> {
    let mut settings = Vec::new();
    for (key, node) in class.tree.leaves() {
        if !NEVER_INHERITED.contains(&key.as_str()) {
            settings.push(Setting { key, value: node.to_string(), set_at: node.origin.place() });
        }
    }
    settings
}
