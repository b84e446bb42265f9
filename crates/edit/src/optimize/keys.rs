//! Drops the keys and channels that change nothing. Each clip keeps its start and its end.

use std::collections::{BTreeMap, BTreeSet};

use geometry::{DQuat, DVec4};
use model::Json;
use serde_json::{Value, json};

use super::simplify::largest_scale;
use crate::document::array::{Array, Format};
use crate::document::extensions::unknown_on;
use crate::document::nodes::node_target;
use crate::json::JsonMut;
use crate::{Document, Result};

/// How far leaving a key out may move a value: metres, radians, or a share of a scale or a weight.
const UNSEEN: f64 = 2e-6;
/// The most keys in a row that are left out, unless they are equal. It bounds the work.
const LONGEST_RUN: usize = 256;

/// The keys of a channel that sets a node's transform or weights, by steps or straight lines.
struct Track {
    node: usize,
    path: String,
    is_stepped: bool,
    times: Vec<f64>,
    /// One element for each time.
    values: Array,
    tolerance: f64,
}

impl Track {
    fn read(document: &Document, clip: &Value, channel: &Value) -> Option<Self> {
        let (node, path) = channel["target"].whole("node").zip(channel["target"].text("path"))?;
        let sampler = &clip["samplers"][channel.whole("sampler")?];
        let is_plain = |owner: &Value| !owner.has("extras") && !owner.has("extensions");
        if sampler["interpolation"] == "CUBICSPLINE" || !is_plain(sampler) || !is_plain(channel) {
            return None;
        }
        let (times, values) = (document.array_at(sampler, "input").ok()?, document.array_at(sampler, "output").ok()?);
        let width = values.values.len() / times.count().max(1);
        let fits = if path == "weights" { values.width == 1 } else { values.width == width };
        if !fits
            || width == 0
            || width * times.count() != values.values.len()
            || !times.values.is_sorted_by(|a, b| a < b)
        {
            return None;
        }
        let nodes = &document.source.nodes;
        let above = nodes.get(node).and_then(|node| node.parent).filter(|_| path == "translation");
        Some(Self {
            node,
            path: path.into(),
            is_stepped: sampler["interpolation"] == "STEP",
            times: times.values.clone(),
            values: Array { width, ..(*values).clone() },
            tolerance: UNSEEN / above.map_or(1.0, |parent| largest_scale(&nodes[parent].world).max(1e-9)),
        })
    }

    fn is_near(&self, a: &[f64], b: &[f64]) -> bool {
        let is_within = |sign: f64| a.iter().zip(b).all(|(a, b)| (a - sign * b).abs() <= self.tolerance);
        a.len() == b.len() && (is_within(1.0) || (self.path == "rotation" && is_within(-1.0)))
    }

    fn stays_at(&self, value: &[f64]) -> bool {
        (0..self.times.len()).all(|key| self.is_near(self.values.element(key), value))
    }

    /// Whether the track gives `key` its value with no key between `from` and `to`.
    fn is_implied(&self, key: usize, from: usize, to: usize) -> bool {
        let share = if self.is_stepped {
            0.0
        } else {
            (self.times[key] - self.times[from]) / (self.times[to] - self.times[from])
        };
        let implied: Vec<f64> = if self.path == "rotation" {
            let [from, to] = [from, to].map(|key| DQuat::from_vec4(self.values.vec4(key).normalize_or(DVec4::W)));
            // Near half a turn, rounding could choose the other way round.
            if from.dot(to).abs() < 0.1 && !self.is_stepped {
                return false;
            }
            from.slerp(to, share).to_array().into()
        } else {
            self.values.element(from).iter().zip(self.values.element(to)).map(|(a, b)| a + (b - a) * share).collect()
        };
        self.is_near(self.values.element(key), &implied)
    }

    /// The first and the last stay, unless all have one value.
    fn needed_keys(&self) -> Vec<u32> {
        let (count, mut kept) = (self.times.len(), vec![0]);
        if self.stays_at(self.values.element(0)) {
            return kept;
        }
        let mut from = 0;
        for key in 1..count - 1 {
            let is_held = self.values.element(from) == self.values.element(key)
                && self.values.element(key) == self.values.element(key + 1);
            if !is_held
                && (key - from > LONGEST_RUN
                    || !(from + 1..=key).all(|skipped| self.is_implied(skipped, from, key + 1)))
            {
                kept.push(key as u32);
                from = key;
            }
        }
        kept.push(count as u32 - 1);
        kept
    }
}

fn rest_value(document: &Document, track: &Track) -> Vec<f64> {
    let node = &document.json["nodes"][track.node];
    let mesh = &document.json["meshes"][node.whole("mesh").unwrap_or(usize::MAX)];
    match (node.get(&track.path).or(mesh.get(&track.path)).and_then(Value::as_array), track.path.as_str()) {
        (Some(values), _) => values.iter().filter_map(Value::as_f64).collect(),
        (None, "rotation") => vec![0.0, 0.0, 0.0, 1.0],
        (None, "scale") => vec![1.0; 3],
        (None, _) => vec![0.0; track.values.width],
    }
}

pub(super) fn drop_needless(document: &mut Document) -> Result<()> {
    let mut clips = document.json.take_items("animations");
    let mut tracks: Vec<Vec<Option<Track>>> = Vec::new();
    // An engine leaves what a clip does not key as the last clip left it. So a channel that holds the rest value
    // can go only if every clip's does.
    let mut moved = BTreeSet::new();
    for clip in &clips {
        let read = clip.list("channels").iter().map(|channel| {
            let track = Track::read(document, clip, channel);
            if !track.as_ref().is_some_and(|track| track.stays_at(&rest_value(document, track))) {
                moved.extend(node_target(channel).map(|(node, path)| (node, path.to_owned())));
            }
            track
        });
        tracks.push(read.collect());
    }
    for (clip, tracks) in clips.iter_mut().zip(tracks) {
        if unknown_on(clip).is_none() {
            rewrite_clip(document, clip, tracks, &moved);
        }
    }
    document.json.set_items("animations", clips);
    Ok(())
}

fn rewrite_clip(
    document: &mut Document,
    clip: &mut Value,
    tracks: Vec<Option<Track>>,
    moved: &BTreeSet<(usize, String)>,
) {
    let times = || tracks.iter().flatten().flat_map(|track| track.times.iter().copied());
    let (start, end) = (times().fold(f64::INFINITY, f64::min), times().fold(f64::NEG_INFINITY, f64::max));
    let is_moved = |track: &Track| moved.contains(&(track.node, track.path.clone()));
    let mut keys: Vec<Option<Vec<u32>>> =
        tracks.iter().map(|track| track.as_ref().filter(|track| is_moved(track)).map(Track::needed_keys)).collect();
    for time in [start, end] {
        let key_at = |track: &Option<Track>| Some(track.as_ref()?.times.iter().position(|&own| own == time)? as u32);
        let holders: Vec<(usize, u32)> =
            tracks.iter().enumerate().filter_map(|(n, track)| Some((n, key_at(track)?))).collect();
        let is_kept = |&(number, key): &(usize, u32)| keys[number].as_ref().is_some_and(|kept| kept.contains(&key));
        if let Some(&(number, key)) =
            holders.iter().max_by_key(|(number, _)| keys[*number].is_some()).filter(|_| !holders.iter().any(is_kept))
        {
            keys[number].get_or_insert_default().push(key);
        }
    }

    let old_samplers = clip.take_items("samplers");
    let (mut channels, mut samplers, mut known) = (Vec::new(), Vec::new(), BTreeMap::new());
    for ((mut channel, track), keys) in clip.take_items("channels").into_iter().zip(tracks).zip(keys) {
        let sampler = match (track, keys) {
            (Some(_), None) => continue,
            (Some(track), Some(keys)) => {
                let times = Array { format: Format::FLOAT, width: 1, values: track.times }.gather(&keys);
                let mut values = track.values.gather(&keys);
                values.width = if track.path == "weights" { 1 } else { values.width };
                let mut sampler = json!({ "input": document.add_array(times), "output": document.add_array(values) });
                if track.is_stepped && keys.len() > 1 {
                    sampler["interpolation"] = json!("STEP");
                }
                samplers.push(sampler);
                samplers.len() - 1
            }
            (None, _) => {
                let Some(old) = channel.whole("sampler") else { continue };
                *known.entry(old).or_insert_with(|| {
                    samplers.push(old_samplers[old].clone());
                    samplers.len() - 1
                })
            }
        };
        channel["sampler"] = json!(sampler);
        channels.push(channel);
    }
    clip.set_items("channels", channels);
    clip.set_items("samplers", samplers);
}
