use geometry::DVec3;
use meshoptimizer_rs::{Positions, TANGENT_COMPATIBLE, generate_tangents};
use model::Json;

use super::weld::weld;
use crate::document::Packing;
use crate::document::array::{Array, Format};
use crate::document::references::List;
use crate::{Document, Result};

/// Gives MikkTSpace tangents to each primitive that has normals and a normal map, and none of its own.
pub(super) fn add_where_needed(document: &mut Document) -> Result<()> {
    for mesh in 0..document.list(List::Meshes).len() {
        for id in document.editable_primitives(mesh) {
            let primitive = document.primitive(id);
            let material = primitive.whole("material").map(|index| &document.json["materials"][index]);
            let Some(slot) = material.and_then(|material| material.get("normalTexture")) else { continue };
            let set = slot["extensions"]["KHR_texture_transform"].whole("texCoord").or(slot.whole("texCoord"));
            let (uvs, attributes) = (format!("TEXCOORD_{}", set.unwrap_or(0)), &primitive["attributes"]);
            if attributes.has("TANGENT") || !attributes.has("NORMAL") || !attributes.has(&uvs) {
                continue;
            }
            let mut geometry = document.geometry(id)?;
            if geometry.triangles.is_empty() {
                continue;
            }
            let (normals, uvs) = (&geometry.attributes["NORMAL"], &geometry.attributes[&uvs]);
            // MikkTSpace has V running up, and glTF down.
            let uvs: Vec<[f32; 2]> = uvs.to_floats::<2>().into_iter().map(|[u, v]| [u, 1.0 - v]).collect();
            let corners = geometry.triangles.as_flattened().to_vec();
            let tangents = generate_tangents(
                Some(&corners),
                corners.len(),
                Positions::from_packed(&geometry.positions().to_floats()),
                &normals.to_floats(),
                &uvs,
                TANGENT_COMPATIBLE,
                &mut Packing::workspace(),
            )?;
            let mut values = Vec::with_capacity(4 * corners.len());
            for (&vertex, [x, y, z, sign]) in corners.iter().zip(tangents) {
                let any = normals.vec3(vertex as usize).normalize_or(DVec3::Y).any_orthonormal_vector();
                values.extend(DVec3::from([x, y, z].map(f64::from)).normalize_or(any).to_array());
                values.push(if sign < 0.0 { -1.0 } else { 1.0 });
            }
            let mut tangents = Array::of_floats(4, values);
            tangents.round_to(Format::FLOAT);

            // There is a tangent for each corner, so the vertices are parted and then joined again where they agree.
            geometry.select_vertices(&corners);
            geometry.triangles =
                (0..corners.len() as u32).step_by(3).map(|first| [first, first + 1, first + 2]).collect();
            geometry.attributes.insert("TANGENT".into(), tangents);
            weld(&mut geometry, true);
            if !geometry.triangles.is_empty() {
                document.set_geometry(id, geometry)?;
            }
        }
    }
    Ok(())
}
