use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::error::Error;

/// The layers that passed the gate, and the sizes that they were measured against. Lengths are metres.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Manifest {
    /// Of the format.
    pub version: u32,
    /// The side of a square.
    pub square: f64,
    /// The room that a body needs beyond its width.
    pub spare: f64,
    /// The width of each body.
    pub bodies: BTreeMap<String, f64>,
    /// The value, times 100, at each number of squares from a source.
    pub grading: Vec<u32>,
    /// By the host's file.
    pub hosts: BTreeMap<String, Host>,
}

/// A model that layers grow over.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Host {
    /// The hash of its file, with its buffers and textures.
    pub blake3: String,
    /// How far a bare wall stands out.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub way_m: Option<f64>,
    /// How wide a bare doorway is.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub gap_m: Option<f64>,
    /// Sorted by variant, then by value.
    pub layers: Vec<Layer>,
}

/// One growth of one host. It lies at the host's origin, in the host's axes.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Layer {
    /// Empty if the host has no variants.
    pub variant: String,
    /// Times 100.
    pub value: u32,
    /// From the project root.
    pub file: String,
    /// The hash of that file, with its buffers and textures.
    pub blake3: String,
    /// Of its near LOD.
    pub triangles: u64,
    /// On a wall: how far it and its host stand out at body height.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub way_m: Option<f64>,
    /// In a doorway: the widest way through.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub gap_m: Option<f64>,
    /// The bodies that pass the doorway, or a corridor with this on both walls.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub passes: Option<Vec<String>>,
    /// The least and the greatest corner of each collision box.
    pub boxes: Vec<[[f64; 3]; 2]>,
    /// The file has colliders of its own, and `boxes` are their bounds.
    pub own_solids: bool,
}

impl Manifest {
    /// The latest format that this crate reads.
    pub const VERSION: u32 = 1;

    /// Reads the JSON that `pipeline manifest` writes.
    pub fn from_json(text: &str) -> Result<Self, Error> {
        #[derive(Deserialize)]
        struct Head {
            version: u32,
        }
        let text = text.trim_start_matches('\u{feff}');
        let unreadable = |error| Error(format!("the manifest cannot be read: {error}"));
        let Head { version } = serde_json::from_str(text).map_err(unreadable)?;
        if version > Self::VERSION {
            return Err(Error(format!(
                "the manifest has version {version}, and this game reads up to {}",
                Self::VERSION
            )));
        }
        serde_json::from_str(text).map_err(unreadable)
    }

    /// Whether a body of this width gets through this much room.
    pub fn fits(&self, body: f64, room: f64) -> bool {
        // Measures are rounded to a micrometre.
        body + self.spare <= room + 1.01e-6
    }

    /// Whether it passes between two walls that stand out by these `way_m`.
    pub fn passes_corridor(&self, body: f64, left: f64, right: f64) -> bool {
        self.fits(body, self.square - left - right)
    }

    /// A host's layer for a value, times 100. `choice` picks the variant, and may be any number.
    ///
    /// If the variant lacks that value, it is the greatest one below. There is none at 0.
    pub fn layer(&self, host: &str, choice: u64, value: u32) -> Option<&Layer> {
        let variants: Vec<&[Layer]> = self.hosts.get(host)?.layers.chunk_by(|a, b| a.variant == b.variant).collect();
        if variants.is_empty() {
            return None;
        }
        let variant = variants[(choice % variants.len() as u64) as usize];
        variant.iter().rfind(|layer| (1..=value).contains(&layer.value))
    }
}
