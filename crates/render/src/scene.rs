//! What is to be drawn: triangles, and the paint on each.

use std::collections::BTreeMap;
use std::sync::Arc;

use geometry::{Bounds, DMat4, DVec2, DVec3, DVec4, Mark, Mesh, Triangle, dvec2, dvec3, raster, triangle};
use model::write::Vertices;
use model::{Alpha, Binding, Json, Material, Model, Part, Wrap, extensions};

use crate::texture::{Encoding, Texture};

#[derive(Clone)]
pub(crate) struct Face {
    pub(crate) corners: Triangle,
    pub(crate) normals: [DVec3; 3],
    pub(crate) uvs: [DVec2; 3],
    pub(crate) colors: [DVec3; 3],
    /// In [`Scene::paints`].
    pub(crate) paint: usize,
    /// The length in UV of a metre.
    pub(crate) uv_per_metre: f64,
}

impl Face {
    pub(crate) fn uv(&self, weights: DVec3) -> DVec2 {
        self.uvs[0] * weights.x + self.uvs[1] * weights.y + self.uvs[2] * weights.z
    }

    /// The corners' weights at a point in its plane.
    pub(crate) fn weights(&self, point: DVec3) -> DVec3 {
        let [a, b, c] = self.corners.map(|corner| corner - point);
        let normal = triangle::normal(&self.corners);
        let weights = dvec3(b.cross(c).dot(normal), c.cross(a).dot(normal), a.cross(b).dot(normal)).max(DVec3::ZERO);
        weights / weights.element_sum().max(f64::MIN_POSITIVE)
    }
}

/// A value of each corner, at the point that has these weights.
pub(crate) fn interpolate([a, b, c]: [DVec3; 3], weights: DVec3) -> DVec3 {
    a * weights.x + b * weights.y + c * weights.z
}

/// The cells of a texture that a finding marks.
#[derive(Clone)]
struct MarkedCells {
    width: u32,
    cells: Arc<[bool]>,
}

/// A material, with its textures ready to sample.
#[derive(Clone)]
pub(crate) struct Paint {
    pub(crate) color: DVec4,
    pub(crate) roughness: f64,
    pub(crate) metallic: f64,
    pub(crate) emission: DVec3,
    pub(crate) alpha: Alpha,
    pub(crate) is_double_sided: bool,
    pub(crate) wrap: [Wrap; 2],
    color_map: Option<Arc<Texture>>,
    pub(crate) normal_map: Option<Arc<Texture>>,
    pub(crate) roughness_map: Option<Arc<Texture>>,
    marked: Option<MarkedCells>,
}

impl Paint {
    fn plain(color: DVec3) -> Self {
        Self {
            color: color.extend(1.0),
            roughness: 0.8,
            metallic: 0.0,
            emission: DVec3::ZERO,
            alpha: Alpha::Opaque,
            is_double_sided: true,
            wrap: [Wrap::Repeat; 2],
            color_map: None,
            normal_map: None,
            roughness_map: None,
            marked: None,
        }
    }

    fn of(material: &Material, textures: &mut Textures, marks: &[&Mark]) -> Self {
        Self {
            color: material.color,
            roughness: material.roughness,
            // With nothing round it to mirror, a true metal would be black.
            metallic: material.metallic * 0.5,
            emission: if material.binding("emissiveTexture").is_some() { DVec3::ZERO } else { material.emission },
            alpha: material.alpha,
            is_double_sided: material.double_sided,
            wrap: material.base_color().map_or([Wrap::Repeat; 2], |binding| binding.wrap),
            color_map: textures.get(material.base_color(), Encoding::Srgb),
            normal_map: textures.get(material.binding("normalTexture"), Encoding::Linear),
            roughness_map: textures.get(material.binding("metallicRoughnessTexture"), Encoding::Linear),
            marked: marked_cells(material, marks),
        }
    }

    pub(crate) fn base_color(&self, uv: DVec2, footprint: f64) -> DVec3 {
        match &self.color_map {
            Some(map) => (self.color * map.sample(uv, footprint, self.wrap)).truncate(),
            None => self.color.truncate(),
        }
    }

    pub(crate) fn opacity(&self, uv: DVec2) -> f64 {
        self.color.w * self.color_map.as_ref().map_or(1.0, |map| map.alpha(uv, self.wrap))
    }

    pub(crate) fn is_marked(&self, uv: DVec2) -> bool {
        let Some(MarkedCells { width, cells }) = &self.marked else { return false };
        let height = cells.len() as u32 / width;
        let cell = (uv * dvec2(f64::from(*width), f64::from(height))).floor();
        let column = self.wrap[0].texel(cell.x as i64, *width);
        let row = self.wrap[1].texel(cell.y as i64, height);
        cells[(row * width + column) as usize]
    }
}

fn marked_cells(material: &Material, marks: &[&Mark]) -> Option<MarkedCells> {
    for mark in marks {
        if let Mark::Texels { picture, width, cells } = mark
            && material.bindings.iter().any(|binding| binding.pictures.contains(picture))
        {
            return Some(MarkedCells { width: *width, cells: cells.as_slice().into() });
        }
    }
    None
}

/// Makes each texture of a model once.
struct Textures<'a> {
    model: &'a Model,
    made: BTreeMap<(usize, Encoding), Option<Arc<Texture>>>,
}

impl Textures<'_> {
    /// The first encoding that can be decoded.
    fn get(&mut self, binding: Option<&Binding>, encoding: Encoding) -> Option<Arc<Texture>> {
        binding?.pictures.iter().find_map(|&index| {
            let make = || Some(Arc::new(Texture::new(self.model.pictures()[index].pixels().ok()?, encoding)));
            self.made.entry((index, encoding)).or_insert_with(make).clone()
        })
    }
}

#[derive(Clone)]
pub(crate) struct PointLight {
    pub(crate) position: DVec3,
    /// Its colour times its candela.
    pub(crate) intensity: DVec3,
}

#[derive(Clone, Default)]
pub(crate) struct Scene {
    pub(crate) faces: Vec<Face>,
    pub(crate) paints: Vec<Paint>,
    /// The models' own.
    pub(crate) lights: Vec<PointLight>,
    /// Draw it without its colours, so that marks stand out.
    pub(crate) is_grey: bool,
}

/// Its near geometry. A model that has only colliders shows those.
pub(crate) fn shown_parts(model: &Model) -> Vec<&Part> {
    let near: Vec<&Part> = model.near().collect();
    if near.is_empty() { model.solids().collect() } else { near }
}

impl Scene {
    pub(crate) fn of(model: &Model) -> Self {
        let mut scene = Self::default();
        scene.add_model(model, &[]);
        scene
    }

    pub(crate) fn triangles(&self) -> impl Iterator<Item = Triangle> {
        self.faces.iter().map(|face| face.corners)
    }

    pub(crate) fn bounds(&self) -> Bounds {
        Bounds::of(self.triangles().flatten())
    }

    pub(crate) fn add_mesh(&mut self, mesh: &Mesh, color: DVec3) {
        self.paints.push(Paint::plain(color));
        self.add_faces(&Vertices::shaded(mesh, 0.5, None), self.paints.len() - 1);
    }

    fn add_faces(&mut self, vertices: &Vertices, paint: usize) {
        for (corners, indices) in vertices.mesh.iter().zip(&vertices.mesh.triangles) {
            let indices = indices.map(|index| index as usize);
            let uvs = indices.map(|index| vertices.uvs.get(index).copied().unwrap_or_default());
            self.faces.push(Face {
                corners,
                normals: indices.map(|index| vertices.normals[index]),
                uvs,
                colors: indices.map(|index| vertices.colors.get(index).copied().unwrap_or(DVec3::ONE)),
                paint,
                uv_per_metre: (raster::doubled_area(&uvs).abs() / 2.0 / triangle::area(&corners)).sqrt(),
            });
        }
    }

    /// Of `marks`, those on texels are painted on.
    pub(crate) fn add_model(&mut self, model: &Model, marks: &[&Mark]) {
        let mut textures = Textures { model, made: BTreeMap::new() };
        let mut paint_of_material = BTreeMap::new();
        for part in shown_parts(model) {
            for primitive in part.primitives.iter() {
                let paint = *paint_of_material.entry(primitive.material).or_insert_with(|| {
                    self.paints.push(match model.material(primitive) {
                        Some(material) => Paint::of(material, &mut textures, marks),
                        None => Paint::plain(DVec3::splat(0.5)),
                    });
                    self.paints.len() - 1
                });
                self.add_faces(&Vertices::of(model, part, primitive), paint);
            }
        }
        self.add_lights(model);
    }

    fn add_lights(&mut self, model: &Model) {
        let lights = model.json()["extensions"][extensions::LIGHTS].list("lights");
        for (json, node) in model.json().list("nodes").iter().zip(&model.nodes) {
            let index = json["extensions"][extensions::LIGHTS].whole("light");
            let Some(light) = index.and_then(|index| lights.get(index)) else { continue };
            if node.in_scene && light["type"] == "point" {
                let color = DVec3::from([0, 1, 2].map(|channel| light["color"][channel].as_f64().unwrap_or(1.0)));
                let intensity = color * light.number("intensity").unwrap_or(1.0);
                self.lights.push(PointLight { position: node.world.w_axis.truncate(), intensity });
            }
        }
    }

    /// Adds a copy of all that is there, moved and turned.
    pub(crate) fn add_copy(&mut self, matrix: DMat4) {
        for index in 0..self.faces.len() {
            let mut face = self.faces[index].clone();
            face.corners = face.corners.map(|corner| matrix.transform_point3(corner));
            face.normals = face.normals.map(|normal| matrix.transform_vector3(normal));
            self.faces.push(face);
        }
    }

    /// Whether enough of its surface is pink, red or purple for a pink mark to be lost on it.
    pub(crate) fn hides_pink(&self) -> bool {
        const SHARE_THAT_HIDES: f64 = 0.05;
        const MAX_FACES_SAMPLED: usize = 4000;
        let (mut pink_area, mut area) = (0.0, 0.0);
        for face in self.faces.iter().step_by(self.faces.len() / MAX_FACES_SAMPLED + 1) {
            let face_area = triangle::area(&face.corners);
            for weights in [dvec3(0.6, 0.2, 0.2), dvec3(0.2, 0.6, 0.2), dvec3(0.2, 0.2, 0.6)] {
                let paint = &self.paints[face.paint];
                let color = paint.base_color(face.uv(weights), 0.0) * interpolate(face.colors, weights);
                let [red, green, blue] = (color + paint.emission).map(f64::sqrt).to_array();
                area += face_area;
                if red > green + 0.12 && blue > green - 0.03 {
                    pink_area += face_area;
                }
            }
        }
        pink_area > area * SHARE_THAT_HIDES
    }
}
