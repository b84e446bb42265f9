use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// What a build step asks for.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Options {
    /// The default is 1% of the diagonal of the source's bounds.
    pub max_error_m: Option<f64>,
    /// Each coarser LOD's share of the near triangles.
    pub lods: Vec<f64>,
    pub collider: Option<Collider>,
    pub compress: Option<Compress>,
}

impl Options {
    pub fn validate(&self) -> Result<(), String> {
        if self.max_error_m.is_some_and(|metres| !(metres.is_finite() && metres >= 0.0)) {
            return Err("`max_error_m` must be a length of 0 or more".into());
        }
        if !self.lods.iter().all(|&share| share > 0.0 && share < 1.0) || !self.lods.is_sorted_by(|a, b| a > b) {
            return Err("`lods` must be shares between 0 and 1, each less than the one before, as in [0.5, 0.2]".into());
        }
        Ok(())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Collider {
    /// One convex hull.
    Hull,
    /// The bounds.
    Box,
    /// Several convex hulls, which leave its hollows open.
    Parts,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Compress {
    /// Whole numbers in place of floats, with `KHR_mesh_quantization`.
    Quantize,
    /// Rounded and packed, with `EXT_meshopt_compression`.
    Meshopt,
}

/// What the output's class asks for.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Targets {
    pub triangles: Option<usize>,
    pub texture_size: Option<u32>,
    pub solids: Option<usize>,
    /// Attributes to keep though nothing in the file uses them.
    pub attributes: Vec<String>,
}
