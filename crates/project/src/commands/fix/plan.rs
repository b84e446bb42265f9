//! Tries the repairs of one model in memory. Each result is read back and judged before the next is tried.

use std::collections::{BTreeMap, BTreeSet};

use model::{File, Resolver};
use stages::{Repair, Safety, Stage, registry};

use super::{Declined, ModelFix, repairs};
use crate::engine::examine::Examiner;
use crate::engine::inventory::{Entry, Inventory};
use crate::engine::load::Loaded;
use crate::engine::verdict::{FindingPolicy, apply_policy_to_each};
use crate::fs::{Disk, Overlay};
use crate::parallel::catch_panic;
use crate::paths::FileKind;
use crate::project::Project;
use crate::report::Finding;

/// One repair can bring up another. This ends any two that would undo each other.
const MOST_REPAIRS: usize = 64;

/// What to write for one model.
#[derive(Default)]
pub(super) struct Plan {
    pub(super) fix: ModelFix,
    /// Its own file if that changes, and the side files that do.
    pub(super) new_files: Vec<File>,
    /// The same paths, as they are on the disk.
    pub(super) old_files: Vec<File>,
}

pub(super) struct Planner<'a> {
    pub(super) project: &'a Project,
    pub(super) disk: &'a Disk,
    pub(super) policy: &'a FindingPolicy<'a>,
    pub(super) inventory: &'a Inventory,
    pub(super) safety: Safety,
}

/// A finding, and what the config makes of it.
struct Judged {
    raw: stages::Finding,
    verdict: Finding,
}

/// A model with some files changed, and what the gate says of it.
struct Version {
    changed: Vec<File>,
    loaded: Loaded,
    not_run: BTreeSet<Stage>,
    /// Those whose rule is not off.
    findings: Vec<Judged>,
}

struct Repaired {
    version: Version,
    /// Those whose findings were repaired.
    rules: Vec<String>,
}

impl Version {
    /// The findings with this repair, unless a waiver excuses them.
    fn needing(&self, repair: Repair) -> Vec<&stages::Finding> {
        let open =
            self.findings.iter().filter(|Judged { raw, verdict }| raw.repair == Some(repair) && !verdict.has_waiver);
        open.map(|Judged { raw, .. }| raw).collect()
    }

    fn rules_needing(&self, repair: Repair) -> Vec<String> {
        let rules: BTreeSet<&String> = self.needing(repair).into_iter().map(|finding| &finding.rule).collect();
        rules.into_iter().cloned().collect()
    }

    fn repairs(&self, safety: Safety) -> BTreeSet<Repair> {
        let all = self
            .findings
            .iter()
            .filter(|Judged { verdict, .. }| !verdict.has_waiver)
            .filter_map(|Judged { raw, .. }| raw.repair);
        all.filter(|repair| repair.safety() <= safety).collect()
    }

    /// An error that `before` did not have. One that it had no chance to show does not count.
    fn gained_error(&self, before: &Self) -> Option<&Judged> {
        let mut allowed: BTreeMap<&str, usize> = BTreeMap::new();
        for Judged { verdict, .. } in before.findings.iter().filter(|Judged { verdict, .. }| verdict.fails()) {
            *allowed.entry(&verdict.fingerprint).or_default() += 1;
        }
        self.findings.iter().filter(|Judged { verdict, .. }| verdict.fails()).find(|Judged { verdict, .. }| {
            let was_hidden = !before.loaded.is_whole
                && registry::stage_of(&verdict.rule)
                    .is_some_and(|stage| stage == Stage::Ingest || before.not_run.contains(&stage));
            let left = allowed.entry(&verdict.fingerprint).or_default();
            let is_new = *left == 0;
            *left = left.saturating_sub(1);
            is_new && !was_hidden
        })
    }
}

impl Planner<'_> {
    pub(super) fn plan(&self, entry: &Entry) -> Plan {
        let mut fix = ModelFix { path: entry.path.clone(), ..ModelFix::default() };
        let mut current = self.check_version(entry, Vec::new());
        let original_hash = current.loaded.files.first().cloned();
        if let Some(reason) = self.why_left_alone(entry) {
            let rules: Vec<String> =
                current.repairs(self.safety).into_iter().flat_map(|repair| current.rules_needing(repair)).collect();
            if !rules.is_empty() {
                fix.declined.push(Declined { rules, reason });
            }
            return Plan { fix, ..Plan::default() };
        }

        let is_kept = |Judged { raw, verdict }: &&Judged| {
            verdict.has_waiver && raw.repair.is_some_and(|repair| repair.safety() <= self.safety)
        };
        fix.waived = current.findings.iter().filter(is_kept).count();

        let mut declined: BTreeMap<Repair, String> = BTreeMap::new();
        for _ in 0..MOST_REPAIRS {
            let Some(repair) = current.repairs(self.safety).into_iter().find(|repair| !declined.contains_key(repair))
            else {
                break;
            };
            match catch_panic(|| self.attempt(entry, &current, repair)).flatten() {
                Ok(Repaired { version, rules }) => {
                    fix.repaired.extend(rules);
                    current = version;
                    // What stood in the way of another repair may be gone now.
                    declined.clear();
                }
                Err(reason) => _ = declined.insert(repair, reason),
            }
        }
        fix.repaired.sort();
        fix.repaired.dedup();
        for (repair, reason) in declined {
            fix.declined.push(Declined { rules: current.rules_needing(repair), reason });
        }
        self.finish(fix, current.changed, original_hash.and_then(|file| file.hash))
    }

    /// Pairs each new file with the one that it replaces.
    fn finish(&self, fix: ModelFix, changed: Vec<File>, judged_hash: Option<[u8; 32]>) -> Plan {
        let mut plan = Plan { fix, ..Plan::default() };
        for new in changed {
            let old = self.disk.open(&new.path).ok();
            let is_as_judged = |old: &File| old.path != plan.fix.path || Some(old.hash.into()) == judged_hash;
            let Some(old) = old.filter(is_as_judged) else {
                let rules = std::mem::take(&mut plan.fix.repaired);
                plan.fix.declined.push(Declined { rules, reason: format!("{} was changed meanwhile", new.path) });
                return Plan { fix: plan.fix, ..Plan::default() };
            };
            if old.hash != new.hash {
                plan.old_files.push(old);
                plan.new_files.push(new);
            }
        }
        plan
    }

    fn why_left_alone(&self, entry: &Entry) -> Option<String> {
        if let Some(job) = self.project.config.job(&entry.path) {
            return Some(format!("the build step at {} makes it, and would undo a repair", job.origin.place()));
        }
        if FileKind::of(&entry.path) != FileKind::Gltf {
            return Some("only .glb and .gltf files are written".into());
        }
        None
    }

    fn check_version(&self, entry: &Entry, changed: Vec<File>) -> Version {
        let overlay = Overlay { files: changed, under: self.disk };
        let examiner = Examiner::new(&self.project.config, &overlay);
        let loaded = examiner.loader.load(&entry.path);
        let outcome = examiner.examine(entry, &loaded, &examiner.load_companions(entry)).outcome;
        let verdicts = apply_policy_to_each(self.policy, entry, &outcome.findings);
        let findings = outcome
            .findings
            .into_iter()
            .zip(verdicts)
            .filter_map(|(raw, verdict)| Some(Judged { raw, verdict: verdict? }));
        Version { loaded, not_run: outcome.not_run, findings: findings.collect(), changed: overlay.files }
    }

    fn apply(&self, entry: &Entry, current: &Version, repair: Repair) -> Result<Version, String> {
        let files = Overlay { files: current.changed.clone(), under: self.disk };
        let file = files.open(&entry.path).map_err(|_| "it cannot be read any more")?;
        let mut changed = repairs::apply(repair, &current.needing(repair), &file, current.loaded.model(), &files)
            .map_err(|error| error.to_string())?;
        for earlier in &current.changed {
            if !changed.iter().any(|file| file.path == earlier.path) {
                changed.push(earlier.clone());
            }
        }
        Ok(self.check_version(entry, changed))
    }

    /// The error says why the repair is not made.
    fn attempt(&self, entry: &Entry, current: &Version, repair: Repair) -> Result<Repaired, String> {
        let mut rules = current.rules_needing(repair);
        let mut next = self.apply(entry, current, repair)?;
        prove_if_safe(repair, current, &next)?;
        // One fault can hide another: a shell is known to be inside out only once all of its faces agree.
        if let Some(uncovered) = next.gained_error(current).and_then(|Judged { raw, .. }| raw.repair)
            && uncovered.safety() <= self.safety
        {
            rules.extend(next.rules_needing(uncovered));
            let after = self.apply(entry, &next, uncovered)?;
            prove_if_safe(uncovered, &next, &after)?;
            next = after;
        }

        if let Some(finding) = next.needing(repair).first() {
            return Err(format!("the repair would not be enough: {}", finding.message));
        }
        if let Some(Judged { raw, .. }) = next.gained_error(current) {
            return Err(format!("it would then fail {}: {}", raw.rule, raw.message));
        }
        self.check_dependents(entry, current, &next)?;
        Ok(Repaired { version: next, rules })
    }

    /// A host's layers must still fit it, and so must the models that take it for their skeleton or their tile.
    fn check_dependents(&self, entry: &Entry, current: &Version, next: &Version) -> Result<(), String> {
        let config = &self.project.config;
        let referring: Vec<bool> = config.classes.iter().map(|class| class.refers_to(&entry.path)).collect();
        for other in self.inventory.entries.iter().filter(|other| other.path != entry.path) {
            let classification = &other.classification;
            let is_layer = classification.host.as_ref() == Some(&entry.path);
            if !is_layer && !classification.class.is_some_and(|class| referring[class]) {
                continue;
            }
            if is_layer && has_moved(current, next) {
                return Err(format!("it is the host of {}, which would no longer fit", other.path));
            }
            let [before, after] = [current, next].map(|version| self.check_version(other, version.changed.clone()));
            if let Some(Judged { raw, .. }) = after.gained_error(&before) {
                return Err(format!("{} would no longer fit it, and fail {}", other.path, raw.rule));
            }
        }
        Ok(())
    }
}

/// After a safe repair, a model draws and plays as before.
fn prove_if_safe(repair: Repair, before: &Version, after: &Version) -> Result<(), String> {
    if repair.safety() != Safety::Safe || repair == Repair::UriSpelling {
        return Ok(());
    }
    let (Some(old), Some(new)) = (before.loaded.model(), after.loaded.model()) else {
        return Err("the result cannot be read".into());
    };
    match edit::diff::compare(old, new).lines().first() {
        Some(change) => Err(format!("it would not draw and play as before: {change}")),
        None => Ok(()),
    }
}

/// A layer lies at its host's origin, so a host that moves leaves it behind, whether or not a rule would notice.
fn has_moved(before: &Version, after: &Version) -> bool {
    const NEGLIGIBLE_M: f64 = 1e-4;
    let (Some(old), Some(new)) = (before.loaded.model(), after.loaded.model()) else { return false };
    old.bounds().center().distance(new.bounds().center()) > NEGLIGIBLE_M
}
