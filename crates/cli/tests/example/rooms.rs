use crate::common::{Scratch, errors};

fn only_finding(project: &Scratch, arguments: &[&str]) -> (String, String) {
    let report = project.report(arguments);
    let [rule] = errors(&report)[..] else { panic!("{}", report["findings"]) };
    let finding = report["findings"].as_array().unwrap().iter().find(|finding| finding["rule"] == rule).unwrap();
    (rule.into(), finding["message"].as_str().unwrap().into())
}

#[test]
fn widening_the_party_in_the_games_source_fails_a_route() {
    let project = Scratch::example();
    project.edit("assets/game/dungeon.gd", "PARTY_WIDTH := 0.8", "PARTY_WIDTH := 1.75");
    // The room is judged whole, though one of its models is named.
    for arguments in [&[][..], &["assets/hosts/doorway.glb"]] {
        let (rule, message) = only_finding(&project, arguments);
        assert_eq!(rule, "room/blocked");
        assert!(
            message.contains("party cannot reach vat from door") && message.contains("column 2, row 1"),
            "{message}"
        );
    }
    assert!(project.run(&["sizes"]).out.lines().any(|line| line.contains("1.75") && line.ends_with("dungeon.gd:8")));
}

#[test]
fn a_body_that_must_be_stopped_and_a_total_that_is_passed_fail_the_room() {
    let project = Scratch::example();
    assert_eq!(only_finding(&project, &["--set", "game.bodies.widest=1.5"]).0, "room/not-blocked");
    project.edit("rules/rooms.toml", "triangles = 60_000", "triangles = 6_000");
    let (rule, message) = only_finding(&project, &[]);
    assert!(rule == "room/budget" && message.contains("the square at column 1, row 1 takes it over"), "{message}");
}

#[test]
fn a_room_with_a_broken_layer_is_not_passed() {
    let project = Scratch::example();
    project.write("assets/layers/wall-a_meat_100.glb", "half a download");
    assert!(errors(&project.report(&[])).contains(&"room/not-run"));
}

#[test]
fn a_wrong_map_is_a_config_error() {
    for (old, new, cause) in [
        ("#V..k###", "#V.?k###", "`?` is not in the room's legend"),
        ("#V..k###", "\t#V..k###", "has a tab"),
        ("#V..k###", "#V..k.##", "needs rock on two opposite sides"),
        ("to = \"vat\" }", "to = \"vta\" }", "names no place `vta`"),
    ] {
        let run = Scratch::example().edit("rules/rooms.toml", old, new).run(&["check"]);
        assert!(run.code == 2 && run.err.contains(cause), "{run:?}");
    }
}
