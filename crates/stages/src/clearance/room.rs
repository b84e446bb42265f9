//! The band and the silhouette of a model on its host.

use geometry::band::{self, Band};
use geometry::silhouette::Silhouette;
use geometry::{Bounds, Triangle, dvec3};
use model::Model;

use super::Kind;
use crate::subject::{Subject, Unknown};
use crate::{Mark, Pattern};

const RAY_SPACING_M: f64 = 0.05;
/// A host 100 m square.
const MOST_RAYS: usize = 4_000_000;

#[derive(Debug)]
pub(crate) struct Room {
    /// The host and the layer together.
    pub(crate) band: Band,
    host: Band,
    layer: Band,
    /// The host's extent along X.
    across: (f64, f64),
    heights: (f64, f64),
    square: f64,
}

#[derive(Debug)]
pub(crate) struct Sight {
    /// The number of rays that miss the host.
    pub(crate) past_host: usize,
    pub(crate) past_layer: Silhouette,
}

fn near_triangles(model: &Model) -> impl Iterator<Item = Triangle> + '_ {
    model.near().flat_map(|part| part.mesh.iter())
}

fn firm_triangles<'a>(model: &'a Model, soft: Option<&'a Pattern>) -> impl Iterator<Item = Triangle> + 'a {
    let is_soft = move |node| soft.zip(model.name_of(node)).is_some_and(|(pattern, name)| pattern.is_match(name));
    model.near().filter(move |part| !is_soft(part.node)).flat_map(move |part| {
        part.primitives.iter().flat_map(move |primitive| {
            let marks = model.attribute(primitive, "_SOFT");
            let is_firm = move |&index: &usize| {
                marks.is_none_or(|marks| part.mesh.triangles[index].iter().any(|&corner| marks.at(corner).x == 0.0))
            };
            primitive.triangles.clone().filter(is_firm).map(|index| part.mesh.triangle(index))
        })
    })
}

impl Subject<'_> {
    pub(crate) fn room(&self) -> Result<&Room, Unknown> {
        let measure = || {
            let (game, host) = (self.case.game, self.host()?.map(|host| &host.model));
            let (low, high) = (game.named("step")?, game.named("tallest")?);
            let soft = self.case.rules.clearance.as_ref().and_then(|options| options.soft.as_ref());
            let layer = Band::new(firm_triangles(self.model, soft), low, high);
            let bounds = host.map_or(self.bounds(), Model::bounds);
            let host = Band::new(host.into_iter().flat_map(near_triangles), low, high);
            let square = game.named("square").unwrap_or(0.0);
            Ok(Room {
                band: host.joined(&layer),
                host,
                layer,
                across: (bounds.min.x, bounds.max.x),
                heights: (low, high),
                square,
            })
        };
        self.room.get_or_init(measure).as_ref().map_err(Clone::clone)
    }

    /// A model with no host is its own.
    pub(crate) fn sight(&self) -> Result<&Sight, Unknown> {
        let measure = || {
            let host = self.host()?.map_or(self.model, |host| &host.model);
            let bounds = Some(host.bounds())
                .filter(|bounds| !bounds.is_empty())
                .ok_or("its host has no triangles".to_owned())?;
            let mut rays = Silhouette::over(&bounds, RAY_SPACING_M, MOST_RAYS)
                .ok_or("its host is over 100 m square".to_owned())?;
            rays.block(near_triangles(host));
            let past_host = rays.open_rays().count();
            rays.block(near_triangles(self.model));
            Ok(Sight { past_host, past_layer: rays })
        };
        self.sight.get_or_init(measure).as_ref().map_err(Clone::clone)
    }
}

impl Room {
    /// `corridor_m` or `gap_m`.
    pub(crate) fn width(&self, kind: Kind) -> f64 {
        match kind {
            Kind::Wall => (self.square - 2.0 * self.band.way()).max(0.0),
            Kind::Doorway => self.gap_in(&self.band),
        }
    }

    pub(super) fn gap_in(&self, band: &Band) -> f64 {
        band.gap(self.across.0, self.across.1).map_or(0.0, |(left, right)| right - left)
    }

    pub(super) fn opening(&self) -> Option<(f64, f64)> {
        self.band.gap(self.across.0, self.across.1)
    }

    /// The band that the host would have with other triangles on it.
    pub(super) fn with_layer(&self, triangles: impl Iterator<Item = Triangle>) -> Band {
        self.host.joined(&Band::new(triangles, self.heights.0, self.heights.1))
    }

    pub(super) fn boxes(&self, kind: Kind, is_shut: bool) -> Vec<Bounds> {
        match kind {
            Kind::Wall => band::wall_boxes(&self.host, &self.layer, self.square, self.heights.1),
            Kind::Doorway => band::doorway_boxes(&self.host, &self.layer, self.across, self.heights.1, is_shut),
        }
    }

    pub(super) fn mark(&self, kind: Kind) -> Mark {
        let height = (self.heights.0 + self.heights.1) / 2.0;
        let (left, right) = self.opening().unwrap_or((0.0, 0.0));
        match kind {
            Kind::Wall => Mark::Span(dvec3(0.0, height, 0.0), dvec3(0.0, height, self.band.way())),
            Kind::Doorway => Mark::Span(dvec3(left, height, 0.0), dvec3(right, height, 0.0)),
        }
    }
}
