//! Every rule by name, with the text that `explain`, the reference and SARIF share.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use crate::core::units::Unit;
use crate::core::{Rule, Source, Stage};
use crate::measures;
use crate::rules::check::rules_of;
use crate::rules::{
    budget, clearance, clips, custom, cut_edge, determinism, floating, ingest, origin, project, rig, room, stain,
    standard, together,
};

static RULES: LazyLock<BTreeMap<String, Rule>> = LazyLock::new(|| {
    let declared = [
        ingest::rules(),
        rules_of(floating::CHECKS),
        rules_of(origin::CHECKS),
        stain::rules(),
        rules_of(cut_edge::CHECKS),
        determinism::RULES.to_vec(),
        rules_of(clearance::CHECKS),
        rules_of(standard::CHECKS),
        rules_of(rig::CHECKS),
        clips::rules(),
        rules_of(custom::CHECKS),
        together::RULES.to_vec(),
        room::RULES.to_vec(),
        project::RULES.to_vec(),
    ];
    let mut rules: Vec<Rule> = declared.into_iter().flatten().cloned().collect();
    rules.extend(measures::ALL.iter().map(|measure| budget::rule(measure)));
    rules.extend(model::spec::codes().map(ingest::spec::rule));
    rules.into_iter().map(|rule| (rule.name.to_string(), rule)).collect()
});

/// By name. A measure that takes a number or a key is listed once, as in `budget/uv<N>_overlap`.
pub fn all() -> impl Iterator<Item = &'static Rule> {
    RULES.values()
}

/// Any `custom/NAME` gives the one rule that stands for them all: only a config knows which exist.
pub fn find(name: &str) -> Option<&'static Rule> {
    if let Some(rule) = RULES.get(name) {
        return Some(rule);
    }
    if custom::own_name(name).is_some() {
        return Some(&custom::ANY);
    }
    let asked = measures::find(name.strip_prefix("budget/")?)?;
    RULES.get(&format!("budget/{}", asked.measure.name))
}

/// A built-in rule. It also takes a measure's name or a spec code alone.
pub fn find_short(name: &str) -> Option<&'static Rule> {
    let built_in = find(name).filter(|rule| rule.source != Source::Custom);
    built_in.or_else(|| find(&format!("budget/{name}"))).or_else(|| find(&format!("spec/{name}")))
}

/// The stage that a rule's findings count towards. A rule over the whole project has none.
pub fn stage_of(name: &str) -> Option<Stage> {
    find(name)?.stage
}

pub fn is_excusable(name: &str) -> bool {
    find(name).is_none_or(|rule| rule.is_excusable)
}

pub fn means_not_run(name: &str) -> bool {
    find(name).is_some_and(|rule| rule.means_not_run)
}

/// The units that findings can have, for one rule or for a family such as `spec/*`.
pub fn units_of(pattern: &str) -> Vec<Unit> {
    let rules: Vec<&Rule> = match pattern.strip_suffix('*') {
        Some(family) => all().filter(|rule| rule.name.starts_with(family)).collect(),
        None => find(pattern).into_iter().collect(),
    };
    let mut units = BTreeSet::new();
    for rule in rules {
        match rule.unit {
            Some(unit) => _ = units.insert(unit),
            None => units.extend(measures::ALL.iter().map(|measure| measure.unit)),
        }
    }
    units.into_iter().collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::core::units::Amount;

    #[test]
    fn an_amount_is_read_in_the_units_of_its_rule() {
        let fits = |text: &str, rule| Amount::Text(text.into()).check_units(&units_of(rule)).is_ok();
        assert!(fits("5 mm", "standard/overlap") && fits("5 mm", "standard/*"));
        assert!(fits("40 MB", "together/total") && fits("40 MB", "budget/*"));
        assert!(fits("10%", "budget/uv1_overlap"));
        assert!(!fits("40 MB", "standard/overlap") && !fits("5 mm", "budget/triangles"));
    }

    #[test]
    fn a_rule_is_in_the_stage_that_its_name_says() {
        for rule in all() {
            let family = rule.name.split('/').next().unwrap().replace("spec", "ingest").replace('-', "_");
            assert_eq!(rule.stage, Stage::ALL.iter().copied().find(|stage| stage.name() == family), "{}", rule.name);
        }
    }
}
