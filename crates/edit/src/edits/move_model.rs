use std::collections::BTreeMap;

use geometry::{DMat4, DVec3};
use model::Json;
use serde_json::json;

use super::apply_transform::{bake, check_bakeable};
use crate::document::extensions::{ANY_MESHOPT, DRACO, QUANTIZATION};
use crate::document::nodes::node_target;
use crate::json::{JsonMut, floats};
use crate::{Document, Error, Result};

/// Puts the lowest point at y = 0.
pub fn move_to_ground(document: &mut Document) -> Result<()> {
    move_by(document, DVec3::NEG_Y * document.source.bounds().min.y)
}

/// Puts the middle of the bounds on the Y axis.
pub fn move_to_center(document: &mut Document) -> Result<()> {
    move_by(document, -document.source.bounds().center().with_y(0.0))
}

fn move_by(document: &mut Document, offset: DVec3) -> Result<()> {
    if !offset.is_finite() {
        return Err(Error::new("it draws nothing"));
    }
    let nodes = &document.source.nodes;
    let shift = DMat4::from_translation(offset);
    let mut locals: Vec<DMat4> = nodes.iter().map(|node| node.local).collect();
    let mut baked = BTreeMap::new();
    for (index, node) in nodes.iter().enumerate().filter(|(_, node)| node.in_scene && node.parent.is_none()) {
        let json = &mut document.json["nodes"][index];
        // Only its joints place a skinned mesh.
        if node.skin.is_some() && !json.has("children") {
            continue;
        }
        locals[index] = shift * node.local;
        if json.has("matrix") {
            json["matrix"] = floats(&locals[index].to_cols_array());
        } else {
            json["translation"] = floats(&locals[index].w_axis.truncate().to_array());
        }
        move_keys(document, index, offset)?;
        let inside = node.local.inverse() * locals[index];
        if node.local.w_axis.truncate() == DVec3::ZERO && inside.is_finite() {
            baked.insert(index, inside);
        }
    }
    // A game may set the root's position, so a root that was at the origin goes back there, as Apply Location does.
    // Compressed vertices are not unpacked for that.
    let packers = [DRACO, QUANTIZATION, ANY_MESHOPT[0], ANY_MESHOPT[1]];
    let is_packed = document.json.list("extensionsUsed").iter().any(|name| packers.iter().any(|packer| name == packer));
    if is_packed || check_bakeable(document, &baked).is_err() {
        return Ok(());
    }
    bake(document, &locals, &baked)
}

fn move_keys(document: &mut Document, node: usize, offset: DVec3) -> Result<()> {
    for clip in 0..document.json.list("animations").len() {
        for channel in 0..document.json["animations"][clip].list("channels").len() {
            let json = &document.json["animations"][clip];
            let own = &json["channels"][channel];
            let Some(index) = own.whole("sampler").filter(|_| node_target(own) == Some((node, "translation"))) else {
                continue;
            };
            let mut sampler = json["samplers"][index].clone();
            let is_shared =
                json.list("channels").iter().filter(|other| other.whole("sampler") == Some(index)).count() > 1;
            let mut values = (*document.array_at(&sampler, "output")?).clone();
            // A cubic spline has a tangent on each side of each value.
            let (first, step) = if sampler["interpolation"] == "CUBICSPLINE" { (1, 3) } else { (0, 1) };
            for key in (first..values.count()).step_by(step) {
                values.set_vec3(key, values.vec3(key) + offset);
            }
            sampler["output"] = json!(document.add_array(values));
            let json = &mut document.json["animations"][clip];
            if is_shared {
                json["channels"][channel]["sampler"] = json!(json.push_item("samplers", sampler));
            } else {
                json["samplers"][index] = sampler;
            }
        }
    }
    Ok(())
}
