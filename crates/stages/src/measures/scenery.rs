//! The near triangles of a model and its host as one mesh, for the measures that ask what an eye can see.

use geometry::Mesh;
use geometry::sight::{Occluder, Occluders};
use model::{Alpha, Json, Model, Part};

use crate::core::Skipped;
use crate::subject::Subject;

pub(super) struct Scenery<'a> {
    /// The model's triangles, then the host's.
    pub(super) mesh: Mesh,
    own_triangles: usize,
    spans: Vec<Span<'a>>,
}

struct Span<'a> {
    model: &'a Model,
    part: &'a Part,
    first_triangle: usize,
}

/// Where a triangle of the scenery came from.
pub(super) struct Source<'a> {
    pub(super) model: &'a Model,
    pub(super) part: &'a Part,
    /// In the part's mesh.
    pub(super) triangle: usize,
}

impl<'a> Scenery<'a> {
    pub(super) fn of(subject: &Subject<'a>) -> Result<Self, Skipped> {
        let mut scenery = Self { mesh: Mesh::default(), own_triangles: 0, spans: Vec::new() };
        scenery.add(subject.model);
        scenery.own_triangles = scenery.mesh.triangles.len();
        if let Some(host) = subject.host()? {
            scenery.add(&host.model);
        }
        Ok(scenery)
    }

    fn add(&mut self, model: &'a Model) {
        for part in model.near() {
            self.spans.push(Span { model, part, first_triangle: self.mesh.triangles.len() });
            self.mesh.append(&part.mesh);
        }
    }

    pub(super) fn is_own(&self, triangle: usize) -> bool {
        triangle < self.own_triangles
    }

    pub(super) fn without_host(mut self) -> Self {
        self.mesh.triangles.truncate(self.own_triangles);
        self
    }

    pub(super) fn source(&self, triangle: usize) -> Source<'a> {
        let span = &self.spans[self.spans.partition_point(|span| span.first_triangle <= triangle) - 1];
        Source { model: span.model, part: span.part, triangle: triangle - span.first_triangle }
    }

    /// The triangles that are opaque in every material that they can have.
    pub(super) fn occluders(&self) -> Occluders {
        let mut all = Vec::with_capacity(self.mesh.triangles.len());
        for &Span { model, part, .. } in &self.spans {
            for primitive in part.primitives.iter() {
                let materials = model.materials_of(primitive);
                if materials.iter().flatten().all(|&material| is_opaque(model, material)) {
                    let is_double_sided = materials
                        .iter()
                        .all(|material| material.is_some_and(|index| model.materials[index].double_sided));
                    let triangles = primitive.triangles.clone().map(|index| part.mesh.triangle(index));
                    all.extend(triangles.map(|triangle| Occluder { triangle, is_double_sided }));
                }
            }
        }
        Occluders::new(&all)
    }
}

fn is_opaque(model: &Model, material: usize) -> bool {
    let transmission = &model.json()["materials"][material]["extensions"]["KHR_materials_transmission"];
    model.materials[material].alpha == Alpha::Opaque && transmission.number("transmissionFactor").unwrap_or(0.0) == 0.0
}
