//! Excuses the faults that the library has today: a few outliers by waivers, and the rest by the baseline.

use std::collections::BTreeMap;

use stages::units::counted;
use stages::{Worse, registry};

use super::draft::path_list;
use crate::commands::baseline::findings_by_owner;
use crate::config::tree::toml_string;
use crate::engine::Checked;
use crate::report::Finding;
use crate::store::Baseline;

/// More would bury the rules.
const MOST_WAIVERS: usize = 10;

/// By path and rule.
type Faults<'a> = BTreeMap<(&'a str, &'a str), Vec<&'a Finding>>;

pub(super) struct Excuses {
    /// To append to the config.
    pub(super) waivers: String,
    pub(super) baseline: Option<String>,
}

pub(super) fn excuse(checked: &Checked, may_write_baseline: bool, notes: &mut Vec<String>) -> Excuses {
    let mut faults = Faults::new();
    for (owner, findings) in findings_by_owner(checked) {
        for finding in findings.iter().filter(|finding| finding.fails()) {
            let paths = finding.paths.iter().map(String::as_str).chain([owner]);
            for path in paths.filter(|path| !path.is_empty()) {
                faults.entry((path, &finding.rule)).or_default().push(finding);
            }
        }
    }

    let gets_waiver = |findings: &[&Finding]| {
        !may_write_baseline || (faults.len() <= MOST_WAIVERS && findings.iter().copied().all(suits_a_waiver))
    };
    let (waived, recorded): (Faults, Faults) =
        faults.clone().into_iter().partition(|(_, findings)| gets_waiver(findings));
    let mut excuses = Excuses { waivers: waivers(&waived, notes), baseline: None };
    if !recorded.is_empty() {
        notes.extend(summary(&recorded));
        let mut baseline = Baseline::default();
        for (owner, findings) in findings_by_owner(checked) {
            let mut findings = findings.to_vec();
            findings.retain(|finding| !waived.contains_key(&(owner, finding.rule.as_str())));
            baseline.record(owner, &findings);
        }
        excuses.baseline = Some(baseline.to_toml());
    }

    for (path, facts) in checked.facts_by_path().into_iter().filter(|(_, facts)| !facts.is_whole) {
        let mut causes = facts.outcome.findings.iter().filter(|finding| !registry::means_not_run(&finding.rule));
        let cause = causes.find(|finding| faults.contains_key(&(path, finding.rule.as_str())));
        let cause = cause.map_or(String::new(), |finding| format!(": {}", finding.message));
        notes
            .push(format!("warning: {path} cannot be read whole. It is excused for now, and so goes unchecked{cause}"));
    }
    excuses
}

/// A waiver covers its rule in the whole model, so it would excuse a new fault of another node or clip. It also keeps
/// `pipeline fix` away.
fn suits_a_waiver(finding: &Finding) -> bool {
    finding.node.is_none() && finding.clip.is_none() && finding.detail.is_none() && finding.fix.is_none()
}

fn summary(faults: &Faults) -> Vec<String> {
    let mut models_by_rule: BTreeMap<&str, usize> = BTreeMap::new();
    for (_, rule) in faults.keys() {
        *models_by_rule.entry(rule).or_default() += 1;
    }
    let mut lines = vec!["Wrote pipeline.baseline, which excuses today's faults until they get worse:".to_string()];
    lines.extend(models_by_rule.into_iter().map(|(rule, count)| format!("  {rule} in {}", counted(count, "model"))));
    lines.push("`pipeline check --no-waivers` shows them.".into());
    lines
}

fn waivers(faults: &Faults, notes: &mut Vec<String>) -> String {
    let mut text = String::new();
    if !faults.is_empty() {
        text += "\n# Outliers that the library has today. Each fails again if it gets worse.\n";
    }
    for (&(path, rule), findings) in faults {
        let first = findings[0];
        let values = findings.iter().map(|finding| finding.measured.unwrap_or(finding.count as f64));
        let worst = values.reduce(if first.worse == Worse::Less { f64::min } else { f64::max }).unwrap_or_default();
        let reason = toml_string(&format!("There when the rules were adopted: {}", first.message));
        let (paths, quoted_rule) = (path_list(&[path]), toml_string(rule));
        text += &format!("\n[[waive]]\npaths = {paths}\nrule = {quoted_rule}\nreason = {reason}\nup_to = {worst}\n");
        notes.push(format!("waived {rule} in {path}: {}", first.message));
    }
    text
}
