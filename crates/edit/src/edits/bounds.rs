use model::Json;

use crate::document::array::Component;
use crate::document::references;
use crate::{Document, Result};

/// Gives `min` and `max` the values in the data, where they are wrong or are needed and absent.
pub fn recompute_bounds(document: &mut Document) -> Result<()> {
    for (index, usage) in references::usages(&document.json).into_iter().enumerate() {
        let json = &document.json["accessors"][index];
        if !(usage.needs_bounds() || json.has("min") || json.has("max")) {
            continue;
        }
        let Ok(array) = document.array(index) else { continue };
        let as_stored =
            |value: f64| if array.format.component == Component::F32 { (value as f32).into() } else { value };
        let declared = ["min", "max"]
            .map(|key| json.list(key).iter().filter_map(|n| n.as_f64()).map(as_stored).collect::<Vec<_>>());
        if declared != array.bounds() && array.values.iter().all(|value| value.is_finite()) {
            array.write_bounds(&mut document.json["accessors"][index]);
        }
    }
    Ok(())
}
