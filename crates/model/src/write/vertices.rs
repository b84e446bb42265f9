use std::collections::BTreeMap;

use geometry::{DMat4, DVec2, DVec3, DVec4, Mesh, dvec2, triangle};
use gltf::json::accessor::Type;
use gltf::json::mesh::Semantic;

use crate::scene::{Model, Part, Primitive};

/// A mesh with what is drawn on it. Each list is empty, or has a value for each position.
#[derive(Clone, Debug, Default)]
pub struct Vertices {
    pub mesh: Mesh,
    pub normals: Vec<DVec3>,
    pub tangents: Vec<DVec4>,
    pub uvs: Vec<DVec2>,
    pub colors: Vec<DVec3>,
    /// `_SOFT`: not zero where a body brushes through.
    pub soft: Vec<f64>,
    /// The one joint that moves each vertex.
    pub joints: Vec<u8>,
}

impl From<Mesh> for Vertices {
    fn from(mesh: Mesh) -> Self {
        Self { mesh, ..Self::default() }
    }
}

impl Vertices {
    /// A primitive as it is drawn, in world space. Its UVs are those of its base colour texture, already transformed.
    pub fn of(model: &Model, part: &Part, primitive: &Primitive) -> Self {
        let first = primitive.vertices().start as u32;
        let triangles = part.mesh.triangles[primitive.triangles.clone()].iter();
        let mesh = Mesh {
            positions: part.mesh.positions[primitive.vertices()].to_vec(),
            triangles: triangles.map(|corners| corners.map(|corner| corner - first)).collect(),
        };
        let mut vertices = Self::from(mesh);
        if let Some(material) = model.material(primitive)
            && let Some(binding) = material.base_color().or(material.bindings.first())
        {
            let uvs = attribute(model, primitive, &format!("TEXCOORD_{}", binding.uv_set));
            vertices.uvs = uvs.iter().map(|uv| binding.transform.transform_point2(uv.truncate())).collect();
        }
        let colors = attribute(model, primitive, "COLOR_0");
        vertices.colors = colors.iter().map(|color| color.clamp(DVec3::ZERO, DVec3::ONE)).collect();

        // glTF shades a mesh with no normals flat.
        if primitive.accessor("NORMAL").is_none() {
            return vertices.flat_shaded();
        }
        let mut normals = attribute(model, primitive, "NORMAL");
        // Each joint turns its normals another way, so a skin's come from its posed faces.
        if part.is_skinned || normals.is_empty() {
            normals = Self::smooth_normals(&vertices.mesh);
        } else {
            let for_normals = part.transform.inverse().transpose();
            for normal in &mut normals {
                *normal = for_normals.transform_vector3(*normal);
            }
        }
        vertices.normals = normals.iter().map(|normal| normal.normalize_or(DVec3::Y)).collect();
        vertices
    }

    /// Each triangle with three vertices of its own, and its own normal. It keeps UVs and colours.
    fn flat_shaded(&self) -> Self {
        let mut flat = Self::default();
        for (corners, positions) in self.mesh.triangles.iter().zip(self.mesh.iter()) {
            let first = flat.mesh.positions.len() as u32;
            flat.mesh.triangles.push([first, first + 1, first + 2]);
            flat.mesh.positions.extend(positions);
            flat.normals.extend([triangle::normal(&positions).normalize_or(DVec3::Y); 3]);
            for &corner in corners {
                flat.uvs.extend(self.uvs.get(corner as usize));
                flat.colors.extend(self.colors.get(corner as usize));
            }
        }
        flat
    }

    /// For each vertex, the mean direction of the faces that use it.
    pub fn smooth_normals(mesh: &Mesh) -> Vec<DVec3> {
        let mut sums = vec![DVec3::ZERO; mesh.positions.len()];
        for (corners, positions) in mesh.triangles.iter().zip(mesh.iter()) {
            for &corner in corners {
                sums[corner as usize] += triangle::normal(&positions);
            }
        }
        sums.iter().map(|sum| sum.normalize_or(DVec3::Y)).collect()
    }

    /// Smooth, but for edges sharper than the angle whose cosine is `crease`. With `tile`, each face also gets UVs
    /// from the axis that it faces most, so that a texture repeats every `tile` metres.
    pub fn shaded(mesh: &Mesh, crease: f64, tile: Option<f64>) -> Self {
        let faces: Vec<DVec3> = mesh.iter().map(|one| triangle::normal(&one)).collect();
        let mut around = vec![Vec::new(); mesh.positions.len()];
        for (face, corners) in mesh.triangles.iter().enumerate() {
            for &corner in corners {
                around[corner as usize].push(faces[face]);
            }
        }
        let mut shaded = Self::default();
        // A corner is split only where its normals or UVs differ.
        let mut made = BTreeMap::new();
        for (corners, face) in mesh.triangles.iter().zip(&faces) {
            let facing = face.normalize_or(DVec3::Y);
            let corners = corners.map(|corner| {
                let alike =
                    around[corner as usize].iter().filter(|other| other.normalize_or_zero().dot(facing) >= crease);
                let normal = alike.sum::<DVec3>().normalize_or(facing);
                let position = mesh.positions[corner as usize];
                let uv = tile.map(|tile| project(position, facing) / tile);
                let key = (
                    corner,
                    normal.to_array().map(|x| (x * 1e6).round() as i32),
                    uv.map(|uv| uv.to_array().map(f64::to_bits)),
                );
                *made.entry(key).or_insert_with(|| {
                    shaded.mesh.positions.push(position);
                    shaded.normals.push(normal);
                    shaded.uvs.extend(uv);
                    shaded.normals.len() as u32 - 1
                })
            });
            shaded.mesh.triangles.push(corners);
        }
        shaded
    }

    /// Both must have the same attributes.
    pub fn append(&mut self, other: &Self) {
        self.mesh.append(&other.mesh);
        self.normals.extend(&other.normals);
        self.tangents.extend(&other.tangents);
        self.uvs.extend(&other.uvs);
        self.colors.extend(&other.colors);
        self.soft.extend(&other.soft);
        self.joints.extend(&other.joints);
    }

    /// Moves and turns it. Tangents are derived afterwards.
    pub fn transformed(mut self, matrix: &DMat4) -> Self {
        let for_normals = matrix.inverse().transpose();
        for normal in &mut self.normals {
            *normal = for_normals.transform_vector3(*normal).normalize_or(DVec3::Y);
        }
        self.mesh = self.mesh.transformed(matrix);
        self
    }

    /// Derives tangents from the normals and UVs, for a normal map.
    pub fn with_tangents(mut self) -> Self {
        let mut sums_u = vec![DVec3::ZERO; self.normals.len()];
        let mut sums_v = sums_u.clone();
        for (corners, [a, b, c]) in self.mesh.triangles.iter().zip(self.mesh.iter()) {
            let [at_a, at_b, at_c] = corners.map(|corner| self.uvs[corner as usize]);
            let (to_b, to_c) = (at_b - at_a, at_c - at_a);
            let sign = to_b.perp_dot(to_c).signum();
            let along_u = ((b - a) * to_c.y - (c - a) * to_b.y) * sign;
            let against_v = ((b - a) * to_c.x - (c - a) * to_b.x) * sign;
            for &corner in corners {
                sums_u[corner as usize] += along_u;
                sums_v[corner as usize] += against_v;
            }
        }
        self.tangents.clear();
        for (vertex, &normal) in self.normals.iter().enumerate() {
            let tangent = sums_u[vertex].reject_from_normalized(normal).normalize_or(normal.any_orthonormal_vector());
            let sign = if normal.cross(tangent).dot(sums_v[vertex]) < 0.0 { -1.0 } else { 1.0 };
            self.tangents.push(tangent.extend(sign));
        }
        self
    }

    pub(super) fn columns(&self) -> [(Semantic, Type, Vec<f64>); 7] {
        let flat = |vectors: &[DVec3]| vectors.iter().flat_map(DVec3::to_array).collect();
        [
            (Semantic::Positions, Type::Vec3, flat(&self.mesh.positions)),
            (Semantic::Normals, Type::Vec3, flat(&self.normals)),
            (Semantic::Tangents, Type::Vec4, self.tangents.iter().flat_map(DVec4::to_array).collect()),
            (Semantic::TexCoords(0), Type::Vec2, self.uvs.iter().flat_map(DVec2::to_array).collect()),
            (Semantic::Colors(0), Type::Vec3, flat(&self.colors)),
            (Semantic::Extras("SOFT".into()), Type::Scalar, self.soft.clone()),
            (Semantic::Weights(0), Type::Vec4, self.joints.iter().flat_map(|_| [1.0, 0.0, 0.0, 0.0]).collect()),
        ]
    }
}

/// The first three components for each vertex of a primitive. Empty if it lacks the attribute.
fn attribute(model: &Model, primitive: &Primitive, name: &str) -> Vec<DVec3> {
    match model.attribute(primitive, name) {
        Some(values) => primitive.vertices().map(|vertex| values.at(vertex as u32).truncate()).collect(),
        None => Vec::new(),
    }
}

/// Upright on the sides, and never mirrored.
fn project(position: DVec3, facing: DVec3) -> DVec2 {
    let strength = facing.abs();
    if strength.y > strength.x.max(strength.z) {
        dvec2(position.x, position.z * facing.y.signum())
    } else if strength.x > strength.z {
        dvec2(-position.z * facing.x.signum(), -position.y)
    } else {
        dvec2(position.x * facing.z.signum(), -position.y)
    }
}
