//! `KHR_draco_mesh_compression`, which packs a primitive and leaves its accessors with no buffer view.

use draco_core::{DataType, DecodeLimits, DecoderBuffer, ErrorKind, Mesh, MeshDecoder, PointAttribute, PointIndex};
use geometry::{Bounds, DVec3};
use gltf::json::accessor::{ComponentType, Type};
use serde_json::Value;

use super::accessor::{Data, Layout};
use super::{Bytes, View};
use crate::limits::Allowance;
use crate::{Accessor, Fault, Json, Limits, Problem, extensions};

pub(super) fn decode_all(
    json: &Value,
    views: &[Option<View>],
    accessors: &mut [Option<Accessor>],
    limits: &Limits,
    allowance: &mut Allowance,
) -> Result<(), Problem> {
    for (m, mesh) in json.list("meshes").iter().enumerate() {
        for (p, primitive) in mesh.list("primitives").iter().enumerate() {
            let Some(packed) = primitive.get("extensions").and_then(|all| all.get(extensions::DRACO)) else { continue };
            // The accessor of each attribute that is packed, with its Draco id, and that of the indices.
            let attributes =
                packed["attributes"].entries().map(|(name, id)| (primitive["attributes"].whole(name), Some(id)));
            let mut waiting: Vec<(usize, Option<&Value>)> = attributes
                .chain([(primitive.whole("indices"), None)])
                .filter_map(|(accessor, id)| Some((accessor?, id)))
                .collect();
            // An accessor with data of its own is a fallback, or was decoded for an earlier primitive.
            waiting.retain(|&(index, _)| accessors[index].as_ref().is_some_and(|one| matches!(one.data, Data::Zeros)));

            let view = packed.whole("bufferView").and_then(|view| views[view].as_ref());
            let broken = |cause: &dyn std::fmt::Display| {
                Problem::unreadable(
                    format!("/meshes/{m}/primitives/{p}"),
                    format!("its Draco data cannot be decoded: {cause}"),
                )
            };
            let Some(view) = view.filter(|_| !waiting.is_empty()) else {
                for (index, _) in waiting {
                    accessors[index].iter_mut().for_each(|one| one.data = Data::Broken("its Draco data is not there"));
                }
                continue;
            };
            let decoded = decode(&view.bytes, limits, allowance).map_err(|error| match error.kind() {
                ErrorKind::LimitExceeded => {
                    let message = "its Draco data unpacks past what `limits.triangles` or `limits.decoded_size` allows";
                    Problem { fault: Fault::TooLarge, message: message.into(), ..broken(&error) }
                }
                _ => broken(&error),
            })?;
            if !primitive.has("indices") && !decoded.faces().iter().flatten().zip(0..).all(|(point, n)| point.0 == n) {
                return Err(broken(&"it holds indices, and the primitive has no accessor for them"));
            }
            allowance.spend(decoded.num_faces() + decoded.num_points(), 12)?;
            for (index, id) in waiting {
                let Some(accessor) = &mut accessors[index] else { continue };
                // The accessor's own count has been paid for, but the stream may hold far more, and is searched.
                allowance.spend(decoded.num_points().saturating_sub(accessor.count), 4 * accessor.layout.width())?;
                allowance.spend(view.bytes.len(), 4)?;
                match id {
                    Some(id) => fill_attribute(accessor, &decoded, id, &view.bytes).map_err(|cause| broken(&cause))?,
                    None => fill_indices(accessor, &decoded),
                }
            }
            let position = primitive["attributes"].whole("POSITION").and_then(|index| accessors[index].as_ref());
            if position.is_some_and(|position| !position.is_stored()) {
                return Err(broken(&"it holds no positions"));
            }
        }
    }
    Ok(())
}

fn decode(bytes: &[u8], limits: &Limits, allowance: &Allowance) -> Result<Mesh, draco_core::DracoError> {
    let mut most = DecodeLimits::default();
    most.max_faces = limits.triangles;
    most.max_points = limits.triangles.saturating_mul(3);
    most.max_decoded_bytes = allowance.left();
    let mut mesh = Mesh::new();
    MeshDecoder::new().decode(&mut DecoderBuffer::new(bytes).with_limits(most), &mut mesh)?;
    Ok(mesh)
}

fn fill_indices(accessor: &mut Accessor, mesh: &Mesh) {
    let bytes: Vec<u8> = mesh.faces().iter().flatten().flat_map(|point| point.0.to_le_bytes()).collect();
    accessor.layout = Layout { shape: Type::Scalar, component: ComponentType::U32, normalized: false };
    accessor.count = mesh.num_faces() * 3;
    accessor.data = Data::Stored { bytes: Bytes::whole(bytes), stride: 4 };
    accessor.rounding = Some(0.0);
}

fn fill_attribute(accessor: &mut Accessor, mesh: &Mesh, id: &Value, stream: &[u8]) -> Result<(), &'static str> {
    let id = id.as_f64().filter(|&id| f64::from(id as u32) == id);
    let attribute = id.and_then(|id| mesh.attribute_by_unique_id(id as u32));
    let attribute = attribute.filter(|_| mesh.num_points() > 0).ok_or("it lacks an attribute that it lists")?;
    if usize::from(attribute.num_components()) != accessor.layout.width() {
        return Err("an attribute has another number of components than its accessor");
    }
    let component = match attribute.data_type() {
        DataType::Int8 => ComponentType::I8,
        DataType::Uint8 => ComponentType::U8,
        DataType::Int16 => ComponentType::I16,
        DataType::Uint16 => ComponentType::U16,
        DataType::Uint32 | DataType::Int32 => ComponentType::U32,
        DataType::Float32 => ComponentType::F32,
        _ => return Err("an attribute has a type that glTF does not"),
    };
    // Draco may split vertices and widen a type, and loaders go by what it gives.
    accessor.layout.component = component;
    accessor.count = mesh.num_points();
    let stride = accessor.layout.packed_stride();
    let bytes = gather(attribute, accessor.count, stride).ok_or("an attribute is cut short")?;
    accessor.data = Data::Stored { bytes: Bytes::whole(bytes), stride };
    let is_vector = component == ComponentType::F32 && accessor.layout.shape == Type::Vec3;
    accessor.rounding = Some(if is_vector { grid_step(accessor, stream) } else { 0.0 });
    Ok(())
}

fn gather(attribute: &PointAttribute, count: usize, length: usize) -> Option<Vec<u8>> {
    let (source, stride) = (attribute.buffer().data(), usize::try_from(attribute.byte_stride()).ok()?);
    let mut bytes = Vec::with_capacity(count * length);
    for point in 0..count as u32 {
        let start = (attribute.mapped_index(PointIndex(point)).0 as usize).checked_mul(stride)?;
        bytes.extend_from_slice(source.get(start..)?.get(..length)?);
    }
    Some(bytes)
}

/// The decoder does not tell its quantization. The stream holds it as an origin, a range and a count of bits,
/// so look for the 17 bytes that describe a grid which the decoded values lie on.
fn grid_step(accessor: &Accessor, stream: &[u8]) -> f64 {
    let samples: Vec<DVec3> =
        (0..accessor.count).step_by(accessor.count.div_ceil(16)).map(|n| accessor.vector(n).truncate()).collect();
    let bounds = Bounds::of(samples.iter().copied());
    let slack = 1e-6 * (bounds.min.abs().max(bounds.max.abs()).max_element() + bounds.size().max_element());
    let step_if_grid = |record: &[u8]| {
        let float = |n: usize| f64::from(f32::from_le_bytes([0, 1, 2, 3].map(|byte| record[n * 4 + byte])));
        let (origin, range) = (DVec3::new(float(0), float(1), float(2)), float(3));
        let grid = Bounds { min: origin, max: origin + range }.grown(slack);
        let step = range / f64::from((1_u32 << record[16]) - 1);
        let on_grid = |point: &DVec3| (origin + ((point - origin) / step).round() * step).abs_diff_eq(*point, slack);
        let is_plausible = step < bounds.size().max_element() && grid.contains(bounds.min) && grid.contains(bounds.max);
        (is_plausible && samples.iter().all(on_grid)).then_some(step)
    };
    stream.windows(17).filter(|record| (4..=30).contains(&record[16])).filter_map(step_if_grid).fold(0.0, f64::max)
}
