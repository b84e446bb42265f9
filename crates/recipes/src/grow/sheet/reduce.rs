//! From the dense mesh to one within a budget, which still covers the host and stands out as far as it should.

use geometry::{DVec3, triangle};
use meshoptimizer_rs::{Attributes, Positions, SimplifyOptions, SimplifySettings, Workspace, simplify_with_attributes};
use model::write::Vertices;

use super::bed::Bed;
use crate::grow::carve::keep_faces;
use crate::grow::choke;
use crate::grow::colliders::firm_triangles;
use crate::grow::growing::Growing;
use crate::grow::options::Form;
use crate::grow::plan::{Kind, Point};

/// On a wall, a change from black to white counts as much as a move of this far.
const COLOR_WEIGHT_M: f64 = 0.08;

pub(super) fn simplified(dense: &Vertices, bed: &Bed, budget: usize) -> Result<Vertices, String> {
    let bounds = dense.mesh.bounds();
    let positions: Vec<[f32; 3]> =
        dense.mesh.positions.iter().map(|at| (at - bounds.center()).to_array().map(|x| x as f32)).collect();
    // The eye's scale of lightness is near the square root of the stored one.
    let colors: Vec<f32> = dense.colors.iter().flat_map(|color| color.to_array().map(|x| x.sqrt() as f32)).collect();
    let weights = [(COLOR_WEIGHT_M * bed.terrain.scale / bounds.size().max_element()) as f32; 3];
    let settings = SimplifySettings {
        target_index_count: 3 * budget.min(dense.mesh.triangles.len()),
        target_error: f32::MAX,
        options: SimplifyOptions::EMPTY,
    };
    let failed = |error| format!("the sheet cannot be simplified: {error}");
    let simple = simplify_with_attributes(
        dense.mesh.triangles.as_flattened(),
        Positions::from_packed(&positions),
        Attributes::from_interleaved(&colors, positions.len(), 3, 3, 0).map_err(failed)?,
        &weights,
        None,
        settings,
        &mut Workspace::default(),
    )
    .map_err(failed)?;

    let mut sheet = dense.clone();
    sheet.mesh.triangles = simple.indices.as_chunks().0.to_vec();
    Ok(largest_patches(&sheet, budget))
}

/// A patch needs a few triangles to keep its holes, so under a tight budget the smallest must go.
fn largest_patches(sheet: &Vertices, budget: usize) -> Vertices {
    let area = |face: &u32| triangle::area(&sheet.mesh.triangle(*face as usize));
    let mut patches = sheet.mesh.connected_triangles();
    patches.sort_by(|a, b| b.iter().map(area).sum::<f64>().total_cmp(&a.iter().map(area).sum()));
    let mut is_kept = vec![false; sheet.mesh.triangles.len()];
    let mut left = budget;
    for mut patch in patches {
        let is_first = left == budget;
        if patch.len() > left && !is_first {
            continue;
        }
        patch.sort_by(|a, b| area(b).total_cmp(&area(a)));
        patch.truncate(left);
        left -= patch.len();
        for face in patch {
            is_kept[face as usize] = true;
        }
    }
    keep_faces(sheet, |face| is_kept[face])
}

/// Raises each face that the host would show through, as it does where a long edge cuts a corner.
pub(super) fn cover_the_host(sheet: &mut Vertices, bed: &Bed) {
    const SAMPLES: [[f64; 3]; 10] = [
        [0.34, 0.33, 0.33],
        [0.48, 0.48, 0.04],
        [0.04, 0.48, 0.48],
        [0.48, 0.04, 0.48],
        [0.7, 0.26, 0.04],
        [0.26, 0.7, 0.04],
        [0.04, 0.7, 0.26],
        [0.04, 0.26, 0.7],
        [0.7, 0.04, 0.26],
        [0.26, 0.04, 0.7],
    ];
    let (depth, margin) = (2.0 * bed.thickness, 0.12 * bed.thickness);
    let before = sheet.mesh.positions.clone();
    // The front must stay down on the host, so it gives way less.
    let freedom: Vec<f64> = before.iter().map(|&at| bed.distance(at, bed.thickness) / bed.thickness + 0.1).collect();
    for _ in 0..2 {
        for face in 0..sheet.mesh.triangles.len() {
            let corners = sheet.mesh.triangles[face].map(|corner| corner as usize);
            let Some(normal) = triangle::normal(&sheet.mesh.triangle(face)).try_normalize() else { continue };
            for weights in SAMPLES.map(DVec3::from) {
                let [a, b, c] = sheet.mesh.triangle(face);
                let above = a * weights.x + b * weights.y + c * weights.z + normal * depth;
                let Some(hit) = bed.surface.cast(above, -normal, depth + margin) else { continue };
                if triangle::normal(&bed.surface.triangles()[hit.triangle]).normalize().dot(normal) < 0.3 {
                    continue;
                }
                let shares = weights * DVec3::from(corners.map(|corner| freedom[corner]));
                let lack = (depth + margin - hit.distance) / shares.dot(weights);
                for (corner, share) in corners.into_iter().zip(shares.to_array()) {
                    let moved = sheet.mesh.positions[corner] + normal * lack * share - before[corner];
                    let at = before[corner] + moved.clamp_length_max(depth * freedom[corner]);
                    sheet.mesh.positions[corner] = at.clamp(bed.limits.min, bed.limits.max);
                }
            }
        }
    }
}

/// Stretches what is firm so that a wall or a jamb stands out by just `stand_out`, or with no heap by no more.
pub(super) fn fit_widths(sheet: &mut Vertices, growing: &Growing, points: &[Point]) {
    let terrain = growing.terrain;
    let has_heap = |along: DVec3| points.iter().any(|point| point.kind == Kind::Heap && point.root.normal == along);
    let is_shut = points.iter().any(|point| point.kind == Kind::Trunk);
    let mut sides = Vec::new();
    if terrain.form == Form::Wall {
        let goal = growing.stand_out();
        sides.push(Side { along: DVec3::Z, base: terrain.own_band().way().min(goal), goal });
    } else if terrain.form == Form::Doorway
        && !is_shut
        && let Some(opening) = choke::opening(terrain)
    {
        for (along, base) in [(DVec3::X, opening.min.x), (DVec3::NEG_X, -opening.max.x)] {
            sides.push(Side { along, base, goal: base + growing.stand_out() });
        }
    }
    for side in sides {
        // A triangle that is partly soft does not stretch in step with the rest, so it takes a few rounds.
        for _ in 0..3 {
            side.stretch(sheet, growing, has_heap(side.along));
        }
    }
}

/// A wall or a jamb. `base` and `goal` are distances along the way that it faces.
struct Side {
    along: DVec3,
    base: f64,
    goal: f64,
}

impl Side {
    fn stretch(&self, sheet: &mut Vertices, growing: &Growing, must_reach: bool) {
        let terrain = growing.terrain;
        // Each jamb has the half of the doorway that is nearest to it.
        let is_own = |at: &DVec3| self.along.x * (at.x - terrain.bounds.center().x) <= 0.0;
        let own = firm_triangles(sheet).into_iter().filter(|one| one.iter().all(is_own));
        let reach =
            self.base + terrain.band(own.map(|one| one.map(|at| at.with_z(at.dot(self.along) - self.base)))).way();
        if reach <= self.base || (reach < self.goal && !must_reach) {
            return;
        }
        let factor = ((self.goal - self.base) / (reach - self.base)).clamp(0.3, 2.0);
        for (at, &soft) in sheet.mesh.positions.iter_mut().zip(&sheet.soft) {
            let out = at.dot(self.along) - self.base;
            if soft == 0.0 && out > 0.0 && is_own(at) {
                *at += self.along * out * (factor - 1.0);
            }
        }
    }
}
