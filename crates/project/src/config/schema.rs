//! A JSON Schema for editors, from the same types that read the config.

use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, SchemaGenerator};
use serde_json::{Value, json};
use stages::units::Amount;
use stages::{Rules, registry};

use super::settings::Settings;
use super::{classes, game, steps, waivers};

/// For `pipeline.toml` and for rules files alike.
pub fn schema() -> Value {
    let generator = &mut SchemaSettings::draft07().into_generator();
    let mut class = inline::<Rules>(generator);
    add_properties(&mut class, &inline::<classes::Head>(generator));
    let mut step = inline::<steps::Head>(generator);
    // A preset may supply any key.
    step["required"] = json!([]);
    let mut parameters = json!({ "properties": {} });
    for (_, recipe) in recipes::schemas(generator) {
        for (key, schema) in recipe.to_value()["properties"].as_object().into_iter().flatten() {
            let earlier = parameters["properties"][key].take();
            parameters["properties"][key] = if earlier.is_null() || earlier == *schema {
                schema.clone()
            } else {
                json!({ "anyOf": [earlier, schema] })
            };
        }
    }
    add_properties(&mut step, &parameters);
    step["properties"]["recipe"]["enum"] = json!(recipes::NAMES);
    let size = json!({ "anyOf": [generator.subschema_for::<Amount>(), generator.subschema_for::<game::Lookup>()] });
    let (named, listed) = (
        |about: &str, each: Value| json!({ "description": about, "type": "object", "additionalProperties": each }),
        |about: &str, each: Value| json!({ "description": about, "type": "array", "items": each }),
    );
    let mut sizes =
        named("The game's sizes in metres: `square`, `tallest`, `step`, `spare`, and any other name.", size.clone());
    sizes["properties"] = json!({ "bodies": named("The width of each body.", size) });

    let mut root = inline::<Settings>(generator);
    let tables = json!({ "properties": {
        "class": named("Classes of model, by name.", json!({ "$ref": "#/definitions/Class" })),
        "waive": listed("Faults that are allowed, each with its reason.", generator.subschema_for::<waivers::Written>().to_value()),
        "build": listed("Steps that make models.", json!({ "$ref": "#/definitions/Step" })),
        "preset": named("Keys that several build steps share.", json!({ "$ref": "#/definitions/Step" })),
        "profile": named("Keys that `--profile NAME` overrides.", json!({ "$ref": "#" })),
        "game": sizes,
        "room": listed("Maps, with the routes and totals that they must keep.", generator.subschema_for::<super::rooms::Written>().to_value()),
    }});
    add_properties(&mut root, &tables);
    root["$schema"] = json!("http://json-schema.org/draft-07/schema#");
    root["title"] = json!("pipeline.toml");
    root["definitions"] = Value::Object(generator.take_definitions(false));
    (root["definitions"]["Class"], root["definitions"]["Step"]) = (class, step);
    root["definitions"]["Head"] = inline::<steps::Head>(generator);
    let rules: Vec<&str> = registry::all().map(|rule| rule.name.as_ref()).filter(|name| !name.contains('<')).collect();
    root["definitions"]["RuleName"] = json!({ "anyOf": [{ "enum": rules }, { "type": "string", "pattern": r"/\*$|^budget/(uv[0-9]|triangles_lod|extras\.)" }] });
    for (owner, key) in ["", "/definitions/Class"].into_iter().flat_map(|owner| [(owner, "severity"), (owner, "help")])
    {
        if let Some(table) = root.pointer_mut(&format!("{owner}/properties/{key}")) {
            table["propertyNames"] = json!({ "$ref": "#/definitions/RuleName" });
        }
    }
    for_toml(&mut root);
    root
}

fn inline<T: JsonSchema>(generator: &mut SchemaGenerator) -> Value {
    T::json_schema(generator).to_value()
}

fn add_properties(object: &mut Value, more: &Value) {
    for (key, schema) in more["properties"].as_object().into_iter().flatten() {
        object["properties"][key] = schema.clone();
    }
}

/// TOML has no null. Where a key is optional, `false` drops it, and `true` is a table of defaults.
fn for_toml(schema: &mut Value) {
    match schema {
        Value::Object(object) => {
            object.retain(|key, value| !(key == "default" && value.is_null()));
            // Draft 7, which TOML editors read, has this spelling for a tuple.
            if let Some(items) = object.remove("prefixItems") {
                object.insert("items".into(), items);
            }
            for (key, value) in object {
                let types = if key == "type" && !value.is_object() {
                    value.as_array_mut().map(Vec::as_mut_slice).unwrap_or_default()
                } else {
                    &mut []
                };
                types.iter_mut().filter(|name| *name == "null").for_each(|name| *name = json!("boolean"));
                if key == "type" && value == "null" { *value = json!("boolean") } else { for_toml(value) }
            }
        }
        Value::Array(items) => items.iter_mut().for_each(for_toml),
        _ => {}
    }
}
