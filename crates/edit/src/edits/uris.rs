use std::collections::BTreeMap;

use model::{FileError, Json, Resolver};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::json;

use crate::TextDocument;
use crate::json::JsonMut;

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

/// Gives each URI forward slashes, and the letter case that its file has.
pub fn correct_uris(document: &mut TextDocument, files: &dyn Resolver) {
    rewrite(document, |path| match files.open(path) {
        Err(FileError::WrongCase(real)) => Some(real),
        _ => None,
    });
    for key in ["buffers", "images"] {
        for owner in document.json.items_mut(key) {
            if let Some(uri) = owner.text("uri").filter(|uri| model::uri_path(document.path, uri).is_some()) {
                owner["uri"] = json!(uri.replace('\\', "/").replace("%5C", "/").replace("%5c", "/"));
            }
        }
    }
}

/// Points the URIs of some files at others. Both are paths from the project root.
pub fn redirect_uris(document: &mut TextDocument, moved: &BTreeMap<String, String>) {
    rewrite(document, |path| moved.get(path).cloned());
}

fn rewrite(document: &mut TextDocument, new_path: impl Fn(&str) -> Option<String>) {
    for key in ["buffers", "images"] {
        for owner in document.json.items_mut(key) {
            let path = owner.text("uri").and_then(|uri| model::uri_path(document.path, uri));
            if let Some(new) = path.and_then(|path| new_path(&path)) {
                owner["uri"] = json!(relative_uri(document.path, &new));
            }
        }
    }
}

fn relative_uri(model_path: &str, path: &str) -> String {
    let (mut folders, steps): (Vec<&str>, Vec<&str>) = (model_path.split('/').collect(), path.split('/').collect());
    folders.pop();
    let shared = folders.iter().zip(&steps[..steps.len() - 1]).take_while(|(a, b)| a == b).count();
    let relative = "../".repeat(folders.len() - shared) + &steps[shared..].join("/");
    utf8_percent_encode(&relative, ESCAPED).to_string()
}
