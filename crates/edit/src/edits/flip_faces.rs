use std::collections::{BTreeMap, BTreeSet};

use geometry::{DVec3, triangle};

use super::selection::{NodeTriangle, by_primitive};
use crate::document::geometry::Geometry;
use crate::{Document, Result};

/// Turns triangles over. Where their normals pointed the old way, those are turned too.
pub fn flip_faces(document: &mut Document, triangles: &[NodeTriangle]) -> Result<()> {
    for (id, members) in by_primitive(document, triangles)? {
        let mut geometry = document.geometry(id)?;
        let lit_wrongly: Vec<usize> = members.iter().copied().filter(|&n| normals_agree(&geometry, n)).collect();
        if lit_wrongly.is_empty() {
            let mut all = document.triangles(id)?;
            turn_over(&mut all, &members);
            document.set_triangles(id, &all)?;
        } else {
            turn_normals(&mut geometry, &lit_wrongly);
            turn_over(&mut geometry.triangles, &members);
            geometry.compact();
            document.set_geometry(id, geometry)?;
        }
    }
    Ok(())
}

fn turn_over(triangles: &mut [[u32; 3]], members: &BTreeSet<usize>) {
    for &index in members {
        triangles[index].swap(1, 2);
    }
}

fn normals_agree(geometry: &Geometry, index: usize) -> bool {
    let Some(normals) = geometry.attributes.get("NORMAL") else { return false };
    let sum: DVec3 = geometry.triangles[index].iter().map(|&vertex| normals.vec3(vertex as usize)).sum();
    sum.dot(triangle::normal(&geometry.triangle(index))) > 0.0
}

/// The triangles get vertices of their own, since their neighbours' normals must stay.
fn turn_normals(geometry: &mut Geometry, triangles: &[usize]) {
    let count = geometry.vertex_count();
    let (mut vertices, mut copies): (Vec<u32>, _) = ((0..count as u32).collect(), BTreeMap::new());
    for &index in triangles {
        for corner in &mut geometry.triangles[index] {
            *corner = *copies.entry(*corner).or_insert_with(|| {
                vertices.push(*corner);
                vertices.len() as u32 - 1
            });
        }
    }
    geometry.select_vertices(&vertices);
    for attributes in geometry.targets.iter_mut().chain([&mut geometry.attributes]) {
        if let Some(normals) = attributes.get_mut("NORMAL") {
            normals.values[count * normals.width..].iter_mut().for_each(|value| *value = -*value);
        }
    }
    // The bitangent is the normal crossed with the tangent, times this sign, and must stay as it is.
    if let Some(tangents) = geometry.attributes.get_mut("TANGENT").filter(|tangents| tangents.width == 4) {
        (count..vertices.len()).for_each(|vertex| tangents.element_mut(vertex)[3] *= -1.0);
    }
}
