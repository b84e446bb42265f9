//! `explain`.

use std::path::Path;

use project::Error;
use project::internal::{self, Mistake, Overrides};
use report::text::{plain, table};
use stages::{Rule, registry};

/// `name` is a rule, a measure or a family. With none, every rule is listed.
pub(crate) fn explain(name: Option<&str>, config: Option<&Path>) -> Result<String, Error> {
    let project = internal::open(config, &[], Overrides::default());
    let custom_rules = project.as_ref().map(internal::custom_rules).unwrap_or_default();
    let rules: Vec<&Rule> = custom_rules.iter().chain(registry::all().map(|rule| rule as &Rule)).collect();
    let Some(name) = name else { return Ok(list(&rules)) };

    let prefix = format!("{}/", name.replace('_', "-"));
    let family: Vec<&Rule> = rules.iter().copied().filter(|rule| rule.name.starts_with(&prefix)).collect();
    if !family.is_empty() {
        return Ok(list(&family));
    }
    if let Some(rule) = custom_rules.iter().find(|rule| rule.name == name).or_else(|| registry::find_short(name)) {
        return Ok(report::reference::explain(rule));
    }
    // A broken config matters only now, since it may hold the rule.
    project?;
    let mistake = Mistake::new(format!("there is no rule `{name}`"));
    Err(mistake.suggesting(name, rules.iter().map(|rule| &*rule.name)).into())
}

fn list(rules: &[&Rule]) -> String {
    let mut rows: Vec<Vec<String>> = rules.iter().map(|rule| vec![plain(&rule.name), plain(&rule.checks)]).collect();
    rows.sort();
    table(&rows, usize::MAX)
}
