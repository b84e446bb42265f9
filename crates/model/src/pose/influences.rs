//! Which joints move each vertex, and by how much.

use crate::json::Json;
use crate::scene::skin::{JointWeight, WeightSets};
use crate::scene::{Model, Part, Primitive};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Influence {
    /// The joint's node.
    pub node: usize,
    pub weight: f64,
}

/// The influences of each vertex of a skinned part.
#[derive(Debug)]
pub struct Influences {
    all: Vec<Influence>,
    /// Where those of each vertex start in `all`, and then where the last end.
    starts: Vec<usize>,
}

impl Influences {
    /// Heaviest first, and adding up to 1. Empty for a vertex with no weight.
    pub fn of(&self, vertex: u32) -> &[Influence] {
        &self.all[self.starts[vertex as usize]..self.starts[vertex as usize + 1]]
    }
}

impl Model {
    /// `None` if the part is not skinned.
    pub fn influences(&self, part: &Part) -> Option<Influences> {
        if !part.is_skinned {
            return None;
        }
        let joints = self.json()["skins"][self.nodes[part.node].skin?].list("joints");
        let mut influences = Influences { all: Vec::new(), starts: vec![0] };
        let mut weights = Vec::new();
        for primitive in part.primitives.iter() {
            let sets = self.weight_sets(part, primitive)?;
            for &element in &primitive.used {
                sets.read_element(element, &mut weights);
                normalize(&mut weights);
                for bound in &weights {
                    influences.all.push(Influence { node: joints.get(bound.joint)?.as_index()?, weight: bound.weight });
                }
                influences.starts.push(influences.all.len());
            }
        }
        Some(influences)
    }

    pub(super) fn weight_sets(&self, part: &Part, primitive: &Primitive) -> Option<WeightSets<'_>> {
        WeightSets::read(&self.document, &self.primitive_json(part, primitive)["attributes"], primitive).ok()
    }
}

/// Sorts them heaviest first and makes them add up to 1. Weights that cancel out are no weights.
pub(super) fn normalize(weights: &mut Vec<JointWeight>) {
    let total: f64 = weights.iter().map(|bound| bound.weight).sum();
    if total == 0.0 {
        weights.clear();
    }
    for bound in weights.iter_mut() {
        bound.weight /= total;
    }
    weights.sort_by(|a, b| b.weight.total_cmp(&a.weight));
}
