//! Writes what was placed. Each object's mesh is stored once, and each instance is a node that uses it.

use model::extensions::LIGHTS;
use serde_json::{Value, json};

use super::Furnish;
use super::stock::{Kind, Placed, Stock};
use crate::recipe::{Order, Recipe};
use crate::room::{Instance, RoomScene};

/// A lamp's light hangs this far over its top, so that the lamp does not shade it.
const OVER_LAMP_M: f64 = 0.05;
/// The material of this name glows in the colour of the lights.
const FLAME: &str = "flame";

pub(super) fn write(recipe: &Furnish, stock: &Stock, placed: &[Placed], order: &Order) -> Result<Vec<u8>, String> {
    let instance = |(number, one): (usize, &Placed)| {
        let name = &stock.things[one.thing].name;
        let file = recipe.objects[name].model.clone();
        Instance { name: format!("{name} {number}"), file, position: one.at.into(), quarter_turns: 0 }
    };
    let assembly = RoomScene::new("", placed.iter().enumerate().map(instance).collect());
    let (used, mut models) = (assembly.inputs(), order.models.clone());
    models.retain(|file, _| used.iter().any(|used| used == file));
    let files = assembly.make(&Order { file_name: order.file_name, models, ..Order::default() })?;
    Ok(amended(&files[order.file_name], |document| {
        for (node, one) in placed.iter().enumerate().filter(|(_, one)| one.turn != 0.0) {
            document["nodes"][node]["rotation"] = short(one.rotation().to_array());
        }
        add_lights(recipe, stock, placed, document);
    }))
}

fn add_lights(recipe: &Furnish, stock: &Stock, placed: &[Placed], document: &mut Value) {
    if recipe.host.is_none() {
        return;
    }
    let Some(lights) = recipe.theme().lights else { return };
    let color = short(lights.color.linear().to_array());
    let lamps = placed.iter().enumerate().filter(|(_, one)| stock.things[one.thing].kind == Kind::Lamp);
    for ((lamp, one), node) in lamps.zip(placed.len()..) {
        let bounds = stock.things[one.thing].surface.bounds();
        let at = short(bounds.center().with_y(bounds.max.y + OVER_LAMP_M).to_array());
        document["nodes"][lamp]["children"] = json!([node]);
        let light =
            json!({ "name": format!("light {lamp}"), "translation": at, "extensions": { LIGHTS: { "light": 0 } } });
        if let Some(nodes) = document["nodes"].as_array_mut() {
            nodes.push(light);
        }
    }
    document["extensionsUsed"] = json!([LIGHTS]);
    document["extensions"][LIGHTS]["lights"] =
        json!([{ "type": "point", "color": color, "intensity": lights.candela.0 }]);
    let materials = document.get_mut("materials").and_then(Value::as_array_mut).into_iter().flatten();
    for material in materials {
        if material["name"] == FLAME {
            material["emissiveFactor"] = color.clone();
        }
    }
}

fn short<const N: usize>(values: [f64; N]) -> Value {
    values.iter().map(|value| (value * 1e7).round() / 1e7 + 0.0).collect()
}

/// A GLB of our own writer's, with its document changed.
fn amended(glb: &[u8], amend: impl FnOnce(&mut Value)) -> Vec<u8> {
    let length = u32::from_le_bytes([glb[12], glb[13], glb[14], glb[15]]) as usize;
    let mut document = serde_json::from_slice(&glb[20..20 + length]).expect("the writer's document is JSON");
    amend(&mut document);
    model::write::glb(document.to_string().as_bytes(), &glb[28 + length..])
}
