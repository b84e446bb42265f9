//! Mounds, heaps and clots. A smooth dome reads as a bean, so each is knobbly and large ones carry lobes.

use std::f64::consts::{PI, TAU};

use geometry::{DVec3, dvec2};
use model::write::Vertices;

use super::PieceSpec;
use crate::grow::allot::Lod;
use crate::grow::atlas::{FLESH, PIXELS_A_METRE};
use crate::grow::choke;
use crate::grow::growing::Growing;
use crate::grow::loft::{Vertex, heading, loft, shade, sides_for};
use crate::grow::options::Form;
use crate::grow::plan::Kind;
use crate::grow::terrain::Spot;
use crate::noise::{Rng, blend, ramp};

const SPOKES: usize = 24;
/// Where each lobe sits, from 0 at the lump's top to 1 at its rim.
const LOBES: [f64; 6] = [0.5, 0.2, 0.62, 0.38, 0.7, 0.46];

/// Swellings with creases between them, over all directions.
#[derive(Clone)]
struct Knobs(Vec<(DVec3, f64)>);

impl Knobs {
    fn new(rng: &mut Rng) -> Self {
        Self((0..14).map(|_| (rng.in_cube().normalize_or(DVec3::Z), rng.between(0.6, 1.0))).collect())
    }

    /// From 0 in a crease to 1 on the highest knob.
    fn swell(&self, direction: DVec3) -> f64 {
        self.0.iter().map(|(middle, height)| height * (middle.dot(direction) - 0.72) / 0.28).fold(0.0, f64::max)
    }
}

/// A disc of the flesh texture, laid over a lump from its top.
#[derive(Clone, Copy)]
struct Skin {
    shift: f64,
    turn: f64,
    pixels: f64,
    lightness: f64,
}

impl Skin {
    fn new(span: f64, rng: &mut Rng) -> Self {
        let pixels = (span * PIXELS_A_METRE).clamp(50.0, FLESH.reach().y);
        let shift = rng.between(-1.0, 1.0) * (FLESH.reach().x - pixels);
        Self { shift, turn: rng.unit() * TAU, pixels, lightness: rng.between(0.7, 1.0) }
    }

    fn vertex(&self, at: DVec3, down: f64, angle: f64, lightness: f64) -> Vertex {
        let uv = FLESH.uv(dvec2(self.shift, 0.0) + heading(self.turn - angle) * self.pixels * down);
        Vertex { at, uv, tint: shade(self.lightness * lightness) }
    }
}

#[derive(Clone)]
pub(super) struct Lump {
    pub(super) root: Spot,
    pub(super) radius: f64,
    height: f64,
    knobs: Knobs,
    /// The most that it carries.
    lobes: usize,
    /// All round: the body's radius, the foot's radius, and the host's height under the foot.
    footing: Vec<DVec3>,
}

impl Lump {
    fn new(spec: &mut PieceSpec, height: f64) -> Self {
        let (terrain, root, radius) = (spec.growing.terrain, spec.point.root, spec.size);
        let long = if root.normal.y.abs() < 0.5 { spec.rng.between(-0.5, 0.5) } else { spec.rng.unit() * TAU };
        let spoke = |spoke: usize| {
            let angle = spoke as f64 * TAU / SPOKES as f64;
            let egg = radius * (1.0 + 0.16 * libm::cos(2.0 * (angle - long)) - 0.08 * libm::cos(angle - long));
            let drape = terrain.drape(&root, root.towards(angle), egg * 1.12);
            let foot = if drape.ends_at_a_drop { drape.length * 0.95 } else { egg * 1.12 };
            let sunk =
                (0..=4).map(|part| drape.height(foot * blend(0.7, 1.0, f64::from(part) / 4.0))).fold(0.0, f64::min);
            DVec3::new(egg.min(foot * 1.15 + radius * 0.2), foot, sunk - 0.03 * terrain.scale)
        };
        let lobes = if spec.point.kind == Kind::Heap { LOBES.len() } else { 2 };
        Self {
            root,
            radius,
            height,
            lobes,
            knobs: Knobs::new(&mut spec.rng),
            footing: (0..SPOKES).map(spoke).collect(),
        }
    }

    /// A place on it, from 0 at its top to 1 at its rim, and how much it swells there.
    fn surface(&self, down: f64, angle: f64) -> (DVec3, f64) {
        let spoke = (angle / TAU).rem_euclid(1.0) * SPOKES as f64;
        let footing =
            self.footing[spoke as usize % SPOKES].lerp(self.footing[(spoke as usize + 1) % SPOKES], spoke.fract());
        let (sin, cos) = libm::sincos((down * 1.12).min(1.0) * PI / 2.0);
        let swell = self.knobs.swell((heading(angle) * sin).extend(cos));
        let (bulk, flare) = (0.8 + 0.22 * swell, ramp(0.8, 1.0, down));
        let out = blend(footing.x * sin * bulk, footing.y, flare);
        let up = blend(self.height * blend(0.14, 1.0, cos) * bulk, footing.z, flare);
        let sag = DVec3::NEG_Y.reject_from_normalized(self.root.normal) * up.max(0.0) * 0.16;
        (self.root.lifted(up) + self.root.towards(angle) * out + sag, swell)
    }

    /// A place on it, with a direction that is roughly outward.
    pub(super) fn spot(&self, down: f64, angle: f64) -> Spot {
        let (at, (sin, cos)) = (self.surface(down, angle).0, libm::sincos(down * PI / 2.0));
        let outward = self.root.towards(angle) * sin * self.height + self.root.normal * cos * self.radius;
        Spot { at, normal: outward.normalize_or(self.root.normal) }
    }

    fn meshes(&self, triangles: usize, lod: Lod, mut rng: Rng) -> Vec<Vertices> {
        let for_lobes = triangles * 13 / 20;
        let fewest = if lod == Lod::Near { 42 } else { 16 };
        let lobes = (for_lobes / fewest).min(self.lobes);
        let each = (for_lobes / lobes.max(1)).min(70);
        let (skin, first) = (Skin::new(self.radius + self.height * 0.7, &mut rng), rng.unit() * TAU);

        let (for_body, seed) = (triangles - lobes * each, rng.unit().to_bits());
        let rings = ((for_body as f64 / 5.5).sqrt().round() as usize).max(2);
        let down = |ring: usize| if ring == 0 { 1.0 } else { 0.8 * (rings - ring) as f64 / (rings as f64 - 0.8) };
        let proportions: Vec<f64> = (0..=rings).map(|ring| libm::sin(down(ring) * PI / 2.0).sqrt()).collect();
        let body = loft(&sides_for(&proportions, for_body), |ring, angle| {
            let (at, swell) = self.surface(down(ring), angle);
            skin.vertex(at, down(ring), angle, if ring == 0 { 0.35 } else { 0.62 + 0.4 * swell })
        });
        let lobe = |number: usize| {
            let spot = self.spot(LOBES[number], first + number as f64 * 2.4);
            let mut rng = Rng::new(seed, "lobe", number);
            let radius = self.radius.min(self.height * 1.3) * rng.between(0.4, 0.56);
            egg(&Spot { at: spot.lifted(-radius * 0.25), ..spot }, radius, each, false, &mut rng)
        };
        [body].into_iter().chain((0..lobes).map(lobe)).collect()
    }
}

/// Round a middle, and open at the back unless it is `whole`.
fn egg(middle: &Spot, radius: f64, triangles: usize, whole: bool, rng: &mut Rng) -> Vertices {
    let (knobs, skin, long) = (Knobs::new(rng), Skin::new(radius * 1.8, rng), rng.between(-0.6, 0.6));
    let (arc, rings) = if whole { (PI, triangles as f64 / 3.0) } else { (PI * 0.68, triangles as f64 / 4.6) };
    let rings = (rings.sqrt().round() as usize).max(2);
    let slope = |ring: usize| arc * (rings - ring) as f64 / rings as f64;
    let is_tip = |ring: usize| ring == rings || (whole && ring == 0);
    let proportion = |ring: usize| if is_tip(ring) { 0.0 } else { libm::sin(slope(ring)).sqrt() };
    loft(&sides_for(&(0..=rings).map(proportion).collect::<Vec<_>>(), triangles), |ring, angle| {
        let (sin, cos) = libm::sincos(slope(ring));
        let swell = knobs.swell((heading(angle) * sin).extend(cos));
        let stretch = 1.0 + 0.16 * libm::cos(2.0 * (angle - long)) - 0.1 * libm::cos(angle - long);
        let out = (middle.towards(angle) * sin * stretch + middle.normal * cos) * radius * (0.86 + 0.22 * swell);
        let down = if whole { slope(ring).min(PI - slope(ring)) * 2.0 / PI } else { slope(ring) / arc };
        skin.vertex(middle.at + out, down, angle, if ring == 0 && !whole { 0.4 } else { 0.7 + 0.3 * swell })
    })
}

/// How far out a lump's top may be, along a direction.
struct Limit {
    along: DVec3,
    to: f64,
    /// It is made to reach exactly that far.
    is_goal: bool,
}

fn limit(growing: &Growing, spec: &PieceSpec) -> Option<Limit> {
    let (point, stand_out) = (spec.point, growing.options.stand_out(growing.value));
    let is_goal = point.kind == Kind::Heap;
    match growing.terrain.form {
        Form::Wall => Some(Limit { along: DVec3::Z, to: stand_out * [1.0, 0.78][point.number.min(1)], is_goal }),
        Form::Doorway if is_goal && point.root.normal.x != 0.0 => {
            let (along, opening) = (point.root.normal, choke::opening(growing.terrain)?);
            let jamb = opening.min.dot(along).min(opening.max.dot(along));
            Some(Limit { along, to: jamb + stand_out * if point.number < 2 { 1.0 } else { 0.62 }, is_goal })
        }
        _ => None,
    }
}

pub(super) fn mound(mut spec: PieceSpec, lod: Lod) -> (Lump, Vec<Vertices>) {
    let (growing, root) = (spec.growing, spec.point.root);
    let mut height = spec.size * spec.rng.between(0.8, 1.1);
    if !matches!(growing.terrain.form, Form::Wall | Form::Doorway) {
        height = height.min(growing.options.stand_out(growing.value) * growing.terrain.scale);
    }
    let least = spec.size * 0.05;
    let mut lump = Lump::new(&mut spec, height.max(least));
    let mesh = |lump: &Lump| {
        let mut meshes = lump.meshes(spec.triangles, lod, spec.rng.clone());
        for at in meshes.iter_mut().flat_map(|one| &mut one.mesh.positions) {
            *at = growing.terrain.confined(*at);
        }
        meshes
    };
    let mut meshes = mesh(&lump);
    let Some(Limit { along, to, is_goal }) = limit(growing, &spec) else { return (lump, meshes) };
    // Its lobes and its sag change with its height, so a few rounds are needed.
    for _ in 0..6 {
        let reach = meshes.iter().flat_map(|one| &one.mesh.positions).map(|at| at.dot(along)).fold(f64::MIN, f64::max);
        if (is_goal || reach > to) && root.normal.dot(along) > 0.7 {
            lump.height = (lump.height + (to - reach) * 0.9).max(least);
            meshes = mesh(&lump);
        }
    }
    let to = to.max(root.at.dot(along) + least);
    for at in meshes.iter_mut().flat_map(|one| &mut one.mesh.positions) {
        *at -= along * (at.dot(along) - to).max(0.0);
    }
    (lump, meshes)
}

pub(super) fn clot(mut spec: PieceSpec) -> Vertices {
    egg(&spec.point.root, spec.size, spec.triangles, true, &mut spec.rng)
}
