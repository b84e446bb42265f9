//! Numbers that refuse a value outside their range, so that no recipe has to guard against one.

use schemars::JsonSchema;
use serde::de::{Deserialize, Deserializer, Error};

/// A number from `MIN` to `MAX` thousandths.
#[derive(Clone, Copy, Debug, Default, JsonSchema)]
#[schemars(inline)]
pub(crate) struct Within<const MIN: i64, const MAX: i64>(pub(crate) f64);

/// From 0 to 1.
pub(crate) type Share = Within<0, 1000>;
/// From a millimetre to 100 m.
pub(crate) type Size = Within<1, 100_000>;
/// A coordinate in metres, or an angle in degrees.
pub(crate) type Signed = Within<-1_000_000, 1_000_000>;

impl<'de, const MIN: i64, const MAX: i64> Deserialize<'de> for Within<MIN, MAX> {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        let (value, least, most) = (f64::deserialize(source)?, MIN as f64 / 1e3, MAX as f64 / 1e3);
        if (least..=most).contains(&value) {
            Ok(Self(value))
        } else {
            Err(D::Error::custom(format!("{value} is impossible: it runs from {least} to {most}")))
        }
    }
}

/// A whole number from `MIN` to `MAX`.
#[derive(Clone, Copy, Debug, JsonSchema)]
#[schemars(inline)]
pub(crate) struct Count<const MIN: u32, const MAX: u32>(pub(crate) u32);

impl<'de, const MIN: u32, const MAX: u32> Deserialize<'de> for Count<MIN, MAX> {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        let value = u32::deserialize(source)?;
        if (MIN..=MAX).contains(&value) {
            Ok(Self(value))
        } else {
            Err(D::Error::custom(format!("{value} is impossible: it runs from {MIN} to {MAX}")))
        }
    }
}

pub(crate) fn vector<const MIN: i64, const MAX: i64>(values: [Within<MIN, MAX>; 3]) -> geometry::DVec3 {
    values.map(|value| value.0).into()
}
