//! What the config makes of a raw finding: its severity, its help, and whether it is excused.

use std::collections::BTreeSet;
use std::sync::Mutex;

use stages::{Severity, registry};

use super::marks;
use crate::config::values::Level;
use crate::config::{Class, Config, Waiver};
use crate::error::Place;
use crate::parallel::lock_mutex;
use crate::paths::{FileKind, to_nfc};
use crate::report::Finding;
use crate::store::Baseline;

pub(crate) struct FindingPolicy<'a> {
    pub(crate) config: &'a Config,
    excuses: Excuses,
    /// Report every repeat of a finding, where a report would fold them.
    pub(crate) keeps_repeats: bool,
    pub(crate) shows_marks: bool,
    /// The waivers that some finding has called on, by index.
    used_waivers: Mutex<BTreeSet<usize>>,
}

pub(crate) enum Excuses {
    /// Under `--no-waivers`.
    Ignored,
    /// The config's waivers, and this baseline.
    Applied(Baseline),
}

/// Whose finding it is.
#[derive(Clone, Copy)]
pub(super) enum Owner<'a> {
    Model(&'a str),
    /// With the files that it is about. A waiver must name them all.
    Project(&'a [&'a str]),
}

impl<'a> FindingPolicy<'a> {
    pub(crate) fn new(config: &'a Config, excuses: Excuses) -> Self {
        Self { config, excuses, keeps_repeats: false, shows_marks: false, used_waivers: Mutex::default() }
    }

    pub(super) fn applies_waivers(&self) -> bool {
        matches!(self.excuses, Excuses::Applied(_))
    }

    pub(crate) fn used_waivers(&self) -> BTreeSet<usize> {
        lock_mutex(&self.used_waivers).clone()
    }

    pub(crate) fn add_used_waivers(&self, indices: BTreeSet<usize>) {
        lock_mutex(&self.used_waivers).extend(indices);
    }

    /// Gives a raw finding its severity and help, and applies the waivers. `None` if its rule is off.
    pub(super) fn apply(
        &self,
        raw: &stages::Finding,
        owner: Owner,
        class: Option<&Class>,
        set_at: Option<Place>,
    ) -> Option<Finding> {
        let severity = match self.config.level(class, &raw.rule) {
            Level::Off => return None,
            Level::Error if !raw.is_advice => Severity::Error,
            Level::Error | Level::Warning => Severity::Warning,
        };
        let (model, other_paths) = match owner {
            Owner::Model(path) => (path, &[][..]),
            Owner::Project(paths) => ("", paths),
        };
        let mut finding = Finding {
            rule: raw.rule.clone(),
            severity,
            waived: false,
            message: raw.message.clone(),
            help: self.help(raw, model, class),
            measured: raw.measured,
            limit: raw.limit,
            count: raw.count,
            node: raw.node.clone(),
            pointer: raw.pointer.clone(),
            position: raw.position,
            clip: raw.clip.clone(),
            time_s: raw.time_s,
            group: raw.group.clone(),
            fix: raw.repair.filter(|_| FileKind::of(model) == FileKind::Gltf).map(|repair| repair.safety()),
            repair: if self.shows_marks { raw.repair } else { None },
            marks: if self.shows_marks { Some(marks::to_report(&raw.marks)) } else { None },
            set_at,
            reason: None,
            paths: other_paths.iter().map(|path| path.to_string()).collect(),
            fingerprint: fingerprint(model, raw),
            has_waiver: false,
            unit: raw.unit,
            worse: raw.worse,
            detail: raw.detail.clone(),
        };
        match owner {
            Owner::Model(path) => self.apply_waivers(&mut finding, &[path]),
            Owner::Project(paths) => self.apply_waivers(&mut finding, paths),
        }
        Some(finding)
    }

    /// `model` is empty for the findings of no one model.
    pub(super) fn apply_baseline(&self, model: &str, findings: &mut [Finding]) {
        if let Excuses::Applied(baseline) = &self.excuses {
            baseline.excuse(model, findings);
        }
    }

    /// The finding's own help or else its rule's, and then the team's.
    fn help(&self, raw: &stages::Finding, model: &str, class: Option<&Class>) -> String {
        let ours = raw.help.as_deref().or_else(|| Some(registry::find(&raw.rule)?.fix_for(model)));
        let theirs = self.config.help(class, &raw.rule);
        ours.into_iter().chain(theirs).collect::<Vec<_>>().join(" ")
    }

    fn apply_waivers(&self, finding: &mut Finding, paths: &[&str]) {
        let Some(first_path) = paths.first() else { return };
        if !registry::is_excusable(&finding.rule) {
            return;
        }
        let mut lapse = None;
        for index in self.config.waivers.naming(first_path) {
            let waiver = &self.config.waivers.all[index];
            if !waiver.rule.covers(&finding.rule) || !paths.iter().all(|path| waiver.names(path)) {
                continue;
            }
            if !self.applies_waivers() {
                // `fix` heeds the waiver all the same.
                if why_lapsed(waiver, finding).is_none() {
                    finding.fix = None;
                }
                continue;
            }
            lock_mutex(&self.used_waivers).insert(index);
            if let Some(why) = why_lapsed(waiver, finding) {
                lapse = Some(format!(" ({why}, at {})", waiver.node.key.place()));
            } else {
                finding.waived = true;
                finding.reason = Some(waiver.reason.clone());
                // A waiver says that the fault is meant. The baseline only says that it is old.
                finding.has_waiver = true;
                finding.fix = None;
            }
        }
        if let Some(lapse) = lapse
            && !finding.waived
        {
            finding.message += &lapse;
        }
    }
}

/// Why a waiver no longer excuses a finding that it is aimed at.
fn why_lapsed(waiver: &Waiver, finding: &Finding) -> Option<String> {
    if let Some(day) = waiver.ended_on {
        return Some(format!("its waiver ended on {day}"));
    }
    match waiver.up_to.as_ref()?.fixed(finding.unit) {
        Ok(up_to) if finding.is_worse_than(up_to) => {
            Some(format!("its waiver holds only up to {}", finding.unit.show(up_to)))
        }
        Ok(_) => None,
        Err(_) => Some("its waiver's `up_to` is in other units".into()),
    }
}

/// Baselines hold these, so the recipe is fixed.
pub(super) fn fingerprint(model: &str, raw: &stages::Finding) -> String {
    // In a clip, the node that is most to blame changes from one export to the next.
    let node = if raw.clip.is_some() { "" } else { raw.node.as_deref().unwrap_or_default() };
    let topic = raw.topic.as_deref().unwrap_or_default();
    let identity = format!("{model}\0{}\0{node}\0{topic}", raw.rule);
    blake3::hash(to_nfc(&identity).as_bytes()).to_hex()[..16].into()
}
