//! The extensions that a model may require.

pub(crate) const DRACO: &str = "KHR_draco_mesh_compression";
pub(crate) const MESHOPT: [&str; 2] = ["KHR_meshopt_compression", "EXT_meshopt_compression"];
pub(crate) const QUANTIZATION: &str = "KHR_mesh_quantization";
pub(crate) const INSTANCING: &str = "EXT_mesh_gpu_instancing";
pub(crate) const LOD: &str = "MSFT_lod";
pub(crate) const TRANSFORM: &str = "KHR_texture_transform";
pub(crate) const BASISU: &str = "KHR_texture_basisu";
pub(crate) const WEBP: &str = "EXT_texture_webp";
pub(crate) const AVIF: &str = "EXT_texture_avif";
pub(crate) const DDS: &str = "MSFT_texture_dds";
pub(crate) const IOR: &str = "KHR_materials_ior";
pub(crate) const SPECULAR_GLOSSINESS: &str = "KHR_materials_pbrSpecularGlossiness";
pub(crate) const POINTER: &str = "KHR_animation_pointer";
pub const LIGHTS: &str = "KHR_lights_punctual";
pub const VARIANTS: &str = "KHR_materials_variants";

/// Each is either decoded, or changes nothing that is measured.
pub const KNOWN: &[&str] = &[
    "EXT_lights_ies",
    "EXT_lights_image_based",
    "EXT_materials_bump",
    "EXT_mesh_features",
    INSTANCING,
    "EXT_mesh_manifold",
    MESHOPT[1],
    "EXT_structural_metadata",
    AVIF,
    WEBP,
    POINTER,
    DRACO,
    "KHR_gaussian_splatting",
    "KHR_interactivity",
    LIGHTS,
    "KHR_materials_anisotropy",
    "KHR_materials_clearcoat",
    "KHR_materials_diffuse_transmission",
    "KHR_materials_dispersion",
    "KHR_materials_emissive_strength",
    IOR,
    "KHR_materials_iridescence",
    SPECULAR_GLOSSINESS,
    "KHR_materials_sheen",
    "KHR_materials_specular",
    "KHR_materials_transmission",
    "KHR_materials_unlit",
    VARIANTS,
    "KHR_materials_volume",
    QUANTIZATION,
    MESHOPT[0],
    "KHR_node_hoverability",
    "KHR_node_selectability",
    "KHR_node_visibility",
    BASISU,
    TRANSFORM,
    "KHR_xmp",
    "KHR_xmp_json_ld",
    LOD,
    DDS,
];
