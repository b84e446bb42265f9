//! Version 1 of a part as a model holds it. Each distinct stack is written once.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Part;
use crate::error::Error;
use crate::map::{CELLS, Layer, StrataMap, check_stack};
use crate::material::Material;
use crate::shape::Shape;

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
        let mut stacks = Vec::new();
        let mut cells = Vec::new();
        let mut numbers = BTreeMap::new();
        for stack in &part.map().stacks {
            let key: Vec<(u8, u64)> = stack.iter().map(|layer| (layer.material, layer.depth.to_bits())).collect();
            let number = *numbers.entry(key).or_insert(stacks.len());
            if number == stacks.len() {
                stacks.push(stack.iter().map(|layer| (layer.material, layer.depth)).collect());
            }
            cells.push(number);
        }
        let cells = (stacks.len() > 1).then_some(cells);
        Self { shape: *part.shape(), materials: part.map().materials().to_vec(), stacks, cells }
    }
}

impl TryFrom<Stored> for Part {
    type Error = Error;

    fn try_from(Stored { shape, materials, stacks, cells }: Stored) -> Result<Self, Error> {
        let layers = |stack: Vec<_>| stack.into_iter().map(|(material, depth)| Layer { material, depth }).collect();
        let stacks: Vec<Vec<Layer>> = stacks.into_iter().map(layers).collect();
        for stack in &stacks {
            check_stack(stack, materials.len())?;
        }
        let cells = match cells {
            Some(cells) if cells.len() == CELLS => cells,
            Some(cells) => return Err(Error(format!("there are {} cells, and a map has {CELLS}", cells.len()))),
            None if stacks.len() == 1 => vec![0; CELLS],
            None => return Err(Error(format!("with {} stacks, `cells` is needed", stacks.len()))),
        };
        let mut by_cell = Vec::with_capacity(CELLS);
        for number in cells {
            let Some(stack) = stacks.get(number) else {
                return Err(Error(format!("a cell uses stack {number}, and the list has {}", stacks.len())));
            };
            by_cell.push(stack.clone());
        }
        Self::new(shape, StrataMap::checked(materials, by_cell)?)
    }
}
