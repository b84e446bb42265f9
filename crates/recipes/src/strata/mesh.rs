//! A closed mesh of a part, from the total depth of its cells.

use std::collections::BTreeMap;

use geometry::{DVec2, DVec3, Mesh, dvec2};
use model::write::Vertices;
use strata::{Cell, Part, Shape, StrataMap};

const SIDE: usize = StrataMap::SIDE;
/// The rim of a garment slopes over this share of a cell to each side.
const BEVEL: f64 = 0.08;
/// A line of the grid is left out if that moves the surface by less than this share of the shape's depth.
const TOLERANCE: f64 = 0.02;
/// The cosine of the sharpest edge that is shaded smooth.
const CREASE: f64 = 0.8;

/// The U and V at a share of the way round one of the four borders, which run anticlockwise.
pub(super) fn border(side: usize, share: f64) -> DVec2 {
    [dvec2(share, 0.0), dvec2(1.0, share), dvec2(1.0 - share, 1.0), dvec2(0.0, 1.0 - share)][side]
}

/// The place in the texture of the cut faces, which has a strip for each border, with the surface at its top.
fn in_strip(side: usize, share: f64, is_core: bool) -> DVec2 {
    dvec2(0.01 + 0.98 * share, (side as f64 + if is_core { 0.96 } else { 0.04 }) / 4.0)
}

fn point(shape: &Shape, uv: DVec2, depth: f64) -> DVec3 {
    let u = if shape.wraps() { uv.x.fract() } else { uv.x };
    (DVec3::from(shape.point([u, uv.y, depth])) * 1e6).round() / 1e6 + 0.0
}

fn is_pole(shape: &Shape, v: f64) -> bool {
    point(shape, dvec2(0.0, v), 1.0) == point(shape, dvec2(0.5, v), 1.0)
}

/// The cells on the two sides of a line of the grid, which are the same if the line runs through one.
fn beside(line: f64, wraps: bool) -> [usize; 2] {
    [line.ceil() - 1.0, line.floor()]
        .map(|cell| if wraps { cell.rem_euclid(SIDE as f64) as usize } else { (cell as usize).min(SIDE - 1) })
}

/// The surface at a place that is counted in cells. Its depth is the mean of the cells that meet there.
fn surface(part: &Part, at: DVec2) -> DVec3 {
    let (shape, uv, rows) = (part.shape(), at / SIDE as f64, beside(at.y, false));
    let columns = if is_pole(shape, uv.y) { (0..SIDE).collect() } else { beside(at.x, shape.wraps()).to_vec() };
    let total: f64 = columns.iter().flat_map(|&column| rows.map(|row| part.map().depth((column, row)))).sum();
    point(shape, uv, total / (2 * columns.len()) as f64)
}

/// A line of the grid.
struct Line {
    /// Counted in cells.
    at: f64,
    is_kept: bool,
}

/// The places along U (axis 0) or V that need a line of vertices, counted in cells.
fn lines(part: &Part, axis: usize) -> Vec<f64> {
    let (shape, map) = (part.shape(), part.map());
    let is_rim = |line: usize, across: usize| {
        let [a, b]: [Cell; 2] = beside(line as f64, axis == 0 && shape.wraps())
            .map(|along| if axis == 0 { (along, across) } else { (across, along) });
        let top = |cell| map.stack(cell).last().map(|layer| layer.material);
        top(a) != top(b) && map.depth(a) != map.depth(b) && !matches!(shape, Shape::Terrain { .. })
    };
    let mut all = Vec::new();
    for line in 0..=SIDE {
        all.push(Line { at: line as f64, is_kept: line % SIDE == 0 });
        if (0..SIDE).any(|across| is_rim(line, across)) {
            all.extend([-BEVEL, BEVEL].map(|aside| Line { at: line as f64 + aside, is_kept: true }));
        }
    }
    all.retain(|line| (0.0..=SIDE as f64).contains(&line.at));
    all.sort_by(|a, b| a.at.total_cmp(&b.at));
    let on_line = |&Line { at: line, .. }: &Line| {
        let at = |across: f64| if axis == 0 { dvec2(line, across) } else { dvec2(across, line) };
        (0..SIDE).map(|across| surface(part, at(across as f64 + 0.5))).collect()
    };
    let points: Vec<Vec<DVec3>> = all.iter().map(on_line).collect();
    let middle = DVec2::splat(0.5);
    let tolerance = TOLERANCE * point(shape, middle, 1.0).distance(point(shape, middle, 0.0));
    // Douglas and Peucker's method, on whole lines.
    let kept: Vec<usize> = (0..all.len()).filter(|&index| all[index].is_kept).collect();
    let mut spans: Vec<(usize, usize)> = kept.windows(2).map(|pair| (pair[0], pair[1])).collect();
    while let Some((first, last)) = spans.pop() {
        let error = |index: usize| {
            let share = (all[index].at - all[first].at) / (all[last].at - all[first].at);
            let off = |n: usize| points[first][n].lerp(points[last][n], share).distance(points[index][n]);
            (0..SIDE).map(off).fold(0.0, f64::max)
        };
        let worst = (first + 1..last).map(|index| (error(index), index)).max_by(|a, b| a.0.total_cmp(&b.0));
        if let Some((_, index)) = worst.filter(|(error, _)| *error > tolerance) {
            all[index].is_kept = true;
            spans.extend([(first, index), (index, last)]);
        }
    }
    all.into_iter().filter(|line| line.is_kept).map(|line| line.at).collect()
}

/// Triangles that are welded by position, with a UV at each corner.
#[derive(Default)]
struct Faces {
    mesh: Mesh,
    uvs: Vec<DVec2>,
    numbers: BTreeMap<[u64; 3], u32>,
}

impl Faces {
    /// What has collapsed at a pole or an axis is left out.
    fn quad(&mut self, [a, b, c, d]: [(DVec3, DVec2); 4]) {
        for corners in [[a, b, c], [a, c, d]] {
            if (0..3).all(|n| corners[n].0 != corners[(n + 1) % 3].0) {
                let numbers = corners.map(|(position, _)| {
                    *self.numbers.entry(position.to_array().map(f64::to_bits)).or_insert_with(|| {
                        self.mesh.positions.push(position);
                        self.mesh.positions.len() as u32 - 1
                    })
                });
                self.mesh.triangles.push(numbers);
                self.uvs.extend(corners.map(|(_, uv)| uv));
            }
        }
    }

    fn vertices(self, crease: f64) -> Vertices {
        let shaded = Vertices::shaded(&self.mesh, crease, None);
        let (mut all, mut made) = (Vertices::default(), BTreeMap::new());
        for (corners, uvs) in shaded.mesh.triangles.iter().zip(self.uvs.chunks(3)) {
            let corners = [0, 1, 2].map(|n| {
                *made.entry((corners[n], uvs[n].to_array().map(f64::to_bits))).or_insert_with(|| {
                    all.mesh.positions.push(shaded.mesh.positions[corners[n] as usize]);
                    all.normals.push(shaded.normals[corners[n] as usize]);
                    all.uvs.push(uvs[n]);
                    all.uvs.len() as u32 - 1
                })
            });
            all.mesh.triangles.push(corners);
        }
        all
    }
}

/// The surface, whose UVs are the shape's own, and the cut faces that close it.
pub(super) fn of(part: &Part) -> [Vertices; 2] {
    let (shape, [columns, rows]) = (part.shape(), [0, 1].map(|axis| lines(part, axis)));
    let (mut outer, mut cut) = (Faces::default(), Faces::default());
    for (u, v) in rows.windows(2).flat_map(|v| columns.windows(2).map(move |u| (u, v))) {
        let corners = [dvec2(u[0], v[0]), dvec2(u[1], v[0]), dvec2(u[1], v[1]), dvec2(u[0], v[1])];
        outer.quad(corners.map(|at| (surface(part, at), at / SIDE as f64)));
    }
    for side in 0..4 {
        let (axis, start) = (side % 2, border(side, 0.0));
        let is_closed = if axis == 0 { is_pole(shape, start.y) } else { shape.wraps() };
        if is_closed {
            continue;
        }
        for pair in [&columns, &rows][axis].windows(2) {
            let ends = if side < 2 { [pair[0], pair[1]] } else { [pair[1], pair[0]] };
            let [[top_a, core_a], [top_b, core_b]] = ends.map(|line| {
                let mut at = start * SIDE as f64;
                at[axis] = line;
                let share = (line / SIDE as f64 - start[axis]).abs();
                let core = point(shape, at / SIDE as f64, 0.0);
                [(surface(part, at), in_strip(side, share, false)), (core, in_strip(side, share, true))]
            });
            cut.quad([top_b, top_a, core_a, core_b]);
            if !shape.wraps() {
                let middle = (point(shape, DVec2::splat(0.5), 0.0), core_a.1);
                cut.quad([core_b, core_a, middle, middle]);
            }
        }
    }
    // A blade's ridge is blunt, and must still show.
    [outer.vertices(if matches!(shape, Shape::Blade { .. }) { 0.999 } else { CREASE }), cut.vertices(CREASE)]
}
