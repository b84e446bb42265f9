use geometry::{Bounds, DVec3, Mark, Surface, Triangle, triangle};
use model::{Model, Part};

use crate::core::units::counted;
use crate::core::{Finding, Rule, Skipped, Stage, Text, node_label};
use crate::rules::check::{Check, Needs};
use crate::rules::policy::Policed;
use crate::subject::Subject;

static HOST_COPIED: Rule = Rule::new(
    "stain/host-copied",
    Stage::Stain,
    Text {
        checks: "The layer holds a triangle of its host, at any LOD of either, to within 0.1 mm and whatever compression has moved it by.",
        why: "The two copies flicker against each other, and the layer no longer follows the host.",
        configure: "stain.policy = \"refuse\"",
        fix: "Select the layer alone, and export only the selection. To lift a film 3 mm off the host, select its faces in Edit Mode and use Shrink/Fatten (Alt+S).",
    },
);

pub(super) const CHECK: Check<Policed> = Check { rules: &[&HOST_COPIED], run: check, needs: Needs::Model };

const TOLERANCE_M: f64 = 1e-4;
/// Whole-number positions on a grid coarser than this were modelled on it, not rounded to it.
const COARSEST_ROUNDING_M: f64 = 0.02;

fn check(subject: &Subject, _: &Policed, findings: &mut Vec<Finding>) -> Result<(), Skipped> {
    let (model, host) = (subject.model, subject.required_host()?);
    let originals = [host.assembly().surface(), host.coarser_lods()];
    let host_rounding = host.model.drawn().map(|part| rounding(&host.model, part)).fold(0.0, f64::max);
    for part in model.drawn() {
        let tolerance = TOLERANCE_M + host_rounding + rounding(model, part);
        let is_copy = |own: &Triangle| originals.iter().any(|surface| has_triangle(surface, own, tolerance));
        let copies: Vec<Triangle> = part.mesh.iter().filter(is_copy).collect();
        let Some(first) = copies.first() else { continue };
        let message =
            format!("{} holds {} of the host", node_label(model, part.node), counted(copies.len(), "triangle"));
        let finding = Finding::new(&HOST_COPIED, message)
            .measuring(copies.len() as f64, 0.0)
            .set_by("stain.policy")
            .on_node(model, part.node)
            .at(triangle::center(first));
        findings.push(subject.mark(finding, || Mark::Triangles(copies)));
    }
    Ok(())
}

fn rounding(model: &Model, part: &Part) -> f64 {
    let rounding = model.rounding(part);
    if rounding <= COARSEST_ROUNDING_M { rounding } else { 0.0 }
}

fn has_triangle(surface: &Surface, own: &Triangle, tolerance: f64) -> bool {
    // Any copy has a corner here, which narrows the search more than the triangle's bounds would.
    let region = Bounds::point(own[0]).grown(tolerance);
    triangle::area(own) > tolerance * tolerance
        && surface.bvh().any_near(&region, |other| is_same(own, &surface.triangles()[other], tolerance))
}

/// From any corner, and either way round.
fn is_same(a: &Triangle, b: &Triangle, tolerance: f64) -> bool {
    let near = |a: DVec3, b: DVec3| a.distance_squared(b) <= tolerance * tolerance;
    (0..3).any(|turn| {
        let [first, second, third] = [0, 1, 2].map(|corner| b[(corner + turn) % 3]);
        near(a[0], first) && ((near(a[1], second) && near(a[2], third)) || (near(a[1], third) && near(a[2], second)))
    })
}
