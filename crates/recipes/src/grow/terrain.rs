//! The host, as something to crawl over.

use std::collections::BTreeMap;

use geometry::band::Band;
use geometry::{Bounds, DVec3, Surface, triangle};
use model::Model;

use super::options::Form;

/// A place on the host.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Spot {
    pub(super) at: DVec3,
    pub(super) normal: DVec3,
}

impl Spot {
    pub(super) fn lifted(&self, height: f64) -> DVec3 {
        self.at + self.normal * height
    }

    /// A direction along the surface. Angles turn anticlockwise seen from outside, and on a wall 0 is up.
    pub(super) fn towards(&self, angle: f64) -> DVec3 {
        let guide = if self.normal.y.abs() < 0.9 { DVec3::Y } else { DVec3::X };
        let (first, (sin, cos)) = (guide.reject_from_normalized(self.normal).normalize(), libm::sincos(angle));
        first * cos + self.normal.cross(first) * sin
    }
}

/// How a cloth laid from a spot in one direction lies.
pub(super) struct Drape {
    /// The host's height above the spot's plane, at each step from the spot.
    heights: Vec<f64>,
    step: f64,
    pub(super) length: f64,
    /// The host falls away there, and does not rise.
    pub(super) ends_at_a_drop: bool,
}

impl Drape {
    pub(super) fn height(&self, distance: f64) -> f64 {
        let place = (distance / self.step).clamp(0.0, (self.heights.len() - 1) as f64);
        crate::noise::blend(self.heights[place.floor() as usize], self.heights[place.ceil() as usize], place.fract())
    }
}

pub(super) struct Terrain {
    pub(super) surface: Surface,
    pub(super) form: Form,
    pub(super) bounds: Bounds,
    /// Nothing under this height is seen.
    pub(super) ground: f64,
    /// Sizes are given for a wall. This fits them to the host.
    pub(super) scale: f64,
    pub(super) square: f64,
    /// A body steps over what is lower than this.
    pub(super) step: f64,
    /// And it walks under what is higher than this.
    pub(super) tallest: f64,
}

impl Terrain {
    pub(super) fn new(host: &Model, form: Form, sizes: &BTreeMap<&str, f64>) -> Result<Self, String> {
        let has_area = |one: &geometry::Triangle| triangle::normal(one).try_normalize().is_some();
        let surface: Surface = host.near().flat_map(|part| part.mesh.iter()).filter(has_area).collect();
        if surface.triangles().is_empty() {
            return Err("it draws no triangle that has an area".into());
        }
        let bounds = surface.bounds();
        let (size, reach) = (bounds.size().length(), bounds.min.abs().max(bounds.max.abs()).max_element());
        // Past these, the file's 32-bit positions cannot hold a film.
        if size < 0.01 || reach > 500.0 {
            return Err(format!(
                "it is {size:.3} m across and reaches {reach:.3} m from its origin; a host is from 1 cm across, and within 500 m"
            ));
        }
        let area: f64 = surface.triangles().iter().map(triangle::area).sum();
        let of_thing = libm::pow(area / 24.0, 0.3).min(size / 2.6);
        let size_of = |name: &str, default: f64| sizes.get(name).copied().unwrap_or(default);
        Ok(Self {
            form,
            ground: bounds.min.y.min(0.0),
            scale: if form == Form::Thing { of_thing } else { (size / 4.2).min(1.0).max(size / 7.0) },
            square: size_of("square", bounds.size().x),
            step: size_of("step", 0.3),
            tallest: size_of("tallest", 2.4),
            surface,
            bounds,
        })
    }

    pub(super) fn band(&self, triangles: impl IntoIterator<Item = geometry::Triangle>) -> Band {
        Band::new(triangles, self.step, self.tallest)
    }

    pub(super) fn own_band(&self) -> Band {
        self.band(self.surface.triangles().iter().copied())
    }

    /// Where a ray lands, with the normal on the ray's side.
    pub(super) fn land(&self, from: DVec3, direction: DVec3, limit: f64) -> Option<Spot> {
        let hit = self.surface.cast(from, direction, limit)?;
        let normal = triangle::normal(&self.surface.triangles()[hit.triangle]).normalize();
        Some(Spot { at: from + direction * hit.distance, normal: normal * -normal.dot(direction).signum() })
    }

    /// How far a ray runs before it meets the host or the ground.
    pub(super) fn free_run(&self, from: DVec3, direction: DVec3, limit: f64) -> f64 {
        let to_ground = if direction.y < 0.0 { (self.ground - from.y) / direction.y } else { limit };
        self.surface.cast(from, direction, limit).map_or(limit, |hit| hit.distance).min(to_ground.max(0.0))
    }

    /// Whether a place is in the host's own square, and not in the rock or the next tile.
    pub(super) fn is_in_view(&self, point: DVec3) -> bool {
        let within = |axis: usize| (self.bounds.min[axis]..=self.bounds.max[axis]).contains(&point[axis]);
        point.y > self.ground
            && match self.form {
                Form::Thing => true,
                Form::Wall => within(0) && within(1) && point.z > self.bounds.min.z,
                Form::Doorway => within(0) && within(1),
                Form::Floor => within(0) && within(2),
                Form::Ceiling => within(0) && within(2) && point.y < self.bounds.max.y,
            }
    }

    /// Presses a place against the floor, and on a wall against the ceiling too.
    pub(super) fn confined(&self, point: DVec3) -> DVec3 {
        let roof = if matches!(self.form, Form::Wall | Form::Doorway) { self.bounds.max.y } else { f64::INFINITY };
        point.with_y(point.y.min(roof).max(self.ground))
    }

    /// Whether an eye could be found by leaving in this direction.
    pub(super) fn leads_out(&self, from: DVec3, direction: DVec3) -> bool {
        match self.form {
            Form::Thing | Form::Doorway => from.y + direction.y * 0.5 * self.scale > self.ground,
            Form::Wall => direction.z > 0.1,
            Form::Floor => direction.y > 0.1,
            Form::Ceiling => direction.y < -0.1,
        }
    }

    /// It bridges joints and follows curves, and stops at a rise or a drop.
    pub(super) fn drape(&self, spot: &Spot, direction: DVec3, length: f64) -> Drape {
        const STEPS: usize = 12;
        let (step, relief) = (length / STEPS as f64, 0.05 * self.scale);
        let mut drape = Drape { heights: vec![0.0], step, length, ends_at_a_drop: false };
        for taken in 0..STEPS {
            let (height, start) = (drape.heights[taken], taken as f64 * step);
            let above = spot.lifted(height + relief) + direction * start;
            let depth = |from: DVec3| Some(self.surface.cast(from, -spot.normal, 2.4 * relief)?.distance);
            // Along a joint, it rests on the stones to either side.
            let under = |ahead: f64| {
                let (from, aside) = (above + direction * ahead, spot.normal.cross(direction) * relief * 0.6);
                let banks = depth(from + aside).zip(depth(from - aside)).map(|(left, right)| left.max(right));
                depth(from).into_iter().chain(banks).reduce(f64::min)
            };
            if let Some(rise) = self.surface.cast(above, direction, step) {
                drape.length = start + rise.distance;
                break;
            }
            match (under(step), under(step + relief)) {
                (Some(here), Some(next)) => drape.heights.push(height + relief - here.min(next.max(relief))),
                (Some(here), None) | (None, Some(here)) => drape.heights.push(height + relief - here),
                (None, None) => {
                    let held = (1..8).take_while(|&part| under(step * f64::from(part) / 8.0).is_some()).count();
                    (drape.length, drape.ends_at_a_drop) = (start + step * held as f64 / 8.0, true);
                    break;
                }
            }
        }
        drape.length = drape.length.max(length * 0.01);
        drape
    }

    /// One step along the surface, which climbs an inner corner and wraps round an outer one. It gives the new heading.
    pub(super) fn crawl(&self, spot: &Spot, heading: DVec3, step: f64) -> Option<(Spot, DVec3)> {
        let (above, normal) = (spot.lifted(step * 0.6), spot.normal);
        let ahead = above + heading * step;
        let (next, onward) = if let Some(wall) = self.land(above, heading, step) {
            (wall, heading + normal)
        } else if let Some(ground) = self.land(ahead, -normal, step * 1.1) {
            (ground, heading)
        } else if let Some(past_a_joint) = self.land(ahead + heading * step * 0.7, -normal, step * 1.1) {
            (past_a_joint, heading)
        } else {
            let round_an_edge = self.land(ahead - normal * step * 0.9, -heading, step * 2.0)?;
            (round_an_edge, heading - normal)
        };
        let onward = onward.reject_from_normalized(next.normal).try_normalize()?;
        self.is_in_view(next.lifted(step * 0.1)).then_some((next, onward))
    }
}
