//! What the `furnish` and `strata` recipes ask of the gate, on models that they did not make.

use serde_json::{Value, json};

use crate::gltf::{Gltf, between, cube, joined, part, square, unit, wall};
use crate::trial::{Trial, alone, fails, layered, measures_about, passes};

/// Written by version 1 of the format.
const HELMET: &str = include_str!("../../../strata/tests/helmet_v1.json");

fn overlaps() -> Vec<Trial> {
    const RULE: &str = "standard/overlap";
    const ON: &str = "standard.no_overlaps = true";
    let jar = |sunk: f64| cube().part("jar", between([0.0, 1.0 - sunk, 0.0], [0.2, 1.3, 0.2]));
    let row = |step: f64| cube().instanced(&[[0.0; 3], [step, 0.0, 0.0], [2.0 * step, 0.0, 0.0]]);
    let chest = |z: f64| part("chest", between([0.0, 0.0, z], [1.0, 0.5, z + 0.6]));
    vec![
        passes(RULE, alone(ON, jar(0.0))),
        passes(RULE, alone(ON, jar(0.002))),
        fails(RULE, alone(ON, jar(0.01))).measuring(0.01).saying("\"jar\" passes through \"cube\""),
        passes(RULE, alone("standard.no_overlaps.tolerance_m = '2 cm'", jar(0.01))),
        passes(RULE, alone("standard.no_overlaps.tolerance_m = 0", jar(0.0))),
        passes(RULE, alone("standard.no_overlaps.ignore = '^jar'", jar(0.01))),
        passes(RULE, alone(ON, row(1.0))),
        fails(RULE, alone(ON, row(0.9))).times(2).saying("(instance 1) passes through \"cube\" (instance 0)"),
        fails(RULE, alone(ON, cube().part("copy", unit()))),
        fails(RULE, alone(ON, cube().part("coin", between([0.0, 0.5, 0.0], [0.02, 0.501, 0.02])))),
        fails(RULE, alone(ON, cube().part("banner", square(0.0, 0.2)))),
        // The pieces of one mesh may sink into each other, and a coarser level stands in the same place.
        passes(RULE, alone(ON, part("altar", joined([unit(), between([0.0; 3], [2.0; 3])])))),
        passes(RULE, alone(ON, cube().part("cube_LOD1", unit()).part("cube-colonly", unit()))),
        passes(RULE, layered(ON, wall(), chest(0.0))),
        fails(RULE, layered(ON, wall(), chest(-0.1))).saying("the host's \"wall\""),
    ]
}

fn storing(key: &str, map: Value) -> Gltf {
    cube().on_node(json!({ "extras": { key: map } }))
}

fn maps() -> Vec<Trial> {
    const RULE: &str = "ingest/bad-strata";
    let helmet = || serde_json::from_str::<Value>(HELMET).unwrap();
    let mut damaged = helmet();
    damaged["stacks"][0][0][0] = json!(9);
    vec![
        passes(RULE, alone("", storing("strata_v1", helmet()))),
        passes(RULE, alone("", storing("strata_visible", json!(true)))),
        fails(RULE, alone("", storing("strata_v1", damaged))).saying("a layer uses material 9, and the list has 5"),
        fails(RULE, alone("", storing("strata_v1", json!("steel")))).saying("expected an object"),
        fails(RULE, alone("", storing("strata_v2", helmet()))).saying("this program reads `strata_v1`"),
    ]
}

fn masses() -> Vec<Trial> {
    let map = json!({
        "shape": { "box": { "width": 1, "height": 1, "depth": 1 } },
        "materials": [{ "name": "rock", "kind": "rock" }],
        "stacks": [[[0, 1]]],
    });
    let rock = || storing("strata_v1", map.clone());
    let weighs = |kg: f64, model: Gltf| measures_about("mass_kg", kg, 0.01, alone("", model));
    let unweighed = |model: Gltf| fails("ingest/not-run", alone("budget.mass_kg = 9999", model));
    let weighed = [
        weighs(2600.0, rock()),
        weighs(2600.0, rock().part("cube_LOD1", unit()).on_node(json!({ "extras": { "strata_v1": map } }))),
        weighs(1300.0, rock().on_node(json!({ "scale": [-0.5, 1, 1] }))),
        weighs(5200.0, rock().instanced(&[[0.0; 3], [2.0, 0.0, 0.0]])),
        weighs(2600.0, cube().node(json!({ "children": [0], "extras": { "strata_v1": map } }))),
    ];
    let failing = [unweighed(cube()), unweighed(rock().part("spike", unit())).saying("\"spike\" has no StrataMap")];
    weighed.into_iter().flatten().chain(failing).collect()
}

pub(crate) fn trials() -> Vec<Trial> {
    [overlaps(), maps(), masses()].into_iter().flatten().collect()
}
