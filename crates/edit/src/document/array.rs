//! The numbers of one accessor.

use geometry::{DVec3, DVec4};
use model::Accessor;
use serde_json::{Value, json};

use crate::json::{JsonMut, floats};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Component {
    I8 = 5120,
    U8 = 5121,
    I16 = 5122,
    U16 = 5123,
    U32 = 5125,
    F32 = 5126,
}

impl Component {
    pub(crate) fn size(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::U32 | Self::F32 => 4,
        }
    }
}

/// How `EXT_meshopt_compression` rounds the values before it packs them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Filter {
    None,
    /// Each value is a whole multiple of two to this power.
    Exponential(i8),
    Octahedral,
    Quaternion,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Format {
    pub(crate) component: Component,
    pub(crate) normalized: bool,
    pub(crate) filter: Filter,
}

impl Format {
    pub(crate) const FLOAT: Self = Self::plain(Component::F32);

    pub(crate) const fn plain(component: Component) -> Self {
        Self { component, normalized: false, filter: Filter::None }
    }

    pub(crate) const fn normalized(component: Component) -> Self {
        Self { component, normalized: true, filter: Filter::None }
    }

    /// The stored value that stands for 1.
    pub(crate) fn unit(self) -> f64 {
        match self.component {
            _ if !self.normalized => 1.0,
            Component::I8 => 127.0,
            Component::U8 => 255.0,
            Component::I16 => 32767.0,
            Component::U16 => 65535.0,
            Component::U32 | Component::F32 => 1.0,
        }
    }

    pub(crate) fn stored(self, value: f64) -> f64 {
        if self.component == Component::F32 { f64::from(value as f32) } else { (value * self.unit()).round() }
    }
}

/// Values are held as a shader sees them.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Array {
    pub(crate) format: Format,
    pub(crate) width: usize,
    pub(crate) values: Vec<f64>,
}

impl Array {
    pub(crate) fn read(accessor: &Accessor) -> Self {
        let all = [Component::I8, Component::U8, Component::I16, Component::U16, Component::U32];
        let component = all.into_iter().find(|&one| one as u32 == accessor.component_type()).unwrap_or(Component::F32);
        let normalized = accessor.is_normalized() && component.size() < 4;
        let format = Format { component, normalized, filter: Filter::None };
        let (width, unit) = (accessor.width(), format.unit());
        let mut values = Vec::with_capacity(accessor.count() * width);
        for element in 0..accessor.count() {
            for component in 0..width {
                values.push(accessor.raw(element, component) / unit);
            }
        }
        Self { format, width, values }
    }

    pub(crate) fn of_floats(width: usize, values: Vec<f64>) -> Self {
        Self { format: Format::FLOAT, width, values }
    }

    pub(crate) fn of_indices(indices: &[u32]) -> Self {
        // The largest value of a type restarts a strip, so it is no index.
        let is_small = indices.iter().all(|&index| index < u32::from(u16::MAX));
        let format = Format::plain(if is_small { Component::U16 } else { Component::U32 });
        Self { format, width: 1, values: indices.iter().map(|&index| index.into()).collect() }
    }

    pub(crate) fn count(&self) -> usize {
        self.values.len() / self.width
    }

    pub(crate) fn element(&self, index: usize) -> &[f64] {
        &self.values[index * self.width..][..self.width]
    }

    pub(crate) fn element_mut(&mut self, index: usize) -> &mut [f64] {
        &mut self.values[index * self.width..][..self.width]
    }

    /// Components that it lacks are 0.
    pub(crate) fn vec4(&self, index: usize) -> DVec4 {
        let element = self.element(index);
        DVec4::from(std::array::from_fn(|n| element.get(n).copied().unwrap_or(0.0)))
    }

    pub(crate) fn vec3(&self, index: usize) -> DVec3 {
        self.vec4(index).truncate()
    }

    pub(crate) fn set_vec3(&mut self, index: usize, vector: DVec3) {
        for (value, new) in self.element_mut(index).iter_mut().zip(vector.to_array()) {
            *value = new;
        }
    }

    pub(crate) fn to_floats<const N: usize>(&self) -> Vec<[f32; N]> {
        (0..self.count()).map(|index| std::array::from_fn(|n| self.vec4(index)[n] as f32)).collect()
    }

    pub(crate) fn gather(&self, elements: &[u32]) -> Self {
        let mut values = Vec::with_capacity(elements.len() * self.width);
        for &element in elements {
            values.extend_from_slice(self.element(element as usize));
        }
        Self { values, ..*self }
    }

    /// Moves each value to the nearest that `format` holds.
    pub(crate) fn round_to(&mut self, format: Format) {
        self.format = format;
        let step = if let Filter::Exponential(exponent) = format.filter { libm::exp2(exponent.into()) } else { 0.0 };
        for value in &mut self.values {
            *value = if step > 0.0 { (*value / step).round() * step } else { format.stored(*value) / format.unit() };
        }
    }

    pub(crate) fn element_size(&self) -> usize {
        self.width * self.format.component.size()
    }

    pub(crate) fn to_bytes(&self, stride: usize) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(self.count() * stride);
        for element in self.values.chunks(self.width) {
            let end = bytes.len() + stride;
            for &value in element {
                let stored = self.format.stored(value);
                match self.format.component {
                    Component::I8 => bytes.extend((stored as i8).to_le_bytes()),
                    Component::U8 => bytes.push(stored as u8),
                    Component::I16 => bytes.extend((stored as i16).to_le_bytes()),
                    Component::U16 => bytes.extend((stored as u16).to_le_bytes()),
                    Component::U32 => bytes.extend((stored as u32).to_le_bytes()),
                    Component::F32 => bytes.extend((stored as f32).to_le_bytes()),
                }
            }
            bytes.resize(end, 0);
        }
        bytes
    }

    /// The least and the greatest of each component, as stored.
    pub(crate) fn bounds(&self) -> [Vec<f64>; 2] {
        let (mut least, mut most) = (vec![f64::INFINITY; self.width], vec![f64::NEG_INFINITY; self.width]);
        for element in self.values.chunks(self.width) {
            for (component, &value) in element.iter().enumerate() {
                least[component] = least[component].min(value);
                most[component] = most[component].max(value);
            }
        }
        [least, most].map(|bound| bound.into_iter().map(|value| self.format.stored(value)).collect())
    }

    pub(crate) fn write_bounds(&self, accessor: &mut Value) {
        for (key, bound) in ["min", "max"].into_iter().zip(self.bounds()) {
            accessor[key] = match self.format.component {
                Component::F32 => floats(&bound),
                _ => bound.into_iter().map(|value| json!(value as i64)).collect(),
            };
        }
    }

    /// Makes an accessor's JSON say what the array holds, and nothing of where it is stored.
    pub(crate) fn describe(&self, accessor: &mut Value, has_bounds: bool) {
        for key in ["bufferView", "byteOffset", "sparse", "normalized", "min", "max"] {
            accessor.take_key(key);
        }
        accessor["componentType"] = json!(self.format.component as u32);
        accessor["count"] = json!(self.count());
        accessor["type"] = json!(match self.width {
            1 => "SCALAR",
            2 => "VEC2",
            3 => "VEC3",
            4 if accessor["type"] == "MAT2" => "MAT2",
            4 => "VEC4",
            9 => "MAT3",
            _ => "MAT4",
        });
        if self.format.normalized {
            accessor["normalized"] = json!(true);
        }
        if has_bounds {
            self.write_bounds(accessor);
        }
    }
}
