use crate::error::{Error, within};
use crate::material::Material;

/// A column along U and a row along V, each from 0.
pub type Cell = (usize, usize);

/// An index has four bits.
const MOST_MATERIALS: usize = 16;
const MOST_LAYERS: usize = 16;
pub(crate) const CELLS: usize = StrataMap::SIDE * StrataMap::SIDE;

/// One material in one cell.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Layer {
    /// An index into [`StrataMap::materials`], under 16.
    pub material: u8,
    /// From 0 to 1, as a share of the way from the shape's core to its surface.
    pub depth: f64,
}

/// A grid over a shape's U and V, with a stack of layers in each cell. The default has no layers.
#[derive(Clone, Debug, PartialEq)]
pub struct StrataMap {
    materials: Vec<Material>,
    /// Row by row.
    pub(crate) stacks: Vec<Vec<Layer>>,
}

impl Default for StrataMap {
    fn default() -> Self {
        Self { materials: Vec::new(), stacks: vec![Vec::new(); CELLS] }
    }
}

impl StrataMap {
    /// The number of cells along U, and along V.
    pub const SIDE: usize = 32;

    /// One material that fills the shape.
    pub fn of(material: Material) -> Result<Self, Error> {
        let mut map = Self::default();
        map.add(material, |_| 1.0)?;
        Ok(map)
    }

    /// Lays a material on top, with this depth in each cell. A depth of 0 adds no layer there.
    ///
    /// A stack may pass a total of 1, as clothes stand out past a body. After an error the map is as it was.
    pub fn add(&mut self, material: Material, depth: impl Fn(Cell) -> f64) -> Result<(), Error> {
        let mut map = self.clone();
        let index = map.materials.iter().position(|known| *known == material).unwrap_or(map.materials.len());
        if index == map.materials.len() {
            map.materials.push(material);
        }
        for (cell, stack) in Self::cells().zip(&mut map.stacks) {
            let depth = depth(cell);
            if depth != 0.0 {
                stack.push(Layer { material: index as u8, depth });
            }
        }
        *self = Self::checked(map.materials, map.stacks)?;
        Ok(())
    }

    pub(crate) fn checked(materials: Vec<Material>, stacks: Vec<Vec<Layer>>) -> Result<Self, Error> {
        if materials.len() > MOST_MATERIALS {
            return Err(Error(format!("there are {} materials, and the most is {MOST_MATERIALS}", materials.len())));
        }
        for (index, material) in materials.iter().enumerate() {
            material.check()?;
            if materials[..index].iter().any(|earlier| earlier.name == material.name) {
                return Err(Error(format!("two materials are called `{}`", material.name)));
            }
        }
        for stack in &stacks {
            check_stack(stack, materials.len())?;
        }
        Ok(Self { materials, stacks })
    }

    /// Every cell, row by row.
    pub fn cells() -> impl Iterator<Item = Cell> + Clone {
        (0..CELLS).map(|index| (index % Self::SIDE, index / Self::SIDE))
    }

    /// What the layers index.
    pub fn materials(&self) -> &[Material] {
        &self.materials
    }

    /// From the core outward, so the last layer gives the look. It is empty outside the grid.
    pub fn stack(&self, (column, row): Cell) -> &[Layer] {
        if column < Self::SIDE && row < Self::SIDE { &self.stacks[row * Self::SIDE + column] } else { &[] }
    }

    /// The total depth of a cell, which is the height of its surface.
    pub fn depth(&self, cell: Cell) -> f64 {
        self.stack(cell).iter().map(|layer| layer.depth).sum()
    }
}

pub(crate) fn check_stack(stack: &[Layer], materials: usize) -> Result<(), Error> {
    if stack.len() > MOST_LAYERS {
        return Err(Error(format!("a stack has {} layers, and the most is {MOST_LAYERS}", stack.len())));
    }
    for layer in stack {
        if usize::from(layer.material) >= materials {
            return Err(Error(format!("a layer uses material {}, and the list has {materials}", layer.material)));
        }
        within("a layer's depth", layer.depth, 0.0, 1.0)?;
    }
    Ok(())
}
