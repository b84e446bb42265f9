//! Finds the boards of a shelf from its triangles alone.

use std::collections::BTreeMap;
use std::ops::Range;

use geometry::{Bounds, DVec3, Surface, dvec3, triangle};

/// Faces within this of one height are one level.
const FLAT_M: f64 = 0.001;
/// A board is at least this wide and deep, and has this much room above it.
const MIN_SIZE_M: f64 = 0.08;
const CELL_M: f64 = 0.01;
/// These bound the work on a large or intricate model.
const MAX_CELLS: f64 = 200.0;
const MAX_LEVELS: usize = 64;

/// The free room on a board: its foot is the board's top, and nothing of the shelf is in it.
pub(super) type Board = Bounds;

/// Faces that look up, at one height.
struct Flat {
    bounds: Bounds,
    area: f64,
}

/// From the bottom up.
pub(super) fn of(shelf: &Surface) -> Vec<Board> {
    let mut faces = Vec::new();
    for one in shelf.triangles() {
        let face = Flat { bounds: triangle::bounds(one), area: triangle::normal(one).y / 2.0 };
        if face.area > 0.0 && face.bounds.size().y < FLAT_M {
            faces.push(face);
        }
    }
    faces.sort_by(|a, b| b.bounds.max.y.total_cmp(&a.bounds.max.y));

    let mut levels: Vec<Flat> = Vec::new();
    for face in faces {
        match levels.last_mut() {
            Some(level) if level.bounds.max.y - face.bounds.max.y < FLAT_M => {
                level.bounds = level.bounds.union(&face.bounds);
                level.area += face.area;
            }
            _ => levels.push(face),
        }
    }
    levels.retain(|level| level.area >= MIN_SIZE_M * MIN_SIZE_M);
    levels.sort_by(|a, b| b.area.total_cmp(&a.area));
    levels.truncate(MAX_LEVELS);

    let mut boards: Vec<Board> = levels.iter().flat_map(|level| on_level(shelf, &level.bounds)).collect();
    boards.sort_by(|a, b| a.min.y.total_cmp(&b.min.y).then(a.min.x.total_cmp(&b.min.x)));
    boards
}

/// The largest rectangles of cells that have the board under them and room above. An upright parts two boards.
fn on_level(shelf: &Surface, level: &Bounds) -> Vec<Board> {
    let counts = (level.size() / CELL_M).round().clamp(DVec3::ONE, DVec3::splat(MAX_CELLS));
    let (columns, rows, cell) = (counts.x as usize, counts.z as usize, level.size() / counts);
    let corner = |x: usize, z: usize| (level.min + cell * dvec3(x as f64, 0.0, z as f64)).with_y(level.max.y);
    let mut ceilings: BTreeMap<(usize, usize), f64> = BTreeMap::new();
    for x in 0..columns {
        for z in 0..rows {
            if let Some(height) = ceiling(shelf, corner(x, z), corner(x + 1, z + 1)) {
                ceilings.insert((x, z), height);
            }
        }
    }
    let (mut boards, least) = (Vec::new(), (MIN_SIZE_M / cell - 1e-6).ceil());
    while let Some((along, across)) =
        largest(columns, rows, [least.x as usize, least.z as usize], |cell| ceilings.contains_key(&cell))
    {
        let cells = along.clone().flat_map(|x| across.clone().map(move |z| (x, z)));
        let lowest = cells.filter_map(|cell| ceilings.remove(&cell)).fold(f64::INFINITY, f64::min);
        boards
            .push(Bounds { min: corner(along.start, across.start), max: corner(along.end, across.end).with_y(lowest) });
    }
    boards
}

/// The height of what is over a cell, if the cell is on the board and has room.
fn ceiling(shelf: &Surface, min: DVec3, max: DVec3) -> Option<f64> {
    const HAIR: DVec3 = dvec3(1e-5, 0.0, 1e-5);
    let (min, max) = (min + HAIR + DVec3::Y * FLAT_M / 2.0, max - HAIR + DVec3::Y * FLAT_M / 2.0);
    let corners = [min, max, min.with_x(max.x), min.with_z(max.z)];
    let is_borne = corners.into_iter().all(|corner| shelf.cast(corner, DVec3::NEG_Y, 3.0 * FLAT_M).is_some());
    if !is_borne {
        return None;
    }
    let over = shelf.bounds_within(&Bounds { min, max: max.with_y(shelf.bounds().max.y + 1.0) });
    (over.min.y - min.y >= MIN_SIZE_M && !shelf.encloses(min.midpoint(max))).then_some(over.min.y)
}

/// The largest rectangle of free cells that has at least these many columns and rows.
fn largest(
    columns: usize,
    rows: usize,
    least: [usize; 2],
    is_free: impl Fn((usize, usize)) -> bool,
) -> Option<(Range<usize>, Range<usize>)> {
    let (mut runs, mut best, mut most) = (vec![0; columns], None, 0);
    for row in 0..rows {
        for (x, run) in runs.iter_mut().enumerate() {
            *run = if is_free((x, row)) { *run + 1 } else { 0 };
        }
        // A column as deep as the one before it gives the same rectangle.
        for x in (0..columns).filter(|&x| runs[x] >= least[1] && (x == 0 || runs[x - 1] != runs[x])) {
            let start = (0..x).rfind(|&other| runs[other] < runs[x]).map_or(0, |other| other + 1);
            let end = (x..columns).find(|&other| runs[other] < runs[x]).unwrap_or(columns);
            if end - start >= least[0] && (end - start) * runs[x] > most {
                (most, best) = ((end - start) * runs[x], Some((start..end, row + 1 - runs[x]..row + 1)));
            }
        }
    }
    best
}
