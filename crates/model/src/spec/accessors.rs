//! How buffer views and accessors lie in their buffers.

use std::fmt::Arguments;

use gltf::json::accessor::{ComponentType, Type};
use gltf::json::buffer::ELEMENT_ARRAY_BUFFER;
use serde_json::Value;

use super::Checker;
use super::usage::{BUFFER_VIEW_INVALID_BYTE_STRIDE, Purpose};
use crate::document::accessor::{Layout, component_of};
use crate::json::Json;
use crate::schema::ARRAY_LENGTH_NOT_IN_LIST;

codes! {
    fix: "The exporter or optimiser laid the buffers out wrongly. Export again with a current version of it.";
    error VALUE_MULTIPLE_OF: "A stride is not a multiple of 4.";
    error BUFFER_VIEW_TOO_BIG_BYTE_STRIDE: "A buffer view's stride is more than its length.";
    error BUFFER_VIEW_TOO_LONG: "A buffer view runs past the end of its buffer.";
    error ACCESSOR_TOO_LONG: "An accessor runs past the end of its buffer view.";
    error ACCESSOR_SMALL_BYTESTRIDE: "A stride is less than the element that it steps over.";
    error ACCESSOR_OFFSET_ALIGNMENT: "An accessor's offset is not a multiple of its component's size.";
    error ACCESSOR_TOTAL_OFFSET_ALIGNMENT: "An accessor's place in the buffer is not a multiple of its component's size.";
    error ACCESSOR_MATRIX_ALIGNMENT: "Matrices do not start on a multiple of 4 bytes.";
    error ACCESSOR_NORMALIZED_INVALID: "Floats or 32-bit integers are marked as normalized.";
    error ACCESSOR_SPARSE_COUNT_OUT_OF_RANGE: "A sparse accessor replaces more elements than it has.";
    error INVALID_GL_VALUE: "`min` or `max` holds a value that the component type cannot.";
}

impl Checker<'_> {
    pub(super) fn views_and_accessors(&mut self) {
        for (index, view) in self.root.list("bufferViews").iter().enumerate() {
            self.view(index, view);
        }
        for (index, accessor) in self.root.list("accessors").iter().enumerate() {
            if let Some(layout) = Layout::of(accessor) {
                self.accessor(index, accessor, layout);
                self.sparse(index, accessor, layout);
                self.declared_bounds(index, accessor, layout);
                self.accessor_values(index, accessor);
            }
        }
    }

    fn view(&mut self, index: usize, view: &Value) {
        let Some(length) = view.whole("byteLength") else { return };
        if let Some(stride) = view.whole("byteStride") {
            let at = format_args!("/bufferViews/{index}/byteStride");
            if !stride.is_multiple_of(4) {
                breach!(self.log, VALUE_MULTIPLE_OF, "{at}", "{stride} is not a multiple of 4");
            }
            if stride > length {
                breach!(self.log, BUFFER_VIEW_TOO_BIG_BYTE_STRIDE, "{at}", "the stride is {stride}, in {length} bytes");
            }
            if view.whole("target") == Some(ELEMENT_ARRAY_BUFFER as usize) {
                breach!(self.log, BUFFER_VIEW_INVALID_BYTE_STRIDE, "{at}", "a view of indices may not have a stride");
            }
        }
        let buffer_length = view.whole("buffer").and_then(|buffer| self.root["buffers"][buffer].whole("byteLength"));
        let end = view.whole("byteOffset").unwrap_or(0).saturating_add(length);
        if let Some(available) = buffer_length
            && end > available
        {
            breach!(self.log, BUFFER_VIEW_TOO_LONG, "/bufferViews/{index}", "it ends at byte {end} of {available}");
        }
    }

    fn accessor(&mut self, index: usize, accessor: &Value, layout: Layout) {
        let at = format_args!("/accessors/{index}");
        if layout.normalized && layout.component.size() == 4 {
            breach!(
                self.log,
                ACCESSOR_NORMALIZED_INVALID,
                "{at}/normalized",
                "only bytes and shorts can be normalized"
            );
        }
        let is_matrix = matches!(layout.shape, Type::Mat2 | Type::Mat3 | Type::Mat4);
        if is_matrix && !accessor.whole("byteOffset").unwrap_or(0).is_multiple_of(4) {
            breach!(self.log, ACCESSOR_MATRIX_ALIGNMENT, "{at}/byteOffset", "matrices must start on a multiple of 4");
        }
        let stride = accessor.whole("bufferView").and_then(|view| self.views[view].whole("byteStride"));
        if let Some(stride) = stride
            && stride < layout.length()
        {
            breach!(
                self.log,
                ACCESSOR_SMALL_BYTESTRIDE,
                "{at}",
                "the stride is {stride}, for elements of {} bytes",
                layout.length()
            );
        }
        self.fit(accessor, layout, accessor.whole("count"), stride, at);
    }

    /// Whether the elements that `owner` points at are aligned, and inside their view.
    fn fit(&mut self, owner: &Value, layout: Layout, count: Option<usize>, stride: Option<usize>, at: Arguments) {
        let (offset, size) = (owner.whole("byteOffset").unwrap_or(0), layout.component.size());
        if !offset.is_multiple_of(size) {
            breach!(self.log, ACCESSOR_OFFSET_ALIGNMENT, "{at}/byteOffset", "{offset} is not a multiple of {size}");
        }
        let Some(view) = owner.whole("bufferView").map(|view| &self.views[view]) else { return };
        let start = view.whole("byteOffset").unwrap_or(0).saturating_add(offset);
        if !start.is_multiple_of(size) {
            breach!(
                self.log,
                ACCESSOR_TOTAL_OFFSET_ALIGNMENT,
                "{at}/byteOffset",
                "it starts at byte {start}, not a multiple of {size}"
            );
        }
        let (Some(count), Some(available)) = (count, view.whole("byteLength")) else { return };
        let length = stride.unwrap_or(layout.packed_stride()).saturating_mul(count - 1).saturating_add(layout.length());
        if offset.saturating_add(length) > available {
            breach!(
                self.log,
                ACCESSOR_TOO_LONG,
                "{at}",
                "it needs {length} bytes from byte {offset} of a view of {available}"
            );
        }
    }

    fn sparse(&mut self, index: usize, accessor: &Value, layout: Layout) {
        let Some(sparse) = accessor.member("sparse") else { return };
        let at = format_args!("/accessors/{index}/sparse");
        let count = sparse.whole("count");
        if let (Some(count), Some(all)) = (count, accessor.whole("count"))
            && count > all
        {
            breach!(
                self.log,
                ACCESSOR_SPARSE_COUNT_OUT_OF_RANGE,
                "{at}/count",
                "it replaces {count} of {all} elements"
            );
        }
        let indices = component_of(&sparse["indices"]).map(|component| Layout {
            shape: Type::Scalar,
            component,
            normalized: false,
        });
        for (key, layout) in [("indices", indices), ("values", Some(layout))] {
            if let (Some(view), Some(layout)) = (sparse[key].whole("bufferView"), layout) {
                self.use_view(view, Purpose::Sparse, format_args!("{at}/{key}/bufferView"));
                self.fit(&sparse[key], layout, count, None, format_args!("{at}/{key}"));
            }
        }
    }

    fn declared_bounds(&mut self, index: usize, accessor: &Value, layout: Layout) {
        let (least, most) = match layout.component {
            ComponentType::I8 => (-128.0, 127.0),
            ComponentType::U8 => (0.0, 255.0),
            ComponentType::I16 => (-32768.0, 32767.0),
            ComponentType::U16 => (0.0, 65535.0),
            ComponentType::U32 => (0.0, f64::from(u32::MAX)),
            ComponentType::F32 => (f64::MIN, f64::MAX),
        };
        for key in ["min", "max"] {
            let (bounds, width) = (accessor.list(key), layout.width());
            if !bounds.is_empty() && bounds.len() != width {
                breach!(
                    self.log,
                    ARRAY_LENGTH_NOT_IN_LIST,
                    "/accessors/{index}/{key}",
                    "it has {} numbers, not {width}",
                    bounds.len()
                );
            }
            for bound in bounds.iter().filter_map(Value::as_f64) {
                if bound < least || bound > most || (layout.component != ComponentType::F32 && bound.fract() != 0.0) {
                    breach!(
                        self.log,
                        INVALID_GL_VALUE,
                        "/accessors/{index}/{key}",
                        "{bound} is not a {:?}",
                        layout.component
                    );
                }
            }
        }
    }
}
