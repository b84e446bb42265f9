//! What is to be drawn: triangles, and the paint on each.

use std::collections::BTreeMap;
use std::sync::Arc;

use geometry::{Bounds, DMat4, DVec2, DVec3, DVec4, Mark, Mesh, Triangle, dvec2, raster, triangle};
use model::write::Vertices;
use model::{Alpha, Binding, Json, Material, Model, Wrap, extensions};

use crate::texture::Texture;

#[derive(Clone)]
pub(crate) struct Face {
    pub(crate) corners: Triangle,
    pub(crate) normals: [DVec3; 3],
    pub(crate) uvs: [DVec2; 3],
    pub(crate) colors: [DVec3; 3],
    pub(crate) paint: usize,
}

impl Face {
    pub(crate) fn uv(&self, weights: DVec3) -> DVec2 {
        self.uvs[0] * weights.x + self.uvs[1] * weights.y + self.uvs[2] * weights.z
    }

    /// The length in UV of a metre.
    pub(crate) fn stretch(&self) -> f64 {
        (raster::doubled_area(&self.uvs).abs() / 2.0 / triangle::area(&self.corners)).sqrt()
    }

    /// The corners' weights at a point in its plane.
    pub(crate) fn weights(&self, point: DVec3) -> DVec3 {
        let ([a, b, c], normal) = (self.corners.map(|corner| corner - point), triangle::normal(&self.corners));
        let weights =
            DVec3::new(b.cross(c).dot(normal), c.cross(a).dot(normal), a.cross(b).dot(normal)).max(DVec3::ZERO);
        weights / weights.element_sum().max(f64::MIN_POSITIVE)
    }
}

#[derive(Clone)]
pub(crate) struct Paint {
    pub(crate) color: DVec4,
    pub(crate) roughness: f64,
    pub(crate) metallic: f64,
    pub(crate) emission: DVec3,
    pub(crate) alpha: Alpha,
    pub(crate) is_double_sided: bool,
    pub(crate) wrap: [Wrap; 2],
    pub(crate) color_map: Option<Arc<Texture>>,
    pub(crate) normal_map: Option<Arc<Texture>>,
    pub(crate) roughness_map: Option<Arc<Texture>>,
    /// Cells of the colour picture to highlight, and how many make a row.
    marked: Option<(u32, Arc<[bool]>)>,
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

    pub(crate) fn is_marked(&self, uv: DVec2) -> bool {
        self.marked.as_ref().is_some_and(|(width, cells)| {
            let height = cells.len() as u32 / width;
            let cell = (uv * dvec2(f64::from(*width), f64::from(height))).floor();
            cells[(self.wrap[1].texel(cell.y as i64, height) * width + self.wrap[0].texel(cell.x as i64, *width))
                as usize]
        })
    }
}

#[derive(Clone, Default)]
pub(crate) struct Scene {
    pub(crate) faces: Vec<Face>,
    pub(crate) paints: Vec<Paint>,
    /// The models' own point lights: where each is, and its colour times its candela.
    pub(crate) lights: Vec<(DVec3, DVec3)>,
}

impl Scene {
    pub(crate) fn bounds(&self) -> Bounds {
        Bounds::of(self.faces.iter().flat_map(|face| face.corners))
    }

    pub(crate) fn add_mesh(&mut self, mesh: &Mesh, color: DVec3) {
        self.paints.push(Paint::plain(color));
        self.add(&Vertices::shaded(mesh, 0.5, None), self.paints.len() - 1);
    }

    fn add(&mut self, vertices: &Vertices, paint: usize) {
        for (corners, indices) in vertices.mesh.iter().zip(&vertices.mesh.triangles) {
            let indices = indices.map(|index| index as usize);
            self.faces.push(Face {
                corners,
                normals: indices.map(|index| vertices.normals[index]),
                uvs: indices.map(|index| vertices.uvs.get(index).copied().unwrap_or_default()),
                colors: indices.map(|index| vertices.colors.get(index).copied().unwrap_or(DVec3::ONE)),
                paint,
            });
        }
    }

    /// Its near geometry. A model that has only collision shapes shows those.
    pub(crate) fn add_model<'a>(&mut self, model: &Model, marks: impl Iterator<Item = &'a Mark> + Clone) {
        let (mut paints, mut textures) = (BTreeMap::new(), BTreeMap::new());
        let mut texture = |binding: Option<&Binding>, is_color: bool| {
            let picture = *binding?.pictures.first()?;
            let made =
                || model.pictures()[picture].pixels().ok().map(|pixels| Arc::new(Texture::new(pixels, is_color)));
            textures.entry((picture, is_color)).or_insert_with(made).clone()
        };
        let mut paint = |material: &Material| Paint {
            color: material.color,
            roughness: material.roughness,
            // With nothing round it to mirror, a true metal would be black.
            metallic: material.metallic * 0.5,
            emission: if material.binding("emissiveTexture").is_some() { DVec3::ZERO } else { material.emission },
            alpha: material.alpha,
            is_double_sided: material.double_sided,
            wrap: material.base_color().map_or([Wrap::Repeat; 2], |binding| binding.wrap),
            color_map: texture(material.base_color(), true),
            normal_map: texture(material.binding("normalTexture"), false),
            roughness_map: texture(material.binding("metallicRoughnessTexture"), false),
            marked: marks.clone().find_map(|mark| match mark {
                Mark::Texels { picture, width, cells } if material.base_color()?.pictures.first() == Some(picture) => {
                    Some((*width, cells.as_slice().into()))
                }
                _ => None,
            }),
        };
        for part in model.near().chain(model.solids().filter(|_| model.near().next().is_none())) {
            for primitive in part.primitives.iter() {
                let index = *paints.entry(primitive.material).or_insert_with(|| {
                    self.paints.push(model.material(primitive).map_or(Paint::plain(DVec3::splat(0.5)), &mut paint));
                    self.paints.len() - 1
                });
                self.add(&Vertices::of(model, part, primitive), index);
            }
        }
        let lights = model.json()["extensions"][extensions::LIGHTS].list("lights");
        let nodes = model.json().list("nodes").iter().zip(&model.nodes).filter(|(_, node)| node.in_scene);
        self.lights.extend(nodes.filter_map(|(json, node)| {
            let light = lights.get(json["extensions"][extensions::LIGHTS].whole("light")?)?;
            let color = DVec3::from([0, 1, 2].map(|channel| light["color"][channel].as_f64().unwrap_or(1.0)));
            (light["type"] == "point")
                .then(|| (node.world.w_axis.truncate(), color * light.number("intensity").unwrap_or(1.0)))
        }));
    }

    /// Adds a copy of all that is there, moved and turned.
    pub(crate) fn repeat(&mut self, matrix: DMat4) {
        let moved = |face: &Face| Face {
            corners: face.corners.map(|corner| matrix.transform_point3(corner)),
            normals: face.normals.map(|normal| matrix.transform_vector3(normal)),
            ..face.clone()
        };
        self.faces.extend(self.faces.iter().map(moved).collect::<Vec<_>>());
    }
}
