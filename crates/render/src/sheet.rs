//! Lays out the views of one model.

use geometry::{Bounds, DVec3, Mark, Surface, dvec2, dvec3, triangle};
use image::imageops;
use model::{Model, RgbaImage};

use crate::camera::Camera;
use crate::canvas::{Canvas, PINK, WHITE};
use crate::passage::{self, Setting};
use crate::scene::Scene;
use crate::shade::{Light, Stage};
use crate::view::{ASPECT, NARROW, SIZE, View};

const MOST_CLOSE_VIEWS: usize = 9;
const GUTTER: u32 = 4;

pub struct Fault<'a> {
    pub label: String,
    pub marks: &'a [Mark],
}

pub struct Subject<'a> {
    pub title: String,
    pub model: &'a Model,
    pub host: Option<&'a Model>,
    pub faults: Vec<Fault<'a>>,
    pub setting: Option<Setting>,
}

impl Subject<'_> {
    fn marks(&self) -> impl Iterator<Item = &Mark> + Clone {
        self.faults.iter().flat_map(|fault| fault.marks)
    }

    fn stage(&self) -> Stage {
        let mut scene = Scene::default();
        scene.add_model(self.model, self.marks());
        self.host.into_iter().for_each(|host| scene.add_model(host, [].iter()));
        Stage::new(scene)
    }

    /// From below for what hangs overhead.
    fn rise(&self, bounds: &Bounds) -> f64 {
        let size = bounds.size();
        let is_flat = size.y < 0.6 * size.x.min(size.z);
        (if is_flat { 0.8 } else { 0.4 }) * if is_flat && bounds.min.y > 1.5 { -1.0 } else { 1.0 }
    }

    fn overview(&self, stage: &Stage, from: DVec3, light: Light, caption: &str) -> Canvas {
        let bounds = Some(stage.scene.bounds())
            .filter(|bounds| !bounds.is_empty())
            .unwrap_or(Bounds::point(DVec3::ZERO).grown(0.5));
        // The origin belongs in the picture, unless it would leave the model a speck.
        let with_origin = bounds.union(&Bounds::point(DVec3::ZERO));
        let framed = if with_origin.size().length() < 1.2 * bounds.size().length() { with_origin } else { bounds };
        let view = View::new(
            stage,
            Camera::framing(&framed, from * dvec3(1.0, self.rise(&bounds), 1.0), NARROW, ASPECT),
            light,
        );
        view.with_scale().marked(self.marks(), false).caption(caption)
    }

    fn close_views(&self, stage: &Stage, most: usize) -> Vec<Canvas> {
        let faults: Vec<&Fault> = self.faults.iter().filter(|fault| !fault.marks.is_empty()).take(most).collect();
        let surface: Surface =
            stage.scene.faces.iter().filter(|_| !faults.is_empty()).map(|face| face.corners).collect();
        let view = |fault: &&Fault| match fault.marks {
            [Mark::Texels { picture, width, cells }, ..] => self.picture(*picture, *width, cells, &fault.label),
            marks => View::new(stage, close_camera(marks, &surface), Light::Bright)
                .marked(marks.iter(), true)
                .caption(&fault.label),
        };
        faults.iter().map(view).collect()
    }

    /// A picture laid flat, with its marked cells tinted and outlined.
    fn picture(&self, picture: usize, width: u32, cells: &[bool], label: &str) -> Canvas {
        const SIDE: u32 = 340;
        let (mut canvas, corner) =
            (Canvas::blank(SIZE.x as u32, SIZE.y as u32), dvec2((SIZE.x - f64::from(SIDE)) / 2.0, 70.0));
        let height = cells.len() as u32 / width;
        let is_marked = |x: u32, y: u32| {
            cells[((y.min(SIDE - 1) * height / SIDE) * width + x.min(SIDE - 1) * width / SIDE) as usize]
        };
        let flat = self.model.pictures()[picture]
            .pixels()
            .map(|pixels| imageops::resize(pixels, SIDE, SIDE, imageops::Triangle));
        for (x, y, pixel) in flat.iter().flat_map(RgbaImage::enumerate_pixels) {
            let point = corner + dvec2(x.into(), y.into());
            canvas.dab(point, [pixel[0], pixel[1], pixel[2]], f64::from(pixel[3]) / 255.0);
            let is_rim = is_marked(x, y) != is_marked(x + 2, y) || is_marked(x, y) != is_marked(x, y + 2);
            canvas.dab(point, PINK, if is_rim { 1.0 } else { 0.3 * f64::from(is_marked(x, y)) });
        }
        canvas.paragraph(dvec2(8.0, 6.0), label, 3, WHITE);
        canvas
    }
}

/// Looks across a gap, from where the least stands in the way.
fn close_camera(marks: &[Mark], surface: &Surface) -> Camera {
    let (mut points, mut span, mut facing) = (Vec::new(), None, DVec3::ZERO);
    for mark in marks {
        match mark {
            Mark::Triangles(all) => {
                points.extend(all.iter().flatten());
                facing += all.iter().map(triangle::normal).sum::<DVec3>().normalize_or_zero();
            }
            Mark::Edges(edges) | Mark::Expected(edges) => points.extend(edges.iter().flatten()),
            Mark::Span(from, to) => span = Some((*from, *to)),
            Mark::Texels { .. } => {}
        }
    }
    let whole = Bounds::of(points.iter().copied().chain(span.into_iter().flat_map(<[DVec3; 2]>::from)));
    let whole = if whole.is_empty() { surface.bounds() } else { whole };
    let mut focus = whole.grown((whole.size().length() * 0.2).max(0.02));
    if let Some((from, to)) = span.filter(|(from, to)| from.distance(*to) * 40.0 < focus.size().length()) {
        focus = Bounds::point(from.midpoint(to)).grown(from.distance(to).max(0.003) * 11.0);
    }
    let camera = |n: u32| {
        let turn = f64::from(n % 12) * std::f64::consts::TAU / 12.0;
        Camera::framing(&focus, dvec3(turn.sin(), [0.12, 0.6, -0.4, 3.0][n as usize / 12], turn.cos()), NARROW, ASPECT)
    };
    let merit = |camera: &Camera| {
        let is_in_sight = |point: DVec3| surface.cast(camera.eye, point - camera.eye, 1.0 - 1e-4).is_none();
        let shown: Vec<&DVec3> =
            points.iter().step_by(points.len().div_ceil(24).max(1)).filter(|point| focus.contains(**point)).collect();
        let of_points = shown.iter().filter(|point| is_in_sight(***point)).count() as f64 / shown.len().max(1) as f64;
        let of_gap = span.map_or(0.4 * facing.dot(-camera.forward), |(from, to)| {
            2.0 * f64::from(is_in_sight(from.midpoint(to)))
                + 2.0 * (to - from).normalize_or_zero().cross(camera.forward).length()
        });
        of_points + of_gap - 0.15 * camera.forward.z - 0.15 * camera.forward.y.abs()
    };
    (0..48)
        .map(camera)
        .map(|camera| (merit(&camera), camera))
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map_or(camera(0), |(_, camera)| camera)
}

fn tiled(title: Option<&str>, views: &[Canvas], columns: usize) -> RgbaImage {
    let (step_x, step_y, top) = (SIZE.x as u32 + GUTTER, SIZE.y as u32 + GUTTER, if title.is_some() { 28 } else { 0 });
    let mut sheet =
        Canvas::blank(columns as u32 * step_x - GUTTER, top + views.len().div_ceil(columns) as u32 * step_y - GUTTER);
    for (index, view) in views.iter().enumerate() {
        imageops::replace(
            &mut sheet.0,
            &view.0,
            ((index % columns) as u32 * step_x).into(),
            (top + (index / columns) as u32 * step_y).into(),
        );
    }
    title.into_iter().for_each(|title| sheet.paragraph(dvec2(8.0, 6.0), title, 1, WHITE));
    sheet.0
}

const FRONT: DVec3 = dvec3(0.55, 1.0, 1.0);

/// A PNG.
pub fn contact_sheet(subject: &Subject) -> Vec<u8> {
    let stage = subject.stage();
    let mut views = subject.close_views(&stage, MOST_CLOSE_VIEWS);
    let in_setting = subject.setting.as_ref().map(|setting| passage::views(setting, &stage)).unwrap_or_default();
    if !matches!(subject.setting, Some(Setting::Room { .. })) {
        let all = [
            (FRONT, Light::Bright, "front"),
            (dvec3(-0.6, 0.6, 1.0), Light::Lamp, "front, in lamp light"),
            (dvec3(-0.7, 1.0, -1.0), Light::Bright, "back"),
            (DVec3::X, Light::Bright, "side"),
            (dvec3(0.0, 0.0, 1.0), Light::Bright, "straight on"),
            (dvec3(0.0, 50.0, 1.0), Light::Bright, "plan"),
        ];
        // As many as fill the last row, and three at least.
        let count = 3
            + (3 - (views.len() + in_setting.len()) % 3) % 3
            + if views.is_empty() && in_setting.is_empty() { 3 } else { 0 };
        let mut overviews =
            all.iter().take(count).map(|&(from, light, caption)| subject.overview(&stage, from, light, caption));
        views.splice(0..0, overviews.next());
        views.extend(overviews);
    }
    views.extend(in_setting);
    model::write::png(&tiled(Some(&subject.title), &views, views.len().clamp(1, 3)))
}

/// A JPEG for a report: the model, beside its first fault if that can be shown.
pub fn thumbnail(subject: &Subject) -> Vec<u8> {
    let stage = subject.stage();
    let views: Vec<Canvas> = [subject.overview(&stage, FRONT, Light::Bright, "")]
        .into_iter()
        .chain(subject.close_views(&stage, 1))
        .collect();
    let (picture, mut bytes) = (image::DynamicImage::from(tiled(None, &views, views.len())).into_rgb8(), Vec::new());
    image::codecs::jpeg::JpegEncoder::new_with_quality(&mut bytes, 85)
        .encode_image(&picture)
        .expect("a picture encodes into memory");
    bytes
}
