//! Small models, written without the program's own writer so that they can hold anything.

#![allow(dead_code, reason = "each test binary uses a part of it")]

use geometry::{DVec3, Mesh};
use model::RgbaImage;
use serde_json::{Value, json};

use crate::common::block;

/// Each call that adds to a node or a primitive adds to the last one.
#[derive(Clone, Default)]
pub(crate) struct Gltf {
    json: Value,
    binary: Vec<u8>,
}

fn merge(under: &mut Value, over: Value) {
    match over {
        Value::Object(over) => over.into_iter().for_each(|(key, value)| merge(&mut under[key], value)),
        other => *under = other,
    }
}

impl Gltf {
    fn push(&mut self, list: &str, item: Value) -> usize {
        let mut items = self.json[list].as_array().cloned().unwrap_or_default();
        items.push(item);
        self.json[list] = items.into();
        self.count(list) - 1
    }

    fn count(&self, list: &str) -> usize {
        self.json[list].as_array().map_or(0, Vec::len)
    }

    fn last(&mut self, list: &str) -> &mut Value {
        self.json[list].as_array_mut().unwrap().last_mut().unwrap()
    }

    fn view(&mut self, bytes: &[u8]) -> usize {
        let view = json!({ "buffer": 0, "byteOffset": self.binary.len(), "byteLength": bytes.len() });
        self.binary.extend(bytes);
        self.binary.resize(self.binary.len().next_multiple_of(4), 0);
        self.push("bufferViews", view)
    }

    fn accessor(&mut self, bytes: &[u8], component: u32, width: usize, count: usize) -> usize {
        let (view, shape) = (self.view(bytes), ["SCALAR", "VEC2", "VEC3", "VEC4"][width - 1]);
        self.push("accessors", json!({ "bufferView": view, "componentType": component, "type": shape, "count": count }))
    }

    fn floats<const N: usize>(&mut self, values: &[[f64; N]]) -> usize {
        let bytes: Vec<u8> = values.iter().flatten().flat_map(|&value| (value as f32).to_le_bytes()).collect();
        let index = self.accessor(&bytes, 5126, N, values.len());
        for (key, pick) in [("min", f32::min as fn(f32, f32) -> f32), ("max", f32::max)] {
            let bound = |axis: usize| values.iter().map(|value| value[axis] as f32).reduce(pick);
            self.last("accessors")[key] = (0..N).map(bound).collect();
        }
        index
    }

    /// A node with a mesh of its own.
    pub(crate) fn part(mut self, name: &str, mesh: Mesh) -> Self {
        let index = self.push("meshes", json!({ "name": name, "primitives": [] }));
        self.primitive(mesh).node(json!({ "name": name, "mesh": index }))
    }

    pub(crate) fn primitive(mut self, mesh: Mesh) -> Self {
        let positions = self.floats(&mesh.positions.iter().map(DVec3::to_array).collect::<Vec<_>>());
        let bytes: Vec<u8> = mesh.triangles.iter().flatten().flat_map(|corner| corner.to_le_bytes()).collect();
        let indices = self.accessor(&bytes, 5125, 1, bytes.len() / 4);
        let primitives = self.last("meshes")["primitives"].as_array_mut().unwrap();
        primitives.push(json!({ "attributes": { "POSITION": positions }, "indices": indices }));
        self
    }

    pub(crate) fn node(mut self, node: Value) -> Self {
        self.push("nodes", node);
        self
    }

    pub(crate) fn on_node(mut self, keys: Value) -> Self {
        merge(self.last("nodes"), keys);
        self
    }

    pub(crate) fn on_primitive(mut self, keys: Value) -> Self {
        merge(self.last("meshes")["primitives"].as_array_mut().unwrap().last_mut().unwrap(), keys);
        self
    }

    pub(crate) fn on_root(mut self, keys: Value) -> Self {
        merge(&mut self.json, keys);
        self
    }

    pub(crate) fn using(self, extension: &str) -> Self {
        self.on_root(json!({ "extensionsUsed": [extension] }))
    }

    pub(crate) fn attribute<const N: usize>(mut self, name: &str, values: &[[f64; N]]) -> Self {
        let accessor = self.floats(values);
        self.on_primitive(json!({ "attributes": { name: accessor } }))
    }

    pub(crate) fn material(mut self, material: Value) -> Self {
        let index = self.push("materials", material);
        self.on_primitive(json!({ "material": index }))
    }

    /// With a texture of the same index.
    pub(crate) fn image(mut self, image: Value) -> Self {
        let source = self.push("images", image);
        self.push("textures", json!({ "source": source }));
        self
    }

    pub(crate) fn picture(mut self, png: &[u8]) -> Self {
        let view = self.view(png);
        self.image(json!({ "bufferView": view, "mimeType": "image/png" }))
    }

    /// A material whose base colour is this picture.
    pub(crate) fn painted(self, png: &[u8]) -> Self {
        let index = self.count("textures");
        self.picture(png).material(json!({ "pbrMetallicRoughness": { "baseColorTexture": { "index": index } } }))
    }

    pub(crate) fn on_material(mut self, keys: Value) -> Self {
        merge(self.last("materials"), keys);
        self
    }

    pub(crate) fn on_color_slot(self, keys: Value) -> Self {
        self.on_material(json!({ "pbrMetallicRoughness": { "baseColorTexture": keys } }))
    }

    pub(crate) fn sampled(mut self, sampler: Value) -> Self {
        self.last("textures")["sampler"] = self.push("samplers", sampler).into();
        self
    }

    /// It moves the first node.
    pub(crate) fn clip(mut self, name: &str, seconds: f64) -> Self {
        let sampler = json!({ "input": self.floats(&[[0.0], [seconds]]), "output": self.floats(&[[0.0; 3]; 2]) });
        let channel = json!({ "sampler": 0, "target": { "node": 0, "path": "translation" } });
        self.push("animations", json!({ "name": name, "samplers": [sampler], "channels": [channel] }));
        self
    }

    /// A clip with one channel, from keys that are each a time and a value.
    pub(crate) fn keyed<const N: usize>(
        mut self,
        name: &str,
        node: usize,
        path: &str,
        keys: &[(f64, [f64; N])],
    ) -> Self {
        let input = self.floats(&keys.iter().map(|(time, _)| [*time]).collect::<Vec<_>>());
        let output = self.floats(&keys.iter().map(|(_, value)| *value).collect::<Vec<_>>());
        let channel = json!({ "sampler": 0, "target": { "node": node, "path": path } });
        self.push(
            "animations",
            json!({ "name": name, "samplers": [{ "input": input, "output": output }], "channels": [channel] }),
        );
        self
    }

    /// Changes the JSON as it stands.
    pub(crate) fn edited(mut self, edit: impl FnOnce(&mut Value)) -> Self {
        edit(&mut self.json);
        self
    }

    /// Gives the last node, a block, a joint for each weight. Their parent is posed this far from where it was bound.
    pub(crate) fn skinned(mut self, weights: &[f64], posed_at: [f64; 3]) -> Self {
        for (set, weights) in weights.chunks(4).enumerate() {
            let joints = [0, 1, 2, 3].map(|n| if n < weights.len() { (4 * set + n) as u8 } else { 0 });
            let joints = self.accessor(&joints.repeat(8), 5121, 4, 8);
            let weights = [0, 1, 2, 3].map(|n| weights.get(n).copied().unwrap_or(0.0));
            self = self
                .on_primitive(json!({ "attributes": { format!("JOINTS_{set}"): joints } }))
                .attribute(&format!("WEIGHTS_{set}"), &[weights; 8]);
        }
        self = self.on_node(json!({ "skin": 0 }));
        let joints: Vec<usize> = weights.iter().map(|_| self.push("nodes", json!({ "name": "bone" }))).collect();
        self.push("skins", json!({ "joints": joints }));
        self.node(json!({ "name": "rig", "children": joints, "translation": posed_at }))
    }

    /// Draws the last node once at each place.
    pub(crate) fn instanced(mut self, places: &[[f64; 3]]) -> Self {
        let instances = json!({ "attributes": { "TRANSLATION": self.floats(places) } });
        self.on_node(json!({ "extensions": { "EXT_mesh_gpu_instancing": instances } })).using("EXT_mesh_gpu_instancing")
    }
}

impl From<Gltf> for Vec<u8> {
    fn from(mut gltf: Gltf) -> Self {
        let nodes = gltf.json["nodes"].as_array().cloned().unwrap_or_default();
        let children: Vec<&Value> = nodes.iter().filter_map(|node| node["children"].as_array()).flatten().collect();
        let roots: Vec<usize> = (0..nodes.len()).filter(|&node| !children.contains(&&json!(node))).collect();
        if gltf.json["scene"].is_null() {
            gltf.json["scene"] = gltf.push("scenes", json!({ "nodes": roots })).into();
        }
        gltf.json["asset"]["version"] = "2.0".into();
        if !gltf.binary.is_empty() {
            gltf.push("buffers", json!({ "byteLength": gltf.binary.len() }));
        }
        model::write::glb(gltf.json.to_string().as_bytes(), &gltf.binary)
    }
}

pub(crate) fn part(name: &str, mesh: Mesh) -> Gltf {
    Gltf::default().part(name, mesh)
}

/// A block from its least corner to its greatest.
pub(crate) fn between(min: [f64; 3], max: [f64; 3]) -> Mesh {
    let (min, max) = (DVec3::from(min), DVec3::from(max));
    block(min.midpoint(max).into(), (max - min).into())
}

/// A metre cube that stands on its origin.
pub(crate) fn unit() -> Mesh {
    block([0.0, 0.5, 0.0], [1.0; 3])
}

pub(crate) fn cube() -> Gltf {
    part("cube", unit())
}

/// 3 m wide and 4 m high, with its face at z = 0.
pub(crate) fn wall() -> Gltf {
    part("wall", between([-1.5, 0.0, -0.3], [1.5, 4.0, 0.0]))
}

/// A metre square that faces +Z, from its top left corner and anticlockwise.
pub(crate) fn square(left: f64, z: f64) -> Mesh {
    let corners = [[left, 1.0, z], [left, 0.0, z], [left + 1.0, 0.0, z], [left + 1.0, 1.0, z]];
    Mesh { positions: corners.map(DVec3::from).into(), triangles: vec![[0, 1, 2], [0, 2, 3]] }
}

/// The UVs that show a rectangle of a picture upright on a square.
pub(crate) fn rectangle([left, top]: [f64; 2], [right, bottom]: [f64; 2]) -> [[f64; 2]; 4] {
    [[left, top], [left, bottom], [right, bottom], [right, top]]
}

/// A square just off the wall, with this picture all over it.
pub(crate) fn film(png: &[u8]) -> Gltf {
    part("film", square(0.0, 0.003)).attribute("TEXCOORD_0", &rectangle([0.0; 2], [1.0; 2])).painted(png)
}

pub(crate) fn joined(meshes: impl IntoIterator<Item = Mesh>) -> Mesh {
    let mut all = Mesh::default();
    meshes.into_iter().for_each(|mesh| all.append(&mesh));
    all
}

pub(crate) fn png(width: u32, height: u32, color: impl Fn(u32, u32) -> [u8; 4]) -> Vec<u8> {
    model::write::png(&RgbaImage::from_fn(width, height, |x, y| color(x, y).into()))
}

pub(crate) fn grey(width: u32, height: u32) -> Vec<u8> {
    png(width, height, |_, _| [128, 128, 128, 255])
}
