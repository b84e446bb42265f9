use geometry::{Bounds, DVec3, Triangle, triangle};
use model::{Model, Part};

use crate::finding::node_label;
use crate::registry::Text;
use crate::subject::Subject;
use crate::units::counted;
use crate::{Finding, Mark, Prepared, Rule};

pub(super) static HOST_COPIED: Rule = Rule::error(
    "stain/host-copied",
    Text {
        checks: "The layer holds a triangle of its host, to within 0.1 mm and whatever compression has moved it by.",
        why: "The two copies flicker against each other, and the layer no longer follows the host.",
        configure: "stain.policy = \"refuse\"",
        fix: "Select the layer alone and export with Include > Selected Objects. Lift a film 3 mm off the host with Alt+S.",
    },
);

const TOLERANCE_M: f64 = 1e-4;
/// Whole-number positions on a grid coarser than this were modelled on it, not rounded to it.
const COARSEST_ROUNDING_M: f64 = 0.02;

fn rounding(model: &Model, part: &Part) -> f64 {
    Some(model.rounding(part)).filter(|&rounding| rounding <= COARSEST_ROUNDING_M).unwrap_or(0.0)
}

pub(super) fn check(subject: &Subject, host: &Prepared, findings: &mut Vec<Finding>) {
    let surface = host.assembly().surface();
    let host_rounding = host.model.near().map(|part| rounding(&host.model, part)).fold(0.0, f64::max);
    for part in subject.model.near() {
        let tolerance = TOLERANCE_M + host_rounding + rounding(subject.model, part);
        let is_copy = |own: &Triangle| {
            // Any copy has a corner here, which narrows the search more than the triangle's bounds would.
            let region = Bounds::point(own[0]).grown(tolerance);
            triangle::area(own) > tolerance * tolerance
                && surface.bvh().any_near(&region, |other| is_same(own, &surface.triangles()[other], tolerance))
        };
        let copies: Vec<Triangle> = part.mesh.iter().filter(is_copy).collect();
        if let Some(first) = copies.first() {
            let message = format!(
                "{} holds {} of the host",
                node_label(subject.model, part.node),
                counted(copies.len(), "triangle")
            );
            let finding =
                Finding::new(&HOST_COPIED, message).measuring(copies.len() as f64, 0.0).set_by("stain.policy");
            let finding = finding.on_node(subject.model, part.node).at(triangle::center(first));
            findings.push(subject.mark(finding, || Mark::Triangles(copies)));
        }
    }
}

fn is_same(a: &Triangle, b: &Triangle, tolerance: f64) -> bool {
    let near = |a: DVec3, b: DVec3| a.distance_squared(b) <= tolerance * tolerance;
    (0..3).any(|turn| {
        let [first, second, third] = [0, 1, 2].map(|corner| b[(corner + turn) % 3]);
        near(a[0], first) && ((near(a[1], second) && near(a[2], third)) || (near(a[1], third) && near(a[2], second)))
    })
}
