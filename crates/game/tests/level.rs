use pipeline_gate_game::{Kit, Level, Manifest, Room, Slot};

/// Every later version must load this file, and choose the same variants from it.
fn manifest() -> Manifest {
    Manifest::from_json(include_str!("manifest-v1.json")).unwrap()
}

fn kit() -> Kit {
    let mut kit = Kit::default();
    (kit.wall, kit.floor, kit.doorway) = ("wall.glb".into(), "floor.glb".into(), "doorway.glb".into());
    kit
}

#[test]
fn growth_is_graded_by_the_walk_and_not_through_a_wall() {
    let room = Room::from_map("S#.\n.#.\n...", "", "S").unwrap();
    let values = room.grade(&manifest().grading);
    assert_eq!(
        [(0, 0), (0, 1), (0, 2), (1, 2), (2, 2), (2, 0)].map(|square| values[&square]),
        [100, 100, 60, 30, 0, 0]
    );
}

#[test]
fn four_floors_in_a_run_all_differ_and_a_clean_square_has_no_layer() {
    let (manifest, kit, room) = (manifest(), kit(), Room::from_map("SSSS.....", "", "S").unwrap());
    let level = Level::new(&manifest, &room, &kit, 0);
    let floors = level.placings().iter().filter(|one| one.slot == Slot::Floor);
    let looks: Vec<_> = floors.map(|one| one.layer.map(|layer| (layer.variant.as_str(), one.quarter_turns))).collect();
    assert_eq!(looks[..4], [Some(("a", 0)), Some(("b", 0)), Some(("a", 2)), Some(("b", 2))]);
    assert_eq!(looks[8], None);
}

/// The manual gives these, for loaders in other languages.
#[test]
fn wall_variants_follow_from_the_place_and_the_seed() {
    let (manifest, kit, room) = (manifest(), kit(), Room::from_map("SSSSSSSS", "", "S").unwrap());
    let north_walls = |seed| -> String {
        let level = Level::new(&manifest, &room, &kit, seed);
        let walls = level.placings().iter().filter(|one| one.slot == Slot::Wall && one.quarter_turns == 0);
        walls.map(|one| one.layer.unwrap().variant.clone()).collect()
    };
    assert_eq!([north_walls(0), north_walls(7)], ["bcaaccca", "ccccabab"]);
}

#[test]
fn a_body_goes_round_what_it_cannot_pass_or_stops_before_it() {
    let (manifest, kit) = (manifest(), kit());
    let walk = |map: &str, body| {
        Level::new(&manifest, &Room::from_map(map, "+", "S").unwrap(), &kit, 0).route(body, (0, 0), (8, 0))
    };
    let stopped = walk("....S....", 0.8);
    assert_eq!(stopped.walked.last(), Some(&(2, 0)));
    assert!(stopped.stopped_by.is_some_and(|(square, room)| square == (3, 0) && (room - 0.6).abs() < 1e-9));
    assert_eq!(walk("....S....", 0.5).walked.len(), 9);
    let round = walk("....S....\n.#######.\n.........", 0.8);
    assert!(round.stopped_by.is_none() && round.walked.contains(&(4, 2)));
    assert_eq!(walk(".+.......", 2.45).stopped_by, Some(((1, 0), 2.5)));
}

#[test]
fn each_wall_of_a_corridor_counts_for_itself() {
    assert!(manifest().passes_corridor(1.4, 1.2, 0.3));
    assert!(!manifest().passes_corridor(1.41, 1.2, 0.3));
}

#[test]
fn a_manifest_from_a_later_version_is_refused() {
    assert!(Manifest::from_json(r#"{ "version": 2 }"#).unwrap_err().to_string().contains("version 2"));
}
