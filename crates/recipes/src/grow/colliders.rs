//! A layer's collision boxes.

use geometry::{Bounds, Triangle, band, triangle};
use model::write::Vertices;

use super::options::Form;
use super::terrain::Terrain;

/// Those that stop a body.
pub(super) fn firm_triangles(layer: &Vertices) -> Vec<Triangle> {
    let mut firm = Vec::new();
    for (corners, one) in layer.mesh.triangles.iter().zip(layer.mesh.iter()) {
        if corners.iter().any(|&corner| layer.soft[corner as usize] == 0.0) {
            firm.push(one);
        }
    }
    firm
}

pub(super) fn boxes(terrain: &Terrain, layer: &Vertices, most: usize, keep_clear: &[Bounds]) -> Vec<Bounds> {
    let firm = firm_triangles(layer);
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
    for bounds in &mut boxes {
        for zone in keep_clear {
            *bounds = largest_part_outside(*bounds, zone);
        }
    }
    boxes.retain(|bounds| !bounds.is_empty() && bounds.size().min_element() > 1e-4);
    boxes
}

fn largest_part_outside(bounds: Bounds, zone: &Bounds) -> Bounds {
    if !bounds.overlaps(zone) {
        return bounds;
    }
    let mut largest = Bounds::point(bounds.min);
    for axis in 0..3 {
        let (mut before, mut after) = (bounds, bounds);
        before.max[axis] = zone.min[axis].max(bounds.min[axis]);
        after.min[axis] = zone.max[axis].min(bounds.max[axis]);
        for part in [before, after] {
            if part.size().element_product() > largest.size().element_product() {
                largest = part;
            }
        }
    }
    largest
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

#[cfg(test)]
mod tests {
    use geometry::dvec3;

    use super::*;

    #[test]
    fn a_box_across_a_door_keeps_its_larger_side() {
        let across = Bounds { min: dvec3(-1.0, 0.0, 0.0), max: dvec3(3.0, 2.0, 1.0) };
        let door = Bounds { min: dvec3(-0.5, 0.0, -1.0), max: dvec3(0.5, 2.0, 2.0) };
        assert_eq!(largest_part_outside(across, &door), Bounds { min: dvec3(0.5, 0.0, 0.0), ..across });
        assert_eq!(largest_part_outside(door, &door).size().element_product(), 0.0);
    }
}
