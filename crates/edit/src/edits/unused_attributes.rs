use model::Json;

use crate::document::extensions::DRACO;
use crate::document::geometry::PrimitiveId;
use crate::json::JsonMut;
use crate::{Document, Error, Result};

/// Numbered attributes may have no gap, so remove the highest of a kind first.
pub fn remove_attribute(document: &mut Document, mesh: usize, primitive: usize, name: &str) -> Result<()> {
    let id = PrimitiveId { mesh, index: primitive };
    document.check_editable(id)?;
    let (json, label) = (document.primitive(id), document.mesh_label(mesh));
    let next = name
        .rsplit_once('_')
        .and_then(|(kind, set)| Some(format!("{kind}_{}", set.parse::<u64>().ok()?.checked_add(1)?)));
    if let Some(next) = next.filter(|next| json["attributes"].has(next)) {
        return Err(Error::new(format!("{label} uses {next}, which may not stand without {name}")));
    }
    if json.list("targets").iter().any(|target| target.has(name) && target.entries().count() == 1) {
        return Err(Error::new(format!("a morph target of {label} changes nothing but {name}")));
    }
    let json = document.primitive_mut(id);
    json["attributes"].take_key(name);
    for target in json.items_mut("targets") {
        target.take_key(name);
    }
    if json.extension(DRACO).is_some() {
        json["extensions"][DRACO]["attributes"].take_key(name);
    }
    Ok(())
}
