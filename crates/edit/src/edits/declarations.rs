use model::Json;
use serde_json::Value;

use crate::TextDocument;
use crate::document::extensions;
use crate::json::JsonMut;

/// Lists every extension that is used, and leaves out the empty lists and the alpha cutoffs that mean nothing.
pub fn correct_declarations(document: &mut TextDocument) {
    tidy(&mut document.json);
}

pub(crate) fn tidy(root: &mut Value) {
    remove_empty_lists(root);
    let required = root.list("extensionsRequired").iter().filter_map(Value::as_str).map(String::from);
    for name in required.chain(extensions::present(root)).collect::<Vec<_>>() {
        extensions::declare(root, "extensionsUsed", &name);
    }
    for material in root.items_mut("materials").iter_mut().filter(|material| material["alphaMode"] != "MASK") {
        material.take_key("alphaCutoff");
    }
}

/// What an empty list means in `extras` or in an extension is not ours to say.
fn remove_empty_lists(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(remove_empty_lists),
        Value::Object(members) => members.retain(|key, member| {
            if key == "extras" || key == "extensions" {
                return true;
            }
            remove_empty_lists(member);
            !member.as_array().is_some_and(Vec::is_empty)
        }),
        _ => {}
    }
}
