//! Runs the stages that look at one model.

use std::collections::{BTreeMap, BTreeSet};

use model::FileFormat;

use crate::core::{Finding, Game, Skipped, Stage};
use crate::measures;
use crate::rules::check::{Check, Needs};
use crate::rules::policy::Policed;
use crate::rules::together::Likeness;
use crate::rules::{
    Outcome, Rules, budget, clearance, clips, custom, cut_edge, floating, ingest, origin, rig, stain, standard,
};
use crate::subject::{Dependency, Derived, Host, Prepared, SharedKit, Subject};

/// A rule's findings past this many are folded into the last, which bounds what is kept of a model.
const MOST_FINDINGS: usize = 1000;

/// One model, and all that its rules may look at.
pub struct Case<'a> {
    pub path: &'a str,
    pub prepared: &'a Prepared,
    pub rules: &'a Rules,
    pub game: &'a Game,
    /// Empty for a model with none.
    pub class: &'a str,
    /// The named groups of the class's `match`.
    pub groups: &'a [(String, String)],
    /// The path's `value` group.
    pub value: Option<u32>,
    pub host: Host<'a>,
    /// The file that [`Rules::skeleton`] names.
    pub skeleton: Option<Dependency<'a>>,
    /// The files that [`Rules::tile_globs`] match.
    pub tiles: &'a [Dependency<'a>],
    /// The same for each case with these tiles and rules.
    pub kit: Option<&'a SharedKit>,
    /// To report beyond those that the rules ask for.
    pub extra_measures: &'a [String],
    pub wants_marks: bool,
}

impl<'a> Case<'a> {
    /// A model that stands alone.
    pub fn new(path: &'a str, prepared: &'a Prepared, rules: &'a Rules, game: &'a Game) -> Self {
        Self {
            path,
            prepared,
            rules,
            game,
            class: "",
            groups: &[],
            value: None,
            host: Host::NotNamed,
            skeleton: None,
            tiles: &[],
            kit: None,
            extra_measures: &[],
            wants_marks: false,
        }
    }

    fn subject(&self) -> Subject<'a> {
        Subject {
            path: self.path,
            class: self.class,
            groups: self.groups,
            prepared: self.prepared,
            model: &self.prepared.model,
            host: self.host,
            skeleton: self.skeleton,
            tiles: self.tiles,
            kit: self.kit,
            value: self.value,
            game: self.game,
            settings: self.rules.settings(self.game),
            wants_marks: self.wants_marks,
            derived: Derived::default(),
        }
    }
}

/// Gives raw findings. Severities, waivers and the baseline are not known here.
pub fn run_stages(case: &Case) -> Outcome {
    let (subject, rules) = (case.subject(), case.rules);
    let mut run = Run { subject: &subject, outcome: Outcome::default() };
    run.stage(Stage::Ingest, Some(&()), ingest::CHECKS);
    run.stage(Stage::Floating, rules.floating.as_ref(), floating::CHECKS);
    run.stage(Stage::Origin, rules.origin.as_ref(), origin::CHECKS);
    run.stage(Stage::Stain, Policed::if_refused(&rules.stain), stain::CHECKS);
    run.stage(Stage::CutEdge, Policed::if_refused(&rules.cut_edge), cut_edge::CHECKS);
    run.stage(Stage::Clearance, rules.clearance.as_ref(), clearance::CHECKS);
    run.stage(Stage::Standard, rules.standard.as_ref(), standard::CHECKS);
    run.stage(Stage::Rig, rules.rig.as_ref(), rig::CHECKS);
    run.stage(Stage::Clips, rules.clips.as_ref(), clips::CHECKS);
    run.stage(Stage::Custom, rules.custom.as_ref(), custom::CHECKS);

    let mut outcome = run.outcome;
    measure_and_check_budgets(&subject, case, &mut outcome);
    if !is_loose_texture(&subject) {
        outcome.passage = clearance::passage(&subject);
        outcome.boxes = clearance::boxes(&subject, outcome.passage.as_ref());
    }
    if let Some(together) = &rules.together {
        outcome.likeness = Likeness::of(subject.model, together);
    }
    if rules.clips.is_some() {
        outcome.clip_names = clips::names(subject.model);
    }
    outcome.findings = fold(outcome.findings);
    if !subject.model.format.has_json() {
        for finding in &mut outcome.findings {
            finding.pointer = None;
        }
    }
    outcome
}

/// Every figure of every clip, whether or not the class limits it.
pub fn clip_figures(case: &Case) -> Vec<clips::ClipFigures> {
    clips::figures(&case.subject())
}

fn is_loose_texture(subject: &Subject) -> bool {
    subject.model.format == FileFormat::Image
}

struct Run<'a> {
    subject: &'a Subject<'a>,
    outcome: Outcome,
}

impl Run<'_> {
    /// Every check runs, even if another of the stage could not.
    fn stage<Options>(&mut self, stage: Stage, options: Option<&Options>, checks: &[Check<Options>]) {
        let Some(options) = options else { return };
        let applies = |check: &&Check<Options>| check.needs == Needs::AnyFile || !is_loose_texture(self.subject);
        if stage != Stage::Ingest && !checks.iter().any(|check| applies(&check)) {
            self.outcome.not_applicable.insert(stage);
        }
        let mut causes = Vec::new();
        for check in checks.iter().filter(applies) {
            let Err(skipped) = (check.run)(self.subject, options, &mut self.outcome.findings) else { continue };
            self.outcome.not_run.insert(stage);
            if let Skipped::Because(cause) = skipped
                && !causes.contains(&cause)
            {
                self.outcome.findings.push(ingest::not_run(stage, &cause));
                causes.push(cause);
            }
        }
    }
}

fn measure_and_check_budgets(subject: &Subject, case: &Case, outcome: &mut Outcome) {
    let limited = case.rules.limited_measures();
    let mut wanted: BTreeSet<&str> = measures::reported(&subject.settings).into_iter().collect();
    wanted.extend(&limited);
    wanted.extend(case.extra_measures.iter().map(String::as_str));
    for name in wanted {
        budget::take(subject, case.rules, name, limited.contains(name), outcome);
    }
}

/// Keeps the first findings of each rule, and lets the last of them stand for the rest.
fn fold(findings: Vec<Finding>) -> Vec<Finding> {
    let mut kept: Vec<Finding> = Vec::new();
    let mut places_by_rule: BTreeMap<String, Vec<usize>> = BTreeMap::new();
    for finding in findings {
        let places = places_by_rule.entry(finding.rule.clone()).or_default();
        if let Some(&last) = places.get(MOST_FINDINGS - 1) {
            kept[last].count += finding.count;
            kept[last].marks.extend(finding.marks);
        } else {
            places.push(kept.len());
            kept.push(finding);
        }
    }
    kept
}
