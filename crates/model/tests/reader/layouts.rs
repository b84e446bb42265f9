//! However a mesh is stored, it reads back the same.

use geometry::{Mesh, Triangle};
use model::Model;
use proptest::prelude::*;
use proptest::sample::select;
use serde_json::json;

use crate::common::layout::{self, FACES, Faces, POSITIONS, Positions};
use crate::common::{self, Draft, F32, U16};

/// How far apart the corners of two triangles are, whichever corner each starts at.
fn distance(a: &Triangle, b: &Triangle) -> f64 {
    let turned = |turn: usize| (0..3).map(|n| a[n].distance(b[(n + turn) % 3])).fold(0.0, f64::max);
    (0..3).map(turned).fold(f64::INFINITY, f64::min)
}

/// The furthest that any triangle has moved. Compression may change their order.
fn drift(written: &Mesh, model: &Model) -> f64 {
    let read = &model.parts[0].mesh;
    assert_eq!((model.parts.len(), read.triangles.len()), (1, written.triangles.len()));
    let nearest = |own| read.iter().map(|other| distance(&own, &other)).fold(f64::INFINITY, f64::min);
    written.iter().map(nearest).fold(0.0, f64::max)
}

fn walls() -> impl Strategy<Value = Mesh> {
    (2..7_u32, prop::collection::vec(0.0..1.0, 3 * 36))
        .prop_map(|(side, mut jitter)| layout::rough_wall(side, || jitter.pop().unwrap()))
}

fn positions() -> impl Strategy<Value = Positions> {
    prop_oneof![
        6 => select(&POSITIONS[..]),
        1 => (0..30_usize, 0..30_usize).prop_map(|(before, after)| Positions::Interleaved(before, after)),
        1 => (0..2_u8, 10..24_u32).prop_map(|(version, bits)| Positions::Meshopt(version, Some(bits))),
        1 => (9..20, any::<bool>()).prop_map(|(bits, edgebreaker)| Positions::Draco { bits, edgebreaker }),
    ]
}

proptest! {
    #![proptest_config(crate::seeded(600))]

    #[test]
    fn any_layout_reads_back_within_its_rounding(
        mesh in walls(), positions in positions(), faces in select(&FACES[..]), as_text: bool,
    ) {
        let draft = layout::write(&mesh, positions, faces);
        let reading = if as_text { common::read("model.gltf", draft.gltf().into()) } else { draft.read() };
        prop_assert!(reading.problems.is_empty(), "{:?}", reading.problems);
        let model = reading.model.unwrap();
        let (drift, rounding) = (drift(&mesh, &model), model.rounding(&model.parts[0]));
        // The stain rule allows 0.1 mm besides, which must cover what is rounded after the grid.
        prop_assert!(drift <= rounding + if rounding > 0.0 { 1e-4 } else { 0.0 }, "{drift} is past {rounding}");
    }
}

#[test]
fn rounding_is_half_the_diagonal_of_the_grid() {
    let mesh = layout::wall();
    let (extent, reach) = (mesh.bounds().size().max_element(), mesh.bounds().max.max_element());
    for (positions, step) in [
        (Positions::Plain, 0.0),
        (Positions::Meshopt(1, None), 0.0),
        (Positions::Meshopt(0, Some(13)), 4.0 / 4096.0),
        (Positions::Quantized { normalized: false }, reach / 8191.0),
        (Positions::Quantized { normalized: true }, reach / 8191.0),
        (Positions::Draco { bits: 11, edgebreaker: true }, extent / 2047.0),
        (Positions::Draco { bits: 14, edgebreaker: false }, extent / 16383.0),
    ] {
        let model = layout::write(&mesh, positions, Faces::Indexed(U16)).model();
        let (rounding, expected) = (model.rounding(&model.parts[0]), step * 3.0_f64.sqrt() / 2.0);
        assert!((rounding - expected).abs() <= expected * 1e-3, "{positions:?}: {rounding}, not {expected}");
    }
}

#[test]
fn strips_and_fans_keep_their_side_and_lines_are_not_triangles() {
    let triangles = |mode: u32| {
        let mut draft = Draft::new();
        draft.accessor("VEC3", F32, &[0., 0., 0., 1., 0., 0., 0., 1., 0., 1., 1., 0., 0., 2., 0.]);
        draft.push("meshes", json!({ "primitives": [{ "attributes": { "POSITION": 0 }, "mode": mode }] }));
        draft.model().parts.iter().flat_map(|part| part.mesh.triangles.clone()).collect::<Vec<_>>()
    };
    assert_eq!(triangles(5), [[0, 1, 2], [1, 3, 2], [2, 3, 4]]);
    assert_eq!(triangles(6), [[1, 2, 0], [2, 3, 0], [3, 4, 0]]);
    assert!(triangles(0).is_empty() && triangles(3).is_empty());
}

#[test]
fn decoded_data_is_checked_against_its_accessor() {
    for positions in [Positions::Meshopt(0, Some(13)), Positions::Draco { bits: 14, edgebreaker: true }] {
        let draft = layout::write(&layout::wall(), positions, Faces::Indexed(U16)).edited("/accessors/0/max/0=1");
        assert!(common::codes(&draft.read()).contains(&"ACCESSOR_ELEMENT_OUT_OF_MAX_BOUND"), "{positions:?}");
    }
}

#[test]
fn draco_gives_its_triangles_whatever_the_mode_and_the_spelling_of_its_ids() {
    let (mesh, positions) = (layout::wall(), Positions::Draco { bits: 14, edgebreaker: true });
    for edit in ["mode=5", "extensions/KHR_draco_mesh_compression/attributes/POSITION=0.0"] {
        let draft = layout::write(&mesh, positions, Faces::Indexed(U16));
        assert!(drift(&mesh, &draft.edited(&format!("/meshes/0/primitives/0/{edit}")).model()) < 1e-3, "{edit}");
    }
}
