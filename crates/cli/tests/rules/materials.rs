//! Alpha, normal maps and lost textures.

use serde_json::{Value, json};

use crate::gltf::{Gltf, cube, film, grey, joined, part, png, rectangle, square};
use crate::trial::{Trial, alone, measures};

/// Gives the last primitive a new material as its own, and keeps the one before as a variant.
pub(crate) fn as_variant(model: Gltf, own: Value) -> Gltf {
    let mappings = json!({ "mappings": [{ "material": 0, "variants": [0] }] });
    model
        .material(own)
        .on_primitive(json!({ "extensions": { "KHR_materials_variants": mappings } }))
        .on_root(json!({ "extensions": { "KHR_materials_variants": { "variants": [{ "name": "painted" }] } } }))
        .using("KHR_materials_variants")
}

/// Its left half has this alpha, and its right half is opaque.
fn half_clear(alpha: u8) -> Vec<u8> {
    png(24, 20, |x, _| [200, 0, 0, if x < 12 { alpha } else { 255 }])
}

/// A square that shows its texture from `left` to `right`.
fn card(mode: &str, texture: &[u8], left: f64, right: f64) -> Gltf {
    part("card", square(0.0, 0.0))
        .attribute("TEXCOORD_0", &rectangle([left, 0.0], [right, 1.0]))
        .painted(texture)
        .on_material(json!({ "alphaMode": mode }))
}

fn factor(alpha: f64) -> Value {
    json!({ "pbrMetallicRoughness": { "baseColorFactor": [1, 1, 1, alpha] } })
}

fn alpha_trials() -> Vec<Vec<Trial>> {
    let invisible = |value, model| measures("invisible_triangles", value, alone("", model));
    let needless = |value, model| measures("needless_blends", value, alone("", model));
    let blended = |alpha| cube().material(factor(alpha)).on_material(json!({ "alphaMode": "BLEND" }));
    let vertex_alpha = |model: Gltf, alphas: [f64; 4]| model.attribute("COLOR_0", &alphas.map(|a| [1.0, 1.0, 1.0, a]));
    let one_speck = png(64, 64, |x, y| [0, 0, 0, if (x, y) == (60, 5) { 255 } else { 0 }]);
    let wrapped = |mode: u32, left, right| card("MASK", &half_clear(0), left, right).sampled(json!({ "wrapS": mode }));
    let (repeat, mirror, clamp) = (10497, 33648, 33071);
    vec![
        invisible(12.0, blended(0.0)),
        invisible(0.0, blended(0.03)),
        invisible(0.0, cube().material(factor(0.0))),
        invisible(12.0, as_variant(blended(0.0), json!({}))),
        invisible(2.0, card("MASK", &half_clear(100), 0.0, 0.5)),
        invisible(0.0, card("BLEND", &half_clear(100), 0.0, 0.5)),
        invisible(0.0, card("MASK", &half_clear(0), 0.0, 0.6)),
        invisible(1.0, card("MASK", &one_speck, 0.0, 1.0)),
        invisible(2.0, wrapped(repeat, 1.1, 1.4)),
        invisible(0.0, wrapped(mirror, 1.1, 1.4)),
        invisible(2.0, wrapped(mirror, 1.6, 2.4)),
        invisible(2.0, wrapped(clamp, -30.0, 0.4)),
        invisible(0.0, wrapped(repeat, 0.0, 1e38)),
        // Neither the texture's 0.7 nor the vertices' 0.6 is under the cutoff, but their product is.
        invisible(2.0, vertex_alpha(card("MASK", &half_clear(179), 0.0, 0.5), [0.6; 4])),
        invisible(1.0, vertex_alpha(card("MASK", &grey(4, 4), 0.0, 1.0), [0.0, 0.0, 0.0, 1.0])),
        needless(1.0, blended(1.0)),
        needless(0.0, blended(0.9)),
        needless(1.0, as_variant(blended(1.0), json!({}))),
        needless(1.0, card("BLEND", &half_clear(0), 0.5, 1.0)),
        needless(0.0, card("BLEND", &half_clear(250), 0.4, 1.0)),
        needless(0.0, card("MASK", &grey(4, 4), 0.0, 1.0)),
        needless(0.0, vertex_alpha(card("BLEND", &grey(4, 4), 0.0, 1.0), [1.0, 1.0, 0.5, 1.0])),
        needless(
            0.0,
            blended(1.0)
                .part("cube_far", square(0.0, 0.0))
                .on_primitive(json!({ "material": 0 }))
                .attribute("COLOR_0", &[[0.5; 4]; 4]),
        ),
    ]
}

/// The normal of a height field at a texel. `green` is 1 as glTF has it, and -1 for DirectX.
fn normal(height: fn(f64, f64) -> f64, green: f64, x: u32, y: u32) -> [u8; 4] {
    let (x, y) = (f64::from(x), f64::from(y));
    let (across, down) = (height(x + 0.5, y) - height(x - 0.5, y), height(x, y + 0.5) - height(x, y - 0.5));
    let [r, g, b] =
        geometry::dvec3(-across, green * down, 1.0).normalize().to_array().map(|n| (127.5 * n + 128.0) as u8);
    [r, g, b, 255]
}

fn bumps(x: f64, y: f64) -> f64 {
    (x * 0.4).sin() * (y * 0.3).sin()
}

fn normal_map_trials() -> Vec<Vec<Trial>> {
    let mapped = |texture: Vec<u8>, right: f64| {
        let model = part("card", square(0.0, 0.0)).attribute("TEXCOORD_0", &rectangle([0.0; 2], [right, 1.0]));
        model.picture(&texture).material(json!({ "normalTexture": { "index": 0 } }))
    };
    let whole = |texel: &dyn Fn(u32, u32) -> [u8; 4]| mapped(png(64, 64, texel), 1.0);
    let bad = |value, model| measures("bad_normal_maps", value, alone("", model));
    let flipped = |value, model| measures("flipped_normal_maps", value, alone("", model));
    let directx = || whole(&|x, y| normal(bumps, -1.0, x, y));
    let mostly_black = || png(64, 64, |x, y| if x < 16 { normal(bumps, -1.0, x, y) } else { [0, 0, 0, 255] });
    let noise = |x: u32, y: u32| {
        let bytes = *blake3::hash(&[x as u8, y as u8]).as_bytes();
        [112 + bytes[0] % 32, 112 + bytes[1] % 32, 253, 255]
    };
    vec![
        bad(0.0, directx()),
        bad(1.0, whole(&|x, _| [4 * x as u8, 4 * x as u8, 4 * x as u8, 255])),
        // This grey is a unit vector.
        bad(1.0, whole(&|_, _| [201, 201, 201, 255])),
        bad(1.0, whole(&|_, _| [150, 90, 40, 255])),
        bad(1.0, mapped(mostly_black(), 1.0)),
        bad(0.0, mapped(mostly_black(), 0.25)),
        bad(0.0, film(&grey(4, 4))),
        flipped(1.0, directx()),
        flipped(1.0, as_variant(directx(), json!({}))),
        flipped(1.0, mapped(mostly_black(), 0.25)),
        flipped(0.0, mapped(mostly_black(), 1.0)),
        flipped(0.0, whole(&|x, y| normal(bumps, 1.0, x, y))),
        flipped(0.0, whole(&|x, y| normal(|_, y| (y * 0.3).sin(), -1.0, x, y))),
        flipped(0.0, whole(&noise)),
    ]
}

pub(crate) fn trials() -> Vec<Trial> {
    let untextured = |value, model| measures("untextured_triangles", value, alone("", model));
    let painted = || film(&grey(4, 4));
    let lost_textures = vec![
        untextured(12.0, cube()),
        untextured(4.0, painted().primitive(joined([square(2.0, 0.0), square(4.0, 0.0)])).material(json!({}))),
        untextured(0.0, cube().attribute("COLOR_0", &[[1.0, 0.0, 0.0]; 8])),
        untextured(2.0, as_variant(painted(), json!({}))),
    ];
    [lost_textures, alpha_trials(), normal_map_trials()].into_iter().flatten().flatten().collect()
}
