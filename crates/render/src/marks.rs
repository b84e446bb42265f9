//! Draws the marks of findings.

use geometry::{Bounds, DVec2, DVec3, Mark, Triangle, dvec2, triangle};
use image::imageops;
use model::Picture;

use crate::canvas::{BLUE, Canvas, PINK, YELLOW};
use crate::view::{Tint, View};

const FAULT: Tint = Tint { color: PINK, in_sight: 0.55, hidden: 0.18 };
const MAX_EDGES: usize = 20_000;
/// More rings would hide the model.
const MAX_RINGS: usize = 40;
const RING_RADIUS: f64 = 13.0;
/// A triangle thinner than this, in pixels, may cover no sample.
const THINNEST_VISIBLE: f64 = 2.0;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Lengths {
    /// For a view of one fault, where labels have room.
    Labelled,
    Unlabelled,
}

pub(crate) fn triangles<'a>(marks: &'a [&Mark]) -> impl Iterator<Item = Triangle> + 'a {
    let lists = marks.iter().filter_map(|mark| if let Mark::Triangles(list) = mark { Some(list) } else { None });
    lists.flatten().copied()
}

/// The corners and ends of a mark. Texels have no place in the world.
pub(crate) fn points(mark: &Mark) -> Vec<DVec3> {
    match mark {
        Mark::Triangles(list) => list.as_flattened().to_vec(),
        Mark::Edges(list) | Mark::Expected(list) => list.as_flattened().to_vec(),
        Mark::Span(from, to) => vec![*from, *to],
        Mark::Texels { .. } => Vec::new(),
    }
}

pub(crate) fn bounds(marks: &[&Mark]) -> Bounds {
    Bounds::of(marks.iter().flat_map(|mark| points(mark)))
}

pub(crate) fn draw(view: &mut View, marks: &[&Mark], lengths: Lengths) {
    view.tint(triangles(marks), FAULT);
    // What was expected goes under what is there, and wider, so that both show where they agree.
    for mark in marks {
        if let Mark::Expected(edges) = mark {
            view.lines(&edges[..edges.len().min(MAX_EDGES)], 5.0, BLUE);
            ring_specks(view, edges, BLUE);
        }
    }
    for mark in marks {
        match mark {
            Mark::Triangles(list) => draw_faint_triangles(view, list),
            Mark::Edges(edges) => {
                view.lines(&edges[..edges.len().min(MAX_EDGES)], 1.8, PINK);
                ring_specks(view, edges, PINK);
            }
            _ => {}
        }
    }
    for mark in marks {
        match mark {
            Mark::Span(from, to) if lengths == Lengths::Labelled => view.dimension(*from, *to),
            Mark::Span(from, to) => view.lines(&[[*from, *to]], 2.5, YELLOW),
            _ => {}
        }
    }
}

/// A tint cannot show a triangle with no area, nor one of a few that are too thin to cover a pixel. Those get a line.
fn draw_faint_triangles(view: &mut View, triangles: &[Triangle]) {
    let mut faint = Vec::new();
    let is_few = triangles.len() <= MAX_RINGS;
    for corners in triangles {
        let edges = triangle::edges(corners).map(<[DVec3; 2]>::from);
        let length = |[from, to]: &[DVec3; 2]| from.distance(*to);
        let Some(longest) = edges.into_iter().max_by(|a, b| length(a).total_cmp(&length(b))) else { continue };
        let Some([start, end]) = view.project(longest) else { continue };
        let thickness_m = 2.0 * triangle::area(corners) / length(&longest).max(1e-12);
        let thickness_pixels = thickness_m * start.distance(end) / length(&longest).max(1e-12);
        if thickness_m < 1e-6 || (is_few && thickness_pixels < THINNEST_VISIBLE) {
            faint.push(longest);
        }
    }
    faint.truncate(MAX_EDGES);
    view.lines(&faint, 3.5, PINK);
    ring_specks(view, &faint, PINK);
}

/// Rings each segment that is hardly more than a dot, unless it is in a ring already.
fn ring_specks(view: &mut View, segments: &[[DVec3; 2]], color: [u8; 3]) {
    let projected: Vec<[DVec2; 2]> = segments.iter().take(MAX_EDGES).filter_map(|&ends| view.project(ends)).collect();
    let is_speck = |[start, end]: &[DVec2; 2]| start.distance(*end) < RING_RADIUS / 2.0;
    // Among longer lines, a short one is part of an outline that shows anyway.
    let has_lines = !projected.iter().all(is_speck);
    let mut rings: Vec<DVec2> = Vec::new();
    for ends in projected.iter().filter(|ends| if has_lines { ends[0].distance(ends[1]) < 0.01 } else { true }) {
        let middle = ends[0].midpoint(ends[1]);
        if rings.iter().all(|ring| ring.distance(middle) > RING_RADIUS) {
            rings.push(middle);
        }
        if rings.len() > MAX_RINGS {
            return;
        }
    }
    for middle in rings {
        view.canvas.ring(middle, RING_RADIUS, color);
    }
}

/// A texture laid flat, with its marked cells tinted and outlined. `cells` are rows of `width`.
pub(crate) fn flat_texture(texture: &Picture, width: u32, cells: &[bool], size: DVec2) -> Canvas {
    const CAPTION_HEIGHT: f64 = 78.0;
    let mut canvas = Canvas::blank(size);
    let Ok(pixels) = texture.pixels() else { return canvas };
    let side = (size.y - CAPTION_HEIGHT - 6.0) as u32;
    let corner = dvec2((size.x - f64::from(side)) / 2.0, CAPTION_HEIGHT);
    let height = cells.len() as u32 / width;
    let is_marked = |x: u32, y: u32| {
        let (column, row) = (x.min(side - 1) * width / side, y.min(side - 1) * height / side);
        cells[(row * width + column) as usize]
    };
    for (x, y, pixel) in imageops::thumbnail(pixels, side, side).enumerate_pixels() {
        let place = corner + dvec2(x.into(), y.into());
        canvas.blend(place, [pixel[0], pixel[1], pixel[2]], f64::from(pixel[3]) / 255.0);
        let marked = is_marked(x, y);
        if marked != is_marked(x + 2, y) || marked != is_marked(x, y + 2) {
            canvas.blend(place, PINK, 1.0);
        } else if marked {
            canvas.blend(place, PINK, 0.3);
        }
    }
    canvas
}
