//! Numbers as people type and read them.

use std::borrow::Cow;

use geometry::DVec3;
use serde::{Deserialize, Serialize};

pub(crate) use super::amount::AmountVisitor;
pub use super::amount::{Amount, Length, Offset, Seconds};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Unit {
    #[default]
    Count,
    Metres,
    SquareMetres,
    Bytes,
    Bits,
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
            Self::SquareMetres => {
                &[("mm2", 1e-6), ("cm2", 1e-4), ("m2", 1.0), ("mm²", 1e-6), ("cm²", 1e-4), ("m²", 1.0)]
            }
            Self::Bits => &[("bit", 1.0), ("bits", 1.0)],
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
            Self::Count | Self::Plain => nonzero(value, 3),
            Self::Metres if value != 0.0 && value.abs() < 0.1 => format!("{} mm", nonzero(value * 1e3, 2)),
            Self::Metres => format!("{} m", nonzero(value, 3)),
            Self::SquareMetres if value != 0.0 && value.abs() < 0.1 => format!("{} cm²", nonzero(value * 1e4, 2)),
            Self::SquareMetres => format!("{} m²", nonzero(value, 3)),
            Self::Bits => format!("{} bits", nonzero(value, 0)),
            Self::Bytes if value >= 1e6 => format!("{} MB", nonzero(value / 1e6, 2)),
            Self::Bytes if value >= 1e3 => format!("{} kB", nonzero(value / 1e3, 1)),
            Self::Bytes => format!("{} B", nonzero(value, 0)),
            Self::Share => format!("{}%", nonzero(value * 100.0, 1)),
            Self::Seconds => format!("{} s", nonzero(value, 3)),
            Self::Pixels => format!("{} px", nonzero(value, 1)),
            Self::PixelsPerMetre => format!("{} px/m", nonzero(value, 1)),
            Self::Kilograms => format!("{} kg", nonzero(value, 2)),
        }
    }
}

/// As [`number`], but a small value gets the decimals that it needs to show two digits.
fn nonzero(value: f64, decimals: usize) -> String {
    const MOST_DECIMALS: f64 = 9.0;
    let text = number(value, decimals);
    if text != "0" || value == 0.0 {
        return text;
    }
    number(value, (1.0 - value.abs().log10().floor()).min(MOST_DECIMALS) as usize)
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

/// In glTF's axes.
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
    fn a_small_value_does_not_show_as_zero() {
        assert_eq!(Unit::Count.show(0.0004), "0.0004");
        assert_eq!(Unit::Metres.show(0.0004), "0.4 mm");
        assert_eq!(Unit::Metres.show(0.000002), "0.002 mm");
        assert_eq!(Unit::Share.show(0.0004), "0.04%");
        assert_eq!(Unit::Seconds.show(0.0), "0 s");
    }

    #[test]
    fn numbers_show_without_noise() {
        assert_eq!([2312.0, -0.0001, -1234567.5].map(|value| number(value, 3)), ["2,312", "0", "-1,234,567.5"]);
    }
}
