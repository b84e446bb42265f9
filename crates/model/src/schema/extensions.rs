//! The shapes of the extensions whose properties are checked.

use super::core::Kind::{self, *};
use super::core::{
    ANY, NORMAL_SLOT, NOT_NEGATIVE, OBJECT, OFFSET, ONE_OR_MORE, POSITIVE, SLOT, SOURCE, Schema, Span, UNIT, UV_SET,
    VIEW,
};
use crate::extensions::{BASISU, DRACO, INSTANCING, IOR, LIGHTS, LOD, MESHOPT, POINTER, TRANSFORM, VARIANTS, WEBP};

pub(super) struct Extension {
    pub(super) name: &'static str,
    /// The name of the schema that it extends.
    pub(super) on: &'static str,
    pub(super) schema: Schema,
}

type Properties = &'static [(&'static str, Kind)];

const fn on(
    on: &'static str,
    name: &'static str,
    required: &'static [&'static str],
    properties: Properties,
) -> Extension {
    Extension { name, on, schema: Schema { required, properties, ..OBJECT } }
}

const fn material(name: &'static str, properties: Properties) -> Extension {
    on("material", name, &[], properties)
}

const SHARE: Kind = Number(UNIT);
const AMOUNT: Kind = Number(NOT_NEGATIVE);
/// Exporters write a right angle as a 32-bit float, which is a little more than one.
const CONE: Kind = Number(Span { least: 0.0, most: std::f64::consts::FRAC_PI_2 + 1e-6 });
const COLOR: Kind = Numbers(&[3], UNIT);

const PACKED_VIEW: Properties = &[
    OFFSET,
    ("buffer", Index("/buffers")),
    ("byteLength", Whole(ONE_OR_MORE)),
    ("byteStride", Whole(ONE_OR_MORE)),
    ("count", Whole(ONE_OR_MORE)),
    ("mode", Word(&["ATTRIBUTES", "TRIANGLES", "INDICES"])),
    ("filter", Word(&["NONE", "OCTAHEDRAL", "QUATERNION", "EXPONENTIAL", "COLOR"])),
];
const PACKED_VIEW_KEYS: &[&str] = &["buffer", "byteLength", "byteStride", "count", "mode"];

const LIGHT: Schema = Schema {
    required: &["type"],
    properties: &[
        ("name", Text),
        ("type", Word(&["directional", "point", "spot"])),
        ("color", COLOR),
        ("intensity", AMOUNT),
        ("range", Number(POSITIVE)),
        ("spot", Object(&Schema { properties: &[("innerConeAngle", CONE), ("outerConeAngle", CONE)], ..OBJECT })),
    ],
    ..OBJECT
};

const VARIANT: Schema = Schema { required: &["name"], properties: &[("name", Text)], ..OBJECT };
const MAPPING: Schema = Schema {
    required: &["material", "variants"],
    properties: &[
        ("name", Text),
        ("material", Index("/materials")),
        ("variants", Indices("/extensions/KHR_materials_variants/variants")),
    ],
    ..OBJECT
};

pub(super) static ALL: &[Extension] = &[
    on("primitive", DRACO, &["bufferView", "attributes"], &[VIEW, ("attributes", Unchecked)]),
    on("bufferView", MESHOPT[0], PACKED_VIEW_KEYS, PACKED_VIEW),
    on("bufferView", MESHOPT[1], PACKED_VIEW_KEYS, PACKED_VIEW),
    on("buffer", MESHOPT[0], &[], &[("fallback", Flag)]),
    on("buffer", MESHOPT[1], &[], &[("fallback", Flag)]),
    on("node", INSTANCING, &["attributes"], &[("attributes", Attributes)]),
    on("node", LOD, &[], &[("ids", Indices("/nodes"))]),
    on("material", LOD, &[], &[("ids", Indices("/materials"))]),
    on("target", POINTER, &["pointer"], &[("pointer", Text)]),
    on("texture", BASISU, &[], &[SOURCE]),
    on("texture", WEBP, &[], &[SOURCE]),
    on("root", LIGHTS, &["lights"], &[("lights", Objects(&LIGHT))]),
    on("node", LIGHTS, &["light"], &[("light", Index("/extensions/KHR_lights_punctual/lights"))]),
    on("root", VARIANTS, &["variants"], &[("variants", Objects(&VARIANT))]),
    on("primitive", VARIANTS, &["mappings"], &[("mappings", Objects(&MAPPING))]),
    on(
        "textureInfo",
        TRANSFORM,
        &[],
        &[UV_SET, ("offset", Numbers(&[2], ANY)), ("scale", Numbers(&[2], ANY)), ("rotation", Number(ANY))],
    ),
    material(
        "KHR_materials_anisotropy",
        &[("anisotropyStrength", SHARE), ("anisotropyRotation", Number(ANY)), ("anisotropyTexture", SLOT)],
    ),
    material(
        "KHR_materials_clearcoat",
        &[
            ("clearcoatFactor", SHARE),
            ("clearcoatTexture", SLOT),
            ("clearcoatRoughnessFactor", SHARE),
            ("clearcoatRoughnessTexture", SLOT),
            ("clearcoatNormalTexture", NORMAL_SLOT),
        ],
    ),
    material("KHR_materials_dispersion", &[("dispersion", AMOUNT)]),
    material("KHR_materials_emissive_strength", &[("emissiveStrength", AMOUNT)]),
    material(IOR, &[("ior", AMOUNT)]),
    material(
        "KHR_materials_iridescence",
        &[
            ("iridescenceFactor", SHARE),
            ("iridescenceTexture", SLOT),
            ("iridescenceIor", Number(ONE_OR_MORE)),
            ("iridescenceThicknessMinimum", AMOUNT),
            ("iridescenceThicknessMaximum", AMOUNT),
            ("iridescenceThicknessTexture", SLOT),
        ],
    ),
    material(
        "KHR_materials_pbrSpecularGlossiness",
        &[
            ("diffuseFactor", Numbers(&[4], UNIT)),
            ("diffuseTexture", SLOT),
            ("specularFactor", COLOR),
            ("glossinessFactor", SHARE),
            ("specularGlossinessTexture", SLOT),
        ],
    ),
    material(
        "KHR_materials_sheen",
        &[
            ("sheenColorFactor", COLOR),
            ("sheenColorTexture", SLOT),
            ("sheenRoughnessFactor", SHARE),
            ("sheenRoughnessTexture", SLOT),
        ],
    ),
    material(
        "KHR_materials_specular",
        &[
            ("specularFactor", SHARE),
            ("specularTexture", SLOT),
            ("specularColorFactor", Numbers(&[3], NOT_NEGATIVE)),
            ("specularColorTexture", SLOT),
        ],
    ),
    material("KHR_materials_transmission", &[("transmissionFactor", SHARE), ("transmissionTexture", SLOT)]),
    material("KHR_materials_unlit", &[]),
    material(
        "KHR_materials_volume",
        &[
            ("thicknessFactor", AMOUNT),
            ("thicknessTexture", SLOT),
            ("attenuationDistance", Number(POSITIVE)),
            ("attenuationColor", COLOR),
        ],
    ),
];
