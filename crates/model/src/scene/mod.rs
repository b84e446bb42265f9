//! A model as its default scene draws it.

pub(crate) mod graph;
mod levels;
pub(crate) mod mesh;
pub(crate) mod names;
pub(crate) mod place;
pub(crate) mod roles;
pub(crate) mod skin;

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use geometry::{Bounds, DMat4, DVec3, DVec4, Mesh};
use serde_json::Value;

use self::graph::Graph;
use self::names::Names;
use self::roles::Role;
use crate::document::Document;
use crate::document::accessor::Accessor;
use crate::file_format::FileFormat;
use crate::limits::{Allowance, Limits};
use crate::material::Material;
use crate::picture::Picture;
use crate::problem::Problem;
use crate::tree::Tree;

/// The bytes of a name that [`Model::name_of`] gives, since each finding on each node under it keeps a copy.
const LONGEST_NAME: usize = 1024;

#[derive(Debug)]
pub struct Model {
    /// Any other format has been turned into glTF, which is what [`Model::json`] gives.
    pub format: FileFormat,
    /// Every node of the file, in its order.
    pub nodes: Vec<Node>,
    pub parts: Vec<Part>,
    pub materials: Vec<Material>,
    pub(crate) document: Arc<Document>,
    /// Every node.
    pub(crate) parents_first: Vec<usize>,
    pub(crate) limits: Limits,
}

#[derive(Clone, Debug)]
pub struct Node {
    /// Empty if it has none.
    pub name: String,
    /// A coarser LOD of `MSFT_lod` has the parent of the node that it stands in for.
    pub parent: Option<usize>,
    pub depth: usize,
    pub mesh: Option<usize>,
    pub skin: Option<usize>,
    pub local: DMat4,
    pub world: DMat4,
    /// What stands above its other instances, if it is in a LOD of `MSFT_lod` that several nodes share.
    other_frames: Vec<DMat4>,
    /// The weights of its morph targets: its own, or else its mesh's.
    pub(crate) weights: Option<Arc<[f64]>>,
    pub in_scene: bool,
    /// A skin lists it.
    pub is_joint: bool,
    pub role: Role,
    /// A collider whose name tells the engine that it is convex.
    pub is_convex: bool,
    /// Its LOD, where 0 is the finest.
    pub level: Option<u32>,
    pub is_near: bool,
    pub is_far: bool,
}

impl Node {
    /// In world space.
    pub fn position(&self) -> DVec3 {
        self.world.w_axis.truncate()
    }
}

/// A mesh with triangles, placed once in the scene. Each GPU instance is a part of its own.
#[derive(Debug)]
pub struct Part {
    pub node: usize,
    pub instance: Option<usize>,
    /// In world space, with only the vertices that triangles use. Faces keep their side through a mirror.
    pub mesh: Arc<Mesh>,
    pub primitives: Arc<[Primitive]>,
    /// From the mesh's own space to the world. For a skin, that of one of its joints.
    pub transform: DMat4,
    pub is_skinned: bool,
    /// It is a further instance of a LOD that several nodes share, so it is not where its node is.
    pub(crate) is_lod_repeat: bool,
}

/// A primitive with triangles, as a range of its part's mesh.
#[derive(Debug)]
pub struct Primitive {
    /// Its place in the file's mesh.
    pub index: usize,
    pub material: Option<usize>,
    /// The materials that `KHR_materials_variants` can put in place of that one.
    pub variants: Vec<usize>,
    pub triangles: Range<usize>,
    pub indices: Option<usize>,
    /// Each attribute's name and accessor.
    pub attributes: Vec<(String, usize)>,
    first_vertex: usize,
    /// For each of its vertices in the part's mesh, the element of the accessors.
    pub(crate) used: Vec<u32>,
}

impl Primitive {
    pub fn vertices(&self) -> Range<usize> {
        self.first_vertex..self.first_vertex + self.used.len()
    }

    /// The element of its accessors that a vertex of its part comes from.
    #[inline]
    pub fn element(&self, vertex: u32) -> usize {
        self.used[vertex as usize - self.first_vertex] as usize
    }

    /// For each of its vertices, the element of the accessors.
    pub(crate) fn elements(&self) -> impl Iterator<Item = usize> {
        self.used.iter().map(|&element| element as usize)
    }

    /// Whether an accessor has an element for each of its vertices.
    fn is_covered_by(&self, accessor: &Accessor) -> bool {
        self.used.last().is_some_and(|&last| (last as usize) < accessor.count)
    }

    pub fn accessor(&self, attribute: &str) -> Option<usize> {
        self.attributes.iter().find(|(name, _)| name == attribute).map(|&(_, accessor)| accessor)
    }
}

/// One attribute of a primitive, read by the vertex numbers of its part's mesh.
#[derive(Clone, Copy, Debug)]
pub struct Attribute<'a> {
    accessor: &'a Accessor,
    primitive: &'a Primitive,
}

impl Attribute<'_> {
    #[inline]
    pub fn at(&self, vertex: u32) -> DVec4 {
        self.accessor.vector(self.primitive.element(vertex))
    }

    pub fn width(&self) -> usize {
        self.accessor.layout.width()
    }
}

/// A primitive's `COLOR_0`.
#[derive(Clone, Copy, Debug)]
pub struct VertexColors<'a>(Attribute<'a>);

impl VertexColors<'_> {
    /// Linear RGBA. The alpha is 1 where the file stores none.
    #[inline]
    pub fn at(&self, vertex: u32) -> DVec4 {
        let color = self.0.at(vertex);
        if self.has_alpha() { color } else { color.with_w(1.0) }
    }

    pub fn has_alpha(&self) -> bool {
        self.0.width() == 4
    }
}

impl Part {
    pub fn primitive_of(&self, triangle: usize) -> &Primitive {
        &self.primitives[self.primitives.partition_point(|primitive| primitive.triangles.end <= triangle)]
    }
}

impl Model {
    pub(crate) fn build(
        format: FileFormat,
        document: Arc<Document>,
        tree: &Tree,
        limits: &Limits,
        names: &Names,
        allowance: &mut Allowance,
    ) -> Result<Self, Problem> {
        let json = &document.json;
        let Graph { mut nodes, order, stand_ins } = Graph::read(json, tree, limits)?;
        if format == FileFormat::Fbx {
            // A joint with no name is one that the conversion added, to carry the scale of the bone above it.
            for node in &mut nodes {
                node.is_joint &= !node.name.is_empty();
            }
        }
        let in_scene: Vec<usize> = order.iter().copied().filter(|&node| nodes[node].in_scene).collect();
        roles::assign(&mut nodes, &in_scene, json, names);
        levels::assign(&mut nodes, &in_scene, &stand_ins, names);
        let parts = place::all(&document, &nodes, limits, allowance)?;
        let materials = document.materials.clone();
        charge_base_colors(&document, &materials, allowance)?;
        Ok(Self { format, nodes, parts, materials, document, parents_first: order, limits: *limits })
    }

    /// The document, with `null` in place of each value that breaks the schema.
    pub fn json(&self) -> &Value {
        &self.document.json
    }

    pub fn pictures(&self) -> &[Picture] {
        &self.document.pictures
    }

    /// As it is stored.
    pub fn buffer(&self, index: usize) -> Option<&[u8]> {
        self.document.buffers.get(index)?.as_deref()
    }

    /// The bytes of a buffer view, after any meshopt decoding.
    pub fn view(&self, index: usize) -> Option<&[u8]> {
        Some(&self.document.views.get(index)?.as_ref()?.bytes)
    }

    pub fn accessor(&self, index: usize) -> Option<&Accessor> {
        self.document.accessor(Some(index)).filter(|accessor| accessor.broken().is_none())
    }

    /// `None` if the primitive lacks it, or its data is broken or too short.
    pub fn attribute<'a>(&'a self, primitive: &'a Primitive, name: &str) -> Option<Attribute<'a>> {
        let accessor = self.accessor(primitive.accessor(name)?)?;
        primitive.is_covered_by(accessor).then_some(Attribute { accessor, primitive })
    }

    pub fn vertex_colors<'a>(&'a self, primitive: &'a Primitive) -> Option<VertexColors<'a>> {
        self.attribute(primitive, "COLOR_0").map(VertexColors)
    }

    pub(crate) fn primitive_json(&self, part: &Part, primitive: &Primitive) -> &Value {
        let mesh = self.nodes[part.node].mesh.expect("a part's node has a mesh");
        &self.json()["meshes"][mesh]["primitives"][primitive.index]
    }

    /// The drawn parts, at every LOD.
    pub fn drawn(&self) -> impl Iterator<Item = &Part> + Clone {
        self.parts.iter().filter(|part| self.nodes[part.node].role.is_drawn())
    }

    pub fn is_near(&self, part: &Part) -> bool {
        self.nodes[part.node].role.is_drawn() && self.nodes[part.node].is_near
    }

    pub fn near(&self) -> impl Iterator<Item = &Part> + Clone {
        self.parts.iter().filter(|part| self.is_near(part))
    }

    pub fn far(&self) -> impl Iterator<Item = &Part> + Clone {
        self.drawn().filter(|part| self.nodes[part.node].is_far)
    }

    /// The colliders, drawn or not.
    pub fn solids(&self) -> impl Iterator<Item = &Part> + Clone {
        self.parts.iter().filter(|part| self.nodes[part.node].role.is_solid())
    }

    pub fn helpers(&self) -> impl Iterator<Item = &Part> + Clone {
        self.parts.iter().filter(|part| self.nodes[part.node].role == Role::Helper)
    }

    /// Of the near geometry.
    pub fn bounds(&self) -> Bounds {
        Bounds::around(self.near().map(|part| part.mesh.bounds()))
    }

    pub fn material(&self, primitive: &Primitive) -> Option<&Material> {
        primitive.material.map(|index| &self.materials[index])
    }

    /// A material and its coarser LODs.
    pub fn material_levels(&self, material: usize) -> impl Iterator<Item = usize> {
        std::iter::once(material).chain(self.materials[material].coarser.iter().copied())
    }

    /// All that a primitive can be drawn with: its own material, those of its variants, and their coarser LODs.
    /// `None` is the default material.
    pub fn materials_of(&self, primitive: &Primitive) -> Vec<Option<usize>> {
        let worn = primitive.variants.iter().copied().map(Some).chain([primitive.material]);
        self.with_coarser_levels(worn.collect()).into_iter().collect()
    }

    /// Those on drawn geometry, at any LOD, with no variant chosen. `None` is the default material.
    pub fn drawn_materials(&self) -> BTreeSet<Option<usize>> {
        if self.format == FileFormat::Image {
            return BTreeSet::from([Some(0)]);
        }
        self.with_coarser_levels(self.drawn_primitives().iter().map(|primitive| primitive.material).collect())
    }

    /// The drawn materials, and those that a variant can put in their place.
    pub fn possible_materials(&self) -> BTreeSet<Option<usize>> {
        let mut variants = BTreeSet::new();
        for primitive in self.drawn_primitives() {
            variants.extend(primitive.variants.iter().copied().map(Some));
        }
        &self.drawn_materials() | &self.with_coarser_levels(variants)
    }

    /// Each once, however often its mesh is placed.
    fn drawn_primitives(&self) -> Vec<&Primitive> {
        let mut meshes = BTreeSet::new();
        let mut primitives = Vec::new();
        for part in self.drawn() {
            if meshes.insert(self.nodes[part.node].mesh) {
                primitives.extend(part.primitives.iter());
            }
        }
        primitives
    }

    fn with_coarser_levels(&self, materials: BTreeSet<Option<usize>>) -> BTreeSet<Option<usize>> {
        let mut all = materials.clone();
        for material in materials.into_iter().flatten() {
            all.extend(self.material_levels(material).map(Some));
        }
        all
    }

    /// A node's own name. Packers move meshes onto unnamed children, so those go by the nearest name above them.
    pub fn name_of(&self, node: usize) -> Option<&str> {
        let mut named = &self.nodes[node];
        while named.name.is_empty() {
            named = &self.nodes[named.parent?];
        }
        Some(&named.name[..named.name.floor_char_boundary(LONGEST_NAME)])
    }

    /// Whether a part's positions are whole numbers, which its node's scale turns into metres.
    pub fn is_quantized(&self, part: &Part) -> bool {
        let positions = self.document.accessor(part.primitives[0].accessor("POSITION"));
        positions.is_some_and(|positions| positions.layout.component.size() < 4)
    }

    /// How far compression may have moved a vertex of the part, in metres.
    pub fn rounding(&self, part: &Part) -> f64 {
        let positions = part.primitives.iter().filter_map(|primitive| self.accessor(primitive.accessor("POSITION")?));
        let step = positions.map(Accessor::step).fold(0.0, f64::max);
        let half_diagonal =
            (0..3).map(|axis| part.transform.col(axis).truncate().length_squared()).sum::<f64>().sqrt() / 2.0;
        step * half_diagonal
    }

    /// Any mesh of the file in its own space, placed or not. `None` if it is broken, or past `limits.triangles`.
    pub fn stored_mesh(&self, index: usize) -> Option<Mesh> {
        let sources = mesh::sources(&self.document, index).ok()?;
        if mesh::triangle_count(&sources) > self.limits.triangles {
            return None;
        }
        let topology = mesh::topology(index, &sources).ok()?;
        let positions = self.stored_positions(&topology.primitives);
        positions
            .iter()
            .all(|position| position.is_finite())
            .then_some(Mesh { positions, triangles: topology.triangles })
    }

    /// A part as its file stores it, before any morph, joint or transform moved it.
    pub fn bind_pose(&self, part: &Part) -> Mesh {
        Mesh { positions: self.stored_positions(&part.primitives), triangles: part.mesh.triangles.clone() }
    }

    pub(crate) fn stored_positions(&self, primitives: &[Primitive]) -> Vec<DVec3> {
        let mut positions = Vec::new();
        for primitive in primitives {
            let stored = self.attribute(primitive, "POSITION").expect("a primitive with triangles has positions");
            positions.extend(primitive.vertices().map(|vertex| stored.at(vertex as u32).truncate()));
        }
        positions
    }
}

/// Rules decode the base colour textures, so their pixels count towards `limits.decoded_size`.
fn charge_base_colors(document: &Document, materials: &[Material], allowance: &mut Allowance) -> Result<(), Problem> {
    let pictures: BTreeSet<usize> =
        materials.iter().filter_map(|material| material.base_color()?.pictures.first().copied()).collect();
    for picture in pictures {
        if let Some(header) = document.pictures[picture].header {
            allowance.spend(header.width as usize, (header.height as usize).saturating_mul(4))?;
        }
    }
    Ok(())
}
