//! Which edit makes each repair.

use edit::edits::{self, NodeTriangle};
use edit::{Document, TextDocument};
use model::{File, Model, Resolver};
use stages::{Finding, Repair, Target};

/// The model's new file, and then the side files that changed. `findings` all have this repair.
pub(super) fn apply(
    repair: Repair,
    findings: &[&Finding],
    file: &File,
    model: Option<&Model>,
    files: &dyn Resolver,
) -> edit::Result<Vec<File>> {
    if repair == Repair::UriSpelling {
        // With a buffer missing there is no model to edit, only its text.
        let mut document = TextDocument::open(file)?;
        edits::correct_uris(&mut document, files);
        return Ok(vec![File::new(&file.path, document.save()?)]);
    }
    let mut document = Document::new(model.ok_or_else(|| edit::Error::new("its geometry cannot be read"))?);
    edit(&mut document, repair, &Faults::of(findings))?;
    let saved = document.save(file)?;
    Ok([File::new(&file.path, saved.model)].into_iter().chain(saved.side_files).collect())
}

/// What some findings point at.
#[derive(Default)]
struct Faults<'a> {
    triangles: Vec<NodeTriangle>,
    nodes: Vec<usize>,
    materials: Vec<usize>,
    textures: Vec<usize>,
    /// Each with its mesh and primitive.
    attributes: Vec<(usize, usize, &'a str)>,
    limit: Option<f64>,
}

impl<'a> Faults<'a> {
    fn of(findings: &[&'a Finding]) -> Self {
        let mut faults = Self { limit: findings.iter().find_map(|finding| finding.limit), ..Self::default() };
        for target in findings.iter().flat_map(|finding| &finding.targets) {
            match *target {
                Target::Triangle { node, index } => faults.triangles.push(NodeTriangle { node, index }),
                Target::Node(node) => faults.nodes.push(node),
                Target::Material(material) => faults.materials.push(material),
                Target::Picture(texture) => faults.textures.push(texture),
                Target::Attribute { mesh, primitive, ref name } => faults.attributes.push((mesh, primitive, name)),
            }
        }
        faults
    }
}

fn edit(document: &mut Document, repair: Repair, faults: &Faults) -> edit::Result<()> {
    match repair {
        Repair::UriSpelling => Ok(()),
        Repair::SceneRoots => edits::correct_scene_roots(document),
        Repair::AccessorBounds => edits::recompute_bounds(document),
        Repair::ViewTargets => edits::correct_views(document),
        Repair::MimeTypes => edits::correct_mime_types(document),
        Repair::NormalLengths => edits::normalize_vectors(document),
        Repair::WeightSums => edits::normalize_weights(document),
        Repair::ColorRange => edits::clamp_colors(document),
        Repair::DegenerateTriangles => edits::remove_degenerate_triangles(document, &faults.triangles),
        Repair::DuplicateTriangles => edits::remove_duplicate_triangles(document, &faults.triangles),
        Repair::UnusedMaterials => edits::remove_unused_materials(document),
        Repair::DuplicateMaterials => edits::merge_duplicate_materials(document),
        Repair::UnusedTextures => edits::remove_unused_textures(document),
        Repair::DuplicateTextures => edits::merge_duplicate_textures(document),
        Repair::UnusedAttributes => remove_attributes(document, &faults.attributes),
        Repair::BoneShapes => edits::remove_bone_shapes(document),
        Repair::ApplyScale => edits::apply_scale(document, &faults.nodes),
        Repair::ApplyRotation => edits::apply_rotation(document, &faults.nodes),
        Repair::FlippedFaces | Repair::InsideOutShells => edits::flip_faces(document, &faults.triangles),
        Repair::MoveToGround => edits::move_to_ground(document),
        Repair::MoveToCenter => edits::move_to_center(document),
        Repair::TextureSize => edits::shrink_textures(document, faults.limit.map_or(u32::MAX, |limit| limit as u32)),
        Repair::PowerOfTwo => edits::resize_to_power_of_two(document),
        Repair::FlipNormalMap => edits::flip_green(document, &faults.textures),
        Repair::NeedlessBlends => edits::make_opaque(document, &faults.materials),
        Repair::OtherScenes => edits::remove_other_scenes(document),
        Repair::Cameras => edits::remove_cameras(document),
        Repair::Lights => edits::remove_lights(document),
    }
}

/// The highest of each kind goes first, since numbered attributes may have no gap.
fn remove_attributes(document: &mut Document, attributes: &[(usize, usize, &str)]) -> edit::Result<()> {
    let mut attributes = attributes.to_vec();
    attributes.sort_by_key(|&(mesh, primitive, name)| (mesh, primitive, name.len(), name));
    attributes.dedup();
    for (mesh, primitive, name) in attributes.into_iter().rev() {
        edits::remove_attribute(document, mesh, primitive, name)?;
    }
    Ok(())
}
