//! Each accessor and buffer view may serve one purpose only.

use std::fmt::Arguments;

use gltf::json::buffer::ARRAY_BUFFER;
use serde_json::Value;

use super::Checker;
use crate::json::Json;

codes! {
    fix: "The exporter or optimiser laid the buffers out wrongly. Export again with a current version of it.";
    error ACCESSOR_USAGE_OVERRIDE: "One accessor serves two purposes, such as vertices and keyframes.";
    error BUFFER_VIEW_TARGET_OVERRIDE: "One buffer view holds two kinds of data, or not the kind that its `target` says.";
    error BUFFER_VIEW_INVALID_BYTE_STRIDE: "A buffer view that holds no vertex attributes has a stride.";
    error MESH_PRIMITIVE_INDICES_ACCESSOR_WITH_BYTESTRIDE: "Indices lie in a buffer view with a stride.";
    error ANIMATION_SAMPLER_ACCESSOR_WITH_BYTESTRIDE: "Keyframes lie in a buffer view with a stride.";
    error SKIN_IBM_ACCESSOR_WITH_BYTESTRIDE: "Bind matrices lie in a buffer view with a stride.";
    error IMAGE_BUFFER_VIEW_WITH_BYTESTRIDE: "An image lies in a buffer view with a stride.";
    error MESH_PRIMITIVE_ACCESSOR_WITHOUT_BYTESTRIDE: "Two vertex attributes share a buffer view that has no stride.";
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Purpose {
    Vertices,
    Indices,
    KeyTimes,
    KeyValues,
    BindMatrices,
    Image,
    Sparse,
}

impl Purpose {
    /// Keyframes and sparse data may share a view.
    fn of_view(self) -> Self {
        if matches!(self, Self::KeyTimes | Self::Sparse) { Self::KeyValues } else { self }
    }
}

pub(super) struct Usage {
    accessors: Vec<Option<Purpose>>,
    views: Vec<Option<Purpose>>,
    first_attribute: Vec<Option<usize>>,
}

impl Usage {
    pub(super) fn new(root: &Value) -> Self {
        let target = |view: &Value| match view.whole("target")? as u32 {
            ARRAY_BUFFER => Some(Purpose::Vertices),
            _ => Some(Purpose::Indices),
        };
        let views: Vec<_> = root.list("bufferViews").iter().map(target).collect();
        Self { accessors: vec![None; root.list("accessors").len()], first_attribute: vec![None; views.len()], views }
    }
}

impl Checker<'_> {
    pub(super) fn use_accessor(&mut self, index: usize, purpose: Purpose, at: Arguments) {
        let first = *self.usage.accessors[index].get_or_insert(purpose);
        if first != purpose {
            breach!(self.log, ACCESSOR_USAGE_OVERRIDE, "{at}", "accessor {index} holds both {first:?} and {purpose:?}");
        }
        let Some(view) = self.accessors[index].whole("bufferView") else { return };
        self.use_view(view, purpose, at);
        if purpose == Purpose::Vertices
            && *self.usage.first_attribute[view].get_or_insert(index) != index
            && !self.views[view].has("byteStride")
        {
            breach!(
                self.log,
                MESH_PRIMITIVE_ACCESSOR_WITHOUT_BYTESTRIDE,
                "{at}",
                "buffer view {view} is shared, so it needs a byteStride"
            );
        }
    }

    pub(super) fn use_view(&mut self, view: usize, purpose: Purpose, at: Arguments) {
        let first = *self.usage.views[view].get_or_insert(purpose);
        if first.of_view() != purpose.of_view() {
            breach!(
                self.log,
                BUFFER_VIEW_TARGET_OVERRIDE,
                "{at}",
                "buffer view {view} is for {first:?}, not {purpose:?}"
            );
        }
        let code = match purpose {
            Purpose::Vertices => return,
            Purpose::Indices => &MESH_PRIMITIVE_INDICES_ACCESSOR_WITH_BYTESTRIDE,
            Purpose::KeyTimes | Purpose::KeyValues => &ANIMATION_SAMPLER_ACCESSOR_WITH_BYTESTRIDE,
            Purpose::BindMatrices => &SKIN_IBM_ACCESSOR_WITH_BYTESTRIDE,
            Purpose::Image => &IMAGE_BUFFER_VIEW_WITH_BYTESTRIDE,
            Purpose::Sparse => &BUFFER_VIEW_INVALID_BYTE_STRIDE,
        };
        if self.views[view].whole("byteStride").is_some() {
            breach!(self.log, code, "{at}", "buffer view {view} holds no vertices, so it may not have a byteStride");
        }
    }
}
