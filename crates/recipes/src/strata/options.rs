//! Parts, layers and materials as TOML gives them.

use std::collections::BTreeMap;

use geometry::{DVec2, DVec3, dvec2};
use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::IntoDeserializer;
use serde::de::value::Error;
use strata::{Cell, Kind, Material, Part, Properties, Shape, StrataMap};

use crate::color::Color;
use crate::noise::{Rng, blend, layered};
use crate::parameters::{Count, Share, Signed, Size, Within};
use crate::recipe::Diagnostic;

/// As many as four bits can tell apart, so no stack can have too many layers or materials.
const MAX_LAYERS: usize = 16;

#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum SubstanceKind {
    Skin,
    Fat,
    Muscle,
    Bone,
    Steel,
    Paint,
    Cloth,
    Flesh,
    Rock,
    #[default]
    Other,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Substance {
    kind: SubstanceKind,
    /// Of paint, cloth and other.
    color: Option<Color>,
    /// Of skin. The default is 0.3.
    melanin: Option<Share>,
    /// Of skin. The default is 0.3.
    carotene: Option<Share>,
    /// Of other, in kilograms to the cubic metre.
    density: Option<Within<0, 100_000_000>>,
    /// Of other. The default is 0.9.
    roughness: Option<Share>,
    /// Of other. The default is 0.
    metallic: Option<Share>,
    /// Of other. The default is 0.3.
    restitution: Option<Share>,
}

impl Substance {
    pub(super) fn kind(&self) -> Result<Kind, Diagnostic> {
        let mut rest = self.clone();
        let share = |value: &mut Option<Share>, default: f64| value.take().map_or(default, |share| share.0);
        let missing = |key: &str| Diagnostic::new("kind", format!("this kind needs a `{key}`"));
        let mut color = || rest.color.take().map(|color| color.linear().map(rounded).into()).ok_or(missing("color"));
        let kind = match self.kind {
            SubstanceKind::Skin => {
                Kind::Skin { melanin: share(&mut rest.melanin, 0.3), carotene: share(&mut rest.carotene, 0.3) }
            }
            SubstanceKind::Fat => Kind::Fat,
            SubstanceKind::Muscle => Kind::Muscle,
            SubstanceKind::Bone => Kind::Bone,
            SubstanceKind::Steel => Kind::Steel,
            SubstanceKind::Paint => Kind::Paint { color: color()? },
            SubstanceKind::Cloth => Kind::Cloth { color: color()? },
            SubstanceKind::Flesh => Kind::Flesh,
            SubstanceKind::Rock => Kind::Rock,
            SubstanceKind::Other => Kind::Other(Properties {
                albedo: color()?,
                roughness: share(&mut rest.roughness, 0.9),
                metallic: share(&mut rest.metallic, 0.0),
                restitution: share(&mut rest.restitution, 0.3),
                density: rest.density.take().ok_or(missing("density"))?.0,
            }),
        };
        let unused = [
            ("color", rest.color.is_some()),
            ("melanin", rest.melanin.is_some()),
            ("carotene", rest.carotene.is_some()),
            ("density", rest.density.is_some()),
            ("roughness", rest.roughness.is_some()),
            ("metallic", rest.metallic.is_some()),
            ("restitution", rest.restitution.is_some()),
        ];
        for (key, is_given) in unused {
            if is_given {
                return Err(Diagnostic::new(key, format!("this kind has no `{key}`")));
            }
        }
        Ok(kind)
    }
}

fn material(name: &str, materials: &BTreeMap<String, Substance>) -> Result<Material, String> {
    let built_in = || {
        let kind: Result<_, Error> = SubstanceKind::deserialize(name.into_deserializer());
        Substance { kind: kind.ok()?, ..Substance::default() }.kind().ok()
    };
    let kind = materials.get(name).map_or_else(built_in, |substance| substance.kind().ok());
    kind.map(|kind| Material::new(name, kind)).ok_or_else(|| {
        format!(
            "there is no material `{name}`: add it to `materials` with its `kind`, and a `color` for cloth or paint"
        )
    })
}

/// A material that `materials` gets wrong is reported there, and not where it is used.
fn unknown_material(name: &str, materials: &BTreeMap<String, Substance>) -> Option<Diagnostic> {
    if materials.contains_key(name) {
        return None;
    }
    material(name, materials).err().map(|message| Diagnostic::new("material", message))
}

/// Keeps the stored map short.
fn rounded(value: f64) -> f64 {
    (value * 1e5).round() / 1e5
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct WrittenPart {
    pub(super) name: String,
    /// An earlier part, in whose space `at` and `turn` are.
    pub(super) parent: Option<String>,
    /// Where its origin is.
    #[serde(default)]
    pub(super) at: [Signed; 3],
    /// Degrees about X, then Y, then Z.
    #[serde(default)]
    pub(super) turn: [Signed; 3],
    /// A cylinder of this radius and length.
    cylinder: Option<[Size; 2]>,
    /// A capsule of this radius, and this length between the centres of its caps.
    capsule: Option<[Size; 2]>,
    /// A sphere of this radius.
    sphere: Option<Size>,
    /// A box of this width, height and depth, whose surface is its front.
    #[serde(rename = "box")]
    cuboid: Option<[Size; 3]>,
    /// Ground of this width, height and depth, whose surface is its top.
    terrain: Option<[Size; 3]>,
    /// A blade of this width, length and thickness.
    blade: Option<[Size; 3]>,
    /// Of a blade. The default is 2.
    edges: Option<Count<1, 2>>,
    /// How much of a blade's length is its point. The default is a flat head.
    point_m: Option<Size>,
    /// One material that fills the shape, under any `layers`.
    material: Option<String>,
    /// From the core outward.
    #[serde(default)]
    layers: Vec<WrittenLayer>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct WrittenLayer {
    material: String,
    /// Its depth, as a share of the way from the core to the shape's surface.
    depth: Option<Share>,
    /// Its depth in metres.
    depth_m: Option<Within<0, 100_000>>,
    /// It fills each cell up to this total depth.
    up_to: Option<Share>,
    /// Shares of the depth at even steps along V, which taper it.
    #[serde(default)]
    profile: Vec<Share>,
    /// How far noise moves the depth, as a share of it. Past 1, it leaves bare patches.
    #[serde(default)]
    bumps: Within<0, 10_000>,
    /// The patch that it covers. The default is all.
    #[serde(default)]
    over: Patch,
    /// Patches that it leaves bare.
    #[serde(default)]
    gaps: Vec<Patch>,
}

/// The cells whose middles are in two ranges.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Patch {
    /// From and to. If the first is the greater, it runs across the seam. The default is all.
    u: Option<[Share; 2]>,
    /// From and to. The default is all.
    v: Option<[Share; 2]>,
}

fn middle((column, row): Cell) -> DVec2 {
    (dvec2(column as f64, row as f64) + 0.5) / StrataMap::SIDE as f64
}

impl Patch {
    fn holds(&self, uv: DVec2) -> bool {
        let across = |[from, to]: [Share; 2]| ((from.0 <= uv.x) == (uv.x <= to.0)) == (from.0 <= to.0);
        self.u.is_none_or(across) && self.v.is_none_or(|[from, to]| (from.0..=to.0).contains(&uv.y))
    }

    fn is_empty(&self) -> bool {
        !StrataMap::cells().any(|cell| self.holds(middle(cell)))
    }
}

/// How far it is in metres from the core to depth 1.
fn reach(shape: &Shape, uv: DVec2) -> f64 {
    DVec3::from(shape.point([uv.x, uv.y, 1.0])).distance(shape.point([uv.x, uv.y, 0.0]).into())
}

impl WrittenLayer {
    fn depth(&self, shape: &Shape, uv: DVec2, under: f64, seed: u64) -> f64 {
        if !self.over.holds(uv) || self.gaps.iter().any(|gap| gap.holds(uv)) {
            return 0.0;
        }
        let mut share = self.profile.last().map_or(1.0, |last| last.0);
        let along = uv.y * self.profile.len().saturating_sub(1) as f64;
        if let Some([from, to, ..]) = self.profile.get(along as usize..) {
            share = blend(from.0, to.0, along.fract());
        }
        if self.bumps.0 > 0.0 {
            share *= 1.0 + self.bumps.0 * (2.0 * layered(seed, uv, [3, 3], 3) - 1.0);
        }
        let depth = self.depth.map(|depth| depth.0).or(self.depth_m.map(|metres| metres.0 / reach(shape, uv)));
        let depth = self.up_to.map_or(depth.unwrap_or(0.0) * share, |level| level.0 * share - under);
        rounded(depth.clamp(0.0, 1.0))
    }

    fn errors(&self, shape: Option<&Shape>, materials: &BTreeMap<String, Substance>) -> Vec<Diagnostic> {
        const EMPTY: &str = "this patch holds the middle of no cell: a cell is 1/32 wide, and `v` runs upward";
        let mut errors = Vec::from_iter(unknown_material(&self.material, materials));
        let depths = [self.depth.is_some(), self.depth_m.is_some(), self.up_to.is_some()];
        if depths.into_iter().filter(|&is_given| is_given).count() != 1 {
            errors.push(Diagnostic::new("", "a layer has one of `depth`, `depth_m` and `up_to`"));
        }
        if let (Some(shape), Some(depth)) = (shape, self.depth_m)
            && depth.0 > reach(shape, DVec2::splat(0.5)) + 1e-9
        {
            errors.push(Diagnostic::new("depth_m", "a layer cannot be deeper than its shape"));
        }
        for (number, gap) in self.gaps.iter().enumerate() {
            if gap.is_empty() {
                errors.push(Diagnostic::new(format!("gaps.{number}"), EMPTY));
            }
        }
        if self.over.is_empty() {
            errors.push(Diagnostic::new("over", EMPTY));
        }
        errors
    }

    /// Whether it is sure to give every cell some depth.
    fn is_whole(&self) -> bool {
        let depth = self.depth.or(self.up_to).map(|share| share.0).or(self.depth_m.map(|metres| metres.0));
        let is_everywhere = self.over.u.is_none() && self.over.v.is_none() && self.gaps.is_empty();
        is_everywhere && self.bumps.0 <= 1.0 && depth != Some(0.0) && self.profile.iter().all(|share| share.0 > 0.0)
    }
}

impl WrittenPart {
    fn shape(&self) -> Result<Shape, String> {
        let shapes = [
            self.cylinder.map(|[radius, length]| Shape::Cylinder { radius: radius.0, length: length.0 }),
            self.capsule.map(|[radius, length]| Shape::Capsule { radius: radius.0, length: length.0 }),
            self.sphere.map(|radius| Shape::Sphere { radius: radius.0 }),
            self.cuboid.map(|[x, y, z]| Shape::Box { width: x.0, height: y.0, depth: z.0 }),
            self.terrain.map(|[x, y, z]| Shape::Terrain { width: x.0, height: y.0, depth: z.0 }),
            self.blade.map(|[x, y, z]| Shape::Blade {
                width: x.0,
                length: y.0,
                thickness: z.0,
                edges: self.edges.map_or(2, |edges| edges.0 as u8),
                point: self.point_m.map_or(0.0, |point| point.0),
            }),
        ];
        let given: Vec<Shape> = shapes.into_iter().flatten().collect();
        match given[..] {
            [only] => Ok(only),
            _ => Err("a part is one of `cylinder`, `capsule`, `sphere`, `box`, `terrain` and `blade`".into()),
        }
    }

    pub(super) fn errors(&self, materials: &BTreeMap<String, Substance>) -> Vec<Diagnostic> {
        let mut errors = Vec::new();
        let shape = self.shape();
        if let Err(message) = &shape {
            errors.push(Diagnostic::new("", message));
        }
        match self.blade {
            Some([_, length, _]) if self.point_m.is_some_and(|point| point.0 >= length.0) => {
                errors.push(Diagnostic::new("point_m", "a blade's point must be shorter than the blade"));
            }
            None if self.edges.is_some() => errors.push(Diagnostic::new("edges", "only a blade has `edges`")),
            None if self.point_m.is_some() => errors.push(Diagnostic::new("point_m", "only a blade has `point_m`")),
            _ => {}
        }
        if self.material.is_none() && !self.layers.first().is_some_and(WrittenLayer::is_whole) {
            errors
                .push(Diagnostic::new("layers.0", "a part needs a `material`, or a first layer that covers all of it"));
        }
        if self.layers.len() + usize::from(self.material.is_some()) > MAX_LAYERS {
            errors.push(Diagnostic::new("layers", format!("a part has at most {MAX_LAYERS} layers")));
        }
        if let Some(name) = &self.material {
            errors.extend(unknown_material(name, materials));
        }
        for (index, layer) in self.layers.iter().enumerate() {
            for error in layer.errors(shape.as_ref().ok(), materials) {
                errors.push(error.under(&format!("layers.{index}")));
            }
        }
        errors
    }

    pub(super) fn part(&self, materials: &BTreeMap<String, Substance>, seed: u64) -> Result<Part, String> {
        let (shape, mut map) = (self.shape()?, StrataMap::default());
        if let Some(name) = &self.material {
            map = StrataMap::of(material(name, materials)?).map_err(|error| error.to_string())?;
        }
        for (index, layer) in self.layers.iter().enumerate() {
            let (under, seed) = (map.clone(), (Rng::new(seed, &self.name, index).unit() * 4e9) as u64);
            let depth = |cell| layer.depth(&shape, middle(cell), under.depth(cell), seed);
            map.add(material(&layer.material, materials)?, depth).map_err(|error| error.to_string())?;
        }
        Part::new(shape, map).map_err(|error| error.to_string())
    }
}
