//! The room that a model on its host leaves for a body to walk through.

use geometry::band::{self, Band};
use geometry::{Bounds, Mark, Triangle, dvec3};
use model::Model;

use super::{Kind, Subject};
use crate::core::{Pattern, Skipped};

#[derive(Debug)]
pub(crate) struct Walkway {
    /// The host and the layer together.
    pub(crate) band: Band,
    host: Band,
    layer: Band,
    /// The host's extent along X.
    left: f64,
    right: f64,
    /// The heights that the band is clipped to.
    step: f64,
    tallest: f64,
    square: f64,
}

pub(super) fn near_triangles(model: &Model) -> impl Iterator<Item = Triangle> + '_ {
    model.near().flat_map(|part| part.mesh.iter())
}

/// Those that a body cannot brush through.
fn firm_triangles(model: &Model, soft: Option<&Pattern>) -> Vec<Triangle> {
    let mut firm = Vec::new();
    for part in model.near() {
        if soft.zip(model.name_of(part.node)).is_some_and(|(pattern, name)| pattern.matches_name(name)) {
            continue;
        }
        for primitive in part.primitives.iter() {
            let softness = model.attribute(primitive, "_SOFT");
            for index in primitive.triangles.clone() {
                let corners = part.mesh.triangles[index];
                let is_soft = softness.is_some_and(|values| corners.iter().all(|&corner| values.at(corner).x != 0.0));
                if !is_soft {
                    firm.push(part.mesh.triangle(index));
                }
            }
        }
    }
    firm
}

impl Subject<'_> {
    pub(crate) fn walkway(&self) -> Result<&Walkway, Skipped> {
        self.derived.walkway.get_or_init(|| Walkway::of(self)).as_ref().map_err(Clone::clone)
    }
}

impl Walkway {
    fn of(subject: &Subject) -> Result<Self, Skipped> {
        let host_model = subject.host()?.map(|host| &host.model);
        let (step, tallest) = (subject.game.named("step")?, subject.game.named("tallest")?);
        let layer = Band::new(firm_triangles(subject.model, subject.settings.soft), step, tallest);
        let host = Band::new(host_model.into_iter().flat_map(near_triangles), step, tallest);
        let bounds = host_model.map_or(subject.bounds(), Model::bounds);
        Ok(Self {
            band: host.joined(&layer),
            host,
            layer,
            left: bounds.min.x,
            right: bounds.max.x,
            step,
            tallest,
            square: subject.game.named("square").unwrap_or(0.0),
        })
    }

    /// `corridor_m` or `gap_m`.
    pub(crate) fn width(&self, kind: Kind) -> f64 {
        match kind {
            Kind::Wall => (self.square - 2.0 * self.band.way()).max(0.0),
            Kind::Doorway => self.gap_in(&self.band),
        }
    }

    pub(crate) fn gap_in(&self, band: &Band) -> f64 {
        band.gap(self.left, self.right).map_or(0.0, |(left, right)| right - left)
    }

    /// The widest free stretch of X.
    pub(crate) fn opening(&self) -> Option<(f64, f64)> {
        self.band.gap(self.left, self.right)
    }

    /// The band that the host would have with other triangles on it.
    pub(crate) fn with_layer(&self, triangles: impl Iterator<Item = Triangle>) -> Band {
        self.host.joined(&Band::new(triangles, self.step, self.tallest))
    }

    pub(crate) fn boxes(&self, kind: Kind, is_shut: bool) -> Vec<Bounds> {
        match kind {
            Kind::Wall => band::wall_boxes(&self.host, &self.layer, self.square, self.tallest),
            Kind::Doorway => {
                band::doorway_boxes(&self.host, &self.layer, (self.left, self.right), self.tallest, is_shut)
            }
        }
    }

    pub(crate) fn mark(&self, kind: Kind) -> Mark {
        let height = self.step.midpoint(self.tallest);
        let (left, right) = self.opening().unwrap_or((0.0, 0.0));
        match kind {
            Kind::Wall => Mark::Span(dvec3(0.0, height, 0.0), dvec3(0.0, height, self.band.way())),
            Kind::Doorway => Mark::Span(dvec3(left, height, 0.0), dvec3(right, height, 0.0)),
        }
    }
}
