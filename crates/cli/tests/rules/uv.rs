use serde_json::json;

use crate::gltf::{Gltf, film, grey, joined, part, rectangle, square};
use crate::materials::as_variant;
use crate::trial::{Trial, alone, measures, measures_about};

/// Two metre squares, apart, that share a picture of 64 px.
fn islands(first: [[f64; 2]; 4], second: [[f64; 2]; 4]) -> Gltf {
    part("squares", joined([square(0.0, 0.0), square(2.0, 0.0)]))
        .attribute("TEXCOORD_0", &[first, second].concat())
        .painted(&grey(64, 64))
}

pub(crate) fn trials() -> Vec<Trial> {
    let quarter = rectangle([0.0; 2], [0.5; 2]);
    let beside = |second| alone("", islands(quarter, second));
    let uneven = || beside(rectangle([0.625, 0.0], [0.875, 0.25]));
    let whole = || film(&grey(64, 64));
    let tiled = || {
        let transform = json!({ "extensions": { "KHR_texture_transform": { "scale": [2, 2] } } });
        alone("", whole().on_color_slot(transform).using("KHR_texture_transform"))
    };
    let placed_again = || alone("", whole().node(json!({ "mesh": 0, "scale": [2, 2, 2] })));
    let lightmapped = |second: [[f64; 2]; 4]| {
        alone("lightmap_size = 256", islands(quarter, quarter).attribute("TEXCOORD_1", &[quarter, second].concat()))
    };
    let lightmap_apart = || lightmapped(rectangle([0.5625, 0.0], [1.0, 0.5]));
    // A strip of a gradient, with its UVs on a slanting line. Rounding gives them some area of either sign.
    let line = |steps: [f64; 4]| steps.map(|step| [0.1 + 0.7 * step, 0.9 - 0.3 * step]);
    // Two islands that overlap by a third, and a third square with one corner very far off.
    let stray = || {
        let far_off = [[0.0, 0.0], [0.0, 1e38], [0.5, 0.9], [0.5, 0.9]];
        let squares = joined([square(0.0, 0.0), square(2.0, 0.0), square(4.0, 0.0)]);
        let uvs = [quarter, rectangle([0.25, 0.0], [0.75, 0.5]), far_off].concat();
        alone("", part("squares", squares).attribute("TEXCOORD_0", &uvs).painted(&grey(64, 64)))
    };
    let variant = |model| alone("", as_variant(model, json!({})));
    let trials = [
        measures("uv0_outside", 1.0, stray()),
        measures_about("uv0_overlap", 1.0 / 3.0, 1e-3, stray()),
        measures("uv0_density_max", 32.0, stray()),
        measures("uv0_density_max", 64.0, variant(whole())),
        measures("uv0_overlap", 0.0, variant(whole())),
        measures("uv0_density_min", 16.0, uneven()),
        measures("uv0_density_max", 32.0, uneven()),
        measures("uv0_density_min", 128.0, tiled()),
        measures("uv0_density_min", 32.0, placed_again()),
        measures("uv1_density_max", 128.0, lightmap_apart()),
        measures("uv0_overlap", 0.0, uneven()),
        measures("uv0_overlap", 0.0, placed_again()),
        measures_about("uv0_overlap", 1.0 / 3.0, 1e-3, beside(rectangle([0.25, 0.0], [0.75, 0.5]))),
        measures_about("uv0_overlap", 1.0 / 7.0, 1e-3, beside(rectangle([0.25; 2], [0.75; 2]))),
        measures("uv0_overlap", 1.0, lightmap_apart()),
        measures("uv1_overlap", 0.0, lightmap_apart()),
        measures("uv0_flipped", 2.0, beside(rectangle([1.0, 0.0], [0.6, 0.5]))),
        measures("uv0_flipped", 0.0, beside(rectangle([1.0; 2], [0.6; 2]))),
        measures("uv0_flipped", 0.0, alone("", whole().on_node(json!({ "scale": [-1, 1, 1] })))),
        measures("uv0_flipped", 0.0, alone("", islands(line([0.0, 0.3, 0.7, 1.0]), line([1.0, 0.7, 0.3, 0.0])))),
        measures("uv0_outside", 2.0, beside(rectangle([0.75, 0.0], [1.01, 0.5]))),
        measures("uv0_outside", 0.0, alone("", whole())),
        measures("uv0_outside", 2.0, tiled()),
        measures("uv0_gutter_px", 8.0, uneven()),
        measures("uv0_gutter_px", 0.0, beside(rectangle([0.5, 0.0], [1.0, 0.5]))),
        measures("uv0_gutter_px", 64.0, alone("", whole())),
        measures("uv1_gutter_px", 16.0, lightmap_apart()),
    ];
    trials.into_iter().flatten().collect()
}
