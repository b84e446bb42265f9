//! A layer's collision boxes.

use geometry::{Bounds, Triangle, band, triangle};
use model::write::Vertices;

use super::options::Form;
use super::terrain::Terrain;

pub(super) fn boxes(terrain: &Terrain, layer: &Vertices, most: usize) -> Vec<Bounds> {
    let mut firm: Vec<Triangle> = Vec::new();
    for (corners, one) in layer.mesh.triangles.iter().zip(layer.mesh.iter()) {
        if corners.iter().any(|&corner| layer.soft[corner as usize] == 0.0) {
            firm.push(one);
        }
    }
    let host = terrain.own_band();
    let band = terrain.band(firm.iter().copied());
    let height = terrain.tallest;
    let mut boxes = match terrain.form {
        Form::Wall => band::wall_boxes(&host, &band, terrain.square, height),
        Form::Doorway => {
            let width = (terrain.bounds.min.x, terrain.bounds.max.x);
            band::doorway_boxes(&host, &band, width, height, host.joined(&band).gap(width.0, width.1).is_none())
        }
        Form::Thing => halves(&firm),
        // A body steps over the one, and walks under the other.
        Form::Floor | Form::Ceiling => Vec::new(),
    };
    while boxes.len() > most {
        let Some(last) = boxes.pop() else { break };
        if let Some(before) = boxes.last_mut() {
            *before = before.union(&last);
        }
    }
    boxes.retain(|bounds| bounds.size().min_element() > 1e-4);
    boxes
}

/// A box round what is on each side of the middle of the longest axis.
fn halves(firm: &[Triangle]) -> Vec<Bounds> {
    let whole = Bounds::of(firm.iter().flatten().copied());
    let axis = whole.size().max_position();
    let half = |is_low: bool| {
        let members = firm.iter().filter(|one| (triangle::center(one)[axis] < whole.center()[axis]) == is_low);
        Bounds::of(members.flatten().copied())
    };
    [true, false].map(half).into_iter().filter(|bounds| !bounds.is_empty()).collect()
}
