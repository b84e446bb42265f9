//! A model in the poses of a clip: at a fault, and as a strip of frames.

use geometry::{Bounds, DVec3, Mark, Surface, dvec3};
use model::{Clip, Model};

use crate::camera::{Camera, LONG_LENS};
use crate::canvas::{BLUE, Canvas, WHITE};
use crate::close_up::{self, Framing};
use crate::layout;
use crate::lighting::{Light, LitScene};
use crate::marks::{self, Lengths};
use crate::quality::Quality;
use crate::scene::{Scene, shown_parts};
use crate::skeleton::Skeleton;
use crate::view::{Tint, View, trimmed};

const GHOST: Tint = Tint { color: BLUE, in_sight: 0.2, hidden: 0.0 };
const HEADROOM: f64 = 0.2;
const STRIP_FRAMES: usize = 12;
const STRIP_COLUMNS: usize = 6;
/// From the front and well to one side, which shows both a stride and a sway.
const STRIP_SIDE: DVec3 = dvec3(1.0, 0.3, 0.8);

/// When in a clip a fault is.
#[derive(Clone, Copy)]
pub struct Moment {
    /// Its place among the model's clips.
    pub clip: usize,
    /// `None` for a fault of the whole clip.
    pub time_s: Option<f64>,
    /// The time whose pose it was compared with.
    pub against_time_s: Option<f64>,
}

/// The error says why the clip cannot be played.
fn posed(model: &Model, clip: &Clip, time_s: f64) -> Result<Model, String> {
    model.posed(&clip.sample(time_s)).map_err(|problem| problem.message)
}

fn at(time_s: f64) -> String {
    format!("at {} s", trimmed(time_s))
}

/// Of the meshes, or of the skeleton if there are none.
fn extent(model: &Model) -> Bounds {
    let meshes = Bounds::around(shown_parts(model).iter().map(|part| part.mesh.bounds()));
    if meshes.is_empty() { Skeleton::of(model).bounds() } else { meshes }
}

/// The whole pose at a fault, then a close view if it has marks. Empty if the clip cannot be played.
pub(crate) fn fault_views(
    model: &Model,
    moment: Moment,
    marks: &[&Mark],
    label: &str,
    quality: Quality,
) -> Vec<Canvas> {
    let clips = model.clips();
    let Some(clip) = clips.get(moment.clip).filter(|clip| clip.times().is_ok()) else { return Vec::new() };
    let time_s = moment.time_s.unwrap_or(clip.start_s.midpoint(clip.end_s));
    let Ok(pose) = posed(model, clip, time_s) else { return Vec::new() };
    let ghost = moment.against_time_s.and_then(|time_s| Some((time_s, posed(model, clip, time_s).ok()?)));

    let mut scene = Scene::of(&pose);
    scene.is_grey = !marks.is_empty() && scene.hides_pink();
    let lit = LitScene::new(scene, quality);
    let surface: Surface = lit.scene.triangles().collect();
    let mut whole = ghost.iter().fold(extent(&pose), |bounds, (_, ghost)| bounds.union(&extent(ghost)));
    // The caption lies over the top of the view.
    whole.max.y += whole.size().y * HEADROOM;

    let draw = |framing: Framing| {
        let camera = close_up::camera(marks, &surface, &whole, framing, quality.aspect());
        let mut view = View::new(&lit, camera, Light::Day);
        view.draw_ground(&whole);
        if let Some((_, ghost)) = &ghost {
            view.tint(shown_parts(ghost).iter().flat_map(|part| part.mesh.iter()), GHOST);
        }
        if framing == Framing::Whole {
            Skeleton::of(&pose).draw(&mut view);
        }
        marks::draw(&mut view, marks, Lengths::Labelled);
        match &ghost {
            Some((ghost_time_s, _)) => view.canvas.legend(&[(&at(*ghost_time_s), BLUE), (&at(time_s), WHITE)]),
            None => view.canvas.legend(&[(&at(time_s), WHITE)]),
        }
        view
    };
    let mut views = vec![draw(Framing::Whole).captioned(label)];
    if marks.iter().any(|mark| !matches!(mark, Mark::Span(..))) {
        views.push(draw(Framing::Close).captioned("closer"));
    }
    views
}

/// A PNG of even steps through a clip, from its first pose to its last, through one camera. The error says why the
/// clip cannot be played.
pub fn clip_strip(title: &str, model: &Model, clip: &Clip) -> Result<Vec<u8>, String> {
    clip.times().map_err(|problem| problem.message)?;
    let step_s = (clip.end_s - clip.start_s) / (STRIP_FRAMES - 1) as f64;
    let times = (0..STRIP_FRAMES).map(|frame| clip.start_s + step_s * frame as f64);
    let mut bounds = Bounds::point(DVec3::ZERO);
    for time_s in times.clone() {
        bounds = bounds.union(&extent(&posed(model, clip, time_s)?));
    }
    let camera = Camera::framing(&bounds, STRIP_SIDE, LONG_LENS, Quality::FRAME.aspect());

    let mut frames = Vec::new();
    for time_s in times {
        let pose = posed(model, clip, time_s)?;
        let mut view = View::new(&LitScene::new(Scene::of(&pose), Quality::FRAME), camera, Light::Day);
        view.draw_ground(&bounds);
        Skeleton::of(&pose).draw(&mut view);
        frames.push(view.captioned(&format!("{} s", trimmed(time_s))));
    }
    Ok(layout::png(title, &frames, STRIP_COLUMNS))
}
