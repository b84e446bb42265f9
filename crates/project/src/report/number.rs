//! Writes a whole number as `2312`, not `2312.0`.

use std::collections::BTreeMap;

use serde::{Serialize, Serializer};

/// Up to here, a float holds every whole number exactly.
const LARGEST_EXACT: f64 = 9e15;

struct Number(f64);

impl Serialize for Number {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        if self.0.fract() == 0.0 && self.0.abs() < LARGEST_EXACT {
            out.serialize_i64(self.0 as i64)
        } else {
            out.serialize_f64(self.0)
        }
    }
}

pub(super) fn optional<S: Serializer>(value: &Option<f64>, out: S) -> Result<S::Ok, S::Error> {
    value.map(Number).serialize(out)
}

pub(super) fn map<S: Serializer>(values: &BTreeMap<String, f64>, out: S) -> Result<S::Ok, S::Error> {
    out.collect_map(values.iter().map(|(name, value)| (name, Number(*value))))
}
