//! An animation of the file, ready to be sampled.

use std::collections::BTreeMap;

use gltf::json::accessor::Type;
use serde_json::Value;

use super::Pose;
use super::track::{Interpolation, Track};
use crate::document::accessor::Accessor;
use crate::extensions;
use crate::json::Json;
use crate::limits::within;
use crate::problem::{Fault, Problem};
use crate::scene::Model;
use crate::scene::graph::Transform;

/// The fewest times in a second that a clip is looked at.
const FRAMES_PER_SECOND: f64 = 30.0;
/// Keys baked at 30 a second are rounded to 32 bits, and must not each get another frame between them.
const FRAME_SLACK: f64 = 0.01;
/// A file's clips may together have this many times the frames that one may.
const CLIPS_AT_LIMIT: u64 = 10;

#[derive(Debug)]
pub struct Clip<'a> {
    /// Its place in the file's `animations`.
    pub index: usize,
    /// Empty if it has none.
    pub name: String,
    /// Its earliest key.
    pub start_s: f64,
    /// Its latest key.
    pub end_s: f64,
    model: &'a Model,
    nodes: BTreeMap<usize, NodeTracks<'a>>,
    /// Its key times, each accessor once.
    inputs: BTreeMap<usize, &'a Accessor>,
    /// Why it cannot be played.
    problem: Option<Problem>,
}

#[derive(Debug)]
struct NodeTracks<'a> {
    rest: Transform,
    translation: Option<Track<'a>>,
    rotation: Option<Track<'a>>,
    scale: Option<Track<'a>>,
    weights: Option<Track<'a>>,
}

impl Model {
    /// In the order of the file.
    pub fn clips(&self) -> Vec<Clip<'_>> {
        let mut reader = ClipReader { model: self, is_finite: BTreeMap::new(), is_sorted: BTreeMap::new() };
        let animations = self.json().list("animations").iter().enumerate();
        let mut clips: Vec<Clip> = animations.map(|(index, json)| reader.clip(index, json)).collect();

        let mut total = 0_u64;
        for clip in &mut clips {
            if clip.problem.is_none() {
                clip.problem = clip.check_frames(clip.fewest_frames()).err();
            }
            if clip.problem.is_none() {
                total += clip.fewest_frames();
            }
        }
        let allowed = self.limits.clip_frames.saturating_mul(CLIPS_AT_LIMIT);
        if total > allowed {
            let message = format!(
                "its clips have {total} frames in all, past {allowed}, which is {CLIPS_AT_LIMIT} times `limits.clip_frames`"
            );
            for clip in &mut clips {
                clip.problem.get_or_insert_with(|| Problem::new(Fault::TooLarge, &message));
            }
        }
        clips
    }
}

impl Clip<'_> {
    /// Its name, or its number if it has none.
    pub fn label(&self) -> String {
        if self.name.is_empty() { format!("clip {}", self.index) } else { self.name.clone() }
    }

    pub fn animated_nodes(&self) -> Vec<usize> {
        self.nodes.keys().copied().collect()
    }

    /// The times to look at, ascending: every key, and enough between them to leave no gap over 1/30 s.
    ///
    /// It fails if the clip is too long, or if its keys are broken. [`Clip::sample`] then leaves the broken ones out.
    pub fn times(&self) -> Result<Vec<f64>, Problem> {
        if let Some(problem) = &self.problem {
            return Err(problem.clone());
        }
        let mut keys = Vec::new();
        for input in self.inputs.values() {
            keys.extend((0..input.count).map(|key| input.raw(key, 0)));
            // Two sorted runs, which the stable sort merges in one pass.
            keys.sort_by(f64::total_cmp);
            keys.dedup();
            self.check_frames(keys.len() as u64)?;
        }
        let mut times = Vec::new();
        for pair in keys.windows(2) {
            let gap = pair[1] - pair[0];
            let steps = (gap * FRAMES_PER_SECOND - FRAME_SLACK).ceil().max(1.0);
            times.extend((0..steps as u64).map(|step| pair[0] + gap * step as f64 / steps));
        }
        times.push(self.end_s);
        self.check_frames(times.len() as u64)?;
        Ok(times)
    }

    /// What the clip does not animate stays at rest. Before its first key and after its last, a property holds still.
    pub fn sample(&self, time: f64) -> Pose {
        let mut pose = self.model.rest_pose();
        for (&node, tracks) in &self.nodes {
            if tracks.translation.is_some() || tracks.rotation.is_some() || tracks.scale.is_some() {
                let transform = Transform {
                    translation: tracks.translation.map_or(tracks.rest.translation, |track| track.vector(time)),
                    rotation: tracks.rotation.map_or(tracks.rest.rotation, |track| track.rotation(time)),
                    scale: tracks.scale.map_or(tracks.rest.scale, |track| track.vector(time)),
                };
                pose.local[node] = transform.to_matrix();
            }
            if let Some(track) = &tracks.weights {
                pose.weights[node] = Some(track.weights(time).collect());
            }
        }
        pose.update_world(self.model);
        pose
    }

    /// No more than [`Clip::times`] would give, and known without reading the keys.
    fn fewest_frames(&self) -> u64 {
        let by_length = ((self.end_s - self.start_s) * FRAMES_PER_SECOND) as u64;
        self.inputs.values().map(|input| input.count as u64).fold(by_length, u64::max)
    }

    fn check_frames(&self, frames: u64) -> Result<(), Problem> {
        let what = format!("frames or more in \"{}\"", self.label());
        within(frames, self.model.limits.clip_frames, "clip_frames", &what)
    }
}

/// Any number of channels may share an accessor, so what was found in each is kept.
struct ClipReader<'a> {
    model: &'a Model,
    is_finite: BTreeMap<usize, bool>,
    is_sorted: BTreeMap<usize, bool>,
}

impl<'a> ClipReader<'a> {
    fn clip(&mut self, index: usize, json: &Value) -> Clip<'a> {
        let mut clip = Clip {
            index,
            name: json.text("name").unwrap_or_default().into(),
            start_s: 0.0,
            end_s: 0.0,
            model: self.model,
            nodes: BTreeMap::new(),
            inputs: BTreeMap::new(),
            problem: None,
        };
        for channel in json.list("channels") {
            let sampler = channel.whole("sampler").map_or(&Value::Null, |sampler| &json["samplers"][sampler]);
            if let Err(cause) = self.add_channel(&mut clip, &channel["target"], sampler) {
                let message = format!("\"{}\" cannot be played: {cause}", clip.label());
                clip.problem.get_or_insert(Problem::new(Fault::Unreadable, message));
            }
        }
        let inputs = clip.inputs.values();
        clip.start_s = inputs.clone().map(|input| input.raw(0, 0)).reduce(f64::min).unwrap_or(0.0);
        clip.end_s = inputs.map(|input| input.raw(input.count - 1, 0)).reduce(f64::max).unwrap_or(0.0);
        clip
    }

    fn add_channel(&mut self, clip: &mut Clip<'a>, target: &Value, sampler: &Value) -> Result<(), &'static str> {
        let input = sampler.whole("input").ok_or("a channel has no key times")?;
        let times = self.finite_accessor(input, Type::Scalar).ok_or("its key times are broken")?;
        let is_sorted = || (0..times.count).map(|key| times.raw(key, 0)).is_sorted();
        if !*self.is_sorted.entry(input).or_insert_with(is_sorted) {
            return Err("its key times are out of order");
        }
        clip.inputs.insert(input, times);

        if target.damaged(&["node"]).is_some() {
            return Err("a channel names a node that is not there");
        }
        // A channel may also animate a material or a light, which moves nothing.
        let Some((node, path)) = node_property(target) else { return Ok(()) };
        let node_json = self.model.json().list("nodes").get(node).ok_or("a channel names a node that is not there")?;
        let tracks = clip.nodes.entry(node).or_insert_with(|| NodeTracks {
            rest: Transform::of_node(node_json),
            translation: None,
            rotation: None,
            scale: None,
            weights: None,
        });
        let (slot, shape) = match path {
            "translation" => (&mut tracks.translation, Type::Vec3),
            "rotation" => (&mut tracks.rotation, Type::Vec4),
            "scale" => (&mut tracks.scale, Type::Vec3),
            _ => (&mut tracks.weights, Type::Scalar),
        };

        let interpolation = match sampler.text("interpolation") {
            Some("STEP") => Interpolation::Step,
            Some("CUBICSPLINE") => Interpolation::CubicSpline,
            _ => Interpolation::Linear,
        };
        let output = sampler.whole("output").ok_or("a channel has no key values")?;
        let values = self.finite_accessor(output, shape).ok_or("its key values are broken")?;
        let width = if path == "weights" { self.morph_targets(node) } else { 1 };
        if width == 0 {
            return Ok(());
        }
        if values.count != times.count.saturating_mul(width * interpolation.values_per_key()) {
            return Err("the number of its key values does not fit the number of its times");
        }
        *slot = Some(Track { times, values, interpolation });
        Ok(())
    }

    fn morph_targets(&self, node: usize) -> usize {
        let Some(mesh) = self.model.nodes[node].mesh else { return 0 };
        self.model.json()["meshes"][mesh]["primitives"][0].list("targets").len()
    }

    fn finite_accessor(&mut self, index: usize, shape: Type) -> Option<&'a Accessor> {
        let accessor = self.model.accessor(index).filter(|accessor| accessor.layout.shape == shape)?;
        let is_finite =
            || accessor.is_plainly_finite() || (0..accessor.count).all(|element| accessor.vector(element).is_finite());
        self.is_finite.entry(index).or_insert_with(is_finite).then_some(accessor)
    }
}

/// The node and the property that a channel moves, whether it names them itself or by `KHR_animation_pointer`.
fn node_property(target: &Value) -> Option<(usize, &str)> {
    let (node, path) = match target.extension(extensions::POINTER) {
        Some(extension) => {
            let (node, path) = extension.text("pointer")?.strip_prefix("/nodes/")?.split_once('/')?;
            (node.parse().ok()?, path)
        }
        None => (target.whole("node")?, target.text("path")?),
    };
    ["translation", "rotation", "scale", "weights"].contains(&path).then_some((node, path))
}
