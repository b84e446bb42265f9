//! Two versions of a model through one camera, and where their surfaces differ.

use geometry::{Bounds, DVec3, Surface, Triangle, triangle};
use model::Model;
use rayon::prelude::*;

use crate::camera::Camera;
use crate::canvas::{BLUE, Canvas, GREEN};
use crate::layout;
use crate::lighting::{Light, LitScene};
use crate::quality::Quality;
use crate::scene::Scene;
use crate::view::{BACK, FRONT, Tint, View, overview_camera};

/// A surface that moved by less than this share of the model's size is not coloured. Compression moves it that much.
const LEAST_CHANGE: f64 = 2e-4;
const NEW_SURFACE: Tint = Tint { color: GREEN, in_sight: 0.5, hidden: 0.1 };
const OLD_SURFACE: Tint = Tint { color: BLUE, in_sight: 0.45, hidden: 0.45 };

struct Comparison {
    old: LitScene,
    new: LitScene,
    bounds: Bounds,
    /// Triangles of the old version that the new one's surface does not hold, and the other way about.
    gone: Vec<Triangle>,
    added: Vec<Triangle>,
}

impl Comparison {
    fn new(old: &Model, new: &Model, quality: Quality) -> Self {
        let (old, new) = (LitScene::new(Scene::of(old), quality), LitScene::new(Scene::of(new), quality));
        let bounds = old.bounds.union(&new.bounds);
        let tolerance = bounds.size().length() * LEAST_CHANGE;
        let old_surface: Surface = old.scene.triangles().collect();
        let new_surface: Surface = new.scene.triangles().collect();
        let gone = apart_from(&old_surface, &new_surface, tolerance);
        let added = apart_from(&new_surface, &old_surface, tolerance);
        Self { old, new, bounds, gone, added }
    }

    /// Before, after, and the changed surface if there is any.
    fn views(&mut self, from: DVec3) -> Vec<Canvas> {
        let camera = overview_camera(&self.bounds, from, self.new.quality);
        let mut views = vec![plain_view(&self.old, camera, "before"), plain_view(&self.new, camera, "after")];
        if self.gone.is_empty() && self.added.is_empty() {
            return views;
        }
        self.new.scene.is_grey = true;
        let mut view = View::new(&self.new, camera, Light::Day);
        self.new.scene.is_grey = false;
        view.tint(self.added.iter().copied(), NEW_SURFACE);
        view.tint(self.gone.iter().copied(), OLD_SURFACE);
        view.canvas.legend(&[("only before", BLUE), ("only after", GREEN)]);
        views.push(view.captioned("the changed surface"));
        views
    }
}

fn plain_view(lit: &LitScene, camera: Camera, caption: &str) -> Canvas {
    let mut view = View::new(lit, camera, Light::Day);
    view.draw_scale();
    view.captioned(caption)
}

/// The triangles of `surface` with a corner or middle further than `tolerance` from `other`.
fn apart_from(surface: &Surface, other: &Surface, tolerance: f64) -> Vec<Triangle> {
    let is_apart = |corners: &&Triangle| {
        let points = [corners[0], corners[1], corners[2], triangle::center(corners)];
        points.iter().any(|&point| other.closest_point(point, tolerance).is_none())
    };
    surface.triangles().par_iter().filter(is_apart).copied().collect()
}

/// A PNG, with a row from the front and a row from the back.
pub fn comparison_sheet(title: &str, old: &Model, new: &Model) -> Vec<u8> {
    let mut comparison = Comparison::new(old, new, Quality::SHEET);
    let mut views = comparison.views(FRONT);
    let columns = views.len();
    views.extend(comparison.views(BACK));
    layout::png(title, &views, columns)
}

/// A JPEG for a report.
pub fn comparison_thumbnail(old: &Model, new: &Model) -> Vec<u8> {
    layout::jpeg(&Comparison::new(old, new, Quality::THUMBNAIL).views(FRONT))
}
