use std::collections::BTreeSet;

use geometry::{Bounds, DVec3, Mesh, Surface, dvec3, shapes};
use serde_json::{Value, json};

use super::fill::{self, Start};
use super::plan::Sizes;
use super::stock::{Kind, Placed, Stock};
use super::{Furnish, Theme, boards};
use crate::noise::Rng;

const SIZES: Sizes = Sizes { square: 3.0, step: 0.3, tallest: 2.4, aisle: 0.9 };

fn blocks(all: &[([f64; 3], [f64; 3])]) -> Surface {
    let meshes: Vec<Mesh> = all.iter().map(|&(center, size)| shapes::cuboid(center.into(), size.into())).collect();
    meshes.iter().flat_map(Mesh::iter).collect()
}

/// Its origin is off to one side, as an artist may leave it.
fn item(size: [f64; 3]) -> Surface {
    blocks(&[([0.3, 0.1, -0.2], size)])
}

/// Two boards and a top, with an upright that parts the lower board.
fn shelf() -> Surface {
    blocks(&[
        ([-0.72, 0.6, 0.0], [0.04, 1.2, 0.4]),
        ([0.72, 0.6, 0.0], [0.04, 1.2, 0.4]),
        ([0.0, 0.6, -0.19], [1.4, 1.2, 0.02]),
        ([0.0, 0.08, 0.0], [1.42, 0.04, 0.4]),
        ([0.0, 0.58, 0.0], [1.42, 0.04, 0.4]),
        ([0.0, 1.22, 0.0], [1.48, 0.04, 0.4]),
        ([0.2, 0.33, 0.0], [0.004, 0.48, 0.4]),
    ])
}

fn recipe(more: Value) -> Furnish {
    let object = |kind: &str, tags: &[&str]| json!({ "model": "", "kind": kind, "tags": tags });
    let mut written = json!({ "objects": {
        "book": object("item", &["lore"]),
        "jar": object("item", &["food", "damp"]),
        "sack": object("item", &["food"]),
        "skull": object("item", &["death"]),
        "rack": object("shelf", &[]),
        "crate": object("bulk", &[]),
        "lamp": object("lamp", &[]),
    } });
    more.as_object().unwrap().iter().for_each(|(key, value)| written[key] = value.clone());
    serde_json::from_value(written).unwrap()
}

fn stock(recipe: &Furnish) -> Stock {
    let mut stock = Stock::default();
    for super::Candidate { name, object, weight } in recipe.candidates() {
        let surface = match name {
            "book" => item([0.05, 0.25, 0.18]),
            "jar" => item([0.12, 0.2, 0.12]),
            "sack" => item([0.25, 0.55, 0.2]),
            "skull" => item([0.15, 0.15, 0.2]),
            "crate" => item([0.7, 0.7, 0.7]),
            "lamp" => item([0.3, 1.6, 0.3]),
            _ => shelf(),
        };
        stock.add(name, object.kind, weight, surface).unwrap();
    }
    stock
}

fn board(width: f64) -> Bounds {
    Bounds { min: DVec3::ZERO, max: dvec3(width, 0.6, 0.3) }
}

#[test]
fn boards_come_from_the_geometry() {
    let found = boards::of(&shelf());
    let expected = [
        ([-0.7, 0.1, -0.18], [0.198, 0.56, 0.2]),
        ([0.202, 0.1, -0.18], [0.7, 0.56, 0.2]),
        ([-0.7, 0.6, -0.18], [0.7, 1.2, 0.2]),
        ([-0.74, 1.24, -0.2], [0.74, f64::INFINITY, 0.2]),
    ];
    assert_eq!(found.len(), expected.len(), "{found:?}");
    for (board, (min, max)) in found.iter().zip(expected) {
        let room = Bounds { min: min.into(), max: max.into() };
        assert!(room.grown(1e-4).contains(board.min) && room.grown(1e-4).contains(board.max), "{board:?}");
        assert!(board.grown(0.0101).contains(room.min) && board.grown(0.0101).contains(room.max), "{board:?}");
    }
    assert_eq!(boards::of(&shapes::sphere(1.0, 12).iter().collect()), []);
}

#[test]
fn over_a_thousand_boards_the_mean_fill_is_nine_tenths() {
    let stock = stock(&recipe(json!({})));
    let fill = |number: usize| {
        let width = 0.6 + 0.002 * number as f64;
        let items = fill::board(&board(width), &stock, &Theme::default(), &mut Rng::new(1, "", number));
        items.iter().map(|item| stock.bounds(item).size().x).sum::<f64>() / width
    };
    let fills: Vec<f64> = (0..1000).map(fill).collect();
    let mean = fills.iter().sum::<f64>() / 1000.0;
    let deviation = (fills.iter().map(|fill| (fill - mean).powi(2)).sum::<f64>() / 1000.0).sqrt();
    println!("the mean is {mean}, and the standard deviation {deviation}");
    assert!((0.88..=0.92).contains(&mean) && (0.04..0.08).contains(&deviation));
}

#[test]
fn choices_follow_the_tags() {
    let themes = json!({ "larder": { "tags": ["food"] } });
    let recipe = recipe(
        json!({ "themes": themes, "theme": "larder", "level_tags": ["damp"], "monster_tags": ["food", "death"] }),
    );
    let stock = stock(&recipe);
    let items = fill::board(&board(4000.0), &stock, &recipe.theme(), &mut Rng::new(1, "", 0));
    // The place has food twice, damp and death.
    let weights = [("book", 0.0), ("jar", 3.0 / 2.0_f64.sqrt()), ("sack", 2.0), ("skull", 1.0)];
    for (name, weight) in weights {
        let share =
            items.iter().filter(|item| stock.things[item.thing].name == name).count() as f64 / items.len() as f64;
        assert!((share - weight / weights.iter().map(|one| one.1).sum::<f64>()).abs() < 0.02, "{name} has {share}");
        assert_eq!(share == 0.0, weight == 0.0);
    }
}

#[test]
fn a_board_fills_from_the_end_that_is_asked_for() {
    let stock = stock(&recipe(json!({})));
    let halves = |start| {
        let theme = Theme { fill_from: Some(start), fullness: crate::parameters::Within(0.1), ..Theme::default() };
        let items = fill::board(&board(20.0), &stock, &theme, &mut Rng::new(1, "", 0));
        items.iter().take(4).map(|item| if stock.bounds(item).min.x < 10.0 { 'L' } else { 'R' }).collect::<String>()
    };
    assert_eq!([Start::Left, Start::Right, Start::Both].map(halves), ["LLLL", "RRRR", "LRLR"]);
}

/// Uneven floors, walls with a plinth, and a vat at each `v`.
fn room(map: &[&str]) -> (Surface, Vec<DVec3>) {
    let (mut all, mut middles) = (Vec::new(), Vec::new());
    for (row, line) in map.iter().enumerate() {
        for (column, mark) in line.chars().enumerate() {
            let (x, z) = (column as f64 * 3.0, row as f64 * 3.0);
            if mark == '#' {
                all.extend([([x, 2.5, z], [3.0, 3.0, 3.0]), ([x, 0.6, z], [3.2, 1.0, 3.2])]);
            } else {
                all.push(([x, -0.1 + 0.004 * ((column + row) % 3) as f64, z], [3.0, 0.2, 3.0]));
                all.extend((mark == 'v').then_some(([x, 0.5, z], [1.6, 1.0, 1.6])));
                middles.extend((mark == '.').then_some(dvec3(x, 0.0, z)));
            }
        }
    }
    (blocks(&all), middles)
}

/// The places on a 15 cm grid that a square body of the aisle's width can slide to.
fn reached(obstacles: &Surface, start: DVec3) -> BTreeSet<[i32; 2]> {
    let half = SIZES.aisle / 2.0 - 1e-6;
    let is_free = |[x, z]: [i32; 2]| {
        let at = dvec3(x.into(), 0.0, z.into()) * 0.15;
        obstacles
            .bounds_within(&Bounds { min: at + dvec3(-half, 0.3, -half), max: at + dvec3(half, 2.4, half) })
            .is_empty()
    };
    let (mut reached, mut queue) = (BTreeSet::new(), vec![cell(start)]);
    while let Some([x, z]) = queue.pop() {
        if !reached.contains(&[x, z]) && is_free([x, z]) {
            reached.insert([x, z]);
            queue.extend([[x + 1, z], [x - 1, z], [x, z + 1], [x, z - 1]]);
        }
    }
    reached
}

fn cell(at: DVec3) -> [i32; 2] {
    [at.x, at.z].map(|along| (along / 0.15).round() as i32)
}

#[test]
fn in_a_crowded_room_nothing_floats_overlaps_or_overhangs_and_the_party_has_a_route() {
    let (host, middles) = room(&["########", "###.####", "#.....##", "#..v...#", "#.....##", "#..#..##", "########"]);
    let lights = json!({ "count": 3, "color": "#ffffff", "candela": 9 });
    for seed in 0..3 {
        let theme = json!({ "walls": 0.7, "rows": true, "groups": 4, "fullness": 0.4, "lights": lights });
        let recipe = recipe(json!({ "themes": { "full": theme }, "theme": "full", "host": "", "seed": seed }));
        let stock = stock(&recipe);
        let placed = recipe.arrange(&stock, Some((&host, SIZES))).unwrap();
        let count = |kind| placed.iter().filter(|one| stock.things[one.thing].kind == kind).count();
        assert!(count(Kind::Shelf) >= 15 && count(Kind::Bulk) >= 15 && count(Kind::Item) >= 100);
        assert_eq!(count(Kind::Lamp), 3);

        let is_item = |one: &Placed| stock.things[one.thing].kind == Kind::Item;
        let furniture = placed.iter().filter(|one| !is_item(one)).flat_map(|one| stock.triangles(one));
        let standing: Surface = furniture.chain(host.triangles().iter().copied()).collect();
        let surfaces: Vec<Surface> = placed.iter().map(|one| stock.triangles(one).collect()).collect();
        for (index, (one, surface)) in placed.iter().zip(&surfaces).enumerate() {
            let others = surfaces[..index].iter().chain([&host]);
            let mut near = others.filter(|other| other.bounds().overlaps(&surface.bounds()));
            assert!(near.all(|other| surface.overlap(other, 0.0001).is_none()), "{one:?} overlaps");
            let Bounds { min, max } = surface.bounds();
            let feet = [min, min.with_x(max.x), min.with_z(max.z), max.with_y(min.y)];
            let is_borne = |foot: DVec3| standing.cast(foot + DVec3::Y * 1e-4, DVec3::NEG_Y, 2e-4).is_some();
            let is_held = if is_item(one) { feet.into_iter().all(is_borne) } else { surface.is_within(&host, 0.001) };
            assert!(is_held, "{one:?} floats or overhangs");
        }
        let reached = reached(&standing, middles[0]);
        assert!(middles.iter().all(|&middle| reached.contains(&cell(middle))));
    }
}
