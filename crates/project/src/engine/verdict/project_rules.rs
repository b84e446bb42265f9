//! The findings of no one model. They need only facts, so shards can be joined without reading a model again.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::class_rules::{self, ClassCheck};
use super::policy::{FindingPolicy, Owner};
use super::rooms::{self, RoomCheck};
use super::{unseen, unused};
use crate::engine::inventory::Inventory;
use crate::engine::scope::Scope;
use crate::project::Project;
use crate::report::Finding;
use crate::store::{Facts, Lock};

/// A finding about a file that has no report of its own.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct FileFinding {
    pub(crate) path: String,
    pub(crate) finding: stages::Finding,
}

impl FileFinding {
    pub(super) fn apply(&self, policy: &FindingPolicy) -> Option<Finding> {
        let config = policy.config;
        let set_at = config.job(&self.path).map(|job| job.origin.place());
        policy.apply(&self.finding, Owner::Project(&[&self.path]), config.class_of(&self.path), set_at)
    }
}

/// The rules over several models that one run must judge.
pub(crate) struct ProjectRules<'a> {
    project: &'a Project,
    inventory: &'a Inventory,
    scope: &'a Scope,
    class_checks: Vec<ClassCheck<'a>>,
    room_checks: Vec<RoomCheck<'a>>,
}

impl<'a> ProjectRules<'a> {
    pub(crate) fn new(project: &'a Project, inventory: &'a Inventory, scope: &'a Scope) -> Self {
        Self {
            project,
            inventory,
            scope,
            class_checks: class_rules::in_scope(&project.config, inventory, scope),
            room_checks: rooms::in_scope(&project.config, inventory, scope),
        }
    }

    /// The indices of the selected models, and of the others whose facts these rules need.
    pub(crate) fn needed_models(&self) -> BTreeSet<usize> {
        let mut needed = self.scope.selected.clone();
        for check in &self.class_checks {
            needed.extend(check.needed_models());
        }
        for check in &self.room_checks {
            needed.extend(&check.members);
        }
        needed
    }

    /// `output_findings` are those of build outputs that are not models.
    pub(crate) fn judge(
        &self,
        policy: &FindingPolicy,
        facts: &BTreeMap<usize, Facts>,
        lock: &Lock,
        output_findings: &[FileFinding],
    ) -> Vec<Finding> {
        let (inventory, scope) = (self.inventory, self.scope);
        let mut findings = Vec::new();
        for check in &self.class_checks {
            findings.extend(check.judge(policy, inventory, scope, facts));
        }
        for check in &self.room_checks {
            findings.extend(check.judge(policy, inventory, facts));
        }
        let unread_formats = unseen::unread_formats(policy, inventory, scope);
        findings.extend(unseen::absent_files(self.project, policy, inventory, scope));
        findings.extend(output_findings.iter().filter_map(|found| found.apply(policy)));
        findings.extend(unseen::unlocked_hosts(policy, inventory, scope, facts, lock));
        findings.extend(unused::unused_rules(policy, inventory, scope, facts));
        // Last, when every other finding has had its chance to use a waiver.
        findings.extend(unused::unused_waivers(policy, inventory, scope));

        // Two classes can state the same rule over the same models.
        let mut seen = BTreeSet::new();
        findings.retain(|finding| seen.insert((finding.fingerprint.clone(), finding.message.clone())));
        policy.apply_baseline("", &mut findings);
        findings.extend(unread_formats);
        findings
    }
}
