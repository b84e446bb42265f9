//! Texel density, by UV island. One triangle's is mostly noise where it is a sliver.

use std::cmp::Ordering;

use geometry::{Mark, Triangle, raster, triangle};

use super::layout::{Instances, Layout};
use crate::core::node_label;
use crate::core::units::place;
use crate::measures::{Reading, Taken};
use crate::subject::Subject;

/// An island with less area than this cannot be seen.
const SMALLEST_M2: f64 = 1e-8;

struct Island {
    density: f64,
    node: usize,
    triangles: Vec<Triangle>,
}

/// The density of the island that compares with all others as `wanted`.
pub(super) fn extreme(subject: &Subject, set: u32, wanted: Ordering) -> Taken {
    let mut best: Option<Island> = None;
    for layout in Layout::all(subject, set, Instances::All)? {
        for members in layout.flat.connected_triangles() {
            if let Some(island) = island(&layout, &members)
                && best.as_ref().is_none_or(|best| island.density.total_cmp(&best.density) == wanted)
            {
                best = Some(island);
            }
        }
    }
    let Some(Island { density, node, triangles }) = best else { return Ok(None) };
    let (label, at) = (node_label(subject.model, node), triangle::center(&triangles[0]));
    let reading =
        Reading::from(density).noting(format!("that island is in {label} at {}", place(at))).on_node(node).at(at);
    Ok(Some(reading.marking(subject, || Mark::Triangles(triangles))))
}

fn island(layout: &Layout, members: &[u32]) -> Option<Island> {
    let pixels = layout.size?.element_product();
    let mut triangles = Vec::with_capacity(members.len());
    let mut uv_area = 0.0;
    for &member in members {
        let (part, index) = layout.sources[member as usize];
        triangles.push(part.mesh.triangle(index));
        uv_area += raster::doubled_area(&layout.uvs(member as usize)).abs() / 2.0;
    }
    let area: f64 = triangles.iter().map(triangle::area).sum();
    if area <= SMALLEST_M2 {
        return None;
    }
    let (part, _) = layout.sources[members[0] as usize];
    Some(Island { density: (uv_area * pixels / area).sqrt(), node: part.node, triangles })
}
