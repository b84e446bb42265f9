//! The `puddle` recipe: a spill that fits its host.

mod ground;
mod skin;
mod spread;
#[cfg(test)]
mod tests;

use model::write::{Finish, Vertices, Writer};
use schemars::JsonSchema;
use serde::Deserialize;

use self::ground::Ground;
use self::spread::{Spill, Spread};
use crate::color::Color;
use crate::parameters::{Share, Signed, Within, vector};
use crate::recipe::{Diagnostic, Files, Order, Recipe};

/// Bounds the time and memory of a build.
const MAX_POINTS: usize = 40_000;
/// The cosine of the sharpest edge that is shaded smooth.
const CREASE: f64 = 0.85;

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Puddle {
    /// The model that it is spilt over.
    host: String,
    /// Where it is poured from. It falls straight down.
    mouth: [Signed; 3],
    /// How much is spilt at a value of 1.
    litres: Within<1, 100_000_000>,
    /// How deep it lies. The default is 0.004.
    depth_m: Option<Within<1, 100>>,
    /// The distance between its points. The default is 0.015.
    spacing_m: Option<Within<2, 1000>>,
    /// The furthest that it falls from an edge. Over a longer drop it stops at the edge. The default is 10.
    fall_m: Option<Within<0, 100_000>>,
    /// How far its outline strays from a circle, from 0 to 1. The default is 0.
    #[serde(default)]
    wobble: Share,
    /// The default is a dark red.
    color: Option<Color>,
    /// Chooses the wobble.
    #[serde(default)]
    seed: u64,
}

impl Puddle {
    fn spill(&self, value: f64) -> Spill {
        let (spacing, depth) = (self.spacing_m.map_or(0.015, |one| one.0), self.depth_m.map_or(0.004, |one| one.0));
        Spill {
            mouth: vector(self.mouth),
            points: (self.litres.0 * value / 1e3 / (spacing * spacing * depth)).ceil() as usize,
            spacing,
            depth,
            fall: self.fall_m.map_or(10.0, |fall| fall.0),
            wobble: self.wobble.0,
            seed: self.seed,
        }
    }
}

impl Recipe for Puddle {
    fn revision(&self) -> u32 {
        1
    }

    fn inputs(&self) -> Vec<String> {
        vec![self.host.clone()]
    }

    fn host(&self) -> Option<&str> {
        Some(&self.host)
    }

    fn uses_budget(&self) -> bool {
        true
    }

    fn errors(&self) -> Vec<Diagnostic> {
        let points = self.spill(1.0).points;
        if points <= MAX_POINTS {
            return Vec::new();
        }
        let message = format!("it would take {points} points, and the most is {MAX_POINTS}: raise `spacing_m`");
        vec![Diagnostic::new("litres", message)]
    }

    fn make(&self, order: &Order) -> Result<Files, String> {
        let host = order.models.get(self.host.as_str()).ok_or("the host cannot be read")?;
        let ground = Ground::new(
            host.near().flat_map(|part| part.mesh.iter()).collect(),
            host.solids().flat_map(|part| part.mesh.iter()).collect(),
        );
        let whole = skin::of(&Spread::new(&ground, self.spill(order.value))?);
        let lods = match order.targets.triangles_far {
            Some(far) => {
                let far = order.targets.triangles.map_or(far, |near| near.min(far));
                vec![("puddle_near", order.targets.triangles), ("puddle_far", Some(far))]
            }
            None => vec![("puddle", order.targets.triangles)],
        };
        let mut writer = Writer::default();
        let color = self.color.unwrap_or(Color::hex(0x5a_0a10)).factor(1.0);
        let material = writer.material(&Finish { color, roughness: 0.12, ..Finish::named("puddle") });
        for (name, most) in lods {
            let vertices = Vertices::shaded(&skin::simplified(&whole, most)?, CREASE, None);
            let mesh = writer.mesh(name, [(&vertices, Some(material))]);
            writer.node(name, Some(mesh), None);
        }
        Ok([(order.file_name.into(), writer.finish())].into())
    }
}
