//! Every place where glTF, or an extension that we know, holds an index into a top-level list.

use std::collections::BTreeSet;

use model::Json;
use serde_json::{Value, json};

use super::extensions::POINTER;
use crate::json::JsonMut;

/// An item is referred to only from lists before its own, or from its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum List {
    Scenes,
    Nodes,
    Meshes,
    Skins,
    Cameras,
    Materials,
    Textures,
    Images,
    Samplers,
    Accessors,
    Views,
    Buffers,
}

impl List {
    pub(crate) fn key(self) -> &'static str {
        match self {
            Self::Scenes => "scenes",
            Self::Nodes => "nodes",
            Self::Meshes => "meshes",
            Self::Skins => "skins",
            Self::Cameras => "cameras",
            Self::Materials => "materials",
            Self::Textures => "textures",
            Self::Images => "images",
            Self::Samplers => "samplers",
            Self::Accessors => "accessors",
            Self::Views => "bufferViews",
            Self::Buffers => "buffers",
        }
    }

    /// `*` is each item or member. `SLOT` is each texture slot at any depth.
    fn paths(self) -> &'static [&'static str] {
        match self {
            Self::Scenes => &["scene"],
            Self::Nodes => &[
                "scenes/*/nodes/*",
                "nodes/*/children/*",
                "nodes/*/extensions/MSFT_lod/ids/*",
                "skins/*/joints/*",
                "skins/*/skeleton",
                "animations/*/channels/*/target/node",
            ],
            Self::Meshes => &["nodes/*/mesh"],
            Self::Skins => &["nodes/*/skin"],
            Self::Cameras => &["nodes/*/camera"],
            Self::Materials => &[
                "meshes/*/primitives/*/material",
                "meshes/*/primitives/*/extensions/KHR_materials_variants/mappings/*/material",
                "materials/*/extensions/MSFT_lod/ids/*",
            ],
            Self::Textures => &["materials/*/SLOT/index"],
            Self::Images => &["textures/*/source", "textures/*/extensions/*/source"],
            Self::Samplers => &["textures/*/sampler"],
            Self::Accessors => &[
                "meshes/*/primitives/*/attributes/*",
                "meshes/*/primitives/*/indices",
                "meshes/*/primitives/*/targets/*/*",
                "nodes/*/extensions/EXT_mesh_gpu_instancing/attributes/*",
                "skins/*/inverseBindMatrices",
                "animations/*/samplers/*/input",
                "animations/*/samplers/*/output",
            ],
            Self::Views => &[
                "accessors/*/bufferView",
                "accessors/*/sparse/*/bufferView",
                "images/*/bufferView",
                "meshes/*/primitives/*/extensions/KHR_draco_mesh_compression/bufferView",
            ],
            Self::Buffers => &["bufferViews/*/buffer", "bufferViews/*/extensions/*/buffer"],
        }
    }
}

/// Visits each value at the end of a path.
pub(super) fn visit(value: &Value, path: &str, found: &mut impl FnMut(&Value)) {
    if path.is_empty() {
        return found(value);
    }
    let (step, rest) = path.split_once('/').unwrap_or((path, ""));
    match step {
        "*" => {
            let members = value.entries().map(|(_, member)| member);
            value.as_array().into_iter().flatten().chain(members).for_each(|inner| visit(inner, rest, found));
        }
        "SLOT" => {
            for (key, member) in value.entries().filter(|(key, _)| *key != "extras") {
                visit(member, if key.ends_with("Texture") { rest } else { path }, found);
            }
        }
        _ => value.get(step).into_iter().for_each(|inner| visit(inner, rest, found)),
    }
}

/// Returns whether `value` stays: it does not if it is an index that `new_index` drops.
fn rewrite(value: &mut Value, path: &str, new_index: &impl Fn(usize) -> Option<usize>) -> bool {
    if path.is_empty() {
        let Some(old) = value.as_index() else { return true };
        return new_index(old).map(|new| *value = json!(new)).is_some();
    }
    let (step, rest) = path.split_once('/').unwrap_or((path, ""));
    match value {
        Value::Array(items) if step == "*" && !items.is_empty() => {
            items.retain_mut(|item| rewrite(item, rest, new_index));
            return !items.is_empty();
        }
        Value::Object(members) => members.retain(|key, member| match step {
            "SLOT" if key != "extras" => rewrite(member, if key.ends_with("Texture") { rest } else { path }, new_index),
            _ if step == "*" || step == key => rewrite(member, rest, new_index),
            _ => true,
        }),
        _ => {}
    }
    true
}

/// The items of a list that something refers to.
pub(crate) fn used(root: &Value, list: List) -> BTreeSet<usize> {
    let mut used = BTreeSet::new();
    for path in list.paths() {
        visit(root, path, &mut |index| used.extend(index.as_index()));
    }
    used
}

/// Where a channel of `KHR_animation_pointer` aims.
pub(crate) fn pointer_of(channel: &Value) -> Option<&str> {
    channel["target"].extension(POINTER)?.text("pointer")
}

/// The item of a list that a channel's pointer is into, and the rest of the pointer.
pub(crate) fn pointed_at(channel: &Value, list: List) -> Option<(usize, &str)> {
    let inside = pointer_of(channel)?.strip_prefix('/')?.strip_prefix(list.key())?.strip_prefix('/')?;
    let (index, rest) = inside.split_once('/')?;
    Some((index.parse().ok()?, rest))
}

/// Gives each reference to a list's item its new index. One that has none is dropped, as is a channel that aims at it.
pub(crate) fn renumber(root: &mut Value, list: List, new_index: impl Fn(usize) -> Option<usize>) {
    retain_channels(root, |channel| {
        let node = channel["target"].whole("node").filter(|_| list == List::Nodes);
        node.or(pointed_at(channel, list).map(|(index, _)| index)).is_none_or(|index| new_index(index).is_some())
    });
    for clip in root.items_mut("animations") {
        for channel in clip.items_mut("channels") {
            if let Some((old, rest)) = pointed_at(channel, list) {
                let pointer = format!("/{}/{}/{rest}", list.key(), new_index(old).unwrap_or(old));
                channel["target"]["extensions"][POINTER]["pointer"] = json!(pointer);
            }
        }
    }
    for path in list.paths() {
        rewrite(root, path, &new_index);
    }
}

/// Drops the other channels, with the samplers and the clips that only they needed.
pub(crate) fn retain_channels(root: &mut Value, keeps: impl Fn(&Value) -> bool) {
    for clip in root.items_mut("animations") {
        if !clip.list("channels").iter().all(&keeps) {
            clip.retain_items("channels", &keeps);
            let used: BTreeSet<usize> = clip.list("channels").iter().filter_map(|one| one.whole("sampler")).collect();
            let used: Vec<usize> = used.into_iter().collect();
            let samplers = used.iter().map(|&index| clip["samplers"][index].clone()).collect();
            clip.set_items("samplers", samplers);
            rewrite(clip, "channels/*/sampler", &|old| used.binary_search(&old).ok());
        }
    }
    root.retain_items("animations", |clip| clip.has("channels"));
}

/// What an accessor is for, which decides the kind of buffer view that it may lie in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Usage {
    Positions,
    Vertices,
    Triangles,
    OtherIndices,
    KeyTimes,
    KeyValues,
    Instances,
    BindMatrices,
    Unknown,
}

impl Usage {
    pub(crate) fn needs_bounds(self) -> bool {
        matches!(self, Self::Positions | Self::KeyTimes)
    }

    pub(crate) fn is_vertices(self) -> bool {
        matches!(self, Self::Positions | Self::Vertices)
    }

    pub(crate) fn view_target(self) -> Option<usize> {
        match self {
            Self::Positions | Self::Vertices => Some(34962),
            Self::Triangles | Self::OtherIndices => Some(34963),
            _ => None,
        }
    }
}

/// For each accessor.
pub(crate) fn usages(root: &Value) -> Vec<Usage> {
    let mut usages = vec![Usage::Unknown; root.list("accessors").len()];
    let mut mark = |owner: &Value, path: &str, usage: Usage| {
        visit(owner, path, &mut |index| {
            if let Some(slot) = index.as_index().and_then(|index| usages.get_mut(index)) {
                *slot = usage;
            }
        });
    };
    for (path, usage) in [
        ("nodes/*/extensions/EXT_mesh_gpu_instancing/attributes/*", Usage::Instances),
        ("skins/*/inverseBindMatrices", Usage::BindMatrices),
        ("animations/*/samplers/*/output", Usage::KeyValues),
        ("animations/*/samplers/*/input", Usage::KeyTimes),
        ("meshes/*/primitives/*/indices", Usage::Triangles),
        ("meshes/*/primitives/*/attributes/*", Usage::Vertices),
        ("meshes/*/primitives/*/targets/*/*", Usage::Vertices),
        ("meshes/*/primitives/*/attributes/POSITION", Usage::Positions),
        ("meshes/*/primitives/*/targets/*/POSITION", Usage::Positions),
    ] {
        mark(root, path, usage);
    }
    visit(root, "meshes/*/primitives/*", &mut |primitive| {
        if primitive.whole("mode").is_some_and(|mode| mode != 4) {
            mark(primitive, "indices", Usage::OtherIndices);
        }
    });
    usages
}
