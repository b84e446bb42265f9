//! One mesh while it is simplified.

use geometry::{Bounds, DVec3, DisjointSets, Surface, Triangle, triangle};
use meshoptimizer_rs::{
    Attributes, Positions, SimplifyOptions, SimplifySettings, VertexFlags, simplify_with_attributes,
};

use super::values::{WEIGHTS, kept_values};
use super::{Freedom, Placed};
use crate::document::Packing;
use crate::document::array::Array;
use crate::document::geometry::{Geometry, PrimitiveId, first_equal};
use crate::{Document, Result};

/// The triangles that [`Subject::refine`] may simplify in all, and the bounds on its rounds.
const REFINING_WORK: usize = 400_000;
const ROUNDS: [usize; 2] = [3, 24];
/// A point that is off by more than this share of the worst gets a vertex pinned.
const NEARLY_WORST: f64 = 0.75;

/// The attributes that say how a face looks, and not where it is.
fn is_paint(name: &str) -> bool {
    name.starts_with("TEXCOORD_") || name.starts_with("COLOR_")
}

fn is_shading(name: &str) -> bool {
    name == "NORMAL" || name == "TANGENT"
}

/// The primitives of a mesh as one set of vertices, so that no crack opens between its materials.
pub(super) struct Subject {
    pub(super) placed: Placed,
    pub(super) indices: Vec<u32>,
    pub(super) size_m: f64,
    primitives: Vec<(PrimitiveId, Geometry)>,
    vertices: Vec<Vertex>,
    /// Scaled to a size of 1, so that the weights mean the same in every mesh.
    positions: Vec<[f32; 3]>,
    values: Vec<[f32; WEIGHTS.len()]>,
    flags: Vec<VertexFlags>,
    options: SimplifyOptions,
    /// The source's triangles, at the scale of `positions`.
    surface: Surface,
}

#[derive(Clone, Copy)]
struct Vertex {
    primitive: usize,
    /// Its number in that primitive.
    own: u32,
    /// The first vertex at its position.
    place: u32,
    /// The same for all of a patch that no seam crosses.
    island: u32,
}

pub(super) struct Refined {
    pub(super) indices: Vec<u32>,
    pub(super) error_m: f64,
}

fn triangles<'a>(positions: &'a [[f32; 3]], indices: &'a [u32]) -> impl Iterator<Item = Triangle> {
    let point = |vertex: u32| DVec3::from(positions[vertex as usize].map(f64::from));
    indices.as_chunks::<3>().0.iter().map(move |corners| corners.map(point))
}

impl Subject {
    pub(super) fn new(document: &Document, mesh: usize, placed: Placed, freedom: Freedom) -> Result<Self> {
        let (mut primitives, mut vertices, mut indices) = (Vec::new(), Vec::new(), Vec::new());
        // For each vertex, the first that differs from it at most in its normal.
        let (mut all, mut twins) = (Array::of_floats(3, Vec::new()), Vec::new());
        for id in document.editable_primitives(mesh) {
            let (geometry, base, primitive) = (document.geometry(id)?, vertices.len() as u32, primitives.len());
            indices.extend(geometry.triangles.as_flattened().iter().map(|corner| base + corner));
            vertices.extend((0..geometry.vertex_count() as u32).map(|own| Vertex {
                primitive,
                own,
                place: 0,
                island: 0,
            }));
            let arrays = geometry.attributes.iter().filter(|(name, _)| !is_shading(name)).map(|(_, array)| array);
            twins.extend(first_equal(arrays, geometry.vertex_count()).into_iter().map(|twin| base + twin));
            all.values.extend(&geometry.positions().values);
            primitives.push((id, geometry));
        }
        let mut islands = DisjointSets::new(vertices.len());
        twins.iter().zip(0..).for_each(|(&twin, vertex)| islands.join(twin, vertex));
        for &[a, b, c] in indices.as_chunks().0 {
            islands.join(a, b);
            islands.join(a, c);
        }
        let mut is_seam = vec![false; vertices.len()];
        for (number, place) in first_equal([&all], all.count()).into_iter().enumerate() {
            (vertices[number].place, vertices[number].island) = (place, islands.root(number as u32));
            // A seam within one island, as down a cylinder, stays: a triangle across it could not be told.
            let first = vertices[place as usize];
            let can_move = first.primitive == vertices[number].primitive && first.island != vertices[number].island;
            is_seam[place as usize] |= twins[number] != place && !(freedom == Freedom::MoveSeams && can_move);
        }
        let flag =
            |vertex: &Vertex| if is_seam[vertex.place as usize] { VertexFlags::PROTECT } else { VertexFlags::EMPTY };

        let mut options = SimplifyOptions::PERMISSIVE;
        if freedom == Freedom::KeepBorders {
            options |= SimplifyOptions::LOCK_BORDER;
        }
        // Long thin triangles bend badly.
        if primitives.iter().any(|(_, geometry)| !geometry.deformers().is_empty()) {
            options |= SimplifyOptions::REGULARIZE_LIGHT;
        }
        let bounds = Bounds::of((0..all.count()).map(|vertex| all.vec3(vertex)));
        let size = bounds.size().max_element().max(f64::MIN_POSITIVE);
        let positions: Vec<_> =
            (0..all.count()).map(|n| ((all.vec3(n) - bounds.min) / size).as_vec3().to_array()).collect();
        Ok(Self {
            placed,
            size_m: (size * placed.scale).max(f64::MIN_POSITIVE),
            values: primitives.iter().flat_map(|(_, geometry)| kept_values(geometry, size)).collect(),
            flags: vertices.iter().map(flag).collect(),
            surface: triangles(&positions, &indices).collect(),
            indices,
            primitives,
            vertices,
            positions,
            options,
        })
    }

    /// Stops at whichever limit it meets first.
    pub(super) fn simplified(&self, triangles: usize, error_m: f64) -> Result<Vec<u32>> {
        let (count, width) = (self.values.len(), WEIGHTS.len());
        let mut target = 3 * triangles.max(1);
        // Asked for very few triangles, the simplifier may leave none.
        while target < self.indices.len() {
            let target_error = (error_m / self.size_m).min(10.0) as f32;
            let result = simplify_with_attributes(
                &self.indices,
                Positions::from_packed(&self.positions),
                Attributes::from_interleaved(self.values.as_flattened(), count, width, width, 0)?,
                &WEIGHTS,
                Some(&self.flags),
                SimplifySettings { target_index_count: target, target_error, options: self.options },
                &mut Packing::workspace(),
            )?;
            if !result.indices.is_empty() {
                return Ok(result.indices);
            }
            target *= 2;
        }
        Ok(self.indices.clone())
    }

    /// The simplifier goes by a mean error, which lets a spike or a thin plank go. So pin the vertices where the
    /// result is furthest from the source, and simplify again, for as long as the triangles still fit.
    pub(super) fn refine(&mut self, mut indices: Vec<u32>, allowed: usize, enough_m: f64) -> Result<Refined> {
        if indices.len() == self.indices.len() {
            return Ok(Refined { indices, error_m: 0.0 });
        }
        let most = indices.len().max(3 * allowed);
        let mut best = Refined { indices: indices.clone(), error_m: f64::INFINITY };
        for _ in 0..(3 * REFINING_WORK / self.indices.len()).clamp(ROUNDS[0], ROUNDS[1]) {
            let errors = self.errors(&indices);
            let worst = errors.iter().copied().fold(0.0, f64::max);
            if worst * self.size_m < best.error_m {
                best = Refined { indices, error_m: worst * self.size_m };
            }
            if best.error_m <= enough_m {
                break;
            }
            for (flag, vertex) in self.flags.iter_mut().zip(&self.vertices) {
                if errors[vertex.place as usize] >= NEARLY_WORST * worst {
                    *flag |= VertexFlags::LOCK;
                }
            }
            indices = self.simplified(most / 3, f64::MAX)?;
            if indices.len() > most {
                break;
            }
        }
        Ok(best)
    }

    /// For each place, the largest gap between the two surfaces that pinning it could close.
    fn errors(&self, indices: &[u32]) -> Vec<f64> {
        let result: Surface = triangles(&self.positions, indices).collect();
        let mut is_kept = vec![false; self.vertices.len()];
        indices.iter().for_each(|&vertex| is_kept[self.vertices[vertex as usize].place as usize] = true);
        let gap = |surface: &Surface, point: DVec3| {
            surface.closest_point(point, f64::INFINITY).map(|(face, on)| (face, on.distance(point)))
        };

        let mut errors = vec![0.0; self.vertices.len()];
        for (number, vertex) in self.vertices.iter().enumerate() {
            if vertex.place as usize == number && !is_kept[number] {
                errors[number] = gap(&result, self.positions[number].map(f64::from).into()).map_or(0.0, |(_, gap)| gap);
            }
        }
        // A gap in the middle of a face is blamed on the nearest corner that has gone, or else on the nearest.
        let mut blame = |face: usize, point: DVec3, gap: f64| {
            let corners = self.indices[3 * face..][..3].iter().zip(self.surface.triangles()[face]);
            let ranked =
                corners.map(|(&vertex, at)| (self.vertices[vertex as usize].place as usize, at.distance(point)));
            if let Some((place, _)) = ranked.min_by(|a, b| is_kept[a.0].cmp(&is_kept[b.0]).then(a.1.total_cmp(&b.1))) {
                errors[place] = gap.max(errors[place]);
            }
        };
        for (face, center) in self.surface.triangles().iter().map(triangle::center).enumerate() {
            blame(face, center, gap(&result, center).map_or(0.0, |(_, gap)| gap));
        }
        for one in result.triangles() {
            for point in
                triangle::edges(one).map(|(from, to)| from.midpoint(to)).into_iter().chain([triangle::center(one)])
            {
                if let Some((face, gap)) = gap(&self.surface, point) {
                    blame(face, point, gap);
                }
            }
        }
        errors
    }

    pub(super) fn store(mut self, document: &mut Document, indices: &[u32]) -> Result<()> {
        let mut at_place = foldhash::HashMap::default();
        for (number, vertex) in self.vertices.iter().enumerate() {
            at_place.entry((vertex.island, vertex.place)).or_insert(number);
        }
        self.primitives.iter_mut().for_each(|(_, geometry)| geometry.triangles.clear());
        for (corners, points) in indices.as_chunks::<3>().0.iter().zip(triangles(&self.positions, indices)) {
            let corners = corners.map(|corner| self.vertices[corner as usize]);
            let (mut primitive, mut own) = (corners[0].primitive, corners.map(|corner| corner.own));
            // A triangle whose corners are of several islands joins the one that lies under its middle.
            if corners.iter().any(|corner| corner.island != corners[0].island)
                && let Some((face, _)) = self.surface.closest_point(triangle::center(&points), f64::INFINITY)
            {
                let under: [Vertex; 3] = std::array::from_fn(|n| self.vertices[self.indices[3 * face + n] as usize]);
                primitive = under[0].primitive;
                for n in (0..3).filter(|&n| corners[n].island != under[0].island) {
                    own[n] = match at_place.get(&(under[0].island, corners[n].place)) {
                        Some(&twin) => self.vertices[twin].own,
                        None => {
                            let reach = self.surface.triangles()[face].map(|corner| corner.distance(points[n]));
                            repainted(&mut self.primitives, corners[n], under[DVec3::from(reach).min_position()])
                        }
                    };
                }
            }
            self.primitives[primitive].1.triangles.push(own);
        }
        for (id, mut geometry) in self.primitives.into_iter().rev() {
            geometry.compact();
            if geometry.triangles.is_empty() {
                document.remove_primitive(id)?;
            } else {
                document.set_geometry(id, geometry)?;
            }
        }
        Ok(())
    }
}

/// Adds to the donor's primitive a vertex that lies and moves as `corner` does, and looks as the donor does.
fn repainted(primitives: &mut [(PrimitiveId, Geometry)], corner: Vertex, donor: Vertex) -> u32 {
    let from = &primitives[corner.primitive].1;
    let mut placing = Vec::new();
    for (set, attributes) in std::iter::once(&from.attributes).chain(&from.targets).enumerate() {
        for (name, array) in attributes.iter().filter(|(name, _)| !is_paint(name) && !is_shading(name)) {
            placing.push((set, name.clone(), array.element(corner.own as usize).to_vec()));
        }
    }
    let to = &mut primitives[donor.primitive].1;
    let new = to.vertex_count();
    for (set, attributes) in std::iter::once(&mut to.attributes).chain(&mut to.targets).enumerate() {
        for (name, array) in attributes {
            let own = placing.iter().find(|one| one.0 == set && one.1 == *name && one.2.len() == array.width);
            let element = own.map_or(array.element(donor.own as usize), |one| &one.2).to_vec();
            array.values.extend(element);
        }
    }
    new as u32
}
