//! Closed meshes that face outward.

use std::f64::consts::{PI, TAU};

use glam::{DVec2, DVec3, dvec2, dvec3};

use crate::mesh::Mesh;

/// The corners of each face of a cube, anticlockwise from outside. A corner's bits are its X, Y and Z.
pub(crate) const CUBE_FACES: [[u32; 4]; 6] =
    [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];

pub fn cuboid(center: DVec3, size: DVec3) -> Mesh {
    let corner = |bits: u32| dvec3(f64::from(bits & 1), f64::from(bits >> 1 & 1), f64::from(bits >> 2)) - 0.5;
    Mesh {
        positions: (0..8).map(|bits| center + corner(bits) * size).collect(),
        triangles: CUBE_FACES.iter().flat_map(|&[a, b, c, d]| [[a, b, c], [a, c, d]]).collect(),
    }
}

/// Turns rings of (radius, height) about the Y axis, bottom first, and closes each end at a point on the axis.
pub fn lathe(bottom: f64, rings: &[DVec2], top: f64, sides: u32) -> Mesh {
    let mut mesh = Mesh { positions: vec![DVec3::Y * bottom, DVec3::Y * top], triangles: Vec::new() };
    for ring in rings {
        mesh.positions.extend((0..sides).map(|side| {
            let (sin, cos) = libm::sincos(TAU * f64::from(side) / f64::from(sides));
            dvec3(ring.x * sin, ring.y, ring.x * cos)
        }));
    }
    let Some(last) = (rings.len() as u32).checked_sub(1) else { return Mesh::default() };
    let at = |ring: u32, side: u32| 2 + ring * sides + side % sides;
    for side in 0..sides {
        mesh.triangles.push([0, at(0, side + 1), at(0, side)]);
        for ring in 0..last {
            mesh.triangles.push([at(ring, side), at(ring, side + 1), at(ring + 1, side + 1)]);
            mesh.triangles.push([at(ring, side), at(ring + 1, side + 1), at(ring + 1, side)]);
        }
        mesh.triangles.push([1, at(last, side), at(last, side + 1)]);
    }
    mesh
}

/// Upright, and centred on the origin.
pub fn cylinder(radius: f64, height: f64, sides: u32) -> Mesh {
    let half = height / 2.0;
    lathe(-half, &[dvec2(radius, -half), dvec2(radius, half)], half, sides)
}

/// Centred on the origin, with half as many bands as `sides`.
pub fn sphere(radius: f64, sides: u32) -> Mesh {
    let bands = (sides / 2).max(2);
    let ring = |band: u32| {
        let (sin, cos) = libm::sincos(PI * f64::from(band) / f64::from(bands));
        dvec2(sin, -cos) * radius
    };
    lathe(-radius, &(1..bands).map(ring).collect::<Vec<_>>(), radius, sides)
}
