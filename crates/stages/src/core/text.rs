//! How messages name things.

use model::{Model, Part, Picture};

pub(crate) fn node_label(model: &Model, node: usize) -> String {
    match model.name_of(node) {
        Some(name) => format!("\"{name}\""),
        None => format!("node {node}"),
    }
}

/// The part's node, and which GPU instance of it the part is.
pub(crate) fn part_label(model: &Model, part: &Part) -> String {
    let node = node_label(model, part.node);
    match part.instance {
        Some(number) => format!("{node} (instance {number})"),
        None => node,
    }
}

pub(crate) fn material_label(model: &Model, material: usize) -> String {
    match model.materials[material].name.as_str() {
        "" => format!("material {material}"),
        name => format!("material \"{name}\""),
    }
}

/// The first few of some names, and how many more there are.
pub(crate) fn listed(names: &[impl AsRef<str>]) -> String {
    const MOST_NAMED: usize = 3;
    let first: Vec<&str> = names.iter().take(MOST_NAMED).map(AsRef::as_ref).collect();
    match names.len() - first.len() {
        0 => first.join(", "),
        more => format!("{} and {more} more", first.join(", ")),
    }
}

/// A path as one word of a shell command that a reader may paste.
pub fn shell_word(path: &str) -> String {
    let path = if path.starts_with('-') { format!("./{path}") } else { path.into() };
    let is_plain = path.chars().all(|c| c.is_alphanumeric() || "/._-".contains(c));
    if is_plain { path } else { format!("'{}'", path.replace('\'', r"'\''")) }
}

/// What tells a texture from the others in a fingerprint. Stored fingerprints call a packed one a picture.
pub(crate) fn texture_topic(texture: &Picture) -> String {
    match texture.label.strip_prefix("texture ") {
        Some(name) if name.starts_with('"') || name.parse::<usize>().is_ok() => format!("picture {name}"),
        _ => texture.label.clone(),
    }
}
