//! A model's joints, and the bones between them.

use geometry::{Bounds, DVec3};
use model::Model;

use crate::canvas::WHITE;
use crate::view::View;

/// More would be a blur.
const MAX_JOINTS: usize = 2000;

pub(crate) struct Skeleton {
    /// From each joint's parent to the joint. A root's has no length.
    bones: Vec<[DVec3; 2]>,
}

impl Skeleton {
    /// In a model with no skin, the nodes stand for joints.
    pub(crate) fn of(model: &Model) -> Self {
        let has_skin = model.nodes.iter().any(|node| node.is_joint);
        let mut bones = Vec::new();
        for (index, node) in model.nodes.iter().enumerate() {
            let is_shown = if has_skin { node.is_joint } else { node.in_scene };
            if is_shown && bones.len() < MAX_JOINTS {
                let parent = if has_skin { model.joint_parent(index) } else { node.parent };
                bones.push([model.nodes[parent.unwrap_or(index)].position(), node.position()]);
            }
        }
        Self { bones }
    }

    pub(crate) fn bounds(&self) -> Bounds {
        Bounds::of(self.bones.iter().flatten().copied())
    }

    pub(crate) fn draw(&self, view: &mut View) {
        view.lines(&self.bones, 1.2, WHITE);
        let joints: Vec<[DVec3; 2]> = self.bones.iter().map(|&[_, joint]| [joint, joint]).collect();
        view.lines(&joints, 4.0, WHITE);
    }
}
