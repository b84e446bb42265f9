//! Turns arbitrary bytes into changes to a valid model, which reach much deeper than arbitrary files do.

use serde_json::{Value, json};

use super::layout::{self, FACES, POSITIONS};
use super::{Draft, U16};

/// The rich model, with what only extensions add to a scene.
pub(crate) fn extended() -> Draft {
    Draft::rich().edited(concat!(
        r#"/extensionsUsed=["MSFT_lod","EXT_mesh_gpu_instancing","KHR_texture_transform","KHR_lights_punctual","KHR_materials_variants"]; "#,
        r#"/extensions={"KHR_lights_punctual":{"lights":[{"type":"spot","spot":{}}]},"KHR_materials_variants":{"variants":[{"name":"wet"}]}}; "#,
        r#"/meshes/0/primitives/0/extensions={"KHR_materials_variants":{"mappings":[{"material":0,"variants":[0]}]}}; "#,
        r#"/materials/0/normalTexture/extensions={"KHR_texture_transform":{"texCoord":0,"scale":[1,2]}}; "#,
        r#"/nodes/-={"name":"a_LOD0","mesh":0,"extensions":{"MSFT_lod":{"ids":[5]},"EXT_mesh_gpu_instancing":{"attributes":{"SCALE":0}}}}; "#,
        r#"/nodes/-={"name":"a-col","mesh":0,"weights":[1],"rotation":[0,0,0,1],"scale":[1,-1,1]}; "#,
        r#"/samplers=[{"wrapS":33071}]; /textures/0/sampler=0; /skins/0/skeleton=1; /scenes/0/nodes/-=4"#,
    ))
}

pub(crate) fn layouts() -> Vec<Draft> {
    let wall = layout::wall();
    let by_positions = POSITIONS.map(|positions| layout::write(&wall, positions, layout::Faces::Indexed(U16)));
    // A primitive for each triangle would only repeat the same work.
    let faces = FACES.into_iter().filter(|faces| !matches!(faces, layout::Faces::Mode(_)));
    let by_faces = faces.map(|faces| layout::write(&wall, layout::Positions::Plain, faces));
    by_positions.into_iter().chain(by_faces).chain([Draft::rich()]).collect()
}

/// Finds the value at a place in a depth-first walk.
fn nth<'a>(value: &'a mut Value, place: &mut usize) -> Option<&'a mut Value> {
    if *place == 0 {
        return Some(value);
    }
    *place -= 1;
    match value {
        Value::Array(items) => items.iter_mut().find_map(|item| nth(item, place)),
        Value::Object(members) => members.values_mut().find_map(|member| nth(member, place)),
        _ => None,
    }
}

const NUMBERS: [f64; 16] = [
    -1.,
    0.5,
    252.,
    65535.,
    1e6,
    4294967295.,
    4294967296.,
    9e18,
    2e19,
    1e39,
    1e300,
    1e-300,
    34962.,
    34963.,
    9729.,
    33648.,
];
const WORDS: &str = "SCALAR VEC2 VEC3 VEC4 MAT2 MAT3 MAT4 weights pointer scale CUBICSPLINE MASK ATTRIBUTES TRIANGLES \
    INDICES OCTAHEDRAL QUATERNION EXPONENTIAL COLOR a_far Icosphere data:,x ../é";
const KEYS: &str = "byteOffset byteStride bufferView normalized sparse min max target mode indices matrix children \
    mesh skin weights uri filter extensions attributes targets NORMAL TANGENT JOINTS_0 JOINTS_1 WEIGHTS_0 WEIGHTS_1";

fn pick(words: &'static str, choice: u8) -> &'static str {
    words.split_whitespace().cycle().nth(choice.into()).unwrap()
}

/// Each four bytes make one change to the document: two say where, one how, and one with what.
pub(crate) fn document(draft: &mut Draft, changes: &[u8]) {
    for &[low, high, how, with] in changes.as_chunks().0.iter().take(16) {
        let mut left = usize::MAX;
        nth(&mut draft.json, &mut left);
        let size = usize::MAX - left;
        let other = nth(&mut draft.json, &mut (usize::from(with) * size / 256)).cloned().unwrap_or_default();
        let Some(value) = nth(&mut draft.json, &mut (usize::from(u16::from_le_bytes([low, high])) % size)) else {
            continue;
        };
        match (how % 8, value) {
            (0, Value::Object(members)) => {
                let key = members.keys().cycle().nth(with.into()).cloned();
                members.remove(&key.unwrap_or_default());
            }
            (1, Value::Object(members)) => drop(members.insert(pick(KEYS, with).into(), (how / 8).into())),
            (2, Value::Object(members)) => drop(members.insert(pick(KEYS, how / 8).into(), other)),
            (0, Value::Array(items)) => drop(items.pop()),
            (1, Value::Array(items)) => items.extend(items.first().cloned()),
            (0..=2, value) => *value = (with % 16).into(),
            (3, value) => *value = NUMBERS[usize::from(with % 16)].into(),
            (4, value) => *value = (5120 + u32::from(with % 7)).into(),
            (5, value) => *value = pick(WORDS, with).into(),
            (6, value) => *value = other,
            (_, value) => *value = json!([null, true, [], {}, [0], [{}], with])[usize::from(how / 8 % 7)].take(),
        }
    }
}

/// Each three bytes replace one byte of the buffer.
pub(crate) fn buffer(draft: &mut Draft, changes: &[u8]) {
    for &[low, high, byte] in changes.as_chunks().0 {
        let at = usize::from(u16::from_le_bytes([low, high])) % draft.binary.len();
        draft.binary[at] = byte;
    }
}

/// Each three bytes replace one number in a text with an awkward one.
pub(crate) fn numbers(text: &str, changes: &[u8]) -> String {
    const AWKWARD: &[&str] =
        &["0", "1", "2", "3", "7", "-1", "-3", "11", "31", "65535", "4294967295", "1e38", "1e308", "1e-320", "nan"];
    let mut pieces: Vec<&str> = Vec::new();
    let mut rest = text;
    while let Some(end) = rest.find([' ', ',', '\n', '/']) {
        pieces.extend([&rest[..end], &rest[end..=end]]);
        rest = &rest[end + 1..];
    }
    pieces.push(rest);
    let places: Vec<usize> = (0..pieces.len()).filter(|&place| pieces[place].parse::<f64>().is_ok()).collect();
    for &[low, high, value] in changes.as_chunks().0 {
        let place = places[usize::from(u16::from_le_bytes([low, high])) % places.len()];
        pieces[place] = AWKWARD[usize::from(value) % AWKWARD.len()];
    }
    pieces.concat()
}
