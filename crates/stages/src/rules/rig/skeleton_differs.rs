//! A model's joints against those of its class's skeleton.

use std::collections::{BTreeMap, VecDeque};

use geometry::Mark;

use super::Rig;
use super::skeleton::Skeleton;
use crate::core::units::{exceeds, metres};
use crate::core::{Finding, Rule, Skipped, Stage, Text};
use crate::rules::check::{Check, Needs};
use crate::rules::ingest;
use crate::subject::Subject;

static SKELETON_DIFFERS: Rule = Rule::new(
    "rig/skeleton-differs",
    Stage::Rig,
    Text {
        checks: "By name, a joint of the class's skeleton is missing or has another parent, or the model has an extra one. With `tolerance_m`, also a joint that rests further than that from its twin. `measured` is the number of such joints.",
        why: "Engines share clips between characters by the names of their joints. A joint that differs stays still, or bends in the wrong place.",
        configure: "rig = { skeleton = 'characters/base.glb', tolerance_m = '1 cm' }",
        fix: "In the armature's Edit Mode, give each bone the name, the parent (Bone properties > Relations) and the place that it has in the skeleton. If the model needs more bones, set `rig.extra_joints = true`.",
    },
);

pub(super) const CHECK: Check<Rig> = Check { rules: &[&SKELETON_DIFFERS], run: check, needs: Needs::Model };

const MOST_NAMED: usize = 6;
/// A joint with another name is the same one if it rests this near.
const SAME_PLACE_M: f64 = 0.01;
/// Of the joints with no twin, this many are tried as the new name of a missing one.
const MOST_CANDIDATES: usize = 1000;

struct Difference {
    text: String,
    /// The model's own joint, if it has one.
    joint: Option<usize>,
    mark: Mark,
}

fn check(subject: &Subject, options: &Rig, findings: &mut Vec<Finding>) -> Result<(), Skipped> {
    let Some(dependency) = subject.skeleton else { return Ok(()) };
    let path = dependency.path;
    let mut refuse = |cause: &str| {
        findings.push(ingest::bad_reference(Stage::Rig, "rig.skeleton", &format!("its skeleton {path} {cause}")));
        Err(Skipped::AlreadyReported)
    };
    let reference = match dependency.model {
        Ok(file) => Skeleton::of_reference(&file.model),
        Err(cause) => return refuse(&format!("cannot be read: {cause}")),
    };
    if reference.joints.is_empty() {
        return refuse("has no joints with names");
    }
    let own = Skeleton::beside(subject.model, &reference);
    let differences = differences(&reference, &own, options);
    if differences.is_empty() {
        return Ok(());
    }

    let texts: Vec<&str> = differences.iter().map(|difference| difference.text.as_str()).collect();
    let mut list = texts[..texts.len().min(MOST_NAMED)].join("; ");
    if own.joints.is_empty() {
        list = "it has none of the joints".into();
    } else if texts.len() > MOST_NAMED {
        list += &format!("; and {} more", texts.len() - MOST_NAMED);
    }
    let mut finding = Finding::new(&SKELETON_DIFFERS, format!("its skeleton is not that of {path}: {list}"))
        .set_by("rig.skeleton")
        .measuring(differences.len() as f64, 0.0);
    // It has no `node`, so that it keeps its fingerprint when its first joint is put right.
    if let Some(joint) = differences.iter().find_map(|difference| difference.joint) {
        finding = finding.at(own.joints[joint].position);
    }
    if subject.wants_marks {
        finding.marks = differences.into_iter().map(|difference| difference.mark).collect();
    }
    findings.push(finding);
    Ok(())
}

fn differences(reference: &Skeleton, own: &Skeleton, options: &Rig) -> Vec<Difference> {
    let twins = twins(reference, own);
    let mut found = Vec::new();
    for (index, wanted) in reference.joints.iter().enumerate() {
        let name = wanted.name;
        let Some(twin) = twins[index] else {
            let mark = Mark::Expected(vec![reference.bone(index)]);
            found.push(Difference { text: format!("\"{name}\" is missing"), joint: None, mark });
            continue;
        };
        let joint = &own.joints[twin];
        let distance = joint.position.distance(wanted.position);
        let mut mark = Mark::Edges(vec![own.bone(twin)]);
        let text = if joint.name != name {
            format!("\"{name}\" looks renamed to \"{}\"", joint.name)
        } else if has_other_parent(wanted.parent, joint.parent, &twins) {
            let (is, was) = (label(own, joint.parent), label(reference, wanted.parent));
            format!("\"{name}\" hangs from {is}, not {was}")
        } else if options.tolerance_m.is_some_and(|tolerance| exceeds(distance, tolerance.0)) {
            mark = Mark::Span(joint.position, wanted.position);
            format!("\"{name}\" rests {} from its twin", metres(distance))
        } else {
            continue;
        };
        found.push(Difference { text, joint: Some(twin), mark });
    }
    if !options.extra_joints {
        for joint in without_twin(own, &twins) {
            let text = format!("\"{}\" is extra", own.joints[joint].name);
            found.push(Difference { text, joint: Some(joint), mark: Mark::Edges(vec![own.bone(joint)]) });
        }
    }
    found
}

/// The children of a missing joint are not blamed for it.
fn has_other_parent(wanted: Option<usize>, own: Option<usize>, twins: &[Option<usize>]) -> bool {
    match wanted {
        Some(wanted) => twins[wanted].is_some() && twins[wanted] != own,
        None => own.is_some(),
    }
}

fn label(skeleton: &Skeleton, joint: Option<usize>) -> String {
    joint.map_or("no joint".into(), |joint| format!("\"{}\"", skeleton.joints[joint].name))
}

/// For each joint of the reference, the model's joint of that name, or else one that looks like it renamed.
fn twins(reference: &Skeleton, own: &Skeleton) -> Vec<Option<usize>> {
    let mut namesakes: BTreeMap<&str, VecDeque<usize>> = BTreeMap::new();
    for (index, joint) in own.joints.iter().enumerate() {
        namesakes.entry(joint.name).or_default().push_back(index);
    }
    let mut twins: Vec<Option<usize>> =
        reference.joints.iter().map(|joint| namesakes.get_mut(joint.name)?.pop_front()).collect();

    let mut candidates = without_twin(own, &twins);
    candidates.truncate(MOST_CANDIDATES);
    for (index, wanted) in reference.joints.iter().enumerate() {
        if twins[index].is_some() {
            continue;
        }
        let parent = wanted.parent.and_then(|parent| twins[parent]);
        let is_alike = |&candidate: &usize| {
            let joint = &own.joints[candidate];
            joint.parent == parent
                && (joint.position.distance(wanted.position) <= SAME_PLACE_M || is_like(joint.name, wanted.name))
        };
        if let Some(place) = candidates.iter().position(is_alike) {
            twins[index] = Some(candidates.remove(place));
        }
    }
    twins
}

/// As `Hand_R` is like `hand.r`, or `mixamorig:Hips` like `Hips`.
fn is_like(name: &str, other: &str) -> bool {
    let letters = |name: &str| name.to_lowercase().replace(|letter: char| !letter.is_alphanumeric(), "");
    let (name, other) = (letters(name), letters(other));
    name.ends_with(&other) || other.ends_with(&name)
}

fn without_twin(own: &Skeleton, twins: &[Option<usize>]) -> Vec<usize> {
    let mut has_twin = vec![false; own.joints.len()];
    for &twin in twins.iter().flatten() {
        has_twin[twin] = true;
    }
    (0..own.joints.len()).filter(|&joint| !has_twin[joint]).collect()
}
