use geometry::Mesh;
use serde_json::json;

use crate::common::block;
use crate::gltf::{cube, joined, part, square, unit};
use crate::trial::{Trial, alone, measures};

fn edited(edit: impl FnOnce(&mut Mesh)) -> Mesh {
    let mut mesh = unit();
    edit(&mut mesh);
    mesh
}

/// As flat shading leaves it, with no vertex shared.
fn split(mesh: &Mesh) -> Mesh {
    joined(mesh.iter().map(|corners| Mesh { positions: corners.into(), triangles: vec![[0, 1, 2]] }))
}

pub(crate) fn trials() -> Vec<Trial> {
    let of = |mesh: Mesh| alone("", part("cube", mesh));
    let mirror = || json!({ "scale": [-1, 1, 1] });
    let in_a_line = edited(|mesh| {
        mesh.positions.push(mesh.positions[0].midpoint(mesh.positions[1]));
        mesh.triangles.push([0, 8, 1]);
    });
    // A triangle with no area, which runs along the square's left edge as the square does.
    let mut with_sliver = square(0.0, 0.0);
    with_sliver.positions.push([0.0, 0.5, 0.0].into());
    with_sliver.triangles.push([0, 1, 4]);
    let card = || joined([square(0.0, 0.0), square(0.0, 0.0).flipped()]);
    let lit_from = |z: f64| part("square", square(0.0, 0.0)).attribute("NORMAL", &[[0.0, 0.0, z]; 4]);
    let dented = || edited(|mesh| mesh.positions[7] = [0.1, 0.6, 0.1].into());
    let hollow = joined([unit(), block([0.0, 0.5, 0.0], [0.5; 3]).flipped()]);
    let parent = |scale: f64| json!({ "children": [0], "scale": [scale, scale, scale] });
    let turn = |x: f64| json!({ "rotation": [x, 0, 0, (1.0 - x * x).sqrt()] });
    let named = |name: &str| json!({ "name": name });
    let trials = [
        measures("degenerate_triangles", 1.0, of(in_a_line)),
        measures("degenerate_triangles", 0.0, of(block([0.0; 3], [1.0, 1e-4, 1e-4]))),
        measures("duplicate_triangles", 12.0, of(joined([unit(), unit()]))),
        measures("duplicate_triangles", 0.0, of(card())),
        measures("open_edges", 4.0, of(edited(|mesh| mesh.triangles.truncate(10)))),
        measures("open_edges", 0.0, of(split(&unit()))),
        measures("non_manifold_edges", 1.0, of(joined([unit(), block([1.0, 1.5, 0.0], [1.0; 3])]))),
        measures("non_manifold_edges", 0.0, of(split(&unit()))),
        measures(
            "flipped_faces",
            2.0,
            of(edited(|mesh| mesh.triangles[..2].iter_mut().for_each(|one| one.swap(0, 1)))),
        ),
        measures("flipped_faces", 0.0, of(unit().flipped())),
        measures("flipped_faces", 0.0, of(card())),
        measures("flipped_faces", 0.0, of(with_sliver)),
        measures("faces_against_normals", 2.0, alone("", lit_from(-1.0))),
        measures("faces_against_normals", 0.0, alone("", lit_from(1.0))),
        measures("faces_against_normals", 0.0, alone("", lit_from(1.0).on_node(mirror()))),
        measures("inside_out_shells", 1.0, of(joined([unit(), block([3.0, 0.5, 0.0], [1.0; 3]).flipped()]))),
        measures("inside_out_shells", 1.0, of(split(&unit().flipped()))),
        measures("inside_out_shells", 1.0, of(joined([unit().flipped(), one_face_of(unit().flipped())]))),
        measures("inside_out_shells", 0.0, of(joined([one_face_of(unit().flipped()), one_face_of(unit().flipped())]))),
        measures("inside_out_shells", 0.0, of(hollow)),
        measures("inside_out_shells", 0.0, of(card())),
        measures("inside_out_shells", 0.0, alone("", cube().on_node(mirror()))),
        measures("concave_solids", 1.0, alone("", cube().part("UCX_dent", dented()).part("UCX_box", unit()))),
        measures("concave_solids", 1.0, alone("", part("dent-convcol", dented()))),
        measures("concave_solids", 0.0, alone("", cube().part("dent-colonly", dented()))),
        measures("scaled_nodes", 1.0, alone("", cube().node(parent(2.0)))),
        measures("scaled_nodes", 0.0, alone("", cube().on_node(json!({ "scale": [0.5, 0.5, 0.5] })).node(parent(2.0)))),
        measures("rotated_nodes", 1.0, alone("", cube().node(parent(1.0)).on_node(turn(0.6)))),
        measures("rotated_nodes", 0.0, alone("", cube().on_node(turn(-0.6)).node(parent(2.0)).on_node(turn(0.6)))),
        measures("rotated_nodes", 1.0, alone("", cube().on_node(turn(1.0)))),
        measures("rotated_nodes", 0.0, alone("", cube().on_node(mirror()))),
        measures("rotated_nodes", 0.0, alone("", cube().skinned(&[1.0], [0.0; 3]).on_node(turn(0.6)))),
        measures("duplicate_names", 2.0, alone("", cube().node(named("cube")).node(named("cube")))),
        measures(
            "duplicate_names",
            2.0,
            alone("", cube().material(named("a")).material(named("a")).clip("b", 1.0).clip("b", 1.0)),
        ),
        measures(
            "duplicate_names",
            0.0,
            alone("", cube().material(named("cube")).clip("cube", 1.0).node(named("")).node(named(""))),
        ),
        measures("mirrored_nodes", 1.0, alone("", cube().node(parent(-1.0)))),
        measures("mirrored_nodes", 0.0, alone("", cube().on_node(mirror()).node(parent(-1.0)))),
    ];
    trials.into_iter().flatten().collect()
}

fn one_face_of(mut mesh: geometry::Mesh) -> geometry::Mesh {
    mesh.triangles.truncate(1);
    mesh
}
