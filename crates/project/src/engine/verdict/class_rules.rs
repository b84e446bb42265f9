//! The `together` rules, each over the models of a class and of those that inherit it.

use std::collections::{BTreeMap, BTreeSet};

use stages::registry;
use stages::together::{ClassRule, Group, Member};

use super::policy::{FindingPolicy, Owner};
use crate::config::values::any_matches;
use crate::config::{Class, Config};
use crate::engine::inventory::Inventory;
use crate::engine::scope::Scope;
use crate::report::Finding;
use crate::store::Facts;

/// One rule over a class, with the models that it is over.
pub(super) struct ClassCheck<'a> {
    /// The class that states the rule.
    class: &'a Class,
    /// The rule's dotted key in that class.
    key: String,
    rule: ClassRule<'a>,
    /// The indices of that class and of those that inherit the rule from it.
    classes: Vec<usize>,
    /// The indices of their models.
    members: Vec<usize>,
}

/// The rules over classes that a run must judge.
pub(super) fn in_scope<'a>(config: &'a Config, inventory: &Inventory, scope: &Scope) -> Vec<ClassCheck<'a>> {
    let mut checks: BTreeMap<(usize, String), ClassCheck> = BTreeMap::new();
    for (index, class) in config.classes.iter().enumerate() {
        for keyed in class.rules.together.iter().flat_map(|together| together.class_rules()) {
            let owner = config.class_that_sets(index, &keyed.key);
            let check = checks.entry((owner, keyed.key.clone())).or_insert(ClassCheck {
                class: &config.classes[owner],
                key: keyed.key,
                rule: keyed.rule,
                classes: Vec::new(),
                members: Vec::new(),
            });
            check.classes.push(index);
        }
    }
    // A model that was deleted is not selected, and its class has still changed.
    let changed_classes: BTreeSet<usize> =
        scope.changed_files().filter_map(|path| config.classify(path).class).collect();

    let mut touched = Vec::new();
    for mut check in checks.into_values() {
        check.members = inventory.members_of(&check.classes);
        if scope.is_whole()
            || check.classes.iter().any(|class| changed_classes.contains(class))
            || check.members.iter().any(|member| scope.selected.contains(member))
            || scope.selected.iter().any(|&index| check.requires_host(config, &inventory.entries[index].path))
        {
            touched.push(check);
        }
    }
    touched
}

impl ClassCheck<'_> {
    /// The indices of the models whose facts it needs.
    pub(super) fn needed_models(&self) -> &[usize] {
        if self.rule.needs_facts() { &self.members } else { &[] }
    }

    /// Whether `together.hosts` names a path. A class may add that key to values which it inherits.
    fn requires_host(&self, config: &Config, path: &str) -> bool {
        matches!(self.rule, ClassRule::Values(_))
            && self.classes.iter().any(|&class| any_matches(&config.classes[class].required_hosts, path))
    }

    pub(super) fn judge(
        &self,
        policy: &FindingPolicy,
        inventory: &Inventory,
        scope: &Scope,
        facts: &BTreeMap<usize, Facts>,
    ) -> Vec<Finding> {
        let config = policy.config;
        let no_facts = Facts::default();
        let mut members = Vec::new();
        for index in &self.members {
            let entry = &inventory.entries[*index];
            members.push(Member {
                path: &entry.path,
                host: entry.classification.host.as_deref(),
                variant: entry.classification.variant.as_deref(),
                value: entry.classification.value,
                outcome: &facts.get(index).unwrap_or(&no_facts).outcome,
            });
        }
        let hosts = inventory.paths().map(String::as_str).filter(|path| self.requires_host(config, path)).collect();
        let group = Group { class: &self.class.name, members, hosts };

        let set_at = self.class.tree.blame_key(&self.key).place();
        let concerned = selected_and_hosts(inventory, scope);
        let mut findings = Vec::new();
        for found in group.check(self.rule, &config.game) {
            let owner = Owner::Project(&found.paths);
            // The policy sees every finding, so that it knows which waivers are in use.
            let finding = policy.apply(&found.finding, owner, Some(self.class), Some(set_at.clone()));
            // With PATHs, another model's fault is not this run's business. A rule that could not run is.
            if scope.named.is_empty()
                || registry::means_not_run(&found.finding.rule)
                || found.paths.iter().any(|path| concerned.contains(path))
            {
                findings.extend(finding);
            }
        }
        findings
    }
}

fn selected_and_hosts<'a>(inventory: &'a Inventory, scope: &Scope) -> BTreeSet<&'a str> {
    let mut paths = BTreeSet::new();
    for &index in &scope.selected {
        let entry = &inventory.entries[index];
        paths.insert(entry.path.as_str());
        paths.extend(entry.classification.host.as_deref());
    }
    paths
}
