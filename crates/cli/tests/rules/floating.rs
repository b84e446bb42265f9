use geometry::Mesh;
use serde_json::json;

use crate::common::block;
use crate::gltf::{Gltf, between, cube, joined, part, unit, wall};
use crate::trial::{Trial, alone, fails, layered, measures, passes};

const RULE: &str = "floating/piece";
const ON: &str = "floating = true";

/// A 10 cm block whose foot is at this height.
fn cup(height: f64) -> Mesh {
    between([0.0, height, 0.0], [0.1, height + 0.1, 0.1])
}

/// A 10 cm block in front of the wall.
fn clot(z: f64) -> Mesh {
    between([0.0, 2.0, z], [0.1, 2.1, z + 0.1])
}

/// Two long bars that cross this far apart, with no vertex near the crossing.
fn crossing(gap: f64) -> Gltf {
    part("low", between([-2.0, 0.0, -0.1], [2.0, 0.2, 0.1]))
        .part("high", between([-0.1, 0.2 + gap, -2.0], [0.1, 0.4, 2.0]))
}

pub(crate) fn trials() -> Vec<Trial> {
    let on_wall = |layer: Gltf| layered(ON, wall(), layer);
    let lidless = || Mesh { triangles: unit().triangles[2..].into(), ..unit() };
    let room = || part("room", block([0.0, 2.0, 0.0], [4.0; 3]).flipped());
    let mirrored = json!({ "scale": [-1, 1, 1] });
    let ignoring = "floating.ignore = '^leaf'";
    let hung = |z| part("board", clot(0.25)).part("other", between([1.0, 1.0, z], [1.1, 1.1, z + 0.1]));
    let wall_anchor = "floating = { anchor = 'wall', wall_m = '25 cm' }";
    let mut trials = vec![
        passes(RULE, alone(ON, cube().part("cup", cup(1.005)))),
        fails(RULE, alone(ON, cube().part("cup", cup(1.006)))).measuring(0.006).saying("\"cup\" with 12 triangles"),
        passes(RULE, alone("floating.gap_m = '2 cm'", cube().part("cup", cup(1.02)))),
        passes(RULE, alone("floating.gap_m = 0", cube().part("cup", cup(1.0)))),
        passes(RULE, alone(ON, crossing(0.004))),
        fails(RULE, alone(ON, crossing(0.008))).measuring(0.008),
        // The nearest held surface is the ground, and never another floating piece.
        fails(RULE, alone(ON, cube().part("aside", between([3.0, 0.2, 0.0], [4.0, 1.0, 1.0])))).measuring(0.2),
        fails(RULE, alone(ON, cube().part("low", cup(1.2)).part("high", cup(1.3)))).times(2).measuring(0.3),
        fails(RULE, alone(ON, cube().instanced(&[[0.0; 3], [0.0, 1.5, 0.0]]))).measuring(0.5).saying("instance 1"),
        // One piece inside another.
        passes(RULE, alone(ON, cube().part("buried", cup(0.4)))),
        passes(RULE, alone(ON, cube().on_node(mirrored.clone()).part("buried", cup(0.4)))),
        passes(RULE, alone(ON, part("open", lidless()).part("buried", cup(0.4)))),
        fails(RULE, alone(ON, part("room", unit().flipped()).part("aloft", cup(0.3)))).measuring(0.3),
        passes(RULE, on_wall(part("buried", clot(-0.2)))),
        passes(RULE, layered(ON, part("pebble", cup(0.4)), cube())),
        fails(RULE, layered(ON, room(), part("aloft", cup(1.0)))).measuring(1.0),
        fails(RULE, layered(ON, room().on_node(mirrored), part("aloft", cup(1.0)))).measuring(1.0),
        // Anchors.
        passes(RULE, on_wall(part("chain", joined([clot(0.004), clot(0.108), clot(0.212)])))),
        fails(RULE, on_wall(part("grounded", between([0.0, 0.0, 1.0], [1.0, 1.0, 2.0])))).measuring(1.0),
        passes(
            RULE,
            layered("floating.anchor = 'ground'", wall(), part("grounded", between([0.0, 0.0, 1.0], [1.0, 1.0, 2.0]))),
        ),
        passes(RULE, alone(ON, part("lantern", cup(2.0)))),
        fails(RULE, alone("floating.anchor = 'ground'", part("sunk", cup(-2.0)))).measuring(1.9),
        fails(RULE, alone(ON, part("small", cup(1.0)).part("large", block([0.0, 2.0, 0.0], [1.0; 3]))))
            .measuring(0.4)
            .saying("\"small\""),
        fails(RULE, alone(ON, part("small", cup(0.0)).part("large", block([0.0, 2.0, 0.0], [1.0; 3]))))
            .measuring(1.4)
            .saying("\"large\""),
        passes(RULE, alone(wall_anchor, hung(0.2))),
        fails(RULE, alone(wall_anchor, hung(0.3))).measuring(0.05),
        // What is left out neither floats nor holds.
        passes(RULE, alone(ON, cube().part("cup-colonly", cup(2.0)))),
        passes(RULE, alone(ON, part("cube_near", unit()).part("cube_far", cup(2.0)))),
        fails(RULE, alone(ON, cube().part("UBX_post", cup(1.0)).part("cup", cup(1.1)))).measuring(0.1),
        passes(RULE, alone(ignoring, cube().part("leaf", cup(2.0)))),
        passes(RULE, alone(ignoring, cube().primitive(cup(2.0)).material(json!({ "name": "leaf" })))),
        passes(RULE, alone(ignoring, cube().part("leaf", cup(1.0)).part("bug", cup(1.1)))),
        fails(RULE, alone(ignoring, cube().part("leaf", cup(2.0)).part("bug", cup(2.1)))).measuring(1.1),
    ];
    let loose = || {
        alone("floating = true\nseverity.'floating/piece' = 'off'", part("all", joined([unit(), cup(2.0), cup(3.0)])))
    };
    let half = |range: std::ops::Range<usize>| Mesh { triangles: unit().triangles[range].into(), ..unit() };
    let values = [
        measures("pieces", 3.0, loose()),
        measures("pieces", 1.0, alone("", part("cube", half(0..6)).primitive(half(6..12)))),
        measures("pieces", 2.0, alone("", cube().node(json!({ "mesh": 0 })))),
        measures("floating_pieces", 2.0, loose()),
        measures("floating_triangles", 24.0, loose()),
    ];
    trials.extend(values.into_iter().flatten());
    trials
}
