//! What the texels of a normal map say about it.

use std::collections::{BTreeMap, BTreeSet};

use geometry::{DVec2, DVec3, Mark, dvec2, raster, triangle};
use model::{Binding, Model, Part, Primitive, RgbaImage};

use crate::core::{Skipped, Target};
use crate::measures::{Taken, faults, textures};
use crate::subject::{Subject, Uvs, pixels};

/// The most points at which one map is read.
const MOST_SAMPLES: f64 = 60_000.0;
/// How far from 1 a normal's length may be. Compression and resizing shorten normals.
const LENGTH_TOLERANCE: f64 = 0.2;
/// Channels this near to each other are grey. One light grey happens to be a unit vector.
const GREY_TOLERANCE: f64 = 0.05;
/// No texel has more say than this, so that the seams between UV islands do not decide.
const HEAVIEST_VOTE: f64 = 0.1;
/// The share of the votes by which one convention must lead.
const LEAST_LEAD: f64 = 0.4;
/// And by how many standard deviations of the lead that noise would give.
const LEAST_SIGMAS: f64 = 4.0;

/// A primitive that draws a normal map.
struct Use<'a> {
    part: &'a Part,
    primitive: &'a Primitive,
    binding: &'a Binding,
}

pub(super) struct NormalMap<'a> {
    /// Its index among the model's textures.
    texture: usize,
    pixels: &'a RgbaImage,
    /// An even spread of the texels that triangles use, each once.
    texels: Vec<[u32; 2]>,
    uses: Vec<Use<'a>>,
}

/// Counts the maps that `is_faulty` picks, and marks the faces that draw them.
pub(super) fn count(subject: &Subject, is_faulty: impl Fn(&NormalMap) -> bool) -> Taken {
    let model = subject.model;
    let mut faulty = all(model)?;
    faulty.retain(is_faulty);
    let mut reading = faults::names(faulty.iter().map(|map| model.pictures()[map.texture].label.clone()));
    reading.targets = faulty.iter().map(|map| Target::Picture(map.texture)).collect();
    let uses = faulty.iter().flat_map(|map| &map.uses);
    let faces = uses.flat_map(|one| one.primitive.triangles.clone().map(|index| one.part.mesh.triangle(index)));
    Ok(Some(reading.marking(subject, || Mark::Triangles(faces.collect()))))
}

fn all(model: &Model) -> Result<Vec<NormalMap<'_>>, Skipped> {
    let mut uses: BTreeMap<usize, Vec<Use>> = BTreeMap::new();
    let mut seen_meshes = BTreeSet::new();
    for part in model.drawn().filter(|part| seen_meshes.insert(model.nodes[part.node].mesh)) {
        for primitive in part.primitives.iter() {
            let materials = model.materials_of(primitive).into_iter().flatten();
            for binding in materials.flat_map(|material| &model.materials[material].bindings) {
                if textures::is_normal_slot(binding)
                    && let Some(texture) = textures::readable(model, binding)
                {
                    uses.entry(texture).or_default().push(Use { part, primitive, binding });
                }
            }
        }
    }
    let mut maps = Vec::new();
    for (texture, uses) in uses {
        let pixels = pixels(&model.pictures()[texture])?;
        maps.push(NormalMap { texture, pixels, texels: used_texels(model, &uses, pixels)?, uses });
    }
    Ok(maps)
}

fn used_texels(model: &Model, uses: &[Use], pixels: &RgbaImage) -> Result<Vec<[u32; 2]>, Skipped> {
    let size = dvec2(pixels.width().into(), pixels.height().into());
    // In texels. UVs that are collapsed still read one, and UVs that repeat read no more than all.
    let weight = |uvs: &[DVec2; 3]| (raster::doubled_area(uvs).abs() / 2.0).min(1.0) * size.element_product() + 1.0;
    let mut triangles = Vec::new();
    for one in uses {
        let uvs = Uvs::of(model, one.primitive, one.binding)?;
        let corners = &one.part.mesh.triangles[one.primitive.triangles.clone()];
        triangles.extend(corners.iter().map(|&corners| (textures::triangle_uvs(&uvs, corners), one.binding.wrap)));
    }
    let whole: f64 = triangles.iter().map(|(uvs, _)| weight(uvs)).sum();
    let samples_per_texel = (MOST_SAMPLES / whole).min(2.0);
    let mut texels = Vec::new();
    let mut due = 0.0;
    for (uvs, wrap) in triangles {
        due += weight(&uvs) * samples_per_texel;
        while (texels.len() as f64) < due {
            let weights = triangle::spread_weights(texels.len());
            let at = ((uvs[0] * weights.x + uvs[1] * weights.y + uvs[2] * weights.z) * size).floor();
            texels.push([wrap[0].texel(at.x as i64, pixels.width()), wrap[1].texel(at.y as i64, pixels.height())]);
        }
    }
    texels.sort_unstable_by_key(|&[x, y]| (y, x));
    texels.dedup();
    Ok(texels)
}

impl NormalMap<'_> {
    fn vector(&self, x: u32, y: u32) -> DVec3 {
        let [red, green, blue, _] = self.pixels.get_pixel(x, y).0;
        DVec3::from([red, green, blue].map(f64::from)) / 127.5 - 1.0
    }

    pub(super) fn is_bad(&self) -> bool {
        let sound = self.texels.iter().filter(|&&[x, y]| is_normal(self.vector(x, y)));
        2 * sound.count() < self.texels.len()
    }

    /// The slopes of a real surface have no curl: X changes down the texture as Y changes across it. With green up the
    /// two changes have opposite signs, and with green down the same. Each texel votes with the smaller of the two.
    pub(super) fn is_flipped(&self) -> bool {
        if self.is_bad() {
            return false;
        }
        let (mut lead, mut votes, mut variance) = (0.0, 0.0, 0.0);
        for &[x, y] in &self.texels {
            let Some([left, right, above, below]) = self.slopes_around(x, y) else { continue };
            let (x_down, y_across) = (below.x - above.x, right.y - left.y);
            let vote = x_down.abs().min(y_across.abs()).min(HEAVIEST_VOTE);
            lead += vote.copysign(x_down * y_across);
            votes += vote;
            variance += vote * vote;
        }
        lead > LEAST_LEAD * votes && lead > LEAST_SIGMAS * f64::sqrt(variance)
    }

    /// `None` at the texture's border, and beside a texel that is no normal or lies almost flat.
    fn slopes_around(&self, x: u32, y: u32) -> Option<[DVec2; 4]> {
        const LEAST_Z: f64 = 0.1;
        if x == 0 || y == 0 || x + 1 == self.pixels.width() || y + 1 == self.pixels.height() {
            return None;
        }
        let around = [self.vector(x - 1, y), self.vector(x + 1, y), self.vector(x, y - 1), self.vector(x, y + 1)];
        if around.iter().any(|&vector| !is_normal(vector) || vector.z < LEAST_Z) {
            return None;
        }
        Some(around.map(|vector| vector.truncate() / vector.z))
    }
}

fn is_normal(vector: DVec3) -> bool {
    let is_grey = vector.max_element() - vector.min_element() < GREY_TOLERANCE;
    vector.z > 0.0 && (vector.length() - 1.0).abs() <= LENGTH_TOLERANCE && !is_grey
}
