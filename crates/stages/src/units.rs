//! Numbers as people type and read them.

use std::borrow::Cow;
use std::fmt;

use geometry::DVec3;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::{self, Deserialize, Deserializer, Visitor};

use crate::Game;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Unit {
    Count,
    Metres,
    Bytes,
    /// From 0 to 1.
    Share,
    Seconds,
    Pixels,
    PixelsPerMetre,
    Kilograms,
    Plain,
}

impl Unit {
    /// What may follow a number, and what it multiplies by.
    pub fn suffixes(self) -> &'static [(&'static str, f64)] {
        const KIB: f64 = 1024.0;
        match self {
            Self::Count | Self::Plain => &[("k", 1e3), ("M", 1e6)],
            Self::Metres => &[("mm", 1e-3), ("cm", 1e-2), ("m", 1.0), ("km", 1e3), ("in", 0.0254), ("ft", 0.3048)],
            Self::Bytes => &[
                ("B", 1.0),
                ("kB", 1e3),
                ("MB", 1e6),
                ("GB", 1e9),
                ("KiB", KIB),
                ("MiB", KIB * KIB),
                ("GiB", KIB * KIB * KIB),
            ],
            Self::Share => &[("%", 1e-2)],
            Self::Seconds => &[("ms", 1e-3), ("s", 1.0), ("min", 60.0)],
            Self::Pixels => &[("px", 1.0), ("K", KIB)],
            Self::PixelsPerMetre => &[("px/m", 1.0), ("px/cm", 100.0)],
            Self::Kilograms => &[("g", 1e-3), ("kg", 1.0), ("t", 1e3)],
        }
    }

    pub fn parse(self, text: &str) -> Result<f64, String> {
        let text = text.trim();
        let (digits, suffix) =
            text.split_at(text.find(|c: char| !c.is_ascii_digit() && !"+-._,".contains(c)).unwrap_or(text.len()));
        if digits.contains(',') {
            return Err(format!("the comma in \"{text}\" could mean two things: write 1500 or 1.5"));
        }
        let number: f64 =
            digits.replace('_', "").parse().map_err(|_| format!("\"{text}\" does not start with a number"))?;
        // "3 m" must not pass as three million.
        let fits = |name: &str| name == suffix.trim() || (name != "M" && name.eq_ignore_ascii_case(suffix.trim()));
        match self.suffixes().iter().find(|(name, _)| fits(name)) {
            Some((_, factor)) => Ok(rounded(number * factor)),
            None if suffix.is_empty() => Ok(number),
            None => {
                let names: Vec<&str> = self.suffixes().iter().map(|(name, _)| *name).collect();
                Err(format!("\"{}\" is not a unit for this: use {}", suffix.trim(), names.join(", ")))
            }
        }
    }

    pub fn show(self, value: f64) -> String {
        match self {
            Self::Count | Self::Plain => number(value, 3),
            Self::Metres if value != 0.0 && value.abs() < 0.1 => format!("{} mm", number(value * 1e3, 2)),
            Self::Metres => format!("{} m", number(value, 3)),
            Self::Bytes if value >= 1e6 => format!("{} MB", number(value / 1e6, 2)),
            Self::Bytes if value >= 1e3 => format!("{} kB", number(value / 1e3, 1)),
            Self::Bytes => format!("{} B", number(value, 0)),
            Self::Share => format!("{}%", number(value * 100.0, 1)),
            Self::Seconds => format!("{} s", number(value, 3)),
            Self::Pixels => format!("{} px", number(value, 1)),
            Self::PixelsPerMetre => format!("{} px/m", number(value, 1)),
            Self::Kilograms => format!("{} kg", number(value, 2)),
        }
    }
}

/// With its thousands marked, and no zeros at the end of its decimals.
pub fn number(value: f64, decimals: usize) -> String {
    let text = format!("{:.decimals$}", value.abs());
    let (whole, fraction) = text.split_once('.').unwrap_or((&text, ""));
    let groups: Vec<Cow<str>> = whole.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    let fraction = fraction.trim_end_matches('0');
    let sign = if value < 0.0 && (whole != "0" || !fraction.is_empty()) { "-" } else { "" };
    format!("{sign}{}{}{fraction}", groups.join(","), if fraction.is_empty() { "" } else { "." })
}

pub fn metres(value: f64) -> String {
    Unit::Metres.show(value)
}

pub fn place(point: DVec3) -> String {
    format!("({})", point.to_array().map(|value| number(value, 3).replace(',', "")).join(", "))
}

/// `1 model`, `2 models`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{} {noun}{}", number(count as f64, 0), if count == 1 { "" } else { "s" })
}

/// To a millionth, which hides that a file holds 0.3 as 0.30000001.
pub fn rounded(value: f64) -> f64 {
    if value.abs() < 1e9 { (value * 1e6).round() / 1e6 + 0.0 } else { value }
}

/// Whether `value` is above `limit` by more than storing it as an `f32` explains. Whole numbers compare exactly.
pub fn exceeds(value: f64, limit: f64) -> bool {
    let is_exact = value.fract() == 0.0 && limit.fract() == 0.0;
    value - limit > if is_exact { 0.0 } else { 1.01e-6_f64.max(limit.abs() * 2.4e-7) }
}

/// A number, a number with a unit, or the name of a game value.
#[derive(Clone, Debug, PartialEq)]
pub enum Amount {
    Number(f64),
    Text(String),
}

impl Amount {
    pub fn value(&self, unit: Unit, game: &Game) -> Result<f64, String> {
        match self {
            Self::Number(number) => Ok(*number),
            Self::Text(text) if text.starts_with(|c: char| c.is_alphabetic() || c == '_') => game.named(text),
            Self::Text(text) => unit.parse(text),
        }
    }

    /// For a key that takes no game value.
    pub fn fixed(&self, unit: Unit) -> Result<f64, String> {
        match self {
            Self::Number(number) => Ok(*number),
            Self::Text(text) => unit.parse(text),
        }
    }
}

pub(crate) struct AmountVisitor;

impl Visitor<'_> for AmountVisitor {
    type Value = Amount;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("a number, or one with a unit such as \"30 cm\"")
    }

    fn visit_i64<E: de::Error>(self, value: i64) -> Result<Amount, E> {
        self.visit_f64(value as f64)
    }

    fn visit_f64<E: de::Error>(self, value: f64) -> Result<Amount, E> {
        Ok(Amount::Number(value))
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Amount, E> {
        Ok(Amount::Text(text.into()))
    }
}

impl<'de> Deserialize<'de> for Amount {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        source.deserialize_any(AmountVisitor)
    }
}

impl JsonSchema for Amount {
    fn schema_name() -> Cow<'static, str> {
        "Amount".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": ["number", "string"] })
    }
}

/// A place along an axis, in metres.
#[derive(Clone, Copy, Debug, Default, JsonSchema)]
pub struct Offset(#[schemars(with = "Amount")] pub f64);

/// A length in metres, which cannot be negative.
#[derive(Clone, Copy, Debug, JsonSchema)]
pub struct Length(#[schemars(with = "Amount")] pub f64);

impl<'de> Deserialize<'de> for Offset {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        Amount::deserialize(source)?.fixed(Unit::Metres).map(Self).map_err(de::Error::custom)
    }
}

impl<'de> Deserialize<'de> for Length {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        let Offset(value) = Offset::deserialize(source)?;
        if value < 0.0 {
            Err(de::Error::custom(format!("{value} is impossible: a length cannot be negative")))
        } else {
            Ok(Self(value))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn units_read_as_people_type_them() {
        assert_eq!(Unit::Bytes.parse("2 MB"), Ok(2e6));
        assert_eq!(Unit::Bytes.parse("1.5mib"), Ok(1_572_864.0));
        assert_eq!(Unit::Metres.parse(" 30\u{a0}cm"), Ok(0.3));
        assert_eq!(Unit::Share.parse("36%"), Ok(0.36));
        assert_eq!(Unit::Pixels.parse("2k"), Ok(2048.0));
        assert_eq!(Unit::Count.parse("2k"), Ok(2000.0));
        for wrong in ["3 m", "1,500", "2 MB", "many"] {
            assert!(Unit::Count.parse(wrong).is_err(), "{wrong}");
        }
    }

    #[test]
    fn a_limit_itself_is_allowed_as_a_file_stores_it() {
        assert!(!exceeds(f64::from(0.3_f32), 0.3) && !exceeds(f64::from(123.4_f32), 123.4));
        assert!(exceeds(0.30001, 0.3) && exceeds(20_000_001.0, 2e7));
    }

    #[test]
    fn numbers_show_without_noise() {
        assert_eq!([2312.0, -0.0001, -1234567.5].map(|value| number(value, 3)), ["2,312", "0", "-1,234,567.5"]);
    }
}
