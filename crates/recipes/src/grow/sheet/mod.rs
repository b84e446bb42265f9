//! The `sheet` style: one skin that creeps over the host, and swells into mounds.
//!
//! `spread` gives each place on the `bed` its turn, without knowing the value. `flesh` meshes the sheet with its
//! `swellings`, and cuts it off at the value's front. `reduce` brings that within the budget, `strands` adds what is
//! too thin for it, and `surface` makes the whole fit to ship.

mod bed;
mod flesh;
mod graph;
mod isosurface;
mod reduce;
mod spread;
mod strands;
mod surface;
mod swellings;
#[cfg(test)]
mod tests;
mod textures;

use geometry::{Bounds, DVec3};
use model::write::Vertices;

use self::bed::Bed;
use self::flesh::Flesh;
use self::spread::Spread;
use self::textures::Tints;
pub(super) use self::textures::texel;
use super::growing::{Budget, Growing, Lods};
use super::options::Form;
use super::plan::{self, Kind, Point};
use super::sites::{self, Site};
use super::terrain::{Spot, Terrain};
use crate::noise::blend;
use crate::recipe::Targets;

/// The most of the near budget that strands may take.
const STRAND_SHARE: f64 = 0.2;
/// Under this value a sheet is small, and takes less than its near budget.
const FULL_BUDGET_FROM: f64 = 0.6;

pub(super) fn grow(growing: &Growing, targets: &Targets) -> Result<Lods, String> {
    let Growing { options, terrain, value } = *growing;
    let keep_clear = options.keep_clear();
    let sites = sites::scatter(terrain, options.seed);
    let spots: Vec<Spot> = sites.iter().map(|site| site.spot).collect();
    let bed = Bed::new(terrain, options.overlap_m(terrain.square));
    let (spread, points) = plan(growing, &bed, sites, &keep_clear)?;
    let points = plan::reached(points, value);
    let budget = Budget::new(targets, &points);
    let near = (budget.near as f64 * blend(0.5, 1.0, (value / FULL_BUDGET_FROM).min(1.0))) as usize;

    let swellings = swellings::of(growing, &bed, &points);
    let flesh =
        Flesh { bed: &bed, spread: &spread, swellings: &swellings, keep_clear: &keep_clear, value, seed: options.seed };
    let tints = Tints::of(&options.appearance());
    let dense = flesh.mesh(&spots, &tints)?;
    if dense.mesh.triangles.is_empty() {
        return Err("nothing that grew on it can be seen".into());
    }

    let lod = |triangles: usize, strands: Vertices| -> Result<Vertices, String> {
        let mut sheet = reduce::simplified(&dense, &bed, triangles - strands.mesh.triangles.len())?;
        reduce::cover_the_host(&mut sheet, &bed);
        reduce::fit_widths(&mut sheet, growing, &points);
        sheet = surface::pinned(surface::sound_faces(&sheet, &bed, &keep_clear), &bed);
        sheet = surface::without_bubbles(&sheet);
        sheet.normals = surface::normals(&sheet.mesh);
        let mut layer = surface::unwrapped(&sheet, terrain.scale, options.seed);
        layer.append(&surface::sound_faces(&strands, &bed, &keep_clear));
        Ok(surface::split_folds(&surface::pinned(layer, &bed)).with_tangents())
    };
    let strands = strands::mesh(growing, &flesh, &points, &tints, (near as f64 * STRAND_SHARE) as usize);
    Ok(Lods { near: lod(near, strands)?, far: lod(budget.far.min(near), Vertices::default())? })
}

/// The sheet starts under the heaps, or else at the best site. Each piece then takes the site that it reaches first.
fn plan(
    growing: &Growing,
    bed: &Bed,
    mut sites: Vec<Site>,
    keep_clear: &[Bounds],
) -> Result<(Spread, Vec<Point>), String> {
    let (options, terrain) = (growing.options, growing.terrain);
    let spots: Vec<Spot> = sites.iter().map(|site| site.spot).collect();
    let is_free = |at: DVec3| !keep_clear.iter().any(|zone| zone.grown(4.0 * bed.cell).contains(at));
    sites.retain(|site| is_free(site.spot.at));
    if sites.is_empty() && !spots.is_empty() {
        return Err("`keep_clear` leaves none of it to grow on".into());
    }
    let first_plan = plan::plan_on(options, terrain, sites.clone())?;
    let heaps = first_plan.iter().filter(|point| point.kind == Kind::Heap && point.number < 2);
    let mut origins: Vec<DVec3> = heaps.map(|point| point.root.at).filter(|&at| is_free(at)).collect();
    origins.extend(other_origins(terrain, &sites));
    if origins.is_empty() {
        origins.push(sites[0].spot.at);
    }
    let spread = Spread::new(bed, &spots, &origins, options.seed)?;

    for site in &mut sites {
        site.score = spread.turn(site.spot.at);
    }
    sites.sort_by(|a, b| a.score.total_cmp(&b.score));
    let mut points = plan::plan_on(options, terrain, sites)?;
    points.retain(|point| is_free(point.root.at));
    for point in &mut points {
        // These stand on the sheet, and bring none with them.
        if matches!(point.kind, Kind::Polyp | Kind::Thread | Kind::Rope) {
            point.score = point.score.max(spread.turn(point.root.at).min(1.0));
        }
    }
    join_lumps(&mut points);
    points.sort_by(|a, b| a.score.total_cmp(&b.score));
    Ok((spread, points))
}

/// Where the sheet starts, apart from under the heaps.
fn other_origins(terrain: &Terrain, sites: &[Site]) -> Vec<DVec3> {
    let best = |suits: &dyn Fn(&Spot) -> bool| sites.iter().map(|site| site.spot).find(suits).map(|spot| spot.at);
    let (middle, size) = (terrain.bounds.center(), terrain.bounds.size());
    let mut origins = Vec::new();
    match terrain.form {
        // With the best site alone, the front may stay clean.
        Form::Thing => {
            let is_upper_front = |at: DVec3| at.y > middle.y && at.z > middle.z;
            origins.extend(best(&|spot| spot.normal.z + spot.normal.y > 0.7 && is_upper_front(spot.at)));
            origins.extend(best(&|_| true));
        }
        // Each face of the lintel.
        Form::Doorway => {
            for side in [1.0, -1.0] {
                origins.extend(best(&|spot| spot.normal.z * side > 0.9 && spot.at.y > terrain.tallest + 0.6));
            }
        }
        // Near an edge, the turns that tiles share would cut it short.
        Form::Floor | Form::Ceiling => {
            origins.extend(best(&|spot| ((spot.at - middle) / size).with_y(0.0).length() < 0.17));
        }
        Form::Wall => {}
    }
    origins
}

/// Leads each vein from a lump to the nearest of the lumps that come before it.
fn join_lumps(points: &mut [Point]) {
    let mut lumps: Vec<Point> =
        points.iter().filter(|point| matches!(point.kind, Kind::Heap | Kind::Mound)).copied().collect();
    lumps.sort_by_key(|lump| (lump.kind, lump.number));
    for vein in points.iter_mut().filter(|point| point.kind == Kind::Vein) {
        let Some(lump) = lumps.get(vein.number + 1) else { continue };
        let distance = |other: &&Point| other.root.at.distance(lump.root.at);
        let Some(nearest) = lumps[..=vein.number].iter().min_by(|a, b| distance(a).total_cmp(&distance(b))) else {
            continue;
        };
        vein.root = nearest.root;
        vein.end = lump.root.at;
    }
}
