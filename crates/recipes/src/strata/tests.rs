use geometry::edges::Edges;
use geometry::{DVec3, Surface, dvec3};
use model::Model;
use serde_json::{Value, json};
use strata::Part;

use super::Strata;
use crate::{Order, Recipe};

fn made(parts: Value) -> (Model, Part) {
    let materials = json!({ "padding": { "kind": "cloth", "color": "#ff0000" } });
    let recipe: Strata = serde_json::from_value(json!({ "parts": parts, "materials": materials })).unwrap();
    assert_eq!(recipe.errors(), []);
    let bytes = recipe.make(&Order { file_name: "a.glb", ..Order::default() }).unwrap().remove("a.glb").unwrap();
    let reading = model::read(&model::File::new("a.glb", bytes), &model::NoFiles, &model::Options::default());
    assert!(reading.problems.is_empty(), "{:?}", reading.problems);
    let model = reading.model.unwrap();
    let part = serde_json::from_value(model.json()["nodes"][0]["extras"][strata::KEY].clone()).unwrap();
    (model, part)
}

#[test]
fn each_mesh_is_closed_and_holds_the_volume_that_was_weighed() {
    for mut written in [
        json!({ "cylinder": [0.1, 0.5] }),
        json!({ "capsule": [0.1, 0.5] }),
        json!({ "sphere": 0.2 }),
        json!({ "box": [0.5, 0.4, 0.1] }),
        json!({ "terrain": [3, 1, 2] }),
        json!({ "blade": [0.05, 0.8, 0.01], "point_m": 0.1 }),
        json!({ "blade": [0.05, 0.8, 0.01], "edges": 1 }),
    ] {
        written["name"] = json!("part");
        written["layers"] = json!([
            { "material": "rock", "depth": 0.7, "bumps": 0.3, "profile": [1, 0.6] },
            { "material": "stone", "depth": 0.2, "over": { "u": [0.8, 0.3], "v": [0.4, 1] } },
        ]);
        let stone = json!({ "stone": { "kind": "rock" } });
        let recipe: Strata = serde_json::from_value(json!({ "parts": [written], "materials": stone })).unwrap();
        let part = recipe.parts[0].part(&recipe.materials, 1).unwrap();
        let [mut all, cut] = super::mesh::of(&part);
        all.append(&cut);
        let is_sealed =
            |sides: &[geometry::edges::Side]| sides.len() == 2 && sides[0].is_forward != sides[1].is_forward;
        assert!(Edges::of(&all.mesh).iter().all(is_sealed), "{:?} is open", part.shape());
        let volume: f64 = all.mesh.iter().map(|[a, b, c]| a.cross(b).dot(c) / 6.0).sum();
        let share = volume * 2600.0 / part.mass().kg;
        assert!((0.93..1.03).contains(&share), "{:?} holds {share} of its volume", part.shape());
    }
}

#[test]
fn a_slit_is_in_the_stored_map_the_mesh_and_the_picture() {
    let slit = json!([{ "u": [0.4, 0.6], "v": [0.5, 0.56] }]);
    let (model, head) = made(json!([{ "name": "head", "sphere": 0.1, "material": "flesh", "layers": [
        { "material": "padding", "depth_m": 0.01 },
        { "material": "steel", "depth_m": 0.004, "gaps": slit },
    ] }]));
    let weak = head.weak_points("steel").unwrap();
    assert_eq!(weak.len(), 6 * 2);
    let surface: Surface = model.parts[0].mesh.iter().collect();
    let radius = |direction: DVec3| surface.cast(DVec3::ZERO, direction.normalize(), 1.0).unwrap().distance;
    assert!(weak.iter().all(|weak| (radius(weak.normal.into()) - 0.11).abs() < 0.002));
    assert!((radius(dvec3(0.0, 0.1, -1.0)) - 0.114).abs() < 0.002);

    let picture = model.pictures()[model.materials[0].base_color().unwrap().pictures[0]].pixels().unwrap();
    let (inside, plate) = (picture.get_pixel(32, 33), picture.get_pixel(32, 50));
    assert!(inside[0] > 180 && inside[1] == 0 && plate[1] > 150, "{inside:?} {plate:?}");
}

#[test]
fn a_layer_fills_hollows_to_a_level() {
    let (_, ground) = made(json!([{ "name": "ground", "terrain": [3, 1, 3], "layers": [
        { "material": "rock", "depth": 0.5, "bumps": 1 },
        { "material": "fat", "up_to": 0.5 },
    ] }]));
    let (filled, bare): (Vec<_>, Vec<_>) =
        strata::StrataMap::cells().partition(|&at| ground.map().stack(at).len() == 2);
    assert!(filled.len() > 100 && filled.iter().all(|&cell| (ground.map().depth(cell) - 0.5).abs() < 1e-4));
    assert!(bare.len() > 100 && bare.iter().all(|&cell| ground.map().depth(cell) >= 0.5));
}
