use serde_json::json;

use crate::common::Scratch;
use crate::gltf::{Gltf, between, cube, film, grey};
use crate::trial::{Trial, alone, fails, passes};

pub(crate) fn trials() -> Vec<Trial> {
    let with = |keys: &str, model: Gltf| alone(&format!("[class.all.custom.own]\n{keys}\n[game]\nceiling = 3"), model);
    let asserting = |script: &str| with(&format!("assert = '''{script}'''"), cube());
    let lidded =
        || cube().part("lid", between([0.0, 1.0, 0.0], [0.5, 1.5, 0.5])).on_node(json!({ "extras": { "mass": 5 } }));
    let each_node =
        "each = 'nodes'\nassert = 'it.name == \"cube\"'\nmessage = '{{{it.name}}} weighs {it.extras.mass / 2}'";
    let texture =
        "each = 'textures'\nassert = 'it.width == 8 && it.format == \"png\" && \"baseColorTexture\" in it.slots'";
    let stops = |script: &str, says| fails("ingest/not-run", asserting(script)).saying(says);
    vec![
        passes("custom/own", asserting(r#"path == "model.glb" && class == "all" && measures.open_edges == 0"#)),
        passes(
            "custom/own",
            asserting("nodes.all(|node| node.triangles == measures.triangles && node.position.y == 0)"),
        ),
        passes("custom/own", asserting(r#"measures.lod_error_m == () && measures["uv0_overlap"] == ()"#)),
        passes("custom/own", asserting(r#"print("unseen"); debug("unseen"); true"#)),
        passes("custom/own", with(texture, film(&grey(8, 4)))),
        fails("custom/own", with(texture, film(&grey(4, 8)))),
        fails("custom/own", asserting("measures.height_m > game.ceiling / 2")).saying("game.ceiling / 2$"),
        fails("custom/own", with(each_node, lidded())).saying("{lid} weighs 2.5$"),
        fails("custom/own", with("each = 'nodes'\nassert = 'it.is_solid'", lidded())).times(2),
        fails("custom/own", with("each = 'clips'\nassert = 'it.length_s < 2'", cube().clip("a", 1.0).clip("b", 3.0)))
            .saying("\"b\""),
        passes(
            "custom/own",
            with("assert = 'nodes.all(|a| nodes.filter(|b| a.name == b.name).len() == 1 && a.lod == 0)'", lidded()),
        ),
        passes(
            "custom/own",
            with("each = 'nodes'\nassert = 'it.name.split(\"_\").all(|word| it.name.contains(word))'", lidded()),
        ),
        // The cube has no mass, which is an error, and the lid fails all the same.
        fails("custom/own", with("each = 'nodes'\nassert = 'it.extras.mass < 1'", lidded())).saying("\"lid\""),
        fails("custom/own", with("assert = 'false'\nmessage = '{nodes[5].name}'", cube()))
            .saying("could not be filled in"),
        stops("nodes[0].nmae == 1", "no field `nmae`"),
        stops("measures.height_m", "it gave 1, not true or false"),
        stops("loop {}", "too many steps"),
        stops(r#"let text = "x"; loop { text += text; }"#, "too much memory"),
        stops("let list = [1]; loop { list += list; }", "too much memory"),
        stops("sleep(1000); true", "cannot sleep"),
        stops("sleep(1000.0); true", "cannot sleep"),
        stops("timestamp() != ()", "timestamp"),
    ]
}

#[test]
fn a_mistake_in_a_rule_is_shown_at_its_line() {
    for (line, says) in [
        ("custom.own.assert = '1 <'", "not valid Rhai"),
        ("custom.own.assert = 'meassures.triangles < 1'", "no variable `meassures`"),
        ("custom.own.assert = 'true || nodes.some(|node| measures.hieght_m < 1)'", "`height_m`"),
        ("custom.own.assert = '\"triangles\" in measures'", "only if it is named"),
        ("custom.own.assert = 'switch measures.materials { 1 => false, _ => true }'", "not valid Rhai"),
        ("custom.own.assert = 'game.roof > 1'", "`roof` is not a game value"),
        ("custom.own.assert = 'it.name == path'", "`it` needs `each`"),
        ("custom.own.assert = 'import \"file\" as file; true'", "not valid Rhai"),
        ("custom.own = { assert = 'true', message = '{nodes' }", "has no }"),
        ("custom.own.message = 'Wrong.'", "`assert` is missing"),
        ("severity.'custom/onw' = 'off'\ncustom.own.assert = 'true'", "custom/own"),
    ] {
        let run = Scratch::new(&format!("[class.all]\n{line}")).run(&["check"]);
        assert!(run.code == 2 && run.err.contains(says) && run.err.contains("pipeline.toml:3"), "{line}: {run:?}");
    }
}

#[test]
fn a_rule_is_explained_cached_and_kept_in_the_baseline() {
    let rule = "assert = 'measures.height_m < game.ceiling'\nhelp = 'Saw off the legs.'";
    let project =
        Scratch::new(&format!("game.ceiling = 2\n[class.all]\npaths = ['*.glb']\n[class.all.custom.fits]\n{rule}"));
    project.write("a.glb", Vec::from(cube()));
    let explained = project.run(&["explain", "custom/fits"]).out;
    assert!(explained.contains("game.ceiling") && explained.contains("Saw off the legs."), "{explained}");
    assert_eq!(project.run(&["check"]).code, 0);
    project.edit("pipeline.toml", "ceiling = 2", "ceiling = 0.5");
    assert_eq!(project.run(&["check"]).code, 1);
    assert_eq!(project.run(&["check", "--set=severity.'custom/*'=warning"]).code, 0);
    assert_eq!([project.run(&["baseline"]).code, project.run(&["check"]).code], [0, 0]);
}
