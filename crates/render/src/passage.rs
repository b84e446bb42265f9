//! A model where a player meets it: in a corridor, in a doorway, or as a room.

use std::f64::consts::PI;

use geometry::silhouette::Silhouette;
use geometry::{DMat4, DVec3, Mesh, dvec2, dvec3, shapes};

use crate::camera::Camera;
use crate::canvas::{Canvas, YELLOW};
use crate::scene::Scene;
use crate::shade::{Light, Stage};
use crate::view::{ASPECT, NARROW, View, WIDE, length_label};

const EYE_M: f64 = 1.6;

/// A body is its name, its width, and whether it passes.
pub enum Setting {
    Corridor {
        square: f64,
        way: f64,
        body: Option<(String, f64, bool)>,
    },
    Doorway {
        opening: Option<(f64, f64)>,
        body: Option<(String, f64, bool)>,
        rays: Option<Box<Silhouette>>,
    },
    /// Each walk is a caption, where a viewer stands, and what on the floor they face.
    Room {
        walks: Vec<(String, DVec3, DVec3)>,
    },
}

fn stand_in(scene: &mut Scene, body: &Option<(String, f64, bool)>, at: DVec3) -> String {
    let Some((name, width, passes)) = body else { return String::new() };
    let profile =
        [(0.7, 0.0), (0.92, 0.5), (1.0, 1.0), (1.0, 1.3), (0.8, 1.42), (0.25, 1.5), (0.34, 1.62), (0.26, 1.76)];
    let mesh: Mesh = shapes::lathe(0.0, &profile.map(|(share, height)| dvec2(share * width / 2.0, height)), 1.8, 20);
    scene.add_mesh(
        &mesh.transformed(&DMat4::from_translation(at)),
        if *passes { dvec3(0.1, 0.42, 0.16) } else { dvec3(0.75, 0.42, 0.04) },
    );
    format!(": {name}, {} wide, {}", length_label(*width), if *passes { "passes" } else { "is stopped" })
}

fn with_floor(scene: &Scene, middle: DVec3, size: f64) -> Scene {
    let mut scene = scene.clone();
    scene.add_mesh(&shapes::cuboid(middle - DVec3::Y * 0.06, dvec3(size, 0.1, size)), DVec3::splat(0.13));
    scene
}

pub(crate) fn views(setting: &Setting, stage: &Stage) -> Vec<Canvas> {
    match setting {
        Setting::Corridor { square, way, body } => {
            let (mut scene, middle) = (stage.scene.clone(), DVec3::Z * square / 2.0);
            scene.repeat(DMat4::from_translation(DVec3::Z * square) * DMat4::from_rotation_y(PI));
            let mut scene = with_floor(&scene, middle, *square);
            let empty = Stage::new(scene.clone());
            let verdict = stand_in(&mut scene, body, middle);
            let (peopled, eye) = (Stage::new(scene), |along: f64| middle + dvec3(along, EYE_M, 0.0));
            let measured = |camera, height: f64, caption: &str| {
                let mut view = View::new(&peopled, camera, Light::Bright);
                view.dimension(
                    dvec3(0.0, height, way.min(square / 2.0)),
                    dvec3(0.0, height, (square - way).max(square / 2.0)),
                );
                view.caption(caption)
            };
            vec![
                measured(
                    Camera::framing(&peopled.scene.bounds(), DVec3::X, NARROW, ASPECT),
                    2.0,
                    &format!("a corridor{verdict}"),
                ),
                measured(
                    Camera::framing(&peopled.scene.bounds(), dvec3(0.001, 1.0, 0.0), NARROW / 3.0, ASPECT),
                    2.0,
                    "the corridor from above",
                ),
                View::new(&empty, Camera::looking(eye(square * 1.05), eye(0.0), WIDE), Light::Lamp)
                    .caption("the corridor, in lamp light"),
            ]
        }
        Setting::Doorway { opening, body, rays } => {
            let (bounds, across) = (stage.scene.bounds(), opening.unwrap_or((0.0, 0.0)));
            let floored = Stage::new(with_floor(&stage.scene, DVec3::ZERO, bounds.size().x * 1.3));
            let mut scene = floored.scene.clone();
            let verdict = stand_in(&mut scene, body, dvec3((across.0 + across.1) / 2.0, 0.0, bounds.max.z + 0.4));
            let straight = Camera::framing(&bounds, DVec3::Z, NARROW / 8.0, ASPECT);
            let mut gap = View::new(&Stage::new(scene), straight, Light::Bright);
            gap.dimension(dvec3(across.0, 2.0, 0.0), dvec3(across.1, 2.0, 0.0));
            let mut sight = View::new(stage, straight, Light::Bright);
            for ray in rays.iter().flat_map(|rays| rays.open_rays()) {
                sight.line(ray.extend(0.0), ray.extend(1e-3), 2.0, [90, 220, 255]);
            }
            if let Some((middle, width)) = rays.as_ref().and_then(|rays| rays.widest_hole()) {
                let rim = |step: u32| {
                    (middle + geometry::DVec2::from_angle(f64::from(step) * PI / 16.0) * width / 2.0).extend(0.0)
                };
                (0..32).for_each(|step| sight.line(rim(step), rim(step + 1), 1.5, YELLOW));
                sight.dimension(rim(16), rim(0));
            }
            let from = |distance: f64, caption: &str| {
                View::new(
                    &floored,
                    Camera::looking(dvec3(0.15, EYE_M, distance), dvec3(0.0, EYE_M, 0.0), WIDE),
                    Light::Lamp,
                )
                .caption(caption)
            };
            let near = [(5.0, "from 5 m"), (2.0, "from 2 m"), (0.8, "from 0.8 m"), (-2.5, "from the far side")]
                .map(|(distance, caption)| from(distance, caption));
            [gap.caption(&format!("the gap{verdict}")), sight.caption("open rays, and the widest hole")]
                .into_iter()
                .chain(near)
                .collect()
        }
        Setting::Room { walks } => {
            let mut roofless = stage.scene.clone();
            let roof = roofless.bounds().max.y * 0.72;
            roofless.faces.retain(|face| face.corners.iter().any(|corner| corner.y < roof));
            let (bounds, roofless) = (roofless.bounds(), Stage::new(roofless));
            let above = |from, caption| {
                View::new(&roofless, Camera::framing(&bounds, from, NARROW, ASPECT), Light::Bright)
                    .with_scale()
                    .caption(caption)
            };
            let lit = (!stage.scene.lights.is_empty()).then(|| Stage::lit(stage.scene.clone()));
            let (stage, light) = lit.as_ref().map_or((stage, Light::Lamp), |lit| (lit, Light::Own));
            let walk = |(caption, from, to): &(String, DVec3, DVec3)| {
                View::new(stage, Camera::looking(from + DVec3::Y * EYE_M, to + DVec3::Y * (EYE_M - 0.1), WIDE), light)
                    .caption(caption)
            };
            let plans = [
                above(dvec3(0.0, 1.0, 0.001), "from above, with no ceiling"),
                above(dvec3(0.25, 1.6, 0.8), "from the south"),
            ];
            plans.into_iter().chain(walks.iter().map(walk)).collect()
        }
    }
}
