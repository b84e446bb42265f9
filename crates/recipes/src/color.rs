use geometry::DVec3;
use schemars::JsonSchema;
use serde::de::{Deserialize, Deserializer, Error};

/// A colour as "#rrggbb".
#[derive(Clone, Copy, Debug, PartialEq, JsonSchema)]
pub(crate) struct Color(#[schemars(with = "String")] pub(crate) DVec3);

impl Color {
    pub(crate) const fn hex(rgb: u32) -> Self {
        Self(DVec3::new((rgb >> 16) as f64 / 255.0, (rgb >> 8 & 255) as f64 / 255.0, (rgb & 255) as f64 / 255.0))
    }

    /// As glTF's factors and vertex colours want it.
    pub(crate) fn linear(self) -> DVec3 {
        self.0.map(|value| if value <= 0.04045 { value / 12.92 } else { libm::pow((value + 0.055) / 1.055, 2.4) })
    }

    pub(crate) fn factor(self, alpha: f64) -> [f32; 4] {
        self.linear().extend(alpha).to_array().map(|value| value as f32)
    }
}

/// A pixel from values that run from 0 to 1.
pub(crate) fn pixel(color: DVec3, alpha: f64) -> [u8; 4] {
    color.extend(alpha).to_array().map(|value| (value.clamp(0.0, 1.0) * 255.0).round() as u8)
}

impl<'de> Deserialize<'de> for Color {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        let text = String::deserialize(source)?;
        let digits = text.strip_prefix('#').filter(|digits| digits.len() == 6 && !digits.starts_with('+'));
        let rgb = digits.and_then(|digits| u32::from_str_radix(digits, 16).ok());
        rgb.map(Self::hex).ok_or_else(|| D::Error::custom(format!("`{text}` is not a colour: write it as \"#8a2b22\"")))
    }
}
