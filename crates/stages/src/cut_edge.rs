//! Edges that a picture's alpha cuts out of a drawn triangle.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use geometry::{DVec2, Triangle, dvec2, raster, triangle};
use model::{Alpha, Binding, Part, Picture, Primitive, RgbaImage, Wrap};

use crate::options::refuses;
use crate::registry::Text;
use crate::subject::{Subject, Unknown};
use crate::units::counted;
use crate::{Finding, Mark, Rule};

static REFUSED: Rule = Rule::error(
    "cut-edge/refused",
    Text {
        checks: "On part of a drawn triangle, the base colour picture's alpha is under the cutoff (`MASK`) or under 0.05 (`BLEND`).",
        why: "A cut edge shimmers and thins out with distance, and the GPU pays for the clear part too.",
        configure: "cut_edge.policy = \"refuse\"",
        fix: "Model the outline with the Knife tool (K), and unplug the picture's Alpha from the Principled BSDF.",
    },
);
static IDLE_MASK: Rule = Rule::warning(
    "cut-edge/idle-mask",
    Text {
        checks: "A material is a mask, and its picture cuts nothing from the triangles that it is on.",
        why: "The GPU tests alpha at every pixel for nothing.",
        configure: "cut_edge.policy = \"refuse\"",
        fix: "Unplug Alpha from the Principled BSDF, so that the material exports as opaque.",
    },
);

pub(crate) static RULES: &[&Rule] = &[&REFUSED, &IDLE_MASK];

const BLEND_CUTOFF: f64 = 0.05;
/// The most that compressing UVs to 10 bits moves them. A triangle must reach further than this into a texel.
const UV_ROUNDING: f64 = 1.0 / 2000.0;

pub(crate) fn pixels(picture: &Picture) -> Result<&RgbaImage, Unknown> {
    picture
        .pixels()
        .map_err(|cause| (!picture.is_absent).then(|| format!("{} cannot be decoded: {cause}", picture.label)))
}

pub(crate) fn check(subject: &Subject, findings: &mut Vec<Finding>) -> Result<(), Unknown> {
    let model = subject.model;
    let mut uses: BTreeMap<usize, Vec<(&Part, &Primitive)>> = BTreeMap::new();
    for part in model.drawn().filter(|_| refuses(&subject.case.rules.cut_edge)) {
        part.primitives.iter().for_each(|one| {
            one.material.into_iter().for_each(|index| uses.entry(index).or_default().push((part, one)))
        });
    }
    // A coarser level of a material lies on the same triangles.
    let mut stands_for: BTreeMap<usize, BTreeSet<usize>> = BTreeMap::new();
    for &worn in uses.keys() {
        model.material_levels(worn).for_each(|index| _ = stands_for.entry(index).or_default().insert(worn));
    }
    let mut result = Ok(());
    for (index, worn) in stands_for {
        match check_material(subject, index, worn.iter().flat_map(|worn| &uses[worn]).copied()) {
            Ok(finding) => findings.extend(
                finding.map(|finding| finding.set_by("cut_edge.policy").at_pointer(format!("/materials/{index}"))),
            ),
            Err(cause) => result = Err(cause),
        }
    }
    result
}

fn check_material<'a>(
    subject: &Subject,
    index: usize,
    uses: impl Iterator<Item = (&'a Part, &'a Primitive)>,
) -> Result<Option<Finding>, Unknown> {
    let (model, material) = (subject.model, &subject.model.materials[index]);
    let cutoff = match material.alpha {
        Alpha::Opaque => return Ok(None),
        Alpha::Mask { cutoff } => cutoff,
        Alpha::Blend => BLEND_CUTOFF,
    };
    let name =
        if material.name.is_empty() { format!("material {index}") } else { format!("material \"{}\"", material.name) };
    let idle = || {
        (material.alpha != Alpha::Blend)
            .then(|| Finding::new(&IDLE_MASK, format!("{name} is a mask that cuts nothing")).about(&material.name))
    };
    let Some((binding, &source)) = material.base_color().and_then(|binding| Some((binding, binding.pictures.first()?)))
    else {
        return Ok(idle());
    };
    let picture = &model.pictures()[source];
    if picture.header.is_some_and(|header| !header.may_have_alpha) && !is_hole(u8::MAX, cutoff) {
        return Ok(idle());
    }
    let pixels = pixels(picture)?;
    let holes = Holes::new(pixels, cutoff, binding);
    let mut cut: Vec<(usize, Triangle)> = Vec::new();
    for (part, primitive) in uses.filter(|_| !holes.in_any_row.is_empty()) {
        let set = format!("TEXCOORD_{}", binding.uv_set);
        let uvs = model.attribute(primitive, &set);
        if uvs.is_none() && primitive.accessor(&set).is_some() {
            return Err(Some(format!("the {set} data under {name} cannot be read")));
        }
        // With no UVs, engines read the picture at (0, 0).
        let texel = |vertex| {
            binding.transform.transform_point2(uvs.map_or(DVec2::ZERO, |uvs| uvs.at(vertex).truncate().truncate()))
                * holes.size
        };
        let is_cut = |&index: &usize| {
            triangle::area(&part.mesh.triangle(index)) > 0.0 && holes.cut(&part.mesh.triangles[index].map(texel))
        };
        cut.extend(primitive.triangles.clone().filter(is_cut).map(|index| (part.node, part.mesh.triangle(index))));
    }
    let Some(&(node, first)) = cut.first() else { return Ok(idle()) };
    let message = format!(
        "{name} cuts an edge out of {}, where the alpha of {} is under {cutoff}",
        counted(cut.len(), "triangle"),
        picture.label
    );
    let finding = Finding::new(&REFUSED, message)
        .measuring(cut.len() as f64, 0.0)
        .about(&material.name)
        .on_node(model, node)
        .at(triangle::center(&first));
    let cells = || pixels.pixels().map(|pixel| is_hole(pixel[3], cutoff)).collect();
    Ok(Some(subject.mark(finding, || Mark::Texels { picture: source, width: pixels.width(), cells: cells() })))
}

fn is_hole(alpha: u8, cutoff: f64) -> bool {
    f64::from(alpha) / 255.0 < cutoff
}

/// The first and last texel of each run of holes along a row.
type Runs = Vec<(u32, u32)>;

fn runs(holes: impl Iterator<Item = bool>) -> Runs {
    let mut runs = Runs::new();
    for (x, _) in (0..).zip(holes).filter(|(_, is_hole)| *is_hole) {
        match runs.last_mut() {
            Some((_, last)) if *last + 1 == x => *last = x,
            _ => runs.push((x, x)),
        }
    }
    runs
}

/// The texels of a picture that are cut away, as a sampler sees them.
struct Holes {
    rows: Vec<Runs>,
    in_any_row: Runs,
    size: DVec2,
    wrap: [Wrap; 2],
}

impl Holes {
    fn new(pixels: &RgbaImage, cutoff: f64, binding: &Binding) -> Self {
        let rows: Vec<Runs> = pixels.rows().map(|row| runs(row.map(|pixel| is_hole(pixel[3], cutoff)))).collect();
        let mut columns = vec![false; pixels.width() as usize];
        rows.iter().flatten().for_each(|&(first, last)| columns[first as usize..=last as usize].fill(true));
        Self {
            rows,
            in_any_row: runs(columns.into_iter()),
            size: dvec2(pixels.width().into(), pixels.height().into()),
            wrap: binding.wrap,
        }
    }

    /// Whether a triangle, given in texels, covers a hole.
    fn cut(&self, corners: &[DVec2; 3]) -> bool {
        if !corners.iter().all(|corner| corner.abs().cmplt(DVec2::splat(1e15)).all()) {
            return true;
        }
        let row = |y: i64| &self.rows[self.wrap[1].texel(y, self.size.y as u32) as usize];
        let middle = (corners.iter().sum::<DVec2>() / 3.0).floor();
        if self.meets(row(middle.y as i64), middle.x as i64..=middle.x as i64) {
            return true;
        }
        let margin = (self.size.max_element() * UV_ROUNDING).clamp(0.02, 0.49);
        // UVs that are collapsed onto the line between two rows, or two columns, still read one of them.
        let [a, b, c] = *corners;
        let is_thin = (a.max(b).max(c) - a.min(b).min(c)).cmplt(DVec2::splat(2.0 * margin));
        let corners = &corners.map(|corner| DVec2::select(is_thin, middle + 0.5, corner));
        let across =
            |low, high| raster::span(corners, low, high).map(|(left, right)| raster::cells(left, right, margin));
        if !across(f64::MIN, f64::MAX).is_some_and(|columns| self.meets(&self.in_any_row, columns)) {
            return false;
        }
        let rows = raster::rows(corners, margin);
        if self.wrap[1] == Wrap::Clamp {
            // Every row past an end reads that end's texels.
            let last = self.size.y as i64 - 1;
            let beyond = [(0, across(f64::MIN, -margin)), (last, across(self.size.y + margin, f64::MAX))];
            let within =
                ((*rows.start()).max(0)..=(*rows.end()).min(last)).map(|y| (y, raster::columns(corners, y, margin)));
            return beyond
                .into_iter()
                .chain(within)
                .any(|(y, columns)| columns.is_some_and(|columns| self.meets(row(y), columns)));
        }
        // A triangle that crosses the picture this many times is taken to meet every row in its columns.
        rows.end() - rows.start() > 64 * self.size.y as i64
            || rows.into_iter().any(|y| {
                !row(y).is_empty()
                    && raster::columns(corners, y, margin).is_some_and(|columns| self.meets(row(y), columns))
            })
    }

    fn meets(&self, runs: &Runs, columns: RangeInclusive<i64>) -> bool {
        let (first, last, width) = (*columns.start(), *columns.end(), self.size.x as i64);
        let within = |from: i64, to: i64| {
            let [a, b] = [from, to].map(|x| self.wrap[0].texel(x, width as u32));
            from <= to && runs.get(runs.partition_point(|run| run.1 < a.min(b))).is_some_and(|run| run.0 <= a.max(b))
        };
        if self.wrap[0] == Wrap::Clamp {
            return within(first, last);
        }
        // Three repeats in a row hold a whole one.
        let repeats = (first.div_euclid(width)..=last.div_euclid(width)).take(3);
        repeats.into_iter().any(|repeat| within(first.max(repeat * width), last.min((repeat + 1) * width - 1)))
    }
}
