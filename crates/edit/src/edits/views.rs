use model::Json;
use serde_json::json;

use crate::document::references::{self, List, Usage};
use crate::json::JsonMut;
use crate::{Document, Result};

/// Corrects each buffer view's `target`. Data that may not lie in its view is moved to a view of its own.
pub fn correct_views(document: &mut Document) -> Result<()> {
    let usages = references::usages(&document.json);
    let mut users = vec![Vec::new(); document.list(List::Views).len()];
    for list in [List::Accessors, List::Images] {
        for (index, item) in document.list(list).iter().enumerate() {
            let usage = if list == List::Accessors { Some(usages[index]) } else { None };
            if let Some(view) = item.whole("bufferView").filter(|_| usage != Some(Usage::Unknown)) {
                users[view].push(User { list, index, usage });
            }
        }
    }
    for (view, users) in users.into_iter().enumerate() {
        let Some(first) = users.first() else { continue };
        let json = &mut document.json["bufferViews"][view];
        let has_vertices = first.usage.is_some_and(Usage::is_vertices);
        let stride_fits =
            if has_vertices { users.len() == 1 || json.has("byteStride") } else { !json.has("byteStride") };
        if !stride_fits || users.iter().any(|user| user.kind() != first.kind()) {
            users.iter().for_each(|user| document.move_to_own_view(user.list, user.index));
        } else if json.has("target") {
            match first.usage.and_then(Usage::view_target) {
                Some(target) => json["target"] = json!(target),
                None => drop(json.take_key("target")),
            }
        }
    }
    Ok(())
}

#[derive(Clone)]
struct User {
    list: List,
    index: usize,
    /// `None` for an image.
    usage: Option<Usage>,
}

impl User {
    /// Equal for those that may share a view.
    fn kind(&self) -> Option<Usage> {
        self.usage.map(|usage| match usage {
            Usage::Positions => Usage::Vertices,
            Usage::OtherIndices => Usage::Triangles,
            Usage::KeyTimes => Usage::KeyValues,
            other => other,
        })
    }
}
