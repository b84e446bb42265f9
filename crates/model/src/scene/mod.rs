//! A model as its default scene draws it.

mod graph;
mod mesh;
pub(crate) mod names;
mod place;
pub(crate) mod roles;
pub(crate) mod tree;

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use geometry::{Bounds, DMat4, DVec4, Mesh};
use serde_json::Value;

use self::roles::Role;
use self::tree::Tree;
use crate::document::Document;
use crate::limits::Allowance;
use crate::{Accessor, Json, Material, Options, Picture, Problem};

/// The bytes of a name that [`Model::name_of`] gives, since each finding on each node under it keeps a copy.
const LONGEST_NAME: usize = 1024;

#[derive(Debug)]
pub struct Model {
    /// Every node of the file, in its order.
    pub nodes: Vec<Node>,
    pub parts: Vec<Part>,
    pub materials: Vec<Material>,
    pub(crate) document: Document,
}

#[derive(Clone, Debug)]
pub struct Node {
    /// Empty if it has none.
    pub name: String,
    /// A coarser level of `MSFT_lod` has the parent of the node that it stands in for.
    pub parent: Option<usize>,
    pub depth: usize,
    pub mesh: Option<usize>,
    pub skin: Option<usize>,
    pub local: DMat4,
    pub world: DMat4,
    /// What stands above its other placings, if it is in a level of `MSFT_lod` that several nodes share.
    other_frames: Vec<DMat4>,
    pub in_scene: bool,
    pub role: Role,
    /// A solid whose name tells the engine that it is convex.
    pub is_convex: bool,
    pub level: Option<u32>,
    pub is_near: bool,
    pub is_far: bool,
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
}

/// A primitive with triangles, as a stretch of its part's mesh.
#[derive(Debug)]
pub struct Primitive {
    /// Its place in the file's mesh.
    pub index: usize,
    pub material: Option<usize>,
    pub triangles: Range<usize>,
    pub indices: Option<usize>,
    /// Each attribute's name and accessor.
    pub attributes: Vec<(String, usize)>,
    first_vertex: usize,
    /// For each of its vertices in the part's mesh, the element of the accessors.
    used: Vec<u32>,
}

impl Primitive {
    pub fn vertices(&self) -> Range<usize> {
        self.first_vertex..self.first_vertex + self.used.len()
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
        self.accessor.vector(self.primitive.used[vertex as usize - self.primitive.first_vertex] as usize)
    }

    pub fn width(&self) -> usize {
        self.accessor.layout.width()
    }
}

impl Part {
    pub fn primitive_of(&self, triangle: usize) -> &Primitive {
        &self.primitives[self.primitives.partition_point(|primitive| primitive.triangles.end <= triangle)]
    }
}

impl Model {
    /// The document, with `null` in place of each value that breaks the schema.
    pub fn json(&self) -> &Value {
        &self.document.json
    }

    pub fn pictures(&self) -> &[Picture] {
        &self.document.pictures
    }

    pub fn accessor(&self, index: usize) -> Option<&Accessor> {
        self.document.accessor(Some(index)).filter(|accessor| accessor.broken().is_none())
    }

    /// `None` if the primitive lacks it, or its data is broken or too short.
    pub fn attribute<'a>(&'a self, primitive: &'a Primitive, name: &str) -> Option<Attribute<'a>> {
        let accessor = self.accessor(primitive.accessor(name)?)?;
        primitive
            .used
            .last()
            .is_some_and(|&last| (last as usize) < accessor.count)
            .then_some(Attribute { accessor, primitive })
    }

    /// The drawn parts, at every level.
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

    /// A material and its coarser levels.
    pub fn material_levels(&self, material: usize) -> impl Iterator<Item = usize> {
        std::iter::once(material).chain(self.materials[material].coarser.iter().copied())
    }

    /// Those on drawn geometry, at any level. `None` is the default material.
    pub fn drawn_materials(&self) -> BTreeSet<Option<usize>> {
        let mut seen = BTreeSet::new();
        let meshes = self.drawn().filter(|part| seen.insert(self.nodes[part.node].mesh));
        let worn: BTreeSet<Option<usize>> =
            meshes.flat_map(|part| part.primitives.iter()).map(|primitive| primitive.material).collect();
        let levels = worn.iter().flatten().flat_map(|&index| self.material_levels(index));
        levels.map(Some).chain(worn.iter().copied()).collect()
    }

    /// A node's own name. Packers move meshes onto unnamed children, so those go by the nearest name above them.
    pub fn name_of(&self, node: usize) -> Option<&str> {
        let line = std::iter::successors(Some(node), |&node| self.nodes[node].parent);
        let name = line.map(|node| self.nodes[node].name.as_str()).find(|name| !name.is_empty())?;
        Some(&name[..name.floor_char_boundary(LONGEST_NAME)])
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

    /// A skinned part as it stood before its joints moved it.
    pub fn bind_pose(&self, part: &Part) -> Mesh {
        let positions = part.primitives.iter().flat_map(|primitive| {
            let position = self.attribute(primitive, "POSITION");
            primitive.vertices().map(move |vertex| position.map_or(DVec4::ZERO, |all| all.at(vertex as u32)).truncate())
        });
        Mesh { positions: positions.collect(), triangles: part.mesh.triangles.clone() }
    }
}

pub(crate) fn build(
    document: Document,
    tree: &Tree,
    options: &Options,
    allowance: &mut Allowance,
) -> Result<Model, Problem> {
    let json = &document.json;
    let mut graph = graph::Graph::read(json, tree, &options.limits)?;
    roles::assign(&mut graph, json, &options.names);
    let parts = place::all(&document, &graph.nodes, &options.limits, allowance)?;
    let materials: Vec<Material> = json.list("materials").iter().map(|one| Material::read(one, json)).collect();

    let colors: BTreeSet<usize> =
        materials.iter().filter_map(|material| material.base_color()?.pictures.first().copied()).collect();
    for header in colors.into_iter().filter_map(|picture| document.pictures[picture].header) {
        allowance.spend(header.width as usize, (header.height as usize).saturating_mul(4))?;
    }
    Ok(Model { nodes: graph.nodes, parts, materials, document })
}
