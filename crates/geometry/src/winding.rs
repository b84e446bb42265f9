//! Generalised winding numbers, with far triangles summed as dipoles (Barill et al., 2018).

use std::f64::consts::PI;

use glam::DVec3;

use crate::{Surface, triangle};

/// What the triangles under a BVH node look like from far away.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Dipole {
    area: f64,
    center: DVec3,
    area_normal: DVec3,
    radius_squared: f64,
}

/// A node stands in for its triangles from this many of its radii away.
const FAR_RADII: f64 = 3.0;
/// An estimate this near to a half is summed again exactly.
const DOUBT: f64 = 0.15;

impl Surface {
    /// 1 inside a closed surface that faces out, -1 inside one that faces in, and 0 outside.
    /// It is approximate, except near plus or minus a half, where verdicts turn.
    pub fn winding(&self, point: DVec3) -> f64 {
        if self.triangles.is_empty() {
            return 0.0;
        }
        let estimate = self.solid_angle_under(0, point, self.dipoles.get_or_init(|| self.sum_dipoles())) / (4.0 * PI);
        if (estimate.abs() - 0.5).abs() > DOUBT {
            return estimate;
        }
        self.triangles.iter().map(|triangle| triangle::solid_angle(triangle, point)).sum::<f64>() / (4.0 * PI)
    }

    pub fn encloses(&self, point: DVec3) -> bool {
        self.bounds().contains(point) && self.winding(point) > 0.5
    }

    fn solid_angle_under(&self, index: usize, point: DVec3, dipoles: &[Dipole]) -> f64 {
        let (node, dipole) = (&self.bvh.nodes[index], &dipoles[index]);
        let offset = dipole.center - point;
        let distance_squared = offset.length_squared();
        if distance_squared > FAR_RADII * FAR_RADII * dipole.radius_squared {
            return offset.dot(dipole.area_normal) / (distance_squared * distance_squared.sqrt());
        }
        match node.children() {
            Some(children) => children.iter().map(|&child| self.solid_angle_under(child, point, dipoles)).sum(),
            None => self.bvh.items(node).map(|item| triangle::solid_angle(&self.triangles[item], point)).sum(),
        }
    }

    fn sum_dipoles(&self) -> Vec<Dipole> {
        let mut dipoles = vec![Dipole::default(); self.bvh.nodes.len()];
        for (index, node) in self.bvh.nodes.iter().enumerate().rev() {
            let mut sum = Dipole::default();
            let mut add = |area: f64, center: DVec3, area_normal: DVec3| {
                sum.area += area;
                sum.center += center * area;
                sum.area_normal += area_normal;
            };
            if let Some(children) = node.children() {
                children.iter().map(|&child| dipoles[child]).for_each(|d| add(d.area, d.center, d.area_normal));
            } else {
                for one in self.bvh.items(node).map(|item| &self.triangles[item]) {
                    add(triangle::area(one), triangle::center(one), triangle::normal(one) * 0.5);
                }
            }
            sum.center = if sum.area > 0.0 { sum.center / sum.area } else { node.bounds.center() };
            sum.radius_squared = (sum.center - node.bounds.min).max(node.bounds.max - sum.center).length_squared();
            dipoles[index] = sum;
        }
        dipoles
    }
}
