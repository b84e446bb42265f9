//! Writes a GLB whose bytes follow from its content alone.

mod vertices;

use std::borrow::Cow;
use std::collections::BTreeMap;

use geometry::{DMat4, DQuat, DVec3};
use gltf::json::accessor::{ComponentType, GenericComponentType, Type};
use gltf::json::buffer::Target;
use gltf::json::mesh::{Mode, Semantic};
use gltf::json::validation::Checked::Valid;
use gltf::json::{self, Index};
use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::{DynamicImage, RgbaImage};
use serde_json::{Value, json};

pub use self::vertices::Vertices;
use crate::material::Alpha;
use crate::picture::Format;

/// A PNG, without an alpha channel if every pixel is opaque.
pub fn png(pixels: &RgbaImage) -> Vec<u8> {
    let mut image = DynamicImage::from(pixels.clone());
    if pixels.pixels().all(|pixel| pixel[3] == 255) {
        image = image.into_rgb8().into();
    }
    let mut bytes = Vec::new();
    let encoder = PngEncoder::new_with_quality(&mut bytes, CompressionType::Fast, FilterType::Adaptive);
    image.write_with_encoder(encoder).expect("an image with pixels encodes into memory");
    bytes
}

/// A material to write. Its textures are from [`Writer::embed`] or [`Writer::link`].
#[derive(Clone, Debug)]
pub struct Finish {
    pub name: String,
    pub color: [f32; 4],
    pub roughness: f32,
    pub metallic: f32,
    pub emission: [f32; 3],
    pub alpha: Alpha,
    pub double_sided: bool,
    pub color_picture: Option<usize>,
    pub normal_picture: Option<usize>,
    pub roughness_picture: Option<usize>,
}

impl Finish {
    pub fn named(name: &str) -> Self {
        Self {
            name: name.into(),
            color: [1.0; 4],
            roughness: 1.0,
            metallic: 0.0,
            emission: [0.0; 3],
            alpha: Alpha::Opaque,
            double_sided: false,
            color_picture: None,
            normal_picture: None,
            roughness_picture: None,
        }
    }
}

#[derive(Debug, Default)]
pub struct Writer {
    root: json::Root,
    binary: Vec<u8>,
}

impl Writer {
    fn view(&mut self, bytes: &[u8], target: Option<Target>) -> Index<json::buffer::View> {
        let view = json::buffer::View {
            buffer: Index::new(0),
            byte_length: bytes.len().into(),
            byte_offset: Some(self.binary.len().into()),
            byte_stride: None,
            name: None,
            target: target.map(Valid),
            extensions: None,
            extras: None,
        };
        self.binary.extend_from_slice(bytes);
        self.binary.resize(self.binary.len().next_multiple_of(4), 0);
        self.root.push(view)
    }

    fn accessor(
        &mut self,
        bytes: &[u8],
        shape: Type,
        component: ComponentType,
        target: Option<Target>,
    ) -> Index<json::Accessor> {
        let accessor = json::Accessor {
            buffer_view: Some(self.view(bytes, target)),
            byte_offset: None,
            count: (bytes.len() / component.size() / shape.multiplicity()).into(),
            component_type: Valid(GenericComponentType(component)),
            type_: Valid(shape),
            min: None,
            max: None,
            name: None,
            normalized: false,
            sparse: None,
            extensions: None,
            extras: None,
        };
        self.root.push(accessor)
    }

    fn floats(
        &mut self,
        values: impl Iterator<Item = f64>,
        shape: Type,
        target: Option<Target>,
    ) -> Index<json::Accessor> {
        let bytes: Vec<u8> = values.flat_map(|value| (value as f32 + 0.0).to_le_bytes()).collect();
        self.accessor(&bytes, shape, ComponentType::F32, target)
    }

    /// Stores an image in the file, and returns its texture.
    pub fn embed(&mut self, name: &str, bytes: &[u8]) -> usize {
        let (view, format) = (self.view(bytes, None), Format::sniff(bytes).unwrap_or(Format::Png));
        self.texture(json!({ "name": name, "bufferView": view, "mimeType": format.media_type() }))
    }

    /// Refers to an image by a relative path, and returns its texture.
    pub fn link(&mut self, path: &str) -> usize {
        const UNSAFE: &percent_encoding::AsciiSet =
            &percent_encoding::NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'_').remove(b'-');
        self.texture(json!({ "uri": percent_encoding::utf8_percent_encode(path, UNSAFE).to_string() }))
    }

    fn texture(&mut self, image: Value) -> usize {
        let source = self.root.push(parsed::<json::Image>(image));
        self.root.push(parsed::<json::Texture>(json!({ "source": source }))).value()
    }

    pub fn material(&mut self, finish: &Finish) -> usize {
        let slot = |texture: Option<usize>| texture.map(|index| json!({ "index": index }));
        let (mode, cutoff) = match finish.alpha {
            Alpha::Opaque => ("OPAQUE", None),
            Alpha::Mask { cutoff } => ("MASK", Some(cutoff)),
            Alpha::Blend => ("BLEND", None),
        };
        let material = json!({
            "name": finish.name,
            "alphaMode": mode,
            "alphaCutoff": cutoff,
            "doubleSided": finish.double_sided,
            "emissiveFactor": finish.emission,
            "normalTexture": slot(finish.normal_picture),
            "pbrMetallicRoughness": {
                "baseColorFactor": finish.color,
                "baseColorTexture": slot(finish.color_picture),
                "metallicFactor": finish.metallic,
                "roughnessFactor": finish.roughness,
                "metallicRoughnessTexture": slot(finish.roughness_picture),
            },
        });
        self.root.push(parsed::<json::Material>(material)).value()
    }

    /// Each primitive is vertices with at least one triangle, and a material.
    pub fn mesh<'a>(
        &mut self,
        name: &str,
        primitives: impl IntoIterator<Item = (&'a Vertices, Option<usize>)>,
    ) -> usize {
        let primitives =
            primitives.into_iter().map(|(vertices, material)| self.primitive(vertices, material)).collect();
        let mesh = json::Mesh { name: Some(name.into()), primitives, weights: None, extensions: None, extras: None };
        self.root.push(mesh).value()
    }

    fn primitive(&mut self, vertices: &Vertices, material: Option<usize>) -> json::mesh::Primitive {
        let mut attributes = BTreeMap::new();
        for (semantic, shape, values) in vertices.columns() {
            if !values.is_empty() {
                attributes.insert(Valid(semantic), self.floats(values.into_iter(), shape, Some(Target::ArrayBuffer)));
            }
        }
        if !vertices.joints.is_empty() {
            let bytes: Vec<u8> = vertices.joints.iter().flat_map(|&joint| [joint, 0, 0, 0]).collect();
            let joints = self.accessor(&bytes, Type::Vec4, ComponentType::U8, Some(Target::ArrayBuffer));
            attributes.insert(Valid(Semantic::Joints(0)), joints);
        }
        let bounds = vertices.mesh.bounds();
        let corner = |corner: DVec3| Some(json!(corner.to_array().map(|value| value as f32 + 0.0)));
        let positions = &mut self.root.accessors[attributes[&Valid(Semantic::Positions)].value()];
        (positions.min, positions.max) = (corner(bounds.min), corner(bounds.max));

        let component = if vertices.mesh.positions.len() < 65535 { ComponentType::U16 } else { ComponentType::U32 };
        let corners = vertices.mesh.triangles.iter().flatten();
        let bytes: Vec<u8> =
            corners.flat_map(|corner| corner.to_le_bytes().into_iter().take(component.size())).collect();
        json::mesh::Primitive {
            attributes,
            indices: Some(self.accessor(&bytes, Type::Scalar, component, Some(Target::ElementArrayBuffer))),
            material: material.map(|index| Index::new(index as u32)),
            mode: Valid(Mode::Triangles),
            targets: None,
            extensions: None,
            extras: None,
        }
    }

    /// Adds a node to the scene, with no transform.
    pub fn node(&mut self, name: &str, mesh: Option<usize>, parent: Option<usize>) -> usize {
        let mesh = mesh.map(|index| Index::new(index as u32));
        let node = self.root.push(json::Node { name: Some(name.into()), mesh, ..json::Node::default() });
        if let Some(parent) = parent {
            self.root.nodes[parent].children.get_or_insert_default().push(node);
        }
        node.value()
    }

    pub fn place(&mut self, node: usize, translation: DVec3, rotation: DQuat, scale: DVec3) {
        let node = &mut self.root.nodes[node];
        let unless_default = |vector: DVec3, default| (vector != default).then(|| vector.to_array().map(|x| x as f32));
        node.translation = unless_default(translation, DVec3::ZERO);
        node.scale = unless_default(scale, DVec3::ONE);
        let quaternion = json::scene::UnitQuaternion(rotation.to_array().map(|value| value as f32));
        node.rotation = (rotation != DQuat::IDENTITY).then_some(quaternion);
    }

    /// Binds a node's mesh to joints, each given with its world transform at rest.
    pub fn skin(&mut self, node: usize, joints: &[(usize, DMat4)]) {
        let inverse = |rest: &DMat4| {
            let mut cells = rest.inverse().to_cols_array();
            cells[15] = 1.0;
            cells
        };
        let binds = self.floats(joints.iter().flat_map(|(_, rest)| inverse(rest)), Type::Mat4, None);
        let joints: Vec<usize> = joints.iter().map(|(joint, _)| *joint).collect();
        let skin = self.root.push(parsed::<json::Skin>(json!({ "joints": joints, "inverseBindMatrices": binds })));
        self.root.nodes[node].skin = Some(skin);
    }

    pub fn finish(self) -> Vec<u8> {
        self.finish_with(|_| {})
    }

    /// `amend` may add to the document what this writer has no method for.
    pub fn finish_with(mut self, amend: impl FnOnce(&mut Value)) -> Vec<u8> {
        let mut is_root = vec![true; self.root.nodes.len()];
        for node in &self.root.nodes {
            for child in node.children.iter().flatten() {
                is_root[child.value()] = false;
            }
        }
        let roots: Vec<usize> = (0..is_root.len()).filter(|&node| is_root[node]).collect();
        self.root.scene = Some(self.root.push(parsed(json!({ "nodes": roots }))));
        self.root.asset.generator = Some("pipeline".into());
        if !self.binary.is_empty() {
            self.root.push(parsed::<json::Buffer>(json!({ "byteLength": self.binary.len() })));
        }
        // Through text, so that each f32 keeps its short spelling.
        let mut document =
            serde_json::from_str(&self.root.to_string().expect("a document is JSON")).expect("it was JSON");
        amend(&mut document);
        glb(document.to_string().as_bytes(), &self.binary)
    }
}

/// Packs a document and its buffer.
pub fn glb(json: &[u8], binary: &[u8]) -> Vec<u8> {
    let header = gltf::binary::Header { magic: *b"glTF", version: 2, length: 0 };
    let bin = (!binary.is_empty()).then_some(Cow::Borrowed(binary));
    gltf::Glb { header, json: Cow::Borrowed(json), bin }.to_vec().expect("writing to memory cannot fail")
}

/// Most of the `gltf` crate's types have no default, and JSON is the shortest way to make one.
fn parsed<T: serde::de::DeserializeOwned>(value: Value) -> T {
    serde_json::from_value(value).expect("the writer builds valid glTF objects")
}
