//! Whether a triangle's UVs cover any of some chosen texels, as a sampler sees them.

use std::ops::RangeInclusive;

use geometry::{DVec2, dvec2, raster};
use model::{Attribute, Binding, Model, Primitive, RgbaImage, Wrap};

use crate::core::Skipped;

/// The most that compressing UVs to 10 bits moves them. A triangle must reach further than this into a texel.
const UV_ROUNDING: f64 = 1.0 / 2000.0;
/// Past this, an `f64` cannot tell one texel from the next.
const FARTHEST_TEXEL: f64 = 1e15;
/// A triangle that crosses the texture this many times is taken to meet every row in its columns.
const MOST_REPEATS: i64 = 64;

/// The UVs by which one primitive reads one texture.
pub(crate) struct Uvs<'a> {
    values: Option<Attribute<'a>>,
    binding: &'a Binding,
}

impl<'a> Uvs<'a> {
    pub(crate) fn of(model: &'a Model, primitive: &'a Primitive, binding: &'a Binding) -> Result<Self, Skipped> {
        let set = format!("TEXCOORD_{}", binding.uv_set);
        let values = model.attribute(primitive, &set);
        if values.is_none() && primitive.accessor(&set).is_some() {
            return Err(Skipped::Because(format!("its {set} data cannot be read")));
        }
        Ok(Self { values, binding })
    }

    /// After the texture transform. With no UVs, engines read the texture at (0, 0).
    pub(crate) fn at(&self, vertex: u32) -> DVec2 {
        let uv = self.values.map_or(DVec2::ZERO, |values| values.at(vertex).truncate().truncate());
        self.binding.transform.transform_point2(uv)
    }
}

/// Neighbouring chosen texels in a row.
struct Run {
    first: u32,
    last: u32,
}

fn runs(chosen: impl Iterator<Item = bool>) -> Vec<Run> {
    let mut runs: Vec<Run> = Vec::new();
    for (x, is_chosen) in (0..).zip(chosen) {
        match runs.last_mut() {
            _ if !is_chosen => {}
            Some(run) if run.last + 1 == x => run.last = x,
            _ => runs.push(Run { first: x, last: x }),
        }
    }
    runs
}

/// The texels of a texture that are chosen by their alpha.
pub(crate) struct TexelMask {
    rows: Vec<Vec<Run>>,
    in_any_row: Vec<Run>,
    size: DVec2,
    wrap: [Wrap; 2],
}

impl TexelMask {
    pub(crate) fn new(pixels: &RgbaImage, binding: &Binding, is_chosen: impl Fn(u8) -> bool) -> Self {
        let by_alpha: [bool; 256] = std::array::from_fn(|alpha| is_chosen(alpha as u8));
        let rows: Vec<Vec<Run>> =
            pixels.rows().map(|row| runs(row.map(|pixel| by_alpha[usize::from(pixel[3])]))).collect();
        let mut columns = vec![false; pixels.width() as usize];
        for run in rows.iter().flatten() {
            columns[run.first as usize..=run.last as usize].fill(true);
        }
        let size = dvec2(pixels.width().into(), pixels.height().into());
        Self { rows, in_any_row: runs(columns.into_iter()), size, wrap: binding.wrap }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.in_any_row.is_empty()
    }

    /// How far a triangle must reach into a texel, in texels.
    pub(crate) fn margin(&self) -> f64 {
        (self.size.max_element() * UV_ROUNDING).clamp(0.02, 0.49)
    }

    /// Whether a triangle covers a chosen texel. `uvs` come from [`Uvs::at`].
    pub(crate) fn covers(&self, uvs: &[DVec2; 3]) -> bool {
        if self.is_empty() {
            return false;
        }
        let [a, b, c] = uvs.map(|uv| uv * self.size);
        if ![a, b, c].iter().all(|corner| corner.abs().cmplt(DVec2::splat(FARTHEST_TEXEL)).all()) {
            return true;
        }
        let middle = ((a + b + c) / 3.0).floor();
        if self.meets(self.row(middle.y as i64), middle.x as i64..=middle.x as i64) {
            return true;
        }
        // UVs that are collapsed onto the line between two rows, or two columns, still read one of them.
        let is_thin = (a.max(b).max(c) - a.min(b).min(c)).cmplt(DVec2::splat(2.0 * self.margin()));
        let corners = [a, b, c].map(|corner| DVec2::select(is_thin, middle + 0.5, corner));
        if !self.meets_between(&self.in_any_row, &corners, f64::MIN, f64::MAX) {
            return false;
        }
        if self.wrap[1] == Wrap::Clamp { self.covers_clamped(&corners) } else { self.covers_repeated(&corners) }
    }

    fn covers_clamped(&self, corners: &[DVec2; 3]) -> bool {
        let (margin, last) = (self.margin(), self.size.y as i64 - 1);
        let rows = raster::rows(corners, margin);
        // Every row past an end reads that end's texels.
        self.meets_between(self.row(0), corners, f64::MIN, -margin)
            || self.meets_between(self.row(last), corners, self.size.y + margin, f64::MAX)
            || ((*rows.start()).max(0)..=(*rows.end()).min(last)).any(|y| self.meets_row(corners, y))
    }

    fn covers_repeated(&self, corners: &[DVec2; 3]) -> bool {
        let mut rows = raster::rows(corners, self.margin());
        rows.end() - rows.start() > MOST_REPEATS * self.size.y as i64 || rows.any(|y| self.meets_row(corners, y))
    }

    fn row(&self, y: i64) -> &[Run] {
        &self.rows[self.wrap[1].texel(y, self.size.y as u32) as usize]
    }

    fn meets_row(&self, corners: &[DVec2; 3], y: i64) -> bool {
        let runs = self.row(y);
        !runs.is_empty() && raster::columns(corners, y, self.margin()).is_some_and(|columns| self.meets(runs, columns))
    }

    /// Whether the part of a triangle between two heights has a column of `runs`.
    fn meets_between(&self, runs: &[Run], corners: &[DVec2; 3], low: f64, high: f64) -> bool {
        raster::span(corners, low, high)
            .is_some_and(|(left, right)| self.meets(runs, raster::cells(left, right, self.margin())))
    }

    fn meets(&self, runs: &[Run], columns: RangeInclusive<i64>) -> bool {
        let (first, last, width) = (*columns.start(), *columns.end(), self.size.x as i64);
        let has_run = |from: i64, to: i64| {
            let [a, b] = [from, to].map(|x| self.wrap[0].texel(x, width as u32));
            let next = runs.partition_point(|run| run.last < a.min(b));
            from <= to && runs.get(next).is_some_and(|run| run.first <= a.max(b))
        };
        if self.wrap[0] == Wrap::Clamp {
            return has_run(first, last);
        }
        // Three repeats in a row hold a whole one.
        let mut repeats = (first.div_euclid(width)..=last.div_euclid(width)).take(3);
        repeats.any(|repeat| has_run(first.max(repeat * width), last.min((repeat + 1) * width - 1)))
    }
}
