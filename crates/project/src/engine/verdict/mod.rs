//! From facts to a report. The lock, severities, waivers and the baseline are applied here, afresh on every run.
//!
//! `model` gives the verdict on one model, and `project_rules` the findings of no one model. Both pass each raw finding
//! through the `policy`.

mod class_rules;
mod marks;
mod model;
mod policy;
mod project_rules;
mod rooms;
mod unseen;
mod unused;

pub(crate) use self::model::{apply_policy_to_each, report_model};
pub(crate) use self::policy::{Excuses, FindingPolicy};
pub(crate) use self::project_rules::{FileFinding, ProjectRules};
pub(super) use self::unseen::unseen_paths;
use crate::fs::Disk;
use crate::project::Project;
use crate::report::{Context, Finding, ModelReport, Report, Summary};

pub(crate) fn report(project: &Project, disk: &Disk, findings: Vec<Finding>, models: Vec<ModelReport>) -> Report {
    let config = &project.config;
    let mut context = Context {
        has_rules: config.has_rules,
        prefix: project.repository.as_ref().map(|repository| repository.prefix.clone()).unwrap_or_default(),
        config: project.config_name.clone().unwrap_or_default(),
        sources: config.sources.iter().map(|source| (source.name.clone(), source.text.clone())).collect(),
        limits: config.classes.iter().map(|class| (class.name.clone(), config.limits(class))).collect(),
        notices: Vec::new(),
    };
    if let Some(failure) = &disk.ignored().failure {
        context.notices.push(format!(
            "{failure}. Without git, the models that it ignores are checked too, and those that are not checked out \
             go unnoticed."
        ));
    }
    Report {
        version: Report::VERSION,
        summary: Summary::of(&models),
        findings,
        models,
        since: None,
        shard: None,
        context,
    }
}
