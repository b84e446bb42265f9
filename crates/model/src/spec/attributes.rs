//! The names and formats of vertex attributes.

use std::fmt::Arguments;

use gltf::json::accessor::ComponentType::{F32, I8, I16, U8, U16, U32};
use gltf::json::accessor::Type::{Vec2, Vec3, Vec4};

use super::Checker;
use super::usage::Purpose;
use crate::document::accessor::Layout;
use crate::json::Json;

codes! {
    fix: "The exporter or optimiser wrote the attribute wrongly. Export again with a current version of it.";
    error MESH_PRIMITIVE_INVALID_ATTRIBUTE: "An attribute's name is neither standard nor starts with an underscore.",
        fix: "In Blender, start the name of the custom attribute with an underscore, and export again.";
    error MESH_PRIMITIVE_ATTRIBUTES_ACCESSOR_INVALID_FORMAT: "An attribute has a type that its name does not allow.";
    error MESH_PRIMITIVE_ATTRIBUTES_ACCESSOR_UNSIGNED_INT: "A custom attribute holds 32-bit integers.",
        fix: "Store the custom attribute as floats, and export again.";
    error MESH_PRIMITIVE_ACCESSOR_UNALIGNED: "An attribute's elements do not start on multiples of 4 bytes.";
    error MESH_PRIMITIVE_POSITION_ACCESSOR_WITHOUT_BOUNDS: "Positions have no `min` and `max`.";
}

pub(super) const SETS: [&str; 4] = ["TEXCOORD", "COLOR", "JOINTS", "WEIGHTS"];

/// The name of a standard attribute, such as `TEXCOORD_1`.
pub(super) struct Semantic<'a> {
    pub(super) kind: &'a str,
    pub(super) set: usize,
}

impl<'a> Semantic<'a> {
    pub(super) fn parse(name: &'a str) -> Option<Self> {
        if ["POSITION", "NORMAL", "TANGENT"].contains(&name) {
            return Some(Self { kind: name, set: 0 });
        }
        let (kind, set) = name.split_once('_')?;
        let is_plain_number = set.bytes().all(|byte| byte.is_ascii_digit()) && (set == "0" || !set.starts_with('0'));
        if !SETS.contains(&kind) || !is_plain_number {
            return None;
        }
        Some(Self { kind, set: set.parse().ok()? })
    }
}

/// What an attribute belongs to.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Owner {
    Primitive,
    MorphTarget,
}

fn is_allowed(kind: &str, layout: Layout, is_morph: bool, is_quantized: bool) -> bool {
    let Layout { shape, component, normalized } = layout;
    let float = component == F32 && !normalized;
    let (signed, unsigned) = (matches!(component, I8 | I16), matches!(component, U8 | U16));
    let fraction = normalized && (unsigned || (signed && is_morph));
    match kind {
        "POSITION" => shape == Vec3 && (float || (is_quantized && (signed || (unsigned && !is_morph)))),
        "NORMAL" | "TANGENT" => {
            let wanted = if kind == "TANGENT" && !is_morph { Vec4 } else { Vec3 };
            shape == wanted && (float || (is_quantized && signed && normalized))
        }
        "TEXCOORD" => shape == Vec2 && (float || fraction || (is_quantized && (signed || (unsigned && !is_morph)))),
        "COLOR" => matches!(shape, Vec3 | Vec4) && (float || fraction),
        "JOINTS" => shape == Vec4 && unsigned && !normalized,
        _ => shape == Vec4 && (float || fraction),
    }
}

impl Checker<'_> {
    pub(super) fn attribute(&mut self, name: &str, accessor: Option<usize>, owner: Owner, at: Arguments) {
        let is_morph = owner == Owner::MorphTarget;
        let kind = match Semantic::parse(name) {
            Some(Semantic { kind: "JOINTS" | "WEIGHTS", .. }) if is_morph => None,
            semantic => semantic.map(|semantic| semantic.kind),
        };
        // An extension may define attributes under its own name.
        let is_custom =
            name.starts_with('_') || name.split_once(':').is_some_and(|(extension, _)| self.document.uses(extension));
        if kind.is_none() && !is_custom {
            breach!(self.log, MESH_PRIMITIVE_INVALID_ATTRIBUTE, "{at}", "{name:?} is not an attribute's name");
        }
        let Some(index) = accessor else { return };
        self.use_accessor(index, Purpose::Vertices, at);
        let json = &self.accessors[index];
        if kind == Some("POSITION") && !(json.has("min") && json.has("max")) {
            breach!(
                self.log,
                MESH_PRIMITIVE_POSITION_ACCESSOR_WITHOUT_BOUNDS,
                "{at}",
                "accessor {index} needs min and max"
            );
        }
        let layout = Layout::of(json);
        if let Some(layout) = layout {
            let is_packed = json.whole("bufferView").is_some_and(|view| !self.views[view].has("byteStride"));
            if !json.whole("byteOffset").unwrap_or(0).is_multiple_of(4)
                || (is_packed && !layout.length().is_multiple_of(4))
            {
                breach!(
                    self.log,
                    MESH_PRIMITIVE_ACCESSOR_UNALIGNED,
                    "{at}",
                    "accessor {index} is not aligned to 4 bytes"
                );
            }
            if kind.is_none() && layout.component == U32 {
                breach!(
                    self.log,
                    MESH_PRIMITIVE_ATTRIBUTES_ACCESSOR_UNSIGNED_INT,
                    "{at}",
                    "{name} holds 32-bit integers"
                );
            }
        }
        let Some(kind) = kind else { return };
        if !layout.is_some_and(|layout| is_allowed(kind, layout, is_morph, self.is_quantized)) {
            breach!(
                self.log,
                MESH_PRIMITIVE_ATTRIBUTES_ACCESSOR_INVALID_FORMAT,
                "{at}",
                "{name} cannot have the type of accessor {index}"
            );
        } else if !is_morph && matches!(kind, "NORMAL" | "TANGENT") {
            self.unit_vectors(index, at);
        } else if !is_morph && name == "COLOR_0" {
            self.clamped_colors(index, at);
        }
    }
}
