mod stored;

use glam::DVec3;
use serde::{Deserialize, Serialize};

use self::stored::Stored;
use crate::error::Error;
use crate::map::{Cell, Layer, StrataMap};
use crate::mass::Mass;
use crate::shape::Shape;

const SIDE: usize = StrataMap::SIDE;

/// A shape, and what it is made of.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Stored", into = "Stored")]
pub struct Part {
    shape: Shape,
    map: StrataMap,
}

/// A cell where a material has a gap.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct WeakPoint {
    /// Its place in the map.
    pub cell: Cell,
    /// The middle of what lies bare there.
    pub position: [f64; 3],
    /// The shape's outward direction, of length 1.
    pub normal: [f64; 3],
}

impl Part {
    /// Fails if the shape has an impossible size.
    pub fn new(shape: Shape, map: StrataMap) -> Result<Self, Error> {
        shape.check()?;
        Ok(Self { shape, map })
    }

    /// What the map is laid over.
    pub fn shape(&self) -> &Shape {
        &self.shape
    }

    /// The layers.
    pub fn map(&self) -> &StrataMap {
        &self.map
    }

    /// Of all the layers. It is worked out on each call, so keep it.
    pub fn mass(&self) -> Mass {
        Mass::of(&self.shape, &self.map)
    }

    /// The stack that a point is in or over, from the core outward. See [`Shape::locate`] for where there is none.
    pub fn stack_under(&self, point: [f64; 3]) -> Option<&[Layer]> {
        let [column, row, _] = self.shape.locate(point)?.map(|share| ((share * SIDE as f64) as usize).min(SIDE - 1));
        Some(self.map.stack((column, row)))
    }

    /// The cells that lack a material, and have it on both sides along U or along V. So a visor's slit is a gap, and
    /// the neck below the helmet's rim is not. Fails if the map has no material of that name.
    pub fn weak_points(&self, material: &str) -> Result<Vec<WeakPoint>, Error> {
        let index = self.map.materials().iter().position(|known| known.name == material);
        let index = index.ok_or_else(|| Error(format!("the map has no material `{material}`")))?;
        let has = |cell: Cell| {
            self.map.stack(cell).iter().any(|layer| usize::from(layer.material) == index && layer.depth > 0.0)
        };
        let is_gap = |&(column, row): &Cell| {
            let (left, right) = ((0..column).any(|x| has((x, row))), (column..SIDE).any(|x| has((x, row))));
            let across = if self.shape.wraps() { left || right } else { left && right };
            across || ((0..row).any(|y| has((column, y))) && (row..SIDE).any(|y| has((column, y))))
        };
        Ok(StrataMap::cells().filter(|&cell| !has(cell)).filter(is_gap).map(|cell| self.weak_point(cell)).collect())
    }

    fn weak_point(&self, cell: Cell) -> WeakPoint {
        let at = |aside: f64, ahead: f64, depth: f64| {
            let [u, v] = [cell.0 as f64 + aside, cell.1 as f64 + ahead].map(|along| along / SIDE as f64);
            DVec3::from(self.shape.point([u, v, depth]))
        };
        let normal = (at(0.51, 0.5, 1.0) - at(0.49, 0.5, 1.0)).cross(at(0.5, 0.51, 1.0) - at(0.5, 0.49, 1.0));
        WeakPoint { cell, position: at(0.5, 0.5, self.map.depth(cell)).into(), normal: normal.normalize().into() }
    }
}
