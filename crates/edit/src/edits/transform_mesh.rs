//! Bakes a transform into a mesh's vertices.

use std::collections::BTreeMap;

use geometry::{DMat3, DMat4};
use model::Json;
use serde_json::{Value, json};

use crate::document::array::{Array, Format};
use crate::document::geometry::PrimitiveId;
use crate::{Document, Error, Result};

pub(crate) fn transform_mesh(document: &mut Document, mesh: usize, matrix: DMat4) -> Result<()> {
    let linear = DMat3::from_mat4(matrix);
    let turns = !(linear * (1.0 / linear.x_axis.length())).abs_diff_eq(DMat3::IDENTITY, 1e-9);
    let names: &[&str] = if turns { &["POSITION", "NORMAL", "TANGENT"] } else { &["POSITION"] };
    // Primitives that shared accessors go on sharing them.
    let mut made: BTreeMap<Vec<Option<usize>>, Vec<Option<usize>>> = BTreeMap::new();
    for id in document.primitives_of(mesh) {
        document.check_editable(id)?;
        check_thickness(document, id, linear)?;
        document.unpack_draco(id)?;
        for &name in names.iter().filter(|name| document.primitive(id)["attributes"].has(name)).collect::<Vec<_>>() {
            let old: Vec<Option<usize>> = owners(document.primitive_mut(id)).map(|owner| owner.whole(name)).collect();
            if !made.contains_key(&old) {
                made.insert(old.clone(), transform_attribute(document, name, &old, matrix)?);
            }
            for (owner, accessor) in owners(document.primitive_mut(id)).zip(&made[&old]) {
                if let Some(accessor) = accessor {
                    owner[name] = json!(accessor);
                }
            }
        }
        if linear.determinant() < 0.0 && document.has_triangles(id) {
            let triangles: Vec<[u32; 3]> = document.triangles(id)?.into_iter().map(|[a, b, c]| [a, c, b]).collect();
            document.set_triangles(id, &triangles)?;
        }
    }
    Ok(())
}

/// The attributes, and then each morph target.
fn owners(primitive: &mut Value) -> impl Iterator<Item = &mut Value> {
    let (mut attributes, mut targets) = (None, None);
    for (key, value) in primitive.as_object_mut().into_iter().flatten() {
        match key.as_str() {
            "attributes" => attributes = Some(value),
            "targets" => targets = value.as_array_mut(),
            _ => {}
        }
    }
    attributes.into_iter().chain(targets.into_iter().flatten())
}

/// A volume's thickness is in the mesh's own units.
fn check_thickness(document: &Document, id: PrimitiveId, linear: DMat3) -> Result<()> {
    let Some(material) = document.primitive(id).whole("material") else { return Ok(()) };
    let volume = document.json["materials"][material].extension("KHR_materials_volume");
    if volume.is_some_and(|volume| volume.number("thicknessFactor") > Some(0.0))
        && (linear.determinant().abs() - 1.0).abs() > 1e-3
    {
        return Err(Error::new(format!(
            "the thickness of the material of {} depends on its scale",
            document.mesh_label(id.mesh)
        )));
    }
    Ok(())
}

/// `accessors` holds the attribute's own, and then its morph targets'.
fn transform_attribute(
    document: &mut Document,
    name: &str,
    accessors: &[Option<usize>],
    matrix: DMat4,
) -> Result<Vec<Option<usize>>> {
    let linear = DMat3::from_mat4(matrix);
    let turn = if name == "NORMAL" { linear.inverse().transpose() } else { linear };
    let base = document.array(accessors[0].ok_or_else(|| Error::new(format!("its {name} data is not there")))?)?;
    let mut made = Vec::new();
    for (number, accessor) in accessors.iter().enumerate() {
        let Some(accessor) = accessor else {
            made.push(None);
            continue;
        };
        let mut array = Array { format: Format::FLOAT, ..(*document.array(*accessor)?).clone() };
        for vertex in 0..array.count().min(base.count()) {
            let mut vector = turn * array.vec3(vertex);
            if name != "POSITION" {
                // A morph target's offset is scaled with the vector that it is added to.
                vector /= (turn * base.vec3(vertex)).length().max(f64::MIN_POSITIVE);
            } else if number == 0 {
                vector += matrix.w_axis.truncate();
            }
            array.set_vec3(vertex, vector);
            if array.width == 4 {
                array.element_mut(vertex)[3] *= linear.determinant().signum();
            }
        }
        array.round_to(Format::FLOAT);
        made.push(Some(document.add_array(array)));
    }
    Ok(made)
}
