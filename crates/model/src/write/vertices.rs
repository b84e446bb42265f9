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
    /// A primitive as it is drawn, in world space. Its UVs are those of its base colour picture, already transformed.
    pub fn of(model: &Model, part: &Part, primitive: &Primitive) -> Self {
        let range = primitive.vertices();
        let triangles = part.mesh.triangles[primitive.triangles.clone()]
            .iter()
            .map(|corners| corners.map(|corner| corner - range.start as u32));
        let mesh = Mesh { positions: part.mesh.positions[range.clone()].to_vec(), triangles: triangles.collect() };
        let column = |name: &str| {
            model
                .attribute(primitive, name)
                .into_iter()
                .flat_map(|all| range.clone().map(move |vertex| all.at(vertex as u32).truncate()))
        };
        let binding =
            model.material(primitive).and_then(|material| material.base_color().or(material.bindings.first()));
        let uvs = binding.into_iter().flat_map(|binding| {
            column(&format!("TEXCOORD_{}", binding.uv_set)).map(|uv| binding.transform.transform_point2(uv.truncate()))
        });
        // Each joint turns its normals another way, so a skin's come from its posed faces.
        let for_normals = part.transform.inverse().transpose();
        let mut normals: Vec<DVec3> =
            column("NORMAL").filter(|_| !part.is_skinned).map(|normal| for_normals.transform_vector3(normal)).collect();
        let (uvs, colors): (Vec<DVec2>, Vec<DVec3>) =
            (uvs.collect(), column("COLOR_0").map(|color| color.clamp(DVec3::ZERO, DVec3::ONE)).collect());
        if primitive.accessor("NORMAL").is_none() {
            // glTF shades a mesh with no normals flat.
            fn each<T: Copy>(mesh: &Mesh, values: &[T]) -> Vec<T> {
                mesh.triangles.iter().flatten().filter_map(|&corner| values.get(corner as usize)).copied().collect()
            }
            let normals = mesh.iter().flat_map(|one| [triangle::normal(&one).normalize_or(DVec3::Y); 3]).collect();
            let apart = Mesh {
                positions: each(&mesh, &mesh.positions),
                triangles: (0..mesh.triangles.len() as u32).map(|n| [3 * n, 3 * n + 1, 3 * n + 2]).collect(),
            };
            return Self { normals, uvs: each(&mesh, &uvs), colors: each(&mesh, &colors), ..apart.into() };
        }
        if normals.is_empty() {
            normals = Self::smooth_normals(&mesh);
        }
        Self {
            normals: normals.iter().map(|normal| normal.normalize_or(DVec3::Y)).collect(),
            uvs,
            colors,
            ..mesh.into()
        }
    }

    /// For each vertex, the mean direction of the faces that use it.
    pub fn smooth_normals(mesh: &Mesh) -> Vec<DVec3> {
        let mut sums = vec![DVec3::ZERO; mesh.positions.len()];
        mesh.triangles.iter().zip(mesh.iter()).for_each(|(corners, one)| {
            corners.iter().for_each(|&corner| sums[corner as usize] += triangle::normal(&one))
        });
        sums.iter().map(|sum| sum.normalize_or(DVec3::Y)).collect()
    }

    /// Smooth, but for edges sharper than the angle whose cosine is `crease`. With `tile`, each face also gets UVs
    /// from the axis that it faces most, so that a picture repeats every `tile` metres.
    pub fn shaded(mesh: &Mesh, crease: f64, tile: Option<f64>) -> Self {
        let faces: Vec<DVec3> = mesh.iter().map(|one| triangle::normal(&one)).collect();
        let mut around = vec![Vec::new(); mesh.positions.len()];
        for (face, corners) in mesh.triangles.iter().enumerate() {
            corners.iter().for_each(|&corner| around[corner as usize].push(faces[face]));
        }
        let (mut shaded, mut made) = (Self::default(), BTreeMap::new());
        for (corners, face) in mesh.triangles.iter().zip(&faces) {
            let facing = face.normalize_or(DVec3::Y);
            let corners = corners.map(|corner| {
                let alike =
                    around[corner as usize].iter().filter(|other| other.normalize_or_zero().dot(facing) >= crease);
                let (normal, position) = (alike.sum::<DVec3>().normalize_or(facing), mesh.positions[corner as usize]);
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
        self.normals
            .iter_mut()
            .for_each(|normal| *normal = for_normals.transform_vector3(*normal).normalize_or(DVec3::Y));
        self.mesh = self.mesh.transformed(matrix);
        self
    }

    /// Derives tangents from the normals and UVs, for a normal map.
    pub fn with_tangents(mut self) -> Self {
        let mut sums = vec![(DVec3::ZERO, DVec3::ZERO); self.normals.len()];
        for (corners, [a, b, c]) in self.mesh.triangles.iter().zip(self.mesh.iter()) {
            let [at_a, at_b, at_c] = corners.map(|corner| self.uvs[corner as usize]);
            let (to_b, to_c) = (at_b - at_a, at_c - at_a);
            let sign = to_b.perp_dot(to_c).signum();
            let along_u = ((b - a) * to_c.y - (c - a) * to_b.y) * sign;
            let against_v = ((b - a) * to_c.x - (c - a) * to_b.x) * sign;
            for sum in corners.map(|corner| corner as usize) {
                sums[sum] = (sums[sum].0 + along_u, sums[sum].1 + against_v);
            }
        }
        let tangent = |(normal, (along_u, against_v)): (&DVec3, (DVec3, DVec3))| {
            let tangent = along_u.reject_from_normalized(*normal).normalize_or(normal.any_orthonormal_vector());
            tangent.extend(if normal.cross(tangent).dot(against_v) < 0.0 { -1.0 } else { 1.0 })
        };
        self.tangents = self.normals.iter().zip(sums).map(tangent).collect();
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
