//! The few options that change what is derived from a model, and so reach more than their own stage.

use std::collections::BTreeMap;
use std::num::NonZeroU32;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::core::Pattern;

/// What holds a model up.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Anchor {
    Host,
    Ground,
    Body,
    Wall,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Wall,
    Doorway,
}

/// What counts as held.
#[derive(Debug)]
pub(crate) struct Contact<'a> {
    /// Surfaces that come this near touch.
    pub(crate) gap_m: f64,
    /// `None` lets the model decide.
    pub(crate) anchor: Option<Anchor>,
    pub(crate) wall_m: f64,
    pub(crate) decal_m: Option<f64>,
    pub(crate) ignore: Option<&'a Pattern>,
}

#[derive(Debug)]
pub(crate) struct Settings<'a> {
    pub(crate) contact: Contact<'a>,
    pub(crate) has_floating: bool,
    pub(crate) clearance_kind: Option<Kind>,
    /// Nodes that a body brushes through.
    pub(crate) soft: Option<&'a Pattern>,
    pub(crate) lightmap_size: Option<NonZeroU32>,
    pub(crate) required_attributes: &'a [String],
    /// The `min` of each measure that has one.
    pub(crate) minimums: BTreeMap<String, f64>,
}
