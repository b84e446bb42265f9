//! Chooses the views of one model and its faults.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use geometry::{Bounds, DVec3, Mark, Surface, dvec3};
use model::Model;

use crate::canvas::{BLUE, Canvas, PINK};
use crate::clip::{self, Moment};
use crate::close_up::{self, Framing};
use crate::layout;
use crate::lighting::{Light, LitScene};
use crate::marks::{self, Lengths};
use crate::quality::Quality;
use crate::scene::Scene;
use crate::setting::{self, Setting};
use crate::skeleton::Skeleton;
use crate::view::{BACK, FRONT, View, overview_camera};

const COLUMNS: usize = 3;
const MAX_FAULTS: usize = 9;

struct Overview {
    from: DVec3,
    light: Light,
    caption: &'static str,
}

/// The most telling come first.
const OVERVIEWS: [Overview; 6] = [
    Overview { from: FRONT, light: Light::Day, caption: "front" },
    Overview { from: dvec3(-0.6, 0.6, 1.0), light: Light::Lamp, caption: "front, in lamp light" },
    Overview { from: BACK, light: Light::Day, caption: "back" },
    Overview { from: DVec3::X, light: Light::Day, caption: "side" },
    Overview { from: DVec3::Z, light: Light::Day, caption: "straight on" },
    Overview { from: dvec3(0.0, 50.0, 1.0), light: Light::Day, caption: "plan" },
];

pub struct Fault<'a> {
    pub rule: &'a str,
    pub label: String,
    pub is_excused: bool,
    pub marks: Vec<&'a Mark>,
    /// For a fault of a clip. Its marks are in that pose.
    pub moment: Option<Moment>,
    pub is_of_skeleton: bool,
}

impl Fault<'_> {
    fn can_be_shown(&self) -> bool {
        !self.marks.is_empty() || self.moment.is_some()
    }
}

pub struct Subject<'a> {
    pub title: String,
    pub model: &'a Model,
    pub host: Option<&'a Model>,
    /// The most important first.
    pub faults: Vec<Fault<'a>>,
    pub setting: Option<Setting>,
}

impl Subject<'_> {
    /// Up to `max` of those that have a place or a moment. Each rule gets one before any gets a second.
    fn faults_to_draw(&self, max: usize) -> Vec<&Fault<'_>> {
        let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
        let mut turns = Vec::new();
        for (index, fault) in self.faults.iter().enumerate().filter(|(_, fault)| fault.can_be_shown()) {
            let count = counts.entry(fault.rule).or_default();
            turns.push((fault.is_excused, *count, index));
            *count += 1;
        }
        turns.sort_unstable();
        let mut chosen: Vec<usize> = turns.into_iter().take(max).map(|(.., index)| index).collect();
        chosen.sort_unstable();
        chosen.into_iter().map(|index| &self.faults[index]).collect()
    }
}

/// A subject at rest, ready to be drawn from any side.
struct Sheet<'a> {
    subject: &'a Subject<'a>,
    /// Those that hold at rest.
    marks: Vec<&'a Mark>,
    lit: LitScene,
    /// Where a fault is about it, or there is no mesh to draw.
    skeleton: Option<Skeleton>,
    bounds: Bounds,
    surface: OnceLock<Surface>,
}

impl<'a> Sheet<'a> {
    fn new(subject: &'a Subject, quality: Quality) -> Self {
        let at_rest = subject.faults.iter().filter(|fault| fault.moment.is_none());
        let marks: Vec<&Mark> = at_rest.flat_map(|fault| fault.marks.iter().copied()).collect();
        let mut scene = Scene::default();
        scene.add_model(subject.model, &marks);
        if let Some(host) = subject.host {
            scene.add_model(host, &[]);
        }
        scene.is_grey = marks.iter().any(|mark| !matches!(mark, Mark::Span(..))) && scene.hides_pink();
        let lit = LitScene::new(scene, quality);
        let shows_skeleton = lit.scene.faces.is_empty() || subject.faults.iter().any(|fault| fault.is_of_skeleton);
        let skeleton = if shows_skeleton { Some(Skeleton::of(subject.model)) } else { None };
        let bounds = lit.bounds.union(&skeleton.as_ref().map_or(Bounds::EMPTY, Skeleton::bounds));
        Self { subject, marks, lit, skeleton, bounds, surface: OnceLock::new() }
    }

    fn overview(&self, overview: &Overview) -> View {
        let camera = overview_camera(&self.bounds, overview.from, self.lit.quality);
        let mut view = View::new(&self.lit, camera, overview.light);
        view.draw_scale();
        if let Some(skeleton) = &self.skeleton {
            skeleton.draw(&mut view);
        }
        marks::draw(&mut view, &self.marks, Lengths::Unlabelled);
        view
    }

    fn fault_views(&self, faults: &[&Fault]) -> Vec<Canvas> {
        let mut views = Vec::new();
        for fault in faults {
            match fault.moment {
                Some(moment) => {
                    views.extend(clip::fault_views(
                        self.subject.model,
                        moment,
                        &fault.marks,
                        &fault.label,
                        self.lit.quality,
                    ));
                }
                None => views.push(self.fault_view(fault)),
            }
        }
        views
    }

    fn fault_view(&self, fault: &Fault) -> Canvas {
        let quality = self.lit.quality;
        if let [Mark::Texels { picture, width, cells }, ..] = fault.marks[..] {
            let mut canvas = marks::flat_texture(&self.subject.model.pictures()[*picture], *width, cells, quality.size);
            canvas.caption(&fault.label, 4);
            return canvas;
        }
        let surface = self.surface.get_or_init(|| self.lit.scene.triangles().collect());
        let camera = close_up::camera(&fault.marks, surface, &self.bounds, Framing::Close, quality.aspect());
        let mut view = View::new(&self.lit, camera, Light::Day);
        if fault.marks.iter().any(|mark| matches!(mark, Mark::Span(from, to) if from.y == 0.0 || to.y == 0.0)) {
            view.draw_ground(&self.bounds.union(&marks::bounds(&fault.marks)));
            view.draw_scale();
        }
        if let Some(skeleton) = self.skeleton.as_ref().filter(|_| fault.is_of_skeleton) {
            skeleton.draw(&mut view);
        }
        marks::draw(&mut view, &fault.marks, Lengths::Labelled);
        if fault.marks.iter().any(|mark| matches!(mark, Mark::Expected(_))) {
            view.canvas.legend(&[("as it is", PINK), ("as it should be", BLUE)]);
        }
        view.captioned(&fault.label)
    }
}

/// A PNG: the model from the front, each fault, the model from other sides, and the model in its setting.
pub fn contact_sheet(subject: &Subject) -> Vec<u8> {
    let sheet = Sheet::new(subject, Quality::SHEET);
    let drawn = subject.faults_to_draw(MAX_FAULTS);
    let faults = sheet.fault_views(&drawn);
    let in_setting = subject.setting.as_ref().map_or(Vec::new(), |setting| setting::views(setting, &sheet.lit));

    let others = faults.len() + in_setting.len();
    let overview_count = match subject.setting {
        // From outside, a room shows only its walls.
        Some(Setting::Room { .. }) => 0,
        _ if others == 0 => OVERVIEWS.len(),
        // A row of them, and as many more as fill the last row.
        _ => COLUMNS + others.next_multiple_of(COLUMNS) - others,
    };
    let mut overviews = OVERVIEWS[..overview_count].iter().map(|one| sheet.overview(one).captioned(one.caption));
    let mut views = Vec::from_iter(overviews.next());
    views.extend(faults);
    views.extend(overviews);
    views.extend(in_setting);

    let mut title = subject.title.clone();
    if sheet.lit.scene.is_grey {
        title += ", drawn in grey so that the marks show";
    }
    match subject.faults.len() - drawn.len() {
        0 => {}
        1 => title += ". 1 finding is not drawn: `pipeline check` lists it.",
        more => title += &format!(". {more} findings are not drawn: `pipeline check` lists them."),
    }
    layout::png(&title, &views, COLUMNS)
}

/// A JPEG for a report: the model, beside its first fault that has a place.
pub fn thumbnail(subject: &Subject) -> Vec<u8> {
    let sheet = Sheet::new(subject, Quality::THUMBNAIL);
    let mut views = sheet.fault_views(&subject.faults_to_draw(1));
    if views.len() < 2 {
        views.insert(0, sheet.overview(&OVERVIEWS[0]).canvas);
    }
    layout::jpeg(&views)
}
