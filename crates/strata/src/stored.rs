//! Version 1 of a part as a model holds it. Each distinct stack is written once.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::map::{CELLS, check_stack};
use crate::{Error, Layer, Material, Part, Shape, StrataMap};

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object with a shape, materials and stacks")]
pub(crate) struct Stored {
    shape: Shape,
    materials: Vec<Material>,
    /// Each layer is a material's index and a depth.
    stacks: Vec<Vec<(u8, f64)>>,
    /// The stack of each cell, row by row. It is left out if there is only one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    cells: Option<Vec<usize>>,
}

impl From<Part> for Stored {
    fn from(part: Part) -> Self {
        let (mut stacks, mut numbers) = (Vec::new(), BTreeMap::new());
        let number = |stack: &Vec<Layer>| {
            let key: Vec<(u8, u64)> = stack.iter().map(|layer| (layer.material, layer.depth.to_bits())).collect();
            *numbers.entry(key).or_insert_with(|| {
                stacks.push(stack.iter().map(|layer| (layer.material, layer.depth)).collect());
                stacks.len() - 1
            })
        };
        let cells = part.map().stacks.iter().map(number).collect();
        let cells = (stacks.len() > 1).then_some(cells);
        Self { shape: *part.shape(), materials: part.map().materials().to_vec(), stacks, cells }
    }
}

impl TryFrom<Stored> for Part {
    type Error = Error;

    fn try_from(Stored { shape, materials, stacks, cells }: Stored) -> Result<Self, Error> {
        let layers = |stack: Vec<_>| stack.into_iter().map(|(material, depth)| Layer { material, depth }).collect();
        let stacks: Vec<Vec<Layer>> = stacks.into_iter().map(layers).collect();
        stacks.iter().try_for_each(|stack| check_stack(stack, materials.len()))?;
        let cells = match cells {
            Some(cells) if cells.len() == CELLS => cells,
            Some(cells) => return Err(Error(format!("there are {} cells, and a map has {CELLS}", cells.len()))),
            None if stacks.len() == 1 => vec![0; CELLS],
            None => return Err(Error(format!("with {} stacks, `cells` is needed", stacks.len()))),
        };
        let stack = |number: usize| {
            let absent = || Error(format!("a cell uses stack {number}, and the list has {}", stacks.len()));
            stacks.get(number).cloned().ok_or_else(absent)
        };
        Self::new(shape, StrataMap::checked(materials, cells.into_iter().map(stack).collect::<Result<_, _>>()?)?)
    }
}
