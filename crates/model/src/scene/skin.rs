//! A skin's joints, and the weights that bind a primitive's vertices to them.

use geometry::DMat4;
use gltf::json::accessor::Type;
use serde_json::Value;

use super::Primitive;
use super::mesh::{needed, vertex_data};
use crate::document::Document;
use crate::document::accessor::Accessor;
use crate::json::Json;
use crate::problem::Problem;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Joint {
    pub(crate) node: usize,
    pub(crate) inverse_bind: DMat4,
}

pub(crate) fn joints(document: &Document, skin: usize) -> Result<Vec<Joint>, Problem> {
    const BINDS: &str = "inverseBindMatrices";
    let json = &document.json["skins"][skin];
    let binds = if json.has(BINDS) { Some(needed(document, json, BINDS, Type::Mat4)?) } else { None };
    if json.damaged(&["joints"]).is_some() || binds.is_some_and(|binds| binds.count < json.list("joints").len()) {
        return Err(Problem::unreadable(format!("/skins/{skin}"), "the skin lacks a joint or its bind matrix"));
    }
    let mut joints = Vec::new();
    for (number, node) in json.indices("joints").enumerate() {
        let inverse_bind = match binds {
            Some(binds) => DMat4::from_cols_array(&std::array::from_fn(|cell| binds.raw(number, cell))),
            None => DMat4::IDENTITY,
        };
        joints.push(Joint { node, inverse_bind });
    }
    Ok(joints)
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct JointWeight {
    /// Its place in the skin's list, which may be too short for it.
    pub(crate) joint: usize,
    pub(crate) weight: f64,
}

/// `JOINTS_n` and `WEIGHTS_n`, for each n. A set holds four influences.
pub(crate) struct WeightSets<'a> {
    joints: Vec<&'a Accessor>,
    weights: Vec<&'a Accessor>,
}

impl<'a> WeightSets<'a> {
    pub(crate) fn read(document: &'a Document, attributes: &Value, primitive: &Primitive) -> Result<Self, Problem> {
        let mut sets = Self { joints: Vec::new(), weights: Vec::new() };
        for set in 0.. {
            let joints = format!("JOINTS_{set}");
            if !attributes.has(&joints) {
                break;
            }
            sets.joints.push(vertex_data(document, attributes, &joints, Type::Vec4, primitive)?);
            sets.weights.push(vertex_data(document, attributes, &format!("WEIGHTS_{set}"), Type::Vec4, primitive)?);
        }
        Ok(sets)
    }

    pub(crate) fn count(&self) -> usize {
        self.joints.len()
    }

    /// Replaces the content of `found` with the weights of one element that are not zero.
    pub(crate) fn read_element(&self, element: u32, found: &mut Vec<JointWeight>) {
        found.clear();
        for (joints, weights) in self.joints.iter().zip(&self.weights) {
            let joints = joints.vector(element as usize).to_array();
            let weights = weights.vector(element as usize).to_array();
            for (joint, weight) in joints.into_iter().zip(weights) {
                if weight != 0.0 {
                    found.push(JointWeight { joint: joint as usize, weight });
                }
            }
        }
    }
}
