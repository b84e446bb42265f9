//! The measures that compare surfaces, or ask what an eye can see.

use geometry::{DMat4, Mesh, shapes};
use serde_json::{Value, json};

use crate::common::block;
use crate::gltf::{Gltf, between, cube, film, joined, part, png, rectangle, square, unit};
use crate::trial::{Trial, alone, fails, layered, measures, measures_about, passes};

const RED: [f64; 4] = [1.0, 0.0, 0.0, 1.0];
const GREEN: [f64; 4] = [0.0, 1.0, 0.0, 1.0];
const BLUE: [f64; 4] = [0.0, 0.0, 1.0, 1.0];

fn colored(color: [f64; 4]) -> Value {
    json!({ "pbrMetallicRoughness": { "baseColorFactor": color } })
}

/// A model with a part for each mesh, in its colour.
fn parts<const N: usize>(parts: [(Mesh, [f64; 4]); N]) -> Gltf {
    parts.into_iter().fold(Gltf::default(), |model, (mesh, color)| model.part("part", mesh).material(colored(color)))
}

fn z_fighting_trials() -> Vec<Vec<Trial>> {
    let fights = |value, model| measures_about("z_fighting_m2", value, value * 0.02, alone("", model));
    let at = |left| square(left, 0.0);
    let two_sided = || json!({ "doubleSided": true });
    let tilted = |mesh: Mesh| mesh.transformed(&DMat4::from_euler(geometry::EulerRot::XYZ, 0.3, 0.5, 0.7));
    let half_red = png(256, 4, |x, _| if x < 128 { [255, 0, 0, 255] } else { [0, 0, 255, 0] });
    let over_red = || film(&half_red).part("under", square(0.0, 0.003)).material(colored(RED));
    let masked = film(&half_red).on_material(json!({ "alphaMode": "MASK" }));
    let same_texture = film(&half_red).primitive(square(0.0, 0.003)).on_primitive(json!({ "material": 0 }));
    let on_host = |host| layered("budget.z_fighting_m2 = 0", host, parts([(at(0.75), BLUE)]));
    vec![
        fights(0.25, parts([(at(0.0), RED), (at(0.75), BLUE)])),
        fights(0.25, parts([(tilted(at(0.0)), RED), (tilted(at(0.75)), BLUE)])),
        fights(0.0, parts([(at(0.0), RED), (at(0.75), RED)])),
        fights(0.0, parts([(at(0.0), RED), (at(1.0), BLUE)])),
        fights(1.0, parts([(at(0.0), RED), (square(0.0, 0.000_09), BLUE)])),
        fights(0.0, parts([(at(0.0), RED), (square(0.0, 0.000_11), BLUE)])),
        // Three layers flicker over the area once.
        fights(1.0, parts([(at(0.0), RED), (at(0.0), BLUE), (at(0.0), GREEN)])),
        fights(1.0, parts([(at(0.0), RED), (at(0.0), RED), (at(0.0), GREEN)])),
        fights(0.0, parts([(at(0.0), RED), (at(0.0).flipped(), BLUE)])),
        fights(1.0, parts([(at(0.0), RED), (at(0.0).flipped(), BLUE)]).on_material(two_sided())),
        fights(0.0, parts([(unit(), RED), (block([0.0, 1.5, 0.0], [1.0; 3]), BLUE)]).on_material(two_sided())),
        fights(0.5, parts([(at(0.0), RED), (at(0.0), BLUE), (between([0.5, -1.0, -1.0], [2.0; 3]), GREEN)])),
        fights(0.5, over_red()),
        fights(0.5, masked.part("under", square(0.0, 0.003)).material(colored(GREEN))),
        fights(0.0, same_texture.attribute("TEXCOORD_0", &rectangle([0.0; 2], [1.0; 2]))),
        fights(1.0, part("a", at(0.0)).part("b", at(0.0)).attribute("COLOR_0", &[RED; 4])),
        vec![
            fails("budget/z_fighting_m2", on_host(parts([(at(0.0), RED)]))).measuring(0.25).saying("the host's"),
            passes("budget/z_fighting_m2", on_host(parts([(at(-2.0), RED), (at(-2.0), GREEN)]))),
        ],
    ]
}

fn hidden_trials() -> Vec<Vec<Trial>> {
    let hidden = |value, model| measures("hidden_triangles", value, alone("", model));
    let gem = || block([0.0, 0.5, 0.0], [0.2; 3]);
    let cased = |material: Value| part("gem", gem()).part("case", unit()).material(material);
    let glass = json!({ "extensions": { "KHR_materials_transmission": { "transmissionFactor": 1 } } });
    let room = || part("gem", gem()).part("room", unit().flipped());
    vec![
        hidden(12.0, cased(json!({}))),
        hidden(0.0, cased(json!({ "alphaMode": "BLEND" }))),
        hidden(0.0, cased(json!({ "alphaMode": "MASK" }))),
        hidden(0.0, cased(glass).using("KHR_materials_transmission")),
        hidden(0.0, part("gem", gem()).part("case-colonly", unit())),
        hidden(0.0, room()),
        hidden(12.0, room().material(json!({ "doubleSided": true }))),
        measures("hidden_triangles", 2.0, layered("", cube(), part("lump", block([0.0, 1.0, 0.0], [0.2; 3])))),
    ]
}

fn lod_trials() -> Vec<Vec<Trial>> {
    let error = |value, model| measures_about("lod_error_m", value, value * 1e-3 + 1e-5, alone("", model));
    let mast = || between([-0.05, 1.0, -0.05], [0.05, 1.8, 0.05]);
    let drum = |sides| shapes::cylinder(1.0, 1.0, sides);
    let sagitta = 1.0 - (std::f64::consts::PI / 6.0).cos();
    let says = |model, text| vec![fails("budget/lod_error_m", alone("budget.lod_error_m = 0.1", model)).saying(text)];
    vec![
        error(0.8, part("a_LOD0", joined([unit(), mast()])).part("a_LOD1", unit())),
        error(sagitta, part("a", drum(24)).part("a_LOD1", drum(12)).part("a_LOD2", drum(6))),
        // What has no LOD is drawn at all of them, and so is an object's last.
        error(sagitta, part("a", drum(24)).part("a_LOD1", drum(6)).part("mast", mast())),
        error(
            sagitta,
            part("a", drum(24))
                .part("a_LOD2", drum(6))
                .part("a_LOD1", drum(24))
                .part("m", mast())
                .part("m_LOD1", mast()),
        ),
        says(part("a_near", joined([unit(), mast()])).part("a_far", unit()), "LOD 1 lacks"),
        says(part("a_near", unit()).part("a_far", joined([unit(), mast()])), "LOD 1 strays"),
        vec![passes("budget/lod_error_m", alone("budget.lod_error_m.min = 1", cube()))],
    ]
}

pub(crate) fn trials() -> Vec<Trial> {
    [z_fighting_trials(), hidden_trials(), lod_trials()].into_iter().flatten().flatten().collect()
}
