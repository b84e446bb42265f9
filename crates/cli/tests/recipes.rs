//! The `puddle`, `furnish` and `strata` recipes, as the program runs and judges them.

mod common;

use std::fs;

use common::{Scratch, block, errors, glb, model, repository};
use serde_json::Value;

/// The document of a GLB.
fn document(path: std::path::PathBuf) -> Value {
    let bytes = fs::read(path).unwrap();
    serde_json::Deserializer::from_slice(&bytes[20..]).into_iter().next().unwrap().unwrap()
}

fn built(scratch: &Scratch) -> Value {
    let run = scratch.run(&["build"]);
    assert_eq!(run.code, 0, "{run:?}");
    scratch.report(&["--rebuild"])
}

const PUDDLE: &str = r#"
[[build]]
recipe = "puddle"
host = "table.glb"
output = "spill.glb"
mouth = [0, 1, 0]
litres = 2
"#;

const FURNISH: &str = r##"
[[build]]
recipe = "furnish"
output = "full.glb"
shelf = "table"
theme = "larder"
themes.larder = { tags = ["food"] }
objects.table = { model = "table.glb", kind = "shelf" }
objects.jar = { model = "jar.glb", tags = ["food"] }
"##;

const STRATA: &str = r##"
[[build]]
recipe = "strata"
output = "shield.glb"
materials.red = { kind = "paint", color = "#aa0000" }

[[build.parts]]
name = "plate"
box = [0.5, 0.8, 0.002]
material = "steel"
layers = [{ material = "red", depth = 0.1, over.v = [0.5, 1] }]
"##;

/// With a table on a floor, and a jar.
fn project(config: &str) -> Scratch {
    let scratch = Scratch::new(config);
    let table = [("top", block([0.0, 0.4, 0.0], [0.6, 0.8, 0.4])), ("floor", block([0.0, -0.1, 0.0], [3.0, 0.2, 3.0]))];
    scratch.write("table.glb", glb(table)).write("jar.glb", glb([("jar", block([0.0; 3], [0.1, 0.2, 0.1]))]));
    scratch
}

const ANY: &str = "default_class = 'any'\n[class.any]\n";

#[test]
fn a_puddle_meets_its_class_at_both_levels() {
    let class = "[class.puddle]\npaths = ['spill.glb']\nhost = 'table.glb'\nfloating.gap_m = 0.001\nstain = true\n\
                 budget = { triangles = 120, triangles_far = 60, open_edges = 0 }";
    let report = built(&project(&format!("{ANY}{class}{PUDDLE}")));
    let spill = model(&report, "spill.glb");
    assert_eq!(spill["status"], "pass", "{spill}");
    assert_eq!(spill["measures"]["pieces"].as_u64().map(|pieces| pieces >= 2), Some(true), "it fell to the floor");
    assert!(spill["measures"]["triangles"].as_u64() > spill["measures"]["triangles_far"].as_u64());
}

#[test]
fn a_filled_shelf_stores_each_object_once_and_passes() {
    let scratch = project(&format!("{ANY}floating = true\nstandard.no_overlaps = true{FURNISH}"));
    let report = built(&scratch);
    assert_eq!(errors(model(&report, "full.glb")), [""; 0]);
    let full = document(scratch.path("full.glb"));
    assert_eq!(full["meshes"].as_array().unwrap().len(), 2);
    assert!(full["nodes"].as_array().unwrap().len() > 20);
}

#[test]
fn a_part_weighs_what_its_layers_do() {
    let report = built(&project(&format!("{ANY}[class.gear]\npaths = ['shield.glb']\nbudget.mass_kg = 6{STRATA}")));
    let shield = model(&report, "shield.glb");
    let expected = 0.5 * 0.8 * 0.002 * (7850.0 + 0.05 * 1300.0);
    assert!((shield["measures"]["mass_kg"].as_f64().unwrap() - expected).abs() < 1e-4);
    assert_eq!(errors(shield), ["budget/mass_kg"]);
}

#[test]
fn the_example_helmet_leaves_padding_bare_in_its_slit() {
    let fighter = document(repository().join("assets/strata/fighter.glb"));
    let node = fighter["nodes"].as_array().unwrap().iter().find(|node| node["name"] == "head").unwrap();
    let map = &node["extras"]["strata_v1"];
    let outermost = |column: usize, row: usize| {
        let stack = map["stacks"][map["cells"][row * 32 + column].as_u64().unwrap() as usize].as_array().unwrap();
        &map["materials"][stack.last().unwrap()[0].as_u64().unwrap() as usize]["name"]
    };
    let cells = [(16, 20), (16, 16), (16, 23), (0, 20)];
    assert_eq!(cells.map(|(column, row)| outermost(column, row)), ["padding", "steel", "steel", "steel"]);
}

#[test]
fn a_theme_gives_a_room_its_lights_and_its_objects() {
    for (theme, lamps, has, lacks) in [("crypt", 3, "skull", "cask"), ("storeroom", 4, "cask", "skull")] {
        let room = document(repository().join(format!("assets/furnished/undercroft_{theme}.glb")));
        let nodes = room["nodes"].as_array().unwrap();
        let count = |name| nodes.iter().filter(|node| node["name"].as_str().unwrap().starts_with(name)).count();
        assert_eq!(nodes.iter().filter(|node| node["extensions"]["KHR_lights_punctual"]["light"] == 0).count(), lamps);
        assert!(count(has) > 0 && count(lacks) == 0);
    }
}

#[test]
fn a_bad_parameter_is_exit_2_at_its_line() {
    for (step, old, new, message) in [
        (PUDDLE, "litres = 2", "litres = 0", "0 is impossible"),
        (PUDDLE, "litres = 2", "litres = nan", "not a number that can be used"),
        (PUDDLE, "litres = 2", "litres = 90000", "raise `spacing_m`"),
        (PUDDLE, "litres = 2", "spacing_m = 0\nlitres = 2", "0 is impossible"),
        (PUDDLE, "mouth = [0, 1, 0]", "mouth = [0, inf, 0]", "not a number that can be used"),
        (PUDDLE, "mouth = [0, 1, 0]", "mouth = [0, 1]", "expected 3 values"),
        (FURNISH, "shelf = \"table\"", "shelf = \"jar\"", "has no shelf `jar`"),
        (FURNISH, "theme = \"larder\"", "theme = \"lardr\"", "there is no theme `lardr`"),
        (FURNISH, "theme = \"larder\"", "theme = \"bare\"\nthemes.bare.tags = ['dust']", "no item has a tag"),
        (FURNISH, "themes.larder = {", "themes.larder = { fullness = 1.5,", "1.5 is impossible"),
        (FURNISH, "themes.larder = {", "themes.larder = { fill_from = 'top',", "`top` is not a choice"),
        (FURNISH, "recipe = \"furnish\"", "recipe = \"furnish\"\nhost = 'a.glb'", "either a `shelf` or a `host`"),
        (
            FURNISH,
            "recipe = \"furnish\"\noutput = \"full.glb\"\nshelf = \"table\"",
            "recipe = 'furnish'\noutput = 'a.glb'\nhost = 'table.glb'",
            "needs `game.square`",
        ),
        (STRATA, "box = [0.5, 0.8, 0.002]", "box = [0.5, 0, 0.002]", "0 is impossible"),
        (STRATA, "box = [0.5, 0.8, 0.002]", "point_m = 2\nblade = [0.1, 1, 0.01]", "shorter than the blade"),
        (STRATA, "material = \"steel\"", "material = \"stele\"", "there is no material `stele`"),
        (STRATA, "material = \"steel\"", "parent = \"plate\"\nmaterial = \"steel\"", "no earlier part `plate`"),
        (STRATA, "material = \"steel\"\n", "", "a first layer that covers all"),
        (STRATA, "depth = 0.1,", "depth = 0.1, up_to = 1,", "one of `depth`, `depth_m` and `up_to`"),
        (STRATA, "depth = 0.1,", "depth_m = 0.1,", "deeper than its shape"),
        (STRATA, "v = [0.5, 1]", "v = [1, 0.5]", "the middle of no cell"),
        (STRATA, "kind = \"paint\"", "kind = \"steel\"", "this kind has no `color`"),
    ] {
        let scratch = project(step);
        let line = scratch.read("pipeline.toml").split(old).next().unwrap().matches('\n').count() + 1;
        let run = scratch.edit("pipeline.toml", old, new).run(&["build"]);
        assert_eq!(run.code, 2, "{new}: {run:?}");
        assert!(run.err.contains(message) && run.err.contains(&format!("pipeline.toml:{line}:")), "{new}: {}", run.err);
    }
}

#[test]
fn a_step_that_its_models_cannot_meet_fails_with_the_cause() {
    let tight = format!("{ANY}budget.triangles = 2{PUDDLE}");
    for (step, old, new, message) in [
        (PUDDLE, "[0, 1, 0]", "[7, 1, 0]", "no level ground under the mouth"),
        (&tight, "litres = 2", "litres = 0.5", "its budget of 2 triangles"),
        (FURNISH, "model = \"jar.glb\"", "model = \"table.glb\"", "no item fits"),
        (FURNISH, "model = \"jar.glb\"", "model = \"jug.glb\"", "jug.glb"),
    ] {
        let scratch = project(step);
        let run = scratch.edit("pipeline.toml", old, new).run(&["build"]);
        assert!(run.code == 1 && (run.out.clone() + &run.err).contains(message), "{new}: {run:?}");
    }
}
