//! One plain case of each rule, in a corridor three squares long.

use crate::clearance::{GAME, mound};
use crate::trial::{Project, Trial, fails, library, passes};

/// Its eight walls each stand out this far.
fn corridor(depth: f64, keys: &str) -> Project {
    let room = "name = 'hall'\nmap = 'a.b'\nwall = 'wall.glb'\nlegend = { a.name = 'start', b.name = 'end' }";
    library(&format!("clearance.kind = 'wall'\n{GAME}\n[[room]]\n{room}\n{keys}")).file("wall.glb", mound(depth))
}

pub(crate) fn trials() -> Vec<Trial> {
    let route =
        |reaches: bool| format!("routes = [{{ body = 'ogre', from = 'start', to = 'end', reaches = {reaches} }}]");
    vec![
        passes("room/blocked", corridor(0.65, &route(true))),
        fails("room/blocked", corridor(0.7, &route(true))).measuring(1.6),
        passes("room/not-blocked", corridor(0.7, &route(false))),
        fails("room/not-blocked", corridor(0.65, &route(false))),
        passes("room/budget", corridor(0.1, "budget.triangles = 96")),
        fails("room/budget", corridor(0.1, "budget.triangles = 95")).measuring(96.0),
        passes("room/not-run", corridor(0.1, "floor = 'wall.glb'")),
        fails("room/not-run", corridor(0.1, "floor = 'floor.glb'")).saying("floor.glb"),
    ]
}
