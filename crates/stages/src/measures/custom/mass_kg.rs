use std::collections::BTreeMap;

use model::Model;

use crate::core::units::{Unit, number};
use crate::core::{Skipped, node_label};
use crate::measures::{Asked, Measure, Reading, Taken};
use crate::subject::{Subject, strata};

pub(in crate::measures) static MEASURE: Measure = Measure {
    name: "mass_kg",
    unit: Unit::Plain,
    meaning: "The mass in kilograms of every layer in the near nodes' StrataMaps, as placed and scaled. A model fails if it draws a node that has no map on it or above it.",
    why: "The game slows a character by what it wears and carries.",
    fix: "Thin the densest layers, or cover less with them.",
    example: "{ min = 0.5, max = 4 }",
    fix_under: "Thicken the layers, or cover more with them.",
    take,
    ..Measure::ON_REQUEST
};

fn take(subject: &Subject, _: &Asked) -> Taken {
    let model = subject.model;
    let mut masses = stored_masses(model)?;
    // How many times its own volume each node places.
    let mut volumes: BTreeMap<usize, f64> = BTreeMap::new();
    for part in model.near() {
        let mut ancestors = std::iter::successors(Some(part.node), |&node| model.nodes[node].parent);
        if !ancestors.any(|node| masses.contains_key(&node)) {
            return Err(Skipped::because(format!("{} has no StrataMap", node_label(model, part.node))));
        }
        *volumes.entry(part.node).or_default() += part.transform.determinant().abs();
    }
    for (node, kg) in &mut masses {
        *kg *= volumes.get(node).copied().unwrap_or(model.nodes[*node].world.determinant().abs());
    }
    let Some((&heaviest, &most)) = masses.iter().max_by(|a, b| a.1.total_cmp(b.1)) else {
        return Err(Skipped::because("it has no StrataMap"));
    };
    let mut reading = Reading::from(masses.values().sum::<f64>()).on_node(heaviest);
    if masses.len() > 1 {
        reading = reading.noting(format!("{} is the heaviest, at {} kg", node_label(model, heaviest), number(most, 2)));
    }
    Ok(Some(reading))
}

/// In kilograms, for each near node that has a StrataMap.
fn stored_masses(model: &Model) -> Result<BTreeMap<usize, f64>, Skipped> {
    let mut masses = BTreeMap::new();
    for (node, _, map) in strata::stored(model).filter(|(node, ..)| model.nodes[*node].in_scene) {
        let map = map.map_err(|_| format!("the StrataMap of {} cannot be read", node_label(model, node)))?;
        if model.nodes[node].is_near {
            masses.insert(node, map.mass().kg);
        }
    }
    Ok(masses)
}
