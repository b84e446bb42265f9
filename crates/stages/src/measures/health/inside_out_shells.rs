use geometry::edges::Edges;
use geometry::{Piece, triangle};
use model::Part;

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
    take,
    ..Measure::ON_REQUEST
};

fn take(subject: &Subject, _: &Asked) -> Taken {
    let prepared = subject.prepared;
    let mut is_open = Vec::new();
    let mut shells = Vec::new();
    let (mut parts, mut current) = (subject.edges(), None);
    for (index, piece) in prepared.assembly().pieces().iter().enumerate() {
        let part = prepared.part_of(index);
        // Pieces come part by part, in the order of the edges.
        if !current.replace(part).is_some_and(|last| std::ptr::eq(last, part)) {
            is_open = parts.next().map(|(part, edges)| on_open_edge(part, edges)).unwrap_or_default();
        }
        let is_closed = piece.members().iter().all(|&member| !is_open[member as usize]);
        if is_closed && faces_inward(piece) && !prepared.assembly().is_hollow_of_another(piece) {
            shells.push((part, piece));
        }
    }
    let triangles =
        shells.iter().flat_map(|&(part, piece)| piece.members().iter().map(move |&member| (part, member as usize)));
    Ok(Some(Reading { value: shells.len() as f64, ..faults::triangles(subject, triangles) }))
}

/// For each triangle, whether more triangles run one way along one of its edges than the other.
fn on_open_edge(part: &Part, edges: &Edges) -> Vec<bool> {
    let mut is_open = vec![false; part.mesh.triangles.len()];
    for sides in edges.iter().filter(|sides| 2 * sides.iter().filter(|side| side.is_forward).count() != sides.len()) {
        sides.iter().for_each(|side| is_open[side.triangle as usize] = true);
    }
    is_open
}

/// A card with a back face is closed too, and its volume is only rounding error.
fn faces_inward(piece: &Piece) -> bool {
    let middle = piece.bounds().center();
    let volume: f64 = piece.triangles().map(|one| (one[0] - middle).dot(triangle::normal(&one)) / 6.0).sum();
    volume < -1e-5 * piece.area()
}
