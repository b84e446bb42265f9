use model::Json;

use crate::document::array::Array;
use crate::{Document, Error, Result};

/// How far past 0 or 1 a colour may be for clamping not to show.
const UNSEEN: f64 = 0.05;

/// Brings vertex colours that are just outside 0 to 1 inside it.
pub fn clamp_colors(document: &mut Document) -> Result<()> {
    for id in document.primitives() {
        let Some(accessor) = document.primitive(id)["attributes"].whole("COLOR_0") else { continue };
        let old = document.array(accessor)?;
        let excess = old.values.iter().map(|value| (value - value.clamp(0.0, 1.0)).abs()).fold(0.0, f64::max);
        if excess > UNSEEN {
            let mesh = document.mesh_label(id.mesh);
            return Err(Error::new(format!("the vertex colours of {mesh} are {excess:.2} out of range, which shows")));
        }
        if excess > 0.0 {
            let values = old.values.iter().map(|value| value.clamp(0.0, 1.0)).collect();
            document.set_array(accessor, Array { values, ..*old })?;
        }
    }
    Ok(())
}
