//! Models written by hand, without the crate's own writer. The fuzz targets and the program's tests use them too.

#![allow(dead_code, reason = "each user takes some of these")]

pub(crate) mod fbx;
pub(crate) mod layout;
pub(crate) mod scramble;

use std::io::Cursor;

use base64::Engine;
use model::{Fault, File, Model, NoFiles, Options, Reading, RgbaImage};
use serde_json::{Value, json};

pub(crate) const U8: u32 = 5121;
pub(crate) const I16: u32 = 5122;
pub(crate) const U16: u32 = 5123;
pub(crate) const U32: u32 = 5125;
pub(crate) const F32: u32 = 5126;

pub(crate) fn encode(component: u32, values: &[f64]) -> Vec<u8> {
    let one = |&value: &f64| match component {
        U8 => vec![value as u8],
        I16 | U16 => (value as i32).to_le_bytes()[..2].to_vec(),
        U32 => (value as u32).to_le_bytes().to_vec(),
        _ => (value as f32).to_le_bytes().to_vec(),
    };
    values.iter().flat_map(one).collect()
}

/// An accessor that describes these values, and has no buffer view yet.
pub(crate) fn described(shape: &str, component: u32, values: &[f64]) -> Value {
    let width = match shape {
        "SCALAR" => 1,
        "MAT4" => 16,
        _ => shape[3..].parse().unwrap(),
    };
    let bound = |pick: fn(f64, f64) -> f64| -> Vec<f64> {
        (0..width).map(|column| values.iter().copied().skip(column).step_by(width).reduce(pick).unwrap()).collect()
    };
    let count = values.len() / width;
    json!({ "type": shape, "componentType": component, "count": count, "min": bound(f64::min), "max": bound(f64::max) })
}

pub(crate) fn data_uri(media_type: &str, bytes: &[u8]) -> String {
    format!("data:{media_type};base64,{}", base64::engine::general_purpose::STANDARD.encode(bytes))
}

/// Eight by eight and opaque, but for the right half, which has this alpha.
pub(crate) fn picture(format: image::ImageFormat, alpha: u8) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    let pixels = RgbaImage::from_fn(8, 8, |x, _| [200, 40, 40, if x < 4 { 255 } else { alpha }].into());
    image::DynamicImage::from(pixels).write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

pub(crate) fn png() -> Vec<u8> {
    picture(image::ImageFormat::Png, 255)
}

pub(crate) fn container(chunks: &[(&[u8; 4], &[u8])]) -> Vec<u8> {
    let length = |bytes: usize| (bytes as u32).to_le_bytes();
    let body: Vec<u8> = chunks.iter().flat_map(|(kind, data)| [&length(data.len()), *kind, *data].concat()).collect();
    [&b"glTF\x02\0\0\0"[..], &length(12 + body.len()), &body].concat()
}

/// A document and its first buffer.
#[derive(Clone, Debug)]
pub(crate) struct Draft {
    pub(crate) json: Value,
    pub(crate) binary: Vec<u8>,
}

impl Draft {
    /// One node in one scene, whose mesh is still to come.
    pub(crate) fn new() -> Self {
        let json = json!({
            "asset": { "version": "2.0" }, "scene": 0, "scenes": [{ "nodes": [0] }], "nodes": [{ "mesh": 0 }], "buffers": [{}],
        });
        Self { json, binary: Vec::new() }
    }

    /// Corners at the origin and one metre along X and Y, which are also its UVs.
    pub(crate) fn triangle() -> Self {
        let mut draft = Self::new();
        let positions = draft.accessor("VEC3", F32, &[0., 0., 0., 1., 0., 0., 0., 1., 0.]);
        let uvs = draft.accessor("VEC2", F32, &[0., 0., 1., 0., 0., 1.]);
        draft.push("meshes", json!({ "primitives": [{ "attributes": { "POSITION": positions, "TEXCOORD_0": uvs } }] }));
        draft
    }

    /// The triangle, masked by a picture that may need an extension.
    pub(crate) fn masked(uri: &str, extension: Option<&str>) -> Self {
        let mut draft = Self::triangle().edited("/meshes/0/primitives/0/material=0");
        let pbr = json!({ "baseColorTexture": { "index": 0 } });
        draft.push("materials", json!({ "alphaMode": "MASK", "pbrMetallicRoughness": pbr }));
        draft.push("images", json!({ "uri": uri }));
        let source = json!({ "source": 0 });
        draft.push("textures", extension.map_or(source.clone(), |name| json!({ "extensions": { name: source } })));
        extension.into_iter().for_each(|name| draft.require(name));
        draft
    }

    /// A valid model with some of everything. Accessor `n` lies in view `n`: 0 to 6 are the attributes, 7 indices,
    /// 8 bind matrices, 9 key times and 10 rotations. 11 is a sparse morph target, with its values in view 12.
    pub(crate) fn rich() -> Self {
        let mut draft = Self::new();
        draft.accessor("VEC3", F32, &[0., 0., 0., 1., 0., 0., 0., 1., 0.]);
        for (shape, component, values) in [
            ("VEC3", F32, [0., 0., 1.].repeat(3)),
            ("VEC4", F32, [1., 0., 0., 1.].repeat(3)),
            ("VEC2", F32, vec![0.; 6]),
            ("VEC4", F32, vec![1.; 12]),
            ("VEC4", U8, [0., 1., 0., 0.].repeat(3)),
            ("VEC4", F32, [0.5, 0.5, 0., 0.].repeat(3)),
            ("SCALAR", U16, vec![0., 1., 2.]),
            ("MAT4", F32, [1., 0., 0., 0., 0., 1., 0., 0., 0., 0., 1., 0., 0., 0., 0., 1.].repeat(2)),
            ("SCALAR", F32, vec![0., 1.]),
            ("VEC4", F32, [0., 0., 0., 1.].repeat(2)),
        ] {
            let index = draft.accessor(shape, component, &values);
            if index != 9 {
                draft.edit(&format!("/accessors/{index}/min; /accessors/{index}/max"));
            }
        }
        let offsets = [0., 0., 0., 0., 0., 2., 0., 0., 4.];
        let mut target = described("VEC3", F32, &offsets);
        target["sparse"] = draft.sparse(U8, &[1., 2.], &encode(F32, &offsets[3..]));
        draft.push("accessors", target);
        let picture = draft.view(&png());
        let attributes = json!({ "POSITION": 0, "NORMAL": 1, "TANGENT": 2, "TEXCOORD_0": 3, "COLOR_0": 4, "JOINTS_0": 5, "WEIGHTS_0": 6 });
        let rest = json!({
            "scenes": [{ "nodes": [0, 1] }],
            "nodes": [{ "mesh": 0, "skin": 0 }, { "children": [2] }, {}, { "camera": 0 }],
            "meshes": [{ "primitives": [{ "attributes": attributes, "indices": 7, "material": 0, "targets": [{ "POSITION": 11 }] }] }],
            "skins": [{ "joints": [1, 2], "inverseBindMatrices": 8 }],
            "animations": [{
                "samplers": [{ "input": 9, "output": 10 }],
                "channels": [{ "sampler": 0, "target": { "node": 2, "path": "rotation" } }],
            }],
            "cameras": [
                { "type": "perspective", "perspective": { "yfov": 1, "znear": 1, "zfar": 9 } },
                { "type": "orthographic", "orthographic": { "xmag": 1, "ymag": 1, "znear": 0, "zfar": 9 } },
            ],
            "materials": [{ "normalTexture": { "index": 0 } }],
            "textures": [{ "source": 0 }],
            "images": [{ "bufferView": picture, "mimeType": "image/png" }],
        });
        draft.json.as_object_mut().unwrap().extend(rest.as_object().unwrap().clone());
        draft
    }

    pub(crate) fn push(&mut self, list: &str, item: Value) -> usize {
        let list = self.json.as_object_mut().unwrap().entry(list).or_insert(json!([])).as_array_mut().unwrap();
        list.push(item);
        list.len() - 1
    }

    pub(crate) fn require(&mut self, extension: &str) {
        self.push("extensionsUsed", extension.into());
        self.push("extensionsRequired", extension.into());
    }

    /// Adds bytes to the buffer, and says where they are.
    pub(crate) fn stretch(&mut self, bytes: &[u8]) -> Value {
        let stretch = json!({ "buffer": 0, "byteOffset": self.binary.len(), "byteLength": bytes.len() });
        self.binary.extend(bytes);
        self.binary.resize(self.binary.len().next_multiple_of(4), 0);
        self.json["buffers"][0]["byteLength"] = self.binary.len().into();
        stretch
    }

    pub(crate) fn view(&mut self, bytes: &[u8]) -> usize {
        let view = self.stretch(bytes);
        self.push("bufferViews", view)
    }

    pub(crate) fn accessor(&mut self, shape: &str, component: u32, values: &[f64]) -> usize {
        let mut accessor = described(shape, component, values);
        accessor["bufferView"] = self.view(&encode(component, values)).into();
        self.push("accessors", accessor)
    }

    pub(crate) fn sparse(&mut self, component: u32, indices: &[f64], values: &[u8]) -> Value {
        json!({
            "count": indices.len(),
            "indices": { "bufferView": self.view(&encode(component, indices)), "componentType": component },
            "values": { "bufferView": self.view(values) },
        })
    }

    /// Edits with `; ` between them. `/pointer=json` sets a value, and `/pointer` alone removes it.
    /// `3[1]=0.5` sets number 1 of view 3, whose type is that of accessor 3.
    pub(crate) fn edit(&mut self, edits: &str) {
        for edit in edits.split("; ") {
            let (place, value) = edit.split_once('=').map_or((edit, None), |(place, value)| (place, Some(value)));
            if let Some((view, number)) = place.strip_suffix(']').and_then(|place| place.split_once('[')) {
                let [view, number] = [view, number].map(|digits| digits.parse::<usize>().unwrap());
                let accessor = &self.json["accessors"][view];
                let component = accessor.pointer("/sparse/indices").unwrap_or(accessor)["componentType"].as_u64();
                let bytes = encode(component.unwrap() as u32, &[value.unwrap().parse().unwrap()]);
                let at = self.json["bufferViews"][view]["byteOffset"].as_u64().unwrap() as usize + number * bytes.len();
                self.binary[at..at + bytes.len()].copy_from_slice(&bytes);
                continue;
            }
            let (owner, key) = place.rsplit_once('/').unwrap();
            let value = value.map(|text| serde_json::from_str(text).expect(edit));
            match (self.json.pointer_mut(owner).expect(edit), value) {
                (Value::Array(items), Some(value)) if key == "-" => items.push(value),
                (Value::Array(items), Some(value)) => items[key.parse::<usize>().unwrap()] = value,
                (owner, Some(value)) => owner[key] = value,
                (owner, None) => drop(owner.as_object_mut().unwrap().remove(key).expect(edit)),
            }
        }
    }

    pub(crate) fn edited(mut self, edits: &str) -> Self {
        self.edit(edits);
        self
    }

    /// The JSON as a GLB holds it.
    pub(crate) fn text(&self) -> Vec<u8> {
        let mut text = self.json.to_string().into_bytes();
        text.resize(text.len().next_multiple_of(4), b' ');
        text
    }

    pub(crate) fn glb(&self) -> Vec<u8> {
        container(&[(b"JSON", &self.text()), (b"BIN\0", &self.binary)])
    }

    /// With its buffer in a data URI.
    pub(crate) fn gltf(&self) -> String {
        let mut json = self.json.clone();
        json["buffers"][0]["uri"] = data_uri("application/octet-stream", &self.binary).into();
        json.to_string()
    }

    pub(crate) fn read(&self) -> Reading {
        read("model.glb", self.glb())
    }

    /// For a draft in which nothing may be wrong.
    pub(crate) fn model(&self) -> Model {
        clean(self.read())
    }
}

pub(crate) fn read(name: &str, bytes: Vec<u8>) -> Reading {
    model::read(&File::new(name, bytes), &NoFiles, &Options::default())
}

/// Reads the first file, with the others beside it.
pub(crate) fn read_among(files: &[(&str, &[u8])]) -> Reading {
    let files = project(files);
    model::read(&files[0], &files, &Options::default())
}

pub(crate) fn project(files: &[(&str, &[u8])]) -> Vec<File> {
    files.iter().map(|&(path, bytes)| File::new(path, bytes.into())).collect()
}

/// The model of a reading in which nothing may be wrong.
#[track_caller]
pub(crate) fn clean(reading: Reading) -> Model {
    assert!(reading.problems.is_empty(), "{:?}", reading.problems);
    reading.model.unwrap()
}

#[track_caller]
pub(crate) fn assert_problem(reading: &Reading, fault: Fault, words: &str) {
    let [problem] = &reading.problems[..] else { panic!("not one problem: {:?}", reading.problems) };
    assert!(problem.fault == fault && problem.message.contains(words), "{problem:?}");
    assert_eq!(problem.pointer, None);
}

/// Does what is put off until a rule asks: decodes each texture, and plays each clip.
pub(crate) fn exercise(model: &Model) {
    for picture in model.pictures() {
        _ = picture.pixels();
    }
    for part in &model.parts {
        assert_eq!(model.influences(part).is_some(), part.is_skinned);
    }
    let points = model.points();
    let mut positions = Vec::new();
    for clip in model.clips() {
        _ = clip.times();
        let pose = clip.sample((clip.start_s + clip.end_s) / 2.0);
        points.pose(&pose, &mut positions);
        assert_eq!(positions.len(), points.rest().positions.len());
        _ = model.posed(&pose);
    }
}

pub(crate) fn codes(reading: &Reading) -> Vec<&'static str> {
    let faults = reading.problems.iter().map(|problem| problem.fault);
    faults.filter_map(|fault| if let Fault::Spec(code) = fault { Some(code.name) } else { None }).collect()
}
