//! Passes that change how a primitive's triangles are stored, and not what they draw.

use meshoptimizer_rs::{optimize_vertex_cache, optimize_vertex_cache_strip};
use model::Json;

use crate::document::geometry::{Geometry, PrimitiveId, first_equal};
use crate::document::references::List;
use crate::document::{Packing, Sweep};
use crate::{Document, Result};

fn is_blended(document: &Document, id: PrimitiveId) -> bool {
    document
        .primitive(id)
        .whole("material")
        .is_some_and(|index| document.json["materials"][index]["alphaMode"] == "BLEND")
}

/// Joins equal vertices, and drops the triangles that never have an area or that repeat another.
pub(super) fn weld_all(document: &mut Document) -> Result<()> {
    for mesh in 0..document.list(List::Meshes).len() {
        for id in document.editable_primitives(mesh).into_iter().rev() {
            let mut geometry = document.geometry(id)?;
            weld(&mut geometry, is_blended(document, id));
            if !geometry.triangles.is_empty() {
                document.set_geometry(id, geometry)?;
            } else if document.primitives_of(mesh).len() > 1 {
                document.remove_primitive(id)?;
            }
        }
    }
    document.sweep_list(List::Accessors, Sweep::All);
    Ok(())
}

pub(super) fn weld(geometry: &mut Geometry, keeps_repeats: bool) {
    let count = geometry.vertex_count();
    let (first, movement) = (first_equal(geometry.arrays(), count), first_equal(geometry.deformers(), count));
    let (mut seen, mut kept) = (foldhash::HashSet::default(), Vec::new());
    for index in 0..geometry.triangles.len() {
        let [a, b, c] = geometry.triangles[index].map(|vertex| first[vertex as usize]);
        let is_new = seen.insert([a, b, c].min([b, c, a]).min([c, a, b]));
        let is_flat =
            geometry::triangle::area(&geometry.triangle(index)) == 0.0 && geometry.stays_flat(index, &movement);
        if !is_flat && (is_new || keeps_repeats) {
            kept.push([a, b, c]);
        }
    }
    geometry.triangles = kept;
    geometry.compact();
}

/// The order of blended triangles shows, so it is kept.
pub(super) fn order_for_cache(document: &mut Document, packing: Packing) -> Result<()> {
    // The strip order is a little worse for the cache, and packs much better.
    let order = if packing == Packing::Meshopt { optimize_vertex_cache_strip } else { optimize_vertex_cache };
    for id in
        (0..document.list(List::Meshes).len()).flat_map(|mesh| document.editable_primitives(mesh)).collect::<Vec<_>>()
    {
        let mut geometry = document.geometry(id)?;
        if !geometry.triangles.is_empty() && !is_blended(document, id) {
            let indices = order(geometry.triangles.as_flattened(), geometry.vertex_count(), &mut Packing::workspace())?;
            geometry.triangles = indices.as_chunks().0.to_vec();
            geometry.compact();
            document.set_geometry(id, geometry)?;
        }
    }
    Ok(())
}
