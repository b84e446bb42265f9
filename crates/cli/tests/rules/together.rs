//! Rules over a class, also when only some PATHs are checked.

use serde_json::json;

use crate::gltf::{Gltf, cube, film, grey, part, unit, wall};
use crate::trial::{Project, Trial, alone, fails, layers, library, passes};

fn three(rules: &str, usual: impl Fn() -> Gltf, third: impl Into<Vec<u8>>) -> Project {
    library(rules).file("a.glb", usual()).file("b.glb", usual()).file("c.glb", third)
}

pub(crate) fn trials() -> Vec<Trial> {
    let total = |rest: &str| three(&format!("together.total.triangles = {rest}"), cube, cube());
    let heir = "[class.heir]\nextends = 'all'\npaths = ['c.glb']";
    let small = || film(&grey(4, 4));
    let materials = |third: Gltf| three("together.same_materials = true", small, third);
    let pictures = |third: Gltf| three("together.same_pictures = true", small, third);
    let rough = || small().on_material(json!({ "pbrMetallicRoughness": { "roughnessFactor": 0.5 } }));
    let grown = |keys: &str| {
        let values = layers(&format!("together.values = [0, 0.3, 1]\n{keys}"));
        ["wall.glb", "floor.glb", "wall_030.glb", "wall_100.glb"]
            .iter()
            .fold(values, |all, path| all.file(path, cube()))
    };
    let mut reordered = unit();
    reordered.triangles.reverse();
    reordered.triangles[0].rotate_left(1);
    let distinct =
        |second: Gltf| library("together.distinct_geometry = true").file("a.glb", cube()).file("b.glb", second);
    let waived = |limit: u32| {
        let waiver = "[[waive]]\npaths = ['model.glb']\nrule = 'budget/triangles'\nreason = 'Seen once.'";
        alone(&format!("budget.triangles = {limit}\n{waiver}"), cube())
    };
    vec![
        passes("together/total", total("36")),
        fails("together/total", total("35")).measuring(36.0),
        fails("together/total", total("35").naming("a.glb")).measuring(36.0),
        passes("together/total", total("{ min = 36 }").naming("a.glb")),
        fails("together/total", total(&format!("35\n{heir}")).naming("c.glb")).measuring(36.0),
        passes("together/total", total(&format!("24\n{heir}\ntogether = false"))),
        passes(
            "together/materials",
            materials(small().on_material(json!({ "name": "renamed", "alphaMode": "OPAQUE" }))),
        ),
        fails("together/materials", materials(rough())).saying("c.glb does not"),
        fails("together/materials", materials(film(&grey(8, 8)))),
        fails("together/materials", materials(rough()).naming("c.glb")),
        passes("together/materials", materials(rough()).naming("a.glb")),
        // Of two that differ, neither is the usual one, so a check of either must fail.
        fails(
            "together/materials",
            library("together.same_materials = true").file("a.glb", rough()).file("b.glb", small()).naming("a.glb"),
        ),
        passes("together/pictures", pictures(rough())),
        fails("together/pictures", pictures(film(&grey(8, 8))).naming("c.glb")).saying("c.glb does not"),
        passes("together/missing-value", grown("")),
        passes("together/missing-value", grown("").naming("wall_030.glb")),
        fails("together/missing-value", grown("").file("wall-b_030.glb", cube())).saying("variant b of wall.glb"),
        fails("together/missing-value", grown("").file("floor_100.glb", cube()).naming("floor_100.glb"))
            .saying("at 0.3"),
        passes("together/missing-value", grown("").file("floor_100.glb", cube()).naming("wall.glb")),
        fails("together/missing-value", grown("together.hosts = ['floor.glb']").naming("floor.glb")).times(2),
        fails("together/missing-value", grown("[class.heir]\nextends = 'all'\ntogether.hosts = ['floor.glb']"))
            .times(2),
        passes("together/same-geometry", distinct(wall())),
        passes("together/same-geometry", distinct(cube().on_node(json!({ "scale": [1, 2, 1] })))),
        fails("together/same-geometry", distinct(part("other", reordered)).naming("b.glb")).saying("a.glb, b.glb"),
        passes("together/not-run", total("36").naming("a.glb")),
        fails("together/not-run", three("together.total.triangles = 99", cube, "broken").naming("a.glb"))
            .saying("c.glb"),
        passes("project/unused-waiver", waived(11)),
        fails("project/unused-waiver", waived(12)).saying("excuses nothing"),
    ]
}
