use game::{Kit, Level, Manifest, Room};
use proptest::prelude::*;

use crate::common::{Scratch, block, errors, glb, model};

fn manifest(project: &Scratch, path: &str) -> Manifest {
    Manifest::from_json(&project.read(path)).unwrap()
}

#[test]
fn the_manifest_is_current_until_a_layer_fails() {
    let project = Scratch::example();
    assert_eq!(project.run(&["manifest", "--check"]).code, 0);
    let before = project.read("assets/manifest.json");
    project.write("assets/manifest.json", format!("\u{feff}{before}"));
    assert_eq!(project.run(&["manifest", "--check"]).code, 1, "a game's loader may refuse a byte order mark");
    project.write("assets/manifest.json", &before);
    project.write("assets/layers/desk_meat_060.glb", "half a download");
    assert_eq!(project.run(&["manifest", "--check"]).code, 1);
    assert_eq!(project.read("assets/manifest.json"), before);

    let run = project.run(&["manifest"]);
    assert!((run.out + &run.err).contains("desk_meat_060.glb"));
    let values: Vec<u32> = manifest(&project, "assets/manifest.json").hosts["assets/hosts/desk.glb"]
        .layers
        .iter()
        .map(|one| one.value)
        .collect();
    assert_eq!(values, [30, 80, 100]);
}

#[test]
fn every_layer_with_solids_has_their_boxes() {
    let manifest = manifest(&Scratch::example(), "assets/manifest.json");
    let mut layers = manifest.hosts.values().flat_map(|host| &host.layers);
    assert!(layers.all(|layer| layer.own_solids != layer.boxes.is_empty()));
    let choke = manifest.layer("assets/hosts/doorway.glb", 0, 100).unwrap();
    let [[low, high]] = choke.boxes[..] else { panic!("{choke:?}") };
    assert_eq!((low[0], high[0]), (-1.25, 1.25));
}

/// A corridor that runs from a doorway to the source, between walls that stand out by `ways` at 0.5 and at 1.
fn corridor(ways: [f64; 2], gap: f64, body: f64) -> Scratch {
    let project = Scratch::new(&format!(
        r#"
        manifest.grading = [1, 1, 0.5, 0.5]
        game = {{ square = 3, step = 0.3, tallest = 2, spare = 0.1, bodies.hero = {body} }}
        class.wall = {{ paths = ["wall.glb"], clearance.kind = "wall" }}
        class.door = {{ paths = ["door.glb"], clearance.kind = "doorway" }}
        class.on_wall = {{ match = '^wall_(?<value>\d+)', host = "wall.glb", clearance.kind = "wall" }}
        class.in_door = {{ match = '^door_(?<value>\d+)', host = "door.glb", clearance.kind = "doorway" }}
        [[room]]
        name = "hall"
        map = "A+..B"
        wall = "wall.glb"
        doorway = "door.glb"
        legend = {{ A = {{}}, B = {{ source = true }} }}
        routes = [{{ body = "hero", from = "A", to = "B" }}]
        "#
    ));
    let jambs = |inner: f64| {
        [-1.0, 1.0].map(|side| ("jamb", block([side * (inner + 1.5) / 2.0, 1.5, 0.0], [1.5 - inner, 3.0, 0.4])))
    };
    project.write("wall.glb", glb([("wall", block([0.0, 1.5, -0.1], [3.0, 3.0, 0.2]))]));
    project.write("door.glb", glb(jambs(1.3))).write("door_050.glb", glb(jambs(gap / 2.0)));
    for (value, way) in ["050", "100"].into_iter().zip(ways) {
        project.write(&format!("wall_{value}.glb"), glb([("mound", block([0.7, 1.0, way / 2.0], [1.0, 1.0, way]))]));
    }
    project
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 40, rng_seed: prop::test_runner::RngSeed::Fixed(3), failure_persistence: None, ..Default::default()
    })]

    /// Sizes are in tenths of a metre, so that many bodies fit exactly.
    #[test]
    fn the_game_agrees_with_the_gate(ways in [1_u8..9, 1_u8..12], gap in 8_u8..25, body in 4_u8..18) {
        let metres = |tenths: u8| f64::from(tenths) / 10.0;
        let project = corridor(ways.map(metres), metres(gap), metres(body));
        let report = project.report(&[]);
        project.run(&["manifest"]);
        let manifest = manifest(&project, "pipeline.manifest.json");

        for layer in &manifest.hosts["wall.glb"].layers {
            let (way, by_gate) = (layer.way_m.unwrap(), model(&report, &layer.file)["passes"][0] == "hero");
            prop_assert_eq!(manifest.passes_corridor(metres(body), way, way), by_gate);
            prop_assert_eq!(&layer.boxes, &[[[0.0; 3], [1.5, 2.0, way]]]);
        }
        let by_gate = model(&report, "door_050.glb")["passes"][0] == "hero";
        prop_assert_eq!(manifest.fits(metres(body), manifest.hosts["door.glb"].layers[0].gap_m.unwrap()), by_gate);

        let (room, mut kit) = (Room::from_map("A+..B", "+", "B").unwrap(), Kit::default());
        (kit.wall, kit.doorway) = ("wall.glb".into(), "door.glb".into());
        let arrives = Level::new(&manifest, &room, &kit, 0).route(metres(body), (0, 0), (4, 0)).stopped_by.is_none();
        prop_assert_eq!(arrives, errors(&report).is_empty());
        prop_assert_eq!(arrives, body < gap.min(30 - 2 * ways[0].max(ways[1])));
    }
}
