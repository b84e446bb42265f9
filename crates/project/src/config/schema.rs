//! A JSON Schema for editors, from the same types that read the config.

use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, SchemaGenerator};
use serde_json::{Value, json};
use stages::units::Amount;
use stages::{Rules, registry};

use super::settings::Settings;
use super::{classes, game, optimize, rooms, steps, waivers};

/// For `pipeline.toml` and for rules files alike.
pub fn schema() -> Value {
    let generator = &mut SchemaSettings::draft07().into_generator();
    let mut class = inline::<Rules>(generator);
    add_properties(&mut class, &inline::<classes::Head>(generator));
    restrict_to_rule_names(&mut class);
    let step = step_schema(generator);

    let mut root = inline::<Settings>(generator);
    restrict_to_rule_names(&mut root);
    let waiver = generator.subschema_for::<waivers::Written>().to_value();
    let room = generator.subschema_for::<rooms::Written>().to_value();
    let tables = json!({ "properties": {
        "class": table_of("Classes of model, by name.", json!({ "$ref": "#/definitions/Class" })),
        "waive": list_of("Faults that are allowed, each with its reason.", waiver),
        "build": list_of("Steps that make models.", json!({ "$ref": "#/definitions/Step" })),
        "preset": table_of("Keys that several build steps share.", json!({ "$ref": "#/definitions/Step" })),
        "profile": table_of("Keys that `--profile NAME` overrides.", json!({ "$ref": "#" })),
        "game": game_schema(generator),
        "room": list_of("Maps, with the routes and totals that they must keep.", room),
    }});
    add_properties(&mut root, &tables);

    root["$schema"] = json!("http://json-schema.org/draft-07/schema#");
    root["title"] = json!("pipeline.toml");
    root["definitions"] = Value::Object(generator.take_definitions(false));
    root["definitions"]["Class"] = class;
    root["definitions"]["Step"] = step;
    root["definitions"]["Head"] = inline::<steps::Head>(generator);
    root["definitions"]["RuleName"] = rule_name_schema();
    adapt_to_toml(&mut root);
    root
}

/// The keys of every step, and the parameters of every recipe.
fn step_schema(generator: &mut SchemaGenerator) -> Value {
    let mut step = inline::<steps::Head>(generator);
    // A preset may supply any key.
    step["required"] = json!([]);
    let mut parameters = json!({ "properties": {} });
    let mut schemas = recipes::schemas(generator);
    schemas.push((optimize::NAME, optimize::Parameters::json_schema(generator)));
    for (_, recipe) in schemas {
        for (key, schema) in recipe.to_value()["properties"].as_object().into_iter().flatten() {
            let earlier = parameters["properties"][key].take();
            let is_only_meaning = earlier.is_null() || earlier == *schema;
            parameters["properties"][key] =
                if is_only_meaning { schema.clone() } else { json!({ "anyOf": [earlier, schema] }) };
        }
    }
    add_properties(&mut step, &parameters);
    step["properties"]["recipe"]["enum"] = json!([recipes::NAMES, &[optimize::NAME]].concat());
    step
}

fn game_schema(generator: &mut SchemaGenerator) -> Value {
    let size = json!({ "anyOf": [generator.subschema_for::<Amount>(), generator.subschema_for::<game::Lookup>()] });
    let description = "The game's sizes in metres: `square`, `tallest`, `step`, `spare`, and any other name.";
    let mut game = table_of(description, size.clone());
    game["properties"] = json!({ "bodies": table_of("The width of each body.", size) });
    game
}

/// A rule such as `budget/uv<N>_overlap` stands for many names, which a pattern takes.
fn rule_name_schema() -> Value {
    let mut names: Vec<&str> = Vec::new();
    let mut patterns = vec![r"/\*$".to_owned()];
    for rule in registry::all() {
        match rule.name.split_once('<') {
            Some((start, _)) => patterns.push(format!("^{}", start.replace('.', r"\."))),
            None => names.push(&rule.name),
        }
    }
    patterns.dedup();
    json!({ "anyOf": [{ "enum": names }, { "type": "string", "pattern": patterns.join("|") }] })
}

fn restrict_to_rule_names(owner: &mut Value) {
    for key in ["severity", "help"] {
        owner["properties"][key]["propertyNames"] = json!({ "$ref": "#/definitions/RuleName" });
    }
}

fn table_of(description: &str, each: Value) -> Value {
    json!({ "description": description, "type": "object", "additionalProperties": each })
}

fn list_of(description: &str, each: Value) -> Value {
    json!({ "description": description, "type": "array", "items": each })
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
fn adapt_to_toml(schema: &mut Value) {
    match schema {
        Value::Object(object) => {
            object.retain(|key, value| !(key == "default" && value.is_null()));
            // Draft 7, which TOML editors read, has this spelling for a tuple.
            if let Some(items) = object.remove("prefixItems") {
                object.insert("items".into(), items);
            }
            if let Some(types) = object.get_mut("type") {
                replace_null_type(types);
            }
            object.values_mut().for_each(adapt_to_toml);
        }
        Value::Array(items) => items.iter_mut().for_each(adapt_to_toml),
        _ => {}
    }
}

fn replace_null_type(types: &mut Value) {
    match types {
        Value::Array(names) => names.iter_mut().for_each(replace_null_type),
        name if name == "null" => *name = json!("boolean"),
        _ => {}
    }
}
