//! Polygons, which have a value at each corner, become triangles over shared vertices.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashMapExt};
use geometry::DVec3;
use serde_json::{Value, json};

use super::builder::{Builder, Usage};
use super::nodes::Nodes;
use super::skins::{Skin, Skins};
use super::space::Space;
use crate::limits::{Allowance, Limits, within};
use crate::problem::{Fault, Problem};

/// Of UVs and of colours. No engine takes more.
pub(super) const MOST_SETS: usize = 8;

/// Tests the limits before any triangle is made.
pub(super) fn check_counts(scene: &ufbx::Scene, limits: &Limits) -> Result<(), Problem> {
    let mut triangles = 0_u64;
    let mut placed = 0;
    // The lists of a mesh are walked for each of its instances.
    let mut walked = Allowance::new(limits);
    for node in &scene.nodes {
        if let Some(mesh) = &node.mesh {
            triangles = triangles.saturating_add(mesh.num_triangles as u64);
            placed += u64::from(mesh.num_triangles > 0);
            walked.spend(mesh.num_indices, 4)?;
            walked.spend(node.materials.len(), 64)?;
        }
    }
    within(triangles, limits.triangles, "triangles", "triangles after instancing")?;
    within(placed, limits.placed_meshes, "placed_meshes", "placed meshes")
}

pub(super) fn has_bad_index(mesh: &ufbx::Mesh) -> bool {
    let positions = &mesh.vertex_position;
    positions.indices.iter().any(|&vertex| vertex as usize >= positions.values.len())
}

/// The blend shapes of a mesh, in the order of its morph targets. An in-between shape is left out.
pub(super) fn blend_channels(mesh: &ufbx::Mesh) -> impl Iterator<Item = &ufbx::BlendChannel> {
    let channels = (&mesh.blend_deformers).into_iter().flat_map(|deformer| &deformer.channels);
    channels.filter(|channel| channel.target_shape.is_some())
}

/// Instances share a glTF mesh where they agree in all of this.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct MeshKey {
    mesh: u32,
    materials: Vec<Option<usize>>,
    space: [u64; 16],
}

/// `materials` gives the glTF material of each of the file's.
pub(super) fn add_all(
    scene: &ufbx::Scene,
    nodes: &Nodes,
    materials: &[Option<usize>],
    skins: &mut Skins,
    gltf: &mut Builder,
) -> Result<(), Problem> {
    let mut made: BTreeMap<MeshKey, usize> = BTreeMap::new();
    for node in &scene.nodes {
        let (Some(mesh), Some(converted)) = (&node.mesh, nodes.get(node)) else { continue };
        if mesh.num_triangles == 0 {
            continue;
        }
        if has_bad_index(mesh) {
            let message = format!("a polygon of object \"{}\" uses a vertex that is not there", node.element.name);
            return Err(Problem::new(Fault::Unreadable, message));
        }
        let space = converted.space.space;
        let key = MeshKey {
            mesh: mesh.element.typed_id,
            materials: node.materials.iter().map(|material| materials[material.element.typed_id as usize]).collect(),
            space: space.matrix().to_cols_array().map(f64::to_bits),
        };
        let skin = skins.add(mesh, converted, nodes, gltf)?;
        let index = match made.get(&key) {
            Some(&index) => index,
            None => {
                let json = mesh_json(&Source { mesh, space, skin: skin.as_ref() }, &key.materials, gltf)?;
                *made.entry(key).or_insert(gltf.push("meshes", json))
            }
        };
        gltf.node(converted.index)["mesh"] = index.into();
    }
    Ok(())
}

struct Source<'a> {
    mesh: &'a ufbx::Mesh,
    space: Space,
    skin: Option<&'a Skin<'a>>,
}

fn mesh_json(source: &Source, materials: &[Option<usize>], gltf: &mut Builder) -> Result<Value, Problem> {
    let mesh = source.mesh;
    let mut primitives = Vec::new();
    for part in mesh.material_parts.iter().filter(|part| part.num_triangles > 0) {
        let mut primitive = primitive_json(source, part, gltf)?;
        if let Some(&Some(material)) = materials.get(part.index as usize) {
            primitive["material"] = material.into();
        }
        primitives.push(primitive);
    }
    let mut json = json!({});
    json["primitives"] = primitives.into();
    if !mesh.element.name.is_empty() {
        json["name"] = (*mesh.element.name).into();
    }
    if blend_channels(mesh).next().is_some() {
        json["weights"] = blend_channels(mesh).map(|channel| finite_or_zero(channel.weight)).collect();
        json["extras"]["targetNames"] = blend_channels(mesh).map(|channel| &*channel.element.name).collect();
    }
    Ok(json)
}

fn finite_or_zero(value: f64) -> f64 {
    if value.is_finite() { value } else { 0.0 }
}

/// An attribute that has a value at each corner of a polygon.
enum Column<'a> {
    Normal,
    Tangent,
    Uv(usize, &'a ufbx::VertexVec2),
    Color(usize, &'a ufbx::VertexVec4),
}

impl Column<'_> {
    fn all(mesh: &ufbx::Mesh) -> Vec<Column<'_>> {
        let mut columns = Vec::new();
        if mesh.vertex_normal.exists {
            columns.push(Column::Normal);
            if mesh.vertex_tangent.exists && mesh.vertex_bitangent.exists {
                columns.push(Column::Tangent);
            }
        }
        let uvs = mesh.uv_sets.iter().map(|set| &set.vertex_uv).take(MOST_SETS);
        columns.extend(uvs.enumerate().map(|(set, values)| Column::Uv(set, values)));
        let colors = mesh.color_sets.iter().map(|set| &set.vertex_color).take(MOST_SETS);
        columns.extend(colors.enumerate().map(|(set, values)| Column::Color(set, values)));
        columns
    }

    fn name(&self) -> String {
        match self {
            Self::Normal => "NORMAL".into(),
            Self::Tangent => "TANGENT".into(),
            Self::Uv(set, _) => format!("TEXCOORD_{set}"),
            Self::Color(set, _) => format!("COLOR_{set}"),
        }
    }

    fn width(&self) -> usize {
        match self {
            Self::Uv(..) => 2,
            Self::Normal => 3,
            Self::Tangent | Self::Color(..) => 4,
        }
    }

    /// Adds the bits of its value at one corner to `row`.
    fn write(&self, source: &Source, face: ufbx::Face, corner: usize, row: &mut Vec<u32>) {
        // Adding zero turns -0 into +0, so that equal values have equal bits.
        let mut push = |values: &[f64]| row.extend(values.iter().map(|&value| (value as f32 + 0.0).to_bits()));
        match self {
            Self::Normal => push(&source.normal(face, corner).to_array()),
            Self::Tangent => {
                let normal = source.normal(face, corner);
                let tangent =
                    source.unit(&source.mesh.vertex_tangent, corner).unwrap_or(normal.any_orthonormal_vector());
                let bitangent = source.unit(&source.mesh.vertex_bitangent, corner).unwrap_or_default();
                push(&tangent.extend(if normal.cross(tangent).dot(bitangent) < 0.0 { -1.0 } else { 1.0 }).to_array());
            }
            Self::Uv(_, uvs) => {
                let uv = value_at(&uvs.values, &uvs.indices, corner).unwrap_or_default();
                push(&[uv.x, 1.0 - uv.y]);
            }
            Self::Color(_, colors) => match value_at(&colors.values, &colors.indices, corner) {
                Some(color) => {
                    push(&[color.x, color.y, color.z, color.w].map(|value| finite_or_zero(value).clamp(0.0, 1.0)))
                }
                None => push(&[1.0; 4]),
            },
        }
    }
}

/// `None` where the file gives that corner no value.
fn value_at<T: Copy>(values: &[T], indices: &[u32], corner: usize) -> Option<T> {
    values.get(*indices.get(corner)? as usize).copied()
}

impl Source<'_> {
    fn unit(&self, vectors: &ufbx::VertexVec3, corner: usize) -> Option<DVec3> {
        self.space.direction(value_at(&vectors.values, &vectors.indices, corner)?).try_normalize()
    }

    fn normal(&self, face: ufbx::Face, corner: usize) -> DVec3 {
        if let Some(normal) = self.unit(&self.mesh.vertex_normal, corner) {
            return normal;
        }
        // The face's first three corners are enough for a corner that has no normal of its own.
        let first_three = ufbx::Face { num_indices: 3, ..face };
        let flat = ufbx::get_weighted_face_normal(&self.mesh.vertex_position, first_three);
        self.space.direction(flat).normalize_or(DVec3::Y)
    }
}

fn primitive_json(source: &Source, part: &ufbx::MeshPart, gltf: &mut Builder) -> Result<Value, Problem> {
    let mesh = source.mesh;
    let columns = Column::all(mesh);
    // A row for each corner: the number of its position, and then the bits of each column.
    let row_length = 1 + columns.iter().map(Column::width).sum::<usize>();
    gltf.allowance.spend(3 * part.num_triangles, 4 * row_length)?;
    let mut rows: Vec<u32> = Vec::new();
    let mut triangle_rows: Vec<u32> = Vec::with_capacity(3 * part.num_triangles);
    let mut corners = Vec::new();
    for &face in &part.face_indices {
        let face = mesh.faces[face as usize];
        let triangles = ufbx::triangulate_face_vec(&mut corners, mesh, face) as usize;
        if triangles == 0 {
            continue;
        }
        let first_row = (rows.len() / row_length) as u32;
        triangle_rows.extend(corners[..3 * triangles].iter().map(|corner| first_row + (corner - face.index_begin)));
        for corner in face.index_begin as usize..(face.index_begin + face.num_indices) as usize {
            rows.push(mesh.vertex_position.indices[corner]);
            for column in &columns {
                column.write(source, face, corner, &mut rows);
            }
        }
    }

    // Equal rows are one vertex.
    let mut vertex_of_row: HashMap<&[u32], u32> = HashMap::with_capacity(rows.len() / row_length);
    let mut vertices: Vec<&[u32]> = Vec::new();
    let mut numbers = Vec::with_capacity(rows.len() / row_length);
    for row in rows.chunks_exact(row_length) {
        numbers.push(*vertex_of_row.entry(row).or_insert_with(|| {
            vertices.push(row);
            vertices.len() as u32 - 1
        }));
    }
    let indices: Vec<u32> = triangle_rows.iter().map(|&row| numbers[row as usize]).collect();
    if indices.is_empty() {
        return Err(Problem::new(Fault::Unreadable, "its polygons cannot be split into triangles"));
    }

    let points: Vec<usize> = vertices.iter().map(|row| row[0] as usize).collect();
    let mut attributes =
        json!({ "POSITION": source.positions(&points, |point| mesh.vertex_position.values[point], gltf)? });
    let mut start = 1;
    for column in &columns {
        let mut values = Vec::with_capacity(vertices.len() * column.width());
        for row in &vertices {
            values.extend(row[start..start + column.width()].iter().map(|&bits| f32::from_bits(bits)));
        }
        if matches!(column, Column::Color(..)) {
            colors_to_linear(&mut values);
        }
        attributes[column.name()] = gltf.floats(&values, column.width(), Usage::Attribute)?.into();
        start += column.width();
    }
    if let Some(skin) = source.skin {
        skin.add_weights(&points, &mut attributes, gltf)?;
    }

    let mut primitive = json!({ "attributes": attributes, "indices": gltf.indices(&indices, vertices.len())? });
    let mut targets = Vec::new();
    for shape in blend_channels(mesh).filter_map(|channel| channel.target_shape.as_deref()) {
        let offsets = source.positions(&points, |point| shape_offset(shape, point), gltf)?;
        targets.push(json!({ "POSITION": offsets }));
    }
    if !targets.is_empty() {
        primitive["targets"] = targets.into();
    }
    Ok(primitive)
}

/// Blender gives each offset a weight, where a vertex group masks the shape.
fn shape_offset(shape: &ufbx::BlendShape, point: usize) -> ufbx::Vec3 {
    let index = ufbx::get_blend_shape_offset_index(shape, point) as usize;
    let weight = shape.offset_weights.get(index).copied().unwrap_or(1.0);
    let ufbx::Vec3 { x, y, z } = ufbx::get_blend_shape_vertex_offset(shape, point);
    ufbx::Vec3 { x: x * weight, y: y * weight, z: z * weight }
}

impl Source<'_> {
    fn positions(
        &self,
        points: &[usize],
        of_point: impl Fn(usize) -> ufbx::Vec3,
        gltf: &mut Builder,
    ) -> Result<usize, Problem> {
        let mut values = Vec::with_capacity(3 * points.len());
        for &point in points {
            values.extend(self.space.point(of_point(point)).to_array().map(|value| value as f32 + 0.0));
        }
        gltf.floats(&values, 3, Usage::Positions)
    }
}

/// Both formats hold vertex colours in sRGB, and glTF in linear light.
fn colors_to_linear(rgba: &mut [f32]) {
    for color in rgba.chunks_exact_mut(4) {
        for value in &mut color[..3] {
            *value =
                if *value <= 0.04045 { *value / 12.92 } else { libm::powf((*value + 0.055) / 1.055, 2.4).min(1.0) };
        }
    }
}
