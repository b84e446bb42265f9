//! Moves a file's units and axes out of its nodes and into its vertices.
//!
//! `ufbx` reaches metres and +Y up by turning and scaling each root node. That would make every node look rotated and
//! scaled. So each root's tree is re-expressed: nothing moves, and the nodes keep only what the artist gave them.

use std::f64::consts::FRAC_1_SQRT_2;

use geometry::{DMat3, DMat4, DQuat, DVec3};
use ufbx::{CoordinateAxis, Exporter};

/// From the axes of Blender and 3ds Max to glTF's.
const FROM_Z_UP: DQuat = DQuat::from_xyzw(-FRAC_1_SQRT_2, 0.0, 0.0, FRAC_1_SQRT_2);

/// From the space that the artist worked in to metres with +Y up.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Space {
    rotation: DQuat,
    /// The same rotation. It only swaps axes, so this is exact.
    axes: DMat3,
    scale: f64,
}

impl Space {
    /// For a child of the file's root, and all that is under it.
    ///
    /// Where the modelling program's units and axes are not the file's, its exporter either baked the difference into
    /// the meshes, or wrote it on each root node. The file does not say which, so take what leaves less on the node.
    pub(super) fn of(scene: &ufbx::Scene, root: &ufbx::Node) -> Self {
        let file = Self::new(quat(scene.metadata.root_rotation), scene.metadata.root_scale);
        let program = Self::of_program(scene, file);

        let own_scale = vec3(root.local_transform.scale).abs().max_element();
        let scale_left = |space: Self| (own_scale / space.scale).max(space.scale / own_scale);
        if scale_left(program) * 1.001 < scale_left(file) {
            return program;
        }
        let own_rotation = quat(root.local_transform.rotation);
        let nearness = |space: Self| own_rotation.dot(space.rotation).abs();
        if nearness(program) > nearness(file) { Self::new(program.rotation, file.scale) } else { file }
    }

    fn of_program(scene: &ufbx::Scene, file: Self) -> Self {
        // Blender does not record its own.
        if matches!(scene.metadata.exporter, Exporter::BlenderBinary | Exporter::BlenderAscii) {
            return Self::new(FROM_Z_UP, 1.0);
        }
        let settings = &scene.settings;
        let is_recorded = |name| ufbx::find_prop(&settings.props, name).is_some();
        let rotation = match settings.original_axis_up {
            up if up == settings.axes.up || !is_recorded("OriginalUpAxis") => file.rotation,
            CoordinateAxis::PositiveZ => FROM_Z_UP,
            CoordinateAxis::PositiveY => DQuat::IDENTITY,
            _ => file.rotation,
        };
        Self::new(
            rotation,
            if is_recorded("OriginalUnitScaleFactor") { settings.original_unit_meters } else { file.scale },
        )
    }

    fn new(rotation: DQuat, scale: f64) -> Self {
        let axes = DMat3::from_cols_array(&DMat3::from_quat(rotation).to_cols_array().map(f64::round));
        Self { rotation, axes, scale: if scale.is_normal() && scale > 0.0 { scale } else { 1.0 } }
    }

    pub(super) fn matrix(&self) -> DMat4 {
        DMat4::from_mat3(self.axes * self.scale)
    }

    pub(super) fn point(&self, point: ufbx::Vec3) -> DVec3 {
        self.direction(point) * self.scale
    }

    pub(super) fn direction(&self, direction: ufbx::Vec3) -> DVec3 {
        self.axes * vec3(direction)
    }
}

/// Re-expresses one node's transform, at rest or at a key.
#[derive(Clone, Copy, Debug)]
pub(super) struct NodeSpace {
    pub(super) space: Space,
    /// Its parent's space is the world's, which is converted already.
    pub(super) is_root: bool,
}

impl NodeSpace {
    pub(super) fn translation(&self, translation: ufbx::Vec3) -> DVec3 {
        if self.is_root { vec3(translation) } else { self.space.point(translation) }
    }

    pub(super) fn rotation(&self, rotation: ufbx::Quat) -> DQuat {
        let turned = quat(rotation) * self.space.rotation.inverse();
        if self.is_root { turned } else { self.space.rotation * turned }
    }

    pub(super) fn scale(&self, scale: ufbx::Vec3) -> DVec3 {
        let swapped = self.space.axes.abs() * vec3(scale);
        if self.is_root { swapped / self.space.scale } else { swapped }
    }
}

pub(super) fn vec3(vector: ufbx::Vec3) -> DVec3 {
    DVec3::new(vector.x, vector.y, vector.z)
}

fn quat(rotation: ufbx::Quat) -> DQuat {
    DQuat::from_xyzw(rotation.x, rotation.y, rotation.z, rotation.w)
}

pub(super) fn matrix(m: &ufbx::Matrix) -> DMat4 {
    DMat4::from_cols_array_2d(&[
        [m.m00, m.m10, m.m20, 0.0],
        [m.m01, m.m11, m.m21, 0.0],
        [m.m02, m.m12, m.m22, 0.0],
        [m.m03, m.m13, m.m23, 1.0],
    ])
}
