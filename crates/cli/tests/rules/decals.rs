//! Pieces that look loose and are not, and loose ones as an artist sees them.

use geometry::DMat4;
use serde_json::json;

use crate::common::{Scratch, model};
use crate::gltf::{between, cube, part, rectangle, square, wall};
use crate::trial::{Trial, alone, fails, layered, measures, passes};

const RULE: &str = "floating/piece";

pub(crate) fn trials() -> Vec<Trial> {
    let card = |off: f64| square(-0.5, off).transformed(&DMat4::from_translation([0.0, 1.0, 0.0].into()));
    let decals = "floating.decal_m = '2 cm'";
    let lid = || between([-0.2, 1.01, -0.2], [0.2, 1.1, 0.2]);
    let hidden = cube().part("spark", lid()).on_node(json!({ "scale": [0, 0, 0], "translation": [0, 3, 0] }));
    let curtain = || part("curtain.001", between([-1.0, 0.5, 0.0], [1.0, 1.5, 1.0]));
    let clearance = "clearance = { kind = 'wall', soft = '^curtain$' }\n[game]\nsquare = 3\nstep = 0.3\ntallest = 2";
    let mut far_uvs = rectangle([0.0; 2], [1.0; 2]);
    far_uvs[1][0] = 1e38;
    let uv_budget = "budget = { uv0_outside = 2, uv0_flipped = 2, uv0_overlap = 1, uv0_gutter_px.min = 0, uv0_density_min.min = 0, uv0_density_max.min = 0 }\nlightmap_size = 64";
    let mut trials = vec![
        passes(RULE, alone(decals, wall().part("poster", card(0.01)))),
        fails(RULE, alone("floating = true", wall().part("poster", card(0.01)))).measuring(0.01),
        fails(RULE, alone(decals, wall().part("poster", card(0.03)))).measuring(0.03),
        fails(RULE, alone(decals, cube().part("lid", lid()))).measuring(0.01),
        passes(RULE, alone("floating = true", hidden)),
        passes(RULE, alone("floating.ignore = '^lid$'", cube().part("lid.001", lid()))),
        passes("ingest/not-run", alone(uv_budget, part("film", square(0.0, 0.0)).attribute("TEXCOORD_0", &far_uvs))),
    ];
    trials.extend(measures("way_m", 0.0, layered(clearance, wall(), curtain())));
    trials
}

#[test]
fn pieces_that_touch_are_one_group_with_one_gap() {
    let project = Scratch::new("default_class = 'all'\nclass.all.floating = true");
    let tree = cube().part("trunk", between([0.0, 1.009, 0.0], [0.1, 1.5, 0.1]));
    project.write("tree.glb", Vec::from(tree.part("crown", between([-0.2, 1.4, -0.2], [0.3, 2.0, 0.3]))));
    let report = project.report(&[]);
    let findings = model(&report, "tree.glb")["findings"].as_array().unwrap();
    assert_eq!(findings.iter().map(|finding| finding["measured"].as_f64().unwrap()).collect::<Vec<_>>(), [0.4, 0.009]);
    assert!(findings.iter().all(|finding| finding["group"]["id"] == 1 && finding["group"]["gap_m"] == 0.009));
    for format in ["human", "html"] {
        let text = project.run(&["check", "--format", format]).out;
        assert!(text.matches("float together").count() == 1 && !text.contains("a piece of"), "{text}");
    }
}
