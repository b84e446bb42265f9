//! Typed arrays in any layout. The `gltf` crate's reader ignores `normalized` and takes positions to be floats, so it
//! cannot read quantized data.

use std::collections::BTreeSet;
use std::sync::OnceLock;

use geometry::{DVec3, DVec4};
use gltf::json::accessor::{ComponentType, Type};
use serde_json::Value;

use super::View;
use crate::bytes::Bytes;
use crate::json::Json;
use crate::limits::Allowance;
use crate::problem::Problem;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Layout {
    pub(crate) shape: Type,
    pub(crate) component: ComponentType,
    pub(crate) normalized: bool,
}

impl Layout {
    pub(crate) fn of(accessor: &Value) -> Option<Self> {
        let shape = match accessor.text("type")? {
            "SCALAR" => Type::Scalar,
            "VEC2" => Type::Vec2,
            "VEC3" => Type::Vec3,
            "VEC4" => Type::Vec4,
            "MAT2" => Type::Mat2,
            "MAT3" => Type::Mat3,
            "MAT4" => Type::Mat4,
            _ => return None,
        };
        Some(Self { shape, component: component_of(accessor)?, normalized: accessor.flag("normalized") })
    }

    pub(crate) fn width(self) -> usize {
        self.shape.multiplicity()
    }

    /// Where a component lies in its element. Each column of a matrix starts on a multiple of 4.
    #[inline]
    fn offset(self, component: usize) -> usize {
        let size = self.component.size();
        let rows = match self.shape {
            Type::Mat2 => 2,
            Type::Mat3 => 3,
            _ => return component * size,
        };
        component / rows * (rows * size).next_multiple_of(4) + component % rows * size
    }

    /// The bytes of one element, without the padding after its last column.
    pub(crate) fn length(self) -> usize {
        self.offset(self.width() - 1) + self.component.size()
    }

    pub(crate) fn packed_stride(self) -> usize {
        self.offset(self.width())
    }

    /// The raw value that stands for 1.
    pub(crate) fn unit(self) -> f64 {
        match self.component {
            _ if !self.normalized => 1.0,
            ComponentType::I8 => 127.0,
            ComponentType::U8 => 255.0,
            ComponentType::I16 => 32767.0,
            ComponentType::U16 => 65535.0,
            ComponentType::U32 | ComponentType::F32 => 1.0,
        }
    }
}

pub(crate) fn component_of(object: &Value) -> Option<ComponentType> {
    Some(match object.whole("componentType")? {
        5120 => ComponentType::I8,
        5121 => ComponentType::U8,
        5122 => ComponentType::I16,
        5123 => ComponentType::U16,
        5125 => ComponentType::U32,
        5126 => ComponentType::F32,
        _ => return None,
    })
}

#[inline]
fn number(bytes: &[u8], at: usize, component: ComponentType) -> f64 {
    match component {
        ComponentType::I8 => f64::from(bytes[at] as i8),
        ComponentType::U8 => f64::from(bytes[at]),
        ComponentType::I16 => f64::from(i16::from_le_bytes([bytes[at], bytes[at + 1]])),
        ComponentType::U16 => f64::from(u16::from_le_bytes([bytes[at], bytes[at + 1]])),
        ComponentType::U32 => f64::from(u32::from_le_bytes(word(bytes, at))),
        ComponentType::F32 => f64::from(f32::from_le_bytes(word(bytes, at))),
    }
}

#[inline]
fn word(bytes: &[u8], at: usize) -> [u8; 4] {
    let word = &bytes[at..at + 4];
    [word[0], word[1], word[2], word[3]]
}

#[inline]
fn floats<const N: usize>(bytes: &[u8]) -> [f32; N] {
    let words = &bytes[..4 * N].as_chunks().0[..N];
    std::array::from_fn(|n| f32::from_le_bytes(words[n]))
}

#[derive(Clone, Debug)]
pub(crate) enum Data {
    /// It has no buffer view.
    Zeros,
    /// Long enough for every element.
    Stored { bytes: Bytes, stride: usize },
    /// Why it cannot be read.
    Broken(&'static str),
}

#[derive(Clone, Debug)]
pub struct Accessor {
    pub(crate) layout: Layout,
    pub(crate) count: usize,
    pub(crate) data: Data,
    /// Set where compression has rounded the values: to what step, or 0 where that is not known.
    pub(crate) rounding: Option<f64>,
    /// A sparse accessor's indices, as written.
    pub(crate) sparse_indices: Vec<u32>,
    /// Kept because finding it reads every element, and each placed copy of a mesh asks.
    spread_step: OnceLock<f64>,
}

impl Accessor {
    pub(crate) fn load(
        json: &Value,
        views: &[Option<View>],
        allowance: &mut Allowance,
    ) -> Result<Option<Self>, Problem> {
        let (Some(layout), Some(count)) = (Layout::of(json), json.whole("count")) else { return Ok(None) };
        let view = json.whole("bufferView").and_then(|view| views[view].as_ref());
        let data = match view {
            _ if json.damaged(&["bufferView", "byteOffset", "normalized", "sparse"]).is_some() => {
                Data::Broken("it has an invalid property")
            }
            Some(view) => stored(json, view, layout, count, view.stride),
            None if json.has("bufferView") => Data::Broken("its buffer view lies outside the data that is there"),
            None => Data::Zeros,
        };
        let rounding = view.and_then(|view| view.rounding);
        let mut accessor =
            Self { layout, count, data, rounding, sparse_indices: Vec::new(), spread_step: OnceLock::new() };
        if accessor.broken().is_none() {
            allowance.spend(count, layout.packed_stride())?;
            if let Some(sparse) = json.member("sparse") {
                accessor.data = accessor.overlay(sparse, views).unwrap_or(Data::Broken("its sparse data is invalid"));
            }
        }
        Ok(Some(accessor))
    }

    /// Its data with the sparse values written in. `None` if those cannot be read.
    fn overlay(&mut self, sparse: &Value, views: &[Option<View>]) -> Option<Data> {
        let count = sparse.whole("count").filter(|&count| count <= self.count)?;
        let component = component_of(&sparse["indices"])?;
        let indices = sparse_bytes(
            &sparse["indices"],
            views,
            Layout { shape: Type::Scalar, component, normalized: false },
            count,
        )?;
        let values = sparse_bytes(&sparse["values"], views, self.layout, count)?;
        self.sparse_indices = (0..count).map(|n| number(&indices, n * component.size(), component) as u32).collect();

        let (stride, length) = (self.layout.packed_stride(), self.layout.length());
        let mut dense = vec![0; self.count * stride];
        if let Data::Stored { bytes, stride: old_stride } = &self.data {
            for (element, old) in dense.chunks_mut(stride).zip(bytes.chunks(*old_stride)) {
                element[..length].copy_from_slice(&old[..length]);
            }
        }
        for (&index, value) in self.sparse_indices.iter().zip(values.chunks(stride)) {
            dense.chunks_mut(stride).nth(index as usize)?[..length].copy_from_slice(&value[..length]);
        }
        Some(Data::Stored { bytes: Bytes::whole(dense), stride })
    }

    pub fn count(&self) -> usize {
        self.count
    }

    /// The components of one element.
    pub fn width(&self) -> usize {
        self.layout.width()
    }

    /// As `componentType` gives it. Draco may have widened what the file declares.
    pub fn component_type(&self) -> u32 {
        self.layout.component.as_gl_enum()
    }

    pub fn is_normalized(&self) -> bool {
        self.layout.normalized
    }

    /// What it takes on a GPU, where each element of a vertex attribute is padded to 4 bytes.
    pub fn gpu_bytes(&self, is_attribute: bool) -> usize {
        self.count * if is_attribute { self.layout.length().next_multiple_of(4) } else { self.layout.length() }
    }

    pub(crate) fn broken(&self) -> Option<&'static str> {
        if let Data::Broken(cause) = self.data { Some(cause) } else { None }
    }

    pub(crate) fn is_stored(&self) -> bool {
        matches!(self.data, Data::Stored { .. })
    }

    /// One component as it is stored, not normalized.
    #[inline]
    pub fn raw(&self, element: usize, component: usize) -> f64 {
        match &self.data {
            Data::Stored { bytes, stride } => {
                number(bytes, element * stride + self.layout.offset(component), self.layout.component)
            }
            _ => 0.0,
        }
    }

    /// The first four components as a shader sees them. Those that it lacks are 0.
    #[inline]
    pub fn vector(&self, element: usize) -> DVec4 {
        let Data::Stored { bytes, stride } = &self.data else { return DVec4::ZERO };
        let (bytes, layout) = (&bytes[element * stride..], self.layout);
        let mut raw = [0.0; 4];
        for (component, value) in raw.iter_mut().enumerate().take(layout.width()) {
            *value = number(bytes, layout.offset(component), layout.component);
        }
        let raw = DVec4::from(raw);
        if layout.normalized && layout.unit() > 1.0 { (raw / layout.unit()).max(DVec4::NEG_ONE) } else { raw }
    }

    /// Visits some elements as [`Self::vector`] gives them. Floats, the common case, get a loop of their own.
    #[inline]
    pub(crate) fn each_vector(&self, elements: impl Iterator<Item = usize>, mut visit: impl FnMut(usize, DVec4)) {
        match (self.floats(), self.layout.shape) {
            (Some((bytes, stride)), Type::Vec3) => {
                for element in elements {
                    visit(element, DVec3::from(floats(&bytes[element * stride..]).map(f64::from)).extend(0.0));
                }
            }
            (Some((bytes, stride)), Type::Vec4) => {
                for element in elements {
                    visit(element, floats(&bytes[element * stride..]).map(f64::from).into());
                }
            }
            _ => {
                for element in elements {
                    visit(element, self.vector(element));
                }
            }
        }
    }

    /// Appends the first three components of some elements, which ascend.
    pub(crate) fn append_vec3s(&self, elements: &[u32], vectors: &mut Vec<DVec3>) {
        match self.packed_vec3s() {
            Some(all) if elements.len() == self.count => vectors.extend(all.map(|one| DVec3::from(one.map(f64::from)))),
            _ => self.each_vector(elements.iter().map(|&one| one as usize), |_, one| vectors.push(one.truncate())),
        }
    }

    /// Its bytes and their stride, if it holds floats.
    fn floats(&self) -> Option<(&[u8], usize)> {
        let Data::Stored { bytes, stride } = &self.data else { return None };
        (self.layout.component == ComponentType::F32).then_some((bytes, *stride))
    }

    /// Whether it is packed floats, none of them NaN or infinite. That is quick to see, and is usually all there is
    /// to check.
    pub(crate) fn is_plainly_finite(&self) -> bool {
        const EXPONENT: u32 = 0x7f80_0000;
        self.floats().is_some_and(|(bytes, stride)| {
            let is_finite = |word: &[u8; 4]| u32::from_le_bytes(*word) & EXPONENT != EXPONENT;
            // `fold` never stops early, which lets the compiler vectorise it.
            stride == self.layout.length() && bytes.as_chunks().0.iter().fold(true, |all, word| all & is_finite(word))
        })
    }

    /// Its vectors, if it is packed floats with three in each. Loops over these are vectorised.
    pub(crate) fn packed_vec3s(&self) -> Option<impl Iterator<Item = [f32; 3]>> {
        Some(self.packed_vec3_bytes()?.as_chunks::<12>().0.iter().map(|vector| floats(vector)))
    }

    fn packed_vec3_bytes(&self) -> Option<&[u8]> {
        let (bytes, stride) = self.floats()?;
        (self.layout.shape == Type::Vec3 && stride == 12).then_some(bytes)
    }

    /// The least and the greatest of each component, if it is packed vectors that are all finite.
    pub(crate) fn plain_bounds(&self) -> Option<[[f32; 3]; 2]> {
        /// Four vectors fill a whole number of SIMD registers.
        const LANES: usize = 12;
        let bytes = self.packed_vec3_bytes().filter(|_| self.is_plainly_finite())?;
        let (mut lows, mut highs) = ([f32::INFINITY; LANES], [f32::NEG_INFINITY; LANES]);
        let mut widen = |values: &[f32]| {
            for (lane, &value) in values.iter().enumerate() {
                lows[lane] = if value < lows[lane] { value } else { lows[lane] };
                highs[lane] = if value > highs[lane] { value } else { highs[lane] };
            }
        };
        let (blocks, rest) = bytes.as_chunks::<{ 4 * LANES }>();
        for block in blocks {
            widen(&floats::<LANES>(block));
        }
        for vector in rest.as_chunks::<12>().0 {
            widen(&floats::<3>(vector));
        }
        let least = [0, 1, 2].map(|axis| lows[axis..].iter().step_by(3).copied().fold(f32::INFINITY, f32::min));
        let most = [0, 1, 2].map(|axis| highs[axis..].iter().step_by(3).copied().fold(f32::NEG_INFINITY, f32::max));
        Some([least, most])
    }

    /// The least and the greatest, if it is packed 16-bit indices.
    pub(crate) fn short_index_bounds(&self) -> Option<[u16; 2]> {
        let Data::Stored { bytes, stride: 2 } = &self.data else { return None };
        if self.layout.shape != Type::Scalar || self.layout.component != ComponentType::U16 {
            return None;
        }
        let indices = bytes.as_chunks().0.iter().map(|&pair| u16::from_le_bytes(pair));
        Some([indices.clone().fold(u16::MAX, u16::min), indices.fold(0, u16::max)])
    }

    /// Its values, if it is packed 16-bit or 32-bit indices.
    pub(crate) fn packed_indices(&self) -> Option<Vec<u32>> {
        let Data::Stored { bytes, stride } = &self.data else { return None };
        match (self.layout.component, *stride) {
            _ if self.layout.shape != Type::Scalar => None,
            (ComponentType::U16, 2) => {
                Some(bytes.as_chunks().0.iter().map(|&pair| u16::from_le_bytes(pair).into()).collect())
            }
            (ComponentType::U32, 4) => Some(bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect()),
            _ => None,
        }
    }

    /// Visits one component of each stored element, raw. Each type gets a loop of its own, for speed.
    #[inline]
    pub(crate) fn scan(&self, component: usize, mut visit: impl FnMut(f64)) {
        let Data::Stored { bytes, stride } = &self.data else { return };
        let elements = bytes[self.layout.offset(component)..].chunks(*stride);
        match self.layout.component {
            ComponentType::F32 => elements.for_each(|bytes| visit(number(bytes, 0, ComponentType::F32))),
            ComponentType::U32 => elements.for_each(|bytes| visit(number(bytes, 0, ComponentType::U32))),
            ComponentType::U16 if *stride == 2 => {
                bytes.as_chunks().0.iter().for_each(|pair| visit(u16::from_le_bytes(*pair).into()))
            }
            ComponentType::U16 => elements.for_each(|bytes| visit(number(bytes, 0, ComponentType::U16))),
            other => elements.for_each(|bytes| visit(number(bytes, 0, other))),
        }
    }

    /// The step of the grid that compression or quantization put the values on. 0 for plain floats.
    pub(crate) fn step(&self) -> f64 {
        match self.layout.component {
            ComponentType::F32 => self.rounding.unwrap_or(0.0),
            ComponentType::I16 | ComponentType::U16 if self.layout.normalized => {
                *self.spread_step.get_or_init(|| self.find_spread_step())
            }
            _ => 1.0 / self.layout.unit(),
        }
    }

    /// Quantizers spread fewer bits over the 16, and keep 14 unless told otherwise.
    fn find_spread_step(&self) -> f64 {
        // Fewer values than this fit a coarse grid by chance.
        const ENOUGH_VALUES: usize = 8;
        let unit = self.layout.unit();
        let mut seen = BTreeSet::new();
        for component in 0..self.layout.width() {
            self.scan(component, |raw| {
                seen.insert(raw.abs() as u32);
            });
        }
        let steps_without = |dropped_bits: u32| (unit + 1.0) / f64::from(1 << dropped_bits) - 1.0;
        for steps in (3..=8).rev().map(steps_without) {
            let is_on_grid = |raw: &u32| {
                let place = f64::from(*raw) / unit * steps;
                (place - place.round()).abs() <= 1.5 * steps / unit
            };
            if seen.len() >= ENOUGH_VALUES && seen.iter().all(is_on_grid) {
                return 1.0 / steps;
            }
        }
        1.0 / steps_without(2)
    }
}

/// The `indices` or the `values` of a sparse accessor.
fn sparse_bytes(json: &Value, views: &[Option<View>], layout: Layout, count: usize) -> Option<Bytes> {
    if json.damaged(&["byteOffset"]).is_some() {
        return None;
    }
    match stored(json, views[json.whole("bufferView")?].as_ref()?, layout, count, None) {
        Data::Stored { bytes, .. } => Some(bytes),
        _ => None,
    }
}

fn stored(json: &Value, view: &View, layout: Layout, count: usize, stride: Option<usize>) -> Data {
    let stride = stride.unwrap_or(layout.packed_stride());
    if stride < layout.length() {
        return Data::Broken("its elements overlap");
    }
    let length = stride.saturating_mul(count - 1).saturating_add(layout.length());
    match view.bytes.slice(json.whole("byteOffset").unwrap_or(0), length) {
        Some(bytes) => Data::Stored { bytes, stride },
        None => Data::Broken("it is longer than its buffer view"),
    }
}
