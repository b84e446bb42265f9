//! `KHR_draco_mesh_compression`, which packs a primitive and leaves its accessors with no buffer view.

use draco_core::{DataType, DecodeLimits, DecoderBuffer, ErrorKind, Mesh, MeshDecoder, PointAttribute, PointIndex};
use geometry::{Bounds, DVec3};
use gltf::json::accessor::{ComponentType, Type};
use serde_json::Value;

use super::View;
use super::accessor::{Data, Layout};
use crate::bytes::Bytes;
use crate::document::accessor::Accessor;
use crate::extensions;
use crate::json::Json;
use crate::limits::{Allowance, Limits};
use crate::problem::{Fault, Problem};

pub(super) fn decode_all(
    json: &Value,
    views: &[Option<View>],
    accessors: &mut [Option<Accessor>],
    limits: &Limits,
    allowance: &mut Allowance,
) -> Result<(), Problem> {
    for (m, mesh) in json.list("meshes").iter().enumerate() {
        for (p, primitive) in mesh.list("primitives").iter().enumerate() {
            if primitive["extensions"].has(extensions::DRACO) {
                decode_primitive(primitive, views, accessors, limits, allowance)
                    .map_err(|problem| problem.at(format!("/meshes/{m}/primitives/{p}")))?;
            }
        }
    }
    Ok(())
}

/// An accessor whose data is in the Draco stream.
struct Packed<'a> {
    accessor: usize,
    /// The attribute's id in the stream. `None` for the indices.
    id: Option<&'a Value>,
}

fn decode_primitive(
    primitive: &Value,
    views: &[Option<View>],
    accessors: &mut [Option<Accessor>],
    limits: &Limits,
    allowance: &mut Allowance,
) -> Result<(), Problem> {
    let extension = &primitive["extensions"][extensions::DRACO];
    let mut waiting = Vec::new();
    for (name, id) in extension["attributes"].entries() {
        waiting.extend(primitive["attributes"].whole(name).map(|accessor| Packed { accessor, id: Some(id) }));
    }
    waiting.extend(primitive.whole("indices").map(|accessor| Packed { accessor, id: None }));
    // An accessor with data of its own is a fallback, or was decoded for an earlier primitive.
    waiting.retain(|packed| {
        accessors[packed.accessor].as_ref().is_some_and(|accessor| matches!(accessor.data, Data::Zeros))
    });
    if waiting.is_empty() {
        return Ok(());
    }
    let Some(view) = extension.whole("bufferView").and_then(|view| views[view].as_ref()) else {
        for packed in waiting {
            if let Some(accessor) = &mut accessors[packed.accessor] {
                accessor.data = Data::Broken("its Draco data is not there");
            }
        }
        return Ok(());
    };

    let decoded = decode(&view.bytes, limits, allowance)?;
    let is_unindexed = || decoded.faces().iter().flatten().zip(0..).all(|(point, corner)| point.0 == corner);
    if !primitive.has("indices") && !is_unindexed() {
        return Err(undecodable("it holds indices, and the primitive has no accessor for them"));
    }
    allowance.spend(decoded.num_faces() + decoded.num_points(), 12)?;
    for packed in waiting {
        let Some(accessor) = &mut accessors[packed.accessor] else { continue };
        // The accessor's own count has been paid for, but the stream may hold far more, and is searched.
        allowance.spend(decoded.num_points().saturating_sub(accessor.count), 4 * accessor.layout.width())?;
        allowance.spend(view.bytes.len(), 4)?;
        match packed.id {
            Some(id) => fill_attribute(accessor, &decoded, id, &view.bytes).map_err(undecodable)?,
            None => fill_indices(accessor, &decoded),
        }
    }
    let positions = primitive["attributes"].whole("POSITION").and_then(|index| accessors[index].as_ref());
    if positions.is_some_and(|positions| !positions.is_stored()) {
        return Err(undecodable("it holds no positions"));
    }
    Ok(())
}

fn undecodable(cause: impl std::fmt::Display) -> Problem {
    Problem::new(Fault::Unreadable, format!("its Draco data cannot be decoded: {cause}"))
}

fn decode(bytes: &[u8], limits: &Limits, allowance: &Allowance) -> Result<Mesh, Problem> {
    let mut most = DecodeLimits::default();
    most.max_faces = limits.triangles;
    most.max_points = limits.triangles.saturating_mul(3);
    most.max_decoded_bytes = allowance.left();
    let mut mesh = Mesh::new();
    match MeshDecoder::new().decode(&mut DecoderBuffer::new(bytes).with_limits(most), &mut mesh) {
        Ok(()) => Ok(mesh),
        Err(error) if error.kind() == ErrorKind::LimitExceeded => {
            let message = "its Draco data unpacks past what `limits.triangles` or `limits.decoded_size` allows";
            Err(Problem::new(Fault::TooLarge, message))
        }
        Err(error) => Err(undecodable(error)),
    }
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
    let mut coarsest = 0.0_f64;
    for record in stream.array_windows::<17>() {
        if let Some(step) = step_of_record(record, &samples, bounds, slack) {
            coarsest = coarsest.max(step);
        }
    }
    coarsest
}

/// `None` unless the bytes describe a grid that holds every sample.
fn step_of_record(record: &[u8; 17], samples: &[DVec3], bounds: Bounds, slack: f64) -> Option<f64> {
    let bits = record[16];
    if !(4..=30).contains(&bits) {
        return None;
    }
    let float = |n: usize| f64::from(f32::from_le_bytes(record.as_chunks().0[n]));
    let origin = DVec3::new(float(0), float(1), float(2));
    let range = float(3);
    let grid = Bounds { min: origin, max: origin + range }.grown(slack);
    let step = range / f64::from((1_u32 << bits) - 1);
    let is_plausible = step < bounds.size().max_element() && grid.contains(bounds.min) && grid.contains(bounds.max);
    let is_on_grid = |point: &DVec3| (origin + ((point - origin) / step).round() * step).abs_diff_eq(*point, slack);
    (is_plausible && samples.iter().all(is_on_grid)).then_some(step)
}
