//! Placed objects that pass through each other, or through their host.

use std::cell::OnceCell;

use geometry::{Bounds, Bvh, Mark, Overlap, Surface};
use model::{Model, Part};
use schemars::JsonSchema;
use serde::Deserialize;

use super::Standard;
use crate::core::units::{Length, Unit, metres, place};
use crate::core::{Comparison, Finding, Pattern, Rule, Skipped, Stage, Text, part_label};
use crate::rules::check::{Check, Needs};
use crate::subject::Subject;

pub static OVERLAP: Rule = Rule::new(
    "standard/overlap",
    Stage::Standard,
    Text {
        checks: "Two placed meshes pass through each other, or one passes through the host, by more than `tolerance_m`. They may touch. Each node and each GPU instance is a placed mesh.",
        why: "It flickers where the faces cross, and physics throws the two apart when the level loads.",
        configure: "standard.no_overlaps = { tolerance_m = 0.002, ignore = '^rubble' }",
        fix: "Move one of them. If they are one object, join them with Object > Join. Look for a copy left in the same place.",
    },
)
.in_unit(Unit::Metres);

pub(super) const CHECK: Check<Standard> = Check { rules: &[&OVERLAP], run: check, needs: Needs::Model };

/// Positions are `f32` in the file, so things that only touch may read as this far in.
const ROUNDING_M: f64 = 1e-5;

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(super) struct NoOverlaps {
    /// How far one may sink into another. The default is 0.002.
    tolerance_m: Length,
    /// Nodes of the model or its host that may pass through anything. Blender's `.001` need not be matched.
    ignore: Option<Pattern>,
}

impl Default for NoOverlaps {
    fn default() -> Self {
        Self { tolerance_m: Length(0.002), ignore: None }
    }
}

impl NoOverlaps {
    pub(super) fn compare(&self, new: &Self, comparison: &mut Comparison) {
        let Self { tolerance_m, ignore } = self;
        comparison.allowance("tolerance_m", *tolerance_m, new.tolerance_m);
        comparison.exemption("ignore", ignore, &new.ignore);
    }

    fn ignores(&self, model: &Model, part: &Part) -> bool {
        self.ignore.as_ref().zip(model.name_of(part.node)).is_some_and(|(pattern, name)| pattern.matches_name(name))
    }
}

/// A placed mesh of the model, or of its host.
struct Object<'a> {
    model: &'a Model,
    part: &'a Part,
    bounds: Bounds,
    surface: OnceCell<Surface>,
}

impl<'a> Object<'a> {
    fn all(model: &'a Model, options: &NoOverlaps) -> Vec<Self> {
        let parts = model.near().filter(|part| !options.ignores(model, part));
        let objects = parts.map(|part| Self { model, part, bounds: part.mesh.bounds(), surface: OnceCell::new() });
        // A scale of zero leaves nothing to pass through anything.
        objects.filter(|object| object.bounds.size().length() > ROUNDING_M).collect()
    }

    fn surface(&self) -> &Surface {
        self.surface.get_or_init(|| self.part.mesh.iter().collect())
    }

    fn overlap(&self, other: &Self, tolerance: f64) -> Option<Overlap> {
        if !self.bounds.overlaps(&other.bounds) {
            return None;
        }
        let rounding = ROUNDING_M + self.model.rounding(self.part) + other.model.rounding(other.part);
        self.surface().overlap(other.surface(), tolerance + rounding)
    }
}

/// Each object is reported with the first that it is found to overlap, so a heap of copies takes no longer than a row.
fn check(subject: &Subject, options: &Standard, findings: &mut Vec<Finding>) -> Result<(), Skipped> {
    let Some(options) = &options.no_overlaps else { return Ok(()) };
    let Length(tolerance) = options.tolerance_m;
    let mut objects = match subject.host() {
        Ok(Some(host)) => Object::all(&host.model, options),
        _ => Vec::new(),
    };
    let first_own = objects.len();
    objects.extend(Object::all(subject.model, options));
    let tree = Bvh::new(objects.len(), |index| objects[index].bounds);

    for (index, object) in objects.iter().enumerate().skip(first_own) {
        let mut found = None;
        tree.any_near(&object.bounds, |other| {
            if other < index {
                found = object.overlap(&objects[other], tolerance).map(|overlap| (other, overlap));
            }
            found.is_some()
        });
        let Some((other, overlap)) = found else { continue };
        let message = format!(
            "{} passes through {}{} at {}, by at least {}",
            part_label(object.model, object.part),
            if other < first_own { "the host's " } else { "" },
            part_label(objects[other].model, objects[other].part),
            place(overlap.at),
            metres(overlap.depth)
        );
        let finding = Finding::new(&OVERLAP, message)
            .measuring(overlap.depth, tolerance)
            .set_by("standard.no_overlaps")
            .on_node(subject.model, object.part.node)
            .at(overlap.at);
        findings.push(subject.mark(finding, || Mark::Triangles(object.part.mesh.iter().collect())));
    }
    // With its host missing, only part of the rule has run.
    subject.host().map(drop)
}
