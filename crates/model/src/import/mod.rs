//! FBX, OBJ and loose textures, turned into a glTF document in memory. From there on they are read as glTF is.

mod builder;
mod clips;
mod fbx_materials;
mod loose;
mod materials;
mod meshes;
mod mtl;
mod nodes;
mod obj;
mod pack;
mod parse;
mod skins;
mod space;
mod textures;

use std::collections::BTreeSet;

use self::builder::Builder;
use self::materials::SourceMaterial;
pub(crate) use self::pack::pack;
use self::parse::Content;
pub(crate) use self::parse::is_binary_fbx;
use self::skins::Skins;
use self::textures::{Textures, search_paths};
use crate::document::Document;
use crate::file::{File, Resolver, SideFiles};
use crate::limits::{Allowance, Limits};
use crate::problem::{Fault, Log, Problem};
use crate::scene::names::Names;

/// What every step of one conversion needs.
pub(crate) struct Import<'a, 'f> {
    pub(crate) files: &'a mut SideFiles<'f>,
    pub(crate) names: &'a Names,
    pub(crate) allowance: &'a mut Allowance,
    pub(crate) log: &'a mut Log,
}

impl Import<'_, '_> {
    pub(crate) fn fbx(&mut self, file: &File) -> Result<Document, Problem> {
        let scene = parse::fbx(file, Content::All, self.files.limits)?;
        self.warn_of_unread_surfaces(&scene);
        self.convert(&scene, &|material| Some(fbx_materials::read(material, &file.path)))
    }

    pub(crate) fn obj(&mut self, file: &File) -> Result<Document, Problem> {
        let text = parse::text_of(file)?;
        let outline = obj::Outline::of(&text);
        let scene = obj::parse(file, &text, &outline, self.files.limits)?;
        if outline.has_surfaces {
            self.log.push(Problem::new(Fault::UnreadGeometry, "it has free-form surfaces, which are not measured"));
        }
        let library = mtl::read_libraries(&outline.libraries, self)?;
        self.convert(&scene, &|material| library.material(&material.element.name))
    }

    fn convert<'s>(
        &mut self,
        scene: &'s ufbx::Scene,
        read_material: &dyn Fn(&'s ufbx::Material) -> Option<SourceMaterial<'s>>,
    ) -> Result<Document, Problem> {
        let limits = *self.files.limits;
        meshes::check_counts(scene, &limits)?;
        let mut gltf = Builder::new(&limits);
        let mut nodes = nodes::add_all(scene, self.names, &mut gltf)?;

        let mut textures = Textures::default();
        let mut materials = vec![None; scene.materials.len()];
        for (material, uv_sets) in materials::in_use(scene) {
            if let Some(source) = read_material(material) {
                let json = materials::to_json(&source, &uv_sets, &mut textures, &mut gltf, self)?;
                materials[material.element.typed_id as usize] = Some(gltf.push("materials", json));
            }
        }

        let mut skins = Skins::default();
        meshes::add_all(scene, &nodes, &materials, &mut skins, &mut gltf)?;
        skins.finish(scene, &mut nodes, &mut gltf)?;
        clips::add_all(scene, &nodes, &limits, &mut gltf)?;
        let (json, binary) = gltf.finish(nodes.roots, &scene.metadata.creator);
        Document::in_memory(json, binary, textures.into_pictures(), &limits, self.allowance)
    }

    fn warn_of_unread_surfaces(&mut self, scene: &ufbx::Scene) {
        use ufbx::ElementType::{NurbsSurface, NurbsTrimSurface, ProceduralGeometry};
        let is_surface =
            |node: &&ufbx::Node| matches!(node.attrib_type, NurbsSurface | NurbsTrimSurface | ProceduralGeometry);
        let surfaces: Vec<&ufbx::Node> = (&scene.nodes).into_iter().filter(is_surface).collect();
        if let Some(first) = surfaces.first() {
            let message =
                format!("object \"{}\" is a NURBS or procedural surface, which is not measured", first.element.name);
            self.log.push(Problem { count: surfaces.len(), ..Problem::new(Fault::UnreadGeometry, message) });
        }
    }
}

/// Every path at which an FBX's textures are looked for.
pub(crate) fn paths_in_fbx(file: &File, limits: &Limits) -> Vec<String> {
    let Ok(scene) = parse::fbx(file, Content::NamesOnly, limits) else { return Vec::new() };
    let mut paths = Vec::new();
    for texture in &scene.textures {
        paths.extend(search_paths(fbx_materials::written_path(texture), &file.path, &file.path));
    }
    paths
}

/// Every path at which an OBJ's material libraries, and their textures, are looked for.
pub(crate) fn paths_in_obj(file: &File, resolver: &dyn Resolver) -> Vec<String> {
    let Ok(text) = parse::text_of(file) else { return Vec::new() };
    let mut libraries = BTreeSet::new();
    for written in obj::Outline::of(&text).libraries {
        libraries.extend(search_paths(written, &file.path, &file.path));
    }
    let mut paths = Vec::new();
    for path in libraries {
        if let Ok(library) = resolver.open(&path) {
            paths.extend(mtl::texture_paths(&library, &file.path));
        }
        paths.push(path);
    }
    paths
}
