//! The shape of a core glTF 2.0 document, as data.

#[derive(Clone, Copy, Debug)]
pub(super) struct Span {
    pub(super) least: f64,
    pub(super) most: f64,
}

/// `f64::MAX` stands for a number that was too large to parse.
pub(super) const ANY: Span = Span { least: f64::MIN.next_up(), most: f64::MAX.next_down() };
pub(super) const UNIT: Span = Span { least: 0.0, most: 1.0 };
pub(super) const NOT_NEGATIVE: Span = Span { least: 0.0, ..ANY };
pub(super) const POSITIVE: Span = Span { least: 0.0_f64.next_up(), ..ANY };
pub(super) const ONE_OR_MORE: Span = Span { least: 1.0, ..ANY };

#[derive(Clone, Copy, Debug)]
pub(super) enum Kind {
    Flag,
    Text,
    Word(&'static [&'static str]),
    Whole(Span),
    Constant(&'static [u64]),
    Number(Span),
    /// Of one of these lengths, or of any if there are none.
    Numbers(&'static [usize], Span),
    Texts,
    /// Into the list at this JSON pointer.
    Index(&'static str),
    /// Into a list of the object above, which that object's own check compares it with.
    OwnIndex,
    Indices(&'static str),
    /// Names, each with an accessor.
    Attributes,
    Targets,
    Object(&'static Schema),
    Objects(&'static Schema),
    /// A list that indices refer to.
    Collection(&'static Schema),
    Unchecked,
}

#[derive(Debug)]
pub(super) struct Schema {
    /// Extensions name the objects that they extend by this.
    pub(super) name: &'static str,
    pub(super) required: &'static [&'static str],
    /// The first key of each pair may stand only with the second.
    pub(super) needs: &'static [(&'static str, &'static str)],
    pub(super) properties: &'static [(&'static str, Kind)],
}

pub(super) const OBJECT: Schema = Schema { name: "", required: &[], needs: &[], properties: &[] };

use Kind::*;

const NAME: (&str, Kind) = ("name", Text);
pub(super) const OFFSET: (&str, Kind) = ("byteOffset", Whole(NOT_NEGATIVE));
pub(super) const VIEW: (&str, Kind) = ("bufferView", Index("/bufferViews"));

pub(super) const ROOT: Schema = Schema {
    name: "root",
    required: &["asset"],
    needs: &[("extensionsRequired", "extensionsUsed")],
    properties: &[
        ("asset", Object(&ASSET)),
        ("extensionsUsed", Texts),
        ("extensionsRequired", Texts),
        ("scene", Index("/scenes")),
        ("accessors", Collection(&ACCESSOR)),
        ("animations", Collection(&ANIMATION)),
        ("buffers", Collection(&BUFFER)),
        ("bufferViews", Collection(&BUFFER_VIEW)),
        ("cameras", Collection(&CAMERA)),
        ("images", Collection(&IMAGE)),
        ("materials", Collection(&MATERIAL)),
        ("meshes", Collection(&MESH)),
        ("nodes", Collection(&NODE)),
        ("samplers", Collection(&SAMPLER)),
        ("scenes", Collection(&Schema { properties: &[NAME, ("nodes", Indices("/nodes"))], ..OBJECT })),
        ("skins", Collection(&SKIN)),
        ("textures", Collection(&TEXTURE)),
    ],
};

const ASSET: Schema = Schema {
    required: &["version"],
    properties: &[("version", Text), ("minVersion", Text), ("generator", Text), ("copyright", Text)],
    ..OBJECT
};

const ACCESSOR: Schema = Schema {
    required: &["componentType", "count", "type"],
    needs: &[("byteOffset", "bufferView")],
    properties: &[
        NAME,
        VIEW,
        OFFSET,
        ("componentType", Constant(&[5120, 5121, 5122, 5123, 5125, 5126])),
        ("normalized", Flag),
        ("count", Whole(ONE_OR_MORE)),
        ("type", Word(&["SCALAR", "VEC2", "VEC3", "VEC4", "MAT2", "MAT3", "MAT4"])),
        ("min", Numbers(&[], ANY)),
        ("max", Numbers(&[], ANY)),
        ("sparse", Object(&SPARSE)),
    ],
    ..OBJECT
};

const SPARSE: Schema = Schema {
    required: &["count", "indices", "values"],
    properties: &[
        ("count", Whole(ONE_OR_MORE)),
        ("indices", Object(&SPARSE_INDICES)),
        ("values", Object(&Schema { required: &["bufferView"], properties: &[VIEW, OFFSET], ..OBJECT })),
    ],
    ..OBJECT
};

const SPARSE_INDICES: Schema = Schema {
    required: &["bufferView", "componentType"],
    properties: &[VIEW, OFFSET, ("componentType", Constant(&[5121, 5123, 5125]))],
    ..OBJECT
};

const ANIMATION: Schema = Schema {
    required: &["channels", "samplers"],
    properties: &[NAME, ("channels", Objects(&CHANNEL)), ("samplers", Objects(&ANIMATION_SAMPLER))],
    ..OBJECT
};

const CHANNEL: Schema = Schema {
    required: &["sampler", "target"],
    properties: &[("sampler", OwnIndex), ("target", Object(&TARGET))],
    ..OBJECT
};

const TARGET: Schema = Schema {
    name: "target",
    required: &["path"],
    properties: &[
        ("node", Index("/nodes")),
        ("path", Word(&["translation", "rotation", "scale", "weights", "pointer"])),
    ],
    ..OBJECT
};

const ANIMATION_SAMPLER: Schema = Schema {
    required: &["input", "output"],
    properties: &[
        ("input", Index("/accessors")),
        ("output", Index("/accessors")),
        ("interpolation", Word(&["LINEAR", "STEP", "CUBICSPLINE"])),
    ],
    ..OBJECT
};

const BUFFER: Schema = Schema {
    name: "buffer",
    required: &["byteLength"],
    properties: &[NAME, ("uri", Text), ("byteLength", Whole(ONE_OR_MORE))],
    ..OBJECT
};

const BUFFER_VIEW: Schema = Schema {
    name: "bufferView",
    required: &["buffer", "byteLength"],
    properties: &[
        NAME,
        OFFSET,
        ("buffer", Index("/buffers")),
        ("byteLength", Whole(ONE_OR_MORE)),
        ("byteStride", Whole(Span { least: 4.0, most: 252.0 })),
        ("target", Constant(&[34962, 34963])),
    ],
    ..OBJECT
};

const CAMERA: Schema = Schema {
    required: &["type"],
    properties: &[
        NAME,
        ("type", Word(&["perspective", "orthographic"])),
        ("perspective", Object(&PERSPECTIVE)),
        ("orthographic", Object(&ORTHOGRAPHIC)),
    ],
    ..OBJECT
};

const PERSPECTIVE: Schema = Schema {
    required: &["yfov", "znear"],
    properties: &[
        ("aspectRatio", Number(POSITIVE)),
        ("yfov", Number(POSITIVE)),
        ("znear", Number(POSITIVE)),
        ("zfar", Number(POSITIVE)),
    ],
    ..OBJECT
};

const ORTHOGRAPHIC: Schema = Schema {
    required: &["xmag", "ymag", "znear", "zfar"],
    properties: &[
        ("xmag", Number(ANY)),
        ("ymag", Number(ANY)),
        ("znear", Number(NOT_NEGATIVE)),
        ("zfar", Number(POSITIVE)),
    ],
    ..OBJECT
};

const IMAGE: Schema = Schema {
    needs: &[("bufferView", "mimeType")],
    properties: &[NAME, VIEW, ("uri", Text), ("mimeType", Text)],
    ..OBJECT
};

const INDEX: (&str, Kind) = ("index", Index("/textures"));
pub(super) const UV_SET: (&str, Kind) = ("texCoord", Whole(NOT_NEGATIVE));
const SLOT_SCHEMA: Schema =
    Schema { name: "textureInfo", required: &["index"], properties: &[INDEX, UV_SET], ..OBJECT };
pub(super) const SLOT: Kind = Object(&SLOT_SCHEMA);
pub(super) const NORMAL_SLOT: Kind =
    Object(&Schema { properties: &[INDEX, UV_SET, ("scale", Number(ANY))], ..SLOT_SCHEMA });

const MATERIAL: Schema = Schema {
    name: "material",
    properties: &[
        NAME,
        ("pbrMetallicRoughness", Object(&PBR)),
        ("normalTexture", NORMAL_SLOT),
        (
            "occlusionTexture",
            Object(&Schema { properties: &[INDEX, UV_SET, ("strength", Number(UNIT))], ..SLOT_SCHEMA }),
        ),
        ("emissiveTexture", SLOT),
        ("emissiveFactor", Numbers(&[3], UNIT)),
        ("alphaMode", Word(&["OPAQUE", "MASK", "BLEND"])),
        ("alphaCutoff", Number(NOT_NEGATIVE)),
        ("doubleSided", Flag),
    ],
    ..OBJECT
};

const PBR: Schema = Schema {
    properties: &[
        ("baseColorFactor", Numbers(&[4], UNIT)),
        ("baseColorTexture", SLOT),
        ("metallicFactor", Number(UNIT)),
        ("roughnessFactor", Number(UNIT)),
        ("metallicRoughnessTexture", SLOT),
    ],
    ..OBJECT
};

const MESH: Schema = Schema {
    required: &["primitives"],
    properties: &[NAME, ("primitives", Objects(&PRIMITIVE)), ("weights", Numbers(&[], ANY))],
    ..OBJECT
};

const PRIMITIVE: Schema = Schema {
    name: "primitive",
    required: &["attributes"],
    properties: &[
        ("attributes", Attributes),
        ("indices", Index("/accessors")),
        ("material", Index("/materials")),
        ("mode", Whole(Span { least: 0.0, most: 6.0 })),
        ("targets", Targets),
    ],
    ..OBJECT
};

const NODE: Schema = Schema {
    name: "node",
    needs: &[("skin", "mesh"), ("weights", "mesh")],
    properties: &[
        NAME,
        ("camera", Index("/cameras")),
        ("children", Indices("/nodes")),
        ("skin", Index("/skins")),
        ("mesh", Index("/meshes")),
        ("matrix", Numbers(&[16], ANY)),
        ("rotation", Numbers(&[4], Span { least: -1.0, most: 1.0 })),
        ("scale", Numbers(&[3], ANY)),
        ("translation", Numbers(&[3], ANY)),
        ("weights", Numbers(&[], ANY)),
    ],
    ..OBJECT
};

const WRAP: Kind = Constant(&[33071, 33648, 10497]);
const SAMPLER: Schema = Schema {
    properties: &[
        NAME,
        ("magFilter", Constant(&[9728, 9729])),
        ("minFilter", Constant(&[9728, 9729, 9984, 9985, 9986, 9987])),
        ("wrapS", WRAP),
        ("wrapT", WRAP),
    ],
    ..OBJECT
};

const SKIN: Schema = Schema {
    required: &["joints"],
    properties: &[
        NAME,
        ("inverseBindMatrices", Index("/accessors")),
        ("skeleton", Index("/nodes")),
        ("joints", Indices("/nodes")),
    ],
    ..OBJECT
};

pub(super) const SOURCE: (&str, Kind) = ("source", Index("/images"));
const TEXTURE: Schema =
    Schema { name: "texture", properties: &[NAME, SOURCE, ("sampler", Index("/samplers"))], ..OBJECT };
