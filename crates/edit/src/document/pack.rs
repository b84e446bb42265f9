//! Writes a document as a new GLB that needs no other file, with all of its data laid out afresh.

use std::collections::BTreeMap;

use meshoptimizer_rs::codec::{self, IndexEncoding, VertexEncoding};
use meshoptimizer_rs::{Limits, Workspace};
use model::Json;
use serde_json::{Value, json};

use super::array::{Array, Component, Filter, Format};
use super::container::write_glb;
use super::extensions::{self, MESHOPT, QUANTIZATION};
use super::references::{self, List, Usage};
use super::{Document, Sweep};
use crate::Result;
use crate::json::JsonMut;

/// A rotation is off by at most about 0.01 degrees.
const QUATERNION_BITS: u32 = 14;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Packing {
    Plain,
    Meshopt,
}

/// Accessors that agree on all of this share a buffer view.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Group {
    usage: Usage,
    stride: usize,
    format: Format,
}

#[derive(Default)]
struct Writer {
    binary: Vec<u8>,
    views: Vec<Value>,
    /// The length of the buffer that meshopt data unpacks into.
    unpacked: usize,
}

impl Packing {
    /// The size of the model is bounded where it is read.
    pub(crate) fn workspace() -> Workspace {
        Workspace::new(Limits { max_bytes: usize::MAX, max_work: u64::MAX })
    }
}

impl Document<'_> {
    pub(crate) fn pack(mut self, packing: Packing) -> Result<Vec<u8>> {
        for id in self.primitives() {
            self.unpack_draco(id)?;
        }
        self.sweep(Sweep::All);
        self.merge_equal_accessors()?;
        self.json.items_mut("animations").iter_mut().for_each(merge_equal_samplers);

        let mut writer = Writer::default();
        self.copy_pinned_views(&mut writer);
        self.pack_accessors(packing, &mut writer)?;
        for index in 0..self.list(List::Images).len() {
            let (view, format) = (writer.add_view(&self.image_bytes(index)?), self.picture(index).format);
            let image = &mut self.json["images"][index];
            image.take_key("uri");
            image["bufferView"] = json!(view);
            if let Some(format) = format {
                image["mimeType"] = json!(format.media_type());
            }
        }

        let mut buffers = Vec::new();
        if !writer.binary.is_empty() {
            buffers.push(json!({ "byteLength": writer.binary.len() }));
        }
        if writer.unpacked > 0 {
            buffers.push(json!({ "byteLength": writer.unpacked, "extensions": { MESHOPT: { "fallback": true } } }));
            extensions::require(&mut self.json, MESHOPT);
        }
        self.json.set_items("buffers", buffers);
        self.json.set_items("bufferViews", writer.views);
        extensions::undeclare_removed(self.source.json(), &mut self.json);
        if self.needs_quantization() {
            extensions::require(&mut self.json, QUANTIZATION);
        } else {
            extensions::undeclare(&mut self.json, QUANTIZATION);
        }
        write_glb(&self.json, &writer.binary)
    }

    fn merge_equal_accessors(&mut self) -> Result<()> {
        let (mut first_of, mut firsts) = (foldhash::HashMap::default(), Vec::new());
        for (index, usage) in references::usages(&self.json).into_iter().enumerate() {
            let array = self.array(index)?;
            let key = (usage, array.format, array.width, array.to_bytes(array.element_size()));
            let has_extras = self.json["accessors"][index].has("extras");
            firsts.push(if has_extras { index } else { *first_of.entry(key).or_insert(index) });
        }
        references::renumber(&mut self.json, List::Accessors, |old| Some(firsts[old]));
        self.sweep_list(List::Accessors, Sweep::All);
        Ok(())
    }

    /// A view that an unknown extension may refer to keeps its index and its bytes.
    fn copy_pinned_views(&self, writer: &mut Writer) {
        for index in (0..self.list(List::Views).len()).take_while(|&index| !self.can_remove(List::Views, index)) {
            let bytes = self.source.view(index).filter(|_| self.may_be_referred_to(index));
            writer.add_view(bytes.unwrap_or(&[0; 4]));
            if let Some(stride) = self.list(List::Views)[index].whole("byteStride").filter(|_| bytes.is_some()) {
                writer.views[index]["byteStride"] = json!(stride);
            }
        }
    }

    fn pack_accessors(&mut self, packing: Packing, writer: &mut Writer) -> Result<()> {
        let mut groups: BTreeMap<Group, Vec<usize>> = BTreeMap::new();
        let mut morphs = std::collections::BTreeSet::new();
        references::visit(&self.json, "meshes/*/primitives/*/targets/*/*", &mut |index| {
            morphs.extend(index.as_index())
        });
        for (index, mut usage) in references::usages(&self.json).into_iter().enumerate() {
            if usage == Usage::Unknown && !self.may_be_referred_to(index) {
                // It only holds the place of a later one.
                self.json["accessors"][index] = json!({ "componentType": 5126, "count": 1, "type": "SCALAR" });
                continue;
            }
            let array = self.array(index)?;
            let accessor = &mut self.json["accessors"][index];
            array.describe(accessor, usage.needs_bounds() || (usage == Usage::Unknown && accessor.has("min")));
            if packing == Packing::Plain && morphs.contains(&index) && writer.add_sparse(&array, accessor) {
                continue;
            }
            if usage == Usage::Triangles && !array.count().is_multiple_of(3) {
                usage = Usage::OtherIndices;
            }
            let stride = array.element_size().next_multiple_of(if usage.is_vertices() { 4 } else { 1 });
            groups.entry(Group { usage, stride, format: array.format }).or_default().push(index);
        }
        for (group, members) in groups {
            let mut bytes = Vec::new();
            for index in members {
                let accessor = &mut self.json["accessors"][index];
                accessor["bufferView"] = json!(writer.views.len());
                if !bytes.is_empty() {
                    accessor["byteOffset"] = json!(bytes.len());
                }
                bytes.extend(filtered(&*self.array(index)?, group.stride)?);
            }
            writer.add_group(group, &bytes, packing)?;
        }
        Ok(())
    }

    fn needs_quantization(&self) -> bool {
        let is_beyond_core = |(name, index): (&str, &Value)| {
            let accessor = &self.json["accessors"][index.as_index().unwrap_or(usize::MAX)];
            let component = accessor.whole("componentType").unwrap_or(Component::F32 as usize);
            let is_unorm =
                accessor.has("normalized") && [Component::U8, Component::U16].map(|c| c as usize).contains(&component);
            component != Component::F32 as usize
                && (["POSITION", "NORMAL", "TANGENT"].contains(&name) || (name.starts_with("TEXCOORD_") && !is_unorm))
        };
        self.primitives().into_iter().map(|id| self.primitive(id)).any(|primitive| {
            primitive
                .list("targets")
                .iter()
                .chain([&primitive["attributes"]])
                .flat_map(Json::entries)
                .any(is_beyond_core)
        })
    }
}

fn merge_equal_samplers(clip: &mut Value) {
    if extensions::unknown_on(clip).is_some() {
        return;
    }
    let (mut kept, mut numbers, mut number_of) = (Vec::new(), Vec::new(), BTreeMap::new());
    for sampler in clip.take_items("samplers") {
        numbers.push(*number_of.entry(sampler.to_string()).or_insert_with(|| {
            kept.push(sampler);
            kept.len() - 1
        }));
    }
    clip.set_items("samplers", kept);
    for channel in clip.items_mut("channels") {
        if let Some(old) = channel.whole("sampler") {
            channel["sampler"] = json!(numbers[old]);
        }
    }
}

/// An array's bytes as its filter's decoder wants them.
fn filtered(array: &Array, stride: usize) -> Result<Vec<u8>> {
    let vectors = || array.to_floats::<4>().into_flattened();
    Ok(match array.format.filter {
        Filter::None => array.to_bytes(stride),
        Filter::Exponential(exponent) => {
            let step = libm::exp2(exponent.into());
            let word = |value: &f64| ((value / step).round() as i32 & 0xff_ffff) | (i32::from(exponent) << 24);
            array.values.iter().flat_map(|value| word(value).to_le_bytes()).collect()
        }
        Filter::Octahedral => {
            codec::encode_filter_oct(array.count(), stride, 8, &vectors(), &mut Packing::workspace())?
        }
        Filter::Quaternion => {
            codec::encode_filter_quat(array.count(), stride, QUATERNION_BITS, &vectors(), &mut Packing::workspace())?
        }
    })
}

impl Writer {
    /// Returns the JSON of a view of the bytes.
    fn store(&mut self, bytes: &[u8]) -> Value {
        let mut place = json!({ "buffer": 0, "byteLength": bytes.len() });
        self.binary.resize(self.binary.len().next_multiple_of(4), 0);
        if !self.binary.is_empty() {
            place["byteOffset"] = json!(self.binary.len());
        }
        self.binary.extend_from_slice(bytes);
        place
    }

    fn add_view(&mut self, bytes: &[u8]) -> usize {
        let view = self.store(bytes);
        self.views.push(view);
        self.views.len() - 1
    }

    /// Stores only the elements that are not zero, if they are few. Returns whether it did.
    fn add_sparse(&mut self, array: &Array, accessor: &mut Value) -> bool {
        let is_set = |&element: &u32| array.element(element as usize).iter().any(|&value| value != 0.0);
        let mut set: Vec<u32> = (0..array.count() as u32).filter(is_set).collect();
        if 2 * set.len() + 32 > array.count() {
            return false;
        }
        if set.is_empty() {
            set.push(0);
        }
        let indices = Array::of_indices(&set);
        accessor["sparse"] = json!({
            "count": set.len(),
            "indices": {
                "bufferView": self.add_view(&indices.to_bytes(indices.element_size())),
                "componentType": indices.format.component as u32,
            },
            "values": { "bufferView": self.add_view(&array.gather(&set).to_bytes(array.element_size())) },
        });
        true
    }

    fn add_group(&mut self, group: Group, bytes: &[u8], packing: Packing) -> Result<()> {
        let Group { usage, stride, format } = group;
        let (count, workspace) = (bytes.len() / stride, &mut Packing::workspace());
        let index = |bytes: &[u8]| bytes.iter().rev().fold(0, |index, &byte| index << 8 | u32::from(byte));
        let packed = match usage {
            _ if packing == Packing::Plain => None,
            Usage::Triangles if stride > 1 => {
                let indices: Vec<u32> = bytes.chunks(stride).map(index).collect();
                Some(("TRIANGLES", codec::encode_index_buffer(&indices, IndexEncoding::DEFAULT, workspace)?))
            }
            Usage::Triangles | Usage::OtherIndices | Usage::Unknown => None,
            _ if !stride.is_multiple_of(4) => None,
            // The extension allows only version 0 of the codec.
            _ => Some((
                "ATTRIBUTES",
                codec::encode_vertex_buffer(bytes, count, stride, VertexEncoding::new(0, 0)?, workspace)?,
            )),
        };
        let mut view = match packed {
            None => self.store(bytes),
            Some((mode, packed)) => {
                let mut place = self.store(&packed);
                (place["byteStride"], place["count"], place["mode"]) = (json!(stride), json!(count), json!(mode));
                match format.filter {
                    Filter::None => {}
                    Filter::Exponential(_) => place["filter"] = json!("EXPONENTIAL"),
                    Filter::Octahedral => place["filter"] = json!("OCTAHEDRAL"),
                    Filter::Quaternion => place["filter"] = json!("QUATERNION"),
                }
                let offset = self.unpacked;
                self.unpacked += bytes.len().next_multiple_of(4);
                json!({ "buffer": 1, "byteOffset": offset, "byteLength": bytes.len(), "extensions": { MESHOPT: place } })
            }
        };
        if usage.is_vertices() {
            view["byteStride"] = json!(stride);
        }
        if let Some(target) = usage.view_target() {
            view["target"] = json!(target);
        }
        self.views.push(view);
        Ok(())
    }
}
