//! Mounds, heaps, ridges and trunks, as distance fields that melt into the sheet and into each other.

use std::f64::consts::{PI, TAU};

use geometry::{Bounds, DVec3, triangle};

use super::bed::Bed;
use crate::grow::choke;
use crate::grow::growing::Growing;
use crate::grow::options::Form;
use crate::grow::plan::{Kind, Point};
use crate::grow::terrain::Spot;
use crate::noise::{Rng, blend, ramp};

/// The least of two distances, with a fillet this wide where they meet (Quilez's quadratic smooth minimum).
pub(super) fn melt(a: f64, b: f64, fillet: f64) -> f64 {
    let overlap = (fillet - (a - b).abs()).max(0.0) / fillet;
    a.min(b) - overlap * overlap * fillet / 4.0
}

#[derive(Clone, Copy)]
pub(super) struct Ball {
    pub(super) at: DVec3,
    pub(super) radius: f64,
}

/// What a ball sweeps on its way to being another.
#[derive(Clone, Copy)]
struct Limb {
    from: Ball,
    to: Ball,
}

impl Limb {
    fn distance(&self, at: DVec3) -> f64 {
        let way = self.to.at - self.from.at;
        let share = ((at - self.from.at).dot(way) / way.length_squared().max(1e-18)).clamp(0.0, 1.0);
        at.distance(self.from.at + way * share) - blend(self.from.radius, self.to.radius, share)
    }
}

pub(super) struct Swelling {
    pub(super) point: Point,
    /// In metres. For a lump it is the radius of its foot.
    pub(super) size: f64,
    /// Whether it stops a body.
    pub(super) is_firm: bool,
    /// Whether it is a pale cord between two lumps.
    pub(super) is_sinew: bool,
    /// The width of the fillet that joins it to the sheet.
    pub(super) fillet: f64,
    /// A chain of limbs, with no crease between them.
    body: Vec<Limb>,
    /// They leave creases.
    lobes: Vec<Ball>,
    /// Outside these it changes nothing.
    bounds: Bounds,
}

impl Swelling {
    fn new(point: &Point, size: f64, fillet: f64, spine: &[Ball], lobes: Vec<Ball>) -> Self {
        let boxes = spine.iter().chain(&lobes).map(|ball| Bounds::point(ball.at).grown(ball.radius));
        let bounds = Bounds::around(boxes).grown(fillet + 0.8 * size);
        let body = spine.windows(2).map(|pair| Limb { from: pair[0], to: pair[1] }).collect();
        Self { point: *point, size, is_firm: point.kind.takes_room(), is_sinew: false, fillet, body, lobes, bounds }
    }

    /// A place just inside a lump's top.
    fn crest(&self) -> DVec3 {
        let belly = self.body[0].to;
        belly.at + self.point.root.normal * 0.7 * belly.radius
    }

    pub(super) fn is_lump(&self) -> bool {
        matches!(self.point.kind, Kind::Heap | Kind::Mound)
    }

    /// Negative inside. `None` if the place is too far away to matter.
    pub(super) fn distance(&self, at: DVec3) -> Option<f64> {
        if !self.bounds.contains(at) {
            return None;
        }
        let mut distance = self.body.iter().map(|limb| limb.distance(at)).fold(f64::INFINITY, f64::min);
        for lobe in &self.lobes {
            distance = melt(distance, at.distance(lobe.at) - lobe.radius, 0.12 * self.size);
        }
        if self.is_lump() {
            // It must not come out at the back of a thin host.
            let behind = (self.point.root.at - at).dot(self.point.root.normal) - 0.12 * self.size;
            distance = -melt(-distance, -behind, 0.2 * self.size);
        }
        Some(distance)
    }
}

/// Those of the points that swell, and for each vein a ridge and a sinew between its two lumps.
pub(super) fn of(growing: &Growing, bed: &Bed, points: &[Point]) -> Vec<Swelling> {
    let mut swellings = Vec::new();
    for point in points {
        match point.kind {
            Kind::Heap | Kind::Mound => swellings.push(lump(growing, point)),
            Kind::Trunk => swellings.push(trunk(growing, point)),
            Kind::Clot => swellings.push(clot(growing, point)),
            Kind::Vein => swellings.extend(ridge(growing, bed, point)),
            _ => {}
        }
    }
    for point in points.iter().filter(|point| point.kind == Kind::Vein) {
        let lump_at = |at: DVec3| swellings.iter().find(|one| one.is_lump() && one.point.root.at == at);
        if let (Some(from), Some(to)) = (lump_at(point.root.at), lump_at(point.end)) {
            swellings.extend(sinew(growing, bed, point, [from, to]));
        }
    }
    swellings
}

/// How far a lump's top is from its root.
fn lump_height(growing: &Growing, point: &Point, natural: f64) -> f64 {
    let (terrain, root) = (growing.terrain, point.root);
    let stand_out = growing.stand_out();
    let is_heap = point.kind == Kind::Heap;
    match terrain.form {
        Form::Wall if is_heap => stand_out * if point.number == 0 { 1.0 } else { 0.78 } - root.at.z,
        Form::Wall => natural.min(0.8 * stand_out - root.at.z.min(0.4 * stand_out)),
        Form::Doorway if is_heap && root.normal.x != 0.0 => stand_out * if point.number < 2 { 1.0 } else { 0.62 },
        Form::Doorway => natural,
        Form::Thing | Form::Floor | Form::Ceiling => natural.min(stand_out * terrain.scale),
    }
}

/// A sac that hangs from high on its foot, with its weight low and lobes all over.
fn lump(growing: &Growing, point: &Point) -> Swelling {
    let (terrain, root) = (growing.terrain, point.root);
    let mut rng = point.rng(growing.options.seed);
    // On a doorway a mound is no more than a body can brush past.
    let is_on_doorway = terrain.form == Form::Doorway && point.kind == Kind::Mound;
    let is_beside_the_way = is_on_doorway && root.at.y < terrain.tallest + 0.3 * terrain.scale;
    // The fillet hides part of a mound, so it is larger than one that stands alone.
    let size = growing.size(point)
        * if is_beside_the_way {
            0.6
        } else if point.kind == Kind::Mound {
            1.2
        } else {
            1.0
        };
    let height = lump_height(growing, point, size * rng.between(0.6, 0.9)).max(0.1 * size);

    let down = DVec3::NEG_Y.reject_from_normalized(root.normal);
    let aside = root.towards(rng.unit() * TAU) * size * blend(0.5, 0.2, down.length());
    // A tall heap with a slim belly and a short neck reads as a snout.
    let radius = (0.6 * size).max(if terrain.form == Form::Wall { 0.52 * height } else { 0.0 });
    let hang = (0.62 * size).max(1.1 * height);
    let neck = Ball { at: root.lifted(-0.12 * size) - down * hang - aside, radius: 0.36 * size };
    // A belly that sank under the height of a step would take no room.
    let sag = down * (0.2 * size + 0.22 * height).min((root.at.y - terrain.step - 0.5 * radius).max(0.0));
    let belly = Ball { at: root.lifted(0.9 * height - radius) + sag + aside * 0.6, radius };
    let foot = Ball {
        at: root.lifted((0.45 * height - radius).min(0.0)) + sag * 0.7,
        radius: radius * blend(1.08, 1.25, ramp(0.6, 1.5, height / size)),
    };

    let mut lobes = Vec::new();
    let first = rng.unit() * TAU;
    for number in 0..if point.kind == Kind::Heap { 9 } else { 3 } {
        let along = rng.unit();
        let core = foot.at.lerp(belly.at, along);
        let out = (root.towards(first + f64::from(number) * 2.4) + root.normal * along * 0.8 + down * 0.3).normalize();
        let own = size * rng.between(0.24, 0.42);
        let at = core + out * (radius - 0.25 * own);
        let excess = (at - root.at).dot(root.normal) + own - height;
        lobes.push(Ball { at: at - root.normal * excess.max(0.0), radius: own });
    }
    let fillet = (0.5 * size).min(0.6 * height).min(0.32 * terrain.scale);
    let mut lump = Swelling::new(point, size, fillet, &[neck, belly, foot], lobes);
    lump.is_firm = !is_on_doorway;
    lump
}

fn trunk(growing: &Growing, point: &Point) -> Swelling {
    const SEGMENTS: u32 = 12;
    let size = growing.size(point);
    let phase = point.rng(growing.options.seed ^ 1).unit() * TAU;
    let ball = |segment: u32| {
        let share = f64::from(segment) / f64::from(SEGMENTS);
        let width = 1.04 - 0.4 * libm::sin(share * PI).sqrt() + 0.1 * libm::sin(share * 11.0 + phase);
        Ball { at: choke::along_trunk(point, growing.options.seed, share.min(0.9999)), radius: size * width }
    };
    let spine: Vec<Ball> = (0..=SEGMENTS).map(ball).collect();
    Swelling::new(point, size, 1.1 * size, &spine, Vec::new())
}

fn clot(growing: &Growing, point: &Point) -> Swelling {
    let size = growing.size(point);
    let top = Ball { at: point.root.at + DVec3::Y * 0.3 * size, radius: 0.55 * size };
    let bottom = Ball { at: point.root.at - DVec3::Y * 0.45 * size, radius: 0.8 * size };
    Swelling::new(point, size, 0.6 * size, &[top, bottom], Vec::new())
}

/// A cord that is stretched from one lump to another, and flares into both.
fn sinew(growing: &Growing, bed: &Bed, point: &Point, lumps: [&Swelling; 2]) -> Option<Swelling> {
    const SEGMENTS: u32 = 6;
    let terrain = growing.terrain;
    let [from, to] = lumps.map(Swelling::crest);
    let length = from.distance(to);
    let face_each_other = lumps[0].point.root.normal.dot(lumps[1].point.root.normal) < -0.5;
    let is_in_reach = (0.4..2.0).contains(&(length / terrain.scale));
    if face_each_other || !is_in_reach || terrain.surface.cast(from, to - from, 1.0).is_some() {
        return None;
    }
    let sag = 0.6 * terrain.free_run(from.midpoint(to), DVec3::NEG_Y, 0.2 * length);
    // Any thinner, and the lattice would break it.
    let radius = 1.05 * bed.cell;
    let mut spine = Vec::new();
    for segment in 0..=SEGMENTS {
        let share = f64::from(segment) / f64::from(SEGMENTS);
        let slack = 4.0 * share * (1.0 - share);
        spine.push(Ball { at: from.lerp(to, share) - DVec3::Y * sag * slack, radius: radius * blend(2.2, 1.0, slack) });
    }
    Some(Swelling { is_sinew: true, ..Swelling::new(point, radius, 2.0 * radius, &spine, Vec::new()) })
}

/// A cord under the sheet. It crawls from its root towards its end, and on past it.
fn ridge(growing: &Growing, bed: &Bed, point: &Point) -> Option<Swelling> {
    let terrain = growing.terrain;
    let mut rng = Rng::new(growing.options.seed, "ridge", point.number);
    let length = growing.size(point);
    let step = 0.05 * terrain.scale;
    let radius = (0.02 * terrain.scale + 0.016 * length).max(bed.thickness);
    let phase = rng.unit() * TAU;

    let mut spot: Spot = point.root;
    let mut heading = spot.towards(rng.unit() * TAU);
    let mut has_arrived = point.end == spot.at;
    let mut path = vec![spot.at];
    let steps = ((length / step) as u32).min(400);
    for taken in 0..steps {
        has_arrived |= spot.at.distance(point.end) < 3.0 * step;
        let pull = if has_arrived { DVec3::ZERO } else { (point.end - spot.at).normalize_or_zero() * 0.45 };
        let snake = spot.normal.cross(heading) * 0.3 * libm::sin(f64::from(taken) * 0.45 + phase);
        let wanted = (heading + pull + snake).reject_from_normalized(spot.normal).normalize_or(heading);
        let Some(next) = terrain.crawl(&spot, wanted, step) else { break };
        (spot, heading) = next;
        path.push(spot.at);
    }
    if path.len() < 6 {
        return None;
    }
    let mut spine: Vec<Ball> = Vec::new();
    for (index, &at) in path.iter().enumerate() {
        let taper = blend(1.25, 0.6, index as f64 / path.len() as f64);
        let is_on_line = |next: &DVec3| {
            spine
                .last()
                .is_some_and(|last| triangle::closest_on_segment(last.at, *next, at).distance(at) < 0.1 * radius)
        };
        if !path.get(index + 1).is_some_and(is_on_line) {
            spine.push(Ball { at, radius: radius * taper });
        }
    }
    Some(Swelling::new(point, radius, 0.6 * radius, &spine, Vec::new()))
}
