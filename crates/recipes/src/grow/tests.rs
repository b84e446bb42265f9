use std::collections::BTreeMap;

use geometry::contact::Assembly;
use geometry::{DVec3, Mesh, Piece, Surface, dvec3, shapes};
use model::write::Writer;
use model::{File, Model};
use proptest::prelude::*;
use serde_json::{Value, json};

use super::options::Form;
use super::sites::{self, Place};
use super::terrain::{Spot, Terrain};
use super::{Grow, allot, plan};
use crate::{Order, Recipe, Targets};

pub(super) fn read(files: Vec<File>) -> Model {
    let glb = files.iter().find(|file| file.path.ends_with(".glb")).unwrap();
    let reading = model::read(glb, &files, &model::Options::default());
    assert!(reading.problems.is_empty(), "{:?}", reading.problems);
    reading.model.unwrap()
}

/// Each box is its middle and its size.
pub(super) fn host(boxes: &[([f64; 3], [f64; 3])]) -> Model {
    let (mut all, mut writer) = (Mesh::default(), Writer::default());
    boxes.iter().for_each(|&(middle, size)| all.append(&shapes::cuboid(middle.into(), size.into())));
    let mesh = writer.mesh("host", [(&all.into(), None)]);
    writer.node("host", Some(mesh), None);
    read(vec![File::new("host.glb", writer.finish())])
}

pub(super) fn wall() -> Model {
    host(&[([0.0, 2.0, -0.15], [3.0, 4.0, 0.3]), ([0.0, 2.6, 0.0], [3.0, 0.2, 0.4])])
}

pub(super) fn doorway() -> Model {
    let jamb = |x| ([x, 1.5, 0.0], [0.25, 3.0, 0.5]);
    host(&[jamb(-1.375), jamb(1.375), ([0.0, 3.5, 0.0], [3.0, 1.0, 0.5])])
}

pub(super) fn options(mut keys: Value) -> Grow {
    keys["host"] = json!("host.glb");
    serde_json::from_value(keys).unwrap()
}

pub(super) fn grown(host: &Model, keys: Value, value: f64, targets: Targets) -> Result<Model, String> {
    let order =
        Order { file_name: "layer.glb", value, models: [("host.glb", host)].into(), targets, ..Order::default() };
    Ok(read(options(keys).make(&order)?.into_iter().map(|(name, bytes)| File::new(name, bytes)).collect()))
}

fn terrain(host: &Model, form: Form) -> Terrain {
    Terrain::new(host, form, &BTreeMap::new()).unwrap()
}

pub(super) fn triangles<'a>(parts: impl Iterator<Item = &'a model::Part>) -> usize {
    parts.map(|part| part.mesh.triangles.len()).sum()
}

pub(super) fn settings(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: prop::test_runner::RngSeed::Fixed(7),
        failure_persistence: None,
        ..Default::default()
    }
}

proptest! {
    #![proptest_config(settings(24))]

    #[test]
    fn a_bigger_value_keeps_every_point(
        seed in 0_u64..1000, form in 0_usize..3, low in 1_i32..100, step in 1_i32..100, budget in 1700_usize..2700, few in 1..30,
    ) {
        let (host, form) = [(wall(), "wall"), (doorway(), "doorway"), (doorway(), "thing")].into_iter().nth(form).unwrap();
        let options = options(json!({ "seed": seed, "form": form, "mounds": { "count": few } }));
        let at = |hundredths: i32| {
            let all = plan::plan(&options, &terrain(&host, options.form)).unwrap();
            allot::affordable(plan::reached(all, f64::from(hundredths) / 100.0), budget + 600, 1200).unwrap()
        };
        let (smaller, bigger) = (at(low), at((low + step).min(100)));
        prop_assert!(!smaller.is_empty() && smaller.iter().all(|point| bigger.contains(point)));
        prop_assert!(at(30).len() < at(60).len() && at(60).len() < at(100).len());
    }

    #[test]
    fn on_any_boxes_every_piece_is_held_and_the_budget_kept(
        seed in 0_u64..1000, value in 0.05_f64..1.0, budget in 150_usize..2500, scale in 0.05_f64..3.0,
        boxes in prop::collection::vec(([-1.0..1.0, 0.0..2.0, -1.0..1.0], [0.02..2.0, 0.02..2.0, 0.02..2.0]), 1..5),
    ) {
        let scaled = |triple: [f64; 3]| triple.map(|length| length * scale);
        let host = host(&boxes.iter().map(|&(middle, size)| (scaled(middle), scaled(size))).collect::<Vec<_>>());
        let targets = Targets { triangles: Some(budget), triangles_far: Some(budget / 3), solids: Some(1) };
        let layer = grown(&host, json!({ "seed": seed }), value, targets).unwrap();
        prop_assert!(triangles(layer.near()) <= budget && triangles(layer.far()) <= budget / 3);
        prop_assert!(layer.solids().count() <= 1);
        let surface: Surface = host.near().flat_map(|part| part.mesh.iter()).collect();
        let assembly = Assembly::new(layer.near().flat_map(|part| Piece::split(&part.mesh)).collect());
        prop_assert!(!assembly.held(0.001, |piece| surface.is_within(piece.surface(), 0.001)).contains(&false));
    }
}

#[test]
fn a_site_knows_its_place() {
    let sites = sites::scatter(&terrain(&wall(), Form::Wall), 1);
    let heights = |place| sites.iter().filter(move |site| site.place == place).map(|site| site.spot.at.y);
    let expected =
        [(Place::Ledge, 2.69, 2.71), (Place::Underside, 2.49, 2.51), (Place::Foot, 0.0, 0.55), (Place::Seam, 2.1, 3.1)];
    for (place, low, high) in expected {
        assert!(heights(place).count() > 3 && heights(place).all(|y| (low..high).contains(&y)), "{place:?}");
    }
    assert!(sites.iter().all(|site| site.spot.at.z >= -1e-6), "nothing grows behind a wall, or inside it");
}

#[test]
fn a_vein_climbs_a_corner_and_wraps_round_an_edge() {
    let terrain =
        terrain(&host(&[([0.0, -0.1, 0.0], [4.0, 0.2, 4.0]), ([1.0, 0.25, 0.0], [1.0, 0.5, 2.0])]), Form::Floor);
    let start = (Spot { at: dvec3(0.01, 0.0, 0.0), normal: DVec3::Y }, DVec3::X);
    let walk = std::iter::successors(Some(start), |(spot, heading)| terrain.crawl(spot, *heading, 0.04));
    let mut faces: Vec<DVec3> = walk.take(35).map(|(spot, _)| spot.normal.round()).collect();
    faces.dedup();
    assert_eq!(faces, [DVec3::Y, DVec3::NEG_X, DVec3::Y]);
}

#[test]
fn the_far_level_and_the_boxes_stand_out_as_far_as_the_near_level() {
    let keys = json!({ "form": "wall", "stand_out": [[0.6, 0.4], [1.0, 1.0]], "bones": { "count": 0 } });
    let layer = grown(&wall(), keys, 0.8, Targets::default()).unwrap();
    for parts in [layer.near().collect::<Vec<_>>(), layer.far().collect(), layer.solids().collect()] {
        let reach = parts.iter().map(|part| part.mesh.bounds().max.z).fold(0.0, f64::max);
        assert!((reach - 0.7).abs() < 0.02, "{reach}");
    }
}

#[test]
fn a_film_can_be_translucent() {
    let layer = grown(&wall(), json!({ "opacity": 0.6 }), 0.3, Targets::default()).unwrap();
    assert_eq!(layer.materials[0].alpha, model::Alpha::Blend);
    let pixels = layer.pictures()[0].pixels().unwrap();
    assert_eq!((pixels[(100, 400)][3], pixels[(100, 100)][3]), (153, 255));
}

#[test]
fn a_host_that_cannot_be_grown_on_says_why() {
    let tight = Targets { triangles: Some(500), ..Targets::default() };
    let cases = [
        (wall(), json!({ "form": "doorway" }), Targets::default(), "no opening"),
        (host(&[([0.0, 0.05, 0.0], [3.0, 0.1, 3.0])]), json!({ "form": "wall" }), Targets::default(), "as a wall does"),
        (host(&[([0.0; 3], [0.001; 3])]), json!({}), Targets::default(), "from 1 cm across"),
        (host(&[([0.0; 3], [0.0; 3])]), json!({}), Targets::default(), "no triangle that has an area"),
        (wall(), json!({ "edge": "painted" }), Targets::default(), "no colour texture"),
        (doorway(), json!({ "form": "doorway" }), tight, "raise the budget"),
    ];
    for (host, keys, targets, cause) in cases {
        let error = grown(&host, keys, 1.0, targets).unwrap_err();
        assert!(error.starts_with("no layer can be grown on host.glb") && error.contains(cause), "{error}");
    }
}

#[test]
fn a_default_stand_out_past_the_middle_of_the_corridor_is_a_warning() {
    let host = wall();
    let warned = |keys: Value, square: f64, value: f64| {
        let models = [("host.glb", &host)].into();
        options(keys).warnings(&Order { value, models, sizes: [("square", square)].into(), ..Order::default() })
    };
    let warnings = warned(json!({ "form": "wall" }), 2.0, 1.0);
    assert_eq!(warnings.len(), 1);
    assert!(warnings[0].key == "stand_out" && warnings[0].message.contains("2.00 m corridor"), "{warnings:?}");
    assert_eq!(warned(json!({ "form": "wall" }), 2.0, 0.8), []);
    assert_eq!(warned(json!({ "form": "wall" }), 3.0, 1.0), []);
    assert_eq!(warned(json!({ "form": "wall", "stand_out": [[1, 1.2]] }), 2.0, 1.0), []);
}
