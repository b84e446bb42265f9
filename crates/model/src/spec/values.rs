//! The numbers in accessors. Each accessor is walked once for each kind of check, however many things use it.

use std::collections::BTreeSet;
use std::fmt::Arguments;

use gltf::json::accessor::ComponentType;
use serde_json::Value;

use super::Checker;
use crate::document::Document;
use crate::document::accessor::Accessor;
use crate::extensions;
use crate::json::Json;
use crate::problem::Code;

codes! {
    fix: "Export again. If it stays, clean the mesh in Blender: Mesh > Clean Up > Degenerate Dissolve, then Mesh > Normals > Reset Vectors.";
    error ACCESSOR_INVALID_FLOAT: "A value is NaN or infinite.";
    error ACCESSOR_MIN_MISMATCH: "`min` is not the least value in the data.",
        fix: "A tool changed the data and kept the old bounds. Export again, or run `pipeline fix`, which writes the true ones.";
    error ACCESSOR_MAX_MISMATCH: "`max` is not the greatest value in the data.",
        fix: "A tool changed the data and kept the old bounds. Export again, or run `pipeline fix`, which writes the true ones.";
    error ACCESSOR_ELEMENT_OUT_OF_MIN_BOUND: "Values lie below `min`, so engines may cull the mesh while it is in view.",
        fix: "A tool changed the data and kept the old bounds. Export again, or run `pipeline fix`, which writes the true ones.";
    error ACCESSOR_ELEMENT_OUT_OF_MAX_BOUND: "Values lie above `max`, so engines may cull the mesh while it is in view.",
        fix: "A tool changed the data and kept the old bounds. Export again, or run `pipeline fix`, which writes the true ones.";
    error ACCESSOR_SPARSE_INDEX_OOB: "A sparse index is past the end of its accessor.",
        fix: "The exporter wrote sparse data wrongly. Export again without it: in Blender, untick Data > Shape Keys > Optimize Shape Keys > Use Sparse Accessor if Better.";
    error ACCESSOR_SPARSE_INDICES_NON_INCREASING: "Sparse indices do not rise.",
        fix: "The exporter wrote sparse data wrongly. Export again without it: in Blender, untick Data > Shape Keys > Optimize Shape Keys > Use Sparse Accessor if Better.";
    error ACCESSOR_VECTOR3_NON_UNIT: "A normal or tangent is not of length 1.";
    error ACCESSOR_INVALID_SIGN: "A tangent's fourth component is not 1 or -1.",
        fix: "Unwrap the faces whose UVs have no area, and export again. Or untick Data > Mesh > Tangents, and let the engine derive them.";
    error ACCESSOR_NON_CLAMPED: "A vertex colour is outside 0 to 1.",
        fix: "A float colour attribute holds values past 1 or under 0. In Blender, convert it to bytes (Object Data > Color Attributes > Convert Color Attribute, Byte Color), which clamps it, and export again.";
}

/// The most that rounding each component to 8 bits can change the length of a unit vector and of a quaternion.
const UNIT_VECTOR_SLACK: f64 = 0.00674;
pub(super) const UNIT_QUATERNION_SLACK: f64 = 0.00769;
/// Compression rounds after the exporter has normalized and measured. This allows for 6 bits.
pub(super) const LOSSY_SLACK: f64 = 0.04;

pub(super) struct Values {
    /// The greatest first component of each accessor that holds whole numbers.
    pub(super) greatest: Vec<Option<f64>>,
    walked: BTreeSet<(usize, &'static str)>,
    /// The accessors and joint count of each set of influences that has been walked.
    pub(super) influences: BTreeSet<Vec<Option<usize>>>,
    /// Accessors whose `min` and `max` are not compared with their data.
    unjudged_bounds: BTreeSet<usize>,
}

impl Values {
    pub(super) fn new(document: &Document) -> Self {
        Self {
            greatest: vec![None; document.accessors.len()],
            walked: BTreeSet::new(),
            influences: BTreeSet::new(),
            unjudged_bounds: draco_accessors_but_positions(&document.json),
        }
    }
}

/// Encoders pad the bounds in a Draco primitive, or keep those from before compression. Only the bounds of positions
/// matter, since engines cull by them.
fn draco_accessors_but_positions(root: &Value) -> BTreeSet<usize> {
    let mut accessors = BTreeSet::new();
    for primitive in root.list("meshes").iter().flat_map(|mesh| mesh.list("primitives")) {
        if primitive.extension(extensions::DRACO).is_none() {
            continue;
        }
        accessors.extend(primitive.whole("indices"));
        for attributes in [&primitive["attributes"]].into_iter().chain(primitive.list("targets")) {
            let others = attributes.entries().filter(|(name, _)| *name != "POSITION");
            accessors.extend(others.filter_map(|(_, index)| index.as_index()));
        }
    }
    accessors
}

impl Accessor {
    /// How far a value may be off: `exact`, unless compression has rounded it.
    pub(super) fn slack(&self, exact: f64) -> f64 {
        if self.rounding.is_some() { LOSSY_SLACK } else { exact }
    }
}

/// One component of `min` or `max`, rounded as the data is.
fn declared_bound(accessor: &Accessor, json: &Value, key: &str, component: usize) -> Option<f64> {
    let bounds = json.list(key);
    if bounds.len() != accessor.layout.width() {
        return None;
    }
    let bound = bounds[component].as_f64()?;
    Some(if accessor.layout.component == ComponentType::F32 { f64::from(bound as f32) } else { bound })
}

/// How far compression may have moved the bounds of a component whose data runs from `least` to `most`.
fn bounds_slack(accessor: &Accessor, json: &Value, least: f64, most: f64) -> f64 {
    let Some(step) = accessor.rounding else { return 0.0 };
    let mut widest = most - least;
    for component in 0..accessor.layout.width() {
        if let [Some(min), Some(max)] = ["min", "max"].map(|key| declared_bound(accessor, json, key, component)) {
            widest = widest.max(max - min);
        }
    }
    step.max(LOSSY_SLACK * widest).max(1e-5 * most.abs())
}

impl<'a> Checker<'a> {
    /// An accessor with data, unless it has been walked for this code before.
    pub(super) fn unwalked(&mut self, index: usize, code: &'static Code) -> Option<&'a Accessor> {
        let accessor = self.document.accessor(Some(index)).filter(|accessor| accessor.is_stored())?;
        self.values.walked.insert((index, code.name)).then_some(accessor)
    }

    pub(super) fn accessor_values(&mut self, index: usize, json: &Value) {
        let Some(accessor) = self.document.accessor(Some(index)) else { return };
        let at = format_args!("/accessors/{index}");
        for (n, &element) in accessor.sparse_indices.iter().enumerate() {
            if element as usize >= accessor.count {
                breach!(
                    self.log,
                    ACCESSOR_SPARSE_INDEX_OOB,
                    "{at}/sparse",
                    "it replaces element {element} of {}",
                    accessor.count
                );
            }
            if n > 0 && element <= accessor.sparse_indices[n - 1] {
                breach!(self.log, ACCESSOR_SPARSE_INDICES_NON_INCREASING, "{at}/sparse", "index {n} does not rise");
            }
        }
        if !json.has("min") && !json.has("max") && accessor.is_plainly_finite() {
            return;
        }
        if !accessor.is_stored() {
            return;
        }
        let plain_bounds = accessor.plain_bounds();
        for component in 0..accessor.layout.width() {
            let mut least = f64::INFINITY;
            let mut most = f64::NEG_INFINITY;
            let mut invalid = 0;
            if let Some([lows, highs]) = plain_bounds {
                (least, most) = (lows[component].into(), highs[component].into());
            } else if let Some([low, high]) = accessor.short_index_bounds() {
                (least, most) = (low.into(), high.into());
            } else {
                accessor.scan(component, |value| {
                    if value.is_finite() {
                        least = if value < least { value } else { least };
                        most = if value > most { value } else { most };
                    } else {
                        invalid += 1;
                    }
                });
            }
            if invalid > 0 {
                breach!(
                    self.log,
                    ACCESSOR_INVALID_FLOAT,
                    "{at}",
                    "{invalid} values of component {component} are NaN or infinite"
                );
            }
            if component == 0 && accessor.layout.component != ComponentType::F32 {
                self.values.greatest[index] = Some(most);
            }
            if least <= most && !self.values.unjudged_bounds.contains(&index) {
                self.compare_bounds(accessor, json, component, [least, most], at);
            }
        }
    }

    fn compare_bounds(&mut self, accessor: &Accessor, json: &Value, component: usize, found: [f64; 2], at: Arguments) {
        let [least, most] = found;
        let slack = bounds_slack(accessor, json, least, most);
        for (key, actual, mismatch, outside) in [
            ("min", least, &ACCESSOR_MIN_MISMATCH, &ACCESSOR_ELEMENT_OUT_OF_MIN_BOUND),
            ("max", most, &ACCESSOR_MAX_MISMATCH, &ACCESSOR_ELEMENT_OUT_OF_MAX_BOUND),
        ] {
            let Some(bound) = declared_bound(accessor, json, key, component) else { continue };
            if (bound - actual).abs() > slack {
                let is_outside = if key == "min" { actual < bound } else { actual > bound };
                let at = format_args!("{at}/{key}/{component}");
                let (bound, actual) = (bound as f32, actual as f32);
                breach!(self.log, mismatch, "{at}", "{key} says {bound}, and the data has {actual}");
                if is_outside {
                    breach!(self.log, outside, "{at}", "the data reaches {actual}, past its {key} of {bound}");
                }
            }
        }
    }

    pub(super) fn unit_vectors(&mut self, index: usize, at: Arguments) {
        let Some(accessor) = self.unwalked(index, &ACCESSOR_VECTOR3_NON_UNIT) else { return };
        let (slack, has_sign) = (accessor.slack(UNIT_VECTOR_SLACK), accessor.layout.width() == 4);
        let allowed = (1.0 - slack).powi(2)..=(1.0 + slack).powi(2);
        // Nearly all are far inside the slack, which is quick to see.
        let is_plainly_unit = |[x, y, z]: [f32; 3]| (x * x + y * y + z * z - 1.0).abs() < 1e-4;
        if accessor
            .packed_vec3s()
            .is_some_and(|vectors| vectors.fold(true, |all, vector| all & is_plainly_unit(vector)))
        {
            return;
        }
        accessor.each_vector(0..accessor.count, |element, vector| {
            if !allowed.contains(&vector.truncate().length_squared()) && vector.is_finite() {
                let length = vector.truncate().length();
                breach!(self.log, ACCESSOR_VECTOR3_NON_UNIT, "{at}", "vector {element} has length {length:.4}");
            }
            if has_sign && (vector.w.abs() - 1.0).abs() > accessor.slack(0.0) {
                breach!(self.log, ACCESSOR_INVALID_SIGN, "{at}", "tangent {element} has the sign {}", vector.w);
            }
        });
    }

    pub(super) fn clamped_colors(&mut self, index: usize, at: Arguments) {
        let Some(accessor) = self.unwalked(index, &ACCESSOR_NON_CLAMPED) else { return };
        for element in 0..accessor.count {
            let color = accessor.vector(element);
            if color.min_element() < -accessor.slack(0.0) || color.max_element() > 1.0 + accessor.slack(0.0) {
                breach!(self.log, ACCESSOR_NON_CLAMPED, "{at}", "colour {element} is outside 0 to 1");
            }
        }
    }
}
