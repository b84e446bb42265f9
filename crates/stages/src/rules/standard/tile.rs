//! A tile of a modular kit that would leave a seam.

use geometry::outline::Side;
use geometry::{DVec3, Mark};
use schemars::JsonSchema;
use serde::Deserialize;

use super::Standard;
use crate::core::units::{Length, Unit, exceeds, metres, place};
use crate::core::{Comparison, Finding, Mistake, Rule, Skipped, Stage, Text};
use crate::rules::check::{Check, Needs};
use crate::rules::ingest;
use crate::subject::Subject;
use crate::subject::kit::{Kit, Template, furthest_outside, points};
use crate::subject::profile::{self, Mismatch, Profile};

static TILE_SEAM: Rule = Rule::new(
    "standard/tile-seam",
    Stage::Standard,
    Text {
        checks: "From above, the model leaves the convex outline that the tiles of `like` share. Or what it has in the vertical plane of one side matches no side of theirs, nor its mirror image. `measured` is the greatest difference.",
        why: "Beside its neighbours the tile shows a crack or a step, or passes through them.",
        configure: "standard.tile = { like = ['tiles/grass.glb', 'tiles/river_*.glb'], tolerance_m = 0.002 }",
        fix: "Put the tile that the message names beside it. In Edit Mode, with snapping set to Vertex, move the marked side's vertices onto that tile's. If this is a new kind of side, add the model to `like`.",
    },
)
.in_unit(Unit::Metres);

pub(super) const CHECK: Check<Standard> = Check { rules: &[&TILE_SEAM], run: check, needs: Needs::Model };

/// A tolerance of 0 must still allow for 32-bit positions.
const ROUNDING_M: f64 = 1e-5;

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Tile {
    /// Globs of the tiles that have every kind of side in the kit.
    pub(super) like: Vec<String>,
    /// How far a side may be from the one that it matches. The default is 0.002.
    tolerance_m: Length,
}

impl Default for Tile {
    fn default() -> Self {
        Self { like: Vec::new(), tolerance_m: Length(0.002) }
    }
}

impl Tile {
    pub(super) fn mistake(&self) -> Option<Mistake> {
        self.like.is_empty().then(|| Mistake::new("standard.tile", "`like` must name at least one tile"))
    }

    pub(super) fn compare(&self, new: &Self, comparison: &mut Comparison) {
        let Self { like, tolerance_m } = self;
        comparison.exemptions("like", like, &new.like);
        comparison.allowance("tolerance_m", *tolerance_m, new.tolerance_m);
    }
}

fn check(subject: &Subject, options: &Standard, findings: &mut Vec<Finding>) -> Result<(), Skipped> {
    let Some(tile) = &options.tile else { return Ok(()) };
    let kit = match subject.kit(tile.tolerance_m.0.max(ROUNDING_M)) {
        Ok(kit) => kit,
        Err(cause) => {
            findings.push(ingest::bad_reference(Stage::Standard, "standard.tile.like", cause));
            return Err(Skipped::AlreadyReported);
        }
    };
    if let Some(finding) = kit.overhang(subject).or_else(|| kit.worst_side(subject)) {
        findings.push(finding.set_by("standard.tile"));
    }
    Ok(())
}

impl Kit {
    fn overhang(&self, subject: &Subject) -> Option<Finding> {
        let (distance, point, side) = furthest_outside(&self.sides, points(subject.model))?;
        if !exceeds(distance, self.tolerance) {
            return None;
        }
        let message = format!("it reaches {} past the kit's outline, at {}", metres(distance), place(point));
        let mut finding = Finding::new(&TILE_SEAM, message).measuring(distance, self.tolerance).at(point);
        finding = finding.helping("Move or trim the marked faces, so that from above they stay inside the tile.");
        let is_outside = |corner: &DVec3| self.sides.iter().any(|side| side.beyond(*corner) > self.tolerance);
        let triangles = subject.model.near().flat_map(|part| part.mesh.iter());
        finding =
            subject.mark(finding, || Mark::Triangles(triangles.filter(|one| one.iter().any(is_outside)).collect()));
        Some(subject.mark(finding, || Mark::Span(point - side.outward * distance, point)))
    }

    fn worst_side(&self, subject: &Subject) -> Option<Finding> {
        let mut faults: Vec<(&Side, Profile, &Template, Mismatch)> = Vec::new();
        for side in &self.sides {
            let profile = Profile::of(subject.model, side, self.tolerance);
            if let Some((template, mismatch)) = self.nearest_unless_matched(side, &profile) {
                faults.push((side, profile, template, mismatch));
            }
        }
        let count = faults.len();
        let (side, profile, template, mismatch) =
            faults.into_iter().max_by(|a, b| a.3.distance.total_cmp(&b.3.distance))?;

        let mut distance = mismatch.distance;
        let mut message = format!("its side at {} ", place(side.middle));
        if profile.is_empty() {
            let nearest = points(subject.model).map(|point| -side.beyond(point)).fold(side.length, f64::min);
            distance = nearest.max(self.tolerance);
            message += &format!("has no edge on the outline, where {} has one", template.path);
        } else {
            message +=
                &format!("is up to {} from the nearest side of the kit, which {} has", metres(distance), template.path);
        }
        if count > 1 {
            message += &format!("; {count} of its {} sides match none", self.sides.len());
        }
        let mut finding = Finding::new(&TILE_SEAM, message).measuring(distance, self.tolerance);
        finding = finding.at(profile::to_world(side, mismatch.at));
        finding = subject.mark(finding, || Mark::Edges(profile.edges(side)));
        Some(subject.mark(finding, || Mark::Expected(template.profile.edges(side))))
    }

    fn nearest_unless_matched(&self, side: &Side, profile: &Profile) -> Option<(&Template, Mismatch)> {
        let is_as_long = |template: &&Template| (template.length - side.length).abs() <= 4.0 * self.tolerance;
        let mut candidates: Vec<&Template> = self.templates.iter().filter(is_as_long).collect();
        // The bits of a distance sort as it does.
        candidates.sort_by_cached_key(|template| profile.least_distance(&template.profile).to_bits());
        let mut nearest: Option<(&Template, Mismatch)> = None;
        for template in candidates {
            let best = nearest.map_or(f64::INFINITY, |(_, mismatch)| mismatch.distance);
            if profile.least_distance(&template.profile) >= best {
                break;
            }
            let mismatch = profile.mismatch(&template.profile, self.tolerance / 20.0);
            if !exceeds(mismatch.distance, self.tolerance) {
                return None;
            }
            if mismatch.distance < best {
                nearest = Some((template, mismatch));
            }
        }
        nearest
    }
}
