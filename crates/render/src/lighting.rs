//! Shadows, and the colour of each sample.

use std::f64::consts::PI;

use geometry::{Bounds, DVec2, DVec3, DVec4, dvec2, dvec3, triangle};
use model::Alpha;
use rayon::prelude::*;

use crate::camera::Camera;
use crate::quality::Quality;
use crate::raster::{DepthMap, Hit};
use crate::scene::{Face, PointLight, Scene, interpolate};

/// [`crate::canvas::PINK`], as paint.
const MARK_COLOR: DVec3 = dvec3(1.0, 0.03, 0.62);
/// Each costs six shadow maps. The rest are left out.
const MAX_POINT_LIGHTS: usize = 16;
/// A lens so long that its rays are all but parallel.
const SUN_LENS: f64 = 0.05;
/// How many cut-outs the eye sees through, and how many a light shines through.
const MAX_HOLES_IN_VIEW: u8 = 16;
const MAX_HOLES_IN_SHADOW: u8 = 4;
/// Where a shadow map is read round a point, in its texels.
const SOFT_EDGE: [DVec2; 4] = [dvec2(-0.7, -0.3), dvec2(0.3, -0.7), dvec2(0.7, 0.3), dvec2(-0.3, 0.7)];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Light {
    /// A sun over the viewer's shoulder, and the sky.
    Day,
    /// A warm lamp in the viewer's hand.
    Lamp,
    /// The scene's own point lights.
    Own,
}

/// A scene with the shadows that are the same in every view.
pub(crate) struct LitScene {
    pub(crate) scene: Scene,
    pub(crate) bounds: Bounds,
    pub(crate) quality: Quality,
    sky_maps: Vec<DepthMap>,
    /// What each point light sees along +X, -X, +Y and so on.
    point_light_maps: Vec<Vec<DepthMap>>,
}

/// One place on a face, as the eye finds it.
struct SurfacePoint {
    position: DVec3,
    to_eye: DVec3,
    /// These three face the eye.
    face_normal: DVec3,
    vertex_normal: DVec3,
    mapped_normal: DVec3,
    color: DVec3,
    emission: DVec3,
    roughness: f64,
    metallic: f64,
    /// Shifts where shadow maps are read, by another amount at each sample, which softens their edges.
    jitter: DVec2,
}

impl LitScene {
    pub(crate) fn new(scene: Scene, quality: Quality) -> Self {
        let bounds = scene.bounds();
        let sky_map = |index: usize| {
            let camera = Camera::framing(&bounds, sky_direction(index, quality.sky_directions), SUN_LENS, 1.0);
            shadow_map(&scene, camera, quality.sky_map_side)
        };
        let sky_maps = (0..quality.sky_directions).into_par_iter().map(sky_map).collect();
        Self { scene, bounds, quality, sky_maps, point_light_maps: Vec::new() }
    }

    /// Ready for [`Light::Own`].
    pub(crate) fn with_own_lights(scene: Scene, quality: Quality) -> Self {
        let maps_round = |light: &PointLight| {
            let directions = DVec3::AXES.into_iter().flat_map(|axis| [axis, -axis]);
            let cameras = directions.map(|direction| Camera::looking(light.position, light.position + direction, 1.05));
            cameras.map(|camera| shadow_map(&scene, camera, 400.0)).collect()
        };
        let point_light_maps = scene.lights.par_iter().take(MAX_POINT_LIGHTS).map(maps_round).collect();
        Self { point_light_maps, ..Self::new(scene, quality) }
    }

    /// What a camera sees. The back of a single-sided face is not drawn, as in a game.
    pub(crate) fn seen_from(&self, camera: Camera, size: DVec2) -> DepthMap {
        let is_drawn = |face: &Face| {
            self.scene.paints[face.paint].is_double_sided
                || triangle::normal(&face.corners).dot(camera.eye - face.corners[0]) > 0.0
        };
        depth_map(&self.scene, DepthMap::new(camera, size), MAX_HOLES_IN_VIEW, is_drawn)
    }

    /// The shadow map of the sun or the lamp, which move with the viewer.
    pub(crate) fn key_light(&self, viewer: &Camera, light: Light) -> Option<DepthMap> {
        let camera = match light {
            Light::Day => {
                let from = -viewer.forward + DVec3::Y * 0.9 - viewer.right * 0.55;
                Camera::framing(&self.bounds, from, SUN_LENS, 1.0)
            }
            Light::Lamp => {
                const LAMP_RANGE_M: f64 = 3.2;
                let arm = (viewer.distance * 0.2).min(0.45);
                // From outside, the lamp is carried forward until it reaches the model.
                let is_outside = !self.bounds.contains(viewer.eye);
                let ahead = if is_outside { (viewer.distance - LAMP_RANGE_M).max(0.0) } else { 0.0 };
                let hand = viewer.eye + viewer.forward * ahead + (viewer.right - viewer.up * 0.35) * arm;
                Camera::looking(hand, viewer.target(), 1.5)
            }
            Light::Own => return None,
        };
        Some(shadow_map(&self.scene, camera, self.quality.shadow_map_side))
    }

    /// The light that leaves the face which `seen` has at a sample.
    pub(crate) fn radiance(
        &self,
        seen: &DepthMap,
        sample: DVec2,
        hit: Hit,
        light: Light,
        key: Option<&DepthMap>,
    ) -> DVec3 {
        let point = self.surface_point(seen, sample, hit);
        let sky = self.sky_light(&point);
        let ambient = match light {
            Light::Day => dvec3(0.72, 0.76, 0.84) * sky,
            Light::Lamp => dvec3(0.07, 0.08, 0.11) * sky.max(0.6),
            Light::Own => dvec3(0.2, 0.2, 0.24) * sky.max(0.6),
        };
        let direct = match key {
            Some(lamp) if light == Light::Lamp => {
                let range = lamp.camera.distance.min(3.0);
                let falloff = 1.0 + 1.3 * lamp.camera.eye.distance_squared(point.position) / (range * range);
                point.reflected(lamp) * dvec3(1.0, 0.76, 0.5) * 4.2 / falloff
            }
            Some(sun) => point.reflected(sun) * dvec3(1.25, 1.2, 1.1),
            None => self.own_light(&point),
        };
        point.color * ambient + direct + point.emission
    }

    fn surface_point(&self, seen: &DepthMap, sample: DVec2, hit: Hit) -> SurfacePoint {
        let face = &self.scene.faces[hit.triangle];
        let paint = &self.scene.paints[face.paint];
        let ray = seen.camera.ray(sample, seen.size);
        let (position, to_eye) = (seen.camera.eye + ray * hit.depth, -ray.normalize());
        let weights = face.weights(position);
        let uv = face.uv(weights);

        let front = triangle::normal(&face.corners).normalize_or(to_eye);
        let facing = front.dot(to_eye);
        let sample_width = seen.camera.pixels_per_metre(hit.depth, seen.size).recip() / facing.abs().max(0.1).sqrt();
        let footprint = face.uv_per_metre * sample_width;
        let vertex_normal = interpolate(face.normals, weights).normalize_or(front) * facing.signum();
        let mapped_normal = match &paint.normal_map {
            Some(map) => tilted(face, vertex_normal, map.sample(uv, footprint, paint.wrap).truncate() * 2.0 - 1.0),
            None => vertex_normal,
        };
        let finish = paint.roughness_map.as_ref().map_or(DVec4::ONE, |map| map.sample(uv, footprint, paint.wrap));

        let mut color = paint.base_color(uv, footprint) * interpolate(face.colors, weights);
        let mut emission = paint.emission;
        if self.scene.is_grey {
            (color, emission) = (grey(color), grey(emission));
        }
        if paint.is_marked(uv) {
            (color, emission) = (color.lerp(MARK_COLOR, 0.6), MARK_COLOR * 0.3);
        }
        SurfacePoint {
            position,
            to_eye,
            face_normal: front * facing.signum(),
            vertex_normal,
            mapped_normal,
            color,
            emission,
            roughness: (paint.roughness * finish.y).max(0.15),
            metallic: paint.metallic * finish.z,
            jitter: jitter(sample),
        }
    }

    /// From 0 to 1: how much of the sky a point sees.
    fn sky_light(&self, point: &SurfacePoint) -> f64 {
        let (mut open, mut total) = (0.0, 0.0);
        for map in &self.sky_maps {
            let facing = -map.camera.forward.dot(point.vertex_normal);
            if facing > 0.0 {
                open += facing * point.lit_share(map, &[DVec2::ZERO]);
                total += facing;
            }
        }
        (0.3 + 0.7 * open / f64::max(total, 1e-9)) * (0.8 + 0.2 * point.mapped_normal.y)
    }

    fn own_light(&self, point: &SurfacePoint) -> DVec3 {
        let mut sum = DVec3::ZERO;
        for (light, maps) in self.scene.lights.iter().zip(&self.point_light_maps) {
            let offset = point.position - light.position;
            let axis = offset.abs().max_position();
            let map = &maps[2 * axis + usize::from(offset[axis] < 0.0)];
            // A flame is no point, so what stands beside it is not burnt out.
            sum += point.reflected(map) * light.intensity / (PI * (offset.length_squared() + 1.0));
        }
        sum
    }
}

impl SurfacePoint {
    /// What it sends to the eye, of a white light that has this shadow map.
    fn reflected(&self, map: &DepthMap) -> DVec3 {
        let to_light = (map.camera.eye - self.position).normalize_or(self.to_eye);
        let facing = self.mapped_normal.dot(to_light);
        if facing <= 0.0 {
            return DVec3::ZERO;
        }
        // GGX, with Schlick's Fresnel term and Kelemen's visibility.
        let half = (to_light + self.to_eye).normalize_or(self.mapped_normal);
        let alpha_squared = self.roughness.powi(4);
        let distribution = alpha_squared / (self.mapped_normal.dot(half).powi(2) * (alpha_squared - 1.0) + 1.0).powi(2);
        let grazing = (1.0 - half.dot(self.to_eye)).max(0.0).powi(5);
        let fresnel = DVec3::splat(0.04).lerp(self.color, self.metallic).lerp(DVec3::ONE, grazing);
        let specular = fresnel * (distribution / (4.0 * half.dot(self.to_eye).powi(2)).max(0.1));
        (self.color * (1.0 - self.metallic) + specular) * (facing * self.lit_share(map, &SOFT_EDGE))
    }

    /// The share of some places round it that a light reaches.
    fn lit_share(&self, map: &DepthMap, offsets: &[DVec2]) -> f64 {
        let depth = map.camera.depth(self.position);
        if depth < map.camera.near {
            return 1.0;
        }
        // Lifted off its face, so that the face does not shadow itself.
        let texel = map.camera.pixels_per_metre(depth, map.size).recip();
        let lifted = self.position + self.face_normal * (texel * 2.0);
        let middle = map.camera.project(lifted, map.size) + self.jitter;
        let limit = map.camera.depth(lifted) - texel * 1.5;
        let lit = offsets.iter().filter(|&&offset| map.at(middle + offset).is_none_or(|hit| hit.depth >= limit));
        lit.count() as f64 / offsets.len() as f64
    }
}

/// A golden-angle spiral, from overhead to somewhat under the horizon.
fn sky_direction(index: usize, count: usize) -> DVec3 {
    let height = 1.0 - (index as f64 + 0.5) / count as f64 * 1.7;
    let turn = index as f64 * PI * (3.0 - 5.0_f64.sqrt());
    dvec3(turn.sin(), 0.0, turn.cos()) * (1.0 - height * height).sqrt() + DVec3::Y * height
}

/// Up to three quarters of a texel each way, from a low-discrepancy sequence.
fn jitter(sample: DVec2) -> DVec2 {
    let sequence = dvec2(sample.dot(dvec2(0.754_877, 0.569_840)), sample.dot(dvec2(0.569_840, 0.324_718)));
    (sequence.map(|value| value - f64::from(value as u32)) - 0.5) * 1.5
}

fn grey(color: DVec3) -> DVec3 {
    DVec3::splat(color.element_sum() / 3.0)
}

fn shadow_map(scene: &Scene, camera: Camera, side: f64) -> DepthMap {
    depth_map(scene, DepthMap::new(camera, DVec2::splat(side)), MAX_HOLES_IN_SHADOW, |_| true)
}

fn depth_map(scene: &Scene, mut map: DepthMap, max_holes: u8, is_drawn: impl Fn(&Face) -> bool) -> DepthMap {
    let mut cut_outs = Vec::new();
    for (index, face) in scene.faces.iter().enumerate().filter(|(_, face)| is_drawn(face)) {
        if scene.paints[face.paint].alpha == Alpha::Opaque {
            map.draw(index, &face.corners);
        } else {
            cut_outs.push((map.camera.depth(triangle::center(&face.corners)), index));
        }
    }
    cut_outs.sort_by(|a, b| a.0.total_cmp(&b.0));
    for (_, index) in cut_outs {
        let face = &scene.faces[index];
        let paint = &scene.paints[face.paint];
        map.draw_cut_out(index, &face.corners, max_holes, |weights, sample| {
            let cutoff = match paint.alpha {
                Alpha::Mask { cutoff } => cutoff,
                // Of the four samples in a pixel, a blended surface takes its share.
                _ => [0.125, 0.625, 0.875, 0.375][(sample.x as usize & 1) + 2 * (sample.y as usize & 1)],
            };
            let uv = face.uv(weights);
            paint.is_marked(uv) || paint.opacity(uv) >= cutoff
        });
    }
    map
}

/// Tilts a normal by a normal map's value, along the directions in which the face's U grows and its V shrinks.
fn tilted(face: &Face, normal: DVec3, tilt: DVec3) -> DVec3 {
    let [a, b, c] = face.corners;
    let (to_b, to_c) = (face.uvs[1] - face.uvs[0], face.uvs[2] - face.uvs[0]);
    let handedness = to_b.perp_dot(to_c).signum();
    let in_plane = |direction: DVec3| (direction * handedness).reject_from_normalized(normal).normalize_or_zero();
    let tangent = in_plane((b - a) * to_c.y - (c - a) * to_b.y);
    let bitangent = in_plane((b - a) * to_c.x - (c - a) * to_b.x);
    (tangent * tilt.x + bitangent * tilt.y + normal * tilt.z).normalize_or(normal)
}
