//! `EXT_meshopt_compression` and `KHR_meshopt_compression`, which pack whole buffer views.

use meshoptimizer_rs::{Limits, Workspace, codec};
use serde_json::Value;

use super::{View, buffer_slice};
use crate::bytes::Bytes;
use crate::json::Json;
use crate::limits::Allowance;
use crate::problem::Problem;

pub(super) fn decode(
    index: usize,
    view: &Value,
    packed: &Value,
    buffers: &[Option<Bytes>],
    allowance: &mut Allowance,
) -> Result<Option<View>, Problem> {
    let (Some(source), Some(count), Some(stride)) =
        (buffer_slice(packed, buffers), packed.whole("count"), packed.whole("byteStride"))
    else {
        return Ok(None);
    };
    allowance.spend(count, stride)?;
    let broken = |cause: &dyn std::fmt::Display| {
        Problem::unreadable(format!("/bufferViews/{index}"), format!("its meshopt data cannot be decoded: {cause}"))
    };
    if view.whole("byteLength") != Some(count * stride) {
        return Err(broken(&"count times byteStride is not the view's byteLength"));
    }

    // `decode_buffer_view` refuses version 1 streams, so the modes and filters are called one by one.
    let workspace = &mut Workspace::new(Limits { max_bytes: usize::MAX, max_work: u64::MAX });
    let mut bytes = match packed.text("mode") {
        Some("ATTRIBUTES") => codec::decode_vertex_buffer(count, stride, &source, workspace),
        Some("TRIANGLES") => codec::decode_index_buffer(count, stride, &source, workspace),
        Some("INDICES") => codec::decode_index_sequence(count, stride, &source, workspace),
        _ => return Err(broken(&"the mode is unknown")),
    }
    .map_err(|error| broken(&error))?;

    let filter = if packed.has("filter") { packed.text("filter") } else { Some("NONE") };
    let rounding = match filter {
        Some("NONE") => None,
        Some("EXPONENTIAL") => Some(coarsest_step(&bytes)),
        _ => Some(0.0),
    };
    match filter {
        Some("NONE") => Ok(()),
        Some("OCTAHEDRAL") => codec::decode_filter_oct(&mut bytes, count, stride, workspace),
        Some("QUATERNION") => codec::decode_filter_quat(&mut bytes, count, stride, workspace),
        Some("EXPONENTIAL") => codec::decode_filter_exp(&mut bytes, count, stride, workspace),
        Some("COLOR") => codec::decode_filter_color(&mut bytes, count, stride, workspace),
        _ => return Err(broken(&"the filter is unknown")),
    }
    .map_err(|error| broken(&error))?;
    Ok(Some(View { bytes: Bytes::whole(bytes), stride: view.whole("byteStride"), rounding }))
}

/// Each value is a 24-bit whole number times two to the power of its top byte.
fn coarsest_step(bytes: &[u8]) -> f64 {
    let exponents = bytes.as_chunks::<4>().0.iter().filter(|value| value[..3] != [0; 3]).map(|value| value[3] as i8);
    exponents.max().map_or(0.0, |exponent| 2.0_f64.powi(exponent.into()))
}
