use std::collections::hash_map::Entry;

use foldhash::HashMap;
use geometry::coplanar::{self, Coincidence};
use geometry::sight::{self, Tracer};
use geometry::{DVec3, Mark, Triangle, polygon, triangle};

use crate::core::units::{Unit, number, place};
use crate::core::{Skipped, node_label};
use crate::measures::paint::Paint;
use crate::measures::scenery::{Scenery, Source};
use crate::measures::{Asked, Measure, Reading, Taken};
use crate::subject::Subject;

pub(in crate::measures) static MEASURE: Measure = Measure {
    name: "z_fighting_m2",
    unit: Unit::SquareMetres,
    meaning: "The area where a triangle and another, of the model or its host, lie within 0.1 mm of one plane, are both drawn from one side, show different base colours, and can be seen from outside. A model with more than a million pairs of coincident triangles cannot be measured.",
    why: "The two faces flicker through each other as the camera moves.",
    fix: "Delete the face that is covered, or move the other 2 mm off it: select it in Edit Mode, and run Mesh > Transform > Shrink/Fatten (Alt+S).",
    example: "0",
    is_health: true,
    take,
    ..Measure::ON_REQUEST
};

const TOLERANCE_M: f64 = 1e-4;
const MOST_PAIRS: usize = 1_000_000;
/// Colours differ if a channel does by more than this, in sRGB.
const LEAST_CONTRAST: f64 = 8.0 / 255.0;
/// Points are shared out by area. Each triangle of a shared area gets at least one, and at most `MOST_POINTS`.
const POINTS: f64 = 20_000.0;
const MOST_POINTS: f64 = 512.0;
/// The rays that all the points share, and the least and the most that one gets.
const RAYS: usize = 400_000;
const RAYS_FOR_A_POINT: (usize, usize) = (3, 48);

fn take(subject: &Subject, _: &Asked) -> Taken {
    let scenery = Scenery::of(subject)?;
    let Some(mut pairs) = coplanar::coincidences(&scenery.mesh, TOLERANCE_M, MOST_PAIRS) else {
        let most = number(MOST_PAIRS as f64, 0);
        return Err(Skipped::because(format!("more than {most} pairs of its triangles lie on top of each other")));
    };
    // The model's triangles come first. A fight within the host is the host's own finding.
    pairs.retain(|pair| scenery.is_own(pair.triangles[0]));
    let clashes = Painter::new(&scenery).clashes(&pairs)?;
    if clashes.is_empty() {
        return Ok(Some(Reading::of(0)));
    }
    let seen = seen(&scenery, clashes);
    Ok(Some(reading(subject, &scenery, &seen)))
}

/// A point at which two triangles show different colours.
struct Clash {
    triangles: [usize; 2],
    point: DVec3,
    /// The directions of the sides on which they do.
    sides: Vec<DVec3>,
    /// The area that the point stands for.
    area: f64,
    /// The part of the shared area that it lies in.
    patch: Triangle,
}

/// One of the triangles that lie over a point.
struct Layer {
    triangle: usize,
    front: DVec3,
    is_double_sided: bool,
    /// In sRGB.
    color: DVec3,
}

struct Painter<'a> {
    scenery: &'a Scenery<'a>,
    /// By the first triangle of each primitive. A texture is decoded only if a shared area shows it.
    paints: HashMap<usize, Paint<'a>>,
    /// For each triangle, those that it shares an area with, ascending.
    partners: HashMap<usize, Vec<usize>>,
}

impl<'a> Painter<'a> {
    fn new(scenery: &'a Scenery<'a>) -> Self {
        Self { scenery, paints: HashMap::default(), partners: HashMap::default() }
    }

    fn clashes(mut self, pairs: &[Coincidence]) -> Result<Vec<Clash>, Skipped> {
        for &Coincidence { triangles: [a, b], .. } in pairs {
            self.partners.entry(a).or_default().push(b);
            self.partners.entry(b).or_default().push(a);
        }
        let patches = || pairs.iter().flat_map(|pair| polygon::fan(&pair.polygon).map(|patch| (pair.triangles, patch)));
        let whole: f64 = patches().map(|(_, patch)| triangle::area(&patch)).sum();
        let mut clashes = Vec::new();
        for (triangles, patch) in patches().filter(|(_, patch)| !triangle::is_degenerate(patch)) {
            let points = (POINTS * triangle::area(&patch) / whole).clamp(1.0, MOST_POINTS).floor();
            for number in 0..points as usize {
                let point = triangle::point_at(&patch, triangle::spread_weights(number));
                let sides = self.clashing_sides(triangles, point)?;
                if !sides.is_empty() {
                    clashes.push(Clash { triangles, point, sides, area: triangle::area(&patch) / points, patch });
                }
            }
        }
        Ok(clashes)
    }

    /// Where three triangles lie over a point, only the pair of the first two answers, so that it counts once.
    fn clashing_sides(&mut self, [a, b]: [usize; 2], point: DVec3) -> Result<Vec<DVec3>, Skipped> {
        let mut others = Vec::new();
        for &other in self.partners[&a].iter().filter(|&&other| other != b) {
            if triangle::weights_at(&self.scenery.mesh.triangle(other), point).min_element() > 0.0 {
                if other < b {
                    return Ok(Vec::new());
                }
                others.push(other);
            }
        }
        let mut layers = Vec::new();
        for triangle in [a, b].into_iter().chain(others) {
            layers.extend(self.layer(triangle, point)?);
        }
        let front = triangle::normal(&self.scenery.mesh.triangle(a)).normalize();
        Ok([front, -front].into_iter().filter(|&side| self.clash_on(side, &layers)).collect())
    }

    fn clash_on(&self, side: DVec3, layers: &[Layer]) -> bool {
        let mut drawn = layers.iter().filter(|layer| layer.is_double_sided || layer.front.dot(side) > 0.0);
        let Some(first) = drawn.next() else { return false };
        self.scenery.is_own(first.triangle)
            && drawn.any(|layer| (layer.color - first.color).abs().max_element() > LEAST_CONTRAST)
    }

    /// `None` where the triangle's alpha leaves nothing of it.
    fn layer(&mut self, triangle: usize, point: DVec3) -> Result<Option<Layer>, Skipped> {
        let source = self.scenery.source(triangle);
        let primitive = source.part.primitive_of(source.triangle);
        let paint = match self.paints.entry(triangle - (source.triangle - primitive.triangles.start)) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => entry.insert(Paint::new(source.model, primitive)?),
        };
        let corners = self.scenery.mesh.triangle(triangle);
        let weights = triangle::weights_at(&corners, point);
        let Some(color) = paint.color_at(source.part.mesh.triangles[source.triangle], weights) else { return Ok(None) };
        let is_double_sided = source.model.material(primitive).is_some_and(|material| material.double_sided);
        Ok(Some(Layer { triangle, front: triangle::normal(&corners), is_double_sided, color }))
    }
}

/// The clashes that a line of sight reaches.
fn seen(scenery: &Scenery, mut clashes: Vec<Clash>) -> Vec<Clash> {
    let occluders = scenery.occluders();
    let mut tracer = Tracer::new(&occluders);
    let rays = (RAYS / clashes.len()).clamp(RAYS_FOR_A_POINT.0, RAYS_FOR_A_POINT.1);
    let directions: Vec<DVec3> = (0..rays).map(sight::direction).collect();
    let mut last_clear = DVec3::Y;
    clashes.retain(|clash| {
        for &side in &clash.sides {
            // The ray must start in front of both triangles.
            let start = clash.point + side * 2.0 * TOLERANCE_M;
            for &direction in [side, last_clear].iter().chain(&directions) {
                if tracer.is_clear(start, direction * direction.dot(side).signum()) {
                    last_clear = direction;
                    return true;
                }
            }
        }
        false
    });
    clashes
}

fn reading(subject: &Subject, scenery: &Scenery, seen: &[Clash]) -> Reading {
    let by_pair = seen.chunk_by(|a, b| a.triangles == b.triangles);
    let area = |clashes: &[Clash]| clashes.iter().map(|clash| clash.area).sum::<f64>();
    let Some([largest, ..]) = by_pair.max_by(|a, b| area(a).total_cmp(&area(b))) else { return Reading::of(0) };
    let [own, other] = largest.triangles.map(|triangle| scenery.source(triangle));
    let label = |source: &Source| node_label(source.model, source.part.node);
    let between = if !scenery.is_own(largest.triangles[1]) {
        format!("between {} and the host's {}", label(&own), label(&other))
    } else if own.part.node == other.part.node {
        format!("within {}", label(&own))
    } else {
        format!("between {} and {}", label(&own), label(&other))
    };
    let patches = seen.chunk_by(|a, b| a.patch == b.patch).map(|clashes| clashes[0].patch);
    Reading::from(area(seen))
        .noting(format!("the largest patch is {between} at {}", place(largest.point)))
        .on_node(own.part.node)
        .at(largest.point)
        .marking(subject, || Mark::Triangles(patches.collect()))
}
