//! Placed objects that pass through each other, or through their host.

use std::cell::OnceCell;

use geometry::{Bounds, Bvh, Surface};
use model::{Model, Part};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::finding::node_label;
use crate::registry::Text;
use crate::subject::{Subject, Unknown};
use crate::units::{Length, metres, place};
use crate::{Finding, Mark, Pattern, Rule};

pub(super) static OVERLAP: Rule = Rule::error(
    "standard/overlap",
    Text {
        checks: "Two placed meshes pass through each other, or one passes through the host, by more than `tolerance_m`. They may touch. Each node and each GPU instance is a placed mesh.",
        why: "It flickers where the faces cross, and physics throws the two apart when the level loads.",
        configure: "standard.no_overlaps = { tolerance_m = 0.002, ignore = '^rubble' }",
        fix: "Move one of them. If they are one object, join them with Object > Join. Look for a copy left in the same place.",
    },
);

/// Positions are `f32` in the file, so things that only touch may read as this far in.
const ROUNDING_M: f64 = 1e-5;

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(super) struct NoOverlaps {
    /// How far one may sink into another. The default is 0.002.
    tolerance_m: Length,
    /// Nodes of the model or its host that may pass through anything.
    ignore: Option<Pattern>,
}

impl Default for NoOverlaps {
    fn default() -> Self {
        Self { tolerance_m: Length(0.002), ignore: None }
    }
}

struct Placed<'a> {
    model: &'a Model,
    part: &'a Part,
    bounds: Bounds,
    surface: OnceCell<Surface>,
}

impl Placed<'_> {
    fn surface(&self) -> &Surface {
        self.surface.get_or_init(|| self.part.mesh.iter().collect())
    }

    fn label(&self) -> String {
        let instance = self.part.instance.map(|number| format!(" (instance {number})"));
        node_label(self.model, self.part.node) + &instance.unwrap_or_default()
    }
}

fn placed<'a>(model: &'a Model, options: &NoOverlaps) -> impl Iterator<Item = Placed<'a>> {
    let is_ignored = |part: &Part| {
        options.ignore.as_ref().zip(model.name_of(part.node)).is_some_and(|(pattern, name)| pattern.is_match(name))
    };
    let parts = model.near().filter(move |part| !is_ignored(part));
    parts.map(move |part| Placed { model, part, bounds: part.mesh.bounds(), surface: OnceCell::new() })
}

/// Each object is reported with the first that it is found to overlap, so a heap of copies takes no longer than a row.
pub(super) fn check(subject: &Subject, options: &NoOverlaps, findings: &mut Vec<Finding>) -> Result<(), Unknown> {
    let mut all: Vec<Placed> = subject.case.host.iter().flat_map(|host| placed(&host.model, options)).collect();
    let first_own = all.len();
    all.extend(placed(subject.model, options));
    let bvh = Bvh::new(all.len(), |index| all[index].bounds);
    for (index, one) in all.iter().enumerate().skip(first_own) {
        bvh.any_near(&one.bounds, |earlier| {
            let other = &all[earlier];
            if earlier >= index || !one.bounds.overlaps(&other.bounds) {
                return false;
            }
            let rounding = ROUNDING_M + one.model.rounding(one.part) + other.model.rounding(other.part);
            let Some(overlap) = one.surface().overlap(other.surface(), options.tolerance_m.0 + rounding) else {
                return false;
            };
            let whose = if earlier < first_own { "the host's " } else { "" };
            let (through, by, at) = (format!("{whose}{}", other.label()), metres(overlap.depth), place(overlap.at));
            let finding =
                Finding::new(&OVERLAP, format!("{} passes through {through} at {at}, by at least {by}", one.label()))
                    .measuring(overlap.depth, options.tolerance_m.0)
                    .set_by("standard.no_overlaps")
                    .on_node(subject.model, one.part.node)
                    .at(overlap.at);
            findings.push(subject.mark(finding, || Mark::Triangles(one.part.mesh.iter().collect())));
            true
        });
    }
    subject.host().map(drop)
}
