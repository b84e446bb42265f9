//! Pairs the nodes that a game can name. What an unnamed node holds belongs to the nearest named one above it.

use std::collections::{BTreeMap, BTreeSet};

use geometry::{Bounds, DMat4};
use model::{Json, Model, Part, Role};
use serde_json::Value;

use super::change::{Change, Kind};
use super::materials::is_close;
use super::pairs::{NEW, OLD, Pairs};
use crate::document::extensions::LIGHTS;

/// A named node, or `None` for what lies under no name.
pub(super) type Owner = Option<usize>;

pub(super) struct Side<'a> {
    pub(super) model: &'a Model,
    /// For each node, the nearest named one at or above it.
    owners: Vec<Owner>,
    pub(super) parts: BTreeMap<Owner, Vec<&'a Part>>,
    /// The cameras and lights of each owner, by node.
    fixtures: BTreeMap<Owner, Vec<usize>>,
    /// Whether a mesh lies at or under it. Its transform then counts only by where the surface is.
    is_frame: Vec<bool>,
}

impl<'a> Side<'a> {
    fn new(model: &'a Model) -> Self {
        let count = model.nodes.len();
        let mut order: Vec<usize> = (0..count).filter(|&node| is_seen(model, node)).collect();
        order.sort_by_key(|&node| model.nodes[node].depth);
        let (mut owners, mut is_frame) = (vec![None; count], vec![false; count]);
        let mut fixtures: BTreeMap<Owner, Vec<usize>> = BTreeMap::new();
        for &index in &order {
            let node = &model.nodes[index];
            owners[index] =
                if node.name.is_empty() { node.parent.and_then(|parent| owners[parent]) } else { Some(index) };
            if fixture(model, index).iter().any(|one| !one.is_null()) {
                fixtures.entry(owners[index]).or_default().push(index);
            }
        }
        for &index in order.iter().rev() {
            let node = &model.nodes[index];
            is_frame[index] |= node.mesh.is_some();
            if let Some(parent) = node.parent {
                is_frame[parent] |= is_frame[index];
            }
        }
        let mut parts: BTreeMap<Owner, Vec<&Part>> = BTreeMap::new();
        for part in model.parts.iter().filter(|part| is_seen(model, part.node)) {
            parts.entry(owners[part.node]).or_default().push(part);
        }
        Self { model, owners, parts, fixtures, is_frame }
    }

    fn named(&self) -> BTreeSet<usize> {
        self.owners.iter().flatten().copied().collect()
    }

    fn name(&self, owner: Owner) -> &'a str {
        owner.map_or("", |node| &self.model.nodes[node].name)
    }

    fn parent(&self, node: usize) -> Owner {
        self.owners[self.model.nodes[node].parent?]
    }

    fn kind(&self, node: usize) -> Kind {
        if self.model.nodes[node].is_joint { Kind::Joint } else { Kind::Node }
    }

    pub(super) fn parts_of(&self, owner: Owner) -> &[&'a Part] {
        self.parts.get(&owner).map_or(&[], Vec::as_slice)
    }

    fn bounds(&self, owner: Owner) -> Bounds {
        Bounds::around(self.parts_of(owner).iter().map(|part| part.mesh.bounds()))
    }

    fn morph_names(&self, owner: Owner) -> BTreeSet<&'a str> {
        let meshes = self.parts_of(owner).iter().filter_map(|part| self.model.nodes[part.node].mesh);
        let names = meshes.flat_map(|mesh| self.model.json()["meshes"][mesh]["extras"].list("targetNames"));
        names.filter_map(Value::as_str).collect()
    }
}

/// A bone shape is left out of everything.
fn is_seen(model: &Model, node: usize) -> bool {
    let node = &model.nodes[node];
    node.in_scene && (node.role != Role::Helper || node.is_joint)
}

/// A node's camera and its light.
fn fixture(model: &Model, node: usize) -> [&Value; 2] {
    let (root, json) = (model.json(), &model.json()["nodes"][node]);
    let camera = json.whole("camera").map(|index| &root["cameras"][index]);
    let light = json["extensions"][LIGHTS].whole("light").map(|index| &root["extensions"][LIGHTS]["lights"][index]);
    [camera, light].map(|one| one.unwrap_or(&Value::Null))
}

pub(super) struct Matching<'a> {
    pub(super) sides: [Side<'a>; 2],
    pub(super) pairs: Pairs,
    /// From old to new. They have no name, so they pair by their order.
    pub(super) unnamed_joints: BTreeMap<usize, usize>,
    tolerance: f64,
}

impl<'a> Matching<'a> {
    pub(super) fn new(models: [&'a Model; 2], tolerance: f64) -> Self {
        let sides = models.map(Side::new);
        let mut pairs = Pairs::new([sides[OLD].named(), sides[NEW].named()]);
        let names =
            |side: usize, node: usize| (sides[side].name(Some(node)), sides[side].name(sides[side].parent(node)));
        // Of several with one name, those in the same place go together.
        pairs.pair_by(|side, node| {
            let place = models[side].nodes[node].world.w_axis.to_array().map(|metres| (metres * 1000.0).round() as i64);
            Some((names(side, node), place))
        });
        pairs.pair_by(|side, node| Some(names(side, node)));
        pairs.pair_by(|side, node| Some(names(side, node).0));
        let [old, new] =
            models.map(|model| model.joints().into_iter().filter(|&node| model.nodes[node].name.is_empty()));
        let mut matching = Self { sides, pairs, unnamed_joints: old.zip(new).collect(), tolerance };
        matching.pair_renamed();
        matching
    }

    /// A node has been renamed if it is of the same kind, under the same parent, in the same place.
    fn pair_renamed(&mut self) {
        let [old_side, new_side] = &self.sides;
        let mut waiting: BTreeMap<Owner, Vec<(usize, Bounds)>> = BTreeMap::new();
        for &new in &self.pairs.left[NEW] {
            waiting.entry(new_side.parent(new)).or_default().push((new, new_side.bounds(Some(new))));
        }
        let mut left = Vec::from_iter(self.pairs.left[OLD].clone());
        left.sort_by_key(|&node| old_side.model.nodes[node].depth);
        for old in left {
            let Some(siblings) = self.partner(old_side.parent(old)).and_then(|parent| waiting.get_mut(&parent)) else {
                continue;
            };
            let bounds = old_side.bounds(Some(old));
            let is_same = |&(new, other): &(usize, Bounds)| {
                let is_in_place = if bounds.is_empty() {
                    other.is_empty() && self.is_in_place(old, new)
                } else {
                    bounds.min.abs_diff_eq(other.min, self.tolerance)
                        && bounds.max.abs_diff_eq(other.max, self.tolerance)
                };
                is_in_place && old_side.kind(old) == new_side.kind(new)
            };
            if let Some(position) = siblings.iter().position(is_same) {
                self.pairs.pair(old, siblings.remove(position).0);
            }
        }
    }

    /// The new owner that an old one became.
    pub(super) fn partner(&self, old: Owner) -> Option<Owner> {
        old.map_or(Some(None), |old| self.pairs.paired.get(&old).map(|&new| Some(new)))
    }

    pub(super) fn joint_partner(&self, old: usize) -> Option<usize> {
        self.pairs.paired.get(&old).or(self.unnamed_joints.get(&old)).copied()
    }

    pub(super) fn owner_pairs(&self) -> impl Iterator<Item = [Owner; 2]> {
        std::iter::once([None, None]).chain(self.pairs.paired.iter().map(|(&old, &new)| [Some(old), Some(new)]))
    }

    /// Whether every named node has a partner.
    pub(super) fn is_whole(&self) -> bool {
        self.pairs.left.iter().all(BTreeSet::is_empty)
    }

    fn is_in_place(&self, old: usize, new: usize) -> bool {
        let [old, new]: [DMat4; 2] = [self.sides[OLD].model.nodes[old].world, self.sides[NEW].model.nodes[new].world];
        let is_same_axis = |axis: usize| old.col(axis).abs_diff_eq(new.col(axis), 1e-4 * old.col(axis).length());
        old.w_axis.abs_diff_eq(new.w_axis, self.tolerance) && (0..3).all(is_same_axis)
    }

    /// `surfaces` says, for each old owner whose triangles changed, in what.
    pub(super) fn changes(&self, surfaces: &BTreeMap<Owner, &'static str>) -> Vec<Change> {
        let [old_side, new_side] = &self.sides;
        let mut changes = self
            .pairs
            .changes(|side, node| self.sides[side].kind(node), |side, node| self.sides[side].name(Some(node)));
        for [old, new] in self.owner_pairs() {
            let mut parts = Vec::new();
            if let (Some(old), Some(new)) = (old, new) {
                if self.partner(old_side.parent(old)) != Some(new_side.parent(new)) {
                    parts.push("parent");
                }
                let is_point = old_side.kind(old) == Kind::Joint || !(old_side.is_frame[old] || new_side.is_frame[new]);
                if is_point && !self.is_in_place(old, new) {
                    parts.push("transform");
                }
            }
            parts.extend(surfaces.get(&old));
            if old_side.morph_names(old) != new_side.morph_names(new) {
                parts.push("morph target names");
            }
            if !self.has_same_fixtures(old, new) {
                parts.push("camera or light");
            }
            if !parts.is_empty() {
                let kind = new.map_or(Kind::Node, |new| new_side.kind(new));
                changes.push(Change::changed(kind, new_side.name(new), parts.join(", ")));
            }
        }
        changes
    }

    fn has_same_fixtures(&self, old: Owner, new: Owner) -> bool {
        let [old, new] = [(OLD, old), (NEW, new)]
            .map(|(side, owner)| self.sides[side].fixtures.get(&owner).map_or(&[][..], Vec::as_slice));
        old.len() == new.len()
            && old.iter().zip(new).all(|(&old, &new)| {
                let [before, after] = [fixture(self.sides[OLD].model, old), fixture(self.sides[NEW].model, new)];
                self.is_in_place(old, new) && before.iter().zip(after).all(|(before, after)| is_close(before, after))
            })
    }
}
