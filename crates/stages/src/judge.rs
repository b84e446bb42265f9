//! Runs the stages that look at one model.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::clearance::Passage;
use crate::subject::{Subject, Unknown};
use crate::together::Likeness;
use crate::{
    Finding, Game, Prepared, Rules, Stage, budget, clearance, cut_edge, floating, ingest, measures, origin, stain,
    standard,
};

/// A rule's findings past this many are folded into the last, which bounds what is kept of a model.
const MOST_FINDINGS: usize = 1000;

pub struct Case<'a> {
    pub path: &'a str,
    pub prepared: &'a Prepared,
    pub host: Option<&'a Prepared>,
    /// The class names a host, and it could not be read.
    pub host_is_missing: bool,
    /// The path's `value` group.
    pub value: Option<u32>,
    pub rules: &'a Rules,
    pub game: &'a Game,
    /// To report beyond those that the rules ask for.
    pub extra_measures: &'a [String],
    pub wants_marks: bool,
}

/// All that is kept of a model once its meshes are dropped.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Outcome {
    pub findings: Vec<Finding>,
    pub measures: BTreeMap<String, f64>,
    /// Measures that were asked for and could not be taken.
    pub unmeasured: BTreeSet<String>,
    pub not_run: BTreeSet<Stage>,
    pub passage: Option<Passage>,
    /// The collision boxes that a game is given for a layer, each as its least and its greatest corner.
    pub boxes: Vec<[[f64; 3]; 2]>,
    pub likeness: Likeness,
}

impl Outcome {
    /// For a model whose geometry cannot be trusted.
    pub fn unread(rules: &Rules) -> Self {
        let not_run = Stage::ALL.iter().copied().filter(|&stage| stage != Stage::Ingest).collect();
        Self {
            not_run,
            unmeasured: rules.limited_measures().into_iter().map(String::from).collect(),
            ..Self::default()
        }
    }
}

type Check = fn(&Subject, &mut Vec<Finding>) -> Result<(), Unknown>;

pub fn judge(case: &Case) -> Outcome {
    const CHECKS: [(Stage, Check); 7] = [
        (Stage::Ingest, ingest::check),
        (Stage::Floating, floating::check),
        (Stage::Origin, origin::check),
        (Stage::Stain, stain::check),
        (Stage::CutEdge, cut_edge::check),
        (Stage::Clearance, clearance::check),
        (Stage::Standard, standard::check),
    ];
    let subject = Subject::new(case);
    let mut outcome = Outcome::default();
    for (stage, check) in CHECKS.into_iter().filter(|(stage, _)| case.rules.asks_for(*stage)) {
        if let Err(cause) = check(&subject, &mut outcome.findings) {
            outcome.not_run.insert(stage);
            outcome.findings.extend(cause.map(|cause| ingest::not_run(stage, &cause)));
        }
    }
    let limited = case.rules.limited_measures();
    let mut wanted: BTreeSet<&str> = measures::reported(case.rules).collect();
    wanted.extend(limited.iter().copied().chain(case.extra_measures.iter().map(String::as_str)));
    for name in wanted {
        budget::measure(&subject, name, limited.contains(name), &mut outcome);
    }
    outcome.passage = clearance::passage(&subject);
    outcome.boxes = clearance::boxes(&subject, outcome.passage.as_ref());
    outcome.likeness = Likeness::of(&subject);
    outcome.findings = fold(outcome.findings);
    outcome
}

/// Keeps the first findings of each rule, and lets the last of them stand for the rest.
fn fold(findings: Vec<Finding>) -> Vec<Finding> {
    let mut kept: Vec<Finding> = Vec::new();
    let mut places: BTreeMap<String, Vec<usize>> = BTreeMap::new();
    for finding in findings {
        let places = places.entry(finding.rule.clone()).or_default();
        match places.get(MOST_FINDINGS - 1) {
            Some(&last) => {
                kept[last].count += finding.count;
                kept[last].marks.extend(finding.marks);
            }
            None => {
                places.push(kept.len());
                kept.push(finding);
            }
        }
    }
    kept
}
