use geometry::{DMat4, Mesh};

use crate::gltf::{between, joined, part};
use crate::trial::{Trial, alone, fails, passes};

fn slab(height: f64) -> Mesh {
    between([-1.0, 0.0, -1.0], [1.0, height, 1.0])
}

/// A slab with a kerb that meets the side at +Z, from this X to 0.2 further.
fn kerbed(x: f64) -> Mesh {
    joined([slab(0.5), between([x, 0.5, 0.0], [x + 0.2, 0.6, 1.0])])
}

/// With no sides, only their top edges.
fn sheet(height: f64) -> Mesh {
    let corners = [[-1.0, -1.0], [-1.0, 1.0], [1.0, 1.0], [1.0, -1.0]].map(|[x, z]| [x, height, z].into());
    Mesh { positions: corners.into(), triangles: vec![[0, 1, 2], [0, 2, 3]] }
}

pub(crate) fn trials() -> Vec<Trial> {
    let beside = |like: Mesh, mesh: Mesh| {
        alone("standard.tile.like = ['like*.glb']", part("tile", mesh)).file("like.glb", part("tile", like))
    };
    let with_rock = |x: f64| joined([slab(0.5), between([x - 0.3, 0.5, 0.0], [x, 0.9, 0.3])]);
    let quarter_turn = DMat4::from_rotation_y(std::f64::consts::FRAC_PI_2);
    let rule = "standard/tile-seam";
    vec![
        passes(rule, beside(slab(0.5), slab(0.501))),
        passes(rule, beside(slab(0.5), with_rock(0.9))),
        passes(rule, beside(kerbed(0.3), kerbed(-0.5))),
        passes(rule, beside(kerbed(0.3), kerbed(0.3).transformed(&quarter_turn))),
        passes(rule, beside(sheet(0.5), sheet(0.5))),
        passes(rule, beside(slab(0.5), slab(0.3)).file("like_low.glb", part("tile", slab(0.3)))),
        fails(rule, beside(slab(0.5), slab(0.51))).measuring(0.01).saying("4 of its 4 sides"),
        fails(rule, beside(sheet(0.5), sheet(0.49))).measuring(0.01),
        fails(rule, beside(kerbed(0.3), kerbed(0.35))).measuring(0.05).saying("like.glb has$"),
        fails(rule, beside(slab(0.5), with_rock(1.25))).measuring(0.25).saying("past the kit's outline"),
        fails(rule, beside(slab(0.5), between([-0.9, 0.0, -0.9], [0.9, 0.5, 0.9]))).measuring(0.1).saying("no edge"),
        fails("ingest/not-run", alone("standard.tile.like = ['none*.glb']", part("tile", slab(0.5))))
            .saying("no model"),
    ]
}
