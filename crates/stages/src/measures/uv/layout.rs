use std::collections::{BTreeMap, BTreeSet};

use geometry::{DAffine2, DVec2, Mesh, dvec2, raster, triangle};
use model::Part;

use crate::core::Skipped;
use crate::core::node_label;
use crate::core::units::place;
use crate::measures::{Reading, Taken, counts, faults};
use crate::subject::Subject;
use geometry::Mark;

/// Near triangles that share one UV square: those of a material whose pictures use the set, or else those of a mesh.
#[derive(Default)]
pub(super) struct Layout<'a> {
    /// X and Y are the UV. Z numbers the place in space, so that islands part where the surface does.
    pub(super) flat: Mesh,
    /// Of the largest picture, in pixels.
    pub(super) size: Option<DVec2>,
    /// For each flat triangle, where it came from.
    sources: Vec<(&'a Part, usize)>,
}

impl<'a> Layout<'a> {
    pub(super) fn all(subject: &Subject<'a>, set: u32) -> Result<Vec<Self>, Skipped> {
        Self::gather(subject, set, false)
    }

    /// A mesh that is placed again has the same UVs, and they overlap nothing. Its density may differ, though.
    fn gather(subject: &Subject<'a>, set: u32, with_copies: bool) -> Result<Vec<Self>, Skipped> {
        let (model, name) = (subject.model, format!("TEXCOORD_{set}"));
        let mut layouts: BTreeMap<(Option<usize>, Option<usize>), Self> = BTreeMap::new();
        let (mut seen, mut places) = (BTreeSet::new(), 0);
        for part in model.near().filter(|part| seen.insert(model.nodes[part.node].mesh) || with_copies) {
            let welded = part.mesh.weld();
            for primitive in part.primitives.iter().filter(|primitive| primitive.accessor(&name).is_some()) {
                let uvs = model.attribute(primitive, &name).ok_or_else(|| format!("its {name} data cannot be read"))?;
                let mut largest: Option<(DVec2, DAffine2)> = None;
                let bindings = model.material(primitive).into_iter().flat_map(|material| &material.bindings);
                for binding in bindings.filter(|binding| binding.uv_set == set as usize) {
                    for (_, header) in counts::headers(model, binding.pictures.first().copied())? {
                        let size = dvec2(header.width.into(), header.height.into());
                        largest = largest
                            .filter(|(most, _)| most.element_product() >= size.element_product())
                            .or(Some((size, binding.transform)));
                    }
                }
                let key =
                    if largest.is_some() { (primitive.material, None) } else { (None, model.nodes[part.node].mesh) };
                let layout = layouts.entry(key).or_default();
                let assumed = subject.settings.lightmap_size.map(|side| DVec2::splat(side.get().into()));
                layout.size = largest.map(|(size, _)| size).or(assumed);
                let (moved, first) =
                    (largest.map_or(DAffine2::IDENTITY, |(_, moved)| moved), layout.flat.positions.len());
                for vertex in primitive.vertices() {
                    let uv = moved.transform_point2(uvs.at(vertex as u32).truncate().truncate());
                    if !uv.abs().cmplt(DVec2::splat(1e15)).all() {
                        return Err(Skipped::Because(format!("its {name} data is not finite")));
                    }
                    layout.flat.positions.push(uv.extend((places + welded[vertex] as usize) as f64));
                }
                let renumbered = |corner: u32| (corner as usize - primitive.vertices().start + first) as u32;
                layout.flat.triangles.extend(
                    part.mesh.triangles[primitive.triangles.clone()].iter().map(|corners| corners.map(renumbered)),
                );
                layout.sources.extend(primitive.triangles.clone().map(|index| (part, index)));
            }
            places += welded.len();
        }
        Ok(layouts.into_values().collect())
    }

    pub(super) fn uvs(&self, index: usize) -> [DVec2; 3] {
        self.flat.triangle(index).map(|corner| corner.truncate())
    }

    pub(super) fn count(subject: &Subject<'a>, set: u32, is_faulty: impl Fn(&[DVec2; 3], &Part) -> bool) -> Taken {
        let layouts = Self::all(subject, set)?;
        let all = layouts
            .iter()
            .flat_map(|layout| layout.sources.iter().enumerate().map(|(index, source)| (layout.uvs(index), *source)));
        let found = all.filter(|(uvs, (part, _))| is_faulty(uvs, part)).map(|(_, source)| source);
        Ok((!layouts.is_empty()).then(|| faults::triangles(subject, found)))
    }

    /// For each island. One triangle's density is mostly noise where it is a sliver.
    pub(super) fn densities(subject: &Subject<'a>, set: u32) -> Result<Vec<Reading>, Skipped> {
        const SMALLEST_M2: f64 = 1e-8;
        let mut readings = Vec::new();
        for layout in Self::gather(subject, set, true)? {
            let Some(size) = layout.size else { continue };
            for island in layout.flat.connected_triangles() {
                let surface: Vec<_> =
                    island.iter().map(|&n| layout.sources[n as usize]).map(|(part, n)| part.mesh.triangle(n)).collect();
                let area: f64 = surface.iter().map(triangle::area).sum();
                let share: f64 =
                    island.iter().map(|&n| raster::doubled_area(&layout.uvs(n as usize)).abs() / 2.0).sum();
                let node = layout.sources[island[0] as usize].0.node;
                readings.extend((area > SMALLEST_M2).then(|| Reading {
                    value: (share * size.element_product() / area).sqrt(),
                    detail: Some(format!(
                        "that island is in {} at {}",
                        node_label(subject.model, node),
                        place(triangle::center(&surface[0]))
                    )),
                    node: Some(node),
                    mark: subject.wants_marks.then_some(Mark::Triangles(surface)),
                }));
            }
        }
        Ok(readings)
    }
}
