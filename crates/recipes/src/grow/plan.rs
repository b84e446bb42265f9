//! Where each piece is rooted, and the value at which it appears. Nothing here knows the value that is being built.

use std::f64::consts::TAU;

use geometry::{DVec3, dvec3};

use super::choke;
use super::options::{Form, Grow, Style};
use super::sites::{self, Place, Site};
use super::terrain::{Spot, Terrain};
use crate::noise::Rng;

/// The share of a kind's points that appear at its threshold.
const EARLY: f64 = 0.4;

/// Its names and its order seed each piece's random numbers, so neither may change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Kind {
    Film,
    Vein,
    Heap,
    Mound,
    Bone,
    Ribs,
    Polyp,
    Rope,
    Thread,
    Trunk,
    Web,
    Clot,
}

impl Kind {
    pub(super) fn takes_room(self) -> bool {
        matches!(self, Self::Heap | Self::Mound | Self::Trunk | Self::Clot)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Point {
    pub(super) kind: Kind,
    /// Among those of its kind.
    pub(super) number: usize,
    pub(super) root: Spot,
    /// The other root of what spans.
    pub(super) end: DVec3,
    /// It is there at this value and above.
    pub(super) score: f64,
}

impl Point {
    pub(super) fn new(kind: Kind, number: usize, root: Spot, score: f64) -> Self {
        Self { kind, number, root, end: root.at, score }
    }

    pub(super) fn rng(&self, seed: u64) -> Rng {
        Rng::new(seed, &format!("{:?}", self.kind), self.number)
    }
}

/// In order of score.
pub(super) fn plan(options: &Grow, terrain: &Terrain) -> Result<Vec<Point>, String> {
    plan_on(options, terrain, sites::scatter(terrain, options.seed))
}

/// Each kind takes the first of these sites that suit it.
pub(super) fn plan_on(options: &Grow, terrain: &Terrain, sites: Vec<Site>) -> Result<Vec<Point>, String> {
    if sites.is_empty() {
        return Err("none of its faces looks outward on a side that is grown over; check `form` and its normals".into());
    }
    let mut planner = Planner { options, terrain, sites, points: Vec::new() };
    match terrain.form {
        Form::Wall => planner.wall_heaps()?,
        Form::Doorway => planner.points = choke::plan(options, terrain)?,
        Form::Thing | Form::Floor | Form::Ceiling => {}
    }
    planner.film_and_veins();
    planner.mounds_and_bones();
    planner.polyps_and_curtains();
    let mut points = planner.points;
    points.sort_by(|a, b| a.score.total_cmp(&b.score).then((a.number, a.kind).cmp(&(b.number, b.kind))));
    // Any value above 0 has a file, and a file needs a piece.
    points.first_mut().ok_or("it has no place for any kind of piece")?.score = 0.0;
    Ok(points)
}

pub(super) fn reached(mut points: Vec<Point>, value: f64) -> Vec<Point> {
    points.retain(|point| point.score <= value + 1e-9);
    points
}

struct Planner<'a> {
    options: &'a Grow,
    terrain: &'a Terrain,
    sites: Vec<Site>,
    points: Vec<Point>,
}

impl Planner<'_> {
    fn count(&self, kind: Kind) -> usize {
        let share = match (self.terrain.form, kind) {
            // A sheet covers a doorway as thickly as a wall.
            (Form::Doorway, Kind::Mound | Kind::Vein) if self.options.style == Style::Sheet => 1.0,
            // The choke takes most of the budget.
            (Form::Doorway, Kind::Film) => 0.7,
            (Form::Doorway, _) => 0.4,
            (Form::Ceiling, Kind::Rope | Kind::Thread) | (Form::Floor, Kind::Polyp) => 1.7,
            _ => (self.terrain.scale + 0.15).clamp(0.65, 1.0),
        };
        (self.options.params(kind).count as f64 * share).ceil() as usize
    }

    /// Spreads a kind's ranks over the values from its threshold to 1.
    fn score(&self, kind: Kind, rank: usize) -> f64 {
        let lateness = (rank as f64 / self.count(kind) as f64 - EARLY).max(0.0) / (1.0 - EARLY);
        crate::noise::blend(self.options.params(kind).from, 1.0, lateness)
    }

    fn size(&self, kind: Kind) -> f64 {
        self.options.params(kind).size[1] * self.terrain.scale
    }

    fn of_kind(&self, kind: Kind) -> Vec<Point> {
        self.points.iter().filter(|point| point.kind == kind).copied().collect()
    }

    /// Takes the best sites that suit and are `spacing` apart. `suits` gives the other root. Where too few do, the
    /// spacing narrows and `suits` is told to be lenient.
    fn choose(&mut self, kind: Kind, spacing: f64, suits: impl Fn(&Self, &Site, bool) -> Option<DVec3>) {
        let mut chosen = self.of_kind(kind);
        self.points.retain(|point| point.kind != kind);
        for (spacing, is_lenient) in [(spacing, false), (spacing * 0.6, false), (spacing * 0.35, true)] {
            for site in &self.sites {
                let is_clear = chosen.iter().all(|other| other.root.at.distance(site.spot.at) > spacing);
                if chosen.len() < self.count(kind)
                    && is_clear
                    && let Some(end) = suits(self, site, is_lenient)
                {
                    chosen.push(Point {
                        end,
                        ..Point::new(kind, chosen.len(), site.spot, self.score(kind, chosen.len()))
                    });
                }
            }
        }
        self.points.extend(chosen);
    }

    /// The share of a disc round a spot that lies on the host.
    fn breadth(&self, spot: &Spot, radius: f64) -> f64 {
        let reach = |spoke| self.terrain.drape(spot, spot.towards(f64::from(spoke) * TAU / 6.0 + 0.4), radius).length;
        (0..6).map(reach).sum::<f64>() / (6.0 * radius)
    }

    fn is_in_a_heap(&self, at: DVec3) -> bool {
        let reach = self.size(Kind::Heap) * 1.05;
        self.points.iter().any(|point| point.kind == Kind::Heap && point.root.at.distance(at) < reach)
    }

    /// One in each half of the square, so that each half's collision box has something in it.
    fn wall_heaps(&mut self) -> Result<(), String> {
        let (bounds, params) = (self.terrain.bounds, self.options.params(Kind::Heap));
        let (low, high) = (self.terrain.step, self.terrain.tallest.min(bounds.max.y));
        let first_side = if Rng::new(self.options.seed, "side", 0).unit() < 0.5 { -1.0 } else { 1.0 };
        for number in 0..params.count {
            let mut rng = Rng::new(self.options.seed, "heap", number);
            let (side, rise) = [(first_side, [0.25, 0.4]), (-first_side, [0.4, 0.72])][number % 2];
            let root = (0..50).find_map(|_| {
                let x = bounds.center().x + side * bounds.size().x * rng.between(0.17, 0.25);
                let y = low + (high - low) * rng.between(rise[0], rise[1]);
                let spot = self.terrain.land(dvec3(x, y, bounds.max.z + 1.0), DVec3::NEG_Z, f64::INFINITY)?;
                Some(Spot { normal: DVec3::Z, ..spot })
            });
            let root = root.ok_or("it has no face towards +Z at the height of a body, as a wall does")?;
            self.points.push(Point::new(Kind::Heap, number, root, params.from));
        }
        Ok(())
    }

    fn film_and_veins(&mut self) {
        let radius = self.size(Kind::Film) * 0.4;
        // A heap swells out of a film that was there first.
        if self.terrain.form == Form::Wall {
            for heap in self.of_kind(Kind::Heap).iter().take(self.count(Kind::Film)) {
                self.points.push(Point::new(Kind::Film, heap.number, heap.root, self.score(Kind::Film, heap.number)));
            }
        }
        self.choose(Kind::Film, radius * 2.9, |planner, site, is_lenient| {
            (is_lenient || planner.breadth(&site.spot, radius) > 0.6).then_some(site.spot.at)
        });
        for (number, film) in self.of_kind(Kind::Film).iter().cycle().take(self.count(Kind::Vein)).enumerate() {
            self.points.push(Point::new(Kind::Vein, number, film.root, self.score(Kind::Vein, number).max(film.score)));
        }
    }

    fn mounds_and_bones(&mut self) {
        let radius = self.size(Kind::Mound);
        let is_doorway = self.terrain.form == Form::Doorway;
        self.choose(Kind::Mound, radius * 1.8, |planner, Site { spot, .. }, is_lenient| {
            let is_overhead = spot.at.y > planner.terrain.tallest + radius * 1.5;
            let is_on_face = planner.options.style == Style::Sheet && spot.normal.z.abs() > 0.9;
            let is_in_the_way = is_doorway && !is_overhead && !is_on_face;
            let has_footing = || is_lenient || planner.breadth(spot, radius * 0.7) > 0.75;
            (!is_in_the_way && !planner.is_in_a_heap(spot.at) && has_footing()).then_some(spot.at)
        });
        let lumps = [self.of_kind(Kind::Heap), self.of_kind(Kind::Mound)].concat();
        for (number, lump) in lumps.iter().take(self.count(Kind::Bone)).enumerate() {
            let kind = if number == 0 && !is_doorway { Kind::Ribs } else { Kind::Bone };
            self.points.push(Point::new(kind, number, lump.root, self.score(Kind::Bone, number).max(lump.score)));
        }
    }

    fn polyps_and_curtains(&mut self) {
        let run = |planner: &Self, spot: &Spot, direction, limit| {
            planner.terrain.free_run(spot.lifted(limit * 0.02), direction, limit) / limit
        };
        let height = self.size(Kind::Polyp);
        self.choose(Kind::Polyp, height * 0.4, |planner, Site { spot, place, .. }, _| {
            let is_level = matches!(place, Place::Top | Place::Ledge);
            let is_covered = || {
                let reach = planner.size(Kind::Mound) * 0.8;
                planner.of_kind(Kind::Mound).iter().any(|mound| mound.root.at.distance(spot.at) < reach)
            };
            (is_level && !planner.is_in_a_heap(spot.at) && !is_covered() && run(planner, spot, DVec3::Y, height) > 0.9)
                .then_some(spot.at)
        });

        let drop = self.size(Kind::Thread) * 0.5;
        let overhangs: Vec<DVec3> = (self.sites.iter())
            .filter(|site| site.place == Place::Underside && run(self, &site.spot, DVec3::NEG_Y, drop) > 0.9)
            .map(|site| site.spot.at)
            .collect();
        let span = self.size(Kind::Rope);
        self.choose(Kind::Rope, span, |planner, Site { spot, .. }, _| {
            let spans = |other: &&DVec3| {
                let (way, from) = (*other - spot.at, spot.at - DVec3::Y * drop * 0.5);
                (span * 0.9..span * 2.0).contains(&way.length())
                    && way.y.abs() < way.length() * 0.5
                    && planner.terrain.surface.cast(from, way, 1.0).is_none()
            };
            if !overhangs.contains(&spot.at) {
                return None;
            }
            overhangs.iter().find(spans).copied()
        });
        self.choose(Kind::Thread, drop * 0.5, |_, site, _| overhangs.contains(&site.spot.at).then_some(site.spot.at));
    }
}
