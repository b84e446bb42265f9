//! The edits by which `pipeline fix` can remove a finding.

use serde::{Deserialize, Serialize};

/// What a repair promises.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Safety {
    /// Every point and pose stays where it is, and looks the same.
    Safe,
    /// It does what the finding's help says, which changes the model.
    Unsafe,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Repair {
    SceneRoots,
    AccessorBounds,
    ViewTargets,
    MimeTypes,
    NormalLengths,
    WeightSums,
    ColorRange,
    UriSpelling,
    DegenerateTriangles,
    DuplicateTriangles,
    UnusedMaterials,
    DuplicateMaterials,
    UnusedTextures,
    DuplicateTextures,
    UnusedAttributes,
    BoneShapes,
    ApplyScale,
    ApplyRotation,
    FlippedFaces,
    InsideOutShells,
    MoveToGround,
    MoveToCenter,
    TextureSize,
    PowerOfTwo,
    FlipNormalMap,
    NeedlessBlends,
    OtherScenes,
    Cameras,
    Lights,
}

impl Repair {
    pub fn safety(self) -> Safety {
        match self {
            Self::SceneRoots
            | Self::AccessorBounds
            | Self::ViewTargets
            | Self::MimeTypes
            | Self::NormalLengths
            | Self::WeightSums
            | Self::ColorRange
            | Self::UriSpelling
            | Self::DegenerateTriangles
            | Self::DuplicateTriangles
            | Self::UnusedMaterials
            | Self::DuplicateMaterials
            | Self::UnusedTextures
            | Self::DuplicateTextures
            | Self::UnusedAttributes
            | Self::BoneShapes
            | Self::ApplyScale
            | Self::ApplyRotation => Safety::Safe,
            Self::FlippedFaces
            | Self::InsideOutShells
            | Self::MoveToGround
            | Self::MoveToCenter
            | Self::TextureSize
            | Self::PowerOfTwo
            | Self::FlipNormalMap
            | Self::NeedlessBlends
            | Self::OtherScenes
            | Self::Cameras
            | Self::Lights => Safety::Unsafe,
        }
    }
}

/// One thing at fault, so that a repair need not find it again.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Target {
    /// `index` counts the triangles of the mesh of any part that the node places.
    Triangle {
        node: usize,
        index: usize,
    },
    Node(usize),
    Material(usize),
    Picture(usize),
    Attribute {
        mesh: usize,
        primitive: usize,
        name: String,
    },
}
