//! A model where a player meets it: in a corridor, in a doorway, or as a room.

use std::f64::consts::{PI, TAU};

use geometry::silhouette::Silhouette;
use geometry::{DMat4, DVec2, DVec3, dvec2, dvec3, shapes};

use crate::camera::{Camera, LONG_LENS, WIDE_LENS};
use crate::canvas::{BLUE, Canvas, YELLOW};
use crate::lighting::{Light, LitScene};
use crate::scene::Scene;
use crate::view::{View, length_label};

const EYE_HEIGHT_M: f64 = 1.6;
/// Widths are drawn over the body's head.
const DIMENSION_HEIGHT_M: f64 = 2.0;
/// Of a room's height: faces that are wholly higher are its ceiling.
const CEILING_SHARE: f64 = 0.72;

/// One of the game's bodies, drawn to scale.
#[derive(Clone)]
pub struct Body {
    pub name: String,
    pub width: f64,
    pub passes: bool,
}

/// Where a viewer stands in a room, and the place on the floor that they face.
pub struct Walk {
    pub caption: String,
    pub from: DVec3,
    pub to: DVec3,
}

pub enum Setting {
    /// The wall and its twin across a `square`. Each stands `way` out from its origin.
    Corridor {
        square: f64,
        way: f64,
        body: Option<Body>,
    },
    /// `opening` is the free stretch of X, and `rays` says where one can see through.
    Doorway {
        opening: Option<(f64, f64)>,
        body: Option<Body>,
        rays: Option<Box<Silhouette>>,
    },
    Room {
        walks: Vec<Walk>,
    },
}

pub(crate) fn views(setting: &Setting, lit: &LitScene) -> Vec<Canvas> {
    match setting {
        Setting::Corridor { square, way, body } => corridor(lit, *square, *way, body.as_ref()),
        Setting::Doorway { opening, body, rays } => {
            doorway(lit, opening.unwrap_or_default(), body.as_ref(), rays.as_deref())
        }
        Setting::Room { walks } => room(lit, walks),
    }
}

/// Green if it passes, and orange if it is stopped.
fn with_body(mut scene: Scene, body: Option<&Body>, at: DVec3) -> Scene {
    // A share of the body's width at each height.
    const OUTLINE: [(f64, f64); 8] =
        [(0.7, 0.0), (0.92, 0.5), (1.0, 1.0), (1.0, 1.3), (0.8, 1.42), (0.25, 1.5), (0.34, 1.62), (0.26, 1.76)];
    if let Some(body) = body {
        let profile = OUTLINE.map(|(share, height)| dvec2(share * body.width / 2.0, height));
        let mesh = shapes::lathe(0.0, &profile, 1.8, 20).transformed(&DMat4::from_translation(at));
        scene.add_mesh(&mesh, if body.passes { dvec3(0.1, 0.42, 0.16) } else { dvec3(0.75, 0.42, 0.04) });
    }
    scene
}

fn caption_with_body(place: &str, body: Option<&Body>) -> String {
    let Some(body) = body else { return place.into() };
    let verdict = if body.passes { "passes" } else { "is stopped" };
    format!("{place}: {}, {} wide, {verdict}", body.name, length_label(body.width))
}

fn with_floor(mut scene: Scene, middle: DVec3, side: f64) -> Scene {
    scene.add_mesh(&shapes::cuboid(middle - DVec3::Y * 0.06, dvec3(side, 0.1, side)), DVec3::splat(0.13));
    scene
}

fn corridor(wall: &LitScene, square: f64, way: f64, body: Option<&Body>) -> Vec<Canvas> {
    let middle = DVec3::Z * square / 2.0;
    let mut walls = wall.scene.clone();
    walls.add_copy(DMat4::from_translation(DVec3::Z * square) * DMat4::from_rotation_y(PI));
    let empty = LitScene::new(with_floor(walls, middle, square), wall.quality);
    let occupied = LitScene::new(with_body(empty.scene.clone(), body, middle), wall.quality);

    let measured = |from: DVec3, lens: f64, caption: &str| {
        let camera = Camera::framing(&occupied.bounds, from, lens, wall.quality.aspect());
        let mut view = View::new(&occupied, camera, Light::Day);
        let (near_side, far_side) = (way.min(square / 2.0), (square - way).max(square / 2.0));
        view.dimension(dvec3(0.0, DIMENSION_HEIGHT_M, near_side), dvec3(0.0, DIMENSION_HEIGHT_M, far_side));
        view.captioned(caption)
    };
    let ahead = middle + DVec3::Y * EYE_HEIGHT_M;
    let walking = Camera::looking(ahead + DVec3::X * square * 1.05, ahead, WIDE_LENS);
    vec![
        measured(DVec3::X, LONG_LENS, &caption_with_body("a corridor", body)),
        measured(dvec3(0.001, 1.0, 0.0), LONG_LENS / 3.0, "the corridor from above"),
        View::new(&empty, walking, Light::Lamp).captioned("the corridor, in lamp light"),
    ]
}

fn doorway(door: &LitScene, (left, right): (f64, f64), body: Option<&Body>, rays: Option<&Silhouette>) -> Vec<Canvas> {
    let floored = LitScene::new(with_floor(door.scene.clone(), DVec3::ZERO, door.bounds.size().x * 1.3), door.quality);
    let in_front = dvec3((left + right) / 2.0, 0.0, door.bounds.max.z + 0.4);
    let occupied = LitScene::new(with_body(floored.scene.clone(), body, in_front), door.quality);
    let straight_on = Camera::framing(&door.bounds, DVec3::Z, LONG_LENS / 8.0, door.quality.aspect());

    let mut gap = View::new(&occupied, straight_on, Light::Day);
    gap.dimension(dvec3(left, DIMENSION_HEIGHT_M, 0.0), dvec3(right, DIMENSION_HEIGHT_M, 0.0));
    let mut sight = View::new(door, straight_on, Light::Day);
    if let Some(rays) = rays {
        draw_open_rays(&mut sight, rays);
    }
    let mut views =
        vec![gap.captioned(&caption_with_body("the gap", body)), sight.captioned("open rays, and the widest hole")];
    for (z, caption) in [(5.0, "from 5 m"), (2.0, "from 2 m"), (0.8, "from 0.8 m"), (-2.5, "from the far side")] {
        let camera = Camera::looking(dvec3(0.15, EYE_HEIGHT_M, z), DVec3::Y * EYE_HEIGHT_M, WIDE_LENS);
        views.push(View::new(&floored, camera, Light::Lamp).captioned(caption));
    }
    views
}

fn draw_open_rays(view: &mut View, rays: &Silhouette) {
    const SIDES: u32 = 32;
    for ray in rays.open_rays() {
        if let Some([dot, _]) = view.project([ray.extend(0.0); 2]) {
            view.canvas.line(dot, dot, 2.0, BLUE);
        }
    }
    let Some((middle, width)) = rays.widest_hole() else { return };
    let rim =
        |step: u32| (middle + DVec2::from_angle(TAU * f64::from(step) / f64::from(SIDES)) * width / 2.0).extend(0.0);
    let circle: Vec<[DVec3; 2]> = (0..SIDES).map(|step| [rim(step), rim(step + 1)]).collect();
    view.lines(&circle, 1.5, YELLOW);
    view.dimension(rim(SIDES / 2), rim(0));
}

fn room(room: &LitScene, walks: &[Walk]) -> Vec<Canvas> {
    let mut open = room.scene.clone();
    open.faces.retain(|face| face.corners.iter().any(|corner| corner.y < room.bounds.max.y * CEILING_SHARE));
    let open = LitScene::new(open, room.quality);
    let mut views = Vec::new();
    for (from, caption) in
        [(dvec3(0.0, 1.0, 0.001), "from above, with no ceiling"), (dvec3(0.25, 1.6, 0.8), "from the south")]
    {
        let mut view =
            View::new(&open, Camera::framing(&open.bounds, from, LONG_LENS, room.quality.aspect()), Light::Day);
        view.draw_scale();
        views.push(view.captioned(caption));
    }

    let by_own_lights;
    let (lit, light) = if room.scene.lights.is_empty() {
        (room, Light::Lamp)
    } else {
        by_own_lights = LitScene::with_own_lights(room.scene.clone(), room.quality);
        (&by_own_lights, Light::Own)
    };
    for walk in walks {
        let (eye, target) = (walk.from + DVec3::Y * EYE_HEIGHT_M, walk.to + DVec3::Y * (EYE_HEIGHT_M - 0.1));
        views.push(View::new(lit, Camera::looking(eye, target, WIDE_LENS), light).captioned(&walk.caption));
    }
    views
}
