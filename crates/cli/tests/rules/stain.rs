use geometry::{DMat4, Mesh};
use serde_json::json;

use crate::gltf::{Gltf, cube, film, part, png, rectangle, square, unit, wall};
use crate::trial::{Trial, fails, layered, passes};

const REFUSE: &str = "stain.policy = 'refuse'";
const COPIED: &str = "stain/host-copied";
const REPAINTED: &str = "stain/host-repainted";
const CHANGED: &str = "stain/host-changed";

/// 64 px of grain, with a red square of some side in its corner.
fn stone(seed: u8, stain: u32) -> Vec<u8> {
    png(64, 64, |x, y| {
        let grain = blake3::hash(&[seed, x as u8, y as u8]).as_bytes()[0] / 4;
        if x < stain && y < stain { [160, 10, 10, 255] } else { [90 + grain, 90 + grain, 80 + grain, 255] }
    })
}

fn face(png: &[u8]) -> Gltf {
    part("face", square(0.0, 0.0)).attribute("TEXCOORD_0", &rectangle([0.0; 2], [1.0; 2])).painted(png)
}

pub(crate) fn trials() -> Vec<Trial> {
    let on_cube = |layer: Gltf| layered(REFUSE, cube(), layer);
    let lifted = |by: f64| part("copy", unit().transformed(&DMat4::from_translation([0.0, by, 0.0].into())));
    let one_face = |corners| part("copy", Mesh { triangles: vec![corners], ..unit() });
    let on_stone = |layer: Gltf| layered(REFUSE, face(&stone(0, 0)), layer);
    let linked = || wall().image(json!({ "uri": "stone.png" }));
    let locked = |rules| layered(rules, linked(), cube()).file("stone.png", stone(0, 0)).after("lock");
    vec![
        fails(COPIED, on_cube(cube())).measuring(12.0),
        fails(COPIED, on_cube(lifted(0.00009))).measuring(12.0),
        passes(COPIED, on_cube(lifted(0.00012))),
        fails(COPIED, on_cube(one_face([4, 6, 0]))).measuring(1.0),
        fails(COPIED, on_cube(one_face([6, 4, 0]))).measuring(1.0),
        // The same face, cut along its other diagonal.
        passes(COPIED, on_cube(one_face([0, 4, 2]))),
        fails(COPIED, on_cube(lifted(5.0).on_node(json!({ "translation": [0, -5, 0] })))).measuring(12.0),
        passes(COPIED, on_cube(cube().on_node(json!({ "translation": [0, 0.003, 0] })))),
        passes(COPIED, on_cube(lifted(0.5).part("UBX_cube", unit()))),
        passes(COPIED, layered("stain.policy = 'allow'", cube(), cube())),
        passes(REPAINTED, on_stone(film(&stone(0, 0)))),
        passes(REPAINTED, on_stone(film(&stone(1, 0)))),
        passes(REPAINTED, on_stone(film(&stone(1, 32)))),
        fails(REPAINTED, on_stone(film(&stone(0, 32)))).measuring(0.25),
        fails(
            REPAINTED,
            on_stone(film(&stone(0, 32)).on_node(json!({ "name": "film_far" })).part("film_near", square(0.0, 0.003))),
        ),
        passes(
            REPAINTED,
            on_stone(
                film(&stone(0, 0)).picture(&stone(0, 32)).on_material(json!({ "emissiveTexture": { "index": 1 } })),
            ),
        ),
        passes(CHANGED, locked(REFUSE)),
        fails(CHANGED, locked(REFUSE).file("stone.png", stone(0, 8))).saying("host.glb"),
        fails(CHANGED, locked(REFUSE).file("host.glb", wall())),
        passes(CHANGED, locked(REFUSE).file("host.glb", wall()).after("lock")),
        passes(CHANGED, locked("stain.policy = 'allow'").file("host.glb", wall())),
        fails(COPIED, on_cube(lifted(0.5).on_node(json!({ "name": "meat_near" })).part("meat_far", unit())))
            .measuring(12.0),
        passes("stain/not-locked", locked(REFUSE)),
        fails("stain/not-locked", on_cube(lifted(0.5))),
    ]
}
