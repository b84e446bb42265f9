use std::collections::BTreeSet;

use geometry::contact::Assembly;
use geometry::{Bounds, DVec3, Piece, Surface, dvec3, triangle};
use model::{File, Model};
use proptest::prelude::*;
use serde_json::{Value, json};

use super::surface::reaches_into;
use crate::grow::tests::{doorway, grown, host, options, read, settings, triangles, wall};
use crate::{Order, Recipe, Targets};

fn sheet(host: &Model, mut keys: Value, value: f64) -> Model {
    keys["style"] = json!("sheet");
    grown(host, keys, value, Targets::default()).unwrap()
}

fn surface(model: &Model) -> Surface {
    model.near().flat_map(|part| part.mesh.iter()).collect()
}

/// For each place, whether the layer hides the host from an eye that looks along -Z.
fn covered(host: &Model, layer: &Model, places: &[DVec3]) -> Vec<bool> {
    let (host, layer) = (surface(host), surface(layer));
    let depth = |surface: &Surface, at: DVec3| surface.cast(at.with_z(9.0), DVec3::NEG_Z, 20.0).map(|hit| hit.distance);
    let mut covered = Vec::new();
    for &at in places {
        if let Some(to_host) = depth(&host, at) {
            covered.push(depth(&layer, at).is_some_and(|to_layer| to_layer < to_host));
        }
    }
    covered
}

/// Places 5 cm apart up a wall.
fn column(x: f64) -> Vec<DVec3> {
    (1..80).map(|row| dvec3(x, f64::from(row) * 0.05 + 0.003, 0.0)).collect()
}

fn whole_face() -> Vec<DVec3> {
    (-29..30).flat_map(|step| column(f64::from(step) * 0.05)).collect()
}

fn share(flags: impl IntoIterator<Item = bool>) -> f64 {
    let flags: Vec<bool> = flags.into_iter().collect();
    flags.iter().filter(|&&flag| flag).count() as f64 / flags.len() as f64
}

proptest! {
    #![proptest_config(settings(10))]

    #[test]
    fn on_any_boxes_it_is_held_sound_and_within_its_budget(
        seed in 0_u64..1000, value in 0.01_f64..1.0, budget in 150_usize..2500, scale in 0.05_f64..3.0,
        boxes in prop::collection::vec(([-1.0..1.0, 0.0..2.0, -1.0..1.0], [0.02..2.0, 0.02..2.0, 0.02..2.0]), 1..5),
    ) {
        let scaled = |triple: [f64; 3]| triple.map(|length| length * scale);
        let host = host(&boxes.iter().map(|&(middle, size)| (scaled(middle), scaled(size))).collect::<Vec<_>>());
        let targets = Targets { triangles: Some(budget), triangles_far: Some(budget / 3), solids: Some(1) };
        let layer = grown(&host, json!({ "seed": seed, "style": "sheet" }), value, targets).unwrap();
        prop_assert!(triangles(layer.near()) <= budget && triangles(layer.far()) <= budget / 3);
        prop_assert!(layer.solids().count() <= 1);
        let host = surface(&host);
        let assembly = Assembly::new(layer.near().flat_map(|part| Piece::split(&part.mesh)).collect());
        prop_assert!(!assembly.held(0.001, |piece| host.is_within(piece.surface(), 0.001)).contains(&false));

        let mesh = &layer.near().next().unwrap().mesh;
        let welded = mesh.weld();
        let mut edges = BTreeSet::new();
        for (from, to) in mesh.triangles.iter().flat_map(triangle::edges) {
            prop_assert!(edges.insert((welded[from as usize], welded[to as usize])), "an edge is run twice one way");
        }
    }
}

#[test]
fn it_covers_about_its_value_and_never_draws_back() {
    let (host, places) = (wall(), whole_face());
    let mut before = vec![false; places.len()];
    for value in [0.3, 0.6, 1.0] {
        let now = covered(&host, &sheet(&host, json!({ "form": "wall" }), value), &places);
        let cover = share(now.iter().copied());
        assert!((cover - value).abs() < 0.15, "{cover} at {value}");
        // Each value is simplified on its own, which moves the front by a centimetre or two.
        let lost = share(before.iter().zip(&now).map(|(&before, &now)| before && !now));
        assert!(lost < 0.01, "{lost} at {value}");
        before = now;
    }
}

#[test]
fn a_young_sheet_is_one_or_two_patches_and_some_outliers() {
    let mut outliers = 0;
    for seed in 1..=4 {
        let layer = sheet(&wall(), json!({ "form": "wall", "seed": seed }), 0.3);
        let mesh = &layer.near().next().unwrap().mesh;
        let area = |faces: &Vec<u32>| faces.iter().map(|&face| triangle::area(&mesh.triangle(face as usize))).sum();
        let mut areas: Vec<f64> = mesh.connected_triangles().iter().map(area).collect();
        areas.sort_by(|a, b| b.total_cmp(a));
        // It starts under each of the two heaps, and those patches may not have met yet.
        assert!(areas.iter().take(2).sum::<f64>() > 0.85 * areas.iter().sum::<f64>(), "seed {seed}: {areas:?}");
        outliers += areas.iter().filter(|&&area| area < 0.2).count();
    }
    assert!(outliers >= 4, "{outliers}");
}

#[test]
fn two_tiles_of_one_value_meet_and_each_ends_raggedly_on_the_next() {
    let host = wall();
    let [left, right] = [1, 2].map(|seed| sheet(&host, json!({ "form": "wall", "seed": seed }), 0.6));
    let (on_left, on_right) = (covered(&host, &left, &column(1.499)), covered(&host, &right, &column(-1.499)));
    assert!((0.3..0.8).contains(&share(on_left.iter().copied())));
    let agreement = share(on_left.iter().zip(&on_right).map(|(left, right)| left == right));
    assert!(agreement > 0.85, "{agreement}");

    let next_tile = crate::grow::tests::host(&[([3.0, 2.0, -0.15], [3.0, 4.0, 0.3])]);
    let [near, middle, past] = [1.52, 1.7, 1.9].map(|x| share(covered(&next_tile, &left, &column(x))));
    assert!(near > middle && middle > 0.0 && past == 0.0, "{near} {middle} {past}");

    let contained = sheet(&host, json!({ "form": "wall", "seed": 1, "overlap_m": 0 }), 0.6);
    assert!(surface(&contained).bounds().max.x < 1.501);
}

#[test]
fn a_doorway_is_as_grown_as_a_wall_and_stays_clear() {
    let host = doorway();
    for value in [0.3, 0.6] {
        let layer = sheet(&host, json!({ "form": "doorway" }), value);
        let cover = share(covered(&host, &layer, &whole_face()));
        assert!((cover - value).abs() < 0.2, "{cover} at {value}");
        assert_eq!(layer.solids().count(), 0);
    }
}

#[test]
fn the_default_stand_out_goes_by_the_square() {
    let host = wall();
    let recipe = options(json!({ "form": "wall", "style": "sheet" }));
    for (square, expected) in [(2.0, 0.797), (3.0, 1.195)] {
        let models = [("host.glb", &host)].into();
        let order =
            Order { file_name: "a.glb", value: 1.0, models, sizes: [("square", square)].into(), ..Order::default() };
        assert_eq!(recipe.warnings(&order), []);
        let layer =
            read(recipe.make(&order).unwrap().into_iter().map(|(name, bytes)| File::new(name, bytes)).collect());
        let reach = layer.solids().map(|part| part.mesh.bounds().max.z).fold(0.0, f64::max);
        assert!((reach - expected).abs() < 0.01, "{reach} on a square of {square}");
    }
}

#[test]
fn no_lod_and_no_collider_enters_a_box_that_is_kept_clear() {
    let house = host(&[([0.0, 1.5, 0.0], [4.0, 3.0, 3.0])]);
    let door = Bounds { min: dvec3(-0.6, 0.0, 1.0), max: dvec3(0.6, 2.1, 3.0) };
    let is_in_the_way = |layer: &Model| {
        let drawn = layer.near().chain(layer.far()).any(|part| part.mesh.iter().any(|one| reaches_into(&one, &door)));
        [drawn, layer.solids().any(|part| part.mesh.bounds().overlaps(&door.grown(-1e-4)))]
    };
    assert!(is_in_the_way(&sheet(&house, json!({}), 1.0)).contains(&true));
    let layer = sheet(&house, json!({ "keep_clear": [[door.min.to_array(), door.max.to_array()]] }), 1.0);
    assert_eq!(is_in_the_way(&layer), [false, false]);
    assert!(share(covered(&house, &layer, &column(1.2))) > 0.5, "it still grows beside the door");

    let everything = json!({ "style": "sheet", "keep_clear": [[[-9, -9, -9], [9, 9, 9]]] });
    let error = grown(&house, everything, 1.0, Targets::default()).unwrap_err();
    assert!(error.contains("`keep_clear` leaves none"), "{error}");
}

#[test]
fn a_key_of_the_other_style_is_refused() {
    let cases = [
        (json!({ "keep_clear": [[[0, 0, 0], [1, 1, 1]]] }), "keep_clear"),
        (json!({ "overlap_m": 0.2 }), "overlap_m"),
        (json!({ "style": "sheet", "edge": "cut" }), "edge"),
        (json!({ "style": "sheet", "opacity": 0.5 }), "opacity"),
        (json!({ "style": "sheet", "keep_clear": [[[0, 2, 0], [1, 1, 1]]] }), "keep_clear.0"),
    ];
    for (keys, key) in cases {
        let errors = options(keys).errors();
        assert_eq!(errors.iter().map(|error| error.key.as_str()).collect::<Vec<_>>(), [key]);
    }
}
