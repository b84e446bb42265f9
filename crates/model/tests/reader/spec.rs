//! Each `spec/` code, raised by a small change to a valid model.

use std::collections::BTreeSet;

use image::ImageFormat;
use model::{Fault, File, Options, Reading};

use crate::common::layout::{self, Faces, Positions};
use crate::common::{Draft, F32, U16, codes, container, data_uri, picture, png, read, scramble};

/// A code, and edits to `Draft::rich` that raise it. `@` is its primitive.
const EDITS: &str = r#"
TYPE_MISMATCH /nodes/0/name=1
ARRAY_TYPE_MISMATCH /nodes/1/scale=[1,"1",1]
ARRAY_LENGTH_NOT_IN_LIST /nodes/1/scale=[1,1]
DUPLICATE_ELEMENTS /scenes/0/nodes/-=0
EMPTY_ENTITY /samplers=[]
INVALID_INDEX /scene=-1
INVALID_INDEX /animations/0/channels/0/sampler=-1
UNRESOLVED_REFERENCE @/material=1
UNDEFINED_PROPERTY /asset/version
UNSATISFIED_DEPENDENCY /images/0/mimeType
ONE_OF_MISMATCH /images/0/bufferView
VALUE_NOT_IN_RANGE /materials/0/emissiveFactor=[2,0,0]
UNDECLARED_EXTENSION /nodes/0/extensions={"ACME_x":{}}
UNEXPECTED_EXTENSION_OBJECT /extensionsUsed=["KHR_materials_unlit"]; /nodes/0/extensions={"KHR_materials_unlit":{}}
VALUE_NOT_IN_LIST /materials/0/alphaMode="CUT"
UNEXPECTED_PROPERTY /nodes/0/colour=1
PATTERN_MISMATCH /asset/version="2"
PATTERN_MISMATCH /animations/0/channels/0/target/extensions={"KHR_animation_pointer":{"pointer":"nodes"}}
UNKNOWN_ASSET_MAJOR_VERSION /asset/version="3.0"
UNKNOWN_ASSET_MINOR_VERSION /asset/version="2.1"
ASSET_MIN_VERSION_GREATER_THAN_VERSION /asset/minVersion="2.1"
UNUSED_EXTENSION_REQUIRED /extensionsUsed=["KHR_xmp"]; /extensionsRequired=["KHR_materials_unlit"]
NON_REQUIRED_EXTENSION /extensionsUsed=["KHR_mesh_quantization"]
CAMERA_XMAG_YMAG_ZERO /cameras/1/orthographic/xmag=0
CAMERA_XMAG_YMAG_NEGATIVE /cameras/1/orthographic/ymag=-1
CAMERA_ZFAR_LEQUAL_ZNEAR /cameras/0/perspective/zfar=1
CAMERA_YFOV_GEQUAL_PI /cameras/0/perspective/yfov=45
INVALID_URI /buffers/0/uri="data:application/octet-stream;base64,?"
NON_RELATIVE_URI /buffers/0/uri="C:/art/model.bin"
BUFFER_BYTE_LENGTH_MISMATCH /buffers/0/byteLength=9000
BUFFER_DATA_URI_MIME_TYPE_INVALID /buffers/-={"byteLength":3,"uri":"data:text/plain;base64,AAAA"}
VALUE_MULTIPLE_OF /bufferViews/0/byteStride=13
BUFFER_VIEW_TOO_BIG_BYTE_STRIDE /bufferViews/0/byteStride=40
BUFFER_VIEW_TOO_LONG /bufferViews/0/byteLength=9000
BUFFER_VIEW_TARGET_OVERRIDE /bufferViews/0/target=34963
BUFFER_VIEW_INVALID_BYTE_STRIDE /bufferViews/12/byteStride=12
ACCESSOR_TOO_LONG /accessors/0/byteOffset=4
ACCESSOR_SMALL_BYTESTRIDE /bufferViews/0/byteStride=8
ACCESSOR_OFFSET_ALIGNMENT /accessors/0/byteOffset=2
ACCESSOR_TOTAL_OFFSET_ALIGNMENT /bufferViews/0/byteOffset=2; /accessors/0/byteOffset=0
ACCESSOR_MATRIX_ALIGNMENT /accessors/8/byteOffset=2
ACCESSOR_NORMALIZED_INVALID /accessors/3/normalized=true
ACCESSOR_SPARSE_COUNT_OUT_OF_RANGE /accessors/11/sparse/count=4
INVALID_GL_VALUE /accessors/7/max=[2.5]
ACCESSOR_USAGE_OVERRIDE /animations/0/samplers/0/output=2
MESH_PRIMITIVE_INDICES_ACCESSOR_WITH_BYTESTRIDE /bufferViews/7/byteStride=4
ANIMATION_SAMPLER_ACCESSOR_WITH_BYTESTRIDE /bufferViews/9/byteStride=4
SKIN_IBM_ACCESSOR_WITH_BYTESTRIDE /bufferViews/8/byteStride=64
IMAGE_BUFFER_VIEW_WITH_BYTESTRIDE /bufferViews/13/byteStride=4
MESH_PRIMITIVE_ACCESSOR_WITHOUT_BYTESTRIDE /accessors/3/bufferView=0
ACCESSOR_INVALID_FLOAT 3[0]=NaN
ACCESSOR_MIN_MISMATCH /accessors/0/min/0=-1
ACCESSOR_MAX_MISMATCH /accessors/0/max/0=2
ACCESSOR_ELEMENT_OUT_OF_MIN_BOUND 0[0]=-1
ACCESSOR_ELEMENT_OUT_OF_MAX_BOUND 0[0]=2
ACCESSOR_SPARSE_INDEX_OOB 11[1]=3
ACCESSOR_SPARSE_INDICES_NON_INCREASING 11[1]=1
ACCESSOR_VECTOR3_NON_UNIT 1[2]=1.01
ACCESSOR_INVALID_SIGN 2[3]=0
ACCESSOR_NON_CLAMPED 4[0]=1.01
MESH_PRIMITIVE_UNEQUAL_ACCESSOR_COUNT /accessors/3/count=2
MESH_PRIMITIVE_INDEXED_SEMANTIC_CONTINUITY @/attributes/TEXCOORD_2=3
MESH_PRIMITIVE_JOINTS_WEIGHTS_MISMATCH @/attributes/WEIGHTS_1=6
MESH_PRIMITIVE_INDICES_ACCESSOR_INVALID_FORMAT /accessors/7/componentType=5122
ACCESSOR_INDEX_OOB 7[0]=3
ACCESSOR_INDEX_PRIMITIVE_RESTART 7[0]=65535
MESH_PRIMITIVE_TOO_FEW_TEXCOORDS /materials/0/normalTexture/texCoord=1
MESH_PRIMITIVE_NO_TANGENT_SPACE @/attributes/TANGENT; /materials/0={"extensions":{"KHR_materials_anisotropy":{}}}
MESH_PRIMITIVE_GENERATED_TANGENT_SPACE @/attributes/TANGENT
MESH_PRIMITIVE_TANGENT_WITHOUT_NORMAL @/attributes/NORMAL
MESH_PRIMITIVE_MORPH_TARGET_NO_BASE_ACCESSOR @/targets/0/TEXCOORD_1=3
MESH_PRIMITIVE_MORPH_TARGET_INVALID_ATTRIBUTE_COUNT /accessors/11/count=4
MESH_PRIMITIVES_UNEQUAL_TARGETS_COUNT /meshes/0/primitives/-={"attributes":{"POSITION":0}}
MESH_INVALID_WEIGHTS_COUNT /meshes/0/weights=[0,0]
MESH_PRIMITIVE_NO_POSITION @/attributes/POSITION
MESH_PRIMITIVE_INCOMPATIBLE_MODE @/mode=1
MESH_PRIMITIVE_INVALID_ATTRIBUTE @/attributes/soft=3
MESH_PRIMITIVE_ATTRIBUTES_ACCESSOR_INVALID_FORMAT @/attributes/NORMAL=3
MESH_PRIMITIVE_ATTRIBUTES_ACCESSOR_UNSIGNED_INT @/attributes/_ID=3; /accessors/3/componentType=5125
MESH_PRIMITIVE_ACCESSOR_UNALIGNED /accessors/5/byteOffset=1
MESH_PRIMITIVE_POSITION_ACCESSOR_WITHOUT_BOUNDS /accessors/0/min
NODE_LOOP /nodes/2/children=[1]
NODE_PARENT_OVERRIDE /nodes/3/children=[2]
SCENE_NON_ROOT_NODE /scenes/0/nodes/-=2
NODE_MATRIX_TRS /nodes/3/scale=[1,1,1]; /nodes/3/matrix=[1,0,0,0,0,1,0,0,0,0,1,0,0,0,0,1]
NODE_MATRIX_NON_TRS /nodes/3/matrix=[1,0,0,0,1,1,0,0,0,0,1,0,0,0,0,1]
NODE_MATRIX_NON_TRS /nodes/3/matrix=[1e40,0,0,0,0,1,0,0,0,0,1,0,0,0,0,1]
ROTATION_NON_UNIT /nodes/3/rotation=[0,0,0,0.9]
NODE_WEIGHTS_INVALID /nodes/0/weights=[0,0]
NODE_SKIN_WITH_NON_SKINNED_MESH @/attributes/JOINTS_0; @/attributes/WEIGHTS_0
NODE_SKINNED_MESH_WITHOUT_SKIN /nodes/0/skin
NODE_SKINNED_MESH_LOCAL_TRANSFORMS /nodes/0/scale=[2,2,2]
SKIN_NO_COMMON_ROOT /nodes/1/children
SKIN_SKELETON_INVALID /skins/0/skeleton=2
NODE_SKIN_NO_SCENE /scenes/0/nodes=[0]
SKIN_IBM_INVALID_FORMAT /accessors/8/type="MAT3"
INVALID_IBM_ACCESSOR_COUNT /accessors/8/count=1
ACCESSOR_INVALID_IBM 8[3]=1
ACCESSOR_JOINTS_INDEX_OOB 5[3]=2
ACCESSOR_JOINTS_INDEX_DUPLICATE 5[1]=0
ACCESSOR_WEIGHTS_NEGATIVE 6[2]=-0.1
ACCESSOR_WEIGHTS_NON_NORMALIZED 6[0]=0.501
ANIMATION_SAMPLER_INPUT_ACCESSOR_INVALID_FORMAT /accessors/9/componentType=5125
ANIMATION_SAMPLER_INPUT_ACCESSOR_WITHOUT_BOUNDS /accessors/9/max
ANIMATION_SAMPLER_INPUT_ACCESSOR_TOO_FEW_ELEMENTS /accessors/9/count=1; /animations/0/samplers/0/interpolation="CUBICSPLINE"
ACCESSOR_ANIMATION_INPUT_NEGATIVE 9[0]=-1
ACCESSOR_ANIMATION_INPUT_NON_INCREASING 9[1]=0
ANIMATION_SAMPLER_OUTPUT_ACCESSOR_INVALID_FORMAT /animations/0/channels/0/target/path="scale"
ANIMATION_SAMPLER_OUTPUT_ACCESSOR_INVALID_COUNT /accessors/10/count=1
ACCESSOR_ANIMATION_SAMPLER_OUTPUT_NON_NORMALIZED_QUATERNION 10[7]=0.9
ANIMATION_DUPLICATE_TARGETS /animations/0/channels/-={"sampler":0,"target":{"node":2,"path":"rotation"}}
ANIMATION_CHANNEL_TARGET_NODE_MATRIX /nodes/2/matrix=[1,0,0,0,0,1,0,0,0,0,1,0,0,0,0,1]
ANIMATION_CHANNEL_TARGET_NODE_WEIGHTS_NO_MORPHS /animations/0/channels/0/target/path="weights"
ANIMATION_CHANNEL_TARGET_NODE_SKIN /animations/0/channels/0/target/node=0
IMAGE_UNEXPECTED_EOS /bufferViews/13/byteLength=40
IMAGE_MIME_TYPE_INVALID /images/0/mimeType="image/jpeg"
IMAGE_UNRECOGNIZED_FORMAT /bufferViews/13/byteOffset=0
MATERIAL_ALPHA_CUTOFF_INVALID_MODE /materials/0/alphaCutoff=0.5
KHR_LIGHTS_PUNCTUAL_LIGHT_SPOT_ANGLES /extensions={"KHR_lights_punctual":{"lights":[{"type":"spot","spot":{"innerConeAngle":1}}]}}
KHR_ANIMATION_POINTER_ANIMATION_CHANNEL_TARGET_NODE /animations/0/channels/0/target/extensions={"KHR_animation_pointer":{}}
KHR_ANIMATION_POINTER_ANIMATION_CHANNEL_TARGET_PATH /animations/0/channels/0/target/extensions={"KHR_animation_pointer":{}}
"#;

fn drafts() -> Vec<(&'static str, Draft)> {
    let edited = |line: &'static str| {
        let (code, edits) = line.split_once(' ').unwrap();
        (code, Draft::rich().edited(&edits.replace('@', "/meshes/0/primitives/0")))
    };
    let webp = Draft::masked(&data_uri("image/webp", &picture(ImageFormat::WebP, 255)), None);
    let mut no_width = png();
    no_width[16..20].fill(0);
    let mappings = "/meshes/0/primitives/0/extensions/KHR_materials_variants/mappings";
    let mapped_twice = scramble::extended().edited(&format!(r#"{mappings}/-={{"material":0,"variants":[0]}}"#));
    let others = [
        ("IMAGE_DATA_INVALID", Draft::masked(&data_uri("image/png", &no_width), None)),
        ("IMAGE_NON_ENABLED_MIME_TYPE", webp.clone()),
        ("TEXTURE_INVALID_IMAGE_MIME_TYPE", webp.edited(r#"/extensionsUsed=["EXT_texture_webp"]"#)),
        ("KHR_MATERIALS_VARIANTS_NON_UNIQUE_VARIANT", mapped_twice),
    ];
    EDITS.trim().lines().map(edited).chain(others).collect()
}

fn containers() -> Vec<(&'static str, Vec<u8>)> {
    let draft = Draft::triangle();
    let (glb, text) = (draft.glb(), draft.text());
    let (json, binary) = ((b"JSON", &text[..]), (b"BIN\0", &draft.binary[..]));
    let with_word = |at: usize, word: usize| [&glb[..at], &(word as u32).to_le_bytes(), &glb[at + 4..]].concat();
    vec![
        ("GLB_INVALID_MAGIC", with_word(0, 0)),
        ("GLB_INVALID_VERSION", with_word(4, 1)),
        ("GLB_LENGTH_TOO_SMALL", with_word(8, 12)),
        ("GLB_LENGTH_MISMATCH", with_word(8, glb.len() + 4)),
        ("GLB_CHUNK_TOO_BIG", with_word(8, glb.len() - 4)),
        ("GLB_UNEXPECTED_END_OF_HEADER", glb[..8].into()),
        ("GLB_UNEXPECTED_END_OF_CHUNK_HEADER", glb[..16].into()),
        ("GLB_UNEXPECTED_END_OF_CHUNK_DATA", glb[..24].into()),
        ("GLB_EXTRA_DATA", [&glb[..], &[0; 4]].concat()),
        ("GLB_CHUNK_LENGTH_UNALIGNED", container(&[json, binary, (b"NOTE", b"a")])),
        ("GLB_EMPTY_CHUNK", container(&[(b"JSON", b""), binary])),
        ("GLB_DUPLICATE_CHUNK", container(&[json, binary, json])),
        ("GLB_UNEXPECTED_FIRST_CHUNK", container(&[binary, json])),
        ("GLB_UNEXPECTED_BIN_CHUNK", container(&[json, (b"NOTE", b""), binary])),
        ("BUFFER_MISSING_GLB_DATA", container(&[json])),
        ("INVALID_JSON", container(&[(b"JSON", b"{,} "), binary])),
    ]
}

fn pointer_of<'a>(reading: &'a Reading, name: &str) -> &'a str {
    let problem = reading.problems.iter().find(|one| matches!(one.fault, Fault::Spec(code) if code.name == name));
    problem.unwrap_or_else(|| panic!("{name} is not among {:?}", codes(reading))).pointer.as_deref().unwrap()
}

#[test]
fn each_code_is_raised_at_a_place_that_exists() {
    assert_eq!(codes(&Draft::rich().read()), [""; 0]);
    let mut untested: BTreeSet<&str> = model::spec::codes().map(|code| code.name).collect();
    for (code, draft) in drafts() {
        let reading = draft.read();
        assert!(draft.json.pointer(pointer_of(&reading, code)).is_some(), "{code}: {:?}", reading.problems);
        untested.remove(code);
    }
    for (code, bytes) in containers() {
        pointer_of(&read("model.glb", bytes), code);
        untested.remove(code);
    }
    assert_eq!(untested, BTreeSet::new());
}

#[test]
fn repeats_fold_into_the_first() {
    let problems = Draft::rich().edited("1[2]=2; 1[5]=2; 1[8]=2").read().problems;
    let found: Vec<_> = problems.iter().map(|problem| (problem.pointer.as_deref(), problem.count)).collect();
    assert_eq!(found, [(Some("/meshes/0/primitives/0/attributes/NORMAL"), 3)]);
}

#[test]
fn what_is_odd_but_allowed_raises_nothing() {
    for edits in [
        "/nodes/0/mesh=0.0; /accessors/0/count=3.0",
        "/animations/0/channels/0/target/node",
        "/nodes/3/scale=[0,0,0]",
        "/scenes/-={}",
        "/nodes/0/extras=[null,1e300]",
        "/meshes/0/primitives/0/attributes/_SOFT=3",
        "/accessors/3/bufferView",
        "1[2]=1.006",
        r#"/buffers/-={"byteLength":2,"uri":"data:application/octet-stream;base64,AAA"}"#,
        r#"/extensionsUsed=["ACME_x"]; /nodes/0/extensions={"ACME_x":{"any":[]}}"#,
    ] {
        assert_eq!(codes(&Draft::rich().edited(edits).read()), [""; 0], "{edits}");
    }
}

#[test]
fn a_breach_names_the_object_that_it_is_in() {
    let names = r#"/nodes/0/name="Crate"; /nodes/1/name="Rig"; /nodes/2/name="Hand"; /animations/0/name="Walk""#;
    for (edits, start) in [
        ("1[2]=2", r#"object "Crate": vector 0"#),
        ("/accessors/0/min/0=-1", r#"POSITION of object "Crate": min says -1"#),
        ("10[7]=0.9", r#"clip "Walk": rotation 1"#),
        ("/scenes/0/nodes/-=2", r#"the scene lists object "Hand", which is a child of object "Rig""#),
    ] {
        let problems = Draft::rich().edited(names).edited(edits).read().problems;
        assert!(problems[0].message.starts_with(start), "{problems:?}");
    }
}

#[test]
fn in_a_draco_primitive_only_the_bounds_of_positions_are_judged() {
    let mut draft =
        layout::write(&layout::wall(), Positions::Draco { bits: 14, edgebreaker: false }, Faces::Indexed(U16));
    let count = draft.model().parts[0].mesh.positions.len();
    let colors = draft.accessor("VEC3", F32, &vec![0.5; 3 * count]);
    draft.edit(&format!("/meshes/0/primitives/0/attributes/COLOR_0={colors}; /accessors/{colors}/min/0=0.25"));
    assert_eq!(codes(&draft.read()), [""; 0]);

    let positions = draft.json["meshes"][0]["primitives"][0]["attributes"]["POSITION"].clone();
    draft.edit(&format!("/accessors/{positions}/max/1=-5"));
    assert_eq!(codes(&draft.read()), ["ACCESSOR_MAX_MISMATCH", "ACCESSOR_ELEMENT_OUT_OF_MAX_BOUND"]);
}

#[test]
fn a_backslash_in_a_uri_is_reported_and_the_file_is_still_read() {
    let files = vec![File::new("art/wood.png", png())];
    for (uri, faults) in
        [("art\\wood.png", &[Fault::Backslash][..]), ("art%5Cwood.png", &[Fault::Backslash]), ("art/wood.png", &[])]
    {
        let file = File::new("a.glb", Draft::masked(uri, None).glb());
        let reading = model::read(&file, &files, &Options::default());
        assert_eq!(reading.problems.iter().map(|problem| problem.fault).collect::<Vec<_>>(), faults);
        assert!(reading.is_whole());
    }
}
