//! What a step may say, and the defaults, which grow meat.

use geometry::Bounds;
use schemars::JsonSchema;
use serde::Deserialize;

use super::plan::Kind;
use super::textures::Appearance;
use crate::color::Color;
use crate::noise::blend;
use crate::parameters::{Count, Share, Signed, Within, vector};
use crate::recipe::Diagnostic;

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Grow {
    /// The model that it grows over.
    pub(super) host: String,
    /// What the host is, which decides the sides that are grown over. The default is a thing that is seen from all round.
    #[serde(default)]
    pub(super) form: Form,
    /// "sheet" is one skin that creeps and swells. "pieces", the default, is separate patches and lumps.
    #[serde(default)]
    pub(super) style: Style,
    /// For a sheet: boxes that nothing grows in, each its least and its greatest corner in the host's axes.
    #[serde(default)]
    keep_clear: Vec<[[Signed; 3]; 2]>,
    /// For a sheet on a host that fills its square: how far it may creep on to the next. The default is an eighth of `square`.
    overlap_m: Option<Within<0, 10_000>>,
    /// Chooses the growth.
    #[serde(default)]
    pub(super) seed: u64,
    /// Names the material, the nodes and the textures. The default is "meat".
    #[serde(default = "meat")]
    pub(super) name: String,
    /// Pairs of a value and how many metres it stands out at that value, from a wall's origin, each jamb, or the surface.
    pub(super) stand_out: Option<Vec<(Share, Within<0, 100_000>)>>,
    /// How the film's edge is made. The default is "modelled".
    #[serde(default)]
    pub(super) edge: Edge,
    /// Of the film. The default is 1.
    #[serde(default = "opaque")]
    pub(super) opacity: Within<100, 1000>,
    /// From 0, which is dry, to 1. The default is 0.7.
    wetness: Option<Share>,
    /// How much fine fuzz hides the grain of flesh, from 0 to 1. The default is 0.
    #[serde(default)]
    fuzz: Share,
    /// Any of `flesh`, `fat`, `vessel`, `film` and `bone`.
    #[serde(default)]
    colors: Colors,
    /// Draped fans. Each kind of piece takes `from`, `count` and `size_m`.
    #[serde(default)]
    film: Growth,
    /// Ridges that crawl away from the film.
    #[serde(default)]
    veins: Growth,
    /// Lumps with a foot on the host.
    #[serde(default)]
    mounds: Growth,
    /// The large mounds that narrow a corridor or a doorway.
    #[serde(default)]
    heaps: Growth,
    /// Ribs and long bones, in the mounds and heaps.
    #[serde(default)]
    bones: Growth,
    /// Stalks with a head, on level places.
    #[serde(default)]
    polyps: Growth,
    /// Cords that sag between two roots under an overhang.
    #[serde(default)]
    ropes: Growth,
    /// Beaded drips under an overhang.
    #[serde(default)]
    threads: Growth,
    /// The cords that shut a doorway.
    #[serde(default)]
    trunks: Growth,
    /// Thin sheets from a trunk to the doorway's edge.
    #[serde(default)]
    webs: Growth,
    /// Lumps where trunks cross.
    #[serde(default)]
    clots: Growth,
}

fn meat() -> String {
    "meat".into()
}

fn opaque() -> Within<100, 1000> {
    Within(1.0)
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(super) enum Form {
    #[default]
    Thing,
    Wall,
    Floor,
    Ceiling,
    Doorway,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(super) enum Style {
    #[default]
    Pieces,
    Sheet,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(super) enum Edge {
    #[default]
    Modelled,
    Cut,
    Painted,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct Colors {
    flesh: Color,
    fat: Color,
    vessel: Color,
    film: Color,
    bone: Color,
}

impl Default for Colors {
    fn default() -> Self {
        let [flesh, fat, vessel, film, bone] = [0x933430, 0xd9a58a, 0x3a1020, 0x64201c, 0xd8ccae].map(Color::hex);
        Self { flesh, fat, vessel, film, bone }
    }
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct Growth {
    /// The value at which the first appear.
    from: Option<Share>,
    /// How many a whole wall has at 1. A smaller host has fewer.
    count: Option<Count<0, 500>>,
    /// The size when new, and when full grown.
    size_m: Option<[Within<1, 10_000>; 2]>,
}

/// A [`Growth`] with its defaults filled in.
#[derive(Clone, Copy, Debug)]
pub(super) struct GrowthParams {
    pub(super) from: f64,
    pub(super) count: usize,
    pub(super) size: [f64; 2],
}

impl Grow {
    pub(super) fn params(&self, kind: Kind) -> GrowthParams {
        let in_doorway = |count| if self.form == Form::Doorway { count } else { 0 };
        let (growth, from, count, size) = match kind {
            Kind::Film => (&self.film, 0.3, 14, [0.42, 0.85]),
            Kind::Vein => (&self.veins, 0.3, 7, [1.3, 2.2]),
            Kind::Mound => (&self.mounds, 0.6, 6, [0.24, 0.44]),
            Kind::Heap if self.form == Form::Wall => (&self.heaps, 0.6, 2, [0.46, 0.78]),
            Kind::Heap => (&self.heaps, 0.7, in_doorway(6), [0.38, 0.45]),
            Kind::Bone | Kind::Ribs => (&self.bones, 0.6, 4, [0.024, 0.036]),
            Kind::Polyp => (&self.polyps, 0.6, 6, [0.16, 0.3]),
            Kind::Rope => (&self.ropes, 0.6, 3, [0.3, 0.6]),
            Kind::Thread => (&self.threads, 0.6, 4, [0.35, 0.75]),
            Kind::Trunk => (&self.trunks, 1.0, in_doorway(8), [0.07, 0.12]),
            Kind::Web => (&self.webs, 1.0, in_doorway(11), [0.07, 0.13]),
            Kind::Clot => (&self.clots, 1.0, in_doorway(4), [0.18, 0.25]),
        };
        GrowthParams {
            from: growth.from.map_or(from, |from| from.0),
            count: growth.count.map_or(count, |count| count.0 as usize),
            size: growth.size_m.map_or(size, |size| size.map(|size| size.0)),
        }
    }

    /// Straight between the pairs, and level past the last.
    pub(super) fn stand_out(&self, value: f64) -> f64 {
        let pairs: Vec<(f64, f64)> = match (&self.stand_out, self.form) {
            (Some(pairs), _) => pairs.iter().map(|(value, metres)| (value.0, metres.0)).collect(),
            (None, Form::Wall) => vec![(0.6, 0.3), (0.8, 0.73), (1.0, 1.195)],
            (None, Form::Doorway) => vec![(0.6, 0.0), (0.8, 0.605)],
            (None, Form::Floor) => vec![(0.6, 0.18), (1.0, 0.28)],
            (None, Form::Thing | Form::Ceiling) => vec![(0.6, 0.24), (1.0, 0.5)],
        };
        let after = pairs.partition_point(|pair| pair.0 < value);
        let low = after.checked_sub(1).map_or((0.0, 0.0), |before| pairs[before]);
        match pairs.get(after) {
            Some(high) if high.0 > low.0 => blend(low.1, high.1, (value - low.0) / (high.0 - low.0)),
            _ => low.1,
        }
    }

    pub(super) fn keep_clear(&self) -> Vec<Bounds> {
        self.keep_clear.iter().map(|&[min, max]| Bounds { min: vector(min), max: vector(max) }).collect()
    }

    pub(super) fn overlap_m(&self, square: f64) -> f64 {
        self.overlap_m.map_or(square / 8.0, |metres| metres.0)
    }

    pub(super) fn appearance(&self) -> Appearance {
        let Colors { flesh, fat, vessel, film, bone } = self.colors;
        Appearance {
            name: self.name.clone(),
            style: self.style,
            flesh: flesh.0,
            fat: fat.0,
            vessel: vessel.0,
            film: film.0,
            bone: bone.0,
            wetness: self.wetness.map_or(0.7, |wetness| wetness.0),
            fuzz: self.fuzz.0,
            opacity: self.opacity.0,
            is_cut: self.edge == Edge::Cut,
        }
    }

    pub(super) fn contradictions(&self) -> Vec<Diagnostic> {
        let mut errors = Vec::new();
        let has = |kind| self.params(kind).count > 0;
        let is_plain = |letter: char| letter.is_ascii_alphanumeric() || letter == '_';
        if self.name.is_empty() || !self.name.chars().all(is_plain) {
            errors.push(Diagnostic::new("name", "a name is letters, digits and `_`"));
        }
        if let Some(pairs) = &self.stand_out
            && (pairs.is_empty() || !pairs.is_sorted_by(|(low, _), (high, _)| low.0 < high.0))
        {
            errors.push(Diagnostic::new("stand_out", "it needs pairs whose values rise, as [[0.6, 0.3], [1, 1.2]]"));
        }
        if !has(Kind::Film) && !has(Kind::Mound) {
            errors.push(Diagnostic::new("film.count", "a layer needs film or mounds"));
        }
        if has(Kind::Heap) && !matches!(self.form, Form::Wall | Form::Doorway) {
            errors.push(Diagnostic::new("heaps.count", "heaps need `form = \"wall\"` or \"doorway\""));
        }
        if has(Kind::Trunk) && self.form != Form::Doorway {
            errors.push(Diagnostic::new("trunks.count", "trunks need `form = \"doorway\"`"));
        }
        errors.extend(self.style_errors());
        errors
    }

    fn style_errors(&self) -> Vec<Diagnostic> {
        let mut errors = Vec::new();
        let mut refuse = |key: &str, is_set: bool, style: &str| {
            if is_set {
                errors.push(Diagnostic::new(key, format!("`{key}` needs `style = \"{style}\"`")));
            }
        };
        match self.style {
            Style::Pieces => {
                refuse("keep_clear", !self.keep_clear.is_empty(), "sheet");
                refuse("overlap_m", self.overlap_m.is_some(), "sheet");
            }
            Style::Sheet => {
                refuse("edge", self.edge != Edge::Modelled, "pieces");
                refuse("opacity", self.opacity.0 < 1.0, "pieces");
            }
        }
        for (index, zone) in self.keep_clear().iter().enumerate() {
            if zone.min.cmpge(zone.max).any() {
                let message = "a box is its least corner and then its greatest, as [[-0.5, 0, 1], [0.5, 2, 3]]";
                errors.push(Diagnostic::new(format!("keep_clear.{index}"), message));
            }
        }
        errors
    }
}
