use std::collections::{HashMap, HashSet};

use geometry::{Piece, position_bits, triangle};

use crate::core::Repair;
use crate::core::units::Unit;
use crate::measures::{Asked, Measure, Reading, Taken, faults};
use crate::subject::Subject;

pub(in crate::measures) static MEASURE: Measure = Measure {
    name: "inside_out_shells",
    unit: Unit::Count,
    meaning: "Closed pieces that face inward. The wall of a hollow inside another piece does not count.",
    why: "Its near side is not drawn, so the far side shows through.",
    fix: "In Edit Mode, select the piece with L and run Mesh > Normals > Flip.",
    example: "0",
    is_health: true,
    repair: Some(Repair::InsideOutShells),
    take,
    ..Measure::ON_REQUEST
};

fn take(subject: &Subject, _: &Asked) -> Taken {
    let prepared = subject.prepared;
    let pieces = prepared.assembly().pieces();
    let is_inward = closed_and_inward(subject);
    if !is_inward.contains(&true) {
        return Ok(Some(Reading::of(0)));
    }
    // A shell that faces inward encloses nothing, so a nest of them is never compared pair by pair.
    let can_enclose: Vec<bool> = is_inward.iter().map(|is_inward| !is_inward).collect();
    let containers = prepared.assembly().select(&can_enclose);
    let mut shells = 0;
    let mut triangles = Vec::new();
    for (index, piece) in pieces.iter().enumerate() {
        if is_inward[index] && !containers.any_encloses(piece) {
            shells += 1;
            triangles.extend(piece.members().iter().map(|&member| (prepared.part_of(index), member as usize)));
        }
    }
    Ok(Some(Reading { value: f64::from(shells), ..faults::triangles(subject, triangles) }))
}

/// For each piece.
fn closed_and_inward(subject: &Subject) -> Vec<bool> {
    let pieces = subject.prepared.assembly().pieces();
    let mut answers = Vec::with_capacity(pieces.len());
    for (part, edges) in subject.edges() {
        let mut is_on_hole = vec![false; part.mesh.triangles.len()];
        for side in edges.unbalanced().flatten() {
            is_on_hole[side.triangle as usize] = true;
        }
        // Pieces come part by part, in the same order.
        while let Some(piece) = pieces.get(answers.len())
            && std::ptr::eq(subject.prepared.part_of(answers.len()), part)
        {
            let is_closed = piece.members().iter().all(|&member| !is_on_hole[member as usize]);
            answers.push(faces_inward(piece) && (is_closed || is_closed_but_for_duplicates(piece)));
        }
    }
    answers
}

/// The edges of a duplicated triangle look like those of a hole.
fn is_closed_but_for_duplicates(piece: &Piece) -> bool {
    let mut seen = HashSet::new();
    let mut balance = HashMap::new();
    for triangle in piece.triangles() {
        let [a, b, c] = triangle.map(position_bits);
        if seen.insert([a, b, c].min([b, c, a]).min([c, a, b])) {
            for [from, to] in [[a, b], [b, c], [c, a]] {
                *balance.entry([from.min(to), from.max(to)]).or_insert(0) += from.cmp(&to) as i64;
            }
        }
    }
    balance.values().all(|&surplus| surplus == 0)
}

/// A card with a back face is closed too, and its volume is only rounding error.
fn faces_inward(piece: &Piece) -> bool {
    let middle = piece.bounds().center();
    let volume: f64 = piece.triangles().map(|one| (one[0] - middle).dot(triangle::normal(&one)) / 6.0).sum();
    volume < -1e-5 * piece.area()
}
