//! Plays each clip, and judges it by where the points go.
//!
//! A rule is a `Watcher`, in a file of its own. `player` poses each frame once, and shows it to every watcher.

mod blame;
mod comes_apart;
mod drift;
mod foot_slide;
mod late_start;
mod loop_pop;
mod player;
mod still;
mod stretch;
mod under_ground;
mod watcher;

use std::collections::BTreeMap;

use model::{Clip, Json, Model};
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::Deserialize;

use self::player::{Actor, Take};
use self::watcher::{ClipRule, Figure, watch};
use super::check::{Check, Needs};
use super::ingest;
use crate::core::units::{Length, Seconds, Unit, exceeds, rounded};
use crate::core::{Comparison, Finding, Pattern, Rule, Skipped, Stage, Worse};
use crate::subject::Subject;

static RULES: &[&ClipRule] = &[
    &loop_pop::RULE,
    &drift::RULE,
    &under_ground::RULE,
    &stretch::RULE,
    &comes_apart::RULE,
    &foot_slide::RULE,
    &late_start::RULE,
    &still::RULE,
];

pub(crate) const CHECKS: &[Check<Clips>] = &[Check { rules: &[], run: check, needs: Needs::Model }];

pub(crate) fn rules() -> Vec<&'static Rule> {
    RULES.iter().map(|rule| &rule.rule).collect()
}

/// The keys of a group that set a limit.
pub fn keys() -> impl Iterator<Item = &'static str> {
    RULES.iter().map(|rule| rule.key)
}

/// `false` drops a group that the class would inherit.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
pub struct Clips(BTreeMap<String, Option<ClipGroup>>);

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ClipGroup {
    /// A regex on the names of the clips that the group takes. The default is every clip.
    #[serde(rename = "match")]
    pattern: Option<Pattern>,
    /// How far a point may end from where it began, less the clip's travel.
    loop_m: Option<Length>,
    /// How far the clip may travel along the ground.
    travel_m: Option<Length>,
    /// How far a point may go under y = 0.
    sink_m: Option<Length>,
    /// How much an edge may grow from its length at rest.
    stretch_m: Option<Length>,
    /// How far a piece that touches the body at rest may get from it.
    apart_m: Option<Length>,
    /// How far the feet may slide on the ground in one contact.
    slide_m: Option<Length>,
    /// How late the earliest key may be.
    start_s: Option<Seconds>,
    /// Some point must move 1 mm from the first pose.
    moves: bool,
}

impl ClipGroup {
    pub fn takes(&self, clip: &str) -> bool {
        self.pattern.as_ref().is_none_or(|pattern| pattern.is_match(clip))
    }

    fn compare(&self, new: &Self, comparison: &mut Comparison) {
        let Self { pattern, loop_m, travel_m, sink_m, stretch_m, apart_m, slide_m, start_s, moves } = self;
        comparison.exemption("match", pattern, &new.pattern);
        comparison.allowance("loop_m", *loop_m, new.loop_m);
        comparison.allowance("travel_m", *travel_m, new.travel_m);
        comparison.allowance("sink_m", *sink_m, new.sink_m);
        comparison.allowance("stretch_m", *stretch_m, new.stretch_m);
        comparison.allowance("apart_m", *apart_m, new.apart_m);
        comparison.allowance("slide_m", *slide_m, new.slide_m);
        comparison.maximum("start_s", start_s.map(|time| time.0), new.start_s.map(|time| time.0), Unit::Seconds);
        comparison.switch("moves", *moves, new.moves);
    }
}

impl Clips {
    pub fn group(&self, name: &str) -> Option<&ClipGroup> {
        self.0.get(name)?.as_ref()
    }

    fn groups(&self) -> impl Iterator<Item = (&str, &ClipGroup)> {
        self.0.iter().filter_map(|(name, group)| Some((name.as_str(), group.as_ref()?)))
    }

    pub(super) fn compare(&self, new: &Self, comparison: &mut Comparison) {
        for (name, group) in self.groups() {
            comparison.table(name, Some(group), new.group(name), ClipGroup::compare);
        }
    }

    /// Of the groups that take a clip, the strictest sets each rule's limit.
    fn limits(&self, clip: &str) -> Vec<Limit<'_>> {
        let mut limits = Vec::new();
        for &rule in RULES {
            let mut strictest: Option<Limit> = None;
            for (name, group) in self.groups().filter(|(_, group)| group.takes(clip)) {
                if let Some(value) = (rule.limit)(group)
                    && strictest.as_ref().is_none_or(|limit| value < limit.value)
                {
                    strictest = Some(Limit { rule, group: name, value });
                }
            }
            limits.extend(strictest);
        }
        limits
    }
}

struct Limit<'a> {
    rule: &'static ClipRule,
    group: &'a str,
    value: f64,
}

impl Limit<'_> {
    fn is_broken_by(&self, value: f64) -> bool {
        match self.rule.rule.worse {
            Worse::More => exceeds(value, self.value),
            Worse::Less => exceeds(self.value, value),
        }
    }

    fn finding(&self, model: &Model, clip: &Clip, figure: Figure) -> Finding {
        let ClipRule { rule, key, .. } = self.rule;
        let mut message = format!("the clip \"{}\" {}", clip.label(), figure.what_it_does);
        if rule.worse == Worse::More {
            message += &format!("; the limit is {}", rule.unit.unwrap_or_default().show(self.value));
        }
        let mut finding = Finding::new(rule, message)
            .set_by_parts(&["clips", self.group, key])
            .measuring(figure.value, self.value)
            .about(clip.label());
        if let Some(node) = figure.node {
            finding = finding.on_node(model, node);
        }
        if let Some(position) = figure.position {
            finding = finding.at(position);
        }
        Finding {
            clip: Some(clip.label()),
            clip_index: Some(clip.index),
            time_s: figure.time_s.map(rounded),
            against_time_s: figure.against_time_s.map(rounded),
            marks: figure.marks,
            ..finding
        }
    }
}

fn check(subject: &Subject, options: &Clips, findings: &mut Vec<Finding>) -> Result<(), Skipped> {
    let clips = subject.model.clips();
    let mut judged: Vec<(&Clip, Vec<Limit>)> = clips.iter().map(|clip| (clip, options.limits(&clip.name))).collect();
    judged.retain(|(_, limits)| !limits.is_empty());
    if judged.is_empty() {
        return Ok(());
    }
    let needs: Vec<_> = judged.iter().flat_map(|(_, limits)| limits).map(|limit| limit.rule.needs).collect();
    let actor = Actor::new(subject, &needs);
    let results: Vec<_> = judged.par_iter().map(|(clip, limits)| judge_clip(&actor, clip, limits)).collect();

    let mut outcome = Ok(());
    for ((clip, _), result) in judged.iter().zip(results) {
        match result {
            Ok(found) => findings.extend(found),
            Err(cause) => {
                findings.push(ingest::not_run(Stage::Clips, &cause).about(format!("clips {}", clip.label())));
                outcome = Err(Skipped::AlreadyReported);
            }
        }
    }
    outcome
}

/// The error says why the clip cannot be played.
fn judge_clip(actor: &Actor, clip: &Clip, limits: &[Limit]) -> Result<Vec<Finding>, String> {
    let take = Take::new(actor, clip)?;
    let watchers = limits.iter().map(|limit| (limit.rule.watch)(&take, Some(limit.value))).collect();
    let mut findings = Vec::new();
    for (limit, figure) in limits.iter().zip(watch(&take, watchers)) {
        if limit.is_broken_by(figure.value) {
            findings.push(limit.finding(actor.model, clip, figure));
        }
    }
    Ok(findings)
}

pub(crate) fn names(model: &Model) -> Vec<String> {
    model.json().list("animations").iter().map(|clip| clip.text("name").unwrap_or_default().into()).collect()
}

/// What one clip measures, for a lead to choose limits by.
#[derive(Debug)]
pub struct ClipFigures {
    pub name: String,
    pub length_s: f64,
    /// The error says why the clip cannot be played.
    pub figures: Result<Vec<KeyFigure>, String>,
}

#[derive(Debug)]
pub struct KeyFigure {
    /// The key of a group that limits it.
    pub key: &'static str,
    pub unit: Unit,
    pub value: f64,
}

pub(crate) fn figures(subject: &Subject) -> Vec<ClipFigures> {
    let clips = subject.model.clips();
    if clips.is_empty() {
        return Vec::new();
    }
    let actor = Actor::new(subject, &RULES.iter().map(|rule| rule.needs).collect::<Vec<_>>());
    let of_clip = |clip: &Clip| ClipFigures {
        name: clip.label(),
        length_s: clip.end_s - clip.start_s,
        figures: Take::new(&actor, clip).map(|take| all_figures(&take)),
    };
    clips.par_iter().map(of_clip).collect()
}

fn all_figures(take: &Take) -> Vec<KeyFigure> {
    let watchers = RULES.iter().map(|rule| (rule.watch)(take, None)).collect();
    let mut figures = Vec::new();
    for (rule, figure) in RULES.iter().zip(watch(take, watchers)) {
        figures.push(KeyFigure {
            key: rule.key,
            unit: rule.rule.unit.unwrap_or_default(),
            value: rounded(figure.value),
        });
    }
    figures
}
