use std::f64::consts::FRAC_PI_2;

use serde_json::{Value, json};

use crate::gltf::{Gltf, film, grey, part, png, rectangle, square};
use crate::trial::{Project, Trial, alone, fails, passes};

const RULE: &str = "cut-edge/refused";
const CLAMP: u32 = 33071;
const MIRROR: u32 = 33648;

fn masked(model: Gltf) -> Project {
    in_mode(model, json!({ "alphaMode": "MASK" }))
}

fn in_mode(model: Gltf, keys: Value) -> Project {
    alone("cut_edge.policy = 'refuse'", model.on_material(keys))
}

/// A film that shows a rectangle of a picture whose bottom right quarter is clear.
fn showing(from: [f64; 2], to: [f64; 2]) -> Gltf {
    let picture = png(16, 16, |x, y| [200, 0, 0, if x >= 8 && y >= 8 { 0 } else { 255 }]);
    part("film", square(0.0, 0.0)).attribute("TEXCOORD_0", &rectangle(from, to)).painted(&picture)
}

fn transformed(model: Gltf, transform: Value) -> Project {
    let slot = json!({ "extensions": { "KHR_texture_transform": transform } });
    masked(model.on_color_slot(slot).using("KHR_texture_transform"))
}

/// The mask is only a coarser level of the material that the film wears.
fn with_far_mask(model: Gltf) -> Project {
    let near = json!({ "extensions": { "MSFT_lod": { "ids": [0] } } });
    in_mode(model.on_material(json!({ "alphaMode": "MASK" })).material(near).using("MSFT_lod"), json!({}))
}

pub(crate) fn trials() -> Vec<Trial> {
    let even = |alpha: u8| film(&png(4, 4, |_, _| [0, 0, 0, alpha]));
    let pinhole = png(256, 256, |x, y| [0, 0, 0, if (x, y) == (200, 30) { 0 } else { 255 }]);
    let (whole, left) = (|| showing([0.0; 2], [1.0; 2]), || showing([0.0; 2], [0.5, 1.0]));
    let wrapped = |from, to, s: u32, t: u32| masked(showing(from, to).sampled(json!({ "wrapS": s, "wrapT": t })));
    let with_second_set = || left().attribute("TEXCOORD_1", &rectangle([0.6; 2], [0.9; 2]));
    let blend = || json!({ "alphaMode": "BLEND" });
    // Only the last sixteenth of each row is clear.
    let strip = |from, to| {
        let picture = png(16, 16, |x, _| [0, 0, 0, if x == 15 { 0 } else { 255 }]);
        masked(part("strip", square(0.0, 0.0)).attribute("TEXCOORD_0", &rectangle(from, to)).painted(&picture))
    };
    vec![
        fails(RULE, masked(whole())).measuring(2.0),
        fails(RULE, in_mode(whole(), blend())),
        passes(RULE, in_mode(whole(), json!({}))),
        passes(RULE, alone("cut_edge.policy = 'allow'", whole().on_material(blend()))),
        fails(RULE, masked(film(&pinhole))).measuring(1.0),
        fails(RULE, with_far_mask(whole())),
        passes(RULE, with_far_mask(left())),
        // The cutoff.
        passes(RULE, masked(even(128))),
        fails(RULE, masked(even(127))),
        fails(RULE, in_mode(even(200), json!({ "alphaMode": "MASK", "alphaCutoff": 0.9 }))),
        fails(RULE, in_mode(even(255), json!({ "alphaMode": "MASK", "alphaCutoff": 1.5 }))),
        passes(RULE, in_mode(even(0), json!({ "alphaMode": "MASK", "alphaCutoff": 0 }))),
        passes(RULE, in_mode(even(13), blend())),
        fails(RULE, in_mode(even(12), blend())),
        // The texels that the triangles cover, up to the very edge.
        passes(RULE, masked(left())),
        fails(RULE, masked(showing([0.0; 2], [0.52, 1.0]))),
        fails(RULE, masked(showing([0.7; 2], [0.7; 2]))),
        fails(RULE, strip([0.0, 0.5], [1.0, 0.5])),
        passes(RULE, strip([0.0, 0.5], [0.9, 0.5])),
        fails(RULE, masked(showing([0.75, 0.0], [0.75, 0.6]))),
        // Wrapping, along each axis.
        passes(RULE, masked(showing([-3.0, 1.0], [3.0, 1.5]))),
        fails(RULE, masked(showing([-0.4; 2], [-0.1; 2]))),
        fails(RULE, masked(showing([0.0; 2], [500.0; 2]))),
        passes(RULE, wrapped([-0.4; 2], [-0.1; 2], CLAMP, CLAMP)),
        fails(RULE, wrapped([1.1; 2], [1.4; 2], CLAMP, CLAMP)),
        passes(RULE, wrapped([1.1; 2], [1.4; 2], CLAMP, 10497)),
        passes(RULE, wrapped([1.1; 2], [1.4; 2], 10497, CLAMP)),
        fails(RULE, wrapped([1.1; 2], [1.4; 2], MIRROR, MIRROR)),
        passes(RULE, wrapped([-0.5, 0.0], [0.5, 1.0], MIRROR, MIRROR)),
        // UV sets and transforms.
        passes(RULE, masked(with_second_set())),
        fails(RULE, masked(with_second_set().on_color_slot(json!({ "texCoord": 1 })))),
        fails(RULE, transformed(with_second_set(), json!({ "texCoord": 1 }))),
        fails(RULE, transformed(left(), json!({ "offset": [0.25, 0] }))),
        passes(RULE, transformed(whole(), json!({ "scale": [1, 0.5] }))),
        // A quarter turn takes (u, v) to (v, -u).
        fails(RULE, transformed(showing([0.1, 0.6], [0.4, 0.9]), json!({ "rotation": FRAC_PI_2 }))),
        passes(RULE, transformed(showing([0.6, 0.1], [0.9, 0.4]), json!({ "rotation": FRAC_PI_2 }))),
        // Any level, and nothing that is not drawn.
        fails(RULE, masked(whole().on_node(json!({ "name": "film_far" })).part("film_near", square(0.0, 0.0)))),
        passes(RULE, masked(whole().on_node(json!({ "name": "film-colonly" })))),
        fails("cut-edge/idle-mask", masked(left())),
        fails("cut-edge/idle-mask", masked(film(&grey(4, 4)))),
        passes("cut-edge/idle-mask", in_mode(left(), blend())),
    ]
}
