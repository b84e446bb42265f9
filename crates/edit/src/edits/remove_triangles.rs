use std::collections::{BTreeMap, BTreeSet};

use model::Alpha;

use super::selection::{NodeTriangle, by_primitive};
use crate::document::geometry::{Geometry, PrimitiveId, first_equal};
use crate::{Document, Error, Result};

/// Declines where a pose can give one of them an area.
pub fn remove_degenerate_triangles(document: &mut Document, triangles: &[NodeTriangle]) -> Result<()> {
    let selected = by_primitive(document, triangles)?;
    for (&id, members) in &selected {
        let geometry = document.geometry(id)?;
        let movement = first_equal(geometry.deformers(), geometry.vertex_count());
        for &index in members {
            if !geometry.stays_flat(index, &movement) {
                let mesh = document.mesh_label(id.mesh);
                return Err(Error::new(format!("a skin or a morph target can open a flat triangle of {mesh}")));
            }
        }
    }
    remove(document, selected)
}

/// Declines unless each has a twin that stays, and that looks and moves as it does.
pub fn remove_duplicate_triangles(document: &mut Document, triangles: &[NodeTriangle]) -> Result<()> {
    let selected = by_primitive(document, triangles)?;
    for (&id, members) in &selected {
        let mesh = document.mesh_label(id.mesh);
        let material = &document.primitive(id)["material"];
        if material.as_u64().is_some_and(|index| document.source.materials[index as usize].alpha == Alpha::Blend) {
            return Err(Error::new(format!("{mesh} is blended, so both copies of a triangle show")));
        }
        // The primitive itself comes first, so that its triangles keep their numbers.
        let mut all = document.geometry(id)?;
        let mut is_removed: Vec<bool> = (0..all.triangles.len()).map(|index| members.contains(&index)).collect();
        for other in document.primitives_of(id.mesh) {
            if other != id && document.has_triangles(other) && document.primitive(other)["material"] == *material {
                let geometry = document.geometry(other)?;
                if all.has_layout_of(&geometry) {
                    let is_selected = |index| selected.get(&other).is_some_and(|members| members.contains(&index));
                    is_removed.extend((0..geometry.triangles.len()).map(is_selected));
                    all.append(&geometry);
                }
            }
        }
        let keys = triangle_keys(&all);
        let kept: BTreeSet<[u32; 3]> = (0..keys.len()).filter(|&n| !is_removed[n]).map(|n| keys[n]).collect();
        if !members.iter().all(|&index| kept.contains(&keys[index])) {
            return Err(Error::new(format!(
                "two copies of a triangle of {mesh} differ in material, UVs, normals or weights"
            )));
        }
    }
    remove(document, selected)
}

/// The same for two triangles whose corners agree in everything.
fn triangle_keys(geometry: &Geometry) -> Vec<[u32; 3]> {
    let first = first_equal(geometry.arrays(), geometry.vertex_count());
    let corners = geometry.triangles.iter().map(|corners| corners.map(|vertex| first[vertex as usize]));
    corners.map(|[a, b, c]| [a, b, c].min([b, c, a]).min([c, a, b])).collect()
}

fn remove(document: &mut Document, selected: BTreeMap<PrimitiveId, BTreeSet<usize>>) -> Result<()> {
    for (id, members) in selected.into_iter().rev() {
        let all = document.triangles(id)?.into_iter().enumerate();
        let kept: Vec<[u32; 3]> = all.filter(|(index, _)| !members.contains(index)).map(|(_, one)| one).collect();
        if kept.is_empty() {
            document.remove_primitive(id)?;
        } else {
            document.set_triangles(id, &kept)?;
        }
    }
    Ok(())
}
