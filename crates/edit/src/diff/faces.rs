//! Finds each face of a node in its partner, however the two are cut into triangles, and compares their looks.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};

use geometry::{Bounds, DVec3, Surface, Triangle, triangle};
use model::{Model, Part};

use super::corners::{Corner, Reader};
use super::materials::Materials;
use super::nodes::{Matching, Owner};
use super::pairs::{NEW, OLD};

/// Where a triangle is tried against a surface that is cut up in another way.
const SAMPLES: [DVec3; 4] = [
    DVec3::new(0.9, 0.04, 0.06),
    DVec3::new(0.06, 0.9, 0.04),
    DVec3::new(0.04, 0.06, 0.9),
    DVec3::new(0.3, 0.33, 0.37),
];

#[derive(Default)]
pub(super) struct Surfaces {
    /// For each old owner whose triangles differ from its partner's, in what.
    pub(super) changed: BTreeMap<Owner, &'static str>,
    /// The old and the new node of faces that are the same.
    pub(super) carriers: BTreeSet<[usize; 2]>,
}

pub(super) fn is_drawn(one: &Triangle) -> bool {
    !triangle::is_degenerate(one)
}

struct Face {
    reader: usize,
    index: usize,
}

/// The faces of one owner.
struct Faces<'a> {
    model: &'a Model,
    readers: Vec<Reader<'a>>,
    faces: Vec<Face>,
    surface: OnceCell<Surface>,
}

impl<'a> Faces<'a> {
    fn new(model: &'a Model, parts: &[&'a Part]) -> Self {
        let (mut readers, mut faces) = (Vec::new(), Vec::new());
        for &part in parts {
            for primitive in part.primitives.iter() {
                let drawn = primitive.triangles.clone().filter(|&index| is_drawn(&part.mesh.triangle(index)));
                faces.extend(drawn.map(|index| Face { reader: readers.len(), index }));
                readers.push(Reader::new(model, part, primitive));
            }
        }
        Self { model, readers, faces, surface: OnceCell::new() }
    }

    fn reader(&self, face: usize) -> &Reader<'a> {
        &self.readers[self.faces[face].reader]
    }

    fn triangle(&self, face: usize) -> Triangle {
        self.reader(face).part.mesh.triangle(self.faces[face].index)
    }

    fn surface(&self) -> &Surface {
        self.surface.get_or_init(|| (0..self.faces.len()).map(|face| self.triangle(face)).collect())
    }
}

struct Comparer<'a> {
    sides: [Faces<'a>; 2],
    nodes: &'a Matching<'a>,
    materials: &'a Materials<'a>,
    tolerance: f64,
    carriers: &'a mut BTreeSet<[usize; 2]>,
}

/// A face was found, or how the nearest thing to it differs.
type Found = Result<(), &'static str>;

const SHAPE: &str = "shape";

pub(super) fn compare(nodes: &Matching, materials: &Materials, tolerance: f64) -> Surfaces {
    let mut surfaces = Surfaces::default();
    for owners in nodes.owner_pairs() {
        let sides =
            [OLD, NEW].map(|side| Faces::new(nodes.sides[side].model, nodes.sides[side].parts_of(owners[side])));
        let mut comparer = Comparer { sides, nodes, materials, tolerance, carriers: &mut surfaces.carriers };
        if let Err(part) = comparer.compare_all() {
            surfaces.changed.insert(owners[OLD], part);
        }
    }
    surfaces
}

impl Comparer<'_> {
    fn compare_all(&mut self) -> Found {
        let counts = [OLD, NEW].map(|side| self.sides[side].faces.len());
        // Most often the faces have kept their order.
        let rest = (0..counts[OLD].min(counts[NEW])).find(|&face| self.compare_whole([face, face]).is_err());
        for side in [OLD, NEW] {
            for face in rest.unwrap_or(counts[1 - side])..counts[side] {
                self.find(side, face)?;
            }
        }
        Ok(())
    }

    /// Looks for a face of one side in the other.
    fn find(&mut self, side: usize, face: usize) -> Found {
        let own = self.sides[side].triangle(face);
        let ordered = |other: usize| if side == OLD { [face, other] } else { [other, face] };
        let near = self.faces_at(1 - side, triangle::center(&own));
        if near.iter().any(|&other| self.compare_whole(ordered(other)).is_ok()) {
            return Ok(());
        }
        for shares in SAMPLES {
            let point = triangle::point_at(&own, shares);
            let mut found = Err(SHAPE);
            for other in self.faces_at(1 - side, point) {
                // Rounding alone can turn a sliver over, so only its place counts.
                let result = if triangle::narrowest(&own) < 10.0 * self.tolerance {
                    Ok(())
                } else {
                    self.compare_at(ordered(other), point)
                };
                if result != Err(SHAPE) {
                    found = result;
                }
                if found.is_ok() {
                    break;
                }
            }
            // A sliver that lies on nothing may have lost the last of its area.
            if triangle::narrowest(&own) >= self.tolerance {
                found?;
            }
        }
        Ok(())
    }

    fn faces_at(&self, side: usize, point: DVec3) -> Vec<usize> {
        let (surface, mut near) = (self.sides[side].surface(), Vec::new());
        surface.bvh().each_near(&Bounds::point(point).grown(self.tolerance), |face| {
            if triangle::closest_point(&surface.triangles()[face], point).distance(point) <= self.tolerance {
                near.push(face);
            }
        });
        near
    }

    /// Compares two faces corner by corner, if they have the same corners.
    fn compare_whole(&mut self, faces: [usize; 2]) -> Found {
        let [old, new] = [OLD, NEW].map(|side| self.sides[side].triangle(faces[side]));
        let fits = |&turn: &usize| (0..3).all(|n| old[n].distance(new[(n + turn) % 3]) <= self.tolerance);
        let turn = (0..3).find(fits).ok_or(SHAPE)?;
        let [old, new] = self.corners(faces)?;
        let difference = (0..3).find_map(|n| old[n].difference(&new[(n + turn) % 3], self.tolerance));
        self.conclude(faces, difference)
    }

    fn compare_at(&mut self, faces: [usize; 2], point: DVec3) -> Found {
        let triangles = [OLD, NEW].map(|side| self.sides[side].triangle(faces[side]));
        let [old_front, new_front] = triangles.map(|one| triangle::normal(&one).normalize());
        match old_front.dot(new_front) {
            ..-0.9 => return Err("facing"),
            ..0.9 => return Err(SHAPE),
            _ => {}
        }
        let corners = self.corners(faces)?;
        let [old, new] =
            [OLD, NEW].map(|side| Corner::mix(&corners[side], triangle::weights_at(&triangles[side], point)));
        let difference = old.difference(&new, self.tolerance);
        self.conclude(faces, difference)
    }

    fn conclude(&mut self, faces: [usize; 2], difference: Option<&'static str>) -> Found {
        if let Some(part) = difference {
            return Err(part);
        }
        self.carriers.insert([OLD, NEW].map(|side| self.sides[side].reader(faces[side]).part.node));
        Ok(())
    }

    /// The corners of two faces of the same material and role, with the old joints under their new numbers.
    fn corners(&self, faces: [usize; 2]) -> Result<[[Corner<'_>; 3]; 2], &'static str> {
        let [old, new] = [OLD, NEW].map(|side| self.sides[side].reader(faces[side]));
        let [old_node, new_node] =
            [&self.sides[OLD].model.nodes[old.part.node], &self.sides[NEW].model.nodes[new.part.node]];
        // A named node's role and LOD come from its name, so a change in them is reported as a new name.
        if old_node.name == new_node.name && (old_node.role, old_node.level) != (new_node.role, new_node.level) {
            return Err("role or LOD");
        }
        let variants = [&old.primitive.variants, &new.primitive.variants];
        let mut worn = variants[OLD].iter().zip(variants[NEW]).map(|(&old, &new)| [Some(old), Some(new)]);
        if !self.materials.is_same_one([old.primitive.material, new.primitive.material])
            || variants[OLD].len() != variants[NEW].len()
            || !worn.all(|both| self.materials.is_same_one(both))
        {
            return Err("material");
        }
        let mut corners = [OLD, NEW].map(|side| {
            let (all, face) = (&self.sides[side], faces[side]);
            all.reader(face).corners(all.faces[face].index, triangle::normal(&all.triangle(face)))
        });
        for (joint, _) in corners[OLD].iter_mut().flat_map(|corner| &mut corner.joints) {
            *joint = self.nodes.joint_partner(*joint).unwrap_or(usize::MAX);
        }
        Ok(corners)
    }
}
