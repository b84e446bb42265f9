use geometry::Mesh;

use crate::gltf::{Gltf, between, joined, part, wall};
use crate::trial::{Project, Trial, fails, layered, measures, measures_about, passes};

pub(crate) const GAME: &str =
    "[game]\nsquare = 3\nstep = 0.3\ntallest = 2\nspare = 0.1\nbodies = { party = 0.8, ogre = 1.6 }";

/// From the floor to 3 m.
pub(crate) fn mound(depth: f64) -> Gltf {
    part("mound", between([-1.0, 0.0, -0.1], [1.0, 3.0, depth]))
}

fn on_wall(keys: &str, layer: Gltf) -> Project {
    layered(&format!("[class.all.clearance]\nkind = 'wall'\n{keys}\n{GAME}"), wall(), layer)
}

/// The opening is 2 m wide and 3 m high.
fn in_doorway(keys: &str, layer: Gltf) -> Project {
    let lintel = between([-1.5, 3.0, -0.1], [1.5, 4.0, 0.1]);
    let doorway = part("doorway", joined([post(-1.5, -1.0), post(1.0, 1.5), lintel]));
    layered(&format!("[class.all.clearance]\nkind = 'doorway'\n{keys}\n{GAME}"), doorway, layer)
}

fn post(left: f64, right: f64) -> Mesh {
    between([left, 0.0, -0.1], [right, 3.0, 0.1])
}

pub(crate) fn trials() -> Vec<Trial> {
    let (must_pass, must_block) = ("expect.80.pass = ['party']", "expect.80.block = ['party']");
    let jamb = |right| part("jamb", post(-1.0, right));
    let ledge = |low, high| mound(0.2).part("ledge", between([-1.0, low, 0.0], [1.0, high, 1.0]));
    let marked = |soft: [f64; 8]| ledge(1.0, 1.5).attribute("_SOFT", &soft.map(|value| [value]));
    // It leans out by half of its height, and has no vertex at a body's height.
    let corners = [[-1.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 4.0, 2.0]];
    let leaning = part("trunk", Mesh { positions: corners.map(Into::into).into(), triangles: vec![[0, 1, 2]] });
    let solid = |depth| mound(0.5).part("UBX_mound", between([-1.0, 0.0, 0.0], [1.0, 3.0, depth]));
    let trunk = || part("trunk", post(-0.5, 0.0));
    let mut trials = vec![
        passes("clearance/blocked", on_wall(must_pass, mound(1.05))),
        fails("clearance/blocked", on_wall(must_pass, mound(1.06))).measuring(0.88).saying("party needs 0.9 m"),
        passes("clearance/blocked", on_wall("expect.60.pass = ['party']", mound(1.06))),
        fails("clearance/blocked", on_wall("expect.080.pass = ['party', 'ogre']", mound(1.06))).times(2),
        passes("clearance/blocked", in_doorway(must_pass, jamb(0.1))),
        fails("clearance/blocked", in_doorway(must_pass, jamb(0.15))).measuring(0.85),
        passes("clearance/not-blocked", on_wall(must_block, mound(1.06))),
        fails("clearance/not-blocked", on_wall(must_block, mound(1.05))).measuring(0.9),
        fails("clearance/not-blocked", in_doorway(must_block, trunk())).measuring(1.0),
        passes("clearance/solids-disagree", on_wall("", solid(0.6))),
        fails("clearance/solids-disagree", on_wall("", solid(0.8))).measuring(0.3).saying("invisible wall"),
        fails("clearance/solids-disagree", on_wall("", solid(0.25))).measuring(0.25).saying("walks through"),
        passes("clearance/solids-disagree", on_wall("solids_tolerance_m = '30 cm'", solid(0.8))),
        fails("clearance/solids-disagree", in_doorway("", jamb(-0.5).part("UBX_jamb", post(-1.0, 0.0)))).measuring(0.5),
    ];
    let overhead = || part("beam", between([-1.0, 2.0, -0.1], [1.0, 3.0, 0.1]));
    let values = [
        measures("way_m", 1.0, on_wall("", ledge(1.0, 1.5))),
        measures("way_m", 0.2, on_wall("", ledge(0.0, 0.3))),
        measures("way_m", 0.2, on_wall("", ledge(2.0, 3.0))),
        measures("way_m", 0.2, on_wall("soft = '^ledge'", ledge(1.0, 1.5))),
        measures("way_m", 0.2, on_wall("", marked([0.5; 8]))),
        measures("way_m", 1.0, on_wall("", marked([1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 0.0]))),
        measures("way_m", 1.0, on_wall("", leaning)),
        measures("way_m", 0.0, on_wall("", mound(-0.05))),
        measures("corridor_m", 2.2, on_wall("", mound(0.4))),
        measures("corridor_m", 0.0, on_wall("", mound(1.6))),
        measures("gap_m", 1.0, in_doorway("", trunk())),
        measures("gap_m", 2.0, in_doorway("", overhead())),
        measures("gap_m", 2.0, in_doorway("soft = 'trunk'", trunk())),
        measures("gap_m", 0.0, in_doorway("", jamb(1.0))),
        measures("open_share", 0.75, in_doorway("", trunk())),
        measures("open_share", 0.75, in_doorway("soft = 'trunk'", trunk())),
        measures("open_share", 2.0 / 3.0, in_doorway("", overhead())),
        measures("open_share", 0.0, in_doorway("", jamb(1.0))),
        measures_about("widest_hole_m", 1.0, 0.051, in_doorway("", trunk())),
        measures_about("widest_hole_m", 2.0, 0.051, in_doorway("", overhead())),
        measures("widest_hole_m", 0.0, in_doorway("", jamb(1.0))),
    ];
    trials.extend(values.into_iter().flatten());
    trials
}
