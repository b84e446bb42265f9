use glam::DVec3;
use serde::{Deserialize, Serialize};

use crate::{Error, within};

/// One entry in a map's list of materials.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Material {
    /// What queries call it.
    pub name: String,
    /// What it is.
    pub kind: Kind,
}

/// A substance. Colours are linear RGB.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each is what its name says")]
pub enum Kind {
    /// Each pigment runs from 0 to 1. Melanin darkens it, and carotene makes it yellower.
    Skin {
        melanin: f64,
        carotene: f64,
    },
    Fat,
    Muscle,
    Bone,
    Steel,
    Paint {
        color: [f64; 3],
    },
    Cloth {
        color: [f64; 3],
    },
    /// Any soft tissue.
    Flesh,
    /// Any ground.
    Rock,
    /// A substance that has no kind of its own.
    Other(Properties),
}

/// How a material looks and behaves.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Properties {
    /// Linear RGB, each from 0 to 1.
    pub albedo: [f64; 3],
    /// From 0 to 1, as in glTF.
    pub roughness: f64,
    /// From 0 to 1, as in glTF.
    pub metallic: f64,
    /// The share of its speed that a thing keeps when it bounces off.
    pub restitution: f64,
    /// In kilograms to the cubic metre.
    pub density: f64,
}

impl Material {
    /// A map checks its values when it takes it.
    pub fn new(name: &str, kind: Kind) -> Self {
        Self { name: name.into(), kind }
    }

    /// Round figures for a game, not measurements.
    pub fn properties(&self) -> Properties {
        let matte = |albedo, roughness, restitution, density| Properties {
            albedo,
            roughness,
            metallic: 0.0,
            restitution,
            density,
        };
        match self.kind {
            Kind::Skin { melanin, carotene } => matte(skin(melanin, carotene), 0.6, 0.3, 1100.0),
            Kind::Fat => matte([0.8, 0.62, 0.25], 0.35, 0.1, 900.0),
            Kind::Muscle => matte([0.3, 0.03, 0.03], 0.4, 0.25, 1060.0),
            Kind::Bone => matte([0.75, 0.68, 0.52], 0.6, 0.45, 1900.0),
            Kind::Steel => Properties { metallic: 1.0, ..matte([0.5, 0.52, 0.55], 0.35, 0.6, 7850.0) },
            Kind::Paint { color } => matte(color, 0.5, 0.4, 1300.0),
            Kind::Cloth { color } => matte(color, 0.95, 0.05, 300.0),
            Kind::Flesh => matte([0.45, 0.12, 0.1], 0.5, 0.2, 1050.0),
            Kind::Rock => matte([0.22, 0.21, 0.2], 0.9, 0.5, 2600.0),
            Kind::Other(properties) => properties,
        }
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        let (own, of) = (self.properties(), |what: &str| format!("the {what} of `{}`", self.name));
        let pigments = match self.kind {
            Kind::Skin { melanin, carotene } => vec![("melanin", melanin), ("carotene", carotene)],
            _ => Vec::new(),
        };
        let finish = [("roughness", own.roughness), ("metallic share", own.metallic), ("restitution", own.restitution)];
        for (what, share) in pigments.into_iter().chain(own.albedo.map(|share| ("colour", share))).chain(finish) {
            within(&of(what), share, 0.0, 1.0)?;
        }
        within(&of("density"), own.density, 0.0, 100_000.0)
    }
}

/// Each pigment absorbs blue the most, by the Beer-Lambert law.
fn skin(melanin: f64, carotene: f64) -> [f64; 3] {
    let absorbed = DVec3::new(2.6, 3.1, 3.5) * melanin + DVec3::new(0.0, 0.1, 0.7) * carotene;
    (DVec3::new(0.85, 0.6, 0.52) * (-absorbed).map(libm::exp)).into()
}
