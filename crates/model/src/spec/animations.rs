//! Clips: their keyframes, and what their channels aim at.

use std::collections::BTreeSet;
use std::fmt::Arguments;

use gltf::json::accessor::{ComponentType, Type};
use serde_json::Value;

use super::Checker;
use super::meshes::target_count;
use super::owners::node_label;
use super::usage::Purpose;
use super::values::UNIT_QUATERNION_SLACK;
use crate::document::accessor::Layout;
use crate::json::Json;
use crate::schema::UNRESOLVED_REFERENCE;

codes! {
    fix: "Export again with a current exporter. In Blender, tick Animation > Sampling Animations, which writes every key anew.";
    error ANIMATION_SAMPLER_INPUT_ACCESSOR_INVALID_FORMAT: "Key times are not single floats.";
    error ANIMATION_SAMPLER_INPUT_ACCESSOR_WITHOUT_BOUNDS: "Key times have no `min` and `max`.";
    error ANIMATION_SAMPLER_INPUT_ACCESSOR_TOO_FEW_ELEMENTS: "A cubic spline has fewer than two keys.";
    error ACCESSOR_ANIMATION_INPUT_NEGATIVE: "A key lies before time 0.",
        fix: "In Blender, move every key to frame 0 or later, or export with Animation > Rest & Ranges > Set All glTF Animation Starting at 0.";
    error ACCESSOR_ANIMATION_INPUT_NON_INCREASING: "Key times do not rise.";
    error ANIMATION_SAMPLER_OUTPUT_ACCESSOR_INVALID_FORMAT: "Key values have a type that their path does not allow.";
    error ANIMATION_SAMPLER_OUTPUT_ACCESSOR_INVALID_COUNT: "The number of key values does not fit the number of times.";
    error ACCESSOR_ANIMATION_SAMPLER_OUTPUT_NON_NORMALIZED_QUATERNION: "A rotation key is not a unit quaternion.";
    error ANIMATION_DUPLICATE_TARGETS: "Two channels of a clip move the same thing.";
    error ANIMATION_CHANNEL_TARGET_NODE_MATRIX: "A channel moves a node that has a matrix.",
        fix: "Export again with a current exporter, or write the node's `matrix` as `translation`, `rotation` and `scale`.";
    error ANIMATION_CHANNEL_TARGET_NODE_WEIGHTS_NO_MORPHS: "A channel sets the weights of a node with no morph targets.",
        fix: "Export the mesh with its shape keys (Data > Shape Keys, with Apply Modifiers unticked), or delete their animation.";
    warning ANIMATION_CHANNEL_TARGET_NODE_SKIN: "A channel moves a skinned mesh's node, which engines ignore.",
        fix: "Animate the armature or its root bone in place of the skinned mesh's own object, and export again.";
}

fn is_cubic(sampler: &Value) -> bool {
    sampler.text("interpolation") == Some("CUBICSPLINE")
}

fn can_hold(layout: Layout, path: &str) -> bool {
    let is_float = layout.component == ComponentType::F32 && !layout.normalized;
    let is_fraction = layout.unit() > 1.0;
    match path {
        "rotation" => layout.shape == Type::Vec4 && (is_float || is_fraction),
        "weights" => layout.shape == Type::Scalar && (is_float || is_fraction),
        _ => layout.shape == Type::Vec3 && is_float,
    }
}

impl Checker<'_> {
    pub(super) fn animations(&mut self) {
        for (a, animation) in self.root.list("animations").iter().enumerate() {
            for (s, sampler) in animation.list("samplers").iter().enumerate() {
                let at = format_args!("/animations/{a}/samplers/{s}");
                if let Some(input) = sampler.whole("input") {
                    self.key_times(input, is_cubic(sampler), format_args!("{at}/input"));
                }
                if let Some(output) = sampler.whole("output") {
                    self.use_accessor(output, Purpose::KeyValues, format_args!("{at}/output"));
                }
            }
            let mut targets = BTreeSet::new();
            for (c, channel) in animation.list("channels").iter().enumerate() {
                self.channel(animation, channel, &mut targets, format_args!("/animations/{a}/channels/{c}"));
            }
        }
    }

    /// `targets` holds the node and path of each earlier channel of the clip.
    fn channel<'j>(
        &mut self,
        clip: &Value,
        channel: &'j Value,
        targets: &mut BTreeSet<(usize, &'j str)>,
        at: Arguments,
    ) {
        let sampler = channel.whole("sampler").and_then(|index| clip.list("samplers").get(index));
        if let (None, Some(index)) = (sampler, channel.whole("sampler")) {
            breach!(self.log, UNRESOLVED_REFERENCE, "{at}/sampler", "the clip has no sampler {index}");
        }
        let Some(path) = channel["target"].text("path") else { return };
        let values_each = match channel["target"].whole("node") {
            Some(node) => {
                if !targets.insert((node, path)) {
                    let node = node_label(self.root, node);
                    breach!(
                        self.log,
                        ANIMATION_DUPLICATE_TARGETS,
                        "{at}/target",
                        "the {path} of {node} has a channel already"
                    );
                }
                self.target(node, path, at)
            }
            None if path == "weights" => None,
            None => Some(1),
        };
        if let Some(sampler) = sampler {
            self.key_values(sampler, path, values_each, format_args!("{at}/sampler"));
        }
    }

    fn key_times(&mut self, index: usize, is_cubic: bool, at: Arguments) {
        self.use_accessor(index, Purpose::KeyTimes, at);
        let json = &self.accessors[index];
        if !(json.has("min") && json.has("max")) {
            breach!(
                self.log,
                ANIMATION_SAMPLER_INPUT_ACCESSOR_WITHOUT_BOUNDS,
                "{at}",
                "accessor {index} needs min and max"
            );
        }
        if is_cubic && json.whole("count") == Some(1) {
            breach!(self.log, ANIMATION_SAMPLER_INPUT_ACCESSOR_TOO_FEW_ELEMENTS, "{at}", "the spline has one key");
        }
        if Layout::of(json) != Some(Layout { shape: Type::Scalar, component: ComponentType::F32, normalized: false }) {
            return breach!(
                self.log,
                ANIMATION_SAMPLER_INPUT_ACCESSOR_INVALID_FORMAT,
                "{at}",
                "accessor {index} cannot hold times"
            );
        }
        let Some(times) = self.unwalked(index, &ACCESSOR_ANIMATION_INPUT_NEGATIVE) else { return };
        for key in 0..times.count {
            let time = times.raw(key, 0);
            if time < 0.0 {
                breach!(self.log, ACCESSOR_ANIMATION_INPUT_NEGATIVE, "{at}", "key {key} is at {} s", time as f32);
            } else if key > 0 && time <= times.raw(key - 1, 0) {
                breach!(
                    self.log,
                    ACCESSOR_ANIMATION_INPUT_NON_INCREASING,
                    "{at}",
                    "key {key} is not after the one before"
                );
            }
        }
    }

    /// Rerotations how many values each key needs.
    fn target(&mut self, index: usize, path: &str, at: Arguments) -> Option<usize> {
        let node = &self.root["nodes"][index];
        if path == "weights" {
            let targets = node.whole("mesh").map_or(0, |mesh| target_count(&self.root["meshes"][mesh]));
            if targets == 0 {
                breach!(
                    self.log,
                    ANIMATION_CHANNEL_TARGET_NODE_WEIGHTS_NO_MORPHS,
                    "{at}/target",
                    "{} has no morph targets",
                    node_label(self.root, index)
                );
                return None;
            }
            return Some(targets);
        }
        if path != "pointer" && node.has("matrix") {
            breach!(
                self.log,
                ANIMATION_CHANNEL_TARGET_NODE_MATRIX,
                "{at}/target",
                "{} has a matrix",
                node_label(self.root, index)
            );
        }
        if path != "pointer" && node.has("skin") {
            breach!(
                self.log,
                ANIMATION_CHANNEL_TARGET_NODE_SKIN,
                "{at}/target",
                "{} is placed by its joints",
                node_label(self.root, index)
            );
        }
        Some(1)
    }

    fn key_values(&mut self, sampler: &Value, path: &str, values_each: Option<usize>, at: Arguments) {
        let Some(index) = sampler.whole("output") else { return };
        if path == "pointer" {
            return;
        }
        let per_key = if is_cubic(sampler) { 3 } else { 1 };
        if let (Some(keys), Some(each), Some(count)) =
            (self.count_of(sampler.whole("input")), values_each, self.count_of(Some(index)))
            && let needed = keys.saturating_mul(each * per_key)
            && count != needed
        {
            breach!(
                self.log,
                ANIMATION_SAMPLER_OUTPUT_ACCESSOR_INVALID_COUNT,
                "{at}",
                "there are {count} values, not {needed}"
            );
        }
        if !Layout::of(&self.accessors[index]).is_some_and(|layout| can_hold(layout, path)) {
            return breach!(
                self.log,
                ANIMATION_SAMPLER_OUTPUT_ACCESSOR_INVALID_FORMAT,
                "{at}",
                "accessor {index} cannot hold {path}"
            );
        }
        if path != "rotation" {
            return;
        }
        let code = &ACCESSOR_ANIMATION_SAMPLER_OUTPUT_NON_NORMALIZED_QUATERNION;
        let Some(rotations) = self.unwalked(index, code) else { return };
        // A spline's key is an in-tangent, a value and an out-tangent.
        for element in (per_key / 2..rotations.count).step_by(per_key) {
            let length = rotations.vector(element).length();
            if (length - 1.0).abs() > rotations.slack(UNIT_QUATERNION_SLACK) {
                breach!(self.log, code, "{at}", "rotation {element} has length {length:.4}");
            }
        }
    }
}
