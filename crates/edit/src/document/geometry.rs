//! The triangles and vertices of one primitive.

use std::collections::BTreeMap;

use geometry::Triangle;
use model::Json;
use serde_json::{Value, json};

use super::Document;
use super::array::{Array, Format};
use super::extensions::{self, DRACO};
use crate::json::{JsonMut, label};
use crate::{Error, Result};

const TRIANGLES: usize = 4;
const STRIP: usize = 5;
const FAN: usize = 6;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct PrimitiveId {
    pub(crate) mesh: usize,
    pub(crate) index: usize,
}

/// Arrays by attribute name, each with an element for every vertex.
pub(crate) type Attributes = BTreeMap<String, Array>;

/// It has `POSITION`, and every corner is in range.
#[derive(Clone, Debug)]
pub(crate) struct Geometry {
    pub(crate) attributes: Attributes,
    pub(crate) targets: Vec<Attributes>,
    pub(crate) triangles: Vec<[u32; 3]>,
}

impl Geometry {
    pub(crate) fn positions(&self) -> &Array {
        &self.attributes["POSITION"]
    }

    pub(crate) fn vertex_count(&self) -> usize {
        self.positions().count()
    }

    pub(crate) fn triangle(&self, index: usize) -> Triangle {
        let positions = self.positions();
        self.triangles[index].map(|vertex| positions.vec3(vertex as usize))
    }

    pub(crate) fn arrays(&self) -> impl Iterator<Item = &Array> + Clone {
        self.attributes.values().chain(self.targets.iter().flat_map(Attributes::values))
    }

    fn arrays_mut(&mut self) -> impl Iterator<Item = &mut Array> {
        self.attributes.values_mut().chain(self.targets.iter_mut().flat_map(Attributes::values_mut))
    }

    /// The arrays that decide how a vertex moves in a pose.
    pub(crate) fn deformers(&self) -> Vec<&Array> {
        let skin =
            self.attributes.iter().filter(|(name, _)| name.starts_with("JOINTS_") || name.starts_with("WEIGHTS_"));
        skin.map(|(_, array)| array).chain(self.targets.iter().filter_map(|target| target.get("POSITION"))).collect()
    }

    /// Whether a triangle that has no area has none in any pose. `movement` is equal for vertices that move alike.
    pub(crate) fn stays_flat(&self, index: usize, movement: &[u32]) -> bool {
        let [a, b, c] = self.triangles[index].map(|vertex| movement[vertex as usize]);
        let [p, q, r] = self.triangle(index);
        (a == b && (b == c || p == q)) || (b == c && q == r) || (c == a && r == p)
    }

    /// Makes these the vertices, in this order. The triangles are the caller's to renumber.
    pub(crate) fn select_vertices(&mut self, vertices: &[u32]) {
        for array in self.arrays_mut() {
            *array = array.gather(vertices);
        }
    }

    /// Keeps only the vertices that triangles use, in the order of their first use.
    pub(crate) fn compact(&mut self) {
        let (mut numbers, mut used) = (vec![u32::MAX; self.vertex_count()], Vec::new());
        for corner in self.triangles.as_flattened_mut() {
            if numbers[*corner as usize] == u32::MAX {
                numbers[*corner as usize] = used.len() as u32;
                used.push(*corner);
            }
            *corner = numbers[*corner as usize];
        }
        self.select_vertices(&used);
    }

    /// Whether the two have the same attributes, so that one can be appended to the other.
    pub(crate) fn has_layout_of(&self, other: &Self) -> bool {
        let is_same = |(a, b): (&Attributes, &Attributes)| a.keys().eq(b.keys());
        let fits = |(a, b): (&Array, &Array)| a.width == b.width && a.format == b.format;
        self.targets.len() == other.targets.len()
            && self.targets.iter().zip(&other.targets).chain([(&self.attributes, &other.attributes)]).all(is_same)
            && self.arrays().zip(other.arrays()).all(fits)
    }

    pub(crate) fn append(&mut self, other: &Self) {
        let base = self.vertex_count() as u32;
        for (own, more) in self.arrays_mut().zip(other.arrays()) {
            own.values.extend(&more.values);
        }
        self.triangles.extend(other.triangles.iter().map(|corners| corners.map(|corner| corner + base)));
    }

    pub(crate) fn of_mesh(mesh: &geometry::Mesh) -> Self {
        let mut positions = Array::of_floats(3, mesh.positions.iter().flat_map(|point| point.to_array()).collect());
        positions.round_to(Format::FLOAT);
        Self { attributes: [("POSITION".into(), positions)].into(), targets: vec![], triangles: mesh.triangles.clone() }
    }
}

/// For each of `count` vertices, the first that has the same values in all of the arrays.
pub(crate) fn first_equal<'a>(arrays: impl IntoIterator<Item = &'a Array>, count: usize) -> Vec<u32> {
    let arrays: Vec<&Array> = arrays.into_iter().collect();
    let width: usize = arrays.iter().map(|array| array.width).sum();
    let mut rows = Vec::with_capacity(count * width);
    for vertex in 0..count {
        // Adding zero turns -0 into +0.
        rows.extend(arrays.iter().flat_map(|array| array.element(vertex)).map(|value| (*value as f32 + 0.0).to_bits()));
    }
    let mut first = foldhash::HashMap::default();
    (0..count).map(|vertex| *first.entry(&rows[vertex * width..][..width]).or_insert(vertex as u32)).collect()
}

impl Document<'_> {
    pub(crate) fn primitives_of(&self, mesh: usize) -> Vec<PrimitiveId> {
        (0..self.json["meshes"][mesh].list("primitives").len()).map(|index| PrimitiveId { mesh, index }).collect()
    }

    pub(crate) fn primitives(&self) -> Vec<PrimitiveId> {
        (0..self.json.list("meshes").len()).flat_map(|mesh| self.primitives_of(mesh)).collect()
    }

    pub(crate) fn primitive(&self, id: PrimitiveId) -> &Value {
        &self.json["meshes"][id.mesh]["primitives"][id.index]
    }

    pub(crate) fn primitive_mut(&mut self, id: PrimitiveId) -> &mut Value {
        &mut self.json["meshes"][id.mesh]["primitives"][id.index]
    }

    pub(crate) fn mesh_label(&self, mesh: usize) -> String {
        label("mesh", self.json.list("meshes"), mesh)
    }

    pub(crate) fn has_triangles(&self, id: PrimitiveId) -> bool {
        let primitive = self.primitive(id);
        primitive.whole("mode").unwrap_or(TRIANGLES) >= TRIANGLES && primitive["attributes"].has("POSITION")
    }

    /// An unknown extension may count on the order of a primitive's vertices and triangles, or on their values.
    pub(crate) fn check_editable(&self, id: PrimitiveId) -> Result<()> {
        match extensions::unknown_on(self.primitive(id)) {
            Some(name) => Err(Error::new(format!("{name} may depend on the vertices of {}", self.mesh_label(id.mesh)))),
            None => Ok(()),
        }
    }

    pub(crate) fn editable_primitives(&self, mesh: usize) -> Vec<PrimitiveId> {
        let mut all = self.primitives_of(mesh);
        all.retain(|&id| self.has_triangles(id) && self.check_editable(id).is_ok());
        all
    }

    /// Gives a primitive's accessors the decoded data, since Draco is not written.
    pub(crate) fn unpack_draco(&mut self, id: PrimitiveId) -> Result<()> {
        if self.primitive_mut(id).take_extension(DRACO).is_none() {
            return Ok(());
        }
        let primitive = self.primitive(id).clone();
        let attributes = primitive["attributes"].entries().filter_map(|(_, index)| index.as_index());
        for accessor in attributes.chain(primitive.whole("indices")) {
            self.store_array(accessor, self.array(accessor)?);
        }
        // Draco gives a list of triangles, even for a primitive that was a strip.
        if primitive.whole("mode") == Some(STRIP) && primitive.has("indices") {
            self.primitive_mut(id).take_key("mode");
        }
        Ok(())
    }

    /// In the order in which the reader counts them.
    pub(crate) fn triangles(&self, id: PrimitiveId) -> Result<Vec<[u32; 3]>> {
        let primitive = self.primitive(id);
        let count = self.array_at(&primitive["attributes"], "POSITION")?.count();
        let corners: Vec<u32> = if primitive.has("indices") {
            self.array_at(primitive, "indices")?.values.iter().map(|&index| index as u32).collect()
        } else {
            (0..count as u32).collect()
        };
        if corners.iter().any(|&corner| corner as usize >= count) {
            return Err(Error::new(format!("{} has an index past its last vertex", self.mesh_label(id.mesh))));
        }
        let steps = 0..corners.len().saturating_sub(2);
        Ok(match primitive.whole("mode").filter(|_| primitive.extension(DRACO).is_none()) {
            Some(STRIP) => steps.map(|n| [corners[n], corners[n + 1 + n % 2], corners[n + 2 - n % 2]]).collect(),
            Some(FAN) => steps.map(|n| [corners[n + 1], corners[n + 2], corners[0]]).collect(),
            _ => corners.as_chunks().0.to_vec(),
        })
    }

    pub(crate) fn set_triangles(&mut self, id: PrimitiveId, triangles: &[[u32; 3]]) -> Result<()> {
        self.check_editable(id)?;
        self.unpack_draco(id)?;
        let indices = self.add_array(Array::of_indices(triangles.as_flattened()));
        let primitive = self.primitive_mut(id);
        primitive["indices"] = json!(indices);
        if primitive.whole("mode") != Some(TRIANGLES) {
            primitive.take_key("mode");
        }
        Ok(())
    }

    /// With only the vertices that its triangles use.
    pub(crate) fn geometry(&self, id: PrimitiveId) -> Result<Geometry> {
        let mut triangles = self.triangles(id)?;
        let mut used = triangles.as_flattened().to_vec();
        used.sort_unstable();
        used.dedup();
        if used.last().is_some_and(|&last| last as usize >= used.len()) {
            for corner in triangles.as_flattened_mut() {
                *corner = used.partition_point(|vertex| vertex < corner) as u32;
            }
        }
        let read = |owner: &Value| {
            let mut attributes = Attributes::new();
            for (name, _) in owner.entries() {
                let array = self.array_at(owner, name)?;
                if used.last().is_some_and(|&last| last as usize >= array.count()) {
                    return Err(Error::new(format!("the {name} data of {} is too short", self.mesh_label(id.mesh))));
                }
                attributes.insert(name.into(), array.gather(&used));
            }
            Ok(attributes)
        };
        let primitive = self.primitive(id);
        let targets = primitive.list("targets").iter().map(read).collect::<Result<_>>()?;
        Ok(Geometry { attributes: read(&primitive["attributes"])?, targets, triangles })
    }

    pub(crate) fn set_geometry(&mut self, id: PrimitiveId, geometry: Geometry) -> Result<()> {
        self.set_triangles(id, &geometry.triangles)?;
        let mut add = |attributes: Attributes| -> Value {
            attributes.into_iter().map(|(name, array)| (name, self.add_array(array))).collect()
        };
        let attributes = add(geometry.attributes);
        let targets = geometry.targets.into_iter().map(add).collect();
        self.primitive_mut(id)["attributes"] = attributes;
        self.primitive_mut(id).set_items("targets", targets);
        Ok(())
    }

    pub(crate) fn remove_primitive(&mut self, id: PrimitiveId) -> Result<()> {
        if self.primitives_of(id.mesh).len() == 1 {
            return Err(Error::new(format!("nothing would be left of {}", self.mesh_label(id.mesh))));
        }
        let mesh = &mut self.json["meshes"][id.mesh];
        let mut primitives = mesh.take_items("primitives");
        primitives.remove(id.index);
        mesh.set_items("primitives", primitives);
        Ok(())
    }
}
