//! Primitives: their attributes taken together, indices, morph targets and what their material needs.

use std::fmt::Arguments;

use gltf::json::accessor::{ComponentType, Type};
use gltf::json::mesh::{LINE_LOOP, LINE_STRIP, LINES, TRIANGLE_FAN, TRIANGLE_STRIP, TRIANGLES};
use serde_json::Value;

use super::Checker;
use super::attributes::{Owner, SETS, Semantic};
use super::usage::Purpose;
use crate::document::accessor::Layout;
use crate::extensions;
use crate::json::{Json, escape};
use crate::material::Material;

codes! {
    fix: "In Blender, give the mesh each UV map that its material uses, and export again with Data > Mesh > UVs, Normals and Tangents ticked.";
    error MESH_PRIMITIVE_UNEQUAL_ACCESSOR_COUNT: "The attributes of a primitive differ in length.",
        fix: "The tool that last wrote the mesh left it inconsistent. Export again from the source file, with a current exporter.";
    error MESH_PRIMITIVE_INDEXED_SEMANTIC_CONTINUITY: "Numbered attributes do not run from 0 without a gap.",
        fix: "A tool removed a UV or colour set and left a gap. Export again, or number the sets that are left from 0.";
    error MESH_PRIMITIVE_JOINTS_WEIGHTS_MISMATCH: "There are not as many sets of weights as of joints.",
        fix: "The tool that last wrote the mesh left it inconsistent. Export again from the source file, with a current exporter.";
    error MESH_PRIMITIVE_INDICES_ACCESSOR_INVALID_FORMAT: "Indices are not unsigned whole numbers.",
        fix: "The tool that last wrote the mesh left it inconsistent. Export again from the source file, with a current exporter.";
    error ACCESSOR_INDEX_OOB: "An index names a vertex that is not there.",
        fix: "The tool that last wrote the mesh left it inconsistent. Export again from the source file, with a current exporter.";
    error ACCESSOR_INDEX_PRIMITIVE_RESTART: "An index is the largest of its type, which GPUs read as a restart.",
        fix: "Split the mesh so that it has fewer vertices, or write it again with a tool that widens its indices.";
    error MESH_PRIMITIVE_TOO_FEW_TEXCOORDS: "A material uses a UV set that the mesh lacks.";
    error MESH_PRIMITIVE_NO_TANGENT_SPACE: "A material needs tangents, and there is no normal map to derive them from.";
    error MESH_PRIMITIVE_MORPH_TARGET_NO_BASE_ACCESSOR: "A morph target changes an attribute that the primitive lacks.",
        fix: "A tool changed the mesh and not its shape keys. Export again from the source file, and apply no modifier that changes the number of vertices.";
    error MESH_PRIMITIVE_MORPH_TARGET_INVALID_ATTRIBUTE_COUNT: "A morph target has another number of vertices than its primitive.",
        fix: "A tool changed the mesh and not its shape keys. Export again from the source file, and apply no modifier that changes the number of vertices.";
    error MESH_PRIMITIVES_UNEQUAL_TARGETS_COUNT: "The primitives of a mesh differ in their number of morph targets.",
        fix: "A tool changed the mesh and not its shape keys. Export again from the source file, and apply no modifier that changes the number of vertices.";
    error MESH_INVALID_WEIGHTS_COUNT: "A mesh has another number of weights than of morph targets.",
        fix: "A tool changed the mesh and not its shape keys. Export again from the source file, and apply no modifier that changes the number of vertices.";
    warning MESH_PRIMITIVE_NO_POSITION: "A primitive has no positions, so nothing is drawn.",
        fix: "The tool that last wrote the mesh left it inconsistent. Export again from the source file, with a current exporter.";
    warning MESH_PRIMITIVE_INCOMPATIBLE_MODE: "The vertices do not make whole triangles or lines.",
        fix: "The tool that last wrote the mesh left it inconsistent. Export again from the source file, with a current exporter.";
    warning MESH_PRIMITIVE_TANGENT_WITHOUT_NORMAL: "There are tangents but no normals, so the tangents are ignored.";
    warning MESH_PRIMITIVE_GENERATED_TANGENT_SPACE: "A normal map has no tangents, so it may shade differently in each engine.",
        fix: "In Blender, export again with Data > Mesh > Tangents ticked. Triangulate faces of more than four corners first, or Blender writes none.";
}

/// The number of morph targets of a mesh.
pub(super) fn target_count(mesh: &Value) -> usize {
    mesh["primitives"][0].list("targets").len()
}

/// What a material asks of each primitive that it is on.
struct Needs<'a> {
    /// The highest UV set, and the slot that uses it.
    uv_set: Option<(usize, &'a str)>,
    has_normal_map: bool,
    needs_tangents: bool,
}

impl<'a> Needs<'a> {
    fn of((json, material): (&Value, &'a Material)) -> Self {
        let has_normal_map = material.binding("normalTexture").is_some();
        let is_directed = json.extension("KHR_materials_anisotropy").is_some()
            || material.binding("clearcoatNormalTexture").is_some();
        let uv_set = material.bindings.iter().map(|binding| (binding.uv_set, binding.pointer.as_str())).max();
        Self { uv_set, has_normal_map, needs_tangents: has_normal_map || is_directed }
    }
}

impl Checker<'_> {
    pub(super) fn meshes(&mut self) {
        let needs: Vec<Needs> =
            self.root.list("materials").iter().zip(&self.document.materials).map(Needs::of).collect();
        for (m, mesh) in self.root.list("meshes").iter().enumerate() {
            let targets = target_count(mesh);
            if !mesh.list("weights").is_empty() && mesh.list("weights").len() != targets {
                breach!(
                    self.log,
                    MESH_INVALID_WEIGHTS_COUNT,
                    "/meshes/{m}/weights",
                    "the mesh has {targets} morph targets"
                );
            }
            for (p, primitive) in mesh.list("primitives").iter().enumerate() {
                let at = format_args!("/meshes/{m}/primitives/{p}");
                if primitive.list("targets").len() != targets {
                    breach!(
                        self.log,
                        MESH_PRIMITIVES_UNEQUAL_TARGETS_COUNT,
                        "{at}",
                        "the first primitive has {targets} morph targets"
                    );
                }
                if primitive.at("attributes").is_object() {
                    let vertices = self.attributes(primitive.at("attributes"), at);
                    self.indices(primitive, vertices, at);
                    self.targets(primitive, at);
                    let variants = primitive["extensions"][extensions::VARIANTS].list("mappings");
                    for material in variants.iter().chain([primitive]).filter_map(|user| user.whole("material")) {
                        self.material_needs(&needs[material], primitive.at("attributes"), at);
                    }
                }
            }
        }
    }

    pub(super) fn count_of(&self, accessor: Option<usize>) -> Option<usize> {
        self.accessors[accessor?].whole("count")
    }

    /// Returns the number of vertices.
    fn attributes(&mut self, attributes: &Value, at: Arguments) -> Option<usize> {
        let mut vertices = self.count_of(attributes.whole("POSITION"));
        for (name, index) in attributes.entries() {
            let at = format_args!("{at}/attributes/{}", Escaped(name));
            self.attribute(name, index.as_index(), Owner::Primitive, at);
            if let Some(count) = self.count_of(index.as_index())
                && let expected = *vertices.get_or_insert(count)
                && count != expected
            {
                breach!(
                    self.log,
                    MESH_PRIMITIVE_UNEQUAL_ACCESSOR_COUNT,
                    "{at}",
                    "{name} has {count} vertices, not {expected}"
                );
            }
        }
        self.numbered_sets(attributes, at);
        if !attributes.has("POSITION") {
            breach!(self.log, MESH_PRIMITIVE_NO_POSITION, "{at}/attributes", "there is no POSITION");
        }
        if attributes.has("TANGENT") && !attributes.has("NORMAL") {
            breach!(self.log, MESH_PRIMITIVE_TANGENT_WITHOUT_NORMAL, "{at}/attributes/TANGENT", "there is no NORMAL");
        }
        vertices
    }

    fn numbered_sets(&mut self, attributes: &Value, at: Arguments) {
        let semantics: Vec<Semantic> = attributes.entries().filter_map(|(name, _)| Semantic::parse(name)).collect();
        let sets_of = |kind: &'static str| semantics.iter().filter(move |semantic| semantic.kind == kind);
        for kind in SETS {
            let count = sets_of(kind).count();
            if sets_of(kind).any(|semantic| semantic.set >= count) {
                let code = &MESH_PRIMITIVE_INDEXED_SEMANTIC_CONTINUITY;
                breach!(self.log, code, "{at}/attributes", "the {kind} sets have a gap");
            }
        }
        let joints = sets_of("JOINTS").count();
        let weights = sets_of("WEIGHTS").count();
        if joints != weights {
            let code = &MESH_PRIMITIVE_JOINTS_WEIGHTS_MISMATCH;
            breach!(self.log, code, "{at}/attributes", "{joints} sets of joints, and {weights} of weights");
        }
    }

    fn indices(&mut self, primitive: &Value, vertices: Option<usize>, at: Arguments) {
        let corners = if primitive.has("indices") { self.count_of(primitive.whole("indices")) } else { vertices };
        if let Some(count) = corners
            && !fits_mode(count, primitive.whole("mode").map_or(TRIANGLES, |mode| mode as u32))
        {
            breach!(
                self.log,
                MESH_PRIMITIVE_INCOMPATIBLE_MODE,
                "{at}",
                "{count} vertices do not fit the primitive's mode"
            );
        }
        let Some(index) = primitive.whole("indices") else { return };
        let at = format_args!("{at}/indices");
        self.use_accessor(index, Purpose::Indices, at);
        let Some(restart) = Layout::of(&self.accessors[index]).and_then(restart_index) else {
            let code = &MESH_PRIMITIVE_INDICES_ACCESSOR_INVALID_FORMAT;
            return breach!(self.log, code, "{at}", "accessor {index} cannot hold indices");
        };
        let Some(greatest) = self.values.greatest[index] else { return };
        let is_decoded = self.document.accessor(Some(index)).is_some_and(|indices| indices.rounding.is_some());
        // Draco may give more vertices than the accessor declares.
        let decoded_vertices =
            self.document.accessor(primitive.at("attributes").whole("POSITION")).map(|all| all.count);
        if let Some(vertices) = decoded_vertices.or(vertices)
            && greatest >= vertices as f64
        {
            breach!(self.log, ACCESSOR_INDEX_OOB, "{at}", "it names vertex {greatest} of {vertices}");
        }
        if greatest == restart && !is_decoded {
            breach!(self.log, ACCESSOR_INDEX_PRIMITIVE_RESTART, "{at}", "it holds the index {restart}");
        }
    }

    fn targets(&mut self, primitive: &Value, at: Arguments) {
        for (t, target) in primitive.list("targets").iter().enumerate() {
            for (name, index) in target.entries() {
                let at = format_args!("{at}/targets/{t}/{}", Escaped(name));
                self.attribute(name, index.as_index(), Owner::MorphTarget, at);
                let Some(base) = primitive.at("attributes").get(name) else {
                    breach!(
                        self.log,
                        MESH_PRIMITIVE_MORPH_TARGET_NO_BASE_ACCESSOR,
                        "{at}",
                        "the primitive has no {name}"
                    );
                    continue;
                };
                if let Some((own, base)) = self.count_of(index.as_index()).zip(self.count_of(base.as_index()))
                    && own != base
                {
                    breach!(
                        self.log,
                        MESH_PRIMITIVE_MORPH_TARGET_INVALID_ATTRIBUTE_COUNT,
                        "{at}",
                        "it has {own} vertices, not {base}"
                    );
                }
            }
        }
    }

    fn material_needs(&mut self, needs: &Needs, attributes: &Value, at: Arguments) {
        if let Some((set, slot)) = &needs.uv_set
            && !attributes.has(&format!("TEXCOORD_{set}"))
        {
            breach!(
                self.log,
                MESH_PRIMITIVE_TOO_FEW_TEXCOORDS,
                "{at}/material",
                "the material's {slot} needs TEXCOORD_{set}"
            );
        }
        if needs.needs_tangents && !(attributes.has("TANGENT") && attributes.has("NORMAL")) {
            let code = if needs.has_normal_map {
                &MESH_PRIMITIVE_GENERATED_TANGENT_SPACE
            } else {
                &MESH_PRIMITIVE_NO_TANGENT_SPACE
            };
            breach!(self.log, code, "{at}/material", "the material needs tangents, and the mesh has none");
        }
    }
}

fn fits_mode(corners: usize, mode: u32) -> bool {
    match mode {
        LINES => corners.is_multiple_of(2),
        LINE_LOOP | LINE_STRIP => corners >= 2,
        TRIANGLES => corners.is_multiple_of(3),
        TRIANGLE_STRIP | TRIANGLE_FAN => corners >= 3,
        _ => true,
    }
}

/// The largest index of a type, which GPUs read as a restart. `None` if indices may not have that type.
fn restart_index(layout: Layout) -> Option<f64> {
    if layout.shape != Type::Scalar || layout.normalized {
        return None;
    }
    match layout.component {
        ComponentType::U8 => Some(u8::MAX.into()),
        ComponentType::U16 => Some(u16::MAX.into()),
        ComponentType::U32 => Some(u32::MAX.into()),
        _ => None,
    }
}

/// A step of a JSON pointer, escaped only if a message needs it.
struct Escaped<'a>(&'a str);

impl std::fmt::Display for Escaped<'_> {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(&escape(self.0))
    }
}
