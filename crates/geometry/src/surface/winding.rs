//! Generalised winding numbers, with far triangles summed as dipoles (Barill et al., 2018).

use std::f64::consts::PI;

use glam::DVec3;

use super::Surface;
use crate::triangle;

/// What the triangles under a BVH node look like from far away.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Dipole {
    area: f64,
    center: DVec3,
    area_normal: DVec3,
    radius_squared: f64,
}

impl Dipole {
    /// Until the sum is complete, `center` is weighted by area.
    fn add(&mut self, area: f64, center: DVec3, area_normal: DVec3) {
        self.area += area;
        self.center += center * area;
        self.area_normal += area_normal;
    }
}

/// A node stands in for its triangles from this many of its radii away.
const FAR_RADII: f64 = 3.0;
/// The same, for a second and closer estimate.
const FINE_RADII: f64 = 8.0;
/// An estimate this near to a threshold is summed again.
const DOUBT: f64 = 0.15;

impl Surface {
    /// 1 inside a closed surface that faces out, -1 inside one that faces in, and 0 outside.
    /// It is approximate, except near plus or minus a half, where verdicts turn.
    pub fn winding(&self, point: DVec3) -> f64 {
        let estimate = self.estimate_winding(point, FAR_RADII);
        if (estimate.abs() - 0.5).abs() > DOUBT {
            return estimate;
        }
        self.triangles.iter().map(|triangle| triangle::solid_angle(triangle, point)).sum::<f64>() / (4.0 * PI)
    }

    pub fn encloses(&self, point: DVec3) -> bool {
        self.bounds().contains(point) && self.winding(point) > 0.5
    }

    /// Whether the winding number is above a threshold. It never sums every triangle, so it suits a query for each
    /// vertex of another surface, and may be wrong within about 0.01 of the threshold.
    pub(super) fn winds_above(&self, point: DVec3, threshold: f64) -> bool {
        let estimate = self.estimate_winding(point, FAR_RADII);
        if (estimate - threshold).abs() > DOUBT {
            return estimate > threshold;
        }
        self.estimate_winding(point, FINE_RADII) > threshold
    }

    fn estimate_winding(&self, point: DVec3, far_radii: f64) -> f64 {
        if self.triangles.is_empty() {
            return 0.0;
        }
        self.solid_angle_under(0, point, far_radii, self.dipoles.get_or_init(|| self.sum_dipoles())) / (4.0 * PI)
    }

    fn solid_angle_under(&self, index: usize, point: DVec3, far_radii: f64, dipoles: &[Dipole]) -> f64 {
        let (node, dipole) = (&self.bvh.nodes[index], &dipoles[index]);
        let offset = dipole.center - point;
        let distance_squared = offset.length_squared();
        if distance_squared > far_radii * far_radii * dipole.radius_squared {
            return offset.dot(dipole.area_normal) / (distance_squared * distance_squared.sqrt());
        }
        match node.children() {
            Some(children) => {
                children.iter().map(|&child| self.solid_angle_under(child, point, far_radii, dipoles)).sum()
            }
            None => self.bvh.items(node).map(|item| triangle::solid_angle(&self.triangles[item], point)).sum(),
        }
    }

    fn sum_dipoles(&self) -> Vec<Dipole> {
        let mut dipoles = vec![Dipole::default(); self.bvh.nodes.len()];
        for (index, node) in self.bvh.nodes.iter().enumerate().rev() {
            let mut sum = Dipole::default();
            if let Some(children) = node.children() {
                for child in children {
                    sum.add(dipoles[child].area, dipoles[child].center, dipoles[child].area_normal);
                }
            } else {
                for one in self.bvh.items(node).map(|item| &self.triangles[item]) {
                    sum.add(triangle::area(one), triangle::center(one), triangle::normal(one) * 0.5);
                }
            }
            sum.center = if sum.area > 0.0 { sum.center / sum.area } else { node.bounds.center() };
            sum.radius_squared = (sum.center - node.bounds.min).max(node.bounds.max - sum.center).length_squared();
            dipoles[index] = sum;
        }
        dipoles
    }
}
