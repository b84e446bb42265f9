use std::f64::consts::{FRAC_PI_2, PI, TAU};

use glam::{DVec2, DVec3, dvec2, dvec3};
use serde::{Deserialize, Serialize};

use crate::error::{Error, within};

/// The share of V that a capsule's cap or a blade's point takes, so that no cell has a bend in it.
const END: f64 = 0.25;

/// Maps U, V and depth to a point, one to one. Depth 0 is the core, and 1 is the surface at the given size.
///
/// A long shape stands along +Y from the origin. On it and on a sphere, V runs upward, and U runs round from the
/// back, with the front (+Z) at 0.5.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
#[non_exhaustive]
pub enum Shape {
    /// Its core is its axis.
    Cylinder {
        /// At depth 1.
        radius: f64,
        /// Along Y.
        length: f64,
    },
    /// A cylinder with round caps. Each cap takes a quarter of V.
    Capsule {
        /// At depth 1.
        radius: f64,
        /// Between the centres of the caps.
        length: f64,
    },
    /// Centred on the origin.
    Sphere {
        /// At depth 1.
        radius: f64,
    },
    /// Its surface is the face at +Z, and the middle of its back is the origin.
    Box {
        /// Along X, as U runs.
        width: f64,
        /// Along Y, as V runs.
        height: f64,
        /// Along Z, from the core to the surface.
        depth: f64,
    },
    /// Its surface is the top, and the middle of its base is the origin.
    Terrain {
        /// Along X, as U runs.
        width: f64,
        /// Along Y, from the core to the surface.
        height: f64,
        /// Along Z. V runs towards -Z.
        depth: f64,
    },
    /// Its section has four corners.
    Blade {
        /// Along X.
        width: f64,
        /// Along Y, with the point.
        length: f64,
        /// Along Z, at the ridge.
        thickness: f64,
        /// With 1 the edge is at +X, and with 2 there is one at -X too.
        edges: u8,
        /// How much of the length tapers to a point, which takes a quarter of V. With 0 the head is flat.
        point: f64,
    },
}

/// The line through a shape at one U and V.
#[derive(Clone, Copy)]
pub(crate) struct Ray {
    /// The point at depth 0.
    pub(crate) core: DVec3,
    /// From there to depth 1.
    pub(crate) reach: DVec3,
}

impl Ray {
    pub(crate) fn at(self, depth: f64) -> DVec3 {
        self.core + self.reach * depth
    }
}

/// The direction at U round the Y axis and at an angle above the level.
fn direction(u: f64, rise: f64) -> DVec3 {
    let ((sin, cos), (up, out)) = (libm::sincos(TAU * (u - 0.5)), libm::sincos(rise));
    dvec3(sin * out, up, cos * out)
}

/// The U and the angle of a [`direction`].
fn bearing(offset: DVec3) -> (f64, f64) {
    (libm::atan2(offset.x, offset.z) / TAU + 0.5, libm::atan2(offset.y, libm::hypot(offset.x, offset.z)))
}

/// The X and Z of a blade's section at each quarter of U.
fn section(width: f64, thickness: f64, edges: u8) -> [DVec2; 5] {
    let (spine, ridge) = if edges == 1 { (-width / 4.0, -width / 4.0) } else { (-width / 2.0, 0.0) };
    let back = dvec2(ridge, -thickness / 2.0);
    [back, dvec2(spine, 0.0), dvec2(ridge, thickness / 2.0), dvec2(spine + width, 0.0), back]
}

/// The U of a point in a blade's [`section`], and its share of the way from the axis to the rim.
fn locate_in_section(corners: [DVec2; 5], point: DVec2) -> (f64, f64) {
    for side in 0..4 {
        let (from, to) = (corners[side], corners[side + 1]);
        let share = point.perp_dot(to - from) / from.perp_dot(to - from);
        let along = from.perp_dot(point) / from.perp_dot(to) / share;
        if share > 0.0 && (-1e-9..=1.0 + 1e-9).contains(&along) {
            return ((side as f64 + along) / 4.0, share);
        }
    }
    (0.5, 0.0)
}

impl Shape {
    /// The point at U, V and depth.
    pub fn point(&self, [u, v, depth]: [f64; 3]) -> [f64; 3] {
        self.ray(u, v).at(depth).into()
    }

    pub(crate) fn ray(&self, u: f64, v: f64) -> Ray {
        let (core, reach) = match *self {
            Self::Cylinder { radius, length } => (DVec3::Y * length * v, direction(u, 0.0) * radius),
            Self::Capsule { radius, length } => {
                let along = v.clamp(END, 1.0 - END);
                let core = DVec3::Y * length * (along - END) / (1.0 - 2.0 * END);
                (core, direction(u, (v - along) / END * FRAC_PI_2) * radius)
            }
            Self::Sphere { radius } => (DVec3::ZERO, direction(u, (v - 0.5) * PI) * radius),
            Self::Box { width, height, depth } => (dvec3((u - 0.5) * width, (v - 0.5) * height, 0.0), DVec3::Z * depth),
            Self::Terrain { width, height, depth } => {
                (dvec3((u - 0.5) * width, 0.0, (0.5 - v) * depth), DVec3::Y * height)
            }
            Self::Blade { width, length, thickness, edges, point } => {
                let (corners, side) = (section(width, thickness, edges), ((u * 4.0) as usize).min(3));
                let rim = corners[side].lerp(corners[side + 1], u * 4.0 - side as f64);
                let shoulder = if point > 0.0 { 1.0 - END } else { 1.0 };
                let tapered = (v - shoulder).max(0.0) / END;
                let height = v.min(shoulder) / shoulder * (length - point) + tapered * point;
                (DVec3::Y * height, dvec3(rim.x, 0.0, rim.y) * (1.0 - tapered))
            }
        };
        Ray { core, reach }
    }

    /// The U, V and depth of a point, at any depth. There are none past an open end or side, or behind the back.
    pub fn locate(&self, point: [f64; 3]) -> Option<[f64; 3]> {
        let at = DVec3::from(point);
        let [u, v, depth] = match *self {
            Self::Cylinder { radius, length } => [bearing(at).0, at.y / length, libm::hypot(at.x, at.z) / radius],
            Self::Capsule { radius, length } => {
                let height = at.y.max(0.0).min(length);
                let offset = at - DVec3::Y * height;
                let (u, rise) = bearing(offset);
                [u, END + height / length * (1.0 - 2.0 * END) + rise / FRAC_PI_2 * END, offset.length() / radius]
            }
            Self::Sphere { radius } => {
                let (u, rise) = bearing(at);
                [u, rise / PI + 0.5, at.length() / radius]
            }
            Self::Box { width, height, depth } => [at.x / width + 0.5, at.y / height + 0.5, at.z / depth],
            Self::Terrain { width, height, depth } => [at.x / width + 0.5, 0.5 - at.z / depth, at.y / height],
            Self::Blade { width, length, thickness, edges, point } => {
                let (u, share) = locate_in_section(section(width, thickness, edges), dvec2(at.x, at.z));
                if point > 0.0 {
                    let tapered = (at.y - (length - point)).max(0.0) / point;
                    let v = (at.y / (length - point)).min(1.0) * (1.0 - END) + tapered * END;
                    [u, v, share / (1.0 - tapered).max(f64::EPSILON)]
                } else {
                    [u, at.y / length, share]
                }
            }
        };
        // A point of a mesh's rim is a little outside, once it has been an `f32`.
        let inside = |share: f64| (-1e-6..=1.0 + 1e-6).contains(&share).then(|| share.clamp(0.0, 1.0));
        (at.is_finite() && depth >= -1e-6).then_some([inside(u)?, inside(v)?, depth.max(0.0)])
    }

    /// Whether U = 1 is U = 0 again.
    pub fn wraps(&self) -> bool {
        !matches!(self, Self::Box { .. } | Self::Terrain { .. })
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        let sizes: &[(&str, f64)] = match *self {
            Self::Cylinder { radius, length } | Self::Capsule { radius, length } => {
                &[("radius", radius), ("length", length)]
            }
            Self::Sphere { radius } => &[("radius", radius)],
            Self::Box { width, height, depth } | Self::Terrain { width, height, depth } => {
                &[("width", width), ("height", height), ("depth", depth)]
            }
            Self::Blade { width, length, thickness, .. } => {
                &[("width", width), ("length", length), ("thickness", thickness)]
            }
        };
        for (name, size) in sizes {
            within(&format!("the shape's {name}"), *size, 1e-4, 1e5)?;
        }
        match *self {
            Self::Blade { edges: 0 | 3.., .. } => Err(Error("a blade has one edge or two".into())),
            Self::Blade { length, point, .. } if !(0.0..length).contains(&point) => {
                Err(Error(format!("a blade's point is {point}, and must be from 0 to less than its length")))
            }
            _ => Ok(()),
        }
    }
}
