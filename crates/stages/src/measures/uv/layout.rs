//! Near triangles as they lie in UV space.

use std::collections::{BTreeMap, BTreeSet};

use geometry::{DAffine2, DVec2, Mesh, dvec2};
use model::{Model, Part, Primitive};

use crate::core::Skipped;
use crate::measures::{Taken, faults};
use crate::subject::{Subject, contents};

/// Past this, an `f32` cannot tell the texels of a small texture apart.
const FURTHEST_UV: f64 = 65_536.0;

/// The triangles that share one UV square.
#[derive(Default)]
pub(super) struct Layout<'a> {
    /// X and Y are the UV. Z numbers the place in space, so that islands part where the surface does.
    pub(super) flat: Mesh,
    /// Of the largest texture, in pixels.
    pub(super) size: Option<DVec2>,
    /// For each flat triangle, its part and its index there.
    pub(super) sources: Vec<(&'a Part, usize)>,
    /// Triangles with a UV past `FURTHEST_UV`. They are not in `flat`, where their area would drown all the rest.
    pub(super) strays: Vec<(&'a Part, usize)>,
}

/// A mesh that is placed again has the same UVs, and they overlap nothing. Its density may differ, though.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Instances {
    First,
    All,
}

/// What the triangles of one layout have in common.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Owner {
    /// Where no texture uses the UV set.
    Mesh(Option<usize>),
    Material(usize),
}

/// How a primitive's UVs land in one layout.
struct Mapping {
    owner: Owner,
    size: Option<DVec2>,
    transform: DAffine2,
}

impl<'a> Layout<'a> {
    pub(super) fn all(subject: &Subject<'a>, set: u32, instances: Instances) -> Result<Vec<Self>, Skipped> {
        let (model, name) = (subject.model, format!("TEXCOORD_{set}"));
        let lightmap_size = subject.settings.lightmap_size.map(|side| DVec2::splat(side.get().into()));
        let mut layouts: BTreeMap<Owner, Self> = BTreeMap::new();
        let mut seen_meshes = BTreeSet::new();
        let mut first_place = 0;
        for part in model.near() {
            let mesh = model.nodes[part.node].mesh;
            if !seen_meshes.insert(mesh) && instances == Instances::First {
                continue;
            }
            let places: Vec<f64> =
                part.mesh.weld().iter().map(|&vertex| (first_place + vertex as usize) as f64).collect();
            first_place += places.len();
            for primitive in part.primitives.iter().filter(|primitive| primitive.accessor(&name).is_some()) {
                let uvs = read_uvs(model, primitive, &name)?;
                let mut mappings = texture_mappings(model, primitive, set)?;
                if mappings.is_empty() {
                    mappings.push(Mapping {
                        owner: Owner::Mesh(mesh),
                        size: lightmap_size,
                        transform: DAffine2::IDENTITY,
                    });
                }
                for mapping in mappings {
                    let layout = layouts.entry(mapping.owner).or_default();
                    layout.size = mapping.size;
                    layout.add(part, primitive, uvs.iter().map(|&uv| mapping.transform.transform_point2(uv)), &places);
                }
            }
        }
        Ok(layouts.into_values().collect())
    }

    /// `uvs` has one for each vertex of the primitive, and `places` one for each vertex of the part.
    fn add(&mut self, part: &'a Part, primitive: &Primitive, uvs: impl Iterator<Item = DVec2>, places: &[f64]) {
        let first = self.flat.positions.len();
        self.flat.positions.extend(uvs.zip(&places[primitive.vertices()]).map(|(uv, &place)| uv.extend(place)));
        for index in primitive.triangles.clone() {
            let corners = part.mesh.triangles[index].map(|corner| corner as usize - primitive.vertices().start + first);
            let is_near =
                |&corner: &usize| self.flat.positions[corner].truncate().abs().cmple(DVec2::splat(FURTHEST_UV)).all();
            if corners.iter().all(is_near) {
                self.flat.triangles.push(corners.map(|corner| corner as u32));
                self.sources.push((part, index));
            } else {
                self.strays.push((part, index));
            }
        }
    }

    pub(super) fn uvs(&self, index: usize) -> [DVec2; 3] {
        self.flat.triangle(index).map(|corner| corner.truncate())
    }

    /// The triangles that `is_faulty` picks by their UVs and their part.
    pub(super) fn find(&self, is_faulty: impl Fn(&[DVec2; 3], &Part) -> bool) -> Vec<(&'a Part, usize)> {
        let faulty = (0..self.sources.len()).filter(|&index| is_faulty(&self.uvs(index), self.sources[index].0));
        faulty.map(|index| self.sources[index]).collect()
    }

    /// Counts the triangles that `find` gives for any layout. One that variants put in several counts once.
    pub(super) fn count(subject: &Subject<'a>, set: u32, find: impl Fn(&Self) -> Vec<(&'a Part, usize)>) -> Taken {
        let layouts = Self::all(subject, set, Instances::First)?;
        if layouts.is_empty() {
            return Ok(None);
        }
        let mut seen = foldhash::HashSet::default();
        let found = layouts.iter().flat_map(find).filter(|(part, index)| seen.insert((part.node, *index)));
        Ok(Some(faults::triangles(subject, found)))
    }
}

fn read_uvs(model: &Model, primitive: &Primitive, name: &str) -> Result<Vec<DVec2>, Skipped> {
    let stored = model.attribute(primitive, name).ok_or_else(|| format!("its {name} data cannot be read"))?;
    let uvs: Vec<DVec2> = primitive.vertices().map(|vertex| stored.at(vertex as u32).truncate().truncate()).collect();
    if uvs.iter().any(|uv| !uv.is_finite()) {
        return Err(Skipped::because(format!("its {name} data is not finite")));
    }
    Ok(uvs)
}

/// One for the primitive's material and for each variant's, if it has a texture on this UV set.
fn texture_mappings(model: &Model, primitive: &Primitive, set: u32) -> Result<Vec<Mapping>, Skipped> {
    let materials: BTreeSet<usize> = primitive.material.iter().chain(&primitive.variants).copied().collect();
    let mut mappings = Vec::new();
    for material in materials {
        let mut largest: Option<(DVec2, DAffine2)> = None;
        for binding in model.materials[material].bindings.iter().filter(|binding| binding.uv_set == set as usize) {
            let Some(&texture) = binding.pictures.first() else { continue };
            let header = contents::header(&model.pictures()[texture])?;
            let size = dvec2(header.width.into(), header.height.into());
            if largest.is_none_or(|(most, _)| size.element_product() > most.element_product()) {
                largest = Some((size, binding.transform));
            }
        }
        if let Some((size, transform)) = largest {
            mappings.push(Mapping { owner: Owner::Material(material), size: Some(size), transform });
        }
    }
    Ok(mappings)
}
