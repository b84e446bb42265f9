use serde_json::Value;

use crate::common::{Scratch, errors, model};

fn failures(report: &Value) -> Vec<(String, Vec<String>)> {
    let failing = report["models"].as_array().unwrap().iter().filter(|model| model["status"] == "fail");
    let failure = |model: &Value| {
        let stages = model["stages"].as_object().unwrap().iter().filter(|(_, status)| *status == "fail");
        (model["path"].as_str().unwrap().replace("assets/layers/", ""), stages.map(|(name, _)| name.clone()).collect())
    };
    failing.map(failure).collect()
}

#[test]
fn the_example_passes_and_each_faulty_model_fails_without_its_waiver() {
    let project = Scratch::example();
    let report = project.report(&[]);
    assert_eq!((&report["summary"]["fail"], &report["findings"]), (&0.into(), &Value::Array(Vec::new())));
    let faults = project.report(&["assets/faults", "--no-waivers"]);
    assert_eq!(faults["summary"]["fail"], faults["summary"]["models"]);
    let body = model(&faults, "assets/faults/body_on_bone_shape.glb");
    assert!(errors(body).contains(&"origin/off-host") && body.to_string().contains("bone shape"), "{body}");
}

#[test]
fn four_of_the_56_fail_and_two_once_the_cut_edge_is_allowed() {
    let project = Scratch::example();
    let report = project.report(&["assets/layers", "--no-waivers"]);
    assert_eq!((&report["summary"]["models"], &report["summary"]["pass"]), (&56.into(), &52.into()));
    let expected = [
        ("desk-y_meat_030.glb", "stain"),
        ("floor-x_meat_060.glb", "cut_edge"),
        ("wall-x_meat_060.glb", "cut_edge"),
        ("wall-y_meat_030.glb", "stain"),
    ];
    assert_eq!(failures(&report), expected.map(|(file, stage)| (file.to_owned(), vec![stage.to_owned()])));

    project.edit("rules/layers.toml", "cut_edge.policy = \"refuse\"", "cut_edge.policy = \"allow\"");
    assert_eq!(project.report(&["assets/layers", "--no-waivers"])["summary"]["pass"], 54);
}

#[test]
fn corridors_and_doorways_narrow_as_the_design_says() {
    let report = Scratch::example().report(&["assets/layers"]);
    let all: &[&str] = &["narrowest", "party", "widest"];
    for (value, corridor, gap, passes) in
        [("060", 2.4, 2.5, all), ("080", 1.54, 1.29, &all[..2]), ("100", 0.61, 0.0, &[])]
    {
        let walls = ["wall-a", "wall-b", "wall-c"].map(|wall| (wall, "corridor_m", corridor));
        for (host, measure, width) in walls.into_iter().chain([("doorway", "gap_m", gap)]) {
            let layer = model(&report, &format!("assets/layers/{host}_meat_{value}.glb"));
            assert!((layer["measures"][measure].as_f64().unwrap() - width).abs() < 0.02, "{layer}");
            assert_eq!(layer["passes"], Value::from(passes), "{layer}");
        }
    }
}

#[test]
fn layers_are_built_to_the_same_bytes_on_any_number_of_threads() {
    let project = Scratch::example();
    let layers =
        ["assets/layers/doorway_meat_100.glb", "assets/layers/body_meat_060.glb", "assets/layers/wall-y_meat_030.glb"];
    let committed = layers.map(|path| std::fs::read(project.path(path)).unwrap());
    for jobs in ["1", "3"] {
        layers.iter().for_each(|path| std::fs::remove_file(project.path(path)).unwrap());
        let run = project.run(&[&["build", "--jobs", jobs], layers.as_slice()].concat());
        assert_eq!(run.code, 0, "{run:?}");
        assert!(layers.map(|path| std::fs::read(project.path(path)).unwrap()) == committed);
    }
}

#[test]
fn a_bad_parameter_is_shown_at_its_line() {
    let step = "[[build]]\nrecipe = 'grow'\nhost = 'a.glb'\nvalues = [1]\noutput = 'b.glb'";
    for (parameter, cause) in [
        ("film.count = 100000", "it runs from 0 to 500"),
        ("stand_out = [[1, 1], [0.5, 2]]", "values rise"),
        ("trunks.count = 3", "doorway"),
        ("name = '../x'", "letters, digits"),
        ("mound.count = 3", "mounds"),
    ] {
        let run = Scratch::new(&format!("{step}\n{parameter}")).run(&["build"]);
        assert!(run.code == 2 && run.err.contains(cause) && run.err.contains("pipeline.toml:7"), "{run:?}");
    }
}

#[test]
fn build_warns_of_a_default_stand_out_that_passes_the_middle_of_a_small_square() {
    let build = |square: f64, keys: &str| {
        let config = format!(
            "game.square = {square}
            [[build]]
            recipe = 'blocks'
            shapes = [{{ box = [2, 3, 0.2], at = [0, 1.5, -0.1] }}]
            output = 'wall.glb'
            [[build]]
            recipe = 'grow'
            host = 'wall.glb'
            form = 'wall'
            values = [1]
            output = 'layer.glb'
            {keys}"
        );
        let run = Scratch::new(&config).run(&["build"]);
        assert_eq!(run.code, 0, "{run:?}");
        format!("{}{}", run.out, run.err)
    };
    let said = build(2.0, "");
    assert!(said.contains("`stand_out` is 1.20 m") && said.contains("2.00 m corridor"), "{said}");
    for (square, keys) in [(3.0, ""), (2.0, "stand_out = [[1, 0.7]]"), (2.0, "style = 'sheet'")] {
        let said = build(square, keys);
        assert!(!said.contains("stand_out"), "{said}");
    }
}
