//! The calls into `ufbx`. It is C, so it gets limits on its memory, and is given bytes and never a path.

use std::borrow::Cow;

use ufbx::{AllocatorOpts, CoordinateAxes, ErrorType, GeometryTransformHandling, LoadOpts, SceneRoot};

use crate::document::diagnose;
use crate::file::File;
use crate::file_format::FileFormat;
use crate::limits::Limits;
use crate::problem::{Fault, Problem};
use crate::text::decode_text;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Content {
    All,
    /// No geometry, keys or embedded textures.
    NamesOnly,
}

pub(crate) fn is_binary_fbx(bytes: &[u8]) -> bool {
    bytes.starts_with(b"Kaydara FBX Binary")
}

/// A text file with LF or CRLF line ends. A merge that was left unfinished is refused, since both sides would be read.
pub(super) fn text_of(file: &File) -> Result<Cow<'_, str>, Problem> {
    let mut text = decode_text(&file.bytes).text;
    if text.split('\r').skip(1).any(|after| !after.starts_with('\n')) {
        text = text.replace("\r\n", "\n").replace('\r', "\n").into();
    }
    match diagnose::merge_conflict(&text) {
        Some(message) => Err(Problem::new(Fault::Unreadable, message)),
        None => Ok(text),
    }
}

pub(super) fn fbx(file: &File, content: Content, limits: &Limits) -> Result<SceneRoot, Problem> {
    let scene = load_fbx(file, content, GeometryTransformHandling::HelperNodes, limits)?;
    let helpers: Vec<_> = scene.nodes.iter().filter(|node| node.is_geometry_transform_helper).collect();
    if helpers.is_empty() || !helpers.iter().all(|helper| can_be_baked(helper)) {
        return Ok(scene);
    }
    // The artist made no such nodes, so they are kept only where they must be.
    drop(scene);
    load_fbx(file, content, GeometryTransformHandling::ModifyGeometry, limits)
}

/// When `ufbx` bakes a transform into a mesh, it does not turn mirrored faces round, nor turn or scale blend shapes.
fn can_be_baked(helper: &ufbx::Node) -> bool {
    let ufbx::Transform { rotation, scale, .. } = helper.local_transform;
    let only_moves = [rotation.x, rotation.y, rotation.z] == [0.0; 3] && [scale.x, scale.y, scale.z] == [1.0; 3];
    let has_shapes = helper.mesh.as_ref().is_some_and(|mesh| !mesh.blend_deformers.is_empty());
    scale.x * scale.y * scale.z >= 0.0 && (only_moves || !has_shapes)
}

fn load_fbx(
    file: &File,
    content: Content,
    geometry_transform_handling: GeometryTransformHandling,
    limits: &Limits,
) -> Result<SceneRoot, Problem> {
    let options = LoadOpts {
        file_format: ufbx::FileFormat::Fbx,
        ignore_all_content: content == Content::NamesOnly,
        target_axes: CoordinateAxes::right_handed_y_up(),
        target_unit_meters: 1.0,
        space_conversion: ufbx::SpaceConversion::AdjustTransforms,
        handedness_conversion_axis: ufbx::MirrorAxis::X,
        // glTF has no pivots, no transform for a mesh alone, and no way to ignore a parent's scale. Where the data
        // cannot absorb one of these, `ufbx` adds a child with no name.
        pivot_handling: ufbx::PivotHandling::AdjustToPivot,
        geometry_transform_handling,
        inherit_mode_handling: ufbx::InheritModeHandling::Compensate,
        use_blender_pbr_material: true,
        clean_skin_weights: true,
        ..options(limits)
    };
    let loaded = if is_binary_fbx(&file.bytes) {
        ufbx::load_memory(&file.bytes, options)
    } else {
        let text = text_of(file)?;
        // `ufbx` takes the end of the text for the end of every open block.
        if has_unclosed_block(&text) {
            return Err(diagnose::explain(&file.bytes, FileFormat::Fbx, cut_short(file)));
        }
        ufbx::load_memory(text.as_bytes(), options)
    };
    loaded.map_err(|error| {
        too_large(&error).unwrap_or_else(|| diagnose::explain(&file.bytes, FileFormat::Fbx, fbx_cause(&error, file)))
    })
}

fn has_unclosed_block(text: &str) -> bool {
    let mut depth = 0_i64;
    let mut bytes = text.bytes();
    while let Some(byte) = bytes.next() {
        match byte {
            b'{' => depth += 1,
            b'}' => depth -= 1,
            // A string and a comment are skipped.
            b'"' => _ = bytes.find(|&byte| byte == b'"'),
            b';' => _ = bytes.find(|&byte| byte == b'\n'),
            _ => {}
        }
    }
    depth > 0
}

fn cut_short(file: &File) -> String {
    format!("it is cut short, at {} bytes: a copy or download stopped early", file.bytes.len())
}

fn fbx_cause(error: &ufbx::Error, file: &File) -> String {
    match error.type_ {
        ErrorType::TruncatedFile => cut_short(file),
        ErrorType::UnrecognizedFileFormat => "it is not an FBX file".into(),
        ErrorType::UnsupportedVersion => format!("it is damaged, or its version of FBX is not read ({})", error.info()),
        _ if is_binary_fbx(&file.bytes) => "it is damaged: it may have been saved or merged as text".into(),
        _ => "it is not valid FBX: a value is malformed, or a polygon uses a vertex that is not there".into(),
    }
}

pub(super) fn options(limits: &Limits) -> LoadOpts<'static> {
    LoadOpts {
        temp_allocator: allocator(limits),
        result_allocator: allocator(limits),
        node_depth_limit: u32::try_from(limits.node_depth).unwrap_or(u32::MAX),
        load_external_files: false,
        // The default would quietly clamp a bad index to another vertex.
        index_error_handling: ufbx::IndexErrorHandling::NoIndex,
        path_separator: b'/',
        ..LoadOpts::default()
    }
}

/// There is one for scratch memory and one for the result, and they share the limit.
pub(super) fn allocator(limits: &Limits) -> AllocatorOpts {
    // To `ufbx`, 0 is no limit.
    let memory_limit = usize::try_from(limits.decoded_size / 2).unwrap_or(usize::MAX).max(1);
    AllocatorOpts { memory_limit, ..AllocatorOpts::default() }
}

pub(super) fn too_large(error: &ufbx::Error) -> Option<Problem> {
    let message = match error.type_ {
        ErrorType::MemoryLimit | ErrorType::AllocationLimit => "it unpacks past what `limits.decoded_size` allows",
        ErrorType::OutOfMemory => "there is too little memory to unpack it",
        ErrorType::NodeDepthLimit => "its nodes are nested deeper than `limits.node_depth` allows",
        _ => return None,
    };
    Some(Problem::new(Fault::TooLarge, message))
}
