use serde_json::json;

use super::Blocks;
use crate::recipe::{Order, Recipe};

#[test]
fn too_many_triangles_are_refused_before_any_is_made() {
    let shape = json!({ "sphere": [1, 1, 1], "sides": 128, "count": 256 });
    let blocks: Blocks = serde_json::from_value(json!({ "shapes": vec![shape; 100] })).unwrap();
    let error = blocks.make(&Order::default()).unwrap_err();
    assert!(error.contains("412876800 triangles") && error.contains("at most 5000000"), "{error}");
}
