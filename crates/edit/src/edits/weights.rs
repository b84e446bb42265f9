use std::collections::BTreeSet;

use model::Json;

use crate::document::array::{Array, Component};
use crate::{Document, Error, Result};

/// Makes each vertex's skin weights add up to 1, with each joint named once.
pub fn normalize_weights(document: &mut Document) -> Result<()> {
    let mut seen = BTreeSet::new();
    for id in document.primitives() {
        let attributes = &document.primitive(id)["attributes"];
        let set = |n| attributes.whole(&format!("JOINTS_{n}")).zip(attributes.whole(&format!("WEIGHTS_{n}")));
        let sets: Vec<(usize, usize)> = (0..).map_while(set).collect();
        if sets.is_empty() || !seen.insert(sets.clone()) {
            continue;
        }
        let (mut joints, mut weights) = (Vec::new(), Vec::new());
        for &(joint_set, weight_set) in &sets {
            joints.push((*document.array(joint_set)?).clone());
            weights.push((*document.array(weight_set)?).clone());
        }
        let mesh = document.mesh_label(id.mesh);
        balance(&mut joints, &mut weights).map_err(|cause| Error::new(format!("{mesh} {cause}")))?;
        let accessors = sets.iter().map(|set| set.0).chain(sets.iter().map(|set| set.1));
        for (accessor, array) in accessors.zip(joints.into_iter().chain(weights)) {
            if array != *document.array(accessor)? {
                document.set_array(accessor, array)?;
            }
        }
    }
    Ok(())
}

/// Changes the vertices whose weights are not sound as their format stores them.
pub(crate) fn balance(joints: &mut [Array], weights: &mut [Array]) -> Result<(), &'static str> {
    let (count, format) = (weights[0].count(), weights[0].format);
    if joints.iter().chain(&*weights).any(|array| array.count() != count || array.width != 4) {
        return Err("has joints and weights that do not match");
    }
    // The validator allows each weight about this much rounding.
    let slack = if format.component == Component::F32 { 1.2e-7 } else { 1e-9 };
    let (mut named, mut shares) = (Vec::new(), Vec::new());
    for vertex in 0..count {
        named.clear();
        shares.clear();
        named.extend(joints.iter().flat_map(|set| set.element(vertex)));
        shares.extend(weights.iter().flat_map(|set| set.element(vertex)));
        if shares.iter().any(|&share: &f64| share < 0.0 || !share.is_finite())
            || shares.iter().all(|&share| share == 0.0)
        {
            return Err("has a vertex with no weight or a negative one, and only an artist can choose its joint");
        }
        let mut is_sound =
            (shares.iter().map(|&share| format.stored(share)).sum::<f64>() / format.unit() - 1.0).abs() <= slack;
        for slot in 1..shares.len() {
            if let Some(first) = (0..slot).find(|&n| named[n] == named[slot] && shares[n] > 0.0 && shares[slot] > 0.0) {
                shares[first] += std::mem::take(&mut shares[slot]);
                is_sound = false;
            }
        }
        if !is_sound {
            let sum: f64 = shares.iter().sum();
            shares.iter_mut().for_each(|share| *share = format.stored(*share / sum) / format.unit());
            let heaviest = (0..shares.len()).max_by(|&a, &b| shares[a].total_cmp(&shares[b])).unwrap_or(0);
            shares[heaviest] += 1.0 - shares.iter().sum::<f64>();
        }
        for (slot, &share) in shares.iter().enumerate() {
            let share = format.stored(share) / format.unit();
            let weight = &mut weights[slot / 4].element_mut(vertex)[slot % 4];
            if *weight != share {
                *weight = share;
                named[slot] = if share == 0.0 { 0.0 } else { named[slot] };
                joints[slot / 4].element_mut(vertex)[slot % 4] = named[slot];
            }
        }
    }
    Ok(())
}
