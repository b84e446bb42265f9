use model::Json;
use serde_json::{Value, json};

use crate::document::references::List;
use crate::json::JsonMut;
use crate::{Document, Result};

/// Declares each texture as the format that its bytes have, and each embedded buffer as plain bytes.
pub fn correct_mime_types(document: &mut Document) -> Result<()> {
    for index in 0..document.list(List::Images).len() {
        let Some(format) = document.picture(index).format else { continue };
        let image = &mut document.json["images"][index];
        if image.has("mimeType") {
            image["mimeType"] = json!(format.media_type());
        }
        correct_data_uri(image, &[&format.media_type()]);
    }
    for buffer in document.json.items_mut("buffers") {
        correct_data_uri(buffer, &["application/octet-stream", "application/gltf-buffer"]);
    }
    Ok(())
}

fn correct_data_uri(owner: &mut Value, allowed: &[&str]) {
    let Some(rest) = owner.text("uri").and_then(|uri| uri.strip_prefix("data:")) else { return };
    let (declared, rest) = rest.split_at(rest.find([';', ',']).unwrap_or(0));
    if !allowed.contains(&declared) {
        owner["uri"] = json!(format!("data:{}{rest}", allowed[0]));
    }
}
