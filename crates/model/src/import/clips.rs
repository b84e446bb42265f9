//! Takes become glTF animations. `ufbx` bakes their layers, Euler angles and curves into linear keys.

use std::collections::BTreeMap;

use geometry::{DQuat, DVec4};
use serde_json::{Value, json};
use ufbx::{BakeOpts, BakedAnim, BakedVec3};

use super::builder::{Builder, Usage};
use super::meshes::blend_channels;
use super::nodes::Nodes;
use super::parse;
use crate::limits::Limits;
use crate::problem::{Fault, Problem};

pub(super) fn add_all(scene: &ufbx::Scene, nodes: &Nodes, limits: &Limits, gltf: &mut Builder) -> Result<(), Problem> {
    let mut inputs = BTreeMap::new();
    for take in &scene.anim_stacks {
        // Maya and 3ds Max write an empty take into every file.
        if take.layers.iter().all(|layer| layer.anim_props.is_empty()) {
            continue;
        }
        // Baking a take visits every node, however little it moves.
        gltf.allowance.spend(scene.nodes.len(), 64)?;
        let baked = bake(scene, take, limits)?;
        let has_range = baked.playback_duration > 0.0;
        let mut clip = ClipBuilder {
            start_s: baked.playback_time_begin.min(0.0),
            length_s: has_range.then_some(baked.playback_duration),
            samplers: Vec::new(),
            channels: Vec::new(),
            inputs: &mut inputs,
            gltf,
        };
        clip.add_transforms(scene, &baked, nodes)?;
        clip.add_blend_shapes(scene, &baked, nodes)?;
        let ClipBuilder { samplers, channels, .. } = clip;
        if !channels.is_empty() {
            let mut json = json!({ "name": *take.element.name });
            json["samplers"] = samplers.into();
            json["channels"] = channels.into();
            gltf.push("animations", json);
        }
    }
    Ok(())
}

fn bake(scene: &ufbx::Scene, take: &ufbx::AnimStack, limits: &Limits) -> Result<ufbx::BakedAnimRoot, Problem> {
    let options = BakeOpts {
        temp_allocator: parse::allocator(limits),
        result_allocator: parse::allocator(limits),
        // An engine plays a take from its own start, wherever that lay on the timeline.
        trim_start_time: true,
        // Enough for 30 keys a second along a curve of half a minute.
        max_keyframe_segments: 1024,
        key_reduction_enabled: true,
        ..BakeOpts::default()
    };
    ufbx::bake_anim(scene, &take.anim, options).map_err(|error| {
        let unreadable =
            || Problem::new(Fault::Unreadable, format!("the keys of \"{}\" are damaged", take.element.name));
        parse::too_large(&error).unwrap_or_else(unreadable)
    })
}

struct ClipBuilder<'a> {
    /// `ufbx` moves a take's keys to 0 only if it starts later than that.
    start_s: f64,
    /// Of the take's own range. Curves may run on past both of its ends.
    length_s: Option<f64>,
    samplers: Vec<Value>,
    channels: Vec<Value>,
    /// The accessor of each list of times so far, by its bits.
    inputs: &'a mut BTreeMap<Vec<u32>, usize>,
    gltf: &'a mut Builder,
}

impl ClipBuilder<'_> {
    fn add_transforms(&mut self, scene: &ufbx::Scene, baked: &BakedAnim, nodes: &Nodes) -> Result<(), Problem> {
        for keys in &baked.nodes {
            let Some(node) = nodes.get(&scene.nodes[keys.typed_id as usize]) else { continue };
            if nodes.placed_by_joints.contains(&node.index) {
                continue;
            }

            let times = self.times(keys.translation_keys.iter().map(|key| key.time));
            let at = |time| node.space.translation(ufbx::evaluate_baked_vec3(&keys.translation_keys, time));
            let values = times.iter().flat_map(|&time| at(time).to_array());
            self.add_channel(node.index, "translation", &times, values)?;

            let times = self.times(keys.rotation_keys.iter().map(|key| key.time));
            let at = |time| node.space.rotation(ufbx::evaluate_baked_quat(&keys.rotation_keys, time));
            let values = times.iter().flat_map(|&time| unit(at(time)).to_array());
            self.add_channel(node.index, "rotation", &times, values)?;

            let times = self.times(keys.scale_keys.iter().map(|key| key.time));
            let at = |time| node.space.scale(ufbx::evaluate_baked_vec3(&keys.scale_keys, time));
            let values = times.iter().flat_map(|&time| at(time).to_array());
            self.add_channel(node.index, "scale", &times, values)?;
        }
        Ok(())
    }

    /// FBX animates each blend shape alone, in percent. glTF keys all of a mesh's together.
    fn add_blend_shapes(&mut self, scene: &ufbx::Scene, baked: &BakedAnim, nodes: &Nodes) -> Result<(), Problem> {
        let mut keys_of_channel: BTreeMap<u32, &[BakedVec3]> = BTreeMap::new();
        for element in &baked.elements {
            if let Some(prop) = element.props.iter().find(|prop| prop.name == "DeformPercent" && !prop.keys.is_empty())
            {
                keys_of_channel.insert(element.element_id, &prop.keys);
            }
        }
        if keys_of_channel.is_empty() {
            return Ok(());
        }
        for node in &scene.nodes {
            let (Some(mesh), Some(converted)) = (&node.mesh, nodes.get(node)) else { continue };
            if mesh.num_triangles == 0 {
                continue;
            }
            let channels: Vec<&ufbx::BlendChannel> = blend_channels(mesh).collect();
            let keys_of = |channel: &ufbx::BlendChannel| keys_of_channel.get(&channel.element.element_id).copied();
            let all_keys = || channels.iter().filter_map(|channel| keys_of(channel));
            self.gltf.allowance.spend(channels.len() + all_keys().map(<[_]>::len).sum::<usize>(), 8)?;
            let times = self.times(all_keys().flatten().map(|key| key.time));
            self.gltf.allowance.spend(times.len(), 8 * channels.len())?;
            let mut weights = Vec::new();
            for &time in &times {
                for channel in &channels {
                    weights.push(match keys_of(channel) {
                        Some(keys) => ufbx::evaluate_baked_vec3(keys, time).x / 100.0,
                        None => channel.weight,
                    });
                }
            }
            self.add_channel(converted.index, "weights", &times, weights.into_iter())?;
        }
        Ok(())
    }

    /// Within the take's range, and still rising once they are rounded to 32 bits.
    fn times(&self, keys: impl Iterator<Item = f64>) -> Vec<f64> {
        let end = self.start_s + self.length_s.unwrap_or(f64::INFINITY);
        let mut times: Vec<f64> = keys.map(|time| time.clamp(self.start_s, end)).collect();
        times.sort_by(f64::total_cmp);
        times.dedup_by_key(|time| (*time - self.start_s) as f32);
        times
    }

    fn add_channel(
        &mut self,
        node: usize,
        path: &str,
        times: &[f64],
        values: impl Iterator<Item = f64>,
    ) -> Result<(), Problem> {
        if times.is_empty() {
            return Ok(());
        }
        let times: Vec<f32> = times.iter().map(|&time| (time - self.start_s) as f32 + 0.0).collect();
        let key: Vec<u32> = times.iter().map(|time| time.to_bits()).collect();
        let input = match self.inputs.get(&key) {
            Some(&input) => input,
            None => *self.inputs.entry(key).or_insert(self.gltf.floats(&times, 1, Usage::KeyTimes)?),
        };
        let width = match path {
            "weights" => 1,
            "rotation" => 4,
            _ => 3,
        };
        let values: Vec<f32> = values.map(|value| value as f32 + 0.0).collect();
        let output = self.gltf.floats(&values, width, Usage::Other)?;
        self.channels.push(json!({ "sampler": self.samplers.len(), "target": { "node": node, "path": path } }));
        self.samplers.push(json!({ "input": input, "output": output }));
        Ok(())
    }
}

/// NaN stays NaN, so that playing the clip reports it.
fn unit(rotation: DQuat) -> DVec4 {
    let vector = DVec4::from(rotation);
    vector / vector.length()
}
