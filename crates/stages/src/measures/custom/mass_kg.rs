use std::collections::BTreeMap;

use geometry::DMat4;

use crate::core::Skipped;
use crate::core::node_label;
use crate::core::units::{Unit, number};
use crate::measures::{Asked, Measure, Reading, Taken};
use crate::subject::Subject;
use crate::subject::strata;

pub(in crate::measures) static MEASURE: Measure = Measure {
    name: "mass_kg",
    unit: Unit::Plain,
    meaning: "The mass in kilograms of every layer in the near nodes' StrataMaps, as placed and scaled. A model fails if it draws a node that has no map on it or above it.",
    why: "The game slows a character by what it wears and carries.",
    fix: "Thin the densest layers, or cover less with them.",
    example: "{ min = 0.5, max = 4 }",
    take,
    ..Measure::ON_REQUEST
};

fn take(subject: &Subject, _: &Asked) -> Taken {
    let model = subject.model;
    let mut masses = BTreeMap::new();
    for (node, _, part) in strata::stored(model).filter(|(node, ..)| model.nodes[*node].in_scene) {
        let unreadable = |_| format!("the StrataMap of {} cannot be read", node_label(model, node));
        masses.insert(node, part.map_err(unreadable)?.mass().kg);
    }
    let mut placings: BTreeMap<usize, Vec<DMat4>> = BTreeMap::new();
    for part in model.near() {
        let mut line = std::iter::successors(Some(part.node), |&node| model.nodes[node].parent);
        if !line.any(|node| masses.contains_key(&node) && model.nodes[node].is_near) {
            return Err(Skipped::Because(format!("{} has no StrataMap", node_label(model, part.node))));
        }
        placings.entry(part.node).or_default().push(part.transform);
    }
    let placed = |(&node, kg): (&usize, &f64)| {
        let transforms = placings.remove(&node).unwrap_or(vec![model.nodes[node].world]);
        (node, transforms.iter().map(|transform| kg * transform.determinant().abs()).sum())
    };
    let masses: Vec<(usize, f64)> = masses.iter().filter(|(node, _)| model.nodes[**node].is_near).map(placed).collect();
    let &(node, most) =
        masses.iter().max_by(|a, b| a.1.total_cmp(&b.1)).ok_or(Skipped::because("it has no StrataMap"))?;
    let detail =
        (masses.len() > 1).then(|| format!("{} is the heaviest, at {} kg", node_label(model, node), number(most, 2)));
    Ok(Some(Reading { detail, node: Some(node), ..Reading::from(masses.iter().map(|(_, kg)| kg).sum::<f64>()) }))
}
