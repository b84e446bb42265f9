//! One mesh in each way that glTF can store it.

use draco_core::{DataType, EncoderBuffer, EncoderOptions, GeometryAttributeType, MeshEncoder, PointAttribute};
use geometry::{DVec3, Mesh, dvec3};
use meshoptimizer_rs::codec::{self, ExpMode, IndexEncoding, VertexEncoding};
use meshoptimizer_rs::{Limits, Workspace};
use serde_json::{Value, json};

use super::{Draft, F32, I16, U8, U16, U32, described, encode};

#[derive(Clone, Copy, Debug)]
pub(crate) enum Positions {
    Plain,
    /// With this many words of something else before each position, and after it.
    Interleaved(usize, usize),
    /// Every `n`th position is wrong in the view, and replaced. With 1 there is no view.
    Sparse(usize),
    /// Whole numbers of 14 bits. Normalized ones are spread over all 16, as glTF-Transform does.
    Quantized {
        normalized: bool,
    },
    /// In a stream of this version, and with the exponential filter if it has a number of bits.
    Meshopt(u8, Option<u32>),
    /// Packs the indices too.
    Draco {
        bits: i32,
        edgebreaker: bool,
    },
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Faces {
    Unindexed,
    Indexed(u32),
    /// A primitive for each triangle, since any triangle is a strip or a fan.
    Mode(u32),
    Meshopt {
        as_triangles: bool,
    },
}

pub(crate) const POSITIONS: [Positions; 11] = [
    Positions::Plain,
    Positions::Interleaved(1, 2),
    Positions::Sparse(1),
    Positions::Sparse(3),
    Positions::Quantized { normalized: false },
    Positions::Quantized { normalized: true },
    Positions::Meshopt(0, None),
    Positions::Meshopt(1, None),
    Positions::Meshopt(0, Some(13)),
    Positions::Draco { bits: 11, edgebreaker: true },
    Positions::Draco { bits: 14, edgebreaker: false },
];

pub(crate) const FACES: [Faces; 8] = [
    Faces::Unindexed,
    Faces::Indexed(U8),
    Faces::Indexed(U16),
    Faces::Indexed(U32),
    Faces::Mode(5),
    Faces::Mode(6),
    Faces::Meshopt { as_triangles: true },
    Faces::Meshopt { as_triangles: false },
];

/// A wall of `side` by `side` vertices, about three metres across, none of which lies on a round number.
pub(crate) fn rough_wall(side: u32, mut jitter: impl FnMut() -> f64) -> Mesh {
    let step = 3.0 / f64::from(side - 1);
    let place = |n: u32| dvec3(f64::from(n % side), f64::from(n / side), 0.0);
    let positions = (0..side * side).map(|n| (place(n) + dvec3(jitter(), jitter(), jitter()) * 0.3) * step);
    let cells = (0..side * (side - 1)).filter(|n| n % side < side - 1);
    Mesh {
        positions: positions.map(|position| position.to_array().map(|x| f64::from(x as f32)).into()).collect(),
        triangles: cells.flat_map(|n| [[n, n + 1, n + side], [n + side, n + 1, n + side + 1]]).collect(),
    }
}

/// The same wall every time.
pub(crate) fn wall() -> Mesh {
    let mut state = 0.0_f64;
    rough_wall(5, || {
        state = (state + 0.618_033_988_749).fract();
        state
    })
}

pub(crate) fn write(mesh: &Mesh, positions: Positions, faces: Faces) -> Draft {
    let mut draft = Draft::new();
    let corners: Vec<u32> = mesh.triangles.concat();
    let numbers: Vec<f64> = corners.iter().map(|&corner| corner.into()).collect();
    let points = match (positions, faces) {
        (Positions::Draco { bits, edgebreaker }, _) => return draco(mesh, bits, edgebreaker),
        (_, Faces::Unindexed) => corners.iter().map(|&corner| mesh.positions[corner as usize]).collect(),
        _ => mesh.positions.clone(),
    };
    let accessor = position_accessor(&mut draft, &points, positions);
    let attributes = json!({ "POSITION": draft.push("accessors", accessor) });
    let primitive = |indices: usize, mode: u32| json!({ "attributes": attributes, "indices": indices, "mode": mode });
    let primitives = match faces {
        Faces::Unindexed => vec![json!({ "attributes": attributes })],
        Faces::Indexed(component) => vec![primitive(draft.accessor("SCALAR", component, &numbers), 4)],
        Faces::Mode(mode) => numbers.chunks(3).map(|one| primitive(draft.accessor("SCALAR", U16, one), mode)).collect(),
        Faces::Meshopt { as_triangles } => {
            let (mode, stream) = match as_triangles {
                true => ("TRIANGLES", codec::encode_index_buffer(&corners, IndexEncoding::DEFAULT, &mut workspace())),
                false => ("INDICES", codec::encode_index_sequence(&corners, IndexEncoding::DEFAULT, &mut workspace())),
            };
            let mut accessor = described("SCALAR", U16, &numbers);
            let packing = json!({ "mode": mode, "count": corners.len(), "byteStride": 2 });
            accessor["bufferView"] =
                packed_view(&mut draft, "EXT_meshopt_compression", &stream.unwrap(), packing).into();
            vec![primitive(draft.push("accessors", accessor), 4)]
        }
    };
    draft.push("meshes", json!({ "primitives": primitives }));
    draft
}

fn flat(points: &[DVec3]) -> Vec<f64> {
    points.iter().flat_map(DVec3::to_array).collect()
}

fn workspace() -> Workspace {
    Workspace::new(Limits::default())
}

fn position_accessor(draft: &mut Draft, points: &[DVec3], layout: Positions) -> Value {
    let values = flat(points);
    let (mut accessor, plain) = (described("VEC3", F32, &values), encode(F32, &values));
    let strided = |draft: &mut Draft, bytes: &[u8]| {
        let view = draft.view(bytes);
        draft.json["bufferViews"][view]["byteStride"] = (bytes.len() / points.len()).into();
        view
    };
    let view = match layout {
        Positions::Plain | Positions::Draco { .. } => draft.view(&plain),
        Positions::Interleaved(before, after) => {
            accessor["byteOffset"] = (4 * before).into();
            let vertex = |position| [&vec![0xff; 4 * before][..], position, &vec![0xff; 4 * after]].concat();
            strided(draft, &plain.chunks(12).flat_map(vertex).collect::<Vec<_>>())
        }
        Positions::Sparse(every) => {
            let indices: Vec<f64> = (0..points.len()).step_by(every).map(|n| n as f64).collect();
            let replaced: Vec<u8> = plain.chunks(12).step_by(every).flatten().copied().collect();
            accessor["sparse"] = draft.sparse(U16, &indices, &replaced);
            if every == 1 {
                return accessor;
            }
            let mut wrong = plain;
            wrong.chunks_mut(12).step_by(every).for_each(|position| position.fill(0x42));
            draft.view(&wrong)
        }
        Positions::Quantized { normalized } => {
            let reach = values.iter().fold(0.0, |most: f64, value| most.max(value.abs()));
            let spread = if normalized { 32767.0 / 8191.0 } else { 1.0 };
            let whole: Vec<f64> = values.iter().map(|x| ((x / reach * 8191.0).round() * spread).round()).collect();
            accessor = described("VEC3", I16, &whole);
            accessor["normalized"] = normalized.into();
            draft.json["nodes"][0]["scale"] = json!(vec![if normalized { reach } else { reach / 8191.0 }; 3]);
            draft.require("KHR_mesh_quantization");
            strided(draft, &whole.chunks(3).flat_map(|one| encode(I16, &[one, &[0.0]].concat())).collect::<Vec<_>>())
        }
        Positions::Meshopt(version, bits) => {
            let (count, floats) = (points.len(), values.iter().map(|&x| x as f32).collect::<Vec<_>>());
            let filter =
                |bits| codec::encode_filter_exp(count, 12, bits, &floats, ExpMode::SharedComponent, &mut workspace());
            let filtered = bits.map_or(plain, |bits| filter(bits).unwrap());
            let encoding = VertexEncoding::new(version, 2).unwrap();
            let stream = codec::encode_vertex_buffer(&filtered, count, 12, encoding, &mut workspace()).unwrap();
            let filter = if bits.is_some() { "EXPONENTIAL" } else { "NONE" };
            let packing = json!({ "mode": "ATTRIBUTES", "filter": filter, "count": count, "byteStride": 12 });
            let extension = ["EXT_meshopt_compression", "KHR_meshopt_compression"][usize::from(version)];
            packed_view(draft, extension, &stream, packing)
        }
    };
    accessor["bufferView"] = view.into();
    accessor
}

fn packed_view(draft: &mut Draft, extension: &str, stream: &[u8], mut packing: Value) -> usize {
    if !draft.json["extensionsUsed"].as_array().is_some_and(|used| used.contains(&extension.into())) {
        draft.require(extension);
    }
    let length = packing["count"].as_u64().unwrap() * packing["byteStride"].as_u64().unwrap();
    packing.as_object_mut().unwrap().extend(draft.stretch(stream).as_object().unwrap().clone());
    let fallback =
        draft.push("buffers", json!({ "byteLength": length, "extensions": { extension: { "fallback": true } } }));
    draft.push("bufferViews", json!({ "buffer": fallback, "byteLength": length, "extensions": { extension: packing } }))
}

fn draco(mesh: &Mesh, bits: i32, edgebreaker: bool) -> Draft {
    let (values, corners) = (flat(&mesh.positions), mesh.triangles.concat());
    let mut attribute = PointAttribute::new();
    attribute.init(GeometryAttributeType::Position, 3, DataType::Float32, false, mesh.positions.len());
    attribute.buffer_mut().write(0, &encode(F32, &values));
    let mut source = draco_core::Mesh::new();
    source.add_attribute(attribute);
    source.set_num_faces(mesh.triangles.len());
    source.set_faces_from_flat_indices(&corners);

    let (mut options, mut encoder, mut stream) = (EncoderOptions::new(), MeshEncoder::new(), EncoderBuffer::new());
    options.set_attribute_int(0, "quantization_bits", bits);
    options.set_global_int("encoding_method", edgebreaker.into());
    encoder.set_mesh(source);
    encoder.encode(&options, &mut stream).unwrap();

    let (mut draft, extension) = (Draft::new(), "KHR_draco_mesh_compression");
    draft.require(extension);
    let packing = json!({ "bufferView": draft.view(stream.data()), "attributes": { "POSITION": 0 } });
    draft.push("accessors", described("VEC3", F32, &values));
    draft.push("accessors", json!({ "type": "SCALAR", "componentType": U16, "count": corners.len() }));
    let primitive = json!({ "attributes": { "POSITION": 0 }, "indices": 1, "extensions": { extension: packing } });
    draft.push("meshes", json!({ "primitives": [primitive] }));
    draft
}
