use serde_json::json;

use crate::gltf::{cube, film, grey, square, unit};
use crate::materials::as_variant;
use crate::trial::{Trial, alone, measures};

pub(crate) fn trials() -> Vec<Trial> {
    let plain = || film(&grey(4, 4));
    let painted_again = |side| alone("", plain().painted(&grey(side, side)));
    let with_spares = || {
        plain()
            .attribute("TEXCOORD_1", &[[0.0; 2]; 4])
            .attribute("NORMAL", &[[0.0, 0.0, 1.0]; 4])
            .attribute("TANGENT", &[[1.0, 0.0, 0.0, 1.0]; 4])
    };
    let mapped = json!({ "normalTexture": { "index": 0, "texCoord": 1 } });
    // The painted material is worn only as a variant.
    let variant = || alone("", as_variant(plain(), json!({})));
    let only_the_cube = json!({ "nodes": [{ "mesh": 0 }] });
    let trials = [
        measures("unused_materials", 1.0, painted_again(8)),
        measures("unused_materials", 0.0, variant()),
        measures("unused_pictures", 1.0, painted_again(8)),
        measures("unused_pictures", 0.0, variant()),
        measures("duplicate_pictures", 1.0, painted_again(4)),
        measures("duplicate_pictures", 0.0, painted_again(8)),
        measures(
            "unplaced_triangles",
            14.0,
            alone("", cube().part("a", unit()).part("b", square(0.0, 0.0)).on_root(only_the_cube)),
        ),
        measures(
            "unplaced_triangles",
            0.0,
            alone("", cube().part("cube_far", unit()).part("UCX_a", unit()).part("b-noimp", unit())),
        ),
        measures("unused_attributes", 2.0, alone("", with_spares())),
        measures("unused_attributes", 1.0, alone("standard.require.attributes = ['TEXCOORD_1']", with_spares())),
        measures("unused_attributes", 0.0, alone("", with_spares().on_material(mapped))),
        measures("unused_attributes", 0.0, alone("", cube().skinned(&[1.0], [0.0; 3]))),
        measures("unused_attributes", 0.0, variant()),
    ];
    trials.into_iter().flatten().collect()
}
