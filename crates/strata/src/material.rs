use glam::DVec3;
use serde::{Deserialize, Serialize};

use crate::error::{Error, within};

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
pub enum Kind {
    /// Its colour comes from two pigments.
    Skin {
        /// From 0 to 1. It darkens the skin.
        melanin: f64,
        /// From 0 to 1. It makes the skin yellower.
        carotene: f64,
    },
    /// Yellow, and lighter than water.
    Fat,
    /// Dark red.
    Muscle,
    /// Pale and hard.
    Bone,
    /// The only kind that is metallic.
    Steel,
    /// A coat of any colour.
    Paint {
        /// Linear RGB.
        color: [f64; 3],
    },
    /// Light and rough, in any colour.
    Cloth {
        /// Linear RGB.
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
        let check = |what: &str, value, most| within(&format!("the {what} of `{}`", self.name), value, 0.0, most);
        if let Kind::Skin { melanin, carotene } = self.kind {
            check("melanin", melanin, 1.0)?;
            check("carotene", carotene, 1.0)?;
        }
        let properties = self.properties();
        for channel in properties.albedo {
            check("colour", channel, 1.0)?;
        }
        check("roughness", properties.roughness, 1.0)?;
        check("metallic share", properties.metallic, 1.0)?;
        check("restitution", properties.restitution, 1.0)?;
        check("density", properties.density, 100_000.0)
    }
}

/// Each pigment absorbs blue the most, by the Beer-Lambert law.
fn skin(melanin: f64, carotene: f64) -> [f64; 3] {
    let absorbed = DVec3::new(2.6, 3.1, 3.5) * melanin + DVec3::new(0.0, 0.1, 0.7) * carotene;
    (DVec3::new(0.85, 0.6, 0.52) * (-absorbed).map(libm::exp)).into()
}
