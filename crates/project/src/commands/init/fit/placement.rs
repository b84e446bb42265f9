//! What holds a class's models, and where they lie from their origins.

use std::collections::BTreeMap;

use stages::units::{counted, exceeds};
use stages::{floating, origin};

use super::draft::{ClassDraft, path_list};
use super::limits::usual_length;
use super::survey::{Library, Surveyed, is_most};
use crate::config::tree::toml_string;
use crate::error::Error;

/// As `origin.tolerance_m` has it by default.
const STANDS_WITHIN_M: f64 = 0.01;
/// A model that stands further than this above its origin was meant to hang.
const HANGS_ABOVE_M: f64 = 0.1;
const LEAST_DEPTH_M: f64 = 0.05;
const LEAST_CENTER_M: f64 = 0.25;
const DECAL_M: f64 = 0.02;
/// A wall's face is at the origin, or half of a round thickness in front of it. The likeliest come first.
const WALLS_MM: [u32; 12] = [0, 500, 250, 100, 50, 125, 150, 200, 300, 400, 750, 1000];

fn lowest(model: &Surveyed) -> f64 {
    model.measure("min_y_m").unwrap_or(0.0)
}

fn floats(model: &Surveyed) -> bool {
    model.finding(&floating::PIECE).is_some()
}

/// Returns the classes for the models that hang.
pub(super) fn propose(
    library: &Library,
    class: &mut ClassDraft,
    models: &[&Surveyed],
) -> Result<Vec<ClassDraft>, Error> {
    class.comment("Every piece must be held, and the model must lie about its origin as these do.");
    class.set("floating.gap_m", 0.005);
    let mut loose: Vec<&Surveyed> = models.iter().copied().filter(|model| floats(model)).collect();
    let with_decals = library.try_keys(&format!("floating.decal_m = {DECAL_M}"), &loose)?;
    if with_decals.iter().any(|model| !floats(model)) {
        class.set("floating.decal_m", DECAL_M);
        loose.retain(|model| with_decals.iter().any(|tried| tried.path == model.path && floats(tried)));
    }

    let raised = models.iter().filter(|model| exceeds(lowest(model), STANDS_WITHIN_M)).count();
    let stands = !is_most(raised, models.len());
    if stands {
        class.set("origin.reach_under", true);
    }
    // The survey's `center_m = 0` reports each model that is off at all.
    let off_center =
        |model: &&Surveyed| model.finding(&origin::OFF_CENTER).and_then(|finding| finding.measured).unwrap_or(0.0);
    class.set("origin.max_depth_m", usual_length(models.iter().map(|model| -lowest(model)).collect(), LEAST_DEPTH_M));
    class.set("origin.center_m", usual_length(models.iter().map(off_center).collect(), LEAST_CENTER_M));

    loose.retain(|model| lowest(model) > HANGS_ABOVE_M);
    let walls = on_walls(library, loose)?;
    let is_on_wall = |path: &&str| walls.values().any(|paths| paths.contains(path));
    let hung = models.iter().filter(|model| stands && lowest(model) > HANGS_ABOVE_M).map(|model| model.path.as_str());
    let hung: Vec<&str> = hung.filter(|path| !is_on_wall(path)).collect();

    let mut subclasses = Vec::new();
    if !hung.is_empty() {
        subclasses.push(subclass(class, "hung", "hung well above the origin", &hung));
    }
    for (number, (millimetres, paths)) in (1..).zip(&walls) {
        let suffix = if number == 1 { "on-wall".into() } else { format!("on-wall-{number}") };
        let mut on_wall = subclass(class, &suffix, "with separate parts that a wall holds", paths);
        on_wall.set("floating", format!("{{ anchor = \"wall\", wall_m = {} }}", f64::from(*millimetres) / 1e3));
        subclasses.push(on_wall);
    }
    Ok(subclasses)
}

fn subclass(parent: &ClassDraft, suffix: &str, about: &str, paths: &[&str]) -> ClassDraft {
    let mut class =
        ClassDraft::new(&format!("{}-{suffix}", parent.name), format!("{} {about}", counted(paths.len(), "model")));
    class.set("extends", toml_string(&parent.name));
    class.set("paths", path_list(paths));
    class.set("origin.reach_under", false);
    class
}

/// Those of the models whose loose parts one wall would hold, by that wall's Z in millimetres.
fn on_walls<'a>(library: &Library, mut loose: Vec<&'a Surveyed>) -> Result<BTreeMap<u32, Vec<&'a str>>, Error> {
    let mut walls: BTreeMap<u32, Vec<&str>> = BTreeMap::new();
    for millimetres in WALLS_MM {
        let wall_m = f64::from(millimetres) / 1e3;
        let tried = library.try_keys(&format!("floating = {{ anchor = 'wall', wall_m = {wall_m} }}"), &loose)?;
        let mut still_loose = Vec::new();
        for (model, tried) in loose.into_iter().zip(tried) {
            // A plane through the middle of a lantern meets every part of it too, and is no wall.
            let middle = model.finding(&origin::OFF_CENTER).and_then(|finding| finding.position);
            if !floats(&tried) && middle.is_some_and(|[_, _, z]| z > wall_m + 0.005) {
                walls.entry(millimetres).or_default().push(&model.path);
            } else {
                still_loose.push(model);
            }
        }
        loose = still_loose;
    }
    Ok(walls)
}
