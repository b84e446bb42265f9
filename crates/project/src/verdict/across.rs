//! The findings of no one model. They need only facts, so shards can be joined without reading a model again.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use stages::together::{self, Demand, Group, Member};

use super::{Bench, rooms};
use crate::config::values::{any_matches, is_under};
use crate::config::{Class, Config, Room};
use crate::disk::guard;
use crate::examine::Facts;
use crate::plan::Inventory;
use crate::{Finding, Project};

/// What a run covers.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Scope {
    /// The models to report, by index.
    pub(crate) selected: BTreeSet<usize>,
    /// The PATH arguments, from the root.
    pub(crate) named: Vec<String>,
    /// With `--since`, the files that changed, and whether the rules did.
    pub(crate) changed: Option<(BTreeSet<String>, bool)>,
    pub(crate) is_rebuilt: bool,
}

impl Scope {
    fn is_whole(&self) -> bool {
        self.named.is_empty() && self.changed.as_ref().is_none_or(|(_, rules_changed)| *rules_changed)
    }

    fn covers(&self, path: &str) -> bool {
        let is_changed =
            self.changed.as_ref().is_none_or(|(files, rules_changed)| *rules_changed || files.contains(path));
        is_changed && (self.named.is_empty() || self.named.iter().any(|named| is_under(path, named)))
    }
}

/// One rule over a class, with the models that it is over.
struct Case<'a> {
    /// The class that states it. Those that inherit it are in the same case.
    class: &'a Class,
    key: Vec<String>,
    demand: Demand<'a>,
    members: Vec<usize>,
    /// The class that states it, and those that inherit it, by index.
    classes: Vec<usize>,
}

impl Case<'_> {
    /// Whether `together.hosts` names a path. A class may add that key to values which it inherits.
    fn has_host(&self, config: &Config, path: &str) -> bool {
        matches!(self.demand, Demand::Values(_))
            && self.classes.iter().any(|&class| any_matches(&config.classes[class].hosts, path))
    }
}

/// The rules over several models that a run must judge.
pub(crate) struct Across<'a> {
    project: &'a Project,
    inventory: &'a Inventory,
    scope: &'a Scope,
    cases: Vec<Case<'a>>,
    /// Each with the models that it may place.
    rooms: Vec<(&'a Room, Vec<usize>)>,
}

fn all_cases<'a>(config: &'a Config, inventory: &Inventory) -> BTreeMap<(usize, String), Case<'a>> {
    let mut cases = BTreeMap::new();
    for (index, class) in config.classes.iter().enumerate() {
        for (key, demand) in class.rules.together.iter().flat_map(|together| together.demands()) {
            let states = |&above: &usize| {
                config.classes[above].own.leaves().keys().any(|own| *own == key || own.starts_with(&format!("{key}.")))
            };
            let owner = class.lineage.iter().copied().find(states).unwrap_or(index);
            let case = Case {
                class: &config.classes[owner],
                key: key.split('.').map(String::from).collect(),
                demand,
                members: Vec::new(),
                classes: Vec::new(),
            };
            let case: &mut Case = cases.entry((owner, key)).or_insert(case);
            case.classes.push(index);
            case.members.extend(
                (0..inventory.entries.len()).filter(|&entry| inventory.entries[entry].placement.class == Some(index)),
            );
            case.members.sort_unstable();
        }
    }
    cases
}

impl<'a> Across<'a> {
    pub(crate) fn new(project: &'a Project, inventory: &'a Inventory, scope: &'a Scope) -> Self {
        let config = &project.config;
        // A model that was deleted is not selected, and its class has still changed.
        let changed = scope.changed.iter().flat_map(|(files, _)| files).filter(|path| crate::walk::is_model(path));
        let stirred: BTreeSet<usize> = changed.filter_map(|path| config.place(path).class).collect();
        let is_touched = |case: &Case| {
            scope.is_whole()
                || case.classes.iter().any(|class| stirred.contains(class))
                || case.members.iter().any(|member| scope.selected.contains(member))
                || scope.selected.iter().any(|&entry| case.has_host(config, &inventory.entries[entry].path))
        };
        let is_room_touched = |(room, members): &(&Room, Vec<usize>)| {
            let mut changed = scope.changed.iter().flat_map(|(files, _)| files);
            scope.is_whole()
                || members.iter().any(|member| scope.selected.contains(member))
                || changed.any(|path| rooms::may_place(config, room, path, config.place(path).host.as_ref()))
        };
        let rooms = config
            .rooms
            .iter()
            .map(|room| (room, rooms::members(config, room, inventory)))
            .filter(is_room_touched)
            .collect();
        Self {
            project,
            inventory,
            scope,
            rooms,
            cases: all_cases(config, inventory).into_values().filter(is_touched).collect(),
        }
    }

    /// The models whose facts the run needs, by index.
    pub(crate) fn needed(&self) -> BTreeSet<usize> {
        let by_content = self.cases.iter().filter(|case| !matches!(case.demand, Demand::Values(_)));
        by_content
            .flat_map(|case| &case.members)
            .chain(self.rooms.iter().flat_map(|(_, members)| members))
            .chain(&self.scope.selected)
            .copied()
            .collect()
    }

    /// `of_builds` are the findings of outputs that are not models.
    pub(crate) fn judge(
        &self,
        bench: &Bench,
        facts: &BTreeMap<usize, Facts>,
        of_builds: &[(stages::Finding, String)],
    ) -> Vec<Finding> {
        let (config, entries, unexamined) = (&self.project.config, &self.inventory.entries, Facts::default());
        let selected = self.scope.selected.iter().map(|&index| &entries[index]);
        let concerned: BTreeSet<&str> =
            selected.flat_map(|entry| [Some(entry.path.as_str()), entry.placement.host.as_deref()]).flatten().collect();
        let mut findings = Vec::new();
        for case in &self.cases {
            let member = |&index: &usize| {
                let (entry, outcome) = (&entries[index], &facts.get(&index).unwrap_or(&unexamined).outcome);
                let placement = &entry.placement;
                Member {
                    path: &entry.path,
                    host: placement.host.as_deref(),
                    variant: placement.variant.as_deref(),
                    value: placement.value,
                    outcome,
                }
            };
            let hosts =
                entries.iter().map(|entry| entry.path.as_str()).filter(|path| case.has_host(config, path)).collect();
            let group = Group { class: &case.class.name, members: case.members.iter().map(member).collect(), hosts };
            let set_at = case.class.tree.nearest(&case.key).blame().place();
            for (raw, paths) in group.judge(case.demand, &config.game) {
                // With PATHs, another model's fault is not this run's business. A rule that could not run is.
                let is_ours = self.scope.named.is_empty()
                    || raw.rule.ends_with("/not-run")
                    || paths.iter().any(|path| concerned.contains(path));
                findings.extend(
                    bench.finding(&raw, Some(case.class), Some(set_at.clone()), "", &paths).filter(|_| is_ours),
                );
            }
        }
        for (room, members) in &self.rooms {
            let known =
                members.iter().filter_map(|index| Some((entries[*index].path.as_str(), facts.get(index)?))).collect();
            for raw in rooms::judge(config, room, &known) {
                findings.extend(bench.finding(&raw, None, Some(room.node.nearest(&raw.key).origin.place()), "", &[]));
            }
        }
        let of_builds = of_builds.iter().map(|(raw, path)| (raw.clone(), path.as_str()));
        for (raw, path) in
            self.inventory.unseen(self.project).filter(|(_, path)| self.scope.covers(path)).chain(of_builds)
        {
            findings.extend(bench.finding(
                &raw,
                config.class(&config.place(path)),
                config.job(path).map(|job| job.origin.place()),
                "",
                &[path],
            ));
        }
        findings.extend(self.unused_waivers(bench));
        let mut seen = BTreeSet::new();
        findings.retain(|finding| seen.insert((finding.fingerprint.clone(), finding.message.clone())));
        bench.excuse(&mut findings);
        findings
    }

    /// Only where the run has seen all that a waiver could have excused.
    fn unused_waivers(&self, bench: &Bench) -> Vec<Finding> {
        const NEED_REBUILD: [&str; 3] =
            ["determinism/rebuild-differs", "determinism/stale-output", "determinism/build-failed"];
        let (used, entries) = (guard(&bench.used).clone(), &self.inventory.entries);
        let waivers = self
            .project
            .config
            .waivers
            .iter()
            .enumerate()
            .filter(|(index, _)| bench.baseline.is_some() && !used.contains(index));
        let unused = waivers.filter_map(|(_, waiver)| {
            let named: Vec<usize> = (0..entries.len()).filter(|&index| waiver.names(&entries[index].path)).collect();
            let is_seen = (!named.is_empty() || self.scope.is_whole())
                && named.iter().all(|index| self.scope.selected.contains(index));
            let could_fire = self.scope.is_rebuilt || !NEED_REBUILD.iter().any(|rule| waiver.rule.covers(rule));
            let paths = waiver.node.nearest(&["paths"]);
            let message = match named[..] {
                _ if waiver.rule.0 == stages::ingest::LFS_POINTER.name => {
                    format!("nothing excuses {}, so its waiver has no effect", waiver.rule.0)
                }
                [] => format!("the waiver of {} for {paths} names no model", waiver.rule.0),
                _ => format!("the waiver of {} for {paths} excuses nothing", waiver.rule.0),
            };
            let raw =
                stages::Finding::new(&together::UNUSED_WAIVER, message).about(format!("{} {paths}", waiver.rule.0));
            bench.finding(&raw, None, Some(paths.origin.place()), "", &[]).filter(|_| is_seen && could_fire)
        });
        unused.collect()
    }
}
