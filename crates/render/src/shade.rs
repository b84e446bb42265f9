//! Light and colour.

use std::f64::consts::PI;

use geometry::{DVec2, DVec3, DVec4, dvec2, dvec3, triangle};
use model::Alpha;
use rayon::prelude::*;

use crate::camera::Camera;
use crate::raster::Depths;
use crate::scene::{Face, Paint, Scene};

pub(crate) const MARK: DVec3 = dvec3(1.0, 0.03, 0.62);

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Light {
    /// A sun over the viewer's shoulder, and the sky.
    Bright,
    /// A warm lamp in the viewer's hand.
    Lamp,
    /// The scene's own point lights.
    Own,
}

/// Each costs six shadow maps. The rest are left out.
const MOST_LIGHTS: usize = 16;

/// A scene, with how much of the sky each place in it sees.
pub(crate) struct Stage {
    pub(crate) scene: Scene,
    sky: Vec<Depths>,
    /// What each of the scene's lights sees, along +X, -X, +Y and so on.
    shadows: Vec<Vec<Depths>>,
}

impl Stage {
    pub(crate) fn new(scene: Scene) -> Self {
        const DIRECTIONS: usize = 12;
        let (mut stage, golden_angle) =
            (Self { scene, sky: Vec::new(), shadows: Vec::new() }, PI * (3.0 - 5.0_f64.sqrt()));
        let bounds = stage.scene.bounds();
        let map = |n: usize| {
            let (height, turn) = (1.0 - (n as f64 + 0.5) / DIRECTIONS as f64 * 1.7, n as f64 * golden_angle);
            let from = dvec3(turn.sin(), 0.0, turn.cos()) * (1.0 - height * height).sqrt() + DVec3::Y * height;
            stage.depths(Camera::framing(&bounds, from, 0.05, 1.0), DVec2::splat(320.0), false)
        };
        stage.sky = (0..DIRECTIONS).into_par_iter().map(map).collect();
        stage
    }

    /// Ready for [`Light::Own`].
    pub(crate) fn lit(scene: Scene) -> Self {
        let mut stage = Self::new(scene);
        let around = |&(at, _): &(DVec3, DVec3)| {
            let ways = DVec3::AXES.into_iter().flat_map(|axis| [axis, -axis]);
            ways.map(|way| stage.depths(Camera::looking(at, at + way, 1.05), DVec2::splat(400.0), false)).collect()
        };
        stage.shadows = stage.scene.lights.par_iter().take(MOST_LIGHTS).map(around).collect();
        stage
    }

    pub(crate) fn depths(&self, camera: Camera, size: DVec2, is_seen: bool) -> Depths {
        let Scene { faces, paints, .. } = &self.scene;
        let is_drawn = |face: &Face| {
            !is_seen
                || paints[face.paint].is_double_sided
                || triangle::normal(&face.corners).dot(camera.eye - face.corners[0]) > 0.0
        };
        let drawn = faces.iter().enumerate().filter(|(_, face)| is_drawn(face));
        let keeps = |index: usize, pixel: DVec2| {
            let (face, paint) = (&faces[index], &paints[faces[index].paint]);
            let uv = triangle::ray_hit(&face.corners, camera.eye, camera.ray(pixel, size))
                .map_or(face.uvs[0], |(_, weights)| face.uv(weights));
            // Of the four samples in a pixel, a blended surface takes its share.
            let dither = [0.125, 0.625, 0.875, 0.375][(pixel.x as usize & 1) + 2 * (pixel.y as usize & 1)];
            let cutoff = if let Alpha::Mask { cutoff } = paint.alpha { cutoff } else { dither };
            paint.is_marked(uv) || base_color(paint, uv, 0.0).w >= cutoff
        };
        Depths::draw(
            camera,
            size,
            drawn.map(|(index, face)| (index, face.corners, paints[face.paint].alpha != Alpha::Opaque)),
            keeps,
        )
    }

    /// The shadows of the main light for a view.
    pub(crate) fn key_light(&self, camera: &Camera, light: Light) -> Depths {
        let (target, size) = (camera.eye + camera.forward * camera.reach, DVec2::splat(1280.0));
        let from = match light {
            Light::Bright => {
                Camera::framing(&self.scene.bounds(), -camera.forward + DVec3::Y * 0.9 - camera.right * 0.55, 0.05, 1.0)
            }
            Light::Own => return self.depths(*camera, DVec2::ZERO, false),
            Light::Lamp => {
                let hand = (camera.reach * 0.2).min(0.45);
                let ahead = camera.forward
                    * (camera.reach - 3.2).max(0.0)
                    * f64::from(!self.scene.bounds().contains(camera.eye));
                Camera::looking(camera.eye + ahead + (camera.right - camera.up * 0.35) * hand, target, 1.5)
            }
        };
        self.depths(from, size, false)
    }

    /// The light that leaves one sample of a view, or `None` where it shows no face.
    pub(crate) fn radiance(&self, seen: &Depths, key: &Depths, light: Light, pixel: DVec2) -> Option<DVec3> {
        let ((index, depth), ray) = (seen.at(pixel)?, seen.camera.ray(pixel, seen.size));
        let (face, point, view) = (&self.scene.faces[index], seen.camera.eye + ray * depth, -ray.normalize());
        let (paint, weights) = (&self.scene.paints[face.paint], face.weights(point));
        let blend = |[a, b, c]: [DVec3; 3]| a * weights.x + b * weights.y + c * weights.z;
        let flat = triangle::normal(&face.corners).normalize_or(view);
        let (side, uv) = (flat.dot(view).signum(), face.uv(weights));
        let footprint = face.stretch() / seen.camera.scale(depth, seen.size) / flat.dot(view).abs().max(0.1).sqrt();
        let (flat, smooth) = (flat * side, blend(face.normals).normalize_or(flat) * side);
        let normal = paint
            .normal_map
            .as_ref()
            .map_or(smooth, |map| bumped(face, smooth, map.sample(uv, footprint, paint.wrap).truncate() * 2.0 - 1.0));
        let finish = paint.roughness_map.as_ref().map_or(DVec4::ONE, |map| map.sample(uv, footprint, paint.wrap));
        let (roughness, metallic) = ((paint.roughness * finish.y).max(0.15), paint.metallic * finish.z);
        let mut color = base_color(paint, uv, footprint).truncate() * blend(face.colors);
        let mut glow = paint.emission;
        if paint.is_marked(uv) {
            (color, glow) = (color.lerp(MARK, 0.6), MARK * 0.3);
        }

        let (mut open, mut all) = (0.0, 0.0);
        for map in &self.sky {
            let facing = (-map.camera.forward).dot(smooth).max(0.0);
            (open, all) = (
                open + if facing > 0.0 { facing * unshadowed(map, point, flat, &[DVec2::ZERO], pixel) } else { 0.0 },
                all + facing,
            );
        }
        let sky = (0.3 + 0.7 * open / all.max(1e-9)) * (0.8 + 0.2 * normal.y);
        let (ambient, direct) = match light {
            Light::Bright => (dvec3(0.72, 0.76, 0.84) * sky, dvec3(1.25, 1.2, 1.1)),
            Light::Own => (dvec3(0.2, 0.2, 0.24) * sky.max(0.6), DVec3::ZERO),
            Light::Lamp => {
                let near = key.camera.reach.min(3.0);
                (
                    dvec3(0.07, 0.08, 0.11) * sky.max(0.6),
                    dvec3(1.0, 0.76, 0.5) * 4.2 / (1.0 + 1.3 * key.camera.eye.distance_squared(point) / (near * near)),
                )
            }
        };
        let taps = [dvec2(-0.7, -0.3), dvec2(0.3, -0.7), dvec2(0.7, 0.3), dvec2(-0.3, 0.7)];
        let reflected = |from: &Depths| {
            let to_light = (from.camera.eye - point).normalize_or(view);
            let lit = normal.dot(to_light).max(0.0) * unshadowed(from, point, flat, &taps, pixel);
            // GGX, with Schlick's Fresnel term and Kelemen's visibility.
            let (half, slope) = ((to_light + view).normalize_or(normal), roughness.powi(4));
            let spread = slope / (normal.dot(half).powi(2) * (slope - 1.0) + 1.0).powi(2);
            let mirror =
                DVec3::splat(0.04).lerp(color, metallic).lerp(DVec3::ONE, (1.0 - half.dot(view)).max(0.0).powi(5));
            let gloss = mirror * spread / (4.0 * half.dot(view).powi(2)).max(0.1);
            (color * (1.0 - metallic) + gloss) * lit
        };
        let from_own = |(&(at, strength), maps): (&(DVec3, DVec3), &Vec<Depths>)| {
            let (way, axis) = (point - at, (point - at).abs().max_position());
            // A flame is no point, so what stands beside it is not burnt out.
            reflected(&maps[2 * axis + usize::from(way[axis] < 0.0)]) * strength / (PI * (way.length_squared() + 1.0))
        };
        let direct = match light {
            Light::Own => self.scene.lights.iter().zip(&self.shadows).map(from_own).sum(),
            Light::Bright | Light::Lamp => reflected(key) * direct,
        };
        Some(color * ambient + direct + glow)
    }
}

fn base_color(paint: &Paint, uv: DVec2, footprint: f64) -> DVec4 {
    paint.color * paint.color_map.as_ref().map_or(DVec4::ONE, |map| map.sample(uv, footprint, paint.wrap))
}

/// Tilts a normal by a normal map's value, along the directions in which the face's U grows and its V shrinks.
fn bumped(face: &Face, normal: DVec3, tilt: DVec3) -> DVec3 {
    let ([a, b, c], [at_a, at_b, at_c]) = (face.corners, face.uvs);
    let (to_b, to_c) = (at_b - at_a, at_c - at_a);
    let along = |x: f64, y: f64| {
        (((b - a) * x - (c - a) * y) * to_b.perp_dot(to_c).signum()).reject_from_normalized(normal).normalize_or_zero()
    };
    (along(to_c.y, to_b.y) * tilt.x + along(to_c.x, to_b.x) * tilt.y + normal * tilt.z).normalize_or(normal)
}

/// The share of some places round a point that a light reaches. Each sample shifts them, which softens the edge.
fn unshadowed(map: &Depths, point: DVec3, flat: DVec3, taps: &[DVec2], sample: DVec2) -> f64 {
    let depth = map.camera.depth(point);
    if depth < map.camera.near() {
        return 1.0;
    }
    let texel = map.camera.scale(depth, map.size).recip();
    let lifted = point + flat * texel * 2.0;
    let shift = dvec2(
        (sample.x * 0.754_877 + sample.y * 0.569_840).fract(),
        (sample.x * 0.569_840 + sample.y * 0.324_718).fract(),
    ) - 0.5;
    let (middle, limit) = (map.camera.project(lifted, map.size) + shift * 1.5, map.camera.depth(lifted) - texel * 1.5);
    taps.iter().filter(|&&tap| map.at(middle + tap).is_none_or(|(_, nearest)| nearest >= limit)).count() as f64
        / taps.len() as f64
}
