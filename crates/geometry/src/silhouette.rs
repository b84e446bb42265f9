//! What a grid of rays along Z passes through.

use glam::{DVec2, dvec2};

use crate::bounds::Bounds;
use crate::raster;
use crate::triangle::Triangle;

/// One ray through the middle of each cell.
#[derive(Clone, Debug)]
pub struct Silhouette {
    origin: DVec2,
    spacing: f64,
    columns: usize,
    open: Vec<bool>,
}

impl Silhouette {
    /// All open. `None` if it would take more than `most` rays.
    pub fn over(bounds: &Bounds, spacing: f64, most: usize) -> Option<Self> {
        let cells = (bounds.size().truncate() / spacing).round().max(DVec2::ONE);
        let origin = bounds.center().truncate() - cells * spacing / 2.0;
        if cells.element_product() > most as f64 {
            return None;
        }
        Some(Self { origin, spacing, columns: cells.x as usize, open: vec![true; cells.element_product() as usize] })
    }

    pub fn block(&mut self, triangles: impl IntoIterator<Item = Triangle>) {
        let (last_column, last_row) = (self.columns as i64 - 1, (self.open.len() / self.columns) as i64 - 1);
        for triangle in triangles {
            let flat = triangle.map(|corner| (corner.truncate() - self.origin) / self.spacing);
            let rows = raster::rows(&flat, 0.5);
            for row in (*rows.start()).max(0)..=(*rows.end()).min(last_row) {
                let Some(columns) = raster::columns(&flat, row, 0.5) else { continue };
                for column in (*columns.start()).max(0)..=(*columns.end()).min(last_column) {
                    self.open[row as usize * self.columns + column as usize] = false;
                }
            }
        }
    }

    fn middle(&self, cell: usize) -> DVec2 {
        self.origin + (dvec2((cell % self.columns) as f64, (cell / self.columns) as f64) + 0.5) * self.spacing
    }

    pub fn open_rays(&self) -> impl Iterator<Item = DVec2> + '_ {
        (0..self.open.len()).filter(|&cell| self.open[cell]).map(|cell| self.middle(cell))
    }

    /// The middle and diameter of the largest circle of open rays. It ends half a cell short of the nearest shut one.
    pub fn widest_hole(&self) -> Option<(DVec2, f64)> {
        let width = self.columns;
        // First the distance to a shut ray in the same column, where all beyond the grid is shut.
        let mut up_down = vec![0_usize; self.open.len()];
        for cell in (0..self.open.len()).filter(|&cell| self.open[cell]) {
            up_down[cell] = 1 + cell.checked_sub(width).map_or(0, |under| up_down[under]);
        }
        for cell in (0..self.open.len()).rev() {
            up_down[cell] = up_down[cell].min(1 + up_down.get(cell + width).unwrap_or(&0));
        }
        let (mut best, mut best_squared) = (None, 0);
        for cell in 0..self.open.len() {
            let column = cell % width;
            let mut squared = up_down[cell].min(column + 1).min(width - column).pow(2);
            let mut aside = 1;
            while aside * aside < squared && squared > best_squared {
                squared = squared.min(aside * aside + up_down[cell - aside].min(up_down[cell + aside]).pow(2));
                aside += 1;
            }
            if squared > best_squared {
                (best, best_squared) = (Some(cell), squared);
            }
        }
        best.map(|cell| (self.middle(cell), (2.0 * (best_squared as f64).sqrt() - 1.0) * self.spacing))
    }
}
