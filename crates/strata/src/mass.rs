use std::iter::Sum;

use glam::{DMat3, DMat4, DVec3};

use crate::map::StrataMap;
use crate::shape::{Ray, Shape};

/// What physics needs of a body. Sum those of a character and its equipment, each [`placed`](Self::placed).
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Mass {
    /// In kilograms.
    pub kg: f64,
    /// The centre of mass.
    pub center: [f64; 3],
    /// The inertia tensor about `center`, in kg m².
    pub inertia: [[f64; 3]; 3],
}

/// Mass times 1, x and x xᵀ, which add up and transform simply.
#[derive(Clone, Copy)]
struct Moments {
    kg: f64,
    first: DVec3,
    second: DMat3,
}

fn outer(point: DVec3) -> DMat3 {
    DMat3::from_cols(point * point.x, point * point.y, point * point.z)
}

fn trace(matrix: DMat3) -> f64 {
    matrix.x_axis.x + matrix.y_axis.y + matrix.z_axis.z
}

impl Moments {
    const ZERO: Self = Self { kg: 0.0, first: DVec3::ZERO, second: DMat3::ZERO };

    fn add(&mut self, kg: f64, at: DVec3) {
        self.kg += kg;
        self.first += at * kg;
        self.second += outer(at) * kg;
    }

    fn mass(self) -> Mass {
        let center = if self.kg > 0.0 { self.first / self.kg } else { DVec3::ZERO };
        Mass::spread_about(self.kg, center, self.second - outer(center) * self.kg)
    }
}

impl Mass {
    fn spread_about(kg: f64, center: DVec3, spread: DMat3) -> Self {
        Self { kg, center: center.into(), inertia: (DMat3::IDENTITY * trace(spread) - spread).to_cols_array_2d() }
    }

    /// The second moment about the centre.
    fn spread(&self) -> DMat3 {
        let inertia = DMat3::from_cols_array_2d(&self.inertia);
        DMat3::IDENTITY * (trace(inertia) / 2.0) - inertia
    }

    /// After a node's transform, given column by column as glTF does. A scale changes the mass with the volume.
    #[must_use]
    pub fn placed(&self, matrix: &[f64; 16]) -> Self {
        let matrix = DMat4::from_cols_array(matrix);
        let linear = DMat3::from_mat4(matrix);
        let (growth, center) = (linear.determinant().abs(), matrix.transform_point3(self.center.into()));
        Self::spread_about(self.kg * growth, center, linear * self.spread() * linear.transpose() * growth)
    }

    /// By Gauss-Legendre quadrature in each layer of each cell. Points are linear in depth, so three samples of it
    /// are exact.
    pub(crate) fn of(shape: &Shape, map: &StrataMap) -> Self {
        const ACROSS: [f64; 2] = [0.211_324_865_405_187_1, 0.788_675_134_594_812_9];
        const THROUGH: [(f64, f64); 3] =
            [(0.112_701_665_379_258_3, 5.0 / 18.0), (0.5, 8.0 / 18.0), (0.887_298_334_620_741_7, 5.0 / 18.0)];
        const NUDGE: f64 = 1e-7;
        let side = StrataMap::SIDE as f64;
        let densities: Vec<f64> = map.materials().iter().map(|material| material.properties().density).collect();
        let mut moments = Moments::ZERO;
        for cell in StrataMap::cells() {
            for (aside, ahead) in ACROSS.into_iter().flat_map(|aside| ACROSS.map(|ahead| (aside, ahead))) {
                let (u, v) = ((cell.0 as f64 + aside) / side, (cell.1 as f64 + ahead) / side);
                let Ray { core, reach } = shape.ray(u, v);
                let slope =
                    |nudged: Ray| Ray { core: (nudged.core - core) / NUDGE, reach: (nudged.reach - reach) / NUDGE };
                let by_u = slope(shape.ray(u + NUDGE, v));
                let by_v = slope(shape.ray(u, v + NUDGE));
                let mut under = 0.0;
                for layer in map.stack(cell) {
                    let kg = densities[usize::from(layer.material)] * layer.depth / (4.0 * side * side);
                    for (share, weight) in THROUGH {
                        let depth = under + layer.depth * share;
                        let volume = by_u.at(depth).cross(by_v.at(depth)).dot(reach);
                        moments.add(kg * weight * volume, core + reach * depth);
                    }
                    under += layer.depth;
                }
            }
        }
        moments.mass()
    }
}

/// Where two parts share space, both count.
impl Sum for Mass {
    fn sum<I: Iterator<Item = Self>>(masses: I) -> Self {
        let mut moments = Moments::ZERO;
        for mass in masses {
            moments.add(mass.kg, mass.center.into());
            moments.second += mass.spread();
        }
        moments.mass()
    }
}
