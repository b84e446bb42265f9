use geometry::{DMat4, DQuat, DVec3, EulerRot, Mesh, dvec2, shapes};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::noise::Rng;
use crate::parameters::{Count, Share, Signed, Size, vector};

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Shape {
    /// A box of this width, height and depth.
    #[serde(rename = "box")]
    cuboid: Option<[Size; 3]>,
    /// An upright cylinder of this radius and height.
    cylinder: Option<[Size; 2]>,
    /// A sphere with these radii along X, Y and Z.
    sphere: Option<[Size; 3]>,
    /// A cylinder's radius at the top, if it tapers.
    top: Option<Size>,
    /// Of a cylinder or sphere. The default is 12.
    sides: Option<Count<3, 128>>,
    /// Where its middle is.
    #[serde(default)]
    at: [Signed; 3],
    /// Degrees about X, then Y, then Z.
    #[serde(default)]
    turn: [Signed; 3],
    /// How many copies there are. The default is 1.
    count: Option<Count<1, 256>>,
    /// From each copy to the next.
    #[serde(default)]
    step: [Signed; 3],
    /// The most that each copy is moved by chance, along each axis.
    #[serde(default)]
    jitter: [Share; 3],
    /// The node that it is in, whose name gives its role. The default is the file's name.
    pub(super) node: Option<String>,
    /// One of `materials`, or "" for none.
    pub(super) material: Option<String>,
    /// The joint that moves it.
    pub(super) joint: Option<String>,
}

pub(super) fn turn(degrees: [Signed; 3]) -> DQuat {
    let [x, y, z] = degrees.map(|angle| angle.0.to_radians());
    DQuat::from_euler(EulerRot::ZYX, z, y, x)
}

impl Shape {
    pub(super) fn has_one_kind(&self) -> bool {
        let kinds = [self.cuboid.is_some(), self.cylinder.is_some(), self.sphere.is_some()];
        kinds.into_iter().filter(|&is_given| is_given).count() == 1
    }

    /// The cosine of the sharpest edge that is shaded smooth.
    pub(super) fn crease(&self) -> f64 {
        if self.sphere.is_some() { -1.0 } else { 0.45 }
    }

    fn copies(&self) -> u32 {
        self.count.map_or(1, |count| count.0)
    }

    /// Of all its copies, without making them.
    pub(super) fn triangles(&self) -> usize {
        self.one_copy().triangles.len() * self.copies() as usize
    }

    /// Centred on the origin.
    fn one_copy(&self) -> Mesh {
        let sides = self.sides.map_or(12, |sides| sides.0);
        if let Some(size) = self.cuboid {
            return shapes::cuboid(DVec3::ZERO, vector(size));
        }
        if let Some([radius, height]) = self.cylinder {
            let half = height.0 / 2.0;
            let rings = [dvec2(radius.0, -half), dvec2(self.top.unwrap_or(radius).0, half)];
            return shapes::lathe(-half, &rings, half, sides);
        }
        shapes::sphere(1.0, sides).transformed(&DMat4::from_scale(self.sphere.map_or(DVec3::ONE, vector)))
    }

    pub(super) fn mesh(&self, rng: &mut Rng) -> Mesh {
        let one = self.one_copy();
        let mut all = Mesh::default();
        for copy in 0..self.copies() {
            let at = vector(self.at) + vector(self.step) * f64::from(copy) + vector(self.jitter) * rng.in_cube();
            all.append(&one.clone().transformed(&DMat4::from_rotation_translation(turn(self.turn), at)));
        }
        all
    }
}
