//! Two clips are the same if they move each node away from its rest in the same way, however they are keyed.

use std::collections::{BTreeMap, BTreeSet};

use geometry::{Bounds, DMat4, DVec3};
use model::{Clip, Json, Model, Pose};

use super::change::{Change, Kind};
use super::nodes::Matching;
use super::pairs::{NEW, OLD, Pairs};
use crate::document::array::Array;
use crate::document::nodes::node_target;
use crate::document::references::pointer_of;

const SAME_S: f64 = 1e-4;
const SAME_WEIGHT: f64 = 1e-3;

/// An old node and its partner, with the inverse of each one's transform at rest.
struct Follower {
    nodes: [usize; 2],
    from_rest: [DMat4; 2],
    has_same_faces: bool,
}

struct Comparer<'a> {
    models: [&'a Model; 2],
    followers: Vec<Follower>,
    /// Points that span the model, so that a turn counts by how far it can carry a vertex.
    probes: [DVec3; 4],
    tolerance: f64,
}

/// `carriers` are the nodes, named or not, that hold the same faces.
pub(super) fn compare(nodes: &Matching, carriers: &BTreeSet<[usize; 2]>, tolerance: f64) -> Vec<Change> {
    let models = [nodes.sides[OLD].model, nodes.sides[NEW].model];
    let clips = models.map(Model::clips);
    let named = nodes.pairs.paired.iter().chain(&nodes.unnamed_joints).map(|(&old, &new)| [old, new]);
    let followed: BTreeSet<[usize; 2]> = named.chain(carriers.iter().copied()).collect();
    // Rounding adds up along a chain of joints.
    let comparer = Comparer::new(models, followed, carriers, 10.0 * tolerance);
    let difference = |old: usize, new: usize| comparer.difference([&clips[OLD][old], &clips[NEW][new]]);

    let name = |side: usize, clip: usize| clips[side][clip].name.as_str();
    let mut pairs = Pairs::new([OLD, NEW].map(|side| (0..clips[side].len()).collect()));
    pairs.pair_by(|side, clip| Some(name(side, clip)));
    let mut changes = Vec::new();
    for (&old, &new) in &pairs.paired {
        changes.extend(difference(old, new).map(|part| Change::changed(Kind::Clip, name(NEW, new), part)));
    }
    pairs.pair_where(|old, new| difference(old, new).is_none());
    changes.extend(pairs.changes(|_, _| Kind::Clip, name));
    changes
}

impl<'a> Comparer<'a> {
    fn new(
        models: [&'a Model; 2],
        followed: BTreeSet<[usize; 2]>,
        carriers: &BTreeSet<[usize; 2]>,
        tolerance: f64,
    ) -> Self {
        let follower = |nodes: [usize; 2]| {
            let inverses = [OLD, NEW].map(|side| models[side].nodes[nodes[side]].world.inverse());
            let from_rest = if inverses.iter().all(DMat4::is_finite) { inverses } else { [DMat4::IDENTITY; 2] };
            Follower { nodes, from_rest, has_same_faces: carriers.contains(&nodes) }
        };
        let origins = Bounds::of(models[OLD].nodes.iter().map(|node| node.world.w_axis.truncate()));
        let Bounds { min, max } = origins.union(&models[OLD].bounds()).grown(0.1);
        let probes = [min, max.with_x(min.x), max.with_y(min.y), max.with_z(min.z)];
        Self { models, followers: followed.into_iter().map(follower).collect(), probes, tolerance }
    }

    fn difference(&self, clips: [&Clip; 2]) -> Option<String> {
        let [old, new] = clips;
        if (old.start_s - new.start_s).abs() > SAME_S || (old.end_s - new.end_s).abs() > SAME_S {
            let span = |clip: &Clip| format!("{:.2}-{:.2} s", clip.start_s, clip.end_s);
            return Some(format!("length, from {} to {}", span(old), span(new)));
        }
        if properties(self.models[OLD], old.index) != properties(self.models[NEW], new.index) {
            return Some("animated properties".into());
        }
        let times = match clips.map(Clip::times) {
            [Ok(old), Ok(new)] => between(old, new),
            [Err(_), Err(_)] => {
                (0..=1024).map(|n| old.start_s + (old.end_s - old.start_s) * f64::from(n) / 1024.0).collect()
            }
            _ => return Some("keys".into()),
        };
        for time in times {
            let poses = clips.map(|clip| clip.sample(time));
            let moved = self.followers.iter().filter(|follower| !self.is_same(follower, &poses));
            if let Some(follower) = moved.min_by_key(|follower| self.models[NEW].nodes[follower.nodes[NEW]].depth) {
                let node =
                    self.models[NEW].name_of(follower.nodes[NEW]).map_or(String::new(), |name| format!(" of {name:?}"));
                return Some(format!("the pose{node} at {time:.2} s"));
            }
        }
        None
    }

    fn is_same(&self, follower: &Follower, poses: &[Pose; 2]) -> bool {
        let is_skinned = |side: usize| self.models[side].nodes[follower.nodes[side]].skin.is_some();
        let [old, new] = [OLD, NEW].map(|side| poses[side].world[follower.nodes[side]] * follower.from_rest[side]);
        let is_carried_alike =
            |&probe: &DVec3| old.transform_point3(probe).distance(new.transform_point3(probe)) <= self.tolerance;
        let [old_weights, new_weights] = [OLD, NEW].map(|side| poses[side].weights(follower.nodes[side]));
        let weight = |weights: &[f64], target: usize| weights.get(target).copied().unwrap_or(0.0);
        let is_weighted_alike =
            |target| (weight(old_weights, target) - weight(new_weights, target)).abs() <= SAME_WEIGHT;
        // A packer may have moved the mesh, and so its weights, from a named node to a child.
        let compares_weights = follower.has_same_faces || old_weights.len() == new_weights.len();
        (!compares_weights || (0..old_weights.len().max(new_weights.len())).all(is_weighted_alike))
            && ((is_skinned(OLD) && is_skinned(NEW)) || self.probes.iter().all(is_carried_alike))
    }
}

/// The times of both clips, and one between each two, where the way of interpolating shows.
fn between(mut times: Vec<f64>, more: Vec<f64>) -> Vec<f64> {
    times.extend(more);
    times.sort_by(f64::total_cmp);
    // The later of two is kept, so that a step has been taken in both clips.
    times.reverse();
    times.dedup_by(|earlier, later| *later - *earlier < SAME_S);
    times.reverse();
    let thirds: Vec<f64> = times.windows(2).map(|pair| pair[0] + (pair[1] - pair[0]) / 3.0).collect();
    times.extend(thirds);
    times.sort_by(f64::total_cmp);
    times
}

/// The keys of each channel that sets something other than a pose, by its pointer with names for numbers.
fn properties(model: &Model, clip: usize) -> BTreeMap<String, [Option<Vec<f64>>; 2]> {
    let (root, mut found) = (model.json(), BTreeMap::new());
    let json = &root["animations"][clip];
    for channel in json.list("channels") {
        let is_pose = node_target(channel).is_some_and(|(_, path)| !path.contains('/'));
        let Some(pointer) = pointer_of(channel).filter(|_| !is_pose) else { continue };
        let (mut named, mut at) = (String::new(), root);
        for step in pointer.split('/').skip(1) {
            let index = step.parse::<usize>().ok();
            at = index.map_or(&at[step], |index| &at[index]);
            named += "/";
            named += if index.is_some() && at.is_object() { at.text("name").unwrap_or_default() } else { step };
        }
        let sampler = &json["samplers"][channel.whole("sampler").unwrap_or(usize::MAX)];
        let keys = ["input", "output"].map(|key| Some(Array::read(model.accessor(sampler.whole(key)?)?).values));
        while found.contains_key(&named) {
            named += "'";
        }
        found.insert(named, keys);
    }
    found
}
