//! Clips, and the model as they pose it. Nothing here is worked out until it is asked for.

mod clip;
mod influences;
mod points;
mod track;

use std::sync::Arc;

use geometry::{DMat4, DVec3};

pub use self::clip::Clip;
pub use self::influences::{Influence, Influences};
pub use self::points::{PartSpan, Points};
use crate::limits::Allowance;
use crate::problem::Problem;
use crate::scene::Model;
use crate::scene::place::{self, FARTHEST_M};

/// Where each node is at one time, and its morph weights. The lists go by node.
#[derive(Clone, Debug)]
pub struct Pose {
    pub local: Vec<DMat4>,
    pub world: Vec<DMat4>,
    weights: Vec<Option<Arc<[f64]>>>,
}

impl Pose {
    pub fn position(&self, node: usize) -> DVec3 {
        self.world[node].w_axis.truncate()
    }

    /// A morph target past the end of these has the weight 0.
    pub fn weights(&self, node: usize) -> &[f64] {
        self.weights[node].as_deref().unwrap_or_default()
    }

    fn update_world(&mut self, model: &Model) {
        for &node in &model.parents_first {
            let world = match model.nodes[node].parent {
                Some(parent) => self.world[parent] * self.local[node],
                None => self.local[node],
            };
            // A chain of huge scales would overflow into NaN, which passes every limit. Far away fails them.
            let reach =
                (world.x_axis.abs() + world.y_axis.abs() + world.z_axis.abs() + world.w_axis.abs()).element_sum();
            self.world[node] =
                if reach < FARTHEST_M { world } else { DMat4::from_translation(DVec3::splat(-FARTHEST_M)) };
        }
    }
}

impl Model {
    pub fn rest_pose(&self) -> Pose {
        Pose {
            local: self.nodes.iter().map(|node| node.local).collect(),
            world: self.nodes.iter().map(|node| node.world).collect(),
            weights: self.nodes.iter().map(|node| node.weights.clone()).collect(),
        }
    }

    /// The whole model in a pose, with the same parts and numbering. To pose it many times, use [`Model::points`].
    pub fn posed(&self, pose: &Pose) -> Result<Self, Problem> {
        let mut nodes = self.nodes.clone();
        for (index, node) in nodes.iter_mut().enumerate() {
            node.local = pose.local[index];
            node.world = pose.world[index];
            node.weights = pose.weights[index].clone();
        }
        let parts = place::all(&self.document, &nodes, &self.limits, &mut Allowance::new(&self.limits))?;
        Ok(Self {
            format: self.format,
            nodes,
            parts,
            materials: self.materials.clone(),
            document: Arc::clone(&self.document),
            parents_first: self.parents_first.clone(),
            limits: self.limits,
        })
    }

    /// The nodes that any skin lists, parents first.
    pub fn joints(&self) -> Vec<usize> {
        self.parents_first.iter().copied().filter(|&node| self.nodes[node].is_joint).collect()
    }

    /// The nearest joint above a node.
    pub fn joint_parent(&self, node: usize) -> Option<usize> {
        let mut above = self.nodes[node].parent?;
        while !self.nodes[above].is_joint {
            above = self.nodes[above].parent?;
        }
        Some(above)
    }
}
