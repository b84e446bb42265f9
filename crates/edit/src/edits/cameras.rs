use std::collections::BTreeSet;

use model::Json;

use crate::document::extensions::LIGHTS;
use crate::document::references::{self, List, pointer_of};
use crate::json::JsonMut;
use crate::{Document, Result};

pub fn remove_cameras(document: &mut Document) -> Result<()> {
    let holders = nodes_with(document, |node| node.has("camera"));
    document.remove(List::Cameras, &(0..document.list(List::Cameras).len()).collect())?;
    remove_if_bare(document, holders);
    Ok(())
}

pub fn remove_lights(document: &mut Document) -> Result<()> {
    let holders = nodes_with(document, |node| node.extension(LIGHTS).is_some());
    for &node in &holders {
        document.json["nodes"][node].take_extension(LIGHTS);
    }
    document.json.take_extension(LIGHTS);
    references::retain_channels(&mut document.json, |channel| {
        !pointer_of(channel).is_some_and(|to| to.contains(LIGHTS))
    });
    remove_if_bare(document, holders);
    Ok(())
}

fn nodes_with(document: &Document, has: impl Fn(&serde_json::Value) -> bool) -> BTreeSet<usize> {
    (0..document.list(List::Nodes).len()).filter(|&node| has(&document.json["nodes"][node])).collect()
}

/// Removes those of the nodes that now hold nothing.
fn remove_if_bare(document: &mut Document, mut nodes: BTreeSet<usize>) {
    let joints = document.joints();
    let in_use = nodes_with(document, |node| {
        ["mesh", "camera", "children", "extras", "extensions"].iter().any(|key| node.has(key))
    });
    nodes.retain(|node| !joints.contains(node) && !in_use.contains(node));
    document.remove_if_possible(List::Nodes, nodes);
}
