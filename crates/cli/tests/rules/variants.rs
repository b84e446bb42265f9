//! Materials and alphas that a model reaches by a side road.

use serde_json::json;

use crate::gltf::{Gltf, film, grey, part, png, square};
use crate::trial::{Trial, alone, fails, measures, passes};

/// The film's last material is worn only as a variant, and a plain one by default.
fn as_variant(model: Gltf) -> Gltf {
    let mapping =
        json!({ "extensions": { "KHR_materials_variants": { "mappings": [{ "material": 0, "variants": [0] }] } } });
    let variants = json!({ "extensions": { "KHR_materials_variants": { "variants": [{ "name": "worn" }] } } });
    model.material(json!({ "name": "plain" })).on_primitive(mapping).on_root(variants).using("KHR_materials_variants")
}

pub(crate) fn trials() -> Vec<Trial> {
    let cut = |model: Gltf| alone("cut_edge.policy = 'refuse'", model);
    let clear = || film(&png(4, 4, |_, _| [0; 4])).on_material(json!({ "alphaMode": "MASK" }));
    let bare = |alpha: f64| {
        let color = json!({ "baseColorFactor": [1, 1, 1, alpha] });
        part("film", square(0.0, 0.0)).material(json!({ "alphaMode": "MASK", "pbrMetallicRoughness": color }))
    };
    let faded = |alpha: f64| bare(1.0).attribute("COLOR_0", &[[1.0; 4], [1.0, 1.0, 1.0, alpha], [1.0; 4], [1.0; 4]]);
    // The preferred encoding is opaque, and only the fallback is clear.
    let clear_fallback = {
        let mut webp = Vec::new();
        let opaque = image::RgbaImage::from_pixel(4, 4, [255; 4].into());
        opaque.write_to(&mut std::io::Cursor::new(&mut webp), image::ImageFormat::WebP).unwrap();
        let model = clear().edited(|json| {
            json["images"].as_array_mut().unwrap().push(json!({ "uri": "opaque.webp" }));
            json["textures"][0]["extensions"] = json!({ "EXT_texture_webp": { "source": 1 } });
        });
        cut(model.using("EXT_texture_webp")).file("opaque.webp", webp)
    };
    let mut trials = vec![
        fails("cut-edge/refused", cut(as_variant(clear()))).measuring(2.0),
        fails("standard/alpha-mode", alone("standard.alpha_modes.allow = ['OPAQUE']", as_variant(clear()))),
        fails("standard/power-of-two", alone("standard.power_of_two = true", as_variant(film(&grey(6, 4))))),
        fails("cut-edge/refused", cut(bare(0.4))).measuring(2.0),
        fails("cut-edge/refused", cut(faded(0.4))).measuring(1.0),
        fails("cut-edge/refused", clear_fallback).measuring(2.0),
        passes("budget/unused_materials", alone("budget.unused_materials = 0", as_variant(clear()))),
    ];
    trials.extend(measures("texture_size", 64.0, alone("", as_variant(film(&grey(64, 8))))));
    trials
}
