//! Gives a manifest the figures that only the models themselves can tell.

use std::collections::BTreeMap;

use game::{Layer, Manifest};

use crate::config::{Config, list_layers};
use crate::store::Facts;

/// The layers among some models, with their hashes, widths and colliders. `facts` is by path.
pub(crate) fn manifest_of(config: &Config, facts: &BTreeMap<&str, &Facts>) -> Manifest {
    let mut manifest = list_layers(config, facts.keys().copied());
    for (path, host) in &mut manifest.hosts {
        if let Some(host_facts) = facts.get(path.as_str()) {
            host.blake3 = host_facts.hash.clone().unwrap_or_default();
            host.way_m = host_facts.measure("way_m");
            host.gap_m = host_facts.measure("gap_m");
        }
        for layer in &mut host.layers {
            let layer_facts = facts[layer.file.as_str()];
            fill_layer(layer, layer_facts);
            // A host that is not checked itself is known through its layers.
            if let Some(hash) = &layer_facts.host_hash {
                host.blake3 = hash.clone();
            }
        }
    }
    manifest
}

fn fill_layer(layer: &mut Layer, facts: &Facts) {
    layer.blake3 = facts.hash.clone().unwrap_or_default();
    layer.triangles = facts.measure("triangles").unwrap_or(0.0) as u64;
    layer.way_m = facts.measure("way_m");
    layer.gap_m = facts.measure("gap_m");
    layer.own_solids = facts.measure("solids").is_some_and(|count| count > 0.0);
    layer.passes = facts.outcome.passage.as_ref().map(|passage| passage.passes.clone());
    layer.boxes = facts.outcome.boxes.clone();
}
